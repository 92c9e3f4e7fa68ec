//! The pod that a controller of Kubernetes would make from a template. Pure.

use crate::outline::Outline;
use serde_json::json;

/// The UID of a parent that does not exist yet.
pub const NO_UID: &str = "00000000-0000-0000-0000-000000000000";
const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// The first pod of `parent`, with these `labels` added.
pub fn pod_of<'a>(parent: &'a str, labels: &[(&str, &str)]) -> Outline<'a> {
    let mut parent = Outline::of(parent);
    let name = parent.take_text(&["metadata", "name"]).unwrap_or_default();
    // Some policies refuse a pod that has no owner.
    let owner = json!({
        "apiVersion": parent.take_text(&["apiVersion"]),
        "kind": parent.take_text(&["kind"]),
        "name": name,
        "uid": NO_UID,
        "controller": true,
    });
    let mut template = parent.take(&["spec", "template"]);
    let mut pod = Outline::default();
    pod.set(&["apiVersion"], "v1");
    pod.set(&["kind"], "Pod");
    pod.set(&["metadata", "generateName"], format!("{name}-"));
    // A policy may quote the name, and a random one would make each check seem to find news.
    pod.set(&["metadata", "name"], format!("{name}-00000"));
    pod.set(&["metadata", "ownerReferences"], vec![owner]);
    for key in ["labels", "annotations", "finalizers"] {
        let path = ["metadata", key];
        pod.put(&path, template.take(&path));
    }
    for (key, value) in labels {
        if let Some(unset @ Outline::Null) = pod.at(&["metadata", "labels", key]) {
            unset.set(&[], *value);
        }
    }
    pod.put(&["spec"], template.take(&["spec"]));
    if parent.take_text(&["spec", "completionMode"]).as_deref() == Some("Indexed") {
        pod.set(&["metadata", "labels", COMPLETION_INDEX], "0");
        pod.set(&["metadata", "annotations", COMPLETION_INDEX], "0");
        pod.set(&["spec", "hostname"], format!("{name}-0"));
    }
    pod
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    #[test]
    fn a_pod_keeps_its_finalizers_and_only_an_indexed_one_gains_an_index() {
        let template = json!({"metadata": {"finalizers": ["a/b"]}, "spec": {"hostname": "own"}});
        for (mode, hostname, index) in [
            ("Indexed", "report-0", json!("0")),
            ("NonIndexed", "own", Value::Null),
        ] {
            let spec = json!({"completionMode": mode, "template": template});
            let job = json!({"metadata": {"name": "report"}, "spec": spec}).to_string();
            let pod: Value = serde_json::from_str(&pod_of(&job, &[]).to_string()).unwrap();
            assert_eq!(pod["spec"]["hostname"], hostname);
            assert_eq!(pod["metadata"]["labels"][COMPLETION_INDEX], index);
            assert_eq!(pod["metadata"]["annotations"][COMPLETION_INDEX], index);
            assert_eq!(pod["metadata"]["finalizers"], json!(["a/b"]));
        }
    }
}
