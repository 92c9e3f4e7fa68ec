//! The writes that skip the webhooks, and the checks that are not repeated.

use crate::lab::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use testbed::{Manager, checkout, documents, read, until, webhooks};

/// The key of every label and annotation of ours that the source names, and one that it does not.
fn our_keys() -> BTreeSet<String> {
    let prefix = "batch.tutorial.kubebuilder.io/";
    let mut keys = BTreeSet::from([format!("{prefix}other")]);
    for entry in walkdir::WalkDir::new(checkout("src")) {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for rest in source.split(&format!("\"{prefix}")).skip(1) {
            let name: String = rest
                .chars()
                .take_while(|it| it.is_ascii_lowercase() || *it == '-')
                .collect();
            if name.len() > 1 {
                keys.insert(format!("{prefix}{name}"));
            }
        }
    }
    keys
}

fn samples() -> Vec<(&'static str, Value)> {
    let first = |file: &str| documents(&read(&format!("config/samples/{file}.yaml"))).remove(0);
    let expired = json!({"spec": {"exclusions": [{"date": "2020-01-01"}]}});
    vec![
        ("cronjobs", cronjob("a", json!({"schedule": "* 3 29 2 *"}))),
        ("calendars", merged(first("month-end"), expired)),
        ("webapps", first("apps/webapp")),
        ("workloads", first("apps/workload")),
    ]
}

/// A manager that only admits, behind these webhooks, with one of each kind stored.
fn admitting(lab: &Lab<'_>, manifests: Vec<Value>) -> Manager {
    lab.post("serviceaccounts", &json!({"metadata": {"name": "default"}}))
        .expect_success();
    let manager = lab.manager(&[
        "--enable-kinds=WebApp,Workload",
        "--watch-selector=none=none",
    ]);
    lab.register(manager.port("webhooks"), Some(&manager.ca()), manifests);
    webhooks::wait_until_active(&lab.api, &lab.namespace);
    for (plural, object) in samples() {
        lab.post(plural, &merged(object, json!({"metadata": {"name": "a"}})))
            .expect_success();
    }
    manager
}

