//! Certificates of our own in a Secret that every replica shares.
//!
//! Any replica may take the next step; the Secret's version lets only one of them win. A pass
//! reads the webhook configurations before the Secret and writes each only at the version that it
//! read, so an older bundle never replaces a newer one.

use super::{
    Policy, Resolver, Role,
    inject::Configuration,
    pem::Certificate,
    resolver::Failures,
    rotation::{Situation, Step},
    state::{FILE_NAMES, Files, State},
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, backoff},
    controller::{owned::Object, watch::watch_named},
};
use anyhow::Context;
use futures::{FutureExt, StreamExt, stream};
use jiff::Timestamp;
use k8s_openapi::{
    ByteString,
    api::{
        admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration},
        core::v1::Secret,
    },
};
use kube::runtime::watcher::Event;
use serde::de::IgnoredAny;
use std::{str::FromStr, sync::Arc, time::Duration};

const LONGEST_SLEEP: Duration = Duration::from_secs(60);
const LONGEST_RETRY: Duration = Duration::from_secs(1);

/// A Secret's namespace and name.
#[derive(Debug, Clone)]
pub struct SecretName {
    namespace: String,
    name: String,
}

impl FromStr for SecretName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] if !namespace.is_empty() && !name.is_empty() => Ok(Self {
                namespace: namespace.into(),
                name: name.into(),
            }),
            _ => Err("write NAMESPACE/NAME"),
        }
    }
}

pub struct SelfManaged {
    pub cluster: Cluster,
    pub secret: SecretName,
    pub configurations: Vec<String>,
    pub policy: Policy,
    pub resolver: Arc<Resolver>,
}

/// What this replica remembers between passes.
#[derive(Default)]
struct Replica {
    /// The leaf that it serves, and that leaf's CA.
    serving: Option<(Certificate, Certificate)>,
    /// When it first saw each CA of the current bundle published.
    published: Vec<(Certificate, Timestamp)>,
}

impl SelfManaged {
    /// Keeps the Secret, the bundles and the served certificate right, for ever.
    pub async fn run(self) {
        let SecretName { namespace, name } = &self.secret;
        let configurations = self.configurations.iter().flat_map(|name| {
            [
                watch_named::<Object, MutatingWebhookConfiguration>(&self.cluster, None, name)
                    .boxed(),
                watch_named::<Object, ValidatingWebhookConfiguration>(&self.cluster, None, name)
                    .boxed(),
            ]
        });
        let mut changes = stream::select_all(configurations);
        changes.push(watch_named::<Object, Secret>(&self.cluster, Some(namespace), name).boxed());
        let mut changes = changes.filter(|event| std::future::ready(!matches!(event, Event::Init)));
        let (mut replica, mut failures) = (Replica::default(), Failures::default());
        loop {
            let due = match self.pass(&mut replica).await {
                // Another replica got there first.
                Err(error) if error.downcast_ref().is_some_and(ApiError::is_conflict) => None,
                result => failures.note(result),
            };
            let sleep = match due {
                Some(due) => due
                    .duration_since(Timestamp::now())
                    .try_into()
                    .unwrap_or_default(),
                None => backoff(failures.0, LONGEST_RETRY),
            };
            tokio::time::timeout(sleep.min(LONGEST_SLEEP), changes.next())
                .await
                .ok();
            while changes.next().now_or_never().flatten().is_some() {}
        }
    }

