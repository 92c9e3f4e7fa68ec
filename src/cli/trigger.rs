//! `cronwarden trigger`: sets the `run-now` annotation, and may wait for the Job that answers it.

use super::{
    arguments,
    output::print,
    session::{KubectlFlags, Session},
};
use crate::{
    client::Call,
    controller::watch::watch_named,
    cronjob::{
        api::{ConcurrencyPolicy, Defaults, RUN_NOW},
        controller::{
            cronjob_path,
            facts::{CronJobFacts, JobFacts},
        },
    },
    operator::flags,
};
use anyhow::bail;
use futures::{Stream, StreamExt};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::batch::v1::Job;
use kube::runtime::watcher::Event;
use serde::de::IgnoredAny;
use serde_json::json;
use std::{pin::pin, process::ExitCode, time::Duration};
use tokio::time::{Instant, sleep, timeout};

/// How long the controller gets to take up an earlier request, and the watch to begin.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// After this long with no news of the Job, the status is asked whether it was refused.
const QUIET_PERIOD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct TriggerArgs {
    /// The CronJob
    #[arg(value_parser = arguments::cronjob_name)]
    name: String,

    /// Wait for the Job to finish, and exit with 1 if it fails
    #[arg(long)]
    wait: bool,

    /// Give up waiting after this long, such as 10m
    #[arg(long, value_name = "DURATION", requires = "wait", value_parser = flags::duration)]
    timeout: Option<SignedDuration>,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl TriggerArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect().await?;
        let value = format!("{:.0}-{:08x}", Timestamp::now(), fastrand::u32(..));
        let cronjob = session.cronjob(&self.name).await?;
        let request = RunNowRequest {
            session: &session,
            cronjob: &self.name,
            job: cronjob.as_owner().manual_job(&value),
            value,
        };
        if !self.wait {
            return request.send().await;
        }
        let limit = match self.timeout {
            Some(limit) => limit.unsigned_abs(),
            None => Duration::MAX,
        };
        request.send_and_wait(limit).await
    }
}

/// One value of the `run-now` annotation.
struct RunNowRequest<'a> {
    session: &'a Session,
    cronjob: &'a str,
    value: String,
    /// The name of the Job that will answer it.
    job: String,
}

impl RunNowRequest<'_> {
    async fn send(&self) -> anyhow::Result<ExitCode> {
        let began = Instant::now();
        loop {
            let cronjob = self.session.cronjob(self.cronjob).await?;
            // The annotation holds one request, so writing over one that still waits would lose it.
            if let Some(earlier) = cronjob.pending_request() {
                if began.elapsed() > PATIENCE {
                    bail!(
                        "an earlier request, for Job {earlier}, is still waiting; `kubectl describe cwj {}` says why",
                        self.cronjob
                    );
                }
                sleep(POLL_INTERVAL).await;
                continue;
            }
            // With the version in it, the patch fails if another request came in since the read.
            let patch = json!({"metadata": {
                "resourceVersion": cronjob.version.to_string(),
                "annotations": {RUN_NOW: self.value},
            }});
            let path = cronjob_path(&self.session.namespace, self.cronjob);
            let call = Call::merge_patch(path, &patch);
            match self.session.cluster.call::<IgnoredAny>(call).await {
                Ok(_) => {
                    return print(&format!(
                        "Asked for Job {}.{}\n",
                        self.job,
                        hold_notice(&cronjob)
                    ));
                }
                Err(error) if error.is_conflict() && began.elapsed() < PATIENCE => continue,
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn send_and_wait(&self, limit: Duration) -> anyhow::Result<ExitCode> {
        let Session { cluster, namespace } = self.session;
        let job = &self.job;
        // A quick Job may be pruned before a later look could find it, so the watch comes first.
        let mut events = pin!(watch_named::<JobFacts, Job>(cluster, Some(namespace), job));
        if timeout(PATIENCE, until_synced(&mut events)).await.is_err() {
            bail!("cannot watch Jobs in namespace {namespace}");
        }
        self.send().await?;
        match timeout(limit, self.until_succeeded(&mut events)).await {
            Ok(Ok(())) => print(&format!("Job {job} succeeded.\n")),
            Ok(Err(error)) => Err(error),
            Err(_) => bail!("Job {job} has not finished; the request stands"),
        }
    }

    /// Fails if the Job fails, is deleted or is refused.
    async fn until_succeeded(
        &self,
        events: &mut (impl Stream<Item = Event<JobFacts>> + Unpin),
    ) -> anyhow::Result<()> {
        let name = &self.job;
        loop {
            let Ok(event) = timeout(QUIET_PERIOD, events.next()).await else {
                self.check_not_refused().await?;
                continue;
            };
            let is_deleted = matches!(event, Some(Event::Delete(_)));
            let Some(Event::Apply(job) | Event::InitApply(job) | Event::Delete(job)) = event else {
                continue;
            };
            match job.end {
                Some(end) if end.succeeded => return Ok(()),
                Some(_) => bail!(
                    "Job {name} failed; see `kubectl logs -n {} job/{name}`",
                    self.session.namespace
                ),
                None if is_deleted => bail!("Job {name} was deleted before it finished"),
                None => {}
            }
        }
    }

    async fn check_not_refused(&self) -> anyhow::Result<()> {
        // A blip of the API server is no reason to stop waiting.
        let Ok(cronjob) = self.session.cronjob(self.cronjob).await else {
            return Ok(());
        };
        // While the request waits, its Job does not exist. So a condition that names the Job says
        // why it could not be created.
        let mut conditions = cronjob.status.conditions.iter();
        if cronjob.pending_request().is_some()
            && let Some(refusal) =
                conditions.find(|condition| condition.message.contains(&self.job))
        {
            bail!("{}; the request stands", refusal.message);
        }
        Ok(())
    }
}

async fn until_synced(events: &mut (impl Stream<Item = Event<JobFacts>> + Unpin)) {
    while let Some(event) = events.next().await {
        if matches!(event, Event::InitDone) {
            return;
        }
    }
}

/// A sentence to add if a run that is asked for now will be held.
fn hold_notice(cronjob: &CronJobFacts) -> &'static str {
    if let Some(spec) = cronjob.spec()
        && Defaults::STANDARD.concurrency_policy_of(spec) == ConcurrencyPolicy::Forbid
        && !cronjob.status.active.is_empty()
    {
        " It will wait for the active Job, as concurrencyPolicy is Forbid."
    } else {
        ""
    }
}
