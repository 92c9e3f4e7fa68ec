//! Watches, on kube's watcher, that decode only a few fields and never end.

use super::Cached;
use crate::client::{Cluster, backoff};
use futures::{Stream, StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{
    Api, Resource,
    core::{ApiResource, DynamicResourceScope},
    runtime::watcher::{self, Config, Event},
};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use std::{borrow::Cow, fmt, time::Duration};
use tokio_util::task::task_tracker::TaskTrackerToken;

/// The server ends each watch after this long, so one that has died silently is soon noticed.
const WATCH_SECONDS: u32 = 30;
/// A page is held whole while it is decoded, so this bounds the memory of a list.
const PAGE_SIZE: u32 = 100;
const LONGEST_RETRY: Duration = Duration::from_secs(2);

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
            let events = watch(cluster, resource, namespace, config.clone());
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

/// Errors are logged once while they last, and retried.
pub fn watch<T: Watchable>(
    cluster: &Cluster,
    resource: &ApiResource,
    namespace: Option<&str>,
    config: Config,
) -> impl Stream<Item = Event<T>> + Send + use<T> {
    let client = cluster.client().clone();
    let api: Api<Watched<T>> = match namespace {
        Some(namespace) => Api::namespaced_with(client, namespace, resource),
        None => Api::all_with(client, resource),
    };
    let events = watcher::watcher(api, config.timeout(WATCH_SECONDS).page_size(PAGE_SIZE)).boxed();
    let name = format!("{}.{}", resource.plural, resource.api_version);
    stream::unfold(
        (events, name, 0),
        |(mut events, name, mut failures)| async move {
            loop {
                let event = match events.next().await? {
                    Ok(Event::Init) => return Some((Event::Init, (events, name, failures))),
                    Ok(Event::InitApply(watched)) => Event::InitApply(watched.object),
                    Ok(Event::InitDone) => Event::InitDone,
                    Ok(Event::Apply(watched)) => Event::Apply(watched.object),
                    Ok(Event::Delete(watched)) => Event::Delete(watched.object),
                    // The history has moved on: the watcher lists again.
                    Err(watcher::Error::WatchError(status)) if status.code == 410 => continue,
                    Err(error) => {
                        failures += 1;
                        if failures % 60 == 1 {
                            tracing::warn!(
                                resource = name,
                                cause = explain(error),
                                "cannot watch; retrying"
                            );
                        }
                        tokio::time::sleep(backoff(failures, LONGEST_RETRY)).await;
                        continue;
                    }
                };
                return Some((event, (events, name, 0)));
            }
        },
    )
}

fn explain(error: watcher::Error) -> String {
    match error {
        watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 404 => {
            "the API server does not know this kind: install its CRD".to_owned()
        }
        error => anyhow::Error::new(error).root_cause().to_string(),
    }
}

/// Presents a slim view to kube's watcher, which needs only its version.
#[derive(Clone)]
struct Watched<T> {
    metadata: ObjectMeta,
    object: T,
}

impl<'de, T: Cached + Deserialize<'de>> Deserialize<'de> for Watched<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = T::deserialize(deserializer)?;
        let resource_version = Some(object.version().to_string());
        Ok(Self {
            metadata: ObjectMeta {
                resource_version,
                ..Default::default()
            },
            object,
        })
    }
}

impl<T> fmt::Debug for Watched<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watched").finish_non_exhaustive()
    }
}

impl<T> Resource for Watched<T> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.kind)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.group)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.version)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
