//! What the pods of a Job or of a rollout show to be wrong. Pure.
//!
//! A false alarm is a fault too. So a Job is stuck only on evidence that waiting will not mend, or
//! once something that often passes has lasted for minutes. Being slow is never enough.

use super::state::{ContainerStatus, EventState, JobState, Phase, PodState, Terminated};
use crate::{
    client::Uid,
    schedule::shift,
    text::{one_line, quote},
};
use jiff::{SignedDuration, Timestamp};

/// How long a new node, a volume or a busy kubelet gets.
const PATIENCE: SignedDuration = SignedDuration::from_mins(5);
/// A container that has run this long since its last crash has got past it.
const STABLE_AFTER: SignedDuration = SignedDuration::from_secs(60);
/// Fewer failures than this are ordinary retries.
const CRASH_LOOP: i32 = 3;
/// The Job controller waits longer than this before it replaces a pod that has failed.
const FIRST_POD_WITHIN: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_CAUSE: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// Why the Job cannot get a container running.
    pub stuck: Option<String>,
    /// What it is waiting for, if that will make it stuck should it last.
    pub obstacle: Option<String>,
    /// Whether Events that could have shown it to be stuck could not be read.
    pub is_partial: bool,
    /// Whether everything shows that none of its containers has ever run.
    pub never_started: bool,
    /// How its pods last failed.
    pub last_failure: Option<String>,
}

#[derive(Debug, Default)]
pub struct RolloutDiagnosis {
    /// Why the rollout cannot get its pods running.
    pub stuck: Option<String>,
    /// Whether something that could have shown it to be stuck was not read.
    pub is_partial: bool,
}

/// What the containers of a pod are meant to do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Finish,
    KeepRunning,
}

/// `pods` are the live ones of a workload's latest revision, which `creator` makes.
pub fn why_rollout_is_stuck(
    creator: &Uid,
    pods: &[PodState],
    events: &[EventState],
    now: Timestamp,
) -> Option<String> {
    let cause = pods
        .iter()
        .find_map(|pod| why_pod_is_stuck(pod, Purpose::KeepRunning, events, now))
        .or_else(|| why_refused(creator, events))
        .or_else(|| pods.iter().find_map(|pod| why_unschedulable(pod, now)))?;
    Some(one_line(&cause, LONGEST_CAUSE))
}

/// `pods` are the Job's. `events` may be about anything.
pub fn diagnose(
    job: &JobState,
    pods: &[PodState],
    events: &[EventState],
    now: Timestamp,
) -> Diagnosis {
    let mut stuck = None;
    let mut obstacle = None;
    if job.wants_pods() {
        stuck = why_stuck(job, pods, events, now);
        // With no pod and no Event, there is no obstacle to name.
        if stuck.is_none() && !pods.is_empty() {
            obstacle = why_stuck(job, pods, events, shift(now, PATIENCE));
        }
    }
    Diagnosis {
        stuck: stuck.map(|cause| one_line(&cause, LONGEST_CAUSE)),
        obstacle: obstacle.map(|cause| one_line(&cause, LONGEST_CAUSE)),
        is_partial: false,
        never_started: never_started(job, pods),
        last_failure: last_failure(pods).map(|cause| one_line(&cause, LONGEST_CAUSE)),
    }
}

