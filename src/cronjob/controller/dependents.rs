//! Which CronJobs to plan again when some other object changes. Pure.

use crate::client::Uid;
use std::collections::{HashMap, HashSet};

/// By a key that stands for the other object, whether or not it exists.
#[derive(Default)]
pub struct Dependents(HashMap<Uid, HashSet<Uid>>);

impl Dependents {
    pub fn add(&mut self, cronjob: &Uid, keys: Vec<Uid>) {
        for key in keys {
            self.0.entry(key).or_default().insert(cronjob.clone());
        }
    }

    pub fn remove(&mut self, cronjob: &Uid, keys: &[Uid]) {
        for key in keys {
            if let Some(dependents) = self.0.get_mut(key) {
                dependents.remove(cronjob);
                if dependents.is_empty() {
                    self.0.remove(key);
                }
            }
        }
    }

    pub fn of(&self, keys: &[Uid]) -> Vec<Uid> {
        keys.iter()
            .filter_map(|key| self.0.get(key))
            .flatten()
            .cloned()
            .collect()
    }

    pub fn all(&self) -> Vec<Uid> {
        self.0.values().flatten().cloned().collect()
    }
}
