//! The defaults, which flags can change.

use super::{ConcurrencyPolicy, CronJobSpec};

/// What a CronJob gets when it does not say.
#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "CronJob defaults")]
pub struct Defaults {
    /// The concurrencyPolicy of a CronJob that sets none
    #[arg(long = "default-concurrency-policy", value_name = "POLICY", value_enum, default_value_t = Defaults::STANDARD.concurrency_policy)]
    pub concurrency_policy: ConcurrencyPolicy,

    /// The successfulJobsHistoryLimit of a CronJob that sets none
    #[arg(long = "default-successful-jobs-history-limit", value_name = "N", default_value_t = Defaults::STANDARD.successful_jobs_history_limit, value_parser = clap::value_parser!(i32).range(0..))]
    pub successful_jobs_history_limit: i32,

    /// The failedJobsHistoryLimit of a CronJob that sets none
    #[arg(long = "default-failed-jobs-history-limit", value_name = "N", default_value_t = Defaults::STANDARD.failed_jobs_history_limit, value_parser = clap::value_parser!(i32).range(0..))]
    pub failed_jobs_history_limit: i32,
}

impl Defaults {
    /// How many active Jobs make the next run wait. `None` if no number does.
    pub fn most_active_of(&self, spec: &CronJobSpec) -> Option<usize> {
        match self.concurrency_policy_of(spec) {
            ConcurrencyPolicy::Forbid => Some(1),
            ConcurrencyPolicy::Allow => Some(spec.max_active_jobs?.max(1).unsigned_abs() as usize),
            ConcurrencyPolicy::Replace => None,
        }
    }

    /// The policy that holds for `spec`. It is unset only if it was stored without the webhook.
    pub fn concurrency_policy_of(&self, spec: &CronJobSpec) -> ConcurrencyPolicy {
        spec.concurrency_policy.unwrap_or(self.concurrency_policy)
    }

    pub const STANDARD: Self = Self {
        concurrency_policy: ConcurrencyPolicy::Forbid,
        successful_jobs_history_limit: 3,
        failed_jobs_history_limit: 1,
    };
}
