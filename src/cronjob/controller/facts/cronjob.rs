//! What is cached about a CronJob.

use super::{
    metadata::Metadata,
    restore::{self, Holder},
};
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::{
        api::{
            CalendarName, CronJobSpec, CronJobStatus, Hold, OverrideError, Overrides, job::Owner,
        },
        slots::{Definition, InvalidSpec, MissingCalendar, Placement, SharedCalendar, Slots},
    },
    schedule::{ClockRule, whole_second},
    validation::{Ignored, Rule, explain_type_error, names},
};
use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::sync::Arc;

pub type ReadSpec = Arc<Result<Definition, InvalidSpec>>;

/// The cache holds the status and the spec in other forms.
#[derive(Debug, Clone)]
pub struct CronJobFacts<Status = CronJobStatus, Spec = ReadSpec> {
    pub uid: Uid,
    pub version: ResourceVersion,
    pub namespace: String,
    pub name: String,
    pub generation: i64,
    pub created: Timestamp,
    pub deleting: bool,
    /// The name of the Job that the `run-now` annotation asks for.
    pub requested_job: Option<String>,
    /// What that run is to do differently. It is kept only while the request waits.
    pub overrides: Option<Arc<Result<Overrides, OverrideError>>>,
    /// Whether the object may have been born with that request, as a restored one is.
    pub request_is_inherited: bool,
    /// The name of the batch/v1 CronJob that it takes over from.
    pub replaces: Option<Box<str>>,
    pub hold: Option<Arc<Hold>>,
    /// The cache sets this when it hands the CronJob out.
    pub namespace_hold: Option<Arc<Hold>>,
    /// Whether users have turned the check of its pod off.
    pub ignores_pod_start: bool,
    /// When the spec took its present form, as nearly as we can tell.
    pub changed_at: Timestamp,
    /// Whether this replica has seen the spec before any status described it.
    pub is_newly_edited: bool,
    /// The API server's stamp on the last write to anything but the status.
    pub written_at: Option<Timestamp>,
    /// When this version reached us.
    pub seen_at: Timestamp,
    pub definition: Spec,
    /// The record that we go by. It is the stored status, unless that had to be repaired.
    pub status: Status,
    pub status_is_repaired: bool,
    /// Where the stored status could not be read, if it could not.
    pub unreadable_status: Option<String>,
    /// Where the stored status's history ends, if that is before this object was created.
    pub restored_through: Option<Timestamp>,
}

#[derive(Deserialize)]
struct StoredCronJob {
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl<'de> Deserialize<'de> for CronJobFacts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredCronJob::deserialize(deserializer)?;
        Ok(Self::read(stored, Timestamp::now()))
    }
}

impl<Status, Spec> CronJobFacts<Status, Spec> {
    /// The names that the CronJob that it replaces may have, the likeliest first.
    ///
    /// kustomize adds a prefix or a suffix to the names of both CronJobs, but not to the annotation.
    pub fn replaced_names(&self) -> Vec<&str> {
        match self.replaces.as_deref() {
            None => Vec::new(),
            Some(name) if self.name != name && self.name.contains(name) => vec![&self.name, name],
            Some(name) => vec![name],
        }
    }

    /// The same facts, with the status and the spec in other forms.
    pub(super) fn with<NewStatus, NewSpec>(
        self,
        status: NewStatus,
        definition: NewSpec,
    ) -> CronJobFacts<NewStatus, NewSpec> {
        CronJobFacts {
            uid: self.uid,
            version: self.version,
            namespace: self.namespace,
            name: self.name,
            generation: self.generation,
            created: self.created,
            deleting: self.deleting,
            requested_job: self.requested_job,
            request_is_inherited: self.request_is_inherited,
            replaces: self.replaces,
            overrides: self.overrides,
            hold: self.hold,
            namespace_hold: self.namespace_hold,
            ignores_pod_start: self.ignores_pod_start,
            changed_at: self.changed_at,
            is_newly_edited: self.is_newly_edited,
            written_at: self.written_at,
            seen_at: self.seen_at,
            definition,
            status,
            status_is_repaired: self.status_is_repaired,
            unreadable_status: self.unreadable_status,
            restored_through: self.restored_through,
        }
    }
}

