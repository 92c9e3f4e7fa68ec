//! The real planner, reconciler and caches against a model cluster, with crashes between any two
//! writes, lost replies, stale reads and clock steps.

mod model;
mod oracle;

use super::reconcile::Reconciler;
use crate::{controller::Lane, cronjob::api::Defaults};
use futures::FutureExt;
use kube::runtime::watcher::Event;
use model::{Bug, Model};
use rayon::prelude::*;
use std::cell::RefCell;

/// One leader's term, which a crash ends.
struct Leader<'a>(Reconciler<&'a RefCell<Model>>);

impl<'a> Leader<'a> {
    fn elect(model: &'a RefCell<Model>) -> Self {
        let leader = Self(Reconciler::new(model, Defaults::STANDARD));
        model.borrow_mut().crashed = false;
        leader.relist();
        leader
    }

    fn relist(&self) {
        let mut model = self.0.effects.borrow_mut();
        model.job_events.clear();
        model.cronjob_events.clear();
        self.0
            .cronjobs
            .lock()
            .observe(Event::InitApply(model.cronjob.clone()), None);
        let listed = model.jobs.values().cloned().map(Event::InitApply);
        for event in [Event::Init]
            .into_iter()
            .chain(listed)
            .chain([Event::InitDone])
        {
            self.0.jobs.lock().observe(event, None);
        }
    }

    /// Lets each watch catch up by at most so many events.
    fn deliver(&self, cronjobs: usize, jobs: usize) {
        let mut model = self.0.effects.borrow_mut();
        for event in std::iter::from_fn(|| model.cronjob_events.pop_front()).take(cronjobs) {
            self.0.cronjobs.lock().observe(event, None);
        }
        for event in std::iter::from_fn(|| model.job_events.pop_front()).take(jobs) {
            self.0.jobs.lock().observe(event, None);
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

/// Plays one history, and returns the model as it ends.
fn play(seed: u64, bug: Option<Bug>) -> Model {
    let mut rng = fastrand::Rng::with_seed(seed);
    let model = RefCell::new(Model::new(rng.fork(), bug));
    let mut leader = Leader::elect(&model);
    leader.reconcile(Lane::Deferred);
    model.borrow_mut().faulty = true;
    for _ in 0..100 {
        match rng.u8(..20) {
            0..8 => model.borrow_mut().disturb(),
            8..12 => leader.deliver(rng.usize(..4), rng.usize(..4)),
            12..15 => leader.reconcile(Lane::Urgent),
            15..19 => leader.reconcile(Lane::Deferred),
            _ if rng.bool() => leader.relist(),
            _ => model.borrow_mut().crashed = true,
        }
        if model.borrow().crashed {
            leader = Leader::elect(&model);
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
    Leader::elect(&model).reconcile(Lane::Deferred);
    drop(leader);
    let mut model = model.into_inner();
    model.require(
        at_rest && model.writes == writes,
        "an idle CronJob costs no writes, even on a restart",
    );
    model.audit();
    model
}

#[test]
fn every_slot_gets_one_job_or_a_reason_in_thousands_of_histories() {
    let tally = |seed| {
        let model = play(seed, None);
        assert!(
            model.violations.is_empty(),
            "seed {seed}: {:#?}\n{}",
            model.violations,
            model.trace.join("\n")
        );
        (model.created.len(), model.missed.len())
    };
    let (created, missed) = (0..3000)
        .into_par_iter()
        .map(tally)
        .reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    assert!(
        created > 10_000 && missed > 3000,
        "the histories did too little: {created}, {missed}"
    );
}

#[test]
fn planted_bugs_are_caught() {
    for (bug, broken) in [
        (Bug::PruneBeforeRecording, "no run starts twice"),
        (Bug::ForgetPrunedSlots, "lastScheduleTime never goes back"),
        (Bug::MissSilently, "every slot has a Job or a reason"),
        (Bug::TrustLostReplies, "only Allow overlaps runs"),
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
