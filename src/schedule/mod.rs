//! Kubernetes' cron dialect and our additions to it: reading it, finding its slots, and putting it into words.
//!
//! Text goes through [`dialect`] into a [`Schedule`]. [`calendar`] searches civil time and
//! [`clock`] maps the result onto a zone. Only [`zone_database`] does I/O.

mod calendar;
mod clock;
mod day_rule;
mod describe;
mod dialect;
mod error;
mod field;
mod interval;
mod search;
mod set;
mod time;
mod traps;
mod zone;
mod zone_database;

pub use calendar::Calendar;
pub use clock::ClockRule;
pub use day_rule::DaysOff;
pub use dialect::{Dialect, ZonePrefix};
pub use error::ScheduleError;
pub use search::latest_in;
pub use set::{DayMinutes, MinuteSet};
pub use time::{second_after, second_before, shift, whole_second};
pub use zone::zone;
pub use zone_database::ZoneDatabase;

use jiff::{
    SignedDuration, Timestamp,
    civil::Date,
    tz::{Offset, TimeZone},
};
use std::sync::Arc;

/// A schedule that has been read and is known to fire.
#[derive(Debug, Clone)]
pub enum Schedule {
    /// Five fields, or a descriptor such as `@daily`.
    Calendar(Calendar),
    /// `@every`, in whole seconds.
    Every(SignedDuration),
}

/// What places a schedule on the time line.
#[derive(Debug, Clone)]
pub struct Frame {
    /// The zone whose clock a calendar schedule reads.
    pub zone: TimeZone,
    /// The instant that `@every` counts from.
    pub anchor: Timestamp,
    /// What happens when the zone's clocks change.
    pub rule: ClockRule,
}

impl Schedule {
    /// The first slot strictly after `time`.
    pub fn next_after(&self, time: Timestamp, frame: &Frame) -> Option<Timestamp> {
        match self {
            Self::Calendar(calendar) => clock::next_after(calendar, time, frame),
            Self::Every(period) => {
                let period = period.as_secs();
                let anchor = frame.anchor.as_second();
                // The division rounds down, so this also holds for a time before the anchor.
                let periods = (time.as_second() - anchor).div_euclid(period) + 1;
                Timestamp::from_second(anchor + periods * period).ok()
            }
        }
    }

    /// Whether it has `LW` or `W`, whose days depend on the days off.
    pub fn needs_working_days(&self) -> bool {
        matches!(self, Self::Calendar(calendar) if calendar.days.rule.is_some_and(|rule| rule.needs_working_days()))
    }

    pub fn set_days_off(&mut self, days_off: Option<Arc<dyn DaysOff>>) {
        if let Self::Calendar(calendar) = self {
            calendar.days_off = days_off;
        }
    }

    /// Whether its days are found month by month.
    pub fn has_day_rule(&self) -> bool {
        matches!(self, Self::Calendar(calendar) if calendar.has_day_rule())
    }

    /// Whether some time of day could be a slot of both.
    pub fn shares_a_time_of_day(&self, other: &Self) -> bool {
        let (Self::Calendar(a), Self::Calendar(b)) = (self, other) else {
            // `@every` drifts through the day, so it can meet any time.
            return true;
        };
        a.minutes.set.overlaps(b.minutes.set) && a.hours.set.overlaps(b.hours.set)
    }

    /// The minutes in which an `@every` can fall, in any hour, while the zone is at `offset`.
    pub fn interval_minutes(&self, frame: &Frame, offset: Offset) -> MinuteSet {
        let Self::Every(period) = self else {
            return MinuteSet::EMPTY;
        };
        let start = frame.anchor.as_second() + i64::from(offset.seconds());
        MinuteSet::reached_by(period.as_secs(), start)
    }

    /// Adds the minutes of `date` that a calendar selects.
    pub fn add_calendar_minutes(&self, date: Date, day: &mut DayMinutes) {
        if let Self::Calendar(calendar) = self
            && calendar.fires_on(date)
        {
            day.add(calendar.hours.set, MinuteSet::of(calendar.minutes.set));
        }
    }
}

#[cfg(test)]
mod tests;
