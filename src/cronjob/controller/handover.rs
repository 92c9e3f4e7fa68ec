//! Makes sure, just before a start, that the CronJob that ours replaces will not run that slot too.

use super::{
    caches::Caches,
    effects::Effects,
    facts::{CronJobFacts, built_in_key},
    predecessors::Predecessor,
};
use crate::client::ApiError;
use jiff::Timestamp;

#[derive(Debug, PartialEq, Eq)]
pub enum Handover {
    /// The slot is ours alone.
    Secured,
    /// The old CronJob is not as it was `planned` with. The cache now has what it is.
    Changed,
}

/// The built-in controller runs only slots after a CronJob's `lastScheduleTime` and its creation.
/// So a suspended one has the slot written there, by a write that fails if it has been resumed.
/// One that a read shows to be absent can only come back with a later creation.
pub async fn secure(
    effects: &impl Effects,
    caches: &Caches,
    cronjob: &CronJobFacts,
    planned: &Predecessor,
    slot: Timestamp,
) -> Result<Handover, ApiError> {
    let namespace = &cronjob.namespace;
    let name = &planned.name;
    if let Some(version) = planned.version
        && planned.dealt_through().is_none_or(|dealt| dealt < slot)
    {
        match effects
            .claim_of_built_in(namespace, name, version, slot)
            .await
        {
            Ok(claimed) => {
                caches.predecessors.lock().put(claimed, effects.now());
                return Ok(Handover::Secured);
            }
            Err(error) if error.is_conflict() || error.is_not_found() => {}
            Err(error) => return Err(error),
        }
    }
    let found = effects.get_built_in(namespace, name).await?;
    let key = built_in_key(namespace, name);
    let mut predecessors = caches.predecessors.lock();
    match (found, planned.version) {
        (None, None) => {
            predecessors.claim_of_deleted(&key, slot);
            return Ok(Handover::Secured);
        }
        (None, Some(version)) => predecessors.mark_deleted(&key, version, effects.now()),
        (Some(fresh), Some(version)) if fresh.version < version => return Err(ApiError::Rewound),
        (Some(fresh), Some(version)) if fresh.version == version => {
            // The claim is an earlier attempt's, unless this attempt's has just been turned down.
            if planned.dealt_through().is_some_and(|dealt| dealt >= slot) {
                return Ok(Handover::Secured);
            }
            return Err(ApiError::NoStatusSubresource);
        }
        (Some(fresh), _) => {
            predecessors.put(fresh, effects.now());
            // Only a restore of etcd brings back what we saw deleted, and a fresh list will show it.
            if planned.version.is_none() && predecessors.is_deleted(&key) {
                return Err(ApiError::Rewound);
            }
        }
    }
    Ok(Handover::Changed)
}
