//! What the controller tells users: each notice is one Event, and most also move a counter.

use crate::{
    client::ApiError,
    controller::events::{Event, Severity},
    cronjob::{
        api::{DegradedReason, job::Run},
        slots::Slots,
    },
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
    /// `FailedCreate` or `NameClash`.
    pub reason: DegradedReason,
    pub message: String,
}

impl CreateFailure {
    pub fn refused(run: &Run, error: &ApiError) -> Self {
        Self {
            job: run.name.clone(),
            reason: DegradedReason::FailedCreate,
            message: error.to_string(),
        }
    }

    pub fn name_clash(run: &Run) -> Self {
        Self {
            job: run.name.clone(),
            reason: DegradedReason::NameClash,
            message: "a Job of that name exists, but is not this CronJob's run of that slot".into(),
        }
    }

    pub fn describe(&self) -> String {
        format!("Cannot create Job {}: {}", self.job, self.message)
    }
}

impl Notice {
    /// How many slots this notice says were missed.
    pub fn missed(&self, slots: Option<&Slots>) -> usize {
        let Self::Missed {
            after,
            through,
            cause,
        } = self
        else {
            return 0;
        };
        match (cause, slots) {
            // The schedule that those slots came from is gone, so they count as one.
            (MissCause::Edited, _) => 1,
            (_, Some(slots)) => slots.count(*after, *through, MOST_COUNTED),
            (_, None) => 0,
        }
    }

    /// `missed` is what [`Self::missed`] returned.
    pub fn event(&self, missed: usize) -> Event {
        let (severity, reason) = self.severity_and_reason();
        Event {
            severity,
            reason,
            key: self.key(),
            message: self.message(missed),
        }
    }

    fn severity_and_reason(&self) -> (Severity, &'static str) {
        match self {
            Self::Created { .. } => (Severity::Normal, "JobCreated"),
            Self::Finished { succeeded, .. } if *succeeded => (Severity::Normal, "JobSucceeded"),
            Self::Finished { .. } => (Severity::Warning, "JobFailed"),
            Self::Removed { .. } => (Severity::Normal, "JobRemoved"),
            Self::Held { .. } => (Severity::Normal, "RunHeld"),
            Self::Missed { .. } => (Severity::Warning, "RunMissed"),
            Self::FailedCreate(failure) => (Severity::Warning, failure.reason.into()),
            Self::Paused { .. } => (Severity::Warning, "Paused"),
        }
    }

    /// What tells this occurrence from others with the same reason. It goes into the Event's name.
    fn key(&self) -> String {
        match self {
            Self::Created { job }
            | Self::Finished { job, .. }
            | Self::Removed { job }
            | Self::Held { job, .. }
            | Self::Paused { job, .. }
            | Self::FailedCreate(CreateFailure { job, .. }) => job.clone(),
            Self::Missed { after, through, .. } => format!("{after} {through}"),
        }
    }

    fn message(&self, missed: usize) -> String {
        match self {
            Self::Created { job } => format!("Created Job {job}"),
            Self::Finished { job, succeeded } if *succeeded => {
                format!("Job {job} finished and succeeded")
            }
            Self::Finished { job, .. } => format!("Job {job} finished and failed"),
            Self::Removed { job } => {
                format!("Job {job} was replaced or deleted while it was active")
            }
            Self::Held { job, behind } => format!(
                "Job {job} is held: concurrencyPolicy is Forbid and {behind} is still active"
            ),
            Self::Missed { through, cause, .. } => missed_message(missed, *through, *cause),
            Self::FailedCreate(failure) => failure.describe(),
            Self::Paused { failures, .. } => paused_message(*failures),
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
