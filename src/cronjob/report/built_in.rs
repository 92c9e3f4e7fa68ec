//! A batch/v1 CronJob, judged as ours are, by the rules of the controller that runs it.

use super::{ActiveRun, Finding, Report, Standing, objects::OwnedJob};
use crate::{
    client::Uid,
    cronjob::{
        admit::offline::Flavour,
        api::{DegradedReason, RECENT_RUNS, RunRecord, RunResult, SuccessDue, Trouble},
        built_in::move_zone_prefix,
        controller::{
            facts::End,
            health::{self, Evidence, JobFault},
        },
        slots::{Definition, InvalidSpec, Placement, Slots},
    },
    pod::{
        Diagnosis,
        state::{EventState, JobStatus},
    },
    schedule::{second_before, shift},
    text::one_line,
};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};
use std::{cmp::Reverse, collections::HashMap};

/// How long a slot may be without its Job, and a Job without its pod, before we ask why.
const GRACE: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_CAUSE: usize = 400;

#[derive(Debug, Deserialize)]
#[serde(from = "Stored")]
pub struct BuiltInCronJob {
    stored: Stored,
    slots: Result<Slots, InvalidSpec>,
}

#[derive(Debug, Deserialize)]
struct Stored {
    metadata: Metadata,
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    namespace: String,
    name: String,
    uid: Uid,
    creation_timestamp: Timestamp,
    #[serde(default)]
    managed_fields: Vec<FieldManager>,
}

#[derive(Debug, Deserialize)]
struct FieldManager {
    time: Option<String>,
    #[serde(default, rename = "fieldsV1")]
    fields: ManagedFields,
}

#[derive(Debug, Default, Deserialize)]
struct ManagedFields {
    #[serde(default, rename = "f:spec")]
    spec: HashMap<String, IgnoredAny>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    schedule: String,
    time_zone: Option<String>,
    #[serde(default)]
    suspend: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[serde(deserialize_with = "crate::pod::state::any_time")]
    last_schedule_time: Option<Timestamp>,
    #[serde(deserialize_with = "crate::pod::state::any_time")]
    last_successful_time: Option<Timestamp>,
    active: Vec<ListedJob>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ListedJob {
    name: String,
}

/// What could be seen around one CronJob.
#[derive(Debug, Clone, Copy)]
pub struct Sighting<'a> {
    /// Its Jobs. `None` if Jobs could not be listed.
    pub jobs: Option<&'a [OwnedJob]>,
    /// By the Job's UID. A Job whose pods were not seen has none.
    pub diagnoses: &'a HashMap<Uid, Diagnosis>,
    /// The Events about the CronJob itself.
    pub events: &'a [EventState],
    pub now: Timestamp,
}

impl From<Stored> for BuiltInCronJob {
    fn from(stored: Stored) -> Self {
        let mut spec = Map::new();
        spec.insert("schedule".into(), stored.spec.schedule.clone().into());
        spec.insert("timeZone".into(), stored.spec.time_zone.clone().into());
        move_zone_prefix(&mut spec);
        let metadata = &stored.metadata;
        let last_run = stored.status.last_schedule_time;
        let placement = Placement {
            namespace: &metadata.namespace,
            name: &metadata.name,
            // There, `@every` counts from the last run.
            created: last_run.unwrap_or(metadata.creation_timestamp),
            rule: Flavour::BuiltIn.clock_rule(),
        };
        let definition = Definition::read(&Value::Object(spec).to_string(), placement);
        Self {
            slots: definition.and_then(|definition| definition.slots),
            stored,
        }
    }
}

/// Whether the pods of `job` may say why it is stuck, or how it failed.
pub fn is_worth_a_look(job: &OwnedJob, now: Timestamp) -> bool {
    match job.end() {
        Some(end) => !end.succeeded,
        None => job.state.wants_pods() && now.duration_since(job.created()) >= GRACE,
    }
}

