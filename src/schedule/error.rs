//! Why a schedule is refused, and what to write instead.

use super::field::Field;

/// A refused schedule. Each message names the fault and its fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum ScheduleError {
    #[error("must be no more than {0} characters")]
    TooLong(usize),
    #[error(
        "a schedule cannot name its zone: remove the TZ= or CRON_TZ= prefix and set spec.timeZone{0}"
    )]
    ZonePrefix(String),
    #[error(
        "expected 5 fields (minute hour day-of-month month day-of-week), found {0}; for example \"30 2 * * *\""
    )]
    FieldCount(usize),
    #[error(
        "expected 5 fields, found {0}: there is no seconds or year field, and no command; remove it, or write \"@every 30s\" for less than a minute"
    )]
    SecondsOrYear(usize),
    #[error(
        "unknown descriptor; write @yearly, @monthly, @weekly, @daily, @hourly or \"@every 90m\", in lower case and with no extra spaces"
    )]
    Descriptor,
    #[error(
        "@every needs one duration in h, m or s, such as \"@every 1h30m\" (a day is 24h), of at most 292 years"
    )]
    Interval,
    #[error("@every needs a positive duration of at least 1s")]
    IntervalTooShort,
    #[error(
        "day-of-week 7 does not exist in Kubernetes: write 0 or SUN for Sunday (5-7 becomes 5,6,0)"
    )]
    WeekdaySeven,
    #[error(
        "{0} {1}: L, W and # are not supported in Kubernetes; use Cronwarden's own CronJob, or list the days (such as 28-31 or 1-7) and let the job check the date"
    )]
    Quartz(Field, String),
    #[error(
        "{0} {1}: L, W and # must be the whole field: L, L-1 to L-30, LW or 1W to 31W in day-of-month; FRIL, or FRI#1 to FRI#5, in day-of-week"
    )]
    DayRule(Field, String),
    #[error(
        "{0} {1}: hashed and random values are not supported; write a number (Cronwarden's spec.jitterSeconds spreads starts)"
    )]
    Hashed(Field, String),
    #[error("{field} {value} is not valid: write {}", field.accepts())]
    Value { field: Field, value: String },
    #[error("{field} range {item} runs backwards, from {low} to {high}: split it, as {},{}", span(*low, field.max()), span(field.min(), *high))]
    Backwards {
        field: Field,
        item: String,
        low: u8,
        high: u8,
    },
    #[error("{0} {1}: a step must be one positive number, such as */5")]
    Step(Field, String),
    #[error("never fires: the {0} field lists no value; write * for every {0}")]
    EmptyField(Field),
    #[error("never fires: {month} has no day {day}; choose a day that exists")]
    NoSuchDay { month: String, day: u8 },
}

impl ScheduleError {
    /// Whether Kubernetes takes the schedule, and never runs it.
    pub fn never_fires(&self) -> bool {
        matches!(self, Self::EmptyField(_) | Self::NoSuchDay { .. })
    }
}

fn span(first: u8, last: u8) -> String {
    if first == last {
        first.to_string()
    } else {
        format!("{first}-{last}")
    }
}
