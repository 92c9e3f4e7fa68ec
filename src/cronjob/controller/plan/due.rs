//! Which slot is due, and whether it starts, waits or is missed.

use super::{Plan, Start, World, cursor::Cursor, takeover::LAST_JOB_WITHIN};
use crate::{
    cronjob::{
        api::{ConcurrencyPolicy, MAX_CATCH_UP_RUNS, MissedRunPolicy, job::Run},
        controller::notice::{MissCause, Notice},
        slots::{Lookback, Search, Slots},
    },
    schedule::{second_after, second_before, shift, whole_second},
};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeSet;

const DEFAULT_CATCH_UP_RUNS: i32 = 100;
/// The starting deadline under `Skip`, where the spec sets none.
const SKIP_DEADLINE: SignedDuration = SignedDuration::from_secs(60);
const MOST_BLOCKERS_READ: usize = 20;
/// A search through exclusions may give up, so "no next slot" is asked again after this long.
const RECHECK: SignedDuration = SignedDuration::from_hours(24);
/// The start of the year 9999. An absent `waitsFrom` means that any slot may be waiting.
const NEVER: Timestamp = Timestamp::constant(253_370_764_800, 0);

/// Deals with the slots after the cursor: at most one starts, and the cursor passes those that
/// never will.
pub fn schedule(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    plan.status.next_schedule_time = None;
    plan.status.held_slot = None;
    plan.status.waits_from = None;
    let Ok(slots) = world.cronjob.slots() else {
        return;
    };

    // The cursor has passed every Job that we started, so one that is still ahead is a backfill.
    // One for a slot that is still to come settles nothing yet.
    let backfilled: BTreeSet<Timestamp> = world
        .all_jobs()
        .filter_map(|job| job.slot)
        .filter(|slot| !cursor.has_passed(*slot) && *slot <= world.now)
        .collect();

    // A backfill's Job may be deleted during a suspension, and then nothing would show that its
    // slot has run. So backfills are recorded even while the schedule is stopped.
    skip_backfilled(world, slots, &backfilled, cursor, plan);
    let is_caught_up = cross_excluded_time(world, slots, cursor, plan);
    if world.is_suspended()
        || plan.standby.is_some()
        || plan.status.held_until.is_some()
        || world.cronjob.missing_calendar().is_some()
        || world.pausing_failures(&plan.status).is_some()
    {
        plan.status.waits_from = first_to_wait(world, slots, cursor, plan);
        return;
    }
    drop_held(world, slots, cursor, plan);
    if !is_caught_up {
        plan.search_gave_up = true;
        plan.wake_by(second_after(world.now));
        return;
    }
    let waiting = first_to_run(world, slots, &backfilled, cursor, plan);
    expire_late(world, slots, cursor, plan);
    if let Some(slot) = waiting {
        start_or_hold(world, slots, slot, cursor, plan);
    }

    let after = cursor.time.max(world.due_through(slots));
    let search = slots
        .within(&mut plan.budget)
        .first_in(after, Timestamp::MAX);
    let next = match search {
        Search::Found(slot) => Some(slot),
        Search::NoSlot => None,
        Search::GaveUp { at } => {
            // The next slot may be just beyond, so the search must go on before that time comes.
            plan.search_gave_up = true;
            plan.wake_by(at.max(second_after(world.now)));
            None
        }
    };
    let still_waiting = waiting.filter(|slot| !cursor.has_passed(*slot));
    plan.status.next_schedule_time = next;
    plan.wake_by(next_wake(world, slots, next, still_waiting));
}

/// Whether the first slot that is due, if any, is within reach of the cursor. If it is not, the
/// cursor moves over the time that was found to have none, and the next plan goes on from there.
fn cross_excluded_time(
    world: World<'_>,
    slots: &Slots,
    cursor: &mut Cursor,
    plan: &mut Plan,
) -> bool {
    let mut finder = slots.within(&mut plan.budget);
    let Search::GaveUp { at } = finder.first_in(cursor.time, world.due_through(slots)) else {
        return true;
    };
    cursor.time = cursor.time.max(at);
    false
}

