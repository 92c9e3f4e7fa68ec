//! The Workload's spec and status. The doc comments here are what `kubectl explain` shows.

use crate::{crd, validation::Capped};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

pub type Data = BTreeMap<String, String>;

/// A workload and the files that it needs.
#[derive(CustomResource, Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "apps.tutorial.kubebuilder.io",
    version = "v1",
    kind = "Workload",
    doc = "Workload runs a Deployment, DaemonSet or StatefulSet with Secrets and ConfigMaps mounted into it.",
    namespaced,
    status = "WorkloadStatus",
    printcolumn = r#"{"name": "Kind", "type": "string", "jsonPath": ".spec.template.kind"}"#,
    printcolumn = r#"{"name": "Ready", "type": "boolean", "jsonPath": ".status.ready"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("required" = ["template"]))]
pub struct WorkloadSpec {
    /// A whole apps/v1 Deployment, DaemonSet or StatefulSet. It takes this object's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "crd::any_object")]
    pub template: Option<Box<RawValue>>,
    /// Up to 100 Secrets to create and mount into every container.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<SecretEntry>")]
    pub secrets: Capped<SecretEntry>,
    /// Up to 100 ConfigMaps to create and mount into every container.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<ConfigMapEntry>")]
    pub config_maps: Capped<ConfigMapEntry>,
}

/// One Secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecretEntry {
    /// The Secret's name.
    pub name: String,
    /// Values in base64.
    pub data: Option<Data>,
    /// Values as text. They override keys of the same name in data.
    pub string_data: Option<Data>,
    /// Where to mount it. Defaults to /etc/secrets/NAME.
    pub mount_path: Option<String>,
}

/// One ConfigMap.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMapEntry {
    /// The ConfigMap's name.
    pub name: String,
    /// Values as text.
    pub data: Option<Data>,
    /// Where to mount it. Defaults to /etc/config/NAME.
    pub mount_path: Option<String>,
}

/// How the rollout stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadStatus {
    /// Whether every child exists and the workload has rolled out.
    pub ready: Option<bool>,
    /// The generation of the spec that this status describes.
    pub observed_generation: Option<i64>,
    /// Ready, Degraded and Stalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "crd::conditions")]
    pub conditions: Vec<Condition>,
}
