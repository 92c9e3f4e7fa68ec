//! One namespace does its worst, and a neighbour that runs every second is timed.

use crate::{
    burst::start_delays,
    objects, peers,
    table::{Table, quantile},
};
use serde_json::{Value, json};
use std::time::Duration;
use testbed::{ControlPlane, Manager, policy, webhooks};

const NOISY: &str = "noisy";

fn plane() -> ControlPlane {
    let plane = ControlPlane::start();
    plane.create_namespace(NOISY);
    plane
        .kubectl(&["-n", NOISY, "create", "serviceaccount", "default"], "")
        .expect_success();
    plane
}

fn noisy_cronjob(n: usize, spec: &Value) -> (String, Value) {
    let mut object = objects::variant(&objects::small(), &format!("c{n}"), spec);
    object["metadata"]["namespace"] = NOISY.into();
    (
        objects::collection(&object).replace("default", NOISY),
        object,
    )
}

fn create(plane: &ControlPlane, count: usize, spec: &Value) {
    objects::in_parallel(count, 4, |n| {
        let (collection, object) = noisy_cronjob(n, spec);
        plane.api.post(&collection, &object).expect_success();
    });
}

fn with_container(fields: &Value) -> Value {
    let mut container = json!({"name": "main", "image": "busybox"});
    json_patch::merge(&mut container, fields);
    json!({"jobTemplate": {"spec": {"template": {"spec": {"containers": [container]}}}}})
}

fn report(table: &mut Table, load: &str, plane: &ControlPlane, manager: &Manager) {
    let delays = start_delays(plane, "neighbour");
    table.add(
        &format!("{load}: a neighbour's worst start of 20"),
        "ms",
        quantile(delays, 1.0),
    );
    table.add(
        &format!("{load}: peak memory"),
        "MiB",
        peers::peak_mebibytes(&manager.process),
    );
}

pub fn run(table: &mut Table) {
    let every_second = json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"});
    let webhooks: [(&str, usize, policy::Decide); 2] = [
        ("200 CronJobs behind a dead webhook", 200, |_| {
            allow_after(15_000)
        }),
        ("64 every second behind a webhook of 1.5 s", 64, |_| {
            allow_after(1500)
        }),
    ];
    for (load, count, decide) in webhooks {
        let plane = plane();
        policy::install(&plane.api, NOISY, decide);
        create(&plane, count, &every_second);
        report(
            table,
            load,
            &plane,
            &peers::cronwarden(&plane, &["--leader-elect"]),
        );
    }
    backlog(table, &every_second);
    large_templates(table);
    large_applies(table);
}

fn allow_after(milliseconds: u64) -> Value {
    std::thread::sleep(Duration::from_millis(milliseconds));
    json!({"allowed": true})
}

fn backlog(table: &mut Table, every_second: &Value) {
    let plane = plane();
    let mut spec = json!({"missedRunPolicy": "All", "maxCatchUpRuns": 1000});
    json_patch::merge(&mut spec, every_second);
    create(&plane, 64, &spec);
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(1000);
    for n in 0..64 {
        let path = format!("{}/c{n}", noisy_cronjob(n, &spec).0);
        plane.set_creation_time(&path, &format!("{long_ago:.0}"));
    }
    let manager = peers::cronwarden(&plane, &["--leader-elect"]);
    report(
        table,
        "64 CronJobs each 1,000 slots behind",
        &plane,
        &manager,
    );
}

fn large_templates(table: &mut Table) {
    let plane = plane();
    let mut spec = with_container(&json!({"args": ["x".repeat(1_400_000)]}));
    spec["schedule"] = "@every 1s".into();
    create(&plane, 100, &spec);
    let manager = peers::cronwarden(&plane, &["--leader-elect"]);
    report(
        table,
        "100 CronJobs of 1.4 MB, all due at a restart",
        &plane,
        &manager,
    );
}

fn large_applies(table: &mut Table) {
    let plane = plane();
    let manager = peers::cronwarden(&plane, &[]);
    let registration = webhooks::Registration {
        name: NOISY,
        port: manager.port("webhooks"),
        ca: Some(&manager.ca()),
        namespace: Some(NOISY),
    };
    registration.create(&plane.api, webhooks::shipped());
    webhooks::wait_until_active(&plane.api, NOISY);
    let env: Vec<_> = (0..50_000)
        .map(|n| json!({"name": format!("E{n}")}))
        .collect();
    let spec = with_container(&json!({"env": env}));
    // The API server may itself give up on these, so the answers do not count.
    objects::in_parallel(8, 8, |n| {
        let (collection, object) = noisy_cronjob(n, &spec);
        plane.api.post(&format!("{collection}?dryRun=All"), &object);
    });
    let checks = manager.metric("cronwarden_dry_runs_total");
    assert!(checks > 1.0, "no large apply reached its check");
    table.add(
        "8 applies with 50,000 variables each: peak memory",
        "MiB",
        peers::peak_mebibytes(&manager.process),
    );
}
