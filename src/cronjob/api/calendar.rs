//! The Calendar, and how a CronJob names one. The doc comments here are what `kubectl explain` shows.

use super::Exclusion;
use crate::validation::{Capped, names};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The days and times to leave out.
#[derive(CustomResource, Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "batch.tutorial.kubebuilder.io",
    version = "v1",
    kind = "Calendar",
    doc = "Calendar holds exclusions, such as holidays, for the CronJobs that name it.",
    namespaced
)]
#[serde(expecting = "an object")]
pub struct CalendarSpec {
    /// Up to 500 sets of slots to leave out, as in a CronJob. Dates and schedules are read in the
    /// time zone of each CronJob.
    #[serde(default, skip_serializing_if = "Capped::is_empty")]
    #[schemars(with = "Vec<Exclusion>")]
    pub exclusions: Capped<Exclusion>,
}

/// Which Calendar is meant.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CalendarName {
    pub namespace: Box<str>,
    pub name: Box<str>,
}

impl CalendarName {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    /// Reads `NAME` or `NAMESPACE/NAME`, as written in a CronJob in `namespace`.
    pub fn parse(text: &str, namespace: &str) -> Option<Self> {
        let (namespace, name) = match text.split_once('/') {
            Some((namespace, _)) if names::dns_label(namespace).is_some() => return None,
            Some(parts) => parts,
            None => (namespace, text),
        };
        match names::dns_subdomain(name) {
            None => Some(Self::new(namespace, name)),
            Some(_) => None,
        }
    }
}

impl fmt::Display for CalendarName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
