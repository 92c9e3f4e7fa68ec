//! Which logs a run has, and why it may have none. Pure.

use super::{
    Report,
    built_in::cause_of_failure,
    objects::{OwnedJob, OwnedPod},
};
use crate::{
    cronjob::{
        api::{RunRecord, RunResult},
        controller::health::{JobFault, stuck_message, suffix},
    },
    pod::{Diagnosis, state::ContainerStatus},
};
use jiff::Timestamp;
use std::fmt;

/// One life of one container.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Attempt {
    pub pod: String,
    pub container: String,
    pub restarts: i32,
}

/// A log that the kubelet should have.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Log {
    pub attempt: Attempt,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The container has been started again since.
    Previous,
    Ended,
    Running,
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pod {}, container {}", self.pod, self.container)?;
        if self.restarts > 0 {
            write!(f, ", restart {}", self.restarts)?;
        }
        Ok(())
    }
}

/// The logs of `job` among `pods`: the oldest pod first, and its init containers first.
pub fn logs_of(job: &OwnedJob, pods: &[OwnedPod]) -> Vec<Log> {
    let mut own: Vec<&OwnedPod> = pods
        .iter()
        .filter(|pod| pod.owner.as_ref() == Some(job.uid()))
        .collect();
    own.sort_by_key(|pod| (pod.state.metadata.creation_timestamp, &pod.name));
    let mut logs = Vec::new();
    for pod in own {
        for container in pod.state.containers() {
            for (restarts, stage) in lives_of(container) {
                let attempt = Attempt {
                    pod: pod.name.clone(),
                    container: container.name.clone(),
                    restarts,
                };
                logs.push(Log { attempt, stage });
            }
        }
    }
    logs
}

/// The kubelet keeps the logs of a container's last two lives.
fn lives_of(container: &ContainerStatus) -> Vec<(i32, Stage)> {
    let restarts = container.restart_count;
    let has_ended_before = container.last_state.terminated.is_some();
    let stage = match (&container.state.running, &container.state.terminated) {
        (Some(_), _) => Stage::Running,
        (None, Some(_)) => Stage::Ended,
        // It waits to be started again, so the life that has ended is still its latest.
        (None, None) if has_ended_before => return vec![(restarts, Stage::Ended)],
        (None, None) => return Vec::new(),
    };
    if has_ended_before && restarts > 0 {
        vec![(restarts - 1, Stage::Previous), (restarts, stage)]
    } else {
        vec![(restarts, stage)]
    }
}

/// Why a Job that exists has no logs.
pub fn why_no_logs(job: &OwnedJob, diagnosis: Option<&Diagnosis>) -> String {
    let name = &job.name;
    match (job.end(), diagnosis.and_then(|it| it.stuck.as_deref())) {
        (Some(end), _) if end.succeeded => format!("Job {name} succeeded, and its pods are gone"),
        (Some(_), _) => {
            let cause = cause_of_failure(&job.state.status, diagnosis);
            let cause = suffix(cause.as_deref());
            format!("Job {name} has no pod left that ran a container; it failed{cause}")
        }
        (None, cause @ Some(_)) => stuck_message(JobFault { job: name, cause }),
        (None, None) => format!("Job {name} has no container running yet"),
    }
}

/// Why there is no Job for `slot` or, without one, at all.
pub fn why_no_job(reports: &[Report], slot: Option<Timestamp>) -> String {
    let records = reports.iter().flat_map(|report| &report.recent_runs);
    let record = records
        .filter(|run| slot.is_none_or(|slot| run.scheduled_at == slot))
        .max_by_key(|run| run.scheduled_at);
    if let Some(record) = record {
        return fate_of(record);
    }
    let last_slot = reports.iter().filter_map(|it| it.last_schedule_time).max();
    let trouble = reports.iter().find_map(|it| it.finding.cause.as_deref());
    match (slot, last_slot) {
        (Some(slot), _) => format!("there is no Job for slot {slot}, and no record of one"),
        (None, Some(last)) => format!("its Jobs have been pruned; the last was for slot {last}"),
        (None, None) => format!("it has not run yet{}", suffix(trouble)),
    }
}

fn fate_of(run: &RunRecord) -> String {
    let job = run.job.as_deref().unwrap_or_default();
    let fate = match run.result {
        RunResult::Missed => format!("slot {} was missed", run.scheduled_at),
        RunResult::NeverStarted => format!("Job {job} never started"),
        RunResult::Removed => format!("Job {job} was deleted while it was active"),
        RunResult::Succeeded => format!("Job {job} has been pruned; it succeeded"),
        RunResult::Failed => format!("Job {job} has been pruned; it failed"),
    };
    fate + &suffix(run.cause.as_deref())
}
