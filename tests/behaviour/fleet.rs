//! What many CronJobs cost the API server, and how they are split over installs.

use crate::lab::*;
use serde_json::json;
use testbed::{proxy::Proxy, until};

#[test]
fn a_run_costs_two_status_writes_and_idling_or_restarting_none() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let manager = lab.manager_behind(&proxy, &[]);
    let writes = || proxy.requests(&["PATCH", "/cronjobs/a/"]).len();
    let (schedule, last) = hourly();
    lab.create_behind(
        "a",
        json!({"schedule": schedule, "suspend": true}),
        last - hours(1),
    );
    lab.wait_until_observed("a");
    lab.let_controller_work();
    let before = writes();
    lab.edit("a", json!({"suspend": false}));
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    lab.finish(&lab.jobs("a")[0], true);
    lab.wait_for_status("a", |status| status["activeCount"] == 0);
    manager.stop();
    let _manager = lab.manager_behind(&proxy, &[]);
    lab.let_controller_work();
    assert_eq!(writes() - before, 2);
}

#[test]
fn in_a_burst_every_job_is_created_before_anything_is_recorded() {
    let lab = Lab::new();
    let (schedule, last) = hourly();
    for n in 0..100 {
        lab.create_behind(
            &format!("c{n}"),
            json!({"schedule": schedule}),
            last - hours(1),
        );
    }
    let proxy = Proxy::start(&lab.api);
    let _manager = lab.manager_behind(&proxy, &[]);
    until("every status", || proxy.requests(&["PATCH"]).len() >= 100);
    let writes: Vec<_> = proxy.requests(&["fieldManager"]);
    assert!(
        writes[..100].iter().all(|line| line.contains("/jobs")),
        "{writes:#?}"
    );
}

#[test]
fn installs_that_split_a_fleet_keep_to_their_part_and_their_own_lease() {
    let lab = Lab::new();
    let managers = ["shard=a", "shard=b"]
        .map(|selector| lab.manager(&["--leader-elect", "--watch-selector", selector]));
    let elsewhere = Lab::new();
    for (lab, shard) in [(&lab, "c"), (&elsewhere, "a"), (&lab, "a"), (&lab, "b")] {
        lab.post(
            "cronjobs",
            &merged(
                cronjob(shard, json!({"schedule": "@every 1s"})),
                json!({"metadata": {"labels": {"shard": shard}}}),
            ),
        )
        .expect_success();
    }
    for (manager, shard) in managers.iter().zip(["a", "b"]) {
        lab.wait_for_events(shard, "RunHeld");
        assert_eq!(manager.metric("cronwarden_runs_started_total"), 1.0);
    }
    assert_eq!(
        (
            lab.api.list(&lab.path("leases")).len(),
            lab.jobs("c").len(),
            elsewhere.jobs("a").len()
        ),
        (2, 0, 0)
    );
}
