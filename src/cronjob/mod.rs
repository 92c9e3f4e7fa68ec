//! The CronJob kind, whole.
//!
//! Admission is [`defaults`] and [`validate`]. The [`controller`] caches [`facts`], asks [`plan`]
//! what to do, and [`reconcile`] does it. Both sides, and the command line, take the times at
//! which a CronJob runs from [`slots`].

pub mod controller;
mod defaults;
mod exclusions;
pub mod facts;
pub mod job;
mod notice;
pub mod offline;
mod plan;
mod reconcile;
mod slots;
mod spec;
mod status;
mod template;
pub mod validate;

pub use defaults::Defaults;
pub use slots::{Placement, Slots};
pub use spec::{ConcurrencyPolicy, CronJob, CronJobSpec};

/// The annotation that carries a Job's slot, on the Job and on its pods.
pub const SCHEDULED_AT: &str = "batch.tutorial.kubebuilder.io/scheduled-at";
/// The annotation that asks for one manual run each time its value changes.
pub const RUN_NOW: &str = "batch.tutorial.kubebuilder.io/run-now";
/// The annotation that marks a Job made by `cronwarden backfill`.
pub const BACKFILL: &str = "batch.tutorial.kubebuilder.io/backfill";

#[cfg(test)]
mod simulation;
