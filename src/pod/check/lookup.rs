//! Looks up what a pod refers to.

use super::{
    Finding, FindingKind, Omission, Probe,
    spec::{Reference, Referent, ReferentKind},
};
use crate::{
    client::{ApiError, Call, Collection, Shares},
    text::quote,
    validation::names,
};
use futures::{StreamExt, stream};
use k8s_openapi::api::{
    authorization::v1::SelfSubjectAccessReview,
    core::v1::{ConfigMap, PersistentVolumeClaim, Secret, ServiceAccount},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
    time::Duration,
};

const MOST_OBJECTS: usize = 100;
const AT_ONCE: usize = 8;
const USUAL_DRY_RUN: Duration = Duration::from_millis(50);
const MOST_KEYS_TOLD: usize = 20;
/// Keys come with their values, so each such read may hold a megabyte.
static WHOLE_READS: LazyLock<Shares> = LazyLock::new(|| Shares::new(4, 16));

/// The keys of an object. Their values are passed over as they are parsed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Keys {
    data: HashMap<String, IgnoredAny>,
    binary_data: HashMap<String, IgnoredAny>,
}

/// `field` is where the pod's template is.
pub async fn missing(probe: Probe<'_>, references: Vec<Reference>, field: &str) -> Vec<Finding> {
    let mut by_referent: BTreeMap<Referent, Vec<Reference>> = BTreeMap::new();
    for reference in references {
        by_referent
            .entry(reference.referent.clone())
            .or_default()
            .push(reference);
    }
    let mut findings = Vec::new();
    if by_referent.len() > MOST_OBJECTS {
        let message =
            format!("only {MOST_OBJECTS} of the objects that it refers to were looked up");
        findings.push(Finding::new(FindingKind::NotAllowed, field, &message));
    }

    // A refused read of a Secret looks like an attack in an audit log, so we ask before we try.
    let has_secrets = by_referent.keys().any(|it| it.kind == ReferentKind::Secret);
    if has_secrets && let Err(unseen) = ask_for_secrets(probe, field).await {
        by_referent.retain(|referent, _| referent.kind != ReferentKind::Secret);
        findings.push(unseen);
    }

    let mut lookups = Vec::new();
    for (referent, references) in by_referent.iter().take(MOST_OBJECTS) {
        lookups.push(look_up(probe, referent, references, field));
    }
    findings.extend(stream::iter(lookups).buffered(AT_ONCE).concat().await);
    findings
}

/// It asks only after a pause, in which most dry runs of a pod have shown that the account is there.
pub async fn lacks_default_account(probe: Probe<'_>) -> bool {
    tokio::time::sleep(USUAL_DRY_RUN).await;
    let path = Collection::of::<ServiceAccount>(Some(probe.namespace)).named("default");
    let (_, answer) = probe
        .call::<IgnoredAny>(Call::get(path).metadata_only())
        .await;
    answer.is_err_and(|error| error.is_not_found())
}

/// The error is what to report in place of the Secrets.
async fn ask_for_secrets(probe: Probe<'_>, field: &str) -> Result<(), Finding> {
    let action = json!({"namespace": probe.namespace, "verb": "get", "resource": "secrets"});
    let review = json!({"spec": {"resourceAttributes": action}});
    let call = Call::create(Collection::of::<SelfSubjectAccessReview>(None), &review);
    match probe.call::<SelfSubjectAccessReview>(call).await.1 {
        Ok(review) if review.status.as_ref().is_some_and(|status| status.allowed) => Ok(()),
        Ok(_) => {
            let message = "its Secrets were not looked up, for want of the right to get them";
            let finding = Finding::new(FindingKind::SecretUnseen, field, message);
            Err(finding.omitting(Omission::LookUp(ReferentKind::Secret)))
        }
        Err(error) => Err(unseen(field, ReferentKind::Secret, "its Secrets", &error)),
    }
}

async fn look_up(
    probe: Probe<'_>,
    referent: &Referent,
    references: &[Reference],
    field: &str,
) -> Vec<Finding> {
    let Referent { kind, name } = referent;
    let named = format!("{kind} {}", quote(name));
    let at = |reference: &Reference| format!("{field}.{}", reference.field);
    let first = references.first().map(at).unwrap_or_default();
    let absent = vec![Finding::new(
        FindingKind::Missing,
        &first,
        &format!("{named} does not exist"),
    )];
    // No object can have such a name, and it must not reach a URL.
    if names::dns_subdomain(name).is_some() {
        return absent;
    }

    let namespace = Some(probe.namespace);
    let collection = match kind {
        ReferentKind::ConfigMap => Collection::of::<ConfigMap>(namespace),
        ReferentKind::Secret => Collection::of::<Secret>(namespace),
        ReferentKind::PersistentVolumeClaim => Collection::of::<PersistentVolumeClaim>(namespace),
    };
    let mut call = Call::get(collection.named(name));
    let mut _turn = None;
    if references.iter().all(|reference| reference.keys.is_empty()) {
        call = call.metadata_only();
    } else {
        _turn = WHOLE_READS.take(probe.namespace, 1).await;
    }
    let present = match probe.call::<Keys>(call).await.1 {
        Ok(present) => present,
        Err(error) if error.is_not_found() => return absent,
        Err(error) => return vec![unseen(&first, *kind, &named, &error)],
    };

    let mut findings = Vec::new();
    for reference in references {
        for key in &reference.keys {
            let is_binary = !reference.is_for_env && present.binary_data.contains_key(key);
            if !is_binary && !present.data.contains_key(key) && findings.len() < MOST_KEYS_TOLD {
                let message = format!("{named} has no key {}", quote(key));
                findings.push(Finding::new(FindingKind::Missing, &at(reference), &message));
            }
        }
    }
    findings
}

fn unseen(field: &str, kind: ReferentKind, named: &str, error: &ApiError) -> Finding {
    let message = format!("{named} could not be looked up: {error}");
    if error.code() == Some(403) {
        Finding::new(FindingKind::NotAllowed, field, &message).omitting(Omission::LookUp(kind))
    } else {
        Finding::new(FindingKind::Failed, field, &message)
    }
}
