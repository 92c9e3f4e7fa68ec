//! The WebApp's spec and status. The doc comments here are what `kubectl explain` shows.

use crate::{crd, validation::Capped};
use k8s_openapi::{
    api::core::v1::{EnvVar, LocalObjectReference, ResourceRequirements, SecurityContext},
    apimachinery::pkg::apis::meta::v1::Condition,
};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    /// Replaces the image's entrypoint.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Option<Vec<String>>")]
    pub command: Capped<String>,
    /// Replaces the image's arguments.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Option<Vec<String>>")]
    pub args: Capped<String>,
    /// The container's variables, other than PORT. Viewers can read them, so take secrets from a
    /// secretKeyRef.
    // Kubernetes' own types stay JSON, so they reach the Deployment as they were written.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(schema_with = "crd::embedded::<Vec<EnvVar>>")]
    pub env: Capped<Value>,
    /// The container's requests and limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "crd::embedded::<ResourceRequirements>")]
    pub resources: Option<Value>,
    /// The container's security context.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "crd::embedded::<SecurityContext>")]
    pub security_context: Option<Value>,
    /// The Secrets with which to pull the image.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(schema_with = "crd::embedded::<Vec<LocalObjectReference>>")]
    pub image_pull_secrets: Capped<Value>,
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
