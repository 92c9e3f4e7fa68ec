//! With our component, the real kustomize treats our CronJobs as it does built-in ones.

use crate::lab::*;
use serde_json::{Value, json};
use std::{collections::BTreeSet, process::Command};
use testbed::{Scratch, documents, read, run, tools};

const OURS: &str = "batch.tutorial.kubebuilder.io/v1";
const FILES: [&str; 6] = [
    "cronjob.yaml",
    "deployment.yaml",
    "job.yaml",
    "service.yaml",
    "secret.yaml",
    "other.yaml",
];

fn build(scratch: &Scratch, folder: &str) -> Vec<Value> {
    let mut kustomize = Command::new(tools::path("kubectl"));
    let mut objects =
        documents(&run(kustomize.arg("kustomize").arg(scratch.path(folder)), "").expect_success());
    objects.sort_by_key(|object| object["kind"].to_string());
    objects
}

fn object(api_version: &str, kind: &str, rest: Value) -> Value {
    merged(
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "tidy"}}),
        rest,
    )
}

/// A base and an overlay that patch a CronJob of `api_version`, and other kinds beside it.
fn repository(api_version: &str, with_component: bool) -> Scratch {
    let scratch = Scratch::default();
    let variable = |name: &str| json!([{"name": name, "value": "1"}]);
    let whole = container(
        json!({"command": ["tidy"], "env": variable("A"), "envFrom": [{"configMapRef": {"name": "settings"}}], "ports": [{"containerPort": 1}]}),
    );
    let change = json!({"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "new", "env": variable("B"), "ports": [{"containerPort": 2}]}]}}}});
    for (folder, template, port) in [("base", whole, 1), ("overlay", change, 2)] {
        let objects = [
            object(
                api_version,
                "CronJob",
                json!({"spec": {"schedule": "@daily", "jobTemplate": template}}),
            ),
            object("apps/v1", "Deployment", template.clone()),
            object("batch/v1", "Job", template.clone()),
            object(
                "v1",
                "Service",
                json!({"spec": {"ports": [{"port": port}]}}),
            ),
            object(
                "v1",
                "Secret",
                json!({"metadata": {"finalizers": [format!("a/{port}")]}}),
            ),
            object("example.invalid/v1", "Other", template),
        ];
        // The kustomize of kubectl 1.29 takes only one patch from a file.
        for (object, file) in objects.iter().zip(FILES) {
            scratch.write(&format!("{folder}/{file}"), object.to_string());
        }
    }
    let mut base = json!({
        "resources": FILES,
        "configMapGenerator": [{"name": "settings", "literals": ["MODE=gentle"]}],
        "labels": [{"pairs": {"team": "ops"}, "includeTemplates": true}],
    });
    if with_component {
        run(
            cronwarden(&["crd", "--kustomize"]).arg(scratch.path("schema")),
            "",
        )
        .expect_success();
        base["components"] = json!(["../schema"]);
    }
    scratch.write("base/kustomization.yaml", base.to_string());
    let overlay = json!({
        "resources": ["../base"],
        "namespace": "shop",
        "patches": FILES.map(|file| json!({"path": file})),
        "labels": [{"pairs": {"stage": "live"}, "includeSelectors": true}],
        "commonAnnotations": {"owner": "ops"},
    });
    scratch.write("overlay/kustomization.yaml", overlay.to_string());
    scratch
}

fn check(scratch: &Scratch) -> Vec<String> {
    let output = run(
        cronwarden(&["check", "."]).current_dir(scratch.path("")),
        "",
    )
    .expect_success();
    let warnings = output
        .lines()
        .filter(|line| line.ends_with("[kustomize-schema]"));
    warnings
        .map(|line| line.split(": will").next().unwrap().to_owned())
        .collect()
}

#[test]
fn patches_and_labels_do_what_they_did_and_check_says_where_they_would_not() {
    let (before, without, with) = (
        repository("batch/v1", false),
        repository(OURS, false),
        repository(OURS, true),
    );
    for folder in ["base", "overlay"] {
        let mut expected = build(&before, folder);
        expected[1]["apiVersion"] = OURS.into();
        assert_eq!(build(&with, folder), expected);
        assert_ne!(build(&without, folder), expected);
    }
    let container = &build(&with, "overlay")[1]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
        ["containers"][0];
    assert_eq!(
        json!([container["image"], container["command"]]),
        json!(["new", ["tidy"]])
    );

    assert_eq!([check(&before), check(&with)], [[""; 0]; 2]);
    assert_eq!(
        check(&without),
        [
            "base/kustomization.yaml:1: warning: labels",
            "overlay/kustomization.yaml:1: warning: patches",
            "overlay/kustomization.yaml:1: warning: labels"
        ]
    );
}

#[test]
fn import_points_to_the_component_and_gives_a_patch_only_its_new_version() {
    let import = |scratch: &Scratch, path| {
        run(
            cronwarden(&["import", path]).current_dir(scratch.path("")),
            "",
        )
    };
    let scratch = repository("batch/v1", false);
    let outcome = import(&scratch, ".");
    for part in [
        "crd --kustomize",
        "overlay/cronjob.yaml is a kustomize patch",
        "Converted 1 CronJob",
    ] {
        assert!(outcome.stderr.contains(part), "{outcome:?}");
    }
    let patch = documents(&import(&scratch, "overlay/cronjob.yaml").expect_success()).remove(0);
    assert_eq!(
        json!([patch["apiVersion"], patch["spec"]["concurrencyPolicy"]]),
        json!([OURS, null])
    );
    assert!(
        !import(&repository("batch/v1", true), "base/cronjob.yaml")
            .stderr
            .contains("crd --kustomize")
    );

    let refused = run(
        cronwarden(&["crd", "--kustomize"]).arg(scratch.path("base")),
        "",
    )
    .failed();
    assert!(refused.contains("other files"), "{refused}");
}

/// The path and key of each list that is merged, outside the status.
fn merged_lists(schema: &Value, all: &Value, path: &str, found: &mut BTreeSet<String>) {
    let schema = match schema["$ref"].as_str() {
        Some(reference) => &all[reference.rsplit('/').next().unwrap()],
        None => schema,
    };
    if text(&schema["x-kubernetes-patch-strategy"]).contains("merge") {
        found.insert(format!("{path} {}", schema["x-kubernetes-patch-merge-key"]));
        merged_lists(&schema["items"], all, path, found);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        if name != "status" && name != "versions" {
            merged_lists(field, all, &format!("{path}.{name}"), found);
        }
    }
}

#[test]
fn the_shipped_schema_merges_every_list_that_the_api_server_does() {
    let theirs = PLANE.api.get("/openapi/v2").expect_success()["definitions"].take();
    let ours = serde_json::from_str::<Value>(&read("config/kustomize-schema/schema.json")).unwrap()
        ["definitions"]
        .take();
    let mut compared = 0;
    for (name, definition) in ours.as_object().unwrap() {
        if definition["x-kubernetes-group-version-kind"].is_array() && theirs[name].is_object() {
            let (mut expected, mut shipped) = Default::default();
            merged_lists(&theirs[name], &theirs, name, &mut expected);
            merged_lists(definition, &ours, name, &mut shipped);
            let lacking: Vec<_> = expected.difference(&shipped).collect();
            assert!(lacking.is_empty(), "{lacking:#?}");
            compared += 1;
        }
    }
    assert!(compared > 35);
}

#[test]
fn check_warns_of_a_target_that_still_names_the_built_in_group() {
    let scratch = repository(OURS, true);
    let patch = json!([{"op": "add", "path": "/spec/suspend", "value": true}]).to_string();
    let target = json!({"group": "batch", "kind": "CronJob", "name": "tidy"});
    let staging =
        json!({"resources": ["../base"], "patches": [{"target": target, "patch": patch}]});
    scratch.write("staging/kustomization.yaml", staging.to_string());
    assert!(build(&scratch, "staging")[1]["spec"]["suspend"].is_null());
    assert!(check(&scratch)[0].contains("patches: a target with the group batch"));
}
