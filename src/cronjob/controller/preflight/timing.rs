//! When a CronJob's template is next checked. Pure.

use super::{Checked, Outcome};
use crate::{
    cronjob::{
        controller::facts::CronJobFacts,
        slots::{Budget, Search},
    },
    schedule::{second_before, shift},
    text::stable_hash,
};
use jiff::{SignedDuration, Timestamp};

/// What is applied along with a CronJob gets this long to arrive.
const AFTER_EDIT: SignedDuration = SignedDuration::from_secs(5);
/// The leader before us may not have got round to an edit as recent as this.
const RECENT_EDIT: SignedDuration = SignedDuration::from_mins(10);
const WHILE_FAULTY: SignedDuration = SignedDuration::from_secs(30);
const AFTER_FAILURE: SignedDuration = SignedDuration::from_mins(10);
const AHEAD_OF_SLOT: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Which checks go first when a namespace has many due.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// Someone is likely to be waiting for the answer.
    Awaited,
    Routine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Due {
    pub time: Timestamp,
    pub urgency: Urgency,
}

/// A CronJob that is suspended or being deleted has no next run to fail, and an invalid one has worse trouble.
pub fn is_wanted(cronjob: &CronJobFacts) -> bool {
    !cronjob.ignores_pod_start
        && !cronjob.deleting
        && !cronjob.is_suspended()
        && cronjob.slots().is_ok()
}

/// `last` is the latest check of this term, which `began` then. No status records a check that
/// found nothing, so that idling writes none, and the times must be right without that record.
pub fn next_check(cronjob: &CronJobFacts, last: Option<&Checked>, began: Timestamp) -> Option<Due> {
    if !is_wanted(cronjob) {
        return None;
    }
    if let Some(time) = awaited_check(cronjob, last, began) {
        return Some(Due {
            time,
            urgency: Urgency::Awaited,
        });
    }
    let checked_at = last.map(|last| last.at);
    let mut time = daily_check(cronjob, checked_at.unwrap_or(began));
    if let Some(ahead) = check_ahead_of_slot(cronjob)
        && checked_at.is_none_or(|checked| checked < ahead)
    {
        time = time.min(ahead);
    }
    if let Some(last) = last
        && last.failed
    {
        time = time.min(shift(last.at, AFTER_FAILURE));
    }
    Some(Due {
        time,
        urgency: Urgency::Routine,
    })
}

/// The check after an edit, or of a fault that stands.
fn awaited_check(
    cronjob: &CronJobFacts,
    last: Option<&Checked>,
    began: Timestamp,
) -> Option<Timestamp> {
    let is_stored_faulty = cronjob.status.start_fault.is_some();
    let Some(last) = last else {
        if is_stored_faulty {
            return Some(began);
        }
        let written = cronjob.written_at.unwrap_or(cronjob.created);
        let is_recent = written > shift(began, -RECENT_EDIT) || cronjob.is_newly_edited;
        return if is_recent {
            Some(shift(cronjob.changed_at, AFTER_EDIT))
        } else {
            None
        };
    };
    if last.generation != cronjob.generation {
        return Some(shift(cronjob.changed_at, AFTER_EDIT));
    }
    if is_stored_faulty || matches!(last.outcome, Some(Outcome::Fault { .. })) {
        return Some(shift(last.at, WHILE_FAULTY));
    }
    None
}

/// Each CronJob has its own second of the day. So checks are spread out, and a restart neither
/// brings one forward nor puts it off.
fn daily_check(cronjob: &CronJobFacts, after: Timestamp) -> Timestamp {
    let day = DAY.as_secs();
    let own_second = (stable_hash([&*cronjob.uid.0]) % day.cast_unsigned()).cast_signed();
    let wait = day - (after.as_second() - own_second).rem_euclid(day);
    shift(after, SignedDuration::from_secs(wait))
}

