//! All that this replica knows about CronJobs and their Jobs.
//!
//! It outlasts a term as leader. Each term lists everything again, and what we knew before then
//! shows whether a restore of etcd has taken a record away.

use super::{
    dependents::Dependents,
    facts::{
        BuiltInFacts, CachedCronJob, CalendarFacts, CronJobFacts, JobFacts, NamespaceFacts,
        built_in_key, calendar_key, namesake_key,
    },
    predecessors::{Predecessor, Predecessors},
};
use crate::{
    client::Uid,
    controller::{Cached, Change, Presence, Store},
    cronjob::api::Hold,
};
use jiff::Timestamp;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

#[derive(Default)]
pub struct Caches {
    pub cronjobs: Mutex<Store<CachedCronJob>>,
    pub jobs: Mutex<Store<JobFacts>>,
    pub predecessors: Mutex<Predecessors>,
    calendars: Mutex<Store<CalendarFacts>>,
    held_namespaces: Mutex<Store<NamespaceFacts>>,
    /// Whether a list has shown any Namespace. One that we have no right to comes as an empty one.
    sees_namespaces: AtomicBool,
    dependents: Mutex<Dependents>,
    /// The CronJob that has each name now, by its [`namesake_key`].
    namesakes: Mutex<HashMap<Uid, Uid>>,
    /// Alive while a term's watches keep the caches current.
    watched: Mutex<Weak<()>>,
}

impl Caches {
    /// Vouches for the caches from when they are `listed` until this future is dropped.
    pub async fn vouch(&self, listed: impl Future<Output = ()>) {
        listed.await;
        let watched = Arc::new(());
        *self.watched.lock() = Arc::downgrade(&watched);
        std::future::pending::<()>().await;
    }

    /// The CronJob with this UID, unless it is gone, with its calendars and its namespace's hold.
    pub fn cronjob(&self, uid: &Uid) -> Option<CronJobFacts> {
        let cached = self.cronjobs.lock().get(uid)?;
        let mut cronjob = cached.unpack();
        cronjob.add_calendars(|name| {
            let found = live_under(&self.calendars.lock(), &calendar_key(name))?;
            Some(found.calendar.clone())
        });
        let namespace = Uid(cronjob.namespace.as_str().into());
        if let Some(held) = live_under(&self.held_namespaces.lock(), &namespace) {
            cronjob.namespace_hold = held.hold.clone();
        } else if !self.sees_namespaces.load(Relaxed) {
            let end = cronjob.status.namespace_held_until;
            cronjob.namespace_hold = end.map(|end| Arc::new(Hold::Until(end)));
        }
        Some(cronjob)
    }

    /// Takes in a CronJob from a reply, ahead of the watch.
    pub fn put_cronjob(&self, cronjob: CronJobFacts) {
        self.observe_cronjob(Event::Apply(cronjob), None);
    }

    /// Every CronJob, or none if all that we have is left over from an earlier term.
    pub fn current_cronjobs(&self) -> Vec<Arc<CachedCronJob>> {
        if self.watched.lock().strong_count() == 0 {
            return Vec::new();
        }
        self.cronjobs.lock().live()
    }

    /// Takes in an event from the watch of `namespace`, and returns the CronJobs that it affects.
    pub fn observe_cronjob(
        &self,
        event: Event<CronJobFacts>,
        namespace: Option<&str>,
    ) -> (Vec<Uid>, Change) {
        let event = match event {
            Event::Apply(cronjob) => Event::Apply(cronjob.pack()),
            Event::InitApply(cronjob) => Event::InitApply(cronjob.pack()),
            Event::Delete(cronjob) => Event::Delete(cronjob.pack()),
            Event::Init => Event::Init,
            Event::InitDone => Event::InitDone,
        };
        let mut cronjobs = self.cronjobs.lock();
        let uid = match &event {
            Event::Apply(new) | Event::InitApply(new) => new.uid.clone(),
            _ => return (cronjobs.observe(event, namespace), Change::Significant),
        };
        let old = cronjobs.get(&uid);
        let affected = cronjobs.observe(event, namespace);
        let Some(new) = cronjobs.get(&uid) else {
            return (affected, Change::Significant);
        };
        let mut dependents = self.dependents.lock();
        match old {
            // Recording a failure changes the status, and must not cut its own backoff short.
            Some(old) if new.asks_the_same_as(&old) => return (affected, Change::Minor),
            Some(old) => dependents.remove(&uid, &old.dependencies()),
            None => {
                let key = namesake_key(&new.namespace, &new.name);
                self.namesakes.lock().insert(key, uid.clone());
            }
        }
        dependents.add(&uid, new.dependencies());
        (affected, Change::Significant)
    }

    /// Takes in an event from the watch of `namespace`, and returns the CronJobs that it affects.
    pub fn observe_built_in(
        &self,
        event: Event<BuiltInFacts>,
        namespace: Option<&str>,
    ) -> Vec<Uid> {
        let is_listed = matches!(event, Event::InitDone);
        let keys = self
            .predecessors
            .lock()
            .observe(event, namespace, Timestamp::now());
        let dependents = self.dependents.lock();
        if is_listed {
            dependents.all()
        } else {
            dependents.of(&keys)
        }
    }

