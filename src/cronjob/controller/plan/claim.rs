//! Claims, for Jobs that cannot be trusted to outlast a crash.
//!
//! Kubernetes deletes a finished Job after its `ttlSecondsAfterFinished`, whether or not we have
//! recorded it. Where that time is short, the status claims the run before its Job is created. A
//! claim with no Job then means that the run may have happened, and it is not started again.

use super::{Plan, World, cursor::Cursor};
use crate::{
    cronjob::{
        api::Claim,
        controller::notice::{DropCause, MissCause, Notice},
    },
    schedule::second_before,
};

/// The claim that the plan's start needs.
pub fn for_start(world: World<'_>, plan: &Plan) -> Option<Claim> {
    let start = plan.start.as_ref()?;
    // After a failure, this reconcile tries no further start.
    if !start.claim_first || world.failure.is_some() {
        return None;
    }
    Some(Claim {
        job: start.run.name.clone(),
        slot: start.run.slot(),
    })
}

/// Gives up the run that the stored status claims, if we cannot tell whether it started.
pub fn give_up_if_unconfirmed(world: World<'_>, cursor: &mut Cursor, plan: &mut Plan) {
    let Some(claim) = &world.cronjob.status.starting else {
        return;
    };
    if world.claim_is_unused {
        return;
    }
    // If the run's Job is known, the plan has recorded it by now.
    match claim.slot {
        Some(slot) if !cursor.has_passed(slot) => {
            cursor.miss_before(slot, world, plan);
            plan.notices.push(Notice::Missed {
                after: second_before(slot),
                through: slot,
                cause: MissCause::Unconfirmed,
            });
            cursor.time = slot;
        }
        None if !plan.status.manual_jobs.contains(&claim.job) => {
            plan.drop_request(&claim.job, DropCause::Unconfirmed);
        }
        _ => {}
    }
}
