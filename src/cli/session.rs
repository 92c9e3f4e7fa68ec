//! kubectl's flags, and the connection to the cluster that they name.

use super::{arguments, stored::Calendars};
use crate::{
    client::{ApiError, Call, Cluster, Kubeconfig},
    cronjob::api::CalendarName,
    cronjob::controller::{
        calendar_path, cronjob_path,
        facts::{CalendarFacts, CronJobFacts, JobFacts},
        job_path,
    },
    operator::flags,
    text::quote,
};
use anyhow::{Context, bail, ensure};
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

const MANAGER: &str = "cronwarden-cli";
/// An API server that is starting may refuse for a moment what it will then allow.
const LONGEST_DENIAL: Duration = Duration::from_secs(15);

/// Runs a subcommand's calls to the cluster on the current thread.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(work)
}

#[derive(Clone, clap::Args)]
pub struct KubectlFlags {
    /// The namespace; else the context's
    #[arg(short, long, value_parser = flags::namespace)]
    pub namespace: Option<String>,

    /// The kubeconfig context
    #[arg(long)]
    context: Option<String>,

    /// The kubeconfig file; else $KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The user to impersonate
    #[arg(long = "as", value_name = "USER", value_parser = arguments::subject)]
    as_user: Option<String>,

    /// A group to impersonate; repeatable
    #[arg(long, value_name = "GROUP", requires = "as_user", value_parser = arguments::subject)]
    as_group: Vec<String>,
}

/// A cluster, and the namespace to work in.
pub struct Session {
    pub cluster: Cluster,
    pub namespace: String,
}

impl KubectlFlags {
    pub async fn connect(&self) -> anyhow::Result<Session> {
        self.session(Cluster::connect(MANAGER, self.to_kubeconfig()).await)
    }

    pub async fn connect_for_streams(&self) -> anyhow::Result<Session> {
        self.session(Cluster::connect_for_streams(MANAGER, self.to_kubeconfig()).await)
    }

    fn to_kubeconfig(&self) -> Kubeconfig {
        Kubeconfig {
            path: self.kubeconfig.clone(),
            context: self.context.clone(),
            as_user: self.as_user.clone(),
            as_groups: self.as_group.clone(),
        }
    }

    fn session(&self, connected: anyhow::Result<Cluster>) -> anyhow::Result<Session> {
        let cluster =
            connected.context("cannot connect to a cluster (see --kubeconfig and --context)")?;
        let namespace = match &self.namespace {
            Some(namespace) => namespace.clone(),
            None => cluster.client().default_namespace().to_owned(),
        };
        Ok(Session { cluster, namespace })
    }

    /// These flags again, for a command line that we suggest.
    pub fn to_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(namespace) = &self.namespace {
            words.extend(["-n".to_owned(), namespace.clone()]);
        }
        if let Some(context) = &self.context {
            words.extend(["--context".to_owned(), context.clone()]);
        }
        if let Some(path) = &self.kubeconfig {
            words.extend(["--kubeconfig".to_owned(), path.display().to_string()]);
        }
        if let Some(user) = &self.as_user {
            words.push(format!("--as={user}"));
        }
        for group in &self.as_group {
            words.push(format!("--as-group={group}"));
        }
        words
    }
}

impl Session {
    pub async fn find_cronjob(&self, name: &str) -> Result<Option<CronJobFacts>, ApiError> {
        let path = cronjob_path(&self.namespace, name);
        self.cluster.find(Call::get(path)).await
    }

    pub async fn find_job(&self, name: &str) -> Result<Option<JobFacts>, ApiError> {
        let path = job_path(&self.namespace, name);
        self.cluster.find(Call::get(path)).await
    }

    /// Those of the Calendars with these `names` that exist.
    pub async fn calendars(&self, names: &[CalendarName]) -> anyhow::Result<Calendars> {
        let mut calendars = Calendars::new();
        for name in names {
            let found = self
                .cluster
                .find::<CalendarFacts>(Call::get(calendar_path(name)))
                .await;
            if let Some(found) = found.with_context(|| format!("cannot read Calendar {name}"))? {
                calendars.insert(name.clone(), found.calendar);
            }
        }
        Ok(calendars)
    }

    /// The CronJob called `name`, which must be able to start Jobs.
    pub async fn cronjob(&self, name: &str) -> anyhow::Result<CronJobFacts> {
        let Some(cronjob) = self.find_cronjob(name).await? else {
            bail!(
                "no Cronwarden CronJob {} in namespace {}; list them with `kubectl get cwj`",
                quote(name),
                self.namespace
            );
        };
        ensure!(!cronjob.deleting, "CronJob {name} is being deleted");
        if let Err(fault) = cronjob.definition.as_ref() {
            bail!("CronJob {name} cannot be read: {fault}");
        }
        Ok(cronjob)
    }
}

/// Decides which failed reads a command that waits should sit out.
#[derive(Default)]
pub struct ReadFailures {
    denied_since: Option<Instant>,
}

impl ReadFailures {
    /// `None` for a failure that may pass. A denial that lasts, as of an expired token or in a
    /// deleted namespace, is an error.
    pub fn tolerate<T>(&mut self, read: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
        match read {
            Err(error) if matches!(error.code(), Some(401 | 403)) => {
                let since = self.denied_since.get_or_insert_with(Instant::now);
                if since.elapsed() >= LONGEST_DENIAL {
                    return Err(error);
                }
                Ok(None)
            }
            read => {
                self.denied_since = None;
                Ok(read.ok())
            }
        }
    }
}
