//! `spec.template`, and the workload that is made from it.

use super::{mounted::Mounted, types::WorkloadSpec};
use crate::{controller::owned::Child, validation::FieldError};
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use kube::core::ApiResource;
use serde_json::{Value, json};

/// On a source, the generation at which its data last changed. On the pods, a list of them all.
pub const REVISION: &str = "apps.tutorial.kubebuilder.io/data-revision";
const MAX_TEMPLATE_BYTES: usize = 512 << 10;
const MAX_TEMPLATE_DEPTH: usize = 64;
/// A template copied from a live object has these. Applying them would fight their controllers.
const CONTROLLERS_ANNOTATIONS: [&str; 2] = [
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];

pub fn workload_kinds() -> [ApiResource; 3] {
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
        let json = Some(text)
            .filter(|text| text.len() <= MAX_TEMPLATE_BYTES)
            .and_then(|text| serde_json::from_str(text).ok());
        let json: Value = json
            .filter(|json| depth(json) <= MAX_TEMPLATE_DEPTH)
            .ok_or_else(|| {
                FieldError::forbidden(
                    "spec.template",
                    "may be at most 512 KiB, and nest at most 64 levels",
                )
            })?;
        let kind = json["kind"].as_str().unwrap_or_default();
        let resource = workload_kinds()
            .into_iter()
            .find(|resource| resource.kind == kind);
        let resource =
            resource.ok_or_else(|| FieldError::invalid("spec.template.kind", kind, KINDS))?;
        if let Some(other) = json["apiVersion"]
            .as_str()
            .filter(|version| *version != resource.api_version)
        {
            return Err(FieldError::invalid(
                "spec.template.apiVersion",
                other,
                "must be \"apps/v1\"",
            ));
        }
        if json["spec"]["template"]["spec"]["containers"]
            .as_array()
            .is_none_or(Vec::is_empty)
        {
            return Err(FieldError::required(
                "spec.template.spec.template.spec.containers",
                "a workload needs at least one container",
            ));
        }
        Ok(Self { resource, json })
    }

    /// The workload, with `sources` mounted into every container.
    pub fn into_child(mut self, name: &str, sources: &[Mounted], revisions: &str) -> Child {
        if let Some(pod) = self
            .json
            .pointer_mut("/spec/template")
            .filter(|_| !sources.is_empty())
        {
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
            append(
                &mut pod["spec"],
                "volumes",
                sources.iter().map(Mounted::volume).collect(),
            );
            json_patch::merge(
                pod,
                &json!({"metadata": {"annotations": {REVISION: revisions}}}),
            );
        }
        if let Some(Value::Object(annotations)) = self.json.pointer_mut("/metadata/annotations") {
            annotations.retain(|name, _| !CONTROLLERS_ANNOTATIONS.contains(&name.as_str()));
        }
        Child::of(self.resource, name, self.json)
    }
}

fn depth(json: &Value) -> usize {
    let members = json
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain(json.as_array().into_iter().flatten());
    members.map(|member| depth(member) + 1).max().unwrap_or(0)
}

/// Leaves a value of the wrong type in place, for the API server to refuse.
fn append(object: &mut Value, list: &str, items: Vec<Value>) {
    match object
        .as_object_mut()
        .map(|object| object.entry(list).or_insert(Value::Null))
    {
        Some(Value::Array(existing)) => existing.extend(items),
        Some(absent @ Value::Null) => *absent = items.into(),
        _ => {}
    }
}
