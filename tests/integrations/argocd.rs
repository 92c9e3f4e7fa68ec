//! The Argo CD health check and actions, under Lua.

use crate::lab::*;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{Scratch, checkout, documents, run, tools};

/// Patches a ConfigMap as the manual says, and returns one customization from it.
fn installed(lab: &Lab, customization: &str) -> String {
    let config = json!({"metadata": {"name": "argocd-cm"}, "data": {"url": "kept"}});
    lab.post("configmaps", &config).expect_success();
    let patch = checkout("config/integrations/argocd-cm.yaml");
    let patch = format!("--patch-file={}", patch.display());
    lab.kubectl(&["patch", "configmap", "argocd-cm", &patch], "")
        .expect_success();
    let data = &lab.get("configmaps/argocd-cm")["data"];
    assert_eq!(data["url"], "kept");
    let key =
        format!("resource.customizations.{customization}.batch.tutorial.kubebuilder.io_CronJob");
    data[key].as_str().unwrap().to_owned()
}

fn lua_string(text: &str) -> String {
    let escaped: String = text.bytes().map(|byte| format!("\\{byte:03}")).collect();
    format!("'{escaped}'")
}

fn lua_literal(value: &Value) -> String {
    let items: Vec<String> = match value {
        Value::Null => return "nil".to_owned(),
        Value::Bool(_) | Value::Number(_) => return value.to_string(),
        Value::String(text) => return lua_string(text),
        Value::Array(items) => items.iter().map(lua_literal).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| format!("[{}] = {}", lua_string(key), lua_literal(field)))
            .collect(),
    };
    format!("{{{}}}", items.join(", "))
}

fn evaluate(script: &str, object: &Value) -> Value {
    let scratch = Scratch::default();
    let mut lua = Command::new(tools::extra("lua", "lua=5.1.5"));
    lua.arg(checkout("tests/integrations/sandbox.lua"))
        .arg(scratch.write("object.lua", format!("return {}", lua_literal(object))))
        .arg(scratch.write("script.lua", script));
    serde_json::from_str(&run(&mut lua, "").expect_success()).unwrap()
}

#[test]
fn a_cronjob_is_healthy_unless_it_is_degraded_or_not_yet_observed() {
    let lab = Lab::new();
    let script = installed(&lab, "health");
    let check = |object: Value, status: &str, message: &str| {
        let health = evaluate(&script, &object);
        assert_eq!(health["status"], status, "{health}");
        assert!(text(&health["message"]).contains(message), "{health}");
    };
    check(lab.create("report", json!({})), "Progressing", "not yet");
    let _manager = lab.manager(&[]);
    check(lab.wait_until_observed("report"), "Healthy", "");

    run(&mut lab.subcommand(&["trigger", "report"]), "").expect_success();
    let running = lab.wait_for_status("report", |status| status["activeCount"] == 1);
    check(running, "Healthy", "");
    let suspending = lab.edit("report", json!({"suspend": true}));
    check(suspending, "Progressing", "not yet");
    check(lab.wait_until_observed("report"), "Healthy", "spec.suspend");

    lab.edit("report", json!({"suspend": false}));
    let job = lab.jobs("report").remove(0);
    lab.finish(&job, false);
    lab.wait_for_reason("report", "Degraded", "JobFailed");
    check(lab.wait_until_observed("report"), "Degraded", &job);

    lab.edit("report", json!({"schedule": "61 * * * *"}));
    check(lab.wait_until_observed("report"), "Degraded", "61");
}

#[test]
fn the_actions_trigger_suspend_and_resume() {
    let lab = Lab::new();
    let actions = documents(&installed(&lab, "actions")).remove(0);
    let _manager = lab.manager(&[]);
    lab.create("report", json!({}));
    let act = |action: &str| {
        let before = lab.wait_until_observed("report");
        let offered = evaluate(text(&actions["discovery.lua"]), &before);
        assert_eq!(offered[action]["disabled"], false, "{offered}");
        assert_ne!(offered["suspend"], offered["resume"]);
        let mut definitions = actions["definitions"].as_array().unwrap().iter();
        let definition = definitions.find(|it| it["name"] == action).unwrap();
        let after = evaluate(text(&definition["action.lua"]), &before);
        // Argo CD patches in only what changed, so a newer status is no conflict.
        let patch = merged(
            after,
            json!({"metadata": {"resourceVersion": null, "managedFields": null}}),
        );
        lab.patch("cronjobs/report", patch).expect_success();
    };

    act("suspend");
    lab.wait_for_reason("report", "Available", "Suspended");
    act("resume");
    lab.wait_for_reason("report", "Available", "Scheduled");
    act("trigger");
    lab.wait_for_jobs("report", 1);
}
