//! The active Jobs: which are stuck, which to look at, and which a new template has made pointless.

use super::{Plan, World};
use crate::cronjob::{
    api::JobReference,
    controller::{facts::JobFacts, inspections::next_look, notice::Notice},
};
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// Of a pile of slow Jobs, only so many of the oldest are looked at. The rest have their turn as
/// those start or go.
const MOST_WATCHED: usize = 20;

/// A status with thousands of entries would be too large to write, so it lists the oldest.
const MOST_LISTED: usize = 200;

/// Writes `status.active`, and announces the Jobs that have become stuck.
pub fn list_active(world: World<'_>, plan: &mut Plan) {
    let mut stored: HashMap<&str, &JobReference> = HashMap::new();
    for listed in &world.cronjob.status.active {
        stored.insert(listed.uid.as_deref().unwrap_or_default(), listed);
    }
    let mut jobs: Vec<_> = world.active_jobs().collect();
    plan.status.active_count = jobs.len().try_into().ok();
    jobs.sort_by_key(|job| (job.created, &job.name));
    let mut active = Vec::new();
    for job in jobs.into_iter().take(MOST_LISTED) {
        let before = stored.get(&*job.uid.0).copied();
        let listed = world.list(job, before);
        if let Some(cause) = &listed.stuck
            && before.is_none_or(|before| before.stuck.is_none())
        {
            plan.notices.push(Notice::Stuck {
                job: job.name.clone(),
                cause: cause.clone(),
            });
        }
        active.push(listed);
    }
    active.sort_by(|a, b| a.name.cmp(&b.name));
    plan.status.active = active;
}

/// Plans the looks at pods, and the deletion of Jobs that only stand in the way of a fix.
pub fn follow_up(world: World<'_>, plan: &mut Plan) {
    for job in watched_jobs(world) {
        world.look_if_due(job, plan);
        // The stored listing is the record from which its deletion is later told as `NeverStarted`.
        if let Some(stored) = world.listing_of(job)
            && world.list(job, Some(stored)).never_started == Some(true)
            && world.is_of_old_template(job)
            && !world.is_only_record(job)
            && job.is_ours_to_delete()
        {
            plan.abandon.push(job.clone());
        }
    }
}

/// The slow Jobs that are worth a look, and every stuck one, as it has to be seen to recover.
fn watched_jobs<'a>(world: World<'a>) -> Vec<&'a Arc<JobFacts>> {
    let listed_as_stuck = world
        .cronjob
        .status
        .active
        .iter()
        .filter(|it| it.stuck.is_some());
    let stuck: HashSet<&str> = listed_as_stuck.filter_map(|it| it.uid.as_deref()).collect();
    let mut jobs: Vec<_> = world
        .active_jobs()
        .filter(|job| job.waiting_since.is_some() || stuck.contains(&*job.uid.0))
        .collect();
    jobs.sort_by_key(|job| (job.created, &job.name));
    let mut watched = Vec::new();
    for (place, job) in jobs.into_iter().enumerate() {
        if place < MOST_WATCHED || stuck.contains(&*job.uid.0) {
            watched.push(job);
        }
    }
    watched
}

impl<'a> World<'a> {
    /// The stored status's entry for `job`, if it lists that Job as active.
    pub(super) fn listing_of(self, job: &JobFacts) -> Option<&'a JobReference> {
        // We write the list in the order of the names.
        let active = &self.cronjob.status.active;
        let place = active
            .partition_point(|listed| listed.name.as_ref().is_none_or(|name| *name < job.name));
        active
            .get(place)
            .filter(|listed| listed.uid.as_deref() == Some(&job.uid.0))
    }

    /// The entry for `job` now. What was `stored` stands until we have looked for ourselves, so a
    /// new leader changes no verdict.
    pub(super) fn list(self, job: &JobFacts, stored: Option<&JobReference>) -> JobReference {
        let mut listed = JobReference {
            api_version: Some("batch/v1".into()),
            kind: Some("Job".into()),
            namespace: Some(job.namespace.clone()),
            name: Some(job.name.clone()),
            uid: Some(job.uid.0.to_string()),
            ..stored.cloned().unwrap_or_default()
        };
        if job.template_hash.is_none() && listed.template_hash.is_none() {
            listed.template_hash = self.cronjob.template_hash().map(str::to_owned);
        }
        // A Job that is failing wants no pod, but it has not recovered.
        if !job.failing
            && let Some(diagnosis) = self.diagnosis_of(job)
            && (diagnosis.stuck.is_some() || !diagnosis.is_partial)
        {
            listed.stuck.clone_from(&diagnosis.stuck);
            // That it has run is never forgotten. That it has not matters only while it is stuck.
            let has_run = listed.never_started == Some(false) || !diagnosis.never_started;
            listed.never_started = match &listed.stuck {
                Some(_) => Some(!has_run),
                None if has_run => Some(false),
                None => None,
            };
        }
        if job.has_run && listed.never_started.is_some() {
            listed.never_started = Some(false);
        }
        listed
    }

    pub(super) fn is_of_old_template(self, job: &JobFacts) -> bool {
        let made_from = match &job.template_hash {
            Some(hash) => Some(&**hash),
            None => self
                .listing_of(job)
                .and_then(|it| it.template_hash.as_deref()),
        };
        match (made_from, self.cronjob.template_hash()) {
            (Some(made_from), Some(present)) => made_from != present,
            _ => false,
        }
    }

    /// Asks for a look at the pods of `job`, or to be woken when one is due.
    pub(super) fn look_if_due(self, job: &Arc<JobFacts>, plan: &mut Plan) {
        let inspection = self.inspections.get(&job.uid).map(Box::as_ref);
        let is_stuck = self.list(job, self.listing_of(job)).stuck.is_some();
        match next_look(job, inspection, is_stuck) {
            Some(time) if time <= self.now => plan.inspect.push(job.clone()),
            Some(time) => plan.wake_by(time),
            None => {}
        }
    }
}
