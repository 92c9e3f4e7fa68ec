//! Which calls the reconciler makes, and in which order, when answers go wrong.

use super::{
    Caches,
    effects::Effects,
    facts::{BuiltInFacts, CronJobFacts, End, JobFacts},
    notice::Notice,
    reconcile::Reconciler,
};
use crate::{
    client::{ApiError, ResourceVersion, Uid},
    controller::{Lane, Next, StatusWrite},
    cronjob::api::{CronJobStatus, Defaults, job::Run},
    pod::Diagnosis,
};
use futures::FutureExt;
use jiff::Timestamp;
use kube::core::Status;
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

const QUOTA: &str = "exceeded quota: q, requested: count/jobs.batch=1, used: count/jobs.batch=1, limited: count/jobs.batch=1";

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// Answers as it is told to, and notes each call.
#[derive(Default)]
struct Script {
    now: Cell<i64>,
    calls: RefCell<Vec<&'static str>>,
    /// The call to refuse, with its code and message.
    refusal: Cell<Option<(&'static str, u16, &'static str)>>,
    /// What a read of any Job finds.
    stored_job: RefCell<Option<JobFacts>>,
    built_in: RefCell<Option<BuiltInFacts>>,
    diagnosis: RefCell<Option<Diagnosis>>,
}

impl Script {
    fn call(&self, name: &'static str) -> Result<(), ApiError> {
        self.calls.borrow_mut().push(name);
        match self.refusal.get() {
            Some((refused, code, message)) if refused == name => Err(ApiError::Refused(
                Status::failure(message, "").with_code(code).boxed(),
            )),
            _ => Ok(()),
        }
    }
}

fn job_for(run: &Run) -> JobFacts {
    JobFacts {
        slot: run.slot(),
        trigger: run.trigger,
        ..JobFacts::example(&run.name, run.scheduled_at)
    }
}

impl Effects for Script {
    fn now(&self) -> Timestamp {
        at(self.now.get())
    }

    async fn get_job(&self, _: &str, _: &str) -> Result<Option<JobFacts>, ApiError> {
        self.call("get").map(|()| self.stored_job.borrow().clone())
    }

    async fn inspect(&self, _: &JobFacts) -> Option<Diagnosis> {
        self.call("inspect")
            .ok()
            .and(self.diagnosis.borrow().clone())
    }

    async fn get_built_in(&self, _: &str, _: &str) -> Result<Option<BuiltInFacts>, ApiError> {
        self.call("read").map(|()| self.built_in.borrow().clone())
    }

    async fn claim_of_built_in(
        &self,
        _: &str,
        _: &str,
        _: ResourceVersion,
        _: Timestamp,
    ) -> Result<BuiltInFacts, ApiError> {
        self.call("claim")
            .map(|()| self.built_in.borrow().clone().unwrap())
    }

    async fn try_job(&self, _: &CronJobFacts, _: &Run) -> Result<(), ApiError> {
        self.call("try")
    }

    async fn wait_for_quota(&self, _: &CronJobFacts, _: &Run) {
        self.call("wait").unwrap();
    }

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        self.call("create").map(|()| JobFacts {
            template_hash: cronjob.template_hash().map(Into::into),
            waiting_since: self.diagnosis.borrow().as_ref().map(|_| self.now()),
            ..job_for(run)
        })
    }

    async fn delete_job(&self, _: &JobFacts) -> Result<(), ApiError> {
        self.call("delete")
    }

    async fn announce(&self, _: &CronJobFacts, _: &[Notice]) {}

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        _: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        self.call("status")
            .map(|()| StatusWrite::Written(ResourceVersion(cronjob.version.0 + 1)))
    }
}

impl Reconciler<Script> {
    /// Its CronJob runs every minute from time 0.
    fn scripted(mut spec: Value) -> Self {
        spec["schedule"] = "* * * * *".into();
        let caches = Arc::<Caches>::default();
        caches.put_cronjob(CronJobFacts::example(at(0), &spec.to_string()));
        Self::new(Script::default(), caches, Defaults::STANDARD)
    }

    fn cronjob(&self) -> CronJobFacts {
        self.caches.cronjob(&Uid("c".into())).unwrap()
    }

    /// The calls that one reconcile makes.
    fn run_at(&self, second: i64) -> (String, Next) {
        self.effects.now.set(second);
        let next = self
            .reconcile(Uid("c".into()), Lane::Deferred)
            .now_or_never()
            .unwrap();
        (self.effects.calls.take().join(" "), next)
    }

    fn health(&self) -> String {
        self.cronjob().status.health.clone().unwrap()
    }
}

#[test]
fn a_create_that_fails_is_read_back_unless_the_refusal_is_plain() {
    let ours = job_for(&Run::scheduled("c", at(60)));
    let strangers = JobFacts {
        owner: None,
        ..ours.clone()
    };
    let copy = JobFacts {
        slot: None,
        ..ours.clone()
    };
    for (code, stored, calls, health) in [
        (403, None, "create status", "FailedCreate"),
        (500, None, "create get status", "FailedCreate"),
        (500, Some(&ours), "create get status", "Healthy"),
        (409, Some(&ours), "create get status", "Healthy"),
        (409, Some(&strangers), "create get status", "NameClash"),
        (409, Some(&copy), "create get status", "NameClash"),
    ] {
        let reconciler = Reconciler::scripted(json!({"concurrencyPolicy": "Allow"}));
        reconciler.effects.refusal.set(Some(("create", code, "no")));
        reconciler.effects.stored_job.replace(stored.cloned());
        let (made, next) = reconciler.run_at(60);
        assert_eq!(
            (&*made, &*reconciler.health()),
            (calls, health),
            "{code} {stored:?}"
        );
        assert_eq!(next.error.is_some(), health != "Healthy");
        assert!(!next.follow_up);
    }
}

