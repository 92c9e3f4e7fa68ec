//! Certificates of our own in a Secret that every replica shares.
//!
//! Any replica may take the next step; the Secret's version lets only one of them win. A pass
//! reads the webhook configurations before the Secret and writes each only at the version that it
//! read, so an older bundle never replaces a newer one.

use super::{
    Policy, Resolver, Role,
    inject::{Configuration, all_trust},
    ownership::{self, Foreign, Storage},
    pem::Certificate,
    repairs::Repairs,
    resolver::Failures,
    rotation::{RotationStep, Situation, time_until},
    state::{FILE_NAMES, Files, LEAF, State},
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, backoff},
    controller::{owned::Object, watch::watch_named},
};
use anyhow::Context;
use futures::{FutureExt, Stream, StreamExt, stream::SelectAll};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    ByteString,
    api::{
        admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration},
        core::v1::Secret,
    },
};
use kube::runtime::watcher::Event;
use std::{
    str::FromStr,
    sync::Arc,
    time::{Duration, Instant},
};

const LONGEST_SLEEP: Duration = Duration::from_secs(60);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
/// Replicas whose clocks are months apart each find the other's certificates invalid. This pause
/// keeps them from rewriting the Secret as fast as they can.
const PREMATURE_PAUSE: Duration = Duration::from_secs(30);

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
    serving: Option<Serving>,
    /// When it first saw each CA of the current bundle published.
    published: Vec<(Certificate, Timestamp)>,
    /// When it last replaced a certificate that was not yet valid.
    replaced_premature: Option<Instant>,
    /// The foreign file that it has logged.
    reported: Option<Foreign>,
    repairs: Repairs,
}

/// The leaf that a replica serves, and the CA that signed it.
struct Serving {
    leaf: Certificate,
    ca: Certificate,
}

impl Replica {
    /// If the Secret is lost, a new start must keep these CAs, as their leaves are still served.
    fn trusted_cas(&self, configurations: &[Result<Configuration, ApiError>]) -> Vec<Certificate> {
        let mut trusted = Vec::new();
        for configuration in configurations.iter().flatten() {
            trusted.extend(configuration.trusted().flatten());
        }
        if let Some(serving) = &self.serving {
            trusted.push(serving.ca.clone());
        }
        trusted
    }

    /// Fails during the [`PREMATURE_PAUSE`].
    fn check_pause(&self) -> anyhow::Result<()> {
        if let Some(last) = self.replaced_premature
            && last.elapsed() < PREMATURE_PAUSE
        {
            anyhow::bail!(
                "the Secret again holds a certificate that is not yet valid; check the replicas' clocks"
            );
        }
        Ok(())
    }

    fn published_since(&self, ca: &Certificate) -> Option<Timestamp> {
        let (_, since) = self.published.iter().find(|(seen, _)| seen == ca)?;
        Some(*since)
    }

    /// Notes the CAs that are newly published, and forgets those that have left the bundle.
    fn note_publication(&mut self, state: &State, situation: Situation) {
        let mut published = Vec::new();
        for ca in state.bundle() {
            if let Some(since) = self.published_since(ca) {
                published.push((ca.clone(), since));
            } else if situation.published {
                published.push((ca.clone(), situation.now));
            }
        }
        self.published = published;
    }

    /// Until when the leaf being served is safer than the stored one. `None` if it is not at all.
    fn keep_leaf_until(&self, state: &State, trust_delay: SignedDuration) -> Option<Timestamp> {
        let serving = self.serving.as_ref()?;
        let signer = &state.signer.certificate;
        // A leaf from the same CA needs no new trust, and one whose CA has left the bundle has
        // none to lose.
        if serving.ca == *signer || !state.bundle().any(|ca| *ca == serving.ca) {
            return None;
        }
        // API servers need a while to load the new CA, but the old leaf must not expire meanwhile.
        let last_moment = serving.leaf.not_after.checked_sub(trust_delay / 2).ok()?;
        if let Some(since) = self.published_since(signer)
            && let Ok(trusted_at) = since.checked_add(trust_delay)
        {
            return Some(trusted_at.min(last_moment));
        }
        Some(last_moment)
    }
}

