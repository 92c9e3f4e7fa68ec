//! CronJobs in files, ours and built-in ones: the verdict that admission would give.

use super::{calendar::is_calendar, offline_template, rules::Rules};
use crate::{
    admission::apply_defaults,
    cronjob::{
        api::{CronJob, CronJobSpec, Defaults},
        built_in::move_zone_prefix,
    },
    manifest::{Shape, apply_rules, merge},
    schedule::ClockRule,
    text::nearest,
    validation::Verdict,
};
use jiff::Timestamp;
use kube::Resource;
use serde_json::Value;
use std::sync::LazyLock;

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

static OUR_SHAPE: LazyLock<Shape> =
    LazyLock::new(|| Shape::of::<CronJobSpec>(&Flavour::Ours.api_version(), "CronJob"));
static BUILT_IN_SHAPE: LazyLock<Shape> = LazyLock::new(|| {
    let mut shape = OUR_SHAPE.clone();
    shape.api_version = Flavour::BuiltIn.api_version();
    if let Some(fields) = shape.schema["properties"]["spec"]["properties"].as_object_mut() {
        fields.retain(|name, _| BUILT_IN_FIELDS.contains(&name.as_str()));
    }
    shape
});

/// Whose CronJob a manifest is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavour {
    Ours,
    BuiltIn,
}

impl Flavour {
    /// `None` for other kinds. Near misses count, so that a typo is reported and not passed over.
    pub fn of(object: &Value) -> Option<Self> {
        // Helm values, the targets of patches and references to objects name a kind too.
        let spec = &object["spec"];
        let is_manifest = match object.get("apiVersion") {
            Some(_) => object.get("metadata").is_some() || object.get("spec").is_some(),
            None => spec.get("jobTemplate").is_some() && object.get("metadata").is_some(),
        };
        if !is_manifest {
            return None;
        }
        let is_cronjob = match object["kind"].as_str() {
            Some(kind) => nearest(kind, ["CronJob"]).is_some(),
            None => spec.get("jobTemplate").is_some(),
        };
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        let group = api_version.split('/').next().unwrap_or_default();
        let our_group = CronJob::group(&());
        // Our group has one other kind, so anything else in it is meant to be a CronJob.
        if group == our_group {
            return if is_calendar(object) {
                None
            } else {
                Some(Self::Ours)
            };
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
        let structure = match self {
            Self::Ours => OUR_SHAPE.check(&mut object),
            Self::BuiltIn => BUILT_IN_SHAPE.check(&mut object),
        };
        // A field that only we have was just reported as unknown, so the rules must not judge it too.
        if self == Self::BuiltIn
            && let Some(spec) = object["spec"].as_object_mut()
        {
            spec.retain(|name, _| BUILT_IN_FIELDS.contains(&name.as_str()));
        }
        let mut verdict = apply_rules(&Rules(self), &object, now);
        offline_template::check(&object["spec"]["jobTemplate"], &mut verdict);
        merge(verdict, structure)
    }

    /// The local rules' verdict on an object from a cluster. Its structure is not judged: the API
    /// server has done that, and adds fields of its own, which may be newer than our schema.
    pub fn judge_stored(self, mut object: Value, now: Timestamp) -> Verdict {
        if self == Self::BuiltIn
            && let Some(spec) = object["spec"].as_object_mut()
        {
            move_zone_prefix(spec);
        }
        apply_rules(&Rules(self), &object, now)
    }
}
