//! The controller's API calls.

use super::{
    caches::Caches,
    effects::Effects,
    facts::{BuiltInFacts, CronJobFacts, JobFacts},
    metrics,
    notice::Notice,
    quota,
    reconcile::Reconciler,
    templates::{FOR_STARTS, template_of},
    watches,
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, ObjectPath, ResourceVersion},
    controller::{Dispatcher, StatusWrite, Term, events::Recorder, write_status},
    cronjob::api::{
        Calendar, CalendarName, CronJob, CronJobStatus, Defaults,
        job::{self, Creator, Run, Trigger},
    },
    cronjob::slots::Budget,
    pod::{self, Diagnosis, EventSource},
    schedule::shift,
};
use jiff::Timestamp;
use k8s_openapi::api::{
    batch::v1::{CronJob as BuiltInCronJob, Job},
    core::v1::ObjectReference,
};
use kube::{Resource, core::Status};
use std::{sync::Arc, time::Duration};

/// A status waits for a look at the pods, so the look must be short.
const INSPECTION_TIMEOUT: Duration = Duration::from_secs(2);
/// The quota controller normally counts a deletion within a second.
const QUOTA_PATIENCE: Duration = Duration::from_secs(10);
const QUOTA_POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Runs the controller for one term as leader.
pub async fn run(defaults: Defaults, caches: Arc<Caches>, term: Term) {
    let live = Live {
        cluster: term.cluster.clone(),
        events: Recorder::new(term.cluster.clone()),
        pod_events: EventSource::default(),
    };
    let reconciler = &Reconciler::new(live, caches.clone(), defaults);
    let dispatcher = &Dispatcher::default();

    let watches = watches::follow_all(&term, &caches, dispatcher);
    let work = dispatcher.run(
        "cronjob",
        &term.stop,
        |uid| caches.cronjobs.lock().tenant_of(uid),
        |uid, lane| reconciler.reconcile(uid, lane),
    );
    tokio::select! {
        () = watches => {}
        () = caches.vouch(dispatcher.synced()) => {}
        () = reconciler.preflight.run(&term.cluster, &caches, dispatcher) => {}
        () = work => {}
    }
}

pub fn calendar_path(name: &CalendarName) -> ObjectPath {
    Collection::of::<Calendar>(Some(&name.namespace)).named(&name.name)
}

fn built_in_path(namespace: &str, name: &str) -> ObjectPath {
    Collection::of::<BuiltInCronJob>(Some(namespace)).named(name)
}

pub fn cronjob_path(namespace: &str, name: &str) -> ObjectPath {
    Collection::of::<CronJob>(Some(namespace)).named(name)
}

pub fn job_path(namespace: &str, name: &str) -> ObjectPath {
    Collection::of::<Job>(Some(namespace)).named(name)
}

/// The call that creates the Job for `run`. Its reply has all that a new Job's facts need.
pub fn creation(
    cronjob: &CronJobFacts,
    template: Option<&str>,
    run: &Run,
) -> Result<Call, ApiError> {
    let owner = cronjob.as_owner();
    let job = match (run.trigger, cronjob.overrides.as_deref()) {
        (Trigger::Backfill, _) => Ok(job::manifest(owner, template, run, Creator::User)),
        (Trigger::Manual, Some(Ok(overrides))) => {
            job::manifest_with(owner, template, run, overrides)
        }
        (Trigger::Manual, Some(Err(fault))) => Err(fault.clone()),
        _ => Ok(job::manifest(owner, template, run, Creator::Controller)),
    };
    // No such Job can be made, which is as final as the API server's refusal of one.
    let job = job.map_err(|fault| {
        ApiError::Refused(
            Status::failure(&fault.to_string(), "Invalid")
                .with_code(422)
                .boxed(),
        )
    })?;
    let jobs = Collection::of::<Job>(Some(&cronjob.namespace));
    Ok(Call::create_from_text(jobs, job).metadata_only())
}

struct Live {
    cluster: Cluster,
    events: Recorder,
    pod_events: EventSource,
}

impl Effects for Live {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn get_job(&self, namespace: &str, name: &str) -> Result<Option<JobFacts>, ApiError> {
        self.cluster
            .find(Call::get(job_path(namespace, name)))
            .await
    }

