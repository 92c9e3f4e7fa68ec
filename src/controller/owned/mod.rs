//! A controller for kinds whose job is to own children and report on them.
//!
//! The kind says, purely, which children it wants and what its status is. [`sync`] applies,
//! repairs and prunes them, and never touches an object that it did not make.

mod child;
mod inspection;
mod inspector;
mod object;
mod observed;
mod rollout;
mod sync;

pub use child::{Child, ChildError};
pub use object::Object;
pub use observed::Observed;
pub(crate) use sync::run;

use k8s_openapi::NamespaceResourceScope;
use kube::{Resource, core::ApiResource};
use serde::{Serialize, de::DeserializeOwned};

/// The decisions of a controller. None of them does I/O.
pub trait Reconcile: Send + Sync + 'static {
    /// The custom resource, which needs a status subresource.
    type Kind: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + DeserializeOwned
        + Send
        + Sync;
    /// Its status.
    type Status: Serialize + Send;

    /// Every kind that `children` may return. A child of any other kind is an error, as it
    /// could be neither watched nor pruned.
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

    /// The status of an object that cannot be read as a `Kind`, for which
    /// [`Observed::readiness`] reports `InvalidSpec`. With `None`, only an Event says so.
    fn status_of_unreadable(&self, _name: &str, _observed: &Observed<'_>) -> Option<Self::Status> {
        None
    }
}
