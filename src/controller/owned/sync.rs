//! Brings an object's children and status into line with its spec.

use super::{
    Child, Object, Observed, Reconcile, child::check_declared, inspector::Inspector,
    observed::Blocker,
};
use crate::{
    client::{ApiError, Call, Cluster, Collection, ResourceVersion, Uid},
    controller::{
        Cached, Change, Conditions, Dispatcher, Lane, Next, Presence, StatusWrite, Store, Term,
        controlled_by,
        events::{self, Recorder, Severity},
        write_status,
    },
};
use futures::future::{join, join_all};
use jiff::Timestamp;
use k8s_openapi::{api::core::v1::ObjectReference, apimachinery::pkg::apis::meta::v1::Condition};
use kube::{Resource, core::ApiResource, runtime::watcher::Event};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc};

/// No object has this version, so an apply that names it can create but never take over.
const MUST_NOT_EXIST: &str = "1";

/// Why a parent must be tried again.
#[derive(Debug, thiserror::Error)]
enum SyncError {
    #[error("a child changed while it was being applied")]
    StaleCache,
    #[error(transparent)]
    Blocked(Blocker),
    #[error(transparent)]
    StatusNotJson(#[from] serde_json::Error),
    #[error(transparent)]
    StatusNotWritten(#[from] ApiError),
}

/// serde's message could repeat a secret value, so only the path is kept.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {0}")]
struct Unreadable(serde_path_to_error::Path);

fn read_as<K: DeserializeOwned>(json: &Value) -> Result<K, Unreadable> {
    serde_path_to_error::deserialize(json).map_err(|error| Unreadable(error.path().clone()))
}

/// The cached children of one kind.
struct ChildCache {
    resource: ApiResource,
    store: Mutex<Store<Object>>,
}

/// One kind's controller, for one term.
struct ChildSync<'a, R> {
    kind: &'a R,
    cluster: &'a Cluster,
    recorder: Recorder,
    /// The label on every child, which keeps all other objects out of the cache.
    label: String,
    /// The annotation on every child that names its parent. Unlike a UID, a name survives a restore.
    annotation: String,
    parents: Mutex<Store<Object>>,
    children: Vec<ChildCache>,
    /// For each parent, the fingerprints of its children just after they were applied.
    applied: Mutex<HashMap<Uid, Vec<u64>>>,
    inspector: Inspector,
}

/// Runs `kind`'s controller for one term.
pub(crate) async fn run<R: Reconcile>(kind: &R, term: Term) {
    let resource = ApiResource::erase::<R::Kind>(&());
    let name = resource.kind.to_lowercase();
    let controller = &ChildSync {
        kind,
        cluster: &term.cluster,
        recorder: Recorder::new(term.cluster.clone()),
        label: format!("{}/{name}-uid", resource.group),
        annotation: format!("{}/{name}-name", resource.group),
        parents: Mutex::default(),
        children: kind
            .child_kinds()
            .into_iter()
            .map(|resource| ChildCache {
                resource,
                store: Mutex::default(),
            })
            .collect(),
        applied: Mutex::default(),
        inspector: Inspector::default(),
    };
    let queue = &Dispatcher::default();
    let parents = term.scope.follow(
        &term.cluster,
        &resource,
        queue.sync_token(),
        |event: Event<Object>, namespace| {
            // A store reports changes by owner, and a change to a parent must queue that parent.
            let event = event.modify(|parent| parent.owner_key = Some(parent.uid().clone()));
            queue.add(
                controller.parents.lock().observe(event, namespace),
                Change::Significant,
            );
        },
    );
    let labelled = term.scope.selecting(Some(controller.label.clone()));
    let children = controller.children.iter().map(|cache| {
        let ChildCache {
            resource: kind,
            store,
        } = cache;
        labelled.follow(
            &term.cluster,
            kind,
            queue.sync_token(),
            move |event: Event<Object>, namespace| {
                // The items of a list do not say their kind.
                let event = event.modify(|child| {
                    child.json["kind"] = kind.kind.clone().into();
                    child.json["apiVersion"] = kind.api_version.clone().into();
                });
                queue.add(store.lock().observe(event, namespace), Change::Significant);
            },
        )
    });
    tokio::select! {
        _ = join(parents, join_all(children)) => {}
        () = queue.run(&name, &term.stop, |uid| controller.parents.lock().tenant_of(uid), |uid, lane| controller.reconcile(uid, lane)) => {}
    }
}

impl<R: Reconcile> ChildSync<'_, R> {
    async fn reconcile(&self, uid: Uid, lane: Lane) -> Next {
        let parent = self.parents.lock().get(&uid);
        // Nothing here needs a last look at a deleted object, so every tombstone may go.
        self.parents.lock().sweep(&uid, |_| true);
        for cache in &self.children {
            cache.store.lock().sweep(&uid, |_| true);
        }
        let mut next = Next::default();
        match parent {
            Some(parent) if !parent.is_being_deleted() => {
                let synced = self.sync(&parent, lane).await;
                next = self.inspector.next(&uid, Timestamp::now());
                if let Err(cause) = synced {
                    // It may have failed before it could look, so the look must not hurry its retry.
                    next.follow_up &= lane == Lane::Urgent;
                    next.error = Some(format!("{}/{}: {cause}", parent.namespace(), parent.name()));
                }
            }
            // The garbage collector deletes the children of a deleted parent.
            _ => {
                self.applied.lock().remove(&uid);
                self.inspector.forget(&uid);
            }
        }
        next
    }

