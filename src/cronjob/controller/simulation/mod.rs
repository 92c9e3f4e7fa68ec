//! The real planner, reconciler and caches against a model cluster, with crashes between any two
//! writes, lost replies, stale reads, clock steps, failing Events, Jobs that vanish, and restores.

mod audit;
mod model;
mod oracle;
mod server;

use super::{Caches, reconcile::Reconciler};
use crate::{
    controller::{Lane, Presence},
    cronjob::api::Defaults,
};
use futures::FutureExt;
use kube::runtime::watcher::Event;
use model::{Bug, Model};
use rayon::prelude::*;
use std::{cell::RefCell, sync::Arc};

/// One leader's term, which a crash ends.
struct Leader<'a>(Reconciler<&'a RefCell<Model>>);

impl<'a> Leader<'a> {
    fn elect(model: &'a RefCell<Model>, caches: Arc<Caches>) -> Self {
        let leader = Self(Reconciler::new(model, caches, Defaults::STANDARD));
        model.borrow_mut().crashed = false;
        // The claim that this term finds may be the stored one, or one that the cache remembers.
        let stored = model.borrow().cronjob.clone();
        let cached = leader.0.caches.cronjob(&stored.uid);
        let claims = [
            stored.status.starting,
            cached.and_then(|it| it.status.starting),
        ];
        let claimed = claims.into_iter().flatten().map(|claim| claim.job);
        model.borrow_mut().interrupted.extend(claimed);
        leader.relist();
        leader
    }

    /// The same process loses its Lease, and wins it again.
    fn reelect(self) -> Self {
        Self::elect(self.0.effects, self.0.caches)
    }

    fn relist(&self) {
        let mut model = self.0.effects.borrow_mut();
        model.job_events.clear();
        model.cronjob_events.clear();
        for event in [Event::Init, Event::InitApply(model.read()), Event::InitDone] {
            self.0.caches.observe_cronjob(event, None);
        }
        let listed = model.jobs.values().cloned().map(Event::InitApply);
        for event in [Event::Init]
            .into_iter()
            .chain(listed)
            .chain([Event::InitDone])
        {
            self.0.caches.observe_job(event, None);
        }
    }

    /// Lets each watch catch up by at most so many events.
    fn deliver(&self, cronjobs: usize, jobs: usize) {
        let mut model = self.0.effects.borrow_mut();
        for event in std::iter::from_fn(|| model.cronjob_events.pop_front()).take(cronjobs) {
            self.0.caches.observe_cronjob(event, None);
        }
        for event in std::iter::from_fn(|| model.job_events.pop_front()).take(jobs) {
            self.0.caches.observe_job(event, None);
        }
    }

    fn reconcile(&self, lane: Lane) {
        let uid = self.0.effects.borrow().cronjob.uid.clone();
        self.0
            .reconcile(uid, lane)
            .now_or_never()
            .expect("the model never waits");
    }
}

/// One of the rarer things that can happen to a leader or to its records.
fn upset<'a>(leader: Leader<'a>, rng: &mut fastrand::Rng) -> Leader<'a> {
    let model = leader.0.effects;
    match rng.u8(..12) {
        0..3 => leader.relist(),
        3 => return leader.reelect(),
        4 => {
            leader.deliver(usize::MAX, 0);
            model.borrow_mut().wipe_status();
        }
        5 => {
            model.borrow_mut().restore();
            // A deletion that orphans Jobs ends only after they have changed, so they are seen first.
            leader.deliver(0, usize::MAX);
        }
        6 => {
            // What was made and rolled back before any watch saw it is beyond anyone's knowledge.
            leader.deliver(usize::MAX, usize::MAX);
            model.borrow_mut().roll_back();
            return leader.reelect();
        }
        _ if model.borrow().record_is_lost => {}
        _ => model.borrow_mut().crashed = true,
    }
    leader
}

