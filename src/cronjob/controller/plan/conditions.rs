//! `Available`, `Progressing` and `Degraded`.

use super::{Plan, World};
use crate::{
    controller::Conditions,
    cronjob::{
        api::{AvailableReason, ConditionType, DegradedReason, ProgressingReason, Trouble},
        controller::notice::{Notice, paused_message},
    },
    text::counted,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

pub fn derive(world: World<'_>, plan: &Plan) -> Vec<Condition> {
    let conditions = Conditions {
        previous: &world.cronjob.status.conditions,
        generation: Some(world.cronjob.generation),
        now: world.now,
    };

    let (reason, message) = availability(world, plan);
    let available = conditions.state(
        ConditionType::Available.into(),
        reason == AvailableReason::Scheduled,
        reason.into(),
        &message,
    );

    let active = plan.status.active.len();
    let reason = match (active, plan.status.held_slot) {
        (0, _) => ProgressingReason::NoJobsActive,
        (_, None) => ProgressingReason::JobsActive,
        (_, Some(_)) => ProgressingReason::RunHeld,
    };
    let progressing = conditions.state(
        ConditionType::Progressing.into(),
        active > 0,
        reason.into(),
        &counted(active, "active Job"),
    );

    let kind = ConditionType::Degraded.into();
    let degraded = match trouble(world, plan) {
        Some(trouble) => conditions.state(kind, true, trouble.reason.into(), &trouble.message),
        None => conditions.state(kind, false, "AsExpected", "Nothing is wrong"),
    };
    vec![available, progressing, degraded]
}

fn availability(world: World<'_>, plan: &Plan) -> (AvailableReason, String) {
    if let Err(invalid) = world.cronjob.slots() {
        return (AvailableReason::InvalidSpec, invalid.to_string());
    }
    if world.is_suspended() {
        return (AvailableReason::Suspended, "spec.suspend is true".into());
    }
    if let Some(failures) = world.pausing_failures(&plan.status) {
        return (AvailableReason::Paused, paused_message(failures));
    }
    if plan.status.next_schedule_time.is_none() {
        let message = "The bounds and exclusions leave no further slot";
        return (AvailableReason::NoFurtherSlots, message.into());
    }
    let message = "Jobs are created on schedule";
    (AvailableReason::Scheduled, message.into())
}

/// The most pressing thing that is wrong.
fn trouble(world: World<'_>, plan: &Plan) -> Option<Trouble> {
    if let Err(invalid) = world.cronjob.slots() {
        return Some(Trouble {
            reason: DegradedReason::InvalidSpec,
            message: invalid.to_string(),
        });
    }
    if let Some(failure) = create_failure(world, plan) {
        return Some(failure);
    }
    if let Some(failures) = world.pausing_failures(&plan.status) {
        return Some(Trouble {
            reason: DegradedReason::Paused,
            message: paused_message(failures),
        });
    }
    match &plan.status.last_finished_job {
        Some(job) if !job.succeeded => Some(Trouble {
            reason: DegradedReason::JobFailed,
            message: format!("The last run, Job {}, failed", job.name),
        }),
        _ => None,
    }
}

/// Whatever refused one Job will likely refuse the next. So the failure outlasts its slot, until
/// a Job is created or the spec changes.
fn create_failure(world: World<'_>, plan: &Plan) -> Option<Trouble> {
    if let Some(failure) = world.failure {
        return Some(Trouble {
            reason: failure.reason,
            message: failure.describe(),
        });
    }
    let created_one = plan
        .notices
        .iter()
        .any(|notice| matches!(notice, Notice::Created { .. }));
    if created_one || world.is_edited() {
        return None;
    }
    world.cronjob.status.create_failure()
}
