//! The check of a CronJob's template: its Job, and the pod that the Job controller would make.

use super::{
    admit::offline::Flavour,
    api::job::{self, Creator, Owner, Run},
};
use crate::{
    admission::AdmittedMeta,
    client::Collection,
    outline::Outline,
    pod::{
        check::{NO_UID, ParentTrial, PodTrial, StartCheck},
        state::JOB_CONTROLLER,
    },
    schedule::whole_second,
    validation::Rule,
};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::{CronJob as BuiltInCronJob, Job};
use serde_json::Value;

const BUILT_IN_SCHEDULED_AT: &str = "batch.kubernetes.io/cronjob-scheduled-timestamp";
const JOB_FIELD: &str = "spec.jobTemplate";
const POD_FIELD: &str = "spec.jobTemplate.spec.template";

/// The very Job that the controller would create for a slot at `now`.
pub fn next_job(
    owner: Owner<'_>,
    template: Option<&str>,
    now: Timestamp,
    creator: Creator,
) -> String {
    let run = Run::scheduled(owner.name, whole_second(now));
    job::manifest(owner, template, &run, creator)
}

/// Like [`next_job`], for a CronJob of either kind.
pub fn next_job_of(
    flavour: Flavour,
    owner: Owner<'_>,
    template: Option<&str>,
    now: Timestamp,
    creator: Creator,
) -> String {
    match flavour {
        Flavour::Ours => next_job(owner, template, now, creator),
        Flavour::BuiltIn => next_built_in_job(owner, template, now),
    }
}

/// The Job that the built-in controller would create for a slot at `now`.
fn next_built_in_job(owner: Owner<'_>, template: Option<&str>, now: Timestamp) -> String {
    let name = format!("{}-{}", owner.name, now.as_second() / 60);
    let mut job = job::from_template::<BuiltInCronJob>(&name, owner, template, Creator::User);
    job.set(
        &["metadata", "annotations", BUILT_IN_SCHEDULED_AT],
        whole_second(now).to_string(),
    );
    job.to_string()
}

/// The check of a CronJob of either kind, for a user to run. It must have passed the local rules.
pub fn for_user(flavour: Flavour, cronjob: &Value, namespace: &str, now: Timestamp) -> StartCheck {
    let metadata = cronjob["metadata"].to_string();
    let metadata: AdmittedMeta<'_> = serde_json::from_str(&metadata).unwrap_or_default();
    let owner = Owner {
        name: &metadata.effective_name(),
        uid: metadata
            .uid
            .as_deref()
            .filter(|uid| !uid.is_empty())
            .unwrap_or(NO_UID),
    };
    let template = cronjob["spec"]["jobTemplate"].to_string();
    let job = next_job_of(flavour, owner, Some(&template), now, Creator::User);
    let with_pod = !metadata.ignored().contains(Rule::PodStart);
    of_job(&job, namespace, with_pod)
}

pub fn of_job(job: &str, namespace: &str, with_pod: bool) -> StartCheck {
    let mut check = StartCheck {
        namespace: namespace.to_owned(),
        parent: ParentTrial::new(Collection::of::<Job>(Some(namespace)), job, JOB_FIELD),
        pod: None,
    };
    // The pods of a Job that another controller manages may be made in another cluster.
    let mut outline = Outline::of(job);
    let manager = outline.take_text(&["spec", "managedBy"]);
    if with_pod && manager.is_none_or(|name| name == JOB_CONTROLLER) {
        let name = &*outline.take_text(&["metadata", "name"]).unwrap_or_default();
        let labels = [
            ("batch.kubernetes.io/job-name", name),
            ("job-name", name),
            ("batch.kubernetes.io/controller-uid", NO_UID),
            ("controller-uid", NO_UID),
        ];
        check.pod = Some(PodTrial::of(job, &labels, POD_FIELD));
    }
    check
}
