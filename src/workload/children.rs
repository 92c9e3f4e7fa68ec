//! The children and the status of a Workload.
//!
//! Pods roll when data changes because their template lists each source's revision: the
//! Workload's generation when that data last changed. Unlike a hash, it says nothing of the data.

use super::{
    Workload, Workloads,
    mounted::Mounted,
    types::{Data, WorkloadSpec, WorkloadStatus},
};
use crate::{
    admission::{FieldError, Verdict},
    runtime::owned::{Child, Object, Observed, Reconcile},
};
use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment, StatefulSet},
    core::v1::{ConfigMap, Secret},
};
use kube::{ResourceExt, core::ApiResource};
use serde::Deserialize;
use serde_json::{Value, json};

const REVISION: &str = "apps.tutorial.kubebuilder.io/data-revision";
const MAX_TEMPLATE_BYTES: usize = 512 << 10;

fn workload_kinds() -> [ApiResource; 3] {
    [
        ApiResource::erase::<Deployment>(&()),
        ApiResource::erase::<DaemonSet>(&()),
        ApiResource::erase::<StatefulSet>(&()),
    ]
}

/// `spec.template`, known to be of a kind that we run.
pub struct Template {
    pub resource: ApiResource,
    pub json: Value,
}

impl Template {
    pub fn read(spec: &WorkloadSpec) -> Result<Self, FieldError> {
        const KINDS: &str = "must be Deployment, DaemonSet or StatefulSet";
        let text = spec
            .template
            .as_ref()
            .ok_or_else(|| FieldError::required("spec.template", KINDS))?
            .get();
        let json = (text.len() <= MAX_TEMPLATE_BYTES)
            .then(|| serde_json::from_str::<Value>(text).ok())
            .flatten();
        let json = json.ok_or_else(|| {
            FieldError::forbidden(
                "spec.template",
                "may be at most 512 KiB, and nest at most 128 levels",
            )
        })?;
        let kind = json["kind"].as_str().unwrap_or_default();
        let resource = workload_kinds().into_iter().find(|resource| resource.kind == kind);
        let resource =
            resource.ok_or_else(|| FieldError::invalid("spec.template.kind", kind, KINDS))?;
        if let Some(other) =
            json["apiVersion"].as_str().filter(|version| *version != resource.api_version)
        {
            return Err(FieldError::invalid(
                "spec.template.apiVersion",
                other,
                "must be \"apps/v1\"",
            ));
        }
        if json["spec"]["template"]["spec"]["containers"].as_array().is_none_or(Vec::is_empty) {
            return Err(FieldError::required(
                "spec.template.spec.template.spec.containers",
                "a workload needs at least one container",
            ));
        }
        Ok(Self { resource, json })
    }

    /// The workload, with `sources` mounted into every container.
    pub fn into_child(mut self, name: &str, sources: &[Mounted], revisions: &str) -> Child {
        if let Some(pod) = self.json.pointer_mut("/spec/template").filter(|_| !sources.is_empty()) {
            let mounts: Vec<_> = sources
                .iter()
                .map(|s| json!({"name": s.volume_name(), "mountPath": s.path, "readOnly": true}))
                .collect();
            for list in ["/spec/containers", "/spec/initContainers"] {
                let containers = pod.pointer_mut(list).and_then(Value::as_array_mut);
                containers
                    .into_iter()
                    .flatten()
                    .for_each(|container| append(container, "volumeMounts", mounts.clone()));
            }
            append(&mut pod["spec"], "volumes", sources.iter().map(Mounted::volume).collect());
            json_patch::merge(pod, &json!({"metadata": {"annotations": {REVISION: revisions}}}));
        }
        Child::of(self.resource, name, self.json)
    }
}

/// Leaves a value of the wrong type in place, for the API server to refuse.
fn append(object: &mut Value, list: &str, items: Vec<Value>) {
    match object.as_object_mut().map(|object| object.entry(list).or_insert(Value::Null)) {
        Some(Value::Array(existing)) => existing.extend(items),
        Some(absent @ Value::Null) => *absent = items.into(),
        _ => {}
    }
}

fn live_workload<'a>(workload: &Workload, observed: &'a Observed<'_>) -> Option<&'a Object> {
    observed.child(&Template::read(&workload.spec).ok()?.resource.kind, &workload.name_any())
}

/// `settled` is what the pods list, if this generation was already carried out in full.
fn revision(
    source: &Mounted,
    generation: i64,
    settled: Option<&str>,
    observed: &Observed<'_>,
) -> String {
    let live = observed.child(source.kind.into(), &source.name).map(Object::json);
    let unchanged =
        live.filter(|live| Data::deserialize(&live["data"]).unwrap_or_default() == source.data);
    let stamped = unchanged.and_then(|live| live["metadata"]["annotations"][REVISION].as_str());
    // With the spec unchanged, any difference is drift, and repairing it needs no new pods.
    let prefix = source.volume_name() + "=";
    let listed =
        settled.and_then(|list| list.split(',').find_map(|item| item.strip_prefix(&prefix)));
    stamped.or(listed).map_or_else(|| generation.to_string(), str::to_owned)
}

impl Reconcile for Workloads {
    type Kind = Workload;
    type Status = WorkloadStatus;

    fn child_kinds(&self) -> Vec<ApiResource> {
        [ApiResource::erase::<Secret>(&()), ApiResource::erase::<ConfigMap>(&())]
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
        let settled = live_workload(workload, observed).filter(|_| carried_out).and_then(|live| {
            live.json()["spec"]["template"]["metadata"]["annotations"][REVISION].as_str()
        });
        let (mut children, mut revisions) = (Vec::new(), Vec::new());
        for source in &sources {
            let revision = revision(source, generation.unwrap_or_default(), settled, observed);
            revisions.push(format!("{}={revision}", source.volume_name()));
            children.push(source.child(json!({REVISION: revision})));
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
