//! The parts of an object's metadata that facts are made from.

use crate::client::{ResourceVersion, Uid};
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub uid: Uid,
    pub resource_version: ResourceVersion,
    /// Empty for a Namespace.
    #[serde(default)]
    pub namespace: String,
    pub name: String,
    #[serde(default)]
    pub generation: i64,
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Option<IgnoredAny>,
    #[serde(default)]
    pub labels: Labels,
    #[serde(default)]
    pub annotations: Annotations,
    #[serde(default)]
    pub owner_references: Vec<OwnerReference>,
    #[serde(default)]
    managed_fields: Vec<FieldManager>,
}

#[derive(Default, Deserialize)]
pub struct Labels {
    #[serde(rename = "batch.tutorial.kubebuilder.io/cronjob")]
    pub cronjob: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Annotations {
    #[serde(rename = "batch.tutorial.kubebuilder.io/scheduled-at")]
    pub scheduled_at: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/run-now")]
    pub run_now: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/backfill")]
    pub backfill: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/ignore")]
    pub ignore: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/template-hash")]
    pub template_hash: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/replaces")]
    pub replaces: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/hold-until")]
    pub hold_until: Option<String>,
    #[serde(rename = "batch.tutorial.kubebuilder.io/overridden")]
    pub overridden: Option<IgnoredAny>,
    #[serde(rename = "batch.kubernetes.io/cronjob-scheduled-timestamp")]
    pub built_in_slot: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: Uid,
    pub controller: Option<bool>,
}

/// One client's entry in `managedFields`: which fields it has set, and when it last changed any.
#[derive(Deserialize)]
struct FieldManager {
    manager: Option<ManagerName>,
    subresource: Option<IgnoredAny>,
    time: Option<String>,
    #[serde(default, rename = "fieldsV1")]
    fields: ManagedFields,
}

#[derive(Default, Deserialize)]
struct ManagedFields {
    #[serde(default, rename = "f:metadata")]
    metadata: ManagedMetadata,
    #[serde(rename = "f:spec")]
    spec: Option<IgnoredAny>,
    #[serde(default, rename = "f:status")]
    status: ManagedStatus,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum ManagerName {
    Cronwarden,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct ManagedStatus {
    #[serde(rename = "f:lastScheduleTime")]
    last_schedule_time: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct ManagedMetadata {
    #[serde(default, rename = "f:annotations")]
    annotations: ManagedAnnotations,
}

#[derive(Default, Deserialize)]
struct ManagedAnnotations {
    #[serde(rename = "f:batch.tutorial.kubebuilder.io/run-now")]
    run_now: Option<IgnoredAny>,
}

impl FieldManager {
    fn time(&self) -> Option<Timestamp> {
        self.time.as_ref()?.parse().ok()
    }
}

impl Metadata {
    /// The API server's stamp on the last write to the status.
    pub fn last_status_write(&self) -> Option<Timestamp> {
        let managers = self.managed_fields.iter();
        managers
            .filter(|manager| manager.subresource.is_some())
            .filter_map(FieldManager::time)
            .max()
    }

    /// The API server's stamp on the last write to anything else.
    pub fn last_other_write(&self) -> Option<Timestamp> {
        let managers = self.managed_fields.iter();
        managers
            .filter(|manager| manager.subresource.is_none())
            .filter_map(FieldManager::time)
            .max()
    }

    /// Whoever changes a field takes it over, so this ends when another controller does.
    pub fn we_wrote_last_schedule_time(&self) -> bool {
        self.managed_fields.iter().any(|it| {
            it.manager == Some(ManagerName::Cronwarden)
                && it.fields.status.last_schedule_time.is_some()
        })
    }

    /// Whether the object itself shows that `run-now` was set after it was created.
    ///
    /// The client that creates an object manages all that it was born with, the spec included. So
    /// a request is a later one if no client that set it has set the spec. Backup tools put the
    /// old entries back, and those are older than the object.
    pub fn shows_a_later_request(&self) -> bool {
        let mut requesters = self
            .managed_fields
            .iter()
            .filter(|manager| manager.fields.metadata.annotations.run_now.is_some())
            .peekable();
        requesters.peek().is_some()
            && requesters.all(|manager| {
                let is_recent = manager
                    .time()
                    .is_some_and(|time| time >= self.creation_timestamp);
                is_recent && manager.fields.spec.is_none()
            })
    }
}
