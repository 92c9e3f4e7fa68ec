//! Five fields over civil time, where clocks never change. The `cron` crate does the search.

use super::{
    ScheduleError,
    field::{Field, Values},
};
use chrono::{Datelike, TimeZone as _, Timelike, Utc};
use jiff::civil::{Date, DateTime};
use std::sync::OnceLock;

/// The minutes, hours and days that a five-field schedule selects.
#[derive(Debug, Clone)]
pub struct Calendar {
    pub(super) minutes: Values,
    pub(super) hours: Values,
    pub(super) days: Values,
    pub(super) months: Values,
    pub(super) weekdays: Values,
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
            searches: OnceLock::new(),
        };
        calendar.never_fires().map_or(Ok(calendar), Err)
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

    fn never_fires(&self) -> Option<ScheduleError> {
        let by_weekday = self.either_day() && self.weekdays.bits != 0;
        let may_be_empty = |field| match field {
            Field::Day => by_weekday,
            Field::Weekday => self.either_day(),
            _ => false,
        };
        let mut fields = self.fields().into_iter();
        if let Some((field, _)) = fields.find(|(f, values)| values.bits == 0 && !may_be_empty(*f)) {
            return Some(ScheduleError::EmptyField(field));
        }
        let longest = |month| match month {
            2 => 29,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let (day, month) = (self.days.iter().next()?, self.months.iter().next()?);
        (!by_weekday && self.months.iter().all(|month| longest(month) < day)).then(|| {
            ScheduleError::NoSuchDay {
                month: Field::Month.label(month),
                day,
            }
        })
    }

    fn fires_on(&self, date: Date) -> bool {
        let day = self.days.contains(date.day());
        let weekday = self
            .weekdays
            .contains(date.weekday().to_sunday_zero_offset());
        self.months.contains(date.month())
            && if self.either_day() {
                day || weekday
            } else {
                day && weekday
            }
    }

    /// The minutes selected in one hour of one day: bit `n` stands for minute `n`.
    pub fn minutes_in(&self, date: Date, hour: i8) -> u64 {
        if self.hours.contains(hour) && self.fires_on(date) {
            self.minutes.bits
        } else {
            0
        }
    }

    /// Whether the minute that holds `time` is selected.
    pub fn matches(&self, time: DateTime) -> bool {
        self.minutes_in(time.date(), time.hour()) >> time.minute() & 1 == 1
    }

    /// The first selected minute after `time`, within the `cron` crate's years, 1970 to 2100.
    pub(super) fn next_civil(&self, time: DateTime) -> Option<DateTime> {
        let time = time.max(jiff::civil::date(1969, 12, 31).at(23, 59, 59, 0));
        // Most slots of a frequent schedule are later in the same hour, which needs no search.
        let later = self.minutes_in(time.date(), time.hour()) & u64::MAX << time.minute() << 1;
        if later != 0 {
            return Some(
                time.date()
                    .at(time.hour(), later.trailing_zeros() as i8, 0, 0),
            );
        }
        let seconds = jiff::tz::Offset::UTC.to_timestamp(time).ok()?.as_second();
        let after = Utc.timestamp_opt(seconds, 0).single()?;
        let searches = self.searches.get_or_init(|| self.build_searches());
        let next = searches
            .iter()
            .filter_map(|search| search.after(&after).next())
            .min()?;
        let [month, day, hour, minute] = [next.month(), next.day(), next.hour(), next.minute()]
            .map(|part| i8::try_from(part).unwrap_or_default());
        DateTime::new(
            i16::try_from(next.year()).ok()?,
            month,
            day,
            hour,
            minute,
            0,
            0,
        )
        .ok()
    }

    /// The crate ANDs the day fields and counts Sunday as 1, so it gets explicit lists, and one
    /// search for each day field when they are ORed.
    fn build_searches(&self) -> Vec<cron::Schedule> {
        let [minutes, hours, days, months, weekdays] = self.fields().map(|(field, values)| {
            if field.is_full(values) {
                return "*".to_owned();
            }
            let base = u8::from(field == Field::Weekday);
            values
                .iter()
                .map(|value| (value + base).to_string())
                .collect::<Vec<_>>()
                .join(",")
        });
        let day_fields = match self.either_day() {
            true => vec![(&*days, "*"), ("*", &*weekdays)],
            false => vec![(&*days, &*weekdays)],
        };
        day_fields
            .into_iter()
            .filter(|(days, weekdays)| !days.is_empty() && !weekdays.is_empty())
            .filter_map(|(d, w)| format!("0 {minutes} {hours} {d} {months} {w}").parse().ok())
            .collect()
    }
}
