//! The controller when the API server is slow, silent or refusing, and when leaders change.

use crate::lab::*;
use serde_json::json;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};
use testbed::{
    proxy::{Fault, Proxy},
    until,
};

#[test]
fn forbid_and_replace_hold_with_a_dead_job_watch_and_every_reply_lost() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.set(|line| match line {
        _ if line.contains("/jobs?") && line.contains("watch=true") => Fault::Hang,
        _ if line.starts_with("POST") && line.contains("/jobs?") && !line.contains("dryRun") => {
            Fault::LoseReply
        }
        _ => Fault::None,
    });
    let (_manager, watch) = (
        lab.manager_behind(&proxy, &[]),
        lab.api.watch(&lab.path("jobs")),
    );
    lab.create("forbid", json!({"schedule": "@every 1s"}));
    lab.create(
        "replace",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace"}),
    );
    until("several slots", || {
        assert!(lab.jobs("forbid").len() <= 1 && lab.jobs("replace").len() <= 1);
        watch.names("DELETED").len() >= 3 && lab.events("forbid", "RunHeld").len() >= 2
    });
    // A hold is confirmed with the API server, so even a finish that no watch reports is found.
    lab.finish(&lab.jobs("forbid")[0], true);
    lab.wait_for_jobs("forbid", 2);
}

#[test]
fn a_watch_that_dies_silently_is_reopened() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["/cronjobs?", "watch=true"], Fault::Hang);
    let _manager = lab.manager_behind(&proxy, &[]);
    until("the dead watch", || {
        !proxy.requests(&["/cronjobs?", "watch=true"]).is_empty()
    });
    proxy.heal();
    lab.create("a", json!({"schedule": "@every 1s"}));
    lab.wait_for_jobs("a", 1);
}

#[test]
fn throttling_and_a_full_quota_delay_a_slot_but_do_not_lose_it() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["POST", "/jobs?"], Fault::Throttle);
    let manager = lab.manager_behind(&proxy, &[]);
    let (schedule, last) = hourly();
    lab.create_behind("a", json!({"schedule": schedule}), last - hours(1));
    until("a retry", || proxy.requests(&["POST", "/jobs?"]).len() >= 2);
    assert_eq!(
        lab.events("a", "FailedCreate"),
        [""; 0],
        "a 429 is waited out, not reported"
    );
    lab.exhaust_job_quota();
    proxy.heal();
    assert!(
        text(&lab.wait_for_reason("a", "Degraded", "FailedCreate")["message"])
            .contains("exceeded quota")
    );
    lab.delete("resourcequotas/none");
    lab.wait_for_reason("a", "Degraded", "AsExpected");
    assert_eq!(
        (lab.jobs("a").len(), lab.events("a", "FailedCreate").len()),
        (1, 1)
    );
    assert!(manager.metric("cronwarden_job_create_failures_total") >= 1.0);
}

#[test]
fn a_kill_between_the_job_and_its_record_neither_doubles_nor_forgets_it() {
    let lab = Lab::new();
    let (schedule, last) = hourly();
    lab.create_behind(
        "a",
        json!({"schedule": schedule, "successfulJobsHistoryLimit": 0}),
        last - hours(3),
    );
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["PATCH"], Fault::Unavailable);
    let watch = lab.api.watch(&lab.path("jobs"));
    let mut manager = lab.manager_behind(&proxy, &[]);
    lab.finish(&lab.wait_for_jobs("a", 1)[0], true);
    lab.wait_for_events("a", "JobSucceeded");
    let tried = proxy.requests(&["PATCH"]).len();
    until("more tries", || {
        proxy.requests(&["PATCH"]).len() > tried + 1
    });
    assert_eq!(lab.jobs("a").len(), 1, "an unrecorded Job is not pruned");
    manager.process.kill();

    let _manager = lab.manager(&[]);
    until("pruning", || lab.jobs("a").is_empty());
    lab.let_controller_work();
    assert_eq!(
        watch
            .names("ADDED")
            .iter()
            .filter(|job| job.starts_with("a-"))
            .count(),
        1
    );
    assert_eq!(
        ["JobCreated", "JobSucceeded", "RunMissed"].map(|reason| lab.events("a", reason).len()),
        [1; 3]
    );
}

