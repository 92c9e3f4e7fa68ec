//! What the controller tells users: each notice is one Event, and most also move a counter.

use crate::{
    controller::events::{Event, Severity},
    cronjob::slots::Slots,
    text::counted,
};
use jiff::Timestamp;

/// Missed slots are counted one by one, so the count stops here.
const MOST_COUNTED: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    Created {
        job: String,
    },
    Finished {
        job: String,
        succeeded: bool,
    },
    /// An active Job was replaced, or deleted by someone else.
    Removed {
        job: String,
    },
    /// `Forbid` holds the run that would be called `job`.
    Held {
        job: String,
        behind: String,
    },
    /// No slot in `(after, through]` will run.
    Missed {
        after: Timestamp,
        through: Timestamp,
        cause: MissCause,
    },
    FailedCreate(CreateFailure),
    Paused {
        failures: i32,
        job: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum MissCause {
    Deadline,
    Superseded,
    CatchUpLimit,
    Skipped,
    Edited,
}

/// Why a Job could not be created.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CreateFailure {
    pub job: String,
    /// Another Job has its name.
    pub clash: bool,
    pub message: String,
}

impl CreateFailure {
    pub const FAILED_CREATE: &str = "FailedCreate";
    pub const NAME_CLASH: &str = "NameClash";

    pub fn reason(&self) -> &'static str {
        if self.clash {
            Self::NAME_CLASH
        } else {
            Self::FAILED_CREATE
        }
    }

    pub fn describe(&self) -> String {
        format!("Cannot create Job {}: {}", self.job, self.message)
    }
}

impl Notice {
    /// How many slots this notice says were missed. An edit counts as one, as the old schedule is gone.
    pub fn missed(&self, slots: Option<&Slots>) -> usize {
        match (self, slots) {
            (
                Self::Missed {
                    cause: MissCause::Edited,
                    ..
                },
                _,
            ) => 1,
            (Self::Missed { after, through, .. }, Some(slots)) => {
                slots.count(*after, *through, MOST_COUNTED)
            }
            _ => 0,
        }
    }

    pub fn event(&self, missed: usize) -> Event {
        use Severity::{Normal, Warning};
        let (severity, reason, key, message) = match self {
            Self::Created { job } => (
                Normal,
                "JobCreated",
                job.clone(),
                format!("Created Job {job}"),
            ),
            Self::Finished {
                job,
                succeeded: true,
            } => (
                Normal,
                "JobSucceeded",
                job.clone(),
                format!("Job {job} finished and succeeded"),
            ),
            Self::Finished {
                job,
                succeeded: false,
            } => (
                Warning,
                "JobFailed",
                job.clone(),
                format!("Job {job} finished and failed"),
            ),
            Self::Removed { job } => (
                Normal,
                "JobRemoved",
                job.clone(),
                format!("Job {job} was replaced or deleted while it was active"),
            ),
            Self::Held { job, behind } => (
                Normal,
                "RunHeld",
                job.clone(),
                format!(
                    "Job {job} is held: concurrencyPolicy is Forbid and {behind} is still active"
                ),
            ),
            Self::Missed {
                after,
                through,
                cause,
            } => (
                Warning,
                "RunMissed",
                format!("{after} {through}"),
                missed_message(missed, *through, *cause),
            ),
            Self::FailedCreate(refusal) => (
                Warning,
                refusal.reason(),
                refusal.job.clone(),
                refusal.describe(),
            ),
            Self::Paused { failures, job } => {
                (Warning, "Paused", job.clone(), paused_message(*failures))
            }
        };
        Event {
            severity,
            reason,
            key,
            message,
        }
    }
}

pub fn paused_message(failures: i32) -> String {
    let runs = counted(failures.unsigned_abs() as usize, "failed run");
    format!("Paused after {runs} in a row; change the spec, or trigger a run that succeeds")
}

fn missed_message(count: usize, through: Timestamp, cause: MissCause) -> String {
    let why = match cause {
        MissCause::Deadline => "past the starting deadline",
        MissCause::Superseded => "a later slot ran instead",
        MissCause::CatchUpLimit => "more were waiting than maxCatchUpRuns",
        MissCause::Skipped => "held, and missedRunPolicy is Skip",
        MissCause::Edited => {
            return format!(
                "Missed any slots that were waiting at {through}: the schedule was edited, and only later slots count"
            );
        }
    };
    match count {
        1 => format!("Missed 1 slot, {through}: {why}"),
        MOST_COUNTED.. => format!("Missed {count} slots or more, through {through}: {why}"),
        _ => format!("Missed {count} slots, through {through}: {why}"),
    }
}