fn never_started(job: &JobState, pods: &[PodState]) -> bool {
    let status = &job.status;
    // Suspending a Job deletes its pods uncounted, so one that was ever suspended may have run.
    let was_suspended = status.conditions.iter().any(|it| it.r#type == "Suspended");
    // A failure that its policy ignores leaves no trace either, so the first pod must still be there.
    let has_first_pod = pods
        .iter()
        .any(|pod| pod.metadata.creation_timestamp.duration_since(job.began()) <= FIRST_POD_WITHIN);
    let may_have_lost_a_pod = was_suspended || (job.ignores_some_failures() && !has_first_pod);
    status.ready == 0
        && status.succeeded == 0
        && status.failed == 0
        && !may_have_lost_a_pod
        && !pods.iter().any(PodState::has_started)
}

fn why_stuck(
    job: &JobState,
    pods: &[PodState],
    events: &[EventState],
    now: Timestamp,
) -> Option<String> {
    let live: Vec<&PodState> = pods.iter().filter(|pod| pod.is_live()).collect();
    if let Some(cause) = live
        .iter()
        .find_map(|pod| why_pod_is_stuck(pod, Purpose::Finish, events, now))
    {
        return Some(cause);
    }
    if live.is_empty()
        && let Some(cause) = why_no_pod(job, pods, events, now)
    {
        return Some(cause);
    }
    // The pods of a parallel Job may be waiting for the room that its running ones take up.
    if !live.iter().any(|pod| pod.has_started())
        && let Some(cause) = live.iter().find_map(|pod| why_unschedulable(pod, now))
    {
        return Some(cause);
    }
    // Under `restartPolicy: Never`, a crash loop is one failed pod after another.
    let mut containers = live.iter().flat_map(|pod| pod.containers());
    if job.status.failed >= CRASH_LOOP
        && job.status.succeeded == 0
        && !containers.any(|container| is_stable(container, now))
    {
        return Some(format!("its pods keep failing: {}", last_failure(pods)?));
    }
    None
}

fn why_no_pod(
    job: &JobState,
    pods: &[PodState],
    events: &[EventState],
    now: Timestamp,
) -> Option<String> {
    if let Some(cause) = why_refused(&job.metadata.uid, events) {
        return Some(cause);
    }
    // Events are best effort, so the lack of a pod has to count without one.
    let had_pods = !pods.is_empty() || job.status.failed > 0 || job.status.succeeded > 0;
    if !had_pods && now.duration_since(job.began()) >= PATIENCE {
        return Some("no pod has been created for it, and no Event says why".to_owned());
    }
    None
}

fn why_refused(creator: &Uid, events: &[EventState]) -> Option<String> {
    let event = latest_event(events, creator)?;
    if event.reason != "FailedCreate" {
        return None;
    }
    Some(format!("its pod is refused: {}", refusal(&event.message)))
}

/// Drops the name of the pod, which differs at each attempt and so would keep changing the status.
fn refusal(message: &str) -> &str {
    for lead in [" is forbidden: ", " is invalid: ", "Error creating: "] {
        if let Some((_, cause)) = message.split_once(lead) {
            return cause;
        }
    }
    message
}

fn why_pod_is_stuck(
    pod: &PodState,
    purpose: Purpose,
    events: &[EventState],
    now: Timestamp,
) -> Option<String> {
    let is_old = now.duration_since(pod.scheduling_changed()) >= PATIENCE;
    for container in pod.containers() {
        let purpose = if pod.is_init(container) {
            Purpose::Finish
        } else {
            purpose
        };
        if let Some(cause) = why_container_is_stuck(container, purpose, is_old, now) {
            return Some(format!("container {} {cause}", container.name));
        }
    }
    if !pod.is_being_set_up() {
        return None;
    }
    // Only the latest Event counts: a later one, such as `Pulling`, shows that the fault has passed.
    let event = latest_event(events, &pod.metadata.uid)?;
    let is_missing =
        event.message.ends_with(" not found") || event.message.contains("non-existent");
    let is_stuck = match &*event.reason {
        "FailedMount" => is_missing || is_old,
        "FailedAttachVolume" | "FailedMapVolume" | "FailedCreatePodSandBox" | "NetworkNotReady" => {
            is_old
        }
        _ => false,
    };
    if is_stuck {
        Some(format!("its pod cannot be set up: {}", event.message))
    } else {
        None
    }
}

fn why_container_is_stuck(
    container: &ContainerStatus,
    purpose: Purpose,
    pod_is_old: bool,
    now: Timestamp,
) -> Option<String> {
    // A crash loop passes through running and terminated too, and is the same fault in each.
    let is_backing_off = container.state.waiting.as_ref().is_some_and(|waiting| {
        matches!(&*waiting.reason, "CrashLoopBackOff" | "RunContainerError")
    });
    if let Some(exit) = container.last_exit()
        && (exit.exit_code != 0 || purpose == Purpose::KeepRunning)
        && (is_backing_off || container.restart_count >= CRASH_LOOP - 1)
        && !is_stable(container, now)
    {
        return Some(format!("keeps crashing: it {}", describe_exit(exit)));
    }

    let waiting = container.state.waiting.as_ref()?;
    // A busy kubelet says these, and tries again.
    let will_pass = [
        "pull QPS exceeded",
        "failed to sync",
        "context deadline exceeded",
    ];
    if !pod_is_old && will_pass.iter().any(|text| waiting.message.contains(text)) {
        return None;
    }
    match &*waiting.reason {
        "ErrImagePull"
        | "ImagePullBackOff"
        | "ErrImageNeverPull"
        | "InvalidImageName"
        | "ImageInspectError"
        | "RegistryUnavailable"
        | "SignatureValidationFailed" => {
            // While it backs off, the kubelet repeats the last error after words of its own.
            let error = waiting.message.rsplit("ErrImagePull: ").next()?;
            Some(format!(
                "cannot get image {}: {error}",
                quote(&container.image)
            ))
        }
        "CreateContainerConfigError" | "CreateContainerError" => {
            Some(format!("cannot be created: {}", waiting.message))
        }
        // This message is the runtime's, and may repeat the container's environment.
        "RunContainerError" => Some("cannot be started (RunContainerError)".to_owned()),
        _ => None,
    }
}

fn is_stable(container: &ContainerStatus, now: Timestamp) -> bool {
    let started = container
        .state
        .running
        .as_ref()
        .and_then(|it| it.started_at);
    started.is_some_and(|started| now.duration_since(started) >= STABLE_AFTER)
}

fn why_unschedulable(pod: &PodState, now: Timestamp) -> Option<String> {
    let mut conditions = pod.status.conditions.iter();
    let condition =
        conditions.find(|it| it.r#type == "PodScheduled" && it.reason == "Unschedulable")?;
    if now.duration_since(pod.scheduling_changed()) < PATIENCE {
        return None;
    }
    Some(format!("its pod is unschedulable: {}", condition.message))
}

fn latest_event<'a>(events: &'a [EventState], subject: &Uid) -> Option<&'a EventState> {
    events
        .iter()
        .filter(|event| event.involved_object.uid.as_ref() == Some(subject))
        .max_by_key(|event| event.metadata.resource_version)
}

