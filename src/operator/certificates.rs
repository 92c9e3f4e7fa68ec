//! Chooses and starts the source of each server's certificate.

use super::flags::{CertificateFlags, MonitoringFlags};
use crate::{
    certs::{Name, Policy, Resolver, local::Local, mounted::MountedFiles, secret::SelfManaged},
    client::Cluster,
};
use anyhow::Context;
use futures::{FutureExt, future::BoxFuture};
use std::{path::PathBuf, sync::Arc};

/// The task that keeps a certificate fresh.
type Renewal = BoxFuture<'static, ()>;

impl CertificateFlags {
    pub(super) fn start(
        &self,
        resolver: Arc<Resolver>,
        cluster: Option<&Cluster>,
    ) -> anyhow::Result<Renewal> {
        if let Some(folder) = &self.webhook_cert_path {
            let files = MountedFiles {
                certificate: folder.join(&self.webhook_cert_name),
                key: folder.join(&self.webhook_cert_key),
                resolver,
            };
            let renewal = files.start().context(
                "--webhook-cert-path needs a certificate and its key (leave it out for a self-signed one)",
            )?;
            return Ok(renewal.boxed());
        }
        let mut policy = Policy {
            names: self.cert_san.iter().cloned().collect(),
            leaf_validity: self.cert_validity,
            ca_validity: self.ca_validity,
        };
        if let Some(secret) = &self.cert_secret
            && let Some(cluster) = cluster
        {
            let self_managed = SelfManaged {
                cluster: cluster.clone(),
                secret: secret.clone(),
                configurations: self.webhook_config.clone(),
                policy,
                resolver,
            };
            return Ok(self_managed.run().boxed());
        }
        policy.names.extend(Name::loopback());
        let local = Local {
            folder: self.cert_dir.clone(),
            policy,
            resolver,
        };
        let renewal = local
            .start()
            .context("--cert-dir needs a folder that this user can write to, with a valid pair of yours or no file of yours")?;
        Ok(renewal.boxed())
    }

    /// The file that a local client should trust: the CA if there is one, or else the certificate.
    pub(super) fn ca_file(&self) -> PathBuf {
        let folder = self.webhook_cert_path.as_ref().unwrap_or(&self.cert_dir);
        let ca = folder.join("ca.crt");
        if ca.exists() {
            ca
        } else {
            folder.join(&self.webhook_cert_name)
        }
    }
}

impl MonitoringFlags {
    pub(super) fn start_certificate(&self, resolver: Arc<Resolver>) -> anyhow::Result<Renewal> {
        let Some(folder) = &self.metrics_cert_path else {
            resolver.serve_self_signed()?;
            // That certificate outlasts the process, so there is nothing to renew.
            return Ok(std::future::pending().boxed());
        };
        let files = MountedFiles {
            certificate: folder.join(&self.metrics_cert_name),
            key: folder.join(&self.metrics_cert_key),
            resolver,
        };
        let renewal = files
            .start()
            .context("--metrics-cert-path needs a certificate and its key")?;
        Ok(renewal.boxed())
    }
}
