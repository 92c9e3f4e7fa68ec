//! Carries out plans, in the one order that is safe to interrupt anywhere: create the Job,
//! announce, write the status, prune.

use super::{
    facts::{CronJobFacts, JobFacts},
    notice::{CreateFailure, Notice},
    plan::{Plan, Start, World, plan},
};
use crate::{
    client::{ApiError, Uid},
    controller::{Lane, Next, Presence, StatusWrite, Store},
    cronjob::api::{
        CronJobStatus, Defaults,
        job::{Run, Trigger},
    },
};
use jiff::Timestamp;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// The clock and the API server, which the simulation replaces with models.
pub trait Effects {
    fn now(&self) -> Timestamp;
    async fn get_job(&self, namespace: &str, name: &str) -> Result<Option<JobFacts>, ApiError>;
    async fn try_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<(), ApiError>;
    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError>;
    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError>;
    async fn announce(&self, cronjob: &CronJobFacts, notice: &Notice) -> Result<(), ApiError>;
    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError>;
}

/// One term's memory, and what it does with it.
pub struct Reconciler<E> {
    pub effects: E,
    pub cronjobs: Mutex<Store<CronJobFacts>>,
    pub jobs: Mutex<Store<JobFacts>>,
    /// For each CronJob, the Job whose creation got no clear answer.
    doubts: Mutex<HashMap<Uid, String>>,
    defaults: Defaults,
}

/// A plan, with what it was made from.
struct Decision {
    cronjob: Arc<CronJobFacts>,
    tombstones: HashSet<Uid>,
    plan: Plan,
}

impl<E: Effects> Reconciler<E> {
    pub fn new(effects: E, defaults: Defaults) -> Self {
        Self {
            effects,
            cronjobs: Mutex::default(),
            jobs: Mutex::default(),
            doubts: Mutex::default(),
            defaults,
        }
    }

    /// In the urgent lane, starts what is due and leaves the records for later.
    pub async fn reconcile(&self, uid: Uid, lane: Lane) -> Next {
        let mut next = Next::default();
        if let Err(error) = self.work(&uid, lane, &mut next).await {
            next.error = Some(error.to_string());
        }
        if let Some((error, cronjob)) = next.error.as_mut().zip(self.cronjobs.lock().get(&uid)) {
            *error = format!("{}/{}: {error}", cronjob.namespace, cronjob.name);
        }
        next
    }

    async fn work(&self, uid: &Uid, lane: Lane, next: &mut Next) -> Result<(), ApiError> {
        self.settle_doubt(uid).await?;
        let (mut refusal, mut blockers_confirmed) = (None, false);
        loop {
            let Some(decision) = self.decide(uid, refusal.as_ref()) else {
                self.forget(uid);
                return Ok(());
            };
            let Decision { cronjob, plan, .. } = &decision;
            next.wake = plan.wake;
            let start = plan.start.as_ref().filter(|_| refusal.is_none());
            if start.is_some_and(|start| start.record_first) {
                self.record(decision, next).await?;
                if next.follow_up || next.error.is_some() {
                    return Ok(());
                }
            } else if let Some(start) = start {
                refusal = self.start(cronjob, start).await?;
                next.error = refusal.as_ref().map(CreateFailure::describe);
            } else if lane == Lane::Urgent && refusal.is_none() && decision.has_records_to_write() {
                next.follow_up = true;
                return Ok(());
            } else if !plan.blockers.is_empty() && !std::mem::replace(&mut blockers_confirmed, true)
            {
                for job in &plan.blockers {
                    self.refresh(job).await?;
                }
            } else {
                return self.record(decision, next).await;
            }
        }
    }

    /// `None` if the CronJob is gone or going.
    fn decide(&self, uid: &Uid, refusal: Option<&CreateFailure>) -> Option<Decision> {
        let cronjob = self
            .cronjobs
            .lock()
            .get(uid)
            .filter(|cronjob| !cronjob.deleting)?;
        let mut jobs = self.jobs.lock().owned_by(uid);
        let gone = jobs
            .iter()
            .filter(|(_, presence)| *presence == Presence::Gone);
        let tombstones = gone.map(|(job, _)| job.uid.clone()).collect();
        // An owner reference may name any UID, but never reaches across namespaces.
        jobs.retain(|(job, _)| job.namespace == cronjob.namespace);
        let plan = plan(World {
            cronjob: &cronjob,
            jobs: &jobs,
            defaults: &self.defaults,
            refusal,
            now: self.effects.now(),
        });
        Some(Decision {
            cronjob,
            tombstones,
            plan,
        })
    }

