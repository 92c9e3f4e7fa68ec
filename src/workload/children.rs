//! The children and the status of a Workload.
//!
//! Pods roll when data changes because their template lists each source's revision: the
//! Workload's generation when that data last changed. Unlike a hash, it says nothing of the data.

use super::{
    Workload, Workloads,
    mounted::Mounted,
    template::{REVISION, Template, workload_kinds},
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
    observed.child(
        &Template::read(&workload.spec).ok()?.resource.kind,
        &workload.name_any(),
    )
}

/// `settled` is what the pods list, if this generation was already carried out in full.
fn revision(
    source: &Mounted,
    generation: i64,
    settled: Option<&str>,
    observed: &Observed<'_>,
) -> String {
    let live = observed
        .child(source.kind.into(), &source.name)
        .map(Object::json);
    let unchanged = live.filter(|live| {
        live["metadata"]["annotations"][KEYS] == source.keys_digest()
            && source
                .data
                .iter()
                .all(|(key, value)| live["data"][key] == *value)
    });
    let stamped = unchanged.and_then(|live| live["metadata"]["annotations"][REVISION].as_str());
    // With the spec unchanged, any difference is drift, and repairing it needs no new pods.
    let prefix = source.volume_name() + "=";
    let listed =
        settled.and_then(|list| list.split(',').find_map(|item| item.strip_prefix(&prefix)));
    stamped
        .or(listed)
        .map_or_else(|| generation.to_string(), str::to_owned)
}

impl Reconcile for Workloads {
    type Kind = Workload;
    type Status = WorkloadStatus;

    fn child_kinds(&self) -> Vec<ApiResource> {
        [
            ApiResource::erase::<Secret>(&()),
            ApiResource::erase::<ConfigMap>(&()),
        ]
        .into_iter()
        .chain(workload_kinds())
        .collect()
    }

    fn children(&self, workload: &Workload, observed: &Observed<'_>) -> Result<Vec<Child>, String> {
        let mut verdict = Verdict::default();
        let sources = Mounted::all(&workload.spec, &mut verdict);
        let template = verdict
            .errors
            .pop()
            .map_or_else(|| Template::read(&workload.spec), Err)
            .map_err(|error| error.to_string())?;

        let generation = workload.metadata.generation;
        let conditions = observed.conditions.previous;
        let carried_out = conditions.iter().any(|c| {
            c.type_ == "Degraded" && c.status == "False" && c.observed_generation == generation
        });
        let settled = live_workload(workload, observed)
            .filter(|_| carried_out)
            .and_then(|live| {
                live.json()["spec"]["template"]["metadata"]["annotations"][REVISION].as_str()
            });
        let (mut children, mut revisions) = (Vec::new(), Vec::new());
        for source in &sources {
            let revision = revision(source, generation.unwrap_or_default(), settled, observed);
            revisions.push(format!("{}={revision}", source.volume_name()));
            children.push(source.child(json!({REVISION: revision, KEYS: source.keys_digest()})));
        }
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
}
