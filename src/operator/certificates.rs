//! Chooses and starts the source of each server's certificate.

use super::flags::{CertificateFlags, MonitoringFlags};
use crate::{
    certs::{Name, Policy, Resolver, local::Local, mounted::Mounted, secret::SelfManaged},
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
        let mut policy = Policy {
            names: self.cert_san.iter().cloned().collect(),
            leaf_validity: self.cert_validity,
            ca_validity: self.ca_validity,
        };
        if let Some(folder) = &self.webhook_cert_path {
            let (certificate, key) = (
                folder.join(&self.webhook_cert_name),
                folder.join(&self.webhook_cert_key),
            );
            let renewal = Mounted {
                certificate,
                key,
                resolver,
            }
            .start();
            return Ok(renewal.context("--webhook-cert-path needs a certificate and its key (leave it out for a self-signed one)")?.boxed());
        }
        if let Some((secret, cluster)) = self.cert_secret.clone().zip(cluster.cloned()) {
            let configurations = self.webhook_config.clone();
            return Ok(SelfManaged {
                cluster,
                secret,
                configurations,
                policy,
                resolver,
            }
            .run()
            .boxed());
        }
        policy.names.extend(Name::loopback());
        Ok(Local {
            folder: self.cert_dir.clone(),
            policy,
            resolver,
        }
        .start()?
        .boxed())
    }

    /// The file that a local client should trust.
    pub(super) fn ca_file(&self) -> PathBuf {
        let folder = self.webhook_cert_path.as_ref().unwrap_or(&self.cert_dir);
        Some(folder.join("ca.crt"))
            .filter(|ca| ca.exists())
            .unwrap_or_else(|| folder.join(&self.webhook_cert_name))
    }
}

impl MonitoringFlags {
    pub(super) fn start_certificate(&self, resolver: Arc<Resolver>) -> anyhow::Result<Renewal> {
        let Some(folder) = &self.metrics_cert_path else {
            return resolver
                .serve_self_signed()
                .map(|()| std::future::pending().boxed());
        };
        let (certificate, key) = (
            folder.join(&self.metrics_cert_name),
            folder.join(&self.metrics_cert_key),
        );
        let renewal = Mounted {
            certificate,
            key,
            resolver,
        }
        .start();
        Ok(renewal
            .context("--metrics-cert-path needs a certificate and its key")?
            .boxed())
    }
}
