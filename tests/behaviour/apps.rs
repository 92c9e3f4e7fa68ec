//! The optional kinds.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{Manager, documents, proxy::Proxy, read, until, webhooks::decode};

pub const ENABLED: [&str; 2] = ["--enable-kinds=WebApp,Workload", "--log-level=debug"];
const REVISION: &str = "apps.tutorial.kubebuilder.io/data-revision";
const PARENT_NAME: &str = "apps.tutorial.kubebuilder.io/workload-name";

pub fn sample(kind: &str, spec: Value) -> Value {
    merged(
        documents(&read(&format!("config/samples/apps/{kind}.yaml"))).remove(0),
        json!({"spec": spec}),
    )
}

pub fn admit_through(lab: &Lab, manager: Manager) -> Manager {
    let manifests = lab.plane.kustomize("config/apps");
    lab.register(manager.port("webhooks"), Some(&manager.ca()), manifests);
    testbed::webhooks::wait_until_active(&lab.api, &lab.namespace);
    manager
}

/// Does what the Deployment controller would, as there is none here.
pub fn roll_out(lab: &Lab, deployment: &str) {
    let path = format!("deployments/{deployment}");
    let live = lab.get(&path);
    let count = &live["spec"]["replicas"];
    let status = json!({"observedGeneration": live["metadata"]["generation"], "replicas": count, "updatedReplicas": count, "readyReplicas": count, "availableReplicas": count});
    lab.patch(&format!("{path}/status"), json!({"status": status}))
        .expect_success();
}

pub fn wait_until_applied(lab: &Lab, resource: &str) -> Value {
    lab.wait_for(resource, |object| {
        let degraded = condition(object, "Degraded");
        degraded["status"] == "False"
            && degraded["observedGeneration"] == object["metadata"]["generation"]
    })
}

#[test]
fn a_webapp_is_defaulted_built_scaled_repaired_and_pruned_with_no_idle_writes() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let _manager = admit_through(&lab, lab.manager_behind(&proxy, &ENABLED));
    let spec = &lab
        .post("webapps", &sample("webapp", json!({})))
        .expect_success()["spec"];
    assert_eq!((&spec["replicas"], &spec["port"]), (&json!(1), &json!(80)));
    assert_eq!(
        condition(&wait_until_applied(&lab, "webapps/shop"), "Ready")["status"],
        "False"
    );
    assert_eq!(
        lab.get("ingresses/shop")["spec"]["rules"][0]["host"],
        "shop.example.com"
    );
    assert_eq!(
        lab.get("services/shop")["spec"]["selector"],
        lab.get("deployments/shop")["spec"]["template"]["metadata"]["labels"]
    );

    lab.kubectl(&["scale", "webapp", "shop", "--replicas=3"], "")
        .expect_success();
    lab.wait_for("deployments/shop", |deployment| {
        deployment["spec"]["replicas"] == 3
    });
    let applies = || proxy.requests(&["force=true"]).len();
    wait_until_applied(&lab, "webapps/shop");
    let before = applies();
    roll_out(&lab, "shop");
    lab.wait_for("webapps/shop", |app| {
        app["status"]["readyReplicas"] == 3 && condition(app, "Ready")["status"] == "True"
    });
    let status_writes = proxy.requests(&["PATCH", "/webapps/"]).len();
    lab.let_controller_work();
    assert_eq!(
        (applies(), proxy.requests(&["PATCH", "/webapps/"]).len()),
        (before, status_writes)
    );

    lab.kubectl(&["set", "image", "deployment/shop", "app=other"], "")
        .expect_success();
    lab.delete("services/shop");
    lab.wait_for("deployments/shop", |deployment| {
        deployment["spec"]["template"]["spec"]["containers"][0]["image"] == "nginx"
    });
    lab.wait_for("services/shop", |_| true);
    lab.patch(
        "webapps/shop",
        json!({"spec": {"enableService": false, "enableIngress": false}}),
    )
    .expect_success();
    until("pruning", || {
        !lab.exists("services/shop") && !lab.exists("ingresses/shop")
    });
}

