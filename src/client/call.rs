//! One request to the API server, before it is sent. kube's builder writes its URL and body.

use super::{ApiError, Collection, ObjectPath, ResourceVersion, Uid, changes::WATCH_SECONDS};
use http::{HeaderValue, header};
use json_patch::{AddOperation, PatchOperation, jsonptr::PointerBuf};
use kube::{
    api::{
        DeleteParams, GetParams, ListParams, LogParams, Patch, PatchParams, PostParams,
        Preconditions, WatchParams,
    },
    core::request,
};
use serde_json::Value;

const METADATA_ONLY: HeaderValue = HeaderValue::from_static(
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json",
);
const LIST_METADATA_ONLY: HeaderValue = HeaderValue::from_static(
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
);

/// One request.
#[derive(Debug, Clone)]
pub struct Call {
    verb: Verb,
    dry_run: bool,
    metadata_only: bool,
}

#[derive(Debug, Clone)]
enum Verb {
    ServerVersion,
    Get(ObjectPath),
    Logs(ObjectPath, LogParams),
    List(Collection, ListParams),
    Watch(Collection, WatchParams, ResourceVersion),
    Create(Collection, Vec<u8>),
    Replace(ObjectPath, Vec<u8>),
    Patch(ObjectPath, Patch<Value>),
    PatchStatus(ObjectPath, Patch<Value>),
    Delete(ObjectPath, Uid),
}

impl Call {
    fn new(verb: Verb) -> Self {
        Self {
            verb,
            dry_run: false,
            metadata_only: false,
        }
    }

    /// Asks for the server's version, which every user may do.
    pub fn server_version() -> Self {
        Self::new(Verb::ServerVersion)
    }

    pub fn get(path: ObjectPath) -> Self {
        Self::new(Verb::Get(path))
    }

    pub fn logs(pod: ObjectPath, params: LogParams) -> Self {
        Self::new(Verb::Logs(pod, params))
    }

    pub fn list(collection: Collection, params: ListParams) -> Self {
        Self::new(Verb::List(collection, params))
    }

    /// Asks for the changes after `version` to what the selectors of `listed` pick.
    pub fn watch(collection: Collection, listed: ListParams, version: ResourceVersion) -> Self {
        let params = WatchParams {
            label_selector: listed.label_selector,
            field_selector: listed.field_selector,
            timeout: Some(WATCH_SECONDS),
            bookmarks: true,
            ..WatchParams::default()
        };
        Self::new(Verb::Watch(collection, params, version))
    }

    pub fn create(collection: Collection, object: &Value) -> Self {
        Self::create_from_text(collection, object.to_string())
    }

    pub fn create_from_text(collection: Collection, json: String) -> Self {
        Self::new(Verb::Create(collection, json.into_bytes()))
    }

    pub fn replace(path: ObjectPath, object: &Value) -> Self {
        Self::new(Verb::Replace(path, object.to_string().into_bytes()))
    }

    pub fn merge_patch(path: ObjectPath, patch: &Value) -> Self {
        Self::new(Verb::Patch(path, Patch::Merge(patch.clone())))
    }

    /// Sets each field to its value, unless the object has changed since `version`.
    pub fn set(
        path: ObjectPath,
        version: ResourceVersion,
        fields: impl IntoIterator<Item = (PointerBuf, Value)>,
    ) -> Self {
        Self::new(Verb::Patch(path, guarded_patch(version, fields)))
    }

    /// Replaces the status, unless the object has changed since `version`.
    pub fn set_status(path: ObjectPath, version: ResourceVersion, status: Value) -> Self {
        let field = (PointerBuf::from_tokens(["status"]), status);
        Self::new(Verb::PatchStatus(path, guarded_patch(version, [field])))
    }

