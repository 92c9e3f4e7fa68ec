//! The conditions of a CronJob, and the reasons that each may give.
//!
//! Users and alerts read these words, and so does the controller: a stored condition is its only
//! memory of a suspension, or of a Job that it could not create.

use super::CronJobStatus;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use strum::{EnumString, IntoStaticStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
pub enum ConditionType {
    Available,
    Progressing,
    Degraded,
    Stalled,
}

/// Why slots are, or are not, being scheduled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum AvailableReason {
    Scheduled,
    NoFurtherSlots,
    NoSlotFound,
    Suspended,
    Paused,
    LeftToBuiltIn,
    Held,
    CalendarMissing,
    InvalidSpec,
}

/// Whether Jobs are active, and whether a run waits for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
pub enum ProgressingReason {
    NoJobsActive,
    JobsActive,
    RunHeld,
}

/// What needs attention, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
pub enum DegradedReason {
    InvalidSpec,
    CalendarMissing,
    FailedCreate,
    NameClash,
    JobStuck,
    Paused,
    CannotStart,
    Overdue,
    JobFailed,
}

/// What a true `Degraded` condition says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trouble {
    pub reason: DegradedReason,
    pub message: String,
}

/// How a CronJob is, in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Degraded(DegradedReason),
    Suspended,
    Held,
    Healthy,
}

impl Health {
    pub fn of(trouble: Option<&Trouble>, suspended: bool, held: bool) -> Self {
        match trouble {
            Some(trouble) => Self::Degraded(trouble.reason),
            None if suspended => Self::Suspended,
            None if held => Self::Held,
            None => Self::Healthy,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Degraded(reason) => reason.into(),
            Self::Suspended => "Suspended",
            Self::Held => "Held",
            Self::Healthy => "Healthy",
        }
    }
}

impl CronJobStatus {
    pub fn condition(&self, wanted: ConditionType) -> Option<&Condition> {
        let wanted: &str = wanted.into();
        self.conditions
            .iter()
            .find(|condition| condition.type_ == wanted)
    }

    /// `None` if there is no such condition, or if another controller wrote it.
    pub fn available_reason(&self) -> Option<AvailableReason> {
        self.condition(ConditionType::Available)?
            .reason
            .parse()
            .ok()
    }

    /// What was wrong when this status was written.
    pub fn trouble(&self) -> Option<Trouble> {
        let degraded = self.condition(ConditionType::Degraded)?;
        Some(Trouble {
            reason: degraded.reason.parse().ok()?,
            message: degraded.message.clone(),
        })
    }

    /// Whether `pauseAfterFailures` had stopped the schedule when this status was written.
    pub fn is_paused(&self) -> bool {
        self.available_reason() == Some(AvailableReason::Paused)
    }

    /// Whether slots were waiting, for anything but an active Job, when this status was written.
    pub fn is_holding(&self) -> bool {
        use AvailableReason::{CalendarMissing, Held, Paused, Suspended};
        matches!(
            self.available_reason(),
            Some(Suspended | Paused | Held | CalendarMissing)
        )
    }

    /// Whether `spec.suspend` was true when this status was written.
    pub fn is_suspended(&self) -> bool {
        self.available_reason() == Some(AvailableReason::Suspended)
    }

    /// Whether the slots up to `time` fell due before the end of the hold that this status shows.
    pub fn is_held_through(&self, time: jiff::Timestamp) -> bool {
        self.held_until.is_some_and(|end| time <= end)
    }

    pub fn is_missing_a_calendar(&self) -> bool {
        self.available_reason() == Some(AvailableReason::CalendarMissing)
    }

    /// Whether its slots were left to the CronJob that it replaces when this status was written.
    pub fn is_standing_by(&self) -> bool {
        self.standing_by == Some(true)
    }

    /// The trouble, if it is that the last attempt to create a Job failed.
    pub fn create_failure(&self) -> Option<Trouble> {
        let trouble = self.trouble()?;
        match trouble.reason {
            DegradedReason::FailedCreate | DegradedReason::NameClash => Some(trouble),
            _ => None,
        }
    }
}
