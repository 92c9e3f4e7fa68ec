//! `cronwarden hold` and `cronwarden release`: set and remove the `hold-until` annotation.

use super::{
    arguments,
    output::print,
    session::{KubectlFlags, Session},
};
use crate::{
    client::{Call, Changes, Collection, current_version},
    cronjob::{
        api::{CronJob, HOLD_UNTIL, Hold},
        controller::{
            cronjob_path,
            facts::{CronJobFacts, NamespaceFacts},
        },
    },
    operator::flags,
    schedule::{shift, whole_second},
};
use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Namespace;
use kube::{api::ListParams, core::WatchEvent};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use std::{process::ExitCode, time::Duration};
use tokio::time::{Instant, sleep};

/// How long the controller gets to show that it has seen a hold.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("end").required(true)))]
pub struct HoldArgs {
    /// Hold for this long, such as 2h
    #[arg(long = "for", value_name = "DURATION", group = "end", value_parser = flags::duration)]
    length: Option<SignedDuration>,

    /// Hold until this RFC 3339 time
    #[arg(long, value_name = "TIME", group = "end", value_parser = arguments::time)]
    until: Option<Timestamp>,

    #[command(flatten)]
    target: ReleaseArgs,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// The CronJob; the whole namespace when absent
    #[arg(value_parser = arguments::cronjob_name)]
    name: Option<String>,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl HoldArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let now = Timestamp::now();
        let end = whole_second(
            self.until
                .unwrap_or(shift(now, self.length.unwrap_or_default())),
        );
        ensure!(end > now, "{end} has passed; to end a hold, use `release`");
        let session = self.target.kubectl.connect().await?;
        let changes = self.target.watch(&session).await;
        let target = self.target.annotate(&session, Some(end)).await?;
        // A maintenance window must not begin on the strength of a hold that nothing obeys.
        tokio::select! {
            shown = self.target.wait_for_sample(&session, end, &target) => shown?,
            // Thousands of statuses take a while to write, and the sample's may be the last.
            Some(()) = wait_for_any(changes, end) => {}
        }
        print(&format!(
            "Held {target} until {end}. Active Jobs go on, and manual runs still start.\n"
        ))
    }
}

impl ReleaseArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect().await?;
        let target = self.annotate(&session, None).await?;
        let mut text = format!("Released {target}.\n");
        // The user may have no right to read the namespace, and has been served all the same.
        if self.name.is_some()
            && let Ok(namespace) = session
                .cluster
                .call::<NamespaceFacts>(Call::get(
                    Collection::of::<Namespace>(None).named(&session.namespace),
                ))
                .await
            && let Some(Hold::Until(end)) = namespace.hold.as_deref()
        {
            text += &format!("Its namespace is still held until {end}.\n");
        }
        print(&text)
    }

    /// Returns what was annotated, in words.
    async fn annotate(&self, session: &Session, end: Option<Timestamp>) -> anyhow::Result<String> {
        let namespace = &session.namespace;
        let (path, target) = match &self.name {
            Some(name) => (cronjob_path(namespace, name), format!("CronJob {name}")),
            None => (
                Collection::of::<Namespace>(None).named(namespace),
                format!("namespace {namespace}"),
            ),
        };
        let patch = json!({"metadata": {"annotations": {HOLD_UNTIL: end}}});
        let call = Call::merge_patch(path, &patch).metadata_only();
        let written = session.cluster.call::<IgnoredAny>(call).await;
        written.with_context(|| format!("cannot annotate {target}"))?;
        Ok(target)
    }

    /// The changes to a namespace's CronJobs, if the hold is for all and the user may watch them.
    async fn watch(&self, session: &Session) -> Option<Changes> {
        if self.name.is_some() {
            return None;
        }
        let all = Collection::of::<CronJob>(Some(&session.namespace));
        let version = current_version(&session.cluster, all.clone(), None)
            .await
            .ok()?;
        let call = Call::watch(all, ListParams::default(), version);
        session.cluster.watch(call).await.ok()
    }

    async fn wait_for_sample(
        &self,
        session: &Session,
        end: Timestamp,
        target: &str,
    ) -> anyhow::Result<()> {
        let began = Instant::now();
        while let Some(cronjob) = self.sample(session).await
            && cronjob.status.held_until < Some(end)
            && Timestamp::now() < end
        {
            ensure!(
                began.elapsed() < PATIENCE,
                "the hold on {target} is set, but CronJob {} does not show it yet; is the controller running, and may it watch namespaces?",
                cronjob.name
            );
            sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }

    /// One of the CronJobs that the hold is for, if there is any that the user can read.
    async fn sample(&self, session: &Session) -> Option<CronJobFacts> {
        #[derive(Deserialize)]
        struct Listed {
            items: Vec<CronJobFacts>,
        }
        if let Some(name) = &self.name {
            return session.find_cronjob(name).await.ok()?;
        }
        let all = Collection::of::<CronJob>(Some(&session.namespace));
        let call = Call::list(all, ListParams::default().limit(1));
        let mut listed: Listed = session.cluster.call(call).await.ok()?;
        listed.items.pop().filter(|cronjob| !cronjob.deleting)
    }
}

/// Returns `None` if the watch ends before any CronJob shows a hold until `end`.
async fn wait_for_any(changes: Option<Changes>, end: Timestamp) -> Option<()> {
    let mut changes = changes?;
    while let Ok(Some(change)) = changes.next::<CronJobFacts>().await {
        if let WatchEvent::Modified(cronjob) = change
            && cronjob.status.held_until == Some(end)
        {
            return Some(());
        }
    }
    None
}
