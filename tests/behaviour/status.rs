//! `cronwarden status` and `cronwarden logs`, with the rights of someone who may only view.

use crate::lab::*;
use jiff::Timestamp;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{ControlPlane, Outcome, documents, eventually, read, run, until};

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
