//! Holds, calendars, `maxActiveJobs`, and requests with other arguments.

use super::*;
use crate::cronjob::{
    api::{ConditionType, Hold, Overrides, RunResult},
    slots::SharedCalendar,
};

impl Case {
    /// Gives it `spec` with one calendar, which excludes these periods since `second`, or is missing.
    fn with_calendar(&mut self, spec: &Value, second: i64, periods: Option<&[(i64, i64)]>) {
        let mut spec = spec.clone();
        spec["calendars"] = json!(["days"]);
        let mut facts = Self::facts(spec);
        facts.add_calendars(|_| {
            let entries: Vec<Value> = periods?
                .iter()
                .map(|(from, to)| json!({"from": at(*from), "to": at(*to)}))
                .collect();
            Some(Arc::new(SharedCalendar::read(
                &json!({"exclusions": entries}).to_string(),
                at(second),
            )))
        });
        self.cronjob.definition = facts.definition;
    }
}

#[test]
fn held_slots_follow_the_policy_and_raise_no_alarm() {
    for (spec, runs) in [
        (json!({}), vec![7200]),
        (
            json!({"missedRunPolicy": "All", "maxCatchUpRuns": 2, "concurrencyPolicy": "Allow"}),
            vec![7140, 7200],
        ),
        (
            json!({"missedRunPolicy": "Skip", "startingDeadlineSeconds": 9000}),
            vec![7200],
        ),
    ] {
        let mut case = Case::new(spec.clone());
        case.cronjob.hold = Some(Arc::new(Hold::Until(at(100))));
        case.cronjob.namespace_hold = Some(Arc::new(Hold::Until(at(7200))));
        for second in [10, 150, 7199] {
            assert_eq!(case.settle(second), (vec![], vec![]), "{spec}");
            assert_eq!(
                (case.health(), case.cronjob.status.success_due_time),
                ("Held", None)
            );
            assert_eq!(case.plan(second).wake, Some(at(7200)));
        }
        assert_eq!(case.settle(7200).0, runs, "{spec}");
        assert_eq!(
            (case.health(), case.cronjob.status.last_missed_time),
            ("Healthy", None)
        );
    }
}

#[test]
fn a_hold_lets_manual_runs_through_and_ends_no_pause_or_suspension() {
    let mut case = Case::new(json!({"pauseAfterFailures": 1}));
    case.cronjob.hold = Some(Arc::new(Hold::Until(at(500))));
    case.cronjob.requested_job = Some("c-manual".into());
    assert_eq!(case.settle(70).0, [70]);
    case.finish(80, false);
    for second in [80, 600] {
        assert!(case.settle(second).0.is_empty());
        assert_eq!(case.health(), "Paused");
    }

    let mut case = Case::new(json!({"suspend": true}));
    case.cronjob.hold = Some(Arc::new(Hold::Until(at(500))));
    for second in [80, 600] {
        assert!(case.settle(second).0.is_empty());
        assert_eq!(case.health(), "Suspended");
    }
}

