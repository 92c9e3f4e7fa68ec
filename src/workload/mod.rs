//! The Workload kind: a Deployment, DaemonSet or StatefulSet with its Secrets and ConfigMaps.
//!
//! Secret values go to the Secret and nowhere else: no message here may repeat one.

mod admit;
mod children;
mod source;
mod template;
mod types;

pub use types::{Workload, WorkloadSpec};

/// The webhook and the controller of Workloads.
pub struct Workloads;
