//! The model's side of each API call. It checks the promise at every write.

use super::{
    model::{Bug, Model},
    oracle::{START, at},
};
use crate::{
    client::{ApiError, ResourceVersion, Uid},
    controller::StatusWrite,
    cronjob::{
        api::{
            CronJobStatus,
            job::{Run, Trigger},
        },
        controller::{
            effects::Effects,
            facts::{BuiltInFacts, CronJobFacts, JobFacts},
            notice::{DropCause, MissCause, Notice},
        },
    },
    pod::Diagnosis,
};
use jiff::Timestamp;
use kube::core::Status;
use std::cell::RefCell;

fn refused(code: u16) -> ApiError {
    ApiError::Refused(Status::failure("refused", "").with_code(code).boxed())
}

impl Model {
    /// One API call, which may fail before or after it takes effect, or be the process's last.
    fn call<T>(
        &mut self,
        effect: impl FnOnce(&mut Self) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let lost = || Err(ApiError::Transport("lost".into()));
        let fault = if self.faulty {
            self.rng.u8(..30)
        } else {
            u8::MAX
        };
        self.crashed |= fault == 0 && !self.record_is_lost;
        match fault {
            _ if self.crashed => return lost(),
            1 => return Err(refused(500)),
            6 => return Err(refused(503)),
            2 | 3 => {
                self.finish_a_job(true);
            }
            _ => {}
        }
        let result = effect(self);
        if fault == 4 || fault == 5 {
            lost()
        } else {
            result
        }
    }

    fn log(&mut self, notice: &Notice) {
        self.writes += 1;
        self.note(format!("{notice:?}"));
        match notice {
            Notice::Missed { .. } if self.bug == Some(Bug::MissSilently) => {}
            Notice::Missed {
                after,
                through,
                cause,
            } => {
                self.missed.push((*after, *through));
                if *cause == MissCause::Unconfirmed {
                    self.unconfirmed.insert(Run::scheduled("c", *through).name);
                }
            }
            Notice::RequestDropped { job, cause } => {
                self.dropped.insert(job.clone());
                match cause {
                    DropCause::Unconfirmed => {
                        self.unconfirmed.insert(job.clone());
                    }
                    DropCause::Refused(_) => {
                        self.require(false, "a plain request outlasts a refusal")
                    }
                    DropCause::Inherited => self.require(
                        self.inherited.contains(job),
                        "only a request from before the object is inherited",
                    ),
                }
            }
            Notice::Finished { job, .. } if self.bug == Some(Bug::PruneBeforeRecording) => {
                self.remove_job(job);
            }
            _ => {}
        }
    }

    fn create(&mut self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        if self.jobs.contains_key(&run.name) {
            return Err(refused(409));
        }
        // The garbage collector deletes a Job whose owner is gone, so it does not count as a run.
        if cronjob.uid != self.cronjob.uid {
            return Err(refused(403));
        }
        self.writes += 1;
        self.note(format!(
            "create {} for +{}",
            run.name,
            run.scheduled_at.as_second() - START
        ));
        let spec = self.specs[cronjob.generation as usize - 1].0.clone();
        let is_new = self.created.insert(run.name.clone());
        self.require(is_new, "no run starts twice");
        self.require(
            !self.inherited.contains(&run.name),
            "no request from before the object runs",
        );
        self.require(
            spec.concurrency == "Allow" || self.jobs.values().all(|job| job.end.is_some()),
            "only Allow overlaps runs",
        );
        let active = self.jobs.values().filter(|job| job.end.is_none()).count();
        self.require(
            spec.most_active.is_none_or(|most| active < most),
            "maxActiveJobs is kept",
        );
        let slot = (run.trigger == Trigger::Schedule).then_some(run.scheduled_at);
        if let Some(slot) = slot {
            let jitter = cronjob.slots().unwrap().jitter().as_secs();
            let lateness = self.now - slot.as_second() - jitter;
            self.require(
                spec.has_slot(slot.as_second()) && !spec.suspend,
                "only slots run",
            );
            self.require(
                jitter < spec.jitter.unwrap_or(1)
                    && (0..=spec.lateness_allowed()).contains(&lateness),
                "runs start on time",
            );
            self.require(
                slot > cronjob.created,
                "no slot from before the object runs",
            );
            self.require(Some(slot) > self.last_slot, "slots run in order");
            let failures = if cronjob.status.observed_generation == Some(cronjob.generation) {
                cronjob.status.consecutive_failures
            } else {
                None
            };
            let paused = spec
                .pause_after
                .zip(failures)
                .is_some_and(|(limit, failures)| i64::from(failures) >= limit);
            self.require(
                !paused || cronjob.requested_job.is_some(),
                "a paused CronJob starts no slot",
            );
            self.last_slot = Some(slot);
        }
        let uid = Uid(format!("job-{}", self.trace.len()).into());
        let is_stuck = self.rng.u8(..3) == 0;
        if is_stuck {
            self.stuck.insert(run.name.clone());
        }
        Ok(self.store_job(JobFacts {
            scheduled_at: run.scheduled_at,
            template_hash: cronjob.template_hash().map(Into::into),
            waiting_since: is_stuck.then_some(at(self.now)),
            uid,
            slot,
            trigger: run.trigger,
            owner: Some(cronjob.uid.clone()),
            answers_request: slot.is_none(),
            ..JobFacts::example(&run.name, at(self.now))
        }))
    }

