//! Objects of any kind, as they are observed.

use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::core::ApiResource;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};
use std::{
    collections::BTreeMap,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

/// An object in the cluster, without its `managedFields`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "RawFields")]
pub struct Object {
    uid: Uid,
    pub(super) version: ResourceVersion,
    /// The UID that it is cached under: its controller's, or its own when it is a parent.
    pub(super) owner_key: Option<Uid>,
    pub(super) json: Value,
}

type RawFields = BTreeMap<String, Box<RawValue>>;

/// A field that nests too deeply reads as null, so that one object cannot end a watch.
fn parse(fields: RawFields) -> Value {
    let mut object = serde_json::Map::new();
    for (name, raw) in fields {
        object.insert(name, serde_json::from_str(raw.get()).unwrap_or_default());
    }
    object.into()
}

/// The content may hold secrets, so it is left out.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

impl TryFrom<RawFields> for Object {
    type Error = serde_json::Error;

    fn try_from(mut fields: RawFields) -> Result<Self, Self::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity {
            uid: Uid,
            resource_version: ResourceVersion,
            #[serde(default)]
            owner_references: Vec<OwnerReference>,
        }
        let mut metadata: RawFields =
            serde_json::from_str(fields.remove("metadata").unwrap_or_default().get())?;
        metadata.remove("managedFields");
        let mut json = parse(fields);
        json["metadata"] = parse(metadata);
        let identity = Identity::deserialize(&json["metadata"])?;

        let controller = identity
            .owner_references
            .into_iter()
            .find(|o| o.controller == Some(true));
        let owner_key = controller.map(|owner| Uid(owner.uid.into()));
        Ok(Self {
            uid: identity.uid,
            version: identity.resource_version,
            owner_key,
            json,
        })
    }
}

impl Object {
    /// An object to hand to [`Observed::new`](super::Observed::new), from a typed one or from
    /// JSON. A UID and a `resourceVersion` are made up if it has none.
    pub fn new(object: &impl Serialize) -> Result<Self, serde_json::Error> {
        let mut json = json!({"metadata": {"uid": "", "resourceVersion": "0"}});
        json_patch::merge(&mut json, &serde_json::to_value(object)?);
        serde_json::from_value(json)
    }

    /// The whole object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// Its API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        let api_version = self.json["apiVersion"].as_str().unwrap_or_default();
        match api_version.split_once('/') {
            Some((group, _version)) => group,
            None => "",
        }
    }

    /// Its `kind`.
    pub fn kind(&self) -> &str {
        self.json["kind"].as_str().unwrap_or_default()
    }

    /// Its `metadata.name`.
    pub fn name(&self) -> &str {
        self.json["metadata"]["name"].as_str().unwrap_or_default()
    }

    /// The integer at a JSON pointer such as `/status/readyReplicas`. Absent counts are 0.
    pub fn count(&self, pointer: &str) -> i64 {
        self.json
            .pointer(pointer)
            .and_then(Value::as_i64)
            .unwrap_or(0)
    }

    pub(super) fn is_a(&self, resource: &ApiResource) -> bool {
        self.group() == resource.group && self.kind() == resource.kind
    }

    pub(super) fn is_being_deleted(&self) -> bool {
        self.json["metadata"].get("deletionTimestamp").is_some()
    }

    /// Changes when `wanted` does, or when anyone edits this object. It is kept only in memory.
    pub(super) fn fingerprint(&self, wanted: &Value) -> u64 {
        let mut hasher = DefaultHasher::new();
        wanted.hash(&mut hasher);
        // The status and most of the metadata change with no edit, so they are left out.
        for (name, value) in self.json.as_object().into_iter().flatten() {
            if name != "status" && name != "metadata" {
                (name, value).hash(&mut hasher);
            }
        }
        for field in ["labels", "annotations", "ownerReferences"] {
            self.json["metadata"][field].hash(&mut hasher);
        }
        hasher.finish()
    }
}

impl Cached for Object {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> ResourceVersion {
        self.version
    }

    fn namespace(&self) -> &str {
        self.json["metadata"]["namespace"]
            .as_str()
            .unwrap_or_default()
    }

    fn owner(&self) -> Option<&Uid> {
        self.owner_key.as_ref()
    }
}
