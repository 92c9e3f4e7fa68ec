//! CronJobs in files, ours and built-in ones: the verdict that admission would give.

use super::{
    rules::{Object, Rules},
    template,
};
use crate::{
    admission::{Request, Validate, apply_defaults},
    crd::embedded,
    cronjob::api::{CronJob, CronJobSpec, Defaults},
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
        let group = object["apiVersion"]
            .as_str()
            .map(|version| version.split('/').next().unwrap_or_default());
        let is_cronjob = match object["kind"].as_str() {
            Some(kind) => nearest(kind, ["CronJob"]).is_some(),
            None => object["spec"].get("jobTemplate").is_some(),
        };
        match group {
            Some(group) if group == CronJob::group(&()) => Some(Self::Ours),
            // Only the built-in groups have no dot.
            Some(group) if group.contains('.') => nearest(group, [&*CronJob::group(&())])
                .filter(|_| is_cronjob)
                .map(|_| Self::Ours),
            _ => is_cronjob.then_some(Self::BuiltIn),
        }
    }

    pub fn api_version(self) -> String {
        match self {
            Self::Ours => CronJob::api_version(&()).into_owned(),
            Self::BuiltIn => "batch/v1".to_owned(),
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
        let mut structure = Verdict::default();
        for (field, expected) in [
            ("apiVersion", self.api_version()),
            ("kind", "CronJob".to_owned()),
        ] {
            if object[field] != expected {
                structure.deny(FieldError::invalid(
                    field,
                    object[field].as_str().unwrap_or_default(),
                    format!("must be {expected:?}"),
                ));
            }
        }
        apply_defaults(defaults, &mut object);
        conform(
            &object,
            if self == Self::Ours {
                &OUR_SCHEMA
            } else {
                &BUILT_IN_SCHEMA
            },
            &mut structure,
        );
        if let Some(spec) = object["spec"]
            .as_object_mut()
            .filter(|_| self == Self::BuiltIn)
        {
            spec.retain(|name, _| BUILT_IN_FIELDS.contains(&name.as_str()));
        }

        let mut verdict = self.apply_rules(&object, now);
        // Where both object to a field, the rules know more, unless they could not read it.
        verdict
            .errors
            .retain(|error| !error.is_wrong_type() || structure.is_allowed());
        let ruled: HashSet<_> = verdict
            .errors
            .iter()
            .map(|error| error.field.clone())
            .collect();
        verdict.errors.extend(
            structure
                .errors
                .into_iter()
                .filter(|error| !ruled.contains(&error.field)),
        );
        verdict
    }

    fn apply_rules(self, object: &Value, now: Timestamp) -> Verdict {
        let (json, mut verdict) = (object.to_string(), Verdict::default());
        let Ok(view) = serde_json::from_str::<Object<'_>>(&json) else {
            verdict
                .errors
                .extend(explain_type_error::<Object<'_>>(&json, ""));
            return verdict;
        };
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
