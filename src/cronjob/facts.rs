//! The few things that are cached about each CronJob and Job. Reading them never fails on
//! content, so one odd object cannot end a watch.

use super::{
    CronJob, CronJobSpec, Placement, Slots,
    job::{Owner, Trigger},
    status::CronJobStatus,
};
use crate::{
    admission::{FieldError, explain_type_error},
    runtime::{Cached, Uid, Version},
    schedule::ClockRule,
    text::stable_hash,
};
use jiff::Timestamp;
use kube::Resource;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    uid: Uid,
    resource_version: Version,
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

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "StoredCronJob")]
pub struct CronJobFacts {
    pub uid: Uid,
    pub version: Version,
    pub namespace: String,
    pub name: String,
    pub generation: i64,
    pub created: Timestamp,
    pub deleting: bool,
    /// The name of the Job that the `run-now` annotation asks for.
    pub requested_job: Option<String>,
    /// When the spec took its present form, as nearly as we can tell.
    pub changed_at: Timestamp,
    /// The API server's stamp on the last write to anything but the status.
    pub written_at: Option<Timestamp>,
    pub seen_at: Timestamp,
    /// An error says why the spec cannot be read.
    pub definition: Arc<Result<Definition, String>>,
    pub status: CronJobStatus,
}

/// A readable spec, and what follows from it.
#[derive(Debug)]
pub struct Definition {
    pub spec: CronJobSpec,
    /// An error says why it cannot be scheduled.
    pub slots: Result<Slots, String>,
    pub schedule_hash: String,
    pub limits_hash: Option<String>,
}

#[derive(Deserialize)]
struct StoredCronJob {
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl From<StoredCronJob> for CronJobFacts {
    fn from(StoredCronJob { metadata, spec, status }: StoredCronJob) -> Self {
        let (created, seen_at) = (metadata.creation_timestamp, Timestamp::now());
        let placement = Placement {
            namespace: &metadata.namespace,
            name: &metadata.name,
            created,
            rule: ClockRule::OncePerDay,
        };
        let definition = Definition::read(spec.as_deref().map_or("{}", RawValue::get), placement);
        // With its record of past runs unreadable, the safe course is to run only later slots.
        let unreadable = |_| CronJobStatus {
            settled_through: Some(crate::schedule::shift(seen_at, 0)),
            ..Default::default()
        };
        let status = status.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(unreadable));
        let writes = metadata.managed_fields.iter().filter(|manager| manager.subresource.is_none());
        let written_at = writes.filter_map(|manager| manager.time.as_ref()?.parse().ok()).max();
        let owner = Owner { name: &metadata.name, uid: &metadata.uid.0 };
        let request = metadata.annotations.run_now.filter(|request| !request.is_empty());
        Self {
            requested_job: request.map(|request| owner.manual_job(&request)),
            uid: metadata.uid,
            version: metadata.resource_version,
            namespace: metadata.namespace,
            name: metadata.name,
            generation: metadata.generation,
            created,
            deleting: metadata.deletion_timestamp.is_some(),
            changed_at: written_at.unwrap_or(seen_at).min(seen_at),
            written_at,
            seen_at,
            definition: definition.into(),
            status: status.unwrap_or_default(),
        }
    }
}

impl Definition {
    pub(super) fn read(json: &str, placement: Placement<'_>) -> Result<Self, String> {
        let spec: CronJobSpec = serde_json::from_str(json)
            .map_err(|_| describe(explain_type_error::<CronJobSpec>(json, "spec").as_slice()))?;
        let hash = |parts: Vec<&str>| format!("{:016x}", stable_hash(parts));
        let schedules =
            spec.schedule.iter().chain(spec.additional_schedules.iter()).map(String::as_str);
        let exclusions =
            spec.exclusions.iter().flat_map(|e| [&e.date, &e.from, &e.to, &e.schedule]);
        let limits: Vec<_> = [&spec.not_before, &spec.not_after]
            .into_iter()
            .chain(exclusions)
            .map(|text| text.as_deref().unwrap_or_default())
            .collect();
        Ok(Self {
            slots: Slots::new(&spec, placement).map_err(|errors| describe(&errors)),
            schedule_hash: hash(
                [spec.time_zone.as_deref().unwrap_or("UTC")].into_iter().chain(schedules).collect(),
            ),
            limits_hash: limits.iter().any(|text| !text.is_empty()).then(|| hash(limits)),
            spec,
        })
    }
}

fn describe(errors: &[FieldError]) -> String {
    errors.iter().take(5).map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

impl CronJobFacts {
    pub fn as_owner(&self) -> Owner<'_> {
        Owner { name: &self.name, uid: &self.uid.0 }
    }

    pub fn spec(&self) -> Option<&CronJobSpec> {
        self.definition.as_ref().as_ref().ok().map(|definition| &definition.spec)
    }

    /// Its slots, or why it has none.
    pub fn slots(&self) -> Result<&Slots, &String> {
        self.definition.as_ref().as_ref()?.slots.as_ref()
    }

    /// The Job that `run-now` asks for, until the status says that it was made.
    pub fn pending_request(&self) -> Option<&String> {
        self.requested_job.as_ref().filter(|_| self.requested_job != self.status.last_manual_job)
    }
}

impl Cached for CronJobFacts {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> Version {
        self.version
    }

    fn namespace(&self) -> &str {
        &self.namespace
    }

    fn owner(&self) -> Option<&Uid> {
        Some(&self.uid)
    }

    fn succeed(&mut self, previous: &Self) {
        if self.generation == previous.generation && self.version > previous.version {
            (self.changed_at, self.definition) = (previous.changed_at, previous.definition.clone());
        } else if self.generation != previous.generation && self.written_at <= previous.written_at {
            // Merely removing a field leaves no stamp.
            self.changed_at = self.seen_at;
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "StoredJob")]
pub struct JobFacts {
    pub uid: Uid,
    pub version: Version,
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
        let annotated: Option<Timestamp> =
            metadata.annotations.scheduled_at.and_then(|time| time.parse().ok());
        // A copy of a Job keeps the annotation, so the name must agree.
        let is_named_for = |slot: &Timestamp| {
            owner.as_ref().is_some_and(|owner| {
                super::job::Run::scheduled(&owner.name, *slot).name == metadata.name
            })
        };
        let slot = annotated.filter(is_named_for);
        let ending = status
            .conditions
            .iter()
            .find(|c| c.status == "True" && matches!(&*c.r#type, "Complete" | "Failed"));
        let end = ending.map(|condition| {
            let mut times = status.completion_time.iter().chain(&condition.last_transition_time);
            let time =
                times.find_map(|time| time.parse().ok()).unwrap_or(metadata.creation_timestamp);
            End { succeeded: condition.r#type == "Complete", time }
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

    fn version(&self) -> Version {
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
impl CronJobFacts {
    /// `ns/c`, newly created with this spec.
    pub fn example(created: Timestamp, spec: &str) -> Self {
        let metadata = serde_json::json!({
            "uid": "c", "resourceVersion": "1", "namespace": "ns", "name": "c", "generation": 1, "creationTimestamp": created,
        });
        let read: Self =
            serde_json::from_str(&format!(r#"{{"metadata": {metadata}, "spec": {spec}}}"#))
                .unwrap();
        Self { changed_at: created, written_at: Some(created), seen_at: created, ..read }
    }
}

#[cfg(test)]
impl JobFacts {
    /// An active manual Job of `ns/c`.
    pub fn example(name: &str, created: Timestamp) -> Self {
        Self {
            uid: Uid(name.into()),
            version: Version(1),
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
