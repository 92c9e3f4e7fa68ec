//! The CronJob's status, which is also all that the controller remembers across restarts.

use super::RunRecord;
use super::SuccessDue;
use crate::crd;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many values of `run-now` are remembered.
pub const MANUAL_JOBS_REMEMBERED: usize = 20;

/// What has run, what runs next, and what is wrong.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CronJobStatus {
    /// Healthy, Suspended, Held, or the reason why Degraded is true.
    pub health: Option<String>,
    /// The Jobs that have not finished; the oldest 200, if there are more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub active: Vec<JobReference>,
    /// How many Jobs have not finished.
    pub active_count: Option<i64>,
    /// The latest slot that was given a Job. It never goes back.
    pub last_schedule_time: Option<Timestamp>,
    /// When a Job last succeeded.
    pub last_successful_time: Option<Timestamp>,
    /// The next slot, before jitter. Absent while nothing is scheduled.
    pub next_schedule_time: Option<Timestamp>,
    /// When the CronJob becomes Overdue unless a run succeeds. Absent while it is suspended or held.
    pub success_due_time: Option<Timestamp>,
    /// No success is due for a slot up to this time, as the CronJob was then resumed, rescheduled
    /// or taken over, or had no slot.
    pub excused_through: Option<Timestamp>,
    /// When a slot was last given up, other than one that passed during a suspension.
    pub last_missed_time: Option<Timestamp>,
    /// What a check ahead of the slot has found that would stop the next run from starting.
    pub start_fault: Option<StartFault>,
    /// The last 10 runs, newest first. Slots that were missed in a row share one entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recent_runs: Vec<RunRecord>,
    /// The generation of the spec that this status describes.
    pub observed_generation: Option<i64>,
    /// The UID of the object that this status describes, by which the controller notices a restore.
    #[serde(rename = "observedUID")]
    pub observed_uid: Option<String>,
    /// Available (slots are being scheduled), Progressing (a Job is active), Degraded
    /// (something needs attention) and Stalled (the spec is invalid).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "crd::conditions")]
    pub conditions: Vec<Condition>,
    /// No slot up to this time will run. Present only when it is later than lastScheduleTime.
    pub settled_through: Option<Timestamp>,
    /// True while its slots are left to the batch/v1 CronJob that it replaces.
    pub standing_by: Option<bool>,
    /// Where the runs of the batch/v1 CronJob that this one replaces had got to, if that was before
    /// this one was created. The slots since then are this one's.
    pub taken_over_after: Option<Timestamp>,
    /// While a CronJob with bounds or exclusions is stopped, no slot before this time waits.
    pub waits_from: Option<Timestamp>,
    /// A success that was still due when a hold began or a Calendar changed, and stays due.
    pub success_owed: Option<SuccessDue>,
    /// When the hold on the CronJob or on its namespace ends.
    pub held_until: Option<Timestamp>,
    /// When the hold on its namespace ends, for a leader that may not watch Namespaces.
    pub namespace_held_until: Option<Timestamp>,
    /// The newest slot that is waiting for an active Job.
    pub held_slot: Option<Timestamp>,
    /// The Jobs of the last 20 run-now values that were carried out or dropped, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual_jobs: Vec<String>,
    /// The Job that is being created, if its time to live is too short for it to be the only
    /// record of its run.
    pub starting: Option<Claim>,
    /// The latest end of a backfill that has been recorded.
    pub last_backfill_end_time: Option<Timestamp>,
    /// The Job that finished last, leaving out backfills of old slots.
    pub last_finished_job: Option<FinishedJob>,
    /// Failed runs in a row, since the spec last changed.
    pub consecutive_failures: Option<i32>,
    /// A digest of the schedules and zone, by which the controller notices an edit.
    pub schedule_hash: Option<String>,
    /// A digest of notBefore, notAfter, exclusions and calendars, by which the controller notices an edit.
    pub limits_hash: Option<String>,
}

/// A reference to a Job.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobReference {
    /// Always "batch/v1".
    pub api_version: Option<String>,
    /// Always "Job".
    pub kind: Option<String>,
    /// The Job's namespace.
    pub namespace: Option<String>,
    /// The Job's name.
    pub name: Option<String>,
    /// The Job's UID.
    pub uid: Option<String>,
    /// Why the Job cannot get a container running.
    pub stuck: Option<String>,
    /// True if it is stuck and none of its containers has ever run; false once one is known to have.
    pub never_started: Option<bool>,
    /// For a Job that carries no digest of its template, that of the template when it was first seen.
    pub template_hash: Option<String>,
}

/// Why a Job or its pod could not start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StartFault {
    /// What was found.
    pub cause: String,
    /// When it was first found.
    pub since: Timestamp,
    /// The digest of the template that was checked.
    pub template_hash: String,
    /// False if the real pod may fare better than the dry run, so that a success overrules it.
    pub certain: bool,
}

/// A run that may have started.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// The Job's name.
    pub job: String,
    /// Its slot. A manual run has none.
    pub slot: Option<Timestamp>,
}

/// How a Job ended.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FinishedJob {
    /// The Job's name.
    pub name: String,
    /// Whether it succeeded.
    pub succeeded: bool,
    /// How it failed.
    pub cause: Option<String>,
    /// The latest time at which any Job has finished.
    pub time: Timestamp,
}

impl CronJobStatus {
    /// The time after which the slots of an object that was `created` then are its own.
    pub fn began(&self, created: Timestamp) -> Timestamp {
        self.taken_over_after.unwrap_or(created).min(created)
    }

    /// The time through which this status says that every slot is settled.
    pub fn cursor(&self) -> Option<Timestamp> {
        let last_run = self
            .last_schedule_time
            .or_else(|| self.tutorial_last_active());
        [last_run, self.settled_through].into_iter().flatten().max()
    }

    /// The Kubebuilder tutorial's controller, whose objects we take over, forgets
    /// `lastScheduleTime` with its last Job. Its conditions still show when it last acted, and it
    /// writes no `observedGeneration`, which tells its status from ours.
    fn tutorial_last_active(&self) -> Option<Timestamp> {
        if self.observed_generation.is_some() {
            return None;
        }
        self.conditions
            .iter()
            .map(|condition| condition.last_transition_time.0)
            .max()
    }

    /// Whether `slot`, or a later one, has been given a Job.
    pub fn has_scheduled(&self, slot: Timestamp) -> bool {
        self.last_schedule_time.is_some_and(|last| slot <= last)
    }

    /// Notes that `slot` has been given a Job.
    pub fn note_scheduled(&mut self, slot: Timestamp) {
        if !self.has_scheduled(slot) {
            self.last_schedule_time = Some(slot);
        }
    }
}