impl SelfManaged {
    /// Keeps the Secret, the bundles and the served certificate right, for ever.
    pub async fn run(self) {
        let mut changes = self.changes();
        let mut replica = Replica::default();
        let mut failures = Failures::default();
        loop {
            let sleep = match self.pass(&mut replica).await {
                Ok(due) => {
                    failures.reset();
                    time_until(due)
                }
                Err(error) => {
                    // A conflict means that another replica got there first, which is no failure.
                    if !error.downcast_ref().is_some_and(ApiError::is_conflict) {
                        failures.record(&error);
                    }
                    backoff(failures.in_a_row, LONGEST_RETRY)
                }
            };
            tokio::select! {
                () = tokio::time::sleep(sleep.min(LONGEST_SLEEP)) => {}
                _ = changes.next() => {}
            }
            // A pass reads everything afresh, so one pass answers all the changes that are waiting.
            while let Some(Some(_)) = changes.next().now_or_never() {}
        }
    }

    /// Yields whenever the Secret or a webhook configuration may have changed.
    fn changes(&self) -> impl Stream<Item = Event<Object>> + Send + Unpin {
        let cluster = &self.cluster;
        let mut watches = SelectAll::new();
        for name in &self.configurations {
            watches.push(
                watch_named::<Object, MutatingWebhookConfiguration>(cluster, None, name).boxed(),
            );
            watches.push(
                watch_named::<Object, ValidatingWebhookConfiguration>(cluster, None, name).boxed(),
            );
        }
        let SecretName { namespace, name } = &self.secret;
        watches.push(watch_named::<Object, Secret>(cluster, Some(namespace), name).boxed());
        // `Init` says only that a watch is about to list, not that anything has changed.
        watches.filter(|event| std::future::ready(!matches!(event, Event::Init)))
    }

    /// Publishes the stored state and takes one step if it is due. Returns when to look again.
    async fn pass(&self, replica: &mut Replica) -> anyhow::Result<Timestamp> {
        // The configurations are read first; the top of this file says why.
        let configurations = Configuration::read_all(&self.cluster, &self.configurations).await;
        let secret = self.read().await?;
        let files = stored_files(secret.as_ref());

        let trusted = replica.trusted_cas(&configurations);
        let storage = Storage::Secret {
            published: &trusted,
        };
        let copies = match ownership::claim(&files, storage) {
            Ok(copies) => copies,
            Err(foreign) => {
                let served = self.serve_foreign(replica, foreign, &files, &configurations);
                return served.with_context(|| {
                    let name = &self.secret.name;
                    format!("cannot use the Secret {name} (delete it, or change --cert-secret)")
                });
            }
        };
        replica.reported = None;
        let state = State::read(&files);
        let signer_is_trusted = state
            .as_ref()
            .is_some_and(|state| all_trust(&configurations, |ca| *ca == state.signer.certificate));
        // A failure to publish is reported only further down, as it must not hold up a renewal.
        let publication = match &state {
            Some(state) => {
                self.publish(configurations, state, &mut replica.repairs)
                    .await
            }
            None => Ok(()),
        };
        let now = Timestamp::now();
        let situation = Situation {
            now,
            published: publication.is_ok(),
            starting: replica.serving.is_none(),
        };
        // A replica that serves becomes ready and is sent requests. So one that is starting stays
        // unready until callers would accept its leaf.
        let may_serve = !situation.starting || situation.published || signer_is_trusted;

        let step = self.policy.next_step(state.as_ref(), situation);
        if let RotationStep::Wait(mut due) = step
            && let Some(state) = &state
        {
            if may_serve {
                let put_off_until = self.adopt(replica, state, situation);
                if let Some(switch_at) = put_off_until {
                    due = due.min(switch_at);
                }
            }
            publication.context("cannot publish the CA bundle")?;
            return Ok(due);
        }

        let premature = state.as_ref().is_some_and(|state| state.is_premature(now));
        if premature {
            replica.check_pause()?;
        }
        let next = self.policy.take(&step, state, trusted, now)?;
        self.store(secret, next.files(), copies)
            .await
            .context("cannot write the certificate Secret")?;
        if premature && !next.is_premature(now) {
            replica.replaced_premature = Some(Instant::now());
        }
        tracing::info!(secret = self.secret.name, "{}", step.describe());
        // Serving at once ends `starting`, so a rollout's other replicas can add their names.
        if may_serve && matches!(step, RotationStep::IssueLeaf(_)) {
            self.adopt(replica, &next, situation);
        }
        // The new state has yet to be published, so the next pass follows at once.
        Ok(now)
    }

