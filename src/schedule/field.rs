//! One of the five fields: its bounds, its names and its list syntax.

use super::{Dialect, ScheduleError, day_rule::DayRule, set::ValueSet};
use crate::text::quote;
use std::fmt;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];

/// A position in a five-field schedule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Minute,
    Hour,
    Day,
    Month,
    Weekday,
}

/// What a field selects, and those details of its spelling that matter later.
#[derive(Debug, Clone, Copy, Default)]
pub struct Values {
    pub set: ValueSet,
    /// Written with an unstepped `*` or `?`, which decides how the two day fields combine.
    pub wildcard: bool,
    /// A step that does not give even gaps.
    pub odd_step: Option<OddStep>,
    /// In a day field, this may take the place of `set`.
    pub rule: Option<DayRule>,
}

impl Values {
    pub fn is_empty(self) -> bool {
        self.set.is_empty() && self.rule.is_none()
    }
}

/// A step that will not do what it seems to.
#[derive(Debug, Clone, Copy)]
pub enum OddStep {
    /// The count restarts before the step is complete.
    Uneven(u64),
    /// Only the first value is ever reached.
    TooLarge(u64),
}

/// The part of a list item before its step, such as `9-17` or `*`.
#[derive(Debug, Clone, Copy)]
struct ItemRange {
    low: u8,
    high: u8,
    wildcard: bool,
    /// The author chose no end short of the field's own, so a step is meant to go round evenly.
    open_ended: bool,
}

impl Field {
    pub fn min(self) -> u8 {
        match self {
            Self::Day | Self::Month => 1,
            Self::Minute | Self::Hour | Self::Weekday => 0,
        }
    }

    pub fn max(self) -> u8 {
        match self {
            Self::Minute => 59,
            Self::Hour => 23,
            Self::Day => 31,
            Self::Month => 12,
            Self::Weekday => 6,
        }
    }

    pub fn size(self) -> u8 {
        self.max() - self.min() + 1
    }

