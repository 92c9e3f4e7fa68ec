//! All that the reconciler needs from the world outside.

use super::{
    facts::{BuiltInFacts, CronJobFacts, JobFacts},
    notice::Notice,
};
use crate::{
    client::{ApiError, ResourceVersion},
    controller::StatusWrite,
    cronjob::api::{CronJobStatus, job::Run},
    pod::Diagnosis,
};
use jiff::Timestamp;

/// The clock and the API server, which the simulation replaces with models.
pub trait Effects {
    fn now(&self) -> Timestamp;

    /// Reads a Job from the API server, not from the cache.
    async fn get_job(&self, namespace: &str, name: &str) -> Result<Option<JobFacts>, ApiError>;

    /// Reads a Job and its pods afresh. Returns `None` if it is gone, or they cannot be read soon.
    async fn inspect(&self, job: &JobFacts) -> Option<Diagnosis>;

    /// Reads a batch/v1 CronJob from the API server, not from the cache.
    async fn get_built_in(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<BuiltInFacts>, ApiError>;

    /// Sets its `lastScheduleTime` to `slot`. Fails with a conflict if it has changed since `version`.
    async fn claim_of_built_in(
        &self,
        namespace: &str,
        name: &str,
        version: ResourceVersion,
        slot: Timestamp,
    ) -> Result<BuiltInFacts, ApiError>;

    /// Creates the Job in a dry run.
    async fn try_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<(), ApiError>;

    /// Gives a quota a few seconds to count the Jobs that we have just deleted.
    async fn wait_for_quota(&self, cronjob: &CronJobFacts, run: &Run);

    /// Fails with a conflict if a Job has that name already.
    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError>;

    /// Succeeds if that Job is gone already.
    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError>;

    /// Logs and counts each notice, and records it as an Event if it can. Repeating one has no
    /// effect. It never fails and never waits long, so Events cannot stop a schedule.
    async fn announce(&self, cronjob: &CronJobFacts, notices: &[Notice]);

    /// Writes nothing if the CronJob has changed since it was cached.
    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError>;
}
