//! Finding the cluster.

use anyhow::{Context, anyhow};
use kube::{Config, config::KubeConfigOptions};
use std::path::PathBuf;

/// Where to find the cluster, as kubectl would.
#[derive(Debug, Default)]
pub struct Kubeconfig {
    pub path: Option<PathBuf>,
    pub context: Option<String>,
}

impl Kubeconfig {
    pub(super) async fn load(self) -> anyhow::Result<Config> {
        let options = KubeConfigOptions {
            context: self.context,
            ..Default::default()
        };
        if let Some(path) = self.path {
            let file = kube::config::Kubeconfig::read_from(&path).map_err(|error| {
                anyhow!(
                    "cannot use {}: {}",
                    path.display(),
                    anyhow::Error::new(error).root_cause()
                )
            })?;
            return Ok(Config::from_custom_kubeconfig(file, &options).await?);
        }
        match Config::from_kubeconfig(&options).await {
            Ok(config) => Ok(config),
            Err(error) => Config::incluster()
                .ok()
                .with_context(|| format!("not in a pod, and {error}")),
        }
    }
}
