//! `status.recentRuns`.

use super::{Plan, World};
use crate::cronjob::{
    api::{CronJobStatus, RECENT_RUNS, RunRecord, RunResult, job::Trigger},
    controller::notice::{CreateFailure, Notice},
};
use jiff::Timestamp;

const LONGEST_CAUSE: usize = 300;

/// Runs are in the order of their slots, so a backfill of old ones pushes no later run out.
pub fn insert(status: &mut CronJobStatus, record: RunRecord) {
    let runs = &mut status.recent_runs;
    let place = runs.partition_point(|run| run.scheduled_at > record.scheduled_at);
    runs.insert(place, record);
    runs.truncate(RECENT_RUNS);
}

/// Enters a manual run whose Job could not be created with its arguments.
pub fn record_refusal(failure: &CreateFailure, now: Timestamp, status: &mut CronJobStatus) {
    let record = RunRecord {
        job: Some(failure.job.as_str().into()),
        scheduled_at: now,
        trigger: Trigger::Manual,
        result: RunResult::NeverStarted,
        duration_seconds: None,
        cause: Some(crate::text::one_line(&failure.message, LONGEST_CAUSE).into()),
        slots: None,
        overridden: Some(true),
    };
    insert(status, record);
}

/// Enters the slots that the plan gives up.
pub fn record_misses(world: World<'_>, plan: &mut Plan) {
    for notice in &plan.notices {
        let Notice::Missed { through, cause, .. } = notice else {
            continue;
        };
        let count = notice.missed(world.cronjob, &mut plan.budget);
        let count = i64::try_from(count.slots).unwrap_or(i64::MAX);
        let earlier = take_adjoining_miss(world, *through, &mut plan.status);
        let record = RunRecord {
            job: None,
            scheduled_at: *through,
            trigger: Trigger::Schedule,
            result: RunResult::Missed,
            duration_seconds: None,
            cause: Some(cause.explain().into()),
            slots: Some(count.saturating_add(earlier)),
            overridden: None,
        };
        insert(&mut plan.status, record);
        // Whoever suspends or holds a CronJob means its slots to pass, so they must page no one.
        // The same goes for the CronJob that it replaces.
        let is_inherited =
            plan.status.taken_over_after.is_some() && *through <= world.cronjob.created;
        let stored = &world.cronjob.status;
        if !stored.is_suspended() && !stored.is_held_through(*through) && !is_inherited {
            plan.status.last_missed_time = Some(world.now);
        }
    }
}

/// Removes the entry for the slots missed just before `through`, and returns their number.
fn take_adjoining_miss(world: World<'_>, through: Timestamp, status: &mut CronJobStatus) -> i64 {
    let runs = &mut status.recent_runs;
    let place = runs.partition_point(|run| run.scheduled_at > through);
    let Some(before) = runs.get(place) else {
        return 0;
    };
    // An active Job has no entry yet, but will have one between the two.
    let between = before.scheduled_at..through;
    let has_job_between = world
        .active_jobs()
        .any(|job| between.contains(&job.scheduled_at));
    if before.result != RunResult::Missed || has_job_between {
        return 0;
    }
    runs.remove(place).slots.unwrap_or(0)
}
