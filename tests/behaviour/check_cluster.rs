//! `cronwarden check --cluster`, with the rights of the built-in roles.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{ControlPlane, Outcome, documents, free_port, policy, read, run, until};

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
const IGNORE: &str = "batch.tutorial.kubebuilder.io/ignore";

/// Makes a user called `role`, who has that built-in role and ours of the same rank, in the lab.
fn grant(lab: &Lab, role: &str) {
    // No controller aggregates roles here, so this does. Each rank includes those below it.
    let ranks = ["view", "edit"];
    let ours = documents(&read("config/rbac/cronjob_roles.yaml"));
    let mut rules = Vec::new();
    for (rank, ours) in ranks.into_iter().zip(ours) {
        let path = format!("{RBAC}/clusterroles/system:aggregate-to-{rank}");
        for part in [lab.api.get(&path).expect_success(), ours] {
            rules.extend(part["rules"].as_array().unwrap().clone());
        }
        if rank == role {
            break;
        }
    }
    bind(lab, role, json!(rules));
}

fn bind(lab: &Lab, user: &str, rules: Value) {
    let role = json!({"metadata": {"name": user}, "rules": rules});
    let binding = json!({
        "metadata": {"name": user},
        "roleRef": {"kind": "Role", "name": user},
        "subjects": [{"kind": "User", "name": user}],
    });
    for (plural, object) in [("roles", role), ("rolebindings", binding)] {
        let path = format!("{RBAC}/namespaces/{}/{plural}", lab.namespace);
        lab.api.post(&path, &object).expect_success();
    }
    let question = json!({"spec": {"user": user, "resourceAttributes": {"namespace": lab.namespace, "verb": "list", "group": "batch", "resource": "cronjobs"}}});
    until("the role", || {
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        lab.api.post(reviews, &question).expect_success()["status"]["allowed"] == true
    });
}

/// A namespace that enforces Pod Security's `baseline`, with the users `view` and `edit`.
fn furnish(lab: &Lab) {
    lab.post("serviceaccounts", &json!({"metadata": {"name": "default"}}))
        .expect_success();
    let labels = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    let path = format!("/api/v1/namespaces/{}", lab.namespace);
    lab.api
        .patch(&path, &json!({"metadata": {"labels": labels}}))
        .expect_success();
    grant(lab, "view");
    grant(lab, "edit");
    until("Pod Security", || {
        let mut pod = on_host()["spec"]["template"].take();
        pod["metadata"] = json!({"name": "a"});
        lab.post("pods?dryRun=All", &pod).code == 403
    });
}

/// Checks `objects`, one to a line, or else the cluster's own.
fn check(lab: &Lab, user: &str, objects: &[Value]) -> Outcome {
    let mut command = lab.subcommand(&["check", "--cluster", "-o", "json", "--as", user]);
    if !objects.is_empty() {
        command.arg("-");
    }
    let lines: Vec<String> = objects.iter().map(|it| format!("{it}\n")).collect();
    run(&mut command, lines.concat())
}

/// Holds each `name severity message` against the start and some words of what is expected.
#[track_caller]
fn expect(outcome: &Outcome, findings: &[(&str, &str)], notes: &[&str]) -> Value {
    let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let found = report["findings"].as_array().unwrap();
    assert_eq!(found.len(), findings.len(), "{report:#}");
    for (finding, (head, words)) in found.iter().zip(findings) {
        let own = format!("{} {}", text(&finding["name"]), text(&finding["severity"]));
        let is_expected = own == *head && text(&finding["message"]).contains(words);
        assert!(is_expected, "{head}: {words}\n{report:#}");
    }
    let noted = report["notes"].as_array().unwrap();
    assert_eq!(noted.len(), notes.len(), "{report:#}");
    for (note, words) in noted.iter().zip(notes) {
        assert!(text(note).contains(words), "{words}\n{report:#}");
    }
    assert_eq!(outcome.code, Some(i32::from(report["errors"] != 0)));
    report
}

fn ours(name: &str, template: Value) -> Value {
    cronjob(
        name,
        json!({"schedule": "0 3 1 1 *", "jobTemplate": template}),
    )
}

fn built_in(name: &str, template: Value) -> Value {
    merged(ours(name, template), json!({"apiVersion": "batch/v1"}))
}

fn store_built_in(lab: &Lab, object: &Value) {
    let path = format!("/apis/batch/v1/namespaces/{}/cronjobs", lab.namespace);
    lab.api.post(&path, object).expect_success();
}

