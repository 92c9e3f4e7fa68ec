//! What the controller does, and says, on a healthy API server.

use crate::lab::*;
use jiff::{Timestamp, ToSpan};
use serde_json::json;
use testbed::until;

#[test]
fn any_number_of_jobs_run_side_by_side_under_allow_each_for_its_slot() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    lab.create_behind(
        "a",
        json!({"schedule": schedule, "concurrencyPolicy": "Allow", "missedRunPolicy": "All"}),
        last - hours(15),
    );
    let status = &lab.wait_for_status("a", |status| status["activeCount"] == 15)["status"];
    let expected: Vec<_> = (0..15)
        .rev()
        .map(|back| format!("a-{}", (last - hours(back)).as_second()))
        .collect();
    assert_eq!(lab.jobs("a"), expected);
    assert_eq!(
        (
            time(&status["lastScheduleTime"]),
            time(&status["nextScheduleTime"])
        ),
        (Some(last), Some(last + hours(1)))
    );
}

#[test]
fn a_slot_does_not_run_again_when_its_job_is_pruned_or_deleted() {
    let lab = Lab::new();
    let (manager, watch) = (lab.manager(&[]), lab.api.watch(&lab.path("jobs")));
    let (schedule, last) = hourly();
    for name in ["pruned", "deleted"] {
        lab.create_behind(
            name,
            json!({"schedule": schedule, "successfulJobsHistoryLimit": 0}),
            last - hours(1),
        );
    }
    lab.finish(&lab.wait_for_jobs("pruned", 1)[0], true);
    lab.delete(&format!("jobs/{}", lab.wait_for_jobs("deleted", 1)[0]));
    until("pruning", || lab.jobs("pruned").is_empty());
    lab.wait_for_events("deleted", "JobRemoved");
    manager.stop();
    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    assert_eq!(
        watch
            .names("ADDED")
            .iter()
            .filter(|job| !job.starts_with("clock"))
            .count(),
        2
    );
    assert!(lab.get("cronjobs/pruned")["status"]["lastSuccessfulTime"].is_string());
}

#[test]
fn after_any_number_of_missed_slots_the_latest_runs_and_one_event_counts_the_rest() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    for (name, behind, count) in [
        ("week", 168, "Missed 167 slots,"),
        ("decade", 87_600, "Missed 10000 slots or more"),
    ] {
        lab.create_behind(name, json!({"schedule": schedule}), last - hours(behind));
        lab.wait_for_status(name, |status| {
            time(&status["nextScheduleTime"]) == Some(last + hours(1)) && status["activeCount"] == 1
        });
        assert_eq!(lab.jobs(name), [format!("{name}-{}", last.as_second())]);
        let events = lab.events(name, "RunMissed");
        assert!(
            events.len() == 1 && events[0].starts_with(count),
            "{events:?}"
        );
    }
    assert_eq!(manager.metric("cronwarden_runs_missed_total"), 10_167.0);
}

#[test]
fn after_an_edit_of_the_schedule_or_zone_only_later_slots_count() {
    let lab = Lab::new();
    let now = Timestamp::now();
    let weekly = |time: Timestamp| time.strftime("%-M %-H * * %w").to_string();
    // Each edit puts a slot between the last run and now.
    let edits = [
        ("schedule", json!({"schedule": weekly(now - hours(24))})),
        ("zone", json!({"timeZone": "Asia/Tokyo"})),
        ("removal", json!({"timeZone": null})),
    ];
    for running in [true, false] {
        let mut manager = Some(lab.manager(&[]));
        let named = |edit: &str| format!("{edit}-{running}");
        for (edit, _) in &edits {
            lab.create_behind(
                &named(edit),
                json!({"schedule": weekly(now - hours(2)), "timeZone": "America/Lima"}),
                now - hours(100),
            );
            lab.wait_until_observed(&named(edit));
        }
        manager
            .take_if(|_| !running)
            .into_iter()
            .for_each(testbed::Manager::stop);
        edits
            .iter()
            .for_each(|(edit, spec)| drop(lab.edit(&named(edit), spec.clone())));
        let _manager = manager.unwrap_or_else(|| lab.manager(&[]));
        for (edit, _) in &edits {
            assert!(
                time(&lab.wait_until_observed(&named(edit))["status"]["nextScheduleTime"])
                    > Some(now)
            );
            assert_eq!(lab.jobs(&named(edit)), [""; 0]);
        }
    }
}

#[test]
fn a_recreated_cronjob_ignores_the_old_ones_jobs_and_a_dying_one_starts_none() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let old = lab.create("a", json!({}));
    lab.create_job("a-old", Some(&old), None);
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    lab.delete("cronjobs/a");
    let again = cronjob(
        "a",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace"}),
    );
    lab.post(
        "cronjobs",
        &merged(
            again,
            json!({"metadata": {"finalizers": ["example.com/hold"]}}),
        ),
    )
    .expect_success();
    let status =
        &lab.wait_for_status("a", |status| status["lastScheduleTime"].is_string())["status"];
    assert!(
        status["activeCount"] == 1
            && status["active"][0]["name"] != "a-old"
            && lab.exists("jobs/a-old")
    );

    lab.delete("cronjobs/a");
    let deleted = Timestamp::now().as_second();
    lab.let_controller_work();
    assert!(
        lab.jobs("a")
            .iter()
            .all(|job| job == "a-old" || slot(job) <= deleted + 1)
    );
}

