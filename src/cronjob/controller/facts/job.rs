//! What is cached about a Job.

use super::{
    built_in_key,
    metadata::{Metadata, OwnerReference},
};
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::api::{
        CronJob,
        job::{Run, Trigger, requester_of},
    },
    pod::state::JobStatus,
    text::one_line,
};
use jiff::{SignedDuration, Timestamp};
use kube::Resource;
use serde::Deserialize;

const LONGEST_HASH: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "StoredJob")]
pub struct JobFacts {
    pub uid: Uid,
    pub version: ResourceVersion,
    pub namespace: String,
    pub name: String,
    /// The UID of the CronJob that controls it.
    pub owner: Option<Uid>,
    /// Set for a Job of ours that nothing controls any longer.
    pub orphan: Option<Orphan>,
    /// Set for a Job that the built-in controller made for a slot.
    pub built_in: Option<Box<BuiltInRun>>,
    pub created: Timestamp,
    pub deleting: bool,
    pub trigger: Trigger,
    /// Whether its name is one that we give to the Job for a `run-now` request.
    pub answers_request: bool,
    /// Whether it was given other arguments or more environment.
    pub overridden: bool,
    /// `None` for a manual run, and for an orphan.
    pub slot: Option<Timestamp>,
    /// Its slot or, if it has none, when it was created.
    pub scheduled_at: Timestamp,
    /// The digest of the template that it was made from, if it carries one.
    pub template_hash: Option<Box<str>>,
    /// Since when it has been without all its pods running. `None` while they are.
    pub waiting_since: Option<Timestamp>,
    /// Whether we have seen a pod of it run.
    pub has_run: bool,
    /// Whether it has failed, or will once its pods have stopped.
    pub failing: bool,
    /// The reason that it gives for that.
    pub failure_reason: Option<Box<str>>,
    pub end: Option<End>,
}

/// Which CronJob made a Job that has lost its owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Orphan {
    /// That CronJob's [`namesake_key`].
    pub key: Uid,
    /// The time that it was scheduled for, if only that and its name say whose it is.
    pub unlabelled_at: Option<Timestamp>,
    /// Whether its name is one that we give. If not, it is a copy that someone has made.
    pub has_our_name: bool,
}

/// A slot of a batch/v1 CronJob.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuiltInRun {
    /// That CronJob's [`built_in_key`].
    pub key: Uid,
    pub slot: Timestamp,
}

/// How and when a Job finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct End {
    pub succeeded: bool,
    pub time: Timestamp,
    pub duration: SignedDuration,
}

