//! The controller's I/O: watches in, API calls out.

use super::{
    effects::Effects,
    facts::{CronJobFacts, JobFacts},
    metrics,
    notice::Notice,
    reconcile::Reconciler,
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, ObjectPath},
    controller::{Change, Dispatcher, StatusWrite, Store, Term, write_status},
    cronjob::api::{
        CronJob, CronJobSpec, CronJobStatus, Defaults,
        job::{self, Run, Trigger},
    },
    schedule::shift,
};
use jiff::Timestamp;
use k8s_openapi::api::{batch::v1::Job, core::v1::ObjectReference};
use kube::{Resource, core::ApiResource, runtime::watcher::Event};

/// Runs the controller for one term as leader.
pub async fn run(defaults: Defaults, term: Term) {
    let reconciler = &Reconciler::new(Live(term.cluster.clone()), defaults);
    let dispatcher = &Dispatcher::default();

    let cronjob_kind = ApiResource::erase::<CronJob>(&());
    let cronjobs = term.scope.follow(
        &term.cluster,
        &cronjob_kind,
        dispatcher.sync_token(),
        |event, namespace| {
            let mut store = reconciler.cronjobs.lock();
            let change = change_to_cronjob(&event, &store);
            dispatcher.add(store.observe(event, namespace), change);
        },
    );

    // A Job's labels are its template's, so the selector cannot narrow this watch.
    let every_job = term.scope.selecting(None);
    let job_kind = ApiResource::erase::<Job>(&());
    let jobs = every_job.follow(
        &term.cluster,
        &job_kind,
        dispatcher.sync_token(),
        |event, namespace| {
            let owners = reconciler.jobs.lock().observe(event, namespace);
            dispatcher.add(owners, Change::Significant);
        },
    );

    let work = dispatcher.run("cronjob", &term.stop, |uid, lane| {
        reconciler.reconcile(uid, lane)
    });
    tokio::select! {
        _ = futures::future::join(cronjobs, jobs) => {}
        () = work => {}
    }
}

/// Recording a failure changes the status, and that must not cut the failure's own backoff short.
fn change_to_cronjob(event: &Event<CronJobFacts>, store: &Store<CronJobFacts>) -> Change {
    if let Event::Apply(new) = event
        && let Some(old) = store.get(&new.uid)
        && old.generation == new.generation
        && old.requested_job == new.requested_job
    {
        Change::Minor
    } else {
        Change::Significant
    }
}

pub fn cronjob_path(namespace: &str, name: &str) -> ObjectPath {
    Collection::of::<CronJob>(Some(namespace)).named(name)
}

fn job_path(namespace: &str, name: &str) -> ObjectPath {
    Collection::of::<Job>(Some(namespace)).named(name)
}

/// The call that creates the Job for `run`. Its reply has all that a new Job's facts need.
pub fn creation(cronjob: &CronJobFacts, run: &Run) -> Call {
    let template = cronjob.spec().and_then(CronJobSpec::template);
    let jobs = Collection::of::<Job>(Some(&cronjob.namespace));
    Call::create(jobs, &job::manifest(cronjob.as_owner(), template, run)).metadata_only()
}

struct Live(Cluster);

impl Effects for Live {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn get_job(&self, namespace: &str, name: &str) -> Result<Option<JobFacts>, ApiError> {
        self.0.find(Call::get(job_path(namespace, name))).await
    }

    async fn try_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<(), ApiError> {
        self.0.send(creation(cronjob, run).dry_run()).await
    }

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        let job = self.0.call(creation(cronjob, run)).await?;
        metrics::count_start(run.trigger);
        if run.trigger == Trigger::Schedule
            && let Ok(slots) = cronjob.slots()
        {
            let due = shift(run.scheduled_at, slots.jitter());
            metrics::observe_start_delay(self.now().duration_since(due));
        }
        Ok(job)
    }

    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError> {
        let path = job_path(&job.namespace, &job.name);
        self.0.delete(path, &job.uid).await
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
        // Every failed attempt is counted, though only the first makes an Event.
        if matches!(notice, Notice::FailedCreate(_)) {
            metrics::count_create_failure();
        }
        let is_new = event.record(&self.0, &subject).await?;
        if is_new {
            tracing::info!(
                namespace = cronjob.namespace,
                cronjob = cronjob.name,
                reason = event.reason,
                detail = event.message,
                "recorded an Event"
            );
            metrics::count_notice(notice, missed);
        }
        Ok(())
    }

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        let path = cronjob_path(&cronjob.namespace, &cronjob.name);
        write_status(&self.0, path, cronjob, status).await
    }
}