#[test]
fn a_strangers_object_is_never_changed_or_deleted() {
    let lab = Lab::new();
    let _manager = lab.manager(&ENABLED);
    let stranger = lab
        .post(
            "services",
            &json!({"metadata": {"name": "shop"}, "spec": {"ports": [{"port": 1}]}}),
        )
        .expect_success();
    lab.post(
        "webapps",
        &sample("webapp", json!({"enableIngress": false})),
    )
    .expect_success();
    let app = lab.wait_for("webapps/shop", |app| {
        condition(app, "Degraded")["reason"] == "NameClash"
    });
    assert!(text(&condition(&app, "Degraded")["message"]).contains("Service shop"));
    lab.patch("webapps/shop", json!({"spec": {"enableService": false}}))
        .expect_success();
    wait_until_applied(&lab, "webapps/shop");
    assert_eq!(lab.get("services/shop"), stranger);

    // The guard for a stranger that appears between the check and the apply.
    let apply = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "shop", "resourceVersion": "1"}});
    assert_eq!(
        lab.api
            .send(
                "PATCH",
                &lab.path("services/shop?fieldManager=x&force=true"),
                "application/apply-patch+yaml",
                &apply.to_string()
            )
            .code,
        409
    );

    lab.post("secrets", &json!({"metadata": {"name": "worker-login"}}))
        .expect_success();
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    lab.wait_for("workloads/worker", |workload| {
        condition(workload, "Degraded")["reason"] == "NameClash"
    });
    assert!(
        !lab.exists("deployments/worker"),
        "no pod starts before its Secrets exist"
    );
    lab.delete("secrets/worker-login");
    lab.wait_for("deployments/worker", |_| true);
}

/// Deletes an object and creates it again as a backup tool would, with `metadata` merged in.
fn restore(lab: &Lab, resource: &str, metadata: Value) -> Value {
    let dropped = json!({"uid": null, "resourceVersion": null, "ownerReferences": null, "managedFields": null});
    let mut saved = merged(
        lab.get(resource),
        json!({"metadata": dropped, "status": null}),
    );
    if saved["kind"] == "Service" {
        saved = merged(
            saved,
            json!({"spec": {"clusterIP": null, "clusterIPs": null}}),
        );
    }
    lab.delete(resource);
    let (collection, _) = resource.split_once('/').unwrap();
    lab.post(collection, &merged(saved, json!({"metadata": metadata})))
        .expect_success()
}

#[test]
fn restored_children_are_adopted_by_their_own_parent_alone() {
    let lab = Lab::new();
    let manager = lab.manager(&ENABLED);
    let families = [
        (
            "webapps/shop",
            ["deployments/shop", "services/shop", "ingresses/shop"],
        ),
        (
            "workloads/worker",
            [
                "deployments/worker",
                "secrets/worker-login",
                "configmaps/worker-settings",
            ],
        ),
    ];
    lab.post("webapps", &sample("webapp", json!({})))
        .expect_success();
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    for (parent, _) in families {
        wait_until_applied(&lab, parent);
    }
    manager.stop();

    // Children that 0.1.0 made do not name their parent.
    let unnamed = json!({"annotations": {"apps.tutorial.kubebuilder.io/webapp-name": null}});
    let mut restored = Vec::new();
    for (parent, children) in families {
        for child in children {
            restored.push((parent, child, restore(&lab, child, unnamed.clone())));
        }
    }
    restore(&lab, "webapps/shop", json!({}));
    restore(&lab, "workloads/worker", json!({"name": "rival"}));
    let secret = lab.get("secrets/worker-login");
    let _manager = lab.manager(&ENABLED);
    lab.wait_for("workloads/rival", |rival| {
        condition(rival, "Degraded")["reason"] == "NameClash"
    });
    assert_eq!(lab.get("secrets/worker-login"), secret);

    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    for (parent, child, before) in restored {
        let parent = wait_until_applied(&lab, parent);
        let metadata = &lab.get(child)["metadata"];
        assert_eq!(metadata["uid"], before["metadata"]["uid"], "{child}");
        assert_eq!(
            metadata["ownerReferences"][0]["uid"], parent["metadata"]["uid"],
            "{child}"
        );
    }
    lab.patch("webapps/shop", json!({"spec": {"enableIngress": false}}))
        .expect_success();
    until("pruning", || !lab.exists("ingresses/shop"));
}

#[test]
fn our_label_does_not_give_away_what_another_controls() {
    let lab = Lab::new();
    let _manager = lab.manager(&ENABLED);
    let metadata = json!({
        "name": "worker-login",
        "labels": {"apps.tutorial.kubebuilder.io/workload-uid": "gone"},
        "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a", "controller": true}],
    });
    let secret = lab
        .post("secrets", &json!({"metadata": metadata}))
        .expect_success();
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    lab.wait_for("workloads/worker", |workload| {
        condition(workload, "Degraded")["reason"] == "NameClash"
    });
    assert_eq!(lab.get("secrets/worker-login"), secret);
}

