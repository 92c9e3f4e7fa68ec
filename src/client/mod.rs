//! Calls to the API server, for any kind.

mod access;
mod backoff;
mod cluster;
mod fence;
mod ids;
mod list;
mod path;

pub(crate) use backoff::backoff;
pub use cluster::Cluster;
pub(crate) use cluster::{ApiError, Call, Kubeconfig};
pub(crate) use fence::Fence;
pub(crate) use ids::{ResourceVersion, Uid};
pub(crate) use list::list;
pub(crate) use path::Collection;