#[test]
fn forbid_holds_a_slot_behind_a_manual_job_and_says_so_once() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let owner = lab.create_behind(
        "a",
        json!({"schedule": schedule, "suspend": true}),
        last - hours(1),
    );
    lab.create_job("by-hand", Some(&owner), None);
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    lab.edit("a", json!({"suspend": false}));
    lab.wait_for_reason("a", "Progressing", "RunHeld");
    lab.patch(
        "jobs/by-hand",
        json!({"metadata": {"labels": {"touched": "yes"}}}),
    )
    .expect_success();
    lab.let_controller_work();
    assert_eq!(
        (
            lab.jobs("a").len(),
            lab.events("a", "RunHeld").len(),
            manager.metric("cronwarden_runs_held_total")
        ),
        (0, 1, 1.0)
    );
    lab.finish("by-hand", true);
    assert_eq!(slot(&lab.wait_for_jobs("a", 1)[0]), last.as_second());
    lab.wait_for_events("a", "JobCreated");
    let description = lab.kubectl(&["describe", "cwj", "a"], "").expect_success();
    assert!(
        ["JobSucceeded", "JobCreated", "RunHeld"]
            .iter()
            .all(|reason| description.contains(reason)),
        "{description}"
    );
}

#[test]
fn a_slot_past_its_deadline_gets_one_event_and_one_count() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    lab.create_behind(
        "a",
        json!({"schedule": schedule, "startingDeadlineSeconds": 600}),
        last - hours(1),
    );
    lab.wait_for_status("a", |status| time(&status["settledThrough"]) == Some(last));
    assert_eq!(
        manager.metric(r#"cronwarden_runs_missed_total{reason="deadline"}"#),
        1.0
    );
    manager.stop();
    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    assert_eq!(
        lab.events("a", "RunMissed"),
        [format!("Missed 1 slot, {last}: past the starting deadline")]
    );
    assert_eq!(lab.jobs("a"), [""; 0]);
}

#[test]
fn replace_spares_the_running_job_until_the_new_one_is_acceptable() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let spec = json!({"schedule": schedule, "concurrencyPolicy": "Replace", "suspend": true, "jobTemplate": container(json!({"image": null}))});
    let owner = lab.create_behind("a", spec, last - hours(1));
    lab.create_job("by-hand", Some(&owner), None);
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    lab.edit("a", json!({"suspend": false}));
    assert!(
        text(&lab.wait_for_reason("a", "Degraded", "FailedCreate")["message"])
            .contains("image: Required")
    );
    assert!(lab.exists("jobs/by-hand"));

    lab.edit("a", json!({"jobTemplate": template()}));
    lab.wait_for_reason("a", "Degraded", "AsExpected");
    // A deletion that orphaned the pods would leave the Job behind, held by a finalizer.
    assert!(!lab.exists("jobs/by-hand") && lab.jobs("a").len() == 1);
    assert_eq!(lab.events("a", "FailedCreate").len(), 1);
}

#[test]
fn a_name_taken_by_a_stranger_is_reported_and_the_stranger_left_alone() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let job = format!("a-{}", last.as_second());
    lab.create_job(&job, None, Some(last));
    lab.create_behind("a", json!({"schedule": schedule}), last - hours(1));
    lab.wait_for_reason("a", "Degraded", "NameClash");
    assert_eq!(
        time(&lab.get("cronjobs/a")["status"]["lastScheduleTime"]),
        Some(last - hours(1))
    );
    lab.delete(&format!("jobs/{job}"));
    lab.wait_for_status("a", |status| {
        time(&status["lastScheduleTime"]) == Some(last)
    });
    assert_eq!(lab.events("a", "NameClash").len(), 1);
}

#[test]
fn a_queue_runs_in_order_while_history_is_pruned_and_degraded_follows_the_last_run() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let spec = json!({"schedule": schedule, "missedRunPolicy": "All", "maxCatchUpRuns": 5, "successfulJobsHistoryLimit": 2});
    lab.create_behind("a", spec, last - hours(8));
    let job = |back| format!("a-{}", (last - hours(back)).as_second());
    for (back, succeeded) in [(4, true), (3, false), (2, true), (1, false), (0, true)] {
        lab.wait_for_status("a", |status| {
            status["active"][0]["name"] == job(back) && status["activeCount"] == 1
        });
        lab.finish(&job(back), succeeded);
        let object =
            lab.wait_for_status("a", |status| status["lastFinishedJob"]["name"] == job(back));
        assert_eq!(
            condition(&object, "Degraded")["status"],
            if succeeded { "False" } else { "True" }
        );
        assert_eq!(
            condition(&object, "Degraded")["observedGeneration"],
            object["metadata"]["generation"]
        );
    }
    until("pruning", || lab.jobs("a") == [job(2), job(1), job(0)]);
    assert_eq!(
        lab.events("a", "RunMissed"),
        [format!(
            "Missed 3 slots, through {}: more were waiting than maxCatchUpRuns",
            last - hours(5)
        )]
    );
}

