//! Paces the repairs of a `caBundle` that someone else keeps overwriting.
//!
//! Two installs that share a webhook configuration each put their own CA back as soon as they see
//! the other's, and would do so as fast as the API server lets them.

use crate::client::Uid;
use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

/// This many writes of one bundle to one configuration wait for nothing.
const PROMPT_WRITES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A configuration that has needed no write for this long is no longer fought over.
const QUIET: Duration = Duration::from_secs(180);

/// This replica's recent writes to each configuration. One that is recreated has a new UID.
#[derive(Default)]
pub struct Repairs(HashMap<Uid, Writes>);

struct Writes {
    bundle: String,
    count: u32,
    last: Instant,
}

impl Repairs {
    /// Whether it is too soon to write `bundle` to this configuration again.
    pub fn must_wait(&self, configuration: &Uid, bundle: &str, now: Instant) -> bool {
        if let Some(writes) = self.0.get(configuration)
            && writes.bundle == bundle
            && let Some(doublings) = writes.count.checked_sub(PROMPT_WRITES)
        {
            let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(doublings));
            return now < writes.last + pause.min(LONGEST_PAUSE);
        }
        false
    }

    /// Whether the configuration has needed so many writes that it must be fought over.
    pub fn is_contested(&self, configuration: &Uid) -> bool {
        let writes = self.0.get(configuration);
        writes.is_some_and(|writes| writes.count >= PROMPT_WRITES)
    }

    pub fn record(&mut self, configuration: &Uid, bundle: &str, now: Instant) {
        self.0.retain(|_, writes| now < writes.last + QUIET);
        let earlier = match self.0.get(configuration) {
            Some(writes) if writes.bundle == bundle => writes.count,
            _ => 0,
        };
        let writes = Writes {
            bundle: bundle.to_owned(),
            count: earlier.saturating_add(1),
            last: now,
        };
        self.0.insert(configuration.clone(), writes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fight_slows_to_a_write_a_minute_and_holds_up_nothing_else() {
        let start = Instant::now();
        let at = |second| start + Duration::from_secs(second);
        let shared = Uid("shared".into());
        let mut repairs = Repairs::default();
        let mut fight = |seconds: std::ops::Range<u64>| {
            let mut writes = Vec::new();
            for second in seconds {
                while !repairs.must_wait(&shared, "ours", at(second)) {
                    repairs.record(&shared, "ours", at(second));
                    writes.push(second);
                }
            }
            writes
        };
        assert_eq!(fight(0..200), [0, 0, 0, 0, 1, 3, 7, 15, 31, 63, 123, 183]);
        assert_eq!(fight(400..401), [400; 4]);
        assert!(repairs.is_contested(&shared));
        assert!(!repairs.must_wait(&shared, "rotated", at(400)));
        assert!(!repairs.must_wait(&Uid("recreated".into()), "ours", at(400)));
        repairs.record(&shared, "rotated", at(400));
        assert!(!repairs.is_contested(&shared));
    }
}