#[test]
fn a_workload_mounts_its_data_rolls_once_per_change_and_prunes() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let manager = admit_through(&lab, lab.manager_behind(&proxy, &ENABLED));
    let change = |spec: Value| {
        lab.patch("workloads/worker", json!({"spec": spec}))
            .expect_success();
        wait_until_applied(&lab, "workloads/worker");
    };
    let pod = || lab.get("deployments/worker")["spec"]["template"].take();
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    assert_eq!(
        wait_until_applied(&lab, "workloads/worker")["status"]["ready"],
        false
    );
    let mounts: Vec<_> = pod()["spec"]["containers"][0]["volumeMounts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mount| mount["mountPath"].clone())
        .collect();
    assert_eq!(mounts, ["/etc/secrets/worker-login", "/settings"]);
    roll_out(&lab, "worker");
    lab.wait_for("workloads/worker", |workload| {
        workload["status"]["ready"] == true
    });

    let first = pod();
    change(json!({"template": {"spec": {"replicas": 2}}}));
    lab.delete("secrets/worker-login");
    lab.wait_for("secrets/worker-login", |secret| {
        decode(&secret["data"]["password"]) == "change-me"
    });
    lab.patch(
        "configmaps/worker-settings",
        json!({"data": {"by-hand": "1"}}),
    )
    .expect_success();
    let copied = json!({"annotations": {"deployment.kubernetes.io/revision": "7"}});
    change(json!({"template": {"metadata": copied, "spec": {"replicas": 3}}}));
    assert_eq!(
        lab.get("deployments/worker")["metadata"]["annotations"],
        json!({PARENT_NAME: "worker"})
    );
    assert_eq!(pod(), first, "neither scaling nor a repair rolls the pods");

    let generation = || {
        lab.get("deployments/worker")["metadata"]["generation"]
            .as_i64()
            .unwrap()
    };
    let before = generation();
    change(json!({"secrets": [{"name": "worker-login", "stringData": {"token": "hunter2"}}]}));
    assert!(pod() != first && generation() == before + 1);
    assert_eq!(
        lab.get("secrets/worker-login")["data"],
        json!({"token": "aHVudGVyMg=="})
    );
    let visible = json!([
        lab.get("workloads/worker")["status"],
        lab.get("deployments/worker"),
        lab.get("events"),
        manager.process.log()
    ])
    .to_string();
    assert!(
        ["hunter2", "aHVudGVyMg", "change-me"]
            .iter()
            .all(|value| !visible.contains(value))
    );
    for line in proxy.requests(&["GET", "/secrets?"]) {
        // Between watches, the metadata of one object tells the collection's version.
        let is_version_check = line.split(['?', '&', ' ']).any(|part| part == "limit=1");
        assert!(
            is_version_check || line.contains("labelSelector"),
            "only our own Secrets are cached: {line}"
        );
    }

    change(
        json!({"configMaps": null, "template": {"kind": "DaemonSet", "spec": {"replicas": null}}}),
    );
    assert_eq!(
        [
            "daemonsets/worker",
            "deployments/worker",
            "configmaps/worker-settings"
        ]
        .map(|child| lab.exists(child)),
        [true, false, false]
    );
    change(json!({"template": {"kind": "StatefulSet"}}));
    assert_eq!(
        ["statefulsets/worker", "daemonsets/worker"].map(|child| lab.exists(child)),
        [true, false]
    );
}

