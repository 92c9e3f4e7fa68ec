//! A CronJob as the cache holds it, with its status and its spec packed.
//!
//! Those two are most of its size, and are needed only while it is being reconciled.

use super::{CronJobFacts, built_in_key, calendar_key, cronjob::ReadSpec};
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::{
        api::{CronJobStatus, DegradedReason, RunResult, job::Trigger},
        slots::PackedDefinition,
    },
    packed::Packed,
};
use jiff::Timestamp;
use std::sync::Arc;

pub type CachedCronJob = CronJobFacts<PackedStatus, PackedSpec>;

#[derive(Debug, Clone)]
pub enum PackedSpec {
    Readable(Arc<PackedDefinition>),
    /// This holds only the cause.
    Unreadable(ReadSpec),
}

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
        let spec = match &*self.definition {
            Ok(definition) => PackedSpec::Readable(definition.pack()),
            Err(_) => PackedSpec::Unreadable(self.definition.clone()),
        };
        self.with(status, spec)
    }
}

impl CachedCronJob {
    /// The template stays packed until a Job is made from it.
    pub fn unpack(&self) -> CronJobFacts {
        let spec = match &self.definition {
            PackedSpec::Readable(packed) => Arc::new(packed.unpack(&self.namespace, &self.name)),
            PackedSpec::Unreadable(cause) => cause.clone(),
        };
        self.with_status_unpacked(spec)
    }

    fn with_status_unpacked<Spec>(&self, spec: Spec) -> CronJobFacts<CronJobStatus, Spec> {
        let mut facts = self.clone().with(CronJobStatus::default(), spec);
        facts.read_status(&self.status.json.text());
        facts
    }

    /// Whether nothing that users write differs in a way that we act on.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        self.generation == other.generation
            && self.requested_job == other.requested_job
            && self.replaces == other.replaces
            && self.hold == other.hold
    }

    /// The keys of the other objects that its plans depend on.
    pub fn dependencies(&self) -> Vec<Uid> {
        let mut keys = Vec::new();
        for name in self.replaced_names() {
            keys.push(built_in_key(&self.namespace, name));
        }
        if let PackedSpec::Readable(packed) = &self.definition {
            keys.extend(packed.calendars.iter().map(calendar_key));
        }
        keys
    }

    pub fn is_suspended(&self) -> bool {
        matches!(&self.definition, PackedSpec::Readable(packed) if packed.is_suspended)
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
        let mut facts = self.with_status_unpacked(());
        facts.follow(&previous.with_status_unpacked(()));
        // The cache's indexes and the work queue hold the first copy of the UID.
        facts.uid = previous.uid.clone();
        let status = PackedStatus::of(&facts.status);
        *self = facts.with(status, self.definition.clone());
    }
}
