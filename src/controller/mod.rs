//! Controller machinery for any kind.
//!
//! [`watch`] feeds a [`Store`], changes put owners on a [`Dispatcher`], and reconciles write through a
//! [`Cluster`] that the [`lease`] fences. [`owned`] is a ready-made controller for kinds that
//! just own children.

mod conditions;
mod dispatcher;
mod election;
pub(crate) mod events;
pub(crate) mod lease;
pub(crate) mod owned;
mod owner;
mod queue;
mod status;
mod store;
pub(crate) mod watch;
mod watcher;

pub use conditions::Conditions;
pub(crate) use dispatcher::Dispatcher;
pub(crate) use owner::controlled_by;
pub(crate) use queue::{Change, Lane, Next, Tenant};
pub(crate) use status::{StatusWrite, write_status};
pub(crate) use store::{Cached, Presence, Store};
pub(crate) use watch::Scope;

use crate::client::Cluster;
use tokio_util::sync::CancellationToken;

/// What a controller gets for one term as leader.
#[derive(Clone)]
pub(crate) struct Term {
    pub cluster: Cluster,
    pub scope: Scope,
    /// Asks the controller to record what it has done and return.
    pub stop: CancellationToken,
}