#[test]
fn bad_objects_are_denied_without_repeating_a_secret() {
    let lab = Lab::new();
    let _manager = admit_through(&lab, lab.manager(&ENABLED));
    let named = |name: &str| {
        merged(
            sample("webapp", json!({})),
            json!({"metadata": {"name": name}}),
        )
    };
    for (collection, object, fault) in [
        (
            "webapps",
            sample("webapp", json!({"enableService": false})),
            "spec.enableIngress",
        ),
        (
            "webapps",
            sample("webapp", json!({"host": "https://shop.example.com"})),
            "spec.host",
        ),
        ("webapps", sample("webapp", json!({"port": 0})), "spec.port"),
        ("webapps", named("1shop"), "metadata.name"),
        ("webapps", named("my.shop"), "metadata.name"),
        (
            "workloads",
            sample("workload", json!({"template": {"kind": "Job"}})),
            "spec.template.kind",
        ),
        (
            "workloads",
            sample(
                "workload",
                json!({"template": {"metadata": {"namespace": "kube-system"}}}),
            ),
            "spec.template.metadata.namespace",
        ),
        (
            "workloads",
            sample(
                "workload",
                json!({"template": {"spec": {"selector": {"matchLabels": {"app": "other"}}}}}),
            ),
            "spec.template.spec.template.metadata.labels",
        ),
        (
            "workloads",
            sample(
                "workload",
                json!({"secrets": [{"name": "a"}, {"name": "a"}]}),
            ),
            "spec.secrets[1].name",
        ),
        (
            "workloads",
            sample(
                "workload",
                json!({"secrets": [{"name": "a", "mountPath": "/settings"}]}),
            ),
            "spec.configMaps[0].mountPath",
        ),
        (
            "workloads",
            sample(
                "workload",
                json!({"secrets": [{"name": "a", "data": {"key": "hunter2!"}}]}),
            ),
            "spec.secrets[0].data[key]",
        ),
    ] {
        let message = lab.post(collection, &object).invalid();
        assert!(
            message.contains(fault) && !message.contains("hunter2"),
            "{message}"
        );
    }
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    let relabelled = json!({"selector": {"matchLabels": {"new": "label"}}, "template": {"metadata": {"labels": {"new": "label"}}}});
    assert!(
        lab.patch(
            "workloads/worker",
            json!({"spec": {"template": {"spec": relabelled}}})
        )
        .invalid()
        .contains("selector")
    );
}

#[test]
fn no_one_borrows_the_operators_rights() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let _manager = admit_through(&lab, lab.manager_behind(&proxy, &ENABLED));
    lab.kubectl(&["create", "serviceaccount", "dev"], "")
        .expect_success();
    lab.kubectl(
        &[
            "create",
            "role",
            "dev",
            "--verb=create,patch",
            "--resource=webapps,workloads,deployments,configmaps",
        ],
        "",
    )
    .expect_success();
    lab.kubectl(
        &[
            "create",
            "rolebinding",
            "dev",
            "--role=dev",
            &format!("--serviceaccount={}:dev", lab.namespace),
        ],
        "",
    )
    .expect_success();
    let dev = lab.plane.as_service_account(&lab.namespace, "dev");
    let plain = sample(
        "webapp",
        json!({"enableService": false, "enableIngress": false}),
    );
    until("the role", || {
        dev.post(&lab.path("webapps"), &plain).is_success()
    });
    assert!(
        dev.patch(
            &lab.path("webapps/shop"),
            &json!({"spec": {"enableService": true}})
        )
        .invalid()
        .contains("may not create services")
    );
    assert!(
        dev.post(&lab.path("workloads"), &sample("workload", json!({})))
            .invalid()
            .contains("may not create secrets")
    );

    proxy.spoil(
        &["subjectaccessreviews"],
        testbed::proxy::Fault::Unavailable,
    );
    assert!(
        lab.post("workloads", &sample("workload", json!({})))
            .invalid()
            .contains("cannot find out")
    );
    lab.patch("webapps/shop", json!({"metadata": {"labels": {"a": "b"}}}))
        .expect_success();
}

#[test]
fn the_optional_kinds_are_off_by_default() {
    assert_eq!(
        standalone(&[])
            .post("/mutate-apps-tutorial-kubebuilder-io-v1-webapp", "{}")
            .code,
        404
    );
}

#[test]
fn a_workload_that_nests_too_deeply_is_denied_and_if_stored_stops_no_other() {
    let lab = Lab::new();
    let deep = |levels| {
        let nested = r#"{"x":"#.repeat(levels) + "1" + &"}".repeat(levels);
        let object = merged(
            sample("workload", json!({"template": {"x": "NESTED"}})),
            json!({"metadata": {"name": format!("deep-{levels}")}}),
        );
        lab.api.send(
            "POST",
            &lab.path("workloads"),
            "application/json",
            &object.to_string().replace("\"NESTED\"", &nested),
        )
    };
    assert!(deep(200).is_success());
    let _manager = admit_through(&lab, lab.manager(&ENABLED));
    assert!(deep(100).invalid().contains("nest at most 64"));
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    wait_until_applied(&lab, "workloads/worker");
}

/// Reports a rollout that is getting nowhere, as the Deployment controller would.
fn hold_up(lab: &Lab, deployment: &str, conditions: Value) {
    let path = format!("deployments/{deployment}");
    let generation = &lab.get(&path)["metadata"]["generation"];
    let status = json!({"observedGeneration": generation, "conditions": conditions});
    lab.patch(&format!("{path}/status"), json!({"status": status}))
        .expect_success();
}

