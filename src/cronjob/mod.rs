//! The CronJob kind, whole.
//!
//! [`api`] is what users store. [`admit`] judges it and [`controller`] runs it. Both, and the
//! command line, take the times at which a CronJob runs from [`slots`]. [`report`] says how
//! CronJobs are doing, ours and [`built_in`] ones.

pub mod admit;
pub mod api;
pub mod built_in;
pub mod controller;
pub mod import;
pub mod report;
pub mod slots;
pub mod start_check;
