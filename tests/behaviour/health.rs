//! A CronJob that is not getting its work done says why. There is no Job controller or kubelet
//! here, so these tests write what those would; `make e2e` has the real ones.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{proxy::Proxy, until};

/// Creates a CronJob that is due now, and returns its Job.
fn start(lab: &Lab, name: &str, spec: Value) -> String {
    let (schedule, last) = hourly();
    lab.create_behind(
        name,
        merged(json!({"schedule": schedule}), spec),
        last - hours(1),
    );
    lab.wait_for_jobs(name, 1).remove(0)
}

/// Gives `job` a pod of the same name, whose container is in this `state`.
fn set_pod(lab: &Lab, job: &str, phase: &str, state: Value) {
    let template = lab.get(&format!("jobs/{job}"))["spec"]["template"].take();
    lab.post(
        "pods",
        &merged(template, json!({"metadata": {"name": job}})),
    );
    let container = json!({"name": "main", "image": "busybox", "imageID": "", "ready": false, "restartCount": 0, "state": state});
    let status = json!({"phase": phase, "containerStatuses": [container]});
    lab.patch(&format!("pods/{job}/status"), json!({"status": status}))
        .expect_success();
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"waiting": {"reason": reason, "message": message}})
}

fn record_event(lab: &Lab, resource: &str, reason: &str, message: &str) {
    let object = lab.get(resource);
    let subject = json!({"kind": object["kind"], "namespace": lab.namespace, "name": name(&object), "uid": object["metadata"]["uid"]});
    let event = json!({"metadata": {"generateName": "event-"}, "involvedObject": subject, "type": "Warning", "reason": reason, "message": message});
    lab.post("events", &event).expect_success();
}

fn set_running(lab: &Lab, job: &str) {
    let status = json!({"status": {"active": 1, "ready": 1}});
    lab.patch(&format!("jobs/{job}/status"), status)
        .expect_success();
}

#[track_caller]
fn expect_trouble(lab: &Lab, name: &str, reason: &str, cause: &str) {
    let degraded = lab.wait_for_reason(name, "Degraded", reason);
    assert!(text(&degraded["message"]).contains(cause), "{degraded}");
    assert_eq!(
        lab.get(&format!("cronjobs/{name}"))["status"]["health"],
        reason
    );
}

