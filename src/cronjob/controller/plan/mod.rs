//! What to do for a CronJob: a pure function of the object, its Jobs and the time.
//!
//! A slot is a time at which the CronJob is meant to run. The [`cursor`] divides the slots that
//! are settled, with a Job or with a notice of why not, from those that may still run. A
//! backfill is a Job that the command line creates for a past slot, out of turn.
//!
//! A plan holds at most one start, and its status at most [`claim`]s that start. The caller creates
//! the Job and plans again; the next plan sees the Job, and moves the cursor past its slot. So the
//! status, the notices and the pruning follow only from Jobs that really were created, and a
//! leader that takes over after a crash derives the same from the same Jobs.

mod ahead;
mod claim;
mod conditions;
mod cursor;
mod due;
mod ends;
mod holds;
mod overdue;
mod prune;
mod recent;
mod starts;
mod step;
mod stuck;
mod takeover;
mod world;

pub use step::{Attempts, Step, next_step};
pub use world::World;

use super::{
    facts::JobFacts,
    notice::{DropCause, Notice},
};
use crate::{
    cronjob::{
        api::{
            ConcurrencyPolicy, CronJobStatus,
            job::{Run, Trigger},
        },
        slots::Budget,
    },
    schedule::whole_second,
};
use jiff::Timestamp;
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Plan {
    pub start: Option<Start>,
    /// To be announced before `status` is written, as no later plan has them again.
    pub notices: Vec<Notice>,
    pub status: CronJobStatus,
    /// To be deleted only after `status` is written.
    pub prune: Vec<Arc<JobFacts>>,
    /// Active Jobs that have just made a run wait or miss, and are worth reading afresh.
    pub blockers: Vec<Arc<JobFacts>>,
    /// Jobs whose pods are worth a look before the status is written.
    pub inspect: Vec<Arc<JobFacts>>,
    /// Stuck Jobs of an earlier template, to delete if a fresh look agrees that they never started.
    pub abandon: Vec<Arc<JobFacts>>,
    /// Why its slots are left to the CronJob that it replaces, if they are.
    standby: Option<takeover::Standby>,
    /// Whether there may be a next slot, though the status has none.
    search_gave_up: bool,
    /// Pays for all its searches for slots.
    budget: Budget,
    /// When to plan again, if nothing changes before then.
    pub wake: Option<Timestamp>,
}

#[derive(Debug, PartialEq)]
pub struct Start {
    pub run: Run,
    /// Active Jobs to delete first.
    pub replaces: Vec<Arc<JobFacts>>,
    /// The status must be written first, as the start would remove the only record of something.
    pub record_first: bool,
    /// The new Job may vanish unrecorded, so the status, which claims its run, must be written first.
    pub claim_first: bool,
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
    plan.status.observed_uid = Some(world.cronjob.uid.0.to_string());

    // The past comes first. Whatever the Jobs show to have started is settled before anything
    // is chosen to start, so a run whose record a crash cut short is not chosen again.
    starts::record(world, &mut plan);
    stuck::list_active(world, &mut plan);
    ends::record(world, &mut plan);
    let mut cursor = cursor::catch_up(world, &mut plan);
    claim::give_up_if_unconfirmed(world, &mut cursor, &mut plan);
    takeover::follow(world, &mut cursor, &mut plan);
    plan.status.standing_by = plan.standby.map(|_| true);

    holds::record(world, &mut plan);

    let world = give_up_refused_request(world, &mut plan);
    start_requested_run(world, &mut plan);
    starts::forget_old_requests(world, &mut plan.status.manual_jobs);
    due::schedule(world, &mut cursor, &mut plan);
    cursor.store(world, &mut plan.status);
    plan.status.starting = claim::for_start(world, &plan);

    if let Some(failure) = world.failure {
        plan.notices.push(Notice::FailedCreate(failure.clone()));
    }
    recent::record_misses(world, &mut plan);
    stuck::follow_up(world, &mut plan);
    ahead::record(world, &mut plan);
    let success_due = overdue::watch(world, &mut plan);
    conditions::derive(world, success_due, &mut plan);
    plan.prune = prune::surplus(world, &cursor);
    plan
}

/// A request goes ahead of the slots, so one whose own arguments are refused must not stay. That
/// says nothing of the template, so the world that is returned has no failure.
fn give_up_refused_request<'a>(world: World<'a>, plan: &mut Plan) -> World<'a> {
    let Some(failure) = world.failure else {
        return world;
    };
    let is_requested = world.cronjob.pending_request() == Some(&failure.job);
    if !failure.is_for_content || !is_requested || world.cronjob.overrides.is_none() {
        return world;
    }
    plan.drop_request(&failure.job, DropCause::Refused(failure.message.clone()));
    recent::record_refusal(failure, world.now, &mut plan.status);
    World {
        failure: None,
        ..world
    }
}

/// Starts the run that the `run-now` annotation asks for, unless it has been served.
fn start_requested_run(world: World<'_>, plan: &mut Plan) {
    let Some(job) = &world.cronjob.requested_job else {
        return;
    };
    if plan.status.manual_jobs.contains(job) {
        return;
    }
    // A backup holds the last request that was ever made, and that one has had its run.
    if world.cronjob.request_is_inherited {
        plan.drop_request(job, DropCause::Inherited);
        return;
    }
    // An unreadable spec has no template to run.
    if world.cronjob.spec().is_none() {
        return;
    }
    if let Some(blocker) = world.blocker() {
        // The status has no record of this hold, so only the Event's name keeps it from repeating.
        plan.notices.push(Notice::Held {
            job: job.clone(),
            behind: blocker.name.clone(),
        });
        return;
    }
    let run = Run {
        name: job.clone(),
        trigger: Trigger::Manual,
        scheduled_at: world.now,
    };
    plan.start = Some(Start::new(world, run));
}

impl Start {
    fn new(world: World<'_>, run: Run) -> Self {
        let replaces: Vec<_> = match world.concurrency_policy() {
            ConcurrencyPolicy::Replace => world
                .jobs_in_the_way()
                .filter(|job| job.is_ours_to_delete())
                .cloned()
                .collect(),
            ConcurrencyPolicy::Allow | ConcurrencyPolicy::Forbid => Vec::new(),
        };
        Self {
            run,
            record_first: replaces.iter().any(|job| world.is_only_record(job)),
            claim_first: world.cronjob.has_short_lived_jobs(),
            replaces,
        }
    }
}

impl Plan {
    fn wake_by(&mut self, time: Timestamp) {
        self.wake = Some(self.wake.unwrap_or(time).min(time));
    }

    /// Lists a request as dealt with, though it gets no Job.
    fn drop_request(&mut self, job: &str, cause: DropCause) {
        self.status.manual_jobs.push(job.to_owned());
        self.notices.push(Notice::RequestDropped {
            job: job.to_owned(),
            cause,
        });
    }
}

#[cfg(test)]
mod tests;
