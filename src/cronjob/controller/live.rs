//! The controller's I/O: watches in, API calls and metrics out.

use super::{
    facts::{CronJobFacts, JobFacts},
    notice::{MissCause, Notice},
    reconcile::{Effects, Reconciler},
};
use crate::{
    client::{ApiError, Call, Cluster, Collection},
    controller::{Change, Dispatcher, Term},
    cronjob::api::{
        CronJob, CronJobStatus, Defaults,
        job::{self, Run, Trigger},
    },
    schedule::shift,
    telemetry::metrics::{self, UNLABELLED},
};
use jiff::Timestamp;
use k8s_openapi::api::{batch::v1::Job, core::v1::ObjectReference};
use kube::{Resource, core::ApiResource, runtime::watcher::Event};
use prometheus::{Histogram, IntCounter, IntCounterVec};
use serde::de::IgnoredAny;
use std::sync::LazyLock;
use strum::IntoEnumIterator;

struct Metrics {
    started: IntCounterVec,
    finished: IntCounterVec,
    missed: IntCounterVec,
    held: IntCounter,
    create_failures: IntCounter,
    start_delay: Histogram,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    // A series that first appears at 1 shows no increase, so each starts at 0.
    let counter = |name, help, label, values: Vec<&str>| {
        let counter = metrics::counter(name, help, &[label]);
        values
            .iter()
            .for_each(|value| drop(counter.with_label_values(&[value])));
        counter
    };
    Metrics {
        started: counter(
            "cronwarden_runs_started_total",
            "Jobs created.",
            "trigger",
            vec![Trigger::Schedule.into(), Trigger::Manual.into()],
        ),
        finished: counter(
            "cronwarden_runs_finished_total",
            "Jobs seen to finish.",
            "result",
            vec!["succeeded", "failed"],
        ),
        missed: counter(
            "cronwarden_runs_missed_total",
            "Slots that will not run.",
            "reason",
            MissCause::iter().map(Into::into).collect(),
        ),
        held: metrics::counter("cronwarden_runs_held_total", "Runs held by Forbid.", &[])
            .with_label_values(UNLABELLED),
        create_failures: metrics::counter(
            "cronwarden_job_create_failures_total",
            "Failed attempts to create a Job.",
            &[],
        )
        .with_label_values(UNLABELLED),
        start_delay: metrics::seconds(
            "cronwarden_start_delay_seconds",
            "Time from a slot, after jitter, to its Job.",
            &[],
        )
        .with_label_values(UNLABELLED),
    }
});

/// Registers the metrics, so that a standby exports them too.
pub fn register_metrics() {
    LazyLock::force(&METRICS);
}

/// Runs the controller for one term.
pub async fn run(defaults: Defaults, term: Term) {
    let reconciler = &Reconciler::new(Live(term.cluster.clone()), defaults);
    let queue = &Dispatcher::default();
    let (cronjob_kind, job_kind) = (
        ApiResource::erase::<CronJob>(&()),
        ApiResource::erase::<Job>(&()),
    );
    let cronjobs = term.scope.follow(&term.cluster, &cronjob_kind, queue.sync_token(), |event: Event<CronJobFacts>, namespace| {
        let mut store = reconciler.cronjobs.lock();
        let intent = |cronjob: &CronJobFacts| (cronjob.generation, cronjob.requested_job.clone());
        let status_only = matches!(&event, Event::Apply(new) if store.get(&new.uid).is_some_and(|old| intent(&old) == intent(new)));
        let change = if status_only { Change::Minor } else { Change::Significant };
        queue.add(store.observe(event, namespace), change);
    });
    // A Job's labels are its template's, so the selector cannot narrow this watch.
    let every_job = term.scope.selecting(None);
    let jobs = every_job.follow(
        &term.cluster,
        &job_kind,
        queue.sync_token(),
        |event, namespace| {
            queue.add(reconciler.jobs.lock().observe(event, namespace), Change::Significant);
        },
    );
    tokio::select! {
        _ = futures::future::join(cronjobs, jobs) => {}
        () = queue.run("cronjob", &term.stop, |uid, lane| reconciler.reconcile(uid, lane)) => {}
    }
}

struct Live(Cluster);

/// The path of a CronJob.
pub fn cronjob_path(namespace: &str, name: &str) -> crate::client::ObjectPath {
    Collection::of::<CronJob>(Some(namespace)).named(name)
}

/// The call that creates the Job for `run`. Its reply has all that a new Job's facts need.
pub fn creation(cronjob: &CronJobFacts, run: &Run) -> Call {
    let template = cronjob
        .spec()
        .and_then(crate::cronjob::api::CronJobSpec::template);
    let jobs = Collection::of::<Job>(Some(&cronjob.namespace));
    Call::create(jobs, &job::manifest(cronjob.as_owner(), template, run)).metadata_only()
}

impl Effects for Live {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn get_job(&self, namespace: &str, name: &str) -> Result<Option<JobFacts>, ApiError> {
        self.0
            .find(Call::get(
                Collection::of::<Job>(Some(namespace)).named(name),
            ))
            .await
    }

    async fn try_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<(), ApiError> {
        self.0
            .call::<IgnoredAny>(creation(cronjob, run).dry_run())
            .await
            .map(drop)
    }

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        let job = self.0.call(creation(cronjob, run)).await?;
        METRICS
            .started
            .with_label_values(&[<&str>::from(run.trigger)])
            .inc();
        if let Some(slots) = cronjob
            .slots()
            .ok()
            .filter(|_| run.trigger == Trigger::Schedule)
        {
            let delay = self
                .now()
                .duration_since(shift(run.scheduled_at, slots.jitter()));
            METRICS.start_delay.observe(delay.as_secs_f64());
        }
        Ok(job)
    }

    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError> {
        self.0
            .delete(
                Collection::of::<Job>(Some(&job.namespace)).named(&job.name),
                &job.uid,
            )
            .await
    }

    async fn announce(&self, cronjob: &CronJobFacts, notice: &Notice) -> Result<(), ApiError> {
        let subject = ObjectReference {
            api_version: Some(CronJob::api_version(&()).into()),
            kind: Some(CronJob::kind(&()).into()),
            namespace: Some(cronjob.namespace.clone()),
            name: Some(cronjob.name.clone()),
            uid: Some(cronjob.uid.0.to_string()),
            ..Default::default()
        };
        let missed = notice.missed(cronjob.slots().ok());
        let event = notice.event(missed);
        // Every failed attempt is announced, though only the first makes an Event.
        if matches!(notice, Notice::FailedCreate(_)) {
            METRICS.create_failures.inc();
        }
        if !event.record(&self.0, &subject).await? {
            return Ok(());
        }
        tracing::info!(
            namespace = cronjob.namespace,
            cronjob = cronjob.name,
            reason = event.reason,
            detail = event.message,
            "recorded an Event"
        );
        match notice {
            Notice::Finished { succeeded, .. } => METRICS
                .finished
                .with_label_values(&[if *succeeded { "succeeded" } else { "failed" }])
                .inc(),
            Notice::Missed { cause, .. } => METRICS
                .missed
                .with_label_values(&[<&str>::from(cause)])
                .inc_by(missed as u64),
            Notice::Held { .. } => METRICS.held.inc(),
            _ => {}
        }
        Ok(())
    }

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<crate::controller::StatusWrite<CronJobFacts>, ApiError> {
        let path = cronjob_path(&cronjob.namespace, &cronjob.name);
        crate::controller::write_status(&self.0, path, cronjob, status).await
    }
}
