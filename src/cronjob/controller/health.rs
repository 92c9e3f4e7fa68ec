//! Whether a CronJob is getting its work done, and if not, why. Pure.
//!
//! The controller judges our CronJobs here, and `cronwarden status` the built-in ones too.

use crate::{
    cronjob::{
        api::{DegradedReason, SuccessDue, Trouble},
        slots::{Budget, Search, Slots},
    },
    schedule::shift,
    text::counted,
};
use jiff::{SignedDuration, Timestamp};

const LEAST_ALLOWANCE: SignedDuration = SignedDuration::from_hours(1);
/// The last slot of all has no next one to be done by.
const FINAL_ALLOWANCE: SignedDuration = SignedDuration::from_hours(24);
/// The Job's own reason, which says nothing that the failure of its pod does not say better.
const OUT_OF_RETRIES: &str = "BackoffLimitExceeded";

/// A Job, and what is wrong with it.
#[derive(Debug, Clone, Copy)]
pub struct JobFault<'a> {
    pub job: &'a str,
    pub cause: Option<&'a str>,
}

/// All that health depends on.
#[derive(Debug, Default)]
pub struct Evidence<'a> {
    /// Why the spec cannot be scheduled.
    pub invalid_spec: Option<String>,
    /// Why a calendar that it names cannot be used.
    pub missing_calendar: Option<String>,
    pub create_failure: Option<Trouble>,
    /// A Job that cannot get a container running.
    pub stuck: Option<JobFault<'a>>,
    /// The failures in a row that have paused the schedule.
    pub pausing_failures: Option<i32>,
    /// Why a check ahead of the slot found that the next run could not start.
    pub cannot_start: Option<&'a str>,
    /// `None` while it is suspended, or has no slot left.
    pub success_due: Option<SuccessDue>,
    /// The latest run, if it failed.
    pub failed: Option<JobFault<'a>>,
    /// The name of the oldest active Job.
    pub active: Option<&'a str>,
    /// Why the latest slot was missed, if it was.
    pub missed: Option<&'a str>,
    pub now: Timestamp,
}

/// The most pressing thing that is wrong.
pub fn judge(evidence: &Evidence<'_>) -> Option<Trouble> {
    let (reason, message) = if let Some(fault) = &evidence.invalid_spec {
        (DegradedReason::InvalidSpec, fault.clone())
    } else if let Some(message) = &evidence.missing_calendar {
        (DegradedReason::CalendarMissing, message.clone())
    } else if let Some(failure) = &evidence.create_failure {
        (failure.reason, failure.message.clone())
    } else if let Some(stuck) = evidence.stuck {
        (DegradedReason::JobStuck, stuck_message(stuck))
    } else if let Some(failures) = evidence.pausing_failures {
        let mut message = paused_message(failures);
        if let Some(failed) = evidence.failed {
            message += &format!(". The {}", failed_phrase(failed));
        }
        (DegradedReason::Paused, message)
    } else if let Some(cause) = evidence.cannot_start {
        (DegradedReason::CannotStart, cannot_start_message(cause))
    } else if let Some(due) = evidence.success_due
        && evidence.now >= due.time
    {
        (DegradedReason::Overdue, overdue_message(due, evidence))
    } else {
        let message = format!("The {}", failed_phrase(evidence.failed?));
        (DegradedReason::JobFailed, message)
    };
    Some(Trouble { reason, message })
}

/// The first slot after `since`, and by when a run must have succeeded. It has no budget.
pub fn success_due(
    slots: &Slots,
    since: Timestamp,
    within: Option<SignedDuration>,
) -> Option<SuccessDue> {
    let slot = slots.next_after(since)?;
    Some(success_due_for(slots, slot, within, &mut Budget::default()))
}

/// By when a run must have succeeded: `within` the start of `slot`, or else by the start of the next.
pub fn success_due_for(
    slots: &Slots,
    slot: Timestamp,
    within: Option<SignedDuration>,
    budget: &mut Budget,
) -> SuccessDue {
    let allowance = match within {
        Some(within) => within,
        None => match slots.within(budget).first_in(slot, Timestamp::MAX) {
            Search::Found(next) => next.duration_since(slot).max(LEAST_ALLOWANCE),
            // A next slot that is out of reach must not switch the alarm off.
            Search::NoSlot | Search::GaveUp { .. } => FINAL_ALLOWANCE,
        },
    };
    let time = shift(shift(slot, slots.jitter()), allowance);
    SuccessDue { slot, time }
}

/// How a Job failed, from the reason in its own status and what its pods showed.
pub fn failure_cause(job_reason: Option<&str>, of_pods: Option<&str>) -> Option<String> {
    match (job_reason, of_pods) {
        (None | Some(OUT_OF_RETRIES), Some(cause)) => Some(cause.to_owned()),
        (Some(reason), Some(cause)) => Some(format!("{reason}: {cause}")),
        (reason, None) => reason.map(str::to_owned),
    }
}

