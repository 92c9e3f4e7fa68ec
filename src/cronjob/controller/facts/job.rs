//! What is cached about a Job.

use super::{Metadata, OwnerReference};
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::api::{
        CronJob,
        job::{Run, Trigger},
    },
};
use jiff::Timestamp;
use kube::Resource;
use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "StoredJob")]
pub struct JobFacts {
    pub uid: Uid,
    pub version: ResourceVersion,
    pub namespace: String,
    pub name: String,
    /// The UID of the CronJob that controls it.
    pub owner: Option<Uid>,
    pub created: Timestamp,
    pub deleting: bool,
    pub trigger: Trigger,
    /// `None` for a manual run.
    pub slot: Option<Timestamp>,
    pub end: Option<End>,
}

/// How and when a Job finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct End {
    pub succeeded: bool,
    pub time: Timestamp,
}

#[derive(Deserialize)]
struct StoredJob {
    metadata: Metadata,
    #[serde(default)]
    status: JobStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JobStatus {
    completion_time: Option<String>,
    conditions: Vec<JobCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JobCondition {
    r#type: String,
    status: String,
    last_transition_time: Option<String>,
}

impl From<StoredJob> for JobFacts {
    fn from(StoredJob { metadata, status }: StoredJob) -> Self {
        let owner = metadata.owner_references.iter().find(|it| is_cronjob(it));
        let slot = owner.and_then(|owner| slot_of(&metadata, &owner.name));
        let trigger = match (slot, &metadata.annotations.backfill) {
            (None, _) => Trigger::Manual,
            (Some(_), Some(_)) => Trigger::Backfill,
            (Some(_), None) => Trigger::Schedule,
        };
        Self {
            owner: owner.map(|owner| owner.uid.clone()),
            uid: metadata.uid,
            version: metadata.resource_version,
            namespace: metadata.namespace,
            name: metadata.name,
            created: metadata.creation_timestamp,
            deleting: metadata.deletion_timestamp.is_some(),
            trigger,
            slot,
            end: end_of(&status, metadata.creation_timestamp),
        }
    }
}

/// Whether the reference is to a controller of our kind.
fn is_cronjob(owner: &OwnerReference) -> bool {
    let group = owner.api_version.split('/').next().unwrap_or_default();
    owner.controller == Some(true)
        && owner.kind == CronJob::kind(&())
        && group == CronJob::group(&())
}

/// A copy of a Job keeps the annotation with its slot, so the Job's name must agree with it.
fn slot_of(job: &Metadata, cronjob: &str) -> Option<Timestamp> {
    let slot = job.annotations.scheduled_at.as_ref()?.parse().ok()?;
    if Run::scheduled(cronjob, slot).name == job.name {
        Some(slot)
    } else {
        None
    }
}

fn end_of(status: &JobStatus, created: Timestamp) -> Option<End> {
    let ending = status.conditions.iter().find(|condition| {
        condition.status == "True" && matches!(&*condition.r#type, "Complete" | "Failed")
    })?;
    // Only a Job that succeeded has a completion time.
    let time = [&status.completion_time, &ending.last_transition_time]
        .into_iter()
        .find_map(|time| time.as_ref()?.parse().ok());
    Some(End {
        succeeded: ending.r#type == "Complete",
        time: time.unwrap_or(created),
    })
}

impl Cached for JobFacts {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> ResourceVersion {
        self.version
    }

    fn namespace(&self) -> &str {
        &self.namespace
    }

    fn owner(&self) -> Option<&Uid> {
        self.owner.as_ref()
    }
}

#[cfg(test)]
impl JobFacts {
    /// An active manual Job of `ns/c`.
    pub fn example(name: &str, created: Timestamp) -> Self {
        Self {
            uid: Uid(name.into()),
            version: ResourceVersion(1),
            namespace: "ns".into(),
            name: name.into(),
            owner: Some(Uid("c".into())),
            created,
            deleting: false,
            trigger: Trigger::Manual,
            slot: None,
            end: None,
        }
    }
}
