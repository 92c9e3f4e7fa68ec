//! The dead man's switch: by when a run must next have succeeded.

use super::{Plan, World};
use crate::{
    cronjob::{
        controller::health::{SuccessDue, success_due_for},
        slots::Search,
    },
    schedule::{second_before, whole_second},
};
use jiff::{SignedDuration, Timestamp};

/// Writes `successDueTime`, and asks to be woken then.
pub fn watch(world: World<'_>, plan: &mut Plan) -> Option<SuccessDue> {
    plan.status.success_due_time = None;
    let created = world.cronjob.created;
    let since = plan
        .status
        .last_successful_time
        .unwrap_or(created)
        .max(created);
    // An excuse that a later success has overtaken is no longer worth storing.
    let excuses = [plan.status.excused_through, new_excuse(world, plan)];
    let excused = excuses
        .into_iter()
        .flatten()
        .max()
        .filter(|time| *time > since);
    plan.status.excused_through = excused;
    if world.is_suspended()
        || plan.standby.is_some()
        || plan.status.held_until.is_some()
        || world.cronjob.missing_calendar().is_some()
    {
        return None;
    }

    let within = world.cronjob.spec()?.succeed_within_seconds;
    let within = within.map(|seconds| SignedDuration::from_secs(seconds.max(1)));
    let slots = world.cronjob.slots().ok()?;
    let mut finder = slots.within(&mut plan.budget);
    let slot = match finder.first_in(excused.unwrap_or(since), Timestamp::MAX) {
        Search::Found(slot) => slot,
        Search::NoSlot => return None,
        Search::GaveUp { at } => {
            // A time with no slot needs no excuse, but the next plan's search starts from it.
            if at < world.now {
                plan.status.excused_through = Some(at);
            }
            return None;
        }
    };
    let due = success_due_for(slots, slot, within, &mut plan.budget);
    plan.status.success_due_time = Some(due.time);
    if due.time > world.now {
        plan.wake_by(due.time);
    }
    Some(due)
}

/// A time before which, as this plan is the first to find, no slot can be held against the CronJob.
fn new_excuse(world: World<'_>, plan: &Plan) -> Option<Timestamp> {
    let stored = &world.cronjob.status;
    let resumed = stored.is_suspended() && !world.is_suspended();
    if stored.is_standing_by() && plan.standby.is_none() {
        return Some(world.now);
    }
    if let Some(end) = stored.held_until
        && plan.status.held_until.is_none()
    {
        return Some(second_before(end).min(world.now));
    }
    if stored.is_missing_a_calendar() && world.cronjob.missing_calendar().is_none() {
        return Some(world.now);
    }
    let rescheduled = stored.schedule_hash.is_some()
        && (stored.schedule_hash != plan.status.schedule_hash
            || stored.limits_hash != plan.status.limits_hash);
    if rescheduled && !world.is_edited() {
        return excuse_for_calendar_edit(world);
    }
    if rescheduled {
        return Some(world.limits_changed_at());
    }
    if resumed {
        return Some(whole_second(world.cronjob.changed_at));
    }
    if stored.health.is_some() {
        return None;
    }
    // Whoever ran it before us kept no record of suspensions, and perhaps none of successes. So we
    // answer only for the Jobs that are still active and the slots that are not yet settled, and
    // for neither before the last write to the object, which may have resumed it.
    let active = world
        .active_jobs()
        .map(|job| second_before(job.scheduled_at));
    let unanswered = active.chain([world.cronjob.cursor()]).min()?;
    Some(
        world
            .cronjob
            .written_at
            .unwrap_or(unanswered)
            .max(unanswered),
    )
}

/// No success is due for a past time that the edit has made a slot. But someone else's edit must
/// not silence an alarm, nor excuse a run that has started and has not succeeded.
fn excuse_for_calendar_edit(world: World<'_>) -> Option<Timestamp> {
    let stored = &world.cronjob.status;
    if stored.success_due_time.is_some_and(|due| due <= world.now) {
        return None;
    }
    match stored.last_schedule_time {
        Some(slot) if Some(slot) > stored.last_successful_time.max(stored.excused_through) => {
            Some(second_before(slot))
        }
        _ => Some(world.limits_changed_at()),
    }
}
