//! The CRD and both webhooks, through the API server.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{
    checkout,
    proxy::{Fault, Proxy},
    read,
};

fn admitting() -> (Lab<'static>, testbed::Manager) {
    let lab = Lab::new();
    let manager = lab.admit_through(lab.manager(&[]));
    (lab, manager)
}

#[test]
fn kubectl_apply_is_defaulted_or_rejected_over_either_http_version() {
    for flag in ["--enable-http2=false", "--enable-http2"] {
        let lab = Lab::new();
        let _manager = lab.admit_through(lab.manager(&[flag]));
        let sample = read("config/samples/cronjob.yaml");
        lab.kubectl(&["apply", "--dry-run=server", "-f-"], &sample)
            .expect_success();
        assert!(!lab.exists("cronjobs/hello"));
        assert_eq!(lab.kubectl(&["apply", "-f-"], &sample).stderr, "");
        let spec = &lab.get("cronjobs/hello")["spec"];
        let defaults = [
            "concurrencyPolicy",
            "suspend",
            "successfulJobsHistoryLimit",
            "failedJobsHistoryLimit",
        ]
        .map(|field| &spec[field]);
        assert_eq!(json!(defaults), json!(["Forbid", false, 3, 1]));
        assert_eq!(
            spec.as_object().unwrap().len(),
            6,
            "nothing else is defaulted"
        );
        let refusal = lab
            .kubectl(&["apply", "-f-"], &read("config/samples/rejected.yaml"))
            .failed();
        assert_eq!(
            refusal
                .lines()
                .filter(|line| line.starts_with("* spec."))
                .count(),
            3,
            "{refusal}"
        );
        lab.kubectl(&["delete", "cwj", "hello"], "")
            .expect_success();
    }
}

#[test]
fn every_sample_applies_with_no_warning_and_gets_a_next_slot() {
    let (lab, _manager) = admitting();
    let applied = lab.kubectl(
        &["apply", "-k", checkout("config/samples").to_str().unwrap()],
        "",
    );
    assert_eq!(
        (applied.stderr.as_str(), applied.stdout.lines().count()),
        ("", 5)
    );
    let month_end = lab.kubectl(&["apply", "-f-"], &read("config/samples/month-end.yaml"));
    assert_eq!((month_end.code, &*month_end.stderr), (Some(0), ""));
    // This one refers to objects that are not here.
    let large =
        read("tests/fixtures/reviews/large-cronjob.yaml").replace("  namespace: reviews\n", "");
    let applied = lab.kubectl(&["apply", "-f-"], &large);
    assert_eq!(applied.code, Some(0));
    assert!(
        applied
            .stderr
            .lines()
            .all(|line| line.ends_with("does not exist [pod-start]")),
        "{}",
        applied.stderr
    );
    for object in lab.api.list(&lab.path("cronjobs")) {
        assert!(lab.wait_until_observed(name(&object))["status"]["nextScheduleTime"].is_string());
    }
    let table = lab.kubectl(&["get", "cwj", "nightly"], "").expect_success();
    let words: Vec<_> = table.split_whitespace().collect();
    assert_eq!(
        words[..9],
        [
            "NAME", "SCHEDULE", "ZONE", "SUSPEND", "ACTIVE", "LAST", "NEXT", "HEALTH", "AGE"
        ]
    );
    assert_eq!(words[15..18], ["Europe/Berlin", "false", "0"]);
    assert!(
        lab.kubectl(&["explain", "cwj.spec.missedRunPolicy"], "")
            .expect_success()
            .contains("oldest first")
    );
}

