//! The children that a parent wants, and how they are matched with those that exist.

use super::{Object, observed::Blocker};
use crate::client::Collection;
use kube::{Resource, core::ApiResource};
use serde::Serialize;
use serde_json::{Value, json};
use std::fmt;

/// An object that a parent wants to exist, in its own namespace.
#[derive(Clone)]
pub struct Child {
    pub(crate) resource: ApiResource,
    name: String,
    body: Value,
}

/// Why a typed object cannot be a [`Child`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChildError {
    /// A child is found again by its name, so it must have one.
    #[error("a child needs a metadata.name")]
    Unnamed,
    /// The object's `Serialize` failed.
    #[error("a child cannot be written as JSON: {0}")]
    NotJson(#[from] serde_json::Error),
}

/// The body may hold secrets, so it is left out.
impl fmt::Debug for Child {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Child")
            .field("kind", &self.kind())
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl Child {
    /// A `K` called `name`. `body` holds its other fields, such as `spec` and `metadata.labels`.
    pub fn new<K: Resource<DynamicType = ()>>(name: &str, body: Value) -> Self {
        Self::of(ApiResource::erase::<K>(&()), name, body)
    }

    /// A child with the kind, name and fields of `object`.
    pub fn from_object<K: Resource<DynamicType = ()> + Serialize>(
        object: &K,
    ) -> Result<Self, ChildError> {
        match object.meta().name.as_deref() {
            None | Some("") => Err(ChildError::Unnamed),
            Some(name) => Ok(Self::new::<K>(name, serde_json::to_value(object)?)),
        }
    }

    pub(crate) fn of(resource: ApiResource, name: &str, body: Value) -> Self {
        Self {
            resource,
            name: name.to_owned(),
            body,
        }
    }

    /// Its API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        &self.resource.group
    }

    /// Its `kind`.
    pub fn kind(&self) -> &str {
        &self.resource.kind
    }

    /// Its `metadata.name`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The object to apply, before the controller marks it as owned. It has no status, and of its
    /// metadata only the name, labels and annotations.
    pub fn manifest(&self) -> Value {
        let mut metadata = json!({"name": self.name});
        for field in ["labels", "annotations"] {
            let map = &self.body["metadata"][field];
            if map.is_object() {
                metadata[field] = map.clone();
            }
        }
        let mut manifest = self.body.as_object().cloned().unwrap_or_default();
        manifest.remove("status");
        manifest.insert("apiVersion".into(), json!(self.resource.api_version));
        manifest.insert("kind".into(), json!(self.resource.kind));
        manifest.insert("metadata".into(), metadata);
        manifest.into()
    }

    /// Whether this workload makes the same pods as `other`.
    pub(crate) fn has_pods_of(&self, other: &Self) -> bool {
        self.is_a(&other.resource)
            && self.body["spec"]["template"] == other.body["spec"]["template"]
    }

    pub(crate) fn collection(&self, namespace: &str) -> Collection {
        Collection::new(&self.resource, Some(namespace))
    }

    /// Whether `object` is this child, as it exists.
    pub(super) fn is(&self, object: &Object) -> bool {
        object.is_a(&self.resource) && object.name() == self.name
    }

    /// Two groups may each have a kind of one name, so the group counts. The version does not.
    pub(super) fn is_a(&self, resource: &ApiResource) -> bool {
        self.group() == resource.group && self.kind() == resource.kind
    }
}

/// Only `declared` kinds are watched, so a child of another would never be repaired or pruned.
pub(super) fn check_declared(wanted: &[Child], declared: &[ApiResource]) -> Result<(), Blocker> {
    for child in wanted {
        if !declared.iter().any(|resource| child.is_a(resource)) {
            return Err(Blocker::UndeclaredKind {
                api_version: child.resource.api_version.clone(),
                kind: child.kind().to_owned(),
                name: child.name.clone(),
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::controller::{Conditions, owned::Observed};
    use k8s_openapi::api::{
        core::v1::{Event as CoreEvent, Secret},
        events::v1::Event,
    };

    const CONDITIONS: Conditions<'_> = Conditions {
        previous: &[],
        generation: None,
        now: jiff::Timestamp::UNIX_EPOCH,
    };

    #[test]
    fn a_child_of_an_omitted_kind_degrades_its_parent() {
        let declared = [ApiResource::erase::<CoreEvent>(&())];
        let allowed = Child::new::<CoreEvent>("a", json!({}));
        assert!(check_declared(std::slice::from_ref(&allowed), &declared).is_ok());
        for omitted in [
            Child::new::<Secret>("b", json!({})),
            Child::new::<Event>("b", json!({})),
        ] {
            let blocker = check_declared(&[allowed.clone(), omitted], &declared).unwrap_err();
            let mut observed = Observed::new([], CONDITIONS);
            observed.blocker = Some(&blocker);
            let degraded = &observed.readiness(None)[1];
            assert_eq!(degraded.status, "True");
            assert_eq!(degraded.reason, "UndeclaredKind");
            assert!(degraded.message.contains("child_kinds omits"));
        }
    }

    #[test]
    fn kinds_of_one_name_are_told_apart_by_their_group() {
        let wanted = [
            Child::new::<CoreEvent>("a", json!({})),
            Child::new::<Event>("a", json!({})),
        ];
        let live = wanted
            .each_ref()
            .map(|child| Object::new(&child.manifest()).unwrap());
        assert!(wanted[0].is(&live[0]) && wanted[1].is(&live[1]));
        assert!(!wanted[0].is(&live[1]) && !wanted[1].is(&live[0]));
        let observed = Observed::new(&live, CONDITIONS);
        assert_eq!(observed.child_of::<CoreEvent>("a").unwrap().group(), "");
        assert_eq!(
            observed.child_of::<Event>("a").unwrap().group(),
            "events.k8s.io"
        );
    }

    #[test]
    fn a_typed_child_needs_a_name_and_keeps_its_data_out_of_debug() {
        let mut secret = Secret {
            string_data: Some([("key".into(), "hidden".into())].into()),
            ..Secret::default()
        };
        assert!(matches!(
            Child::from_object(&secret),
            Err(ChildError::Unnamed)
        ));
        secret.metadata.name = Some("a".into());
        let child = Child::from_object(&secret).unwrap();
        assert_eq!(child.manifest(), serde_json::to_value(&secret).unwrap());
        let object = Object::new(&secret).unwrap();
        assert!(!format!("{child:?} {object:?}").contains("hidden"));
    }
}
