//! The time through which every slot has a Job, or a notice of why not.
//!
//! Only slots after the cursor can start, and it never moves back. The status stores it as the
//! later of `lastScheduleTime` and `settledThrough`.

use super::{Plan, World};
use crate::{
    cronjob::{
        api::{CronJobStatus, MissedRunPolicy},
        controller::notice::{MissCause, Notice},
        slots::{Lookback, Slots},
    },
    schedule::{second_before, whole_second},
};
use jiff::Timestamp;

pub struct Cursor {
    pub time: Timestamp,
}

impl Cursor {
    pub fn has_passed(&self, slot: Timestamp) -> bool {
        slot <= self.time
    }

    /// Gives up the slots through `time`.
    pub fn miss_through(
        &mut self,
        time: Timestamp,
        cause: MissCause,
        slots: &Slots,
        plan: &mut Plan,
    ) {
        if let Some((through, cause)) = last_missed(self.time, time, slots, plan, |_| cause) {
            self.miss(through, cause, plan);
        }
    }

    /// Slots run in order, so once `slot` has had its turn, those before it are given up.
    pub fn miss_before(&mut self, slot: Timestamp, world: World<'_>, plan: &mut Plan) {
        let Ok(slots) = world.cronjob.slots() else {
            return;
        };
        let why = |last| why_passed_over(world, slots, last);
        if let Some((through, cause)) =
            last_missed(self.time, second_before(slot), slots, plan, why)
        {
            self.miss(through, cause, plan);
        }
    }

    /// Moves to `through`, and says that the slots on the way are missed.
    pub fn miss(&mut self, through: Timestamp, cause: MissCause, plan: &mut Plan) {
        plan.notices.push(Notice::Missed {
            after: self.time,
            through,
            cause,
        });
        self.time = through;
    }

    /// Moves to a `slot` that has its Job.
    pub fn reach(&mut self, slot: Timestamp, world: World<'_>, plan: &mut Plan) {
        self.miss_before(slot, world, plan);
        self.time = self.time.max(slot);
        plan.status.note_scheduled(slot);
    }

    /// Writes `settledThrough`, which is needed only where the rest of the object does not imply it.
    pub fn store(&self, world: World<'_>, status: &mut CronJobStatus) {
        let began = status.began(world.cronjob.created);
        let implied = status.last_schedule_time.unwrap_or(began);
        status.settled_through = if self.time > implied {
            Some(self.time)
        } else {
            None
        };
    }
}

/// The last slot in `(after, through]`, and `why` it is missed. A search that gives up cannot rule
/// a slot out, so then the whole time is reported.
fn last_missed(
    after: Timestamp,
    through: Timestamp,
    slots: &Slots,
    plan: &mut Plan,
    why: impl Fn(Timestamp) -> MissCause,
) -> Option<(Timestamp, MissCause)> {
    match slots.within(&mut plan.budget).latest_in(after, through) {
        Lookback::Found(slot) => Some((slot, why(slot))),
        Lookback::NoSlot => None,
        Lookback::GaveUp { .. } => Some((through, MissCause::SearchGaveUp)),
    }
}

fn why_passed_over(world: World<'_>, slots: &Slots, slot: Timestamp) -> MissCause {
    if let Some(expired) = world.expired_through(slots)
        && slot <= expired
    {
        return MissCause::Deadline;
    }
    match world.missed_run_policy() {
        MissedRunPolicy::All => MissCause::CatchUpLimit,
        MissedRunPolicy::Latest | MissedRunPolicy::Skip => MissCause::Superseded,
    }
}

