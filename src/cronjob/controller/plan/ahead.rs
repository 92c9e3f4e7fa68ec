//! What the checks ahead of the slot have found. It is told, and never stops a run from being tried.

use super::{Plan, World};
use crate::cronjob::{
    api::{CronJobStatus, RunResult, StartFault},
    controller::{notice::Notice, preflight},
};

/// Writes `status.startFault`.
pub fn record(world: World<'_>, plan: &mut Plan) {
    let hash = world.cronjob.template_hash().unwrap_or_default();
    let stored = plan.status.start_fault.take();
    if !preflight::is_wanted(world.cronjob) {
        return;
    }
    let stored = stored.filter(|fault| fault.template_hash == hash);
    // What is stored stands until we have checked this template ourselves, so a new leader changes
    // no verdict.
    let Some(outcome) = world.checked.and_then(|checked| checked.outcome_for(hash)) else {
        plan.status.start_fault = stored;
        return;
    };
    let preflight::Outcome::Fault { cause, certain } = outcome else {
        return;
    };
    let since = match stored {
        // A success overrules only the cause that it was up against.
        Some(stored)
            if stored.certain == *certain
                && (stored.cause == *cause || !is_overruled(&stored, &plan.status)) =>
        {
            stored.since
        }
        _ => {
            plan.notices.push(Notice::CannotStart {
                version: world.cronjob.version,
                cause: cause.clone(),
            });
            world.now
        }
    };
    plan.status.start_fault = Some(StartFault {
        cause: cause.clone(),
        since,
        template_hash: hash.to_owned(),
        certain: *certain,
    });
}

/// The cause of the fault in `status`, unless a real run has shown that it was a false alarm.
pub fn standing_cause(status: &CronJobStatus) -> Option<&str> {
    let fault = status.start_fault.as_ref()?;
    if is_overruled(fault, status) {
        return None;
    }
    Some(&fault.cause)
}

/// A run that began before the fault was found may have got its pod before the fault arose.
fn is_overruled(fault: &StartFault, status: &CronJobStatus) -> bool {
    let mut runs = status.recent_runs.iter();
    !fault.certain
        && runs.any(|run| run.result == RunResult::Succeeded && run.scheduled_at > fault.since)
}
