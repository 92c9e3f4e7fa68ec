//! One lane of the work queue, in which namespaces take turns.
//!
//! A worker is only a call in flight, so the limit on workers is there to spare the API server.
//! A call that hangs costs that server little. So work that has run for a while stops counting
//! against the workers that everyone shares, and counts only against its own namespace.

use super::Tenant;
use crate::client::Uid;
use jiff::{SignedDuration, Timestamp};
use std::collections::{HashMap, VecDeque};

/// Work that has run this long frees its shared worker.
const SLOW_AFTER: SignedDuration = SignedDuration::from_millis(250);
/// Work that has run this long is stuck, and its namespace's deferred work no longer waits for it.
const STUCK_AFTER: SignedDuration = SignedDuration::from_secs(2);
const MOST_PASSED_OVER: usize = 64;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The workers that all namespaces share. One namespace may use as many, and no more.
    pub workers: usize,
    /// How many of one namespace's may be at objects whose last attempt failed.
    pub retries: usize,
    /// Past this many in all, slow ones included, each namespace is down to one.
    pub most_running: usize,
}

pub struct Entry {
    pub key: Uid,
    pub since: Timestamp,
    pub is_retry: bool,
}

/// What one namespace has waiting and running.
#[derive(Default)]
struct Share {
    first_attempts: VecDeque<Entry>,
    retries: VecDeque<Entry>,
    running: usize,
    running_retries: usize,
    last_start: Timestamp,
}

struct Running {
    key: Uid,
    tenant: Tenant,
    since: Timestamp,
    is_retry: bool,
}

pub struct Turns {
    limits: Limits,
    shares: HashMap<Tenant, Share>,
    /// The namespaces that have work waiting, the next to be served first.
    order: VecDeque<Tenant>,
    /// The oldest first.
    running: Vec<Running>,
    depth: usize,
}

impl Turns {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            shares: HashMap::new(),
            order: VecDeque::new(),
            running: Vec::new(),
            depth: 0,
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn push(&mut self, tenant: &Tenant, entry: Entry) {
        let share = self.shares.entry(tenant.clone()).or_default();
        if !share.is_waiting() {
            self.order.push_back(tenant.clone());
        }
        if entry.is_retry {
            share.retries.push_back(entry);
        } else {
            share.first_attempts.push_back(entry);
        }
        self.depth += 1;
    }

    /// Whether no shared worker is in use.
    pub fn is_quiet(&self, now: Timestamp) -> bool {
        self.shared_workers_in_use(now) == 0
    }

    /// Whether `tenant` has work here that is getting on.
    pub fn has_work_of(&self, tenant: &Tenant, now: Timestamp) -> bool {
        self.shares.get(tenant).is_some_and(|share| {
            let is_moving = now.duration_since(share.last_start).abs() <= STUCK_AFTER;
            let has_first_attempts =
                !share.first_attempts.is_empty() || share.running > share.running_retries;
            has_first_attempts && (is_moving || share.running == 0)
        })
    }

    fn shared_workers_in_use(&self, now: Timestamp) -> usize {
        let newest_first = self.running.iter().rev();
        newest_first
            .take_while(|work| now.duration_since(work.since).abs() < SLOW_AFTER)
            .count()
    }

    /// Starts the work of the first namespace in line that has room, and that `may_start` allows.
    pub fn start(
        &mut self,
        now: Timestamp,
        may_start: impl Fn(&Tenant, &Entry) -> bool,
    ) -> Option<Uid> {
        if self.order.is_empty() || self.shared_workers_in_use(now) >= self.limits.workers {
            return None;
        }
        let most = if self.running.len() < self.limits.most_running {
            self.limits.workers
        } else {
            1
        };
        let tenant = self.next_in_line(most, may_start)?;
        let share = self.shares.get_mut(&tenant)?;
        let entry = share
            .first_attempts
            .pop_front()
            .or_else(|| share.retries.pop_front())?;
        share.running += 1;
        share.running_retries += usize::from(entry.is_retry);
        share.last_start = now;
        if share.is_waiting() {
            self.order.push_back(tenant.clone());
        }
        self.depth -= 1;
        self.running.push(Running {
            key: entry.key.clone(),
            tenant,
            since: now,
            is_retry: entry.is_retry,
        });
        Some(entry.key)
    }

    /// Namespaces that cannot start go to the back. Thousands may be waiting, and we are asked
    /// often, so each call looks at only a few.
    fn next_in_line(
        &mut self,
        most: usize,
        may_start: impl Fn(&Tenant, &Entry) -> bool,
    ) -> Option<Tenant> {
        for _ in 0..self.order.len().min(MOST_PASSED_OVER) {
            let tenant = self.order.pop_front()?;
            if let Some(share) = self.shares.get(&tenant)
                && share.running < most
                && share
                    .next(self.limits)
                    .is_some_and(|entry| may_start(&tenant, entry))
            {
                return Some(tenant);
            }
            self.order.push_back(tenant);
        }
        None
    }

    /// Takes back a start whose entry was a leftover. Its key may really be running too.
    pub fn cancel_last_start(&mut self) {
        if let Some(work) = self.running.pop() {
            self.release(&work);
        }
    }

    pub fn finish(&mut self, key: &Uid) {
        if let Some(place) = self.running.iter().position(|work| work.key == *key) {
            let work = self.running.remove(place);
            self.release(&work);
        }
    }

    fn release(&mut self, work: &Running) {
        let Some(share) = self.shares.get_mut(&work.tenant) else {
            return;
        };
        share.running -= 1;
        share.running_retries -= usize::from(work.is_retry);
        if share.running == 0 && !share.is_waiting() {
            self.shares.remove(&work.tenant);
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.shares.is_empty()
            && self.order.is_empty()
            && self.running.is_empty()
            && self.depth == 0
    }
}

impl Share {
    fn is_waiting(&self) -> bool {
        !self.first_attempts.is_empty() || !self.retries.is_empty()
    }

    /// A retry will probably fail again, so it waits behind every first attempt.
    fn next(&self, limits: Limits) -> Option<&Entry> {
        match self.first_attempts.front() {
            Some(entry) => Some(entry),
            None if self.running_retries < limits.retries => self.retries.front(),
            None => None,
        }
    }
}
