//! The children and the status of a WebApp.

use super::{
    WebApp, WebApps,
    types::{DEFAULT_PORT, DEFAULT_REPLICAS, WebAppSpec, WebAppStatus},
};
use crate::controller::owned::{Child, Observed, Reconcile};
use k8s_openapi::api::{apps::v1::Deployment, core::v1::Service, networking::v1::Ingress};
use kube::{ResourceExt, core::ApiResource};
use serde_json::json;

const POD_LABEL: &str = "apps.tutorial.kubebuilder.io/webapp";

pub fn deployment(name: &str, spec: &WebAppSpec) -> Child {
    let port = spec.port.unwrap_or(DEFAULT_PORT);
    let container = json!({
        "name": "app",
        "image": spec.image,
        "ports": [{"name": "http", "containerPort": port}],
        "env": [{"name": "PORT", "value": port.to_string()}],
        "readinessProbe": {"tcpSocket": {"port": "http"}},
    });
    let spec = json!({
        "replicas": spec.replicas.unwrap_or(DEFAULT_REPLICAS),
        "selector": {"matchLabels": {POD_LABEL: name}},
        "template": {"metadata": {"labels": {POD_LABEL: name}}, "spec": {"containers": [container]}},
    });
    Child::new::<Deployment>(name, json!({"spec": spec}))
}

pub fn service(name: &str, spec: &WebAppSpec) -> Option<Child> {
    let port =
        json!({"name": "http", "port": spec.port.unwrap_or(DEFAULT_PORT), "targetPort": "http"});
    let service = json!({"spec": {"selector": {POD_LABEL: name}, "ports": [port]}});
    spec.enable_service?
        .then(|| Child::new::<Service>(name, service))
}

pub fn ingress(name: &str, spec: &WebAppSpec) -> Option<Child> {
    let backend =
        json!({"service": {"name": name, "port": {"number": spec.port.unwrap_or(DEFAULT_PORT)}}});
    let mut rule =
        json!({"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}});
    if let Some(host) = spec.host.as_deref().filter(|host| !host.is_empty()) {
        rule["host"] = host.into();
    }
    let mut ingress = json!({"spec": {"rules": [rule]}});
    if let Some(class) = &spec.ingress_class_name {
        ingress["spec"]["ingressClassName"] = json!(class);
    }
    spec.enable_ingress?
        .then(|| Child::new::<Ingress>(name, ingress))
}

impl Reconcile for WebApps {
    type Kind = WebApp;
    type Status = WebAppStatus;

    fn child_kinds(&self) -> Vec<ApiResource> {
        vec![
            ApiResource::erase::<Deployment>(&()),
            ApiResource::erase::<Service>(&()),
            ApiResource::erase::<Ingress>(&()),
        ]
    }

    fn children(&self, app: &WebApp, _: &Observed<'_>) -> Result<Vec<Child>, String> {
        let (name, spec) = (&app.name_any(), &app.spec);
        Ok([
            Some(deployment(name, spec)),
            service(name, spec),
            ingress(name, spec),
        ]
        .into_iter()
        .flatten()
        .collect())
    }

    fn status(&self, app: &WebApp, observed: &Observed<'_>) -> WebAppStatus {
        let name = app.name_any();
        let deployment = observed.child("Deployment", &name);
        let count = |pointer| Some(deployment.map_or(0, |deployment| deployment.count(pointer)));
        WebAppStatus {
            replicas: count("/status/replicas"),
            ready_replicas: count("/status/readyReplicas"),
            selector: Some(format!("{POD_LABEL}={name}")),
            observed_generation: app.metadata.generation,
            conditions: observed.readiness(deployment),
        }
    }
}
