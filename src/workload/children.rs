//! The children and the status of a Workload.
//!
//! Pods roll when data changes because their template lists each source's revision: the
//! Workload's generation when that data last changed. Unlike a hash, it says nothing of the data.

use super::{
    Workload, Workloads,
    source::VolumeSource,
    template::{REVISION, WorkloadTemplate, workload_kinds},
    types::WorkloadStatus,
};
use crate::{
    controller::owned::{Child, Object, Observed, Reconcile},
    validation::Verdict,
};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{ResourceExt, core::ApiResource};
use serde_json::json;

/// A digest of the keys that we set, which tells a key removed from the spec from one added by hand.
const KEYS: &str = "apps.tutorial.kubebuilder.io/data-keys";

fn live_workload<'a>(workload: &Workload, observed: &'a Observed<'_>) -> Option<&'a Object> {
    let template = WorkloadTemplate::read(&workload.spec).ok()?;
    observed.find(&template.resource, &workload.name_any())
}

/// The revisions that the pods list, if this generation was already carried out in full.
fn settled_revisions<'a>(workload: &Workload, observed: &'a Observed<'_>) -> Option<&'a str> {
    if !observed.is_generation_applied() {
        return None;
    }
    let live = live_workload(workload, observed)?;
    live.json()["spec"]["template"]["metadata"]["annotations"][REVISION].as_str()
}

/// The generation at which the data of `source` last changed.
fn revision(
    source: &VolumeSource,
    generation: i64,
    settled: Option<&str>,
    observed: &Observed<'_>,
) -> String {
    // The live object already holds this data, so the revision on it still stands.
    if let Some(live) = source.live(observed)
        && holds_data(live, source)
        && let Some(stamped) = live.json()["metadata"]["annotations"][REVISION].as_str()
    {
        return stamped.to_owned();
    }
    // With the spec unchanged, any difference is drift, and repairing it needs no new pods.
    let prefix = source.volume_name() + "=";
    if let Some(list) = settled
        && let Some(listed) = list.split(',').find_map(|item| item.strip_prefix(&prefix))
    {
        return listed.to_owned();
    }
    generation.to_string()
}

fn holds_data(live: &Object, source: &VolumeSource) -> bool {
    let live = live.json();
    let same_keys = live["metadata"]["annotations"][KEYS] == source.keys_digest();
    same_keys
        && source
            .data
            .iter()
            .all(|(key, value)| live["data"][key] == *value)
}

impl Reconcile for Workloads {
    type Kind = Workload;
    type Status = WorkloadStatus;

    fn child_kinds(&self) -> Vec<ApiResource> {
        let mut kinds = vec![
            ApiResource::erase::<Secret>(&()),
            ApiResource::erase::<ConfigMap>(&()),
        ];
        kinds.extend(workload_kinds());
        kinds
    }

    fn children(&self, workload: &Workload, observed: &Observed<'_>) -> Result<Vec<Child>, String> {
        let mut verdict = Verdict::default();
        let sources = VolumeSource::all(&workload.spec, &mut verdict);
        if let Some(error) = verdict.errors().last() {
            return Err(error.to_string());
        }
        let template = WorkloadTemplate::read(&workload.spec).map_err(|error| error.to_string())?;

        let generation = workload.metadata.generation.unwrap_or_default();
        let settled = settled_revisions(workload, observed);
        let mut children = Vec::new();
        let mut revisions = Vec::new();
        for source in &sources {
            let revision = revision(source, generation, settled, observed);
            revisions.push(format!("{}={revision}", source.volume_name()));
            children.push(source.child(json!({REVISION: revision, KEYS: source.keys_digest()})));
        }
        // Children are applied in order, so the pods roll only once their data is in place.
        children.push(template.into_child(&workload.name_any(), &sources, &revisions.join(",")));
        Ok(children)
    }

    fn status(&self, workload: &Workload, observed: &Observed<'_>) -> WorkloadStatus {
        let conditions = observed.readiness(live_workload(workload, observed));
        let ready = conditions
            .iter()
            .any(|condition| condition.type_ == "Ready" && condition.status == "True");
        WorkloadStatus {
            ready: Some(ready),
            observed_generation: workload.metadata.generation,
            conditions,
        }
    }

    fn status_of_unreadable(&self, _: &str, observed: &Observed<'_>) -> Option<WorkloadStatus> {
        Some(WorkloadStatus {
            ready: Some(false),
            observed_generation: observed.conditions.generation,
            conditions: observed.readiness(None),
        })
    }
}
