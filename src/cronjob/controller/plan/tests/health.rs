//! What plans say about runs that do not get their work done.

use super::*;
use crate::{
    cronjob::{api::RunResult, controller::inspections::Inspection},
    pod::{
        Diagnosis,
        check::{Finding, FindingKind},
    },
};

impl Case {
    pub(super) fn health(&self) -> &str {
        self.cronjob.status.health.as_deref().unwrap()
    }

    fn message(&self) -> String {
        self.cronjob.status.trouble().unwrap().message
    }

    fn due(&self) -> Option<Timestamp> {
        self.cronjob.status.success_due_time
    }

    /// The second, the result and the missed slots of each recent run.
    fn runs(&self) -> Vec<(i64, RunResult, Option<i64>)> {
        let runs = self.cronjob.status.recent_runs.iter();
        runs.map(|run| {
            (
                run.scheduled_at.as_second() - at(0).as_second(),
                run.result,
                run.slots,
            )
        })
        .collect()
    }

    /// Finds every Job that has not succeeded to be stuck on `cause`, or merely slow.
    fn inspect(&mut self, second: i64, cause: Option<&str>, never_started: bool) {
        let found = Diagnosis {
            stuck: cause.map(str::to_owned),
            never_started,
            last_failure: cause.map(str::to_owned),
            ..Diagnosis::default()
        };
        self.find(second, &found);
    }

    fn find(&mut self, second: i64, found: &Diagnosis) {
        for (job, _) in &mut self.jobs {
            Arc::make_mut(job).waiting_since = Some(job.created);
            let earlier = self.inspections.remove(&job.uid).map(|it| *it);
            let inspection = Inspection::new(job, Some(found.clone()), earlier, at(second));
            self.inspections.insert(job.uid.clone(), inspection.into());
        }
    }

    fn delete_jobs(&mut self) {
        for (_, presence) in &mut self.jobs {
            *presence = Presence::Gone;
        }
    }
}

fn template(image: &str) -> Value {
    json!({"spec": {"template": {"spec": {"containers": [{"image": image}]}}}})
}

#[test]
fn pods_are_read_only_once_a_job_is_slow_and_less_often_once_it_is_stuck() {
    let mut case = Case::new(json!({"schedule": "@hourly"}));
    case.settle(3600);
    assert!(case.plan(3700).inspect.is_empty(), "it is running");
    Arc::make_mut(&mut case.jobs[0].0).waiting_since = Some(at(3600));
    for (cause, looked, next) in [
        (None, None, 3610),
        (None, Some(3610), 3625),
        (Some("why"), Some(3625), 3685),
    ] {
        if let Some(second) = looked {
            case.inspect(second, cause, true);
        }
        let before = case.plan(next - 1);
        assert_eq!((before.inspect.len(), before.wake), (0, Some(at(next))));
        assert_eq!(case.plan(next).inspect.len(), 1);
    }
}

#[test]
fn a_stuck_job_is_told_once_outlasts_a_leader_and_clears_by_itself() {
    let mut case = Case::new(json!({"schedule": "@hourly"}));
    case.settle(3600);
    case.inspect(3610, Some("no Secret"), true);
    let job = case.jobs[0].0.name.clone();
    let stuck = Notice::Stuck {
        job: job.clone(),
        cause: "no Secret".into(),
    };
    assert_eq!(case.settle(3610).1, [stuck]);
    assert_eq!(case.message(), format!("Job {job} cannot start: no Secret"));

    case.inspections.clear();
    let plan = case.plan(3620);
    assert_eq!(
        (&plan.status, plan.notices.len(), plan.inspect.len()),
        (&case.cronjob.status, 0, 1)
    );
    case.inspect(3620, None, false);
    case.settle(3620);
    assert_eq!(case.health(), "Healthy");
}

