//! What we know of each batch/v1 CronJob. Pure.
//!
//! A GitOps tool may delete the old CronJob before it creates ours, and its Jobs go with it. So all
//! of them are followed, whether or not anything replaces them yet, and remembered for a while.

use super::facts::{BuiltInFacts, JobFacts, built_in_key};
use crate::{
    client::{ResourceVersion, Uid},
    schedule::{second_after, shift},
};
use jiff::{SignedDuration, Timestamp};
use kube::runtime::watcher::Event;
use std::{collections::HashMap, sync::Arc};

const REMEMBERED_FOR: SignedDuration = SignedDuration::from_mins(10);
/// No controller's clock is further than this ahead of the API server's.
const MOST_SKEW: SignedDuration = SignedDuration::from_mins(1);

/// The CronJob that one of ours replaces, as a plan sees it.
#[derive(Debug, Clone)]
pub struct Predecessor {
    pub name: String,
    pub stage: Stage,
    /// The latest slot that it gave a Job.
    pub ran_through: Option<Timestamp>,
    /// It will start no slot up to this time: its creation, or the last slot that we claimed.
    pub excluded_through: Option<Timestamp>,
    /// Its version, if it exists.
    pub version: Option<ResourceVersion>,
    /// Its Jobs that have not finished.
    pub active: Vec<Arc<JobFacts>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Live,
    /// It has been suspended or deleted, no later than this.
    Stopped {
        since: Timestamp,
    },
    /// The list of this time lacked it, and we did not see it go.
    Absent {
        since: Timestamp,
    },
    /// We have not been able to list yet.
    Unknown,
}

#[derive(Default)]
struct Record {
    object: Option<BuiltInFacts>,
    stopped_at: Option<Timestamp>,
    is_deleted: bool,
    /// The latest slot that we have seen a Job for.
    last_job_slot: Option<Timestamp>,
    /// When we last had news of it.
    heard_at: Timestamp,
    /// A fresh list has begun and has not yet shown it.
    awaiting_list: bool,
}

/// Everything is filed under [`built_in_key`].
#[derive(Default)]
pub struct Predecessors {
    records: HashMap<Uid, Record>,
    /// When the watch of each namespace, or of all, last finished a list.
    listed_at: HashMap<Option<String>, Timestamp>,
    next_sweep: Timestamp,
}

impl Predecessors {
    /// Takes in an event from the watch of `namespace`, and returns the keys that it affects.
    pub fn observe(
        &mut self,
        event: Event<BuiltInFacts>,
        namespace: Option<&str>,
        now: Timestamp,
    ) -> Vec<Uid> {
        match event {
            Event::Apply(object) | Event::InitApply(object) => vec![self.put(object, now)],
            Event::Delete(object) => {
                let version = object.version;
                let key = self.put(object, now);
                self.mark_deleted(&key, version, now);
                vec![key]
            }
            Event::Init => {
                for record in self.records.values_mut() {
                    record.awaiting_list |= record.was_seen_in(namespace);
                }
                Vec::new()
            }
            Event::InitDone => {
                // It may have run more slots before it went, so what we knew of it is no guide.
                for record in self.records.values_mut() {
                    if record.awaiting_list && record.was_seen_in(namespace) {
                        record.awaiting_list = false;
                        if !record.is_deleted {
                            record.object = None;
                        }
                    }
                }
                self.listed_at.insert(namespace.map(str::to_owned), now);
                Vec::new()
            }
        }
    }

