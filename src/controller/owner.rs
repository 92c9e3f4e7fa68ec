//! Owner references.

use kube::Resource;
use serde_json::{Value, json};

/// The `ownerReferences` of an object whose controller is the `K` with this name and UID.
pub fn controlled_by<K: Resource<DynamicType = ()>>(name: &str, uid: &str) -> Value {
    json!([{
        "apiVersion": K::api_version(&()),
        "kind": K::kind(&()),
        "name": name,
        "uid": uid,
        "controller": true,
        "blockOwnerDeletion": true,
    }])
}
