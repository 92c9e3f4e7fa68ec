//! Runs reconciles in the order that the [`WorkQueue`] gives.

use super::{Change, Lane, Next, Tenant, queue::WorkQueue};
use crate::{client::Uid, telemetry::metrics};
use futures::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use parking_lot::Mutex;
use prometheus::{HistogramVec, IntCounterVec, IntGaugeVec};
use std::{
    collections::HashMap,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use tokio::sync::Notify;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Sleeps run on the monotonic clock, so a step of the wall clock goes unnoticed for this long.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// Work that is waiting may get a worker by the mere passing of time.
const WHILE_WAITING: Duration = Duration::from_millis(50);
/// How long a stopping controller goes on recording what it has done.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

static RECONCILES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    metrics::counter(
        "controller_runtime_reconcile_total",
        "Reconciles, by result.",
        &["controller", "result"],
    )
});
static ERRORS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    metrics::counter(
        "controller_runtime_reconcile_errors_total",
        "Reconciles that failed.",
        &["controller"],
    )
});
static DURATION: LazyLock<HistogramVec> = LazyLock::new(|| {
    metrics::seconds(
        "controller_runtime_reconcile_time_seconds",
        "Time taken by a reconcile.",
        &["controller"],
    )
});
static DEPTH: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    metrics::gauge(
        "workqueue_depth",
        "Objects waiting to be reconciled.",
        &["name", "controller"],
    )
});

/// The objects that one controller has yet to look at.
#[derive(Default)]
pub struct Dispatcher {
    /// The changes that the queue has yet to take in. Watches hold their caches' locks as they
    /// report, so the namespace of each key is looked up later.
    changes: Mutex<HashMap<Uid, Change>>,
    is_busy: AtomicBool,
    added: Notify,
    /// Each watch holds one of its tokens until it has listed everything.
    unsynced: TaskTracker,
}

impl Dispatcher {
    /// Nothing is reconciled until every such token has been dropped.
    pub fn sync_token(&self) -> tokio_util::task::task_tracker::TaskTrackerToken {
        self.unsynced.token()
    }

    /// Ends once [`Self::run`] has begun and every watch has listed.
    pub async fn synced(&self) {
        self.unsynced.wait().await;
    }

    /// See [`WorkQueue::is_busy`].
    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Relaxed)
    }

    pub fn add(&self, keys: Vec<Uid>, change: Change) {
        for key in keys {
            let mut changes = self.changes.lock();
            let greatest = changes.entry(key).or_insert(change);
            *greatest = change.max(*greatest);
            self.added.notify_one();
        }
    }

    /// Waits for the caches, then works until `stop`. Dropping this future cancels every reconcile.
    pub async fn run<F: Future<Output = Next>>(
        &self,
        controller: &str,
        stop: &CancellationToken,
        tenant_of: impl Fn(&Uid) -> Tenant,
        reconcile: impl Fn(Uid, Lane) -> F,
    ) {
        self.unsynced.close();
        tokio::select! {
            biased;
            () = stop.cancelled() => return,
            () = self.unsynced.wait() => {}
        }
        tracing::info!(controller, "controller started");
        let flush_ends = async {
            stop.cancelled().await;
            tokio::time::sleep(FLUSH_TIMEOUT).await;
        };
        tokio::select! {
            () = self.work(controller, stop, tenant_of, reconcile) => {}
            () = flush_ends => tracing::warn!(controller, "stopped with work left for the next leader"),
        }
    }

    async fn work<F: Future<Output = Next>>(
        &self,
        controller: &str,
        stop: &CancellationToken,
        tenant_of: impl Fn(&Uid) -> Tenant,
        reconcile: impl Fn(Uid, Lane) -> F,
    ) {
        let depth = DEPTH.with_label_values(&[controller, controller]);
        // A series that first appears at 1 shows no increase, so these start at 0.
        DURATION.with_label_values(&[controller]);
        ERRORS.with_label_values(&[controller]).inc_by(0);
        let mut queue = WorkQueue::default();
        let mut running = FuturesUnordered::new();
        loop {
            let now = Timestamp::now();
            let stopping = stop.is_cancelled();
            // A controller that is stopping finishes what is queued, but lets no timer add to it.
            if !stopping {
                queue.tick(now);
            }
            let changes = std::mem::take(&mut *self.changes.lock());
            for (key, change) in changes {
                queue.add(key, &tenant_of, change);
            }
            while let Some((key, lane)) = queue.start(now) {
                let started = Instant::now();
                let work = reconcile(key.clone(), lane);
                running.push(async move { (key, lane, work.await, started) });
            }
            depth.set(queue.depth().try_into().unwrap_or(i64::MAX));
            self.is_busy.store(queue.is_busy(now), Relaxed);

            let mut sleep = if queue.depth() > 0 {
                WHILE_WAITING
            } else {
                LONGEST_SLEEP
            };
            if !stopping && let Some(timer) = queue.next_timer() {
                sleep = sleep.min(timer.duration_since(now).unsigned_abs());
            }
            if stopping && running.is_empty() {
                return;
            }
            tokio::select! {
                Some((key, lane, next, started)) = running.next() => {
                    let failures = queue.finish(key, lane, &next, Timestamp::now());
                    report(controller, &next, started.elapsed(), failures);
                }
                () = self.added.notified() => {}
                () = stop.cancelled(), if !stopping => {}
                () = tokio::time::sleep(sleep) => {}
            }
        }
    }
}

fn report(controller: &str, next: &Next, took: Duration, failures: u32) {
    DURATION
        .with_label_values(&[controller])
        .observe(took.as_secs_f64());
    RECONCILES
        .with_label_values(&[controller, result_label(next)])
        .inc();
    let Some(error) = &next.error else {
        return;
    };
    ERRORS.with_label_values(&[controller]).inc();
    // An object may fail for days, so its failures are logged less and less often.
    if failures.is_power_of_two() {
        tracing::warn!(controller, failures, error, "a reconcile failed; retrying");
    }
}

/// controller-runtime's words for how a reconcile ended.
fn result_label(next: &Next) -> &'static str {
    if next.error.is_some() {
        "error"
    } else if next.again || next.follow_up {
        "requeue"
    } else if next.wake.is_some() {
        "requeue_after"
    } else {
        "success"
    }
}
