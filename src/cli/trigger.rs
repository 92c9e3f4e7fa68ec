//! `cronwarden trigger`: sets the `run-now` annotation, and may wait for the Job that answers it.

use super::{
    arguments,
    output::print,
    session::{KubectlFlags, ReadFailures, Session},
};
use crate::{
    client::{ApiError, Call, Uid},
    controller::watch::watch_named,
    cronjob::{
        api::{ConcurrencyPolicy, Defaults, Overrides, RUN_NOW},
        controller::{
            cronjob_path,
            facts::{CronJobFacts, JobFacts},
            health::{JobFault, stuck_message, suffix},
            run_now::{RequestOutcome, RequestView},
        },
    },
    operator::flags,
    text::one_line,
};
use anyhow::{Context, bail, ensure};
use futures::{Stream, StreamExt};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::batch::v1::Job;
use kube::runtime::watcher::Event;
use serde::de::IgnoredAny;
use serde_json::json;
use std::{collections::HashSet, pin::pin, process::ExitCode, time::Duration};
use tokio::time::{Instant, sleep, timeout};

/// How long the controller gets to take up an earlier request, and the watch to begin.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// After this long with no news of the Job, the CronJob is asked what became of the request.
const QUIET_PERIOD: Duration = Duration::from_secs(1);
const LONGEST_CAUSE: usize = 1000;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("overrides").multiple(true)))]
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

    /// Set a variable for this run only; repeatable. Values are stored in the Job and in the CronJob's annotation, so they are no place for a secret
    #[arg(long, value_name = "NAME=VALUE", group = "overrides", value_parser = arguments::variable)]
    env: Vec<(String, String)>,

    /// The container that gets --env and ARG; needed if there are several
    #[arg(long, value_name = "NAME", requires = "overrides")]
    container: Option<String>,

    /// The container's args for this run only, passed as text and stored like --env
    #[arg(last = true, value_name = "ARG", group = "overrides")]
    args: Vec<String>,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl TriggerArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect().await?;
        let cronjob = session.cronjob(&self.name).await?;
        let value = self.request_for(&cronjob)?;
        let request = RunNowRequest {
            session: &session,
            cronjob: &self.name,
            uid: cronjob.uid.clone(),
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

    /// A value for `run-now` that has never been used.
    fn request_for(&self, cronjob: &CronJobFacts) -> anyhow::Result<String> {
        let id = format!("{:.0}-{:08x}", Timestamp::now(), fastrand::u32(..));
        if self.env.is_empty() && self.args.is_empty() {
            return Ok(id);
        }
        let overrides = Overrides {
            container: self.container.clone(),
            env: self.env.iter().cloned().collect(),
            args: if self.args.is_empty() {
                None
            } else {
                Some(self.args.clone())
            },
        };
        let value = overrides.to_request(&id);
        Overrides::try_request(&value, cronjob.spec().and_then(|spec| spec.template()))?;
        Ok(value)
    }
}

/// One value of the `run-now` annotation.
struct RunNowRequest<'a> {
    session: &'a Session,
    cronjob: &'a str,
    uid: Uid,
    value: String,
    /// The name of the Job that will answer it.
    job: String,
}

/// What one look at the CronJob and the Job has found.
#[derive(Default)]
struct Look {
    outcome: Option<RequestOutcome>,
    stuck: Option<String>,
}

