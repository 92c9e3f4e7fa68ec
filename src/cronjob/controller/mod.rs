//! The controller.
//!
//! [`watches`] fill the caches with [`facts`]. For one CronJob at a time, [`plan`] decides what to do,
//! and [`reconcile`] does it through [`effects`], which [`live`] sends to the API server.

pub mod backfill;
mod caches;
mod dependents;
mod effects;
pub mod facts;
mod gauges;
mod handover;
pub mod health;
mod inspections;
mod live;
mod memory;
mod metrics;
mod notice;
mod plan;
mod predecessors;
mod preflight;
mod quota;
mod reconcile;
pub mod run_now;
mod templates;
mod watches;

pub use caches::Caches;
pub use gauges::write_gauges;
pub use live::{calendar_path, creation, cronjob_path, job_path, run};
pub use metrics::register_metrics;

#[cfg(test)]
mod reconcile_tests;
#[cfg(test)]
mod simulation;
