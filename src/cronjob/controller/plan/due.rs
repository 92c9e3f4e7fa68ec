//! Which slot is due, and whether it starts, waits or is missed.

use super::{Plan, World, conditions, cursor::Cursor};
use crate::{
    cronjob::{
        api::{MAX_CATCH_UP_RUNS, MissedRunPolicy, job::Run},
        controller::notice::{MissCause, Notice},
        slots::Slots,
    },
    schedule::{second_after, second_before, shift},
};
use jiff::Timestamp;
use std::collections::BTreeSet;

const DEFAULT_CATCH_UP_RUNS: i32 = 100;
const SKIP_DEADLINE_SECONDS: i64 = 60;
/// A search through exclusions may give up, so "no next slot" is asked again now and then.
const RECHECK_SECONDS: i64 = 24 * 3600;

impl World<'_> {
    pub(super) fn missed_run_policy(self) -> MissedRunPolicy {
        self.cronjob
            .spec()
            .and_then(|spec| spec.missed_run_policy)
            .unwrap_or_default()
    }

    fn deadline(self) -> Option<i64> {
        let implied =
            (self.missed_run_policy() == MissedRunPolicy::Skip).then_some(SKIP_DEADLINE_SECONDS);
        Some(
            self.cronjob
                .spec()?
                .starting_deadline_seconds
                .or(implied)?
                .max(0),
        )
    }

    /// Slots through this time are due.
    fn due_through(self, slots: &Slots) -> Timestamp {
        shift(self.now, -slots.jitter())
    }

    /// Slots through this time are past their deadline.
    pub(super) fn expired_through(self, slots: &Slots) -> Option<Timestamp> {
        Some(shift(
            self.due_through(slots),
            jiff::SignedDuration::from_secs(-1 - self.deadline()?),
        ))
    }

    /// The waiting slot whose turn it is.
    fn first_in_line(self, slots: &Slots, after: Timestamp) -> Option<Timestamp> {
        let (after, due) = (
            after.max(self.expired_through(slots).unwrap_or(after)),
            self.due_through(slots),
        );
        let kept = match self.missed_run_policy() {
            MissedRunPolicy::All => self
                .cronjob
                .spec()?
                .max_catch_up_runs
                .unwrap_or(DEFAULT_CATCH_UP_RUNS),
            MissedRunPolicy::Latest | MissedRunPolicy::Skip => 1,
        };
        let kept = kept.clamp(1, MAX_CATCH_UP_RUNS).unsigned_abs() as usize;
        if slots.count(after, due, kept + 1) <= kept {
            return slots
                .first_in(after, due)
                .or_else(|| slots.latest_in(after, due));
        }
        let newest_first = std::iter::successors(slots.latest_in(after, due), |slot| {
            slots.latest_in(after, second_before(*slot))
        });
        newest_first.take(kept).last()
    }
}

pub fn schedule(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    (plan.status.next_schedule_time, plan.status.held_slot) = (None, None);
    let Ok(slots) = world.cronjob.slots() else {
        return;
    };
    let backfilled: BTreeSet<_> = world
        .all_jobs()
        .filter_map(|job| job.slot)
        .filter(|slot| *slot > cursor.time)
        .collect();
    // Even while slots are held, as the Job may be gone by the time that they are let go.
    while let Some(slot) = backfilled
        .last()
        .and_then(|last| slots.first_in(cursor.time, *last))
        .filter(|slot| backfilled.contains(slot))
    {
        cursor.reach(slot, world, plan);
    }
    if world.is_suspended() || world.is_paused(&plan.status) {
        return;
    }
    if world.missed_run_policy() == MissedRunPolicy::Skip
        && conditions::was_holding(&world.cronjob.status)
    {
        let resumed = if world.is_edited() {
            world.cronjob.changed_at
        } else {
            world.now
        };
        cursor.miss_through(
            shift(resumed, -slots.jitter()),
            MissCause::Skipped,
            slots,
            plan,
        );
    }
    let mut waiting = world.first_in_line(slots, cursor.time);
    while let Some(slot) = waiting.filter(|slot| backfilled.contains(slot)) {
        cursor.reach(slot, world, plan);
        waiting = world.first_in_line(slots, cursor.time);
    }
    if let Some(expired) = world.expired_through(slots) {
        cursor.miss_through(expired, MissCause::Deadline, slots, plan);
    }
    if let Some(slot) = waiting {
        start_or_hold(world, slots, slot, cursor, plan);
    }

    let next = slots.next_after(cursor.time.max(world.due_through(slots)));
    plan.status.next_schedule_time = next;
    let next_start = next.map_or(
        shift(world.now, jiff::SignedDuration::from_secs(RECHECK_SECONDS)),
        |slot| shift(slot, slots.jitter()),
    );
    let expiry = waiting
        .filter(|slot| *slot > cursor.time)
        .zip(world.deadline())
        .map(|(slot, deadline)| {
            second_after(shift(
                shift(slot, jiff::SignedDuration::from_secs(deadline)),
                slots.jitter(),
            ))
        });
    plan.wake = Some(expiry.map_or(next_start, |expiry| expiry.min(next_start)));
}

fn start_or_hold(
    world: World<'_>,
    slots: &Slots,
    slot: Timestamp,
    cursor: &mut Cursor,
    plan: &mut Plan,
) {
    let run = |slot| Run::scheduled(&world.cronjob.name, slot);
    let Some(blocker) = world.blocker() else {
        let start = plan.start.get_or_insert_with(|| world.start(run(slot)));
        // A status that is written first must show that a slot is waiting.
        plan.status.held_slot = start.record_first.then_some(slot);
        return;
    };
    let newest = slots
        .latest_in(cursor.time, world.due_through(slots))
        .unwrap_or(slot);
    if world.missed_run_policy() == MissedRunPolicy::Skip {
        cursor.miss_through(newest, MissCause::Skipped, slots, plan);
    } else {
        plan.status.held_slot = Some(newest);
        if plan.status.held_slot <= world.cronjob.status.held_slot {
            return;
        }
        plan.notices.push(Notice::Held {
            job: run(newest).name,
            behind: blocker.name.clone(),
        });
    }
    plan.blockers = world.active_jobs().cloned().collect();
}
