//! Writing a status, for every controller.

use super::Cached;
use crate::client::{ApiError, Call, Cluster, ObjectPath, ResourceVersion};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// What came of writing a status.
#[derive(Debug)]
pub enum StatusWrite<T> {
    /// It is stored, and the object now has this version.
    Written(ResourceVersion),
    /// Nothing was written, as the object had changed. This is the object now.
    Changed(T),
    /// Nothing was written, as the object no longer exists.
    Gone,
}

#[derive(Deserialize)]
struct Reply {
    metadata: ReplyMetadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReplyMetadata {
    resource_version: ResourceVersion,
}

/// Replaces the status of `cached`, unless the object at `path` has changed since it was cached.
pub async fn write_status<T: Cached + DeserializeOwned>(
    cluster: &Cluster,
    path: ObjectPath,
    cached: &T,
    status: &impl Serialize,
) -> Result<StatusWrite<T>, ApiError> {
    let status = serde_json::to_value(status).map_err(ApiError::transport)?;
    let call = Call::set_status(path.clone(), cached.version(), status).metadata_only();
    match cluster.call::<Reply>(call).await {
        Ok(reply) => return Ok(StatusWrite::Written(reply.metadata.resource_version)),
        Err(error) if error.is_not_found() || error.is_conflict() => {}
        Err(error) => return Err(error),
    }
    // Our copy is stale and the watch may be slow to say how, so we read the object ourselves.
    match cluster.find::<T>(Call::get(path)).await? {
        None => Ok(StatusWrite::Gone),
        Some(fresh) if fresh.uid() != cached.uid() => Ok(StatusWrite::Gone),
        // The object is there and unchanged, so what was not found is its status.
        Some(fresh) if fresh.version() == cached.version() => Err(ApiError::NoStatusSubresource),
        // No cache takes an older version from us, so only a fresh list can end these conflicts.
        Some(fresh) if fresh.version() < cached.version() => {
            cluster.report_rewind();
            Err(ApiError::Rewound)
        }
        Some(fresh) => Ok(StatusWrite::Changed(fresh)),
    }
}
