//! Whether a pod could start, and why one has not.
//!
//! [`check`] asks ahead of time, for admission, the controller and the command line alike.
//! [`inspect`] reads one Job, its pods and their Events into the few fields of [`state`], and
//! [`diagnose`] judges them. The controller and the command line share both.

pub mod check;
mod diagnosis;
mod inspect;
pub mod quota;
pub mod state;

pub use diagnosis::{Diagnosis, diagnose};
pub use inspect::{events_about, inspect, silent_subject};

#[cfg(test)]
mod tests;
