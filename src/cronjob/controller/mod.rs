//! The controller. It caches [`facts`], asks [`plan`] what to do, and [`reconcile`] does it.

pub mod facts;
mod live;
mod notice;
mod plan;
mod reconcile;

pub use live::{creation, cronjob_path, register_metrics, run};

#[cfg(test)]
mod simulation;
