//! One of our CronJobs, by its stored status, as far as that can be believed.

use super::{ActiveRun, Finding, Report, Standing};
use crate::{
    cronjob::{
        admit::offline::Flavour,
        api::{ConditionType, CronJobStatus, DegradedReason, HOLD_UNTIL, job::slot_in_name},
        controller::facts::CronJobFacts,
    },
    schedule::shift,
};
use jiff::{SignedDuration, Timestamp};

/// Covers a change of leader, a long queue and a clock that is a little off.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);

pub fn report(cronjob: CronJobFacts, now: Timestamp) -> Report {
    let finding = finding(&cronjob, now);
    let spec = cronjob.spec();
    let schedule = spec.and_then(|spec| spec.schedule.clone());
    let time_zone = spec.and_then(|spec| spec.time_zone.clone());
    let status = cronjob.status;
    let mut active = Vec::new();
    for listed in status.active {
        let job = listed.name.unwrap_or_default();
        active.push(ActiveRun {
            scheduled_at: slot_in_name(&cronjob.name, &job),
            job,
            stuck: listed.stuck,
        });
    }
    Report {
        flavour: Flavour::Ours,
        uid: cronjob.uid,
        namespace: cronjob.namespace,
        name: cronjob.name,
        schedule: schedule.unwrap_or_default(),
        time_zone,
        finding,
        last_schedule_time: status.last_schedule_time,
        last_successful_time: status.last_successful_time,
        next_schedule_time: status.next_schedule_time,
        success_due_time: status.success_due_time,
        active,
        recent_runs: status.recent_runs,
    }
}

fn finding(cronjob: &CronJobFacts, now: Timestamp) -> Finding {
    if cronjob.deleting {
        return Finding::new(Standing::Unknown, "It is being deleted");
    }
    let suspended = cronjob.spec().and_then(|spec| spec.suspend) == Some(true);
    let stored = stored_finding(&cronjob.status, suspended);
    if let Some(sign) = sign_of_neglect(cronjob, now) {
        let mut cause = format!("{sign}; is the controller running, and watching this namespace?");
        if let Some(last_word) = stored.cause {
            cause += &format!(" It last said: {last_word}");
        }
        return Finding::new(Standing::Unattended, cause);
    }
    if cronjob.status.observed_generation.is_none() {
        return Finding::new(Standing::Unknown, "The controller has not seen it yet");
    }
    stored
}

fn stored_finding(status: &CronJobStatus, suspended: bool) -> Finding {
    let trouble = status.trouble();
    if trouble.is_none()
        && let Some(degraded) = status.condition(ConditionType::Degraded)
        && degraded.status == "True"
    {
        let standing = Standing::OtherwiseDegraded(degraded.reason.clone());
        return Finding::new(standing, &degraded.message);
    }
    if trouble.is_none()
        && !suspended
        && let Some(available) = status.condition(ConditionType::Available)
    {
        if status.held_until.is_some() {
            return Finding::new(Standing::Held, &available.message);
        }
        if status.is_standing_by() || available.message.contains(HOLD_UNTIL) {
            return Finding::new(Standing::Healthy, &available.message);
        }
    }
    Finding::of(trouble, suspended)
}

/// Something that a working controller would have written by now.
fn sign_of_neglect(cronjob: &CronJobFacts, now: Timestamp) -> Option<String> {
    let status = &cronjob.status;
    let long_ago = shift(now, -PATIENCE);
    let written = cronjob.written_at.unwrap_or(cronjob.created);
    match status.observed_generation {
        None if cronjob.created < long_ago => return Some("It has no status of ours".into()),
        Some(observed) if observed != cronjob.generation && written < long_ago => {
            return Some("Its status is of an earlier spec".into());
        }
        _ => {}
    }
    let jitter = match cronjob.slots() {
        Ok(slots) => slots.jitter(),
        Err(_) => SignedDuration::ZERO,
    };
    if let Some(slot) = status.next_schedule_time
        && shift(slot, jitter) < long_ago
    {
        return Some(format!("Nothing was done about slot {slot}"));
    }
    if let Some(end) = status.held_until
        && end < long_ago
    {
        return Some(format!(
            "Its hold ended at {end}, and its status has not noticed"
        ));
    }
    let is_told = status
        .trouble()
        .is_some_and(|trouble| trouble.reason <= DegradedReason::Overdue);
    if let Some(due) = status.success_due_time
        && due < long_ago
        && !is_told
    {
        return Some(format!(
            "A success was due by {due}, and its status has not noticed"
        ));
    }
    None
}
