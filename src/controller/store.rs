//! A cache indexed by owner UID, which never falls behind this process's own writes.
//!
//! Replies to our writes go in beside watch events, and the newer version wins. A deleted object
//! stays as a tombstone until its owner's reconcile has seen it.

use super::Tenant;
use crate::client::{ResourceVersion, Uid};
use kube::runtime::watcher::Event;
use std::{collections::HashMap, sync::Arc};

/// The few fields of an object that are worth keeping.
pub trait Cached {
    fn uid(&self) -> &Uid;
    fn version(&self) -> ResourceVersion;
    fn namespace(&self) -> &str;
    /// Whose reconcile this object concerns: its controller, itself, or no one.
    fn owner(&self) -> Option<&Uid>;
    /// Carries over what only the previous version can tell.
    fn inherit(&mut self, _previous: &Self) {}
}

/// Whether a cached object still exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Live,
    /// We know that it is deleted, but the watch may still bring older news of it.
    Deleted,
    /// The watch has reported its end.
    Gone,
}

struct Entry<T> {
    object: Arc<T>,
    presence: Presence,
    /// A fresh list has begun and has not yet shown this object.
    awaiting_list: bool,
}

pub struct Store<T> {
    /// In the order of their UIDs. Most owners have one or two, for which a map would be mostly air.
    by_owner: HashMap<Uid, Vec<Entry<T>>>,
    owners: HashMap<Uid, Uid>,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self {
            by_owner: HashMap::new(),
            owners: HashMap::new(),
        }
    }
}

impl<T: Cached> Store<T> {
    /// Takes in an event from the watch of `namespace`, and returns the owners that it affects.
    pub fn observe(&mut self, event: Event<T>, namespace: Option<&str>) -> Vec<Uid> {
        match event {
            Event::Apply(object) | Event::InitApply(object) => self.put(object),
            Event::Delete(object) => {
                let uid = object.uid().clone();
                self.put(object);
                self.mark(&uid, Presence::Gone).into_iter().collect()
            }
            Event::Init => {
                for (_, entry) in self.entries_in(namespace) {
                    entry.awaiting_list = true;
                }
                Vec::new()
            }
            // Whatever the list did not show was deleted while we were not watching.
            Event::InitDone => {
                let mut affected = Vec::new();
                for (owner, entry) in self.entries_in(namespace) {
                    if entry.awaiting_list {
                        entry.presence = Presence::Gone;
                        affected.push(owner.clone());
                    }
                }
                affected
            }
        }
    }

    /// Takes in an object unless a newer version is known, and returns the owners that it affects.
    pub fn put(&mut self, mut object: T) -> Vec<Uid> {
        let uid = object.uid().clone();
        let mut presence = Presence::Live;
        let mut affected = Vec::new();
        if let Some(known) = self.entry(&uid) {
            // After a restore of etcd, a fresh list may rightly go back in time.
            if !known.awaiting_list && object.version() <= known.object.version() {
                return affected;
            }
            if known.object.owner() == object.owner() {
                object.inherit(&known.object);
                // We deleted it, so this is news from before that, and does not bring it back.
                if known.presence == Presence::Deleted && !known.awaiting_list {
                    presence = Presence::Deleted;
                }
            } else {
                // To its former owner, it is as good as deleted.
                affected.extend(self.mark(&uid, Presence::Gone));
            }
        }
        if let Some(owner) = object.owner().cloned() {
            let entry = Entry {
                object: Arc::new(object),
                presence,
                awaiting_list: false,
            };
            let entries = self
                .by_owner
                .entry(owner.clone())
                .or_insert_with(|| Vec::with_capacity(1));
            match place_of(&uid, entries) {
                Ok(place) => entries[place] = entry,
                Err(place) => entries.insert(place, entry),
            }
            self.owners.insert(uid, owner.clone());
            affected.push(owner);
        }
        affected
    }

    /// Notes that an object is deleted, ahead of the watch.
    pub fn mark_deleted(&mut self, uid: &Uid) {
        if self
            .entry(uid)
            .is_some_and(|entry| entry.presence == Presence::Live)
        {
            self.mark(uid, Presence::Deleted);
        }
    }

    /// Everything that `owner` owns, tombstones included.
    pub fn owned_by(&self, owner: &Uid) -> Vec<(Arc<T>, Presence)> {
        let entries = self.by_owner.get(owner).into_iter().flatten();
        entries
            .map(|entry| (entry.object.clone(), entry.presence))
            .collect()
    }

    /// Every object that still exists, in no order.
    pub fn live(&self) -> Vec<Arc<T>> {
        let entries = self.by_owner.values().flatten();
        entries
            .filter(|entry| entry.presence == Presence::Live)
            .map(|entry| entry.object.clone())
            .collect()
    }

