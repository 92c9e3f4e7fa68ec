//! Taking a schedule over from a batch/v1 CronJob, and handing it back.
//!
//! While that CronJob is live, we start no slot, and the cursor follows its runs. So once it has
//! stopped, the slots after the cursor are exactly those that it did not run. Before each start the
//! reconciler claims the slot in its `lastScheduleTime`, so that it does not run it when resumed.

use super::{Plan, World, cursor::Cursor};
use crate::{
    cronjob::controller::{
        notice::MissCause,
        predecessors::{Predecessor, Stage},
    },
    schedule::{second_before, shift},
};
use jiff::SignedDuration;

/// The built-in controller works from a cache, so it may create a Job just after it was stopped.
pub const LAST_JOB_WITHIN: SignedDuration = SignedDuration::from_secs(10);

/// Why the slots are not ours yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standby {
    Live,
    Stopping,
    Unseen,
}

/// Moves the cursor to where the old CronJob has got to, and notes whether we must stand by.
pub fn follow(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    let Some(predecessor) = world.predecessor else {
        return;
    };
    reach_back(world, predecessor, cursor, plan);
    let stored = &world.cronjob.status;
    let may_have_run_since = stored.is_standing_by() || stored.observed_generation.is_none();
    let slots = world.cronjob.slots();
    // The old one will not run these, and we may no longer. Of a backlog, it runs only the newest.
    let left_behind = [
        predecessor.excluded_through,
        stored.held_slot.map(second_before),
    ];
    if predecessor.stage == Stage::Live
        && let Some(through) = left_behind.into_iter().flatten().max()
        && let Ok(slots) = slots
    {
        cursor.miss_through(through.min(world.now), MissCause::HandedBack, slots, plan);
    }
    if let Some(slot) = predecessor.ran_through {
        cursor.time = cursor.time.max(slot.min(shift(world.now, LAST_JOB_WITHIN)));
    }
    match predecessor.stage {
        Stage::Live => plan.standby = Some(Standby::Live),
        Stage::Stopped { since } => {
            let settled = shift(since, LAST_JOB_WITHIN);
            if world.now < settled {
                plan.standby = Some(Standby::Stopping);
                plan.wake_by(settled);
            }
        }
        // It went while no one was watching, and took along the Jobs that would say what it ran.
        Stage::Absent { since } if may_have_run_since => {
            if let Ok(slots) = slots {
                cursor.miss_through(since, MissCause::Untraced, slots, plan);
            }
        }
        Stage::Unknown if may_have_run_since => plan.standby = Some(Standby::Unseen),
        Stage::Absent { .. } | Stage::Unknown => {}
    }
}

/// The old CronJob may have stopped before ours was created, and the slots in between are ours.
fn reach_back(world: World<'_>, predecessor: &Predecessor, cursor: &mut Cursor, plan: &mut Plan) {
    let cronjob = world.cronjob;
    let stored = &cronjob.status;
    let is_new = (stored.observed_generation.is_none() || stored.is_standing_by())
        && stored.cursor().is_none();
    let is_traced = matches!(predecessor.stage, Stage::Live | Stage::Stopped { .. });
    // `@every` counts from our creation, so it has no slots in common with the old one.
    if is_new
        && is_traced
        && cronjob.slots().is_ok_and(|slots| !slots.has_interval())
        && cursor.time == cronjob.created
        && let Some(through) = predecessor.dealt_through()
        && through < cronjob.created
    {
        plan.status.taken_over_after = Some(through);
        cursor.time = through;
    }
}

impl Standby {
    /// The message of the condition, for a CronJob that replaces `name`.
    pub fn describe(self, name: &str) -> String {
        match self {
            Self::Live => format!(
                "Slots are left to the batch/v1 CronJob {name} until it is suspended or deleted"
            ),
            Self::Stopping => format!(
                "The batch/v1 CronJob {name} has stopped; this one takes over once any last Job of it has appeared"
            ),
            Self::Unseen => {
                format!("Slots are left to the batch/v1 CronJob {name}, which cannot be listed")
            }
        }
    }
}
