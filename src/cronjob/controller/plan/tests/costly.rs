//! Specs whose slots cost more to find than one plan may spend.

use super::*;
use crate::cronjob::slots::Budget;

const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY;

/// The intervals fall only in an excluded hour, which a search has to find out anew each day.
fn never_but(schedule: &str) -> Value {
    let mut schedules = vec!["@every 24h"; 15];
    schedules.push(schedule);
    json!({
        "schedule": "@every 24h",
        "additionalSchedules": schedules,
        "exclusions": [{"schedule": "* 8 * * *"}],
        "concurrencyPolicy": "Allow",
    })
}

/// Plans at `second` until nothing is left to do. Returns the slots started and the misses.
fn catch_up(case: &mut Case, second: i64) -> (Vec<i64>, Vec<Notice>) {
    let (mut started, mut misses) = (Vec::new(), Vec::new());
    for _ in 0..2000 {
        let plan = case.plan(second);
        assert!(plan.budget.is_kept(), "{:?}", plan.budget);
        assert!(plan.wake > Some(at(second)));
        if let Some(start) = plan.start {
            case.add(&start.run, second);
            started.push(start.run.scheduled_at.as_second() - at(0).as_second());
            continue;
        }
        let is_settled = plan.status == case.cronjob.status;
        case.cronjob.status = plan.status;
        misses.extend(plan.notices);
        if is_settled {
            misses.retain(|notice| matches!(notice, Notice::Missed { .. }));
            return (started, misses);
        }
    }
    panic!("the plans do not settle");
}

#[test]
fn far_behind_each_slot_starts_once_or_is_reported_and_the_plans_settle() {
    let mut given_up = 0;
    for mut spec in [
        never_but("0 0 29 2 *"),
        never_but("@monthly"),
        never_but("0 0 * * 1"),
        never_but("0 8 * * *"),
    ] {
        for (policy, kept) in [("Latest", 1), ("Skip", 1), ("All", 100)] {
            spec["missedRunPolicy"] = policy.into();
            let mut case = Case::new(spec.clone());
            let (started, misses) = catch_up(&mut case, 20 * YEAR);
            assert!(started.is_sorted_by(|a, b| a < b), "{spec}");
            assert!(started.len() <= kept, "{spec}");
            let slots = case.cronjob.slots().unwrap();
            for slot in slots.between(at(0), at(20 * YEAR)) {
                let starts = started.iter().filter(|second| at(**second) == slot);
                let reports = misses.iter().filter(|notice| {
                    matches!(notice, Notice::Missed { after, through, .. } if *after < slot && slot <= *through)
                });
                assert_eq!(starts.count() + reports.count(), 1, "{slot} of {spec}");
            }
            let causes = missed(&misses);
            given_up += causes
                .iter()
                .filter(|(_, cause)| *cause == MissCause::SearchGaveUp)
                .count();
        }
    }
    assert!(given_up > 0, "no spec was costly enough");
}

#[test]
fn a_slot_beyond_the_reach_of_one_search_starts_on_time_with_no_false_alarm() {
    // Twenty years and an hour, so that its slots miss the excluded hour.
    let mut case = Case::new(never_but("@every 175201h"));
    assert_eq!(case.cronjob.status.conditions[0].reason, "NoSlotFound");
    for second in [20 * YEAR + 3600, 40 * YEAR + 7200] {
        assert_eq!(catch_up(&mut case, second), (vec![second], vec![]));
    }
}

#[test]
fn a_count_that_gives_up_says_or_more() {
    let case = Case::new(never_but("@monthly"));
    let notice = Notice::Missed {
        after: at(0),
        through: at(70 * YEAR),
        cause: MissCause::Superseded,
    };
    let count = notice.missed(&case.cronjob, &mut Budget::default());
    let message = notice.event(&case.cronjob, count).message;
    assert!(message.contains("slots or more"), "{message}");
}

#[test]
fn a_job_for_a_slot_decades_ahead_keeps_the_plan_within_its_budget() {
    let mut case = Case::new(never_but("0 0 * * 1"));
    case.add(&Run::scheduled("c", at(30 * YEAR)), 1);
    assert_eq!(catch_up(&mut case, 2).0, [0; 0]);
}
