//! The CronJobs that are waiting for a check. Namespaces take turns, one check each. Pure.

use super::timing::Urgency;
use crate::client::Uid;
use std::collections::{HashMap, VecDeque};

/// A namespace whose checks hang can hold only so many of the places.
const MOST_RUNNING_PER_NAMESPACE: usize = 2;

#[derive(Default)]
pub struct Line {
    /// The namespaces that have a CronJob waiting, the next to be served first.
    turns: VecDeque<String>,
    waiting: HashMap<String, Waiting>,
    /// How urgently each waiting CronJob is listed. An entry that disagrees is a leftover.
    listed: HashMap<Uid, Urgency>,
    /// The namespace of each check that is running.
    running: HashMap<Uid, String>,
}

#[derive(Default)]
struct Waiting {
    awaited: VecDeque<Uid>,
    routine: VecDeque<Uid>,
    /// Whether the last turn went to an awaited check. The two kinds alternate, so that many
    /// standing faults cannot starve the checks ahead of slots.
    served_awaited: bool,
}

impl Line {
    /// Does nothing if it is running, or waiting as urgently already.
    pub fn join(&mut self, namespace: &str, uid: &Uid, urgency: Urgency) {
        let listed = self.listed.get(uid).copied();
        if self.running.contains_key(uid)
            || listed == Some(urgency)
            || listed == Some(Urgency::Awaited)
        {
            return;
        }
        self.listed.insert(uid.clone(), urgency);
        if !self.waiting.contains_key(namespace) {
            self.turns.push_back(namespace.to_owned());
        }
        let waiting = self.waiting.entry(namespace.to_owned()).or_default();
        match urgency {
            Urgency::Awaited => waiting.awaited.push_back(uid.clone()),
            Urgency::Routine => waiting.routine.push_back(uid.clone()),
        }
    }

    pub fn has_turn(&self) -> bool {
        self.next_namespace().is_some()
    }

    fn next_namespace(&self) -> Option<usize> {
        self.turns.iter().position(|namespace| {
            let running = self.running.values().filter(|it| *it == namespace);
            running.count() < MOST_RUNNING_PER_NAMESPACE
        })
    }

    /// The next CronJob to check, which counts as running until [`Self::finish`].
    pub fn take_turn(&mut self) -> Option<Uid> {
        loop {
            let namespace = self.turns.remove(self.next_namespace()?)?;
            let waiting = self.waiting.get_mut(&namespace)?;
            let (uid, urgency) = waiting.pop()?;
            if waiting.awaited.is_empty() && waiting.routine.is_empty() {
                self.waiting.remove(&namespace);
            } else {
                self.turns.push_back(namespace.clone());
            }
            if self.listed.get(&uid) == Some(&urgency) {
                self.listed.remove(&uid);
                self.running.insert(uid.clone(), namespace);
                return Some(uid);
            }
        }
    }

    pub fn finish(&mut self, uid: &Uid) {
        self.running.remove(uid);
    }
}

impl Waiting {
    fn pop(&mut self) -> Option<(Uid, Urgency)> {
        let is_routines_turn = self.served_awaited && !self.routine.is_empty();
        self.served_awaited = !is_routines_turn && !self.awaited.is_empty();
        if self.served_awaited {
            Some((self.awaited.pop_front()?, Urgency::Awaited))
        } else {
            Some((self.routine.pop_front()?, Urgency::Routine))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each name is its namespace and a number. Capitals are awaited.
    fn line_of(names: &str) -> Line {
        let mut line = Line::default();
        for name in names.split(' ') {
            let lower = name.to_lowercase();
            let urgency = if name == lower {
                Urgency::Routine
            } else {
                Urgency::Awaited
            };
            line.join(&lower[..1], &Uid(lower.as_str().into()), urgency);
        }
        line
    }

    #[test]
    fn namespaces_take_turns_and_neither_kind_of_check_starves_the_other() {
        for (joined, served) in [
            ("a1 a2 a3 b1 c1 b2", "a1 b1 c1 a2 b2 a3"),
            ("a1 a2 A3 A4 A5", "a3 a1 a4 a2 a5"),
            ("a1 a1 a2 A2 a2", "a2 a1"),
        ] {
            let mut line = line_of(joined);
            let mut order = Vec::new();
            while let Some(uid) = line.take_turn() {
                line.finish(&uid);
                order.push(uid.0);
            }
            assert_eq!(order.join(" "), served);
            assert!(line.waiting.is_empty() && line.listed.is_empty() && !line.has_turn());
        }
    }

    #[test]
    fn a_namespace_whose_checks_hang_holds_only_two_places() {
        let mut line = line_of("a1 a2 a3 a4 b1");
        let running: Vec<_> = std::iter::from_fn(|| line.take_turn())
            .map(|uid| uid.0)
            .collect();
        assert_eq!(running.join(" "), "a1 b1 a2");
        line.join("a", &Uid("a1".into()), Urgency::Awaited);
        line.finish(&Uid("a1".into()));
        assert_eq!(line.take_turn(), Some(Uid("a3".into())));
    }
}
