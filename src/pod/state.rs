//! The few fields of a Job, a workload, a pod and an Event that a diagnosis reads.
//!
//! A container's termination message is the program's own text and may hold secrets, so no type
//! here has a field for it.

use crate::client::{ResourceVersion, Uid};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, de::IgnoredAny};

/// The value of `spec.managedBy` that means Kubernetes' own Job controller.
pub const JOB_CONTROLLER: &str = "kubernetes.io/job-controller";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub uid: Uid,
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
pub struct JobState {
    pub metadata: Identity,
    #[serde(default)]
    pub spec: JobSpec,
    #[serde(default)]
    pub status: JobStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobSpec {
    suspend: bool,
    parallelism: Option<i32>,
    managed_by: Option<String>,
    pub selector: Option<LabelSelector>,
    pod_failure_policy: Option<FailurePolicy>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct FailurePolicy {
    rules: Vec<FailureRule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct FailureRule {
    action: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobStatus {
    #[serde(deserialize_with = "any_time")]
    pub start_time: Option<Timestamp>,
    #[serde(deserialize_with = "any_time")]
    pub completion_time: Option<Timestamp>,
    pub active: i32,
    pub ready: i32,
    pub succeeded: i32,
    pub failed: i32,
    pub conditions: Vec<StatusCondition>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatusCondition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    #[serde(deserialize_with = "any_time")]
    pub last_transition_time: Option<Timestamp>,
}

/// The API server takes times that we cannot hold, and one odd Job must not end the watch on all.
pub fn any_time<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.and_then(|text| text.parse().ok()))
}

impl JobStatus {
    /// The condition of this type, if it is true.
    pub fn holds(&self, kind: &str) -> Option<&StatusCondition> {
        let mut conditions = self.conditions.iter();
        conditions.find(|condition| condition.r#type == kind && condition.status == "True")
    }

    /// The condition that ended the Job.
    pub fn ending(&self) -> Option<&StatusCondition> {
        self.holds("Complete").or_else(|| self.holds("Failed"))
    }

    /// Whether the Job has pods, and all of them are running.
    pub fn is_running(&self) -> bool {
        self.ready > 0 && self.ready >= self.active
    }

    /// Whether the Job has failed, or is only waiting for its pods to stop before it does.
    pub fn is_failing(&self) -> bool {
        self.holds("Failed").is_some() || self.holds("FailureTarget").is_some()
    }
}

impl JobState {
    /// Whether a pod of it can fail without being counted.
    pub fn ignores_some_failures(&self) -> bool {
        let mut rules = self
            .spec
            .pod_failure_policy
            .iter()
            .flat_map(|policy| &policy.rules);
        rules.any(|rule| rule.action == "Ignore")
    }

    /// When its controller first acted on it, or last resumed it.
    pub fn began(&self) -> Timestamp {
        self.status
            .start_time
            .unwrap_or(self.metadata.creation_timestamp)
    }

    /// Whether the Job should have a pod in this cluster now. A queue such as Kueue suspends Jobs
    /// until their turn, and may run them elsewhere.
    pub fn wants_pods(&self) -> bool {
        let is_ending = self.status.ending().is_some()
            || self.status.is_failing()
            || self.status.holds("SuccessCriteriaMet").is_some();
        !is_ending
            && self.metadata.deletion_timestamp.is_none()
            && !self.spec.suspend
            && self.spec.parallelism != Some(0)
            && self.spec.managed_by.as_deref().unwrap_or(JOB_CONTROLLER) == JOB_CONTROLLER
    }
}

/// A Deployment, a DaemonSet or a StatefulSet.
#[derive(Debug, Deserialize)]
pub struct WorkloadState {
    pub kind: WorkloadKind,
    pub metadata: Identity,
    pub spec: WorkloadSelection,
    #[serde(default)]
    pub status: WorkloadProgress,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum WorkloadKind {
    Deployment,
    DaemonSet,
    StatefulSet,
}

#[derive(Debug, Deserialize)]
pub struct WorkloadSelection {
    pub selector: LabelSelector,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadProgress {
    /// Only a StatefulSet names its latest revision.
    pub update_revision: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct PodState {
    pub metadata: Identity,
    #[serde(default)]
    pub status: PodStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Phase,
    /// Set when the pod as a whole was ended, such as `Evicted`.
    pub reason: Option<String>,
    pub conditions: Vec<StatusCondition>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub image: String,
    pub restart_count: i32,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Waiting>,
    pub running: Option<Running>,
    pub terminated: Option<Terminated>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    /// The kubelet's own words.
    pub message: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Running {
    pub started_at: Option<Timestamp>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub exit_code: i32,
    pub reason: String,
    pub finished_at: Option<Timestamp>,
}

impl PodState {
    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        let init = self.status.init_container_statuses.iter();
        init.chain(&self.status.container_statuses)
    }

    pub fn is_init(&self, container: &ContainerStatus) -> bool {
        let mut init = self.status.init_container_statuses.iter();
        init.any(|it| it.name == container.name)
    }

    pub fn is_ready(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|it| it.r#type == "Ready" && it.status == "True")
    }

    /// When it was given a node or, until then, when it began to wait for one.
    pub fn scheduling_changed(&self) -> Timestamp {
        let mut conditions = self.status.conditions.iter();
        let scheduled = conditions.find(|condition| condition.r#type == "PodScheduled");
        let time = scheduled.and_then(|condition| condition.last_transition_time);
        time.unwrap_or(self.metadata.creation_timestamp)
    }

    /// Whether it may yet run.
    pub fn is_live(&self) -> bool {
        self.metadata.deletion_timestamp.is_none()
            && !matches!(self.status.phase, Phase::Succeeded | Phase::Failed)
    }

    /// Whether any container may have run.
    pub fn has_started(&self) -> bool {
        self.status.phase != Phase::Pending || self.containers().any(ContainerStatus::has_started)
    }

    /// Whether the kubelet has the pod and says only that it is being set up. What holds it up
    /// then, such as a volume, shows in its Events alone.
    pub fn is_being_set_up(&self) -> bool {
        let is_set_up = |container: &ContainerStatus| match &container.state.waiting {
            Some(waiting) => matches!(&*waiting.reason, "ContainerCreating" | "PodInitializing"),
            None => false,
        };
        self.is_live() && self.containers().next().is_some() && self.containers().all(is_set_up)
    }
}

impl ContainerStatus {
    fn has_started(&self) -> bool {
        self.restart_count > 0 || self.state.running.is_some() || self.last_exit().is_some()
    }

    pub fn last_exit(&self) -> Option<&Terminated> {
        let now = self.state.terminated.as_ref();
        now.or(self.last_state.terminated.as_ref())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EventState {
    pub metadata: EventIdentity,
    pub involved_object: EventSubject,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub message: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EventIdentity {
    /// Each repeat of an Event rewrites it, so this orders Events more finely than their times do.
    pub resource_version: ResourceVersion,
}

#[derive(Debug, Clone, Deserialize)]
pub struct EventSubject {
    pub uid: Option<Uid>,
}
