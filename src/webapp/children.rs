//! The children and the status of a WebApp.

use super::{
    WebApp, WebApps,
    types::{DEFAULT_PORT, DEFAULT_REPLICAS, WebAppSpec, WebAppStatus},
};
use crate::controller::owned::{Child, Observed, Reconcile};
use k8s_openapi::api::{apps::v1::Deployment, core::v1::Service, networking::v1::Ingress};
use kube::{ResourceExt, core::ApiResource};
use serde_json::{Value, json};

const POD_LABEL: &str = "apps.tutorial.kubebuilder.io/webapp";
pub const PORT_VARIABLE: &str = "PORT";

pub fn deployment(name: &str, spec: &WebAppSpec) -> Child {
    let port = spec.port.unwrap_or(DEFAULT_PORT);
    // It comes first, so that the others can refer to `$(PORT)`.
    let mut env = vec![json!({"name": PORT_VARIABLE, "value": port.to_string()})];
    env.extend(spec.env.iter().cloned());
    let mut container = json!({
        "name": "app",
        "image": spec.image,
        "ports": [{"name": "http", "containerPort": port}],
        "env": env,
        "readinessProbe": {"tcpSocket": {"port": "http"}},
    });
    set_if_given(&mut container, "command", json!(spec.command));
    set_if_given(&mut container, "args", json!(spec.args));
    set_if_given(&mut container, "resources", json!(spec.resources));
    set_if_given(
        &mut container,
        "securityContext",
        json!(spec.security_context),
    );
    let mut pod = json!({"containers": [container]});
    set_if_given(&mut pod, "imagePullSecrets", json!(spec.image_pull_secrets));
    let spec = json!({
        "replicas": spec.replicas.unwrap_or(DEFAULT_REPLICAS),
        "selector": {"matchLabels": {POD_LABEL: name}},
        "template": {"metadata": {"labels": {POD_LABEL: name}}, "spec": pod},
    });
    Child::new::<Deployment>(name, json!({"spec": spec}))
}

/// A field that we apply is ours, even if empty, so we would undo what others set there.
fn set_if_given(object: &mut Value, field: &str, value: Value) {
    if !value.is_null() && value != json!([]) {
        object[field] = value;
    }
}

pub fn service(name: &str, spec: &WebAppSpec) -> Option<Child> {
    if spec.enable_service != Some(true) {
        return None;
    }
    let port =
        json!({"name": "http", "port": spec.port.unwrap_or(DEFAULT_PORT), "targetPort": "http"});
    let service = json!({"spec": {"selector": {POD_LABEL: name}, "ports": [port]}});
    Some(Child::new::<Service>(name, service))
}

pub fn ingress(name: &str, spec: &WebAppSpec) -> Option<Child> {
    if spec.enable_ingress != Some(true) {
        return None;
    }
    let backend =
        json!({"service": {"name": name, "port": {"number": spec.port.unwrap_or(DEFAULT_PORT)}}});
    let mut rule =
        json!({"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}});
    if let Some(host) = spec.host.as_deref()
        && !host.is_empty()
    {
        rule["host"] = host.into();
    }
    let mut ingress = json!({"spec": {"rules": [rule]}});
    if let Some(class) = &spec.ingress_class_name {
        ingress["spec"]["ingressClassName"] = json!(class);
    }
    Some(Child::new::<Ingress>(name, ingress))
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
        let name = app.name_any();
        let mut children = vec![deployment(&name, &app.spec)];
        children.extend(service(&name, &app.spec));
        children.extend(ingress(&name, &app.spec));
        Ok(children)
    }

    fn status(&self, app: &WebApp, observed: &Observed<'_>) -> WebAppStatus {
        status(&app.name_any(), observed)
    }

    fn status_of_unreadable(&self, name: &str, observed: &Observed<'_>) -> Option<WebAppStatus> {
        Some(status(name, observed))
    }
}

fn status(name: &str, observed: &Observed<'_>) -> WebAppStatus {
    let deployment = observed.child_of::<Deployment>(name);
    WebAppStatus {
        replicas: Some(deployment.map_or(0, |live| live.count("/status/replicas"))),
        ready_replicas: Some(deployment.map_or(0, |live| live.count("/status/readyReplicas"))),
        selector: Some(format!("{POD_LABEL}={name}")),
        observed_generation: observed.conditions.generation,
        conditions: observed.readiness(deployment),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_webapp_keeps_its_deployment_so_that_an_upgrade_rolls_nothing() {
        let container = json!({
            "name": "app",
            "image": "nginx",
            "ports": [{"name": "http", "containerPort": 80}],
            "env": [{"name": "PORT", "value": "80"}],
            "readinessProbe": {"tcpSocket": {"port": "http"}},
        });
        let labels = json!({"apps.tutorial.kubebuilder.io/webapp": "shop"});
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
        for spec in [
            json!({"image": "nginx"}),
            json!({"image": "nginx", "args": [], "env": null, "resources": null}),
        ] {
            assert_eq!(
                deployment("shop", &serde_json::from_value(spec).unwrap()).manifest()["spec"],
                json!({"replicas": 1, "selector": {"matchLabels": labels}, "template": template})
            );
        }
    }
}