fn on_host() -> Value {
    pod(json!({"hostNetwork": true}))
}

fn needy() -> Value {
    let env = json!([
        {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}},
        {"name": "B", "valueFrom": {"secretKeyRef": {"name": "db", "key": "b"}}},
    ]);
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]);
    let spec =
        json!({"serviceAccountName": "runner", "priorityClassName": "batch", "volumes": volumes});
    merged(pod(spec), container(json!({"env": env})))
}

#[test]
fn an_editor_gets_the_verdict_of_admission_and_a_viewer_is_told_once_what_was_not_seen() {
    let lab = Lab::new();
    furnish(&lab);
    let ignoring = json!({"metadata": {"annotations": {IGNORE: "pod-start"}}});
    let objects = [
        ours("fine", template()),
        built_in("fine-too", template()),
        built_in("host", on_host()),
        merged(
            ours("paused", on_host()),
            json!({"spec": {"suspend": true}}),
        ),
        merged(built_in("ignored", on_host()), ignoring),
        ours("image", container(json!({"image": "a:"}))),
        ours("needy", needy()),
    ];
    let missing = [
        ("needy warning", r#"ServiceAccount "runner" does not"#),
        ("needy warning", r#"PriorityClass "batch" does not"#),
        ("needy warning", r#"ConfigMap "settings" does not"#),
        ("needy warning", r#"Secret "db" does not"#),
        ("needy warning", r#"PersistentVolumeClaim "data" does not"#),
    ];
    let refused = [
        ("host error", "violates PodSecurity"),
        ("paused warning", "violates PodSecurity"),
        ("ignored warning", "would violate PodSecurity"),
        ("image error", "not an image reference"),
    ];
    let all = [&refused[..], &missing].concat();
    let report = expect(&check(&lab, "edit", &objects), &all, &[]);
    assert_eq!(report["checked"], 7);

    let seen = [("image warning", "not an image"), missing[2], missing[4]];
    let notes = [
        "no Job was tried for 7 CronJobs",
        "no pod was tried for 6 CronJobs",
        "may not get Secrets",
    ];
    expect(&check(&lab, "view", &objects), &seen, &notes);
    for plural in ["jobs", "pods"] {
        assert!(lab.api.list(&lab.path(plural)).is_empty());
    }
}

#[test]
fn what_the_same_files_define_is_not_missing() {
    let lab = Lab::new();
    furnish(&lab);
    let object = |kind, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    let class = json!({"apiVersion": "scheduling.k8s.io/v1"});
    let mut objects = [
        ours("a", needy()),
        merged(object("ConfigMap", "settings"), json!({"data": {"a": "1"}})),
        merged(object("Secret", "db"), json!({"stringData": {"b": "1"}})),
        object("PersistentVolumeClaim", "data"),
        object("ServiceAccount", "runner"),
        merged(object("PriorityClass", "batch"), class),
    ];
    expect(&check(&lab, "edit", &objects), &[], &[]);

    objects[0] = ours(
        "a",
        merged(
            needy(),
            pod(
                json!({"hostNetwork": true, "containers": needy()["spec"]["template"]["spec"]["containers"]}),
            ),
        ),
    );
    objects[1]["data"] = json!({"other": "1"});
    objects[4]["metadata"]["namespace"] = json!("elsewhere");
    let findings = [
        ("a error", "violates PodSecurity"),
        ("a warning", r#"ServiceAccount "runner" does not"#),
        ("a warning", r#"in these files has no key "a""#),
    ];
    expect(&check(&lab, "edit", &objects), &findings, &[]);
}

#[test]
fn findings_have_their_lines_and_a_namespace_that_is_yet_to_be_has_one_note() {
    let lab = Lab::new();
    furnish(&lab);
    let later = merged(
        ours("b", needy()),
        json!({"metadata": {"namespace": "not-yet"}}),
    );
    let other = merged(later.clone(), json!({"metadata": {"name": "c"}}));
    let manifests = format!(
        "{later}
---
{other}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{name: a}}
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{{name: main, image: busybox}}]
          serviceAccountName: absent
"
    );
    let outcome = run(&mut lab.subcommand(&["check", "--cluster", "-"]), manifests);
    assert_eq!(
        outcome.expect_success(),
        "<stdin>:16: warning: a: spec.jobTemplate.spec.template.spec.serviceAccountName: ServiceAccount \"absent\" does not exist [pod-start]
note: the cluster has no namespace not-yet, so only the local rules judged 2 CronJobs
Checked 3 CronJobs: 0 errors, 1 warning. Passed over 0 other objects.
"
    );
    let astray = merged(later, json!({"metadata": {"namespace": "../a"}}));
    expect(&check(&lab, "edit", &[astray]), &[("b error", "../a")], &[]);
}

#[test]
fn the_job_of_a_built_in_cronjob_is_tried_as_its_controller_would_make_it() {
    let lab = Lab::new();
    furnish(&lab);
    policy::install(&lab.api, &lab.namespace, |object| {
        let owner = &object["metadata"]["ownerReferences"][0];
        let is_marked = object.to_string().contains("kubebuilder.io/");
        let message = format!("{} {is_marked}", text(&owner["apiVersion"]));
        json!({"allowed": owner["kind"] == "Job", "status": {"message": message}})
    });
    let objects = [built_in("a", template()), ours("b", template())];
    until("the policy", || {
        check(&lab, "edit", &objects).code == Some(1)
    });
    let findings = [
        ("a error", "request: batch/v1 false"),
        ("b error", "request: batch.tutorial.kubebuilder.io/v1 true"),
    ];
    expect(&check(&lab, "edit", &objects), &findings, &[]);
}

#[test]
fn the_clusters_own_cronjobs_are_checked_as_far_as_they_can_be_listed() {
    // This test removes the CRD, and reads every namespace.
    let plane = ControlPlane::start();
    let lab = Lab::on(&plane);
    furnish(&lab);
    for (name, template) in [("fine", template()), ("host", on_host())] {
        lab.post("cronjobs", &ours(name, template.clone()))
            .expect_success();
        store_built_in(&lab, &built_in(name, template));
    }
    let host = ("host error", "violates PodSecurity");
    let report = expect(&check(&lab, "edit", &[]), &[host, host], &[]);
    assert_eq!(report["checked"], 4);
    for (index, kind) in ["cwj", "cj"].into_iter().enumerate() {
        let place = format!("{}/{kind}", lab.namespace);
        assert_eq!(report["findings"][index]["file"], place);
    }
    let mut everywhere = cronwarden(&["check", "--cluster", "-A", "-o", "json"]);
    everywhere.env("KUBECONFIG", &plane.kubeconfig);
    expect(&run(&mut everywhere, ""), &[host, host], &[]);

    let mut nowhere = cronwarden(&["check", "--cluster", "-n", "typo", "-o", "json"]);
    nowhere.env("KUBECONFIG", &plane.kubeconfig);
    expect(&run(&mut nowhere, ""), &[], &["no namespace typo"]);

    let rule = json!({"apiGroups": ["batch"], "resources": ["cronjobs"], "verbs": ["list"]});
    bind(&lab, "lister", json!([rule]));
    let notes = [
        "kubebuilder.io/v1 CronJobs were not checked",
        "no Job",
        "no pod",
    ];
    expect(&check(&lab, "lister", &[]), &[], &notes);
    assert!(check(&lab, "nobody", &[]).failed().contains("cannot list"));

    let crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    let crd = format!("{crds}/cronjobs.batch.tutorial.kubebuilder.io");
    lab.api.delete(&crd).expect_success();
    until("the CRD to go", || {
        !lab.api
            .get("/apis/batch.tutorial.kubebuilder.io/v1")
            .text
            .contains("cronjobs")
            && lab.api.get(&lab.path("cronjobs")).code == 404
    });
    let no_crd = ["CRD is not installed"];
    expect(&check(&lab, "edit", &[]), &[host], &no_crd);
    let files = [ours("host", on_host())];
    expect(&check(&lab, "edit", &files), &[host], &no_crd);
}

#[test]
fn only_the_flag_reaches_for_a_cluster_and_one_that_is_down_is_an_error() {
    let closed = format!("https://127.0.0.1:{}", free_port());
    let kubeconfig = PLANE.kubeconfig_for(&closed, "unused");
    let manifest = ours("a", template()).to_string();
    let check = |flags: &[&str]| {
        let mut command = cronwarden(&[&["check", "-"], flags].concat());
        run(command.env("KUBECONFIG", &kubeconfig), &manifest)
    };
    check(&[]).expect_success();
    assert!(check(&["--cluster"]).failed().contains("cannot connect"));
    for wrong in [&["-n", "a"][..], &["--as=a"], &["-A"], &["--cluster", "-A"]] {
        assert_eq!(check(wrong).code, Some(2), "{wrong:?}");
    }
}
