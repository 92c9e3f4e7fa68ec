//! Calls to the API server, for any kind.
//!
//! A [`Collection`] says where objects live, a [`Call`] says what to do with them, and a
//! [`Cluster`] sends it.

mod access;
mod backoff;
mod call;
mod changes;
mod cluster;
mod error;
mod fence;
mod ids;
mod kubeconfig;
mod list;
mod page;
mod path;
mod shares;

pub(crate) use backoff::backoff;
pub(crate) use call::Call;
pub(crate) use changes::Changes;
pub use cluster::Cluster;
pub(crate) use error::ApiError;
pub(crate) use fence::Fence;
pub(crate) use ids::{ResourceVersion, Uid};
pub(crate) use kubeconfig::Kubeconfig;
pub(crate) use list::{current_version, list, list_matching, visit_matching};
pub(crate) use page::{Listed, Page};
pub(crate) use path::{Collection, ObjectPath};
pub(crate) use shares::{Portion, Shares};
