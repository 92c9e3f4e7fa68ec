//! Carries out plans, in the one order that is safe to interrupt anywhere:
//!
//! 1. Create the Job.
//! 2. Announce what has happened, as Events.
//! 3. Write the status.
//! 4. Prune finished Jobs.
//!
//! # Why a crash cannot double a run
//!
//! The planner starts no run that has a record on the API server, and we never remove a run's
//! only record.
//!
//! - Between steps 1 and 3, the record is the Job. The next leader lists every Job before it
//!   plans, and counts that run as started. A Job is named after its slot or its `run-now` value,
//!   so even if the create was still on its way at that list, the API server refuses a second one.
//! - After step 3, the record is the status: the cursor for a slot, and `manualJobs` for a manual
//!   run. The Job may then go.
//! - So we delete a Job only once the status records it. Pruning comes after the status write, and
//!   `concurrencyPolicy: Replace`, which deletes active Jobs, first records any that is not.
//!
//! A status write names the version of the CronJob that it was planned from, so a plan made from
//! a stale cache never puts an older record over a newer one. A former leader sends no write at
//! all once its Lease may have run out. docs/controller.md lists the edges that remain.

use super::{
    effects::Effects,
    facts::{CronJobFacts, JobFacts},
    notice::CreateFailure,
    plan::{Attempts, Plan, Start, Step, World, next_step, plan},
};
use crate::{
    client::{ApiError, Uid},
    controller::{Lane, Next, Presence, StatusWrite, Store},
    cronjob::api::{Defaults, job::Run},
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// What a leader knows, and what it does with it. A new leader starts with an empty one.
pub struct Reconciler<E> {
    pub effects: E,
    pub cronjobs: Mutex<Store<CronJobFacts>>,
    pub jobs: Mutex<Store<JobFacts>>,
    /// For each CronJob, the name of a Job whose create got no clear answer.
    unconfirmed_creates: Mutex<HashMap<Uid, String>>,
    defaults: Defaults,
}

/// A plan, with what it was made from.
struct Decision {
    cronjob: Arc<CronJobFacts>,
    /// The deleted Jobs that the cache has kept for this plan to record.
    tombstones: HashSet<Uid>,
    plan: Plan,
}

/// What came of recording a plan.
#[derive(PartialEq, Eq)]
enum Recording {
    Done,
    /// The CronJob has changed or gone since the plan was made, so the plan is void.
    Outdated,
}

impl<E: Effects> Reconciler<E> {
    pub fn new(effects: E, defaults: Defaults) -> Self {
        Self {
            effects,
            cronjobs: Mutex::default(),
            jobs: Mutex::default(),
            unconfirmed_creates: Mutex::default(),
            defaults,
        }
    }

    /// Does what is to be done for one CronJob. The urgent lane starts runs, and defers the
    /// records that can wait until other CronJobs have started theirs.
    pub async fn reconcile(&self, uid: Uid, lane: Lane) -> Next {
        let mut next = Next::default();
        if let Err(error) = self.work(&uid, lane, &mut next).await {
            next.error = Some(error.to_string());
        }
        if let Some(error) = &mut next.error
            && let Some(cronjob) = self.cronjobs.lock().get(&uid)
        {
            *error = format!("{}/{}: {error}", cronjob.namespace, cronjob.name);
        }
        next
    }

    /// Plans, takes one step, and plans again from what that step has put in the caches.
    async fn work(&self, uid: &Uid, lane: Lane, next: &mut Next) -> Result<(), ApiError> {
        // A Job that exists and is not in the cache would be missing from the plan: `Forbid` would
        // start another beside it. So nothing is planned until every create has its answer.
        self.confirm_create(uid).await?;

        let mut attempts = Attempts::default();
        while let Some(decision) = self.decide(uid, &attempts) {
            let Decision { cronjob, plan, .. } = &decision;
            next.wake = plan.wake;
            match next_step(plan, &cronjob.status, lane, &attempts) {
                Step::Start(start) => {
                    attempts.failure = self.start(cronjob, start).await?;
                    next.error = attempts.failure.as_ref().map(CreateFailure::describe);
                }
                Step::RecordBeforeStart => {
                    if self.record(decision).await? == Recording::Outdated {
                        next.follow_up = true;
                        return Ok(());
                    }
                }
                Step::ConfirmBlockers => {
                    for job in &plan.blockers {
                        self.refresh(job).await?;
                    }
                    attempts.blockers_confirmed = true;
                }
                Step::Defer => {
                    next.follow_up = true;
                    return Ok(());
                }
                Step::Record => {
                    next.follow_up = self.record(decision).await? == Recording::Outdated;
                    return Ok(());
                }
            }
        }
        self.forget(uid);
        Ok(())
    }

    /// Plans from the caches. Returns `None` if the CronJob is gone or going.
    fn decide(&self, uid: &Uid, attempts: &Attempts) -> Option<Decision> {
        let cronjob = self.cronjobs.lock().get(uid)?;
        if cronjob.deleting {
            return None;
        }
        let mut jobs = self.jobs.lock().owned_by(uid);
        let tombstones = jobs
            .iter()
            .filter(|(_, presence)| *presence == Presence::Gone)
            .map(|(job, _)| job.uid.clone())
            .collect();
        // An owner reference may name any UID, but Kubernetes honours none across namespaces.
        jobs.retain(|(job, _)| job.namespace == cronjob.namespace);
        let plan = plan(World {
            cronjob: &cronjob,
            jobs: &jobs,
            defaults: &self.defaults,
            failure: attempts.failure.as_ref(),
            now: self.effects.now(),
        });
        Some(Decision {
            cronjob,
            tombstones,
            plan,
        })
    }

    /// Drops the tombstones of a deleted CronJob and of its Jobs, as no status is left to need them.
    fn forget(&self, uid: &Uid) {
        self.cronjobs.lock().sweep(uid, |_| true);
        self.jobs.lock().sweep(uid, |_| true);
    }

    /// Step 1. Returns `None` once the run's Job is in the cache, or else why it is not.
    async fn start(
        &self,
        cronjob: &CronJobFacts,
        start: &Start,
    ) -> Result<Option<CreateFailure>, ApiError> {
        let run = &start.run;
        match self.replace_and_create(cronjob, start).await {
            // The reply goes straight into the cache, so the next plan does not wait for the watch.
            Ok(job) => {
                self.jobs.lock().put(job);
            }
            // The server has turned down the create, or a call before it, so there is no Job.
            Err(error) if error.is_definite() && !error.is_conflict() => {
                return Ok(Some(CreateFailure::refused(run, &error)));
            }
            // Either the name is taken or the reply was lost, and only a read can tell what exists.
            // The name is noted first, so that if the read fails too, the next reconcile repeats it.
            Err(error) => {
                self.unconfirmed_creates
                    .lock()
                    .insert(cronjob.uid.clone(), run.name.clone());
                let exists = self.confirm_create(&cronjob.uid).await?;
                if !exists {
                    return Ok(Some(CreateFailure::refused(run, &error)));
                }
            }
        }
        // A Job of that name exists, but anyone may have made it.
        if self.has_job_for(cronjob, run) {
            Ok(None)
        } else {
            Ok(Some(CreateFailure::name_clash(run)))
        }
    }

    async fn replace_and_create(
        &self,
        cronjob: &CronJobFacts,
        start: &Start,
    ) -> Result<JobFacts, ApiError> {
        if !start.replaces.is_empty() {
            // A running Job is not given up for one that the server would refuse.
            self.effects.try_job(cronjob, &start.run).await?;
            self.delete(&start.replaces).await?;
        }
        self.effects.create_job(cronjob, &start.run).await
    }

    fn has_job_for(&self, cronjob: &CronJobFacts, run: &Run) -> bool {
        let jobs = self.jobs.lock().owned_by(&cronjob.uid);
        jobs.iter()
            .any(|(job, _)| job.name == run.name && job.slot == run.slot())
    }

    /// Reads the Job of an unconfirmed create, if there is one, and returns whether it exists.
    async fn confirm_create(&self, uid: &Uid) -> Result<bool, ApiError> {
        let Some(name) = self.unconfirmed_creates.lock().get(uid).cloned() else {
            return Ok(false);
        };
        let cronjob = self.cronjobs.lock().get(uid);
        let found = match cronjob {
            Some(cronjob) => self.effects.get_job(&cronjob.namespace, &name).await?,
            None => None,
        };
        self.unconfirmed_creates.lock().remove(uid);
        let Some(job) = found else {
            return Ok(false);
        };
        if job.owner.as_ref() == Some(uid) {
            self.jobs.lock().put(job);
        }
        Ok(true)
    }

    /// Brings one cached Job up to date, ahead of the watch.
    async fn refresh(&self, cached: &JobFacts) -> Result<(), ApiError> {
        let found = self
            .effects
            .get_job(&cached.namespace, &cached.name)
            .await?;
        match found {
            Some(job) if job.uid == cached.uid => {
                self.jobs.lock().put(job);
            }
            // Nothing has that name, or another Job has it now.
            _ => self.jobs.lock().mark_deleted(&cached.uid),
        }
        Ok(())
    }

    /// Steps 2 to 4.
    async fn record(&self, decision: Decision) -> Result<Recording, ApiError> {
        let Decision {
            cronjob,
            tombstones,
            plan,
        } = decision;

        // A notice is planned again and again until the status is written, and never after. So
        // announcing first loses none in a crash, and fixed Event names keep them from repeating.
        for notice in &plan.notices {
            self.effects.announce(&cronjob, notice).await?;
        }

        if plan.status != cronjob.status {
            match self.effects.write_status(&cronjob, &plan.status).await? {
                StatusWrite::Written(version) => {
                    self.cronjobs.lock().put(CronJobFacts {
                        version,
                        status: plan.status,
                        ..CronJobFacts::clone(&cronjob)
                    });
                }
                StatusWrite::Changed(fresh) => {
                    self.cronjobs.lock().put(fresh);
                    return Ok(Recording::Outdated);
                }
                StatusWrite::Gone => {
                    self.cronjobs.lock().mark_deleted(&cronjob.uid);
                    return Ok(Recording::Outdated);
                }
            }
        }

        // The status now records every run of ours that the plan saw, so their Jobs are not needed
        // as records: neither the deleted ones that the cache has kept, nor the surplus ones.
        self.jobs
            .lock()
            .sweep(&cronjob.uid, |job| tombstones.contains(job));
        self.delete(&plan.prune).await?;
        Ok(Recording::Done)
    }

    async fn delete(&self, jobs: &[Arc<JobFacts>]) -> Result<(), ApiError> {
        for job in jobs {
            self.effects.delete_job(job).await?;
            self.jobs.lock().mark_deleted(&job.uid);
        }
        Ok(())
    }
}
