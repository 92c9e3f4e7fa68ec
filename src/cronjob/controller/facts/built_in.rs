//! What is cached about a batch/v1 CronJob, which one of ours may take over from.

use super::metadata::Metadata;
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
};
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "StoredBuiltIn")]
pub struct BuiltInFacts {
    pub uid: Uid,
    pub version: ResourceVersion,
    pub namespace: String,
    pub name: String,
    pub generation: i64,
    pub created: Timestamp,
    /// Whether it is neither suspended nor being deleted.
    pub is_live: bool,
    /// The API server's stamp on its last edit. `None` if it has none, or is being deleted.
    pub written_at: Option<Timestamp>,
    /// Its `lastScheduleTime`.
    pub last_slot: Option<Timestamp>,
    /// Whether we wrote that, and not the built-in controller.
    pub last_slot_is_ours: bool,
}

#[derive(Deserialize)]
struct StoredBuiltIn {
    metadata: Metadata,
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
struct Spec {
    #[serde(default)]
    suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[serde(deserialize_with = "crate::pod::state::any_time")]
    last_schedule_time: Option<Timestamp>,
}

impl From<StoredBuiltIn> for BuiltInFacts {
    fn from(stored: StoredBuiltIn) -> Self {
        let metadata = stored.metadata;
        let is_deleting = metadata.deletion_timestamp.is_some();
        Self {
            is_live: !stored.spec.suspend && !is_deleting,
            written_at: if is_deleting {
                None
            } else {
                metadata.last_other_write()
            },
            last_slot: stored.status.last_schedule_time,
            last_slot_is_ours: metadata.we_wrote_last_schedule_time(),
            uid: metadata.uid,
            version: metadata.resource_version,
            namespace: metadata.namespace,
            name: metadata.name,
            generation: metadata.generation,
            created: metadata.creation_timestamp,
        }
    }
}

/// What stands for a batch/v1 CronJob of this name, whether or not one exists. No UID has a slash.
pub fn built_in_key(namespace: &str, name: &str) -> Uid {
    Uid(format!("{namespace}/cj/{name}").into())
}

impl Cached for BuiltInFacts {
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
        None
    }
}
