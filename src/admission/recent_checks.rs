//! The checks that have just passed, so that an apply need not repeat the check of its own diff.
//!
//! A check also depends on the state of the cluster, which no key can hold. So it is kept only
//! briefly, and only if it found no fault: whoever mends a fault is checked afresh.

use crate::pod::check::{Finding, FindingKind};
use aws_lc_rs::digest::{Context, SHA256};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

const LIFETIME: Duration = Duration::from_secs(10);
const MOST_CHECKS: usize = 1024;
const MOST_FINDINGS: usize = 4;

/// A digest of all that a check sends. It is cryptographic, as users choose what goes into it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CheckKey([u8; 32]);

impl CheckKey {
    pub fn of(parts: &[&str]) -> Self {
        let mut digest = Context::new(&SHA256);
        for part in parts {
            digest.update(&part.len().to_le_bytes());
            digest.update(part.as_bytes());
        }
        let mut key = [0; 32];
        key.copy_from_slice(digest.finish().as_ref());
        Self(key)
    }
}

struct Passed {
    key: CheckKey,
    began: Instant,
    findings: Vec<Finding>,
}

/// The newest comes first.
#[derive(Default)]
pub struct RecentChecks(VecDeque<Passed>);

impl RecentChecks {
    pub fn recall(&self, key: &CheckKey, now: Instant) -> Option<Vec<Finding>> {
        let passed = self.0.iter().find(|passed| passed.key == *key)?;
        if now.duration_since(passed.began) >= LIFETIME {
            return None;
        }
        Some(passed.findings.clone())
    }

    pub fn remember(&mut self, key: CheckKey, findings: &[Finding], began: Instant) {
        let is_harmless =
            |it: &Finding| matches!(it.kind, FindingKind::SecretUnseen | FindingKind::Advice);
        if findings.len() > MOST_FINDINGS || !findings.iter().all(is_harmless) {
            return;
        }
        self.0.truncate(MOST_CHECKS - 1);
        self.0.push_front(Passed {
            key,
            began,
            findings: findings.to_vec(),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_check_that_passed_is_kept_and_only_briefly() {
        let (now, key) = (Instant::now(), CheckKey::of(&["a", "b"]));
        for (kind, is_kept) in [
            (FindingKind::Advice, true),
            (FindingKind::Missing, false),
            (FindingKind::Refused, false),
            (FindingKind::Failed, false),
            (FindingKind::Untried, false),
        ] {
            let (mut recent, findings) = (
                RecentChecks::default(),
                vec![Finding::new(kind, "spec", "why")],
            );
            recent.remember(key.clone(), &findings, now);
            assert_eq!(
                recent.recall(&key, now + LIFETIME / 2),
                is_kept.then_some(findings)
            );
            assert_eq!(recent.recall(&key, now + LIFETIME), None);
            assert_eq!(recent.recall(&CheckKey::of(&["ab", ""]), now), None);
        }
    }

    #[test]
    fn the_oldest_makes_room() {
        let (now, mut recent) = (Instant::now(), RecentChecks::default());
        let key = |number: usize| CheckKey::of(&[&number.to_string()]);
        for number in 0..=MOST_CHECKS {
            recent.remember(key(number), &[], now);
        }
        assert!(recent.recall(&key(0), now).is_none() && recent.recall(&key(1), now).is_some());
    }
}
