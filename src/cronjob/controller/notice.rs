//! What the controller tells users: each notice is one Event, and most also move a counter.

use super::{
    facts::CronJobFacts,
    health::{self, JobFault, paused_message},
    quota,
};
use crate::{
    client::{ApiError, ResourceVersion},
    controller::events::{Event, Severity},
    cronjob::{
        api::{ConcurrencyPolicy, DegradedReason, job::Run},
        slots::{Budget, Count, Search},
    },
    schedule::second_after,
    text::counted,
};
use jiff::Timestamp;

/// Missed slots are counted one by one, so the count stops here.
const MOST_COUNTED: usize = 10_000;
const UNCONFIRMED: &str = "its start was interrupted, and its Job may have run and been deleted";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    Created {
        job: String,
    },
    Finished {
        job: String,
        succeeded: bool,
        cause: Option<String>,
    },
    /// An active Job cannot get a container running.
    Stuck {
        job: String,
        cause: String,
    },
    /// A stuck Job was deleted before any of its containers had run.
    NeverStarted {
        job: String,
        cause: String,
    },
    /// No run has succeeded by the time that was `due`.
    Overdue {
        due: Timestamp,
        message: String,
    },
    /// An active Job was replaced, or deleted by someone else.
    Removed {
        job: String,
    },
    /// A `hold-until` annotation has a value that is no time.
    HoldUnreadable {
        message: String,
    },
    CalendarMissing {
        version: ResourceVersion,
        message: String,
    },
    /// `Forbid` or `maxActiveJobs` holds the run that would be called `job`.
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
    /// The `run-now` request whose Job would be called `job` will not run.
    RequestDropped {
        job: String,
        cause: DropCause,
    },
    /// The status of the object at this `version` could not be read.
    StatusUnreadable {
        version: ResourceVersion,
        fault: String,
    },
    /// A check of the object at this `version` found that its next run could not start.
    CannotStart {
        version: ResourceVersion,
        cause: String,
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
    /// They lie between a restored status and the creation of the object.
    Restored,
    /// Its start was interrupted, and left nothing that shows whether it ran.
    Unconfirmed,
    /// The schedules and exclusions cost too much to search that far back.
    SearchGaveUp,
    /// The CronJob that it replaces came back after they were due.
    HandedBack,
    /// The CronJob that it replaces was deleted unseen, and may have run them.
    Untraced,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DropCause {
    /// No Job can be made with its arguments and environment, for this reason.
    Refused(String),
    /// The object may have been born with it.
    Inherited,
    /// Its start was interrupted, and left nothing that shows whether it ran.
    Unconfirmed,
}

/// Why a Job could not be created.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CreateFailure {
    pub job: String,
    /// `FailedCreate` or `NameClash`.
    pub reason: DegradedReason,
    pub message: String,
    /// Whether the Job was refused for what it holds, so that another attempt would fare no better.
    pub is_for_content: bool,
}

impl CreateFailure {
    pub fn refused(run: &Run, error: &ApiError) -> Self {
        Self {
            job: run.name.clone(),
            reason: DegradedReason::FailedCreate,
            message: error.to_string(),
            is_for_content: matches!(error.code(), Some(400 | 403 | 422)) && !quota::is_full(error),
        }
    }

    pub fn name_clash(run: &Run) -> Self {
        Self {
            job: run.name.clone(),
            reason: DegradedReason::NameClash,
            message: "a Job of that name exists, but is not this CronJob's run of that slot".into(),
            is_for_content: false,
        }
    }

    pub fn describe(&self) -> String {
        format!("Cannot create Job {}: {}", self.job, self.message)
    }
}

