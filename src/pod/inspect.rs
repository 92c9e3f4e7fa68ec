//! Reads what a diagnosis needs. No pod is ever cached.

use super::{
    Diagnosis, RolloutDiagnosis, diagnose,
    diagnosis::why_rollout_is_stuck,
    events::EventSource,
    revision,
    state::{EventState, JobState, PodState, WorkloadState},
};
use crate::client::{ApiError, Call, Cluster, Collection, Uid, list_matching};
use jiff::Timestamp;
use k8s_openapi::api::{
    batch::v1::Job,
    core::v1::{Event, Pod},
};
use kube::{api::ListParams, core::Selector};

/// The pods of one revision are alike, so this many speak for the rest.
const MOST_PODS: u32 = 500;

/// Diagnoses one Job from fresh reads. Returns `None` if that Job no longer exists.
///
/// It needs the rights to get the Job, and to list pods and Events.
pub async fn inspect(
    cluster: &Cluster,
    events: &EventSource,
    namespace: &str,
    name: &str,
    uid: &Uid,
) -> Result<Option<Diagnosis>, ApiError> {
    let path = Collection::of::<Job>(Some(namespace)).named(name);
    let job = match cluster.find::<JobState>(Call::get(path)).await? {
        Some(job) if job.metadata.uid == *uid => job,
        _ => return Ok(None),
    };
    let pods = pods_of(cluster, namespace, &job).await?;

    let Some(subject) = silent_subject(&job, &pods) else {
        return Ok(Some(diagnose(&job, &pods, &[], Timestamp::now())));
    };
    let Some(events) = events.about(cluster, namespace, subject).await else {
        // We still know what the pods say, and whether there are any.
        return Ok(Some(Diagnosis {
            is_partial: true,
            ..diagnose(&job, &pods, &[], Timestamp::now())
        }));
    };
    let diagnosis = diagnose(&job, &pods, &events, Timestamp::now());
    if diagnosis.stuck.is_none() {
        return Ok(Some(diagnosis));
    }
    // A stuck Job may be deleted for never having started, so the pods must have the last word.
    let pods = pods_of(cluster, namespace, &job).await?;
    Ok(Some(diagnose(&job, &pods, &events, Timestamp::now())))
}

/// Diagnoses the latest revision of `workload`, which should have `wanted` pods, from fresh reads.
///
/// It needs the rights to list pods and Events, and ReplicaSets or ControllerRevisions.
pub async fn inspect_rollout(
    cluster: &Cluster,
    events: &EventSource,
    namespace: &str,
    workload: &WorkloadState,
    wanted: usize,
) -> Result<RolloutDiagnosis, ApiError> {
    let Some(revision) = revision::latest(cluster, namespace, workload).await? else {
        return Ok(RolloutDiagnosis::default());
    };
    let (key, value) = revision.label;
    let mut selector = workload.spec.selector.clone();
    let labels = selector.match_labels.get_or_insert_default();
    labels.insert(key.to_owned(), value);
    let selector = Selector::try_from(selector).map_err(ApiError::transport)?;
    let params = ListParams::default()
        .labels_from(&selector)
        .limit(MOST_PODS);
    let listing = Call::list(Collection::of::<Pod>(Some(namespace)), params);
    let mut pods = Vec::new();
    cluster
        .page(listing)
        .await?
        .visit(|pod| pods.push(pod))
        .await?;
    pods.retain(PodState::is_live);

    // A refusal is old news while the workload has all its pods, or is waiting for one of them.
    let lacks_pods = pods.len() < wanted && pods.iter().all(PodState::is_ready);
    let events = match pods.iter().find(|pod| pod.is_being_set_up()) {
        Some(pod) => events.about(cluster, namespace, &pod.metadata.uid).await,
        None if lacks_pods => events.about(cluster, namespace, &revision.creator).await,
        None => Some(Vec::new()),
    };
    let seen = events.as_deref().unwrap_or_default();
    Ok(RolloutDiagnosis {
        stuck: why_rollout_is_stuck(&revision.creator, &pods, seen, Timestamp::now()),
        is_partial: events.is_none(),
    })
}

/// Events are slow to list, so we read only those of the one object whose status is silent.
pub fn silent_subject<'a>(job: &'a JobState, pods: &'a [PodState]) -> Option<&'a Uid> {
    match pods.iter().find(|pod| pod.is_being_set_up()) {
        _ if !job.wants_pods() => None,
        Some(pod) => Some(&pod.metadata.uid),
        None if pods.iter().any(PodState::is_live) => None,
        None => Some(&job.metadata.uid),
    }
}

/// The Events about the object with this UID.
pub async fn events_about(
    cluster: &Cluster,
    namespace: &str,
    subject: &Uid,
) -> Result<Vec<EventState>, ApiError> {
    let about = ListParams::default().fields(&format!("involvedObject.uid={}", subject.0));
    list_matching(cluster, &Collection::of::<Event>(Some(namespace)), about).await
}

async fn pods_of(
    cluster: &Cluster,
    namespace: &str,
    job: &JobState,
) -> Result<Vec<PodState>, ApiError> {
    // The API server gives every Job a selector that matches its pods alone.
    let Some(selector) = job.spec.selector.clone() else {
        return Ok(Vec::new());
    };
    let selector = Selector::try_from(selector).map_err(ApiError::transport)?;
    let params = ListParams::default().labels_from(&selector);
    list_matching(cluster, &Collection::of::<Pod>(Some(namespace)), params).await
}
