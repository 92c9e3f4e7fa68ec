//! A model API server with one CronJob. It checks the promise at every write.

use super::oracle::{START, Spec, at};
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
            facts::{CronJobFacts, End, JobFacts},
            notice::Notice,
        },
        slots::{Definition, InvalidSpec, Placement},
    },
    schedule::ClockRule,
};
use jiff::Timestamp;
use kube::{core::Status, runtime::watcher::Event};
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, VecDeque},
};

/// A fault in the controller's I/O, planted to show that the checks bite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bug {
    PruneBeforeRecording,
    /// The tutorial's: `lastScheduleTime` comes from the Jobs that are left.
    ForgetPrunedSlots,
    MissSilently,
    /// Takes a lost reply to mean that no Job was created.
    TrustLostReplies,
}

pub struct Model {
    rng: fastrand::Rng,
    bug: Option<Bug>,
    now: i64,
    /// The latest time that the clock has shown.
    latest: i64,
    version: u64,
    /// Each generation's spec, when it was written, and `latest` at that moment.
    specs: Vec<(Spec, i64, i64)>,
    pub cronjob: CronJobFacts,
    pub jobs: BTreeMap<String, JobFacts>,
    pub cronjob_events: VecDeque<Event<CronJobFacts>>,
    pub job_events: VecDeque<Event<JobFacts>>,
    pub faulty: bool,
    pub crashed: bool,
    pub writes: usize,
    pub created: BTreeSet<String>,
    pub missed: Vec<(Timestamp, Timestamp)>,
    last_slot: Option<Timestamp>,
    pub violations: Vec<String>,
    pub trace: Vec<String>,
}

fn define(spec: &Spec) -> std::sync::Arc<Result<Definition, InvalidSpec>> {
    let placement = Placement {
        namespace: "ns",
        name: "c",
        created: at(START),
        rule: ClockRule::OncePerDay,
    };
    Definition::read(&spec.to_json().to_string(), placement).into()
}

fn refused(code: u16) -> ApiError {
    ApiError::Refused(Status::failure("refused", "").with_code(code).boxed())
}

impl Model {
    pub fn new(mut rng: fastrand::Rng, bug: Option<Bug>) -> Self {
        let spec = Spec::random(&mut rng);
        Self {
            cronjob: CronJobFacts {
                definition: define(&spec),
                ..CronJobFacts::example(at(START), "{}")
            },
            trace: vec![spec.to_json().to_string()],
            specs: vec![(spec, START, START)],
            rng,
            bug,
            now: START,
            latest: START,
            version: 1,
            jobs: BTreeMap::new(),
            cronjob_events: VecDeque::new(),
            job_events: VecDeque::new(),
            faulty: false,
            crashed: false,
            writes: 0,
            created: BTreeSet::new(),
            missed: Vec::new(),
            last_slot: None,
            violations: Vec::new(),
        }
    }

    pub fn require(&mut self, holds: bool, promise: &str) {
        if !holds {
            self.violations
                .push(format!("at +{}: {promise}", self.now - START));
        }
    }

    fn note(&mut self, what: String) {
        self.trace.push(format!("+{} {what}", self.now - START));
    }

    fn next_version(&mut self) -> ResourceVersion {
        self.version += 1;
        ResourceVersion(self.version)
    }

    fn change_cronjob(&mut self, change: impl FnOnce(&mut CronJobFacts)) {
        change(&mut self.cronjob);
        self.cronjob.version = self.next_version();
        self.cronjob_events
            .push_back(Event::Apply(self.cronjob.clone()));
    }

    fn edit(&mut self, change: impl FnOnce(&mut Spec)) {
        let mut spec = self.spec().clone();
        change(&mut spec);
        self.note(format!(
            "edit to every={} suspend={}",
            spec.every, spec.suspend
        ));
        let (definition, now) = (define(&spec), at(self.now));
        self.specs.push((spec, self.now, self.latest));
        self.change_cronjob(|cronjob| {
            cronjob.generation += 1;
            (
                cronjob.definition,
                cronjob.changed_at,
                cronjob.written_at,
                cronjob.seen_at,
            ) = (definition, now, Some(now), now);
        });
    }

    fn spec(&self) -> &Spec {
        &self.specs.last().unwrap().0
    }

    fn store_job(&mut self, mut job: JobFacts) -> JobFacts {
        job.version = self.next_version();
        self.jobs.insert(job.name.clone(), job.clone());
        self.job_events.push_back(Event::Apply(job.clone()));
        job
    }

    fn remove_job(&mut self, name: &str) {
        if let Some(job) = self.jobs.remove(name) {
            self.note(format!("delete {name}"));
            let version = self.next_version();
            self.job_events
                .push_back(Event::Delete(JobFacts { version, ..job }));
        }
    }

    fn finish_a_job(&mut self, succeeded: bool) -> bool {
        let active = self.jobs.values().find(|job| job.end.is_none()).cloned();
        let end = Some(End {
            succeeded,
            time: at(self.now),
        });
        active
            .map(|job| self.store_job(JobFacts { end, ..job }))
            .is_some()
    }

    fn is_recorded(&self, job: &JobFacts) -> bool {
        job.slot <= self.cronjob.status.last_schedule_time
            && self.cronjob.pending_request() != Some(&job.name)
    }

