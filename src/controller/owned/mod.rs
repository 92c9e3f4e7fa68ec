//! A controller for kinds whose job is to own children and report on them.
//!
//! The kind says, purely, which children it wants and what its status is. [`sync`] applies,
//! repairs and prunes them, and never touches an object that the kind does not own.

mod object;
mod rollout;
mod sync;

pub use object::{Child, Object};
pub(crate) use sync::run;

use super::Conditions;
use k8s_openapi::{NamespaceResourceScope, apimachinery::pkg::apis::meta::v1::Condition};
use kube::{Resource, core::ApiResource};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

/// The decisions of a controller. None of them does I/O.
pub trait Reconcile: Send + Sync + 'static {
    /// The custom resource, which needs a status subresource.
    type Kind: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + DeserializeOwned
        + Send
        + Sync;
    /// Its status.
    type Status: Serialize + Send;

    /// Every kind that `children` may return.
    fn child_kinds(&self) -> Vec<ApiResource> {
        Vec::new()
    }

    /// The children that `object` should have. Each is applied only once those before it exist.
    /// An error says why the spec cannot be carried out, and leaves the children as they are.
    fn children(
        &self,
        _object: &Self::Kind,
        _observed: &Observed<'_>,
    ) -> Result<Vec<Child>, String> {
        Ok(Vec::new())
    }

    /// The status that `object` should have. It is written only when it differs.
    fn status(&self, object: &Self::Kind, observed: &Observed<'_>) -> Self::Status;
}

/// What the controller knows about one object.
pub struct Observed<'a> {
    children: &'a [Arc<Object>],
    problem: Option<&'a Problem>,
    /// Builds conditions that keep their transition times.
    pub conditions: Conditions<'a>,
}

/// Why the children are not as they should be.
#[derive(Debug)]
struct Problem {
    reason: Reason,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
enum Reason {
    InvalidSpec,
    NameClash,
    ApplyFailed,
    /// Our cache was behind; the next try will know better.
    Conflict,
}

impl Observed<'_> {
    /// The existing child of this kind and name.
    pub fn child(&self, kind: &str, name: &str) -> Option<&Object> {
        self.children
            .iter()
            .map(Arc::as_ref)
            .find(|child| child.kind() == kind && child.name() == name)
    }

    /// The conditions `Ready` and `Degraded`. `Ready` follows the rollout of `workload`.
    pub fn readiness(&self, workload: Option<&Object>) -> Vec<Condition> {
        let waiting = workload.map_or(
            Some("The workload does not exist yet".into()),
            Object::rollout_waiting,
        );
        let state =
            |kind, holds, reason, message| self.conditions.state(kind, holds, reason, message);
        let healthy = state("Degraded", false, "AsExpected", "Every child is applied");
        match (self.problem, waiting.as_deref()) {
            (Some(Problem { reason, message }), _) => {
                let reason = reason.into();
                vec![
                    state("Ready", false, reason, message),
                    state("Degraded", true, reason, message),
                ]
            }
            (None, Some(waiting)) => vec![state("Ready", false, "RollingOut", waiting), healthy],
            (None, None) => {
                vec![
                    state("Ready", true, "RolledOut", "The rollout is complete"),
                    healthy,
                ]
            }
        }
    }
}
