//! What the Jobs themselves say: which have started, which have ended, which are surplus.

use super::{Plan, World, cursor::Cursor};
use crate::cronjob::{
    api::{CronJobStatus, FinishedJob, JobReference, MANUAL_JOBS_REMEMBERED, job::Trigger},
    controller::{
        facts::{End, JobFacts},
        notice::Notice,
    },
};
use std::{cmp::Reverse, collections::HashSet, sync::Arc};

/// Records each Job that we started and the stored status lacks, and lists the active ones.
pub fn record_starts(world: World<'_>, plan: &mut Plan) {
    for job in world.all_jobs().filter(|job| world.is_unrecorded(job)) {
        plan.notices.push(Notice::Created {
            job: job.name.clone(),
        });
        match job.slot {
            Some(slot) => plan.status.note_scheduled(slot),
            None => plan.status.manual_jobs.push(job.name.clone()),
        }
    }

    plan.status.active = world.active_jobs().map(|job| reference(job)).collect();
    plan.status.active.sort_by(|a, b| a.name.cmp(&b.name));
    plan.status.active_count = plan.status.active.len().try_into().ok();
}

/// A request that is forgotten would run again if it came back, and a GitOps tool keeps putting
/// its value back. So the present request moves to the end, and the oldest others go.
pub fn forget_old_requests(world: World<'_>, served: &mut Vec<String>) {
    served.sort_by_key(|job| Some(job) == world.cronjob.requested_job.as_ref());
    let excess = served.len().saturating_sub(MANUAL_JOBS_REMEMBERED);
    served.drain(..excess);
}

fn reference(job: &JobFacts) -> JobReference {
    JobReference {
        api_version: Some("batch/v1".into()),
        kind: Some("Job".into()),
        namespace: Some(job.namespace.clone()),
        name: Some(job.name.clone()),
        uid: Some(job.uid.0.to_string()),
    }
}

/// Records the Jobs that have finished or been deleted since the stored status was written.
pub fn record_ends(world: World<'_>, plan: &mut Plan) {
    plan.status.consecutive_failures = failures_so_far(world);
    for (end, job) in newly_ended(world) {
        plan.notices.push(Notice::Finished {
            job: job.name.clone(),
            succeeded: end.succeeded,
        });
        record_end(job, end, &mut plan.status);
        count_toward_pause(world, job, end, plan);
    }
    announce_removals(world, plan);
}

/// The Jobs whose end the stored status has not counted, in the order of their ends.
///
/// An end is new if the status lists its Job as active, has never heard of that Job, or has counted
/// only earlier ends. The write that counts it makes all three false for that Job, so each is
/// counted once.
fn newly_ended<'a>(world: World<'a>) -> Vec<(End, &'a JobFacts)> {
    let stored = &world.cronjob.status;
    let listed_as_active: HashSet<&str> = stored
        .active
        .iter()
        .filter_map(|job| job.uid.as_deref())
        .collect();
    let mut ended = Vec::new();
    for job in world.all_jobs() {
        let Some(end) = job.end else { continue };
        let is_latest = match &stored.last_finished_job {
            Some(last) => end.time > last.time,
            None => true,
        };
        if listed_as_active.contains(&*job.uid.0) || world.is_unrecorded(job) || is_latest {
            ended.push((end, &**job));
        }
    }
    ended.sort_by_key(|(end, job)| (end.time, job.created, &job.name));
    ended
}

/// Neither time goes back, even for an end that we learn of late.
fn record_end(job: &JobFacts, end: End, status: &mut CronJobStatus) {
    let time = match &status.last_finished_job {
        Some(last) => last.time.max(end.time),
        None => end.time,
    };
    status.last_finished_job = Some(FinishedJob {
        name: job.name.clone(),
        succeeded: end.succeeded,
        time,
    });
    if end.succeeded
        && status
            .last_successful_time
            .is_none_or(|last| last < end.time)
    {
        status.last_successful_time = Some(end.time);
    }
}

/// Failures are counted only for `pauseAfterFailures`, and an edit starts the count again.
fn failures_so_far(world: World<'_>) -> Option<i32> {
    world.cronjob.spec()?.pause_after_failures?;
    if world.is_edited() {
        return Some(0);
    }
    Some(world.cronjob.status.consecutive_failures.unwrap_or(0))
}

fn count_toward_pause(world: World<'_>, job: &JobFacts, end: End, plan: &mut Plan) {
    let Some(failures) = plan.status.consecutive_failures else {
        return;
    };
    let was_paused = world.pausing_failures(&plan.status).is_some();
    if end.succeeded {
        // A scheduled Job that ends during a pause began before it, so it shows no repair.
        if !was_paused || job.trigger == Trigger::Manual {
            plan.status.consecutive_failures = Some(0);
        }
        return;
    }
    plan.status.consecutive_failures = Some(failures.saturating_add(1));
    if !was_paused && let Some(failures) = world.pausing_failures(&plan.status) {
        plan.notices.push(Notice::Paused {
            failures,
            job: job.name.clone(),
        });
    }
}

/// A Job that was listed as active, and is now neither active nor finished, was deleted.
fn announce_removals(world: World<'_>, plan: &mut Plan) {
    let finished = world.all_jobs().filter(|job| job.end.is_some());
    let accounted_for: HashSet<&String> = world
        .active_jobs()
        .chain(finished)
        .map(|job| &job.name)
        .collect();
    for listed in &world.cronjob.status.active {
        if let Some(name) = &listed.name
            && !accounted_for.contains(name)
        {
            plan.notices.push(Notice::Removed { job: name.clone() });
        }
    }
}

/// Finished Jobs beyond the history limits.
pub fn surplus(world: World<'_>, cursor: &Cursor) -> Vec<Arc<JobFacts>> {
    let Some(spec) = world.cronjob.spec() else {
        return Vec::new();
    };
    let successes_kept = spec
        .successful_jobs_history_limit
        .unwrap_or(world.defaults.successful_jobs_history_limit);
    let failures_kept = spec
        .failed_jobs_history_limit
        .unwrap_or(world.defaults.failed_jobs_history_limit);
    let mut surplus = beyond_limit(world, true, successes_kept);
    surplus.extend(beyond_limit(world, false, failures_kept));
    // A backfill ahead of the cursor is the only record that its slot has run, so it stays.
    surplus.retain(|job| job.slot.is_none_or(|slot| cursor.has_passed(slot)));
    surplus
}

/// The Jobs that ended in this way, but for the newest `limit` of them.
fn beyond_limit(world: World<'_>, succeeded: bool, limit: i32) -> Vec<Arc<JobFacts>> {
    let mut jobs: Vec<_> = world
        .live_jobs()
        // An orphan is not ours to delete, and does not use up our history.
        .filter(|job| job.owner.is_some())
        .filter(|job| !job.deleting && job.end.is_some_and(|end| end.succeeded == succeeded))
        .collect();
    jobs.sort_by_key(|job| Reverse((job.created, job.slot, &job.name)));
    // A negative limit can be stored only without the webhook, and deletes nothing.
    let kept = usize::try_from(limit).unwrap_or(usize::MAX);
    jobs.into_iter().skip(kept).cloned().collect()
}
