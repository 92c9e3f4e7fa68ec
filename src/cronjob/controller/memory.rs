//! What a leader remembers for one term only, as another leader could make it untrue.

use super::{
    facts::{CronJobFacts, JobFacts},
    inspections::{Inspection, Inspections, LookTurns},
};
use crate::{client::Uid, controller::Presence, pod::Diagnosis};
use jiff::Timestamp;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// For each CronJob, the Jobs that we may have claimed in its status and have not created.
#[derive(Default)]
pub struct UnusedClaims(Mutex<HashMap<Uid, HashSet<String>>>);

impl UnusedClaims {
    pub fn insert(&self, cronjob: &Uid, job: &str) {
        let mut claims = self.0.lock();
        claims
            .entry(cronjob.clone())
            .or_default()
            .insert(job.to_owned());
    }

    /// Returns whether it was there.
    pub fn remove(&self, cronjob: &Uid, job: &str) -> bool {
        match self.0.lock().get_mut(cronjob) {
            Some(unused) => unused.remove(job),
            None => false,
        }
    }

    /// Whether the claim in the status of `cronjob` is one of them.
    pub fn has_claim_of(&self, cronjob: &CronJobFacts) -> bool {
        match (&cronjob.status.starting, self.0.lock().get(&cronjob.uid)) {
            (Some(claim), Some(unused)) => unused.contains(&claim.job),
            _ => false,
        }
    }

    pub fn forget(&self, cronjob: &Uid) {
        self.0.lock().remove(cronjob);
    }
}

/// For each CronJob with a slow or failed Job, what we have seen of the pods.
#[derive(Default)]
pub struct InspectionLog {
    seen: Mutex<HashMap<Uid, Inspections>>,
    turns: Mutex<LookTurns>,
}

impl InspectionLog {
    /// What we have seen of `jobs`. What we saw of Jobs that have gone is dropped.
    pub fn of(&self, cronjob: &Uid, jobs: &[(Arc<JobFacts>, Presence)]) -> Inspections {
        let mut all = self.seen.lock();
        let mut inspections = all.remove(cronjob).unwrap_or_default();
        if !inspections.is_empty() {
            let present: HashSet<&Uid> = jobs.iter().map(|(job, _)| &job.uid).collect();
            inspections.retain(|inspected, _| present.contains(inspected));
            all.insert(cronjob.clone(), inspections.clone());
        }
        inspections
    }

    pub fn note(&self, cronjob: &Uid, job: &JobFacts, found: Option<Diagnosis>, now: Timestamp) {
        let mut all = self.seen.lock();
        let inspections = all.entry(cronjob.clone()).or_default();
        let earlier = inspections.remove(&job.uid).map(|earlier| *earlier);
        let mut inspection = Inspection::new(job, found, earlier, now);
        // A failed Job is looked at only once, and so needs no turn.
        if !job.failing {
            inspection.next_turn = self.turns.lock().take(&job.namespace, now);
        }
        inspections.insert(job.uid.clone(), Box::new(inspection));
    }

    pub fn forget(&self, cronjob: &Uid) {
        self.seen.lock().remove(cronjob);
    }
}
