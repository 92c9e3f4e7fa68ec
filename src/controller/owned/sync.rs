//! Brings an object's children and status into line with its spec.

use super::{Child, Object, Observed, Problem, Reason, Reconcile};
use crate::{
    client::{ApiError, Call, Cluster, Collection, Uid},
    controller::{Cached, Conditions, Dispatcher, Next, Presence, Store, Term, controlled_by},
};
use futures::future::{join, join_all};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{Resource, core::ApiResource, runtime::watcher::Event};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc};

/// No object has this version, so an apply that names it can create but never take over.
const MUST_NOT_EXIST: &str = "1";

struct Controller<'a, R> {
    kind: &'a R,
    cluster: &'a Cluster,
    /// The label on every child, which keeps all other objects out of the cache.
    label: String,
    parents: Mutex<Store<Object>>,
    children: Vec<(ApiResource, Mutex<Store<Object>>)>,
    /// For each parent, the fingerprints of its children just after they were applied.
    applied: Mutex<HashMap<Uid, Vec<u64>>>,
}

/// Runs `kind`'s controller for one term.
pub(crate) async fn run<R: Reconcile>(kind: &R, term: Term) {
    let resource = ApiResource::erase::<R::Kind>(&());
    let name = resource.kind.to_lowercase();
    let controller = &Controller {
        kind,
        cluster: &term.cluster,
        label: format!("{}/{name}-uid", resource.group),
        parents: Mutex::default(),
        children: kind
            .child_kinds()
            .into_iter()
            .map(|kind| (kind, Mutex::default()))
            .collect(),
        applied: Mutex::default(),
    };
    let queue = &Dispatcher::default();
    let parents = term.scope.follow(
        &term.cluster,
        &resource,
        queue.sync_token(),
        |event: Event<Object>, namespace| {
            let event = event.modify(|parent| parent.owner_key = Some(parent.uid().clone()));
            queue.add(controller.parents.lock().observe(event, namespace), true);
        },
    );
    let labelled = term.scope.selecting(Some(controller.label.clone()));
    let children = controller.children.iter().map(|(kind, store)| {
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
                queue.add(store.lock().observe(event, namespace), true);
            },
        )
    });
    tokio::select! {
        _ = join(parents, join_all(children)) => {}
        () = queue.run(&name, &term.stop, |uid, _| controller.reconcile(uid)) => {}
    }
}

