//! The few things that are cached about each CronJob and Job. Reading them never fails on
//! content, so one odd object cannot end a watch.

mod cronjob;
mod job;

pub use cronjob::CronJobFacts;
pub use job::{End, JobFacts};

use crate::client::{ResourceVersion, Uid};
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    uid: Uid,
    resource_version: ResourceVersion,
    namespace: String,
    name: String,
    #[serde(default)]
    generation: i64,
    creation_timestamp: Timestamp,
    deletion_timestamp: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    annotations: Annotations,
    #[serde(default)]
    owner_references: Vec<OwnerReference>,
    #[serde(default)]
    managed_fields: Vec<FieldManager>,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "batch.tutorial.kubebuilder.io/scheduled-at")]
    scheduled_at: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/run-now")]
    run_now: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/backfill")]
    backfill: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OwnerReference {
    api_version: String,
    kind: String,
    name: String,
    uid: Uid,
    controller: Option<bool>,
}

#[derive(Deserialize)]
struct FieldManager {
    subresource: Option<serde::de::IgnoredAny>,
    time: Option<String>,
}

impl Metadata {
    /// The API server's stamp on the last write to the status, or to anything else.
    fn last_write(&self, to_status: bool) -> Option<Timestamp> {
        self.managed_fields
            .iter()
            .filter(|manager| manager.subresource.is_some() == to_status)
            .filter_map(|manager| manager.time.as_ref()?.parse().ok())
            .max()
    }
}