    /// The live object that is its own owner, as the objects that a controller reconciles are.
    pub fn get(&self, uid: &Uid) -> Option<Arc<T>> {
        let entries = self.by_owner.get(uid)?;
        let entry = entries.get(place_of(uid, entries).ok()?)?;
        match entry.presence {
            Presence::Live => Some(entry.object.clone()),
            Presence::Deleted | Presence::Gone => None,
        }
    }

    /// The namespace of the object that is its own owner. One that is gone has none, and needs no share.
    pub fn tenant_of(&self, uid: &Uid) -> Tenant {
        match self.get(uid) {
            Some(object) => object.namespace().into(),
            None => Tenant::default(),
        }
    }

    /// Drops those of `owner`'s tombstones that its reconcile has `seen`.
    pub fn sweep(&mut self, owner: &Uid, seen: impl Fn(&Uid) -> bool) {
        let Some(entries) = self.by_owner.get_mut(owner) else {
            return;
        };
        for entry in entries.extract_if(.., |entry| {
            entry.presence == Presence::Gone && seen(entry.object.uid())
        }) {
            let uid = entry.object.uid();
            if self.owners.get(uid) == Some(owner) {
                self.owners.remove(uid);
            }
        }
        if entries.is_empty() {
            self.by_owner.remove(owner);
        }
    }

    fn entry(&mut self, uid: &Uid) -> Option<&mut Entry<T>> {
        let entries = self.by_owner.get_mut(self.owners.get(uid)?)?;
        let place = place_of(uid, entries).ok()?;
        entries.get_mut(place)
    }

    fn mark(&mut self, uid: &Uid, presence: Presence) -> Option<Uid> {
        let entry = self.entry(uid)?;
        entry.presence = presence;
        entry.awaiting_list = false;
        self.owners.get(uid).cloned()
    }

    fn entries_in(
        &mut self,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = (&Uid, &mut Entry<T>)> {
        let all = self
            .by_owner
            .iter_mut()
            .flat_map(|(owner, entries)| entries.iter_mut().map(move |entry| (owner, entry)));
        all.filter(move |(_, entry)| namespace.is_none_or(|name| entry.object.namespace() == name))
    }
}

/// Where the object with `uid` is, or else where it belongs.
fn place_of<T: Cached>(uid: &Uid, entries: &[Entry<T>]) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.object.uid().cmp(uid))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Thing(Uid, u64, Option<Uid>);

    impl Cached for Thing {
        fn uid(&self) -> &Uid {
            &self.0
        }
        fn version(&self) -> ResourceVersion {
            ResourceVersion(self.1)
        }
        fn namespace(&self) -> &str {
            "here"
        }
        fn owner(&self) -> Option<&Uid> {
            self.2.as_ref()
        }
    }

    fn uid(text: &str) -> Uid {
        Uid(text.into())
    }

    fn thing(name: &str, version: u64) -> Thing {
        Thing(uid(name), version, Some(uid("owner")))
    }

    fn contents(store: &Store<Thing>) -> Vec<(u64, Presence)> {
        store
            .owned_by(&uid("owner"))
            .iter()
            .map(|(thing, presence)| (thing.1, *presence))
            .collect()
    }

    #[test]
    fn a_lagging_watch_undoes_neither_a_write_nor_a_deletion() {
        let mut store = Store::default();
        store.put(thing("a", 5));
        assert!(store.observe(Event::Apply(thing("a", 4)), None).is_empty());
        store.mark_deleted(&uid("a"));
        store.sweep(&uid("owner"), |_| true);
        store.observe(Event::Apply(thing("a", 6)), None);
        assert_eq!(contents(&store), [(6, Presence::Deleted)]);
        store.observe(Event::Delete(thing("a", 7)), None);
        store.sweep(&uid("owner"), |_| true);
        assert!(store.by_owner.is_empty() && store.owners.is_empty());
    }

    #[test]
    fn a_fresh_list_buries_what_it_lacks_but_not_what_we_wrote_meanwhile() {
        let mut store = Store::default();
        store.put(thing("a", 1));
        store.put(thing("b", 9));
        store.observe(Event::Init, Some("elsewhere"));
        assert!(store.observe(Event::InitDone, Some("elsewhere")).is_empty());
        store.observe(Event::Init, None);
        store.put(thing("c", 10));
        store.observe(Event::InitApply(thing("b", 2)), None);
        assert_eq!(store.observe(Event::InitDone, None), [uid("owner")]);
        assert_eq!(
            contents(&store),
            [
                (1, Presence::Gone),
                (2, Presence::Live),
                (10, Presence::Live)
            ]
        );
    }

    #[test]
    fn an_orphaned_object_leaves_its_owner() {
        let mut store = Store::default();
        store.put(thing("a", 1));
        assert_eq!(store.put(Thing(uid("a"), 2, None)), [uid("owner")]);
        assert_eq!(contents(&store), [(1, Presence::Gone)]);
    }
}
