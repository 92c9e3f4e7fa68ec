//! Status conditions whose transition times move only when their status does.

use crate::{schedule::whole_second, text::shorten};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// Builds an object's next conditions from its stored ones.
#[derive(Debug, Clone, Copy)]
pub struct Conditions<'a> {
    /// The conditions in the stored status.
    pub previous: &'a [Condition],
    /// The generation that the new conditions describe.
    pub generation: Option<i64>,
    /// The time of any transition.
    pub now: Timestamp,
}

impl Conditions<'_> {
    /// The condition `kind`, which is true when `holds`.
    pub fn state(&self, kind: &str, holds: bool, reason: &str, message: &str) -> Condition {
        let status = if holds { "True" } else { "False" };
        let unchanged = self
            .previous
            .iter()
            .find(|stored| stored.type_ == kind && stored.status == status);
        let last_transition_time = match unchanged {
            Some(stored) => stored.last_transition_time.clone(),
            // Stored times have whole seconds, and must compare equal when read back.
            None => Time(whole_second(self.now)),
        };
        Condition {
            type_: kind.to_owned(),
            status: status.to_owned(),
            reason: reason.to_owned(),
            message: shorten(message, 1000).into_owned(),
            observed_generation: self.generation,
            last_transition_time,
        }
    }
}
