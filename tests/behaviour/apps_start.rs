//! Whether the pods of a WebApp or a Workload could start, and why they have not. There is no
//! workload controller or kubelet here, so these tests write what those would.

use crate::{
    apps::{ENABLED, admit_through, roll_out, sample, wait_until_applied},
    lab::*,
};
use serde_json::{Value, json};
use testbed::{Manager, Reply, documents, proxy::Proxy, read, until};

/// A manager with the shipped roles and no other right.
fn shipped_manager(lab: &Lab) -> Manager {
    let account = json!({"metadata": {"name": "default"}});
    lab.post("serviceaccounts", &account).expect_success();
    lab.grant_to_manager("config/rbac/role.yaml");
    let subject = json!({"kind": "ServiceAccount", "name": "default", "namespace": lab.namespace});
    let rbac = "/apis/rbac.authorization.k8s.io/v1";
    for role in documents(&read("config/components/apps/role.yaml")) {
        if role["kind"] != "ClusterRole" {
            continue;
        }
        let own_name = format!("{}-{}", name(&role), lab.namespace);
        let metadata = json!({"name": own_name});
        let role = json!({"metadata": metadata, "rules": role["rules"]});
        let reference = json!({"kind": "ClusterRole", "name": own_name});
        let binding = json!({"metadata": metadata, "roleRef": reference, "subjects": [subject]});
        for (collection, object) in [("clusterroles", role), ("clusterrolebindings", binding)] {
            let path = format!("{rbac}/{collection}");
            lab.api.post(&path, &object).expect_success();
        }
    }
    let account = lab.plane.as_service_account(&lab.namespace, "default");
    let mut command = lab.command(&ENABLED);
    command.env(
        "KUBECONFIG",
        lab.plane.kubeconfig_for(&account.url, &account.token),
    );
    Manager::start(command)
}

fn try_webapp(lab: &Lab, spec: Value) -> Reply {
    lab.post("webapps?dryRun=All", &sample("webapp", spec))
}

/// The sample Workload as a `kind`, with these fields in its pod's spec.
fn workload(kind: &str, pod: Value) -> Value {
    let template = json!({"kind": kind, "spec": {"template": {"spec": pod}}});
    sample("workload", json!({"template": template}))
}

