//! Watches that decode only a few fields and never end.

pub use super::watcher::Need;
use super::{Cached, watcher::Watcher};
use crate::client::Cluster;
use futures::{Stream, StreamExt, stream};
use kube::{
    Resource,
    core::ApiResource,
    runtime::watcher::{Config, Event},
};
use serde::de::DeserializeOwned;
use tokio_util::task::task_tracker::TaskTrackerToken;

/// The part of the cluster that one install looks after.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// Empty means all of them.
    pub namespaces: Vec<String>,
    pub selector: Option<String>,
}

impl Scope {
    /// The same namespaces, with another label selector.
    pub fn selecting(&self, selector: Option<String>) -> Self {
        Self {
            namespaces: self.namespaces.clone(),
            selector,
        }
    }

    /// Passes each event in this scope to `observe`, with the namespace of its watch, for ever.
    /// `sync_token` is dropped once everything has been listed.
    pub async fn follow<T: Watchable>(
        &self,
        cluster: &Cluster,
        resource: &ApiResource,
        sync_token: TaskTrackerToken,
        observe: impl Fn(Event<T>, Option<&str>),
    ) {
        self.follow_as(Need::Required, cluster, resource, sync_token, observe)
            .await;
    }

    /// Like [`Self::follow`], for a kind that an install may lack, or have no right to.
    pub async fn follow_as<T: Watchable>(
        &self,
        need: Need,
        cluster: &Cluster,
        resource: &ApiResource,
        sync_token: TaskTrackerToken,
        observe: impl Fn(Event<T>, Option<&str>),
    ) {
        let namespaces: Vec<Option<&str>> = if self.namespaces.is_empty() {
            vec![None]
        } else {
            self.namespaces.iter().map(|name| Some(&**name)).collect()
        };
        let config = Config {
            label_selector: self.selector.clone(),
            ..Config::default()
        };
        let mut watches = Vec::new();
        for namespace in namespaces {
            let events = events_of(Watcher::new(
                cluster,
                resource,
                namespace,
                config.clone(),
                need,
            ));
            watches.push(forward(events, namespace, sync_token.clone(), &observe));
        }
        drop(sync_token);
        futures::future::join_all(watches).await;
    }
}

async fn forward<T>(
    events: impl Stream<Item = Event<T>>,
    namespace: Option<&str>,
    sync_token: TaskTrackerToken,
    observe: &impl Fn(Event<T>, Option<&str>),
) {
    let mut events = std::pin::pin!(events);
    let mut sync_token = Some(sync_token);
    while let Some(event) = events.next().await {
        let synced = matches!(event, Event::InitDone);
        observe(event, namespace);
        if synced {
            sync_token.take();
        }
    }
}

pub trait Watchable: Cached + DeserializeOwned + Clone + Send + 'static {}
impl<T: Cached + DeserializeOwned + Clone + Send + 'static> Watchable for T {}

/// Watches the one object called `name`.
pub fn watch_named<T: Watchable, K: Resource<DynamicType = ()>>(
    cluster: &Cluster,
    namespace: Option<&str>,
    name: &str,
) -> impl Stream<Item = Event<T>> + Send + use<T, K> {
    let escaped = name
        .replace('\\', r"\\")
        .replace(',', r"\,")
        .replace('=', r"\=");
    let config = Config::default().fields(&format!("metadata.name={escaped}"));
    watch(cluster, &ApiResource::erase::<K>(&()), namespace, config)
}

/// Watches what the selectors of `config` pick. Errors are logged now and then, and retried.
pub fn watch<T: Watchable>(
    cluster: &Cluster,
    resource: &ApiResource,
    namespace: Option<&str>,
    config: Config,
) -> impl Stream<Item = Event<T>> + Send + use<T> {
    events_of(Watcher::new(
        cluster,
        resource,
        namespace,
        config,
        Need::Required,
    ))
}

fn events_of<T: Watchable>(watcher: Watcher<T>) -> impl Stream<Item = Event<T>> + Send + use<T> {
    stream::unfold(watcher, |mut watcher| async move {
        let event = watcher.next().await;
        Some((event, watcher))
    })
}
