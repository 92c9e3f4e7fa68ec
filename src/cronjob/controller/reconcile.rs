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
//! - Kubernetes itself may delete a Job with a short time to live before then. Such a run is first
//!   claimed in the status, and a leader that finds a claim with no Job gives that run up.
//! - After step 3, the record is the status: the cursor for a slot, and `manualJobs` for a manual
//!   run. The Job may then go.
//! - So we delete a Job only once the status records it. Pruning comes after the status write, and
//!   `concurrencyPolicy: Replace`, which deletes active Jobs, first records any that is not.
//!
//! A status write names the version of the CronJob that it was planned from, so a plan made from
//! a stale cache never puts an older record over a newer one. A former leader sends no write at
//! all once its Lease may have run out. docs/controller.md lists the edges that remain.

use super::{
    caches::Caches,
    effects::Effects,
    facts::{CronJobFacts, JobFacts},
    handover::{self, Handover},
    memory::{InspectionLog, UnusedClaims},
    notice::CreateFailure,
    plan::{Attempts, Plan, Start, Step, World, next_step, plan},
    predecessors::Predecessor,
    preflight::Preflight,
    quota,
};
use crate::{
    client::{ApiError, Uid},
    controller::{Lane, Next, Presence, StatusWrite},
    cronjob::api::{Defaults, job::Run},
};
use futures::future::join_all;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// How many Jobs of one CronJob have their pods read at a time.
const LOOKS_AT_ONCE: usize = 20;

/// One term as leader.
pub struct Reconciler<E> {
    pub effects: E,
    pub caches: Arc<Caches>,
    pub preflight: Preflight,
    /// For each CronJob, the name of a Job whose create got no clear answer.
    unconfirmed_creates: Mutex<HashMap<Uid, String>>,
    unused_claims: UnusedClaims,
    inspections: InspectionLog,
    defaults: Defaults,
}

/// A plan, with what it was made from.
struct Decision {
    cronjob: CronJobFacts,
    predecessor: Option<Predecessor>,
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
    pub fn new(effects: E, caches: Arc<Caches>, defaults: Defaults) -> Self {
        Self {
            preflight: Preflight::new(effects.now()),
            effects,
            caches,
            unconfirmed_creates: Mutex::default(),
            unused_claims: UnusedClaims::default(),
            inspections: InspectionLog::default(),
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
        let Some(cronjob) = self.caches.cronjob(&uid) else {
            return next;
        };
        if let Some(error) = &mut next.error {
            *error = format!("{}/{}: {error}", cronjob.namespace, cronjob.name);
        }
        self.preflight
            .consider(&cronjob, self.effects.now(), &mut next);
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
            match next_step(plan, cronjob, lane, &attempts) {
                Step::Start(start) => {
                    if start.claim_first {
                        self.unused_claims.insert(uid, &start.run.name);
                    }
                    if (start.claim_first || start.record_first)
                        && self.record(&decision).await? == Recording::Outdated
                    {
                        next.follow_up = true;
                        return Ok(());
                    }
                    attempts.started = true;
                    attempts.failure = match self.secure_slot(&decision, &start.run).await {
                        Ok(Handover::Secured) => self.start(cronjob, start).await?,
                        Ok(Handover::Changed) => {
                            next.again = true;
                            return Ok(());
                        }
                        Err(error) => Some(CreateFailure::refused(&start.run, &error)),
                    };
                    next.error = attempts.failure.as_ref().map(CreateFailure::describe);
                }
                Step::Yield => {
                    next.again = true;
                    return Ok(());
                }
                Step::Inspect => {
                    self.inspect_all(uid, &plan.inspect).await;
                    attempts.inspected = true;
                }
                Step::Abandon => {
                    // A Job that we may not delete must not keep the status from being written.
                    if let Err(error) = self.abandon(uid, &plan.abandon).await {
                        next.error = Some(error.to_string());
                    }
                    attempts.abandoned = true;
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
                    // Looks that fell due meanwhile, as when deletions moved a pile up, come next.
                    next.follow_up = !plan.inspect.is_empty();
                    match self.record(&decision).await? {
                        // Step 4. The status now records these Jobs, so they may go.
                        Recording::Done => self.delete(&plan.prune).await?,
                        Recording::Outdated => next.follow_up = true,
                    }
                    return Ok(());
                }
            }
        }
        self.unused_claims.forget(uid);
        self.inspections.forget(uid);
        self.preflight.forget(uid);
        self.caches.forget(uid);
        Ok(())
    }

    /// Plans from the caches. Returns `None` if the CronJob is gone or going.
    fn decide(&self, uid: &Uid, attempts: &Attempts) -> Option<Decision> {
        let cronjob = self.caches.cronjob(uid)?;
        if cronjob.deleting {
            return None;
        }
        let jobs = self.caches.jobs_of(&cronjob);
        let tombstones = jobs
            .iter()
            .filter(|(_, presence)| *presence == Presence::Gone)
            .map(|(job, _)| job.uid.clone())
            .collect();
        let inspections = self.inspections.of(uid, &jobs);
        let predecessor = self.caches.predecessor_of(&cronjob);
        let plan = plan(World {
            predecessor: predecessor.as_ref(),
            inspections: &inspections,
            checked: self.preflight.latest(uid).as_ref(),
            cronjob: &cronjob,
            jobs: &jobs,
            defaults: &self.defaults,
            failure: attempts.failure.as_ref(),
            claim_is_unused: self.unused_claims.has_claim_of(&cronjob),
            now: self.effects.now(),
        });
        Some(Decision {
            cronjob,
            predecessor,
            tombstones,
            plan,
        })
    }

