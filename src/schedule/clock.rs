//! Maps civil times onto a zone whose clocks change.

use super::{Calendar, Dialect, Frame, field::Field, second_after, second_before, shift};
use jiff::{
    SignedDuration, Timestamp,
    civil::DateTime,
    tz::{AmbiguousOffset, TimeZone},
};

/// No two offsets of a zone are this far apart.
const BEYOND_ANY_CHANGE: SignedDuration = SignedDuration::from_hours(48);

/// How a schedule treats times that a clock change skips or repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockRule {
    /// Ours: skipped and repeated times run once, unless the schedule covers all 24 hours.
    OncePerDay,
    /// batch/v1's: skipped times are lost and repeated times run twice.
    Literal,
}

impl ClockRule {
    /// The dialect of the kind of CronJob that has this rule.
    pub fn dialect(self) -> Dialect {
        match self {
            Self::OncePerDay => Dialect::Ours,
            Self::Literal => Dialect::Kubernetes,
        }
    }
}

/// The first slot of `calendar` strictly after `time`.
pub fn next_after(calendar: &Calendar, time: Timestamp, frame: &Frame) -> Option<Timestamp> {
    // A schedule that covers every hour means "so often" and not "at this time of day". So it
    // keeps its pace through a clock change, and runs in both passes of a repeated hour.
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
        let civil = calendar.next_civil(offset.to_datetime(time))?;
        let slot = offset.to_timestamp(civil).ok()?;
        let change = match zone.following(start).next() {
            Some(change) if change.timestamp() <= slot => change.timestamp(),
            _ => return Some(slot),
        };
        // The offset changes first, so `slot` is wrong, and the search goes on in the next stretch.
        // Unless that change can bring back a time before `start`, nothing is selected until near `slot`.
        time = second_before(change);
        if change > shift(start, BEYOND_ANY_CHANGE) {
            time = time.max(shift(slot, -BEYOND_ANY_CHANGE));
        }
    }
}

/// Gives each selected civil time exactly one instant, however the clocks change.
fn next_by_wall_clock(calendar: &Calendar, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let mut civil = zone.to_datetime(time);
    loop {
        civil = calendar.next_civil(civil)?;
        let slot = first_instant(civil, zone)?;
        // In the second pass of a repeated hour, a later civil time has had its instant already.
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
        AmbiguousOffset::Gap { after, .. } => {
            // The clock jumps over `civil`, so the answer is the jump itself. Read with the offset
            // from after the jump, `civil` is an instant shortly before it.
            let before_jump = after.to_timestamp(civil).ok()?;
            let jump = zone.following(before_jump).next()?;
            Some(jump.timestamp())
        }
    }
}
