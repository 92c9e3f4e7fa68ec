//! Schedules that are valid but seldom do what their author meant.

use super::{
    Calendar, ClockRule, Frame, Schedule,
    field::{Field, OddStep, Values},
    second_before, shift,
};
use crate::validation::Rule;
use jiff::{SignedDuration, Timestamp, ToSpan, civil::DateTime, tz::TimeZoneTransition};

const LOOK_AHEAD: SignedDuration = SignedDuration::from_hours(366 * 24);
const EVERY_MINUTE_OF_AN_HOUR: &str =
    "runs 60 times in each listed hour, because the minute field is *; write 0 there to run once";
const EITHER_DAY: &str = "day-of-month and day-of-week are ORed: it runs when either matches, not only when both do; write * in one of them";

/// A rule, and how one schedule breaks it.
pub type Trap = (Rule, String);

impl Schedule {
    /// One warning for each trap in this schedule. Clock changes count for a year from `now`.
    pub fn traps(&self, frame: &Frame, now: Timestamp) -> Vec<Trap> {
        match self {
            Self::Every(period) => Vec::from_iter(short_period(*period)),
            Self::Calendar(calendar) => calendar_traps(calendar, frame, now),
        }
    }
}

fn short_period(period: SignedDuration) -> Option<Trap> {
    if period >= SignedDuration::from_mins(1) {
        return None;
    }
    let seconds = period.as_secs();
    let warning = format!(
        "runs every {seconds}s: a pod can take longer than that to start, so a long-running Deployment may suit better"
    );
    Some((Rule::ShortInterval, warning))
}

fn calendar_traps(calendar: &Calendar, frame: &Frame, now: Timestamp) -> Vec<Trap> {
    let mut traps = Vec::new();
    for (field, values) in calendar.fields() {
        traps.extend(odd_step(field, values));
    }
    // A block of hours such as `* 9-17 * * *` is taken as meant, so only lone hours are warned of.
    if calendar.minutes.wildcard && !calendar.hours.set.has_neighbours() {
        traps.push((Rule::EveryMinute, EVERY_MINUTE_OF_AN_HOUR.to_owned()));
    }
    if calendar.either_day() && !calendar.days.is_empty() && !calendar.weekdays.is_empty() {
        traps.push((Rule::EitherDay, EITHER_DAY.to_owned()));
    }
    // A schedule that covers every hour keeps its pace through a clock change.
    if !Field::Hour.is_full(calendar.hours) {
        let horizon = shift(now, LOOK_AHEAD);
        let changes = frame
            .zone
            .following(now)
            .take_while(|change| change.timestamp() < horizon);
        for change in changes {
            traps.extend(clock_change(calendar, frame, &change));
        }
    }
    traps
}

fn odd_step(field: Field, values: Values) -> Option<Trap> {
    let cycle = match field {
        Field::Minute => "hour",
        Field::Hour => "day",
        Field::Day => "month",
        Field::Month => "year",
        Field::Weekday => "week",
    };
    let warning = match values.odd_step? {
        OddStep::Uneven(step) => format!(
            "the {field} step {step} does not divide the {cycle}: the count restarts each {cycle}, so gaps are uneven; {}",
            step_advice(field, step)
        ),
        OddStep::TooLarge(step) => format!(
            "the {field} step {step} exceeds its range, so only the first value runs, each {cycle}; {}",
            step_advice(field, step)
        ),
    };
    Some((Rule::UnevenStep, warning))
}

fn step_advice(field: Field, step: u64) -> String {
    let period = match field {
        Field::Minute => format!("{step}m"),
        Field::Hour => format!("{step}h"),
        Field::Day => format!("{}h", step.saturating_mul(24)),
        Field::Month | Field::Weekday => return "list the values instead".to_owned(),
    };
    format!("for even gaps write \"@every {period}\"")
}

/// Warns if `change` skips or repeats a time that the calendar selects.
fn clock_change(
    calendar: &Calendar,
    frame: &Frame,
    change: &TimeZoneTransition<'_>,
) -> Option<Trap> {
    // The civil times between the two readings of this one instant are skipped or repeated.
    let at = change.timestamp();
    let old_reading = frame.zone.to_offset(second_before(at)).to_datetime(at);
    let new_reading = change.offset().to_datetime(at);
    let start = old_reading.min(new_reading);
    let end = old_reading.max(new_reading);
    let hit = first_match(calendar, start, end)?;

    let skips = new_reading > old_reading;
    let outcome = match frame.rule {
        ClockRule::OncePerDay if skips => {
            format!("skips: it will run once, at {}", end.strftime("%H:%M"))
        }
        ClockRule::OncePerDay => "repeats: it will run on the first pass only".into(),
        ClockRule::Literal if skips => "skips: batch/v1 will not run it that day".into(),
        ClockRule::Literal => "repeats: batch/v1 will run it twice".into(),
    };
    let zone = frame.zone.iana_name().unwrap_or("this zone");
    let hit = hit.strftime("%H:%M on %Y-%m-%d");
    let warning = format!("{hit} is a time that the clock change in {zone} {outcome}");
    Some((Rule::ClockChange, warning))
}

/// The first minute in `[start, end)` that the calendar selects.
fn first_match(calendar: &Calendar, start: DateTime, end: DateTime) -> Option<DateTime> {
    // Admission waits for this, and most schedules are hours away from any clock change. So the
    // hours are looked at before the minutes are walked.
    let whole_hours = end.duration_since(start).as_hours().min(23) as i8;
    let mut hours_touched = (0..=whole_hours + 1).map(|later| (start.hour() + later) % 24);
    if !hours_touched.any(|hour| calendar.hours.set.contains(hour)) {
        return None;
    }
    start
        .series(1.minute())
        .take_while(|minute| *minute < end)
        .find(|minute| calendar.matches(*minute))
}
