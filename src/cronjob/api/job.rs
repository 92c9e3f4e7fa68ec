//! The Job for one run. The controller, the dry run and `backfill` all build it here.

use super::{BACKFILL, CronJob, SCHEDULED_AT};
use crate::{controller::controlled_by, text::stable_hash};
use jiff::Timestamp;
use serde_json::{Value, json};

/// Why a Job exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Trigger {
    Schedule,
    Backfill,
    /// `run-now`, or a Job that someone made with the CronJob as its controller.
    Manual,
}

/// One run to start. Its name is what makes starting it twice impossible.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub name: String,
    pub trigger: Trigger,
    pub scheduled_at: Timestamp,
}

impl Run {
    pub fn scheduled(cronjob: &str, slot: Timestamp) -> Self {
        Self {
            name: format!("{cronjob}-{}", slot.as_second()),
            trigger: Trigger::Schedule,
            scheduled_at: slot,
        }
    }

    /// The slot that this run is for. A manual run has none.
    pub fn slot(&self) -> Option<Timestamp> {
        match self.trigger {
            Trigger::Schedule | Trigger::Backfill => Some(self.scheduled_at),
            Trigger::Manual => None,
        }
    }
}

/// The CronJob that controls a Job.
#[derive(Debug, Clone, Copy)]
pub struct Owner<'a> {
    pub name: &'a str,
    pub uid: &'a str,
}

impl Owner<'_> {
    /// The name of the Job that answers one value of `run-now`; as long as a scheduled Job's.
    pub fn manual_job(self, request: &str) -> String {
        format!(
            "{}-m{:09x}",
            self.name,
            stable_hash([self.uid, request]) >> 28
        )
    }
}

/// As in batch/v1, only labels and annotations are taken from the template's metadata.
pub fn manifest(owner: Owner<'_>, template: Option<&str>, run: &Run) -> Value {
    // The template was cut out of a JSON document, so it parses. If it is absent, the API server
    // refuses the Job and says what it lacks.
    let mut template: Value = serde_json::from_str(template.unwrap_or("null")).unwrap_or_default();
    let mut job = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": run.name,
            "ownerReferences": controlled_by::<CronJob>(owner.name, owner.uid),
        },
    });
    job["metadata"]["labels"] = take(&mut template, "/metadata/labels");
    job["metadata"]["annotations"] = take(&mut template, "/metadata/annotations");
    job["spec"] = take(&mut template, "/spec");
    let slot = run.scheduled_at.to_string();
    set(&mut job, &["metadata", "annotations", SCHEDULED_AT], &slot);
    set(
        &mut job,
        &["spec", "template", "metadata", "annotations", SCHEDULED_AT],
        &slot,
    );
    if run.trigger == Trigger::Backfill {
        set(&mut job, &["metadata", "annotations", BACKFILL], "true");
    }
    job
}

fn take(object: &mut Value, pointer: &str) -> Value {
    match object.pointer_mut(pointer) {
        Some(value) => value.take(),
        None => Value::Null,
    }
}

/// Leaves a value of the wrong type in place, for the API server to refuse.
fn set(object: &mut Value, path: &[&str], text: &str) {
    match path.split_first() {
        None => *object = text.into(),
        Some((key, rest)) if object.is_object() || object.is_null() => {
            set(&mut object[key], rest, text);
        }
        Some(_) => {}
    }
}
