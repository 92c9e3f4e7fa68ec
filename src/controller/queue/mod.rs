//! Which object to reconcile next: two lanes, wall-clock timers and per-object backoff. Pure.
//!
//! Within each lane, namespaces take [`turns`], so that no tenant's work holds up another's.

mod turns;

use crate::client::{Uid, backoff};
use jiff::{SignedDuration, Timestamp};
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};
use turns::{Entry, Limits, Turns};

const URGENT: Limits = Limits {
    workers: 64,
    retries: 8,
    most_running: 256,
};
const DEFERRED: Limits = Limits {
    workers: 16,
    retries: 4,
    most_running: 64,
};
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long deferred work gives way to the urgent work of other namespaces, and to that of its own.
const PATIENCE_WITH_OTHERS: SignedDuration = SignedDuration::from_secs(1);
const PATIENCE_WITH_OWN: SignedDuration = SignedDuration::from_secs(30);

/// The namespace whose share of the workers an object uses.
pub type Tenant = Arc<str>;

/// Deferred work gives way to urgent work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Urgent,
    Deferred,
}

/// How much a change to an object matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// It cannot have mended a failure, so an object that is backing off keeps waiting.
    Minor,
    Significant,
}

/// What a reconcile asks for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Next {
    /// When to look again, by the wall clock.
    pub wake: Option<Timestamp>,
    /// There is more to do in the urgent lane, once others have had a turn.
    pub again: bool,
    /// There is more to do, in the deferred lane.
    pub follow_up: bool,
    /// Why it failed; it will be retried.
    pub error: Option<String>,
}

struct Item {
    tenant: Tenant,
    queued: Option<Lane>,
    running: bool,
    /// The greatest change that came while it was running.
    changed: Option<Change>,
    timer: Option<Timestamp>,
    failures: u32,
}

pub struct WorkQueue {
    items: HashMap<Uid, Item>,
    urgent: Turns,
    /// May hold keys that have since moved to the other lane.
    deferred: Turns,
    timers: BTreeSet<(Timestamp, Uid)>,
    last_tick: Timestamp,
}

impl Default for WorkQueue {
    fn default() -> Self {
        Self {
            items: HashMap::new(),
            urgent: Turns::new(URGENT),
            deferred: Turns::new(DEFERRED),
            timers: BTreeSet::new(),
            last_tick: Timestamp::default(),
        }
    }
}

impl WorkQueue {
    /// `tenant` is asked only for a key that the queue does not know.
    pub fn add(&mut self, key: Uid, tenant: impl FnOnce(&Uid) -> Tenant, change: Change) {
        self.items
            .entry(key.clone())
            .or_insert_with_key(|key| Item {
                tenant: tenant(key),
                queued: None,
                running: false,
                changed: None,
                timer: None,
                failures: 0,
            });
        self.note_change(key, change);
    }

    fn note_change(&mut self, key: Uid, change: Change) {
        let Some(item) = self.items.get_mut(&key) else {
            return;
        };
        // One object is never worked on twice at once, so it is queued when its work ends.
        if item.running {
            item.changed = Some(item.changed.unwrap_or(change).max(change));
            return;
        }
        let keeps_waiting = item.failures > 0 && change == Change::Minor;
        if item.queued != Some(Lane::Urgent) && !keeps_waiting {
            item.queued = Some(Lane::Urgent);
            self.urgent
                .push(&item.tenant, item.entry(key, self.last_tick));
        }
    }

    /// Queues what has fallen due.
    pub fn tick(&mut self, now: Timestamp) {
        // After the clock steps back, every timer was set by a wrong clock, so all are due.
        let due = if now < self.last_tick {
            Timestamp::MAX
        } else {
            now
        };
        self.last_tick = now;
        while self.next_timer().is_some_and(|time| time <= due) {
            if let Some((_, key)) = self.timers.pop_first() {
                self.note_change(key, Change::Significant);
            }
        }
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        self.timers.first().map(|(time, _)| *time)
    }

    pub fn depth(&self) -> usize {
        self.urgent.depth() + self.deferred.depth()
    }

    /// Whether work is waiting for workers that are getting on. Calls that hang do not count.
    pub fn is_busy(&self, now: Timestamp) -> bool {
        self.depth() > 0 && !(self.urgent.is_quiet(now) && self.deferred.is_quiet(now))
    }

    /// The next object to work on, if a worker is free for it.
    pub fn start(&mut self, now: Timestamp) -> Option<(Uid, Lane)> {
        let (key, lane) = match self.urgent.start(now, |_, _| true) {
            Some(key) => (key, Lane::Urgent),
            None => (self.start_deferred(now)?, Lane::Deferred),
        };
        let item = self.items.get_mut(&key)?;
        item.queued = None;
        item.running = true;
        if let Some(time) = item.timer.take() {
            self.timers.remove(&(time, key.clone()));
        }
        Some((key, lane))
    }

    fn start_deferred(&mut self, now: Timestamp) -> Option<Uid> {
        let urgent = &self.urgent;
        let is_quiet = urgent.is_quiet(now);
        let may_start = |tenant: &Tenant, entry: &Entry| {
            let waited = now.duration_since(entry.since).abs();
            if urgent.has_work_of(tenant, now) {
                return waited > PATIENCE_WITH_OWN;
            }
            is_quiet || waited > PATIENCE_WITH_OTHERS
        };
        loop {
            let key = self.deferred.start(now, may_start)?;
            if self
                .items
                .get(&key)
                .is_some_and(|item| item.queued == Some(Lane::Deferred))
            {
                return Some(key);
            }
            self.deferred.cancel_last_start();
        }
    }

    /// Ends the work that [`Self::start`] handed out, and returns the failures in a row.
    pub fn finish(&mut self, key: Uid, lane: Lane, next: &Next, now: Timestamp) -> u32 {
        match lane {
            Lane::Urgent => self.urgent.finish(&key),
            Lane::Deferred => self.deferred.finish(&key),
        }
        let Some(item) = self.items.get_mut(&key) else {
            return 0;
        };
        item.running = false;
        item.timer = next.wake;
        if next.error.is_some() {
            item.failures = item.failures.saturating_add(1);
            let wait = backoff(item.failures, LONGEST_RETRY);
            let retry = now.checked_add(wait).unwrap_or(Timestamp::MAX);
            item.timer = Some(next.wake.unwrap_or(retry).min(retry));
        } else if !next.follow_up {
            // With a follow-up, the part that failed last time may be the part that is left.
            item.failures = 0;
        }
        if next.follow_up {
            item.queued = Some(Lane::Deferred);
            self.deferred
                .push(&item.tenant, item.entry(key.clone(), now));
        }
        if let Some(time) = item.timer {
            self.timers.insert((time, key.clone()));
        }

        let failures = item.failures;
        let is_idle = item.timer.is_none() && item.queued.is_none();
        match item.changed.take() {
            _ if next.again => self.note_change(key, Change::Significant),
            Some(change) => self.note_change(key, change),
            None if is_idle => {
                self.items.remove(&key);
            }
            None => {}
        }
        failures
    }
}

impl Item {
    fn entry(&self, key: Uid, since: Timestamp) -> Entry {
        Entry {
            key,
            since,
            is_retry: self.failures > 0,
        }
    }
}

#[cfg(test)]
mod tests;
