//! What `check --cluster` could not see, summed up. Pure.

use crate::{pod::check::Omission, text::counted};
use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMED: usize = 3;

/// Why a CronJob was not checked in full.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    NoNamespace,
    Forbidden(Omission),
}

/// The CronJobs that share a gap.
#[derive(Default)]
struct Extent {
    cronjobs: usize,
    namespaces: BTreeSet<String>,
}

#[derive(Default)]
pub struct Gaps(BTreeMap<Gap, Extent>);

impl Gaps {
    /// Counts one CronJob of `namespace`.
    pub fn add(&mut self, gaps: BTreeSet<Gap>, namespace: &str) {
        for gap in gaps {
            let extent = self.0.entry(gap).or_default();
            extent.cronjobs += 1;
            extent.namespaces.insert(namespace.to_owned());
        }
    }

    /// One sentence for each kind of gap.
    pub fn notes(&self) -> Vec<String> {
        self.0.iter().map(|(gap, it)| note(*gap, it)).collect()
    }
}

fn note(gap: Gap, extent: &Extent) -> String {
    let cronjobs = counted(extent.cronjobs, "CronJob");
    let place = place(&extent.namespaces);
    match gap {
        Gap::NoNamespace => {
            format!("the cluster has no {place}, so only the local rules judged {cronjobs}")
        }
        Gap::Forbidden(Omission::ParentTrial) => {
            format!("you may not create Jobs in {place}, so no Job was tried for {cronjobs}")
        }
        Gap::Forbidden(Omission::PodTrial) => format!(
            "you may not create pods in {place}, so no pod was tried for {cronjobs}; that is what checks Pod Security, limits, quotas and the ServiceAccount"
        ),
        Gap::Forbidden(Omission::LookUp(kind)) => {
            format!("you may not get {kind}s in {place}, so those of {cronjobs} were not looked up")
        }
    }
}

fn place(namespaces: &BTreeSet<String>) -> String {
    let named: Vec<&str> = namespaces
        .iter()
        .take(MOST_NAMED)
        .map(String::as_str)
        .collect();
    let named = named.join(", ");
    match namespaces.len() {
        1 => format!("namespace {named}"),
        count if count <= MOST_NAMED => format!("namespaces {named}"),
        count => format!("namespaces {named} and {} more", count - MOST_NAMED),
    }
}
