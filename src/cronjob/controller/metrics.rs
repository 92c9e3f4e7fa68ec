//! The controller's counters.

use super::notice::{MissCause, Notice};
use crate::{
    cronjob::api::{ConditionType, CronJobStatus, job::Trigger},
    pod::check::{Finding, FindingKind},
    telemetry::metrics::{self, UNLABELLED},
};
use jiff::{SignedDuration, Timestamp};
use prometheus::{Histogram, IntCounter, IntCounterVec};
use std::sync::LazyLock;
use strum::IntoEnumIterator;

struct Counters {
    started: IntCounterVec,
    finished: IntCounterVec,
    missed: IntCounterVec,
    held: IntCounter,
    create_failures: IntCounter,
    inspection_failures: IntCounter,
    start_checks: IntCounterVec,
    start_delay: Histogram,
}

/// The reason of the slots that a hold has cost, which the alerts leave out.
const IN_A_HOLD: &str = "held";

static COUNTERS: LazyLock<Counters> = LazyLock::new(|| Counters {
    started: counter_from_zero(
        "cronwarden_runs_started_total",
        "Jobs created.",
        "trigger",
        [Trigger::Schedule.into(), Trigger::Manual.into()],
    ),
    finished: counter_from_zero(
        "cronwarden_runs_finished_total",
        "Jobs seen to finish.",
        "result",
        ["succeeded", "failed"],
    ),
    missed: counter_from_zero(
        "cronwarden_runs_missed_total",
        "Slots that will not run.",
        "reason",
        MissCause::iter().map(Into::into).chain([IN_A_HOLD]),
    ),
    held: metrics::counter(
        "cronwarden_runs_held_total",
        "Runs held by Forbid or maxActiveJobs.",
        &[],
    )
    .with_label_values(UNLABELLED),
    create_failures: metrics::counter(
        "cronwarden_job_create_failures_total",
        "Failed attempts to create a Job.",
        &[],
    )
    .with_label_values(UNLABELLED),
    inspection_failures: metrics::counter(
        "cronwarden_pod_read_failures_total",
        "Failed attempts to look at the pods of a slow or failed Job.",
        &[],
    )
    .with_label_values(UNLABELLED),
    start_checks: counter_from_zero(
        "cronwarden_start_checks_total",
        "Checks of a template ahead of its slot.",
        "outcome",
        ["sound", "faulty", "incomplete"],
    ),
    start_delay: metrics::seconds(
        "cronwarden_start_delay_seconds",
        "Time from a slot, after jitter, to its Job, for runs that nothing held.",
        &[],
    )
    .with_label_values(UNLABELLED),
});

/// A series that first appears at 1 shows no increase, so each starts at 0.
fn counter_from_zero(
    name: &'static str,
    help: &'static str,
    label: &'static str,
    values: impl IntoIterator<Item = &'static str>,
) -> IntCounterVec {
    let counter = metrics::counter(name, help, &[label]);
    for value in values {
        counter.with_label_values(&[value]).reset();
    }
    counter
}

/// Registers the metrics, so that a standby exports them too.
pub fn register_metrics() {
    LazyLock::force(&COUNTERS);
}

pub fn count_start(trigger: Trigger) {
    let trigger: &str = trigger.into();
    COUNTERS.started.with_label_values(&[trigger]).inc();
}

/// Whether a suspension, an active Job or a refusal made `slot` wait. That delay says nothing about ours.
pub fn was_held(status: &CronJobStatus, slot: Timestamp) -> bool {
    // A backlog may take several statuses to start, and only the first still shows the suspension.
    let available: &str = ConditionType::Available.into();
    let resumed_since = status
        .conditions
        .iter()
        .any(|it| it.type_ == available && it.last_transition_time.0 > slot);
    status.is_holding()
        || resumed_since
        || status.create_failure().is_some()
        || status.held_slot.is_some_and(|held| held >= slot)
}

pub fn observe_start_delay(delay: SignedDuration) {
    COUNTERS.start_delay.observe(delay.as_secs_f64());
}

pub fn count_create_failure() {
    COUNTERS.create_failures.inc();
}

/// Returns how many there have been.
pub fn count_inspection_failure() -> u64 {
    COUNTERS.inspection_failures.inc();
    COUNTERS.inspection_failures.get()
}

/// `findings` come the gravest first.
pub fn count_start_check(findings: &[Finding]) {
    let outcome = match findings.first() {
        Some(gravest) if gravest.stops_a_start() => "faulty",
        Some(gravest) if gravest.kind <= FindingKind::NotAllowed => "incomplete",
        _ => "sound",
    };
    COUNTERS.start_checks.with_label_values(&[outcome]).inc();
}

/// Counts a notice that is being announced for the first time, and the slots that it says were `missed`.
pub fn count_notice(notice: &Notice, missed: usize, stored: &CronJobStatus) {
    match notice {
        Notice::Finished { succeeded, .. } => {
            let result = if *succeeded { "succeeded" } else { "failed" };
            COUNTERS.finished.with_label_values(&[result]).inc();
        }
        Notice::Missed { cause, through, .. } => {
            let reason = if stored.is_held_through(*through) {
                IN_A_HOLD
            } else {
                cause.into()
            };
            let counter = COUNTERS.missed.with_label_values(&[reason]);
            counter.inc_by(missed as u64);
        }
        Notice::Held { .. } => COUNTERS.held.inc(),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_a_start_that_nothing_held_is_timed() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let with = |kind, reason, since| json!({"conditions": [{"type": kind, "status": "True", "reason": reason, "message": "", "lastTransitionTime": at(since)}]});
        for (status, held) in [
            (json!({}), false),
            (json!({"heldSlot": at(40)}), false),
            (json!({"heldSlot": at(50)}), true),
            (json!({"heldSlot": at(60)}), true),
            (with("Available", "Scheduled", 40), false),
            (with("Available", "Scheduled", 60), true),
            (with("Available", "Suspended", 40), true),
            (with("Available", "Paused", 40), true),
            (with("Degraded", "FailedCreate", 50), true),
            (with("Degraded", "JobFailed", 60), false),
        ] {
            let stored = serde_json::from_value(status.clone()).unwrap();
            assert_eq!(was_held(&stored, at(50)), held, "{status}");
        }
    }
}
