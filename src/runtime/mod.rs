//! Controller machinery for any kind.
//!
//! [`watch`] feeds a [`Store`], changes put owners on a [`Queue`], and reconciles write through a
//! [`Cluster`] that the [`lease`] fences. [`owned`] is a ready-made controller for kinds that
//! just own children.

mod access;
mod agenda;
mod backoff;
mod cluster;
mod conditions;
mod election;
pub(crate) mod events;
pub(crate) mod lease;
pub(crate) mod owned;
mod owner;
mod path;
mod queue;
pub(crate) mod schema;
mod store;
pub(crate) mod watch;

pub(crate) use agenda::{Lane, Next};
pub(crate) use backoff::backoff;
pub use cluster::Cluster;
pub(crate) use cluster::{ApiError, Call, Kubeconfig};
pub use conditions::Conditions;
pub(crate) use owner::controlled_by;
pub(crate) use path::Collection;
pub(crate) use queue::Queue;
pub(crate) use store::{Cached, Presence, Store, Uid, Version};
pub(crate) use watch::Scope;

use tokio_util::sync::CancellationToken;

/// What a controller gets for one term as leader.
#[derive(Clone)]
pub(crate) struct Term {
    pub cluster: Cluster,
    pub scope: Scope,
    /// Asks the controller to record what it has done and return.
    pub stop: CancellationToken,
}