impl Notice {
    /// How many slots this notice says were missed.
    pub fn missed(&self, cronjob: &CronJobFacts, budget: &mut Budget) -> Count {
        let Self::Missed {
            after,
            through,
            cause,
        } = self
        else {
            return Count::exactly(0);
        };
        match (cause, cronjob.slots()) {
            // The schedule that those slots came from is gone, so they count as one.
            (MissCause::Edited, _) => Count::exactly(1),
            (MissCause::Unconfirmed, _) => Count::exactly(1),
            (_, Ok(slots)) => slots.within(budget).count(*after, *through, MOST_COUNTED),
            (_, Err(_)) => Count::exactly(0),
        }
    }

    /// `missed` is what [`Self::missed`] returned.
    pub fn event(&self, cronjob: &CronJobFacts, missed: Count) -> Event {
        let (severity, reason) = self.severity_and_reason();
        Event {
            severity,
            reason,
            key: self.key(),
            message: self.message(cronjob, missed),
        }
    }

    fn severity_and_reason(&self) -> (Severity, &'static str) {
        match self {
            Self::Created { .. } => (Severity::Normal, "JobCreated"),
            Self::Finished { succeeded, .. } if *succeeded => (Severity::Normal, "JobSucceeded"),
            Self::Finished { .. } => (Severity::Warning, "JobFailed"),
            Self::Stuck { .. } => (Severity::Warning, "JobStuck"),
            Self::NeverStarted { .. } => (Severity::Warning, "JobNeverStarted"),
            Self::StatusUnreadable { .. } => (Severity::Warning, "StatusUnreadable"),
            Self::CannotStart { .. } => (Severity::Warning, "CannotStart"),
            Self::HoldUnreadable { .. } => (Severity::Warning, "HoldUnreadable"),
            Self::CalendarMissing { .. } => (Severity::Warning, "CalendarMissing"),
            Self::Overdue { .. } => (Severity::Warning, "Overdue"),
            Self::Removed { .. } => (Severity::Normal, "JobRemoved"),
            Self::Held { .. } => (Severity::Normal, "RunHeld"),
            Self::Missed { .. } => (Severity::Warning, "RunMissed"),
            Self::RequestDropped { cause, .. } => match cause {
                DropCause::Inherited => (Severity::Normal, "RequestDropped"),
                DropCause::Unconfirmed | DropCause::Refused(_) => {
                    (Severity::Warning, "RequestDropped")
                }
            },
            Self::FailedCreate(failure) => (Severity::Warning, failure.reason.into()),
            Self::Paused { .. } => (Severity::Warning, "Paused"),
        }
    }

    /// What tells this occurrence from others with the same reason. It goes into the Event's name.
    fn key(&self) -> String {
        match self {
            Self::Created { job }
            | Self::Finished { job, .. }
            | Self::Stuck { job, .. }
            | Self::NeverStarted { job, .. }
            | Self::Removed { job }
            | Self::Held { job, .. }
            | Self::RequestDropped { job, .. }
            | Self::Paused { job, .. }
            | Self::FailedCreate(CreateFailure { job, .. }) => job.clone(),
            Self::Missed { after, through, .. } => format!("{after} {through}"),
            Self::StatusUnreadable { version, .. }
            | Self::CannotStart { version, .. }
            | Self::CalendarMissing { version, .. } => version.to_string(),
            Self::HoldUnreadable { message } => message.clone(),
            Self::Overdue { due, .. } => due.to_string(),
        }
    }

