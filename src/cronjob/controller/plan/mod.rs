//! What to do for a CronJob: a pure function of the object, its Jobs and the time.
//!
//! A plan holds at most one start. The caller carries it out and plans again, so the status, the
//! notices and the pruning are only ever derived from Jobs that exist. That is also why a crash
//! at any point loses nothing: the next leader derives the same.

mod conditions;
mod cursor;
mod due;
mod history;

use super::{
    facts::{CronJobFacts, JobFacts},
    notice::{CreateFailure, Notice},
};
use crate::{
    controller::Presence,
    cronjob::api::{
        ConcurrencyPolicy, CronJobStatus, Defaults,
        job::{Run, Trigger},
    },
    schedule::whole_second,
};
use jiff::Timestamp;
use std::sync::Arc;

/// Everything that a decision depends on.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub cronjob: &'a CronJobFacts,
    /// Its Jobs, including deleted ones that the status may not yet reflect.
    pub jobs: &'a [(Arc<JobFacts>, Presence)],
    pub defaults: &'a Defaults,
    /// Why the start of the previous plan failed, if it did.
    pub refusal: Option<&'a CreateFailure>,
    pub now: Timestamp,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub start: Option<Start>,
    /// To be announced before `status` is written, which is what stops them recurring.
    pub notices: Vec<Notice>,
    pub status: CronJobStatus,
    /// To be deleted only after `status` is written.
    pub prune: Vec<Arc<JobFacts>>,
    /// Active Jobs that have just made a run wait or miss; worth confirming first.
    pub blockers: Vec<Arc<JobFacts>>,
    pub wake: Option<Timestamp>,
}

#[derive(Debug)]
pub struct Start {
    pub run: Run,
    /// Active Jobs to delete first.
    pub replaces: Vec<Arc<JobFacts>>,
    /// One of those Jobs is the only record of its run, so the status must be written first.
    pub record_first: bool,
}

pub fn plan(world: World<'_>) -> Plan {
    let world = World {
        now: whole_second(world.now),
        ..world
    };
    let mut plan = Plan {
        status: world.cronjob.status.clone(),
        ..Plan::default()
    };
    plan.status.observed_generation = Some(world.cronjob.generation);
    history::record_starts(world, &mut plan);
    history::record_ends(world, &mut plan);
    let mut cursor = cursor::catch_up(world, &mut plan);
    start_requested_run(world, &mut plan);
    due::schedule(world, &mut cursor, &mut plan);
    cursor.store(world, &mut plan.status);
    plan.notices
        .extend(world.refusal.cloned().map(Notice::FailedCreate));
    plan.status.conditions = conditions::derive(world, &plan);
    plan.prune = history::surplus(world, cursor.time);
    plan
}

fn start_requested_run(world: World<'_>, plan: &mut Plan) {
    let requested = world
        .cronjob
        .requested_job
        .as_ref()
        .filter(|_| world.cronjob.spec().is_some());
    let Some(job) = requested.filter(|job| !plan.status.manual_jobs.contains(job)) else {
        return;
    };
    match world.blocker() {
        // The status has no record of this hold; the Event's name keeps it from repeating.
        Some(blocker) => plan.notices.push(Notice::Held {
            job: job.clone(),
            behind: blocker.name.clone(),
        }),
        None => {
            plan.start = Some(world.start(Run {
                name: job.clone(),
                trigger: Trigger::Manual,
                scheduled_at: world.now,
            }))
        }
    }
}

impl<'a> World<'a> {
    fn all_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.jobs.iter().map(|(job, _)| job)
    }

    fn live_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.jobs
            .iter()
            .filter(|(_, presence)| *presence == Presence::Live)
            .map(|(job, _)| job)
    }

    fn active_jobs(self) -> impl Iterator<Item = &'a Arc<JobFacts>> {
        self.live_jobs().filter(|job| job.end.is_none())
    }

    fn concurrency_policy(self) -> ConcurrencyPolicy {
        match self.cronjob.spec() {
            Some(spec) => self.defaults.concurrency_policy_of(spec),
            None => self.defaults.concurrency_policy,
        }
    }

    /// The active Job that forbids another start.
    fn blocker(self) -> Option<&'a Arc<JobFacts>> {
        self.active_jobs()
            .min_by_key(|job| &job.name)
            .filter(|_| self.concurrency_policy() == ConcurrencyPolicy::Forbid)
    }

    fn start(self, run: Run) -> Start {
        let replace = self.concurrency_policy() == ConcurrencyPolicy::Replace;
        let replaces: Vec<_> = self.active_jobs().filter(|_| replace).cloned().collect();
        Start {
            run,
            record_first: replaces.iter().any(|job| self.is_unrecorded(job)),
            replaces,
        }
    }

    fn is_suspended(self) -> bool {
        self.cronjob
            .spec()
            .is_some_and(|spec| spec.suspend == Some(true))
    }

    /// Whether `status` counts enough failures to pause.
    fn is_paused(self, status: &CronJobStatus) -> bool {
        let limit = self
            .cronjob
            .spec()
            .and_then(|spec| spec.pause_after_failures);
        limit
            .zip(status.consecutive_failures)
            .is_some_and(|(limit, failures)| failures >= limit.max(1))
    }

    /// Whether the spec has changed since the stored status was written.
    fn is_edited(self) -> bool {
        self.cronjob.status.observed_generation != Some(self.cronjob.generation)
    }
}

#[cfg(test)]
mod tests;
