//! The exclusions that many CronJobs share.

use super::exclusion_list::ExclusionList;
use crate::{
    cronjob::api::{CalendarName, CalendarSpec, Exclusion},
    packed::Packed,
    text::stable_digest,
    validation::{FieldError, Verdict, explain_type_error},
};
use jiff::{Timestamp, tz::TimeZone};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc};

/// A calendar's dates are other times in each zone. Past this many, a zone's copy is made again.
const MOST_ZONES_KEPT: usize = 8;

type Parsed = Result<Arc<ExclusionList>, FieldError>;

/// One version of a Calendar.
#[derive(Debug)]
pub struct SharedCalendar {
    entries: Packed,
    /// Changes when the exclusions do.
    pub digest: String,
    pub is_empty: bool,
    /// Why it cannot be used, in any zone.
    fault: Option<FieldError>,
    /// When its exclusions took their present form.
    pub changed_at: Timestamp,
    by_zone: Mutex<VecDeque<(TimeZone, Parsed)>>,
}

/// Why a CronJob's slots cannot be known.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MissingCalendar {
    #[error("Calendar {0} does not exist")]
    Absent(CalendarName),
    #[error("Calendar {0} cannot be read: {1}")]
    Unreadable(CalendarName, Box<FieldError>),
}

impl SharedCalendar {
    /// `json` is its spec.
    pub fn read(json: &str, changed_at: Timestamp) -> Self {
        let (spec, fault) = match serde_json::from_str::<CalendarSpec>(json) {
            Ok(spec) => (spec, None),
            Err(_) => (
                CalendarSpec::default(),
                explain_type_error::<CalendarSpec>(json, "spec"),
            ),
        };
        let entries = serde_json::to_string(&spec.exclusions).unwrap_or_default();
        Self {
            digest: stable_digest(texts_of(&spec.exclusions)),
            entries: Packed::of(&entries),
            is_empty: spec.exclusions.is_empty(),
            fault,
            changed_at,
            by_zone: Mutex::default(),
        }
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.digest == other.digest && self.fault.is_none() && other.fault.is_none()
    }

    pub fn entries(&self) -> Vec<Exclusion> {
        serde_json::from_str(&self.entries.text()).unwrap_or_default()
    }

    /// The one parsed copy for all the CronJobs in `zone`.
    pub fn in_zone(&self, zone: &TimeZone) -> Parsed {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let mut by_zone = self.by_zone.lock();
        if let Some((_, read)) = by_zone
            .iter()
            .find(|(known, _)| known.iana_name() == zone.iana_name())
        {
            return read.clone();
        }
        let mut verdict = Verdict::default();
        let list = ExclusionList::read(&self.entries(), zone, &mut verdict);
        let read = match verdict.errors.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(Arc::new(list)),
        };
        by_zone.truncate(MOST_ZONES_KEPT - 1);
        by_zone.push_front((zone.clone(), read.clone()));
        read
    }
}

/// What goes into a digest of `exclusions`. Statuses hold such digests, so this may not change.
pub(super) fn texts_of(exclusions: &[Exclusion]) -> impl Iterator<Item = &str> {
    let fields = exclusions
        .iter()
        .flat_map(|it| [&it.date, &it.from, &it.to, &it.schedule]);
    fields.map(|field| field.as_deref().unwrap_or_default())
}
