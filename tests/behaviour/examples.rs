//! The library's examples, on the real API server.

use crate::lab::*;
use serde_json::json;
use std::{path::Path, process::Command};
use testbed::{Manager, documents, read, run, until};

// With `test = true`, `cargo test` builds an example's unit tests in place of its program, which
// the tests below start. So the unit tests are compiled here.
#[expect(dead_code, reason = "only the program calls main")]
#[path = "../../examples/crontab.rs"]
mod crontab;
#[expect(dead_code, reason = "only the program calls main")]
#[path = "../../examples/frigate.rs"]
mod frigate;

/// Installs the example's CRD, and starts it.
fn start(lab: &Lab, example: &str, flags: &[&str]) -> Manager {
    let program = Path::new(env!("CARGO_BIN_EXE_cronwarden"))
        .with_file_name("examples")
        .join(example);
    assert!(program.exists(), "build it first: cargo build --examples");
    lab.plane
        .kubectl(
            &["apply", "-f-"],
            &run(Command::new(&program).arg("crd"), "").expect_success(),
        )
        .expect_success();
    lab.plane.wait_for_crds();
    let mut command = Command::new(program);
    command
        .args(flags)
        .args(["--watch-namespace", &lab.namespace, "--kubeconfig"])
        .arg(&lab.plane.kubeconfig);
    Manager::start(command)
}

#[test]
fn frigate_reports_status_or_says_why_it_cannot() {
    let lab = Lab::new();
    let operator = start(&lab, "frigate", &[]);
    let frigates = format!(
        "/apis/webapp.example.com/v1/namespaces/{}/frigates",
        lab.namespace
    );
    let reason = || {
        condition(
            &lab.api.get(&format!("{frigates}/a")).expect_success(),
            "Ready",
        )["reason"]
            .clone()
    };
    lab.api.post(&frigates, &json!({"apiVersion": "webapp.example.com/v1", "kind": "Frigate", "metadata": {"name": "a"}, "spec": {}})).expect_success();
    until("a status", || reason() == "FooIsMissing");
    lab.api
        .patch(&format!("{frigates}/a"), &json!({"spec": {"foo": "bar"}}))
        .expect_success();
    until("a new status", || reason() == "FooIsSet");

    let removal = r#"[{"op": "remove", "path": "/spec/versions/0/subresources"}]"#;
    lab.kubectl(
        &[
            "patch",
            "crd",
            "frigates.webapp.example.com",
            "--type=json",
            "-p",
            removal,
        ],
        "",
    )
    .expect_success();
    until("the subresource to go", || {
        lab.api.get(&format!("{frigates}/a/status")).code == 404
    });
    lab.api
        .patch(&format!("{frigates}/a"), &json!({"spec": {"foo": null}}))
        .expect_success();
    operator.wait_for_log(&format!(
        "{}/a: its status cannot be written; does the CRD have a status subresource?",
        lab.namespace
    ));
    assert!(operator.metric("controller_runtime_reconcile_errors_total") > 0.0);
}

#[test]
fn crontab_is_pruned_defaulted_and_validated_over_its_own_certificates() {
    let lab = Lab::new();
    let secret = format!("--cert-secret={}/crontab", lab.namespace);
    let operator = start(
        &lab,
        "crontab",
        &[
            &secret,
            "--cert-san=127.0.0.1",
            "--webhook-config",
            &lab.namespace,
        ],
    );
    lab.register(
        operator.port("webhooks"),
        None,
        documents(&read("examples/crontab.yaml")),
    );
    let crontabs = format!(
        "/apis/stable.example.com/v1/namespaces/{}/crontabs?dryRun=All",
        lab.namespace
    );
    let apply = |spec| {
        lab.api.post(&crontabs, &json!({"apiVersion": "stable.example.com/v1", "kind": "CronTab", "metadata": {"name": "a"}, "spec": spec}))
    };
    until("the webhooks", || {
        apply(json!({"image": "app:latest"}))
            .text
            .contains("name a fixed tag")
    });
    until("defaulting", || {
        apply(json!({"image": "app:1", "extra": 1})).json()["spec"]
            == json!({"image": "app:1", "cronSpec": "5 0 * * *", "replicas": 1})
    });
    assert!(
        apply(json!({"image": "app:1", "replicas": 15}))
            .invalid()
            .contains("less than or equal to 10")
    );
    assert!(
        apply(json!({"image": "app:1", "cronSpec": "* * *"}))
            .invalid()
            .contains("spec.cronSpec")
    );
    assert!(
        lab.kubectl(&["api-resources", "--api-group=stable.example.com"], "")
            .expect_success()
            .contains(" ct ")
    );
}

#[test]
fn children_are_matched_by_group_and_an_omitted_kind_changes_nothing() {
    let lab = Lab::new();
    let operator = start(&lab, "outsider", &[]);
    let core = format!("/api/v1/namespaces/{}", lab.namespace);
    let custom = format!("/apis/outsider.example.com/v1/namespaces/{}", lab.namespace);
    let bundle = format!("{custom}/bundles/a");
    let exists =
        |group: &str, plural: &str| lab.api.get(&format!("{group}/{plural}/a")).is_success();
    let want = |children: &[&str]| {
        lab.api
            .patch(&bundle, &json!({"spec": {"children": children}}))
            .expect_success();
    };

    let object = json!({
        "apiVersion": "outsider.example.com/v1",
        "kind": "Bundle",
        "metadata": {"name": "a"},
        "spec": {"children": ["Core", "Namesake"]},
    });
    lab.api
        .post(&format!("{custom}/bundles"), &object)
        .expect_success();
    until("both children", || {
        exists(&core, "configmaps") && exists(&custom, "configmaps")
    });

    want(&["Core"]);
    until("the namesake to be pruned", || {
        !exists(&custom, "configmaps")
    });
    assert!(exists(&core, "configmaps"));

    want(&["Namesake", "Undeclared"]);
    until("the omitted kind to be reported", || {
        condition(&lab.api.get(&bundle).expect_success(), "Degraded")["reason"] == "UndeclaredKind"
    });
    operator.wait_for_log("child_kinds omits");
    assert!(exists(&core, "configmaps"));
    assert!(!exists(&custom, "configmaps") && !exists(&core, "secrets"));
}
