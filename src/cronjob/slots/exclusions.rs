//! The slots that a CronJob leaves out, and how far a search may jump to get past them.

use crate::{
    cronjob::api::Exclusion,
    schedule::{Frame, Schedule, second_after, second_before, shift},
    validation::{FieldError, Verdict},
};
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use std::ops::RangeInclusive;

const MAX_EXCLUSIONS: usize = 500;
const MAX_SCHEDULES: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Exclusions {
    /// In order, and apart from each other.
    periods: Vec<RangeInclusive<Timestamp>>,
    schedules: Vec<Schedule>,
}

impl Exclusions {
    /// Reports faults, and returns the entries that have none.
    pub fn read(entries: &[Exclusion], zone: &TimeZone, verdict: &mut Verdict) -> Self {
        let mut read = Self::default();
        if entries.len() > MAX_EXCLUSIONS {
            verdict.deny(FieldError::too_many("spec.exclusions", MAX_EXCLUSIONS));
        }
        for (index, entry) in entries.iter().take(MAX_EXCLUSIONS).enumerate() {
            verdict.accept(read.add(entry, &format!("spec.exclusions[{index}]"), zone));
        }
        read.periods.sort_by_key(|period| *period.start());
        read.periods.dedup_by(|later, earlier| {
            let touches = *later.start() <= second_after(*earlier.end());
            if touches {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            touches
        });
        read
    }

    fn add(&mut self, entry: &Exclusion, field: &str, zone: &TimeZone) -> Result<(), FieldError> {
        let invalid = |name: &str, text: &str, detail: &str| {
            FieldError::invalid(format!("{field}.{name}"), text, detail)
        };
        let day_or_time = |name: &str, text: &str| {
            let period =
                whole_day(text, zone).or_else(|| text.parse().ok().map(|time| time..=time));
            period.ok_or_else(|| invalid(name, text, "must be an RFC 3339 time or a date, such as \"2027-12-25T09:00:00Z\" or \"2027-12-25\""))
        };
        match (&entry.date, &entry.from, &entry.to, &entry.schedule) {
            (Some(date), None, None, None) => {
                let day = whole_day(date, zone);
                self.periods.push(day.ok_or_else(|| {
                    invalid(
                        "date",
                        date,
                        "must be a real date, written as \"2027-12-25\"",
                    )
                })?);
            }
            (None, Some(from), Some(to), None) => {
                let period = *day_or_time("from", from)?.start()..=*day_or_time("to", to)?.end();
                if period.is_empty() {
                    return Err(invalid(
                        "to",
                        to,
                        &format!("must not be before from, {}", period.start()),
                    ));
                }
                self.periods.push(period);
            }
            (None, None, None, Some(text)) => match text.parse::<Schedule>() {
                Err(error) => return Err(invalid("schedule", text, &error.to_string())),
                Ok(Schedule::Every(_)) => {
                    return Err(invalid(
                        "schedule",
                        text,
                        "@every names no minutes to leave out; write five fields, such as \"* * * * 0,6\"",
                    ));
                }
                Ok(_) if self.schedules.len() == MAX_SCHEDULES => {
                    return Err(invalid(
                        "schedule",
                        text,
                        &format!("at most {MAX_SCHEDULES} exclusions may be schedules"),
                    ));
                }
                Ok(schedule) => self.schedules.push(schedule),
            },
            _ => {
                return Err(FieldError::required(
                    field,
                    "set only date, or both from and to, or only schedule",
                ));
            }
        }
        Ok(())
    }

    /// Warns of a schedule such as `0 0 * * 6,0`, which is meant for whole days but names midnight.
    pub fn warn_of_misses<'a>(
        &self,
        entries: &[Exclusion],
        sources: impl Iterator<Item = &'a Schedule> + Clone,
        verdict: &mut Verdict,
    ) {
        let indexes = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.schedule.is_some());
        for ((index, _), excluded) in indexes.zip(&self.schedules) {
            if !sources
                .clone()
                .any(|source| source.shares_a_time_of_day(excluded))
            {
                let advice = "matches no slot's time of day; to leave out whole days, write * for its minute and hour";
                verdict.warn(format_args!("spec.exclusions[{index}].schedule"), advice);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.periods.is_empty() && self.schedules.is_empty()
    }

    /// If `slot` is excluded, a time through which every slot of `sources` is.
    pub fn excluded_through<'a>(
        &self,
        slot: Timestamp,
        sources: impl Iterator<Item = &'a Schedule> + Clone,
        frame: &Frame,
    ) -> Option<Timestamp> {
        let period = self
            .periods
            .get(self.periods.partition_point(|period| *period.end() < slot));
        if let Some(period) = period.filter(|period| period.contains(&slot)) {
            return Some(*period.end());
        }
        if self.schedules.is_empty() {
            return None;
        }
        let offset = frame.zone.to_offset(slot);
        let civil = offset.to_datetime(slot);
        let date = civil.date();
        let excluded = |hour| {
            self.schedules
                .iter()
                .fold(0, |all, s| all | s.minutes_in(date, hour))
        };
        if excluded(civil.hour()) >> civil.minute() & 1 == 0 {
            // A clock change may have moved the slot out of the minute that the exclusion names.
            let before = second_before(slot);
            let moved_too = |schedule: &Schedule| schedule.next_after(before, frame) == Some(slot);
            return (frame.zone.to_offset(before) != offset
                && self.schedules.iter().any(moved_too))
            .then_some(slot);
        }
        let open_minute = (civil.hour()..24).find_map(|hour| {
            let wanted = sources
                .clone()
                .fold(0, |all, s| all | s.minutes_in(date, hour));
            let ahead = if hour == civil.hour() {
                u64::MAX << civil.minute()
            } else {
                u64::MAX
            };
            let open = wanted & ahead & !excluded(hour);
            (open != 0).then(|| i64::from(hour) * 60 + i64::from(open.trailing_zeros()))
        });
        let midnight = offset.to_timestamp(date.into()).unwrap_or(slot);
        let resume = shift(
            midnight,
            jiff::SignedDuration::from_mins(open_minute.unwrap_or(24 * 60)),
        );
        let change = frame
            .zone
            .following(slot)
            .next()
            .map_or(resume, |change| change.timestamp());
        Some(second_before(resume.min(change)).max(slot))
    }
}

fn whole_day(text: &str, zone: &TimeZone) -> Option<RangeInclusive<Timestamp>> {
    let date = Date::strptime("%Y-%m-%d", text)
        .ok()
        .filter(|_| text.len() == "2027-12-25".len())?;
    let start = |date: Date| zone.to_timestamp(date.into()).ok();
    Some(start(date)?..=second_before(start(date.tomorrow().ok()?)?))
}
