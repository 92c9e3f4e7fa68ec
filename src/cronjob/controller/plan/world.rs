//! Everything that a plan depends on, and the questions that its parts ask of it.

use crate::{
    controller::Presence,
    cronjob::{
        api::{
            ConcurrencyPolicy, CronJobStatus, Defaults, MANUAL_JOBS_REMEMBERED, MissedRunPolicy,
            job::Trigger,
        },
        controller::{
            facts::{CronJobFacts, JobFacts},
            inspections::Inspections,
            notice::CreateFailure,
            predecessors::Predecessor,
            preflight::Checked,
        },
    },
    pod::Diagnosis,
    schedule::whole_second,
};
use jiff::Timestamp;
use std::{collections::HashSet, sync::Arc};

#[derive(Clone, Copy)]
pub struct World<'a> {
    pub cronjob: &'a CronJobFacts,
    /// Its Jobs. The cache keeps a deleted Job, as a tombstone, until a status that was planned
    /// with it has been written, so a Job that is deleted at once still counts as started.
    pub jobs: &'a [(Arc<JobFacts>, Presence)],
    /// The batch/v1 CronJob that it replaces, if it names one.
    pub predecessor: Option<&'a Predecessor>,
    pub inspections: &'a Inspections,
    /// This leader's latest check of its template.
    pub checked: Option<&'a Checked>,
    pub defaults: &'a Defaults,
    /// Why the start of the previous plan failed, if it did.
    pub failure: Option<&'a CreateFailure>,
    /// Whether this leader made the claim in the status, and knows that no Job came of it.
    pub claim_is_unused: bool,
    pub now: Timestamp,
}

impl<'a> World<'a> {
    /// The Jobs, with the deleted ones.
    pub(super) fn all_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.jobs.iter().map(|(job, _)| job)
    }

    /// The Jobs that exist.
    pub(super) fn live_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.jobs
            .iter()
            .filter(|(_, presence)| *presence == Presence::Live)
            .map(|(job, _)| job)
    }

    /// The Jobs that exist and have not finished.
    pub(super) fn active_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.live_jobs().filter(|job| job.end.is_none())
    }

    /// The Jobs that a new run would overlap: its own, and those of the CronJob that it replaces.
    pub(super) fn jobs_in_the_way(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        let inherited = self.predecessor.into_iter().flat_map(|old| &old.active);
        self.active_jobs().chain(inherited)
    }

    /// Whether we started `job` and the stored status does not yet say so.
    pub(super) fn is_unrecorded(self, job: &JobFacts) -> bool {
        match (job.trigger, job.slot) {
            // We create no Job ahead of its slot, so someone else made this one. It settles nothing
            // until that time comes. Our own clock may have stepped back, so the server's must agree.
            (Trigger::Schedule, Some(slot)) if slot > self.now && slot > job.created => false,
            (Trigger::Schedule, Some(slot)) => !self.cronjob.status.has_scheduled(slot),
            (Trigger::Manual, _) => self.is_unrecorded_request(job),
            // The command line made it, and it says nothing about the slots before its own.
            (Trigger::Backfill, _) | (Trigger::Schedule, None) => false,
        }
    }

    /// Whether the stored status would not show that the run of `job` has happened, if `job` went.
    pub(super) fn is_only_record(self, job: &JobFacts) -> bool {
        self.is_unrecorded(job) || job.slot.is_some_and(|slot| slot > self.cronjob.cursor())
    }

    /// The annotation may have moved on since, so any Job that answers a request can be unrecorded.
    fn is_unrecorded_request(self, job: &JobFacts) -> bool {
        let stored = &self.cronjob.status;
        if !job.answers_request || stored.manual_jobs.contains(&job.name) {
            return false;
        }
        if stored.manual_jobs.len() < MANUAL_JOBS_REMEMBERED
            || self.cronjob.requested_job.as_ref() == Some(&job.name)
        {
            return true;
        }
        // A full list has dropped its oldest requests, but the status knows their Jobs in other ways.
        let is_listed = stored
            .active
            .iter()
            .any(|it| it.name.as_ref() == Some(&job.name));
        let is_counted = match (job.end, &stored.last_finished_job) {
            (Some(end), Some(last)) => end.time <= last.time,
            _ => false,
        };
        !is_listed && !is_counted
    }

    /// What the latest look at the pods of `job` found.
    pub(super) fn diagnosis_of(self, job: &JobFacts) -> Option<&'a Diagnosis> {
        self.inspections.get(&job.uid)?.diagnosis.as_ref()
    }

    pub(super) fn concurrency_policy(self) -> ConcurrencyPolicy {
        match self.cronjob.spec() {
            Some(spec) => self.defaults.concurrency_policy_of(spec),
            None => self.defaults.concurrency_policy,
        }
    }

    pub(super) fn missed_run_policy(self) -> MissedRunPolicy {
        self.cronjob
            .spec()
            .and_then(|spec| spec.missed_run_policy)
            .unwrap_or_default()
    }

    /// One of the active Jobs, if there are too many for another start.
    pub(super) fn blocker(self) -> Option<&'a Arc<JobFacts>> {
        let most = self.defaults.most_active_of(self.cronjob.spec()?)?;
        self.jobs_in_the_way().nth(most - 1)?;
        self.jobs_in_the_way().min_by_key(|job| &job.name)
    }

    pub(super) fn is_suspended(self) -> bool {
        self.cronjob.is_suspended()
    }

    /// The failures in a row that `status` counts, if they are enough to pause the schedule.
    pub(super) fn pausing_failures(self, status: &CronJobStatus) -> Option<i32> {
        let limit = self.cronjob.spec()?.pause_after_failures?;
        let mut failures = status.consecutive_failures?;
        // Under `Allow`, Jobs that cannot start would pile up without end, as they never fail.
        if self.concurrency_policy() == ConcurrencyPolicy::Allow {
            let backfills: HashSet<&str> = self
                .active_jobs()
                .filter(|job| job.trigger == Trigger::Backfill)
                .map(|job| &*job.name)
                .collect();
            for job in status
                .active
                .iter()
                .filter(|job| job.never_started == Some(true))
            {
                if !backfills.contains(job.name.as_deref().unwrap_or_default()) {
                    failures = failures.saturating_add(1);
                }
            }
        }
        if failures >= limit.max(1) {
            Some(failures)
        } else {
            None
        }
    }

    /// When its spec or one of its calendars was last edited.
    pub(super) fn limits_changed_at(self) -> Timestamp {
        let mut latest = self.cronjob.changed_at;
        for calendar in self.cronjob.definition.iter().flat_map(|it| &it.calendars) {
            latest = latest.max(calendar.changed_at);
        }
        whole_second(latest)
    }

    /// Whether the spec has changed since the stored status was written.
    pub(super) fn is_edited(self) -> bool {
        self.cronjob.status.observed_generation != Some(self.cronjob.generation)
    }
}