    /// Looks at the pods of `job`, and returns whether it is stuck with no container ever started.
    async fn inspect(&self, cronjob: &Uid, job: &JobFacts) -> bool {
        let found = self.effects.inspect(job).await;
        let is_hopeless = found
            .as_ref()
            .is_some_and(|it| it.stuck.is_some() && it.never_started);
        self.inspections
            .note(cronjob, job, found, self.effects.now());
        is_hopeless
    }

    async fn inspect_all(&self, cronjob: &Uid, jobs: &[Arc<JobFacts>]) {
        for batch in jobs.chunks(LOOKS_AT_ONCE) {
            join_all(batch.iter().map(|job| self.inspect(cronjob, job))).await;
        }
    }

    /// What we last saw may be a minute old, and a Job that has run anything must not be touched.
    async fn abandon(&self, cronjob: &Uid, jobs: &[Arc<JobFacts>]) -> Result<(), ApiError> {
        for job in jobs {
            if self.inspect(cronjob, job).await {
                self.delete(std::slice::from_ref(job)).await?;
            }
        }
        Ok(())
    }

    async fn secure_slot(&self, decision: &Decision, run: &Run) -> Result<Handover, ApiError> {
        let (Some(old), Some(slot)) = (&decision.predecessor, run.slot()) else {
            return Ok(Handover::Secured);
        };
        handover::secure(&self.effects, &self.caches, &decision.cronjob, old, slot).await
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
                self.caches.jobs.lock().put(job);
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
        let run = &start.run;
        if !start.replaces.is_empty() {
            self.replace(cronjob, start).await?;
        }
        // From here on the Job may exist, unless the server says that it does not.
        let was_claimed = self.unused_claims.remove(&cronjob.uid, &run.name);
        let result = self.effects.create_job(cronjob, run).await;
        if was_claimed
            && let Err(error) = &result
            && !error.may_have_written()
        {
            self.unused_claims.insert(&cronjob.uid, &run.name);
        }
        result
    }

    /// A running Job is not given up for one that the server would refuse.
    async fn replace(&self, cronjob: &CronJobFacts, start: &Start) -> Result<(), ApiError> {
        // Its pods go with it, so this is the last chance to learn why a Job is not running.
        let mut slow = start.replaces.clone();
        slow.retain(|job| job.waiting_since.is_some());
        self.inspect_all(&cronjob.uid, &slow).await;
        match self.effects.try_job(cronjob, &start.run).await {
            Ok(()) => self.delete(&start.replaces).await,
            // The dry run counts the old Jobs against the quota, but they are about to go.
            Err(error) if quota::is_freed_by(&error, start.replaces.len()) => {
                self.delete(&start.replaces).await?;
                self.effects.wait_for_quota(cronjob, &start.run).await;
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn has_job_for(&self, cronjob: &CronJobFacts, run: &Run) -> bool {
        let jobs = self.caches.jobs.lock().owned_by(&cronjob.uid);
        jobs.iter()
            .any(|(job, _)| job.name == run.name && job.slot == run.slot())
    }

    /// Reads the Job of an unconfirmed create, if there is one, and returns whether it exists.
    async fn confirm_create(&self, uid: &Uid) -> Result<bool, ApiError> {
        let Some(name) = self.unconfirmed_creates.lock().get(uid).cloned() else {
            return Ok(false);
        };
        let cronjob = self.caches.cronjobs.lock().get(uid);
        let found = match cronjob {
            Some(cronjob) => self.effects.get_job(&cronjob.namespace, &name).await?,
            None => None,
        };
        self.unconfirmed_creates.lock().remove(uid);
        let Some(job) = found else {
            return Ok(false);
        };
        if job.owner.as_ref() == Some(uid) {
            self.caches.jobs.lock().put(job);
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
                self.caches.jobs.lock().put(job);
            }
            // Nothing has that name, or another Job has it now.
            _ => self.caches.jobs.lock().mark_deleted(&cached.uid),
        }
        Ok(())
    }

    /// Steps 2 and 3.
    async fn record(&self, decision: &Decision) -> Result<Recording, ApiError> {
        let Decision {
            cronjob,
            tombstones,
            plan,
            ..
        } = decision;

        // A notice is planned again and again until the status is written, and never after. So
        // announcing first loses none in a crash, and fixed Event names keep them from repeating.
        self.effects.announce(cronjob, &plan.notices).await;

        // A claim in the cache may have been withdrawn by a write whose reply was lost. Only
        // writing it again shows that it stands.
        if cronjob.needs_write(&plan.status) || plan.status.starting.is_some() {
            match self.effects.write_status(cronjob, &plan.status).await? {
                StatusWrite::Written(version) => {
                    let written = cronjob.with_written(plan.status.clone(), version);
                    self.caches.put_cronjob(written);
                    if plan.status.starting.is_none() {
                        self.unused_claims.forget(&cronjob.uid);
                    }
                }
                StatusWrite::Changed(fresh) => {
                    self.caches.put_cronjob(fresh);
                    return Ok(Recording::Outdated);
                }
                StatusWrite::Gone => {
                    self.caches.cronjobs.lock().mark_deleted(&cronjob.uid);
                    return Ok(Recording::Outdated);
                }
            }
        }

        // The status now records every run of ours that the plan saw, so the cache need not keep
        // their deleted Jobs.
        self.caches
            .jobs
            .lock()
            .sweep(&cronjob.uid, |job| tombstones.contains(job));
        Ok(Recording::Done)
    }

    async fn delete(&self, jobs: &[Arc<JobFacts>]) -> Result<(), ApiError> {
        for job in jobs {
            self.effects.delete_job(job).await?;
            self.caches.jobs.lock().mark_deleted(&job.uid);
        }
        Ok(())
    }
}