#[test]
fn only_a_stuck_job_of_an_earlier_template_that_never_started_is_abandoned() {
    for (image, cause, never_started, has_run, has_hash, abandoned) in [
        ("right", Some("why"), true, false, true, 1),
        ("right", Some("why"), true, false, false, 1),
        ("wrong", Some("why"), true, false, true, 0),
        ("wrong", Some("why"), true, false, false, 0),
        ("right", None, true, false, true, 0),
        ("right", Some("why"), false, false, true, 0),
        ("right", Some("why"), true, true, true, 0),
    ] {
        let spec = |image| json!({"jobTemplate": template(image), "pauseAfterFailures": 1});
        let mut case = Case::new(spec("wrong"));
        case.add(&Run::scheduled("c", at(60)), 60);
        let job = Arc::make_mut(&mut case.jobs[0].0);
        job.has_run = has_run;
        job.template_hash.take_if(|_| !has_hash);
        case.settle(60);
        case.inspect(70, cause, never_started);
        case.edit(75, spec(image));
        assert_eq!(
            case.plan(75).abandon.len(),
            abandoned,
            "{image} {cause:?} {never_started} {has_run}"
        );
        if abandoned == 1 {
            case.delete_jobs();
            case.settle(75);
            assert_eq!(case.runs(), [(60, RunResult::NeverStarted, None)]);
            assert_eq!(case.health(), "Healthy");
        }
    }
}

#[test]
fn jobs_that_never_start_degrade_and_pause_under_allow_and_under_replace() {
    for policy in ["Allow", "Replace"] {
        let mut case = Case::new(json!({"concurrencyPolicy": policy, "pauseAfterFailures": 2}));
        let mut started = 0;
        for second in [60, 120, 180, 240, 300] {
            started += case.settle(second).0.len();
            assert_eq!(
                case.health() == "JobStuck",
                second > 60,
                "{policy} at {second}"
            );
            case.inspect(second + 59, Some("why"), true);
        }
        assert!(case.cronjob.status.is_paused(), "{policy}");
        assert_eq!(started, if policy == "Allow" { 2 } else { 3 });
    }
}

#[test]
fn held_slots_are_missed_as_they_are_lost_and_share_one_entry() {
    let mut case = Case::new(json!({}));
    case.settle(60);
    for (second, lost) in [(120, vec![]), (180, vec![120]), (240, vec![180])] {
        let notices = case.settle(second).1;
        let expected: Vec<_> = lost
            .into_iter()
            .map(|it| (it, MissCause::Superseded))
            .collect();
        assert_eq!(missed(&notices), expected);
    }
    assert_eq!(case.cronjob.status.last_missed_time, Some(at(240)));
    case.finish(250, true);
    assert_eq!(case.settle(250).0, [240]);
    case.settle(360);
    use RunResult::*;
    assert_eq!(
        case.runs(),
        [
            (300, Missed, Some(1)),
            (180, Missed, Some(2)),
            (60, Succeeded, None)
        ]
    );
    assert_eq!(
        case.cronjob.status.recent_runs[2].duration_seconds,
        Some(190)
    );
}

#[test]
fn a_slot_whose_job_is_refused_is_missed_when_the_next_one_comes() {
    let case = Case::new(json!({}));
    let failure = CreateFailure::name_clash(&Run::scheduled("c", at(120)));
    let plan = plan(World {
        failure: Some(&failure),
        ..case.world(120)
    });
    assert_eq!(missed(&plan.notices), [(60, MissCause::Superseded)]);
}

#[test]
fn recent_runs_keep_the_last_ten_with_their_causes_after_the_jobs_have_gone() {
    let mut case = Case::new(json!({"failedJobsHistoryLimit": 0}));
    for slot in (60..=720).step_by(60) {
        case.settle(slot);
        case.finish(slot + 1, false);
        assert_eq!(case.plan(slot + 1).inspect.len(), 1);
        case.inspect(slot + 1, Some("exit code 3"), false);
        assert_eq!(case.plan(slot + 1).inspect.len(), 0);
        case.settle(slot + 1);
    }
    let status = &case.cronjob.status;
    assert_eq!(
        (case.runs().len(), case.runs()[0].0, case.jobs.len()),
        (10, 720, 0)
    );
    assert!(
        status
            .recent_runs
            .iter()
            .all(|run| run.cause.as_deref() == Some("exit code 3"))
    );
    assert_eq!(status.consecutive_failures, Some(12));
    assert!(case.message().ends_with("failed: exit code 3"));
}