    async fn inspect(&self, job: &JobFacts) -> Option<Diagnosis> {
        let look = pod::inspect(
            &self.cluster,
            &self.pod_events,
            &job.namespace,
            &job.name,
            &job.uid,
        );
        let error = match tokio::time::timeout(INSPECTION_TIMEOUT, look).await {
            Ok(Ok(diagnosis)) => return diagnosis,
            Ok(Err(error)) => error,
            Err(_) => ApiError::Timeout(INSPECTION_TIMEOUT),
        };
        // Missing rights fail every look, so the failures are logged less and less often.
        if metrics::count_inspection_failure().is_power_of_two() {
            tracing::warn!(
                namespace = job.namespace,
                job = job.name,
                error = error.to_string(),
                "cannot look at a Job's pods"
            );
        }
        None
    }

    async fn get_built_in(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<BuiltInFacts>, ApiError> {
        self.cluster
            .find(Call::get(built_in_path(namespace, name)))
            .await
    }

    async fn claim_of_built_in(
        &self,
        namespace: &str,
        name: &str,
        version: ResourceVersion,
        slot: Timestamp,
    ) -> Result<BuiltInFacts, ApiError> {
        let path = built_in_path(namespace, name);
        let call = Call::set_in_status(path, version, "lastScheduleTime", slot.to_string().into());
        self.cluster.call(call).await
    }

    async fn try_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<(), ApiError> {
        let template = template_of(&self.cluster, cronjob, &FOR_STARTS).await?;
        self.cluster
            .send(creation(cronjob, template.json(), run)?.dry_run())
            .await
    }

    async fn wait_for_quota(&self, cronjob: &CronJobFacts, run: &Run) {
        let deadline = tokio::time::Instant::now() + QUOTA_PATIENCE;
        while let Err(error) = self.try_job(cronjob, run).await
            && quota::is_full(&error)
            && tokio::time::Instant::now() < deadline
        {
            tokio::time::sleep(QUOTA_POLL_INTERVAL).await;
        }
    }

    async fn create_job(&self, cronjob: &CronJobFacts, run: &Run) -> Result<JobFacts, ApiError> {
        let template = template_of(&self.cluster, cronjob, &FOR_STARTS).await?;
        let job = self
            .cluster
            .call(creation(cronjob, template.json(), run)?)
            .await?;
        metrics::count_start(run.trigger);
        if run.trigger == Trigger::Schedule
            && !metrics::was_held(&cronjob.status, run.scheduled_at)
            && let Ok(slots) = cronjob.slots()
        {
            let due = shift(run.scheduled_at, slots.jitter());
            metrics::observe_start_delay(self.now().duration_since(due));
        }
        Ok(job)
    }

    async fn delete_job(&self, job: &JobFacts) -> Result<(), ApiError> {
        let path = job_path(&job.namespace, &job.name);
        self.cluster.delete(path, &job.uid).await
    }

    async fn announce(&self, cronjob: &CronJobFacts, notices: &[Notice]) {
        if notices.is_empty() {
            return;
        }
        let subject = ObjectReference {
            api_version: Some(CronJob::api_version(&()).into()),
            kind: Some(CronJob::kind(&()).into()),
            namespace: Some(cronjob.namespace.clone()),
            name: Some(cronjob.name.clone()),
            uid: Some(cronjob.uid.0.to_string()),
            ..Default::default()
        };
        let mut deliveries = Vec::new();
        for notice in notices {
            // Every failed attempt is counted, though only the first makes an Event.
            if matches!(notice, Notice::FailedCreate(_)) {
                metrics::count_create_failure();
            }
            let missed = notice.missed(cronjob, &mut Budget::default());
            let event = notice.event(cronjob, missed);
            let Some(delivery) = self.events.record(&event, &subject) else {
                continue;
            };
            deliveries.push(delivery);
            // The log and the counters have the reason even if the Event never arrives.
            tracing::info!(
                namespace = cronjob.namespace,
                cronjob = cronjob.name,
                reason = event.reason,
                detail = event.message,
                "recorded an Event"
            );
            metrics::count_notice(notice, missed.slots, &cronjob.status);
        }
        self.events.wait_briefly(deliveries).await;
    }

    async fn write_status(
        &self,
        cronjob: &CronJobFacts,
        status: &CronJobStatus,
    ) -> Result<StatusWrite<CronJobFacts>, ApiError> {
        let path = cronjob_path(&cronjob.namespace, &cronjob.name);
        write_status(&self.cluster, path, cronjob, status).await
    }
}
