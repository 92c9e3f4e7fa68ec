//! `cronwarden trigger`.

use super::{
    output::print,
    target::{Session, Target, cronjob_name},
};
use crate::{
    client::Call,
    controller::watch::watch_named,
    cronjob::{
        api::{ConcurrencyPolicy, RUN_NOW},
        controller::{cronjob_path, facts::JobFacts},
    },
    operator::flags,
};
use anyhow::{Context, bail};
use futures::StreamExt;
use k8s_openapi::api::batch::v1::Job;
use kube::runtime::watcher::Event;
use serde::de::IgnoredAny;
use serde_json::json;
use std::{pin::pin, process::ExitCode, time::Duration};
use tokio::time::{Instant, sleep, timeout};

/// How long the controller gets to take up an earlier request.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Trigger {
    /// The CronJob
    #[arg(value_parser = cronjob_name)]
    name: String,

    /// Wait for the Job to finish, and exit with 1 if it fails
    #[arg(long)]
    wait: bool,

    /// Give up waiting after this long, such as 10m
    #[arg(long, value_name = "DURATION", requires = "wait", value_parser = flags::duration)]
    timeout: Option<jiff::SignedDuration>,

    #[command(flatten)]
    target: Target,
}

impl Trigger {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.target.connect().await?;
        let request = format!("{:.0}-{:08x}", jiff::Timestamp::now(), fastrand::u32(..));
        let job = session
            .cronjob(&self.name)
            .await?
            .as_owner()
            .manual_job(&request);
        if !self.wait {
            return self.request(&session, &request, &job).await;
        }
        // The watch comes first: a quick Job may be pruned before a later look could find it.
        let mut events = pin!(watch_named::<JobFacts, Job>(
            &session.cluster,
            Some(&session.namespace),
            &job
        ));
        let listed =
            async { while !matches!(events.next().await, Some(Event::InitDone) | None) {} };
        timeout(PATIENCE, listed)
            .await
            .ok()
            .with_context(|| format!("cannot watch Jobs in namespace {}", session.namespace))?;
        self.request(&session, &request, &job).await?;
        let finished = async {
            loop {
                match timeout(4 * POLL_INTERVAL, events.next()).await {
                    Ok(Some(Event::Apply(seen) | Event::InitApply(seen) | Event::Delete(seen)))
                        if seen.end.is_some() =>
                    {
                        return Ok(seen.end.is_some_and(|end| end.succeeded));
                    }
                    Ok(Some(Event::Delete(_))) => bail!("Job {job} was deleted before it finished"),
                    Ok(_) => {}
                    Err(_) => self.check_not_refused(&session, &job).await?,
                }
            }
        };
        let limit = self
            .timeout
            .map_or(Duration::MAX, |limit| limit.unsigned_abs());
        match timeout(limit, finished)
            .await
            .ok()
            .with_context(|| format!("Job {job} has not finished; the request stands"))??
        {
            true => print(&format!("Job {job} succeeded.\n")),
            false => {
                bail!(
                    "Job {job} failed; see `kubectl logs -n {} job/{job}`",
                    session.namespace
                )
            }
        }
    }

    /// Overwriting a request that is still waiting would lose it, so this waits, or fails.
    async fn request(
        &self,
        session: &Session,
        request: &str,
        job: &str,
    ) -> anyhow::Result<ExitCode> {
        let started = Instant::now();
        loop {
            let cronjob = session.cronjob(&self.name).await?;
            match cronjob.pending_request() {
                Some(earlier) if started.elapsed() > PATIENCE => {
                    bail!(
                        "an earlier request, for Job {earlier}, is still waiting; `kubectl describe cwj {}` says why",
                        self.name
                    )
                }
                Some(_) => sleep(POLL_INTERVAL).await,
                None => {
                    let patch = json!({"metadata": {"resourceVersion": cronjob.version.to_string(), "annotations": {RUN_NOW: request}}});
                    let call =
                        Call::merge_patch(cronjob_path(&session.namespace, &self.name), &patch);
                    let forbids = cronjob.spec().is_some_and(|spec| {
                        spec.concurrency_policy == Some(ConcurrencyPolicy::Forbid)
                    });
                    let held = if forbids && !cronjob.status.active.is_empty() {
                        " It will wait for the active Job, as concurrencyPolicy is Forbid."
                    } else {
                        ""
                    };
                    match session.cluster.call::<IgnoredAny>(call).await {
                        Err(error) if error.is_conflict() && started.elapsed() < PATIENCE => {}
                        result => {
                            return result
                                .map_err(Into::into)
                                .and_then(|_| print(&format!("Asked for Job {job}.{held}\n")));
                        }
                    }
                }
            }
        }
    }

    async fn check_not_refused(&self, session: &Session, job: &str) -> anyhow::Result<()> {
        // A blip of the API server is no reason to stop waiting.
        let Ok(cronjob) = session.cronjob(&self.name).await else {
            return Ok(());
        };
        match cronjob
            .status
            .conditions
            .iter()
            .find(|condition| condition.message.contains(job))
        {
            Some(refusal) if cronjob.pending_request().is_some() => {
                bail!("{}; the request stands", refusal.message)
            }
            _ => Ok(()),
        }
    }
}
