//! What is cached about a Calendar.

use super::metadata::Metadata;
use crate::{
    client::{ResourceVersion, Uid},
    controller::Cached,
    cronjob::{api::CalendarName, slots::SharedCalendar},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "StoredCalendar")]
pub struct CalendarFacts {
    uid: Uid,
    version: ResourceVersion,
    name: CalendarName,
    key: Uid,
    pub calendar: Arc<SharedCalendar>,
}

#[derive(Deserialize)]
struct StoredCalendar {
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
}

impl From<StoredCalendar> for CalendarFacts {
    fn from(StoredCalendar { metadata, spec }: StoredCalendar) -> Self {
        let now = Timestamp::now();
        let mut calendar = SharedCalendar::read(spec.as_deref().map_or("{}", RawValue::get), now);
        // Merely removing the list leaves no stamp, and the server's clock may be ahead of ours.
        if !calendar.is_empty
            && let Some(stamp) = metadata.last_other_write()
        {
            calendar.changed_at = stamp.min(now);
        }
        let name = CalendarName::new(&metadata.namespace, &metadata.name);
        Self {
            uid: metadata.uid,
            version: metadata.resource_version,
            key: calendar_key(&name),
            name,
            calendar: Arc::new(calendar),
        }
    }
}

/// What stands for a Calendar of this name, whether or not one exists.
pub fn calendar_key(name: &CalendarName) -> Uid {
    Uid(format!("{}/calendar/{}", name.namespace, name.name).into())
}

impl Cached for CalendarFacts {
    fn uid(&self) -> &Uid {
        &self.uid
    }

    fn version(&self) -> ResourceVersion {
        self.version
    }

    fn namespace(&self) -> &str {
        &self.name.namespace
    }

    fn owner(&self) -> Option<&Uid> {
        Some(&self.key)
    }

    /// A new label is no edit, and the parsed copies stay good.
    fn inherit(&mut self, previous: &Self) {
        if self.calendar.says_the_same_as(&previous.calendar) {
            self.calendar = previous.calendar.clone();
        }
    }
}