    /// Takes in an object unless a newer version is known, and returns its key.
    pub fn put(&mut self, object: BuiltInFacts, now: Timestamp) -> Uid {
        let key = built_in_key(&object.namespace, &object.name);
        let record = self.record(&key, now);
        let known = record.object.as_ref();
        // After a restore of etcd, a fresh list may rightly go back in time.
        if !record.awaiting_list && known.is_some_and(|known| object.version <= known.version) {
            return key;
        }
        let same = known.filter(|known| known.uid == object.uid);
        record.stopped_at = match same {
            _ if object.is_live => None,
            Some(known) if known.is_live => Some(now),
            Some(known) if known.generation == object.generation => record.stopped_at,
            // The stamp has whole seconds, and no edit was later than it.
            _ => Some(object.written_at.map_or(now, second_after).min(now)),
        };
        // A read has shown it to be gone, so this is news from before that.
        record.is_deleted &= same.is_some() && !record.awaiting_list;
        if record.is_deleted {
            record.stopped_at.get_or_insert(now);
        }
        record.awaiting_list = false;
        record.object = Some(object);
        key
    }

    /// Notes that it is gone, unless we know of something newer than `version`.
    pub fn mark_deleted(&mut self, key: &Uid, version: ResourceVersion, now: Timestamp) {
        let record = self.record(key, now);
        if record
            .object
            .as_ref()
            .is_some_and(|known| known.version <= version)
        {
            record.is_deleted = true;
            record.stopped_at.get_or_insert(now);
        }
    }

    /// Notes that a deleted CronJob's `slot` is ours, so that no later successor runs it again.
    pub fn claim_of_deleted(&mut self, key: &Uid, slot: Timestamp) {
        if let Some(record) = self.records.get_mut(key)
            && record.is_deleted
            && let Some(object) = &mut record.object
            && object.last_slot.is_none_or(|last| last < slot)
        {
            object.last_slot = Some(slot);
            object.last_slot_is_ours = true;
        }
    }

    /// Notes the slot of `job`, if the built-in controller made it.
    pub fn observe_job(&mut self, job: &JobFacts, now: Timestamp) {
        if let Some(run) = &job.built_in
            && run.slot <= shift(job.created, MOST_SKEW)
        {
            let record = self.record(&run.key, now);
            record.last_job_slot = Some(record.last_job_slot.unwrap_or(run.slot).max(run.slot));
        }
    }

    fn record(&mut self, key: &Uid, now: Timestamp) -> &mut Record {
        if now >= self.next_sweep {
            self.next_sweep = shift(now, REMEMBERED_FOR / 10);
            let long_ago = shift(now, -REMEMBERED_FOR);
            self.records.retain(|_, record| {
                (record.object.is_some() && !record.is_deleted) || record.heard_at > long_ago
            });
        }
        let record = self.records.entry(key.clone()).or_default();
        record.heard_at = now;
        record
    }

    /// Whether a CronJob under `key` exists, or did lately.
    pub fn knows(&self, key: &Uid) -> bool {
        self.records
            .get(key)
            .is_some_and(|record| record.object.is_some())
    }

    pub fn is_deleted(&self, key: &Uid) -> bool {
        self.records
            .get(key)
            .is_some_and(|record| record.is_deleted)
    }

    pub fn get(&self, namespace: &str, name: &str, active: Vec<Arc<JobFacts>>) -> Predecessor {
        let record = self.records.get(&built_in_key(namespace, name));
        let mut predecessor = Predecessor {
            name: name.to_owned(),
            stage: self.stage_of_unseen(namespace),
            ran_through: record.and_then(|record| record.last_job_slot),
            excluded_through: None,
            version: None,
            active,
        };
        let Some(record) = record else {
            return predecessor;
        };
        let Some(object) = &record.object else {
            return predecessor;
        };
        predecessor.stage = match record.stopped_at {
            Some(since) => Stage::Stopped { since },
            None => Stage::Live,
        };
        predecessor.excluded_through = Some(object.created);
        if let Some(slot) = object.last_slot {
            let through = if object.last_slot_is_ours {
                &mut predecessor.excluded_through
            } else {
                &mut predecessor.ran_through
            };
            *through = Some(through.unwrap_or(slot).max(slot));
        }
        if !record.is_deleted {
            predecessor.version = Some(object.version);
        }
        predecessor
    }

    fn stage_of_unseen(&self, namespace: &str) -> Stage {
        let mut lists = self.listed_at.iter();
        match lists.find(|(listed, _)| listed.as_deref().is_none_or(|name| name == namespace)) {
            Some((_, &since)) => Stage::Absent { since },
            None => Stage::Unknown,
        }
    }
}

