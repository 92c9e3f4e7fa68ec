//! Searches backwards with a forward search, so that the two can never disagree.

use super::{shift, whole_second};
use jiff::{SignedDuration, Timestamp};

const GALLOP_FACTOR: i32 = 8;

/// The last slot in `(after, through]`, where `next` gives the first slot after a time.
///
/// It gallops back from `through` and then bisects, so the cost depends on the gap between slots
/// and not on how long ago `after` was.
pub fn latest_in(
    after: Timestamp,
    through: Timestamp,
    mut next: impl FnMut(Timestamp) -> Option<Timestamp>,
) -> Option<Timestamp> {
    let mut first_after = |time| next(time).filter(|slot| *slot <= through);

    // Gallop: look ever further back until some slot is found. Throughout, no slot lies in
    // `(empty_after, through]`.
    let mut empty_after = through;
    let mut reach = SignedDuration::from_secs(1);
    let mut latest = loop {
        let start = shift(through, -reach).max(after);
        if let Some(slot) = first_after(start) {
            break slot;
        }
        if start == after {
            return None;
        }
        empty_after = start;
        reach = reach.saturating_mul(GALLOP_FACTOR);
    };

    // Bisect: the answer lies in `[latest, empty_after]`. Most often it is the slot just found, so
    // the first probe is there and not in the middle.
    let mut probe = latest;
    while latest.as_second() < empty_after.as_second() {
        match first_after(probe) {
            Some(slot) => latest = slot,
            None => empty_after = probe,
        }
        let gap = whole_second(empty_after).duration_since(latest);
        probe = shift(latest, gap / 2);
    }
    Some(latest)
}
