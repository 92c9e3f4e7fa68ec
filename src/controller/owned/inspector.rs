//! Looks at the pods of the rollouts that keep their parents waiting.

use super::{Object, inspection::Inspection, rollout::stored_cause};
use crate::{
    client::{ApiError, Cluster, Uid},
    controller::{Cached, Conditions, Lane, Next},
    pod::{EventSource, RolloutDiagnosis, inspect_rollout},
};
use jiff::Timestamp;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{Arc, Once},
    time::Duration,
};

const LOOK_TIMEOUT: Duration = Duration::from_secs(5);
static TOLD_OF_RIGHTS: Once = Once::new();

/// The inspections of one parent's children, by their UIDs.
pub(super) type Inspections = HashMap<Uid, Inspection>;

/// The inspections of every parent that is waiting for a rollout.
#[derive(Default)]
pub(super) struct Inspector {
    seen: Mutex<HashMap<Uid, Inspections>>,
    events: EventSource,
}

impl Inspector {
    /// Brings the inspections of `children` up to date. Pods are read only in the deferred lane.
    pub async fn update(
        &self,
        cluster: &Cluster,
        parent: &Uid,
        children: &[Arc<Object>],
        conditions: Conditions<'_>,
        lane: Lane,
    ) -> Inspections {
        let mut earlier = self.seen.lock().remove(parent).unwrap_or_default();
        let mut inspections = Inspections::new();
        for child in children {
            let Some(workload) = child.waiting_workload() else {
                continue;
            };
            let template = child.template_digest();
            let mut inspection = match earlier.remove(child.uid()) {
                Some(inspection) if inspection.template == template => inspection,
                Some(_) => Inspection::new(template, None, conditions.now),
                None => Inspection::new(template, stored_cause(conditions), conditions.now),
            };
            if lane == Lane::Deferred && inspection.next_look <= conditions.now {
                let look = if child.is_taken_up() {
                    let wanted = child.wanted_pods();
                    look(inspect_rollout(
                        cluster,
                        &self.events,
                        child.namespace(),
                        &workload,
                        wanted,
                    ))
                    .await
                } else {
                    // Its latest revision may still be the one before.
                    Ok(RolloutDiagnosis {
                        stuck: None,
                        is_partial: true,
                    })
                };
                inspection.record(look, Timestamp::now());
            }
            inspections.insert(child.uid().clone(), inspection);
        }
        if !inspections.is_empty() {
            self.seen.lock().insert(parent.clone(), inspections.clone());
        }
        inspections
    }

    pub fn forget(&self, parent: &Uid) {
        self.seen.lock().remove(parent);
    }

    /// What `parent` must ask of the queue, to get its next look.
    pub fn next(&self, parent: &Uid, now: Timestamp) -> Next {
        let parents = self.seen.lock();
        let inspections = parents.get(parent).into_iter().flat_map(HashMap::values);
        match inspections.map(|it| it.next_look).min() {
            Some(due) if due <= now => Next {
                follow_up: true,
                ..Next::default()
            },
            wake => Next {
                wake,
                ..Next::default()
            },
        }
    }
}

/// A look only adds to what the status says, so its failure does not fail the reconcile.
async fn look(
    reads: impl Future<Output = Result<RolloutDiagnosis, ApiError>>,
) -> Result<RolloutDiagnosis, ApiError> {
    let answer = tokio::time::timeout(LOOK_TIMEOUT, reads).await;
    let result = answer.unwrap_or(Err(ApiError::Timeout(LOOK_TIMEOUT)));
    match &result {
        Ok(_) => {}
        Err(error) if error.code() == Some(403) => TOLD_OF_RIGHTS.call_once(|| {
            tracing::info!(%error, "stuck rollouts will not show their cause, for want of a right");
        }),
        Err(error) => tracing::debug!(%error, "cannot look at the pods of a rollout"),
    }
    result
}