#[test]
fn overdue_comes_on_time_says_what_is_in_the_way_and_clears_on_success() {
    let mut case = Case::new(json!({"schedule": "@hourly", "succeedWithinSeconds": 100}));
    case.settle(3600);
    assert_eq!(
        (case.due(), case.plan(3600).wake),
        (Some(at(3700)), Some(at(3700)))
    );
    case.settle(3699);
    assert_eq!(case.health(), "Healthy");
    assert!(matches!(case.settle(3700).1[..], [Notice::Overdue { .. }]));
    assert!(
        case.message().ends_with("is still active"),
        "{}",
        case.message()
    );
    assert_eq!(
        (case.settle(3701).1, case.plan(3701).wake),
        (vec![], Some(at(7200)))
    );
    case.finish(3800, true);
    case.settle(3800);
    assert_eq!((case.health(), case.due()), ("Healthy", Some(at(7300))));
}

#[test]
fn neither_a_suspension_nor_an_edit_counts_against_it() {
    let spec = |schedule, suspend| json!({"schedule": schedule, "suspend": suspend, "succeedWithinSeconds": 100});
    let mut case = Case::new(spec("@hourly", true));
    case.settle(90_000);
    assert_eq!((case.health(), case.due()), ("Suspended", None));
    case.edit(90_010, spec("@hourly", false));
    for second in [90_010, 90_020] {
        case.settle(second);
        assert_eq!((case.health(), case.due()), ("Healthy", Some(at(93_700))));
    }
    assert_eq!(case.cronjob.status.last_missed_time, None);

    let mut case = Case::new(spec("@daily", false));
    case.edit(7000, spec("@hourly", false));
    case.settle(7000);
    assert_eq!(case.due(), Some(at(7300)));
}

#[test]
fn a_status_from_before_health_is_judged_from_its_active_job_or_its_cursor() {
    for (is_active, due) in [(true, 36_000 + 3600), (false, 39_600 + 3600)] {
        let mut case = Case::new(json!({"schedule": "@hourly"}));
        case.cronjob.status.last_schedule_time = Some(at(36_000));
        case.cronjob.status.health = None;
        if is_active {
            case.add(&Run::scheduled("c", at(36_000)), 36_000);
        }
        case.settle(36_010);
        assert_eq!(case.due(), Some(at(due)));
    }
}

#[test]
fn a_backfill_of_an_old_slot_says_nothing_about_the_latest_run() {
    for latest_succeeded in [true, false] {
        for backfill_succeeded in [true, false] {
            let mut case = Case::new(json!({"successfulJobsHistoryLimit": 1}));
            case.settle(60);
            case.finish(61, latest_succeeded);
            case.settle(61);
            let before = case.cronjob.status.clone();
            let run = Run {
                trigger: Trigger::Backfill,
                ..Run::scheduled("c", at(-600))
            };
            case.add(&run, 70);
            case.finish(71, backfill_succeeded);
            assert_eq!(case.settle(71).1.len(), 1);
            assert_eq!(case.settle(72).1, []);

            let after = &case.cronjob.status;
            assert_eq!(after.conditions, before.conditions);
            assert_eq!(after.last_finished_job, before.last_finished_job);
            assert_eq!(after.consecutive_failures, before.consecutive_failures);
            assert_eq!(after.recent_runs[1].trigger, Trigger::Backfill);
            assert_eq!(case.jobs[0].0.slot, Some(at(60)), "the latest Job is kept");
        }
    }
}

#[test]
fn a_backfill_of_the_latest_slot_is_the_latest_run() {
    let mut case = Case::new(json!({"failedJobsHistoryLimit": 0}));
    case.settle(60);
    case.finish(61, false);
    case.settle(61);
    case.add(
        &Run {
            trigger: Trigger::Backfill,
            ..Run::scheduled("c", at(60))
        },
        70,
    );
    case.finish(71, true);
    case.settle(71);
    assert_eq!(case.health(), "Healthy");
}