    /// Publishes the stored state and takes one step if it is due. Returns when to look again.
    async fn pass(&self, replica: &mut Replica) -> anyhow::Result<Timestamp> {
        let configurations = Configuration::read_all(&self.cluster, &self.configurations).await;
        let secrets = Collection::of::<Secret>(Some(&self.secret.namespace));
        let secret: Option<Secret> = self
            .cluster
            .find(Call::get(secrets.named(&self.secret.name)))
            .await
            .context("cannot read the certificate Secret")?;
        let data = secret
            .iter()
            .flat_map(|secret| secret.data.clone().unwrap_or_default());
        let state = State::read(&data.map(|(name, bytes)| (name, bytes.0)).collect());

        let mut trusted: Vec<_> = configurations
            .iter()
            .flatten()
            .flat_map(Configuration::trusted)
            .collect();
        trusted.extend(replica.serving.as_ref().map(|(_, ca)| ca.clone()));
        let publication = self.publish(configurations, state.as_ref()).await;
        let now = Timestamp::now();
        let situation = Situation {
            now,
            published: publication.is_ok(),
            starting: replica.serving.is_none(),
        };
        // Better unready than serving a leaf that callers would reject.
        let may_serve = situation.published
            || !situation.starting
            || state
                .as_ref()
                .is_some_and(|state| trusted.contains(&state.signer.certificate));
        match (self.policy.next_step(state.as_ref(), situation), state) {
            (Step::Wait(due), Some(state)) => {
                let switch_at = may_serve
                    .then(|| self.adopt(replica, &state, situation))
                    .flatten();
                publication.context("cannot publish the CA bundle")?;
                Ok(switch_at.map_or(due, |switch_at| switch_at.min(due)))
            }
            (step, state) => {
                let next = self.policy.take(&step, state, trusted, now)?;
                self.store(secrets, secret, next.files())
                    .await
                    .context("cannot write the certificate Secret")?;
                tracing::info!(secret = self.secret.name, "{}", step.describe());
                // Serving at once ends `starting`, so a rollout's other replicas can add their names.
                if may_serve && matches!(step, Step::IssueLeaf(_)) {
                    self.adopt(replica, &next, situation);
                }
                Ok(now)
            }
        }
    }

    async fn publish(
        &self,
        configurations: Vec<Result<Configuration, ApiError>>,
        state: Option<&State>,
    ) -> Result<(), ApiError> {
        let Some(bundle) = state.map(State::bundle_pem) else {
            return Ok(());
        };
        let mut outcome = Ok(());
        for configuration in configurations {
            let published = async { configuration?.publish(&self.cluster, &bundle).await };
            outcome = outcome.and(published.await);
        }
        outcome
    }

    /// Serves the stored leaf once that cannot fail a request, or returns when that will be.
    fn adopt(
        &self,
        replica: &mut Replica,
        state: &State,
        situation: Situation,
    ) -> Option<Timestamp> {
        let (leaf, signer) = (state.leaf.as_ref()?, &state.signer.certificate);
        let since = |ca: &Certificate| {
            replica
                .published
                .iter()
                .find(|(seen, _)| seen == ca)
                .map(|(_, since)| *since)
        };
        let published = state.bundle().filter_map(|ca| {
            Some((
                ca.clone(),
                since(ca).or(situation.published.then_some(situation.now))?,
            ))
        });
        let published: Vec<_> = published.collect();
        let signer_since = published
            .iter()
            .find(|(ca, _)| ca == signer)
            .map(|(_, since)| *since);
        replica.published = published;

        let delay = self.policy.trust_delay();
        let still_trusted = replica
            .serving
            .as_ref()
            .filter(|(_, ca)| ca != signer && state.bundle().any(|trusted| trusted == ca));
        if let Some((old_leaf, _)) = still_trusted {
            let trusted_at = signer_since.and_then(|since| since.checked_add(delay).ok());
            let last_moment = old_leaf
                .not_after
                .checked_sub(delay / 2)
                .unwrap_or(situation.now);
            let switch_at = trusted_at.map_or(last_moment, |at| at.min(last_moment));
            if situation.now < switch_at {
                return Some(switch_at);
            }
        }
        Role::Ca.expires(signer.not_after);
        self.resolver.serve(leaf);
        replica.serving = Some((leaf.certificate.clone(), signer.clone()));
        None
    }

    /// Keeps an existing Secret's type, metadata and other keys.
    async fn store(
        &self,
        secrets: Collection,
        existing: Option<Secret>,
        files: Files,
    ) -> Result<(), ApiError> {
        let exists = existing.is_some();
        let mut secret = existing.unwrap_or_else(|| Secret {
            type_: Some("kubernetes.io/tls".into()),
            ..Secret::default()
        });
        secret.metadata.name = Some(self.secret.name.clone());
        let data = secret.data.get_or_insert_default();
        data.retain(|name, _| !FILE_NAMES.contains(&name.as_str()));
        data.extend(
            files
                .into_iter()
                .map(|(name, bytes)| (name, ByteString(bytes))),
        );
        let secret = serde_json::json!(secret);
        let call = if exists {
            Call::replace(secrets.named(&self.secret.name), &secret)
        } else {
            Call::create(secrets, &secret)
        };
        self.cluster.call::<IgnoredAny>(call).await.map(drop)
    }
}