    pub fn is_full(self, values: Values) -> bool {
        values.set.count() == u32::from(self.size())
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Month => &MONTHS,
            Self::Weekday => &WEEKDAYS,
            _ => &[],
        }
    }

    /// `Monday` for a weekday, `March` for a month, the number for the rest.
    pub fn label(self, value: u8) -> String {
        let index = usize::from(value.saturating_sub(self.min()));
        match self.names().get(index) {
            Some(name) => (*name).to_owned(),
            None => value.to_string(),
        }
    }

    pub(super) fn accepts(self) -> &'static str {
        match self {
            Self::Minute => "0-59",
            Self::Hour => "0-23",
            Self::Day => "1-31",
            Self::Month => "1-12 or JAN-DEC",
            Self::Weekday => "0-6 or SUN-SAT",
        }
    }

    /// Reads day-of-month or day-of-week.
    pub(super) fn parse_days(self, text: &str, dialect: Dialect) -> Result<Values, ScheduleError> {
        if dialect == Dialect::Kubernetes {
            return self.parse(text);
        }
        let parsed = match DayRule::parse(self, text) {
            Ok(None) => self.parse(text),
            Ok(rule) => Ok(Values {
                rule,
                ..Values::default()
            }),
            Err(error) => Err(error),
        };
        match parsed {
            Err(ScheduleError::Quartz(..)) => Err(ScheduleError::DayRule(self, quote(text))),
            other => other,
        }
    }

    /// Reads a comma-separated list. Like Kubernetes, it passes over empty items.
    pub(super) fn parse(self, text: &str) -> Result<Values, ScheduleError> {
        let mut values = Values::default();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            self.add_item(item, &mut values)?;
        }
        Ok(values)
    }

    /// Adds one item of the list, such as `5`, `9-17` or `*/15`.
    fn add_item(self, item: &str, values: &mut Values) -> Result<(), ScheduleError> {
        let (range, step) = match item.split_once('/') {
            Some((range, step)) => (range, Some(self.step(step, item)?)),
            None => (item, None),
        };
        let range = self.range(range, step.is_some(), item)?;
        if range.low > range.high {
            return Err(ScheduleError::Backwards {
                field: self,
                item: quote(item),
                low: range.low,
                high: range.high,
            });
        }

        let step = step.unwrap_or(1);
        let stride = usize::try_from(step).unwrap_or(usize::MAX);
        for value in (range.low..=range.high).step_by(stride) {
            values.set.insert(value);
        }
        if range.wildcard && step == 1 {
            values.wildcard = true;
        }
        // One warning for a field is enough, so the first odd step is kept.
        if values.odd_step.is_none() {
            values.odd_step = self.odd_step(step, range);
        }
        Ok(())
    }

    fn step(self, text: &str, item: &str) -> Result<u64, ScheduleError> {
        // Kubernetes reads a step as a signed 64-bit number, so a larger one is refused here too.
        match text.parse::<i64>() {
            Ok(step) if step > 0 => Ok(step.unsigned_abs()),
            _ => Err(ScheduleError::Step(self, quote(item))),
        }
    }

    fn range(self, text: &str, has_step: bool, item: &str) -> Result<ItemRange, ScheduleError> {
        let (first, last) = match text.split_once('-') {
            Some((first, last)) => (first, Some(last)),
            None => (text, None),
        };
        // Kubernetes ignores whatever follows `*-`, so `last` is not read after a wildcard.
        if matches!(first, "*" | "?") {
            return Ok(ItemRange {
                low: self.min(),
                high: self.max(),
                wildcard: true,
                open_ended: true,
            });
        }
        let low = self.value(first, item)?;
        let high = match last {
            Some(last) => self.value(last, item)?,
            // `5/15` is short for `5-59/15`.
            None if has_step => self.max(),
            None => low,
        };
        let spans_the_field = low == self.min() && high == self.max();
        Ok(ItemRange {
            low,
            high,
            wildcard: false,
            open_ended: last.is_none() || spans_the_field,
        })
    }

    fn odd_step(self, step: u64, range: ItemRange) -> Option<OddStep> {
        let size = u64::from(self.size());
        let largest_useful = if range.open_ended {
            size
        } else {
            u64::from(range.high - range.low).max(1)
        };
        if step > largest_useful {
            Some(OddStep::TooLarge(step))
        } else if range.open_ended && !size.is_multiple_of(step) {
            Some(OddStep::Uneven(step))
        } else {
            None
        }
    }

    /// Reads one number or name. An error quotes the whole `item` that it is part of.
    pub(super) fn value(self, text: &str, item: &str) -> Result<u8, ScheduleError> {
        let value = text.parse::<u8>().ok().or_else(|| self.named(text));
        match value {
            Some(value) if (self.min()..=self.max()).contains(&value) => Ok(value),
            Some(7) if self == Self::Weekday => Err(ScheduleError::WeekdaySeven),
            _ => Err(self.diagnose(text, item)),
        }
    }

    /// The value of a three-letter name, such as `MON`.
    fn named(self, text: &str) -> Option<u8> {
        for (value, name) in (self.min()..).zip(self.names()) {
            if abbreviates(text, name) {
                return Some(value);
            }
        }
        None
    }

    /// Recognises the syntax of other crons in a bad value, so that the error can say what to write.
    fn diagnose(self, text: &str, item: &str) -> ScheduleError {
        let letters = text
            .trim_matches(|c: char| c.is_ascii_digit())
            .to_ascii_uppercase();
        let is_last_weekday = letters
            .strip_suffix('L')
            .is_some_and(|day| self.named(day).is_some());
        let is_quartz =
            matches!(letters.as_str(), "L" | "W" | "LW") || is_last_weekday || text.contains('#');
        let is_hashed = letters == "H" || text.starts_with("H(") || text.contains('~');
        if is_quartz && matches!(self, Self::Day | Self::Weekday) {
            ScheduleError::Quartz(self, quote(item))
        } else if is_hashed {
            ScheduleError::Hashed(self, quote(item))
        } else {
            ScheduleError::Value {
                field: self,
                value: quote(item),
            }
        }
    }
}

/// Whether `text` is the first three letters of `name`, in any case.
fn abbreviates(text: &str, name: &str) -> bool {
    // Kubernetes lowers one character to one character, which makes `FRİ` a Friday.
    let lowered = text.chars().filter_map(|c| c.to_lowercase().next());
    let abbreviation = name.chars().take(3).map(|c| c.to_ascii_lowercase());
    lowered.eq(abbreviation)
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day-of-month",
            Self::Month => "month",
            Self::Weekday => "day-of-week",
        })
    }
}
