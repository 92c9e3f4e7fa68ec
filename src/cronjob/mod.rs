//! The CronJob kind, whole.
//!
//! [`api`] is what users store. [`admit`] judges it and [`controller`] runs it. Both, and the
//! command line, take the times at which a CronJob runs from [`slots`].

pub mod admit;
pub mod api;
pub mod controller;
pub mod slots;
