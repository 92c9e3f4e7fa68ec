//! Lists a collection page by page, then watches it, and lists again when it must.
//!
//! A restore of etcd takes resource versions back, and a watch from a version of the lost history
//! reports no error: it just misses changes. Three things cast doubt on our version, and each leads
//! to a fresh list: a lost connection, as a restore restarts the API server; a collection that is
//! behind our version when a watch is reopened; and [`Cluster::report_rewind`].

use super::watch::Watchable;
use crate::{
    client::{
        ApiError, Call, Changes, Cluster, Collection, Listed, Page, ResourceVersion, backoff,
        current_version,
    },
    telemetry::metrics,
};
use kube::{
    api::ListParams,
    core::{ApiResource, WatchEvent},
    runtime::watcher::{Config, Event},
};
use prometheus::{IntGauge, IntGaugeVec};
use std::{collections::VecDeque, sync::LazyLock, time::Duration};
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout},
};

/// We never hold a page whole, but the API server may.
const PAGE_SIZE: u32 = 100;
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// Doubt leads to a list at most this often, so that a flapping connection causes no storm of them.
const RELIST_INTERVAL: Duration = Duration::from_secs(20);
/// No change is seen during the check of our version, so a slow check is left for the next time.
const CHECK_TIMEOUT: Duration = Duration::from_secs(2);
/// A watch that ends sooner than this has failed, however it ends.
const SHORTEST_WATCH: Duration = Duration::from_secs(2);
const WARNING_INTERVAL: Duration = Duration::from_secs(60);
/// An API server that is starting may refuse for a moment what it will then allow.
const BRIEF_REFUSAL: Duration = Duration::from_secs(2);
/// How often an optional kind is asked for again, if its CRD is missing, and if we lack the right.
const RETRY_UNKNOWN: Duration = Duration::from_secs(3);
const RETRY_FORBIDDEN: Duration = Duration::from_secs(20);

static STALE: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    metrics::gauge(
        "cronwarden_stale_watches",
        "Watches that have yet to finish a list, or are failing.",
        &["resource"],
    )
});

/// Counts one watch as stale for as long as it lives.
struct Stale(IntGauge);

