//! What the subcommands share: kubectl's flags, and reading CronJobs from a cluster or files.

use crate::{
    client::{Call, Cluster, Collection, Kubeconfig, list},
    cronjob::{
        admit::offline::Flavour,
        api::CronJob,
        controller::{cronjob_path, facts::CronJobFacts},
    },
    manifest,
    operator::flags,
    text::quote,
};
use anyhow::Context;
use k8s_openapi::api::batch::v1 as built_in;
use serde_json::{Value, value::RawValue};
use std::path::PathBuf;

pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(work)
}

/// `NAME`, or `KIND/NAME` as kubectl prints it.
pub fn cronjob_name(text: &str) -> Result<String, &'static str> {
    let is_our_kind = |kind: &str| kind == "cwj" || kind.starts_with("cronjob");
    let name = text
        .split_once('/')
        .filter(|(kind, _)| is_our_kind(kind))
        .map_or(text, |(_, name)| name);
    crate::validation::names::dns_subdomain(name).map_or_else(|| Ok(name.to_owned()), Err)
}

#[derive(clap::Args)]
pub struct Target {
    /// The namespace; else the context's
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// The kubeconfig context
    #[arg(long)]
    context: Option<String>,

    /// The kubeconfig file; else $KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

/// A cluster, and the namespace to work in.
pub struct Session {
    pub cluster: Cluster,
    pub namespace: String,
}

impl Target {
    pub async fn connect(&self) -> anyhow::Result<Session> {
        let kubeconfig = Kubeconfig {
            path: self.kubeconfig.clone(),
            context: self.context.clone(),
        };
        let cluster = Cluster::connect("cronwarden-cli", kubeconfig)
            .await
            .context("no cluster found (see --kubeconfig and --context)")?;
        let namespace = self
            .namespace
            .clone()
            .unwrap_or_else(|| cluster.client().default_namespace().to_owned());
        Ok(Session { cluster, namespace })
    }

    /// These flags again, for a command line that we suggest.
    pub fn to_words(&self) -> Vec<String> {
        let kubeconfig = self
            .kubeconfig
            .as_ref()
            .map(|path| path.display().to_string());
        let flags = [
            ("-n", &self.namespace),
            ("--context", &self.context),
            ("--kubeconfig", &kubeconfig),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value.clone()?]))
            .flatten()
            .collect()
    }
}

impl Session {
    /// The CronJob called `name`, which must be able to start Jobs.
    pub async fn cronjob(&self, name: &str) -> anyhow::Result<CronJobFacts> {
        let cronjob: Option<CronJobFacts> = self
            .cluster
            .find(Call::get(cronjob_path(&self.namespace, name)))
            .await?;
        let cronjob = cronjob.with_context(|| {
            format!(
                "no Cronwarden CronJob {} in namespace {}; list them with `kubectl get cwj`",
                quote(name),
                self.namespace
            )
        })?;
        anyhow::ensure!(!cronjob.deleting, "CronJob {name} is being deleted");
        cronjob
            .definition
            .as_ref()
            .as_ref()
            .map_err(|fault| anyhow::anyhow!("CronJob {name} cannot be read: {fault}"))?;
        Ok(cronjob)
    }
}

#[derive(clap::Args)]
pub struct Source {
    /// YAML or JSON files, folders of them, or - for standard input; the cluster when absent
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The same as PATH; repeatable
    #[arg(short, long, value_name = "PATH")]
    filename: Vec<PathBuf>,

    /// Read every namespace of the cluster
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "paths", "filename"])]
    all_namespaces: bool,

    #[command(flatten)]
    target: Target,
}

impl Source {
    /// Maps each CronJob of these `flavours` through `visit`. `-n` fills in a namespace that a file leaves out.
    pub fn read<T: Send>(
        &self,
        flavours: &[Flavour],
        visit: impl Fn(Flavour, Value) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let paths = [&self.paths[..], &self.filename].concat();
        if paths.is_empty() {
            return block_on(self.read_cluster(flavours, visit));
        }
        let results = manifest::read(&paths, |mut manifest| {
            let flavour =
                Flavour::of(&manifest.object).filter(|flavour| flavours.contains(flavour))?;
            if let Some((metadata, namespace)) = manifest.object["metadata"]
                .as_object_mut()
                .zip(self.target.namespace.as_deref())
            {
                metadata.entry("namespace").or_insert(namespace.into());
            }
            Some(visit(flavour, manifest.object))
        });
        Ok(results
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?)
    }

    async fn read_cluster<T: Send>(
        &self,
        flavours: &[Flavour],
        visit: impl Fn(Flavour, Value) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        use rayon::prelude::*;
        let session = self.target.connect().await?;
        let namespace = (!self.all_namespaces).then_some(session.namespace.as_str());
        let mut all = Vec::new();
        for &flavour in flavours {
            let collection = match flavour {
                Flavour::Ours => Collection::of::<CronJob>(namespace),
                Flavour::BuiltIn => Collection::of::<built_in::CronJob>(namespace),
            };
            let items = match list::<Box<RawValue>>(&session.cluster, &collection).await {
                // Our CRD need not be installed.
                Err(error) if error.code() == Some(404) => continue,
                result => result
                    .with_context(|| format!("cannot list {} CronJobs", flavour.api_version()))?,
            };
            let visited = items
                .into_par_iter()
                .map(|raw| serde_json::from_str(raw.get()).map(|object| visit(flavour, object)));
            all.extend(visited.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(all)
    }
}