/// An hour before the next slot, unless a slot in that hour will show the same things by running.
fn check_ahead_of_slot(cronjob: &CronJobFacts) -> Option<Timestamp> {
    let slot = cronjob.status.next_schedule_time?;
    let ahead = shift(slot, -AHEAD_OF_SLOT);
    let mut budget = Budget::default();
    let mut finder = cronjob.slots().ok()?.within(&mut budget);
    match finder.first_in(second_before(ahead), second_before(slot)) {
        Search::Found(_) => None,
        Search::NoSlot | Search::GaveUp { .. } => Some(ahead),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        client::Uid,
        pod::check::{Finding, FindingKind},
    };
    use serde_json::json;

    /// So many seconds after a midnight, at which the CronJob was created.
    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(20_000 * 86_400 + second).unwrap()
    }

    fn cronjob(schedule: &str, next_slot: i64) -> CronJobFacts {
        let mut cronjob = CronJobFacts::example(at(0), &json!({"schedule": schedule}).to_string());
        cronjob.status.next_schedule_time = Some(at(next_slot));
        cronjob.is_newly_edited = false;
        cronjob
    }

    fn checked(cronjob: &CronJobFacts, kind: FindingKind, second: i64) -> Checked {
        Checked::new(cronjob, &[Finding::new(kind, "", "why")], None, at(second))
    }

    fn due(cronjob: &CronJobFacts, last: Option<&Checked>, began: i64) -> Timestamp {
        next_check(cronjob, last, at(began)).unwrap().time
    }

    #[test]
    fn an_edit_and_a_standing_fault_are_checked_soon() {
        let mut cronjob = cronjob("@hourly", 3600);
        assert_eq!(due(&cronjob, None, -100), at(5));
        assert_eq!(due(&cronjob, None, 599), at(5));
        assert_eq!(
            due(
                &cronjob,
                Some(&checked(&cronjob, FindingKind::Missing, 5)),
                0
            ),
            at(35)
        );
        assert!(
            due(
                &cronjob,
                Some(&checked(&cronjob, FindingKind::Failed, 5)),
                0
            ) <= at(605)
        );
        let sound = checked(&cronjob, FindingKind::Advice, 5);
        cronjob.generation += 1;
        cronjob.changed_at = at(50);
        assert_eq!(due(&cronjob, Some(&sound), 0), at(55));
        let deleting = CronJobFacts {
            deleting: true,
            ..cronjob.clone()
        };
        assert_eq!(next_check(&deleting, None, at(0)), None);
        cronjob.ignores_pod_start = true;
        assert_eq!(next_check(&cronjob, Some(&sound), at(0)), None);
    }

    #[test]
    fn a_slot_is_checked_an_hour_ahead_only_where_slots_are_further_apart() {
        for (schedule, is_checked) in [
            ("0 4 * * *", true),
            ("0 */2 * * *", true),
            ("@hourly", false),
        ] {
            let cronjob = cronjob(schedule, 4 * 3600);
            let ahead = at(3 * 3600);
            let before = checked(&cronjob, FindingKind::Advice, 3 * 3600 - 1);
            let after = checked(&cronjob, FindingKind::Advice, 3 * 3600);
            assert_eq!(
                due(&cronjob, Some(&before), 0) == ahead,
                is_checked,
                "{schedule}"
            );
            assert_eq!(
                due(&cronjob, None, 3 * 3600 + 60) == ahead,
                is_checked,
                "{schedule}"
            );
            assert!(due(&cronjob, Some(&after), 0) > ahead);
        }
    }

    #[test]
    fn after_a_restart_the_daily_checks_are_spread_over_the_day_and_keep_their_times() {
        let mut cronjob = cronjob("@hourly", 90_000);
        let mut per_hour = [0; 24];
        for n in 0..10_000 {
            cronjob.uid = Uid(format!("uid-{n}").into());
            let time = due(&cronjob, None, 86_400);
            let second = time.as_second() - at(0).as_second();
            per_hour[(second - 86_401) as usize / 3600] += 1;
            assert_eq!(due(&cronjob, None, second - 1), time);
            let done = checked(&cronjob, FindingKind::Advice, second);
            assert_eq!(due(&cronjob, Some(&done), 0), shift(time, DAY));
        }
        assert!(
            per_hour.iter().all(|count| (300..550).contains(count)),
            "{per_hour:?}"
        );
    }

    #[test]
    fn a_check_that_is_cut_short_neither_raises_a_fault_nor_clears_one() {
        let cronjob = cronjob("@hourly", 3600);
        let hash = cronjob.template_hash().unwrap();
        let faulty = checked(&cronjob, FindingKind::Missing, 5);
        for (kind, outcome) in [
            (FindingKind::Failed, faulty.outcome_for(hash)),
            (FindingKind::NotAllowed, Some(&Outcome::Sound)),
        ] {
            let next = Checked::new(
                &cronjob,
                &[Finding::new(kind, "", "")],
                Some(&faulty),
                at(35),
            );
            assert_eq!(next.outcome_for(hash), outcome);
        }
        assert_eq!(
            checked(&cronjob, FindingKind::Failed, 5).outcome_for(hash),
            None
        );
        assert_eq!(faulty.outcome_for("another"), None);
    }
}