/// How a failed Job failed.
pub fn cause_of_failure(job: &JobStatus, diagnosis: Option<&Diagnosis>) -> Option<String> {
    let reason = match job.ending() {
        Some(ending) if !ending.reason.is_empty() => Some(one_line(&ending.reason, 80)),
        _ => None,
    };
    let of_pods = match reason.as_deref() {
        // The Job stopped its pods, so their exit codes are not what went wrong.
        Some("DeadlineExceeded") => None,
        _ => diagnosis.and_then(|it| it.last_failure.as_deref()),
    };
    health::failure_cause(reason.as_deref(), of_pods)
}

impl BuiltInCronJob {
    pub fn uid(&self) -> &Uid {
        &self.stored.metadata.uid
    }

    pub fn namespace(&self) -> &str {
        &self.stored.metadata.namespace
    }

    /// Whether a slot has passed with no Job. Only its Events can say why.
    pub fn is_behind(&self, now: Timestamp) -> bool {
        let Ok(slots) = &self.slots else {
            return false;
        };
        let last_run = self.stored.status.last_schedule_time;
        let since = last_run.unwrap_or(self.stored.metadata.creation_timestamp);
        !self.stored.spec.suspend && slots.first_in(since, shift(now, -GRACE)).is_some()
    }

    pub fn report(&self, seen: Sighting<'_>) -> Report {
        let Stored {
            metadata,
            spec,
            status,
        } = &self.stored;
        let mut ended: Vec<(End, &OwnedJob)> = Vec::new();
        for job in seen.jobs.unwrap_or_default() {
            ended.extend(job.end().map(|end| (end, job)));
        }
        let successes = ended.iter().filter(|(end, _)| end.succeeded);
        let last_success = successes
            .map(|(end, _)| end.time)
            .chain(status.last_successful_time)
            .max();
        let success_due = self.success_due(last_success, seen);
        let active = self.active_runs(seen);

        // A success may have been pruned while the failure before it is kept.
        let failed = match ended.iter().max_by_key(|(end, _)| end.time) {
            Some((end, job)) if !end.succeeded && Some(end.time) > last_success => {
                Some(record(job, *end, seen))
            }
            _ => None,
        };
        let trouble = health::judge(&Evidence {
            create_failure: self.create_failure(seen),
            stuck: active.iter().find_map(stuck_fault),
            success_due,
            failed: failed.as_ref().map(|run| JobFault {
                job: run.job.as_deref().unwrap_or_default(),
                cause: run.cause.as_deref(),
            }),
            active: active.first().map(|run| run.job.as_str()),
            now: seen.now,
            ..Evidence::default()
        });

        ended.sort_by_key(|(_, job)| Reverse(job.scheduled_at()));
        ended.truncate(RECENT_RUNS);
        Report {
            flavour: Flavour::BuiltIn,
            uid: metadata.uid.clone(),
            namespace: metadata.namespace.clone(),
            name: metadata.name.clone(),
            schedule: spec.schedule.clone(),
            time_zone: spec.time_zone.clone(),
            finding: self.qualify(Finding::of(trouble, spec.suspend), seen),
            last_schedule_time: status.last_schedule_time,
            last_successful_time: last_success,
            next_schedule_time: self.running_slots().and_then(|it| it.next_after(seen.now)),
            success_due_time: success_due.map(|due| due.time),
            active,
            recent_runs: ended
                .into_iter()
                .map(|(end, job)| record(job, end, seen))
                .collect(),
        }
    }

    fn running_slots(&self) -> Option<&Slots> {
        match &self.slots {
            Ok(slots) if !self.stored.spec.suspend => Some(slots),
            _ => None,
        }
    }

    /// The oldest first.
    fn active_runs(&self, seen: Sighting<'_>) -> Vec<ActiveRun> {
        let mut runs = Vec::new();
        let Some(jobs) = seen.jobs else {
            for listed in &self.stored.status.active {
                runs.push(ActiveRun {
                    job: listed.name.clone(),
                    scheduled_at: None,
                    stuck: None,
                });
            }
            return runs;
        };
        for job in jobs.iter().filter(|job| job.is_active()) {
            let diagnosis = seen.diagnoses.get(job.uid());
            runs.push(ActiveRun {
                job: job.name.clone(),
                scheduled_at: Some(job.scheduled_at()),
                stuck: diagnosis.and_then(|it| it.stuck.clone()),
            });
        }
        runs.sort_by_key(|run| run.scheduled_at);
        runs
    }

