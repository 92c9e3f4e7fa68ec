//! How CronJobs of both kinds are doing, for `cronwarden status` and `cronwarden logs`.
//!
//! [`Survey`] reads the cluster with the user's rights. All else here is pure: [`ours`] goes by
//! the status that the controller stored, and [`built_in`] judges as that controller would.

mod built_in;
pub mod logs;
mod objects;
mod ours;
mod survey;

pub use objects::OwnedJob;
pub use survey::{Scope, Survey, is_uninstalled, jobs_by_owner, list_both, pods_of};

use super::{
    admit::offline::Flavour,
    api::{DegradedReason, Health, RunRecord, Trouble},
};
use crate::client::Uid;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

/// How one CronJob is doing.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(rename = "apiVersion", serialize_with = "as_api_version")]
    pub flavour: Flavour,
    #[serde(skip)]
    pub uid: Uid,
    pub namespace: String,
    pub name: String,
    pub schedule: String,
    pub time_zone: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
    pub last_schedule_time: Option<Timestamp>,
    pub last_successful_time: Option<Timestamp>,
    pub next_schedule_time: Option<Timestamp>,
    pub success_due_time: Option<Timestamp>,
    pub active: Vec<ActiveRun>,
    /// The latest slot first.
    pub recent_runs: Vec<RunRecord>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ActiveRun {
    pub job: String,
    pub scheduled_at: Option<Timestamp>,
    /// Why it cannot get a container running.
    pub stuck: Option<String>,
}

/// One word for a CronJob, and the sentence behind it.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    #[serde(rename = "health")]
    pub standing: Standing,
    pub cause: Option<String>,
}

/// [`Health`], and what only an onlooker can say. The worst comes first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// No controller is keeping its status up to date.
    Unattended,
    Degraded(DegradedReason),
    /// Degraded for a reason of another version of the controller.
    OtherwiseDegraded(String),
    /// There is not enough to go by.
    Unknown,
    Suspended,
    Held,
    Healthy,
}

impl Standing {
    pub fn word(&self) -> &str {
        match self {
            Self::Unattended => "Unattended",
            Self::Degraded(reason) => Health::Degraded(*reason).word(),
            Self::OtherwiseDegraded(reason) => reason,
            Self::Unknown => "Unknown",
            Self::Suspended => Health::Suspended.word(),
            Self::Held => Health::Held.word(),
            Self::Healthy => Health::Healthy.word(),
        }
    }

    pub fn is_degraded(&self) -> bool {
        *self < Self::Unknown
    }
}

impl Serialize for Standing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl Finding {
    fn new(standing: Standing, cause: impl Into<String>) -> Self {
        Self {
            standing,
            cause: Some(cause.into()),
        }
    }

    fn of(trouble: Option<Trouble>, suspended: bool) -> Self {
        let standing = match Health::of(trouble.as_ref(), suspended, false) {
            Health::Degraded(reason) => Standing::Degraded(reason),
            Health::Suspended => Standing::Suspended,
            Health::Held => Standing::Held,
            Health::Healthy => Standing::Healthy,
        };
        Self {
            standing,
            cause: trouble.map(|trouble| trouble.message),
        }
    }
}

fn as_api_version<S: Serializer>(flavour: &Flavour, serializer: S) -> Result<S::Ok, S::Error> {
    flavour.api_version().serialize(serializer)
}

#[cfg(test)]
mod tests;
