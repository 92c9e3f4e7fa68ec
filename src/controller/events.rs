//! Events that are recorded once, however often a crash makes us try.

use crate::{
    client::{ApiError, Call, Cluster, Collection},
    text::{shorten, stable_digest},
};
use k8s_openapi::api::core::v1::{self, ObjectReference};
use serde_json::json;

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

impl Event {
    /// Records the Event about `subject`. Returns false if it had been recorded before.
    pub async fn record(
        &self,
        cluster: &Cluster,
        subject: &ObjectReference,
    ) -> Result<bool, ApiError> {
        let digest = stable_digest([
            subject.uid.as_deref().unwrap_or_default(),
            self.reason,
            &self.key,
        ]);
        let name: String = subject
            .name
            .iter()
            .flat_map(|name| name.chars())
            .take(200)
            .collect();
        let now = jiff::Timestamp::now();
        let event = json!({
            "metadata": {"name": format!("{}.{digest}", name.trim_end_matches(['.', '-']))},
            "involvedObject": subject,
            "type": self.severity,
            "reason": self.reason,
            "message": shorten(&self.message, 1000),
            "source": {"component": cluster.manager()},
            "reportingComponent": cluster.manager(),
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        });
        let events = Collection::of::<v1::Event>(subject.namespace.as_deref());
        match cluster.send(Call::create(events, &event)).await {
            Ok(()) => Ok(true),
            Err(error) if error.is_conflict() => Ok(false),
            // A quota on Events must not stop the work that they describe.
            Err(error) if error.is_definite() => {
                tracing::warn!(
                    error = error.to_string(),
                    event = self.message,
                    "cannot record an Event"
                );
                Ok(true)
            }
            Err(error) => Err(error),
        }
    }
}
