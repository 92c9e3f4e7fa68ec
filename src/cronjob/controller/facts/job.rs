//! What is cached about a Job.

use super::Metadata;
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
        let owner = metadata.owner_references.into_iter().find(|owner| {
            let group = owner.api_version.split('/').next().unwrap_or_default();
            owner.controller == Some(true)
                && owner.kind == CronJob::kind(&())
                && group == CronJob::group(&())
        });
        let annotated: Option<Timestamp> = metadata
            .annotations
            .scheduled_at
            .and_then(|time| time.parse().ok());
        // A copy of a Job keeps the annotation, so the name must agree.
        let is_named_for = |slot: &Timestamp| {
            owner
                .as_ref()
                .is_some_and(|owner| Run::scheduled(&owner.name, *slot).name == metadata.name)
        };
        let slot = annotated.filter(is_named_for);
        let ending = status
            .conditions
            .iter()
            .find(|c| c.status == "True" && matches!(&*c.r#type, "Complete" | "Failed"));
        let end = ending.map(|condition| {
            let mut times = status
                .completion_time
                .iter()
                .chain(&condition.last_transition_time);
            let time = times
                .find_map(|time| time.parse().ok())
                .unwrap_or(metadata.creation_timestamp);
            End {
                succeeded: condition.r#type == "Complete",
                time,
            }
        });
        Self {
            trigger: match (slot, metadata.annotations.backfill) {
                (None, _) => Trigger::Manual,
                (Some(_), Some(_)) => Trigger::Backfill,
                (Some(_), None) => Trigger::Schedule,
            },
            uid: metadata.uid,
            version: metadata.resource_version,
            namespace: metadata.namespace,
            name: metadata.name,
            owner: owner.map(|owner| owner.uid),
            created: metadata.creation_timestamp,
            deleting: metadata.deletion_timestamp.is_some(),
            slot,
            end,
        }
    }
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
