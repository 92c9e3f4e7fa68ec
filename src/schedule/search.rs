//! Searches backwards with a forward search, so that the two can never disagree.

use super::shift;
use jiff::Timestamp;

/// The last slot in `(after, through]`, where `next` gives the first slot after a time.
///
/// It gallops back from `through` and then bisects, so the cost depends on the gap between slots
/// and not on how long ago `after` was.
pub fn latest_in(
    after: Timestamp,
    through: Timestamp,
    next: impl Fn(Timestamp) -> Option<Timestamp>,
) -> Option<Timestamp> {
    let next_within = |time| next(time).filter(|slot| *slot <= through);
    // No slot lies in (empty_after, through].
    let mut empty_after = through;
    let mut reach: i64 = 1;
    let mut latest = loop {
        let start = shift(through, jiff::SignedDuration::from_secs(-reach)).max(after);
        match next_within(start) {
            Some(slot) => break slot,
            None if start == after => return None,
            None => (empty_after, reach) = (start, reach.saturating_mul(8)),
        }
    };
    let mut probe = latest;
    while latest.as_second() < empty_after.as_second() {
        match next_within(probe) {
            Some(slot) => latest = slot,
            None => empty_after = probe,
        }
        probe = shift(
            latest,
            jiff::SignedDuration::from_secs((empty_after.as_second() - latest.as_second()) / 2),
        );
    }
    Some(latest)
}
