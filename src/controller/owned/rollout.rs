//! Whether a Deployment, DaemonSet or StatefulSet has rolled out, and if not, why.

use super::Object;
use crate::{controller::Conditions, pod::state::WorkloadState, text::one_line};
use serde::Deserialize;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

const LONGEST_CAUSE: usize = 800;
const STUCK: &str = "The rollout is stuck: ";

/// The pods of a workload, which each kind reports under names of its own.
struct PodCounts {
    wanted: i64,
    updated: i64,
    ready: i64,
    total: i64,
}

/// Why a rollout is getting nowhere. A variant's name is the reason of a condition.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr, strum::VariantNames)]
pub(super) enum RolloutFault {
    #[error("The Deployment cannot get its pods: {0}")]
    ReplicaFailure(String),
    #[error("The Deployment has passed its progress deadline: {0}")]
    ProgressDeadlineExceeded(String),
    #[error("{STUCK}{0}")]
    RolloutStuck(String),
}

/// The cause of a stuck rollout that the stored conditions give, if they are about this spec.
pub(super) fn stored_cause(conditions: Conditions<'_>) -> Option<String> {
    let mut stored = conditions.previous.iter();
    let degraded = stored.find(|it| it.type_ == "Degraded")?;
    if degraded.observed_generation != conditions.generation {
        return None;
    }
    degraded.message.strip_prefix(STUCK).map(str::to_owned)
}

impl Object {
    /// What is wrong with its rollout, given the `cause` that its pods show, if any.
    pub(super) fn rollout_fault(&self, cause: Option<&str>) -> Option<RolloutFault> {
        match (self.reported_fault(), cause) {
            (Some(refusal @ RolloutFault::ReplicaFailure(_)), _) => Some(refusal),
            (_, Some(cause)) => Some(RolloutFault::RolloutStuck(cause.to_owned())),
            (reported, None) => reported,
        }
    }

    /// This object as a workload, if it is one and its rollout is not complete.
    pub(super) fn waiting_workload(&self) -> Option<WorkloadState> {
        if self.group() != "apps" || self.rollout_waiting().is_none() {
            return None;
        }
        WorkloadState::deserialize(&self.json).ok()
    }

    /// Changes when its pods must be replaced, and not when it is scaled.
    pub(super) fn template_digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.json["spec"]["template"].hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn wanted_pods(&self) -> usize {
        self.pod_counts().wanted.try_into().unwrap_or_default()
    }

    /// What its own controller says is wrong with its rollout. Only a Deployment's does.
    fn reported_fault(&self) -> Option<RolloutFault> {
        // Its conditions are still about the spec before.
        if !self.is_taken_up() {
            return None;
        }
        let waiting = self.rollout_waiting()?;
        // Refused pods also pass the deadline in the end, and the refusal says more.
        if let Some(failure) = self.condition("ReplicaFailure")
            && failure["status"] == "True"
        {
            let cause = failure["message"].as_str().unwrap_or_default();
            return Some(RolloutFault::ReplicaFailure(one_line(cause, LONGEST_CAUSE)));
        }
        if self.condition("Progressing")?["reason"] == "ProgressDeadlineExceeded" {
            return Some(RolloutFault::ProgressDeadlineExceeded(waiting));
        }
        None
    }

    fn condition(&self, kind: &str) -> Option<&Value> {
        let conditions = self.json["status"]["conditions"].as_array()?;
        conditions.iter().find(|it| it["type"] == kind)
    }

    pub(super) fn is_taken_up(&self) -> bool {
        self.count("/status/observedGeneration") >= self.count("/metadata/generation")
    }

    /// What its rollout is waiting for, or `None` once it is complete.
    pub fn rollout_waiting(&self) -> Option<String> {
        if !self.is_taken_up() {
            return Some(format!(
                "The {} has not yet taken up its latest spec",
                self.kind()
            ));
        }
        let PodCounts {
            wanted,
            updated,
            ready,
            total,
        } = self.pod_counts();
        if updated >= wanted && ready >= wanted && total <= wanted {
            return None;
        }
        Some(format!(
            "{ready} of {wanted} pods are ready, {updated} are up to date, and {total} exist"
        ))
    }

    fn pod_counts(&self) -> PodCounts {
        let mut pods = match self.kind() {
            "DaemonSet" => PodCounts {
                wanted: self.count("/status/desiredNumberScheduled"),
                updated: self.count("/status/updatedNumberScheduled"),
                ready: self.count("/status/numberAvailable"),
                total: self.count("/status/desiredNumberScheduled"),
            },
            "StatefulSet" => PodCounts {
                wanted: self.count("/spec/replicas"),
                // Pods below the partition are meant to stay old, so they count as up to date.
                updated: self.count("/status/updatedReplicas")
                    + self.count("/spec/updateStrategy/rollingUpdate/partition"),
                ready: self.count("/status/readyReplicas"),
                total: self.count("/status/replicas"),
            },
            _ => PodCounts {
                wanted: self.count("/spec/replicas"),
                updated: self.count("/status/updatedReplicas"),
                ready: self.count("/status/availableReplicas"),
                total: self.count("/status/replicas"),
            },
        };
        // Under OnDelete no pod is replaced until someone deletes it, so there is none to wait for.
        if self.json["spec"]["updateStrategy"]["type"] == "OnDelete" {
            pods.updated = pods.wanted;
        }
        pods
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
