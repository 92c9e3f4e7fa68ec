//! What the controller tells a kind about one object.

use super::{Object, inspector::Inspections, rollout::RolloutFault};
use crate::{
    client::ApiError,
    controller::{Cached, Conditions},
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{Resource, core::ApiResource};
use strum::VariantNames;

/// What the controller knows about one object.
#[derive(Debug)]
pub struct Observed<'a> {
    children: Vec<&'a Object>,
    pub(super) blocker: Option<&'a Blocker>,
    pub(super) inspections: Inspections,
    /// Builds conditions that keep their transition times.
    pub conditions: Conditions<'a>,
}

/// Why the children are not as they should be. A variant's name is the reason of a condition.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
pub(super) enum Blocker {
    #[error("{0}")]
    InvalidSpec(String),
    #[error("{kind} {name} of {api_version} is of a kind that the controller's child_kinds omits")]
    UndeclaredKind {
        api_version: String,
        kind: String,
        name: String,
    },
    #[error(
        "{kind} {name} exists and is not owned by this object; delete it or choose another name"
    )]
    NameClash { kind: String, name: String },
    #[error("cannot {verb} {kind} {name}: {cause}")]
    ApplyFailed {
        verb: &'static str,
        kind: String,
        name: String,
        cause: ApiError,
    },
}

impl<'a> Observed<'a> {
    /// An object that has these `children`, all applied without a fault.
    pub fn new(children: impl IntoIterator<Item = &'a Object>, conditions: Conditions<'a>) -> Self {
        Self {
            children: children.into_iter().collect(),
            blocker: None,
            inspections: Inspections::new(),
            conditions,
        }
    }

    /// The existing child of this kind and name, in any group. [`Self::child_of`] tells apart two
    /// kinds of one name.
    pub fn child(&self, kind: &str, name: &str) -> Option<&Object> {
        self.children
            .iter()
            .copied()
            .find(|child| child.kind() == kind && child.name() == name)
    }

    /// The existing child of this name whose group and kind are those of `K`.
    pub fn child_of<K: Resource<DynamicType = ()>>(&self, name: &str) -> Option<&Object> {
        self.find(&ApiResource::erase::<K>(&()), name)
    }

    pub(crate) fn find(&self, resource: &ApiResource, name: &str) -> Option<&Object> {
        self.children
            .iter()
            .copied()
            .find(|child| child.is_a(resource) && child.name() == name)
    }

    /// Whether the stored conditions say that every child of this generation was applied.
    pub(crate) fn is_generation_applied(&self) -> bool {
        let mut stored = self.conditions.previous.iter();
        let Some(degraded) = stored.find(|it| it.type_ == "Degraded") else {
            return false;
        };
        degraded.observed_generation == self.conditions.generation
            && (degraded.status == "False" || RolloutFault::VARIANTS.contains(&&*degraded.reason))
    }

    /// The conditions `Ready`, `Degraded` and `Stalled`. They follow the rollout of `workload`.
    pub fn readiness(&self, workload: Option<&Object>) -> Vec<Condition> {
        let mut conditions = if let Some(blocker) = self.blocker {
            self.degraded(blocker.into(), &blocker.to_string())
        } else if let Some(fault) = &workload.and_then(|it| self.rollout_fault(it)) {
            self.degraded(fault.into(), &fault.to_string())
        } else {
            self.not_degraded(workload)
        };
        conditions.push(self.stalled());
        conditions
    }

    fn rollout_fault(&self, workload: &Object) -> Option<RolloutFault> {
        let inspection = self.inspections.get(workload.uid());
        workload.rollout_fault(inspection.and_then(|it| it.cause.as_deref()))
    }

    fn degraded(&self, reason: &str, message: &str) -> Vec<Condition> {
        vec![
            self.conditions.state("Ready", false, reason, message),
            self.conditions.state("Degraded", true, reason, message),
        ]
    }

    fn not_degraded(&self, workload: Option<&Object>) -> Vec<Condition> {
        let conditions = &self.conditions;
        let waiting = match workload {
            Some(workload) => workload.rollout_waiting(),
            None => Some("The workload does not exist yet".to_owned()),
        };
        let ready = match waiting {
            Some(waiting) => conditions.state("Ready", false, "RollingOut", &waiting),
            None => conditions.state("Ready", true, "RolledOut", "The rollout is complete"),
        };
        let degraded = conditions.state("Degraded", false, "AsExpected", "Every child is applied");
        vec![ready, degraded]
    }

    /// GitOps tools stop waiting when this is true, so it is kept for what only an edit can mend.
    fn stalled(&self) -> Condition {
        let conditions = &self.conditions;
        match self.blocker {
            Some(blocker @ Blocker::InvalidSpec(message)) => {
                conditions.state("Stalled", true, blocker.into(), message)
            }
            _ => conditions.state("Stalled", false, "AsExpected", "The spec is valid"),
        }
    }
}