    async fn sync(&self, parent: &Object, lane: Lane) -> Result<(), SyncError> {
        let previous =
            Vec::<Condition>::deserialize(&parent.json["status"]["conditions"]).unwrap_or_default();
        let conditions = Conditions {
            previous: &previous,
            generation: parent.json["metadata"]["generation"].as_i64(),
            now: Timestamp::now(),
        };
        let object = match self.read(parent) {
            Ok(object) => object,
            Err(unreadable) => {
                self.inspector.forget(parent.uid());
                return self
                    .report_unreadable(parent, &unreadable, conditions)
                    .await;
            }
        };

        let live = self.live_children(parent);
        let observed = Observed::new(live.iter().map(Arc::as_ref), conditions);
        let blocker = match self.kind.children(&object, &observed) {
            Ok(wanted) => self.converge(parent, &wanted, &live).await.err(),
            Err(message) => Some(Blocker::InvalidSpec(message)),
        };
        // A conflict means only that our cache was behind. The next try will know better, so the
        // status does not report it.
        if let Some(Blocker::ApplyFailed { cause, .. }) = &blocker
            && cause.is_conflict()
        {
            return Err(SyncError::StaleCache);
        }

        // The status must describe the children as they are after our writes.
        let live = self.live_children(parent);
        let mut observed = Observed::new(live.iter().map(Arc::as_ref), conditions);
        observed.blocker = blocker.as_ref();
        observed.inspections = self
            .inspector
            .update(self.cluster, parent.uid(), &live, conditions, lane)
            .await;
        let status = serde_json::to_value(self.kind.status(&object, &observed))?;
        self.update_status(parent, status).await?;
        match blocker {
            Some(blocker) => Err(SyncError::Blocked(blocker)),
            None => Ok(()),
        }
    }

    /// Reads `parent` as its kind. A status can be worked out again, so one that cannot be read
    /// is left out.
    fn read(&self, parent: &Object) -> Result<R::Kind, Unreadable> {
        let unreadable = match read_as(parent.json()) {
            Ok(object) => return Ok(object),
            Err(unreadable) => unreadable,
        };
        let mut rest = parent.json().clone();
        rest["status"] = Value::Null;
        let object = read_as(&rest)?;
        let message = format!("{unreadable}; the status is written afresh");
        self.warn(parent, "UnreadableStatus", message);
        Ok(object)
    }