#[test]
fn an_unreadable_hold_holds_nothing_and_is_reported_once() {
    let mut case = Case::new(json!({}));
    case.cronjob.namespace_hold = Hold::read("tomorrow").map(Arc::new);
    assert!(matches!(
        case.settle(10).1[..],
        [Notice::HoldUnreadable { .. }]
    ));
    assert_eq!(case.settle(20).1, []);
    assert_eq!(case.settle(60).0, [60]);
    let available = case
        .cronjob
        .status
        .condition(ConditionType::Available)
        .unwrap();
    assert!(
        available.message.contains(r#"its namespace is "tomorrow""#),
        "{available:?}"
    );
}

#[test]
fn an_edit_of_a_calendar_revives_no_slot_and_makes_nothing_overdue() {
    let spec = json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow"});
    for goes_missing in [false, true] {
        let mut case = Case::new(spec.clone());
        case.with_calendar(&spec, 0, Some(&[(1, 90_000)]));
        case.settle(0);
        if goes_missing {
            case.with_calendar(&spec, 0, None);
            case.settle(8010);
            assert_eq!(case.health(), "CalendarMissing");
        }
        case.with_calendar(&spec, 8020, Some(&[]));
        assert_eq!(case.settle(8021), (vec![], vec![]));
        assert_eq!(case.health(), "Healthy");
        assert_eq!(case.settle(8040).0, [8040]);
    }
}

#[test]
fn slots_wait_for_a_missing_calendar_and_then_keep_to_it() {
    let spec = json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow"});
    let mut case = Case::new(spec.clone());
    case.with_calendar(&spec, 0, None);
    assert!(matches!(
        case.settle(10).1[..],
        [Notice::CalendarMissing { .. }]
    ));
    assert_eq!(case.settle(190), (vec![], vec![]));
    assert_eq!(case.health(), "CalendarMissing");
    case.with_calendar(&spec, 200, Some(&[(100, 130)]));
    assert_eq!(case.settle(200).0, [60, 180]);
}

#[test]
fn neither_a_calendar_nor_a_hold_excuses_a_run_that_has_started() {
    let spec = json!({"schedule": "@hourly", "succeedWithinSeconds": 100});
    let interruptions: [fn(&mut Case, &Value, i64); 4] = [
        |case, spec, second| case.with_calendar(spec, second, Some(&[(90_000, 90_001)])),
        |case, spec, second| case.with_calendar(spec, second, Some(&[(1, 9000)])),
        |case, _, second| case.cronjob.hold = Some(Arc::new(Hold::Until(at(second + 5)))),
        |case, spec, second| {
            case.with_calendar(spec, second, None);
            case.settle(second);
            case.with_calendar(spec, second, Some(&[]));
        },
    ];
    for (index, interrupt) in interruptions.iter().enumerate() {
        for second in [3650, 3750] {
            let mut case = Case::new(spec.clone());
            case.with_calendar(&spec, 0, Some(&[]));
            for second in [0, 3600, second - 1] {
                case.settle(second);
            }
            interrupt(&mut case, &spec, second);
            case.settle(second);
            case.settle(3800);
            assert_eq!(
                (case.health(), case.cronjob.status.success_due_time),
                ("Overdue", Some(at(3700))),
                "{index} {second}"
            );
            case.finish(3810, true);
            case.settle(3810);
            assert_eq!(
                (case.health(), case.cronjob.status.success_owed),
                ("Healthy", None)
            );
        }
    }
}

#[test]
fn lifting_an_old_exclusion_during_a_hold_revives_no_slot() {
    let spec = json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow"});
    for edited in [170, 200] {
        let mut case = Case::new(spec.clone());
        case.with_calendar(&spec, 0, Some(&[(1, 130)]));
        case.settle(0);
        case.cronjob.hold = Some(Arc::new(Hold::Until(at(250))));
        case.settle(140);
        case.with_calendar(&spec, edited, Some(&[]));
        case.settle(edited);
        assert_eq!(case.settle(250).0, [180, 240]);
    }
}

#[test]
fn lifting_an_old_bound_during_a_hold_revives_no_slot() {
    let mut spec =
        json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow", "notAfter": at(30)});
    let mut case = Case::new(spec.clone());
    case.settle(0);
    case.cronjob.hold = Some(Arc::new(Hold::Until(at(250))));
    case.settle(100);
    spec["notAfter"] = Value::Null;
    case.edit(200, spec);
    case.settle(200);
    assert_eq!(case.settle(250).0, [240]);
}

#[test]
fn a_success_that_stays_due_follows_an_edit_of_its_allowance() {
    let mut case = Case::new(json!({"schedule": "@hourly", "succeedWithinSeconds": 100}));
    case.settle(0);
    case.settle(3600);
    case.cronjob.hold = Some(Arc::new(Hold::Until(at(3620))));
    case.settle(3610);
    case.settle(3620);
    case.edit(
        3630,
        json!({"schedule": "@hourly", "succeedWithinSeconds": 1000}),
    );
    case.settle(3630);
    assert_eq!(case.cronjob.status.success_due_time, Some(at(4600)));
}

#[test]
fn a_failure_is_overdue_after_a_hold_only_if_no_held_run_could_have_made_it_good() {
    for (schedule, is_overdue) in [("*/5 * * * *", false), ("@hourly", true)] {
        let mut case = Case::new(json!({"schedule": schedule}));
        case.settle(0);
        case.settle(3600);
        case.finish(3610, false);
        case.cronjob.status.excused_through = Some(at(3599));
        case.settle(3610);
        case.cronjob.hold = Some(Arc::new(Hold::Until(at(9000))));
        case.settle(3620);
        case.settle(9000);
        assert_eq!(case.health() == "Overdue", is_overdue, "{schedule}");
    }
}

#[test]
fn slots_lost_in_an_outage_after_a_hold_raise_the_alarm() {
    let mut case = Case::new(json!({}));
    case.cronjob.hold = Some(Arc::new(Hold::Until(at(100))));
    case.settle(10);
    case.settle(1000);
    assert_eq!(case.cronjob.status.last_missed_time, Some(at(1000)));
}

#[test]
fn max_active_jobs_holds_the_next_run_until_there_is_room() {
    let mut case = Case::new(
        json!({"concurrencyPolicy": "Allow", "maxActiveJobs": 2, "missedRunPolicy": "All"}),
    );
    assert_eq!(case.settle(300).0, [60, 120]);
    assert_eq!(case.cronjob.status.held_slot, Some(at(300)));
    case.finish(310, true);
    assert_eq!(case.settle(310).0, [180, 240]);
}

#[test]
fn a_request_whose_own_arguments_are_refused_makes_way_for_the_slots() {
    for (has_overrides, is_for_content, next) in [
        (true, true, "c-1800000060"),
        (true, false, "c-manual"),
        (false, true, "c-manual"),
    ] {
        let mut case = Case::new(json!({}));
        case.cronjob.requested_job = Some("c-manual".into());
        case.cronjob.overrides = has_overrides.then(|| Arc::new(Ok(Overrides::default())));
        let failure = CreateFailure {
            job: "c-manual".into(),
            reason: DegradedReason::FailedCreate,
            message: "no".into(),
            is_for_content,
        };
        case.cronjob.status = plan(World {
            failure: Some(&failure),
            ..case.world(60)
        })
        .status;
        assert_eq!(case.plan(61).start.unwrap().run.name, next);
        let is_dropped = next != "c-manual";
        assert_eq!(case.health() == "Healthy", is_dropped);
        assert_eq!(
            case.cronjob
                .status
                .recent_runs
                .iter()
                .any(|run| run.result == RunResult::NeverStarted),
            is_dropped
        );
    }
}
