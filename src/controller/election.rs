//! When a candidate may take a Lease. Pure, and judged on our own monotonic clock alone.

use k8s_openapi::api::coordination::v1::LeaseSpec;
use std::time::Duration;
use tokio::time::Instant;

pub const LEASE_SECONDS: u16 = 15;

/// What a candidate has seen of the Lease, and since when.
#[derive(Debug, Default)]
pub struct Observation {
    seen: Option<LeaseSpec>,
    /// Until when another replica may still believe that it leads.
    held_until: Option<Instant>,
}

impl Observation {
    /// Notes the Lease as read at `now`, and returns how long `identity` must still wait for it.
    pub fn wait(&mut self, lease: Option<&LeaseSpec>, identity: &str, now: Instant) -> Duration {
        // The times in a Lease come from another clock, so any change counts as a renewal now.
        if self.seen.as_ref() != lease {
            // Neither deleting a Lease nor restoring an older one tells its holder to stop.
            let is_undone = lease.is_none() || transitions(lease) < transitions(self.seen.as_ref());
            let is_held = (is_undone && self.held_until.is_some())
                || lease.is_some_and(|lease| is_held_by_another(lease, identity));
            self.seen = lease.cloned();
            self.held_until = if is_held {
                Some(now + duration_of(lease))
            } else {
                None
            };
        }
        match self.held_until {
            Some(until) => until.saturating_duration_since(now),
            None => Duration::ZERO,
        }
    }
}

fn is_held_by_another(lease: &LeaseSpec, identity: &str) -> bool {
    match lease.holder_identity.as_deref() {
        None | Some("") => false,
        Some(holder) => holder != identity,
    }
}

fn transitions(lease: Option<&LeaseSpec>) -> Option<i32> {
    lease?.lease_transitions
}

fn duration_of(lease: Option<&LeaseSpec>) -> Duration {
    let seconds = lease.and_then(|lease| u64::try_from(lease.lease_duration_seconds?).ok());
    Duration::from_secs(seconds.unwrap_or(LEASE_SECONDS.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lease_is_free_when_released_or_unchanged_for_its_duration() {
        let held = |holder: &str, renewals| {
            Some(LeaseSpec {
                holder_identity: Some(holder.into()),
                lease_duration_seconds: Some(15),
                lease_transitions: Some(renewals),
                ..Default::default()
            })
        };
        let (start, mut observation) = (Instant::now(), Observation::default());
        for (second, lease, wait) in [
            (0, None, 0),
            (1, held("other", 1), 15),
            (10, held("other", 1), 6),
            (11, held("other", 2), 15),
            (26, held("other", 2), 0),
            (27, held("other", 3), 15),
            (28, None, 15),
            (29, held("", 3), 0),
            (30, held("me", 4), 0),
            (31, held("other", 5), 15),
            // A restore of etcd brings back our own term, and then a release.
            (32, held("me", 4), 15),
            (33, held("", 3), 15),
            (48, held("", 3), 0),
        ] {
            let now = start + Duration::from_secs(second);
            assert_eq!(
                observation.wait(lease.as_ref(), "me", now).as_secs(),
                wait,
                "at {second}"
            );
        }
    }
}
