//! The WebApp kind: a Deployment, with a Service and an Ingress when they are enabled.

mod admit;
mod children;
mod fields;
mod types;

pub use types::{WebApp, WebAppSpec};

/// The webhooks and the controller of WebApps.
pub struct WebApps;
