//! Jobs and pods as an onlooker reads them: what a diagnosis needs, with their names and owners.

use crate::{
    client::Uid,
    cronjob::{
        api::job::{Trigger, slot_in_name},
        controller::facts::{End, end_of},
    },
    pod::state::{Identity, JobSpec, JobState, JobStatus, PodState, PodStatus},
};
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

#[derive(Debug, Deserialize)]
#[serde(from = "StoredJob")]
pub struct OwnedJob {
    pub namespace: String,
    pub name: String,
    /// The UID of its controller.
    pub owner: Option<Uid>,
    /// `None` for a manual run.
    pub slot: Option<Timestamp>,
    pub state: JobState,
}

#[derive(Debug, Deserialize)]
#[serde(from = "StoredPod")]
pub struct OwnedPod {
    pub name: String,
    /// The UID of its controller.
    pub owner: Option<Uid>,
    pub state: PodState,
}

#[derive(Deserialize)]
struct StoredJob {
    metadata: Metadata,
    #[serde(default)]
    spec: JobSpec,
    #[serde(default)]
    status: JobStatus,
}

#[derive(Deserialize)]
struct StoredPod {
    metadata: Metadata,
    #[serde(default)]
    status: PodStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    namespace: String,
    name: String,
    uid: Uid,
    creation_timestamp: Timestamp,
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(default)]
    annotations: Annotations,
    #[serde(default)]
    owner_references: Vec<OwnerReference>,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "batch.kubernetes.io/cronjob-scheduled-timestamp")]
    built_in_slot: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OwnerReference {
    api_version: String,
    name: String,
    uid: Uid,
    controller: Option<bool>,
}

impl Metadata {
    fn controller(&self) -> Option<&OwnerReference> {
        let mut owners = self.owner_references.iter();
        owners.find(|owner| owner.controller == Some(true))
    }

    fn identity(&self) -> Identity {
        Identity {
            uid: self.uid.clone(),
            creation_timestamp: self.creation_timestamp,
            deletion_timestamp: self.deletion_timestamp,
        }
    }

    fn slot(&self) -> Option<Timestamp> {
        let owner = self.controller()?;
        if !owner.api_version.starts_with("batch/") {
            return slot_in_name(&owner.name, &self.name);
        }
        // The built-in controller names a Job after the minute of its slot. Its annotation, which
        // has the second too, came with Kubernetes 1.28.
        let minute = self.name.strip_prefix(&owner.name)?.strip_prefix('-')?;
        let minute = Timestamp::from_second(minute.parse::<i64>().ok()?.checked_mul(60)?).ok()?;
        match &self.annotations.built_in_slot {
            Some(slot) => slot.parse().ok(),
            None => Some(minute),
        }
    }
}

impl From<StoredJob> for OwnedJob {
    fn from(stored: StoredJob) -> Self {
        let metadata = stored.metadata;
        Self {
            owner: metadata.controller().map(|owner| owner.uid.clone()),
            slot: metadata.slot(),
            state: JobState {
                metadata: metadata.identity(),
                spec: stored.spec,
                status: stored.status,
            },
            namespace: metadata.namespace,
            name: metadata.name,
        }
    }
}

impl From<StoredPod> for OwnedPod {
    fn from(StoredPod { metadata, status }: StoredPod) -> Self {
        Self {
            owner: metadata.controller().map(|owner| owner.uid.clone()),
            state: PodState {
                metadata: metadata.identity(),
                status,
            },
            name: metadata.name,
        }
    }
}

impl OwnedJob {
    pub fn uid(&self) -> &Uid {
        &self.state.metadata.uid
    }

    pub fn created(&self) -> Timestamp {
        self.state.metadata.creation_timestamp
    }

    /// Its slot or, if it has none, when it was created.
    pub fn scheduled_at(&self) -> Timestamp {
        self.slot.unwrap_or(self.created())
    }

    pub fn trigger(&self) -> Trigger {
        match self.slot {
            Some(_) => Trigger::Schedule,
            None => Trigger::Manual,
        }
    }

    pub fn end(&self) -> Option<End> {
        end_of(&self.state.status, self.created())
    }

    pub fn is_active(&self) -> bool {
        self.end().is_none() && self.state.metadata.deletion_timestamp.is_none()
    }
}
