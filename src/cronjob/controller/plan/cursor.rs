//! The time through which every slot has had its Job or its reason.

use super::{Plan, World, conditions};
use crate::{
    cronjob::{
        api::{CronJobStatus, MissedRunPolicy},
        controller::notice::{MissCause, Notice},
        slots::Slots,
    },
    schedule::{second_before, whole_second},
};
use jiff::Timestamp;

/// Only moves forward, and only past slots that have a Job or a notice.
pub struct Cursor {
    pub time: Timestamp,
}

impl Cursor {
    /// Gives up the slots through `time`.
    pub fn miss_through(
        &mut self,
        time: Timestamp,
        cause: MissCause,
        slots: &Slots,
        plan: &mut Plan,
    ) {
        if let Some(through) = slots.latest_in(self.time, time) {
            plan.notices.push(Notice::Missed {
                after: self.time,
                through,
                cause,
            });
            self.time = through;
        }
    }

    /// Moves to a `slot` that has its Job, giving up those before it.
    pub fn reach(&mut self, slot: Timestamp, world: World<'_>, plan: &mut Plan) {
        if let Ok(slots) = world.cronjob.slots()
            && let Some(last_missed) = slots.latest_in(self.time, second_before(slot))
        {
            let cause = match world.missed_run_policy() {
                _ if world.expired_through(slots) >= Some(last_missed) => MissCause::Deadline,
                MissedRunPolicy::All => MissCause::CatchUpLimit,
                MissedRunPolicy::Latest | MissedRunPolicy::Skip => MissCause::Superseded,
            };
            self.miss_through(last_missed, cause, slots, plan);
        }
        self.time = self.time.max(slot);
        plan.status.last_schedule_time = plan.status.last_schedule_time.max(Some(slot));
    }

    pub fn store(&self, world: World<'_>, status: &mut CronJobStatus) {
        let implied = status.last_schedule_time.unwrap_or(world.cronjob.created);
        status.settled_through = (self.time > implied).then_some(self.time);
    }
}

/// The stored cursor, moved past an edit and past the Jobs that the status has yet to record.
pub fn catch_up(world: World<'_>, plan: &mut Plan) -> Cursor {
    let stored = &world.cronjob.status;
    let recorded = stored
        .last_schedule_time
        .or_else(|| tutorial_last_active(stored))
        .unwrap_or(world.cronjob.created);
    let mut cursor = Cursor {
        time: stored
            .settled_through
            .map_or(recorded, |settled| settled.max(recorded)),
    };
    pass_edit(world, &mut cursor, plan);
    // A backfill further ahead says nothing about the slots before it.
    let unrecorded =
        |slot: &Timestamp| cursor.time < *slot && Some(*slot) <= plan.status.last_schedule_time;
    let mut started: Vec<_> = world
        .all_jobs()
        .filter_map(|job| job.slot)
        .filter(unrecorded)
        .collect();
    started.sort_unstable();
    for slot in started {
        cursor.reach(slot, world, plan);
    }
    cursor
}

/// The tutorial's manager forgets `lastScheduleTime` with its last Job. Its conditions still show
/// when it last acted.
fn tutorial_last_active(status: &CronJobStatus) -> Option<Timestamp> {
    let transitions = status
        .conditions
        .iter()
        .map(|condition| condition.last_transition_time.0);
    transitions
        .max()
        .filter(|_| status.observed_generation.is_none())
}

/// After an edit of the schedules or zone, only later slots count. An edit of the bounds or
/// exclusions revives no past slot either, but it keeps a backlog.
fn pass_edit(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    let Ok(definition) = world.cronjob.definition.as_ref() else {
        return;
    };
    let (stored, edited_at) = (
        &world.cronjob.status,
        whole_second(world.cronjob.changed_at),
    );
    plan.status.schedule_hash = Some(definition.schedule_hash.clone());
    plan.status.limits_hash.clone_from(&definition.limits_hash);
    if stored.schedule_hash.is_none() {
        return;
    }
    let waiting = [stored.held_slot, stored.next_schedule_time];
    let backlog = waiting
        .into_iter()
        .flatten()
        .any(|slot| cursor.time < slot && slot <= edited_at);
    let may_have_backlog = backlog
        || conditions::was_holding(stored)
        || conditions::standing_refusal(stored).is_some();
    let rescheduled = stored.schedule_hash != plan.status.schedule_hash;
    if rescheduled || stored.limits_hash != plan.status.limits_hash && !may_have_backlog {
        // A spec that came and went unseen may have had slots too.
        let unseen_edits = stored.observed_generation < Some(world.cronjob.generation - 1);
        if (may_have_backlog || unseen_edits) && cursor.time < edited_at {
            plan.notices.push(Notice::Missed {
                after: cursor.time,
                through: edited_at,
                cause: MissCause::Edited,
            });
        }
        cursor.time = cursor.time.max(edited_at);
    }
}