#[test]
fn a_rollout_that_gets_nowhere_degrades_its_parent_until_it_is_mended() {
    let lab = Lab::new();
    let _manager = lab.manager(&ENABLED);
    let late =
        json!({"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"});
    let refused = json!({"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "exceeded\nquota"});
    for (kind, name, edit) in [
        ("webapp", "shop", json!({"replicas": 2})),
        (
            "workload",
            "worker",
            json!({"template": {"spec": {"replicas": 2}}}),
        ),
    ] {
        let parent = format!("{kind}s/{name}");
        lab.post(&format!("{kind}s"), &sample(kind, json!({})))
            .expect_success();
        wait_until_applied(&lab, &parent);
        for (conditions, reason, cause) in [
            (
                json!([late]),
                "ProgressDeadlineExceeded",
                "0 of 1 pods are ready",
            ),
            (json!([late, refused]), "ReplicaFailure", "exceeded quota"),
        ] {
            hold_up(&lab, name, conditions);
            let object = lab.wait_for(&parent, |it| condition(it, "Degraded")["reason"] == reason);
            let states =
                ["Ready", "Degraded", "Stalled"].map(|it| text(&condition(&object, it)["status"]));
            assert_eq!(states, ["False", "True", "False"]);
            let message = text(&condition(&object, "Degraded")["message"]);
            assert!(message.contains(cause), "{message}");
        }
        // The Deployment's conditions are still there, but are about the spec before.
        lab.patch(&parent, json!({"spec": edit})).expect_success();
        wait_until_applied(&lab, &parent);
        roll_out(&lab, name);
        lab.wait_for(&parent, |it| condition(it, "Ready")["status"] == "True");
    }

    hold_up(&lab, "worker", json!([late]));
    lab.patch(
        "deployments/worker/status",
        json!({"status": {"availableReplicas": 0}}),
    )
    .expect_success();
    lab.wait_for("workloads/worker", |it| {
        condition(it, "Degraded")["status"] == "True"
    });
    lab.delete("secrets/worker-login");
    let repaired = lab.wait_for("secrets/worker-login", |_| true);
    assert_eq!(
        repaired["metadata"]["annotations"][REVISION], "1",
        "a repair rolls no pods, even while the rollout is held up"
    );
}

#[test]
fn an_unreadable_spec_stalls_and_an_unreadable_status_is_told_and_replaced() {
    let lab = Lab::new();
    for (kind, name) in [("webapp", "shop"), ("workload", "worker")] {
        lab.post(&format!("{kind}s"), &sample(kind, json!({})))
            .expect_success();
        let untimed = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        lab.patch(&format!("{kind}s/{name}/status"), untimed)
            .expect_success();
    }
    let _manager = lab.manager(&ENABLED);
    let too_deep = r#"{"x":"#.repeat(200) + "1" + &"}".repeat(200);
    for (kind, name, spoil, field, mend) in [
        (
            "webapp",
            "shop",
            r#"{"port": 4294967296}"#.to_owned(),
            "spec.port",
            json!({"port": 80}),
        ),
        (
            "workload",
            "worker",
            format!(r#"{{"template": {too_deep}}}"#),
            "spec",
            json!({"template": {"x": null}}),
        ),
    ] {
        let parent = format!("{kind}s/{name}");
        wait_until_applied(&lab, &parent);
        assert_eq!(
            lab.wait_for_events(name, "UnreadableStatus"),
            ["cannot read status.conditions[0]; the status is written afresh"]
        );

        let deployment = lab.get(&format!("deployments/{name}"));
        let patch = format!(r#"{{"spec": {spoil}}}"#);
        let spoiled = lab.api.send(
            "PATCH",
            &lab.path(&parent),
            "application/merge-patch+json",
            &patch,
        );
        assert!(spoiled.is_success(), "{}", spoiled.text);
        let message = format!("cannot read {field}");
        assert_eq!(lab.wait_for_events(name, "InvalidSpec"), [&*message]);
        let stalled = r#"jsonpath={.status.conditions[?(@.type=="Stalled")]['status','message']}"#;
        until("Stalled", || {
            lab.kubectl(&["get", &parent, "-o", stalled], "")
                .expect_success()
                == format!("True {message}")
        });
        assert_eq!(lab.get(&format!("deployments/{name}")), deployment);

        lab.patch(&parent, json!({"spec": mend})).expect_success();
        let mended = wait_until_applied(&lab, &parent);
        assert_eq!(condition(&mended, "Stalled")["status"], "False");
    }
}
