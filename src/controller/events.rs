//! Events that are recorded once, however often a crash makes us try, and that hold nothing up.
//!
//! The store for Events is often a separate etcd, and may be slow or down while the rest works. So
//! each Event is sent by a task of its own, which a caller waits for only while that store is quick.

use crate::{
    client::{ApiError, Call, Cluster, Collection, backoff},
    telemetry::metrics::{self, UNLABELLED},
    text::{shorten, stable_digest},
};
use k8s_openapi::api::core::v1::{self, ObjectReference};
use parking_lot::Mutex;
use prometheus::IntCounter;
use serde_json::{Value, json};
use std::{
    collections::HashSet,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};
use tokio::{
    sync::Semaphore,
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

/// The longest that a caller waits for its Events.
const PATIENCE: Duration = Duration::from_millis(500);
/// How many Events may be on their way or waiting for a retry. Further ones are dropped.
const BACKLOG: usize = 2000;
const SENDERS: usize = 16;
const LONGEST_RETRY: Duration = Duration::from_secs(30);
const GIVE_UP_AFTER: Duration = Duration::from_secs(600);
/// Names are remembered for up to twice this long, which is less than the life of an Event.
const REMEMBER_FOR: Duration = Duration::from_secs(1500);
const MOST_REMEMBERED: usize = 8192;

static DROPPED: LazyLock<IntCounter> = LazyLock::new(|| {
    metrics::counter(
        "cronwarden_events_dropped_total",
        "Events that could not be recorded.",
        &[],
    )
    .with_label_values(UNLABELLED)
});

/// An Event's `type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Severity {
    Normal,
    Warning,
}

/// Something that `kubectl describe` should show.
#[derive(Debug)]
pub struct Event {
    pub severity: Severity,
    pub reason: &'static str,
    /// Tells this occurrence from others with the same reason.
    pub key: String,
    pub message: String,
}

/// Sends Events in the background.
pub struct Recorder {
    sender: Arc<Sender>,
    backlog: Arc<Semaphore>,
    recent: Mutex<RecentNames>,
}

struct Sender {
    cluster: Cluster,
    turns: Semaphore,
    /// Whether the last Event failed, or took longer than a caller would wait.
    is_slow: AtomicBool,
}

/// An Event that is on its way, unless it had to be dropped.
pub struct Delivery(Option<JoinHandle<()>>);

impl Recorder {
    pub fn new(cluster: Cluster) -> Self {
        LazyLock::force(&DROPPED);
        Self {
            sender: Arc::new(Sender {
                cluster,
                turns: Semaphore::new(SENDERS),
                is_slow: AtomicBool::new(false),
            }),
            backlog: Arc::new(Semaphore::new(BACKLOG)),
            recent: Mutex::new(RecentNames::new(Instant::now())),
        }
    }

    /// Starts to record `event` about `subject`. Returns `None` if we have done so lately.
    pub fn record(&self, event: &Event, subject: &ObjectReference) -> Option<Delivery> {
        let uid = subject.uid.as_deref().unwrap_or_default();
        let digest = stable_digest([uid, event.reason, &event.key]);
        if !self.recent.lock().insert(&digest, Instant::now()) {
            return None;
        }
        let Ok(place) = self.backlog.clone().try_acquire_owned() else {
            DROPPED.inc();
            return Some(Delivery(None));
        };
        let body = event.to_json(subject, &digest, self.sender.cluster.manager());
        let events = Collection::of::<v1::Event>(subject.namespace.as_deref());
        let call = Call::create(events, &body).metadata_only();
        let sender = self.sender.clone();
        let task = tokio::spawn(async move {
            if let Err(error) = sender.deliver(call).await {
                DROPPED.inc();
                tracing::warn!(error = error.to_string(), "cannot record an Event");
            }
            drop(place);
        });
        Some(Delivery(Some(task)))
    }

    /// Waits a moment for `deliveries`, so that on a healthy server a crash loses none of them.
    pub async fn wait_briefly(&self, deliveries: Vec<Delivery>) {
        if self.sender.is_slow.load(Relaxed) {
            return;
        }
        let tasks = deliveries.into_iter().filter_map(|delivery| delivery.0);
        if timeout(PATIENCE, futures::future::join_all(tasks))
            .await
            .is_err()
        {
            self.sender.is_slow.store(true, Relaxed);
        }
    }
}

impl Sender {
    async fn deliver(&self, call: Call) -> Result<(), ApiError> {
        let began = Instant::now();
        let mut failures = 0;
        loop {
            let turn = self.turns.acquire().await;
            let result = self.cluster.send(call.clone()).await;
            drop(turn);
            let error = match result {
                // A conflict means that an earlier attempt, or an earlier leader, has recorded it.
                Err(error) if !error.is_conflict() => error,
                _ => {
                    self.is_slow.store(began.elapsed() > PATIENCE, Relaxed);
                    return Ok(());
                }
            };
            if error.is_definite() || matches!(error, ApiError::Fenced) {
                return Err(error);
            }
            self.is_slow.store(true, Relaxed);
            if began.elapsed() > GIVE_UP_AFTER {
                return Err(error);
            }
            failures += 1;
            sleep(backoff(failures, LONGEST_RETRY)).await;
        }
    }
}

impl Event {
    fn to_json(&self, subject: &ObjectReference, digest: &str, manager: &str) -> Value {
        let subject_name = subject.name.as_deref().unwrap_or_default();
        let prefix: String = subject_name.chars().take(200).collect();
        let now = jiff::Timestamp::now();
        json!({
            "metadata": {"name": format!("{}.{digest}", prefix.trim_end_matches(['.', '-']))},
            "involvedObject": subject,
            "type": self.severity,
            "reason": self.reason,
            "message": shorten(&self.message, 1000),
            "source": {"component": manager},
            "reportingComponent": manager,
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        })
    }
}

/// A set that forgets. When the newer half is old or full, it takes the older half's place.
struct RecentNames {
    newer: HashSet<Box<str>>,
    older: HashSet<Box<str>>,
    since: Instant,
}

impl RecentNames {
    fn new(now: Instant) -> Self {
        Self {
            newer: HashSet::new(),
            older: HashSet::new(),
            since: now,
        }
    }

    /// Returns whether `name` is new.
    fn insert(&mut self, name: &str, now: Instant) -> bool {
        if self.newer.len() >= MOST_REMEMBERED || now - self.since > REMEMBER_FOR {
            self.older = std::mem::take(&mut self.newer);
            self.since = now;
        }
        !self.older.contains(name) && self.newer.insert(name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_remembered_for_a_while_and_memory_is_bounded() {
        let start = Instant::now();
        let mut recent = RecentNames::new(start);
        for (seconds, is_new) in [(0, true), (1, false), (1501, false), (3002, true)] {
            let now = start + Duration::from_secs(seconds);
            assert_eq!(recent.insert("a", now), is_new, "at {seconds}");
        }
        for n in 0..5 * MOST_REMEMBERED {
            recent.insert(&n.to_string(), recent.since);
        }
        assert!(recent.newer.len() + recent.older.len() <= 2 * MOST_REMEMBERED);
    }
}
