//! Which runs the Jobs show to have started.

use super::{Plan, World};
use crate::cronjob::{api::MANUAL_JOBS_REMEMBERED, controller::notice::Notice};

/// Records each Job that we started and the stored status lacks.
pub fn record(world: World<'_>, plan: &mut Plan) {
    for job in world.all_jobs().filter(|job| world.is_unrecorded(job)) {
        plan.notices.push(Notice::Created {
            job: job.name.clone(),
        });
        match job.slot {
            Some(slot) => plan.status.note_scheduled(slot),
            None => plan.status.manual_jobs.push(job.name.clone()),
        }
    }
}

/// A request that is forgotten would run again if it came back, and a GitOps tool keeps putting
/// its value back. So the present request moves to the end, and the oldest others go.
pub fn forget_old_requests(world: World<'_>, served: &mut Vec<String>) {
    served.sort_by_key(|job| Some(job) == world.cronjob.requested_job.as_ref());
    let excess = served.len().saturating_sub(MANUAL_JOBS_REMEMBERED);
    served.drain(..excess);
}