    /// Serves somebody else's pair if callers accept it, and writes nothing. Returns when it ends.
    fn serve_foreign(
        &self,
        replica: &mut Replica,
        foreign: Foreign,
        files: &Files,
        configurations: &[Result<Configuration, ApiError>],
    ) -> anyhow::Result<Timestamp> {
        let pair = foreign.usable_pair(files, Timestamp::now())?;
        let chain = ownership::certificates(files, LEAF);
        anyhow::ensure!(
            all_trust(configurations, |ca| chain
                .iter()
                .any(|link| link == ca || link.is_signed_by(ca))),
            "{foreign}, and the CA of {LEAF} is not in the caBundle of every webhook"
        );
        if replica.reported != Some(foreign) {
            tracing::warn!(secret = self.secret.name, "{foreign}");
            replica.reported = Some(foreign);
        }
        self.resolver.serve(&pair);
        // The leaf that `serving` spoke of is no longer the one in use.
        replica.serving = None;
        Ok(pair.certificate.not_after)
    }

    /// Tries every configuration, even after one has failed, and returns the first failure.
    async fn publish(
        &self,
        configurations: Vec<Result<Configuration, ApiError>>,
        state: &State,
        repairs: &mut Repairs,
    ) -> anyhow::Result<()> {
        let bundle = state.bundle_pem();
        let mut outcomes = Vec::new();
        for configuration in configurations {
            outcomes.push(match configuration {
                Ok(configuration) => configuration.publish(&self.cluster, &bundle, repairs).await,
                Err(unread) => Err(unread.into()),
            });
        }
        outcomes.into_iter().collect()
    }

    /// Serves the stored leaf once that cannot fail a request, or returns when that will be.
    fn adopt(
        &self,
        replica: &mut Replica,
        state: &State,
        situation: Situation,
    ) -> Option<Timestamp> {
        let leaf = state.leaf.as_ref()?;
        replica.note_publication(state, situation);
        if let Some(switch_at) = replica.keep_leaf_until(state, self.policy.trust_delay())
            && situation.now < switch_at
        {
            return Some(switch_at);
        }
        let ca = state.signer.certificate.clone();
        Role::Ca.report_expiry(ca.not_after);
        self.resolver.serve(leaf);
        replica.serving = Some(Serving {
            leaf: leaf.certificate.clone(),
            ca,
        });
        None
    }

    fn secrets(&self) -> Collection {
        Collection::of::<Secret>(Some(&self.secret.namespace))
    }

    async fn read(&self) -> anyhow::Result<Option<Secret>> {
        let call = Call::get(self.secrets().named(&self.secret.name));
        self.cluster
            .find(call)
            .await
            .context("cannot read the certificate Secret")
    }

    /// Keeps an existing Secret's type, metadata and other keys.
    async fn store(
        &self,
        existing: Option<Secret>,
        files: Files,
        copies: Files,
    ) -> Result<(), ApiError> {
        let exists = existing.is_some();
        let mut secret = existing.unwrap_or_else(|| Secret {
            type_: Some("kubernetes.io/tls".into()),
            ..Secret::default()
        });
        secret.metadata.name = Some(self.secret.name.clone());
        let data = secret.data.get_or_insert_default();
        data.retain(|name, _| !FILE_NAMES.contains(&name.as_str()));
        for (name, bytes) in files.into_iter().chain(copies.clone()) {
            data.insert(name, ByteString(bytes));
        }
        let secret = serde_json::json!(secret);
        // Either call ends in a conflict if another replica has written since we read.
        let call = if exists {
            Call::replace(self.secrets().named(&self.secret.name), &secret)
        } else {
            Call::create(self.secrets(), &secret)
        };
        self.cluster.send(call).await?;
        for copy in copies.keys() {
            tracing::warn!(
                secret = self.secret.name,
                copy,
                "kept a copy of a damaged or unknown file"
            );
        }
        Ok(())
    }
}

fn stored_files(secret: Option<&Secret>) -> Files {
    let mut files = Files::new();
    if let Some(secret) = secret {
        for (name, bytes) in secret.data.iter().flatten() {
            files.insert(name.clone(), bytes.0.clone());
        }
    }
    files
}