    /// One thing that users, Jobs or the clock might do.
    pub fn disturb(&mut self) {
        match self.rng.u8(..40) {
            0..20 => self.now += self.rng.i64(1..60),
            20 => self.now += self.rng.i64(200..900),
            21 => self.now -= self.rng.i64(1..200),
            22..29 => drop(self.finish_a_job(true)),
            29..33 => drop(self.finish_a_job(false)),
            // The promise's one edge: a Job deleted before its slot is recorded leaves no trace.
            33..36 => {
                let recorded = self.jobs.values().find(|job| self.is_recorded(job));
                recorded
                    .map(|job| job.name.clone())
                    .into_iter()
                    .for_each(|name| self.remove_job(&name));
            }
            36 | 37 => self.edit(|spec| spec.suspend = !spec.suspend),
            38 => self.edit(|spec| spec.every += 1),
            _ => {
                let job = format!("c-m{}", self.version);
                self.change_cronjob(|cronjob| cronjob.requested_job = Some(job));
            }
        }
        self.latest = self.latest.max(self.now);
    }

    pub fn calm_down(&mut self) {
        (self.faulty, self.now) = (false, self.latest);
        self.edit(|spec| spec.suspend = false);
    }

    /// Finishes a Job, or lifts a pause. Returns false if there was nothing to do.
    pub fn let_work_go_on(&mut self) -> bool {
        let paused = self.cronjob.status.is_paused();
        if paused {
            self.edit(|_| {});
        }
        self.finish_a_job(true) || paused
    }

    /// Checks what can be checked only once everything has settled.
    pub fn audit(&mut self) {
        let due_through = self.now - self.cronjob.slots().unwrap().jitter().as_secs();
        let mut epochs = self.specs.clone();
        epochs.dedup_by_key(|(spec, ..)| spec.every);
        for (index, (spec, _, begins)) in epochs.iter().enumerate() {
            // After a step of the clock, a later edit may carry an earlier time.
            let later_edits = epochs[index + 1..].iter().map(|(_, written, _)| *written);
            let end = later_edits.min().unwrap_or(due_through);
            for slot in (begins + 1..=end)
                .filter(|second| spec.has_slot(*second))
                .map(at)
            {
                let has_job = self.created.contains(&Run::scheduled("c", slot).name);
                let has_reason = self
                    .missed
                    .iter()
                    .any(|(after, through)| *after < slot && slot <= *through);
                self.require(
                    has_job || has_reason,
                    &format!(
                        "every slot has a Job or a reason, but not +{}",
                        slot.as_second() - START
                    ),
                );
            }
        }
        let requested = self.cronjob.requested_job.as_ref();
        self.require(
            requested.is_none_or(|job| self.created.contains(job)),
            "the last run-now request runs",
        );
        self.require(
            self.jobs.len() <= 2 * self.spec().history,
            "history is pruned",
        );
        self.require(
            self.cronjob.status.active.is_empty(),
            "no Job stays active in the status",
        );
        self.require(
            self.cronjob.status.last_schedule_time == self.last_slot,
            "lastScheduleTime is the last slot that ran",
        );
    }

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
        self.crashed |= fault == 0;
        match fault {
            _ if self.crashed => return lost(),
            1 => return Err(refused(500)),
            2 | 3 => drop(self.finish_a_job(true)),
            _ => {}
        }
        let result = effect(self);
        if fault == 4 || fault == 5 {
            lost()
        } else {
            result
        }
    }

    fn create(&mut self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        if self.jobs.contains_key(&run.name) {
            return Err(refused(409));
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
            spec.concurrency == "Allow" || self.jobs.values().all(|job| job.end.is_some()),
            "only Allow overlaps runs",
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
            self.require(Some(slot) > self.last_slot, "slots run in order");
            let failures = cronjob
                .status
                .consecutive_failures
                .filter(|_| cronjob.status.observed_generation == Some(cronjob.generation));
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
        let uid = Uid(format!("job-{}", self.version).into());
        Ok(self.store_job(JobFacts {
            uid,
            slot,
            trigger: run.trigger,
            ..JobFacts::example(&run.name, at(self.now))
        }))
    }

    fn write_status(
        &mut self,
        version: ResourceVersion,
        mut status: CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        if version != self.cronjob.version {
            return Ok(StatusWrite::Changed(self.cronjob.clone()));
        }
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
            Ok(model
                .jobs
                .get(name)
                .filter(|_| model.bug != Some(Bug::TrustLostReplies))
                .cloned())
        })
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

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        self.borrow_mut().call(|model| model.create(cronjob, run))
    }

    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError> {
        self.borrow_mut().call(|model| {
            model.writes += 1;
            model.remove_job(&job.name);
            Ok(())
        })
    }

    async fn announce(&self, _: &CronJobFacts, notice: &Notice) -> Result<(), ApiError> {
        self.borrow_mut().call(|model| {
            model.writes += 1;
            model.note(format!("{notice:?}"));
            match (notice, model.bug) {
                (Notice::Missed { after, through, .. }, bug) if bug != Some(Bug::MissSilently) => {
                    model.missed.push((*after, *through))
                }
                (Notice::Finished { job, .. }, Some(Bug::PruneBeforeRecording)) => {
                    model.remove_job(job)
                }
                _ => {}
            }
            Ok(())
        })
    }

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        self.borrow_mut()
            .call(|model| model.write_status(cronjob.version, status.clone()))
    }
}