#[test]
fn failures_pause_a_cronjob_without_touching_its_spec() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let created = lab.create(
        "a",
        json!({"schedule": "@every 1s", "pauseAfterFailures": 2, "failedJobsHistoryLimit": 0}),
    );
    for failures in 0..2 {
        let object = lab.wait_for_status("a", |status| {
            status["consecutiveFailures"] == failures && status["activeCount"] == 1
        });
        lab.finish(text(&object["status"]["active"][0]["name"]), false);
    }
    lab.wait_for_reason("a", "Available", "Paused");
    lab.let_controller_work();
    assert_eq!(
        (lab.jobs("a").len(), &lab.get("cronjobs/a")["spec"]),
        (0, &created["spec"])
    );
    lab.kubectl(&["annotate", "cwj", "a", &format!("{RUN_NOW}=1")], "")
        .expect_success();
    lab.finish(&lab.wait_for_jobs("a", 1)[0], true);
    lab.wait_for_reason("a", "Available", "Scheduled");
}

#[test]
fn every_counts_from_creation_across_restarts_and_jitter_leaves_the_slot_alone() {
    let lab = Lab::new();
    let created = lab.create(
        "a",
        json!({"schedule": "@every 3s", "concurrencyPolicy": "Allow", "jitterSeconds": 3}),
    );
    for count in [1, 2] {
        let _killed_afterwards = lab.manager(&[]);
        lab.wait_for_jobs("a", count);
    }
    let anchor = time(&created["metadata"]["creationTimestamp"])
        .unwrap()
        .as_second();
    assert!(
        lab.jobs("a")
            .iter()
            .all(|job| slot(job) > anchor && (slot(job) - anchor) % 3 == 0)
    );
}

#[test]
fn an_unschedulable_or_unreadable_object_says_why_and_affects_no_other() {
    let plane = testbed::ControlPlane::start();
    let lax = json!([{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]);
    plane
        .kubectl(
            &[
                "patch",
                "crd",
                "cronjobs.batch.tutorial.kubebuilder.io",
                "--type=json",
                "-p",
                &lax.to_string(),
            ],
            "",
        )
        .expect_success();
    let lab = Lab::on(&plane);
    until("the lax schema", || {
        lab.post("cronjobs", &cronjob("type", json!({"suspend": "yes"})))
            .is_success()
    });
    lab.create("schedule", json!({"schedule": "0 0 30 2 *"}));
    lab.create(
        "template",
        json!({"schedule": "@every 1s", "jobTemplate": {"spec": {"template": 5}}}),
    );
    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    assert!(
        text(&lab.wait_for_reason("type", "Degraded", "InvalidSpec")["message"])
            .contains("spec.suspend")
    );
    assert!(
        text(&lab.wait_for_reason("schedule", "Degraded", "InvalidSpec")["message"])
            .contains("February")
    );
    lab.wait_for_reason("template", "Degraded", "FailedCreate");
    lab.edit("schedule", json!({"schedule": RARELY}));
    lab.wait_for_reason("schedule", "Degraded", "AsExpected");
}

#[test]
fn what_the_tutorials_manager_left_is_adopted_with_no_slot_run_again() {
    let lab = Lab::new();
    let (schedule, last) = hourly();
    let job = format!("a-{}", last.as_second());
    let owner = lab.create_behind(
        "a",
        json!({"schedule": schedule, "concurrencyPolicy": "Allow"}),
        last - hours(1),
    );
    lab.create_job(&job, Some(&owner), Some(last));
    // With a history limit of 0, the tutorial keeps neither the Job nor lastScheduleTime.
    let created = time(
        &lab.create(
            "b",
            json!({"schedule": "@every 1s", "notAfter": Timestamp::now() + 2.seconds()}),
        )["metadata"]["creationTimestamp"],
    )
    .unwrap();
    let idle = json!({"type": "Progressing", "status": "False", "reason": "NoJobsActive", "message": "", "lastTransitionTime": created + 3.seconds()});
    lab.patch(
        "cronjobs/b/status",
        json!({"status": {"conditions": [idle]}}),
    )
    .expect_success();

    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    let status = &lab.wait_until_observed("a")["status"];
    assert_eq!(
        (
            time(&status["lastScheduleTime"]),
            text(&status["active"][0]["name"])
        ),
        (Some(last), job.as_str())
    );
    assert_eq!((lab.jobs("a"), lab.jobs("b")), (vec![job], vec![]));
}
