//! Backups, restores and re-created objects repeat no run.

use crate::lab::*;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};
use testbed::until;

const LABEL: &str = "batch.tutorial.kubebuilder.io/cronjob";

fn with_request(name: &str, value: &str) -> Value {
    let spec = json!({"suspend": true, "concurrencyPolicy": "Allow"});
    merged(
        cronjob(name, spec),
        json!({"metadata": {"annotations": {RUN_NOW: value}}}),
    )
}

fn annotate(lab: &Lab, name: &str, value: &str) {
    let annotation = format!("{RUN_NOW}={value}");
    lab.kubectl(&["annotate", "--overwrite", "cwj", name, &annotation], "")
        .expect_success();
}

fn replace_status(lab: &Lab, name: &str, status: &Value) {
    let patch = json!([{"op": "add", "path": "/status", "value": status}]).to_string();
    let path = lab.path(&format!("cronjobs/{name}/status"));
    lab.api
        .send("PATCH", &path, "application/json-patch+json", &patch)
        .expect_success();
}

/// The status of an earlier object, which last ran at `last`.
fn old_status(last: Timestamp) -> Value {
    json!({"observedUID": "an-earlier-object", "observedGeneration": 1, "lastScheduleTime": last, "manualJobs": ["a-m123456789"]})
}

#[test]
fn a_request_that_an_object_was_born_with_never_runs_and_one_made_just_after_does() {
    for leader_is_running in [true, false] {
        let lab = Lab::new();
        let manager = leader_is_running.then(|| {
            let manager = lab.manager(&[]);
            manager.wait_for_log("controller started");
            manager
        });
        for name in ["plain", "with-status", "asked-again"] {
            lab.post("cronjobs", &with_request(name, "old"))
                .expect_success();
        }
        replace_status(
            &lab,
            "with-status",
            &old_status(Timestamp::now() - hours(1)),
        );
        annotate(&lab, "asked-again", "new");
        lab.create("asked", json!({"suspend": true}));
        annotate(&lab, "asked", "new");

        let manager = manager.unwrap_or_else(|| lab.manager(&[]));
        for name in ["plain", "with-status"] {
            assert_eq!(lab.wait_for_events(name, "RequestDropped").len(), 1);
        }
        lab.wait_for_jobs("asked-again", 1);
        lab.wait_for_jobs("asked", 1);

        // A GitOps tool puts the old value back after a trigger by hand, under the next leader.
        lab.wait_until_observed("plain");
        manager.stop();
        let _manager = lab.manager(&[]);
        annotate(&lab, "plain", "by-hand");
        lab.wait_for_jobs("plain", 1);
        annotate(&lab, "plain", "old");
        lab.let_controller_work();
        let counts = ["plain", "with-status", "asked-again", "asked"].map(|it| lab.jobs(it).len());
        assert_eq!(counts, [1, 0, 1, 1]);
    }
}

#[test]
fn a_request_from_the_creating_client_runs_if_the_leader_saw_the_object_without_it() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    manager.wait_for_log("controller started");
    lab.create("a", json!({}));
    lab.patch(
        "cronjobs/a",
        json!({"metadata": {"annotations": {RUN_NOW: "1"}}}),
    )
    .expect_success();
    lab.wait_for_jobs("a", 1);
}

#[test]
fn a_restored_status_runs_no_slot_from_before_the_object_and_names_the_gap() {
    for leader_is_running in [true, false] {
        let lab = Lab::new();
        let manager = leader_is_running.then(|| lab.manager(&[]));
        let (schedule, last) = hourly();
        let spec =
            json!({"schedule": schedule, "missedRunPolicy": "All", "concurrencyPolicy": "Allow"});
        let uid = lab.create("a", spec)["metadata"]["uid"].take();
        if leader_is_running {
            lab.wait_until_observed("a");
        }
        replace_status(&lab, "a", &old_status(last - hours(30)));

        let manager = manager.unwrap_or_else(|| lab.manager(&[]));
        lab.wait_for_status("a", |status| status["observedUID"] == uid);
        manager.stop();
        let _manager = lab.manager(&[]);
        lab.let_controller_work();
        assert_eq!(lab.jobs("a"), [""; 0]);
        let events = lab.events("a", "RunMissed");
        assert!(
            events.len() == 1 && events[0].starts_with("Missed 30 slots"),
            "{events:?}"
        );

        let (_, line) = events[0].split_once("cronwarden ").unwrap();
        let mut backfill = cronwarden(&line.split(' ').collect::<Vec<_>>());
        backfill
            .arg("--dry-run")
            .env("KUBECONFIG", &lab.plane.kubeconfig);
        assert!(
            testbed::run(&mut backfill, "")
                .expect_success()
                .contains("Would run 30 slots")
        );
    }
}

