//! A real control plane and real processes, for `make dev`, the tests and the benchmarks.
//!
//! Everything binds loopback. Failures panic, with the log that explains them.

mod api;
mod etcd;
pub mod kubelet;
mod manager;
pub mod pki;
mod plane;
pub mod policy;
mod process;
pub mod proxy;
pub mod socks;
pub mod tools;
mod wait;
pub mod webhooks;

pub use api::{Api, Reply, Watch, agent, read_reply};
pub use manager::Manager;
pub use plane::ControlPlane;
pub use process::{Outcome, Process, Scratch, free_port, run};
pub use wait::{eventually, until};

use serde_json::Value;
use std::path::{Path, PathBuf};

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("in a checkout")
        .join(path)
}

/// The documents in YAML text.
pub fn documents(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_str_multiple(yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}"))
}

/// The text of a file in the checkout.
pub fn read(path: &str) -> String {
    std::fs::read_to_string(checkout(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}
