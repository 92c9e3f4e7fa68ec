//! Reads a whole schedule as Kubernetes' parser (robfig/cron v3, standard) does, but for our
//! own [`Dialect`].

use super::{Calendar, Schedule, ScheduleError, field::Field, interval};
use crate::text::quote;
use std::str::FromStr;

/// Leaves room to list every value of every field.
const MAX_LENGTH: usize = 512;

/// The parts of a schedule such as `TZ=Asia/Tokyo 0 9 * * *`, which old batch/v1 CronJobs may have.
#[derive(Debug, Clone, Copy)]
pub struct ZonePrefix<'a> {
    /// The zone as written, which may be empty.
    pub zone: &'a str,
    /// What follows the prefix.
    pub schedule: &'a str,
}

impl<'a> ZonePrefix<'a> {
    /// `None` if `text` has no prefix.
    pub fn split(text: &'a str) -> Option<Self> {
        let rest = text
            .strip_prefix("TZ=")
            .or_else(|| text.strip_prefix("CRON_TZ="))?;
        let (zone, schedule) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        Some(Self {
            zone,
            schedule: schedule.trim(),
        })
    }

    /// The built-in controller reads an empty prefix as UTC.
    pub fn zone_or_utc(self) -> &'a str {
        if self.zone.is_empty() {
            "UTC"
        } else {
            self.zone
        }
    }
}

/// Whose CronJob a schedule is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Kubernetes,
    /// That, with `L`, `W` and `#`.
    Ours,
}

impl FromStr for Schedule {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Self, ScheduleError> {
        Self::read(text, Dialect::Ours)
    }
}

impl Schedule {
    pub fn read(text: &str, dialect: Dialect) -> Result<Self, ScheduleError> {
        if text.chars().count() > MAX_LENGTH {
            return Err(ScheduleError::TooLong(MAX_LENGTH));
        }
        if let Some(prefix) = ZonePrefix::split(text.trim_start()) {
            let hint = match super::zone(Some(prefix.zone)) {
                Ok(_) => format!(" to {}", quote(prefix.zone)),
                Err(_) => String::new(),
            };
            return Err(ScheduleError::ZonePrefix(hint));
        }

        if let Some(duration) = text.strip_prefix("@every ") {
            return interval::parse(duration).map(Self::Every);
        }
        let fields = match text {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.trim_start().starts_with('@') => return Err(ScheduleError::Descriptor),
            _ => text,
        };
        five_fields(fields, dialect).map(Self::Calendar)
    }
}

fn five_fields(text: &str, dialect: Dialect) -> Result<Calendar, ScheduleError> {
    let fields: Vec<&str> = text.split_whitespace().collect();
    match fields[..] {
        [minute, hour, day, month, weekday] => Calendar::new(
            Field::Minute.parse(minute)?,
            Field::Hour.parse(hour)?,
            Field::Day.parse_days(day, dialect)?,
            Field::Month.parse(month)?,
            Field::Weekday.parse_days(weekday, dialect)?,
        ),
        _ if matches!(fields.len(), 6 | 7) => Err(ScheduleError::SecondsOrYear(fields.len())),
        _ => Err(ScheduleError::FieldCount(fields.len())),
    }
}
