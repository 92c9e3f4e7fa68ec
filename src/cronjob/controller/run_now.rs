//! What `cronwarden trigger --wait` decides: how a `run-now` request has ended.
//!
//! Nothing here does I/O or reads the clock.

use super::facts::{CronJobFacts, JobFacts};
use crate::{client::Uid, cronjob::api::RunResult};
use std::time::Duration;

/// The controller may have read a request just before it was overwritten, and still start it.
const LATE_START: Duration = Duration::from_secs(2);
/// Our watch may lag behind the status, and still bring the end of a Job that is gone.
const WATCH_LAG: Duration = Duration::from_secs(5);

/// How a request has ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RequestOutcome {
    Succeeded,
    Failed,
    /// Its Job was deleted before it finished.
    JobDeleted,
    CronJobDeleted,
    /// The CronJob is a namesake of the one that was asked.
    CronJobRecreated,
    /// The annotation has another value.
    Overwritten,
    /// The annotation is gone.
    Removed,
    /// The Job cannot be created, for the reason that the status gives.
    Refused(String),
    /// The request was given up, as no Job can be made with its arguments.
    Dropped(String),
    /// The controller is done with the request, yet there is no Job and no record of its end.
    Untraceable,
}

impl RequestOutcome {
    /// How a Job that the watch has shown has ended. `None` while it runs.
    pub fn of_job(job: &JobFacts, is_gone: bool) -> Option<Self> {
        match job.end {
            Some(end) => Some(Self::of_end(end.succeeded)),
            None if is_gone || job.deleting => Some(Self::JobDeleted),
            None => None,
        }
    }

    fn of_end(succeeded: bool) -> Self {
        if succeeded {
            Self::Succeeded
        } else {
            Self::Failed
        }
    }

    /// For how long every look must find this outcome, as a Job may yet turn up and disprove it.
    pub fn settling_time(&self) -> Duration {
        match self {
            Self::Overwritten | Self::Removed => LATE_START,
            Self::Untraceable => WATCH_LAG,
            _ => Duration::ZERO,
        }
    }
}

/// One look at the cluster.
#[derive(Debug, Clone, Copy)]
pub struct RequestView<'a> {
    /// The CronJob that was asked.
    pub asked: &'a Uid,
    /// The name of the Job that answers the request.
    pub job_name: &'a str,
    /// The CronJob of that name, as just read.
    pub cronjob: Option<&'a CronJobFacts>,
    /// The Job of that name, as read after the CronJob.
    pub job: Option<&'a JobFacts>,
}