    /// Sets one field of the status, unless the object has changed since `version`.
    pub fn set_in_status(
        path: ObjectPath,
        version: ResourceVersion,
        field: &str,
        value: Value,
    ) -> Self {
        let field = (PointerBuf::from_tokens(["status", field]), value);
        Self::new(Verb::PatchStatus(path, guarded_patch(version, [field])))
    }

    /// Server-side apply, taking over any field that someone else has changed.
    pub fn apply(path: ObjectPath, object: &Value) -> Self {
        Self::new(Verb::Patch(path, Patch::Apply(object.clone())))
    }

    /// Deletes the object if it still has this UID and, in the background, all that it owns.
    pub fn delete(path: ObjectPath, uid: &Uid) -> Self {
        Self::new(Verb::Delete(path, uid.clone()))
    }

    /// The size of the object that it creates or replaces.
    pub fn body_size(&self) -> usize {
        match &self.verb {
            Verb::Create(_, body) | Verb::Replace(_, body) => body.len(),
            _ => 0,
        }
    }

    pub fn dry_run(self) -> Self {
        Self {
            dry_run: true,
            ..self
        }
    }

    /// Spares both sides the work of sending the whole object back.
    pub fn metadata_only(self) -> Self {
        Self {
            metadata_only: true,
            ..self
        }
    }

    /// The HTTP request. `manager` is the name that a write is recorded under.
    pub(super) fn build(self, manager: &str) -> Result<http::Request<Vec<u8>>, ApiError> {
        let post = PostParams {
            dry_run: self.dry_run,
            field_manager: Some(manager.to_owned()),
        };
        let patch_params = |patch: &Patch<Value>| PatchParams {
            dry_run: self.dry_run,
            force: matches!(patch, Patch::Apply(_)),
            field_manager: Some(manager.to_owned()),
            field_validation: None,
        };
        let metadata_only = match self.verb {
            Verb::List(..) => LIST_METADATA_ONLY,
            _ => METADATA_ONLY,
        };
        let built = match self.verb {
            Verb::ServerVersion => http::Request::get("/version")
                .body(Vec::new())
                .map_err(request::Error::BuildRequest),
            Verb::Get(path) => path.collection.get(&path.name, &GetParams::default()),
            Verb::Logs(pod, params) => pod.collection.logs(&pod.name, &params),
            Verb::List(collection, params) => collection.0.list(&params),
            Verb::Watch(collection, params, version) => {
                collection.0.watch(&params, &version.to_string())
            }
            Verb::Create(collection, body) => collection.0.create(&post, body),
            Verb::Replace(path, body) => path.collection.replace(&path.name, &post, body),
            Verb::Patch(path, patch) => {
                path.collection
                    .patch(&path.name, &patch_params(&patch), &patch)
            }
            Verb::PatchStatus(path, patch) => path.collection.patch_subresource(
                "status",
                &path.name,
                &patch_params(&patch),
                &patch,
            ),
            Verb::Delete(path, uid) => {
                let only = Preconditions {
                    uid: Some(uid.0.to_string()),
                    resource_version: None,
                };
                let params = DeleteParams::background().preconditions(only);
                path.collection.delete(
                    &path.name,
                    &DeleteParams {
                        dry_run: self.dry_run,
                        ..params
                    },
                )
            }
        };
        let mut request = built.map_err(ApiError::transport)?;
        if self.metadata_only {
            request.headers_mut().insert(header::ACCEPT, metadata_only);
        }
        Ok(request)
    }
}

/// The server refuses a write that names an old version, so the patch sets the version too.
fn guarded_patch(
    version: ResourceVersion,
    fields: impl IntoIterator<Item = (PointerBuf, Value)>,
) -> Patch<Value> {
    let mut operations = vec![PatchOperation::Add(AddOperation {
        path: PointerBuf::from_tokens(["metadata", "resourceVersion"]),
        value: version.to_string().into(),
    })];
    for (path, value) in fields {
        operations.push(PatchOperation::Add(AddOperation { path, value }));
    }
    Patch::Json(json_patch::Patch(operations))
}
