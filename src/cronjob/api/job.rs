//! The Job for one run. The controller, the dry run and `backfill` all build it here.

use super::{
    BACKFILL, CRONJOB, CronJob, OVERRIDDEN, OverrideError, Overrides, SCHEDULED_AT, TEMPLATE_HASH,
};
use crate::{
    controller::controlled_by,
    outline::Outline,
    text::{stable_digest, stable_hash},
};
use jiff::{SignedDuration, Timestamp};
use kube::Resource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A Job with a shorter time to live may finish and be deleted within an outage of the controller.
const SHORT_TTL: SignedDuration = SignedDuration::from_hours(24);

/// Why a Job exists.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Trigger {
    Schedule,
    Backfill,
    // `run-now`, or a Job that someone made with the CronJob as its controller.
    Manual,
}

/// One run to start. Its name is what makes starting it twice impossible.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub name: String,
    pub trigger: Trigger,
    pub scheduled_at: Timestamp,
}

impl Run {
    pub fn scheduled(cronjob: &str, slot: Timestamp) -> Self {
        Self {
            name: format!("{cronjob}-{}", slot.as_second()),
            trigger: Trigger::Schedule,
            scheduled_at: slot,
        }
    }

    /// The slot that this run is for. A manual run has none.
    pub fn slot(&self) -> Option<Timestamp> {
        match self.trigger {
            Trigger::Schedule | Trigger::Backfill => Some(self.scheduled_at),
            Trigger::Manual => None,
        }
    }
}

/// The CronJob that controls a Job.
#[derive(Debug, Clone, Copy)]
pub struct Owner<'a> {
    pub name: &'a str,
    pub uid: &'a str,
}

impl Owner<'_> {
    /// The name of the Job that answers one value of `run-now`; as long as a scheduled Job's.
    pub fn manual_job(self, request: &str) -> String {
        format!(
            "{}-m{:09x}",
            self.name,
            stable_hash([self.uid, request]) >> 28
        )
    }
}

/// The name of the CronJob, if `job` is a name that [`Owner::manual_job`] could have made.
pub fn requester_of(job: &str) -> Option<&str> {
    let (cronjob, hash) = job.rsplit_once("-m")?;
    if hash.len() == 9 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        Some(cronjob)
    } else {
        None
    }
}

/// The slot, if `job` is a name that [`Run::scheduled`] could have made for `cronjob`.
pub fn slot_in_name(cronjob: &str, job: &str) -> Option<Timestamp> {
    let second = job.strip_prefix(cronjob)?.strip_prefix('-')?;
    Timestamp::from_second(second.parse().ok()?).ok()
}

/// The API server writes equal templates as equal text, so this changes only when the template does.
pub fn template_hash(template: Option<&str>) -> String {
    stable_digest(template)
}

/// Whether Kubernetes deletes the Jobs of this template soon after they finish.
pub fn is_short_lived(template: &str) -> bool {
    #[derive(Deserialize)]
    struct Template {
        spec: Spec,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Spec {
        ttl_seconds_after_finished: Option<i64>,
    }
    // The API server makes no Job of a template that cannot be read.
    let Ok(Template { spec }) = serde_json::from_str(template) else {
        return false;
    };
    spec.ttl_seconds_after_finished
        .is_some_and(|seconds| seconds < SHORT_TTL.as_secs())
}

/// Who creates a Job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Creator {
    Controller,
    /// Where owner references are enforced, blocking the owner's deletion takes a right to its
    /// finalizers, which the `edit` role lacks.
    User,
}

/// The Job for `run`, as JSON.
pub fn manifest(owner: Owner<'_>, template: Option<&str>, run: &Run, creator: Creator) -> String {
    outline(owner, template, run, creator).to_string()
}

/// Like [`manifest`], for a manual run with `overrides`.
pub fn manifest_with(
    owner: Owner<'_>,
    template: Option<&str>,
    run: &Run,
    overrides: &Overrides,
) -> Result<String, OverrideError> {
    let mut job = outline(owner, template, run, Creator::Controller);
    overrides.apply(&mut job)?;
    job.set(&["metadata", "annotations", OVERRIDDEN], "true");
    Ok(job.to_string())
}

fn outline<'a>(
    owner: Owner<'_>,
    template: Option<&'a str>,
    run: &Run,
    creator: Creator,
) -> Outline<'a> {
    let mut job = from_template::<CronJob>(&run.name, owner, template, creator);
    let slot = run.scheduled_at.to_string();
    // The API server gives a Job with no labels those of its pods, and our own would stop that.
    if job
        .at(&["metadata", "labels"])
        .is_some_and(Outline::is_empty)
        && let Some(of_pods) = job.at(&["spec", "template", "metadata", "labels"]).cloned()
    {
        job.put(&["metadata", "labels"], of_pods);
    }
    job.set(&["metadata", "labels", CRONJOB], owner.name);
    job.set(&["metadata", "annotations", SCHEDULED_AT], &*slot);
    job.set(
        &["metadata", "annotations", TEMPLATE_HASH],
        template_hash(template),
    );
    job.set(
        &["spec", "template", "metadata", "labels", CRONJOB],
        owner.name,
    );
    job.set(
        &["spec", "template", "metadata", "annotations", SCHEDULED_AT],
        slot,
    );
    if run.trigger == Trigger::Backfill {
        job.set(&["metadata", "annotations", BACKFILL], "true");
    }
    job
}

/// What the Jobs of both kinds of CronJob have in common. Only labels and annotations are taken
/// from the template's metadata.
pub fn from_template<'a, Kind: Resource<DynamicType = ()>>(
    name: &str,
    owner: Owner<'_>,
    template: Option<&'a str>,
    creator: Creator,
) -> Outline<'a> {
    let mut owners = controlled_by::<Kind>(owner.name, owner.uid);
    if creator == Creator::User
        && let Some(reference) = owners[0].as_object_mut()
    {
        reference.remove("blockOwnerDeletion");
    }
    // With no template, the API server refuses the Job and says what it lacks.
    let mut template = Outline::of(template.unwrap_or("null"));
    let mut job = Outline::default();
    job.set(&["apiVersion"], "batch/v1");
    job.set(&["kind"], "Job");
    job.set(&["metadata", "name"], name);
    job.set(&["metadata", "ownerReferences"], owners);
    for path in [
        &["metadata", "labels"][..],
        &["metadata", "annotations"],
        &["spec"],
    ] {
        job.put(path, template.take(path));
    }
    job
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn a_job_with_no_labels_of_its_own_still_gets_those_of_its_pods() {
        for (own, expected) in [
            (Value::Null, json!({CRONJOB: "c", "app": "pod"})),
            (json!({}), json!({CRONJOB: "c", "app": "pod"})),
            (json!({"team": "a"}), json!({CRONJOB: "c", "team": "a"})),
        ] {
            let pod = json!({"metadata": {"labels": {"app": "pod"}}});
            let template =
                json!({"metadata": {"labels": own}, "spec": {"template": pod}}).to_string();
            let run = Run::scheduled("c", Timestamp::UNIX_EPOCH);
            let owner = Owner {
                name: "c",
                uid: "u",
            };
            let job = manifest(owner, Some(&template), &run, Creator::Controller);
            let job: Value = serde_json::from_str(&job).unwrap();
            assert_eq!(job["metadata"]["labels"], expected);
            assert_eq!(
                job["spec"]["template"]["metadata"]["labels"],
                json!({CRONJOB: "c", "app": "pod"})
            );
        }
    }
}
