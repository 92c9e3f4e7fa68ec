//! What the command line says of runs, to someone who may only view them.

use crate::lab::*;
use jiff::Timestamp;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{
    ControlPlane, Outcome, Process, Scratch, documents, eventually, kubelet, read, run, until,
};

/// A user with rights in the lab's namespace alone.
struct User<'a> {
    lab: &'a Lab<'a>,
    kubeconfig: std::path::PathBuf,
}

impl<'a> User<'a> {
    /// Has the rules of `view`, less those on the `denied` resources, written as `group/plural`.
    fn viewer(lab: &'a Lab<'a>, denied: &[&str]) -> Self {
        // No controller aggregates roles here, so this does.
        let rbac = "/apis/rbac.authorization.k8s.io/v1";
        let built_in = format!("{rbac}/clusterroles/system:aggregate-to-view");
        let ours = documents(&read("config/rbac/cronjob_roles.yaml")).remove(0);
        let mut rules = Vec::new();
        for role in [lab.api.get(&built_in).expect_success(), ours] {
            for mut rule in role["rules"].as_array().unwrap().clone() {
                let group = text(&rule["apiGroups"][0]).to_owned();
                let resources = rule["resources"].as_array_mut().unwrap();
                resources.retain(|it| !denied.contains(&&*format!("{group}/{}", text(it))));
                if !resources.is_empty() {
                    rules.push(rule);
                }
            }
        }
        let name = format!("viewer-{:08x}", fastrand::u32(..));
        let role = json!({"metadata": {"name": name}, "rules": rules});
        let binding = json!({
            "metadata": {"name": name},
            "roleRef": {"kind": "Role", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": lab.namespace}],
        });
        for (plural, object) in [("roles", role), ("rolebindings", binding)] {
            let path = format!("{rbac}/namespaces/{}/{plural}", lab.namespace);
            lab.api.post(&path, &object).expect_success();
        }
        lab.post("serviceaccounts", &json!({"metadata": {"name": name}}))
            .expect_success();
        let account = lab.plane.as_service_account(&lab.namespace, &name);
        until("the role", || {
            account.get(&lab.path("configmaps")).is_success()
        });
        let kubeconfig = lab.plane.kubeconfig_for(&account.url, &account.token);
        Self { lab, kubeconfig }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = cronwarden(arguments);
        command
            .args(["-n", &self.lab.namespace])
            .env("KUBECONFIG", &self.kubeconfig)
            .env_remove("COLUMNS");
        command
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        run(&mut self.command(arguments), "")
    }

    fn reports(&self) -> Vec<Value> {
        let outcome = self.run(&["status", "-o", "json"]);
        let result: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        result["cronJobs"].as_array().unwrap().clone()
    }

    /// `NAME=HEALTH` for each CronJob, in the order shown.
    fn healths(&self) -> String {
        let pair = |it: &Value| format!("{}={}", text(&it["name"]), text(&it["health"]));
        let pairs: Vec<String> = self.reports().iter().map(pair).collect();
        pairs.join(" ")
    }
}

fn built_ins(lab: &Lab) -> String {
    format!("/apis/batch/v1/namespaces/{}/cronjobs", lab.namespace)
}

fn create_built_in(lab: &Lab, name: &str, spec: Value) -> Value {
    let object = merged(cronjob(name, spec), json!({"apiVersion": "batch/v1"}));
    lab.api.post(&built_ins(lab), &object).expect_success()
}

/// Creates a built-in CronJob with one active Job, and returns that Job's name.
fn start_built_in(lab: &Lab, name: &str) -> String {
    let owner = create_built_in(lab, name, json!({}));
    let job = format!("{name}-{}", Timestamp::now().as_second() / 60);
    lab.create_job(&job, Some(&owner), None);
    job
}

/// Gives `job` a pod, as the Job controller and a kubelet would.
fn add_pod(lab: &Lab, job: &str, pod: &str, phase: &str, states: &[(&str, Value)]) {
    lab.post("serviceaccounts", &json!({"metadata": {"name": "default"}}));
    let mut job = lab.get(&format!("jobs/{job}"));
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": name(&job), "uid": job["metadata"]["uid"], "controller": true});
    let mut containers = Vec::new();
    let mut statuses = Vec::new();
    for (name, state) in states {
        containers.push(json!({"name": name, "image": "busybox"}));
        statuses.push(json!({"name": name, "image": "busybox", "imageID": "", "ready": false, "restartCount": 0, "state": state}));
    }
    let own = json!({"metadata": {"name": pod, "ownerReferences": [owner]}, "spec": {"containers": containers, "nodeName": lab.namespace}});
    lab.post("pods", &merged(job["spec"]["template"].take(), own))
        .expect_success();
    let status = json!({"status": {"phase": phase, "containerStatuses": statuses}});
    lab.patch(&format!("pods/{pod}/status"), status)
        .expect_success();
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"waiting": {"reason": reason, "message": message}})
}

