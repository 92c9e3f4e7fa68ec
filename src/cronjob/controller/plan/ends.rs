//! Which Jobs have finished or been deleted since the stored status was written.

use super::{Plan, World, recent};
use crate::{
    controller::Presence,
    cronjob::{
        api::{
            ConcurrencyPolicy, DegradedReason, FinishedJob, JobReference, RunRecord, RunResult,
            job::{Trigger, slot_in_name},
        },
        controller::{
            facts::{End, JobFacts},
            health::failure_cause,
            notice::Notice,
        },
    },
};
use jiff::Timestamp;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

pub fn record(world: World<'_>, plan: &mut Plan) {
    // An edit is how users end a pause, so it starts the count again.
    let carried = world.cronjob.status.consecutive_failures.unwrap_or(0);
    plan.status.consecutive_failures = Some(if world.is_edited() { 0 } else { carried });
    for (end, job) in newly_ended(world) {
        record_end(world, job, end, plan);
    }
    let tombstones: HashMap<&str, &JobFacts> = world
        .jobs
        .iter()
        .filter(|(_, presence)| *presence != Presence::Live)
        .map(|(job, _)| (&*job.name, &**job))
        .collect();
    for listed in removed(world) {
        let tombstone = tombstones.get(listed.name.as_deref().unwrap_or_default());
        record_removal(world, listed, tombstone.copied(), plan);
    }
}

/// The Jobs whose end the stored status has not counted, in the order of their ends.
///
/// An end is new if the status lists its Job as active, has never heard of that Job, or has counted
/// only earlier ends. The write that counts it makes all three false for that Job, so each is
/// counted once.
fn newly_ended<'a>(world: World<'a>) -> Vec<(End, &'a Arc<JobFacts>)> {
    let stored = &world.cronjob.status;
    let listed_as_active: HashSet<&str> = stored
        .active
        .iter()
        .filter_map(|job| job.uid.as_deref())
        .collect();
    let last_run_end = stored.last_finished_job.as_ref().map(|job| job.time);
    let counted_through = [last_run_end, stored.last_backfill_end_time]
        .into_iter()
        .flatten()
        .max();
    let mut ended = Vec::new();
    for job in world.all_jobs() {
        let Some(end) = job.end else { continue };
        let is_latest = counted_through.is_none_or(|counted| end.time > counted);
        if listed_as_active.contains(&*job.uid.0) || world.is_unrecorded(job) || is_latest {
            ended.push((end, job));
        }
    }
    ended.sort_by_key(|(end, job)| (end.time, job.created, &job.name));
    ended
}

fn record_end(world: World<'_>, job: &Arc<JobFacts>, end: End, plan: &mut Plan) {
    let mut cause = None;
    let mut result = RunResult::Succeeded;
    if !end.succeeded {
        world.look_if_due(job, plan);
        let inspection = world.inspections.get(&job.uid);
        let seen = inspection.and_then(|it| it.last_fault.as_deref());
        let stored = world
            .listing_of(job)
            .and_then(|listed| listed.stuck.as_deref());
        cause = failure_cause(job.failure_reason.as_deref(), seen.or(stored));
        result = RunResult::Failed;
    }
    plan.notices.push(Notice::Finished {
        job: job.name.clone(),
        succeeded: end.succeeded,
        cause: cause.clone(),
    });
    recent::insert(
        &mut plan.status,
        RunRecord {
            job: Some(job.name.as_str().into()),
            scheduled_at: job.scheduled_at,
            trigger: job.trigger,
            result,
            duration_seconds: Some(end.duration.as_secs()),
            cause: cause.as_deref().map(Into::into),
            slots: None,
            overridden: mark_of(job),
        },
    );

    // None of these times goes back, even for an end that we learn of late.
    let status = &mut plan.status;
    if is_old_backfill(world, job) {
        status.last_backfill_end_time = Some(not_before(end.time, status.last_backfill_end_time));
        return;
    }
    let last_end = status.last_finished_job.as_ref().map(|last| last.time);
    status.last_finished_job = Some(FinishedJob {
        name: job.name.clone(),
        succeeded: end.succeeded,
        cause,
        time: not_before(end.time, last_end),
    });
    if !end.succeeded {
        count_failure(world, &job.name, plan);
        return;
    }
    status.last_successful_time = Some(not_before(end.time, status.last_successful_time));
    // A scheduled Job that ends during a pause began before it, so it shows no repair.
    if world.pausing_failures(status).is_none() || job.trigger == Trigger::Manual {
        status.consecutive_failures = Some(0);
    }
}

