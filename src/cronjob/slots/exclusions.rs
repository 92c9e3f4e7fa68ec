//! The slots that a CronJob leaves out, and how far a search may jump to get past them.

use super::budget::{Budget, READ_DAY, READ_ZONE, price_of_asking};
use crate::{
    cronjob::api::Exclusion,
    schedule::{DayMinutes, Frame, MinuteSet, Schedule, second_after, second_before, shift},
    validation::{FieldError, Rule, Verdict},
};
use jiff::{
    SignedDuration, Timestamp,
    civil::Date,
    tz::{Offset, TimeZone},
};
use std::ops::{Range, RangeInclusive};

const MAX_EXCLUSIONS: usize = 500;
const MAX_SCHEDULES: usize = 16;
const MINUTES_IN_A_DAY: i64 = 24 * 60;

type Period = RangeInclusive<Timestamp>;

#[derive(Debug, Clone, Default)]
pub struct Exclusions {
    /// In order, and apart from each other, so that a binary search finds the one around a slot.
    periods: Vec<Period>,
    schedules: Vec<Schedule>,
}

/// What a search has worked out about the time that it has got to.
#[derive(Debug, Default)]
pub struct ExclusionMemo {
    stretch: Option<Stretch>,
    day: Option<Box<Day>>,
}

/// A time in which the zone's clocks do not change.
#[derive(Debug, Clone)]
struct Stretch {
    span: Range<Timestamp>,
    offset: Offset,
    /// The minutes of each hour in which some `@every` can fall.
    interval_minutes: MinuteSet,
}

/// A civil day, or as much of it as lies in one stretch.
#[derive(Debug)]
struct Day {
    span: Range<Timestamp>,
    midnight: Timestamp,
    excluded: DayMinutes,
    /// The minutes that may have a slot and are not excluded.
    open: DayMinutes,
}

impl Stretch {
    fn starting_at<'a>(
        start: Timestamp,
        sources: impl Iterator<Item = &'a Schedule>,
        frame: &Frame,
    ) -> Self {
        let offset = frame.zone.to_offset(start);
        let change = frame.zone.following(start).next();
        Self {
            span: start..change.map_or(Timestamp::MAX, |change| change.timestamp()),
            offset,
            interval_minutes: sources
                .map(|source| source.interval_minutes(frame, offset))
                .fold(MinuteSet::EMPTY, MinuteSet::union),
        }
    }
}

impl Exclusions {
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

    /// If `slot` is excluded, a time through which every slot of `sources` is.
    ///
    /// An exclusion may cover millions of slots, so a search jumps there and does not try each.
    pub fn excluded_through<'a>(
        &self,
        slot: Timestamp,
        sources: impl Iterator<Item = &'a Schedule> + Clone,
        frame: &Frame,
        budget: &mut Budget,
    ) -> Option<Timestamp> {
        if let Some(period) = self.period_around(slot) {
            return Some(*period.end());
        }
        if self.schedules.is_empty() {
            return None;
        }
        let memo = &mut budget.exclusions;
        let stretch = match &mut memo.stretch {
            Some(stretch) if stretch.span.contains(&slot) => stretch,
            stale => {
                budget.spent += READ_ZONE + 2 * sources.clone().count();
                stale.insert(Stretch::starting_at(slot, sources.clone(), frame))
            }
        };
        let day = match &mut memo.day {
            Some(day) if day.span.contains(&slot) => day,
            stale => {
                budget.spent += READ_DAY + sources.clone().count() + self.schedules.len();
                stale.insert(Box::new(self.day_around(slot, stretch, sources)))
            }
        };
        budget.spent += 1;

        let minute = (slot.as_second() - day.midnight.as_second()) / 60;
        if day.excluded.contains(minute) {
            let open = day.open.first_from(minute).unwrap_or(MINUTES_IN_A_DAY);
            // That sum holds only while the offset does, so the jump stops at a clock change.
            let resume = shift(day.midnight, SignedDuration::from_mins(open)).min(day.span.end);
            return Some(second_before(resume).max(slot));
        }
        let may_be_a_change = slot == stretch.span.start || slot == day.span.start;
        if may_be_a_change && self.excludes_moved_slot(slot, frame, budget) {
            return Some(slot);
        }
        None
    }

    fn day_around<'a>(
        &self,
        time: Timestamp,
        stretch: &Stretch,
        sources: impl Iterator<Item = &'a Schedule>,
    ) -> Day {
        let date = stretch.offset.to_datetime(time).date();
        let midnight = stretch.offset.to_timestamp(date.into()).unwrap_or(time);
        let next_midnight = shift(midnight, SignedDuration::from_mins(MINUTES_IN_A_DAY));
        let mut excluded = DayMinutes::each_hour(MinuteSet::EMPTY);
        for schedule in &self.schedules {
            schedule.add_calendar_minutes(date, &mut excluded);
        }
        let mut open = DayMinutes::each_hour(stretch.interval_minutes);
        for source in sources {
            source.add_calendar_minutes(date, &mut open);
        }
        open.remove(&excluded);
        Day {
            span: midnight.max(stretch.span.start)..next_midnight.min(stretch.span.end),
            midnight,
            excluded,
            open,
        }
    }

    fn period_around(&self, slot: Timestamp) -> Option<&Period> {
        let ended = self.periods.partition_point(|period| *period.end() < slot);
        self.periods
            .get(ended)
            .filter(|period| period.contains(&slot))
    }

    /// A clock change moves a skipped 02:30 to 03:00, out of the minute that an exclusion names.
    /// It moves the exclusion's own 02:30 to the same instant, which is how the two are matched.
    fn excludes_moved_slot(&self, slot: Timestamp, frame: &Frame, budget: &mut Budget) -> bool {
        let before = second_before(slot);
        if frame.zone.to_offset(before) == frame.zone.to_offset(slot) {
            return false;
        }
        for schedule in &self.schedules {
            let next = schedule.next_after(before, frame);
            budget.spent += price_of_asking(schedule, before, next);
            if next == Some(slot) {
                return true;
            }
        }
        false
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

fn whole_day(text: &str, zone: &TimeZone) -> Option<Period> {
    // `strptime` also takes short numbers, and would read `27-12-25` as the year 27.
    if text.len() != "2027-12-25".len() {
        return None;
    }
    let date = Date::strptime("%Y-%m-%d", text).ok()?;
    let tomorrow = date.tomorrow().ok()?;
    let start = zone.to_timestamp(date.into()).ok()?;
    let next_start = zone.to_timestamp(tomorrow.into()).ok()?;
    Some(start..=second_before(next_start))
}