    /// Takes in an event from the watch of `namespace`, and returns the CronJobs that it affects.
    pub fn observe_calendar(
        &self,
        event: Event<CalendarFacts>,
        namespace: Option<&str>,
    ) -> Vec<Uid> {
        let keys = observe_and_sweep(&mut self.calendars.lock(), event, namespace);
        self.dependents.lock().of(&keys)
    }

    /// Takes in an event from the watch of Namespaces, and returns the CronJobs that it affects.
    pub fn observe_namespace(&self, event: Event<NamespaceFacts>) -> Vec<Uid> {
        if matches!(event, Event::InitApply(_)) {
            self.sees_namespaces.store(true, Relaxed);
        }
        let names = observe_and_sweep(&mut self.held_namespaces.lock(), event, None);
        if names.is_empty() {
            return Vec::new();
        }
        let names: HashSet<&str> = names.iter().map(|name| &*name.0).collect();
        let cronjobs = self.cronjobs.lock().live();
        let inside = cronjobs.iter().filter(|it| names.contains(&*it.namespace));
        inside.map(|it| it.uid.clone()).collect()
    }

    /// Takes in an event from the watch of `namespace`, and returns the CronJobs that it affects.
    pub fn observe_job(&self, event: Event<JobFacts>, namespace: Option<&str>) -> Vec<Uid> {
        let mut affected = Vec::new();
        if let Event::Apply(job) | Event::InitApply(job) | Event::Delete(job) = &event
            && let Some(run) = &job.built_in
        {
            self.predecessors.lock().observe_job(job, Timestamp::now());
            affected = self.dependents.lock().of(std::slice::from_ref(&run.key));
        }
        let mut jobs = self.jobs.lock();
        for owner in jobs.observe(event, namespace) {
            if !owner.0.contains('/') {
                affected.push(owner);
                continue;
            }
            // An orphan or a built-in Job is the record of no run of ours, so its tombstone can go.
            jobs.sweep(&owner, |_| true);
            affected.extend(self.namesakes.lock().get(&owner).cloned());
            affected.extend(self.dependents.lock().of(&[owner]));
        }
        affected
    }

    /// The Jobs that count for `cronjob`, tombstones included.
    pub fn jobs_of(&self, cronjob: &CronJobFacts) -> Vec<(Arc<JobFacts>, Presence)> {
        let store = self.jobs.lock();
        let mut jobs = store.owned_by(&cronjob.uid);
        // An owner reference may name any UID, but Kubernetes honours none across namespaces.
        jobs.retain(|(job, _)| job.namespace == cronjob.namespace);

        // A former CronJob of this name did the same work, so a Job that it left running must not
        // overlap ours. It counts until the status has recorded its end.
        let active = cronjob.status.active.iter();
        let listed: HashSet<&str> = active.filter_map(|job| job.uid.as_deref()).collect();
        for (job, presence) in store.owned_by(&namesake_key(&cronjob.namespace, &cronjob.name)) {
            // No former CronJob can have run a slot of this one's time, so that Job is a stranger's.
            let scheduled_at = job.orphan.as_ref().and_then(|orphan| orphan.unlabelled_at);
            if scheduled_at.is_some_and(|time| time > cronjob.created) {
                continue;
            }
            if job.end.is_none() || listed.contains(&*job.uid.0) {
                jobs.push((job, presence));
            }
        }
        jobs
    }

    /// The batch/v1 CronJob that `cronjob` replaces, if it names one.
    pub fn predecessor_of(&self, cronjob: &CronJobFacts) -> Option<Predecessor> {
        let namespace = &cronjob.namespace;
        let names = cronjob.replaced_names();
        let predecessors = self.predecessors.lock();
        let known = names
            .iter()
            .find(|name| predecessors.knows(&built_in_key(namespace, name)));
        let name = known.or(names.last())?;
        let mut active = Vec::new();
        for (job, presence) in self.jobs.lock().owned_by(&built_in_key(namespace, name)) {
            if presence == Presence::Live {
                active.push(job);
            }
        }
        Some(predecessors.get(namespace, name, active))
    }

    /// Drops the tombstones of a deleted CronJob and of its Jobs, as no status is left to need them.
    pub fn forget(&self, uid: &Uid) {
        let mut cronjobs = self.cronjobs.lock();
        for (cronjob, presence) in cronjobs.owned_by(uid) {
            self.dependents.lock().remove(uid, &cronjob.dependencies());
            let key = namesake_key(&cronjob.namespace, &cronjob.name);
            let mut namesakes = self.namesakes.lock();
            if presence == Presence::Gone && namesakes.get(&key) == Some(uid) {
                namesakes.remove(&key);
            }
        }
        cronjobs.sweep(uid, |_| true);
        drop(cronjobs);
        self.jobs.lock().sweep(uid, |_| true);
    }
}

/// For objects that are the record of no run, so that their tombstones can go at once.
fn observe_and_sweep<T: Cached>(
    store: &mut Store<T>,
    event: Event<T>,
    namespace: Option<&str>,
) -> Vec<Uid> {
    let keys = store.observe(event, namespace);
    for key in &keys {
        store.sweep(key, |_| true);
    }
    keys
}

/// During a list, an object and the namesake that has replaced it are both there.
fn live_under<T: Cached>(store: &Store<T>, key: &Uid) -> Option<Arc<T>> {
    let objects = store.owned_by(key).into_iter().map(|(object, _)| object);
    objects.max_by_key(|object| object.version())
}