impl Record {
    /// `None` is any namespace.
    fn was_seen_in(&self, namespace: Option<&str>) -> bool {
        let object = self.object.as_ref();
        object.is_some_and(|object| namespace.is_none_or(|name| object.namespace == name))
    }
}

impl Predecessor {
    /// The time through which it, or an earlier successor, has dealt with every slot.
    pub fn dealt_through(&self) -> Option<Timestamp> {
        [self.ran_through, self.excluded_through]
            .into_iter()
            .flatten()
            .max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cronjob::controller::facts::BuiltInRun;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn old(version: u64, is_live: bool) -> BuiltInFacts {
        BuiltInFacts {
            uid: Uid("old".into()),
            version: ResourceVersion(version),
            namespace: "ns".into(),
            name: "old".into(),
            generation: 1 + i64::from(!is_live),
            created: at(0),
            is_live,
            written_at: Some(at(5)),
            last_slot: Some(at(60)),
            last_slot_is_ours: false,
        }
    }

    fn seen(known: &Predecessors) -> Predecessor {
        known.get("ns", "old", Vec::new())
    }

    #[test]
    fn it_has_stopped_since_we_saw_it_stop_or_else_since_its_stamp() {
        use Event::*;
        let stopped = |second| Stage::Stopped { since: at(second) };
        for (events, expected) in [
            (vec![], Stage::Unknown),
            (vec![Init, InitDone], Stage::Absent { since: at(101) }),
            (vec![Apply(old(1, true))], Stage::Live),
            (vec![Apply(old(1, false))], stopped(6)),
            (
                vec![
                    Apply(old(1, true)),
                    Apply(old(2, false)),
                    Apply(old(3, false)),
                ],
                stopped(101),
            ),
            (
                vec![Apply(old(1, true)), Delete(old(2, true))],
                stopped(101),
            ),
            (
                vec![Apply(old(1, false)), Delete(old(2, false))],
                stopped(6),
            ),
            (vec![Apply(old(2, true)), Apply(old(1, false))], Stage::Live),
            (
                vec![
                    Apply(old(2, false)),
                    Init,
                    InitApply(old(1, true)),
                    InitDone,
                ],
                Stage::Live,
            ),
            (
                vec![Apply(old(1, true)), Init, InitDone],
                Stage::Absent { since: at(102) },
            ),
            (vec![Delete(old(2, true)), Init, InitDone], stopped(100)),
            (
                vec![
                    Delete(old(2, true)),
                    Init,
                    InitApply(old(1, true)),
                    InitDone,
                ],
                Stage::Live,
            ),
        ] {
            let mut known = Predecessors::default();
            let history = format!("{events:?}");
            for (second, event) in (100..).zip(events) {
                known.observe(event, None, at(second));
            }
            assert_eq!(seen(&known).stage, expected, "{history}");
        }
    }

    #[test]
    fn a_deleted_one_is_remembered_for_a_while_with_its_jobs_and_our_claims() {
        let key = built_in_key("ns", "old");
        let job = |slot| JobFacts {
            built_in: Some(Box::new(BuiltInRun {
                key: key.clone(),
                slot: at(slot),
            })),
            ..JobFacts::example("old-2", at(120))
        };
        let mut known = Predecessors::default();
        known.observe(Event::Delete(old(1, true)), None, at(121));
        for slot in [120, 60, 9000] {
            known.observe_job(&job(slot), at(121));
        }
        known.claim_of_deleted(&key, at(180));
        let Predecessor {
            ran_through,
            excluded_through,
            version,
            ..
        } = seen(&known);
        assert_eq!(
            (ran_through, excluded_through, version),
            (Some(at(120)), Some(at(180)), None)
        );

        known.put(
            BuiltInFacts {
                name: "other".into(),
                ..old(2, true)
            },
            at(722),
        );
        assert_eq!(seen(&known).dealt_through(), None);
    }
}
