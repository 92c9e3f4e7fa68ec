//! The Events that a diagnosis reads, from one list for each namespace.
//!
//! The API server reads all of a namespace's Events to answer any list of them, whatever its
//! selector. A list for each Job would cost it the square of their number, so looks share one.

use super::state::EventState;
use crate::{
    client::{ApiError, Cluster, Collection, Uid, visit_matching},
    text::shorten,
};
use k8s_openapi::api::core::v1::Event;
use kube::api::ListParams;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};
use tokio::{
    sync::{Semaphore, watch},
    time::{Instant, sleep, timeout},
};

/// The store for Events may be slow or down while the rest works.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// A list is used for this many times as long as it took, which bounds its share of the server.
const KEPT_FOR: u32 = 10;
const LONGEST_KEPT: Duration = Duration::from_secs(120);
/// What one namespace's list may hold, and how many lists may be read at once.
const MOST_BYTES: usize = 4 << 20;
static READING: Semaphore = Semaphore::const_new(4);
/// About what an entry takes, apart from its text.
const ENTRY_BYTES: usize = 256;
/// The longest that the API server allows in an Event of the newer API.
const LONGEST_MESSAGE: usize = 1024;

/// The latest Event about each object in one namespace.
#[derive(Default)]
struct Latest {
    by_subject: HashMap<Uid, EventState>,
    bytes: usize,
    /// Whether an object that has no entry may have Events all the same.
    is_partial: bool,
}

/// `None` until the list has been read.
type Reading = watch::Sender<Option<Latest>>;

/// The lists that are being read or are still fresh, by namespace.
#[derive(Default)]
pub struct EventSource(Mutex<HashMap<String, Weak<Reading>>>);

impl EventSource {
    /// The latest Event about `subject`, if it has any. `None` if we cannot tell soon.
    pub(super) async fn about(
        &self,
        cluster: &Cluster,
        namespace: &str,
        subject: &Uid,
    ) -> Option<Vec<EventState>> {
        let mut reading = self.reading(cluster, namespace);
        let read = timeout(LONGEST_WAIT, reading.wait_for(Option::is_some));
        let latest = read.await.ok()?.ok()?;
        let latest = latest.as_ref()?;
        match latest.by_subject.get(subject) {
            Some(event) => Some(vec![event.clone()]),
            None if latest.is_partial => None,
            None => Some(Vec::new()),
        }
    }

    fn reading(&self, cluster: &Cluster, namespace: &str) -> watch::Receiver<Option<Latest>> {
        let mut readings = self.0.lock();
        if let Some(reading) = readings.get(namespace).and_then(Weak::upgrade) {
            return reading.subscribe();
        }
        readings.retain(|_, reading| reading.strong_count() > 0);
        let (reading, receiver) = watch::channel(None);
        let reading = Arc::new(reading);
        readings.insert(namespace.to_owned(), Arc::downgrade(&reading));
        // A long list outlasts the look that asked for it, and serves those that come after.
        tokio::spawn(read_and_keep(
            cluster.clone(),
            namespace.to_owned(),
            reading,
        ));
        receiver
    }
}

async fn read_and_keep(cluster: Cluster, namespace: String, reading: Arc<Reading>) {
    let turn = READING.acquire().await;
    let began = Instant::now();
    let latest = read(&cluster, &namespace).await.unwrap_or(Latest {
        is_partial: true,
        ..Latest::default()
    });
    drop(turn);
    reading.send_replace(Some(latest));
    sleep((began.elapsed() * KEPT_FOR).min(LONGEST_KEPT)).await;
}

async fn read(cluster: &Cluster, namespace: &str) -> Result<Latest, ApiError> {
    let events = Collection::of::<Event>(Some(namespace));
    let params = ListParams::default().fields("involvedObject.kind!=CronJob");
    let mut latest = Latest::default();
    visit_matching(cluster, &events, params, |event| latest.add(event)).await?;
    Ok(latest)
}

impl Latest {
    fn add(&mut self, mut event: EventState) {
        let Some(subject) = event.involved_object.uid.clone() else {
            return;
        };
        if let Some(known) = self.by_subject.get(&subject) {
            if known.metadata.resource_version > event.metadata.resource_version {
                return;
            }
            self.bytes -= size_of_entry(&subject, known);
            self.by_subject.remove(&subject);
        } else if self.is_partial {
            // A later Event about this object may have been left out, and only the latest counts.
            return;
        }
        event.message = shorten(&event.message, LONGEST_MESSAGE).into_owned();
        let size = size_of_entry(&subject, &event);
        if self.bytes + size > MOST_BYTES {
            self.is_partial = true;
            return;
        }
        self.bytes += size;
        self.by_subject.insert(subject, event);
    }
}

fn size_of_entry(subject: &Uid, event: &EventState) -> usize {
    ENTRY_BYTES + subject.0.len() + event.reason.len() + event.message.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn event(subject: &str, version: u64, message: &str) -> EventState {
        let metadata = json!({"resourceVersion": version.to_string()});
        let event =
            json!({"metadata": metadata, "involvedObject": {"uid": subject}, "message": message});
        serde_json::from_value(event).unwrap()
    }

    #[test]
    fn only_the_latest_event_of_each_object_is_kept_and_only_so_many() {
        let mut latest = Latest::default();
        for (version, message) in [(2, "middle"), (3, "newest"), (1, "oldest")] {
            latest.add(event("a", version, message));
        }
        let message = |latest: &Latest| latest.by_subject[&Uid("a".into())].message.clone();
        assert_eq!((&*message(&latest), latest.is_partial), ("newest", false));

        let long = "x".repeat(2000);
        for n in 0..4000 {
            latest.add(event(&n.to_string(), 1, &long));
        }
        assert!(latest.is_partial && latest.bytes <= MOST_BYTES);
        latest.add(event("a", 4, "later"));
        assert_eq!(message(&latest), "later");
    }
}