fn exited(code: i32, reason: &str) -> Value {
    json!({"terminated": {"exitCode": code, "reason": reason, "message": "the password"}})
}

fn record_refusal(lab: &Lab, object: &Value, message: &str) {
    let subject = json!({"kind": object["kind"], "namespace": lab.namespace, "name": name(object), "uid": object["metadata"]["uid"]});
    let event = json!({"metadata": {"generateName": "event-"}, "involvedObject": subject, "type": "Warning", "reason": "FailedCreate", "message": message});
    lab.post("events", &event).expect_success();
}

#[test]
fn status_judges_both_kinds_worst_first_and_says_what_it_could_not_see() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let [secret, account, slow, oom, fine] =
        ["secret", "account", "slow", "oom", "fine"].map(|name| start_built_in(&lab, name));
    let hostile = format!(
        "secret \"db\" not found\u{1b}[2J\r\n{}",
        "and so on ".repeat(20)
    );
    let state = waiting("CreateContainerConfigError", &hostile);
    add_pod(&lab, &secret, "secret", "Pending", &[("main", state)]);
    let state = waiting("ContainerCreating", "");
    add_pod(&lab, &slow, "slow", "Pending", &[("main", state)]);
    let state = exited(137, "OOMKilled");
    add_pod(&lab, &oom, "oom", "Failed", &[("main", state)]);
    let account = lab.get(&format!("jobs/{account}"));
    record_refusal(&lab, &account, "serviceaccount \"absent\" not found");
    let refused = create_built_in(&lab, "quota", json!({"schedule": "@every 1s"}));
    record_refusal(&lab, &refused, "Error creating job: exceeded quota");
    lab.finish(&oom, false);
    lab.finish(&fine, true);
    create_built_in(&lab, "resting", json!({"suspend": true}));
    lab.create("ours", json!({}));
    lab.create("invalid", json!({"schedule": "\u{1b}[31m"}));

    let viewer = User::viewer(&lab, &[]);
    let expected = "invalid=InvalidSpec quota=FailedCreate account=JobStuck secret=JobStuck oom=JobFailed \
                    resting=Suspended fine=Healthy ours=Healthy slow=Healthy";
    until("every verdict", || viewer.healths() == expected);
    let table = run(viewer.command(&["status"]).env("COLUMNS", "80"), "");
    assert_eq!((table.code, &*table.stderr), (Some(1), ""));
    assert!(table.stdout.lines().all(|line| line.chars().count() <= 80));
    assert!(
        table
            .stdout
            .ends_with("5 degraded, 1 suspended, 3 healthy.\n")
    );
    for (name, cause) in [
        ("secret", "secret \"db\" not found"),
        ("account", "serviceaccount \"absent\" not found"),
        ("oom", "exit code 137 (OOMKilled)"),
        ("quota", "exceeded quota"),
        ("invalid", "spec.schedule"),
    ] {
        let page = viewer.run(&["status", name]).stdout;
        assert!(page.contains(cause) && !page.contains("password"), "{page}");
        assert!(!page.contains(|c: char| c.is_control() && c != '\n'));
    }
    let page = viewer.run(&["status", "fine"]).expect_success();
    assert!(page.contains("Succeeded") && page.contains(&fine), "{page}");
    let absent = viewer.run(&["status", "absent"]).failed();
    assert!(absent.contains("found no CronJob \"absent\""), "{absent}");
    let everywhere = viewer.run(&["status", "-A"]).failed();
    assert!(everywhere.contains("forbidden"), "{everywhere}");
    let everywhere = run(&mut lab.subcommand(&["status", "-A"]), "").stdout;
    assert!(everywhere.contains(&format!("{}/secret ", lab.namespace)));

    let ours = "batch.tutorial.kubebuilder.io/cronjobs";
    for (denied, unseen, shown) in [
        (ours, "Cronwarden's CronJobs", "secret=JobStuck"),
        ("batch/cronjobs", "built-in CronJobs", "ours=Healthy"),
        ("batch/jobs", "Jobs", "quota=FailedCreate"),
        ("/pods", "pods", "oom=JobFailed account=Unknown"),
        ("/events", "Events", "secret=JobStuck"),
    ] {
        let user = User::viewer(&lab, &[denied]);
        let warning = user.run(&["status"]).stderr;
        assert!(warning.starts_with(&format!("warning: cannot see {unseen}: ")));
        assert_eq!(warning.lines().count(), 1, "{warning}");
        assert!(user.healths().contains(shown), "{}", user.healths());
    }
}

