//! What a leader has learned from the pods of a rollout, and when it should look again. Pure.
//!
//! Pods are never cached or watched, and a rollout that is quick or complete costs no read.

use crate::{client::ApiError, pod::RolloutDiagnosis, schedule::shift};
use jiff::{SignedDuration, Timestamp};

/// How long a rollout may wait before it counts as slow.
const GRACE: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_secs(60);
const WITHOUT_RIGHTS: SignedDuration = SignedDuration::from_mins(10);

/// One wait for the pods of one template.
#[derive(Debug, Clone)]
pub(super) struct Inspection {
    /// A digest of that template.
    pub template: u64,
    since: Timestamp,
    pub next_look: Timestamp,
    /// Why the rollout is stuck.
    pub cause: Option<String>,
}

impl Inspection {
    /// A wait that we first see `now`. The `cause` that an earlier leader found stands until we
    /// have looked for ourselves.
    pub fn new(template: u64, cause: Option<String>, now: Timestamp) -> Self {
        Self {
            template,
            since: now,
            next_look: shift(now, GRACE),
            cause,
        }
    }

    pub fn record(&mut self, look: Result<RolloutDiagnosis, ApiError>, now: Timestamp) {
        // The longer that nothing has come of a rollout, the less often we look.
        let mut pause = (now.duration_since(self.since) / 2).clamp(GRACE, LONGEST_PAUSE);
        match look {
            Ok(found) if found.is_partial && found.stuck.is_none() => {}
            Ok(found) => self.cause = found.stuck,
            // No later look could clear the cause, so it must not be kept.
            Err(error) if error.code() == Some(403) => {
                self.cause = None;
                pause = WITHOUT_RIGHTS;
            }
            Err(_) => {}
        }
        self.next_look = shift(now, pause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kube::core::Status;

    #[test]
    fn a_cause_outlasts_a_look_that_saw_too_little_and_looks_grow_rarer() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let refused = |code| {
            Err(ApiError::Refused(
                Status::failure("", "").with_code(code).boxed(),
            ))
        };
        let found = |stuck: Option<&str>, is_partial| {
            let stuck = stuck.map(str::to_owned);
            Ok(RolloutDiagnosis { stuck, is_partial })
        };
        for (look, now, cause, next) in [
            (found(None, false), 10, None, 20),
            (found(Some("new"), true), 40, Some("new"), 60),
            (found(None, true), 1000, Some("old"), 1060),
            (refused(500), 10, Some("old"), 20),
            (refused(403), 10, None, 610),
        ] {
            let mut inspection = Inspection::new(0, Some("old".into()), at(0));
            inspection.record(look, at(now));
            assert_eq!(inspection.cause.as_deref(), cause);
            assert_eq!(inspection.next_look, at(next));
        }
    }
}
