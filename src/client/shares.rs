//! A limit of which no namespace can take all, so that one whose calls hang holds up only its own.

use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// An amount, of calls or of bytes, that namespaces share.
pub struct Shares {
    all: Arc<Semaphore>,
    per_namespace: u32,
    by_namespace: Mutex<HashMap<String, Weak<Semaphore>>>,
}

/// A part of the amount, which goes back when this is dropped.
pub struct Portion {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Shares {
    pub fn new(per_namespace: u32, in_all: u32) -> Self {
        Self {
            all: Arc::new(Semaphore::new(in_all as usize)),
            per_namespace,
            by_namespace: Mutex::default(),
        }
    }

    /// Waits for `amount`, or for the namespace's whole share if that is less.
    pub async fn take(&self, namespace: &str, amount: usize) -> Option<Portion> {
        let amount = self.within_share(amount);
        // Its own limit comes first, so what a namespace has waiting takes no place from another.
        let own = self
            .share_of(namespace)
            .acquire_many_owned(amount)
            .await
            .ok()?;
        let common = self.all.clone().acquire_many_owned(amount).await.ok()?;
        Some(Portion {
            _permits: [own, common],
        })
    }

    /// Like [`Self::take`], with `None` in place of waiting.
    pub fn try_take(&self, namespace: &str, amount: usize) -> Option<Portion> {
        let amount = self.within_share(amount);
        let own = self
            .share_of(namespace)
            .try_acquire_many_owned(amount)
            .ok()?;
        let common = self.all.clone().try_acquire_many_owned(amount).ok()?;
        Some(Portion {
            _permits: [own, common],
        })
    }

    fn within_share(&self, amount: usize) -> u32 {
        u32::try_from(amount)
            .unwrap_or(u32::MAX)
            .min(self.per_namespace)
    }

    fn share_of(&self, namespace: &str) -> Arc<Semaphore> {
        let mut shares = self.by_namespace.lock();
        if let Some(share) = shares.get(namespace).and_then(Weak::upgrade) {
            return share;
        }
        shares.retain(|_, share| share.strong_count() > 0);
        let share = Arc::new(Semaphore::new(self.per_namespace as usize));
        shares.insert(namespace.to_owned(), Arc::downgrade(&share));
        share
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::FutureExt;

    #[test]
    fn a_namespace_that_has_used_up_its_share_takes_nothing_from_another() {
        let shares = Shares::new(10, 25);
        let noisy = shares.try_take("noisy", 999).unwrap();
        let mut waiting = Box::pin(shares.take("noisy", 10));
        assert!((&mut waiting).now_or_never().is_none());
        let quiet = shares.take("quiet", 10).now_or_never().unwrap();
        assert!(shares.try_take("third", 6).is_none() && shares.try_take("third", 5).is_some());
        drop((noisy, quiet));
        assert!(waiting.now_or_never().is_some());
        assert!(shares.try_take("fourth", 1).is_some());
        assert_eq!(shares.by_namespace.lock().len(), 1);
    }
}
