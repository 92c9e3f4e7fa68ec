//! Five fields over civil time, where clocks never change. The `cron` crate searches beyond
//! the coming week, but it has no `L`, `W` or `#`, so those are searched month by month.

use super::{
    DaysOff, MinuteSet, ScheduleError,
    field::{Field, Values},
    set::ValueSet,
};
use chrono::Utc;
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::Offset,
};
use std::sync::{Arc, OnceLock};

/// The `cron` crate knows no later year.
const LAST_YEAR: i16 = 2100;

/// The minutes, hours and days that a five-field schedule selects.
#[derive(Debug, Clone)]
pub struct Calendar {
    pub(super) minutes: Values,
    pub(super) hours: Values,
    pub(super) days: Values,
    pub(super) months: Values,
    pub(super) weekdays: Values,
    pub(super) days_off: Option<Arc<dyn DaysOff>>,
    /// Built on first use: it costs more than the rest of an admission, which rarely searches.
    searches: OnceLock<Vec<cron::Schedule>>,
}

impl Calendar {
    pub(super) fn new(
        minutes: Values,
        hours: Values,
        days: Values,
        months: Values,
        weekdays: Values,
    ) -> Result<Self, ScheduleError> {
        let calendar = Self {
            minutes,
            hours,
            days,
            months,
            weekdays,
            days_off: None,
            searches: OnceLock::new(),
        };
        calendar.check_no_field_is_empty()?;
        calendar.check_some_day_exists()?;
        Ok(calendar)
    }

    /// Kubernetes runs on either day field when neither is a wildcard.
    pub(super) fn either_day(&self) -> bool {
        !self.days.wildcard && !self.weekdays.wildcard
    }

    pub(super) fn fields(&self) -> [(Field, Values); 5] {
        [
            (Field::Minute, self.minutes),
            (Field::Hour, self.hours),
            (Field::Day, self.days),
            (Field::Month, self.months),
            (Field::Weekday, self.weekdays),
        ]
    }

    /// Whether weekdays make it fire, whatever the day-of-month field says.
    fn fires_by_weekday(&self) -> bool {
        self.either_day() && !self.weekdays.is_empty()
    }

    fn check_no_field_is_empty(&self) -> Result<(), ScheduleError> {
        for (field, values) in self.fields() {
            // When either day field suffices, one may be empty. If both are, day-of-month is blamed.
            let may_be_empty = match field {
                Field::Day => self.fires_by_weekday(),
                Field::Weekday => self.either_day(),
                Field::Minute | Field::Hour | Field::Month => false,
            };
            if values.is_empty() && !may_be_empty {
                return Err(ScheduleError::EmptyField(field));
            }
        }
        Ok(())
    }

    /// Refuses a schedule such as `0 0 30 2 *`.
    fn check_some_day_exists(&self) -> Result<(), ScheduleError> {
        if self.fires_by_weekday() {
            return Ok(());
        }
        // A month that lacks the earliest selected day lacks the later ones too.
        let needed = self.days.rule.map(|rule| rule.days_needed());
        if let Some(day) = needed.or(self.days.set.iter().next())
            && let Some(first_month) = self.months.set.iter().next()
            && self
                .months
                .set
                .iter()
                .all(|month| most_days_in(month) < day)
        {
            return Err(ScheduleError::NoSuchDay {
                month: Field::Month.label(first_month),
                day,
            });
        }
        Ok(())
    }

    pub(super) fn fires_on(&self, date: Date) -> bool {
        if !self.months.set.contains(date.month()) {
            return false;
        }
        if self.has_day_rule() {
            return self.days_in(date).contains(date.day());
        }
        let by_day = self.days.set.contains(date.day());
        let by_weekday = self
            .weekdays
            .set
            .contains(date.weekday().to_sunday_zero_offset());
        if self.either_day() {
            by_day || by_weekday
        } else {
            by_day && by_weekday
        }
    }

    pub(super) fn has_day_rule(&self) -> bool {
        self.days.rule.is_some() || self.weekdays.rule.is_some()
    }

    /// The days that the two day fields select in the month of `date`.
    fn days_in(&self, date: Date) -> ValueSet {
        let mut days = ValueSet::default();
        for rule in [self.days.rule, self.weekdays.rule].into_iter().flatten() {
            if let Some(day) = rule.day_in(date, self.days_off.as_deref()) {
                days.insert(day.cast_unsigned());
            }
        }
        // Beside a wildcard, the rule alone decides. Beside a list, either suffices.
        if self.either_day() {
            let first_weekday = date.first_of_month().weekday().to_sunday_zero_offset();
            for day in 1..=date.days_in_month() {
                let weekday = (first_weekday + day - 1) % 7;
                if self.days.set.contains(day) || self.weekdays.set.contains(weekday) {
                    days.insert(day.cast_unsigned());
                }
            }
        }
        days
    }

