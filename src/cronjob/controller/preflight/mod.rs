//! Checks of each template ahead of its slot, so that a fault is found in the afternoon.
//!
//! After each reconcile, [`timing`] says whether a check is due. If so, the CronJob joins the
//! [`line`], which one loop works through at a fixed rate. The planner reads the outcome.

mod line;
mod timing;

pub use timing::is_wanted;

use super::{
    caches::Caches,
    facts::CronJobFacts,
    templates::{FOR_CHECKS, template_of},
};
use crate::{
    client::{Cluster, Uid},
    controller::{Change, Dispatcher, Next},
    cronjob::{api::job::Creator, start_check},
    pod::check::{Deadline, Finding, FindingKind},
    text::one_line,
};
use futures::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use line::Line;
use parking_lot::Mutex;
use std::{collections::HashMap, time::Duration};
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};

/// At most ten checks begin in a second.
const PACE: Duration = Duration::from_millis(100);
const MOST_AT_ONCE: usize = 8;
const TIME_ALLOWED: Duration = Duration::from_secs(5);
/// Checks give way to other work, but for no longer than this, or a busy cluster would get none.
const LONGEST_YIELD: Duration = Duration::from_secs(2);
const FAULTS_TOLD: usize = 3;
const LONGEST_CAUSE: usize = 800;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Sound,
    Fault { cause: String, certain: bool },
}

/// The latest check of one CronJob.
#[derive(Debug, Clone)]
pub struct Checked {
    at: Timestamp,
    generation: i64,
    template_hash: Box<str>,
    /// `None` if no check of this template has come to an end.
    outcome: Option<Outcome>,
    /// Whether this check was cut short, so that the outcome is an earlier one's.
    failed: bool,
}

impl Checked {
    pub fn new(
        cronjob: &CronJobFacts,
        findings: &[Finding],
        earlier: Option<&Self>,
        now: Timestamp,
    ) -> Self {
        let hash = cronjob.template_hash().unwrap_or_default();
        let outcome = outcome_of(findings);
        Self {
            at: now,
            generation: cronjob.generation,
            template_hash: hash.into(),
            failed: outcome.is_none(),
            outcome: outcome.or_else(|| earlier?.outcome_for(hash).cloned()),
        }
    }

    pub fn outcome_for(&self, template_hash: &str) -> Option<&Outcome> {
        if *self.template_hash != *template_hash {
            return None;
        }
        self.outcome.as_ref()
    }
}

/// `None` if the check was cut short, and so shows neither that a fault is there nor that it has gone.
fn outcome_of(findings: &[Finding]) -> Option<Outcome> {
    let faults: Vec<&Finding> = findings.iter().filter(|it| it.stops_a_start()).collect();
    let Some(gravest) = faults.first() else {
        let has_failed = findings.iter().any(|it| it.kind == FindingKind::Failed);
        return if has_failed {
            None
        } else {
            Some(Outcome::Sound)
        };
    };
    let told: Vec<String> = faults
        .iter()
        .take(FAULTS_TOLD)
        .map(|it| it.in_brief())
        .collect();
    Some(Outcome::Fault {
        cause: one_line(&told.join("; "), LONGEST_CAUSE),
        certain: gravest.kind != FindingKind::Doubtful,
    })
}

/// The checks of one term.
pub struct Preflight {
    began: Timestamp,
    checked: Mutex<HashMap<Uid, Checked>>,
    line: Mutex<Line>,
    joined: Notify,
}

impl Preflight {
    pub fn new(began: Timestamp) -> Self {
        Self {
            began,
            checked: Mutex::default(),
            line: Mutex::default(),
            joined: Notify::new(),
        }
    }

    pub fn latest(&self, uid: &Uid) -> Option<Checked> {
        self.checked.lock().get(uid).cloned()
    }

    /// Puts `cronjob` in line if a check is due, or else has it woken when one will be.
    pub fn consider(&self, cronjob: &CronJobFacts, now: Timestamp, next: &mut Next) {
        let checked = self.latest(&cronjob.uid);
        let Some(due) = timing::next_check(cronjob, checked.as_ref(), self.began) else {
            // What was found before a suspension must not come back after it.
            self.forget(&cronjob.uid);
            return;
        };
        if due.time > now {
            next.wake = Some(next.wake.unwrap_or(due.time).min(due.time));
            return;
        }
        self.line
            .lock()
            .join(&cronjob.namespace, &cronjob.uid, due.urgency);
        self.joined.notify_one();
    }

    pub fn forget(&self, uid: &Uid) {
        self.checked.lock().remove(uid);
    }

    /// Works through the line, for ever.
    pub async fn run(&self, cluster: &Cluster, caches: &Caches, dispatcher: &Dispatcher) {
        let mut running = FuturesUnordered::new();
        let mut last_start = Instant::now();
        let mut next_turn = Instant::now();
        loop {
            let has_work = running.len() < MOST_AT_ONCE && self.line.lock().has_turn();
            tokio::select! {
                Some(uid) = running.next() => {
                    self.line.lock().finish(&uid);
                    dispatcher.add(vec![uid], Change::Minor);
                }
                () = self.joined.notified() => {}
                () = sleep_until(next_turn), if has_work => {
                    next_turn = Instant::now() + PACE;
                    if dispatcher.is_busy() && last_start.elapsed() < LONGEST_YIELD {
                        continue;
                    }
                    if let Some(uid) = self.line.lock().take_turn() {
                        last_start = Instant::now();
                        running.push(self.check(uid, cluster, caches));
                    }
                }
            }
        }
    }

    async fn check(&self, uid: Uid, cluster: &Cluster, caches: &Caches) -> Uid {
        let Some(cronjob) = caches.cronjob(&uid) else {
            return uid;
        };
        let findings = findings_for(&cronjob, cluster).await;
        super::metrics::count_start_check(&findings);
        let mut checked = self.checked.lock();
        let latest = Checked::new(&cronjob, &findings, checked.get(&uid), Timestamp::now());
        checked.insert(uid.clone(), latest);
        uid
    }
}

async fn findings_for(cronjob: &CronJobFacts, cluster: &Cluster) -> Vec<Finding> {
    let template = match template_of(cluster, cronjob, &FOR_CHECKS).await {
        Ok(template) => template,
        Err(error) => return vec![Finding::new(FindingKind::Failed, "", &error.to_string())],
    };
    let check = {
        // A policy may quote the Job's name, so each check tries the same one.
        let job = start_check::next_job(
            cronjob.as_owner(),
            template.json(),
            cronjob.created,
            Creator::Controller,
        );
        start_check::of_job(&job, &cronjob.namespace, true)
    };
    check.run(cluster, Deadline::after(TIME_ALLOWED)).await
}
