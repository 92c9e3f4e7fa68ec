//! What is cached about a CronJob.

use super::Metadata;
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::{
        api::{CronJobSpec, CronJobStatus, job::Owner},
        slots::{Placement, Slots},
    },
    schedule::{ClockRule, whole_second},
    text::stable_digest,
    validation::{FieldError, explain_type_error},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "StoredCronJob")]
pub struct CronJobFacts {
    pub uid: Uid,
    pub version: ResourceVersion,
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
    fn from(
        StoredCronJob {
            metadata,
            spec,
            status,
        }: StoredCronJob,
    ) -> Self {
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
            settled_through: Some(whole_second(seen_at)),
            ..Default::default()
        };
        let status = status.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(unreadable));
        let stamp = |of_status: bool| {
            let writes = metadata
                .managed_fields
                .iter()
                .filter(|manager| manager.subresource.is_some() == of_status);
            writes
                .filter_map(|manager| manager.time.as_ref()?.parse::<Timestamp>().ok())
                .max()
        };
        // An edit that the status has yet to reflect came after it, so an older stamp is not the edit's.
        let written_at = stamp(false);
        let changed_at = written_at
            .filter(|_| written_at > stamp(true))
            .unwrap_or(seen_at)
            .min(seen_at);
        let owner = Owner {
            name: &metadata.name,
            uid: &metadata.uid.0,
        };
        let request = metadata
            .annotations
            .run_now
            .filter(|request| !request.is_empty());
        Self {
            requested_job: request.map(|request| owner.manual_job(&request)),
            uid: metadata.uid,
            version: metadata.resource_version,
            namespace: metadata.namespace,
            name: metadata.name,
            generation: metadata.generation,
            created,
            deleting: metadata.deletion_timestamp.is_some(),
            changed_at,
            written_at,
            seen_at,
            definition: definition.into(),
            status: status.unwrap_or_default(),
        }
    }
}

impl Definition {
    pub fn read(json: &str, placement: Placement<'_>) -> Result<Self, String> {
        let spec: CronJobSpec = serde_json::from_str(json)
            .map_err(|_| describe(explain_type_error::<CronJobSpec>(json, "spec").as_slice()))?;
        let schedules = spec
            .schedule
            .iter()
            .chain(spec.additional_schedules.iter())
            .map(String::as_str);
        let exclusions = spec
            .exclusions
            .iter()
            .flat_map(|e| [&e.date, &e.from, &e.to, &e.schedule]);
        let limits: Vec<_> = [&spec.not_before, &spec.not_after]
            .into_iter()
            .chain(exclusions)
            .map(|text| text.as_deref().unwrap_or_default())
            .collect();
        Ok(Self {
            slots: Slots::new(&spec, placement).map_err(|errors| describe(&errors)),
            schedule_hash: stable_digest(
                [spec.time_zone.as_deref().unwrap_or("UTC")]
                    .into_iter()
                    .chain(schedules),
            ),
            limits_hash: limits
                .iter()
                .any(|text| !text.is_empty())
                .then(|| stable_digest(limits)),
            spec,
        })
    }
}

fn describe(errors: &[FieldError]) -> String {
    errors
        .iter()
        .take(5)
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("; ")
}

impl CronJobFacts {
    pub fn as_owner(&self) -> Owner<'_> {
        Owner {
            name: &self.name,
            uid: &self.uid.0,
        }
    }

    pub fn spec(&self) -> Option<&CronJobSpec> {
        self.definition
            .as_ref()
            .as_ref()
            .ok()
            .map(|definition| &definition.spec)
    }

    /// Its slots, or why it has none.
    pub fn slots(&self) -> Result<&Slots, &String> {
        self.definition.as_ref().as_ref()?.slots.as_ref()
    }

    /// The Job that `run-now` asks for, until the status says that it was made.
    pub fn pending_request(&self) -> Option<&String> {
        self.requested_job
            .as_ref()
            .filter(|job| !self.status.manual_jobs.contains(job))
    }
}

impl Cached for CronJobFacts {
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
        Some(&self.uid)
    }

    fn inherit(&mut self, previous: &Self) {
        if self.generation == previous.generation && self.version > previous.version {
            (self.changed_at, self.definition) = (previous.changed_at, previous.definition.clone());
        } else if self.generation != previous.generation && self.written_at <= previous.written_at {
            // Merely removing a field leaves no stamp.
            self.changed_at = self.seen_at;
        }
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
        Self {
            changed_at: created,
            written_at: Some(created),
            seen_at: created,
            ..read
        }
    }
}