#[test]
fn status_does_not_take_the_word_of_an_absent_controller() {
    let lab = Lab::new();
    let long_ago = Timestamp::now() - hours(1);
    lab.create("new", json!({}));
    lab.backdate(&lab.create("unseen", json!({})), long_ago);
    lab.create("left", json!({}));
    let status =
        json!({"health": "Healthy", "observedGeneration": 1, "nextScheduleTime": long_ago});
    lab.patch("cronjobs/left/status", json!({"status": status}))
        .expect_success();
    let viewer = User::viewer(&lab, &[]);
    assert_eq!(
        viewer.healths(),
        "left=Unattended unseen=Unattended new=Unknown"
    );
    assert_eq!(viewer.run(&["status", "left"]).code, Some(1));

    let _manager = lab.manager(&[]);
    until("the controller's word", || {
        !viewer.healths().contains("=Un")
    });
}

#[test]
fn status_needs_nothing_installed_and_holds_no_suspension_against_a_built_in_cronjob() {
    let plane = ControlPlane::start();
    let crd = "crd/cronjobs.batch.tutorial.kubebuilder.io";
    plane.kubectl(&["delete", crd], "").expect_success();
    let lab = Lab::on(&plane);
    let viewer = User::viewer(&lab, &["batch.tutorial.kubebuilder.io/cronjobs"]);
    until("the CRD to go", || {
        viewer.run(&["status"]).stderr.is_empty()
    });
    assert!(viewer.run(&["status"]).stdout.starts_with("No CronJobs"));

    let spec = json!({"schedule": "@every 1s", "suspend": true});
    let created = create_built_in(&lab, "a", spec)["metadata"]["creationTimestamp"].take();
    assert!(viewer.reports()[0]["successDueTime"].is_null());
    let resumed = eventually("a later second", || {
        let now = Timestamp::now().as_second();
        (now > time(&created).unwrap().as_second() + 1).then_some(now)
    });
    let resume = json!({"spec": {"suspend": null}});
    lab.api
        .patch(&format!("{}/a", built_ins(&lab)), &resume)
        .expect_success();
    let due = time(&viewer.reports()[0]["successDueTime"]).unwrap();
    assert!(due.as_second() > resumed + 3600);
    let admin = run(&mut lab.subcommand(&["status"]), "");
    assert_eq!((admin.code, &*admin.stderr), (Some(0), ""));
}

