//! Schedules that are valid but seldom do what their author meant.

use super::{
    Calendar, ClockRule, Frame, Schedule,
    field::{Field, OddStep, Values},
    shift,
};
use jiff::{Timestamp, ToSpan};

const LOOK_AHEAD_SECONDS: i64 = 366 * 24 * 3600;

impl Schedule {
    /// One warning for each trap in this schedule. Clock changes count for a year from `now`.
    pub fn traps(&self, frame: &Frame, now: Timestamp) -> Vec<String> {
        match self {
            Self::Every(period) if period.as_secs() < 60 => vec![format!(
                "runs every {}s: a pod can take longer than that to start, so a long-running Deployment may suit better",
                period.as_secs()
            )],
            Self::Every(_) => Vec::new(),
            Self::Calendar(calendar) => {
                let steps = calendar
                    .fields()
                    .into_iter()
                    .filter_map(|(f, v)| odd_step(f, v));
                let others = [every_minute_of_an_hour(calendar), either_day(calendar)];
                let mut traps: Vec<String> = steps.chain(others.into_iter().flatten()).collect();
                if !Field::Hour.is_full(calendar.hours) {
                    traps.extend(clock_changes(calendar, frame, now));
                }
                traps
            }
        }
    }
}

/// A block of hours such as `* 9-17 * * *` is taken as meant.
fn every_minute_of_an_hour(calendar: &Calendar) -> Option<String> {
    let hours = calendar.hours.bits;
    (calendar.minutes.wildcard && hours & hours << 1 == 0).then(|| {
        "runs 60 times in each listed hour, because the minute field is *; write 0 there to run once".into()
    })
}

fn either_day(calendar: &Calendar) -> Option<String> {
    (calendar.either_day() && calendar.days.bits != 0 && calendar.weekdays.bits != 0).then(|| {
        "day-of-month and day-of-week are ORed: it runs when either matches, not only when both do; write * in one of them".into()
    })
}

fn odd_step(field: Field, values: Values) -> Option<String> {
    let cycle = match field {
        Field::Minute => "hour",
        Field::Hour => "day",
        Field::Day => "month",
        Field::Month => "year",
        Field::Weekday => "week",
    };
    let even = |step: u64| match field {
        Field::Minute => format!("; for even gaps write \"@every {step}m\""),
        Field::Hour => format!("; for even gaps write \"@every {step}h\""),
        Field::Day => format!(
            "; for even gaps write \"@every {}h\"",
            step.saturating_mul(24)
        ),
        Field::Month | Field::Weekday => "; list the values instead".to_owned(),
    };
    Some(match values.odd_step? {
        OddStep::Uneven(step) => format!(
            "the {field} step {step} does not divide the {cycle}: the count restarts each {cycle}, so gaps are uneven{}",
            even(step)
        ),
        OddStep::TooLarge(step) => format!(
            "the {field} step {step} exceeds its range, so only the first value runs, each {cycle}{}",
            even(step)
        ),
    })
}

fn clock_changes(calendar: &Calendar, frame: &Frame, now: Timestamp) -> Vec<String> {
    let horizon = shift(now, jiff::SignedDuration::from_secs(LOOK_AHEAD_SECONDS));
    let changes = frame
        .zone
        .following(now)
        .take_while(|change| change.timestamp() < horizon);
    let warnings = changes.filter_map(|change| {
        let at = change.timestamp();
        let before = frame
            .zone
            .to_offset(super::second_before(at))
            .to_datetime(at);
        let after = change.offset().to_datetime(at);
        let (start, end) = (before.min(after), before.max(after));
        let hours = 0..=end.duration_since(start).as_hours().min(23) as i8 + 1;
        hours
            .into_iter()
            .find(|later| calendar.hours.contains((start.hour() + later) % 24))?;
        let mut affected = start.series(1.minute()).take_while(|minute| *minute < end);
        let hit = affected.find(|minute| calendar.matches(*minute))?;
        let outcome = match (after > before, frame.rule) {
            (true, ClockRule::OncePerDay) => {
                format!("skips: it will run once, at {}", end.strftime("%H:%M"))
            }
            (true, ClockRule::Literal) => "skips: batch/v1 will not run it that day".into(),
            (false, ClockRule::OncePerDay) => "repeats: it will run on the first pass only".into(),
            (false, ClockRule::Literal) => "repeats: batch/v1 will run it twice".into(),
        };
        let zone = frame.zone.iana_name().unwrap_or("this zone");
        let hit = hit.strftime("%H:%M on %Y-%m-%d");
        Some(format!(
            "{hit} is a time that the clock change in {zone} {outcome}"
        ))
    });
    warnings.collect()
}
