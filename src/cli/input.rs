//! Reads many CronJobs, from files or else from the cluster.

use super::session::{KubectlFlags, block_on};
use crate::{
    client::{Collection, list},
    cronjob::{admit::offline::Flavour, api::CronJob},
    manifest,
};
use anyhow::Context;
use k8s_openapi::api::batch::v1 as built_in;
use rayon::prelude::*;
use serde_json::{Value, value::RawValue};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InputFlags {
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
    kubectl: KubectlFlags,
}

impl InputFlags {
    /// Maps each CronJob of these `flavours` through `visit`, on several threads.
    pub fn read<T: Send>(
        &self,
        flavours: &[Flavour],
        visit: impl Fn(Flavour, Value) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let paths = [self.paths.as_slice(), self.filename.as_slice()].concat();
        if paths.is_empty() {
            block_on(self.read_cluster(flavours, visit))
        } else {
            self.read_files(&paths, flavours, visit)
        }
    }

    fn read_files<T: Send>(
        &self,
        paths: &[PathBuf],
        flavours: &[Flavour],
        visit: impl Fn(Flavour, Value) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let results = manifest::read(paths, |mut manifest| {
            let flavour = Flavour::of(&manifest.object)?;
            if !flavours.contains(&flavour) {
                return None;
            }
            // As with kubectl, `-n` fills in a namespace that a file leaves out.
            if let Some(metadata) = manifest.object["metadata"].as_object_mut()
                && let Some(namespace) = self.kubectl.namespace.as_deref()
            {
                metadata.entry("namespace").or_insert(namespace.into());
            }
            Some(visit(flavour, manifest.object))
        });
        let mut all = Vec::new();
        for result in results {
            if let Some(visited) = result? {
                all.push(visited);
            }
        }
        Ok(all)
    }

    async fn read_cluster<T: Send>(
        &self,
        flavours: &[Flavour],
        visit: impl Fn(Flavour, Value) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let session = self.kubectl.connect().await?;
        let namespace = if self.all_namespaces {
            None
        } else {
            Some(session.namespace.as_str())
        };
        let mut all = Vec::new();
        for &flavour in flavours {
            let collection = match flavour {
                Flavour::Ours => Collection::of::<CronJob>(namespace),
                Flavour::BuiltIn => Collection::of::<built_in::CronJob>(namespace),
            };
            let items = match list::<Box<RawValue>>(&session.cluster, &collection).await {
                // Our CRD need not be installed, and then there is no CronJob of ours.
                Err(error) if error.code() == Some(404) => continue,
                result => result
                    .with_context(|| format!("cannot list {} CronJobs", flavour.api_version()))?,
            };
            let visited: Vec<T> = items
                .into_par_iter()
                .map(|raw| Ok(visit(flavour, serde_json::from_str(raw.get())?)))
                .collect::<serde_json::Result<_>>()?;
            all.extend(visited);
        }
        Ok(all)
    }
}