    fn message(&self, cronjob: &CronJobFacts, missed: Count) -> String {
        match self {
            Self::Created { job } => format!("Created Job {job}"),
            Self::Finished { job, succeeded, .. } if *succeeded => {
                format!("Job {job} finished and succeeded")
            }
            Self::Finished { job, cause, .. } => {
                format!(
                    "Job {job} finished and failed{}",
                    health::suffix(cause.as_deref())
                )
            }
            Self::Stuck { job, cause } => health::stuck_message(JobFault {
                job,
                cause: Some(cause),
            }),
            Self::NeverStarted { job, cause } => {
                format!("Job {job} was deleted, and had never started: {cause}")
            }
            Self::StatusUnreadable { fault, .. } => format!(
                "The status could not be read, and is written afresh; no slot up to now will run. {fault}"
            ),
            Self::CannotStart { cause, .. } => health::cannot_start_message(cause),
            Self::Overdue { message, .. }
            | Self::HoldUnreadable { message }
            | Self::CalendarMissing { message, .. } => message.clone(),
            Self::Removed { job } => {
                format!("Job {job} was replaced or deleted while it was active")
            }
            Self::Held { job, behind } => {
                let rule = match cronjob.spec() {
                    Some(spec)
                        if spec.max_active_jobs.is_some()
                            && spec.concurrency_policy != Some(ConcurrencyPolicy::Forbid) =>
                    {
                        "maxActiveJobs is reached"
                    }
                    _ => "concurrencyPolicy is Forbid",
                };
                format!("Job {job} is held: {rule} and {behind} is still active")
            }
            Self::Missed {
                after,
                through,
                cause,
            } => {
                let mut message = missed_message(missed, *through, *cause);
                if matches!(
                    cause,
                    MissCause::Restored
                        | MissCause::Unconfirmed
                        | MissCause::SearchGaveUp
                        | MissCause::Untraced
                ) {
                    message += &backfill_advice(cronjob, *after, *through);
                }
                message
            }
            Self::RequestDropped {
                job,
                cause: DropCause::Inherited,
            } => format!(
                "The run-now request for Job {job} does not run: it may have come with this object, from a backup or a manifest. Set a new value to ask for a run"
            ),
            Self::RequestDropped {
                job,
                cause: DropCause::Unconfirmed,
            } => {
                format!("The run-now request for Job {job} is given up: {UNCONFIRMED}")
            }
            Self::RequestDropped {
                job,
                cause: DropCause::Refused(cause),
            } => {
                format!("The run-now request for Job {job} is given up: {cause}")
            }
            Self::FailedCreate(failure) => failure.describe(),
            Self::Paused { failures, .. } => paused_message(*failures),
        }
    }
}

impl MissCause {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Deadline => "past the starting deadline",
            Self::Superseded => "a later slot came before it could start",
            Self::CatchUpLimit => "more were waiting than maxCatchUpRuns",
            Self::Skipped => "held, and missedRunPolicy is Skip",
            Self::Edited => "the schedule was edited, and only later slots count",
            Self::Restored => {
                "the status was restored, and does not say what ran before this object was created"
            }
            Self::Unconfirmed => UNCONFIRMED,
            Self::SearchGaveUp => "the search for the waiting slots gave up",
            Self::HandedBack => "the schedule was handed back to batch/v1 before it could start",
            Self::Untraced => {
                "the batch/v1 CronJob that this one replaces was deleted while no controller was watching, and may have run it"
            }
        }
    }
}

fn missed_message(count: Count, through: Timestamp, cause: MissCause) -> String {
    let why = cause.explain();
    if cause == MissCause::Edited {
        return format!("Missed any slots that were waiting at {through}: {why}");
    }
    let Count { slots, or_more } = count;
    match (slots, or_more) {
        (1, false) if cause != MissCause::SearchGaveUp => {
            format!("Missed 1 slot, {through}: {why}")
        }
        (_, false) => format!(
            "Missed {}, through {through}: {why}",
            counted(slots, "slot")
        ),
        (_, true) => format!(
            "Missed {} or more, through {through}: {why}",
            counted(slots, "slot")
        ),
    }
}

/// For slots that may or may not have run, so that only users can decide.
fn backfill_advice(cronjob: &CronJobFacts, after: Timestamp, through: Timestamp) -> String {
    let first = match cronjob.slots() {
        Ok(slots) => match slots
            .within(&mut Budget::default())
            .first_in(after, through)
        {
            Search::Found(slot) => slot,
            Search::GaveUp { at } => second_after(at),
            Search::NoSlot => through,
        },
        Err(_) => through,
    };
    let CronJobFacts {
        name, namespace, ..
    } = cronjob;
    format!(". If need be: cronwarden backfill {name} -n {namespace} --from {first} --to {through}")
}