#[test]
fn a_template_is_stored_untouched_and_reaches_the_job() {
    let (lab, _manager) = admitting();
    let metadata =
        json!({"labels": {"team": "a"}, "annotations": {"example.com/a~b": null, "note": "<é>"}});
    let fields = json!({
        "resources": {"requests": {"cpu": 0.5, "memory": "1024Mi"}, "limits": {"cpu": 1}},
        "env": [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}],
        "ports": [{"name": "http", "containerPort": 80}],
        "livenessProbe": {"httpGet": {"port": "http"}},
    });
    let template = merged(
        container(fields),
        json!({"metadata": metadata, "spec": {"template": {"metadata": metadata}}}),
    );
    let manifest = cronjob(
        "a",
        json!({"schedule": "@every 1s", "jobTemplate": template}),
    )
    .to_string();
    for _ in 0..2 {
        lab.kubectl(&["apply", "-f-"], &manifest).expect_success();
    }
    let stored = lab.get("cronjobs/a");
    assert_eq!(
        (
            &stored["spec"]["jobTemplate"],
            &stored["metadata"]["generation"]
        ),
        (&template, &json!(1))
    );

    let job = lab.get(&format!("jobs/{}", lab.wait_for_jobs("a", 1)[0]));
    for metadata in [&job["metadata"], &job["spec"]["template"]["metadata"]] {
        assert_eq!(
            (
                text(&metadata["labels"]["team"]),
                text(&metadata["annotations"]["note"])
            ),
            ("a", "<é>")
        );
        assert_eq!(
            time(&metadata["annotations"][SCHEDULED_AT])
                .unwrap()
                .as_second(),
            slot(name(&job))
        );
    }
    let owner = &job["metadata"]["ownerReferences"][0];
    assert_eq!(
        (&owner["uid"], &owner["controller"]),
        (&stored["metadata"]["uid"], &json!(true))
    );
}

