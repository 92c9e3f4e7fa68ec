//! Manual runs with more environment, or with other arguments.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::run;

fn trigger(lab: &Lab<'_>, arguments: &[&str]) -> testbed::Outcome {
    let (own, args) = arguments.split_at(
        arguments
            .iter()
            .position(|it| *it == "--")
            .unwrap_or(arguments.len()),
    );
    run(
        lab.subcommand(&[&["trigger", "a"], own].concat())
            .args(args),
        "",
    )
}

fn started(lab: &Lab<'_>, arguments: &[&str]) -> Value {
    let said = trigger(lab, arguments).expect_success();
    let job = said.split([' ', '.']).nth(3).unwrap();
    lab.wait_for(&format!("jobs/{job}"), |_| true)
}

#[test]
fn values_are_for_one_run_only_and_that_run_is_marked() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager_with_shipped_role());
    let template = container(json!({"args": ["old"], "env": [{"name": "DAY", "value": "today"}]}));
    lab.create(
        "a",
        json!({"jobTemplate": template, "concurrencyPolicy": "Allow"}),
    );
    let container_of = |job: &Value| job["spec"]["template"]["spec"]["containers"][0].clone();

    let job = started(&lab, &["--env", "DAY=a=\"b\"", "--", "--full", "$(DAY)"]);
    assert_eq!(container_of(&job)["args"], json!(["--full", "$$(DAY)"]));
    assert_eq!(
        container_of(&job)["env"],
        json!([{"name": "DAY", "value": "a=\"b\""}])
    );
    lab.finish(name(&job), true);
    lab.wait_for_status("a", |status| status["recentRuns"][0]["overridden"] == true);

    // The served request stays on the object, and stops no edit.
    lab.edit("a", json!({"jobTemplate": pod(json!({"containers": [{"name": "x", "image": "busybox", "args": ["new"]}, {"name": "y", "image": "busybox"}]}))}));
    assert_eq!(container_of(&started(&lab, &[]))["args"], json!(["new"]));
    assert!(trigger(&lab, &["--", "z"]).stderr.contains("--container"));
    let by_hand = json!({"id": "1", "with": {"container": "z", "args": []}}).to_string();
    let refusal = lab.patch(
        "cronjobs/a",
        json!({"metadata": {"annotations": {RUN_NOW: by_hand}}}),
    );
    assert!(refusal.invalid().contains("no container"));
}

#[test]
fn a_request_that_the_api_server_refuses_is_given_up_and_says_why() {
    let lab = Lab::new();
    let _manager = lab.manager_with_shipped_role();
    lab.create("a", json!({}));
    let outcome = trigger(&lab, &["--wait", "--env", "na\u{ef}ve=1"]);
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("env[0].name"),
        "{outcome:?}"
    );
    assert_eq!(lab.get("cronjobs/a")["status"]["health"], "Healthy");
    started(&lab, &[]);
}