impl RunNowRequest<'_> {
    async fn send(&self) -> anyhow::Result<ExitCode> {
        let began = Instant::now();
        loop {
            let cronjob = self.session.cronjob(self.cronjob).await?;
            ensure!(
                cronjob.uid == self.uid,
                "CronJob {} was deleted and created again",
                self.cronjob
            );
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
        match timeout(limit, self.until_ended(&mut events)).await {
            Ok(outcome) => self.report(outcome?).await,
            Err(_) => bail!("Job {job} has not finished; the request stands"),
        }
    }

    async fn until_ended(
        &self,
        events: &mut (impl Stream<Item = Event<JobFacts>> + Unpin),
    ) -> anyhow::Result<RequestOutcome> {
        let mut failures = ReadFailures::default();
        // What the latest looks have all found, and since when.
        let mut found: Option<(RequestOutcome, Instant)> = None;
        let mut told = HashSet::new();
        loop {
            if let Ok(Some(event)) = timeout(QUIET_PERIOD, events.next()).await {
                match outcome_in(&event) {
                    Some(RequestOutcome::JobDeleted) => return Ok(self.why_deleted().await),
                    Some(outcome) => return Ok(outcome),
                    // A watch that is failing begins again and again, which is no news of the Job.
                    None if matches!(event, Event::Init) => {}
                    None => continue,
                }
            }
            let look = failures.tolerate(self.look().await);
            let look = look.with_context(|| format!("cannot follow Job {}", self.job))?;
            let look = look.unwrap_or_default();
            if let Some(cause) = look.stuck
                && !told.contains(&cause)
            {
                let stuck = JobFault {
                    job: &self.job,
                    cause: Some(&cause),
                };
                eprintln!("warning: {}", stuck_message(stuck));
                told.insert(cause);
            }
            let Some(outcome) = look.outcome else {
                found = None;
                continue;
            };
            let since = match found {
                Some((earlier, since)) if earlier == outcome => since,
                _ => Instant::now(),
            };
            if since.elapsed() >= outcome.settling_time() {
                return Ok(outcome);
            }
            found = Some((outcome, since));
        }
    }

    async fn look(&self) -> Result<Look, ApiError> {
        let cronjob = self.session.find_cronjob(self.cronjob).await?;
        let job = self.session.find_job(&self.job).await?;
        let view = RequestView {
            asked: &self.uid,
            job_name: &self.job,
            cronjob: cronjob.as_ref(),
            job: job.as_ref(),
        };
        Ok(Look {
            outcome: view.outcome(),
            stuck: view.stuck().map(|cause| one_line(cause, LONGEST_CAUSE)),
        })
    }

    /// Deleting a CronJob deletes its Jobs, and then that is the cause to name.
    async fn why_deleted(&self) -> RequestOutcome {
        match self.look().await.map(|look| look.outcome) {
            Ok(Some(
                cause @ (RequestOutcome::CronJobDeleted | RequestOutcome::CronJobRecreated),
            )) => cause,
            _ => RequestOutcome::JobDeleted,
        }
    }

    /// `: cause`, or nothing. The controller records how a Job ended a moment after we see it end.
    async fn recorded_cause(&self) -> String {
        let began = Instant::now();
        while began.elapsed() < PATIENCE
            && let Ok(Some(cronjob)) = self.session.find_cronjob(self.cronjob).await
        {
            let mut runs = cronjob.status.recent_runs.iter();
            if let Some(run) = runs.find(|run| run.job.as_deref() == Some(&self.job)) {
                return one_line(&suffix(run.cause.as_deref()), LONGEST_CAUSE);
            }
            sleep(POLL_INTERVAL).await;
        }
        String::new()
    }

    async fn report(&self, outcome: RequestOutcome) -> anyhow::Result<ExitCode> {
        let Self { cronjob, job, .. } = self;
        let namespace = &self.session.namespace;
        match outcome {
            RequestOutcome::Succeeded => print(&format!("Job {job} succeeded.\n")),
            RequestOutcome::Failed => {
                let cause = self.recorded_cause().await;
                bail!("Job {job} failed{cause}; see `kubectl logs -n {namespace} job/{job}`")
            }
            RequestOutcome::JobDeleted => {
                let cause = self.recorded_cause().await;
                bail!("Job {job} was deleted before it finished{cause}")
            }
            RequestOutcome::CronJobDeleted => {
                bail!("CronJob {cronjob} was deleted before Job {job} finished")
            }
            RequestOutcome::CronJobRecreated => {
                bail!("CronJob {cronjob} was deleted and created again before Job {job} finished")
            }
            RequestOutcome::Overwritten => {
                bail!("the request was overwritten by another before Job {job} started")
            }
            RequestOutcome::Removed => {
                bail!("the request was removed from CronJob {cronjob} before Job {job} started")
            }
            RequestOutcome::Refused(cause) => bail!("{cause}; the request stands"),
            RequestOutcome::Dropped(cause) => bail!(
                "Job {job} never started: {}",
                one_line(&cause, LONGEST_CAUSE)
            ),
            RequestOutcome::Untraceable => bail!(
                "the controller is done with the request, but there is no Job {job} and no record of its end, \
                 so it may or may not have run; `kubectl describe -n {namespace} cwj {cronjob}` may say more"
            ),
        }
    }
}

fn outcome_in(event: &Event<JobFacts>) -> Option<RequestOutcome> {
    match event {
        Event::Apply(job) | Event::InitApply(job) => RequestOutcome::of_job(job, false),
        Event::Delete(job) => RequestOutcome::of_job(job, true),
        Event::Init | Event::InitDone => None,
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
    let Some(spec) = cronjob.spec() else {
        return "";
    };
    let active = usize::try_from(cronjob.status.active_count.unwrap_or(0)).unwrap_or(0);
    if Defaults::STANDARD
        .most_active_of(spec)
        .is_none_or(|most| active < most)
    {
        ""
    } else if Defaults::STANDARD.concurrency_policy_of(spec) == ConcurrencyPolicy::Forbid {
        " It will wait for the active Job, as concurrencyPolicy is Forbid."
    } else {
        " It will wait for an active Job, as maxActiveJobs is reached."
    }
}
