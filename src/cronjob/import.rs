//! From a batch/v1 CronJob to ours. Pure.

use super::{admit::offline::Flavour, api::REPLACES, built_in::move_zone_prefix};
use serde_json::{Map, Value, json};

/// The metadata that a user writes. The API server adds the rest.
const AUTHORED: [&str; 5] = ["name", "generateName", "namespace", "labels", "annotations"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// What Helm, Argo CD and Flux put on an object that they own. On a copy, it would have them
/// prune the copy, or keep another tool from taking it.
const OWNERSHIP_MARKS: [&str; 10] = [
    "meta.helm.sh/release-name",
    "meta.helm.sh/release-namespace",
    "helm.sh/chart",
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/instance",
    "kustomize.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/namespace",
    "helm.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/namespace",
];

/// Our CronJob that runs as `built_in` does, and takes over from it.
pub fn cronjob(mut built_in: Value) -> Value {
    let mut spec = built_in["spec"].take();
    if let Some(spec) = spec.as_object_mut() {
        spell_out_policy(spec);
        move_zone_prefix(spec);
    }
    json!({
        "apiVersion": Flavour::Ours.api_version(),
        "kind": "CronJob",
        "metadata": metadata_of(&built_in),
        "spec": spec,
    })
}

/// The kustomize patch that does to our CronJob what `patch` did to the built-in one.
pub fn patch(mut patch: Value) -> Value {
    patch["apiVersion"] = Flavour::Ours.api_version().into();
    patch
}

fn metadata_of(object: &Value) -> Map<String, Value> {
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    let is_live = metadata.contains_key("uid") || metadata.contains_key("resourceVersion");
    for field in ["labels", "annotations"] {
        if let Some(Value::Object(entries)) = metadata.get_mut(field) {
            entries.remove(LAST_APPLIED);
            if is_live {
                entries.retain(|key, value| !is_ownership_mark(key, value));
            }
        }
    }
    if let Some(name) = metadata
        .get("name")
        .filter(|name| name.is_string())
        .cloned()
    {
        let annotations = metadata.entry("annotations").or_insert(Value::Null);
        if annotations.is_null() || annotations.is_object() {
            annotations[REPLACES] = name;
        }
    }
    metadata.retain(|field, value| AUTHORED.contains(&field.as_str()) && *value != json!({}));
    metadata
}

fn is_ownership_mark(key: &str, value: &Value) -> bool {
    match key {
        "app.kubernetes.io/managed-by" | "heritage" => value == "Helm",
        // Before version 3, Argo CD tracks what it owns by this label alone.
        "app.kubernetes.io/instance" => true,
        _ => OWNERSHIP_MARKS.contains(&key),
    }
}

/// An unset policy means `Allow` to batch/v1 and `Forbid` to us, so it must be written down.
fn spell_out_policy(spec: &mut Map<String, Value>) {
    let policy = spec.get("concurrencyPolicy").unwrap_or(&Value::Null);
    if policy.is_null() || policy == "" {
        spec.insert("concurrencyPolicy".into(), "Allow".into());
    }
}