    fn forget(&self, uid: &Uid) {
        self.cronjobs.lock().sweep(uid, |_| true);
        self.jobs.lock().sweep(uid, |_| true);
    }

    /// Nothing is planned while a Job may exist that the cache does not show. Returns whether it does.
    async fn settle_doubt(&self, uid: &Uid) -> Result<bool, ApiError> {
        let Some(name) = self.doubts.lock().get(uid).cloned() else {
            return Ok(false);
        };
        let cronjob = self.cronjobs.lock().get(uid);
        let job = match cronjob {
            Some(cronjob) => self.effects.get_job(&cronjob.namespace, &name).await?,
            None => None,
        };
        self.doubts.lock().remove(uid);
        let exists = job.is_some();
        job.filter(|job| job.owner.as_ref() == Some(uid))
            .map(|job| self.jobs.lock().put(job));
        Ok(exists)
    }

    async fn refresh(&self, cached: &JobFacts) -> Result<(), ApiError> {
        match self
            .effects
            .get_job(&cached.namespace, &cached.name)
            .await?
        {
            Some(job) if job.uid == cached.uid => drop(self.jobs.lock().put(job)),
            _ => self.jobs.lock().mark_deleted(&cached.uid),
        }
        Ok(())
    }

    /// Returns why the Job was not created, if it was not.
    async fn start(
        &self,
        cronjob: &CronJobFacts,
        start: &Start,
    ) -> Result<Option<CreateFailure>, ApiError> {
        let name = &start.run.name;
        let refusal = |clash, message: String| {
            Ok(Some(CreateFailure {
                job: name.clone(),
                clash,
                message,
            }))
        };
        match self.create(cronjob, start).await {
            Ok(job) => drop(self.jobs.lock().put(job)),
            Err(error) if error.is_definite() && !error.is_conflict() => {
                return refusal(false, error.to_string());
            }
            // It existed already, or the reply was lost.
            Err(error) => {
                self.doubts.lock().insert(cronjob.uid.clone(), name.clone());
                if !self.settle_doubt(&cronjob.uid).await? {
                    return refusal(false, error.to_string());
                }
            }
        }
        let jobs = self.jobs.lock().owned_by(&cronjob.uid);
        let slot = Some(start.run.scheduled_at).filter(|_| start.run.trigger != Trigger::Manual);
        match jobs
            .iter()
            .any(|(job, _)| job.name == *name && job.slot == slot)
        {
            true => Ok(None),
            false => refusal(
                true,
                "a Job of that name exists, but is not this CronJob's run of that slot".into(),
            ),
        }
    }

    async fn create(&self, cronjob: &CronJobFacts, start: &Start) -> Result<JobFacts, ApiError> {
        if !start.replaces.is_empty() {
            self.effects.try_job(cronjob, &start.run).await?;
            self.delete(&start.replaces).await?;
        }
        self.effects.create_job(cronjob, &start.run).await
    }

    async fn delete(&self, jobs: &[Arc<JobFacts>]) -> Result<(), ApiError> {
        for job in jobs {
            self.effects.delete_job(job).await?;
            self.jobs.lock().mark_deleted(&job.uid);
        }
        Ok(())
    }

    async fn record(&self, decision: Decision, next: &mut Next) -> Result<(), ApiError> {
        let Decision {
            cronjob,
            tombstones,
            plan,
        } = decision;
        for notice in &plan.notices {
            self.effects.announce(&cronjob, notice).await?;
        }
        if plan.status != cronjob.status {
            match self.effects.write_status(&cronjob, &plan.status).await? {
                StatusWrite::Written(version) => {
                    self.cronjobs.lock().put(CronJobFacts {
                        version,
                        status: plan.status,
                        ..(*cronjob).clone()
                    });
                }
                StatusWrite::Changed(fresh) => {
                    self.cronjobs.lock().put(fresh);
                    next.follow_up = true;
                    return Ok(());
                }
                StatusWrite::Gone => {
                    self.cronjobs.lock().mark_deleted(&cronjob.uid);
                    next.follow_up = true;
                    return Ok(());
                }
            }
        }
        self.jobs
            .lock()
            .sweep(&cronjob.uid, |job| tombstones.contains(job));
        self.delete(&plan.prune).await
    }
}

impl Decision {
    fn has_records_to_write(&self) -> bool {
        self.plan.status != self.cronjob.status
            || !self.plan.notices.is_empty()
            || !self.plan.prune.is_empty()
    }
}
