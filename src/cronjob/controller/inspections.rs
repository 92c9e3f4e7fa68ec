//! What a leader has learned by looking at pods, and when it should look again. Pure.
//!
//! Pods are never cached or watched. We look at those of a Job only if it is slow to get them
//! running, or has failed, so a healthy run costs no read at all.

use super::facts::JobFacts;
use crate::{client::Uid, pod::Diagnosis, schedule::shift};
use jiff::{SignedDuration, Timestamp};
use std::collections::HashMap;

/// How long a Job may be without running pods before it counts as slow.
const GRACE: SignedDuration = SignedDuration::from_secs(10);
const WHILE_SLOW: SignedDuration = SignedDuration::from_secs(15);
/// The watch on Jobs says when a stuck one gets going, so it can be left for longer.
const WHILE_STUCK: SignedDuration = SignedDuration::from_secs(60);

/// The latest look at one Job.
#[derive(Debug, Clone)]
pub struct Inspection {
    at: Timestamp,
    /// What the cache said of the Job then.
    was_running: bool,
    was_failing: bool,
    /// `None` if no look has succeeded.
    pub diagnosis: Option<Diagnosis>,
    /// The last thing that was seen to be wrong. A Job that fails may delete its pods at once.
    pub last_fault: Option<String>,
}

/// The inspections of one CronJob's Jobs, by their UIDs.
pub type Inspections = HashMap<Uid, Inspection>;

impl Inspection {
    /// `found` is `None` if the look failed, and then what `earlier` found still stands.
    pub fn new(
        job: &JobFacts,
        mut found: Option<Diagnosis>,
        earlier: Option<Self>,
        now: Timestamp,
    ) -> Self {
        let (earlier_diagnosis, earlier_fault) = match earlier {
            Some(earlier) => (earlier.diagnosis, earlier.last_fault),
            None => (None, None),
        };
        if let Some(found) = &mut found
            && let Some(earlier) = &earlier_diagnosis
        {
            // The pod that showed it to have run may be gone by now.
            found.never_started &= earlier.never_started;
            if found.is_partial && found.stuck.is_none() {
                found.stuck.clone_from(&earlier.stuck);
            }
        }
        let last_fault = match &found {
            // The Job is stopping its pods, so their exit codes are not what went wrong.
            Some(_) if job.is_out_of_time() => earlier_fault,
            Some(found) if job.failing => found.last_failure.clone().or(earlier_fault),
            Some(found) => found.stuck.clone().or_else(|| found.last_failure.clone()),
            None => earlier_fault,
        };
        Self {
            at: now,
            was_running: job.waiting_since.is_none(),
            was_failing: job.failing,
            diagnosis: found.or(earlier_diagnosis),
            last_fault,
        }
    }
}

/// When to look at `job`, if at all. A time that has passed means now.
pub fn next_look(job: &JobFacts, last: Option<&Inspection>, is_stuck: bool) -> Option<Timestamp> {
    if job.failing {
        return match last {
            Some(last) if last.was_failing => None,
            _ => Some(Timestamp::MIN),
        };
    }
    if job.end.is_some() {
        return None;
    }
    let is_running = job.waiting_since.is_none();
    match (last, job.waiting_since) {
        // A crash loop runs for a moment each time round, so only its pods can say that it is over.
        (Some(last), _) if is_stuck && is_running && !last.was_running => Some(Timestamp::MIN),
        (Some(last), _) if is_stuck && is_running => Some(shift(last.at, WHILE_SLOW)),
        (Some(last), _) if is_stuck => Some(shift(last.at, WHILE_STUCK)),
        (None, _) if is_stuck => Some(Timestamp::MIN),
        (_, None) => None,
        (Some(last), Some(since)) => Some(shift(last.at, WHILE_SLOW).max(shift(since, GRACE))),
        (None, Some(since)) => Some(shift(since, GRACE)),
    }
}
