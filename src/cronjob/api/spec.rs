//! The CronJob's spec. The doc comments here are what `kubectl explain` shows.

use super::CronJobStatus;
use crate::{crd, validation::Capped};
use k8s_openapi::api::batch::v1::JobTemplateSpec;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IntoDeserializer};
use serde_json::value::RawValue;

/// The largest `maxCatchUpRuns`.
pub const MAX_CATCH_UP_RUNS: i32 = 1000;

/// When to run Jobs, and what they do.
#[serde_with::skip_serializing_none]
#[derive(CustomResource, Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "batch.tutorial.kubebuilder.io",
    version = "v1",
    kind = "CronJob",
    doc = "CronJob runs a Job on a schedule.",
    namespaced,
    shortname = "cwj",
    category = "all",
    status = "CronJobStatus",
    printcolumn = r#"{"name": "Schedule", "type": "string", "jsonPath": ".spec.schedule"}"#,
    printcolumn = r#"{"name": "Zone", "type": "string", "jsonPath": ".spec.timeZone"}"#,
    printcolumn = r#"{"name": "Suspend", "type": "boolean", "jsonPath": ".spec.suspend"}"#,
    printcolumn = r#"{"name": "Active", "type": "integer", "jsonPath": ".status.activeCount"}"#,
    printcolumn = r#"{"name": "Last", "type": "date", "jsonPath": ".status.lastScheduleTime"}"#,
    printcolumn = r#"{"name": "Next", "type": "string", "jsonPath": ".status.nextScheduleTime"}"#,
    printcolumn = r#"{"name": "Health", "type": "string", "jsonPath": ".status.health"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase", expecting = "an object")]
#[schemars(extend("required" = ["schedule", "jobTemplate"]))]
pub struct CronJobSpec {
    /// When to run: five cron fields (minute, hour, day of month, month, day of week), a
    /// descriptor such as "@daily", or "@every 90m", which counts from the object's creation.
    /// A day field may also be L, L-2, LW or 15W (day of month), or FRIL or TUE#3 (day of week).
    #[schemars(required)]
    pub schedule: Option<String>,

    /// The Job to create for each run, as in a batch/v1 CronJob.
    // Raw JSON is small to cache, and reaches the Job as it was stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "crd::embedded::<JobTemplateSpec>")]
    pub job_template: Option<Box<RawValue>>,

    /// The IANA time zone of the schedules, such as "Europe/Berlin". UTC when absent.
    pub time_zone: Option<String>,

    /// A run that is later than this many seconds is not started. No limit when absent.
    pub starting_deadline_seconds: Option<i64>,

    /// What to do when a run is due while a Job is still active: "Forbid" (the default) holds it,
    /// "Allow" starts it alongside, and "Replace" deletes the active Job first.
    #[serde(
        default,
        deserialize_with = "empty_as_absent",
        skip_serializing_if = "Option::is_none"
    )]
    #[schemars(with = "ConcurrencyPolicy")]
    pub concurrency_policy: Option<ConcurrencyPolicy>,

    /// Holds scheduled runs while true. Active Jobs and manual runs are not affected.
    pub suspend: Option<bool>,

    /// How many succeeded Jobs to keep. Defaults to 3.
    pub successful_jobs_history_limit: Option<i32>,

    /// How many failed Jobs to keep. Defaults to 1.
    pub failed_jobs_history_limit: Option<i32>,

    /// Up to 16 more schedules. Slots that coincide run once.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub additional_schedules: Capped<String>,

    /// What to do with slots that were held by suspension or "Forbid", or passed in an outage.
    /// "Latest" (when absent) runs the newest. "All" runs them oldest first. "Skip" drops held
    /// slots, and any later than startingDeadlineSeconds (60 when absent).
    pub missed_run_policy: Option<MissedRunPolicy>,

    /// Under missedRunPolicy "All", how many of the newest waiting slots to keep: 1 to 1000, and
    /// 100 when absent.
    pub max_catch_up_runs: Option<i32>,

    /// Starts each slot late by a fixed number of seconds below this, derived from the namespace
    /// and name. It changes neither the slot nor the Job's name.
    pub jitter_seconds: Option<i32>,

    /// No slot before this RFC 3339 time runs.
    pub not_before: Option<String>,

    /// No slot after this RFC 3339 time runs.
    pub not_after: Option<String>,

    /// Up to 500 sets of slots to leave out. Each has date, or from and to, or schedule.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<Exclusion>")]
    pub exclusions: Capped<Exclusion>,

    /// Up to 8 Calendars, each as NAME or NAMESPACE/NAME. Their exclusions count as this
    /// CronJob's own. While one is missing, slots wait.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub calendars: Capped<String>,

    /// Under concurrencyPolicy "Allow", holds the next run while this many Jobs are active.
    pub max_active_jobs: Option<i32>,

    /// Stops scheduling after this many failed runs in a row, until the spec changes or a manual
    /// run succeeds.
    pub pause_after_failures: Option<i32>,

    /// How long after a slot, and its jitter, a run must have succeeded before the CronJob is
    /// Overdue. When absent: by the next slot, and never less than an hour.
    pub succeed_within_seconds: Option<i64>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
    strum::IntoStaticStr,
)]
#[value(rename_all = "PascalCase")]
pub enum ConcurrencyPolicy {
    Allow,
    Forbid,
    Replace,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MissedRunPolicy {
    #[default]
    Latest,
    All,
    Skip,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Exclusion {
    /// A whole day in the CronJob's time zone, such as "2027-12-25".
    pub date: Option<String>,
    /// The start of a period: an RFC 3339 time, or a date. Inclusive.
    pub from: Option<String>,
    /// The end of a period: an RFC 3339 time, or a date. Inclusive.
    pub to: Option<String>,
    /// Five cron fields. A slot in any minute that they match is left out.
    pub schedule: Option<String>,
}

/// Go clients send an unset policy as "".
fn empty_as_absent<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<ConcurrencyPolicy>, D::Error> {
    let name = Option::<crate::validation::Str<'de>>::deserialize(deserializer)?;
    match name.as_deref() {
        None | Some("") => Ok(None),
        Some(name) => ConcurrencyPolicy::deserialize(name.into_deserializer()).map(Some),
    }
}

impl CronJobSpec {
    /// The Job template as JSON text.
    pub fn template(&self) -> Option<&str> {
        self.job_template.as_deref().map(RawValue::get)
    }
}
