//! API paths.

use kube::{Resource, core::ApiResource};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// The path of a kind's objects in one namespace, or in the whole cluster.
#[derive(Debug, Clone)]
pub struct Collection(pub(super) String);

impl Collection {
    pub fn of<K: Resource<DynamicType = ()>>(namespace: Option<&str>) -> Self {
        Self::new(&ApiResource::erase::<K>(&()), namespace)
    }

    pub fn new(resource: &ApiResource, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(|name| utf8_percent_encode(name, ESCAPED).to_string());
        Self(kube::core::DynamicObject::url_path(resource, namespace.as_deref()))
    }

    /// The path of one object. Its name cannot escape the path.
    pub fn named(&self, name: &str) -> String {
        format!("{}/{}", self.0, utf8_percent_encode(name, ESCAPED))
    }
}