impl CronJobFacts {
    /// `None` if it cannot be read.
    pub fn spec(&self) -> Option<&CronJobSpec> {
        match &*self.definition {
            Ok(definition) => Some(&definition.spec),
            Err(_) => None,
        }
    }

    pub fn is_suspended(&self) -> bool {
        self.spec().is_some_and(|spec| spec.suspend == Some(true))
    }

    pub fn calendar_names(&self) -> &[CalendarName] {
        self.slots().map_or(&[], Slots::calendars)
    }

    /// Takes in the exclusions of its calendars. Facts that have been cloned go without.
    pub fn add_calendars(&mut self, find: impl Fn(&CalendarName) -> Option<Arc<SharedCalendar>>) {
        if let Some(Ok(definition)) = Arc::get_mut(&mut self.definition) {
            definition.add_calendars(find);
        }
    }

    pub fn missing_calendar(&self) -> Option<&MissingCalendar> {
        self.definition
            .as_ref()
            .as_ref()
            .ok()?
            .missing_calendar
            .as_ref()
    }

    fn read(stored: StoredCronJob, seen_at: Timestamp) -> Self {
        let metadata = stored.metadata;
        let placement = Placement {
            namespace: &metadata.namespace,
            name: &metadata.name,
            created: metadata.creation_timestamp,
            rule: ClockRule::OncePerDay,
        };
        let spec = stored.spec.as_deref().map_or("{}", RawValue::get);
        let definition = Arc::new(Definition::read(spec, placement));
        let written_at = metadata.last_other_write();
        let changed_at = edit_time(written_at, metadata.last_status_write(), seen_at);
        let owner = Owner {
            name: &metadata.name,
            uid: &metadata.uid.0,
        };
        let requested_job = match metadata.annotations.run_now.as_deref() {
            None | Some("") => None,
            Some(request) => Some(owner.manual_job(request)),
        };
        // What is no name at all can name no CronJob, and must not go into the path of a request.
        let replaces = match metadata.annotations.replaces.as_deref() {
            Some(name) if names::dns_subdomain(name).is_none() => Some(name.into()),
            _ => None,
        };
        let mut facts = Self {
            uid: metadata.uid.clone(),
            version: metadata.resource_version,
            namespace: metadata.namespace.clone(),
            name: metadata.name.clone(),
            generation: metadata.generation,
            created: metadata.creation_timestamp,
            deleting: metadata.deletion_timestamp.is_some(),
            requested_job,
            request_is_inherited: false,
            replaces,
            overrides: None,
            hold: metadata
                .annotations
                .hold_until
                .as_deref()
                .and_then(Hold::read)
                .map(Arc::new),
            namespace_hold: None,
            ignores_pod_start: Ignored(metadata.annotations.ignore.clone())
                .contains(Rule::PodStart),
            changed_at,
            is_newly_edited: false,
            written_at,
            seen_at,
            definition,
            status: CronJobStatus::default(),
            status_is_repaired: false,
            unreadable_status: None,
            restored_through: None,
        };
        if let Some(status) = &stored.status {
            facts.read_status(status.get());
        }
        facts.is_newly_edited = facts.status.observed_generation != Some(facts.generation);
        facts.vet(
            metadata.last_status_write(),
            metadata.shows_a_later_request(),
        );
        if facts.pending_request().is_some()
            && let Some(request) = &metadata.annotations.run_now
        {
            facts.overrides = Overrides::in_request(request).map(Arc::new);
        }
        facts
    }

