//! The duration after `@every`, in Go's syntax.

use super::ScheduleError;
use jiff::SignedDuration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Reads a duration and drops its fraction of a second, as Kubernetes does.
pub fn parse(text: &str) -> Result<SignedDuration, ScheduleError> {
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let nanos = nanoseconds(magnitude).ok_or(ScheduleError::Interval)?;
    // Go keeps a duration as nanoseconds in an `i64`, so Kubernetes refuses a longer one.
    let nanos = i64::try_from(nanos).map_err(|_| ScheduleError::Interval)?;
    let seconds = SignedDuration::from_nanos(nanos).as_secs();
    if seconds == 0 || text.starts_with('-') {
        return Err(ScheduleError::IntervalTooShort);
    }
    Ok(SignedDuration::from_secs(seconds))
}

/// Adds up terms such as the `1h` and `30m` of `1h30m`.
fn nanoseconds(mut text: &str) -> Option<u128> {
    // Zero is the only number that Go takes with no unit.
    if text == "0" {
        return Some(0);
    }
    let mut total: u128 = 0;
    loop {
        let unit_start = text.find(|c| !is_numeric(c))?;
        let (number, rest) = text.split_at(unit_start);
        let unit_end = rest.find(is_numeric).unwrap_or(rest.len());
        let (unit, rest) = rest.split_at(unit_end);
        let term = scaled(number, unit_nanos(unit)?)?;
        total = total.checked_add(term)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

fn is_numeric(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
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

/// A decimal `number` times `unit`, in integers so that nothing is lost to rounding.
fn scaled(number: &str, unit: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') {
        return None;
    }
    // Digits past the 18th are worth less than a nanosecond.
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let decimal_places = u32::try_from(fraction.len()).ok()?;
    Some(digits.checked_mul(unit)? / 10u128.pow(decimal_places))
}
