//! Holds on a CronJob and on a namespace, and `maxActiveJobs`.

use crate::lab::*;
use serde_json::json;
use testbed::{
    proxy::{Fault, Proxy},
    run,
};

const HOLD_UNTIL: &str = "batch.tutorial.kubebuilder.io/hold-until";

#[test]
fn a_hold_on_a_namespace_outlasts_a_restart_touches_no_spec_and_lets_manual_runs_through() {
    let lab = Lab::new();
    let manager = lab.manager_with_cluster_role();
    let command = |arguments: &[&str]| run(&mut lab.subcommand(arguments), "").expect_success();
    lab.create(
        "a",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"}),
    );
    lab.create("off", json!({"suspend": true}));
    lab.wait_for_jobs("a", 1);
    assert!(command(&["hold", "--for=2h"]).starts_with("Held namespace"));
    let held = lab.get("cronjobs/a");
    assert_eq!(
        (
            text(&held["status"]["health"]),
            &held["metadata"]["generation"]
        ),
        ("Held", &json!(1))
    );
    let board = command(&["status"]);
    assert!(
        board.contains("1 suspended, 1 held") && board.contains("held until"),
        "{board}"
    );

    let before = lab.jobs("a");
    manager.stop();
    let _manager = lab.manager(&[]);
    command(&["trigger", "a"]);
    lab.wait_for_status("a", |status| status["manualJobs"].is_array());
    assert_eq!(lab.api.list(&lab.path("jobs")).len(), before.len() + 1);

    // The CronJob's own hold is the one that is left, and it ends by itself.
    command(&["hold", "a", "--for=3s"]);
    let end = time(&lab.get("cronjobs/a")["metadata"]["annotations"][HOLD_UNTIL]).unwrap();
    command(&["release"]);
    lab.wait_for_status("a", |status| time(&status["lastScheduleTime"]) >= Some(end));
    let started_in_hold = |job: &&String| {
        !before.contains(job)
            && job
                .rsplit('-')
                .next()
                .unwrap()
                .parse()
                .is_ok_and(|it: i64| it < end.as_second())
    };
    assert_eq!(lab.jobs("a").iter().find(started_in_hold), None);
    assert!(lab.get("cronjobs/a")["status"]["lastMissedTime"].is_null());
    assert_eq!(lab.get("cronjobs/off")["status"]["health"], "Suspended");
}

#[test]
fn a_hold_on_a_namespace_does_not_wait_for_the_slowest_status() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let _manager = lab.manager_behind(&proxy, &[]);
    for name in ["a", "b"] {
        lab.create(name, json!({}));
        lab.wait_until_observed(name);
    }
    proxy.spoil(&["cronjobs/a/status"], Fault::Hang);
    run(&mut lab.subcommand(&["hold", "--for=1h"]), "").expect_success();
    assert_eq!(lab.get("cronjobs/b")["status"]["health"], "Held");
}

#[test]
fn an_unreadable_time_is_refused_on_a_cronjob_and_reported_on_a_namespace() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager_with_cluster_role());
    lab.create("a", json!({}));
    let patch = json!({"metadata": {"annotations": {HOLD_UNTIL: "tomorrow"}}});
    assert!(
        lab.patch("cronjobs/a", patch.clone())
            .invalid()
            .contains("RFC 3339")
    );
    lab.api
        .patch(&format!("/api/v1/namespaces/{}", lab.namespace), &patch)
        .expect_success();
    assert!(lab.wait_for_events("a", "HoldUnreadable")[0].contains("holds nothing"));
    for (arguments, code) in [
        (&["hold"][..], 2),
        (&["hold", "--until=2020-01-01T00:00:00Z"], 1),
        (&["hold", "absent", "--for=1h"], 1),
    ] {
        assert_eq!(run(&mut lab.subcommand(arguments), "").code, Some(code));
    }
}

#[test]
fn a_hold_that_the_controller_may_not_see_is_an_error() {
    let lab = Lab::new();
    let blind = lab.manager_with_shipped_role();
    lab.create("a", json!({}));
    lab.wait_until_observed("a");
    let outcome = run(&mut lab.subcommand(&["hold", "--for=1h"]), "");
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("does not show it"),
        "{outcome:?}"
    );

    // One that a replica with the right has recorded is kept to all the same.
    drop(blind);
    let seeing = lab.manager(&[]);
    lab.edit("a", json!({"suspend": true}));
    lab.wait_for_status("a", |status| {
        status["health"] == "Suspended" && status["heldUntil"].is_string()
    });
    drop(seeing);
    let account = lab.plane.as_service_account(&lab.namespace, "default");
    let mut command = lab.command(&[]);
    command.env(
        "KUBECONFIG",
        lab.plane.kubeconfig_for(&account.url, &account.token),
    );
    let _blind = testbed::Manager::start(command);
    lab.edit("a", json!({"schedule": "@every 1s", "suspend": false}));
    assert_eq!(lab.wait_until_observed("a")["status"]["health"], "Held");
}

#[test]
fn max_active_jobs_is_kept_through_a_crash() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    lab.create(
        "a",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow", "maxActiveJobs": 2}),
    );
    let jobs = lab.wait_for_jobs("a", 2);
    drop(manager);
    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    assert_eq!(lab.jobs("a"), jobs);
    assert!(lab.wait_for_events("a", "RunHeld")[0].contains("maxActiveJobs"));
    lab.finish(&jobs[0], true);
    lab.wait_for_jobs("a", 3);
    lab.let_controller_work();
    assert_eq!(lab.jobs("a").len(), 3);
}