    /// Judges the status and the request as they were stored.
    pub fn vet(&mut self, status_written: Option<Timestamp>, shows_a_later_request: bool) {
        let holder = Holder {
            uid: &self.uid,
            created: self.created,
            status_written,
        };
        // Our first status for an object deals with the request that it was born with. So if there
        // is such a status, a request that it does not list came later.
        // A status that cannot be read may have listed any request as served.
        self.request_is_inherited = self.unreadable_status.is_some()
            || (!shows_a_later_request && !restore::is_own(&self.status, holder));
        self.restored_through = restore::restored_through(&self.status, holder);
        if let Some(repaired) = restore::repair(&self.status, holder, self.seen_at) {
            self.status = repaired;
            self.status_is_repaired = true;
        }
    }

    /// These facts after our write of `status`, which gave the object this `version`.
    pub fn with_written(&self, status: CronJobStatus, version: ResourceVersion) -> Self {
        let is_served = self
            .requested_job
            .as_ref()
            .is_some_and(|job| status.manual_jobs.contains(job));
        Self {
            version,
            overrides: if is_served {
                None
            } else {
                self.overrides.clone()
            },
            namespace_hold: None,
            status,
            status_is_repaired: false,
            unreadable_status: None,
            restored_through: None,
            ..self.clone()
        }
    }

    /// Whether `status` says something that the API server does not have yet.
    pub fn needs_write(&self, status: &CronJobStatus) -> bool {
        self.status_is_repaired || *status != self.status
    }

    /// The time through which the status settles every slot.
    pub fn cursor(&self) -> Timestamp {
        let began = self.status.began(self.created);
        self.status.cursor().unwrap_or(began).max(began)
    }

    /// `None` if the spec cannot be read.
    pub fn template_hash(&self) -> Option<&str> {
        match &*self.definition {
            Ok(definition) => Some(&definition.template_hash),
            Err(_) => None,
        }
    }

    pub fn has_short_lived_jobs(&self) -> bool {
        matches!(&*self.definition, Ok(definition) if definition.short_lived_jobs)
    }

    pub fn as_owner(&self) -> Owner<'_> {
        Owner {
            name: &self.name,
            uid: &self.uid.0,
        }
    }

    /// Its slots, or why it has none.
    pub fn slots(&self) -> Result<&Slots, &InvalidSpec> {
        match &*self.definition {
            Ok(definition) => definition.slots.as_ref(),
            Err(unreadable) => Err(unreadable),
        }
    }

    /// The Job that `run-now` asks for, until the status says that it was made.
    pub fn pending_request(&self) -> Option<&String> {
        self.requested_job
            .as_ref()
            .filter(|job| !self.status.manual_jobs.contains(job))
    }
}