fn random_patch(random: &mut fastrand::Rng, keys: &[String], fields: &[String]) -> Value {
    let texts = [
        json!(null),
        json!(""),
        json!("Not Valid"),
        json!("old"),
        json!("2099-01-01T00:00:00Z"),
        json!("every-minute,calendar-expired"),
        json!(r#"{"with": {"container": "absent"}}"#),
    ];
    let (key, text) = (random.choice(keys).unwrap(), random.choice(&texts).unwrap());
    let values = [
        json!(null),
        json!(""),
        json!(-1),
        json!(2),
        json!(true),
        json!("Allow"),
    ];
    match random.u8(..12) {
        0..=6 => json!({"metadata": {"annotations": {key: text}}}),
        7 => {
            json!({"metadata": {"labels": {key: "x"}, "finalizers": random.bool().then_some(["example.com/keep"])}})
        }
        8 => json!({"metadata": {"annotations": null}}),
        _ => json!({"spec": {random.choice(fields).unwrap(): random.choice(&values)}}),
    }
}

#[test]
fn every_write_ends_as_it_would_if_the_webhooks_were_always_called() {
    let shipped = PLANE.kustomize("config/apps");
    let (skipping, calling) = (Lab::new(), Lab::new());
    let manager = admitting(&skipping, shipped.clone());
    let _other = admitting(&calling, webhooks::unconditional(shipped));
    let (keys, mut random) = (Vec::from_iter(our_keys()), fastrand::Rng::with_seed(7));
    assert!(keys.len() >= 9, "{keys:?}");
    let (mut denied, mut warned) = (0, 0);
    for (plural, writes) in [
        ("cronjobs", 400),
        ("calendars", 100),
        ("webapps", 100),
        ("workloads", 100),
    ] {
        let path = format!("{plural}/a");
        let fields: Vec<String> = calling.get(&path)["spec"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect();
        for _ in 0..writes {
            let patch = random_patch(&mut random, &keys, &fields);
            let [got, expected] = [&skipping, &calling].map(|lab| {
                let reply = lab.patch(&path, patch.clone());
                let object = reply.json();
                (
                    reply.code,
                    reply.warnings,
                    object["spec"].clone(),
                    object["message"].clone(),
                )
            });
            assert_eq!(got, expected, "{plural}: {patch}");
            denied += usize::from(got.0 == 422);
            warned += usize::from(!got.1.is_empty());
        }
    }
    assert!(denied > 30 && warned > 10, "{denied} {warned}");
    let calls = manager.metric(&format!(
        r#"controller_runtime_webhook_requests_total{{code="200",webhook="{VALIDATE}"}}"#
    ));
    assert!(calls < 250.0, "{calls}");
}

#[test]
fn labels_finalizers_and_an_unchanged_apply_need_no_manager() {
    let lab = Lab::new();
    let manager = admitting(&lab, PLANE.kustomize("config/apps"));
    drop(manager);
    for (plural, object) in samples() {
        let (path, object) = (
            format!("{plural}/a"),
            merged(object, json!({"metadata": {"name": "a"}})),
        );
        lab.kubectl(&["apply", "--server-side", "-f-"], &object.to_string())
            .expect_success();
        lab.kubectl(&["apply", "-f-"], &object.to_string())
            .expect_success();
        lab.patch(
            &path,
            json!({"metadata": {"labels": {"a": "b"}, "annotations": {"a": "b"}}}),
        )
        .expect_success();
        let kind = format!(
            "{plural}.{}",
            text(&object["apiVersion"]).trim_end_matches("/v1")
        );
        lab.kubectl(
            &["delete", &kind, "a", "--cascade=orphan", "--wait=false"],
            "",
        )
        .expect_success();
        if plural == "cronjobs" {
            assert_eq!(
                lab.patch(&path, json!({"spec": {"schedule": "never"}}))
                    .code,
                500
            );
        }
        // The garbage collector would remove its finalizer so.
        lab.patch(&path, json!({"metadata": {"finalizers": null}}))
            .expect_success();
        assert!(!lab.exists(&path));
    }
}

#[test]
fn an_apply_does_not_repeat_the_check_of_its_diff_unless_that_found_something() {
    let lab = Lab::new();
    let manager = lab.admit_through(lab.manager_with_shipped_role());
    let remembered = || manager.metric(r#"cronwarden_dry_runs_total{outcome="remembered"}"#);
    let template = container(json!({"envFrom": [{"configMapRef": {"name": "settings"}}]}));
    let diff = |name: &str| {
        lab.post(
            "cronjobs?dryRun=All",
            &cronjob(name, json!({"jobTemplate": template})),
        )
    };
    assert_eq!(diff("a").warnings.len(), 1);
    lab.post("configmaps", &json!({"metadata": {"name": "settings"}}))
        .expect_success();
    until("a check that is remembered", || {
        let before = remembered();
        assert_eq!(diff("a").warnings, [""; 0]);
        remembered() > before
    });
    lab.delete("configmaps/settings");
    assert_eq!(diff("b").warnings.len(), 1);
}

#[test]
fn a_check_that_could_not_try_the_pod_is_not_remembered() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager(&[]));
    let labels =
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    lab.api
        .patch(&format!("/api/v1/namespaces/{}", lab.namespace), &labels)
        .expect_success();
    let diff = |name| lab.post("cronjobs?dryRun=All", &cronjob(name, json!({})));
    diff("a").expect_success();
    lab.post("serviceaccounts", &json!({"metadata": {"name": "default"}}))
        .expect_success();
    assert!(diff("a").invalid().contains("PodSecurity"));
}

#[test]
fn a_spec_that_is_no_object_gets_the_schemas_answer() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager(&[]));
    let object = merged(cronjob("a", json!({})), json!({"spec": "text"}));
    let reply = lab.post("cronjobs", &object);
    assert!(reply.text.contains("must be of type object"), "{reply:?}");
}