impl RequestView<'_> {
    /// `None` while the request waits or its Job runs.
    pub fn outcome(&self) -> Option<RequestOutcome> {
        if let Some(end) = self.job.and_then(|job| job.end) {
            return Some(RequestOutcome::of_end(end.succeeded));
        }
        let cronjob = match self.cronjob {
            Some(cronjob) if cronjob.uid != *self.asked => {
                return Some(RequestOutcome::CronJobRecreated);
            }
            Some(cronjob) if !cronjob.deleting => cronjob,
            _ => return Some(RequestOutcome::CronJobDeleted),
        };
        match self.job {
            Some(job) => RequestOutcome::of_job(job, false),
            None => self.outcome_without_job(cronjob),
        }
    }

    /// Why the controller has found that the Job cannot get a container running.
    pub fn stuck(&self) -> Option<&str> {
        let mut active = self.cronjob?.status.active.iter();
        let listed = active.find(|job| job.name.as_deref() == Some(self.job_name))?;
        listed.stuck.as_deref()
    }

    fn outcome_without_job(&self, cronjob: &CronJobFacts) -> Option<RequestOutcome> {
        let status = &cronjob.status;
        // The Job may have come and gone while our watch was down.
        if let Some(last) = &status.last_finished_job
            && last.name == self.job_name
        {
            return Some(RequestOutcome::of_end(last.succeeded));
        }
        let mut runs = status.recent_runs.iter();
        if let Some(run) = runs.find(|run| run.job.as_deref() == Some(self.job_name))
            && run.result == RunResult::NeverStarted
            && let Some(cause) = &run.cause
        {
            return Some(RequestOutcome::Dropped(cause.to_string()));
        }
        if status.manual_jobs.iter().any(|job| job == self.job_name) {
            return Some(RequestOutcome::Untraceable);
        }
        match &cronjob.requested_job {
            None => Some(RequestOutcome::Removed),
            Some(requested) if requested != self.job_name => Some(RequestOutcome::Overwritten),
            Some(_) => match status.create_failure() {
                // The failure may be that of an earlier run, so it must name this one's Job.
                Some(failure) if failure.message.contains(self.job_name) => {
                    Some(RequestOutcome::Refused(failure.message))
                }
                _ => None,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{RequestOutcome::*, *};
    use crate::cronjob::controller::facts::End;
    use jiff::Timestamp;
    use serde_json::{Value, json};

    const TIME: Timestamp = Timestamp::UNIX_EPOCH;

    fn cronjob(requested: Option<&str>, status: Value) -> CronJobFacts {
        CronJobFacts {
            requested_job: requested.map(str::to_owned),
            status: serde_json::from_value(status).unwrap(),
            ..CronJobFacts::example(TIME, r#"{"schedule": "@hourly"}"#)
        }
    }

    fn outcome(cronjob: Option<&CronJobFacts>, job: Option<&JobFacts>) -> Option<RequestOutcome> {
        let view = RequestView {
            asked: &Uid("c".into()),
            job_name: "mine",
            cronjob,
            job,
        };
        view.outcome()
    }

    #[test]
    fn with_no_job_the_cronjob_tells_what_became_of_the_request() {
        let ended = |name, succeeded| json!({"manualJobs": ["mine"], "lastFinishedJob": {"name": name, "succeeded": succeeded, "time": TIME}});
        let refused = |message| json!({"conditions": [{"type": "Degraded", "status": "True", "reason": "FailedCreate", "message": message, "lastTransitionTime": TIME}]});
        for (requested, status, expected) in [
            (Some("mine"), json!({}), None),
            (Some("other"), json!({}), Some(Overwritten)),
            (None, json!({}), Some(Removed)),
            (Some("mine"), refused("other"), None),
            (Some("mine"), refused("mine"), Some(Refused("mine".into()))),
            (Some("other"), refused("mine"), Some(Overwritten)),
            (Some("other"), ended("mine", true), Some(Succeeded)),
            (Some("mine"), ended("mine", false), Some(Failed)),
            (Some("mine"), ended("other", true), Some(Untraceable)),
        ] {
            let cronjob = cronjob(requested, status);
            assert_eq!(outcome(Some(&cronjob), None), expected, "{cronjob:?}");
        }
    }

    #[test]
    fn a_job_outlasts_its_request_and_its_end_outlasts_its_cronjob() {
        let active = JobFacts::example("mine", TIME);
        let dying = JobFacts {
            deleting: true,
            ..active.clone()
        };
        let finished = JobFacts {
            end: Some(End {
                succeeded: true,
                time: TIME,
                duration: Default::default(),
            }),
            ..dying.clone()
        };
        let overwritten = cronjob(Some("other"), json!({}));
        let deleting = CronJobFacts {
            deleting: true,
            ..overwritten.clone()
        };
        let namesake = CronJobFacts {
            uid: Uid("new".into()),
            ..overwritten.clone()
        };
        for (cronjob, job, expected) in [
            (Some(&overwritten), &active, None),
            (Some(&overwritten), &dying, Some(JobDeleted)),
            (Some(&deleting), &dying, Some(CronJobDeleted)),
            (Some(&namesake), &active, Some(CronJobRecreated)),
            (None, &active, Some(CronJobDeleted)),
            (None, &finished, Some(Succeeded)),
        ] {
            assert_eq!(outcome(cronjob, Some(job)), expected, "{cronjob:?} {job:?}");
        }
    }
}