/// An edit may lift an exclusion during a stop, and no time before this slot may then run.
fn first_to_wait(
    world: World<'_>,
    slots: &Slots,
    cursor: &Cursor,
    plan: &mut Plan,
) -> Option<Timestamp> {
    if world.cronjob.missing_calendar().is_some() {
        let stored = world.cronjob.status.waits_from?;
        if world.is_edited() {
            return Some(stored.min(whole_second(world.cronjob.changed_at)));
        }
        return Some(stored);
    }
    if !slots.is_limited() || plan.standby.is_some() {
        return None;
    }
    match slots
        .within(&mut plan.budget)
        .first_in(cursor.time, Timestamp::MAX)
    {
        Search::Found(time) | Search::GaveUp { at: time } => Some(time),
        Search::NoSlot => Some(NEVER),
    }
}

/// Passes the backfilled slots that come straight after the cursor.
fn skip_backfilled(
    world: World<'_>,
    slots: &Slots,
    backfilled: &BTreeSet<Timestamp>,
    cursor: &mut Cursor,
    plan: &mut Plan,
) {
    let Some(&last) = backfilled.last() else {
        return;
    };
    // `Replace` may delete a backfill's Job at any start, so the status must be able to record it.
    // It keeps no queue, so the slots before that one would not have run anyway.
    if world.concurrency_policy() == ConcurrencyPolicy::Replace {
        for &slot in backfilled {
            cursor.reach(slot, world, plan);
        }
    }
    while let Search::Found(slot) = slots.within(&mut plan.budget).first_in(cursor.time, last)
        && backfilled.contains(&slot)
    {
        cursor.reach(slot, world, plan);
    }
}

/// Under `Skip`, gives up the slots that fell due during a suspension, a hold or a pause that has now ended.
fn drop_held(world: World<'_>, slots: &Slots, cursor: &mut Cursor, plan: &mut Plan) {
    if world.missed_run_policy() != MissedRunPolicy::Skip || !world.cronjob.status.is_holding() {
        return;
    }
    let resumed = match world.cronjob.status.held_until {
        // A slot at the very end of a hold is not in it.
        Some(end) => second_before(end).min(world.now),
        None if world.is_edited() => world.cronjob.changed_at,
        // A manual run has succeeded or a calendar has appeared, and we have only just seen it.
        None => world.now,
    };
    let held_through = shift(resumed, -slots.jitter());
    cursor.miss_through(held_through, MissCause::Skipped, slots, plan);
}

/// The waiting slot whose turn it is. One that has been backfilled gives its turn to the next.
fn first_to_run(
    world: World<'_>,
    slots: &Slots,
    backfilled: &BTreeSet<Timestamp>,
    cursor: &mut Cursor,
    plan: &mut Plan,
) -> Option<Timestamp> {
    loop {
        let slot = first_in_line(world, slots, cursor, plan)?;
        if !backfilled.contains(&slot) {
            return Some(slot);
        }
        cursor.reach(slot, world, plan);
    }
}

/// The oldest slot that is due, has not expired, and is among those that the policy keeps.
fn first_in_line(
    world: World<'_>,
    slots: &Slots,
    cursor: &mut Cursor,
    plan: &mut Plan,
) -> Option<Timestamp> {
    let after = match world.expired_through(slots) {
        Some(expired) => expired.max(cursor.time),
        None => cursor.time,
    };
    let due = world.due_through(slots);
    let mut finder = slots.within(&mut plan.budget);
    let reached = match finder.oldest_of_newest(after, due, world.queue_length()) {
        Lookback::Found(slot) => return Some(slot),
        Lookback::NoSlot => return None,
        Lookback::GaveUp { reached } => reached,
    };
    // Moving the cursor may be what used the budget up, and the next plan need not do it again.
    let has_moved = cursor.time > world.cronjob.cursor();
    if !has_moved {
        // No plan will get further back, so the slots that are out of reach are given up. The
        // cursor goes at once, or a later plan could not tell why they were passed over.
        let out_of_reach = reached.map_or(due, second_before);
        cursor.miss(out_of_reach, MissCause::SearchGaveUp, plan);
    }
    plan.wake_by(second_after(world.now));
    None
}

/// Gives up the slots that are past their starting deadline.
fn expire_late(world: World<'_>, slots: &Slots, cursor: &mut Cursor, plan: &mut Plan) {
    if let Some(expired) = world.expired_through(slots) {
        cursor.miss_through(expired, MissCause::Deadline, slots, plan);
    }
}

