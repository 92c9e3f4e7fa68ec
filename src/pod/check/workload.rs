//! The pod that Kubernetes would make for a Deployment, a DaemonSet or a StatefulSet. Pure.

use super::{PodTrial, Referent, ReferentKind};
use serde_json::{Value, json};

/// Stands for the hash of a revision, and is as long as most are.
const HASH: &str = "0000000000";

impl PodTrial {
    /// The first pod of `workload`. `field` is where the pod's template is.
    pub fn of_workload(mut workload: Value, field: &str) -> Self {
        match workload["kind"].as_str() {
            Some("StatefulSet") => of_stateful_set(workload, field),
            Some("DaemonSet") => {
                let labels = [
                    ("controller-revision-hash", HASH),
                    ("pod-template-generation", "1"),
                ];
                Self::of(&workload.to_string(), &labels, field)
            }
            _ => {
                workload["kind"] = "ReplicaSet".into();
                Self::of(&workload.to_string(), &[("pod-template-hash", HASH)], field)
            }
        }
    }
}

fn of_stateful_set(mut set: Value, field: &str) -> PodTrial {
    let name = set["metadata"]["name"].as_str().unwrap_or_default();
    let pod_name = format!("{name}-0");
    let revision = format!("{name}-{HASH}");
    let service = set["spec"]["serviceName"].clone();
    let templates = set["spec"]["volumeClaimTemplates"].clone();

    let mut claims = Vec::new();
    if let Some(Value::Object(spec)) = set.pointer_mut("/spec/template/spec") {
        spec.insert("hostname".into(), json!(pod_name));
        spec.insert("subdomain".into(), service);
        let mut volumes = match spec.remove("volumes") {
            Some(Value::Array(volumes)) => volumes,
            _ => Vec::new(),
        };
        for template in templates.as_array().into_iter().flatten() {
            let name = template["metadata"]["name"].as_str().unwrap_or_default();
            let claim = format!("{name}-{pod_name}");
            let volume = json!({"name": name, "persistentVolumeClaim": {"claimName": claim}});
            // A claim replaces a volume of its name. The others keep the places that users know.
            match volumes.iter_mut().find(|it| it["name"] == name) {
                Some(replaced) => *replaced = volume,
                None => volumes.push(volume),
            }
            claims.push(Referent {
                kind: ReferentKind::PersistentVolumeClaim,
                name: claim,
            });
        }
        spec.insert("volumes".into(), volumes.into());
    }
    let labels = [
        ("controller-revision-hash", &*revision),
        ("statefulset.kubernetes.io/pod-name", &*pod_name),
        ("apps.kubernetes.io/pod-index", "0"),
    ];
    PodTrial::of(&set.to_string(), &labels, field).providing(&claims)
}
