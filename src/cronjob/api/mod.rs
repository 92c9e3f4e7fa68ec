//! What users store: the spec, the status, our labels and annotations, and the Job.

mod calendar;
mod conditions;
mod defaults;
mod hold;
pub mod job;
mod overrides;
mod runs;
mod spec;
mod status;

pub use calendar::{Calendar, CalendarName, CalendarSpec};
pub use conditions::{
    AvailableReason, ConditionType, DegradedReason, Health, ProgressingReason, Trouble,
};
pub use defaults::Defaults;
pub use hold::{HOLD_UNTIL, Hold};
pub use overrides::{OverrideError, Overrides};
pub use runs::{RECENT_RUNS, RunRecord, RunResult, SuccessDue};
pub use spec::{
    ConcurrencyPolicy, CronJob, CronJobSpec, Exclusion, MAX_CATCH_UP_RUNS, MissedRunPolicy,
};
pub use status::{
    Claim, CronJobStatus, FinishedJob, JobReference, MANUAL_JOBS_REMEMBERED, StartFault,
};

/// The label that carries the name of the CronJob, on its Jobs and on their pods.
pub const CRONJOB: &str = "batch.tutorial.kubebuilder.io/cronjob";
/// The annotation that carries a Job's slot, on the Job and on its pods.
pub const SCHEDULED_AT: &str = "batch.tutorial.kubebuilder.io/scheduled-at";
/// The annotation that asks for one manual run each time its value changes.
pub const RUN_NOW: &str = "batch.tutorial.kubebuilder.io/run-now";
/// The annotation that marks a Job made by `cronwarden backfill`.
pub const BACKFILL: &str = "batch.tutorial.kubebuilder.io/backfill";
/// The annotation that carries a digest of the template that a Job was made from.
pub const TEMPLATE_HASH: &str = "batch.tutorial.kubebuilder.io/template-hash";
/// The annotation that names the batch/v1 CronJob that one of ours takes over from.
pub const REPLACES: &str = "batch.tutorial.kubebuilder.io/replaces";
/// The annotation that marks a Job that was given other arguments or more environment.
pub const OVERRIDDEN: &str = "batch.tutorial.kubebuilder.io/overridden";