#[test]
fn a_stuck_job_shows_its_cause_a_slow_one_stays_quiet_and_a_fix_takes_effect() {
    let lab = Lab::new();
    let _manager = lab.manager_with_shipped_role();
    let suspended = merged(template(), json!({"spec": {"suspend": true}}));
    let queued = start(&lab, "queued", json!({"jobTemplate": suspended}));
    let [slow, secret, volume, account, image, started] =
        ["slow", "secret", "volume", "account", "image", "started"]
            .map(|it| start(&lab, it, json!({})));
    record_event(
        &lab,
        &format!("jobs/{queued}"),
        "FailedCreate",
        "before it was suspended",
    );
    set_pod(&lab, &slow, "Pending", waiting("ContainerCreating", ""));
    set_pod(
        &lab,
        &secret,
        "Pending",
        waiting("CreateContainerConfigError", r#"secret "db" not found"#),
    );
    set_pod(&lab, &volume, "Pending", waiting("ContainerCreating", ""));
    record_event(
        &lab,
        &format!("pods/{volume}"),
        "FailedMount",
        r#"secret "keys" not found"#,
    );
    record_event(
        &lab,
        &format!("jobs/{account}"),
        "FailedCreate",
        r#"serviceaccount "absent" not found"#,
    );
    for job in [&image, &started] {
        set_pod(&lab, job, "Pending", waiting("ErrImagePull", "no such tag"));
    }
    for (name, cause) in [
        ("secret", "db"),
        ("volume", "keys"),
        ("account", "absent"),
        ("image", "no such tag"),
        ("started", "no such tag"),
    ] {
        expect_trouble(&lab, name, "JobStuck", cause);
        assert!(lab.wait_for_events(name, "JobStuck")[0].contains(cause));
    }
    // kubectl may have cached the kinds from before ours was installed.
    lab.kubectl(&["api-resources"], "").expect_success();
    let table = lab.kubectl(&["get", "all"], "").expect_success();
    assert!(
        table.contains("HEALTH") && table.contains("JobStuck"),
        "{table}"
    );

    // The Secret is created, and the container runs.
    set_pod(&lab, &secret, "Running", json!({"running": {}}));
    set_running(&lab, &secret);
    lab.wait_for_reason("secret", "Degraded", "AsExpected");

    // One of two stuck Jobs gets going just before the fix, and only a fresh read can show that.
    set_pod(&lab, &started, "Running", json!({"running": {}}));
    for name in ["image", "started", "slow"] {
        lab.edit(
            name,
            json!({"jobTemplate": container(json!({"image": "right"}))}),
        );
        lab.wait_until_observed(name);
    }
    let fixed = lab.wait_for_status("image", |status| status["health"] == "Healthy");
    let run = &fixed["status"]["recentRuns"][0];
    assert_eq!(
        (text(&run["job"]), text(&run["result"])),
        (&*image, "NeverStarted")
    );
    assert!(text(&run["cause"]).contains("no such tag"));
    assert_eq!(
        [&image, &started, &slow].map(|job| lab.exists(&format!("jobs/{job}"))),
        [false, true, true]
    );
    for name in ["slow", "queued"] {
        assert_eq!(lab.events(name, "JobStuck"), [""; 0]);
    }
}

#[test]
fn under_replace_a_job_that_never_starts_degrades_and_pauses() {
    let lab = Lab::new();
    let _manager = lab.manager_with_shipped_role();
    lab.create(
        "a",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace", "pauseAfterFailures": 2}),
    );
    let mut refused = Vec::new();
    until("a pause", || {
        for job in lab.api.list(&lab.path("jobs")) {
            if !refused.contains(&job["metadata"]["uid"]) {
                let subject = json!({"kind": "Job", "namespace": lab.namespace, "uid": job["metadata"]["uid"]});
                let event = json!({"metadata": {"generateName": "event-"}, "involvedObject": subject, "reason": "FailedCreate", "message": "no account"});
                lab.post("events", &event).expect_success();
                refused.push(job["metadata"]["uid"].clone());
            }
        }
        condition(&lab.get("cronjobs/a"), "Available")["reason"] == "Paused"
    });
    expect_trouble(&lab, "a", "JobStuck", "no account");
}

#[test]
fn a_failure_says_how_outlasts_its_job_and_never_repeats_the_programs_words() {
    let lab = Lab::new();
    let manager = lab.manager_with_shipped_role();
    for (name, code, reason, job_reason, cause) in [
        ("code", 3, "Error", "BackoffLimitExceeded", "exit code 3"),
        (
            "memory",
            137,
            "OOMKilled",
            "BackoffLimitExceeded",
            "OOMKilled",
        ),
        (
            "deadline",
            143,
            "Error",
            "DeadlineExceeded",
            "failed: DeadlineExceeded",
        ),
    ] {
        let job = start(&lab, name, json!({"failedJobsHistoryLimit": 0}));
        set_pod(
            &lab,
            &job,
            "Failed",
            json!({"terminated": {"exitCode": code, "reason": reason, "message": "hunter2"}}),
        );
        let mut failure = ending(false);
        for condition in failure["status"]["conditions"].as_array_mut().unwrap() {
            condition["reason"] = job_reason.into();
        }
        lab.patch(&format!("jobs/{job}/status"), failure)
            .expect_success();
        expect_trouble(&lab, name, "JobFailed", cause);
        until("pruning", || lab.jobs(name).is_empty());
        let run = lab.get(&format!("cronjobs/{name}"))["status"]["recentRuns"][0].take();
        assert_eq!(run["result"], "Failed");
        assert!(cause.contains(text(&run["cause"])) || text(&run["cause"]).contains(cause));
        assert!(lab.wait_for_events(name, "JobFailed")[0].contains(cause));
    }
    let told = [
        lab.get("cronjobs").to_string(),
        lab.get("events").to_string(),
        manager.process.log(),
    ];
    assert!(!told.concat().contains("hunter2"));
}

#[test]
fn a_job_that_never_ends_is_overdue_and_each_miss_is_counted_as_it_happens() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    lab.create(
        "a",
        json!({"schedule": "@every 1s", "succeedWithinSeconds": 2}),
    );
    let job = lab.wait_for_jobs("a", 1).remove(0);
    set_running(&lab, &job);
    expect_trouble(&lab, "a", "Overdue", &format!("Job {job} is still active"));
    lab.wait_for_status("a", |status| {
        status["recentRuns"][0]["slots"].as_i64() >= Some(3)
    });
    assert!(manager.metric("cronwarden_runs_missed_total") >= 3.0);
    assert_eq!(
        (lab.jobs("a").len(), lab.events("a", "Overdue").len()),
        (1, 1)
    );

    lab.edit("a", json!({"suspend": true}));
    lab.wait_for_status("a", |status| {
        status["health"] == "Suspended" && status["successDueTime"].is_null()
    });
}

#[test]
fn a_healthy_run_costs_no_read_of_pods() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let _manager = lab.manager_behind(&proxy, &[]);
    let healthy = start(&lab, "healthy", json!({}));
    set_running(&lab, &healthy);
    // This one is slow, and younger, so the look at it shows that the other's time has passed.
    let slow = start(&lab, "slow", json!({}));
    until("a look at the slow Job", || {
        !proxy.requests(&["GET", "/pods?"]).is_empty()
    });
    let ending_soon = json!({"status": {"active": 0, "ready": 0}});
    lab.patch(&format!("jobs/{healthy}/status"), ending_soon)
        .expect_success();
    lab.let_controller_work();
    lab.finish(&healthy, true);
    lab.wait_for_status("healthy", |status| {
        status["recentRuns"][0]["result"] == "Succeeded"
    });
    let reads = proxy.requests(&["GET", "/jobs/"]);
    assert!(
        reads.iter().all(|line| !line.contains(&healthy)) && reads[0].contains(&slow),
        "{reads:?}"
    );
}

#[test]
fn an_unreadable_status_is_told_and_an_odd_job_ends_no_watch() {
    let lab = Lab::new();
    let owner = lab.create("a", json!({}));
    // The API server takes this time, which is past the last that we can hold.
    let odd = "9999-12-31T23:59:59Z";
    lab.patch(
        "cronjobs/a/status",
        json!({"status": {"lastScheduleTime": odd}}),
    )
    .expect_success();
    lab.create_job("odd", Some(&owner), None);
    lab.patch("jobs/odd/status", json!({"status": {"startTime": odd}}))
        .expect_success();
    let _manager = lab.manager(&[]);
    assert!(lab.wait_for_events("a", "StatusUnreadable")[0].contains("status.lastScheduleTime"));
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
}
