//! What is cached about a Namespace. Only one with a hold is kept.

use super::metadata::Metadata;
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::api::Hold,
};
use jiff::Timestamp;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "StoredNamespace")]
pub struct NamespaceFacts {
    uid: Uid,
    version: ResourceVersion,
    /// Its name, as the key of the cache.
    name: Uid,
    pub hold: Option<Arc<Hold>>,
}

#[derive(Deserialize)]
struct StoredNamespace {
    metadata: Metadata,
}

impl From<StoredNamespace> for NamespaceFacts {
    fn from(StoredNamespace { metadata }: StoredNamespace) -> Self {
        let hold = match metadata
            .annotations
            .hold_until
            .as_deref()
            .and_then(Hold::read)
        {
            Some(Hold::Until(end)) if end <= Timestamp::now() => None,
            hold => hold,
        };
        Self {
            uid: metadata.uid,
            version: metadata.resource_version,
            name: Uid(metadata.name.into()),
            hold: hold.map(Arc::new),
        }
    }
}

impl Cached for NamespaceFacts {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> ResourceVersion {
        self.version
    }

    fn namespace(&self) -> &str {
        ""
    }

    fn owner(&self) -> Option<&Uid> {
        self.hold.as_ref().and(Some(&self.name))
    }
}