/// Plays one history, and returns the model as it ends.
fn play(seed: u64, bug: Option<Bug>) -> Model {
    let mut rng = fastrand::Rng::with_seed(seed);
    let model = RefCell::new(Model::new(rng.fork(), bug));
    let mut leader = Leader::elect(&model, Arc::default());
    leader.reconcile(Lane::Deferred);
    model.borrow_mut().faulty = true;
    for _ in 0..100 {
        match rng.u8(..20) {
            0..8 => model.borrow_mut().disturb(),
            8..12 => leader.deliver(rng.usize(..4), rng.usize(..4)),
            12..15 => leader.reconcile(Lane::Urgent),
            15..19 => leader.reconcile(Lane::Deferred),
            _ => leader = upset(leader, &mut rng),
        }
        if model.borrow().crashed {
            leader = Leader::elect(&model, Arc::default());
        }
    }

    model.borrow_mut().calm_down();
    let at_rest = (0..300).any(|_| {
        let writes = model.borrow().writes;
        leader.deliver(usize::MAX, usize::MAX);
        leader.reconcile(Lane::Deferred);
        !model.borrow_mut().let_work_go_on() && model.borrow().writes == writes
    });
    let writes = model.borrow().writes;
    Leader::elect(&model, Arc::default()).reconcile(Lane::Deferred);
    let cached = leader
        .0
        .caches
        .jobs
        .lock()
        .owned_by(&model.borrow().cronjob.uid);
    drop(leader);
    let mut model = model.into_inner();
    model.require(
        cached
            .iter()
            .all(|(_, presence)| *presence == Presence::Live),
        "no tombstone is kept for ever",
    );
    model.require(
        at_rest && model.writes == writes,
        "an idle CronJob costs no writes, even on a restart",
    );
    model.audit();
    model
}

#[test]
fn every_slot_gets_one_job_or_a_reason_in_thousands_of_histories() {
    let play = |seed| {
        let model = play(seed, None);
        let failure = (!model.violations.is_empty()).then(|| {
            format!(
                "seed {seed}: {:#?}\n{}",
                model.violations,
                model.trace.join("\n")
            )
        });
        (model.created.len(), model.missed.len(), failure)
    };
    let histories = std::env::var("HISTORIES").map_or(3000, |count| count.parse().unwrap());
    let results: Vec<_> = (0..histories).into_par_iter().map(play).collect();
    let failures: Vec<_> = results
        .iter()
        .filter_map(|(.., failure)| failure.as_ref())
        .collect();
    if let Some(shortest) = failures.iter().min_by_key(|failure| failure.len()) {
        panic!(
            "{} histories failed, the shortest with {shortest}",
            failures.len()
        );
    }
    let created: usize = results.iter().map(|(created, ..)| created).sum();
    let missed: usize = results.iter().map(|(_, missed, _)| missed).sum();
    assert!(
        created > 3 * results.len() && missed > results.len(),
        "the histories did too little: {created}, {missed}"
    );
}

/// In this history the clock steps back while slots wait, and then the schedule is edited.
#[test]
fn an_edit_after_a_backward_step_gives_the_waiting_slots_a_reason() {
    assert_eq!(play(10206, None).violations, [""; 0]);
}

#[test]
fn planted_bugs_are_caught() {
    for (bug, broken) in [
        (Bug::PruneBeforeRecording, "no run starts twice"),
        (Bug::ForgetPrunedSlots, "lastScheduleTime never goes back"),
        (Bug::MissSilently, "every slot has a Job or a reason"),
        (Bug::TrustLostReplies, "only Allow overlaps runs"),
        (Bug::SkipClaims, "no run starts twice"),
        (Bug::TrustRestoredRequests, "no request from before"),
    ] {
        let caught = |seed| {
            play(seed, Some(bug))
                .violations
                .iter()
                .any(|violation| violation.contains(broken))
        };
        assert!((0..3000).any(caught), "{bug:?} went unnoticed");
    }
}
