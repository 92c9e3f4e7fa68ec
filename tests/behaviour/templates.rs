//! Our verdict on a template against the API server's on the Job itself.

use crate::lab::*;
use serde_json::{Value, json};

fn job(spec: Value) -> Value {
    merged(template(), json!({"spec": spec}))
}

fn resources(requests: Value, limits: Value) -> Value {
    container(json!({"resources": {"requests": requests, "limits": limits}}))
}

fn templates() -> Vec<Value> {
    let main = json!({"name": "main", "image": "busybox"});
    let mounted = |volumes: Value, mounts: Value| {
        merged(
            container(json!({"volumeMounts": mounts})),
            json!({"spec": {"template": {"spec": {"volumes": volumes}}}}),
        )
    };
    let mut all = vec![
        template(),
        json!({}),
        json!({"spec": {}}),
        job(
            json!({"parallelism": 0, "completions": 0, "backoffLimit": 0, "activeDeadlineSeconds": 0, "ttlSecondsAfterFinished": 0}),
        ),
        job(json!({"completionMode": "Indexed", "completions": 3})),
        job(json!({"completionMode": "Indexed", "parallelism": 2})),
        job(json!({"completionMode": "Sometimes"})),
        job(json!({"backoffLimitPerIndex": 1})),
        job(json!({"backoffLimit": 4_000_000_000u32})),
        job(json!({"suspend": true})),
        job(json!({"selector": {"matchLabels": {"a": "b"}}})),
        job(
            json!({"manualSelector": true, "selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}}}),
        ),
        job(
            json!({"podFailurePolicy": {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}}),
        ),
        job(
            json!({"podFailurePolicy": {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [0]}}]}}),
        ),
        pod(json!({"containers": []})),
        pod(json!({"containers": [main, main]})),
        pod(json!({"initContainers": [main]})),
        pod(
            json!({"initContainers": [{"name": "side", "image": "busybox", "restartPolicy": "Always"}]}),
        ),
        pod(json!({"initContainers": [{"name": "init"}]})),
        pod(json!({"ephemeralContainers": [{"name": "debug", "image": "busybox"}]})),
        pod(json!({"imagePullSecrets": [{"name": "a"}, {"name": "a"}, {}]})),
        pod(
            json!({"hostAliases": [{"ip": "127.0.0.1", "hostnames": ["a"]}, {"ip": "127.0.0.1", "hostnames": ["b"]}]}),
        ),
        pod(json!({"tolerations": [{"operator": "Exists"}]})),
        pod(json!({"tolerations": [{"operator": "Equal"}]})),
        pod(json!({"dnsPolicy": "None"})),
        pod(json!({"serviceAccountName": "Not Valid"})),
        pod(json!({"nodeSelector": {"a": "b c"}})),
        pod(json!({"terminationGracePeriodSeconds": -5})),
        pod(json!({"securityContext": {"runAsUser": -1}})),
        mounted(
            json!([{"name": "data"}]),
            json!([{"name": "data", "mountPath": "/a"}, {"name": "data", "mountPath": "/b"}]),
        ),
        mounted(
            json!([{"name": "data"}]),
            json!([{"name": "data", "mountPath": "/a"}, {"name": "data", "mountPath": "/a"}]),
        ),
        mounted(
            json!([{"name": "data", "emptyDir": {"sizeLimit": 1.5}}]),
            json!([{"name": "date", "mountPath": "/a"}]),
        ),
        mounted(
            json!([{"name": "data", "emptyDir": {"sizeLimit": "lots"}}]),
            json!([]),
        ),
        mounted(json!([{"name": "data"}, {"name": "data"}]), json!([])),
        mounted(
            json!([{"name": "data", "ephemeral": {"volumeClaimTemplate": {"metadata": {"labels": {"a": "b"}}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}}]),
            json!([]),
        ),
        resources(
            json!({"cpu": 0.5, "memory": "1024Mi"}),
            json!({"cpu": "500m", "memory": "1Gi"}),
        ),
        resources(json!({"memory": "1Gi"}), json!({"memory": "1G"})),
        resources(json!({"cpu": "900u"}), json!({"cpu": "100u"})),
        resources(json!({"cpu": "1001m"}), json!({"cpu": 1})),
        resources(json!({"example.com/gpu": 1}), json!({"example.com/gpu": 2})),
        resources(json!({"rum": 1}), json!({})),
        container(json!({"env": [{"name": "A", "value": "1"}, {"name": "A"}]})),
        container(
            json!({"env": [{"name": "A", "value": "1", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}),
        ),
        container(
            json!({"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.nothing"}}}]}),
        ),
        container(
            json!({"ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}, {"containerPort": 53}]}),
        ),
        container(json!({"ports": [{"containerPort": 70000}]})),
        container(
            json!({"livenessProbe": {"httpGet": {"port": "http", "httpHeaders": [{"name": "A"}]}}}),
        ),
        container(json!({"livenessProbe": {}})),
        container(json!({"lifecycle": {"preStop": {"sleep": {}}}})),
    ];
    for count in [
        "parallelism",
        "completions",
        "backoffLimit",
        "activeDeadlineSeconds",
        "ttlSecondsAfterFinished",
    ] {
        all.push(job(json!({count: -1})));
    }
    all.extend(
        [
            json!("OnFailure"),
            json!("Always"),
            json!("never"),
            json!(""),
            Value::Null,
        ]
        .map(|policy| pod(json!({"restartPolicy": policy}))),
    );
    all.extend(
        [
            "0",
            "a-b",
            "a.b",
            "Bad_Name",
            "-a",
            "",
            &"n".repeat(63),
            &"n".repeat(64),
        ]
        .map(|name| container(json!({"name": name}))),
    );
    all.extend(["", " spaced ", "UPPER:case"].map(|image| container(json!({"image": image}))));
    for amount in [
        json!("1e3"),
        json!(1e-4),
        json!("+1"),
        json!("Mi"),
        json!("1."),
        json!(" 1 "),
        json!("8Ei"),
        json!("-0"),
        json!(-1),
        json!("1GB"),
        json!("1K"),
        json!("1e"),
        json!(""),
        json!(true),
    ] {
        all.push(resources(json!({"memory": amount}), json!({})));
    }
    for (key, value) in [
        ("a.b/c_d", ""),
        ("Example.com/a", "b"),
        ("a/b/c", "d"),
        ("a", "b c"),
        ("/a", "b"),
        ("a", &"v".repeat(64)),
        (&"k".repeat(64), "v"),
    ] {
        for map in ["labels", "annotations"] {
            let metadata = json!({"metadata": {map: {key: value}}});
            all.extend([
                merged(template(), metadata.clone()),
                job(json!({"template": metadata})),
            ]);
        }
    }
    all
}

