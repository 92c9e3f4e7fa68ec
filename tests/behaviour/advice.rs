//! Advice on batch/v1 CronJobs, registered as the shipped component does it.

use crate::lab::*;
use serde_json::json;
use testbed::{documents, read, until};

const ADVICE: &str = "/validate-batch-v1-cronjob";

#[test]
fn a_built_in_cronjob_is_warned_of_and_never_refused_with_the_manager_up_or_down() {
    let lab = Lab::new();
    let mut manager = lab.manager_with_shipped_role();
    let webhook = documents(&read(
        "config/components/builtin-advice/validating_patch.yaml",
    ))[0][0]["value"]
        .clone();
    let configuration = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "webhooks": [webhook]});
    lab.register(
        manager.port("webhooks"),
        Some(&manager.ca()),
        vec![configuration],
    );
    let apply = |name: &str, spec, flags: &[&str]| {
        let outcome = lab.kubectl(
            &[&["apply", "-f-"], flags].concat(),
            &built_in(name, spec).to_string(),
        );
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        outcome.stderr
    };
    let trap = json!({"schedule": "30 2 * * *", "timeZone": "America/New_York"});
    until("the webhook", || {
        apply("trap", trap.clone(), &["--dry-run=server"])
            .contains("batch/v1 will not run it that day")
    });

    assert_eq!(apply("sound", json!({"schedule": "@daily"}), &[]), "");
    for (name, spec, warning) in [
        (
            "by-hand",
            json!({"schedule": "0 0 31 2 *"}),
            "[never-fires]",
        ),
        (
            "image",
            json!({"jobTemplate": container(json!({"image": "Not An Image"}))}),
            "containers[0].image",
        ),
        (
            "map",
            json!({"jobTemplate": container(json!({"envFrom": [{"configMapRef": {"name": "absent"}}]}))}),
            "[pod-start]",
        ),
    ] {
        let warnings = apply(name, spec, &[]);
        assert!(warnings.contains(warning), "{name}: {warnings}");
    }
    assert_eq!(lab.get("cj/sound")["spec"]["concurrencyPolicy"], "Allow");

    let calls = || {
        manager.metric(&format!(
            r#"controller_runtime_webhook_requests_total{{code="200",webhook="{ADVICE}"}}"#
        ))
    };
    let before = calls();
    lab.patch("cj/map", json!({"metadata": {"labels": {"a": "b"}}}))
        .expect_success();
    assert_eq!(calls(), before);
    lab.patch("cj/map", json!({"spec": {"suspend": true}}))
        .expect_success();
    assert_eq!(calls(), before + 1.0);

    manager.process.kill();
    assert_eq!(apply("trap", trap, &[]), "");
}

#[test]
fn nothing_that_is_sent_for_advice_is_denied_or_patched() {
    let manager = standalone(&[]);
    for (spec, warning) in [
        (json!({"schedule": "x"}), "expected 5 fields"),
        (json!({"suspend": "yes"}), "spec.suspend"),
        (
            json!({"schedule": "TZ=America/New_York 30 1 * * *"}),
            "batch/v1 will run it twice",
        ),
    ] {
        let reply = manager.post(ADVICE, review(built_in("a", spec)).to_string());
        let response = reply.expect_success()["response"].take();
        assert_eq!(
            json!([response["allowed"], response["patch"]]),
            json!([true, null])
        );
        assert!(
            text(&response["warnings"][0]).contains(warning),
            "{response}"
        );
    }
}