impl Stale {
    fn new(resource: &ApiResource) -> Self {
        let gauge = STALE.with_label_values(&[&resource.plural]);
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Stale {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// Whether an install can work without a kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    /// If its CRD is missing, or we have never been allowed to list it, it is listed as empty.
    Optional,
    /// The same, but the install should have that right, so the watch counts as stale without it.
    Expected,
}

enum Phase {
    /// An optional kind has been listed as empty, and is asked for again after this long.
    Unavailable(Duration),
    Unlisted,
    Listing {
        /// What the current page is asked for with, unless it is the first.
        token: Option<String>,
        /// `None` until it has been opened.
        page: Option<Box<Page>>,
    },
    Listed,
    Watching(Changes, Instant),
    /// A watch has ended, and the next has yet to be opened.
    Interrupted,
}

pub struct Watcher<T> {
    cluster: Cluster,
    resource: ApiResource,
    collection: Collection,
    config: Config,
    need: Need,
    began: Instant,
    is_listed_as_empty: bool,
    phase: Phase,
    pending: VecDeque<Event<T>>,
    /// Every change up to this version has been seen.
    version: ResourceVersion,
    rewinds: watch::Receiver<()>,
    /// `version` may belong to a history that a restore has undone.
    in_doubt: bool,
    has_listed: bool,
    next_relist: Instant,
    failures: u32,
    next_warning: Instant,
    stale: Option<Stale>,
}

impl<T: Watchable> Watcher<T> {
    pub fn new(
        cluster: &Cluster,
        resource: &ApiResource,
        namespace: Option<&str>,
        config: Config,
        need: Need,
    ) -> Self {
        Self {
            cluster: cluster.clone(),
            resource: resource.clone(),
            collection: Collection::new(resource, namespace),
            config,
            need,
            began: Instant::now(),
            is_listed_as_empty: false,
            phase: Phase::Unlisted,
            pending: VecDeque::new(),
            version: ResourceVersion::default(),
            rewinds: cluster.rewinds(),
            in_doubt: false,
            has_listed: false,
            next_relist: Instant::now(),
            failures: 0,
            next_warning: Instant::now(),
            stale: Some(Stale::new(resource)),
        }
    }

    pub async fn next(&mut self) -> Event<T> {
        loop {
            if let Some(event) = self.pending.pop_front() {
                return event;
            }
            if let Err(error) = self.step().await {
                self.recover(&error).await;
            }
        }
    }

    async fn step(&mut self) -> Result<(), ApiError> {
        let relist_is_due = self.in_doubt && Instant::now() >= self.next_relist;
        match &mut self.phase {
            Phase::Unlisted => self.begin_list(),
            Phase::Unavailable(pause) => {
                sleep(*pause).await;
                self.phase = Phase::Listing {
                    token: None,
                    page: None,
                };
            }
            Phase::Listing { token, page: None } => {
                let token = token.clone();
                self.open_page(token).await?;
            }
            Phase::Listing {
                page: Some(page), ..
            } => {
                let listed = page.next().await?;
                self.take_listed(listed);
            }
            _ if relist_is_due => self.begin_list(),
            Phase::Listed => self.open().await?,
            Phase::Interrupted => {
                self.check_version().await;
                self.open().await?;
            }
            Phase::Watching(changes, opened) => {
                let opened = *opened;
                tokio::select! {
                    change = changes.next() => self.take_change(change, opened).await?,
                    Ok(()) = self.rewinds.changed() => self.in_doubt = true,
                    () = sleep_until(self.next_relist), if self.in_doubt => {}
                }
            }
        }
        Ok(())
    }

    /// `Init` is delivered before the first request, so the list is no older than any write that
    /// the cache held by then.
    fn begin_list(&mut self) {
        self.mark_stale();
        self.pending.push_back(Event::Init);
        self.phase = Phase::Listing {
            token: None,
            page: None,
        };
    }

    async fn open_page(&mut self, token: Option<String>) -> Result<(), ApiError> {
        if token.is_none() {
            self.in_doubt = false;
            self.rewinds.mark_unchanged();
        }
        let params = ListParams {
            continue_token: token.clone(),
            ..self.selectors().limit(PAGE_SIZE)
        };
        let call = Call::list(self.collection.clone(), params);
        let page = Some(Box::new(self.cluster.page(call).await?));
        self.phase = Phase::Listing { token, page };
        Ok(())
    }

    fn take_listed(&mut self, listed: Listed<T>) {
        let metadata = match listed {
            Listed::Object(object) => return self.pending.push_back(Event::InitApply(object)),
            Listed::End(metadata) => metadata,
        };
        self.version = metadata.resource_version;
        let token = metadata.into_continue_token();
        if token.is_some() {
            self.phase = Phase::Listing { token, page: None };
            return;
        }
        self.pending.push_back(Event::InitDone);
        self.phase = Phase::Listed;
        if self.has_listed {
            self.next_relist = Instant::now() + RELIST_INTERVAL;
        }
        self.has_listed = true;
        self.is_listed_as_empty = false;
    }

    /// A failed check is not reported, as the watch that follows will meet any lasting fault.
    async fn check_version(&mut self) {
        let fields = self.config.field_selector.clone();
        let check = current_version(&self.cluster, self.collection.clone(), fields);
        if let Ok(Ok(current)) = timeout(CHECK_TIMEOUT, check).await
            && current < self.version
        {
            self.cluster.report_rewind();
        }
    }

    async fn open(&mut self) -> Result<(), ApiError> {
        let call = Call::watch(self.collection.clone(), self.selectors(), self.version);
        self.phase = Phase::Watching(self.cluster.watch(call).await?, Instant::now());
        self.stale = None;
        Ok(())
    }

    async fn take_change(
        &mut self,
        change: Result<Option<WatchEvent<T>>, ApiError>,
        opened: Instant,
    ) -> Result<(), ApiError> {
        let has_lasted = opened.elapsed() >= SHORTEST_WATCH;
        if has_lasted {
            self.failures = 0;
        }
        match change? {
            Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                self.version = object.version();
                self.pending.push_back(Event::Apply(object));
            }
            Some(WatchEvent::Deleted(object)) => {
                self.version = object.version();
                self.pending.push_back(Event::Delete(object));
            }
            Some(WatchEvent::Bookmark(bookmark)) => {
                let version = bookmark.metadata.resource_version.try_into();
                self.version = version.map_err(ApiError::transport)?;
            }
            Some(WatchEvent::Error(status)) => return Err(ApiError::Refused(status)),
            None => {
                self.phase = Phase::Interrupted;
                if !has_lasted {
                    self.back_off(Duration::ZERO).await;
                }
            }
        }
        Ok(())
    }

    /// Leaves a list at the page that failed, unless the server no longer has that list's version.
    /// The objects that such a page has already delivered come again.
    async fn recover(&mut self, error: &ApiError) {
        if let Some(pause) = self.pause_if_unavailable(error) {
            return self.list_as_empty(error, pause);
        }
        if error.is_version_lost() {
            self.phase = Phase::Unlisted;
        } else {
            self.warn(error);
            let is_listing = matches!(self.phase, Phase::Listing { .. });
            // A proxy answers with a 5xx for a server that is down. Pages get those from a server
            // that is only busy, too, and the last thing that it needs is another list.
            if error.is_unanswered() || (!is_listing && error.code() >= Some(500)) {
                self.in_doubt = true;
            }
            if let Phase::Listing { token, page } = &mut self.phase {
                *page = None;
                // What we have created or been shown since `Init` may be gone by the next attempt
                // at the first page, so it must await the list too.
                if token.is_none() {
                    self.pending.push_back(Event::Init);
                }
            } else {
                self.phase = Phase::Interrupted;
            }
        }
        self.back_off(error.retry_after()).await;
    }

    fn pause_if_unavailable(&self, error: &ApiError) -> Option<Duration> {
        let is_never_allowed = !self.has_listed && self.began.elapsed() >= BRIEF_REFUSAL;
        match (self.need, error.code()) {
            (Need::Optional | Need::Expected, Some(404)) => Some(RETRY_UNKNOWN),
            (Need::Optional | Need::Expected, Some(403)) if is_never_allowed => {
                Some(RETRY_FORBIDDEN)
            }
            _ => None,
        }
    }

    fn list_as_empty(&mut self, error: &ApiError, pause: Duration) {
        if !self.is_listed_as_empty {
            self.is_listed_as_empty = true;
            self.pending.extend([Event::Init, Event::InitDone]);
            let (resource, cause) = (&self.resource.plural, error.to_string());
            tracing::warn!(
                resource,
                cause,
                "cannot list; going on as if there were none"
            );
        }
        if self.need == Need::Optional || error.is_not_found() {
            self.stale = None;
        }
        self.phase = Phase::Unavailable(pause);
    }

    async fn back_off(&mut self, at_least: Duration) {
        self.mark_stale();
        self.failures = self.failures.saturating_add(1);
        sleep(backoff(self.failures, LONGEST_RETRY).max(at_least)).await;
    }

    fn warn(&mut self, error: &ApiError) {
        if Instant::now() < self.next_warning {
            return;
        }
        self.next_warning = Instant::now() + WARNING_INTERVAL;
        let cause = if error.is_not_found() {
            "the API server does not know this kind: install its CRD".to_owned()
        } else {
            error.to_string()
        };
        let resource = format!("{}.{}", self.resource.plural, self.resource.api_version);
        tracing::warn!(resource, cause, "cannot watch; retrying");
    }

    fn mark_stale(&mut self) {
        if self.stale.is_none() {
            self.stale = Some(Stale::new(&self.resource));
        }
    }

    fn selectors(&self) -> ListParams {
        ListParams {
            label_selector: self.config.label_selector.clone(),
            field_selector: self.config.field_selector.clone(),
            ..ListParams::default()
        }
    }
}
