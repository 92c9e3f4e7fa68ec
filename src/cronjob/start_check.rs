//! The check of a CronJob's template: its Job, and the pod that the Job controller would make.

use super::api::job::{self, Owner, Run};
use crate::{
    client::Collection,
    pod::{
        check::{NO_UID, ParentTrial, PodTrial, StartCheck},
        state::JOB_CONTROLLER,
    },
    schedule::whole_second,
};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use serde_json::Value;

const JOB_FIELD: &str = "spec.jobTemplate";
const POD_FIELD: &str = "spec.jobTemplate.spec.template";

/// The very Job that the controller would create for a slot at `now`.
pub fn next_job(owner: Owner<'_>, template: Option<&str>, now: Timestamp) -> Value {
    job::manifest(
        owner,
        template,
        &Run::scheduled(owner.name, whole_second(now)),
    )
}

pub fn of_job(job: &Value, namespace: &str, with_pod: bool) -> StartCheck {
    let mut check = StartCheck {
        namespace: namespace.to_owned(),
        parent: ParentTrial::new(Collection::of::<Job>(Some(namespace)), job, JOB_FIELD),
        pod: None,
    };
    // The pods of a Job that another controller manages may be made in another cluster.
    let manager = job["spec"]["managedBy"].as_str();
    if with_pod && manager.is_none_or(|name| name == JOB_CONTROLLER) {
        let name = job["metadata"]["name"].as_str().unwrap_or_default();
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
