//! CronJobs in files, ours and built-in ones: the verdict that admission would give.

use super::{
    rules::{CronJobView, Rules},
    template,
};
use crate::{
    admission::{Request, Validate, apply_defaults},
    crd::embedded,
    cronjob::{
        api::{CronJob, CronJobSpec, Defaults},
        built_in::move_zone_prefix,
    },
    manifest::conform,
    schedule::ClockRule,
    text::nearest,
    validation::{FieldError, Verdict, explain_type_error, names},
};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use std::{collections::HashSet, sync::LazyLock};

const BUILT_IN_FIELDS: [&str; 8] = [
    "schedule",
    "jobTemplate",
    "timeZone",
    "startingDeadlineSeconds",
    "concurrencyPolicy",
    "suspend",
    "successfulJobsHistoryLimit",
    "failedJobsHistoryLimit",
];

static OUR_SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    // The CRD holds the same schema, but kube takes far longer to assemble that.
    let settings = SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
    let spec = settings
        .into_generator()
        .into_root_schema_for::<CronJobSpec>();
    let metadata = embedded::<ObjectMeta>(&mut Default::default());
    json!({"type": "object", "properties": {"apiVersion": {}, "kind": {}, "metadata": metadata, "spec": spec, "status": {}}})
});
static BUILT_IN_SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let mut schema = OUR_SCHEMA.clone();
    if let Some(fields) = schema["properties"]["spec"]["properties"].as_object_mut() {
        fields.retain(|name, _| BUILT_IN_FIELDS.contains(&name.as_str()));
    }
    schema
});

/// Whose CronJob a manifest is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Ours,
    BuiltIn,
}

impl Flavour {
    /// `None` for other kinds. Near misses count, so that a typo is reported and not passed over.
    pub fn of(object: &Value) -> Option<Self> {
        let is_cronjob = match object["kind"].as_str() {
            Some(kind) => nearest(kind, ["CronJob"]).is_some(),
            None => object["spec"].get("jobTemplate").is_some(),
        };
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        let group = api_version.split('/').next().unwrap_or_default();
        let our_group = CronJob::group(&());
        // Our group has no other kind, so anything in it is meant to be a CronJob.
        if group == our_group {
            return Some(Self::Ours);
        }
        if !is_cronjob {
            return None;
        }
        // A custom resource's group must have a dot.
        if !group.contains('.') {
            return Some(Self::BuiltIn);
        }
        if nearest(group, [&*our_group]).is_some() {
            return Some(Self::Ours);
        }
        None
    }

    pub fn api_version(self) -> String {
        match self {
            Self::Ours => CronJob::api_version(&()).into_owned(),
            Self::BuiltIn => "batch/v1".to_owned(),
        }
    }

    /// The short name that kubectl, and we, take before a slash.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Ours => "cwj",
            Self::BuiltIn => "cj",
        }
    }

    pub fn clock_rule(self) -> ClockRule {
        match self {
            Self::Ours => ClockRule::OncePerDay,
            Self::BuiltIn => ClockRule::Literal,
        }
    }

    /// What the API server and both webhooks would say to creating `object`, short of the dry run.
    pub fn judge(self, mut object: Value, defaults: &Defaults, now: Timestamp) -> Verdict {
        apply_defaults(defaults, &mut object);
        let structure = self.check_structure(&object);
        // A field that only we have was just reported as unknown, so the rules must not judge it too.
        if self == Self::BuiltIn
            && let Some(spec) = object["spec"].as_object_mut()
        {
            spec.retain(|name, _| BUILT_IN_FIELDS.contains(&name.as_str()));
        }
        merge(self.apply_rules(&object, now), structure)
    }

    /// The local rules' verdict on an object from a cluster. Its structure is not judged: the API
    /// server has done that, and adds fields of its own, which may be newer than our schema.
    pub fn judge_stored(self, mut object: Value, now: Timestamp) -> Verdict {
        if self == Self::BuiltIn
            && let Some(spec) = object["spec"].as_object_mut()
        {
            move_zone_prefix(spec);
        }
        self.apply_rules(&object, now)
    }

    /// What the API server checks before any validating webhook: the kind and the schema.
    fn check_structure(self, object: &Value) -> Verdict {
        let mut verdict = Verdict::default();
        for (field, expected) in [("apiVersion", &*self.api_version()), ("kind", "CronJob")] {
            let given = object[field].as_str().unwrap_or_default();
            if given != expected {
                verdict.deny(FieldError::invalid(
                    field,
                    given,
                    format!("must be {expected:?}"),
                ));
            }
        }
        let schema = match self {
            Self::Ours => &OUR_SCHEMA,
            Self::BuiltIn => &BUILT_IN_SCHEMA,
        };
        conform(object, schema, &mut verdict);
        verdict
    }

    fn apply_rules(self, object: &Value, now: Timestamp) -> Verdict {
        let json = object.to_string();
        let mut verdict = Verdict::default();
        let Ok(view) = serde_json::from_str::<CronJobView<'_>>(&json) else {
            if let Some(error) = explain_type_error::<CronJobView<'_>>(&json, "") {
                verdict.deny(error);
            }
            return verdict;
        };
        // In a cluster the API server checks the name, labels and annotations. Here we must.
        let name = view.metadata.effective_name();
        if name.is_empty() {
            verdict.deny(FieldError::required(
                "metadata.name",
                "name or generateName is required",
            ));
        } else if let Some(detail) = names::dns_subdomain(&name) {
            verdict.deny(FieldError::invalid("metadata.name", &name, detail));
        }
        template::check_own_metadata(&json, &mut verdict);
        let namespace = object["metadata"]["namespace"]
            .as_str()
            .unwrap_or("default");
        Rules(self.clock_rule()).validate(&Request::create(&view, namespace, now), &mut verdict);
        verdict
    }
}

/// The verdict of the rules, with the faults of `structure` in fields that the rules passed.
fn merge(mut rules: Verdict, structure: Verdict) -> Verdict {
    // The rules stop at the first wrong type, while the schema finds every one.
    if !structure.is_allowed() {
        rules.errors.retain(|error| !error.is_wrong_type());
    }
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
