//! Which object to reconcile next: two lanes, wall-clock timers and per-object backoff. Pure.

use crate::client::{Uid, backoff};
use jiff::{SignedDuration, Timestamp};
use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    time::Duration,
};

const URGENT_WORKERS: usize = 64;
const DEFERRED_WORKERS: usize = 16;
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// Urgent work that has run this long is stuck, and no longer holds deferred work back.
const STUCK_AFTER: SignedDuration = SignedDuration::from_secs(2);
/// Deferred work that has waited this long goes ahead anyway.
const PATIENCE: SignedDuration = SignedDuration::from_secs(30);

/// Deferred work waits until no urgent work is left.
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
    /// There is more to do, in the deferred lane.
    pub follow_up: bool,
    /// Why it failed; it will be retried.
    pub error: Option<String>,
}

#[derive(Default)]
struct Item {
    queued: Option<Lane>,
    running: bool,
    /// The greatest change that came while it was running.
    changed: Option<Change>,
    timer: Option<Timestamp>,
    failures: u32,
}

#[derive(Default)]
pub struct WorkQueue {
    items: HashMap<Uid, Item>,
    urgent: VecDeque<Uid>,
    /// May hold keys that have since moved to the other lane.
    deferred: VecDeque<(Uid, Timestamp)>,
    timers: BTreeSet<(Timestamp, Uid)>,
    urgent_running: usize,
    deferred_running: usize,
    last_urgent_start: Timestamp,
    last_tick: Timestamp,
}