#[test]
fn only_an_invalid_spec_is_stalled() {
    for (schedule, stalled) in [("0 0 30 2 *", "True"), ("* * * * *", "False")] {
        let mut case = Case::new(json!({"schedule": schedule}));
        case.settle(60);
        case.finish(61, false);
        case.settle(61);
        let conditions = &case.cronjob.status.conditions;
        assert_eq!(
            (&*conditions[2].status, &*conditions[3].status),
            ("True", stalled)
        );
    }
}

#[test]
fn that_a_job_has_run_is_never_forgotten() {
    for new_leader in [false, true] {
        let mut case = Case::new(json!({"jobTemplate": template("a")}));
        case.settle(60);
        case.inspect(70, None, false);
        case.settle(70);
        if new_leader {
            case.inspections.clear();
        }
        case.inspect(85, Some("why"), true);
        case.edit(86, json!({"jobTemplate": template("b")}));
        assert_eq!(case.plan(86).abandon, []);
    }
}

#[test]
fn a_look_that_cannot_read_events_clears_nothing() {
    let mut case = Case::new(json!({"schedule": "@hourly"}));
    case.settle(3600);
    case.inspect(3610, Some("refused"), true);
    case.settle(3610);
    for second in [3670, 3730] {
        case.find(
            second,
            &Diagnosis {
                is_partial: true,
                never_started: true,
                ..Diagnosis::default()
            },
        );
        case.settle(second);
        assert_eq!(case.health(), "JobStuck");
        case.inspections.clear();
    }
}

#[test]
fn a_job_that_is_replaced_while_it_waits_for_a_node_never_started() {
    let mut case = Case::new(json!({"concurrencyPolicy": "Replace"}));
    case.settle(60);
    let obstacle = Some("unschedulable".into());
    case.find(
        119,
        &Diagnosis {
            obstacle,
            never_started: true,
            ..Diagnosis::default()
        },
    );
    case.settle(119);
    assert_eq!(case.health(), "Healthy");
    case.settle(120);
    assert_eq!(
        (case.health(), case.runs()),
        ("JobStuck", vec![(60, RunResult::NeverStarted, None)])
    );
}

#[test]
fn a_stuck_backfill_pauses_nothing() {
    let mut case = Case::new(json!({"concurrencyPolicy": "Allow", "pauseAfterFailures": 1}));
    case.add(
        &Run {
            trigger: Trigger::Backfill,
            ..Run::scheduled("c", at(-600))
        },
        10,
    );
    case.inspect(20, Some("why"), true);
    case.settle(20);
    assert_eq!(case.settle(60).0, [60]);
}

#[test]
fn resuming_pages_no_one_even_if_the_run_is_claimed_first() {
    let spec = |suspend| json!({"suspend": suspend, "jobTemplate": {"spec": {"ttlSecondsAfterFinished": 0}}});
    let mut case = Case::new(spec(true));
    case.edit(610, spec(false));
    let plan = case.plan(610);
    case.cronjob.status = plan.status;
    case.add(&plan.start.unwrap().run, 610);
    case.settle(610);
    assert_eq!(case.cronjob.status.last_missed_time, None);
    assert_eq!(case.runs(), [(540, RunResult::Missed, Some(9))]);
}

