//! Reads and sets `caBundle` in webhook configurations, and touches nothing else.

use super::{pem::Certificate, repairs::Repairs};
use crate::{
    client::{ApiError, Call, Cluster, Collection, ObjectPath},
    controller::{Cached, owned::Object},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use json_patch::jsonptr::PointerBuf;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use std::time::Instant;

/// A webhook configuration as it was read.
pub struct Configuration {
    path: ObjectPath,
    object: Object,
}

/// Whether every webhook of every configuration has a CA for which `vouches` is true. A
/// configuration that could not be read may lack it.
pub fn all_trust(
    configurations: &[Result<Configuration, ApiError>],
    vouches: impl Fn(&Certificate) -> bool,
) -> bool {
    configurations
        .iter()
        .all(|configuration| match configuration {
            Ok(configuration) => configuration.trusted().all(|cas| cas.iter().any(&vouches)),
            Err(_) => false,
        })
}

impl Configuration {
    /// The mutating and validating configurations with these names that exist.
    pub async fn read_all(cluster: &Cluster, names: &[String]) -> Vec<Result<Self, ApiError>> {
        let collections = [
            Collection::of::<MutatingWebhookConfiguration>(None),
            Collection::of::<ValidatingWebhookConfiguration>(None),
        ];
        let mut reads = Vec::new();
        for collection in &collections {
            for name in names {
                reads.push(Self::read(cluster, collection.named(name)));
            }
        }
        let results = futures::future::join_all(reads).await;
        results.into_iter().filter_map(Result::transpose).collect()
    }

    async fn read(cluster: &Cluster, path: ObjectPath) -> Result<Option<Self>, ApiError> {
        let object = cluster.find(Call::get(path.clone())).await?;
        Ok(object.map(|object| Self { path, object }))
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

    /// The CAs that each of its webhooks trusts.
    pub fn trusted(&self) -> impl Iterator<Item = Vec<Certificate>> {
        self.bundles().map(|bundle| {
            let pem = BASE64_STANDARD.decode(bundle).unwrap_or_default();
            Certificate::parse_all(&pem).unwrap_or_default()
        })
    }

    /// Gives every webhook `bundle_pem`. Fails if the configuration has changed since it was read,
    /// or is being fought over.
    pub async fn publish(
        &self,
        cluster: &Cluster,
        bundle_pem: &str,
        repairs: &mut Repairs,
    ) -> anyhow::Result<()> {
        let wanted = BASE64_STANDARD.encode(bundle_pem);
        let mut fields = Vec::new();
        for (index, bundle) in self.bundles().enumerate() {
            if bundle != wanted {
                let index = index.to_string();
                let field =
                    PointerBuf::from_tokens(["webhooks", &index, "clientConfig", "caBundle"]);
                fields.push((field, wanted.clone().into()));
            }
        }
        if fields.is_empty() {
            return Ok(());
        }
        let uid = self.object.uid();
        // A bundle with no CA in it serves nobody, so it is no rival's and is always mended.
        let holds_a_ca = self.trusted().any(|cas| !cas.is_empty());
        if holds_a_ca && repairs.must_wait(uid, bundle_pem, Instant::now()) {
            anyhow::bail!(
                "the {} {} is fought over, so its repair is put off",
                self.object.kind(),
                self.object.name()
            );
        }
        let call = Call::set(self.path.clone(), self.object.version(), fields);
        cluster.send(call).await?;
        repairs.record(uid, bundle_pem, Instant::now());
        tracing::info!(
            kind = self.object.kind(),
            name = self.object.name(),
            "published the CA bundle"
        );
        // The side that always has the last word never waits, so the warning goes with the write.
        if holds_a_ca && repairs.is_contested(uid) {
            tracing::warn!(
                kind = self.object.kind(),
                name = self.object.name(),
                "something else keeps overwriting caBundle, so repairs are slowed; \
                 give each install its own --webhook-config, and let no CA injector write to it"
            );
        }
        Ok(())
    }
}
