//! Admission webhooks for any kind.
//!
//! [`routes`] takes a body from the server, [`review`] reads only the fields that the kind's view
//! names, the kind's [`Mutate`] or [`Validate`] decides, and [`answer`] writes the reply.
//! Everything but [`routes`], [`children`] and [`dry_run`] is pure.

mod answer;
mod children;
mod dry_run;
mod object;
mod patch;
mod recent_checks;
mod request;
mod review;
pub(crate) mod routes;
mod webhook;

pub use children::RequestedChild;
pub use dry_run::DryRun;
pub(crate) use object::{AdmittedMeta, Specified};
pub use patch::Patch;
pub(crate) use recent_checks::CheckKey;
pub use request::Request;
pub use webhook::{Mutate, Validate, Verification};
pub(crate) use webhook::{Outcome, apply_defaults, mutate, validate};