#[test]
fn available_and_progressing_follow_the_schedule_and_the_jobs() {
    let states = |case: &Case| {
        let conditions = case.cronjob.status.conditions.iter().take(2);
        conditions
            .map(|it| format!("{}={}", it.reason, it.status))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut case = Case::new(json!({}));
    assert_eq!(states(&case), "Scheduled=True NoJobsActive=False");
    case.settle(60);
    assert_eq!(states(&case), "Scheduled=True JobsActive=True");
    case.settle(120);
    assert_eq!(states(&case), "Scheduled=True RunHeld=True");
    case.edit(121, json!({"suspend": true}));
    case.settle(121);
    assert_eq!(states(&case), "Suspended=False JobsActive=True");
}

#[test]
fn a_plan_is_made_for_a_whole_second() {
    let mut case = Case::new(json!({}));
    case.cronjob.requested_job = Some("c-m1".into());
    let now = at(1) + jiff::SignedDuration::from_millis(500);
    let start = plan(World {
        now,
        ..case.world(1)
    })
    .start
    .unwrap();
    assert_eq!(start.run.scheduled_at, at(1));
}

#[test]
fn under_replace_a_predecessors_trouble_ends_when_a_job_does_better_or_the_spec_changes() {
    let spec = json!({"concurrencyPolicy": "Replace"});
    let mends: [fn(&mut Case); 3] = [
        |case| Arc::make_mut(&mut case.jobs[0].0).has_run = true,
        |case| case.inspect(190, None, false),
        |case| case.edit(190, json!({"concurrencyPolicy": "Replace"})),
    ];
    for mend in mends {
        let mut case = Case::new(spec.clone());
        case.settle(60);
        case.inspect(119, Some("why"), true);
        case.settle(120);
        assert_eq!(case.health(), "JobStuck");
        // The next Job is replaced before it shows anything.
        case.inspect(179, None, true);
        case.settle(180);
        assert_eq!(case.health(), "JobStuck");
        mend(&mut case);
        case.settle(190);
        assert_eq!(case.health(), "Healthy");
    }
}

#[test]
fn overdue_with_no_job_gives_the_reason_for_the_last_miss() {
    let mut case = Case::new(json!({"startingDeadlineSeconds": 1, "succeedWithinSeconds": 1}));
    assert_eq!(case.cronjob.status.settled_through, None);
    case.settle(70);
    assert!(
        case.message()
            .ends_with("missed: past the starting deadline")
    );
}

#[test]
fn a_fault_ahead_of_the_slot_is_told_stops_no_run_and_if_doubtful_yields_to_a_success() {
    for (kind, after_success) in [
        (FindingKind::Missing, "CannotStart"),
        (FindingKind::Doubtful, "Healthy"),
    ] {
        let mut case = Case::new(json!({"jobTemplate": template("a")}));
        let findings = [Finding::new(kind, "spec", "why")];
        case.checked = Some(Checked::new(&case.cronjob, &findings, None, at(5)));
        assert!(matches!(case.settle(5).1[..], [Notice::CannotStart { .. }]));
        assert_eq!(case.message(), "The next run would not start: why");
        assert_eq!(case.settle(60).0, [60]);
        case.finish(61, true);
        assert_eq!(case.settle(61).1.len(), 1);
        assert_eq!(case.health(), after_success);

        let checked = case.checked.take();
        assert_eq!(
            case.plan(62).status,
            case.cronjob.status,
            "a new leader writes nothing"
        );
        case.checked = checked;
        case.edit(63, json!({"jobTemplate": template("b")}));
        case.settle(63);
        assert_eq!(
            (case.health(), &case.cronjob.status.start_fault),
            ("Healthy", &None)
        );
    }
}

#[test]
fn a_search_that_gives_up_is_not_taken_for_the_end_and_goes_on_in_time() {
    let never = json!([{"schedule": "* * * * *"}]);
    for (spec, reason) in [
        (json!({"exclusions": never}), "NoSlotFound"),
        (json!({"notAfter": at(0)}), "NoFurtherSlots"),
    ] {
        let case = Case::new(spec);
        assert_eq!(case.cronjob.status.conditions[0].reason, reason);
        assert_eq!(case.plan(0).wake, Some(at(86_400)));
    }
}

#[test]
fn a_success_overrules_neither_a_fault_found_during_its_run_nor_another_cause() {
    let mut case = Case::new(json!({}));
    let find = |case: &mut Case, second, cause| {
        let findings = [Finding::new(FindingKind::Doubtful, "spec", cause)];
        case.checked = Some(Checked::new(&case.cronjob, &findings, None, at(second)));
        case.settle(second);
    };
    case.settle(60);
    find(&mut case, 70, "one policy");
    for (slot, health) in [(80, "CannotStart"), (120, "Healthy")] {
        case.settle(slot);
        case.finish(slot + 1, true);
        case.settle(slot + 1);
        assert_eq!(case.health(), health);
    }
    find(&mut case, 130, "another");
    assert_eq!(case.health(), "CannotStart");
}
