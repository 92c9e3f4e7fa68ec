//! What a leader has learned by looking at pods, and when it should look again. Pure.
//!
//! Pods are never cached or watched. We look at those of a Job only if it is slow to get them
//! running, or has failed, so a healthy run costs no read at all.

use super::facts::JobFacts;
use crate::{
    client::Uid,
    pod::Diagnosis,
    schedule::{shift, whole_second},
};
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
    /// The next look waits at least until then, behind those at the namespace's other Jobs.
    pub next_turn: Timestamp,
    /// What the cache said of the Job then.
    was_running: bool,
    was_failing: bool,
    /// `None` if no look has succeeded.
    pub diagnosis: Option<Diagnosis>,
    /// The last thing that was seen to be wrong. A Job that fails may delete its pods at once.
    pub last_fault: Option<String>,
}

/// The inspections of one CronJob's Jobs, by their UIDs.
pub type Inspections = HashMap<Uid, Box<Inspection>>;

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
            next_turn: now,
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
    let Some(last) = last else {
        if is_stuck {
            return Some(Timestamp::MIN);
        }
        return Some(shift(job.waiting_since?, GRACE));
    };
    let due = match job.waiting_since {
        // A crash loop runs for a moment each time round, so only its pods can say that it is over.
        None if is_stuck && !last.was_running => return Some(Timestamp::MIN),
        None if is_stuck => shift(last.at, WHILE_SLOW),
        None => return None,
        Some(_) if is_stuck => shift(last.at, WHILE_STUCK),
        Some(since) => shift(last.at, WHILE_SLOW).max(shift(since, GRACE)),
    };
    Some(due.max(last.next_turn))
}

/// Spreads out the repeated looks of each namespace, so that thousands of slow Jobs cost the API
/// server no more than a few hundred do.
#[derive(Default)]
pub struct LookTurns(HashMap<String, Timestamp>);

impl LookTurns {
    const APART: SignedDuration = SignedDuration::from_millis(50);

    /// Takes the first turn that `namespace` has free.
    pub fn take(&mut self, namespace: &str, now: Timestamp) -> Timestamp {
        if !self.0.contains_key(namespace) {
            self.0.retain(|_, free| *free > now);
        }
        let free = self.0.entry(namespace.to_owned()).or_insert(now);
        let turn = now.max(*free);
        *free = turn.checked_add(Self::APART).unwrap_or(turn);
        whole_second(turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_has_twenty_turns_a_second_and_takes_none_of_anothers() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut turns = LookTurns::default();
        let taken: Vec<_> = (0..6001).map(|_| turns.take("noisy", at(0))).collect();
        assert_eq!((taken[0], taken[20], taken[6000]), (at(0), at(1), at(300)));
        assert_eq!(turns.take("quiet", at(1)), at(1));
        assert_eq!(turns.take("noisy", at(400)), at(400));
    }
}
