//! What the Jobs themselves say: which have started, which have ended, which are surplus.

use super::{Plan, World};
use crate::cronjob::{
    api::{FinishedJob, JobReference, job::Trigger},
    controller::{facts::JobFacts, notice::Notice},
};
use jiff::Timestamp;
use std::{cmp::Reverse, collections::HashSet, sync::Arc};

const MANUAL_JOBS_REMEMBERED: usize = 20;

impl World<'_> {
    /// Whether we started `job` and the stored status does not yet say so.
    pub(super) fn is_unrecorded(self, job: &JobFacts) -> bool {
        match job.trigger {
            Trigger::Schedule => job.slot > self.cronjob.status.last_schedule_time,
            Trigger::Manual => self.cronjob.pending_request() == Some(&job.name),
            Trigger::Backfill => false,
        }
    }
}

pub fn record_starts(world: World<'_>, plan: &mut Plan) {
    for job in world.all_jobs().filter(|job| world.is_unrecorded(job)) {
        plan.notices.push(Notice::Created {
            job: job.name.clone(),
        });
        plan.status.last_schedule_time = plan.status.last_schedule_time.max(job.slot);
        plan.status
            .manual_jobs
            .extend(job.slot.is_none().then(|| job.name.clone()));
    }
    // A value that a GitOps tool keeps putting back must never be the one that is forgotten.
    let served = &mut plan.status.manual_jobs;
    served.sort_by_key(|job| Some(job) == world.cronjob.requested_job.as_ref());
    served.drain(..served.len().saturating_sub(MANUAL_JOBS_REMEMBERED));

    plan.status.active = world.active_jobs().map(|job| reference(job)).collect();
    plan.status.active.sort_by(|a, b| a.name.cmp(&b.name));
    plan.status.active_count = plan.status.active.len().try_into().ok();
}

fn reference(job: &JobFacts) -> JobReference {
    JobReference {
        api_version: Some("batch/v1".into()),
        kind: Some("Job".into()),
        namespace: Some(job.namespace.clone()),
        name: Some(job.name.clone()),
        uid: Some(job.uid.0.to_string()),
    }
}

/// Counts each end once: the write that counts it also removes every reason to see it as new.
pub fn record_ends(world: World<'_>, plan: &mut Plan) {
    let stored = &world.cronjob.status;
    let was_active: HashSet<&str> = stored
        .active
        .iter()
        .filter_map(|job| job.uid.as_deref())
        .collect();
    let counted_through = stored.last_finished_job.as_ref().map(|job| job.time);
    let mut ended: Vec<_> = world
        .all_jobs()
        .filter_map(|job| Some((job.end?, job)))
        .collect();
    ended.retain(|(end, job)| {
        was_active.contains(&*job.uid.0)
            || world.is_unrecorded(job)
            || Some(end.time) > counted_through
    });
    ended.sort_by_key(|(end, job)| (end.time, job.created, &job.name));

    let counts_failures = world
        .cronjob
        .spec()
        .is_some_and(|spec| spec.pause_after_failures.is_some());
    let carried = stored.consecutive_failures.filter(|_| !world.is_edited());
    plan.status.consecutive_failures = counts_failures.then(|| carried.unwrap_or(0));
    for (end, job) in ended {
        let status = &mut plan.status;
        plan.notices.push(Notice::Finished {
            job: job.name.clone(),
            succeeded: end.succeeded,
        });
        let time = status
            .last_finished_job
            .as_ref()
            .map_or(end.time, |last| last.time.max(end.time));
        status.last_finished_job = Some(FinishedJob {
            name: job.name.clone(),
            succeeded: end.succeeded,
            time,
        });
        status.last_successful_time = status
            .last_successful_time
            .max(end.succeeded.then_some(end.time));
        let was_paused = world.is_paused(status);
        status.consecutive_failures =
            status
                .consecutive_failures
                .map(|failures| match end.succeeded {
                    false => failures.saturating_add(1),
                    true if was_paused && job.trigger != Trigger::Manual => failures,
                    true => 0,
                });
        if let Some(failures) = status
            .consecutive_failures
            .filter(|_| !was_paused && world.is_paused(status))
        {
            plan.notices.push(Notice::Paused {
                failures,
                job: job.name.clone(),
            });
        }
    }

    let accounted: HashSet<&str> = world
        .active_jobs()
        .chain(world.all_jobs().filter(|job| job.end.is_some()))
        .map(|job| &*job.name)
        .collect();
    let removed = stored
        .active
        .iter()
        .filter_map(|job| job.name.as_ref())
        .filter(|name| !accounted.contains(name.as_str()));
    plan.notices
        .extend(removed.map(|name| Notice::Removed { job: name.clone() }));
}

/// Finished Jobs beyond the history limits. A Job is kept while it is the only record of its slot.
pub fn surplus(world: World<'_>, settled: Timestamp) -> Vec<Arc<JobFacts>> {
    let Some(spec) = world.cronjob.spec() else {
        return Vec::new();
    };
    let limits = [
        (
            true,
            spec.successful_jobs_history_limit
                .unwrap_or(world.defaults.successful_jobs_history_limit),
        ),
        (
            false,
            spec.failed_jobs_history_limit
                .unwrap_or(world.defaults.failed_jobs_history_limit),
        ),
    ];
    let beyond_limit = |(succeeded, limit): (bool, i32)| {
        let alike = |job: &&Arc<JobFacts>| {
            !job.deleting && job.end.is_some_and(|end| end.succeeded == succeeded)
        };
        let mut jobs: Vec<_> = world.live_jobs().filter(alike).collect();
        jobs.sort_by_key(|job| Reverse((job.created, job.slot, &job.name)));
        jobs.into_iter()
            .skip(usize::try_from(limit).unwrap_or(usize::MAX))
    };
    limits
        .into_iter()
        .flat_map(beyond_limit)
        .filter(|job| job.slot <= Some(settled))
        .cloned()
        .collect()
}