/// When an edit that the status does not yet reflect was made, from the API server's stamps.
fn edit_time(
    spec_write: Option<Timestamp>,
    status_write: Option<Timestamp>,
    seen: Timestamp,
) -> Timestamp {
    match (spec_write, status_write) {
        // Without a stamp, we know only that the edit was made before we saw it.
        (None, _) => seen,
        // The edit came after the last status, so a stamp that did not belongs to another write.
        (Some(spec), Some(status)) if spec <= status => seen,
        // The server's clock may be ahead of ours, and nothing is seen before it happens.
        (Some(spec), _) => spec.min(seen),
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
}

impl<Spec> CronJobFacts<CronJobStatus, Spec> {
    pub(super) fn read_status(&mut self, json: &str) {
        if let Ok(status) = serde_json::from_str(json) {
            self.status = status;
            return;
        }
        // Any past slot may have run, so only later ones may start.
        self.status.settled_through = Some(whole_second(self.seen_at));
        self.status_is_repaired = true;
        let error = explain_type_error::<CronJobStatus>(json, "status");
        self.unreadable_status = Some(error.map(|it| it.to_string()).unwrap_or_default());
    }

    /// Carries over what only the previous version can tell.
    pub(super) fn follow(&mut self, previous: &Self) {
        self.date_edit(previous);
        // A request that we have seen the object without was certainly made later.
        self.request_is_inherited =
            previous.request_is_inherited && self.requested_job == previous.requested_job;
        if let Some(recovered) = restore::recover(&self.status, &previous.status, self.created) {
            self.status = recovered;
            self.status_is_repaired = true;
        }
    }

    fn date_edit(&mut self, previous: &Self) {
        // etcd has been restored, so the previous version is not this one's past.
        if self.version <= previous.version {
            return;
        }
        // The spec is the same, so the latest stamp is that of some other write.
        if self.generation == previous.generation {
            self.changed_at = previous.changed_at;
            self.is_newly_edited |= previous.is_newly_edited;
            return;
        }
        // Merely removing a field leaves no stamp, so an edit with no new one happened just now.
        let has_new_stamp = match (self.written_at, previous.written_at) {
            (Some(new), Some(old)) => new > old,
            (new, _) => new.is_some(),
        };
        if !has_new_stamp {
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
            request_is_inherited: false,
            ..read
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn an_edit_is_dated_by_its_stamp_unless_that_cannot_be_its_own() {
        for (spec_write, status_write, expected) in [
            (None, None, 100),
            (None, Some(50), 100),
            (Some(40), Some(50), 100),
            (Some(50), Some(50), 100),
            (Some(60), Some(50), 60),
            (Some(60), None, 60),
            (Some(120), Some(50), 100),
        ] {
            assert_eq!(
                edit_time(spec_write.map(at), status_write.map(at), at(100)),
                at(expected),
                "{spec_write:?} {status_write:?}"
            );
        }
    }

    fn seen(version: u64, generation: i64, spec_write: i64, seen_at: i64) -> CronJobFacts {
        let object = json!({"metadata": {
            "uid": "c", "namespace": "ns", "name": "c", "creationTimestamp": at(0),
            "resourceVersion": version.to_string(), "generation": generation,
            "managedFields": [
                {"time": at(1)},
                {"time": at(spec_write)},
                {"time": at(5), "subresource": "status"},
            ],
        }});
        let stored = serde_json::from_str(&object.to_string()).unwrap();
        CronJobFacts::read(stored, at(seen_at))
    }

    #[test]
    fn a_request_is_inherited_unless_something_shows_that_it_came_later() {
        let request = json!({"f:annotations": {"f:batch.tutorial.kubebuilder.io/run-now": {}}});
        let creator = json!({"time": at(10), "fieldsV1": {"f:metadata": request, "f:spec": {}}});
        let annotator = |second| json!({"time": at(second), "fieldsV1": {"f:metadata": request}});
        for (managers, status, inherited) in [
            (json!([]), json!({}), true),
            (json!([creator]), json!({}), true),
            (json!([creator, annotator(11)]), json!({}), true),
            (json!([annotator(9)]), json!({}), true),
            (json!([annotator(10)]), json!({}), false),
            (json!([creator]), json!({"observedUID": "old"}), true),
            (json!([creator]), json!({"observedUID": "c"}), false),
        ] {
            let object = json!({"status": status, "metadata": {
                "uid": "c", "namespace": "ns", "name": "c", "creationTimestamp": at(10),
                "resourceVersion": "1", "managedFields": managers,
            }});
            let facts: CronJobFacts = serde_json::from_str(&object.to_string()).unwrap();
            assert_eq!(facts.request_is_inherited, inherited, "{managers} {status}");
        }
    }

    #[test]
    fn only_a_new_generation_moves_the_time_of_the_edit() {
        let previous = seen(1, 1, 10, 11);
        for (what, mut next, expected) in [
            ("a label is set", seen(2, 1, 20, 30), 10),
            ("a field is set", seen(2, 2, 20, 30), 20),
            ("a field is removed", seen(2, 2, 10, 30), 30),
        ] {
            next.follow(&previous);
            assert_eq!(next.changed_at, at(expected), "{what}");
        }
    }
}