#[test]
fn a_status_wiped_under_the_leader_is_put_back_with_no_slot_run_again_or_called_missed() {
    let lab = Lab::new();
    let (_manager, watch) = (lab.manager(&[]), lab.api.watch(&lab.path("jobs")));
    let (schedule, last) = hourly();
    let spec =
        json!({"schedule": schedule, "missedRunPolicy": "All", "successfulJobsHistoryLimit": 0});
    lab.create_behind("a", spec, last - hours(3));
    annotate(&lab, "a", "1");
    until("four runs, and their pruning", || {
        for job in lab.jobs("a") {
            lab.patch(&format!("jobs/{job}/status"), ending(true));
        }
        watch.names("DELETED").len() == 4
    });
    let before = lab.get("cronjobs/a")["status"].take();
    replace_status(&lab, "a", &json!({}));
    lab.wait_for_status("a", |status| *status == before);
    lab.let_controller_work();
    assert_eq!(
        (lab.jobs("a"), lab.events("a", "RunMissed")),
        (vec![], vec![])
    );
}

#[test]
fn a_namesakes_unfinished_job_with_no_owner_counts_as_active() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let spec = json!({"schedule": "@every 1s", "successfulJobsHistoryLimit": 0});
    // Jobs from before the label are known by their names.
    for (name, label) in [("labelled", json!("labelled")), ("older", Value::Null)] {
        lab.create(name, spec.clone());
        let orphan = lab.wait_for_jobs(name, 1).remove(0);
        let job = lab.get(&format!("jobs/{orphan}"));
        assert_eq!(job["metadata"]["labels"][LABEL], name);
        assert_eq!(job["spec"]["template"]["metadata"]["labels"][LABEL], name);
        // This is what the garbage collector does for `--cascade=orphan`.
        lab.delete(&format!("cronjobs/{name}"));
        let patch = json!({"metadata": {"ownerReferences": null, "labels": {LABEL: label}}});
        lab.patch(&format!("jobs/{orphan}"), patch).expect_success();

        lab.create(name, spec.clone());
        lab.wait_for_reason(name, "Progressing", "RunHeld");
        assert_eq!(lab.jobs(name), [orphan.as_str()]);
        lab.finish(&orphan, true);
        lab.wait_for_status(name, |status| status["lastScheduleTime"].is_string());
        lab.let_controller_work();
        assert_eq!(lab.jobs(name).len(), 2, "an orphan is not pruned");
        assert_eq!(lab.events(name, "JobRemoved"), [""; 0]);
    }
}

#[test]
fn a_slot_of_next_year_in_a_job_or_a_status_stops_nothing() {
    let lab = Lab::new();
    let spec = json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"});
    let next_year = Timestamp::from_second(Timestamp::now().as_second()).unwrap() + 8760.hours();
    let owner = lab.create("job", spec.clone());
    lab.create_job(
        &format!("job-{}", next_year.as_second()),
        Some(&owner),
        Some(next_year),
    );
    lab.create("status", spec);
    replace_status(&lab, "status", &json!({"lastScheduleTime": next_year}));
    let _manager = lab.manager(&[]);
    for name in ["job", "status"] {
        lab.wait_for_jobs(name, 3);
        lab.wait_for_status(name, |status| {
            time(&status["lastScheduleTime"]).is_some_and(|last| last < next_year)
        });
    }
}
