//! The parts of a pod's spec that the kubelet judges and the API server does not. Pure.

use super::image;
use crate::{text::quote, validation::Capped};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    containers: Capped<Container>,
    init_containers: Capped<Container>,
    volumes: Capped<Volume>,
    service_account_name: Option<String>,
    service_account: Option<String>,
    security_context: Option<SecurityContext>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    image: String,
    security_context: Option<SecurityContext>,
    env: Capped<EnvVar>,
    env_from: Capped<EnvFrom>,
    volume_mounts: Capped<Named>,
    volume_devices: Capped<Named>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SecurityContext {
    run_as_non_root: Option<bool>,
    run_as_user: Option<i64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvVar {
    value_from: Option<Box<EnvSource>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvSource {
    config_map_key_ref: Option<Box<Source>>,
    secret_key_ref: Option<Box<Source>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvFrom {
    config_map_ref: Option<Box<Source>>,
    secret_ref: Option<Box<Source>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Volume {
    name: String,
    config_map: Option<Box<Source>>,
    secret: Option<Box<Source>>,
    persistent_volume_claim: Option<Box<Source>>,
    projected: Option<Projected>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Projected {
    sources: Capped<Projection>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Projection {
    config_map: Option<Box<Source>>,
    secret: Option<Box<Source>>,
}

/// Every way in which a spec names another object has some of these fields. It is boxed wherever
/// it is used, or a list of empty entries would take far more memory than its text.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Source {
    #[serde(alias = "secretName", alias = "claimName")]
    name: String,
    key: Option<String>,
    items: Capped<Item>,
    optional: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Item {
    key: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum ReferentKind {
    ConfigMap,
    Secret,
    PersistentVolumeClaim,
}

/// An object in the pod's namespace.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Referent {
    pub kind: ReferentKind,
    pub name: String,
}

/// One place where a pod needs another object.
#[derive(Debug, PartialEq, Eq)]
pub struct Reference {
    /// Its path in the pod.
    pub field: String,
    pub referent: Referent,
    pub keys: Vec<String>,
    /// A variable is text, so it cannot come from a ConfigMap's `binaryData`.
    pub is_for_env: bool,
}

/// Why the kubelet would not start a container, whatever else there is.
#[derive(Debug, PartialEq, Eq)]
pub struct ContainerFault {
    pub container: String,
    /// Its path in the pod.
    pub field: String,
    pub message: String,
}

impl PodSpec {
    /// Each container, with its path in the pod.
    fn all_containers(&self) -> Vec<(String, &Container)> {
        let mut all = Vec::new();
        for (list, containers) in [
            ("initContainers", &self.init_containers),
            ("containers", &self.containers),
        ] {
            for (index, container) in containers.iter().enumerate() {
                all.push((format!("spec.{list}[{index}]"), container));
            }
        }
        all
    }

    pub fn has_default_account(&self) -> bool {
        let mut names = self
            .service_account_name
            .iter()
            .chain(&self.service_account);
        names
            .find(|name| !name.is_empty())
            .is_none_or(|name| name == "default")
    }

    pub fn container_faults(&self) -> Vec<ContainerFault> {
        let of_pod = self.security_context.unwrap_or_default();
        let mut faults = Vec::new();
        for (path, container) in self.all_containers() {
            if let Some(fault) = image::fault(&container.image) {
                faults.push(ContainerFault {
                    container: container.name.clone(),
                    field: format!("{path}.image"),
                    message: format!(
                        "{} is not an image reference: {fault}",
                        quote(&container.image)
                    ),
                });
            }
            let own = container.security_context.unwrap_or_default();
            if own.run_as_non_root.or(of_pod.run_as_non_root) == Some(true)
                && own.run_as_user.or(of_pod.run_as_user) == Some(0)
            {
                let holder = if own.run_as_user.is_some() {
                    &*path
                } else {
                    "spec"
                };
                faults.push(ContainerFault {
                    container: container.name.clone(),
                    field: format!("{holder}.securityContext.runAsUser"),
                    message: format!(
                        "container {} must run as root (runAsUser is 0) and must not (runAsNonRoot is true)",
                        quote(&container.name)
                    ),
                });
            }
        }
        faults
    }

    /// What the pod cannot start without. It can start without its pull Secrets, so they are left out.
    pub fn references(&self) -> Vec<Reference> {
        use ReferentKind::{ConfigMap, PersistentVolumeClaim, Secret};
        let mut found = References::default();
        let mut mounted = std::collections::HashSet::new();
        for (path, container) in self.all_containers() {
            for (index, variable) in container.env.iter().enumerate() {
                let Some(from) = &variable.value_from else {
                    continue;
                };
                let path = format_args!("{path}.env[{index}].valueFrom");
                found.add(
                    &path,
                    "configMapKeyRef",
                    ConfigMap,
                    from.config_map_key_ref.as_deref(),
                );
                found.add(
                    &path,
                    "secretKeyRef",
                    Secret,
                    from.secret_key_ref.as_deref(),
                );
            }
            for (index, from) in container.env_from.iter().enumerate() {
                let path = format_args!("{path}.envFrom[{index}]");
                found.add(
                    &path,
                    "configMapRef",
                    ConfigMap,
                    from.config_map_ref.as_deref(),
                );
                found.add(&path, "secretRef", Secret, from.secret_ref.as_deref());
            }
            let uses = container
                .volume_mounts
                .iter()
                .chain(container.volume_devices.iter());
            mounted.extend(uses.map(|mount| &mount.name));
        }
        for (index, volume) in self.volumes.iter().enumerate() {
            let path = format_args!("spec.volumes[{index}]");
            // The scheduler needs every claim, but the kubelet sets up only the volumes that are used.
            found.add(
                &path,
                "persistentVolumeClaim",
                PersistentVolumeClaim,
                volume.persistent_volume_claim.as_deref(),
            );
            if !mounted.contains(&volume.name) {
                continue;
            }
            found.add(&path, "configMap", ConfigMap, volume.config_map.as_deref());
            found.add(&path, "secret", Secret, volume.secret.as_deref());
            let sources = volume.projected.iter().flat_map(|it| it.sources.iter());
            for (index, source) in sources.enumerate() {
                let path = format_args!("{path}.projected.sources[{index}]");
                found.add(&path, "configMap", ConfigMap, source.config_map.as_deref());
                found.add(&path, "secret", Secret, source.secret.as_deref());
            }
        }
        found.0
    }
}

#[derive(Default)]
struct References(Vec<Reference>);

impl References {
    fn add(
        &mut self,
        path: &dyn std::fmt::Display,
        field: &str,
        kind: ReferentKind,
        source: Option<&Source>,
    ) {
        let Some(source) = source else { return };
        // With no name, the pod is invalid, and the dry run says so.
        if source.optional == Some(true) || source.name.is_empty() {
            return;
        }
        let item_keys = source.items.iter().map(|item| &item.key);
        self.0.push(Reference {
            field: format!("{path}.{field}"),
            referent: Referent {
                kind,
                name: source.name.clone(),
            },
            keys: source.key.iter().chain(item_keys).cloned().collect(),
            is_for_env: source.key.is_some(),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn spec(json: Value) -> PodSpec {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn a_container_may_override_the_pod_on_either_side_of_the_root_conflict() {
        let root = json!({"runAsUser": 0});
        let non_root = json!({"runAsNonRoot": true});
        let both = json!({"runAsUser": 0, "runAsNonRoot": true});
        for (of_pod, own, field) in [
            (&both, &json!({}), Some("spec.securityContext.runAsUser")),
            (&root, &non_root, Some("spec.securityContext.runAsUser")),
            (
                &non_root,
                &root,
                Some("spec.initContainers[0].securityContext.runAsUser"),
            ),
            (&both, &json!({"runAsUser": 1}), None),
            (&both, &json!({"runAsNonRoot": false}), None),
            (&non_root, &json!({}), None),
        ] {
            let pod = spec(
                json!({"securityContext": of_pod, "initContainers": [{"image": "a", "securityContext": own}]}),
            );
            let faults = pod.container_faults();
            assert_eq!(
                faults.first().map(|fault| &*fault.field),
                field,
                "{of_pod} {own}"
            );
        }
    }

    #[test]
    fn only_what_a_pod_cannot_start_without_is_a_reference() {
        let pod = spec(json!({
            "imagePullSecrets": [{"name": "pull"}],
            "containers": [{
                "env": [
                    {"name": "A", "value": "1"},
                    {"valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}},
                    {"valueFrom": {"configMapKeyRef": {"name": "extra", "key": "a", "optional": true}}},
                ],
                "envFrom": [{"configMapRef": {"name": "settings"}}],
                "volumeMounts": [{"name": "keys"}, {"name": "both"}],
            }],
            "volumes": [
                {"name": "keys", "secret": {"secretName": "tls", "items": [{"key": "tls.key"}]}},
                {"name": "unused", "configMap": {"name": "unused"}},
                {"name": "unused-claim", "persistentVolumeClaim": {"claimName": "data"}},
                {"name": "both", "projected": {"sources": [{"downwardAPI": {}}, {"configMap": {"name": "ca"}}]}},
            ],
        }));
        let found: Vec<_> = pod
            .references()
            .iter()
            .map(|it| {
                format!(
                    "{} {} {} {:?}",
                    it.field, it.referent.kind, it.referent.name, it.keys
                )
            })
            .collect();
        assert_eq!(
            found,
            [
                r#"spec.containers[0].env[1].valueFrom.secretKeyRef Secret db ["password"]"#,
                "spec.containers[0].envFrom[0].configMapRef ConfigMap settings []",
                r#"spec.volumes[0].secret Secret tls ["tls.key"]"#,
                "spec.volumes[2].persistentVolumeClaim PersistentVolumeClaim data []",
                "spec.volumes[3].projected.sources[1].configMap ConfigMap ca []",
            ]
        );
    }
}
