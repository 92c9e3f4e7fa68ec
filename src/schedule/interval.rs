//! The duration after `@every`, in Go's syntax.

use super::ScheduleError;
use jiff::SignedDuration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Reads a duration and drops its fraction of a second, as Kubernetes does.
pub fn parse(text: &str) -> Result<SignedDuration, ScheduleError> {
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let nanos = if magnitude == "0" {
        Some(0)
    } else {
        nanoseconds(magnitude)
    };
    let nanos = nanos
        .and_then(|nanos| i64::try_from(nanos).ok())
        .ok_or(ScheduleError::Interval)?;
    match nanos / 1_000_000_000 {
        seconds if seconds > 0 && !text.starts_with('-') => Ok(SignedDuration::from_secs(seconds)),
        _ => Err(ScheduleError::IntervalTooShort),
    }
}

fn nanoseconds(mut text: &str) -> Option<u128> {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: u128 = 0;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(numeric).unwrap_or(rest.len()));
        total = total.checked_add(scaled(number, unit_nanos(unit)?)?)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

fn unit_nanos(unit: &str) -> Option<u128> {
    Some(match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => NANOS_PER_SECOND,
        "m" => 60 * NANOS_PER_SECOND,
        "h" => 3600 * NANOS_PER_SECOND,
        _ => return None,
    })
}

fn scaled(number: &str, unit: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') {
        return None;
    }
    // Digits past the 18th are worth less than a nanosecond.
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    Some(digits.checked_mul(unit)? / 10u128.pow(u32::try_from(fraction.len()).ok()?))
}
