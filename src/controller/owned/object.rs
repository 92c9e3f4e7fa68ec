//! Objects of any kind, as they are wanted and as they are observed.

use crate::{
    client::{Collection, ResourceVersion, Uid},
    controller::Cached,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{Resource, core::ApiResource};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

/// An object that a parent wants to exist, in its own namespace.
#[derive(Clone)]
pub struct Child {
    pub(crate) resource: ApiResource,
    pub(crate) name: String,
    body: Value,
}

impl Child {
    /// A `K` called `name`. `body` holds its other fields, such as `spec` and `metadata.labels`.
    pub fn new<K: Resource<DynamicType = ()>>(name: &str, body: Value) -> Self {
        Self::of(ApiResource::erase::<K>(&()), name, body)
    }

    pub(crate) fn of(resource: ApiResource, name: &str, body: Value) -> Self {
        Self {
            resource,
            name: name.to_owned(),
            body,
        }
    }

    pub(crate) fn collection(&self, namespace: &str) -> Collection {
        Collection::new(&self.resource, Some(namespace))
    }

    /// The object to send. Of the body's metadata, only labels and annotations are kept.
    pub(crate) fn manifest(&self) -> Value {
        let mut manifest = self.body.as_object().cloned().unwrap_or_default();
        let mut metadata = json!({"name": self.name});
        for field in ["labels", "annotations"] {
            if let Some(map) = self.body["metadata"]
                .get(field)
                .filter(|map| map.is_object())
            {
                metadata[field] = map.clone();
            }
        }
        manifest.remove("status");
        manifest.insert(
            "apiVersion".into(),
            self.resource.api_version.clone().into(),
        );
        manifest.insert("kind".into(), self.resource.kind.clone().into());
        manifest.insert("metadata".into(), metadata);
        manifest.into()
    }
}

/// An object in the cluster, without its `managedFields`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Fields")]
pub struct Object {
    uid: Uid,
    pub(super) version: ResourceVersion,
    /// The UID that it is cached under: its controller's, or its own when it is a parent.
    pub(super) owner_key: Option<Uid>,
    pub(super) json: Value,
}

type Fields = BTreeMap<String, Box<RawValue>>;

/// A field that nests too deeply reads as null, so that one object cannot end a watch.
fn parse(fields: Fields) -> Value {
    fields
        .into_iter()
        .map(|(name, raw)| {
            (
                name,
                serde_json::from_str::<Value>(raw.get()).unwrap_or_default(),
            )
        })
        .collect()
}

impl TryFrom<Fields> for Object {
    type Error = serde_json::Error;

    fn try_from(mut fields: Fields) -> Result<Self, Self::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity {
            uid: Uid,
            resource_version: ResourceVersion,
            #[serde(default)]
            owner_references: Vec<OwnerReference>,
        }
        let mut metadata: Fields =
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
    /// The whole object.
    pub fn json(&self) -> &Value {
        &self.json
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

    pub(super) fn is_being_deleted(&self) -> bool {
        self.json["metadata"].get("deletionTimestamp").is_some()
    }

    /// Changes when `wanted` does, or when anyone edits this object. It is kept only in memory.
    pub(super) fn fingerprint(&self, wanted: &Value) -> u64 {
        let mut hasher = DefaultHasher::new();
        let fields = self.json.as_object().into_iter().flatten();
        fields
            .filter(|(name, _)| !matches!(name.as_str(), "status" | "metadata"))
            .for_each(|field| field.hash(&mut hasher));
        let metadata = &self.json["metadata"];
        (
            wanted,
            &metadata["labels"],
            &metadata["annotations"],
            &metadata["ownerReferences"],
        )
            .hash(&mut hasher);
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
