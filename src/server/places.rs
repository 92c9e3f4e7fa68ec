//! The places for connections on one port, and who gives one up when all are taken.

use super::activity::{Activity, Tally};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// What a port is for, which sets how many connections it holds.
#[derive(Clone, Copy)]
pub enum Purpose {
    Webhooks,
    /// Probes or metrics.
    Monitoring,
}

const WEBHOOK_PLACES: u64 = 1024;
const MONITORING_PLACES: u64 = 256;
/// The three ports together leave half of the file descriptors for calls to the API server.
const DESCRIPTORS_NEEDED: u64 = 2 * (WEBHOOK_PLACES + 2 * MONITORING_PLACES);

impl Purpose {
    /// Fewer if the process may not open enough files, so that no port can starve the others.
    pub fn places(self) -> usize {
        let wanted = match self {
            Self::Webhooks => WEBHOOK_PLACES,
            Self::Monitoring => MONITORING_PLACES,
        };
        // Container runtimes may set a soft limit of 1,024, far below the hard one.
        let descriptors = match rlimit::increase_nofile_limit(DESCRIPTORS_NEEDED) {
            Ok(limit) => limit.min(DESCRIPTORS_NEEDED),
            Err(error) => {
                tracing::warn!(%error, "cannot raise the limit on open files");
                DESCRIPTORS_NEEDED
            }
        };
        (wanted * descriptors / DESCRIPTORS_NEEDED).max(1) as usize
    }
}

/// A connection's claim to its place, weakest first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    NeverServed,
    Served,
    /// It has had no time to send a request. Were it the first to go, a port full of served
    /// connections would have each new one push out the one before it.
    Newcomer,
}

/// `None` for a connection that must not be cut.
fn claim(tally: &Tally, later_arrivals: usize, capacity: usize) -> Option<Claim> {
    if tally.is_answering() {
        None
    } else if tally.has_served {
        Some(Claim::Served)
    } else if later_arrivals < capacity / 4 {
        Some(Claim::Newcomer)
    } else {
        Some(Claim::NeverServed)
    }
}

struct Occupant {
    activity: Activity,
    evicted: CancellationToken,
}

/// By the number of their arrival.
type Occupants = Arc<Mutex<HashMap<usize, Occupant>>>;

pub struct Places {
    capacity: usize,
    free: Arc<Semaphore>,
    occupants: Occupants,
    arrivals: usize,
}

/// One connection's place, which is free again once this is dropped.
pub struct Place {
    pub activity: Activity,
    /// Cancelled when the connection must close to make room.
    pub evicted: CancellationToken,
    arrival: usize,
    occupants: Occupants,
    _permit: OwnedSemaphorePermit,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.occupants.lock().remove(&self.arrival);
    }
}

impl Places {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            free: Arc::new(Semaphore::new(capacity)),
            occupants: Occupants::default(),
            arrivals: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.free.available_permits() == 0
    }

    /// A place for a new connection. `None` if every connection has a request being answered.
    pub async fn take(&mut self) -> Option<Place> {
        if self.is_full() {
            self.weakest()?.cancel();
        }
        // This waits for the evicted connection to close, so a flood cannot outrun the limit.
        let permit = self.free.clone().acquire_owned().await.ok()?;
        self.arrivals = self.arrivals.wrapping_add(1);
        let place = Place {
            activity: Activity::new(),
            evicted: CancellationToken::new(),
            arrival: self.arrivals,
            occupants: self.occupants.clone(),
            _permit: permit,
        };
        let occupant = Occupant {
            activity: place.activity.clone(),
            evicted: place.evicted.clone(),
        };
        self.occupants.lock().insert(place.arrival, occupant);
        Some(place)
    }

    /// The token that evicts the longest idle of the connections with the weakest claim.
    fn weakest(&self) -> Option<CancellationToken> {
        let occupants = self.occupants.lock();
        let candidates = occupants.iter().filter_map(|(arrival, occupant)| {
            let tally = occupant.activity.tally();
            let later_arrivals = self.arrivals.wrapping_sub(*arrival);
            let claim = claim(&tally, later_arrivals, self.capacity)?;
            Some(((claim, tally.idle_since), occupant))
        });
        let (_, weakest) = candidates.min_by(|(a, _), (b, _)| a.cmp(b))?;
        Some(weakest.evicted.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[tokio::test(start_paused = true)]
    async fn the_silent_and_the_slow_go_first_then_the_longest_idle_and_never_the_answered() {
        let mut places = Places::new(6);
        let mut open = HashMap::new();
        for name in ["answered", "busy", "idle", "slow", "silent", "new"] {
            open.insert(name, places.take().await.unwrap());
            tokio::time::advance(Duration::from_secs(1)).await;
        }
        let (_answer, body) = open["answered"].activity.begin_request();
        drop(body);
        open["idle"].activity.begin_request();
        tokio::time::advance(Duration::from_secs(1)).await;
        open["busy"].activity.begin_request();
        let _half_sent = open["slow"].activity.begin_request();

        for expected in ["silent", "slow", "idle", "busy", "new"] {
            places.weakest().unwrap().cancel();
            let place = open.remove(expected).unwrap();
            assert!(place.evicted.is_cancelled(), "{expected}");
        }
        assert!(places.weakest().is_none());
    }
}
