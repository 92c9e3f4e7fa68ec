//! `L`, `W` and `#`: days that are named by their place in the month. Only our own kind has them.

use super::{ScheduleError, field::Field};
use crate::text::quote;
use jiff::civil::{Date, Weekday};
use std::fmt;

const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

/// The days from Monday to Friday that are no working days.
pub trait DaysOff: fmt::Debug + Send + Sync {
    fn contains(&self, date: Date) -> bool;
}

/// A whole day field that selects at most one day of each month. Weekdays count from Sunday as 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DayRule {
    /// `L`, or `L-2`.
    Last { before: u8 },
    /// `LW`.
    LastWorking,
    /// `15W`.
    NearestWorking { day: u8 },
    /// `5L`.
    LastWeekday { weekday: u8 },
    /// `2#3`.
    NthWeekday { weekday: u8, nth: u8 },
}

impl DayRule {
    /// `None` if `text` has none of these forms.
    pub(super) fn parse(field: Field, text: &str) -> Result<Option<Self>, ScheduleError> {
        // Most fields are digits and punctuation, and they must not pay for a copy.
        if !text.contains(['L', 'l', 'W', 'w', '#']) || text.contains([',', '/']) {
            return Ok(None);
        }
        let upper = text.to_ascii_uppercase();
        let number = |digits: &str, most: u8| match digits.parse() {
            Ok(number) if (1..=most).contains(&number) => Ok(number),
            _ => Err(ScheduleError::DayRule(field, quote(text))),
        };
        let rule = match field {
            Field::Day if upper == "L" => Self::Last { before: 0 },
            Field::Day if upper == "LW" => Self::LastWorking,
            Field::Day if let Some(before) = upper.strip_prefix("L-") => Self::Last {
                before: number(before, 30)?,
            },
            Field::Day if let Some(day) = upper.strip_suffix('W') => Self::NearestWorking {
                day: number(day, 31)?,
            },
            Field::Weekday if let Some((weekday, nth)) = upper.split_once('#') => {
                Self::NthWeekday {
                    weekday: field.value(weekday, text)?,
                    nth: number(nth, 5)?,
                }
            }
            Field::Weekday
                if let Some(weekday) = upper.strip_suffix('L')
                    && !weekday.is_empty() =>
            {
                Self::LastWeekday {
                    weekday: field.value(weekday, text)?,
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(rule))
    }

    pub fn needs_working_days(self) -> bool {
        matches!(self, Self::LastWorking | Self::NearestWorking { .. })
    }

    /// How many days a month must have for this rule to select one.
    pub(super) fn days_needed(self) -> u8 {
        match self {
            Self::Last { before } => before + 1,
            Self::NearestWorking { day } => day,
            Self::NthWeekday { nth, .. } => 7 * (nth - 1) + 1,
            Self::LastWorking | Self::LastWeekday { .. } => 1,
        }
    }

    /// The day that it selects in the month of `date`.
    ///
    /// In a month with no working day, that is the day that it would be with no days off. Its slots
    /// are excluded like any on a day off, so a search ends there and goes on within its budget.
    pub(super) fn day_in(self, date: Date, days_off: Option<&dyn DaysOff>) -> Option<i8> {
        let last = date.days_in_month();
        let day = match self {
            Self::Last { before } => last - before.cast_signed(),
            Self::LastWorking => return nearest_working(date, last, days_off),
            Self::NearestWorking { day } if day.cast_signed() > last => return None,
            Self::NearestWorking { day } => {
                return nearest_working(date, day.cast_signed(), days_off);
            }
            Self::LastWeekday { weekday } => nth_weekday(date, -1, weekday)?,
            Self::NthWeekday { weekday, nth } => nth_weekday(date, nth.cast_signed(), weekday)?,
        };
        if day >= 1 { Some(day) } else { None }
    }

    /// Such as `the last working day of the month`.
    pub(super) fn describe(self) -> String {
        let day = match self {
            Self::Last { before: 0 } => "the last day".to_owned(),
            Self::Last { before: 1 } => "the day before the last day".to_owned(),
            Self::Last { before } => format!("the day that is {before} days before the last day"),
            Self::LastWorking => "the last working day".to_owned(),
            Self::NearestWorking { day } => format!("the working day nearest to day {day}"),
            Self::LastWeekday { weekday } => format!("the last {}", Field::Weekday.label(weekday)),
            Self::NthWeekday { weekday, nth } => {
                let ordinal = ORDINALS.get(usize::from(nth - 1)).unwrap_or(&"");
                format!("the {ordinal} {}", Field::Weekday.label(weekday))
            }
        };
        format!("{day} of the month")
    }
}

fn nth_weekday(month: Date, nth: i8, weekday: u8) -> Option<i8> {
    let weekday = Weekday::from_sunday_zero_offset(weekday.cast_signed()).ok()?;
    Some(month.nth_weekday_of_month(nth, weekday).ok()?.day())
}

/// The working day of this `month` that is nearest to `target`; the earlier on a tie.
fn nearest_working(month: Date, target: i8, days_off: Option<&dyn DaysOff>) -> Option<i8> {
    let by_distance = (0..31)
        .flat_map(|distance| [target - distance, target + distance])
        .skip(1);
    let mut first_weekday = None;
    for day in by_distance {
        let Ok(date) = Date::new(month.year(), month.month(), day) else {
            continue;
        };
        if matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday) {
            continue;
        }
        if days_off.is_none_or(|days_off| !days_off.contains(date)) {
            return Some(day);
        }
        first_weekday.get_or_insert(day);
    }
    first_weekday
}
