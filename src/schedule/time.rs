//! Arithmetic on times in whole seconds, which is the precision of slots and of stored times.

use jiff::{SignedDuration, Timestamp};

/// `time` moved by a duration. Both lose their fractions of a second.
///
/// Users choose times and durations, so the result stops at the ends of the time line and does
/// not overflow.
pub fn shift(time: Timestamp, by: SignedDuration) -> Timestamp {
    let second = time.as_second().saturating_add(by.as_secs());
    match Timestamp::from_second(second) {
        Ok(shifted) => shifted,
        Err(_) if by.is_negative() => Timestamp::MIN,
        Err(_) => Timestamp::MAX,
    }
}

/// `time` without its fraction of a second.
pub fn whole_second(time: Timestamp) -> Timestamp {
    shift(time, SignedDuration::ZERO)
}

/// The whole second before `time`. Searches leave out their start, so one from here finds `time`.
pub fn second_before(time: Timestamp) -> Timestamp {
    shift(time, SignedDuration::from_secs(-1))
}

/// The whole second after `time`.
pub fn second_after(time: Timestamp) -> Timestamp {
    shift(time, SignedDuration::from_secs(1))
}
