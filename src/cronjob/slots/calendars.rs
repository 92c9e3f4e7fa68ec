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
use std::{
    collections::HashMap,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// A parsed copy takes up to 20 KB, and users choose how many calendars and zones there are.
const MOST_COPIES: usize = 512;
/// The longest time is 35 bytes, and Calendars are kept in memory.
const LONGEST_TIME: usize = 64;

type Parsed = Result<Arc<ExclusionList>, FieldError>;

/// A calendar's dates are other times in each zone, so a copy is kept by calendar and zone.
static COPIES: LazyLock<Mutex<HashMap<(u64, String), Parsed>>> = LazyLock::new(Mutex::default);
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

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
    id: u64,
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
            Ok(spec) => match oversized_time(&spec.exclusions) {
                None => (spec, None),
                fault => (CalendarSpec::default(), fault),
            },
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
            id: NEXT_ID.fetch_add(1, Relaxed),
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
        let key = (self.id, zone.iana_name().unwrap_or_default().to_owned());
        if let Some(read) = COPIES.lock().get(&key) {
            return read.clone();
        }
        let mut verdict = Verdict::default();
        let list = ExclusionList::read(&self.entries(), zone, &mut verdict);
        let read = match verdict.errors.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(Arc::new(list)),
        };
        let mut copies = COPIES.lock();
        // Dropping the oldest would drop the very next one that a large fleet needs.
        if copies.len() >= MOST_COPIES
            && let Some(victim) = fastrand::choice(copies.keys()).cloned()
        {
            copies.remove(&victim);
        }
        copies.entry(key).or_insert(read).clone()
    }
}

/// A time may carry annotations of any length, which mean nothing to us.
pub fn oversized_time(exclusions: &[Exclusion]) -> Option<FieldError> {
    for (index, entry) in exclusions.iter().enumerate() {
        for (name, text) in [("from", &entry.from), ("to", &entry.to)] {
            if let Some(text) = text
                && text.len() > LONGEST_TIME
            {
                let advice = format!("must be no more than {LONGEST_TIME} characters");
                return Some(FieldError::invalid(
                    format!("spec.exclusions[{index}].{name}"),
                    text,
                    advice,
                ));
            }
        }
    }
    None
}

/// What goes into a digest of `exclusions`. Statuses hold such digests, so this may not change.
pub(super) fn texts_of(exclusions: &[Exclusion]) -> impl Iterator<Item = &str> {
    let fields = exclusions
        .iter()
        .flat_map(|it| [&it.date, &it.from, &it.to, &it.schedule]);
    fields.map(|field| field.as_deref().unwrap_or_default())
}
