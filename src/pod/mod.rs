//! Why a Job's pod has not started, or how it failed.
//!
//! [`inspect`] reads one Job, its pods and their Events into the few fields of [`state`], and
//! [`diagnose`] judges them. The controller and the command line share both.

mod diagnosis;
mod inspect;
pub mod state;

pub use diagnosis::{Diagnosis, diagnose};
pub use inspect::{events_about, inspect, silent_subject};

#[cfg(test)]
mod tests;