#[test]
fn logs_are_of_the_latest_run_that_has_any_or_else_say_why_there_are_none() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    kubelet::register(&lab.api, &lab.namespace);
    let viewer = User::viewer(&lab, &[]);
    let refusal = |arguments: &[&str], cause: &str| {
        let error = viewer.run(arguments).failed();
        assert!(error.contains(cause), "{error}");
    };
    let owner = create_built_in(&lab, "a", json!({}));
    refusal(&["logs", "a"], "it has not run yet");
    for job in ["a-1", "a-2"] {
        lab.create_job(job, Some(&owner), None);
    }
    let state = waiting("ErrImagePull", "no such tag");
    add_pod(&lab, "a-2", "stuck", "Pending", &[("main", state)]);
    refusal(&["logs", "cj/a"], "no such tag");

    add_pod(&lab, "a-1", "p1", "Failed", &[("main", exited(1, "Error"))]);
    let running = json!({"running": {}});
    let containers = [("main", running), ("late", waiting("PodInitializing", ""))];
    add_pod(&lab, "a-1", "p2", "Running", &containers);
    let logs = viewer.run(&["logs", "a"]);
    assert_eq!(logs.stdout, "p1/main\np2/main\n", "{}", logs.stderr);
    assert!(
        logs.stderr
            .contains("an earlier run, as Job a-2 cannot start")
    );
    assert!(
        logs.stderr
            .contains("==> Job a-1, pod p2, container main <==")
    );
    refusal(&["logs", "a", "--slot=1970-01-01T00:02:00Z"], "no such tag");
    refusal(
        &["logs", "a", "--slot=1970-01-01T00:03:00Z"],
        "no Job for slot",
    );
    refusal(&["logs", "cwj/a"], "found no CronJob");

    let mut follow = viewer.command(&["logs", "a", "-f", "--slot=1970-01-01T00:01:00Z"]);
    let mut follow = Process::spawn(&mut follow, &scratch.path("log"));
    until("the running container", || {
        follow.log().contains("p2/main?follow=true")
    });
    add_pod(&lab, "a-1", "p3", "Succeeded", &[("main", exited(0, ""))]);
    lab.finish("a-1", true);
    assert!(follow.wait().success());
    let log = follow.log();
    let lines: Vec<&str> = log.lines().filter(|it| !it.starts_with("==>")).collect();
    assert_eq!(lines, ["p1/main", "p2/main?follow=true", "p3/main"]);

    let ours = lab.create("b", json!({}));
    let gone = json!({"job": "b-60", "scheduledAt": "1970-01-01T00:01:00Z", "trigger": "Schedule", "result": "Failed", "cause": "why"});
    let status = json!({"status": {"recentRuns": [gone]}});
    lab.patch("cronjobs/b/status", status).expect_success();
    refusal(&["logs", "b"], "Job b-60 has been pruned; it failed: why");
    lab.create_job("b-120", Some(&ours), None);
    add_pod(&lab, "b-120", "q", "Running", &[("main", exited(1, ""))]);
    let restarted = json!({"name": "main", "image": "busybox", "imageID": "", "ready": false, "restartCount": 1, "state": exited(1, ""), "lastState": exited(1, "")});
    let status = json!({"status": {"containerStatuses": [restarted]}});
    lab.patch("pods/q/status", status).expect_success();
    let logs = viewer.run(&["logs", "b", "--slot=1970-01-01T00:02:00Z"]);
    assert_eq!(logs.expect_success(), "q/main?previous=true\nq/main\n");
    let unentitled = User::viewer(&lab, &["/pods/log"]).run(&["logs", "b"]);
    assert!(unentitled.failed().contains("pods/log"));
}

#[test]
fn trigger_says_once_why_a_run_is_stuck_and_then_how_it_failed() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    lab.create("a", json!({}));
    let mut trigger = lab.subcommand(&["trigger", "a", "--wait"]);
    let mut trigger = Process::spawn(&mut trigger, &scratch.path("log"));
    let job = lab.wait_for_jobs("a", 1).remove(0);
    let state = waiting("ErrImagePull", "no such tag");
    add_pod(&lab, &job, "p1", "Pending", &[("main", state)]);
    until("the cause", || trigger.log().contains("no such tag"));
    lab.let_controller_work();
    add_pod(&lab, &job, "p2", "Failed", &[("main", exited(3, "Error"))]);
    lab.finish(&job, false);
    assert_eq!(trigger.wait().code(), Some(1));
    let log = trigger.log();
    assert_eq!(log.matches("no such tag").count(), 1, "{log}");
    assert!(
        log.contains("failed: container main ended with exit code 3"),
        "{log}"
    );
}

#[test]
fn every_cluster_command_acts_as_whom_it_is_told_to() {
    let lab = Lab::new();
    lab.create("a", json!({}));
    let period = ["--from=2020-01-01T00:00:00Z", "--to=2020-01-02T00:00:00Z"];
    for arguments in [
        &["status"][..],
        &["logs", "a"],
        &["trigger", "a"],
        &["backfill", "a", period[0], period[1]],
        &["import"],
        &["timeline"],
    ] {
        let error = run(lab.subcommand(arguments).arg("--as=jo"), "").failed();
        assert!(error.contains("User \"jo\" cannot"), "{error}");
    }
    let status = |flags: &[&str]| run(lab.subcommand(&["status"]).args(flags), "").code;
    let groups = ["--as=jo", "--as-group=a", "--as-group=system:masters"];
    assert_eq!(status(&groups), Some(0));
    for wrong in ["--as-group=a", "--as=", "--as=a\nb"] {
        assert_eq!(status(&[wrong]), Some(2));
    }
}