fn start_or_hold(
    world: World<'_>,
    slots: &Slots,
    slot: Timestamp,
    cursor: &mut Cursor,
    plan: &mut Plan,
) {
    let name = &world.cronjob.name;
    let Some(blocker) = world.blocker() else {
        // A manual run goes first, and the slot then has its turn in the next plan.
        let start = plan
            .start
            .get_or_insert_with(|| Start::new(world, Run::scheduled(name, slot)));
        // Our claim on the slot will overwrite what shows where the old CronJob had got to.
        start.record_first |= plan.status.taken_over_after != world.cronjob.status.taken_over_after;
        // This status is written before the start. It marks the slot as waiting, so that an edit
        // in between reports it as missed. The slot's own claim says as much.
        let claims_another_run = start.claim_first && start.run.slot().is_none();
        if start.record_first || claims_another_run {
            plan.status.held_slot = Some(slot);
        }
        // The slots before this one are lost, and any status that is written now must say so.
        if start.record_first || start.claim_first || world.failure.is_some() {
            cursor.miss_before(slot, world, plan);
        }
        return;
    };

    let due = world.due_through(slots);
    let newest = match slots.within(&mut plan.budget).latest_in(slot, due) {
        Lookback::Found(later) => later,
        Lookback::NoSlot | Lookback::GaveUp { .. } => slot,
    };
    if world.missed_run_policy() == MissedRunPolicy::Skip {
        cursor.miss_through(newest, MissCause::Skipped, slots, plan);
    } else {
        // The slots before this one are lost already, however long it has to wait itself.
        cursor.miss_before(slot, world, plan);
        plan.status.held_slot = Some(newest);
        let announced = world.cronjob.status.held_slot;
        if announced.is_some_and(|announced| newest <= announced) {
            return;
        }
        plan.notices.push(Notice::Held {
            job: Run::scheduled(name, newest).name,
            behind: blocker.name.clone(),
        });
    }
    plan.blockers = world
        .jobs_in_the_way()
        .take(MOST_BLOCKERS_READ)
        .cloned()
        .collect();
}

/// When the `next` slot falls due or, if that is sooner, when the `waiting` one expires.
fn next_wake(
    world: World<'_>,
    slots: &Slots,
    next: Option<Timestamp>,
    waiting: Option<Timestamp>,
) -> Timestamp {
    let next_start = match next {
        Some(slot) => shift(slot, slots.jitter()),
        None => shift(world.now, RECHECK),
    };
    if let Some(slot) = waiting
        && let Some(deadline) = world.starting_deadline()
    {
        let last_chance = shift(shift(slot, slots.jitter()), deadline);
        return next_start.min(second_after(last_chance));
    }
    next_start
}

impl World<'_> {
    /// How late a run may start.
    fn starting_deadline(self) -> Option<SignedDuration> {
        let deadline = match self.cronjob.spec()?.starting_deadline_seconds {
            Some(seconds) => SignedDuration::from_secs(seconds.max(0)),
            None if self.missed_run_policy() == MissedRunPolicy::Skip => SKIP_DEADLINE,
            None => return None,
        };
        // Our own wait for the last Job of the CronJob that this one replaces must not cost a slot.
        if self.cronjob.status.is_standing_by() {
            return Some(deadline.saturating_add(LAST_JOB_WITHIN));
        }
        Some(deadline)
    }

    /// Slots through this time are due.
    fn due_through(self, slots: &Slots) -> Timestamp {
        shift(self.now, -slots.jitter())
    }

    /// Slots through this time are past their starting deadline.
    pub(super) fn expired_through(self, slots: &Slots) -> Option<Timestamp> {
        let oldest_allowed = shift(self.due_through(slots), -self.starting_deadline()?);
        Some(second_before(oldest_allowed))
    }

    /// How many of the newest waiting slots may still run.
    fn queue_length(self) -> usize {
        let Some(spec) = self.cronjob.spec() else {
            return 1;
        };
        match self.missed_run_policy() {
            MissedRunPolicy::All => {
                let runs = spec.max_catch_up_runs.unwrap_or(DEFAULT_CATCH_UP_RUNS);
                runs.clamp(1, MAX_CATCH_UP_RUNS).unsigned_abs() as usize
            }
            MissedRunPolicy::Latest | MissedRunPolicy::Skip => 1,
        }
    }
}