#[test]
fn the_schema_catches_typos_and_merges_containers_by_name() {
    let (lab, _manager) = admitting();
    let typo = cronjob(
        "a",
        json!({"jobTemplate": container(json!({"comand": ["true"]}))}),
    );
    assert!(
        lab.kubectl(&["apply", "-f-"], &typo.to_string())
            .failed()
            .contains("containers[0].comand")
    );
    for (owner, name) in [
        ("--field-manager=one", "main"),
        ("--field-manager=two", "sidecar"),
    ] {
        let manifest = cronjob(
            "a",
            json!({"jobTemplate": container(json!({"name": name}))}),
        );
        lab.kubectl(
            &["apply", "--server-side", owner, "-f-"],
            &manifest.to_string(),
        )
        .expect_success();
    }
    assert_eq!(
        lab.get("cronjobs/a")["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn what_would_fail_at_run_time_is_denied_at_its_field() {
    let (lab, _manager) = admitting();
    let pod_spec = "spec.jobTemplate.spec.template.spec";
    for (template, field) in [
        (pod(json!({"containers": []})), "containers: Required"),
        (
            pod(json!({"restartPolicy": null})),
            "restartPolicy: Required",
        ),
        (
            pod(json!({"restartPolicy": "Always"})),
            "restartPolicy: Invalid",
        ),
        (
            container(json!({"name": "Bad_Name"})),
            "containers[0].name: Invalid",
        ),
        (
            container(json!({"image": null})),
            "containers[0].image: Required",
        ),
        (
            container(json!({"volumeMounts": [{"name": "data", "mountPath": "/d"}]})),
            "containers[0].volumeMounts[0].name: Invalid",
        ),
        (
            container(json!({"resources": {"requests": {"cpu": 2}, "limits": {"cpu": "500m"}}})),
            "containers[0].resources.requests[cpu]: Invalid",
        ),
        (
            container(json!({"imagePullPolicy": "Sometimes"})),
            "containers[0].imagePullPolicy: Unsupported",
        ),
    ] {
        let message = lab
            .post("cronjobs", &cronjob("a", json!({"jobTemplate": template})))
            .invalid();
        assert!(
            message.contains(&format!("{pod_spec}.{field}")),
            "{message}"
        );
    }
    for (schedule, advice) in [
        ("0 0 30 2 *", "February has no day 30"),
        (", * * * *", "lists no value"),
        ("@every -5m", "at least 1s"),
        ("0 0 * * 7", "0 or SUN"),
        ("0 0 0 * * *", "no seconds"),
        ("0 0 L,15 * *", "whole field"),
        ("TZ=UTC", "spec.timeZone"),
    ] {
        assert!(
            lab.post("cronjobs", &cronjob("a", json!({"schedule": schedule})))
                .invalid()
                .contains(advice),
            "{schedule}"
        );
    }
    let generated = |length| {
        merged(
            cronjob("", json!({})),
            json!({"metadata": {"name": null, "generateName": "g".repeat(length)}}),
        )
    };
    assert!(
        lab.post("cronjobs", &generated(48))
            .invalid()
            .contains("metadata.generateName: Invalid value: \"ggg")
    );
    lab.post("cronjobs", &generated(47)).expect_success();
    lab.create(&"n".repeat(52), json!({}));
}

#[test]
fn an_object_from_before_the_rules_can_be_suspended_relabelled_and_deleted() {
    let lab = Lab::new();
    let name = "n".repeat(60);
    let old = cronjob(
        &name,
        json!({"schedule": "0 0 30 2 *", "jobTemplate": pod(json!({"containers": []}))}),
    );
    lab.post(
        "cronjobs",
        &merged(
            old,
            json!({"metadata": {"finalizers": ["example.com/hold"]}}),
        ),
    )
    .expect_success();
    let (_manager, path) = (
        lab.admit_through(lab.manager(&[])),
        format!("cronjobs/{name}"),
    );
    lab.edit(&name, json!({"suspend": true}));
    lab.patch(&path, json!({"metadata": {"labels": {"a": "b"}}}))
        .expect_success();
    lab.patch(&path, json!({"spec": {"schedule": "0 0 32 2 *"}}))
        .invalid();
    lab.delete(&path);
    lab.patch(&path, json!({"metadata": {"finalizers": null}}))
        .expect_success();
    assert!(!lab.exists(&path));
}

#[test]
fn a_dry_run_passes_warnings_on_and_admits_when_it_cannot_judge() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let _manager = lab.admit_through(lab.manager_behind(&proxy, &[]));
    let warning = |name: &str| -> String {
        let reply = lab.post("cronjobs", &cronjob(name, json!({})));
        assert!(reply.is_success(), "{reply:?}");
        reply.warnings.concat()
    };
    proxy.spoil(&["dryRun"], Fault::Hang);
    assert!(warning("slow").contains("no answer within 2 s"));
    proxy.spoil(&["dryRun"], Fault::Unavailable);
    assert!(warning("outage").contains("503"));
    proxy.heal();

    let dry_runs = proxy.requests(&["dryRun"]).len();
    lab.edit("slow", json!({"schedule": "@weekly"}));
    lab.post("cronjobs", &cronjob("bad", json!({"schedule": "x"})))
        .invalid();
    assert_eq!(
        proxy.requests(&["dryRun"]).len(),
        dry_runs,
        "only a new template of a valid object is tried"
    );
    // The API server admits a patch again if a status write gets in between.
    lab.wait_until_observed("slow");
    lab.edit(
        "slow",
        json!({"jobTemplate": {"spec": {"backoffLimit": 1}}}),
    );
    assert_eq!(proxy.requests(&["dryRun"]).len(), dry_runs + 2);
    lab.exhaust_job_quota();
    assert!(warning("quota").contains("exceeded quota"));

    let (lab, _manager) = admitting();
    let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}});
    lab.api
        .patch(&format!("/api/v1/namespaces/{}", lab.namespace), &labels)
        .expect_success();
    let warnings = || {
        lab.post("cronjobs?dryRun=All", &cronjob("a", json!({})))
            .warnings
            .concat()
    };
    testbed::until("Pod Security's warning", || {
        warnings().contains("spec.jobTemplate: would violate PodSecurity")
    });
}

#[test]
fn each_of_a_thousand_objects_in_one_apply_is_checked() {
    let (lab, manager) = admitting();
    let bad = container(json!({"imagePullPolicy": "Sometimes"}));
    let items: Vec<Value> = (0..1000)
        .map(|n| cronjob(&format!("c{n}"), json!({"jobTemplate": bad})))
        .collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
    let refusals = lab
        .kubectl(
            &["apply", "--server-side", "--validate=false", "-f-"],
            &list.to_string(),
        )
        .failed();
    assert_eq!(
        refusals.matches("imagePullPolicy: Unsupported").count(),
        1000
    );
    assert_eq!(
        manager.metric(r#"cronwarden_dry_runs_total{outcome="refused"}"#),
        1000.0
    );
}