impl WorkQueue {
    pub fn add(&mut self, key: Uid, change: Change) {
        let item = self.items.entry(key.clone()).or_default();
        // One object is never worked on twice at once, so it is queued when its work ends.
        if item.running {
            item.changed = Some(item.changed.unwrap_or(change).max(change));
            return;
        }
        let keeps_waiting = item.failures > 0 && change == Change::Minor;
        if item.queued != Some(Lane::Urgent) && !keeps_waiting {
            item.queued = Some(Lane::Urgent);
            self.urgent.push_back(key);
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
                self.add(key, Change::Significant);
            }
        }
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        self.timers.first().map(|(time, _)| *time)
    }

    pub fn depth(&self) -> usize {
        self.urgent.len() + self.deferred.len()
    }

    /// The next object to work on, if a worker is free for it.
    pub fn start(&mut self, now: Timestamp) -> Option<(Uid, Lane)> {
        let (key, lane) = self.pop_urgent(now).or_else(|| self.pop_deferred(now))?;
        let item = self.items.get_mut(&key)?;
        item.queued = None;
        item.running = true;
        if let Some(time) = item.timer.take() {
            self.timers.remove(&(time, key.clone()));
        }
        Some((key, lane))
    }

    fn pop_urgent(&mut self, now: Timestamp) -> Option<(Uid, Lane)> {
        if self.urgent_running >= URGENT_WORKERS {
            return None;
        }
        let key = self.urgent.pop_front()?;
        self.urgent_running += 1;
        self.last_urgent_start = now;
        Some((key, Lane::Urgent))
    }

    fn pop_deferred(&mut self, now: Timestamp) -> Option<(Uid, Lane)> {
        let urgent_is_stuck = now.duration_since(self.last_urgent_start).abs() > STUCK_AFTER;
        let quiet = self.urgent_running == 0 || urgent_is_stuck;
        while self.deferred_running < DEFERRED_WORKERS {
            let (_, since) = self.deferred.front()?;
            if !quiet && now.duration_since(*since).abs() <= PATIENCE {
                return None;
            }
            let (key, _) = self.deferred.pop_front()?;
            if let Some(item) = self.items.get(&key)
                && item.queued == Some(Lane::Deferred)
            {
                self.deferred_running += 1;
                return Some((key, Lane::Deferred));
            }
        }
        None
    }

    /// Ends the work that [`Self::start`] handed out, and returns the failures in a row.
    pub fn finish(&mut self, key: Uid, lane: Lane, next: &Next, now: Timestamp) -> u32 {
        match lane {
            Lane::Urgent => self.urgent_running -= 1,
            Lane::Deferred => self.deferred_running -= 1,
        }
        let old = self.items.remove(&key).unwrap_or_default();
        let mut item = Item {
            timer: next.wake,
            ..Item::default()
        };
        if next.error.is_some() {
            item.failures = old.failures.saturating_add(1);
            let wait = backoff(item.failures, LONGEST_RETRY);
            let retry = now.checked_add(wait).unwrap_or(Timestamp::MAX);
            item.timer = Some(next.wake.unwrap_or(retry).min(retry));
        } else if next.follow_up {
            // The part that failed last time may be the part that is left.
            item.failures = old.failures;
        }
        if next.follow_up {
            item.queued = Some(Lane::Deferred);
            self.deferred.push_back((key.clone(), now));
        }
        if let Some(time) = item.timer {
            self.timers.insert((time, key.clone()));
        }

        let failures = item.failures;
        if item.timer.is_some() || item.queued.is_some() {
            self.items.insert(key.clone(), item);
        }
        if let Some(change) = old.changed {
            self.add(key, change);
        }
        failures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(n: usize) -> Uid {
        Uid(n.to_string().into())
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn start_all(queue: &mut WorkQueue, now: Timestamp) -> Vec<(Uid, Lane)> {
        std::iter::from_fn(|| queue.start(now)).collect()
    }

    #[test]
    fn a_burst_is_bounded_and_ends_before_any_follow_up_begins() {
        let mut queue = WorkQueue::default();
        (0..500).for_each(|n| queue.add(key(n), Change::Significant));
        let (mut running, mut lanes) = (VecDeque::new(), Vec::new());
        loop {
            running.extend(start_all(&mut queue, at(0)));
            assert!(running.len() <= URGENT_WORKERS);
            let Some((key, lane)) = running.pop_front() else {
                break;
            };
            lanes.push(lane);
            queue.finish(
                key,
                lane,
                &Next {
                    follow_up: lane == Lane::Urgent,
                    ..Next::default()
                },
                at(0),
            );
        }
        assert_eq!(lanes, [[Lane::Urgent; 500], [Lane::Deferred; 500]].concat());
        assert!(queue.items.is_empty());
    }

    #[test]
    fn an_object_is_never_worked_on_twice_at_once_and_no_change_is_lost() {
        let mut queue = WorkQueue::default();
        queue.add(key(1), Change::Significant);
        assert_eq!(start_all(&mut queue, at(0)).len(), 1);
        queue.add(key(1), Change::Minor);
        assert_eq!(queue.start(at(0)), None);
        queue.finish(key(1), Lane::Urgent, &Next::default(), at(0));
        assert_eq!(queue.start(at(0)), Some((key(1), Lane::Urgent)));
    }

    #[test]
    fn a_failing_object_waits_unless_it_really_changed() {
        let mut queue = WorkQueue::default();
        queue.add(key(1), Change::Significant);
        queue.start(at(0));
        queue.finish(
            key(1),
            Lane::Urgent,
            &Next {
                error: Some("no".into()),
                ..Next::default()
            },
            at(0),
        );
        queue.add(key(1), Change::Minor);
        assert_eq!(queue.start(at(0)), None);
        assert!(queue.next_timer().unwrap() < at(1));
        queue.add(key(1), Change::Significant);
        assert!(queue.start(at(0)).is_some());
    }

    #[test]
    fn timers_follow_the_wall_clock_through_steps_either_way() {
        for (now, fires) in [(101, false), (5000, true), (50, true)] {
            let mut queue = WorkQueue::default();
            queue.add(key(1), Change::Significant);
            queue.tick(at(100));
            queue.start(at(100));
            queue.finish(
                key(1),
                Lane::Urgent,
                &Next {
                    wake: Some(at(200)),
                    ..Next::default()
                },
                at(100),
            );
            queue.tick(at(now));
            assert_eq!(queue.start(at(now)).is_some(), fires, "at {now}");
        }
    }
}
