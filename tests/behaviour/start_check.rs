//! Whether a pod could start, at apply time and ahead of the slot. `make e2e` holds these verdicts
//! against a real kubelet.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{Manager, Reply, policy, proxy::Proxy, until};

const IGNORE: &str = "batch.tutorial.kubebuilder.io/ignore";

#[derive(Debug, Clone, Copy)]
enum Expected {
    Silence,
    Warning(&'static str),
    Denial(&'static str),
}
use Expected::*;

fn admitting() -> (Lab<'static>, Manager) {
    let lab = Lab::new();
    let manager = lab.admit_through(lab.manager_with_shipped_role());
    // The API server can take half a minute to accept owner references to a new kind.
    until("a clean check", || {
        apply(&lab, &template(), json!({})).warnings.is_empty()
    });
    (lab, manager)
}

fn apply(lab: &Lab, template: &Value, spec: Value) -> Reply {
    let spec = merged(spec, json!({"jobTemplate": template}));
    lab.post("cronjobs?dryRun=All", &cronjob("a", spec))
}

fn meets(reply: &Reply, expected: Expected) -> bool {
    let warned = reply.warnings.concat().replace(r#"\""#, "\"");
    match expected {
        Silence => reply.is_success() && warned.is_empty(),
        Warning(words) => reply.is_success() && warned.contains(words),
        Denial(words) => reply.code == 422 && text(&reply.json()["message"]).contains(words),
    }
}

/// The API server learns of a new rule a moment after it is stored, so the first case waits.
#[track_caller]
fn expect_all(lab: &Lab, cases: &[(Value, Expected)]) {
    let (first, expected) = &cases[0];
    let began = std::time::Instant::now();
    until("the first verdict", || {
        meets(&apply(lab, first, json!({})), *expected) || began.elapsed().as_secs() > 30
    });
    for (template, expected) in cases {
        let reply = apply(lab, template, json!({}));
        assert!(
            meets(&reply, *expected),
            "{template}\n{expected:?}\n{reply:?}"
        );
    }
}

fn env_from(kind: &str, name: &str, key: &str) -> Value {
    container(json!({"env": [{"name": "A", "valueFrom": {kind: {"name": name, "key": key}}}]}))
}

fn mounting(source: Value) -> Value {
    let volumes = pod(json!({"volumes": [merged(json!({"name": "v"}), source)]}));
    merged(
        volumes,
        container(json!({"volumeMounts": [{"name": "v", "mountPath": "/v"}]})),
    )
}

fn limited(memory: &str) -> Value {
    container(json!({"resources": {"limits": {"memory": memory}}}))
}

#[test]
fn what_no_kubelet_would_start_is_denied_and_what_is_missing_is_warned_of() {
    let (lab, _manager) = admitting();
    let settings =
        json!({"metadata": {"name": "settings"}, "data": {"a": "1"}, "binaryData": {"b": "AA=="}});
    lab.post("configmaps", &settings).expect_success();
    let root = json!({"runAsUser": 0, "runAsNonRoot": true});
    let image = "spec.jobTemplate.spec.template.spec.containers[0].image";
    let with_key = |key: &str| {
        mounting(json!({"configMap": {"name": "settings", "items": [{"key": key, "path": "p"}]}}))
    };
    let all_missing = json!({"serviceAccountName": "absent", "priorityClassName": "absent", "runtimeClassName": "absent"});
    expect_all(
        &lab,
        &[
            (template(), Silence),
            (
                pod(json!({"serviceAccountName": "default", "nodeSelector": {"no": "node"}})),
                Silence,
            ),
            (container(json!({"image": "busybox "})), Denial(image)),
            (
                container(json!({"image": "Team/App:${TAG}"})),
                Denial(image),
            ),
            (
                container(json!({"securityContext": root})),
                Denial("containers[0].securityContext.runAsUser"),
            ),
            (
                pod(json!({"serviceAccountName": "absent"})),
                Warning(r#"ServiceAccount "absent" does not exist"#),
            ),
            (
                pod(json!({"serviceAccount": "absent"})),
                Warning(r#"ServiceAccount "absent""#),
            ),
            (
                pod(all_missing.clone()),
                Warning(r#"PriorityClass "absent""#),
            ),
            (
                pod(all_missing.clone()),
                Warning(r#"RuntimeClass "absent""#),
            ),
            (
                merged(pod(all_missing), container(json!({"image": "a:"}))),
                Denial(image),
            ),
            (env_from("configMapKeyRef", "settings", "a"), Silence),
            (
                env_from("configMapKeyRef", "settings", "b"),
                Warning(r#"ConfigMap "settings" has no key "b""#),
            ),
            (
                env_from("configMapKeyRef", "absent", "a"),
                Warning(r#"env[0].valueFrom.configMapKeyRef: ConfigMap "absent""#),
            ),
            (with_key("b"), Silence),
            (with_key("c"), Warning("has no key")),
            (
                mounting(json!({"configMap": {"name": "absent", "optional": true}})),
                Silence,
            ),
            (
                mounting(json!({"configMap": {"name": "../secrets/a"}})),
                Warning("does not exist"),
            ),
            (
                mounting(json!({"persistentVolumeClaim": {"claimName": "absent"}})),
                Warning("PersistentVolumeClaim"),
            ),
            (env_from("secretKeyRef", "absent", "a"), Silence),
        ],
    );

    let broken = container(json!({"image": "a:"}));
    assert!(meets(
        &apply(&lab, &broken, json!({"suspend": true})),
        Denial(image)
    ));
    let annotations = json!({"metadata": {"annotations": {IGNORE: "either-day, pod-start"}}});
    let ignoring = merged(cronjob("a", json!({"jobTemplate": broken})), annotations);
    assert!(meets(&lab.post("cronjobs", &ignoring), Silence));
}

#[test]
fn secrets_are_looked_up_with_the_component_and_their_values_never_shown() {
    let (lab, manager) = admitting();
    lab.post(
        "secrets",
        &json!({"metadata": {"name": "db"}, "stringData": {"a": "hunter2"}}),
    )
    .expect_success();
    lab.grant_to_manager("config/components/secret-checks/role.yaml");
    expect_all(
        &lab,
        &[
            (
                env_from("secretKeyRef", "absent", "a"),
                Warning(r#"Secret "absent" does not exist"#),
            ),
            (
                env_from("secretKeyRef", "db", "b"),
                Warning(r#"Secret "db" has no key "b""#),
            ),
            (env_from("secretKeyRef", "db", "a"), Silence),
            (
                mounting(json!({"secret": {"secretName": "absent"}})),
                Warning("volumes[0].secret"),
            ),
            (
                pod(json!({"imagePullSecrets": [{"name": "absent"}]})),
                Silence,
            ),
        ],
    );
    let reply = apply(&lab, &env_from("secretKeyRef", "db", "b"), json!({}));
    let told = format!("{reply:?}{}", manager.process.log());
    assert!(!told.contains("hunter2") && !told.contains("aHVudGVyMg"));
}

#[test]
fn the_rules_of_a_namespace_deny_unless_the_cronjob_is_suspended() {
    let (lab, _manager) = admitting();
    let labels =
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}});
    lab.api
        .patch(&format!("/api/v1/namespaces/{}", lab.namespace), &labels)
        .expect_success();
    let on_host = pod(json!({"hostNetwork": true}));
    expect_all(
        &lab,
        &[
            (on_host.clone(), Denial("violates PodSecurity")),
            (
                merged(
                    on_host.clone(),
                    pod(json!({"serviceAccountName": "absent"})),
                ),
                Denial("violates PodSecurity"),
            ),
            (template(), Silence),
        ],
    );
    assert!(meets(
        &apply(&lab, &on_host, json!({"suspend": true})),
        Warning("violates PodSecurity")
    ));

    let hard = json!({"limits.memory": "1Gi"});
    lab.post(
        "resourcequotas",
        &json!({"metadata": {"name": "q"}, "spec": {"hard": hard}}),
    )
    .expect_success();
    lab.patch(
        "resourcequotas/q/status",
        json!({"status": {"hard": hard, "used": hard}}),
    )
    .expect_success();
    expect_all(
        &lab,
        &[
            (template(), Denial("must specify limits.memory")),
            (limited("1Gi"), Silence),
            (limited("1025Mi"), Warning("larger than the whole quota")),
        ],
    );

    let range = json!({"limits": [{"type": "Container", "max": {"memory": "512Mi"}}]});
    lab.post(
        "limitranges",
        &json!({"metadata": {"name": "r"}, "spec": range}),
    )
    .expect_success();
    let above_default = container(json!({"resources": {"requests": {"memory": "600Mi"}}}));
    expect_all(
        &lab,
        &[
            (limited("1Gi"), Denial("maximum memory usage per Container")),
            (
                above_default.clone(),
                Denial("containers[0].resources.requests"),
            ),
            (template(), Silence),
        ],
    );
    assert!(meets(
        &apply(&lab, &above_default, json!({"suspend": true})),
        Warning("resources.requests")
    ));
}

#[test]
fn a_webhook_that_refuses_the_job_denies_and_one_that_refuses_the_pod_warns() {
    let (lab, _manager) = admitting();
    policy::install(&lab.api, &lab.namespace, |object| {
        let labels = &object["metadata"]["labels"];
        let image = object["spec"]["containers"][0]["image"].as_str();
        let replace = |value| {
            policy::patching(
                &json!([{"op": "replace", "path": "/spec/containers/0/image", "value": value}]),
            )
        };
        match (labels["refuse"].as_str(), image) {
            (Some(code), _) => {
                let status = json!({"code": code.parse::<u16>().unwrap(), "message": "blocked:\n\n  no\tteam\n"});
                json!({"allowed": false, "status": status})
            }
            (_, Some("PLACEHOLDER")) => replace("busybox"),
            (_, Some("spoilt")) => replace("SPOILT"),
            _ => json!({"allowed": true}),
        }
    });
    let labelled = |code: &str| json!({"metadata": {"labels": {"refuse": code}}});
    let mut cases = Vec::new();
    for code in ["400", "403", "409", "422"] {
        cases.push((
            merged(template(), labelled(code)),
            Denial("blocked: no team"),
        ));
        cases.push((
            merged(template(), json!({"metadata": {"labels": {"of": "job"}}, "spec": {"template": labelled(code)}})),
            Warning("blocked: no team"),
        ));
    }
    cases.push((container(json!({"image": "PLACEHOLDER"})), Silence));
    cases.push((
        container(json!({"image": "spoilt"})),
        Denial("as webhooks change its pod"),
    ));
    expect_all(&lab, &cases);
}

#[test]
fn a_policy_that_refuses_the_job_denies_and_a_broken_one_only_warns() {
    let (lab, _manager) = admitting();
    let stage = if testbed::tools::has_beta_policies() {
        "beta1"
    } else {
        ""
    };
    let group = format!("/apis/admissionregistration.k8s.io/v1{stage}");
    let metadata = json!({"name": lab.namespace});
    let rule = json!({"apiGroups": ["batch"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["jobs"]});
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": lab.namespace}});
    let policy = json!({"metadata": metadata, "spec": {
        "matchConstraints": {"resourceRules": [rule], "namespaceSelector": selector},
        "validations": [{"expression": "object.metadata.labels.team != 'none'", "reason": "Forbidden", "message": "name a team"}],
    }});
    lab.api
        .post(&format!("{group}/validatingadmissionpolicies"), &policy)
        .expect_success();
    let binding = json!({"metadata": metadata, "spec": {"policyName": lab.namespace, "validationActions": ["Deny"]}});
    lab.api
        .post(
            &format!("{group}/validatingadmissionpolicybindings"),
            &binding,
        )
        .expect_success();
    let of_team = |team| merged(template(), json!({"metadata": {"labels": {"team": team}}}));
    expect_all(
        &lab,
        &[
            (of_team("none"), Denial("name a team")),
            (of_team("data"), Silence),
            (
                template(),
                Warning("admitted unchecked, as a policy is broken"),
            ),
        ],
    );
}

#[test]
fn a_fault_is_found_ahead_of_the_slot_stops_no_run_and_clears_by_itself() {
    let lab = Lab::new();
    let _manager = lab.manager_with_shipped_role();
    let spec = json!({"jobTemplate": env_from("configMapKeyRef", "settings", "a")});
    let annotations = json!({"metadata": {"annotations": {IGNORE: "pod-start"}}});
    lab.post(
        "cronjobs",
        &merged(cronjob("ignoring", spec.clone()), annotations),
    )
    .expect_success();
    lab.create("suspended", merged(spec.clone(), json!({"suspend": true})));
    lab.create("sound", json!({}));
    lab.create("a", spec);
    let degraded = lab.wait_for_reason("a", "Degraded", "CannotStart");
    assert!(text(&degraded["message"]).ends_with(r#"ConfigMap "settings" does not exist"#));
    lab.patch(
        "cronjobs/a",
        json!({"metadata": {"annotations": {RUN_NOW: "1"}}}),
    )
    .expect_success();
    lab.wait_for_jobs("a", 1);

    lab.post(
        "configmaps",
        &json!({"metadata": {"name": "settings"}, "data": {"a": "1"}}),
    )
    .expect_success();
    lab.wait_for_reason("a", "Degraded", "AsExpected");
    let counts =
        ["a", "ignoring", "suspended", "sound"].map(|it| lab.events(it, "CannotStart").len());
    assert_eq!(counts, [1, 0, 0, 0]);
}

#[test]
fn a_new_leader_checks_only_what_is_faulty_or_has_a_slot_within_the_hour_and_writes_only_news() {
    let lab = Lab::new();
    let manager = lab.manager_with_shipped_role();
    lab.post(
        "configmaps",
        &json!({"metadata": {"name": "settings"}, "data": {"a": "1"}}),
    )
    .expect_success();
    let (_, half_an_hour_ago) = hourly();
    let daily = |time: jiff::Timestamp| time.strftime("%-M %-H * * *").to_string();
    let needing = |name| env_from("configMapKeyRef", name, "a");
    lab.create(
        "soon",
        json!({"schedule": daily(half_an_hour_ago + hours(1)), "jobTemplate": needing("settings")}),
    );
    lab.create(
        "later",
        json!({"schedule": daily(half_an_hour_ago + hours(9)), "jobTemplate": needing("settings")}),
    );
    lab.create("faulty", json!({"jobTemplate": needing("absent")}));
    lab.wait_for_reason("faulty", "Degraded", "CannotStart");
    manager.stop();

    // A month later, someone deletes the ConfigMap.
    for name in ["soon", "later", "faulty"] {
        let key = format!(
            "batch.tutorial.kubebuilder.io/cronjobs/{}/{name}",
            lab.namespace
        );
        let long_ago = json!(half_an_hour_ago - hours(720));
        lab.plane.rewrite_stored(&key, |object| {
            for manager in object["metadata"]["managedFields"].as_array_mut().unwrap() {
                manager["time"] = long_ago.clone();
            }
        });
        lab.wait_for(&format!("cronjobs/{name}"), |object| {
            object["metadata"]["managedFields"][0]["time"] == long_ago
        });
    }
    lab.delete("configmaps/settings");
    let proxy = Proxy::start(&lab.api);
    let _manager = lab.manager_behind(&proxy, &[]);
    lab.wait_for_reason("soon", "Degraded", "CannotStart");
    until("the faulty one's check", || {
        !proxy.requests(&["/configmaps/absent"]).is_empty()
    });
    assert_eq!(proxy.requests(&["/configmaps/settings"]).len(), 1);
    assert_eq!(proxy.requests(&["PATCH"]).len(), 1);
}