#[test]
fn with_no_pod_to_try_a_cronjob_is_admitted_exactly_when_its_job_could_be_created() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager(&[]));
    let local = standalone(&[]);
    let (mut good, mut bad, mut caught_locally) = (0, 0, 0);
    for template in templates() {
        let theirs = lab.post(
            "jobs?dryRun=All",
            &merged(
                template.clone(),
                json!({"metadata": {"name": "a-1800000000"}}),
            ),
        );
        let object = cronjob("a", json!({"jobTemplate": template}));
        let ours = lab.post("cronjobs?dryRun=All&fieldValidation=Strict", &object);
        assert_eq!(
            ours.is_success(),
            theirs.is_success(),
            "{template}\nours: {ours:?}\ntheirs: {theirs:?}"
        );
        assert!(!ours.warnings.concat().contains("unchecked"), "{ours:?}");
        let refused_locally = local
            .post(VALIDATE, review(object).to_string())
            .expect_success()["response"]["allowed"]
            == false;
        assert!(
            !(refused_locally && theirs.is_success()),
            "a local rule refuses what the API server takes: {template}"
        );
        *if theirs.is_success() {
            &mut good
        } else {
            &mut bad
        } += 1;
        caught_locally += usize::from(refused_locally);
    }
    println!("{good} good, {bad} bad, {caught_locally} caught locally");
    assert!(
        good >= 30 && bad >= 60 && caught_locally >= 40,
        "{good}, {bad}, {caught_locally}"
    );
}
