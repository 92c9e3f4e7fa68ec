//! Maps civil times onto a zone whose clocks change.

use super::{Calendar, Frame, field::Field, second_after, second_before};
use jiff::{
    Timestamp,
    civil::DateTime,
    tz::{AmbiguousOffset, TimeZone},
};

/// How a schedule treats times that a clock change skips or repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockRule {
    /// Ours: skipped and repeated times run once, unless the schedule covers all 24 hours.
    OncePerDay,
    /// batch/v1's: skipped times are lost and repeated times run twice.
    Literal,
}

pub fn next_after(calendar: &Calendar, time: Timestamp, frame: &Frame) -> Option<Timestamp> {
    if frame.rule == ClockRule::Literal || Field::Hour.is_full(calendar.hours) {
        next_by_elapsed_time(calendar, time, &frame.zone)
    } else {
        next_by_wall_clock(calendar, time, &frame.zone)
    }
}

/// Searches each stretch of constant offset in turn.
fn next_by_elapsed_time(
    calendar: &Calendar,
    mut time: Timestamp,
    zone: &TimeZone,
) -> Option<Timestamp> {
    loop {
        let start = second_after(time);
        let offset = zone.to_offset(start);
        let slot = offset
            .to_timestamp(calendar.next_civil(offset.to_datetime(time))?)
            .ok()?;
        match zone.following(start).next() {
            Some(change) if change.timestamp() <= slot => time = second_before(change.timestamp()),
            _ => return Some(slot),
        }
    }
}

fn next_by_wall_clock(calendar: &Calendar, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let mut civil = zone.to_datetime(time);
    loop {
        civil = calendar.next_civil(civil)?;
        let slot = first_instant(civil, zone)?;
        if slot > time {
            return Some(slot);
        }
    }
}

/// The first instant at which the zone's clock reads `civil` or later.
fn first_instant(civil: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => {
            offset.to_timestamp(civil).ok()
        }
        AmbiguousOffset::Gap { after, .. } => Some(
            zone.following(after.to_timestamp(civil).ok()?)
                .next()?
                .timestamp(),
        ),
    }
}