    async fn report_unreadable(
        &self,
        parent: &Object,
        unreadable: &Unreadable,
        conditions: Conditions<'_>,
    ) -> Result<(), SyncError> {
        let blocker = Blocker::InvalidSpec(unreadable.to_string());
        self.warn(parent, (&blocker).into(), blocker.to_string());
        let live = self.live_children(parent);
        let mut observed = Observed::new(live.iter().map(Arc::as_ref), conditions);
        observed.blocker = Some(&blocker);
        if let Some(status) = self.kind.status_of_unreadable(parent.name(), &observed) {
            self.update_status(parent, serde_json::to_value(status)?)
                .await?;
        }
        Err(SyncError::Blocked(blocker))
    }

    /// Records a warning about `parent`, once for each generation.
    fn warn(&self, parent: &Object, reason: &'static str, message: String) {
        let subject = ObjectReference {
            api_version: Some(R::Kind::api_version(&()).into_owned()),
            kind: Some(R::Kind::kind(&()).into_owned()),
            namespace: Some(parent.namespace().to_owned()),
            name: Some(parent.name().to_owned()),
            uid: Some(parent.uid().0.to_string()),
            ..ObjectReference::default()
        };
        let event = events::Event {
            severity: Severity::Warning,
            reason,
            key: parent.count("/metadata/generation").to_string(),
            message,
        };
        self.recorder.record(&event, &subject);
    }

    fn live_children(&self, parent: &Object) -> Vec<Arc<Object>> {
        let mut live = Vec::new();
        for cache in &self.children {
            for (child, presence) in cache.store.lock().owned_by(parent.uid()) {
                // An owner reference may name any UID, but never reaches across namespaces.
                if presence == Presence::Live && child.namespace() == parent.namespace() {
                    live.push(child);
                }
            }
        }
        live
    }

    /// Applies each wanted child in order, and only then deletes the rest.
    async fn converge(
        &self,
        parent: &Object,
        wanted: &[Child],
        live: &[Arc<Object>],
    ) -> Result<(), Blocker> {
        check_declared(wanted, &self.kind.child_kinds())?;
        let mut fingerprints = Vec::new();
        for child in wanted {
            let cached = live.iter().find(|object| child.is(object));
            fingerprints.push(self.apply(parent, child, cached.map(Arc::as_ref)).await?);
        }
        // Every child is applied now, so the fingerprints of earlier states can be forgotten.
        self.applied
            .lock()
            .insert(parent.uid().clone(), fingerprints);
        for object in live {
            if !wanted.iter().any(|child| child.is(object)) {
                self.prune(object).await?;
            }
        }
        Ok(())
    }

    async fn prune(&self, object: &Object) -> Result<(), Blocker> {
        let Some(cache) = self
            .children
            .iter()
            .find(|cache| object.is_a(&cache.resource))
        else {
            return Ok(());
        };
        let path = Collection::new(&cache.resource, Some(object.namespace())).named(object.name());
        let deleted = self.cluster.delete(path, object.uid()).await;
        deleted.map_err(|error| failure("delete", object.kind(), object.name(), error))?;
        cache.store.lock().mark_deleted(object.uid());
        Ok(())
    }

    /// Applies `child` unless nothing has changed since the last time, and returns its fingerprint.
    async fn apply(
        &self,
        parent: &Object,
        child: &Child,
        cached: Option<&Object>,
    ) -> Result<u64, Blocker> {
        let manifest = self.owned_manifest(parent, child);
        let version = match cached {
            Some(object) => {
                let fingerprint = object.fingerprint(&manifest);
                if self.was_applied(parent, fingerprint) {
                    return Ok(fingerprint);
                }
                Some(object.version)
            }
            None => self.uncached_version(parent, child).await?,
        };
        // An apply takes over whatever has the name. Naming the version that we saw confines it to
        // the object that we know to be ours.
        let mut guarded = manifest.clone();
        guarded["metadata"]["resourceVersion"] = match version {
            Some(version) => version.to_string().into(),
            None => MUST_NOT_EXIST.into(),
        };
        let path = child.collection(parent.namespace()).named(child.name());
        let applied = self
            .cluster
            .call::<Object>(Call::apply(path, &guarded))
            .await;
        let object =
            applied.map_err(|error| failure("apply", child.kind(), child.name(), error))?;

        // A later child may fail, so this one is recorded at once, lest every retry apply it again.
        let fingerprint = object.fingerprint(&manifest);
        self.applied
            .lock()
            .entry(parent.uid().clone())
            .or_default()
            .push(fingerprint);
        if let Some(cache) = self
            .children
            .iter()
            .find(|cache| child.is_a(&cache.resource))
        {
            cache.store.lock().put(object);
        }
        Ok(fingerprint)
    }