impl<R: Reconcile> Controller<'_, R> {
    async fn reconcile(&self, uid: Uid) -> Next {
        let parent = self
            .parents
            .lock()
            .get(&uid)
            .filter(|parent| !parent.is_being_deleted());
        self.parents.lock().sweep(&uid, |_| true);
        self.children
            .iter()
            .for_each(|(_, store)| store.lock().sweep(&uid, |_| true));
        let Some(parent) = parent else {
            self.applied.lock().remove(&uid);
            return Next::default();
        };
        let error = self.sync(&parent).await.err();
        let error = error.map(|cause| format!("{}/{}: {cause}", parent.namespace(), parent.name()));
        Next {
            error,
            ..Next::default()
        }
    }

    async fn sync(&self, parent: &Object) -> Result<(), String> {
        // serde's message could repeat a secret value, so only the path is reported.
        let object: R::Kind = serde_path_to_error::deserialize(parent.json())
            .map_err(|error| format!("cannot read {}", error.path()))?;
        let previous =
            Vec::<Condition>::deserialize(&parent.json["status"]["conditions"]).unwrap_or_default();
        let conditions = Conditions {
            previous: &previous,
            generation: object.meta().generation,
            now: Timestamp::now(),
        };
        let children = self.live_children(parent);
        let wanted = self.kind.children(
            &object,
            &Observed {
                children: &children,
                problem: None,
                conditions,
            },
        );
        let problem = match wanted {
            Ok(wanted) => self.converge(parent, &wanted, &children).await.err(),
            Err(message) => Some(Problem {
                reason: Reason::InvalidSpec,
                message,
            }),
        };
        if problem
            .as_ref()
            .is_some_and(|problem| problem.reason == Reason::Conflict)
        {
            return Err("a child changed while it was being applied".into());
        }
        let children = self.live_children(parent);
        let observed = Observed {
            children: &children,
            problem: problem.as_ref(),
            conditions,
        };
        let status = serde_json::to_value(self.kind.status(&object, &observed))
            .map_err(|e| e.to_string())?;
        self.write_status(parent, status)
            .await
            .map_err(|error| error.to_string())?;
        problem.map_or(Ok(()), |problem| Err(problem.message))
    }

    fn live_children(&self, parent: &Object) -> Vec<Arc<Object>> {
        let owned = self
            .children
            .iter()
            .flat_map(|(_, store)| store.lock().owned_by(parent.uid()));
        // An owner reference may name any UID, but never reaches across namespaces.
        let live = owned.filter(|(child, presence)| {
            *presence == Presence::Live && child.namespace() == parent.namespace()
        });
        live.map(|(child, _)| child).collect()
    }

    fn store(&self, kind: &str) -> Option<&(ApiResource, Mutex<Store<Object>>)> {
        self.children
            .iter()
            .find(|(resource, _)| resource.kind == kind)
    }

    async fn converge(
        &self,
        parent: &Object,
        wanted: &[Child],
        live: &[Arc<Object>],
    ) -> Result<(), Problem> {
        let is = |child: &Child, object: &Object| {
            child.resource.kind == object.kind() && child.name == object.name()
        };
        let mut current = Vec::new();
        for child in wanted {
            let existing = live.iter().find(|object| is(child, object));
            current.push(self.apply(parent, child, existing.map(Arc::as_ref)).await?);
        }
        self.applied.lock().insert(parent.uid().clone(), current);
        for unwanted in live
            .iter()
            .filter(|object| !wanted.iter().any(|child| is(child, object)))
        {
            let Some((resource, store)) = self.store(unwanted.kind()) else {
                continue;
            };
            let path = Collection::new(resource, Some(parent.namespace())).named(unwanted.name());
            let deleted = self.cluster.delete(path, unwanted.uid()).await;
            deleted.map_err(|error| failure("delete", unwanted.kind(), unwanted.name(), &error))?;
            store.lock().mark_deleted(unwanted.uid());
        }
        Ok(())
    }

    /// Applies `child` unless nothing has changed since the last time, and returns its fingerprint.
    async fn apply(
        &self,
        parent: &Object,
        child: &Child,
        cached: Option<&Object>,
    ) -> Result<u64, Problem> {
        let (kind, name) = (&child.resource.kind, &child.name);
        let failed = |error: ApiError| failure("apply", kind, name, &error);
        let manifest = self.owned_manifest(parent, child);
        let was_applied = |print: &u64| {
            self.applied
                .lock()
                .get(parent.uid())
                .is_some_and(|all| all.contains(print))
        };
        if let Some(unchanged) = cached
            .map(|object| object.fingerprint(&manifest))
            .filter(was_applied)
        {
            return Ok(unchanged);
        }
        let path = child.collection(parent.namespace()).named(name);
        let version = match cached {
            Some(object) => Some(object.version),
            None => match self
                .cluster
                .find::<Object>(Call::get(path.clone()).metadata_only())
                .await
                .map_err(failed)?
            {
                Some(object) if object.owner() != Some(parent.uid()) => {
                    let message = format!(
                        "{kind} {name} exists and is not owned by this object; delete it or choose another name"
                    );
                    return Err(Problem {
                        reason: Reason::NameClash,
                        message,
                    });
                }
                object => object.map(|object| object.version),
            },
        };
        let mut guarded = manifest.clone();
        guarded["metadata"]["resourceVersion"] =
            version.map_or(MUST_NOT_EXIST.into(), |v| v.to_string().into());
        let object: Object = self
            .cluster
            .call(Call::apply(path, &guarded))
            .await
            .map_err(failed)?;
        let fingerprint = object.fingerprint(&manifest);
        self.applied
            .lock()
            .entry(parent.uid().clone())
            .or_default()
            .push(fingerprint);
        self.store(kind).map(|(_, store)| store.lock().put(object));
        Ok(fingerprint)
    }

    fn owned_manifest(&self, parent: &Object, child: &Child) -> Value {
        let mut manifest = child.manifest();
        manifest["metadata"]["labels"][&self.label] = json!(parent.uid());
        manifest["metadata"]["ownerReferences"] =
            controlled_by::<R::Kind>(parent.name(), &parent.uid().0);
        manifest
    }

    async fn write_status(&self, parent: &Object, status: Value) -> Result<(), ApiError> {
        if parent.json["status"] == status {
            return Ok(());
        }
        let path = Collection::of::<R::Kind>(Some(parent.namespace())).named(parent.name());
        match crate::controller::write_status(self.cluster, path, parent, &status).await? {
            crate::controller::StatusWrite::Written(version) => {
                let mut written = parent.clone();
                written.version = version;
                written.json["status"] = status;
                self.parents.lock().put(written);
            }
            // The watch is about to bring the change, and another reconcile with it.
            crate::controller::StatusWrite::Changed(_) | crate::controller::StatusWrite::Gone => {}
        }
        Ok(())
    }
}

fn failure(verb: &str, kind: &str, name: &str, error: &ApiError) -> Problem {
    let reason = if error.is_conflict() {
        Reason::Conflict
    } else {
        Reason::ApplyFailed
    };
    Problem {
        reason,
        message: format!("cannot {verb} {kind} {name}: {error}"),
    }
}
