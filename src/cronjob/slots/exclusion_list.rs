//! The exclusions of one CronJob or one Calendar, as read in a zone.

use crate::{
    cronjob::api::Exclusion,
    schedule::{Schedule, second_after, second_before},
    validation::{FieldError, Rule, Verdict},
};
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use std::ops::RangeInclusive;

const MAX_EXCLUSIONS: usize = 500;
const MAX_SCHEDULES: usize = 16;

pub type Period = RangeInclusive<Timestamp>;

#[derive(Debug, Clone, Default)]
pub struct ExclusionList {
    /// In order, and apart from each other, so that a binary search finds the one around a slot.
    periods: Vec<Period>,
    pub(super) schedules: Vec<Schedule>,
}

impl ExclusionList {
    /// Reports faults, and returns the entries that have none.
    pub fn read(entries: &[Exclusion], zone: &TimeZone, verdict: &mut Verdict) -> Self {
        if entries.len() > MAX_EXCLUSIONS {
            verdict.deny(FieldError::too_many("spec.exclusions", MAX_EXCLUSIONS));
        }
        let mut exclusions = Self::default();
        for (index, entry) in entries.iter().take(MAX_EXCLUSIONS).enumerate() {
            let field = format!("spec.exclusions[{index}]");
            if let Err(error) = exclusions.add(entry, &field, zone) {
                verdict.deny(error);
            }
        }
        exclusions.periods = merge(exclusions.periods);
        exclusions
    }

    fn add(&mut self, entry: &Exclusion, field: &str, zone: &TimeZone) -> Result<(), FieldError> {
        match (&entry.date, &entry.from, &entry.to, &entry.schedule) {
            (Some(date), None, None, None) => self.periods.push(read_date(field, date, zone)?),
            (None, Some(from), Some(to), None) => {
                self.periods.push(read_period(field, from, to, zone)?);
            }
            (None, None, None, Some(text)) => self.add_schedule(field, text)?,
            _ => {
                let advice = "set only date, or both from and to, or only schedule";
                return Err(FieldError::required(field, advice));
            }
        }
        Ok(())
    }

    fn add_schedule(&mut self, field: &str, text: &str) -> Result<(), FieldError> {
        let field = format!("{field}.schedule");
        let schedule = text
            .parse::<Schedule>()
            .map_err(|error| FieldError::invalid(&field, text, error))?;
        if matches!(schedule, Schedule::Every(_)) {
            let advice =
                "@every names no minutes to leave out; write five fields, such as \"* * * * 0,6\"";
            return Err(FieldError::invalid(field, text, advice));
        }
        if schedule.needs_working_days() {
            let advice = "exclusions say which days are working days, so they cannot use W";
            return Err(FieldError::invalid(field, text, advice));
        }
        if self.schedules.len() == MAX_SCHEDULES {
            let advice = format!("at most {MAX_SCHEDULES} exclusions may be schedules");
            return Err(FieldError::invalid(field, text, advice));
        }
        self.schedules.push(schedule);
        Ok(())
    }

    /// Warns of a schedule such as `0 0 * * 6,0`, which is meant for whole days but names midnight.
    ///
    /// `entries` must have been read with no fault, so that their schedules pair up with ours.
    pub fn warn_of_misses<'a>(
        &self,
        entries: &[Exclusion],
        sources: impl Iterator<Item = &'a Schedule> + Clone,
        verdict: &mut Verdict,
    ) {
        let schedule_entries = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.schedule.is_some());
        for ((index, _), excluded) in schedule_entries.zip(&self.schedules) {
            let can_match = sources
                .clone()
                .any(|source| source.shares_a_time_of_day(excluded));
            if !can_match {
                let advice = "matches no slot's time of day; to leave out whole days, write * for its minute and hour";
                verdict.advise(
                    Rule::IdleExclusion,
                    format_args!("spec.exclusions[{index}].schedule"),
                    advice,
                );
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.periods.is_empty() && self.schedules.is_empty()
    }

    /// Whether it has dates, all of which are before `now`, and nothing else.
    pub fn has_run_out(&self, now: Timestamp) -> bool {
        self.periods.last().is_some_and(|last| *last.end() < now) && self.schedules.is_empty()
    }

    pub(super) fn period_around(&self, slot: Timestamp) -> Option<&Period> {
        let ended = self.periods.partition_point(|period| *period.end() < slot);
        self.periods
            .get(ended)
            .filter(|period| period.contains(&slot))
    }
}

/// Sorts periods, and joins those that overlap or touch.
fn merge(mut periods: Vec<Period>) -> Vec<Period> {
    periods.sort_by_key(|period| *period.start());
    let mut merged: Vec<Period> = Vec::new();
    for period in periods {
        if let Some(last) = merged.last_mut()
            && *period.start() <= second_after(*last.end())
        {
            let end = *last.end().max(period.end());
            *last = *last.start()..=end;
        } else {
            merged.push(period);
        }
    }
    merged
}

fn read_date(field: &str, text: &str, zone: &TimeZone) -> Result<Period, FieldError> {
    let advice = "must be a real date, written as \"2027-12-25\"";
    whole_day(text, zone).ok_or_else(|| FieldError::invalid(format!("{field}.date"), text, advice))
}

/// Both ends are inclusive, so a date in `to` counts to the end of its day.
fn read_period(field: &str, from: &str, to: &str, zone: &TimeZone) -> Result<Period, FieldError> {
    let to_field = format!("{field}.to");
    let start = *read_day_or_time(&format!("{field}.from"), from, zone)?.start();
    let end = *read_day_or_time(&to_field, to, zone)?.end();
    if end < start {
        let advice = format!("must not be before from, {start}");
        return Err(FieldError::invalid(to_field, to, advice));
    }
    Ok(start..=end)
}

fn read_day_or_time(field: &str, text: &str, zone: &TimeZone) -> Result<Period, FieldError> {
    if let Some(day) = whole_day(text, zone) {
        return Ok(day);
    }
    if let Ok(time) = text.parse() {
        return Ok(time..=time);
    }
    let advice =
        "must be an RFC 3339 time or a date, such as \"2027-12-25T09:00:00Z\" or \"2027-12-25\"";
    Err(FieldError::invalid(field, text, advice))
}

pub fn whole_day(text: &str, zone: &TimeZone) -> Option<Period> {
    // `strptime` also takes short numbers, and would read `27-12-25` as the year 27.
    if text.len() != "2027-12-25".len() {
        return None;
    }
    span_of(Date::strptime("%Y-%m-%d", text).ok()?, zone)
}

/// The first and last second of `date`.
pub(super) fn span_of(date: Date, zone: &TimeZone) -> Option<Period> {
    let tomorrow = date.tomorrow().ok()?;
    let start = zone.to_timestamp(date.into()).ok()?;
    let next_start = zone.to_timestamp(tomorrow.into()).ok()?;
    Some(start..=second_before(next_start))
}
