//! The memory that request bodies share.
//!
//! A body is charged as its bytes arrive, so half-read bodies could fill an allowance and all wait
//! for more. Part of each allowance is therefore kept as spare places, each enough for a whole body.

use std::time::Duration;
use tokio::{
    sync::{Semaphore, SemaphorePermit, watch},
    time::sleep,
};

const WAIT_FOR_ROOM: Duration = Duration::from_secs(1);
/// How long in all a body may wait for its sender, and still keep room that another needs.
const PATIENCE: Duration = Duration::from_millis(500);

/// The memory for bodies up to one size.
pub struct Allowance {
    pub largest_body: usize,
    bytes: Semaphore,
    spare_places: Semaphore,
    /// How many bodies are waiting for room.
    waiting: watch::Sender<usize>,
}

/// No room came free in time.
pub struct Exhausted;

impl Allowance {
    /// A quarter of `total` goes to the spare places, so it must be at least four bodies.
    pub fn new(largest_body: usize, total: usize) -> Self {
        let spare_places = total / 4 / largest_body;
        Self {
            largest_body,
            bytes: Semaphore::new(total - spare_places * largest_body),
            spare_places: Semaphore::new(spare_places),
            waiting: watch::Sender::new(0),
        }
    }
}

/// Counts one body as waiting for as long as it lives.
struct Waiting<'a>(&'a Allowance);

impl<'a> Waiting<'a> {
    fn new(allowance: &'a Allowance) -> Self {
        allowance.waiting.send_modify(|count| *count += 1);
        Self(allowance)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.send_modify(|count| *count -= 1);
    }
}

/// What one body holds of an allowance, until this is dropped.
pub struct Room<'a> {
    allowance: &'a Allowance,
    held: Held<'a>,
}

enum Held<'a> {
    Nothing,
    Bytes(SemaphorePermit<'a>),
    SparePlace { _permit: SemaphorePermit<'a> },
}

impl<'a> Room<'a> {
    pub fn empty(allowance: &'a Allowance) -> Self {
        Self {
            allowance,
            held: Held::Nothing,
        }
    }

    pub fn largest_body(&self) -> usize {
        self.allowance.largest_body
    }

    /// Makes it hold `size` bytes in all.
    pub async fn grow_to(&mut self, size: usize) -> Result<(), Exhausted> {
        let held = match &self.held {
            Held::Nothing => 0,
            Held::Bytes(bytes) => bytes.num_permits(),
            Held::SparePlace { .. } => return Ok(()),
        };
        let more = u32::try_from(size.saturating_sub(held)).map_err(|_| Exhausted)?;
        let allowance = self.allowance;
        if let Ok(more) = allowance.bytes.try_acquire_many(more) {
            self.add(more);
            return Ok(());
        }
        let give_up = async {
            let _waiting = Waiting::new(allowance);
            sleep(WAIT_FOR_ROOM).await;
        };
        tokio::select! {
            biased;
            Ok(more) = allowance.bytes.acquire_many(more) => self.add(more),
            Ok(place) = allowance.spare_places.acquire() => {
                self.held = Held::SparePlace { _permit: place };
            }
            () = give_up => return Err(Exhausted),
        }
        Ok(())
    }

    fn add(&mut self, more: SemaphorePermit<'a>) {
        match &mut self.held {
            Held::Bytes(bytes) => bytes.merge(more),
            _ => self.held = Held::Bytes(more),
        }
    }

    /// Returns when a body that has already `waited` for its sender must give this room up.
    pub async fn forfeited(&self, waited: Duration) {
        if matches!(self.held, Held::Nothing) {
            return std::future::pending().await;
        }
        sleep(PATIENCE.saturating_sub(waited)).await;
        let mut waiting = self.allowance.waiting.subscribe();
        waiting.wait_for(|count| *count > 0).await.ok();
    }
}
