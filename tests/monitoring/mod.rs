//! The gauges, alerts and dashboard, with a real Prometheus scraping real replicas.

mod prometheus;

use crate::lab::*;
use jiff::{SignedDuration, Timestamp};
use prometheus::Prometheus;
use serde_json::{Value, json};
use testbed::{ControlPlane, Manager, documents, eventually, read, until};

const SYSTEM: &str = "cronwarden-system";
const DEGRADED: &str = "CronwardenCronJobDegraded";
const OVERDUE: &str = "CronwardenCronJobOverdue";
const MISSED: &str = "CronwardenRunsMissed";

/// A control plane with the shipped accounts and roles, and a Prometheus that has the scraper's.
fn cluster() -> (ControlPlane, Prometheus) {
    let plane = ControlPlane::start();
    let mut objects = plane.kustomize("config/default");
    objects.extend(documents(&read(
        "config/components/service-monitor/scraper.yaml",
    )));
    objects.retain(|object| {
        let kind = text(&object["kind"]);
        kind.contains("Role") || ["Namespace", "ServiceAccount"].contains(&kind)
    });
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    plane
        .kubectl(&["apply", "-f", "-"], &list.to_string())
        .expect_success();
    let scraper = plane.as_service_account(SYSTEM, "cronwarden-scraper");
    (plane, Prometheus::start(&scraper.token))
}

fn replica(plane: &ControlPlane) -> Manager {
    let account = plane.as_service_account(SYSTEM, "cronwarden");
    let mut command = cronwarden(&[
        "--metrics-secure",
        "--leader-elect",
        "--leader-election-namespace",
        SYSTEM,
    ]);
    command.env(
        "KUBECONFIG",
        plane.kubeconfig_for(&account.url, &account.token),
    );
    Manager::start(command)
}

fn leader(plane: &ControlPlane) -> Manager {
    let leader = replica(plane);
    leader.wait_for_log("controller started");
    leader
}

fn active_job(lab: &Lab, cronjob: &str) -> String {
    let object = lab.wait_for_status(cronjob, |status| status["activeCount"] == 1);
    text(&object["status"]["active"][0]["name"]).to_owned()
}

/// Starts a manual run, and returns its Job's name.
fn trigger(lab: &Lab, cronjob: &str) -> String {
    let request = json!({"metadata": {"annotations": {RUN_NOW: Timestamp::now()}}});
    lab.patch(&format!("cronjobs/{cronjob}"), request)
        .expect_success();
    active_job(lab, cronjob)
}

/// Gives `job` the pod that a kubelet would report for an image that does not exist.
fn fail_to_pull(lab: &Lab, job: &str) {
    lab.post("serviceaccounts", &json!({"metadata": {"name": "default"}}));
    let mut pod = lab.get(&format!("jobs/{job}"))["spec"]["template"].clone();
    pod["metadata"]["name"] = job.into();
    lab.post("pods", &pod).expect_success();
    let container = json!({
        "name": "main", "image": "busybox", "imageID": "", "ready": false, "restartCount": 0,
        "state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}},
    });
    let status = json!({"status": {"containerStatuses": [container]}});
    lab.patch(&format!("pods/{job}/status"), status)
        .expect_success();
}

/// Waits for an alert that names the CronJob, its namespace and `reason`.
#[track_caller]
fn expect_alert(prometheus: &Prometheus, lab: &Lab, [name, cronjob, reason]: [&str; 3]) -> Value {
    let alert = eventually(&format!("{name} for {cronjob}"), || {
        prometheus.alert(name, cronjob)
    });
    assert_eq!(alert["labels"]["namespace"], lab.namespace);
    assert_eq!(alert["labels"]["reason"], reason);
    let summary = text(&alert["annotations"]["summary"]);
    assert!(summary.contains(&format!("{}/{cronjob}", lab.namespace)));
    alert
}

