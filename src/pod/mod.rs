//! Whether a pod could start, and why one has not.
//!
//! [`check`] asks ahead of time, for admission, the controller and the command line alike.
//! [`inspect`] reads one Job, its pods and their Events into the few fields of [`state`], and
//! [`diagnose`] judges them. The controller and the command line share both.
//! [`inspect_rollout`] judges the pods of a Deployment, DaemonSet or StatefulSet by the same rules.

pub mod check;
mod diagnosis;
mod events;
mod inspect;
pub mod quota;
mod revision;
pub mod state;

pub use diagnosis::{Diagnosis, RolloutDiagnosis, diagnose};
pub use events::EventSource;
pub use inspect::{events_about, inspect, inspect_rollout, silent_subject};

#[cfg(test)]
mod tests;
