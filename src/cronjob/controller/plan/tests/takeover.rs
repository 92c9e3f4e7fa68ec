use super::*;
use crate::cronjob::controller::predecessors::Stage;

fn old(stage: Stage, ran_through: i64) -> Option<Predecessor> {
    Some(Predecessor {
        name: "old".into(),
        stage,
        ran_through: Some(at(ran_through)),
        excluded_through: Some(at(-6000)),
        version: None,
        active: Vec::new(),
    })
}

fn stopped(second: i64) -> Stage {
    Stage::Stopped { since: at(second) }
}

/// Ours has stood by since its creation, and the old one has run the slot at 60.
fn standing_by(spec: Value) -> Case {
    let mut case = Case::new(spec);
    case.predecessor = old(Stage::Live, 60);
    assert_eq!(case.settle(61), (vec![], vec![]));
    case
}

#[test]
fn standing_by_raises_no_alarm_however_long_it_lasts() {
    let mut case = standing_by(json!({}));
    assert_eq!(case.settle(900_000), (vec![], vec![]));
    let status = &case.cronjob.status;
    assert!(status.is_standing_by() && status.trouble().is_none());
    assert_eq!(
        (status.success_due_time, status.next_schedule_time),
        (None, None)
    );

    case.predecessor = old(stopped(900_001), 900_000);
    assert_eq!(case.settle(900_011), (vec![], vec![]));
    assert_eq!(
        case.cronjob.status.success_due_time,
        Some(at(900_060 + 3600))
    );
}

#[test]
fn the_first_slot_that_the_old_one_did_not_run_is_ours_once_it_has_settled() {
    for policy in ["Latest", "All", "Skip"] {
        for (ran_through, runs) in [(60, vec![120]), (120, vec![])] {
            let mut case = standing_by(json!({"missedRunPolicy": policy}));
            case.predecessor = old(stopped(119), ran_through);
            assert_eq!(case.plan(120).wake, Some(at(129)));
            assert_eq!(case.settle(128), (vec![], vec![]));
            let (started, notices) = case.settle(129);
            assert_eq!((started, missed(&notices)), (runs, vec![]), "{policy}");
        }
    }
}

#[test]
fn a_slot_between_the_old_ones_end_and_our_creation_is_ours() {
    let absent = Stage::Absent { since: at(-600) };
    for (schedule, predecessor, runs) in [
        ("* * * * *", old(stopped(-30), -60), vec![0]),
        ("* * * * *", old(stopped(-30), 0), vec![]),
        ("* * * * *", old(stopped(-200), -240), vec![0]),
        ("* * * * *", old(absent, -60), vec![]),
        ("@every 1m", old(stopped(-30), -50), vec![]),
    ] {
        let mut case = Case::new(json!({}));
        case.cronjob = Case::facts(json!({"schedule": schedule}));
        case.predecessor = predecessor;
        let plan = case.plan(1);
        assert!(plan.start.is_none_or(|start| start.record_first));
        assert_eq!(case.settle(1).0, runs, "{:?}", case.predecessor);
        assert_eq!(case.cronjob.status.last_missed_time, None);
        assert_eq!(case.settle(2), (vec![], vec![]));
    }
}

#[test]
fn the_old_ones_active_job_counts_for_the_policy() {
    for (policy, expected) in [("Allow", Some(0)), ("Replace", Some(1)), ("Forbid", None)] {
        let mut case = standing_by(json!({"concurrencyPolicy": policy}));
        case.predecessor = old(stopped(70), 60);
        let job = JobFacts {
            owner: None,
            ..JobFacts::example("old-1", at(60))
        };
        case.predecessor.as_mut().unwrap().active = vec![job.into()];
        let start = case.plan(120).start;
        assert_eq!(
            start.map(|start| start.replaces.len()),
            expected,
            "{policy}"
        );
    }
}

#[test]
fn slots_that_neither_can_answer_for_are_given_up_with_a_reason() {
    let mut case = standing_by(json!({}));
    case.predecessor = old(Stage::Absent { since: at(190) }, 60);
    let (started, notices) = case.settle(191);
    assert_eq!(
        (started, missed(&notices)),
        (vec![], vec![(180, MissCause::Untraced)])
    );

    case.predecessor = old(Stage::Live, 60);
    case.predecessor.as_mut().unwrap().excluded_through = Some(at(241));
    let (started, notices) = case.settle(242);
    assert_eq!(
        (started, missed(&notices)),
        (vec![], vec![(240, MissCause::HandedBack)])
    );
}

#[test]
fn a_slot_is_neither_lost_nor_doubled_in_silence_when_the_switch_is_seen_late() {
    let new = |spec| Case {
        cronjob: Case::facts(spec),
        ..Case::new(json!({}))
    };
    let mut case = new(json!({}));
    case.predecessor = old(Stage::Absent { since: at(70) }, -60);
    let (started, notices) = case.settle(71);
    assert_eq!(
        (started, missed(&notices)),
        (vec![], vec![(60, MissCause::Untraced)])
    );

    let mut case = standing_by(json!({"suspend": true}));
    case.edit(125, json!({}));
    case.predecessor = old(Stage::Absent { since: at(130) }, 60);
    assert_eq!(case.settle(131).0, [0; 0]);

    let mut case = new(json!({}));
    case.predecessor = old(Stage::Unknown, -60);
    assert_eq!(case.settle(1), (vec![], vec![]));
    case.predecessor = old(stopped(-30), -60);
    assert_eq!(case.settle(7).0, [0]);

    let mut case = standing_by(json!({"startingDeadlineSeconds": 2}));
    case.predecessor = old(stopped(120), 60);
    assert_eq!(case.settle(130).0, [120]);
}

#[test]
fn a_backlog_that_is_handed_back_is_reported_but_for_its_newest_slot() {
    let mut case = Case::new(json!({"missedRunPolicy": "All"}));
    assert_eq!(case.settle(60).0, [60]);
    case.settle(300);
    case.predecessor = old(Stage::Live, 300);
    assert_eq!(missed(&case.settle(301).1), [(240, MissCause::HandedBack)]);
}