#[test]
fn a_broken_cronjob_alerts_until_it_succeeds_and_fills_the_dashboard() {
    let (plane, prometheus) = cluster();
    let lab = Lab::on(&plane);
    let first = leader(&plane);
    let second = lab.admit_through(replica(&plane));
    prometheus.discover("first", &first);
    prometheus.discover("second", &second);

    for name in ["healthy", "failing", "stuck", "suspended"] {
        lab.create(name, json!({"suspend": name == "suspended"}));
    }
    lab.create(
        "hung",
        json!({"schedule": "@every 4s", "succeedWithinSeconds": 4}),
    );
    let stuck_job = trigger(&lab, "stuck");
    fail_to_pull(&lab, &stuck_job);
    lab.finish(&trigger(&lab, "healthy"), true);
    lab.finish(&trigger(&lab, "suspended"), false);
    lab.finish(&trigger(&lab, "failing"), false);
    let expected = [
        [DEGRADED, "failing", "JobFailed"],
        [DEGRADED, "stuck", "JobStuck"],
        [OVERDUE, "hung", "Overdue"],
        [MISSED, "hung", "Missed"],
    ];
    let began = || expected.map(|it| expect_alert(&prometheus, &lab, it)["activeAt"].clone());
    let before = began();
    assert!(prometheus.has(r#"cronwarden_cronjob_degraded{cronjob="suspended"}"#));
    assert!(prometheus.has(r#"up{pod="second"} == 1"#));
    assert!(!prometheus.has(r#"cronwarden_cronjob_suspended{pod="second"}"#));

    // The same alerts go on through a change of leader, and no other fires.
    first.stop();
    until("the gauges to move", || {
        prometheus.has(r#"cronwarden_cronjob_suspended{pod="second"}"#)
            && !prometheus.has(r#"last_over_time(cronwarden_cronjob_suspended{pod="first"}[2s])"#)
    });
    assert_eq!(began(), before);
    let fired = prometheus.query(r#"last_over_time(ALERTS{alertstate="firing", cronjob!=""}[1h])"#);
    assert_eq!(fired.len(), expected.len(), "{fired:#?}");

    lab.finish(&stuck_job, true);
    lab.finish(&trigger(&lab, "failing"), true);
    lab.finish(&active_job(&lab, "hung"), true);
    for [name, cronjob, _] in &expected[..3] {
        until("an alert to clear", || {
            prometheus.alert(name, cronjob).is_none()
        });
    }

    // Every start of `hung` on this leader was held, and those are not timed.
    assert!(prometheus.has("cronwarden_start_delay_seconds_count == 0"));
    lab.create(
        "prompt",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"}),
    );
    // By now `hung` has had a success and a miss, and it soon becomes overdue again.
    every_query_has_data(&prometheus, &lab, "hung");

    lab.delete("cronjobs/hung");
    until("a deleted CronJob's gauges and alerts to go", || {
        !prometheus.has(r#"{cronjob="hung"}"#)
    });
}

fn every_query_has_data(prometheus: &Prometheus, lab: &Lab, cronjob: &str) {
    let dashboard = read("config/components/dashboard/dashboard.json")
        .replace("$namespace", &lab.namespace)
        .replace("$cronjob", cronjob)
        .replace("$__rate_interval", "1m");
    let dashboard: Value = serde_json::from_str(&dashboard).unwrap();

    for variable in dashboard["templating"]["list"].as_array().unwrap() {
        if variable["type"] == "query" {
            let arguments = text(&variable["query"]).strip_prefix("label_values(");
            let (series, label) = arguments.unwrap().rsplit_once(", ").unwrap();
            let found = prometheus.query(series);
            assert!(found[0]["metric"][label.trim_end_matches(')')].is_string());
        }
    }
    let panels = dashboard["panels"].as_array().unwrap();
    for panel in panels.iter().filter(|panel| panel["type"] != "row") {
        for target in panel["targets"].as_array().unwrap() {
            let expression = text(&target["expr"]);
            until(expression, || {
                // A rate needs reviews to measure.
                lab.post("cronjobs?dryRun=All", &crate::lab::cronjob("a", json!({})));
                let series = prometheus.query(expression);
                series.iter().any(|it| it["value"][1] != "NaN")
            });
        }
    }

    let table = panels.iter().find(|panel| panel["type"] == "table");
    until("the worst to come first", || {
        let rows = prometheus.query(text(&table.unwrap()["targets"][0]["expr"]));
        let health = rows.iter().map(|row| text(&row["metric"]["reason"]));
        health.take(3).eq(["Overdue", "JobFailed", "Healthy"])
    });
}

#[test]
fn alerts_fire_for_an_outage_and_for_a_controller_that_cannot_write() {
    let (plane, prometheus) = cluster();
    let lab = Lab::on(&plane);

    // The misses are all counted before Prometheus first hears of the replica.
    let created = lab.create("behind", json!({"schedule": "@every 1h"}));
    lab.backdate(&created, Timestamp::now() - SignedDuration::from_hours(5));
    let leader = leader(&plane);
    lab.wait_for_status("behind", |status| status["lastMissedTime"].is_string());
    prometheus.discover("only", &leader);
    expect_alert(&prometheus, &lab, [MISSED, "behind", "Missed"]);

    // The API server refuses every status that says Overdue.
    let policy = json!({"apiVersion": "v1", "kind": "List", "items": [
        {
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "wedge"},
            "spec": {
                "matchConstraints": {"resourceRules": [{
                    "apiGroups": ["batch.tutorial.kubebuilder.io"], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["cronjobs/status"],
                }]},
                "validations": [{"expression": "object.status.health != 'Overdue'"}],
            },
        },
        {
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "wedge"},
            "spec": {"policyName": "wedge", "validationActions": ["Deny"]},
        },
    ]});
    plane
        .kubectl(&["apply", "-f", "-"], &policy.to_string())
        .expect_success();
    until("the policy", || {
        let status = json!({"status": {"health": "Overdue"}});
        !lab.patch("cronjobs/behind/status?dryRun=All", status)
            .is_success()
    });
    lab.create(
        "wedged",
        json!({"schedule": "@every 3s", "succeedWithinSeconds": 1}),
    );
    expect_alert(&prometheus, &lab, [OVERDUE, "wedged", "Overdue"]);
    assert_eq!(lab.get("cronjobs/wedged")["status"]["health"], "Healthy");

    // A replica that has lost the Lease still has its cache, and must not export it.
    let lease = format!("/apis/coordination.k8s.io/v1/namespaces/{SYSTEM}/leases/cronwarden");
    let taken = json!({"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}});
    plane.api.patch(&lease, &taken).expect_success();
    until("the gauges to go", || {
        prometheus
            .has("leader_election_master_status == 0 unless on () cronwarden_cronjob_suspended")
    });
}

#[test]
fn a_flag_turns_the_gauges_off() {
    let plane = ControlPlane::start();
    let lab = Lab::on(&plane);
    for (flag, exported) in [("--cronjob-metrics", 1.0), ("--cronjob-metrics=false", 0.0)] {
        let manager = lab.manager(&[flag]);
        lab.create("a", json!({"suspend": true}));
        lab.wait_until_observed("a");
        assert_eq!(manager.metric("cronwarden_cronjob_"), exported);
        lab.delete("cronjobs/a");
    }
}