#[test]
fn a_leader_that_cannot_renew_stops_writing_first_keeps_serving_and_stands_again() {
    let lab = Lab::new();
    let (proxy, cut_off) = (Proxy::start(&lab.api), Arc::new(AtomicBool::new(false)));
    let is_cut_off = cut_off.clone();
    proxy.set(move |line| {
        if line.contains("/leases") && is_cut_off.load(SeqCst) {
            Fault::Hang
        } else {
            Fault::None
        }
    });
    let first = lab.manager_behind(&proxy, &["--leader-elect"]);
    first.wait_for_log("became the leader");
    let second = lab.manager(&["--leader-elect"]);
    lab.create(
        "a",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"}),
    );
    lab.wait_for_jobs("a", 2);
    assert_eq!(
        [&first, &second].map(|manager| manager.metric("leader_election_master_status")),
        [1.0, 0.0]
    );
    assert_eq!(second.metric("cronwarden_runs_started_total"), 0.0);

    cut_off.store(true, SeqCst);
    first.wait_for_log("lost the lease");
    let writes = || {
        proxy
            .requests(&["fieldManager"])
            .iter()
            .filter(|line| !line.contains("/leases"))
            .count()
    };
    assert!(!second.process.log().contains("became the leader"));
    second.wait_for_log("became the leader");
    let before = writes();
    lab.wait_for_jobs("a", lab.jobs("a").len() + 2);
    assert_eq!(
        (writes(), first.probe("/readyz"), first.probe("/healthz")),
        (before, 200, 200)
    );
    first
        .post(MUTATE, review(cronjob("a", json!({}))).to_string())
        .expect_success();

    cut_off.store(false, SeqCst);
    let holder = lab.get("leases")["items"][0]["spec"]["holderIdentity"].take();
    second.stop();
    assert_ne!(
        lab.get("leases")["items"][0]["spec"]["holderIdentity"],
        holder,
        "a clean stop frees the Lease"
    );
    until("a second term", || writes() > before);
}

#[test]
fn readiness_does_not_wait_for_the_api_server() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&[], Fault::Unavailable);
    let manager = lab.manager_behind(&proxy, &["--leader-elect"]);
    manager.wait_for_log("--standalone");
    manager.stop();
}

#[test]
fn with_webhooks_off_the_controller_runs_alone() {
    let lab = Lab::new();
    let mut command = lab.command(&[]);
    command.env("ENABLE_WEBHOOKS", "false");
    let manager = testbed::Manager::start(command);
    lab.let_controller_work();
    assert!(!manager.process.log().contains("webhooks") && !manager.scratch.path("certs").exists());
}

#[test]
fn a_failing_events_store_holds_nothing_up_and_gets_the_events_when_it_recovers() {
    for fault in [Fault::Throttle, Fault::Unavailable, Fault::Hang] {
        let lab = Lab::new();
        let proxy = Proxy::start(&lab.api);
        proxy.spoil(&["POST", "/events"], fault);
        let (schedule, last) = hourly();
        lab.create_behind("late", json!({"schedule": schedule}), last - hours(3));
        let watch = lab.api.watch(&lab.path("jobs"));
        let manager = lab.manager_behind(&proxy, &[]);
        lab.create(
            "replace",
            json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace"}),
        );
        until("Jobs to be replaced", || watch.names("DELETED").len() >= 2);
        lab.wait_for_status("late", |status| {
            time(&status["lastScheduleTime"]) == Some(last)
        });
        manager.wait_for_log("Missed 2 slots");
        assert!(manager.metric("cronwarden_runs_missed_total") >= 2.0);
        assert_eq!(lab.events("late", "RunMissed"), [""; 0]);
        if fault != Fault::Hang {
            proxy.heal();
            assert_eq!(lab.wait_for_events("late", "RunMissed").len(), 1);
        }
    }
}

#[test]
fn replace_replaces_when_the_old_job_frees_the_room_in_a_quota_and_not_otherwise() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let spec = json!({"schedule": schedule, "concurrencyPolicy": "Replace", "suspend": true});
    let owner = lab.create_behind("a", spec, last - hours(1));
    lab.create_job("old", Some(&owner), None);
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    // There is no quota controller here, so the test does its counting.
    let count = |used: &str, hard: &str| {
        let status =
            json!({"hard": {"count/jobs.batch": hard}, "used": {"count/jobs.batch": used}});
        lab.patch("resourcequotas/none/status", json!({"status": status}))
            .expect_success();
    };
    lab.exhaust_job_quota();
    lab.edit("a", json!({"suspend": false}));
    lab.wait_for_reason("a", "Degraded", "FailedCreate");
    assert!(
        lab.exists("jobs/old"),
        "with a limit of 0, no room can be made"
    );

    count("1", "1");
    until("the old Job to go", || !lab.exists("jobs/old"));
    count("0", "1");
    lab.wait_for_jobs("a", 1);
    lab.wait_for_reason("a", "Degraded", "AsExpected");
}
