//! The conditions, and `health`.

use super::{Plan, World, ahead, holds};
use crate::{
    controller::Conditions,
    cronjob::{
        api::{
            AvailableReason, ConcurrencyPolicy, ConditionType, DegradedReason, Health,
            ProgressingReason, RunResult, SuccessDue, Trouble,
        },
        controller::{
            health::{self, Evidence, JobFault, paused_message},
            notice::Notice,
        },
    },
    text::counted,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

pub fn derive(world: World<'_>, success_due: Option<SuccessDue>, plan: &mut Plan) {
    let conditions = Conditions {
        previous: &world.cronjob.status.conditions,
        generation: Some(world.cronjob.generation),
        now: world.now,
    };

    let (reason, mut message) = availability(world, plan);
    if let Some(complaint) = holds::complaint(world) {
        message = format!("{message}. {complaint}");
    }
    let available = conditions.state(
        ConditionType::Available.into(),
        reason == AvailableReason::Scheduled,
        reason.into(),
        &message,
    );

    let active = world.active_jobs().count();
    let reason = match (active, plan.status.held_slot) {
        (0, _) if plan.status.held_slot.is_none() || world.blocker().is_none() => {
            ProgressingReason::NoJobsActive
        }
        (_, None) => ProgressingReason::JobsActive,
        (_, Some(_)) => ProgressingReason::RunHeld,
    };
    let progressing = conditions.state(
        ConditionType::Progressing.into(),
        active > 0,
        reason.into(),
        &counted(active, "active Job"),
    );

    let trouble = health::judge(&evidence(world, success_due, plan));
    let is_invalid = trouble
        .as_ref()
        .filter(|it| it.reason == DegradedReason::InvalidSpec);
    let degraded = alarm(conditions, ConditionType::Degraded, trouble.as_ref());
    // GitOps tools stop waiting when this is true, so it is kept for what only an edit can mend.
    let stalled = alarm(conditions, ConditionType::Stalled, is_invalid);
    plan.status.conditions = vec![available, progressing, degraded, stalled];
    let health = Health::of(
        trouble.as_ref(),
        world.is_suspended(),
        plan.status.held_until.is_some(),
    );
    plan.status.health = Some(health.word().to_owned());

    let was_overdue = world
        .cronjob
        .status
        .trouble()
        .is_some_and(|it| it.reason == DegradedReason::Overdue);
    if let Some(trouble) = trouble
        && let Some(due) = success_due
        && trouble.reason == DegradedReason::Overdue
        && !was_overdue
    {
        plan.notices.push(Notice::Overdue {
            due: due.time,
            message: trouble.message,
        });
    }
}

fn alarm(conditions: Conditions<'_>, kind: ConditionType, trouble: Option<&Trouble>) -> Condition {
    match (trouble, kind) {
        (Some(it), _) => conditions.state(kind.into(), true, it.reason.into(), &it.message),
        (None, ConditionType::Stalled) => {
            conditions.state(kind.into(), false, "AsExpected", "The spec is valid")
        }
        (None, _) => conditions.state(kind.into(), false, "AsExpected", "Nothing is wrong"),
    }
}

fn availability(world: World<'_>, plan: &Plan) -> (AvailableReason, String) {
    if let Err(invalid) = world.cronjob.slots() {
        return (AvailableReason::InvalidSpec, invalid.to_string());
    }
    if world.is_suspended() {
        return (AvailableReason::Suspended, "spec.suspend is true".into());
    }
    if let Some(standby) = plan.standby {
        let name = world.predecessor.map_or("", |old| &old.name);
        return (AvailableReason::LeftToBuiltIn, standby.describe(name));
    }
    if let Some(failures) = world.pausing_failures(&plan.status) {
        return (AvailableReason::Paused, paused_message(failures));
    }
    if let Some(end) = plan.status.held_until {
        return (AvailableReason::Held, holds::describe(world, end));
    }
    if let Some(message) = holds::missing_calendar(world) {
        return (AvailableReason::CalendarMissing, message);
    }
    if plan.search_gave_up {
        let message = "The search for the next slot gave up among the exclusions, and is repeated";
        return (AvailableReason::NoSlotFound, message.into());
    }
    if plan.status.next_schedule_time.is_none() {
        let message = "The bounds and exclusions leave no further slot";
        return (AvailableReason::NoFurtherSlots, message.into());
    }
    let message = "Jobs are created on schedule";
    (AvailableReason::Scheduled, message.into())
}

fn evidence<'a>(world: World<'a>, success_due: Option<SuccessDue>, plan: &'a Plan) -> Evidence<'a> {
    let status = &plan.status;
    let failed = match &status.last_finished_job {
        Some(job) if !job.succeeded => Some(JobFault {
            job: &job.name,
            cause: job.cause.as_deref(),
        }),
        _ => None,
    };
    let missed = match status.recent_runs.first() {
        Some(run) if run.result == RunResult::Missed => run.cause.as_deref(),
        _ => None,
    };
    let oldest = world
        .jobs_in_the_way()
        .min_by_key(|job| (job.created, &job.name));
    Evidence {
        invalid_spec: world.cronjob.slots().err().map(ToString::to_string),
        missing_calendar: holds::missing_calendar(world),
        create_failure: create_failure(world, plan),
        stuck: stuck_job(plan).or_else(|| stuck_predecessor(world, plan)),
        pausing_failures: world.pausing_failures(status),
        cannot_start: ahead::standing_cause(status),
        success_due,
        failed,
        active: oldest.map(|job| job.name.as_str()),
        missed,
        now: world.now,
    }
}

fn stuck_job(plan: &Plan) -> Option<JobFault<'_>> {
    let job = plan.status.active.iter().find(|job| job.stuck.is_some())?;
    Some(JobFault {
        job: job.name.as_deref()?,
        cause: job.stuck.as_deref(),
    })
}

/// `Replace` may delete each stuck Job as soon as we find it so. Its successor is made from the
/// same template, so the trouble stands until that one is seen to do better.
fn stuck_predecessor<'a>(world: World<'_>, plan: &'a Plan) -> Option<JobFault<'a>> {
    if world.concurrency_policy() != ConcurrencyPolicy::Replace {
        return None;
    }
    let mut runs = plan.status.recent_runs.iter();
    let last = runs.find(|run| run.result != RunResult::Missed)?;
    // An edit sets the count to zero, and a Job of an earlier template does not add to it.
    let still_counts = plan
        .status
        .consecutive_failures
        .is_some_and(|failures| failures > 0);
    let successor = world.active_jobs().next()?;
    let diagnosis = world.diagnosis_of(successor);
    let is_sound = successor.has_run || diagnosis.is_some_and(|it| !it.never_started);
    if last.result != RunResult::NeverStarted || !still_counts || is_sound {
        return None;
    }
    Some(JobFault {
        job: last.job.as_deref()?,
        cause: last.cause.as_deref(),
    })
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