pub fn paused_message(failures: i32) -> String {
    let runs = counted(failures.unsigned_abs() as usize, "failed run");
    format!("Paused after {runs} in a row; change the spec, or trigger a run that succeeds")
}

pub fn cannot_start_message(cause: &str) -> String {
    format!("The next run would not start: {cause}")
}

pub fn stuck_message(stuck: JobFault<'_>) -> String {
    format!("Job {} cannot start{}", stuck.job, suffix(stuck.cause))
}

fn failed_phrase(failed: JobFault<'_>) -> String {
    format!(
        "last run, Job {}, failed{}",
        failed.job,
        suffix(failed.cause)
    )
}

/// `: cause`, or nothing.
pub fn suffix(cause: Option<&str>) -> String {
    match cause {
        Some(cause) => format!(": {cause}"),
        None => String::new(),
    }
}

fn overdue_message(due: SuccessDue, evidence: &Evidence<'_>) -> String {
    let mut obstacles = Vec::new();
    if let Some(job) = evidence.active {
        obstacles.push(format!("Job {job} is still active"));
    }
    if let Some(failed) = evidence.failed {
        obstacles.push(format!("the {}", failed_phrase(failed)));
    }
    if obstacles.is_empty() {
        obstacles.push(match evidence.missed {
            Some(cause) => format!("the last slot was missed: {cause}"),
            None => "no Job is active".to_owned(),
        });
    }
    format!(
        "No run has succeeded for slot {} or later, and one was due by {}; {}",
        due.slot,
        due.time,
        obstacles.join(", and ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cronjob::controller::facts::CronJobFacts;
    use serde_json::json;

    fn time(text: &str) -> Timestamp {
        format!("2027-01-{text}:00Z").parse().unwrap()
    }

    #[test]
    fn a_success_is_due_by_the_next_slot_and_never_within_the_hour() {
        // The last success was on Friday the 1st, at 02:30.
        let since = time("01T02:30");
        for (spec, within, due) in [
            (json!({"schedule": "* * * * *"}), None, Some("01T03:31")),
            (json!({"schedule": "0 2 * * *"}), None, Some("03T02:00")),
            (json!({"schedule": "0 2 * * 1-5"}), None, Some("05T02:00")),
            (
                json!({"schedule": "0 2 * * *"}),
                Some(600),
                Some("02T02:10"),
            ),
            (
                json!({"schedule": "0 2 * * *", "exclusions": [{"date": "2027-01-02"}]}),
                Some(600),
                Some("03T02:10"),
            ),
            (
                json!({"schedule": "0 * * * *", "notAfter": time("01T03:00")}),
                None,
                Some("02T03:00"),
            ),
            (
                json!({"schedule": "0 * * * *", "notAfter": since}),
                None,
                None,
            ),
            (
                json!({"schedule": "0 2 * * *", "jitterSeconds": 9999}),
                Some(60),
                Some("02T02:01"),
            ),
        ] {
            let cronjob = CronJobFacts::example(since, &spec.to_string());
            let slots = cronjob.slots().unwrap();
            let found = success_due(slots, since, within.map(SignedDuration::from_secs));
            let expected = due.map(|due| shift(time(due), slots.jitter()));
            assert_eq!(found.map(|due| due.time), expected, "{spec}");
        }
    }

    #[test]
    fn the_most_pressing_trouble_is_the_one_that_is_told() {
        let fault = |job| {
            Some(JobFault {
                job,
                cause: Some("why"),
            })
        };
        let mut evidence = Evidence {
            invalid_spec: Some("bad".into()),
            missing_calendar: None,
            create_failure: Some(Trouble {
                reason: DegradedReason::NameClash,
                message: "taken".into(),
            }),
            stuck: fault("s"),
            pausing_failures: Some(2),
            cannot_start: Some("no Secret"),
            success_due: Some(SuccessDue {
                slot: time("01T01:00"),
                time: time("01T02:00"),
            }),
            failed: fault("f"),
            active: Some("a"),
            missed: None,
            now: time("01T02:00"),
        };
        let mut told = Vec::new();
        while let Some(trouble) = judge(&evidence) {
            match trouble.reason {
                DegradedReason::InvalidSpec => evidence.invalid_spec = None,
                DegradedReason::JobStuck => evidence.stuck = None,
                DegradedReason::Paused => evidence.pausing_failures = None,
                DegradedReason::CannotStart => evidence.cannot_start = None,
                DegradedReason::Overdue => evidence.now = time("01T01:59"),
                DegradedReason::JobFailed => evidence.failed = None,
                _ => evidence.create_failure = None,
            }
            told.push(trouble.message);
        }
        assert_eq!(
            told,
            [
                "bad",
                "taken",
                "Job s cannot start: why",
                "Paused after 2 failed runs in a row; change the spec, or trigger a run that succeeds. The last run, Job f, failed: why",
                "The next run would not start: no Secret",
                "No run has succeeded for slot 2027-01-01T01:00:00Z or later, and one was due by 2027-01-01T02:00:00Z; Job a is still active, and the last run, Job f, failed: why",
                "The last run, Job f, failed: why",
            ]
        );
    }
}