    fn was_applied(&self, parent: &Object, fingerprint: u64) -> bool {
        match self.applied.lock().get(parent.uid()) {
            Some(fingerprints) => fingerprints.contains(&fingerprint),
            None => false,
        }
    }

    /// The version of `child`, if it exists. The cache holds only objects with our label, by their
    /// owner, so a name that it lacks may still be taken: by a stranger, or by our child without
    /// its label or its owner.
    async fn uncached_version(
        &self,
        parent: &Object,
        child: &Child,
    ) -> Result<Option<ResourceVersion>, Blocker> {
        let path = child.collection(parent.namespace()).named(child.name());
        match self
            .cluster
            .find::<Object>(Call::get(path).metadata_only())
            .await
        {
            Ok(None) => Ok(None),
            Ok(Some(object)) if object.owner() == Some(parent.uid()) => Ok(Some(object.version)),
            Ok(Some(object)) if self.may_adopt(parent, &object) => Ok(Some(object.version)),
            Ok(Some(_)) => Err(Blocker::NameClash {
                kind: child.kind().to_owned(),
                name: child.name().to_owned(),
            }),
            Err(error) => Err(failure("apply", child.kind(), child.name(), error)),
        }
    }

    /// Whether `object` is a child that lost its owner, to a restore or an orphaning delete, and
    /// `parent` is that owner or has taken its place.
    fn may_adopt(&self, parent: &Object, object: &Object) -> bool {
        let metadata = &object.json["metadata"];
        let Some(made_for) = metadata["labels"][&self.label].as_str() else {
            return false;
        };
        if object.owner().is_some() || object.is_being_deleted() {
            return false;
        }
        match metadata["annotations"][&self.annotation].as_str() {
            Some(name) => name == parent.name(),
            // With no name to go by, it is free unless it was made for another that still exists.
            None => {
                let made_for = Uid(made_for.into());
                made_for == *parent.uid() || self.parents.lock().get(&made_for).is_none()
            }
        }
    }

    fn owned_manifest(&self, parent: &Object, child: &Child) -> Value {
        let mut manifest = child.manifest();
        manifest["metadata"]["labels"][&self.label] = json!(parent.uid());
        manifest["metadata"]["annotations"][&self.annotation] = json!(parent.name());
        manifest["metadata"]["ownerReferences"] =
            controlled_by::<R::Kind>(parent.name(), &parent.uid().0);
        manifest
    }

    async fn update_status(&self, parent: &Object, status: Value) -> Result<(), ApiError> {
        if parent.json["status"] == status {
            return Ok(());
        }
        let path = Collection::of::<R::Kind>(Some(parent.namespace())).named(parent.name());
        match write_status(self.cluster, path, parent, &status).await? {
            StatusWrite::Written(version) => {
                let mut written = parent.clone();
                written.version = version;
                written.json["status"] = status;
                self.parents.lock().put(written);
            }
            // The watch is about to bring the change, and another reconcile with it.
            StatusWrite::Changed(_) | StatusWrite::Gone => {}
        }
        Ok(())
    }
}

fn failure(verb: &'static str, kind: &str, name: &str, cause: ApiError) -> Blocker {
    Blocker::ApplyFailed {
        verb,
        kind: kind.to_owned(),
        name: name.to_owned(),
        cause,
    }
}
