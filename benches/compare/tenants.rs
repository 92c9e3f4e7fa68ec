//! One namespace does its worst, and a neighbour that runs every second is timed.

use crate::{
    burst::start_delays,
    objects, peers,
    table::{Table, quantile, seconds},
};
use serde_json::{Value, json};
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};
use testbed::{ControlPlane, Manager, policy, webhooks};

const NOISY: &str = "noisy";
const LONGEST_LOAD: Duration = Duration::from_secs(90);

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
    hanging_applies(table);
    costly_schedules(table);
    active_jobs(table);
    podless_jobs(table);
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

/// A manager that the API server calls for the objects of `namespaces`.
fn admitting(plane: &ControlPlane, namespaces: &[&str]) -> Manager {
    let manager = peers::cronwarden(plane, &["--leader-elect"]);
    for namespace in namespaces {
        let registration = webhooks::Registration {
            name: namespace,
            port: manager.port("webhooks"),
            ca: Some(&manager.ca()),
            namespace: Some(namespace),
        };
        registration.create(&plane.api, webhooks::shipped());
        webhooks::wait_until_active(&plane.api, namespace);
    }
    manager
}

/// Has `clients` threads apply `spec` again and again, in dry runs, while `measure` runs.
fn while_applying(plane: &ControlPlane, clients: usize, spec: &Value, measure: impl FnOnce()) {
    let done = AtomicBool::new(false);
    let (collection, object) = noisy_cronjob(1000, spec);
    let path = format!("{collection}?dryRun=All");
    std::thread::scope(|scope| {
        for _ in 0..clients {
            scope.spawn(|| {
                let began = Instant::now();
                while !done.load(Relaxed) && began.elapsed() < LONGEST_LOAD {
                    plane.api.post(&path, &object);
                }
            });
        }
        measure();
        done.store(true, Relaxed);
    });
}

fn hanging_applies(table: &mut Table) {
    const LOAD: &str = "300 applies hanging in dry runs";
    let plane = plane();
    let manager = admitting(&plane, &[NOISY, "default"]);
    policy::install(&plane.api, NOISY, |_| allow_after(15_000));
    let bad = with_container(&json!({"terminationMessagePolicy": "Sometimes"}));
    let bad = objects::variant(&objects::small(), "bad", &bad);
    while_applying(&plane, 300, &json!({}), || {
        report(table, LOAD, &plane, &manager);
        let denial =
            |_| seconds(|| plane.api.post(&objects::collection(&bad), &bad).invalid()) * 1e3;
        let worst = quantile((0..20).map(denial).collect(), 1.0);
        table.add(
            &format!("{LOAD}: a neighbour's slowest denial of 20"),
            "ms",
            worst,
        );
    });
}

fn costly_schedules(table: &mut Table) {
    let plane = plane();
    let (collection, object) = noisy_cronjob(0, &objects::sparse());
    let owner = plane.api.post(&collection, &object).expect_success();
    let in_2057 = objects::job(&owner, 2_750_000_000);
    plane.api.post(&noisy_jobs(), &in_2057).expect_success();
    let manager = admitting(&plane, &[NOISY]);
    let mut spec = objects::fruitless();
    spec["jobTemplate"] = Value::Null;
    while_applying(&plane, 64, &spec, || {
        let load = "64 clients applying the costliest schedule, and a Job for 2057";
        report(table, load, &plane, &manager);
    });
}

fn noisy_jobs() -> String {
    objects::JOBS.replace("default", NOISY)
}

/// Gives each of `cronjobs` CronJobs `each` Jobs, which never get a pod.
fn create_with_jobs(plane: &ControlPlane, cronjobs: usize, each: usize) {
    let spec = json!({"schedule": "@yearly", "concurrencyPolicy": "Allow"});
    let now = jiff::Timestamp::now().as_second();
    objects::in_parallel(cronjobs, 8, |n| {
        let (collection, object) = noisy_cronjob(n, &spec);
        let owner = plane.api.post(&collection, &object).expect_success();
        for slot in (0..now).rev().take(each) {
            let job = objects::job(&owner, slot);
            plane.api.post(&noisy_jobs(), &job).expect_success();
        }
    });
}

fn active_jobs(table: &mut Table) {
    let plane = plane();
    create_with_jobs(&plane, 1, 7200);
    let manager = peers::cronwarden(&plane, &["--leader-elect"]);
    report(table, "7,200 active Jobs", &plane, &manager);
    let path = format!("{}/c0", noisy_cronjob(0, &json!({})).0);
    assert_eq!(plane.api.get(&path).json()["status"]["activeCount"], 7200);
}

fn podless_jobs(table: &mut Table) {
    const LOAD: &str = "2,000 CronJobs with 6,000 Jobs that get no pod";
    let plane = plane();
    create_with_jobs(&plane, 2000, 3);
    let manager = peers::cronwarden(&plane, &["--leader-elect"]);
    report(table, LOAD, &plane, &manager);
    peers::wait_until_quiet(&manager.process);
    let before = peers::cpu_seconds(&plane.api_server);
    let took = seconds(|| std::thread::sleep(Duration::from_secs(30)));
    let busy = (peers::cpu_seconds(&plane.api_server) - before) / took;
    table.add(
        &format!("{LOAD}: the API server, once settled"),
        "cores",
        busy,
    );
}

fn large_applies(table: &mut Table) {
    let plane = plane();
    let manager = admitting(&plane, &[NOISY]);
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