/// The stored cursor, moved past an edit and past the Jobs that the status has yet to record.
pub fn catch_up(world: World<'_>, plan: &mut Plan) -> Cursor {
    let mut cursor = Cursor {
        time: world.cronjob.cursor(),
    };
    report_restore(world, plan);
    if let Some(fault) = &world.cronjob.unreadable_status {
        plan.notices.push(Notice::StatusUnreadable {
            version: world.cronjob.version,
            fault: fault.clone(),
        });
    }
    pass_edit(world, &mut cursor, plan);

    // The plan's `lastScheduleTime` already covers every Job that we started, recorded or not. A
    // Job beyond it is a backfill, which says nothing about the slots before it.
    let mut started: Vec<Timestamp> = world
        .all_jobs()
        .filter_map(|job| job.slot)
        .filter(|slot| !cursor.has_passed(*slot) && plan.status.has_scheduled(*slot))
        .collect();
    started.sort_unstable();
    for slot in started {
        cursor.reach(slot, world, plan);
    }
    cursor
}

/// The object that a status was saved from may have gone on running slots until it was deleted.
/// We cannot tell which, so the cursor starts at this object's creation, and users are told.
fn report_restore(world: World<'_>, plan: &mut Plan) {
    if let Some(after) = world.cronjob.restored_through
        && let Ok(slots) = world.cronjob.slots()
        && let Some((through, cause)) =
            last_missed(after, world.cronjob.created, slots, plan, |_| {
                MissCause::Restored
            })
    {
        plan.notices.push(Notice::Missed {
            after,
            through,
            cause,
        });
    }
}

/// An edit can make slots of times that are already past, and those must not run. So the cursor
/// moves to the time of the edit.
fn pass_edit(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    let Ok(definition) = world.cronjob.definition.as_ref() else {
        return;
    };
    let stored = &world.cronjob.status;
    plan.status.schedule_hash = Some(definition.schedule_hash.clone());
    let is_known = definition.missing_calendar.is_none();
    if is_known {
        plan.status.limits_hash = definition.limits_hash.clone();
    }
    // We have never seen this CronJob, so there is no earlier spec to compare with.
    if stored.schedule_hash.is_none() {
        return;
    }

    let rescheduled = stored.schedule_hash != plan.status.schedule_hash;
    // A calendar that has just gone may come back with fewer dates, so its going counts as an edit.
    let has_lost_calendar = !is_known && stored.next_schedule_time.is_some();
    let relimited = has_lost_calendar || stored.limits_hash != plan.status.limits_hash;
    let edited_at = if rescheduled {
        whole_second(world.cronjob.changed_at)
    } else if has_lost_calendar && !world.is_edited() {
        world.now
    } else {
        world.limits_changed_at()
    };
    let backlog = may_have_backlog(stored, cursor, edited_at);
    // New schedules have other slots, so those that were waiting go. New bounds or exclusions
    // leave the waiting slots as they were, so the cursor stays for them.
    let moves = rescheduled || (relimited && !backlog);
    if relimited
        && !moves
        && let Some(first) = stored.waits_from
    {
        cursor.time = cursor.time.max(second_before(first).min(edited_at));
    }
    if !moves || cursor.has_passed(edited_at) {
        return;
    }

    // A spec that came and went unseen may have had slots too.
    let saw_every_edit = stored
        .observed_generation
        .is_some_and(|seen| seen >= world.cronjob.generation - 1);
    if backlog || !saw_every_edit {
        plan.notices.push(Notice::Missed {
            after: cursor.time,
            through: edited_at,
            cause: MissCause::Edited,
        });
    }
    cursor.time = edited_at;
}

/// Whether slots of the spec before the edit may have been waiting. That spec is gone, so only
/// the status that was written for it can tell.
fn may_have_backlog(stored: &CronJobStatus, cursor: &Cursor, edited_at: Timestamp) -> bool {
    let claimed = stored.starting.as_ref().and_then(|claim| claim.slot);
    let was_due = [stored.next_schedule_time, claimed]
        .into_iter()
        .flatten()
        .any(|slot| !cursor.has_passed(slot) && slot <= edited_at);
    // That is only the newest slot that waits, and after a step of the clock it may lie past the edit.
    let was_blocked = stored
        .held_slot
        .is_some_and(|slot| !cursor.has_passed(slot));
    let was_stopped =
        stored.is_holding() && stored.waits_from.is_none_or(|first| first <= edited_at);
    was_due || was_blocked || was_stopped || stored.create_failure().is_some()
}