fn not_before(time: Timestamp, earliest: Option<Timestamp>) -> Timestamp {
    earliest.unwrap_or(time).max(time)
}

/// How a run for an old slot goes says nothing about whether today's work is getting done.
fn is_old_backfill(world: World<'_>, job: &JobFacts) -> bool {
    let mut runs = world.cronjob.status.recent_runs.iter();
    job.trigger == Trigger::Backfill
        && (job.scheduled_at < world.cronjob.cursor()
            || runs.any(|run| job.scheduled_at < run.scheduled_at))
}

fn count_failure(world: World<'_>, job: &str, plan: &mut Plan) {
    let was_paused = world.pausing_failures(&plan.status).is_some();
    let failures = plan.status.consecutive_failures.unwrap_or(0);
    plan.status.consecutive_failures = Some(failures.saturating_add(1));
    if !was_paused && let Some(failures) = world.pausing_failures(&plan.status) {
        plan.notices.push(Notice::Paused {
            failures,
            job: job.to_owned(),
        });
    }
}

/// A Job that was listed as active, and is now neither active nor finished, was deleted.
fn removed<'a>(world: World<'a>) -> Vec<&'a JobReference> {
    let finished = world.all_jobs().filter(|job| job.end.is_some());
    let accounted_for: HashSet<&String> = world
        .active_jobs()
        .chain(finished)
        .map(|job| &job.name)
        .collect();
    let listed = world.cronjob.status.active.iter();
    listed
        .filter(|job| {
            job.name
                .as_ref()
                .is_some_and(|name| !accounted_for.contains(name))
        })
        .collect()
}

fn record_removal(
    world: World<'_>,
    listed: &JobReference,
    tombstone: Option<&JobFacts>,
    plan: &mut Plan,
) {
    let name = listed.name.clone().unwrap_or_default();
    // Without its tombstone, as after a crash, only its name and its listing tell of it.
    let mut latest = match tombstone {
        Some(job) => world.list(job, Some(listed)),
        None => listed.clone(),
    };
    if latest.stuck.is_none()
        && let Some(cause) = tombstone.and_then(|job| why_replaced_unstarted(world, job))
    {
        latest.stuck = Some(cause.to_owned());
        latest.never_started = Some(true);
    }
    let (scheduled_at, trigger) = match (tombstone, slot_in_name(&world.cronjob.name, &name)) {
        (Some(job), _) => (job.scheduled_at, job.trigger),
        (None, Some(slot)) => (slot, Trigger::Schedule),
        (None, None) => (world.now, Trigger::Manual),
    };
    let mut record = RunRecord {
        job: Some(name.as_str().into()),
        scheduled_at,
        trigger,
        result: RunResult::Removed,
        duration_seconds: None,
        cause: latest.stuck.as_deref().map(Into::into),
        slots: None,
        overridden: tombstone.and_then(mark_of),
    };
    match latest.stuck {
        Some(cause) if latest.never_started == Some(true) => {
            record.result = RunResult::NeverStarted;
            // Its failure must not count against the template that has taken its place.
            if tombstone
                .is_some_and(|job| !world.is_of_old_template(job) && !is_old_backfill(world, job))
            {
                count_failure(world, &name, plan);
            }
            plan.notices.push(Notice::NeverStarted { job: name, cause });
        }
        _ => plan.notices.push(Notice::Removed { job: name }),
    }
    recent::insert(&mut plan.status, record);
}

/// `Replace` may delete each Job before it has waited long enough to count as stuck, or even to
/// show why. It is then taken to have been waiting for the same thing as the one before it.
fn why_replaced_unstarted<'a>(world: World<'a>, job: &JobFacts) -> Option<&'a str> {
    let diagnosis = world.diagnosis_of(job)?;
    if world.concurrency_policy() != ConcurrencyPolicy::Replace
        || !diagnosis.never_started
        || job.has_run
    {
        return None;
    }
    if let Some(obstacle) = &diagnosis.obstacle {
        return Some(obstacle);
    }
    let stored = &world.cronjob.status;
    let previous = stored
        .recent_runs
        .iter()
        .find(|run| run.result != RunResult::Missed)?;
    let still_stuck = stored
        .trouble()
        .is_some_and(|it| it.reason == DegradedReason::JobStuck);
    if still_stuck && previous.result == RunResult::NeverStarted {
        return previous.cause.as_deref();
    }
    None
}

/// A status leaves `overridden` out where it is false.
fn mark_of(job: &JobFacts) -> Option<bool> {
    if job.overridden { Some(true) } else { None }
}
