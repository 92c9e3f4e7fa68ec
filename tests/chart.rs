//! The Helm chart stays in step with the kustomize output, and the alert rules fire as meant.

#[path = "behaviour/lab.rs"]
#[expect(dead_code, reason = "most of it is for the behaviour tests")]
mod lab;
mod monitoring;

use serde_json::{Value, json};
use std::{collections::BTreeMap, process::Command};
use testbed::{Outcome, Scratch, checkout, documents, run, tools};

fn helm_template(settings: &[&str]) -> Outcome {
    let mut helm = Command::new(tools::extra("helm", "kubernetes-helm"));
    helm.args(["template", "cronwarden", "--namespace=cronwarden-system"])
        .arg(checkout("config/chart"));
    run(
        helm.args(settings.iter().map(|setting| format!("--set={setting}"))),
        "",
    )
}

fn kustomize(entry: &str, components: &[&str]) -> String {
    let scratch = Scratch::default();
    std::os::unix::fs::symlink(checkout("config"), scratch.path("config")).unwrap();
    let components: Vec<_> = components
        .iter()
        .map(|name| format!("config/components/{name}"))
        .collect();
    scratch.write(
        "kustomization.yaml",
        json!({"resources": [entry], "components": components}).to_string(),
    );
    run(
        Command::new(tools::path("kubectl"))
            .arg("kustomize")
            .arg(scratch.path("")),
        "",
    )
    .expect_success()
}

/// By kind and name, without what only Helm or only kustomize adds.
fn objects(yaml: &str) -> BTreeMap<String, Value> {
    let helm_only = json!({"metadata": {
        "labels": {"app.kubernetes.io/instance": null, "app.kubernetes.io/managed-by": null, "helm.sh/chart": null},
        "annotations": {"helm.sh/resource-policy": null},
    }});
    let objects = documents(yaml)
        .into_iter()
        .filter(|object| object["kind"].is_string() && object["kind"] != "Namespace");
    let strip = |mut object: Value| {
        json_patch::merge(&mut object, &helm_only);
        (
            format!("{} {}", object["kind"], object["metadata"]["name"]),
            object,
        )
    };
    objects.map(strip).collect()
}

#[test]
fn the_chart_renders_what_kustomize_does() {
    let (cert_manager, apps) = (
        "certificates.mode=cert-manager",
        "enableKinds={WebApp,Workload}",
    );
    let everything = [
        cert_manager,
        apps,
        "networkPolicy.enabled=true",
        "serviceMonitor.enabled=true",
        "alerts.enabled=true",
        "dashboard.enabled=true",
        "secretChecks.enabled=true",
        "builtinAdvice.enabled=true",
    ];
    for (entry, components, settings) in [
        ("config/default", &[][..], &[][..]),
        ("config/cert-manager", &[], &[cert_manager]),
        ("config/apps", &[], &[apps]),
        (
            "config/cert-manager",
            &[
                "apps",
                "network-policy",
                "service-monitor",
                "alerts",
                "dashboard",
                "secret-checks",
                "builtin-advice",
            ],
            &everything,
        ),
    ] {
        let (ours, charts) = (
            objects(&kustomize(entry, components)),
            objects(&helm_template(settings).expect_success()),
        );
        assert!(ours.len() > 15);
        assert_eq!(
            ours.keys().collect::<Vec<_>>(),
            charts.keys().collect::<Vec<_>>(),
            "{entry}"
        );
        for (key, object) in ours {
            assert_eq!(object, charts[&key], "{key} in {entry}");
        }
    }
}

#[test]
fn a_value_turns_the_gauges_off() {
    let rendered = helm_template(&["cronjobMetrics.enabled=false"]).expect_success();
    assert!(rendered.contains("- --cronjob-metrics=false\n"));
}

#[test]
fn the_ports_the_host_network_the_selector_and_the_zones_reach_every_object_that_needs_them() {
    let settings = [
        "webhook.port=10250",
        "metrics.port=10251",
        "probes.port=10252",
        "hostNetwork=true",
        "webhook.namespaceSelector.matchLabels.team=a",
        "timeZones.volume.hostPath.path=/usr/share/zoneinfo",
        "networkPolicy.enabled=true",
        "builtinAdvice.enabled=true",
        "enableKinds={WebApp,Workload}",
        "nodeSelector.pool=system",
    ];
    let rendered = helm_template(&settings).expect_success();
    assert!(!rendered.contains("9443") && !rendered.contains("8081"));
    assert_eq!(
        rendered.matches("team: a").count(),
        rendered.matches("admissionReviewVersions").count()
    );
    let pod = &objects(&rendered)[r#""Deployment" "cronwarden""#]["spec"]["template"]["spec"];
    assert_eq!(pod["hostNetwork"], true);
    assert_eq!(
        pod["nodeSelector"],
        json!({"kubernetes.io/os": "linux", "pool": "system"})
    );
    let manager = &pod["containers"][0];
    assert_eq!(
        manager["env"][1]["value"],
        manager["volumeMounts"][0]["mountPath"]
    );
    lab::PLANE.create_namespace("cronwarden-system");
    lab::PLANE
        .kubectl(
            &["apply", "--server-side", "--dry-run=server", "-f-"],
            &rendered,
        )
        .expect_success();
}

#[test]
fn the_values_schema_refuses_a_typo() {
    for setting in [
        "certificates.mode=letsencrypt",
        "replica=3",
        "webhook.port=443",
    ] {
        assert!(helm_template(&[setting]).failed().contains("schema"));
    }
    assert!(
        helm_template(&["webhook.port=8443"])
            .failed()
            .contains("must differ")
    );
}

#[test]
fn the_alert_rules_pass_their_promtool_tests() {
    let mut promtool = Command::new("promtool");
    assert!(
        run(
            promtool
                .args(["test", "rules"])
                .arg(checkout("config/components/alerts/rules_test.yaml")),
            ""
        )
        .expect_success()
        .contains("SUCCESS")
    );
}
