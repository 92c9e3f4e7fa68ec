//! A schedule in plain English.

use super::{
    Calendar, Schedule,
    field::{Field, Values},
};
use crate::text;

/// More clock times than this are described by field.
const MOST_TIMES_LISTED: u32 = 6;

impl Schedule {
    /// One sentence, such as `At 02:30 on Monday to Friday.`
    pub fn describe(&self) -> String {
        match self {
            Self::Every(period) => {
                format!("Every {period:#}, counted from creation.")
            }
            Self::Calendar(calendar) => format!("{}{}.", times(calendar), days(calendar)),
        }
    }
}

fn times(calendar: &Calendar) -> String {
    let Calendar { minutes, hours, .. } = *calendar;
    if minutes.set.count() * hours.set.count() <= MOST_TIMES_LISTED {
        let mut times = Vec::new();
        for hour in hours.set.iter() {
            for minute in minutes.set.iter() {
                times.push(format!("{hour:02}:{minute:02}"));
            }
        }
        return format!("At {}", text::listed(&times));
    }

    let minute_step = even_step(Field::Minute, minutes);
    let within_hour = match minute_step {
        Some(1) => "Every minute".to_owned(),
        Some(step) => format!("Every {step} minutes"),
        None => format!("At {}", numbered(Field::Minute, "minute", minutes)),
    };
    if Field::Hour.is_full(hours) {
        return match minute_step {
            Some(_) => within_hour,
            None => format!("{within_hour} of every hour"),
        };
    }
    // "Every 5 minutes, every 2 hours" would contradict itself, so only fixed minutes get this form.
    if minute_step.is_none()
        && let Some(step) = even_step(Field::Hour, hours)
    {
        return format!("{within_hour}, every {step} hours from midnight");
    }
    let spans: Vec<String> = consecutive(hours)
        .into_iter()
        .map(|(first, last)| format!("from {first:02}:00 to {last:02}:59"))
        .collect();
    format!("{within_hour} {}", text::listed(&spans))
}

fn days(calendar: &Calendar) -> String {
    let limits = day_limits(calendar);
    let mut text = if !limits.is_empty() {
        format!(", {}", limits.join(" and also "))
    } else if Field::Hour.is_full(calendar.hours) {
        // What runs in every hour plainly runs every day.
        String::new()
    } else {
        ", every day".to_owned()
    };
    if !Field::Month.is_full(calendar.months) {
        text += &format!(", in {}", listed(Field::Month, calendar.months));
    }
    text
}

/// A phrase for each day field that narrows the days down.
fn day_limits(calendar: &Calendar) -> Vec<String> {
    let Calendar { days, weekdays, .. } = *calendar;
    let all_days = Field::Day.is_full(days);
    let all_weekdays = Field::Weekday.is_full(weekdays);
    // When either field suffices, one full field selects every day, whatever the other says.
    if calendar.either_day() && (all_days || all_weekdays) {
        return Vec::new();
    }
    let mut limits = Vec::new();
    for rule in [days.rule, weekdays.rule].into_iter().flatten() {
        limits.push(format!("on {}", rule.describe()));
    }
    if !all_days && !days.set.is_empty() {
        limits.push(format!(
            "on {} of the month",
            numbered(Field::Day, "day", days)
        ));
    }
    if !all_weekdays && !weekdays.set.is_empty() {
        limits.push(format!("on {}", listed(Field::Weekday, weekdays)));
    }
    limits
}

/// The step of a field that is exactly `*/step`, with even gaps.
fn even_step(field: Field, values: Values) -> Option<u8> {
    // Such a field starts at 0, so its second value is the step.
    let step = values.set.iter().nth(1)?;
    let multiples = (0..field.size()).step_by(step.into());
    if values.set.iter().eq(multiples) && field.size().is_multiple_of(step) {
        Some(step)
    } else {
        None
    }
}

/// Such as `day 1` or `days 1 and 15`.
fn numbered(field: Field, noun: &str, values: Values) -> String {
    let plural = if values.set.count() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", listed(field, values))
}

/// Such as `Monday to Wednesday and Friday`. It takes three values to make a span.
fn listed(field: Field, values: Values) -> String {
    let mut items = Vec::new();
    for (first, last) in consecutive(values) {
        if last - first >= 2 {
            items.push(format!("{} to {}", field.label(first), field.label(last)));
        } else {
            items.extend((first..=last).map(|value| field.label(value)));
        }
    }
    text::listed(&items)
}

/// The first and last value of each span of consecutive values.
fn consecutive(values: Values) -> Vec<(u8, u8)> {
    let mut spans: Vec<(u8, u8)> = Vec::new();
    for value in values.set.iter() {
        match spans.last_mut() {
            Some((_, last)) if *last + 1 == value => *last = value,
            _ => spans.push((value, value)),
        }
    }
    spans
}