#[test]
fn a_claim_is_tried_again_only_if_its_create_cannot_have_happened() {
    for (code, retry) in [
        (403, "status create status"),
        (503, "status create status"),
        (500, ""),
    ] {
        let reconciler =
            Reconciler::scripted(json!({"jobTemplate": {"spec": {"ttlSecondsAfterFinished": 0}}}));
        reconciler.effects.refusal.set(Some(("create", code, "no")));
        assert!(reconciler.run_at(60).0.starts_with("status create"));
        reconciler.effects.refusal.set(None);
        assert_eq!(reconciler.run_at(61).0, retry, "{code}");
    }
}

#[test]
fn replace_deletes_only_for_a_job_that_would_then_be_accepted() {
    for (refusal, calls) in [
        (None, "try delete create status"),
        (Some(("try", 403, QUOTA)), "try delete wait create status"),
        (Some(("try", 403, "denied")), "try status"),
    ] {
        let reconciler = Reconciler::scripted(json!({"concurrencyPolicy": "Replace"}));
        reconciler.run_at(60);
        reconciler.effects.refusal.set(refusal);
        assert_eq!(reconciler.run_at(120).0, calls);
    }
}

#[test]
fn a_blocker_is_read_afresh_before_it_costs_a_slot_anything() {
    let active = JobFacts {
        version: ResourceVersion(2),
        ..job_for(&Run::scheduled("c", at(60)))
    };
    let end = Some(End {
        succeeded: true,
        time: at(100),
        duration: Default::default(),
    });
    let finished = JobFacts {
        end,
        ..active.clone()
    };
    let namesake = JobFacts {
        uid: Uid("other".into()),
        owner: None,
        ..active.clone()
    };
    for (stored, calls) in [
        (Some(active), "get status"),
        (Some(finished), "get create status"),
        (Some(namesake), "get create status"),
        (None, "get create status"),
    ] {
        let reconciler = Reconciler::scripted(json!({}));
        reconciler.run_at(60);
        reconciler.effects.stored_job.replace(stored);
        assert_eq!(reconciler.run_at(120).0, calls);
    }
}

#[test]
fn a_stuck_job_is_abandoned_only_if_a_fresh_look_agrees_and_a_refusal_holds_no_status_up() {
    let found = |stuck: bool, never_started| {
        Some(Diagnosis {
            stuck: stuck.then(|| "why".into()),
            never_started,
            ..Diagnosis::default()
        })
    };
    for (fresh, refusal, calls, health) in [
        (found(true, true), None, "inspect delete status", "Healthy"),
        (
            found(true, true),
            Some(("delete", 403, "no")),
            "inspect delete status",
            "JobStuck",
        ),
        (found(true, false), None, "inspect status", "JobStuck"),
        (found(false, true), None, "inspect status", "Healthy"),
        (None, None, "inspect status", "JobStuck"),
    ] {
        let reconciler = Reconciler::scripted(json!({"jobTemplate": {"image": "wrong"}}));
        reconciler.effects.diagnosis.replace(found(true, true));
        assert_eq!(reconciler.run_at(60).0, "create status");
        assert_eq!(reconciler.run_at(70).0, "inspect status");

        let spec = json!({"schedule": "* * * * *", "jobTemplate": {"image": "right"}});
        let before = reconciler.cronjob();
        reconciler.caches.put_cronjob(CronJobFacts {
            version: ResourceVersion(before.version.0 + 1),
            generation: 2,
            definition: CronJobFacts::example(at(0), &spec.to_string()).definition,
            ..before
        });
        reconciler.effects.diagnosis.replace(fresh);
        reconciler.effects.refusal.set(refusal);
        let (made, next) = reconciler.run_at(71);
        assert_eq!((&*made, &*reconciler.health()), (calls, health));
        assert_eq!(next.error.is_some(), refusal.is_some());
    }
}

#[test]
fn a_slot_is_secured_against_the_replaced_cronjob_before_its_job_is_created() {
    let old = |version, is_live| {
        Some(BuiltInFacts {
            uid: Uid("old".into()),
            version: ResourceVersion(version),
            namespace: "ns".into(),
            name: "old".into(),
            generation: 1,
            created: at(0),
            is_live,
            written_at: Some(at(0)),
            last_slot: None,
            last_slot_is_ours: false,
        })
    };
    let claim_fails = |code| Some(("claim", code, "no"));
    for (cached, stored, refusal, calls) in [
        (old(1, false), old(2, false), None, "claim create status"),
        (old(1, false), old(2, true), claim_fails(409), "claim read"),
        (old(1, false), None, claim_fails(404), "claim read"),
        (
            old(1, false),
            old(1, false),
            claim_fails(403),
            "claim status",
        ),
        (None, None, None, "read create status"),
        (None, old(1, true), None, "read"),
        (None, None, Some(("read", 403, "no")), "read status"),
    ] {
        let reconciler = Reconciler::scripted(json!({}));
        let mut cronjob = CronJobFacts {
            version: ResourceVersion(2),
            replaces: Some("old".into()),
            ..reconciler.cronjob()
        };
        cronjob.status.observed_generation = Some(cronjob.generation);
        reconciler.caches.put_cronjob(cronjob);
        if let Some(cached) = cached {
            reconciler.caches.predecessors.lock().put(cached, at(30));
        }
        let is_live = stored.as_ref().is_some_and(|it| it.is_live);
        reconciler.effects.built_in.replace(stored);
        reconciler.effects.refusal.set(refusal);
        let (made, next) = reconciler.run_at(60);
        assert_eq!(made, calls);
        if next.again {
            assert_eq!(
                reconciler.run_at(60).0.contains("create"),
                !is_live,
                "{calls}"
            );
        }
    }
}
