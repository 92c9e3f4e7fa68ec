//! One of the five fields: its bounds, its names and its list syntax.

use super::ScheduleError;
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

/// The values that a field selects.
#[derive(Debug, Clone, Copy, Default)]
pub struct Values {
    /// Bit `n` is set when `n` is selected.
    pub bits: u64,
    /// Written with an unstepped `*` or `?`, which decides how the two day fields combine.
    pub wildcard: bool,
    /// A step that does not give even gaps.
    pub odd_step: Option<OddStep>,
}

/// A step that will not do what it seems to.
#[derive(Debug, Clone, Copy)]
pub enum OddStep {
    /// The count restarts before the step is complete.
    Uneven(u64),
    /// Only the first value is ever reached.
    TooLarge(u64),
}

impl Values {
    pub fn contains(self, value: i8) -> bool {
        self.bits >> value & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..64).filter(move |value| self.bits >> value & 1 == 1)
    }

    pub fn count(self) -> u32 {
        self.bits.count_ones()
    }
}

impl Field {
    pub fn min(self) -> u8 {
        u8::from(matches!(self, Self::Day | Self::Month))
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
        values.count() == u32::from(self.size())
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
        let name = self
            .names()
            .get(usize::from(value.saturating_sub(self.min())));
        name.map_or_else(|| value.to_string(), ToString::to_string)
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

    /// Reads a comma-separated list. Like Kubernetes, it passes over empty items.
    pub(super) fn parse(self, text: &str) -> Result<Values, ScheduleError> {
        let mut values = Values::default();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            self.add_item(item, &mut values)?;
        }
        Ok(values)
    }

    fn add_item(self, item: &str, values: &mut Values) -> Result<(), ScheduleError> {
        let (range, step) = match item.split_once('/') {
            None => (item, None),
            Some((range, step)) => {
                let step = step.parse::<i64>().ok().filter(|step| *step > 0);
                let step = step.ok_or_else(|| ScheduleError::Step(self, quote(item)))?;
                (range, Some(step.unsigned_abs()))
            }
        };
        let (first, last) = range
            .split_once('-')
            .map_or((range, None), |(a, b)| (a, Some(b)));
        // Kubernetes ignores whatever follows `*-`.
        let wildcard = matches!(first, "*" | "?");
        let (low, high) = match last {
            _ if wildcard => (self.min(), self.max()),
            Some(last) => (self.value(first, item)?, self.value(last, item)?),
            None if step.is_some() => (self.value(first, item)?, self.max()),
            None => self.value(first, item).map(|value| (value, value))?,
        };
        if low > high {
            return Err(ScheduleError::Backwards {
                field: self,
                item: quote(item),
                low,
                high,
            });
        }
        let step = step.unwrap_or(1);
        for value in (low..=high).step_by(usize::try_from(step).unwrap_or(usize::MAX)) {
            values.bits |= 1 << value;
        }
        values.wildcard |= wildcard && step == 1;
        let open_ended = last.is_none() || high - low + 1 == self.size();
        values.odd_step = values
            .odd_step
            .or(self.odd_step(step, high - low, open_ended));
        Ok(())
    }

    fn odd_step(self, step: u64, span: u8, open_ended: bool) -> Option<OddStep> {
        let size = u64::from(self.size());
        let reach = if open_ended {
            size
        } else {
            u64::from(span).max(1)
        };
        if step > reach {
            Some(OddStep::TooLarge(step))
        } else {
            (open_ended && size % step != 0).then_some(OddStep::Uneven(step))
        }
    }

    fn value(self, text: &str, item: &str) -> Result<u8, ScheduleError> {
        match text.parse::<u8>().ok().or_else(|| self.named(text)) {
            Some(value) if (self.min()..=self.max()).contains(&value) => Ok(value),
            Some(7) if self == Self::Weekday => Err(ScheduleError::WeekdaySeven),
            _ => Err(self.diagnose(text, item)),
        }
    }

    fn named(self, text: &str) -> Option<u8> {
        // Kubernetes lowers one character to one character, which makes `FRİ` a Friday.
        let lowered = || text.chars().filter_map(|c| c.to_lowercase().next());
        let abbreviates = |name: &str| {
            name.chars()
                .take(3)
                .map(|c| c.to_ascii_lowercase())
                .eq(lowered())
        };
        (self.min()..)
            .zip(self.names())
            .find(|(_, name)| abbreviates(name))
            .map(|(value, _)| value)
    }

    fn diagnose(self, text: &str, item: &str) -> ScheduleError {
        let letters = text
            .trim_matches(|c: char| c.is_ascii_digit())
            .to_ascii_uppercase();
        let last_weekday = letters
            .strip_suffix('L')
            .is_some_and(|day| self.named(day).is_some());
        let is_day = matches!(self, Self::Day | Self::Weekday);
        if is_day && (matches!(&*letters, "L" | "W" | "LW") || last_weekday || text.contains('#')) {
            ScheduleError::Quartz(self, quote(item))
        } else if letters == "H" || text.starts_with("H(") || text.contains('~') {
            ScheduleError::Hashed(self, quote(item))
        } else {
            ScheduleError::Value {
                field: self,
                value: quote(item),
            }
        }
    }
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
