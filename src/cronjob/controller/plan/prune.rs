//! Which finished Jobs to delete.

use super::{World, cursor::Cursor};
use crate::cronjob::controller::facts::JobFacts;
use std::{cmp::Reverse, sync::Arc};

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
    // A backfill is as old as its slot, so it never pushes the latest run out.
    jobs.sort_by_key(|job| Reverse((job.scheduled_at, job.created, &job.name)));
    // A negative limit can be stored only without the webhook, and deletes nothing.
    let kept = usize::try_from(limit).unwrap_or(usize::MAX);
    jobs.into_iter().skip(kept).cloned().collect()
}