#[derive(Deserialize)]
struct StoredJob {
    metadata: Metadata,
    #[serde(default)]
    status: JobStatus,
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
        let failure = status
            .holds("Failed")
            .or_else(|| status.holds("FailureTarget"));
        let failure_reason = match failure {
            Some(failure) if !failure.reason.is_empty() => {
                Some(one_line(&failure.reason, 80).into())
            }
            _ => None,
        };
        let waiting_since = if status.is_running() {
            None
        } else {
            Some(metadata.creation_timestamp)
        };
        // Anyone who can edit the Job can write the annotation, and it is kept in memory.
        let template_hash = match metadata.annotations.template_hash.as_deref() {
            Some(hash) if hash.len() <= LONGEST_HASH => Some(hash.into()),
            _ => None,
        };
        Self {
            scheduled_at: slot.unwrap_or(metadata.creation_timestamp),
            template_hash,
            overridden: metadata.annotations.overridden.is_some(),
            waiting_since,
            has_run: status.ready > 0 || status.succeeded > 0,
            failing: status.is_failing(),
            failure_reason,
            owner: owner.map(|owner| owner.uid.clone()),
            orphan: orphan_of(&metadata),
            built_in: built_in_run_of(&metadata).map(Box::new),
            answers_request: owner
                .is_some_and(|owner| requester_of(&metadata.name) == Some(&owner.name)),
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

/// What the cache files a CronJob's orphans under, in place of its UID. No UID has a slash.
pub fn namesake_key(namespace: &str, cronjob: &str) -> Uid {
    Uid(format!("{namespace}/{cronjob}").into())
}

fn orphan_of(job: &Metadata) -> Option<Orphan> {
    if job
        .owner_references
        .iter()
        .any(|owner| owner.controller == Some(true))
    {
        return None;
    }
    if let Some(name) = &job.labels.cronjob {
        return Some(Orphan {
            key: namesake_key(&job.namespace, name),
            unlabelled_at: None,
            has_our_name: slot_of(job, name).is_some() || requester_of(&job.name) == Some(name),
        });
    }
    // Version 0.1.0 and the tutorial set no label, but their annotation and name still tell.
    let scheduled_at = job.annotations.scheduled_at.as_ref()?.parse().ok()?;
    let (name, _) = job.name.rsplit_once('-')?;
    if slot_of(job, name).is_none() && requester_of(&job.name).is_none() {
        return None;
    }
    Some(Orphan {
        key: namesake_key(&job.namespace, name),
        unlabelled_at: Some(scheduled_at),
        has_our_name: true,
    })
}

/// The built-in controller names a Job after its CronJob and the minute of its slot. That still
/// tells when the CronJob has been deleted and its Jobs left.
fn built_in_run_of(job: &Metadata) -> Option<BuiltInRun> {
    let slot: Timestamp = job.annotations.built_in_slot.as_ref()?.parse().ok()?;
    let (name, minute) = job.name.rsplit_once('-')?;
    let has_other_controller = job.owner_references.iter().any(|owner| {
        owner.controller == Some(true) && (owner.api_version != "batch/v1" || owner.name != name)
    });
    if has_other_controller || minute.parse() != Ok(slot.as_second() / 60) {
        return None;
    }
    Some(BuiltInRun {
        key: built_in_key(&job.namespace, name),
        slot,
    })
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

/// `None` if it has not finished.
pub fn end_of(status: &JobStatus, created: Timestamp) -> Option<End> {
    let ending = status.ending()?;
    // Only a Job that succeeded has a completion time.
    let time = status
        .completion_time
        .or(ending.last_transition_time)
        .unwrap_or(created);
    let began = status.start_time.unwrap_or(created);
    Some(End {
        succeeded: ending.r#type == "Complete",
        time,
        duration: time.duration_since(began).max(SignedDuration::ZERO),
    })
}

impl JobFacts {
    /// We replace only what we made, or what has been given to us through its owner reference.
    pub fn is_ours_to_delete(&self) -> bool {
        self.orphan
            .as_ref()
            .is_none_or(|orphan| orphan.has_our_name)
    }

    /// Whether it has passed its `activeDeadlineSeconds`.
    pub fn is_out_of_time(&self) -> bool {
        self.failure_reason.as_deref() == Some("DeadlineExceeded")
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
        match (&self.built_in, &self.orphan) {
            // Other people's Jobs matter only while they could overlap one of ours.
            (Some(_), _) if self.end.is_some() => None,
            (Some(run), _) => Some(&run.key),
            (None, Some(orphan)) => Some(&orphan.key),
            (None, None) => self.owner.as_ref(),
        }
    }

    fn inherit(&mut self, previous: &Self) {
        // The cache's indexes hold the first copies of these.
        self.uid = previous.uid.clone();
        self.owner.clone_from(&previous.owner);
        self.has_run |= previous.has_run;
        // Pods stop running a moment before their Job ends, and that is no sign of trouble.
        if self.waiting_since.is_some() {
            self.waiting_since = Some(previous.waiting_since.unwrap_or_else(Timestamp::now));
        }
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
            orphan: None,
            built_in: None,
            answers_request: false,
            overridden: false,
            created,
            deleting: false,
            trigger: Trigger::Manual,
            slot: None,
            scheduled_at: created,
            template_hash: None,
            waiting_since: None,
            has_run: false,
            failing: false,
            failure_reason: None,
            end: None,
        }
    }
}
