//! Admission webhooks, certificates and controllers for Kubernetes, in one process.
//!
//! The crate is the `cronwarden` command, and the machinery under it for kinds of your own:
//! implement [`Mutate`], [`Validate`] or [`Reconcile`], and hand them to an [`Operator`].
//!
//! ```no_run
//! use cronwarden::{FieldError, Operator, Request, Validate, Verdict};
//! use k8s_openapi::api::core::v1::ConfigMap;
//!
//! struct NeedsData;
//!
//! impl Validate for NeedsData {
//!     type Kind = ConfigMap;
//!     type Object<'a> = ConfigMap;
//!
//!     fn validate(&self, request: &Request<'_, ConfigMap>, verdict: &mut Verdict) {
//!         if request.object.data.is_none() {
//!             verdict.deny(FieldError::required("data", "add at least one key"));
//!         }
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Operator::new("needs-data").validate(NeedsData).main()
//! }
//! ```

#![cfg_attr(
    not(test),
    warn(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::disallowed_methods,
        clippy::manual_let_else,
        clippy::match_bool,
        clippy::precedence_bits,
        clippy::semicolon_if_nothing_returned,
        clippy::too_many_lines
    )
)]

// Each group imports only from the groups below it; a test holds it to that.
mod cli;

mod app;

mod cronjob;
mod webapp;
mod workload;

mod manifest;
mod operator;

mod admission;
mod certs;

mod controller;
mod server;

mod pod;

mod client;
mod crd;
mod schedule;

mod validation;

mod outline;
mod packed;
mod telemetry;
mod text;

pub use admission::{DryRun, Mutate, Patch, Request, RequestedChild, Validate, Verification};
#[doc(hidden)]
pub use cli::main;
pub use client::Cluster;
pub use controller::{
    Conditions,
    owned::{Child, ChildError, Object, Observed, Reconcile},
};
pub use operator::{Flags, Operator, OperatorError};
pub use validation::{FieldError, Verdict, Warning};

#[cfg(fuzzing)]
#[doc(hidden)]
pub use app::fuzz;