#[track_caller]
fn expect_denial(reply: Reply, words: &str) {
    let message = reply.invalid();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn expect_warning(reply: Reply, words: &str) {
    let is_warned = reply.warnings.concat().contains(words);
    assert!(reply.is_success() && is_warned, "{reply:?}");
}

#[track_caller]
fn expect_silence(reply: Reply) {
    assert!(reply.is_success() && reply.warnings.is_empty(), "{reply:?}");
}

#[test]
fn a_webapps_faults_are_reported_at_its_own_fields() {
    let lab = Lab::new();
    let _manager = admit_through(&lab, shipped_manager(&lab));
    expect_silence(try_webapp(&lab, json!({})));
    let plain = json!({"name": "A", "value": "1"});
    let root = json!({"runAsUser": 0, "runAsNonRoot": true});
    let oversized = json!({"requests": {"cpu": 2}, "limits": {"cpu": 1}});
    for (spec, fault) in [
        (json!({"image": "Shop:${TAG}"}), "spec.image: "),
        (
            json!({"securityContext": root}),
            "spec.securityContext.runAsUser: ",
        ),
        (json!({"resources": oversized}), "spec.resources.requests: "),
        (
            json!({"env": [plain, {"name": "B=C"}]}),
            "spec.env[1].name: ",
        ),
        (json!({"env": [plain, plain]}), "spec.env[1].name: "),
        (
            json!({"env": [{"name": "PORT", "value": "1"}]}),
            "PORT is always spec.port",
        ),
        (
            json!({"imagePullSecrets": [{}]}),
            "spec.imagePullSecrets[0].name: ",
        ),
    ] {
        expect_denial(try_webapp(&lab, spec), fault);
    }
    let secret = json!({"name": "B", "valueFrom": {"secretKeyRef": {"name": "db", "key": "a"}}});
    expect_warning(
        try_webapp(&lab, json!({"env": [plain, secret]})),
        "spec.env[1].valueFrom.secretKeyRef: Secret",
    );
    let annotations = json!({"batch.tutorial.kubebuilder.io/ignore": "pod-start"});
    let ignoring = merged(
        sample("webapp", json!({"image": "a:"})),
        json!({"metadata": {"annotations": annotations}}),
    );
    expect_silence(lab.post("webapps", &ignoring));
}

#[test]
fn a_webapp_can_meet_the_restricted_profile_and_a_quota_and_scaling_is_never_denied() {
    let lab = Lab::new();
    let _manager = admit_through(&lab, shipped_manager(&lab));
    expect_silence(lab.post("webapps", &sample("webapp", json!({}))));
    expect_silence(lab.post("workloads", &sample("workload", json!({}))));
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    let namespace = format!("/api/v1/namespaces/{}", lab.namespace);
    lab.api
        .patch(&namespace, &json!({"metadata": {"labels": labels}}))
        .expect_success();
    let hard = json!({"limits.memory": "1Gi"});
    let quota = json!({"metadata": {"name": "q"}, "spec": {"hard": hard}});
    lab.post("resourcequotas", &quota).expect_success();
    let status = json!({"status": {"hard": hard, "used": {"limits.memory": "0"}}});
    lab.patch("resourcequotas/q/status", status)
        .expect_success();

    let edit = |spec: Value| lab.patch("webapps/shop?dryRun=All", json!({"spec": spec}));
    let context = json!({
        "runAsNonRoot": true,
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    });
    until("Pod Security", || !edit(json!({"image": "b"})).is_success());
    until("the quota", || {
        !edit(json!({"securityContext": context})).is_success()
    });
    let refused = "spec.securityContext: its pod would be refused: violates PodSecurity";
    expect_denial(edit(json!({"image": "b"})), refused);
    expect_warning(edit(json!({"image": "b", "replicas": 0})), refused);
    expect_denial(
        edit(json!({"securityContext": context})),
        "spec.resources: its pod would be refused: failed quota",
    );
    edit(json!({"replicas": 3, "enableIngress": false})).expect_success();
    let rescaled =
        json!({"template": {"spec": {"replicas": 3}}, "secrets": [{"name": "worker-login"}]});
    lab.patch("workloads/worker", json!({"spec": rescaled}))
        .expect_success();
    let as_daemons = json!({"template": {"kind": "DaemonSet", "spec": {"replicas": null}}});
    expect_denial(
        lab.patch("workloads/worker", json!({"spec": as_daemons})),
        "violates PodSecurity",
    );

    let spec = json!({
        "command": ["serve"],
        "args": ["--port=$(PORT)"],
        "env": [{"name": "A", "value": "1"}],
        "resources": {"limits": {"memory": "64Mi", "cpu": 0.5}},
        "securityContext": context,
        "imagePullSecrets": [{"name": "registry"}],
    });
    expect_silence(lab.patch("webapps/shop", json!({"spec": spec})));
    wait_until_applied(&lab, "webapps/shop");
    let template = lab.get("deployments/shop")["spec"]["template"].take();
    let pod = merged(template, json!({"metadata": {"name": "shop"}}));
    let pod = lab.post("pods", &pod).expect_success();
    let container = &pod["spec"]["containers"][0];
    for field in ["command", "args", "securityContext"] {
        assert_eq!(container[field], spec[field]);
    }
    assert_eq!(
        container["env"],
        json!([{"name": "PORT", "value": "80"}, spec["env"][0]])
    );
    assert_eq!(container["resources"]["limits"]["cpu"], "500m");
    assert_eq!(pod["spec"]["imagePullSecrets"], spec["imagePullSecrets"]);
}

#[test]
fn a_workloads_pod_is_checked_with_what_will_be_made_for_it() {
    let lab = Lab::new();
    let _manager = admit_through(&lab, shipped_manager(&lab));
    let apply = |object: Value| lab.post("workloads?dryRun=All", &object);
    for kind in ["Deployment", "DaemonSet", "StatefulSet"] {
        expect_silence(apply(workload(kind, json!({}))));
        expect_denial(
            apply(workload(
                kind,
                json!({"containers": [{"name": "a", "image": "a:"}]}),
            )),
            "spec.template.spec.template.spec.containers[0].image: ",
        );
        expect_warning(
            apply(workload(kind, json!({"serviceAccountName": "absent"}))),
            "spec.template.spec.template.spec.serviceAccountName: ",
        );
    }
    let mounts = json!([{"name": "data", "mountPath": "/data"}]);
    let pod = json!({"containers": [{"name": "a", "image": "a", "volumeMounts": mounts}]});
    let claim =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claims = json!({"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}]});
    let unclaimed = workload("StatefulSet", pod);
    expect_denial(
        apply(unclaimed.clone()),
        "containers[0].volumeMounts[0].name",
    );
    expect_silence(apply(merged(
        unclaimed,
        json!({"spec": {"template": {"spec": claims}}}),
    )));
}

#[test]
fn a_service_account_that_is_removed_from_a_workload_leaves_its_pods() {
    let lab = Lab::new();
    let _manager = lab.manager(&ENABLED);
    lab.post("workloads", &sample("workload", json!({})))
        .expect_success();
    for spelling in ["serviceAccountName", "serviceAccount"] {
        for account in [json!("first"), json!("second"), Value::Null] {
            let template = json!({"spec": {"template": {"spec": {spelling: account}}}});
            lab.patch("workloads/worker", json!({"spec": {"template": template}}))
                .expect_success();
            wait_until_applied(&lab, "workloads/worker");
            let pod = lab.get("deployments/worker")["spec"]["template"]["spec"].take();
            assert_eq!(pod["serviceAccountName"], account, "{spelling}");
        }
    }
}

/// Creates a Workload of `kind` whose controller has made the revisions `old` and `new`, and
/// returns the path of its child.
fn begin_rollout(lab: &Lab, kind: &str, name: &str) -> String {
    let labels = json!({"app": name});
    let template = json!({"spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}});
    let own = json!({"metadata": {"name": name}, "spec": {"secrets": null, "configMaps": null, "template": template}});
    lab.post("workloads", &merged(workload(kind, json!({})), own))
        .expect_success();
    let path = format!("{}s/{name}", kind.to_lowercase());
    let child = lab.wait_for(&path, |_| true);
    let owner = json!({"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": child["metadata"]["uid"]});
    for (number, hash) in [(9, "old"), (10, "new")] {
        let (collection, record) = match kind {
            "Deployment" => (
                "replicasets",
                json!({"spec": {"selector": child["spec"]["selector"], "template": child["spec"]["template"]}}),
            ),
            _ => (
                "controllerrevisions",
                json!({"revision": number, "data": {}}),
            ),
        };
        let metadata = json!({
            "name": format!("{name}-{hash}"),
            "labels": revision_labels(name, hash),
            "annotations": {"deployment.kubernetes.io/revision": number.to_string()},
            "ownerReferences": [owner],
        });
        let collection = format!("/apis/apps/v1/namespaces/{}/{collection}", lab.namespace);
        lab.api
            .post(&collection, &merged(record, json!({"metadata": metadata})))
            .expect_success();
    }
    let status =
        json!({"observedGeneration": 1, "desiredNumberScheduled": 1, "updateRevision": "new"});
    lab.patch(&format!("{path}/status"), json!({"status": status}))
        .expect_success();
    path
}

fn revision_labels(name: &str, hash: &str) -> Value {
    json!({"app": name, "pod-template-hash": hash, "controller-revision-hash": hash})
}

/// Gives a revision its pod, whose container has these fields in its status.
fn set_pod(lab: &Lab, name: &str, hash: &str, fields: Value) {
    let pod = format!("{name}-{hash}");
    let metadata = json!({"name": pod, "labels": revision_labels(name, hash)});
    if !lab.exists(&format!("pods/{pod}")) {
        let spec = json!({"containers": [{"name": "main", "image": "app"}]});
        lab.post("pods", &json!({"metadata": metadata, "spec": spec}))
            .expect_success();
    }
    let container = merged(json!({"name": "main", "image": "app"}), fields);
    let status = json!({"status": {"containerStatuses": [container]}});
    lab.patch(&format!("pods/{pod}/status"), status)
        .expect_success();
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"state": {"waiting": {"reason": reason, "message": message}}})
}

#[track_caller]
fn expect_stuck(lab: &Lab, name: &str, cause: &str) -> Value {
    let object = lab.wait_for(&format!("workloads/{name}"), |it| {
        condition(it, "Degraded")["reason"] == "RolloutStuck"
    });
    let message = &condition(&object, "Degraded")["message"];
    assert_eq!(text(message), format!("The rollout is stuck: {cause}"));
    object
}

#[test]
fn a_stuck_rollout_gives_the_cause_in_its_new_pods_and_clears_by_itself() {
    let lab = Lab::new();
    let _manager = shipped_manager(&lab);
    let no_image = waiting("ErrImagePull", "not found");
    let no_secret = waiting("CreateContainerConfigError", r#"secret "db" not found"#);
    let ends = merged(
        waiting("CrashLoopBackOff", ""),
        json!({"lastState": {"terminated": {"exitCode": 0, "reason": "Completed"}}}),
    );
    let cases = [
        (
            "Deployment",
            "secret",
            no_secret,
            r#"container main cannot be created: secret "db" not found"#,
        ),
        (
            "DaemonSet",
            "image",
            no_image,
            r#"container main cannot get image "app": not found"#,
        ),
        (
            "StatefulSet",
            "ends",
            ends,
            "container main keeps crashing: it ended with exit code 0 (Completed)",
        ),
    ];
    for (kind, name, status, _) in &cases {
        begin_rollout(&lab, kind, name);
        set_pod(&lab, name, "old", waiting("CreateContainerError", "old"));
        set_pod(&lab, name, "new", status.clone());
    }
    let set = lab.get(&begin_rollout(&lab, "StatefulSet", "refused"));
    let subject = json!({"kind": "StatefulSet", "namespace": lab.namespace, "name": "refused", "uid": set["metadata"]["uid"]});
    let message = r#"create Pod refused-0 in StatefulSet refused failed error: pods "refused-0" is forbidden: exceeded quota"#;
    let event = json!({"metadata": {"name": "e"}, "involvedObject": subject, "reason": "FailedCreate", "message": message});
    lab.post("events", &event).expect_success();

    for (_, name, _, cause) in &cases {
        expect_stuck(&lab, name, cause);
    }
    expect_stuck(&lab, "refused", "its pod is refused: exceeded quota");
    for name in ["secret", "image", "ends", "refused"] {
        set_pod(&lab, name, "new", waiting("ContainerCreating", ""));
    }
    for name in ["secret", "image", "ends", "refused"] {
        lab.wait_for(&format!("workloads/{name}"), |it| {
            condition(it, "Ready")["reason"] == "RollingOut"
        });
    }
}

#[test]
fn a_complete_rollout_costs_no_read_and_the_same_cause_no_write_even_for_a_new_leader() {
    let lab = Lab::new();
    let manager = shipped_manager(&lab);
    lab.post("webapps", &sample("webapp", json!({})))
        .expect_success();
    wait_until_applied(&lab, "webapps/shop");
    roll_out(&lab, "shop");
    begin_rollout(&lab, "Deployment", "stuck");
    set_pod(&lab, "stuck", "new", waiting("CreateContainerError", "no"));
    let before = expect_stuck(&lab, "stuck", "container main cannot be created: no");
    manager.stop();

    let proxy = Proxy::start(&lab.api);
    let _manager = lab.manager_behind(&proxy, &ENABLED);
    until("a look", || !proxy.requests(&["GET", "/pods?"]).is_empty());
    lab.let_controller_work();
    assert_eq!(lab.get("workloads/stuck"), before);
    assert_eq!(proxy.requests(&["/replicasets?", "shop"]), [""; 0]);
    roll_out(&lab, "stuck");
    lab.wait_for("workloads/stuck", |it| it["status"]["ready"] == true);
}

#[test]
fn an_operator_that_may_not_list_pods_says_so_once_and_carries_on() {
    let lab = Lab::new();
    let manager = shipped_manager(&lab);
    let role = format!(
        "/apis/rbac.authorization.k8s.io/v1/namespaces/{}/roles/cronwarden-manager",
        lab.namespace
    );
    let mut rules = lab.api.get(&role).json()["rules"].take();
    rules
        .as_array_mut()
        .unwrap()
        .retain(|rule| rule["resources"] != json!(["pods"]));
    lab.api
        .patch(&role, &json!({"rules": rules}))
        .expect_success();
    for name in ["first", "second"] {
        begin_rollout(&lab, "Deployment", name);
    }
    let told = || {
        manager
            .process
            .log()
            .matches("will not show their cause")
            .count()
    };
    until("the notice", || told() > 0);
    lab.let_controller_work();
    assert_eq!(told(), 1);
    assert!(!manager.process.log().contains("a reconcile failed"));
    roll_out(&lab, "first");
    lab.wait_for("workloads/first", |it| it["status"]["ready"] == true);
}
