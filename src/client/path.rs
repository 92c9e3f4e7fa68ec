//! Where objects live in the API.

use kube::{
    Resource,
    core::{ApiResource, DynamicObject, Request},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// A kind's objects in one namespace, or in the whole cluster.
#[derive(Debug, Clone)]
pub struct Collection(pub(super) Request);

/// One object of a collection.
#[derive(Debug, Clone)]
pub struct ObjectPath {
    pub(super) collection: Request,
    pub(super) name: String,
}

impl Collection {
    pub fn of<K: Resource<DynamicType = ()>>(namespace: Option<&str>) -> Self {
        Self::new(&ApiResource::erase::<K>(&()), namespace)
    }

    pub fn new(resource: &ApiResource, namespace: Option<&str>) -> Self {
        // A review can name any text as its namespace, so that text must not escape the path.
        let namespace = namespace.map(|name| utf8_percent_encode(name, ESCAPED).to_string());
        Self(Request::new(DynamicObject::url_path(
            resource,
            namespace.as_deref(),
        )))
    }

    pub fn named(&self, name: &str) -> ObjectPath {
        ObjectPath {
            collection: self.0.clone(),
            name: name.to_owned(),
        }
    }
}
