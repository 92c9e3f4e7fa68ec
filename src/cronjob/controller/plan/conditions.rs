//! `Available`, `Progressing` and `Degraded`.

use super::{Plan, World};
use crate::{
    controller::Conditions,
    cronjob::{
        api::CronJobStatus,
        controller::notice::{CreateFailure, Notice, paused_message},
    },
    text::counted,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

const AVAILABLE: &str = "Available";
const DEGRADED: &str = "Degraded";
const SUSPENDED: &str = "Suspended";
const PAUSED: &str = "Paused";
const INVALID_SPEC: &str = "InvalidSpec";

fn with_reason<'a>(
    status: &'a CronJobStatus,
    kind: &str,
    reasons: [&str; 2],
) -> Option<&'a Condition> {
    status
        .conditions
        .iter()
        .find(|condition| condition.type_ == kind && reasons.contains(&condition.reason.as_str()))
}

/// Whether slots were being held by suspension or a pause when `status` was written.
pub fn was_holding(status: &CronJobStatus) -> bool {
    with_reason(status, AVAILABLE, [SUSPENDED, PAUSED]).is_some()
}

/// The condition that says that the last attempt to create a Job failed.
pub fn standing_refusal(status: &CronJobStatus) -> Option<&Condition> {
    with_reason(
        status,
        DEGRADED,
        [CreateFailure::FAILED_CREATE, CreateFailure::NAME_CLASH],
    )
}

pub fn derive(world: World<'_>, plan: &Plan) -> Vec<Condition> {
    let cronjob = world.cronjob;
    let conditions = Conditions {
        previous: &cronjob.status.conditions,
        generation: Some(cronjob.generation),
        now: world.now,
    };
    let paused = plan
        .status
        .consecutive_failures
        .filter(|_| world.is_paused(&plan.status))
        .map(paused_message);

    let (reason, message) = match (cronjob.slots(), &paused) {
        (Err(fault), _) => (INVALID_SPEC, fault.as_str()),
        _ if world.is_suspended() => (SUSPENDED, "spec.suspend is true"),
        (_, Some(message)) => (PAUSED, message.as_str()),
        _ if plan.status.next_schedule_time.is_none() => (
            "NoFurtherSlots",
            "The bounds and exclusions leave no further slot",
        ),
        _ => ("Scheduled", "Jobs are created on schedule"),
    };
    let available = conditions.state(
        AVAILABLE,
        plan.status.next_schedule_time.is_some(),
        reason,
        message,
    );

    let active = plan.status.active.len();
    let reason = match (active, plan.status.held_slot) {
        (0, _) => "NoJobsActive",
        (_, None) => "JobsActive",
        (_, Some(_)) => "RunHeld",
    };
    let progressing = conditions.state(
        "Progressing",
        active > 0,
        reason,
        &counted(active, "active Job"),
    );

    let degraded = match trouble(world, plan, paused) {
        Some((reason, message)) => conditions.state(DEGRADED, true, reason, &message),
        None => conditions.state(DEGRADED, false, "AsExpected", "Nothing is wrong"),
    };
    vec![available, progressing, degraded]
}

/// The most pressing thing that is wrong.
fn trouble<'a>(world: World<'a>, plan: &Plan, paused: Option<String>) -> Option<(&'a str, String)> {
    if let Err(fault) = world.cronjob.slots() {
        return Some((INVALID_SPEC, fault.clone()));
    }
    if let Some(refusal) = world.refusal {
        return Some((refusal.reason(), refusal.describe()));
    }
    // A refusal outlasts its slot, until a Job is created or the spec changes.
    let resolved = world.is_edited()
        || plan
            .notices
            .iter()
            .any(|notice| matches!(notice, Notice::Created { .. }));
    if let Some(standing) = standing_refusal(&world.cronjob.status).filter(|_| !resolved) {
        return Some((&standing.reason, standing.message.clone()));
    }
    let failed = plan
        .status
        .last_finished_job
        .as_ref()
        .filter(|job| !job.succeeded);
    paused.map(|message| (PAUSED, message)).or_else(|| {
        Some((
            "JobFailed",
            format!("The last run, Job {}, failed", failed?.name),
        ))
    })
}
