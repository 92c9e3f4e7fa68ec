//! Whether a Deployment, DaemonSet or StatefulSet has rolled out.

use super::Object;

impl Object {
    /// What its rollout is waiting for, or `None` once it is complete.
    pub fn rollout_waiting(&self) -> Option<String> {
        let status = |field: &str| self.count(&format!("/status/{field}"));
        if status("observedGeneration") < self.count("/metadata/generation") {
            return Some(format!(
                "The {} has not yet taken up its latest spec",
                self.kind()
            ));
        }
        let replicas = self.count("/spec/replicas");
        let (wanted, updated, ready, total) = match self.kind() {
            "DaemonSet" => {
                let wanted = status("desiredNumberScheduled");
                (
                    wanted,
                    status("updatedNumberScheduled"),
                    status("numberAvailable"),
                    wanted,
                )
            }
            "StatefulSet" => {
                let held_back = self.count("/spec/updateStrategy/rollingUpdate/partition");
                (
                    replicas,
                    status("updatedReplicas") + held_back,
                    status("readyReplicas"),
                    status("replicas"),
                )
            }
            _ => (
                replicas,
                status("updatedReplicas"),
                status("availableReplicas"),
                status("replicas"),
            ),
        };
        let updated = if self.json["spec"]["updateStrategy"]["type"] == "OnDelete" {
            wanted
        } else {
            updated
        };
        (updated < wanted || ready < wanted || total > wanted).then(|| {
            format!(
                "{ready} of {wanted} pods are ready, {updated} are up to date, and {total} exist"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_rollout_is_complete_only_when_every_pod_is_new_and_ready() {
        for (kind, status, complete) in [
            (
                "Deployment",
                json!({"observedGeneration": 2, "replicas": 2, "updatedReplicas": 2, "availableReplicas": 2}),
                true,
            ),
            (
                "Deployment",
                json!({"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "availableReplicas": 2}),
                false,
            ),
            (
                "Deployment",
                json!({"observedGeneration": 2, "replicas": 3, "updatedReplicas": 2, "availableReplicas": 2}),
                false,
            ),
            (
                "StatefulSet",
                json!({"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "readyReplicas": 2}),
                false,
            ),
            (
                "StatefulSet",
                json!({"observedGeneration": 2, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2}),
                true,
            ),
            (
                "DaemonSet",
                json!({"observedGeneration": 2, "desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberAvailable": 2}),
                false,
            ),
            (
                "DaemonSet",
                json!({"observedGeneration": 2, "desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberAvailable": 3}),
                true,
            ),
        ] {
            let metadata = json!({"uid": "u", "resourceVersion": "7", "generation": 2});
            let object = json!({"kind": kind, "metadata": metadata, "spec": {"replicas": 2}, "status": status});
            let object: Object = serde_json::from_value(object).unwrap();
            assert_eq!(
                object.rollout_waiting().is_none(),
                complete,
                "{kind} {status}"
            );
        }
    }
}
