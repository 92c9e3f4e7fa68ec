//! The defaults, which flags can change.

use super::ConcurrencyPolicy;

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
    /// The policy that holds for `spec`. It is unset only if it was stored without the webhook.
    pub fn concurrency_policy_of(&self, spec: &super::CronJobSpec) -> ConcurrencyPolicy {
        spec.concurrency_policy.unwrap_or(self.concurrency_policy)
    }

    pub const STANDARD: Self = Self {
        concurrency_policy: ConcurrencyPolicy::Forbid,
        successful_jobs_history_limit: 3,
        failed_jobs_history_limit: 1,
    };
}
