//! Objects that are applied along with a pod's parent, and so need not exist yet. Pure.

use super::{
    Finding, FindingKind,
    refusal::Prerequisite,
    spec::{Reference, ReferentKind},
};
use crate::text::quote;
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum CompanionKind {
    Referent(ReferentKind),
    Prerequisite(Prerequisite),
}

/// The manifest of an object that a pod may need. Its values are not kept.
#[derive(Debug)]
pub struct Companion {
    kind: CompanionKind,
    /// `None` for a kind that belongs to the whole cluster.
    namespace: Option<String>,
    name: String,
    text_keys: Vec<String>,
    binary_keys: Vec<String>,
}

impl Companion {
    /// `None` for a kind that no pod refers to. `namespace` is where it would be applied.
    pub fn of(object: &Value, namespace: &str) -> Option<Self> {
        use CompanionKind::{Prerequisite as Needed, Referent};
        let api_version = object["apiVersion"].as_str()?;
        let kind = match (api_version, object["kind"].as_str()?) {
            ("v1", "ConfigMap") => Referent(ReferentKind::ConfigMap),
            ("v1", "Secret") => Referent(ReferentKind::Secret),
            ("v1", "PersistentVolumeClaim") => Referent(ReferentKind::PersistentVolumeClaim),
            ("v1", "ServiceAccount") => Needed(Prerequisite::ServiceAccount),
            ("scheduling.k8s.io/v1", "PriorityClass") => Needed(Prerequisite::PriorityClass),
            ("node.k8s.io/v1", "RuntimeClass") => Needed(Prerequisite::RuntimeClass),
            _ => return None,
        };
        Some(Self {
            kind,
            namespace: match kind {
                Needed(Prerequisite::PriorityClass | Prerequisite::RuntimeClass) => None,
                _ => Some(namespace.to_owned()),
            },
            name: object["metadata"]["name"].as_str()?.to_owned(),
            text_keys: [keys(&object["data"]), keys(&object["stringData"])].concat(),
            binary_keys: keys(&object["binaryData"]),
        })
    }

    pub(super) fn serves(&self, namespace: &str) -> bool {
        self.namespace.as_ref().is_none_or(|own| own == namespace)
    }

    pub(super) fn as_prerequisite(&self) -> Option<(Prerequisite, String)> {
        match self.kind {
            CompanionKind::Prerequisite(kind) => Some((kind, self.name.clone())),
            CompanionKind::Referent(_) => None,
        }
    }

    fn may_have(&self, key: &String, is_for_env: bool) -> bool {
        // An object that is applied empty is there for some controller to fill.
        let is_empty = self.text_keys.is_empty() && self.binary_keys.is_empty();
        is_empty || self.text_keys.contains(key) || (!is_for_env && self.binary_keys.contains(key))
    }
}

fn keys(map: &Value) -> Vec<String> {
    match map.as_object() {
        Some(map) => map.keys().cloned().collect(),
        None => Vec::new(),
    }
}

/// The keys that `reference` would not find. `None` if its object is not among `companions`.
pub fn judge(
    reference: &Reference,
    companions: &[&Companion],
    field: &str,
) -> Option<Vec<Finding>> {
    let kind = reference.referent.kind;
    let name = &reference.referent.name;
    // Files may define an object more than once, as a base and its patch do.
    let definitions: Vec<_> = companions
        .iter()
        .filter(|it| it.kind == CompanionKind::Referent(kind) && it.name == *name)
        .collect();
    if definitions.is_empty() {
        return None;
    }
    let field = format!("{field}.{}", reference.field);
    let mut findings = Vec::new();
    for key in &reference.keys {
        if !definitions
            .iter()
            .any(|it| it.may_have(key, reference.is_for_env))
        {
            let message = format!(
                "{kind} {} in these files has no key {}",
                quote(name),
                quote(key)
            );
            findings.push(Finding::new(FindingKind::Missing, &field, &message));
        }
    }
    Some(findings)
}
