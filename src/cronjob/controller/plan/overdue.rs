//! The dead man's switch: by when a run must next have succeeded.

use super::{Plan, World};
use crate::{
    cronjob::{
        api::{CronJobStatus, SuccessDue},
        controller::health::success_due_for,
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
    plan.status.success_owed = still_owed(world, plan).and_then(|owed| revise(owed, world, plan));
    if world.is_suspended()
        || plan.standby.is_some()
        || plan.status.held_until.is_some()
        || world.cronjob.missing_calendar().is_some()
    {
        return None;
    }

    let due = match plan.status.success_owed {
        Some(owed) => owed,
        None => first_due_after(excused.unwrap_or(since), world, plan)?,
    };
    plan.status.success_due_time = Some(due.time);
    if due.time > world.now {
        plan.wake_by(due.time);
    }
    Some(due)
}

fn first_due_after(since: Timestamp, world: World<'_>, plan: &mut Plan) -> Option<SuccessDue> {
    let slots = world.cronjob.slots().ok()?;
    let mut finder = slots.within(&mut plan.budget);
    let slot = match finder.first_in(since, Timestamp::MAX) {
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
    due_for(slot, world, plan)
}

fn due_for(slot: Timestamp, world: World<'_>, plan: &mut Plan) -> Option<SuccessDue> {
    let within = world.cronjob.spec()?.succeed_within_seconds;
    let within = within.map(|seconds| SignedDuration::from_secs(seconds.max(1)));
    let slots = world.cronjob.slots().ok()?;
    Some(success_due_for(slots, slot, within, &mut plan.budget))
}

/// An edit may change the allowance, and a hold may take away the runs that could have made good
/// a failure in time.
fn revise(mut owed: SuccessDue, world: World<'_>, plan: &mut Plan) -> Option<SuccessDue> {
    if world.is_edited() {
        owed = due_for(owed.slot, world, plan)?;
    }
    if let Some(end) = plan.status.held_until
        && owed.time > world.now
        && world.active_jobs().next().is_none()
    {
        let after = plan.status.last_schedule_time.unwrap_or(owed.slot);
        let mut finder = world.cronjob.slots().ok()?.within(&mut plan.budget);
        if let Search::Found(_) = finder.first_in(after, second_before(end.min(owed.time))) {
            return None;
        }
    }
    Some(owed)
}

/// A hold or a Calendar is often someone else's doing. It excuses the slots before it, but must not
/// silence an alarm, nor excuse a run that has started and has not succeeded.
fn still_owed(world: World<'_>, plan: &Plan) -> Option<SuccessDue> {
    let stored = &world.cronjob.status;
    let has_succeeded = plan.status.last_successful_time > stored.last_successful_time;
    let starts_afresh = world.is_edited() && is_rescheduled(stored, &plan.status);
    if has_succeeded || starts_afresh || world.is_suspended() || plan.standby.is_some() {
        return None;
    }
    if stored.success_owed.is_some() {
        return stored.success_owed;
    }
    let is_interrupted = plan.status.held_until.is_some()
        || world.cronjob.missing_calendar().is_some()
        || is_rescheduled(stored, &plan.status);
    if !is_interrupted {
        return None;
    }
    let time = stored.success_due_time?;
    let answered = stored.last_successful_time.max(stored.excused_through);
    let runs = stored.recent_runs.iter().map(|run| run.scheduled_at);
    let unanswered = runs
        .chain(stored.last_schedule_time)
        .filter(|slot| Some(*slot) > answered);
    let slot = unanswered.min().unwrap_or(time);
    if stored.last_schedule_time > answered || time <= world.now {
        Some(SuccessDue { slot, time })
    } else {
        None
    }
}

fn is_rescheduled(stored: &CronJobStatus, planned: &CronJobStatus) -> bool {
    stored.schedule_hash.is_some()
        && (stored.schedule_hash != planned.schedule_hash
            || stored.limits_hash != planned.limits_hash)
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
    if is_rescheduled(stored, &plan.status) {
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
