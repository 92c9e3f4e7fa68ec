//! The subcommands, as whole processes.

use crate::{
    objects::{self, JOBS},
    peers::{self, CRONWARDEN},
    table::{Table, median, seconds},
};
use serde_json::{Value, json};
use std::process::Command;
use testbed::{Api, ControlPlane, Scratch, read, until};

const CORE: &str = "/api/v1/namespaces/default";

fn time(scratch: &Scratch, arguments: &[&str]) -> f64 {
    let once = |_| {
        seconds(|| {
            assert!(
                testbed::run(
                    Command::new(CRONWARDEN)
                        .args(arguments)
                        .current_dir(scratch.path("")),
                    ""
                )
                .stdout
                .len()
                    > 20
            )
        })
    };
    median((0..3).map(once))
}

pub fn run(table: &mut Table) {
    let (scratch, sample) = (Scratch::default(), read("config/samples/cronjob.yaml"));
    let manifest = |n: usize| {
        let schedule = [
            format!("{} {} * * *", n % 60, n % 24),
            format!("*/{} * * * *", [1, 5, 15][n % 3]),
            format!("{} * * * 1-5", n % 60),
        ];
        sample
            .replace("* * * * *", &schedule[n % 7 % 3])
            .replacen("hello", &format!("c{n}"), 1)
            + "---\n"
    };
    let manifests = |count| (0..count).map(manifest).collect::<String>();
    (0..10_000).for_each(|n| drop(scratch.write(&format!("folder/{n}.yaml"), manifest(n))));
    scratch.write("10k.yaml", manifests(10_000));
    scratch.write("100k.yaml", manifests(100_000));
    scratch.write(
        "faulty.yaml",
        manifests(10_000).replace("OnFailure", "Always"),
    );
    scratch.write(
        "built-in.yaml",
        manifests(10_000).replace("batch.tutorial.kubebuilder.io/v1", "batch/v1"),
    );
    scratch.write(
        "large.yaml",
        (read("tests/fixtures/reviews/large-cronjob.yaml") + "---\n").repeat(1000),
    );
    scratch.write("dense.yaml", (sample.clone() + "---\n").repeat(10_000));
    let month_end = sample.replace("\"* * * * *\"", "0 18 LW * *\n  calendars: [days]") + "---\n";
    assert!(month_end.contains("LW"));
    let days = crate::calendars::calendar("days", 500).to_string();
    scratch.write("month-end.yaml", month_end.clone() + &days);
    scratch.write("month-ends.yaml", month_end.repeat(10_000) + &days);
    for (measure, count) in [
        ("5 runs", "--count=5"),
        ("every run until 2100", "--count=100000"),
    ] {
        let took = time(&scratch, &["explain", "-f", "month-end.yaml", count]);
        table.add(
            &format!("explain -f, LW with 500 holidays, {measure}"),
            "ms",
            took * 1e3,
        );
    }
    table.add(
        "explain",
        "ms",
        time(
            &scratch,
            &["explain", "--time-zone=Europe/Berlin", "30 2 * * *"],
        ) * 1e3,
    );
    table.add(
        "check, one manifest",
        "ms",
        time(&scratch, &["check", "folder/0.yaml"]) * 1e3,
    );
    for (measure, arguments) in [
        ("check, 10,000 manifests in one file", ["check", "10k.yaml"]),
        (
            "check, 100,000 manifests in one file",
            ["check", "100k.yaml"],
        ),
        ("check, 10,000 files", ["check", "folder"]),
        (
            "check, 10,000 manifests with a fault each",
            ["check", "faulty.yaml"],
        ),
        ("check, 1,000 manifests of 10 KB", ["check", "large.yaml"]),
        (
            "timeline, 10,000 with LW and 500 holidays",
            ["timeline", "month-ends.yaml"],
        ),
        ("import, 10,000 manifests", ["import", "built-in.yaml"]),
        (
            "timeline, 10,000 manifests, reading included",
            ["timeline", "10k.yaml"],
        ),
        (
            "timeline, 10,000 that run every minute",
            ["timeline", "dense.yaml"],
        ),
    ] {
        table.add(measure, "s", time(&scratch, &arguments));
    }
    with_a_cluster(table, &scratch);
}

