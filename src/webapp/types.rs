//! The WebApp's spec and status. The doc comments here are what `kubectl explain` shows.

use crate::crd;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const DEFAULT_REPLICAS: i32 = 1;
pub const DEFAULT_PORT: i32 = 80;

/// What to run, and how to reach it.
#[derive(CustomResource, Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "apps.tutorial.kubebuilder.io",
    version = "v1",
    kind = "WebApp",
    doc = "WebApp runs an image as a Deployment, optionally behind a Service and an Ingress.",
    namespaced,
    status = "WebAppStatus",
    scale(
        spec_replicas_path = ".spec.replicas",
        status_replicas_path = ".status.replicas",
        label_selector_path = ".status.selector"
    ),
    printcolumn = r#"{"name": "Image", "type": "string", "jsonPath": ".spec.image"}"#,
    printcolumn = r#"{"name": "Replicas", "type": "integer", "jsonPath": ".spec.replicas"}"#,
    printcolumn = r#"{"name": "Ready", "type": "integer", "jsonPath": ".status.readyReplicas"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct WebAppSpec {
    /// The container image.
    #[schemars(required)]
    pub image: Option<String>,
    /// How many pods to run. Defaults to 1.
    pub replicas: Option<i32>,
    /// The port that the container listens on, also given to it as PORT. Defaults to 80.
    pub port: Option<i32>,
    /// Creates a Service of the same name.
    pub enable_service: Option<bool>,
    /// Creates an Ingress of the same name. Needs enableService.
    pub enable_ingress: Option<bool>,
    /// The Ingress's host name. Any host when absent.
    pub host: Option<String>,
    /// The Ingress's class. The cluster's default when absent.
    pub ingress_class_name: Option<String>,
}

/// How the rollout stands.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebAppStatus {
    /// How many pods exist.
    pub replicas: Option<i64>,
    /// How many pods are ready.
    pub ready_replicas: Option<i64>,
    /// The label selector of the pods, for autoscalers.
    pub selector: Option<String>,
    /// The generation of the spec that this status describes.
    pub observed_generation: Option<i64>,
    /// Ready, Degraded and Stalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "crd::conditions")]
    pub conditions: Vec<Condition>,
}
