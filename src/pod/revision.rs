//! Tells the pods of a workload's latest revision from those that it is replacing.

use super::state::{WorkloadKind, WorkloadState};
use crate::client::{ApiError, Cluster, Collection, Uid, list_matching};
use k8s_openapi::{
    api::apps::v1::{ControllerRevision, ReplicaSet},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use kube::{api::ListParams, core::Selector};
use serde::Deserialize;

const TEMPLATE_HASH: &str = "pod-template-hash";
const REVISION_HASH: &str = "controller-revision-hash";
const REVISION_NUMBER: &str = "deployment.kubernetes.io/revision";

/// One revision of a workload.
pub struct Revision {
    /// The label that its pods alone have, and its value.
    pub label: (&'static str, String),
    /// The object that creates those pods, and gets an Event when one is refused.
    pub creator: Uid,
}

/// A ReplicaSet or a ControllerRevision.
#[derive(Deserialize)]
struct Record {
    metadata: ObjectMeta,
    revision: Option<i64>,
}

impl Record {
    fn number(&self) -> Option<i64> {
        if self.revision.is_some() {
            return self.revision;
        }
        let annotations = self.metadata.annotations.as_ref()?;
        annotations.get(REVISION_NUMBER)?.parse().ok()
    }

    fn belongs_to(&self, owner: &Uid) -> bool {
        let mut owners = self.metadata.owner_references.iter().flatten();
        owners.any(|it| it.uid == *owner.0)
    }

    fn revision_of(self, kind: WorkloadKind, workload: &Uid) -> Option<Revision> {
        let (key, creator) = match kind {
            WorkloadKind::Deployment => (TEMPLATE_HASH, Uid(self.metadata.uid?.into())),
            _ => (REVISION_HASH, workload.clone()),
        };
        let label = (key, self.metadata.labels?.remove(key)?);
        Some(Revision { label, creator })
    }
}

/// The latest revision of `workload`, unless its controller has yet to make one.
pub async fn latest(
    cluster: &Cluster,
    namespace: &str,
    workload: &WorkloadState,
) -> Result<Option<Revision>, ApiError> {
    let uid = &workload.metadata.uid;
    let records = match workload.kind {
        WorkloadKind::Deployment => Collection::of::<ReplicaSet>(Some(namespace)),
        WorkloadKind::DaemonSet => Collection::of::<ControllerRevision>(Some(namespace)),
        WorkloadKind::StatefulSet => {
            return Ok(workload
                .status
                .update_revision
                .clone()
                .map(|name| Revision {
                    label: (REVISION_HASH, name),
                    creator: uid.clone(),
                }));
        }
    };
    let selector =
        Selector::try_from(workload.spec.selector.clone()).map_err(ApiError::transport)?;
    let params = ListParams::default().labels_from(&selector);
    let mut records: Vec<Record> = list_matching(cluster, &records, params).await?;
    records.retain(|record| record.belongs_to(uid));
    let latest = records.into_iter().max_by_key(Record::number);
    Ok(latest.and_then(|record| record.revision_of(workload.kind, uid)))
}
