//! Serving certificates, from three sources.
//!
//! [`mounted`] follows files that someone else renews. [`local`] and [`secret`] make their own:
//! both keep a [`state`] that [`rotation`] moves on, one pure step at a time, in files that
//! [`ownership`] shows to be ours. Each source hands its certificate to
//! a [`Resolver`], which handshakes read without a lock.

mod inject;
mod issue;
pub mod local;
pub mod mounted;
mod ownership;
mod pem;
mod repairs;
mod resolver;
mod rotation;
pub mod secret;
mod state;

pub use issue::Name;
pub use pem::read_certificates;
pub use resolver::{Resolver, Role};
pub use rotation::Policy;
