//! Reads and sets `caBundle` in webhook configurations, and touches nothing else.

use super::pem::Certificate;
use crate::{
    client::{ApiError, Call, Cluster, Collection, ObjectPath},
    controller::{Cached, owned::Object},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use serde::de::IgnoredAny;

/// A webhook configuration as it was read.
pub struct Configuration {
    path: ObjectPath,
    object: Object,
}

impl Configuration {
    /// The mutating and validating configurations with these names that exist.
    pub async fn read_all(cluster: &Cluster, names: &[String]) -> Vec<Result<Self, ApiError>> {
        let collections = [
            Collection::of::<MutatingWebhookConfiguration>(None),
            Collection::of::<ValidatingWebhookConfiguration>(None),
        ];
        let paths = collections
            .iter()
            .flat_map(|all| names.iter().map(|name| all.named(name)));
        let reads: Vec<_> = paths.map(|path| Self::read(cluster, path)).collect();
        futures::future::join_all(reads)
            .await
            .into_iter()
            .filter_map(Result::transpose)
            .collect()
    }

    async fn read(cluster: &Cluster, path: ObjectPath) -> Result<Option<Self>, ApiError> {
        Ok(cluster
            .find(Call::get(path.clone()))
            .await?
            .map(|object| Self { path, object }))
    }

    /// Each webhook's bundle, in base64.
    fn bundles(&self) -> impl Iterator<Item = &str> {
        let webhooks = self.object.json()["webhooks"]
            .as_array()
            .into_iter()
            .flatten();
        webhooks.map(|webhook| {
            webhook["clientConfig"]["caBundle"]
                .as_str()
                .unwrap_or_default()
        })
    }

    /// The CAs that it trusts.
    pub fn trusted(&self) -> impl Iterator<Item = Certificate> {
        let bundles = self
            .bundles()
            .filter_map(|bundle| BASE64_STANDARD.decode(bundle).ok());
        bundles.flat_map(|pem| Certificate::parse_all(&pem).unwrap_or_default())
    }

    /// Gives every webhook `bundle_pem`. Fails if the configuration has changed since it was read.
    pub async fn publish(&self, cluster: &Cluster, bundle_pem: &str) -> Result<(), ApiError> {
        let wanted = BASE64_STANDARD.encode(bundle_pem);
        let stale = self
            .bundles()
            .enumerate()
            .filter(|(_, bundle)| *bundle != wanted);
        let fields: Vec<_> = stale
            .map(|(index, _)| {
                (
                    json_patch::jsonptr::PointerBuf::from_tokens([
                        "webhooks",
                        &index.to_string(),
                        "clientConfig",
                        "caBundle",
                    ]),
                    wanted.clone().into(),
                )
            })
            .collect();
        if !fields.is_empty() {
            cluster
                .call::<IgnoredAny>(Call::set(self.path.clone(), self.object.version(), fields))
                .await?;
            tracing::info!(
                kind = self.object.kind(),
                name = self.object.name(),
                "published the CA bundle"
            );
        }
        Ok(())
    }
}
