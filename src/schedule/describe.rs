//! A schedule in plain English.

use super::{
    Calendar, Schedule,
    field::{Field, Values},
};

/// More clock times than this are described by field.
const MOST_TIMES_LISTED: u32 = 6;

impl Schedule {
    /// One sentence, such as `At 02:30 on Monday to Friday.`
    pub fn describe(&self) -> String {
        match self {
            Self::Every(period) => {
                format!("Every {:#}, counted from creation.", period)
            }
            Self::Calendar(calendar) => format!("{}{}.", times(calendar), days(calendar)),
        }
    }
}

fn times(calendar: &Calendar) -> String {
    let Calendar { minutes, hours, .. } = *calendar;
    if minutes.count() * hours.count() <= MOST_TIMES_LISTED {
        let times = hours
            .iter()
            .flat_map(|h| minutes.iter().map(move |m| format!("{h:02}:{m:02}")));
        return format!("At {}", and(times.collect()));
    }
    let step = even_step(Field::Minute, minutes);
    let within_hour = match step {
        Some(1) => "Every minute".to_owned(),
        Some(step) => format!("Every {step} minutes"),
        None => format!("At {}", numbered(Field::Minute, "minute", minutes)),
    };
    match (
        Field::Hour.is_full(hours),
        step,
        even_step(Field::Hour, hours),
    ) {
        (true, Some(_), _) => within_hour,
        (true, None, _) => format!("{within_hour} of every hour"),
        (false, None, Some(step)) => format!("{within_hour}, every {step} hours from midnight"),
        (false, ..) => {
            let spans = runs(hours)
                .into_iter()
                .map(|(a, b)| format!("from {a:02}:00 to {b:02}:59"));
            format!("{within_hour} {}", and(spans.collect()))
        }
    }
}

fn days(calendar: &Calendar) -> String {
    let Calendar {
        days,
        months,
        weekdays,
        ..
    } = *calendar;
    let full = [Field::Day.is_full(days), Field::Weekday.is_full(weekdays)];
    let every_day = if calendar.either_day() {
        full.contains(&true)
    } else {
        full == [true; 2]
    };
    let mut parts = Vec::new();
    if !every_day && !full[0] && days.bits != 0 {
        parts.push(format!(
            "on {} of the month",
            numbered(Field::Day, "day", days)
        ));
    }
    if !every_day && !full[1] && weekdays.bits != 0 {
        parts.push(format!("on {}", listed(Field::Weekday, weekdays)));
    }
    let mut text = match parts.is_empty() {
        true if Field::Hour.is_full(calendar.hours) => String::new(),
        true => ", every day".to_owned(),
        false => format!(", {}", parts.join(" and also ")),
    };
    if !Field::Month.is_full(months) {
        text += &format!(", in {}", listed(Field::Month, months));
    }
    text
}

/// The step of a field that is exactly `*/step`, with even gaps.
fn even_step(field: Field, values: Values) -> Option<u8> {
    let step = values.iter().nth(1)?;
    let exact = values.iter().eq((0..field.size()).step_by(step.into()));
    (exact && field.size().is_multiple_of(step)).then_some(step)
}

fn numbered(field: Field, noun: &str, values: Values) -> String {
    format!(
        "{noun}{} {}",
        if values.count() == 1 { "" } else { "s" },
        listed(field, values)
    )
}

fn listed(field: Field, values: Values) -> String {
    let items = runs(values)
        .into_iter()
        .flat_map(|(first, last)| match last - first {
            0 | 1 => (first..=last).map(|value| field.label(value)).collect(),
            _ => vec![format!("{} to {}", field.label(first), field.label(last))],
        });
    and(items.collect())
}

/// The first and last value of each run of consecutive values.
fn runs(values: Values) -> Vec<(u8, u8)> {
    let mut runs: Vec<(u8, u8)> = Vec::new();
    for value in values.iter() {
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == value => *last = value,
            _ => runs.push((value, value)),
        }
    }
    runs
}

fn and(items: Vec<String>) -> String {
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
