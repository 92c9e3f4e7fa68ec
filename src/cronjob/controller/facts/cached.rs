//! A CronJob as the cache holds it, with its status and its template packed.
//!
//! Those two are most of its size, and are needed only while it is being reconciled.

use super::CronJobFacts;
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::{
        api::{CronJobStatus, DegradedReason, RunResult, job::Trigger},
        slots::KeptTemplate,
    },
    packed::Packed,
};
use jiff::Timestamp;
use std::sync::Arc;

/// A larger template costs one more read for each Job, and no memory in between.
const LARGEST_CACHED_TEMPLATE: usize = 16 << 10;

pub type CachedCronJob = CronJobFacts<PackedStatus>;

/// A status, with the figures that every scrape needs left unpacked. Times are Unix seconds.
#[derive(Debug, Clone)]
pub struct PackedStatus {
    json: Packed,
    pub last_success: Option<i64>,
    pub success_due: Option<i64>,
    pub next_schedule: Option<i64>,
    pub last_missed: Option<i64>,
    pub last_duration: Option<i64>,
    pub active_jobs: i64,
    pub consecutive_failures: i32,
    pub degraded: Option<DegradedReason>,
}

impl PackedStatus {
    fn of(status: &CronJobStatus) -> Self {
        let last_run = status.recent_runs.iter().find(|run| {
            run.trigger != Trigger::Backfill
                && matches!(run.result, RunResult::Succeeded | RunResult::Failed)
        });
        Self {
            json: Packed::of(&serde_json::to_string(status).unwrap_or_default()),
            last_success: status.last_successful_time.map(Timestamp::as_second),
            success_due: status.success_due_time.map(Timestamp::as_second),
            next_schedule: status.next_schedule_time.map(Timestamp::as_second),
            last_missed: status.last_missed_time.map(Timestamp::as_second),
            last_duration: last_run.and_then(|run| run.duration_seconds),
            active_jobs: status.active_count.unwrap_or(0),
            consecutive_failures: status.consecutive_failures.unwrap_or(0),
            degraded: status.trouble().map(|trouble| trouble.reason),
        }
    }
}

impl CronJobFacts {
    pub fn pack(self) -> CachedCronJob {
        let status = PackedStatus::of(&self.status);
        self.with_status(status)
    }
}

impl CachedCronJob {
    /// The template stays packed until a Job is made from it.
    pub fn unpack(&self) -> CronJobFacts {
        let mut facts = self.clone().with_status(CronJobStatus::default());
        facts.read_status(&self.status.json.text());
        facts
    }
}

impl Cached for CachedCronJob {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> ResourceVersion {
        self.version
    }

    fn namespace(&self) -> &str {
        &self.namespace
    }

    fn owner(&self) -> Option<&Uid> {
        Some(&self.uid)
    }

    fn inherit(&mut self, previous: &Self) {
        let mut facts = self.unpack();
        facts.inherit(&previous.unpack());
        *self = facts.pack();
    }

    fn shed(&mut self) {
        // Facts that share their definition are a copy of ones that have been through here.
        if let Some(Ok(definition)) = Arc::get_mut(&mut self.definition)
            && let Some(template) = definition.spec.job_template.take()
        {
            let size = template.get().len();
            definition.kept_template = if size > LARGEST_CACHED_TEMPLATE {
                KeptTemplate::Dropped { size }
            } else {
                KeptTemplate::Packed(Packed::of(template.get()))
            };
        }
    }
}