fn with_a_cluster(table: &mut Table, scratch: &Scratch) {
    let (plane, base) = (ControlPlane::start(), objects::small());
    let (_manager, watch) = (peers::cronwarden(&plane, &[]), plane.api.watch(JOBS));
    let kubeconfig = format!("--kubeconfig={}", plane.kubeconfig.display());
    let mut spec: Value = objects::every_feature();
    json_patch::merge(
        &mut spec,
        &json!({"concurrencyPolicy": "Allow", "suspend": true}),
    );
    objects::create_fleet(&plane.api, &base, 1, &spec);
    let path = objects::collection(&base) + "/c0";
    let wait_for_jobs = |count| until("Jobs", || watch.seen("ADDED").len() >= count);

    let trigger = seconds(|| {
        testbed::run(
            Command::new(CRONWARDEN).args([
                "trigger",
                "c0",
                &kubeconfig,
                "--env=DAY=1",
                "--",
                "--full",
            ]),
            "",
        )
        .expect_success();
        wait_for_jobs(1);
    });
    table.add(
        "trigger with arguments, until its Job exists",
        "ms",
        trigger * 1e3,
    );
    let mut backfill = Command::new(CRONWARDEN);
    backfill.args([
        "backfill",
        "c0",
        "--from=2025-01-01T00:00:00Z",
        "--to=2025-01-01T01:39:00Z",
        "--parallel=100",
        &kubeconfig,
    ]);
    let backfill = seconds(|| {
        let _waiting = testbed::Process::spawn(&mut backfill, &scratch.path("backfill.log"));
        wait_for_jobs(101);
    });
    table.add("backfill, until 100 Jobs exist", "s", backfill);
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24);
    plane.set_creation_time(&path, &format!("{long_ago:.0}"));
    plane
        .api
        .patch(
            &format!("{path}/status"),
            &json!({"status": {"lastScheduleTime": long_ago}}),
        )
        .expect_success();
    let catch_up = seconds(|| {
        plane
            .api
            .patch(&path, &json!({"spec": {"suspend": false}}))
            .expect_success();
        wait_for_jobs(1101);
    });
    table.add("Catching up 1,000 slots of one CronJob", "s", catch_up);
}

/// `status` has the most to do for built-in CronJobs, which it judges from their Jobs and pods.
pub fn status(table: &mut Table) {
    let (plane, scratch) = (ControlPlane::start(), Scratch::default());
    let account = json!({"metadata": {"name": "default"}});
    plane
        .api
        .post(&format!("{CORE}/serviceaccounts"), &account)
        .expect_success();
    objects::in_parallel(2000, 8, |n| create_built_in(&plane.api, n));
    let kubeconfig = format!("--kubeconfig={}", plane.kubeconfig.display());
    let arguments = ["status", "-A", &kubeconfig];
    until("every verdict", || {
        let outcome = testbed::run(Command::new(CRONWARDEN).args(arguments), "");
        outcome.stdout.ends_with("200 degraded, 1800 healthy.\n")
    });
    table.add(
        "status, 2,000 built-in CronJobs with a Job and a pod each, 300 failed, stuck or slow",
        "s",
        time(&scratch, &arguments),
    );
}

/// Of every 20, one has failed, one is stuck and one is slow to start.
fn create_built_in(api: &Api, n: usize) {
    let create = |path: &str, object: &Value| api.post(path, object).expect_success();
    let set_status = |path: &str, object: &Value, status: Value| {
        let name = object["metadata"]["name"].as_str().expect("a name");
        api.patch(&format!("{path}/{name}/status"), &json!({"status": status}))
            .expect_success();
    };
    let daily = json!({"schedule": "0 2 * * *"});
    let mut cronjob = objects::variant(&objects::small(), &format!("c{n}"), &daily);
    cronjob["apiVersion"] = "batch/v1".into();
    let cronjob = create(&objects::collection(&cronjob), &cronjob);
    let now = jiff::Timestamp::now();
    let job = create(JOBS, &objects::job(&cronjob, now.as_second() / 60));

    let exited = |code| json!({"terminated": {"exitCode": code}});
    let waiting = |reason| json!({"waiting": {"reason": reason}});
    let (phase, state, conditions) = match n % 20 {
        0 => ("Failed", exited(1), &["FailureTarget", "Failed"][..]),
        1 => ("Pending", waiting("ErrImagePull"), &[][..]),
        2 => ("Pending", waiting("ContainerCreating"), &[][..]),
        _ => (
            "Succeeded",
            exited(0),
            &["SuccessCriteriaMet", "Complete"][..],
        ),
    };
    let conditions = conditions.iter();
    let conditions: Value = conditions
        .map(|it| json!({"type": it, "status": "True"}))
        .collect();
    let completed = (phase == "Succeeded").then_some(now);
    let status = json!({"startTime": now, "completionTime": completed, "conditions": conditions});
    set_status(JOBS, &job, status);

    let (name, uid) = (&job["metadata"]["name"], &job["metadata"]["uid"]);
    let mut pod = job["spec"]["template"].clone();
    pod["metadata"]["name"] = name.clone();
    pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid, "controller": true}]);
    let pods = format!("{CORE}/pods");
    let pod = create(&pods, &pod);
    let container = json!({"name": pod["spec"]["containers"][0]["name"], "state": state});
    set_status(
        &pods,
        &pod,
        json!({"phase": phase, "containerStatuses": [container]}),
    );
    let subject =
        json!({"kind": "Pod", "namespace": "default", "name": name, "uid": pod["metadata"]["uid"]});
    let event = json!({"metadata": {"name": name}, "involvedObject": subject, "reason": "Pulling"});
    create(&format!("{CORE}/events"), &event);
}