    fn success_due(
        &self,
        last_success: Option<Timestamp>,
        seen: Sighting<'_>,
    ) -> Option<SuccessDue> {
        // A stamp moves with any write of its client, such as each deployment. That is no excuse
        // for a Job that has been active since before it.
        let jobs = seen.jobs.unwrap_or_default().iter();
        let began = jobs.filter(|job| job.is_active()).map(OwnedJob::created);
        let excused = self
            .last_timing_write()
            .map(|written| began.map(second_before).fold(written, Timestamp::min));
        let since = [last_success, excused]
            .into_iter()
            .flatten()
            .fold(self.stored.metadata.creation_timestamp, Timestamp::max);
        health::success_due(self.running_slots()?, since, None)
    }

    /// It records no time of resuming or rescheduling, but neither was later than this: the last
    /// write of any client that has set those fields.
    fn last_timing_write(&self) -> Option<Timestamp> {
        let timing = ["f:suspend", "f:schedule", "f:timeZone"];
        let managers = self.stored.metadata.managed_fields.iter();
        managers
            .filter(|it| {
                timing
                    .iter()
                    .any(|field| it.fields.spec.contains_key(*field))
            })
            .filter_map(|it| it.time.as_ref()?.parse().ok())
            .max()
    }

    fn create_failure(&self, seen: Sighting<'_>) -> Option<Trouble> {
        // The Event may be followed by others about earlier Jobs, but a new Job ends the matter.
        let attempts = seen.events.iter();
        let latest = attempts
            .filter(|event| matches!(&*event.reason, "FailedCreate" | "SuccessfulCreate"))
            .max_by_key(|event| event.metadata.resource_version)?;
        if latest.reason != "FailedCreate" || !self.is_behind(seen.now) {
            return None;
        }
        Some(Trouble {
            reason: DegradedReason::FailedCreate,
            message: one_line(&latest.message, LONGEST_CAUSE),
        })
    }

    /// Keeps `Healthy` from saying more than we know.
    fn qualify(&self, finding: Finding, seen: Sighting<'_>) -> Finding {
        if finding.standing != Standing::Healthy {
            return finding;
        }
        let status = &self.stored.status;
        if seen.jobs.is_none() && status.last_successful_time < status.last_schedule_time {
            let cause = "Its last run has not succeeded so far, and its Jobs could not be seen";
            return Finding::new(Standing::Unknown, cause);
        }
        for job in seen.jobs.unwrap_or_default() {
            if job.is_active()
                && !job.state.status.is_running()
                && is_worth_a_look(job, seen.now)
                && !seen.diagnoses.contains_key(job.uid())
            {
                let name = &job.name;
                let cause = format!("Job {name} is not running, and its pods could not be seen");
                return Finding::new(Standing::Unknown, cause);
            }
        }
        // The API server took this schedule, so it is no fault: 31 February is how some keep a
        // CronJob for manual runs.
        match &self.slots {
            Ok(slots) if slots.never_fires() => Finding::new(
                Standing::Unknown,
                "No slot is known: its schedule never fires",
            ),
            Ok(_) => finding,
            Err(fault) => Finding::new(Standing::Unknown, format!("No slot is known: {fault}")),
        }
    }
}

fn stuck_fault(run: &ActiveRun) -> Option<JobFault<'_>> {
    Some(JobFault {
        job: &run.job,
        cause: Some(run.stuck.as_deref()?),
    })
}

fn record(job: &OwnedJob, end: End, seen: Sighting<'_>) -> RunRecord {
    let mut record = RunRecord {
        job: Some(job.name.as_str().into()),
        scheduled_at: job.scheduled_at(),
        trigger: job.trigger(),
        result: RunResult::Succeeded,
        duration_seconds: Some(end.duration.as_secs()),
        cause: None,
        slots: None,
        overridden: None,
    };
    if !end.succeeded {
        let cause = cause_of_failure(&job.state.status, seen.diagnoses.get(job.uid()));
        record.result = RunResult::Failed;
        record.cause = cause.map(Into::into);
    }
    record
}