/// How the newest pod that has had a failure failed.
fn last_failure(pods: &[PodState]) -> Option<String> {
    let mut pods: Vec<&PodState> = pods.iter().collect();
    pods.sort_by_key(|pod| pod.metadata.creation_timestamp);
    pods.into_iter().rev().find_map(failure_of)
}

fn failure_of(pod: &PodState) -> Option<String> {
    // Its containers were killed because of this, so their codes say nothing.
    if pod.status.phase == Phase::Failed
        && let Some(reason) = &pod.status.reason
    {
        return Some(format!("its pod failed ({reason})"));
    }
    // Sidecars are killed after the container that failed, so the first to end is the cause.
    let (container, exit) = pod
        .containers()
        .filter_map(|container| Some((container, container.last_exit()?)))
        .filter(|(_, exit)| exit.exit_code != 0)
        .min_by_key(|(_, exit)| (exit.finished_at, matches!(exit.exit_code, 137 | 143)))?;
    Some(format!(
        "container {} {}",
        container.name,
        describe_exit(exit)
    ))
}

fn describe_exit(exit: &Terminated) -> String {
    match &*exit.reason {
        "" => format!("ended with exit code {}", exit.exit_code),
        reason => format!("ended with exit code {} ({reason})", exit.exit_code),
    }
}
