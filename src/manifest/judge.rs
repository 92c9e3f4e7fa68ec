//! The verdict that the API server and a kind's webhook would give to an object in a file.

use super::conform::conform;
use crate::{
    admission::{AdmittedMeta, Request, Validate},
    crd::embedded,
    validation::{
        FieldError, Rule, Verdict, explain_type_error, metadata::check_own_metadata, names,
    },
};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};
use std::collections::HashSet;

/// What the API server checks before any validating webhook: the kind and the schema.
#[derive(Clone)]
pub struct Shape {
    pub api_version: String,
    pub kind: &'static str,
    pub schema: Value,
}

impl Shape {
    pub fn of<Spec: JsonSchema>(api_version: &str, kind: &'static str) -> Self {
        // The CRD holds the same schema, but kube takes far longer to assemble that.
        let settings =
            SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
        let spec = settings.into_generator().into_root_schema_for::<Spec>();
        let metadata = embedded::<ObjectMeta>(&mut Default::default());
        let properties =
            json!({"apiVersion": {}, "kind": {}, "metadata": metadata, "spec": spec, "status": {}});
        Self {
            api_version: api_version.to_owned(),
            kind,
            schema: json!({"type": "object", "properties": properties}),
        }
    }

    /// Values of the wrong type become null, so that the rules can judge the rest.
    pub fn check(&self, object: &mut Value) -> Verdict {
        let mut verdict = Verdict::default();
        for (field, expected) in [("apiVersion", &*self.api_version), ("kind", self.kind)] {
            let given = object[field].as_str().unwrap_or_default();
            if given != expected {
                let mut advice = format!("must be {expected:?}");
                if given == "batch/v1beta1" {
                    advice += "; batch/v1beta1 was removed in Kubernetes 1.25";
                }
                verdict.deny(FieldError::invalid(field, given, advice));
            }
        }
        conform(object, &self.schema, &mut verdict);
        verdict
    }
}

/// What `rules` say to the creation of `object`, short of the dry run.
pub fn apply_rules<W: Validate>(rules: &W, object: &Value, now: Timestamp) -> Verdict {
    let json = object.to_string();
    let mut verdict = Verdict::default();
    let Ok(view) = serde_json::from_str::<W::Object<'_>>(&json) else {
        if let Some(error) = explain_type_error::<W::Object<'_>>(&json, "") {
            verdict.deny(error);
        }
        return verdict;
    };
    let namespace = object["metadata"]["namespace"]
        .as_str()
        .unwrap_or("default");
    rules.validate(&Request::create(&view, namespace, now), &mut verdict);
    check_identity(&object["metadata"], &mut verdict);
    check_own_metadata(&json, &mut verdict);
    verdict
}

/// In a cluster the API server checks the name. Here we must, unless the rules have said more.
fn check_identity(metadata: &Value, verdict: &mut Verdict) {
    if verdict
        .errors
        .iter()
        .any(|error| error.field == "metadata.name")
    {
        return;
    }
    let names_only =
        json!({"name": metadata["name"], "generateName": metadata["generateName"]}).to_string();
    let metadata: AdmittedMeta<'_> = serde_json::from_str(&names_only).unwrap_or_default();
    let name = metadata.effective_name();
    if name.is_empty() {
        verdict.deny(FieldError::required(
            "metadata.name",
            "name or generateName is required",
        ));
    } else if let Some(detail) = names::dns_subdomain(&name) {
        verdict.deny(FieldError::invalid("metadata.name", &name, detail));
    }
}

/// The verdict of the `rules`, with the faults of `structure` in fields that the rules passed.
pub fn merge(mut rules: Verdict, structure: Verdict) -> Verdict {
    // The rules saw a null in place of each value of the wrong type.
    let mistyped = structure
        .errors
        .iter()
        .filter(|error| error.rule() == Rule::WrongType);
    let mistyped: Vec<&str> = mistyped.map(|error| error.field.as_str()).collect();
    rules.errors.retain(|error| {
        let is_echo = error.is_wrong_type() && !structure.is_allowed();
        !is_echo && !mistyped.iter().any(|outer| is_within(&error.field, outer))
    });
    // In any other field that both object to, the rules know more.
    let ruled: HashSet<String> = rules
        .errors
        .iter()
        .map(|error| error.field.clone())
        .collect();
    for error in structure.errors {
        if !ruled.contains(&error.field) {
            rules.errors.push(error);
        }
    }
    rules
}

fn is_within(field: &str, outer: &str) -> bool {
    field
        .strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