    fn next_month_by_month(&self, time: DateTime) -> Option<DateTime> {
        let minute = self.minutes.set.first_from(0)?;
        let mut date = time.date();
        let mut is_today = true;
        while date.year() <= LAST_YEAR {
            if self.months.set.contains(date.month()) {
                let days = self.days_in(date);
                if is_today
                    && days.contains(date.day())
                    && let Some(later) = self.later_that_day(time)
                {
                    return Some(later);
                }
                if let Some(day) = days.first_from(date.day() + i8::from(is_today)) {
                    let date = Date::new(date.year(), date.month(), day).ok()?;
                    return Some(date.at(self.hours.set.first_from(0)?, minute, 0, 0));
                }
            }
            date = date.last_of_month().tomorrow().ok()?;
            is_today = false;
        }
        None
    }

    /// The first selected time of day after that of `time`.
    fn later_that_day(&self, time: DateTime) -> Option<DateTime> {
        if self.hours.set.contains(time.hour())
            && let Some(minute) = self.minutes.set.first_from(time.minute() + 1)
        {
            return Some(time.date().at(time.hour(), minute, 0, 0));
        }
        let hour = self.hours.set.first_from(time.hour() + 1)?;
        Some(time.date().at(hour, self.minutes.set.first_from(0)?, 0, 0))
    }

    /// The minutes selected in one hour of one day.
    pub fn minutes_in(&self, date: Date, hour: i8) -> MinuteSet {
        if self.hours.set.contains(hour) && self.fires_on(date) {
            MinuteSet::of(self.minutes.set)
        } else {
            MinuteSet::EMPTY
        }
    }

    /// Whether the minute that holds `time` is selected.
    pub fn matches(&self, time: DateTime) -> bool {
        self.minutes_in(time.date(), time.hour())
            .contains(time.minute())
    }

    /// The first selected minute after `time`, within the `cron` crate's years, 1970 to 2100.
    pub(super) fn next_civil(&self, time: DateTime) -> Option<DateTime> {
        let time = time.max(jiff::civil::date(1969, 12, 31).at(23, 59, 59, 0));
        if self.has_day_rule() {
            return self.next_month_by_month(time);
        }
        if let Some(next) = self.next_within_a_week(time) {
            return Some(next).filter(|next| next.year() <= LAST_YEAR);
        }

        let after = to_chrono(time)?;
        let searches = self.searches.get_or_init(|| self.build_searches());
        let next = searches
            .iter()
            .filter_map(|search| search.after(&after).next())
            .min()?;
        from_chrono(next)
    }

    /// Most slots are this near, and the sets give them far sooner than the crate does.
    fn next_within_a_week(&self, time: DateTime) -> Option<DateTime> {
        let mut date = time.date();
        if self.fires_on(date)
            && let Some(later) = self.later_that_day(time)
        {
            return Some(later);
        }
        for _ in 0..8 {
            date = date.tomorrow().ok()?;
            if self.fires_on(date) {
                return Some(date.at(
                    self.hours.set.first_from(0)?,
                    self.minutes.set.first_from(0)?,
                    0,
                    0,
                ));
            }
        }
        None
    }

    /// The crate requires both day fields to match. So when either suffices, each gets a search
    /// of its own, and the earlier result wins.
    fn build_searches(&self) -> Vec<cron::Schedule> {
        let [minutes, hours, days, months, weekdays] = self
            .fields()
            .map(|(field, values)| explicit_list(field, values));
        let day_fields = if self.either_day() {
            vec![(days.as_str(), "*"), ("*", weekdays.as_str())]
        } else {
            vec![(days.as_str(), weekdays.as_str())]
        };
        day_fields
            .into_iter()
            .filter(|(days, weekdays)| !days.is_empty() && !weekdays.is_empty())
            .map(|(days, weekdays)| format!("0 {minutes} {hours} {days} {months} {weekdays}"))
            .filter_map(|expression| expression.parse().ok())
            .collect()
    }
}

fn most_days_in(month: u8) -> u8 {
    match month {
        2 => 29,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// A field for the `cron` crate. Its dialect is not Kubernetes', so it gets only `*` or numbers.
fn explicit_list(field: Field, values: Values) -> String {
    if field.is_full(values) {
        return "*".to_owned();
    }
    // The crate counts Sunday as 1, and Kubernetes as 0.
    let offset = if field == Field::Weekday { 1 } else { 0 };
    let numbers: Vec<String> = values
        .set
        .iter()
        .map(|value| (value + offset).to_string())
        .collect();
    numbers.join(",")
}

/// UTC has no clock changes, so it stands in for civil time in the `cron` crate.
fn to_chrono(time: DateTime) -> Option<chrono::DateTime<Utc>> {
    let instant = Offset::UTC.to_timestamp(time).ok()?;
    chrono::DateTime::from_timestamp(instant.as_second(), 0)
}

fn from_chrono(time: chrono::DateTime<Utc>) -> Option<DateTime> {
    let instant = Timestamp::from_second(time.timestamp()).ok()?;
    Some(Offset::UTC.to_datetime(instant))
}