    fn write_status(
        &mut self,
        cached: &CronJobFacts,
        mut status: CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        if cached.uid != self.cronjob.uid {
            return Ok(StatusWrite::Gone);
        }
        if cached.version != self.cronjob.version {
            return Ok(StatusWrite::Changed(self.read()));
        }
        if self.bug == Some(Bug::SkipClaims) {
            status.starting = None;
        }
        self.record_is_lost = false;
        if self.bug == Some(Bug::ForgetPrunedSlots) {
            status.last_schedule_time = self.jobs.values().filter_map(|job| job.slot).max();
        }
        self.writes += 1;
        self.note(format!(
            "status last={:?} settled={:?}",
            status.last_schedule_time, status.settled_through
        ));
        self.require(
            status.last_schedule_time >= self.cronjob.status.last_schedule_time,
            "lastScheduleTime never goes back",
        );
        self.change_cronjob(|cronjob| cronjob.status = status);
        Ok(StatusWrite::Written(self.cronjob.version))
    }
}

impl Effects for &RefCell<Model> {
    fn now(&self) -> Timestamp {
        at(self.borrow().now)
    }

    async fn get_job(&self, _: &str, name: &str) -> Result<Option<JobFacts>, ApiError> {
        self.borrow_mut().call(|model| {
            if model.bug == Some(Bug::TrustLostReplies) {
                return Ok(None);
            }
            Ok(model.jobs.get(name).cloned())
        })
    }

    async fn inspect(&self, job: &JobFacts) -> Option<Diagnosis> {
        let mut model = self.borrow_mut();
        let is_stuck = model
            .call(|model| Ok(model.stuck.contains(&job.name)))
            .ok()?;
        Some(Diagnosis {
            stuck: is_stuck.then(|| "no image".into()),
            never_started: is_stuck,
            ..Diagnosis::default()
        })
    }

    async fn get_built_in(&self, _: &str, _: &str) -> Result<Option<BuiltInFacts>, ApiError> {
        unreachable!("the model's CronJob replaces nothing")
    }

    async fn claim_of_built_in(
        &self,
        _: &str,
        _: &str,
        _: ResourceVersion,
        _: Timestamp,
    ) -> Result<BuiltInFacts, ApiError> {
        unreachable!("the model's CronJob replaces nothing")
    }

    async fn try_job(&self, _: &CronJobFacts, run: &Run) -> Result<(), ApiError> {
        self.borrow_mut().call(|model| {
            if model.jobs.contains_key(&run.name) {
                Err(refused(409))
            } else {
                Ok(())
            }
        })
    }

    async fn wait_for_quota(&self, _: &CronJobFacts, _: &Run) {}

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        let mut model = self.borrow_mut();
        let result = model.call(|model| model.create(cronjob, run));
        if result.as_ref().is_err_and(ApiError::may_have_written) {
            model.interrupted.insert(run.name.clone());
        }
        result
    }

    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError> {
        self.borrow_mut().call(|model| {
            model.writes += 1;
            let is_active = model
                .jobs
                .get(&job.name)
                .is_some_and(|job| job.end.is_none());
            model.require(
                !is_active
                    || model.stuck.contains(&job.name)
                    || model.spec().concurrency == "Replace",
                "only Replace deletes a Job that is running",
            );
            model.remove_job(&job.name);
            Ok(())
        })
    }

    async fn announce(&self, _: &CronJobFacts, notices: &[Notice]) {
        let mut model = self.borrow_mut();
        for notice in notices {
            if !model.crashed {
                model.log(notice);
            }
            // The Event itself is one more call, at which Jobs may finish and the process may die.
            if !model.events_fail {
                model.call(|_| Ok(())).ok();
            }
        }
    }

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        self.borrow_mut()
            .call(|model| model.write_status(cronjob, status.clone()))
    }
}
