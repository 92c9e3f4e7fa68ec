//! `spec.template`, and the workload that is made from it.

use super::{source::VolumeSource, types::WorkloadSpec};
use crate::{controller::owned::Child, validation::FieldError};
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use kube::core::ApiResource;
use serde_json::{Map, Value, json};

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
pub struct WorkloadTemplate {
    pub resource: ApiResource,
    pub json: Value,
}

impl WorkloadTemplate {
    pub fn read(spec: &WorkloadSpec) -> Result<Self, FieldError> {
        const KINDS: &str = "must be Deployment, DaemonSet or StatefulSet";
        let Some(raw) = &spec.template else {
            return Err(FieldError::required("spec.template", KINDS));
        };
        let Some(json) = parse_within_limits(raw.get()) else {
            let detail = "may be at most 512 KiB, and nest at most 64 levels";
            return Err(FieldError::forbidden("spec.template", detail));
        };
        let kind = json["kind"].as_str().unwrap_or_default();
        let Some(resource) = workload_kinds()
            .into_iter()
            .find(|known| known.kind == kind)
        else {
            return Err(FieldError::invalid("spec.template.kind", kind, KINDS));
        };
        if let Some(version) = json["apiVersion"].as_str()
            && version != resource.api_version
        {
            return Err(FieldError::invalid(
                "spec.template.apiVersion",
                version,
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
    pub fn into_child(mut self, name: &str, sources: &[VolumeSource], revisions: &str) -> Child {
        if !sources.is_empty()
            && let Some(pod) = self.json.pointer_mut("/spec/template")
        {
            mount(pod, sources);
            // Any change to the pods' template rolls them, so new revisions bring new pods.
            let stamp = json!({"metadata": {"annotations": {REVISION: revisions}}});
            json_patch::merge(pod, &stamp);
        }
        if let Some(Value::Object(spec)) = self.json.pointer_mut("/spec/template/spec") {
            name_account_twice(spec);
        }
        if let Some(Value::Object(annotations)) = self.json.pointer_mut("/metadata/annotations") {
            annotations.retain(|name, _| !CONTROLLERS_ANNOTATIONS.contains(&name.as_str()));
        }
        Child::of(self.resource, name, self.json)
    }
}

/// Kubernetes fills each spelling of the field from the other. Unless we set both, the one that we
/// did not set brings the account back once it is removed.
fn name_account_twice(spec: &mut Map<String, Value>) {
    const SPELLINGS: [&str; 2] = ["serviceAccountName", "serviceAccount"];
    let mut given = SPELLINGS.iter().filter_map(|it| spec.get(*it));
    let Some(account) = given.find(|it| !it.is_null() && *it != "").cloned() else {
        return;
    };
    for spelling in SPELLINGS {
        spec.insert(spelling.to_owned(), account.clone());
    }
}

fn parse_within_limits(text: &str) -> Option<Value> {
    if text.len() > MAX_TEMPLATE_BYTES {
        return None;
    }
    let json = serde_json::from_str(text).ok()?;
    if depth(&json) > MAX_TEMPLATE_DEPTH {
        return None;
    }
    Some(json)
}

fn depth(json: &Value) -> usize {
    let deepest_member = match json {
        Value::Object(fields) => fields.values().map(depth).max(),
        Value::Array(items) => items.iter().map(depth).max(),
        _ => None,
    };
    deepest_member.map_or(0, |depth| depth + 1)
}

/// Gives `pod` a volume for each source, and mounts it into every container.
fn mount(pod: &mut Value, sources: &[VolumeSource]) {
    let mounts: Vec<_> = sources
        .iter()
        .map(|s| json!({"name": s.volume_name(), "mountPath": s.mount_path, "readOnly": true}))
        .collect();
    for list in ["/spec/containers", "/spec/initContainers"] {
        if let Some(Value::Array(containers)) = pod.pointer_mut(list) {
            for container in containers {
                append(container, "volumeMounts", mounts.clone());
            }
        }
    }
    let volumes = sources.iter().map(VolumeSource::volume).collect();
    append(&mut pod["spec"], "volumes", volumes);
}

/// Leaves a value of the wrong type in place, for the API server to refuse.
fn append(object: &mut Value, list: &str, items: Vec<Value>) {
    let Value::Object(fields) = object else {
        return;
    };
    match fields.entry(list).or_insert(Value::Null) {
        Value::Array(existing) => existing.extend(items),
        absent @ Value::Null => *absent = items.into(),
        _ => {}
    }
}
