//! The webhooks' answers, with no cluster.

use crate::lab::*;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{Manager, Scratch, agent, checkout, read, read_reply, run, webhooks::decode};

fn ask(manager: &Manager, path: &str, review: &Value) -> Value {
    manager.post(path, review.to_string()).expect_success()["response"].take()
}

fn patch(response: &Value) -> Value {
    serde_json::from_str(&decode(&response["patch"])).unwrap_or_default()
}

fn update(old: Value, new: Value) -> Value {
    merged(
        review(new),
        json!({"request": {"operation": "UPDATE", "oldObject": old}}),
    )
}

#[test]
fn the_printed_curl_line_works_inside_and_outside_a_checkout() {
    let elsewhere = Scratch::default();
    for folder in [checkout(""), elsewhere.path("")] {
        let mut command = cronwarden(&[
            "--standalone",
            "--webhook-host=",
            "--health-probe-bind-address=:0",
        ]);
        command.current_dir(&folder);
        let manager = Manager::start(command);
        manager.wait_for_log("curl ");
        let log = manager.process.log();
        assert!(
            log.lines()
                .filter(|line| line.contains("listening"))
                .all(|line| line.contains("127.0.0.1:")),
            "{log}"
        );
        let line = log.lines().find(|line| line.contains("curl ")).unwrap();
        assert!(
            !line.contains(" -k")
                && line.contains("AdmissionReview")
                && !line.contains("tests/fixtures"),
            "{line}"
        );
        let answer = run(
            Command::new("sh")
                .args(["-c", line])
                .current_dir(&folder)
                .env("NO_PROXY", "localhost"),
            "",
        )
        .expect_success();
        assert!(
            answer.contains(r#""allowed":true,"patchType":"JSONPatch""#),
            "{answer}"
        );
    }
}

#[test]
fn the_patch_adds_only_absent_defaults() {
    let manager = standalone(&[
        "--default-concurrency-policy=Replace",
        "--default-failed-jobs-history-limit=7",
    ]);
    let response = ask(
        &manager,
        MUTATE,
        &review(cronjob(
            "a",
            json!({"concurrencyPolicy": "", "suspend": null, "successfulJobsHistoryLimit": 0}),
        )),
    );
    let add = |field: &str, value: Value| json!({"op": "add", "path": format!("/spec/{field}"), "value": value});
    assert_eq!(
        patch(&response),
        json!([
            add("concurrencyPolicy", json!("Replace")),
            add("suspend", json!(false)),
            add("failedJobsHistoryLimit", json!(7))
        ])
    );
    let complete = json!({"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 0, "failedJobsHistoryLimit": 0});
    assert_eq!(
        ask(&manager, MUTATE, &review(cronjob("a", complete))),
        json!({"uid": "u-1", "allowed": true})
    );
}

#[test]
fn recorded_reviews_are_admitted_with_no_warning_however_they_are_saved() {
    let manager = standalone(&[]);
    for file in ["small-create", "small-update", "large-create"] {
        let body = read(&format!("tests/fixtures/reviews/{file}.json"));
        let uid = serde_json::from_str::<Value>(&body).unwrap()["request"]["uid"].take();
        let utf16: Vec<u8> = format!("\u{feff}{body}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for saved in [
            body.clone().into_bytes(),
            format!("\u{feff}{body}\r\n").into_bytes(),
            utf16,
        ] {
            assert_eq!(
                manager.post(VALIDATE, saved).expect_success()["response"],
                json!({"uid": uid, "allowed": true}),
                "{file}"
            );
        }
    }
    assert!(
        !manager.process.log().contains("answered"),
        "allowed requests are not logged"
    );
}

#[test]
fn a_denial_lists_every_fault_in_the_api_servers_form() {
    let manager = standalone(&[]);
    let long = "n".repeat(53);
    let object = cronjob(
        &long,
        json!({"schedule": "0 0 * * 7", "timeZone": "Asia/Tokio", "failedJobsHistoryLimit": -1}),
    );
    let answer = manager
        .post(
            VALIDATE,
            merged(
                review(object),
                json!({"apiVersion": "admission.k8s.io/v1beta1"}),
            )
            .to_string(),
        )
        .expect_success();
    let status = &answer["response"]["status"];
    assert_eq!(
        (
            text(&answer["apiVersion"]),
            &status["code"],
            text(&status["reason"])
        ),
        ("admission.k8s.io/v1beta1", &json!(422), "Invalid")
    );
    let fields: Vec<_> = status["details"]["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| text(&cause["field"]))
        .collect();
    assert_eq!(
        fields,
        [
            "metadata.name",
            "spec.schedule",
            "spec.timeZone",
            "spec.failedJobsHistoryLimit"
        ]
    );
    for part in [
        &format!("metadata.name: Invalid value: \"{long}\": must be no more than 52 characters"),
        "0 or SUN",
        "Asia/Tokyo",
    ] {
        assert!(text(&status["message"]).contains(part), "{status}");
    }
}

#[test]
fn senseless_scheduling_is_denied_and_doubtful_scheduling_is_warned_of() {
    let manager = standalone(&[]);
    for (spec, allowed, expected) in [
        (
            json!({"missedRunPolicy": "All", "concurrencyPolicy": "Replace"}),
            false,
            "spec.missedRunPolicy",
        ),
        (
            json!({"notBefore": "2031-01-02T00:00:00Z", "notAfter": "2031-01-01T00:00:00Z"}),
            false,
            "must not be before spec.notBefore",
        ),
        (json!({"notBefore": "tomorrow"}), false, "RFC 3339"),
        (
            json!({"exclusions": [{"date": "2027-02-30"}]}),
            false,
            "spec.exclusions[0].date",
        ),
        (
            json!({"exclusions": [{"from": "2027-02-03", "to": "2027-02-01"}]}),
            false,
            "spec.exclusions[0].to",
        ),
        (
            json!({"exclusions": [{"from": "2027-02-03"}]}),
            false,
            "both from and to",
        ),
        (
            json!({"exclusions": [{"schedule": "@every 1h"}]}),
            false,
            "five fields",
        ),
        (
            json!({"exclusions": vec![json!({"date": "2027-01-01"}); 5000]}),
            false,
            "at most 500 items",
        ),
        (
            json!({"additionalSchedules": vec!["@daily"; 17]}),
            false,
            "at most 16 items",
        ),
        (
            json!({"additionalSchedules": ["@daily", "0 0 30 2 *"]}),
            false,
            "spec.additionalSchedules[1]",
        ),
        (json!({"maxCatchUpRuns": 0}), false, "from 1 to 1000"),
        (json!({"jitterSeconds": -1}), false, "spec.jitterSeconds"),
        (
            json!({"pauseAfterFailures": 0}),
            false,
            "spec.pauseAfterFailures",
        ),
        (
            json!({"suspend": "yes"}),
            false,
            "spec.suspend: Invalid value: must be a boolean",
        ),
        (
            json!({"notAfter": "2020-01-01T00:00:00Z"}),
            true,
            "nothing will ever run",
        ),
        (
            json!({"schedule": "0 9 * * 6", "exclusions": [{"schedule": "* * * * 0,6"}]}),
            true,
            "nothing will ever run",
        ),
        (
            json!({"schedule": "*/5 * * * *", "jitterSeconds": 301}),
            true,
            "exceeds the 300s between slots",
        ),
        (
            json!({"schedule": "0 9 * * *", "exclusions": [{"schedule": "0 0 * * 6,0"}]}),
            true,
            "matches no slot",
        ),
        (
            json!({"startingDeadlineSeconds": 0}),
            true,
            "even one second late",
        ),
        (json!({"schedule": "* 3 * * *"}), true, "60 times"),
    ] {
        let response = ask(&manager, VALIDATE, &review(cronjob("a", spec)));
        assert!(
            response["allowed"] == allowed && response.to_string().contains(expected),
            "{expected}: {response}"
        );
    }
}

#[test]
fn an_answer_stays_short_whatever_the_input() {
    let manager = standalone(&[]);
    let spec = json!({"schedule": "x".repeat(1 << 20), "timeZone": "y".repeat(1 << 20), "jobTemplate": pod(json!({"containers": vec![json!({}); 100_000]}))});
    let reply = manager.post(
        VALIDATE,
        review(cronjob(&"n".repeat(100_000), spec)).to_string(),
    );
    assert!(
        reply.text.len() < 20_000 && reply.text.contains("more faults"),
        "{} bytes",
        reply.text.len()
    );
    assert_eq!(
        reply.expect_success()["response"]["status"]["details"]["causes"]
            .as_array()
            .unwrap()
            .len(),
        20
    );
}

#[test]
fn updates_are_judged_on_what_changed_and_deletions_not_at_all() {
    let manager = standalone(&[]);
    let bad = cronjob(
        &"n".repeat(60),
        json!({"schedule": "* 3 30 2 *", "jobTemplate": pod(json!({"containers": []}))}),
    );
    let unreadable = cronjob("a", json!({"startingDeadlineSeconds": "soon"}));
    let change =
        |old: &Value, spec| update(old.clone(), merged(old.clone(), json!({"spec": spec})));
    for (review, allowed) in [
        (change(&bad, json!({"suspend": true})), true),
        (change(&bad, json!({"schedule": "@daily"})), true),
        (change(&bad, json!({"schedule": "* 3 31 2 *"})), false),
        (change(&bad, json!({"timeZone": "Mars/Olympus"})), false),
        (
            change(&bad, json!({"jobTemplate": {"spec": {"backoffLimit": 1}}})),
            false,
        ),
        (change(&unreadable, json!({"suspend": true})), true),
        (
            change(&unreadable, json!({"startingDeadlineSeconds": 5})),
            true,
        ),
        (
            json!({"request": {"uid": "u-1", "operation": "DELETE", "object": null, "oldObject": bad}}),
            true,
        ),
    ] {
        let response = ask(&manager, VALIDATE, &review);
        assert!(
            response["allowed"] == allowed && response["warnings"].is_null(),
            "{review}: {response}"
        );
    }
}

#[test]
fn bad_requests_get_one_line_that_names_the_cause() {
    let manager = standalone(&[]);
    let deep = format!(
        r#"{{"request": {{"uid": "u", "object": {{"x": {}{}}}}}}}"#,
        "[".repeat(20_000),
        "]".repeat(20_000)
    );
    for (path, body, code, cause) in [
        (VALIDATE, b"".to_vec(), 400, "not an AdmissionReview"),
        (VALIDATE, br#"{"request": {"uid": "u""#.to_vec(), 400, "EOF"),
        (MUTATE, br#"{"request": {}}"#.to_vec(), 400, "uid"),
        (MUTATE, b"\xff\x00".to_vec(), 400, "UTF-8"),
        (VALIDATE, deep.into_bytes(), 400, "nests more than 10000"),
        (VALIDATE, vec![b' '; (8 << 20) + 1], 413, "8 MiB"),
        ("/validate", b"{}".to_vec(), 404, VALIDATE),
    ] {
        let reply = manager.post(path, body);
        assert!(
            reply.code == code && reply.text.contains(cause) && reply.text.lines().count() == 1,
            "{cause}: {reply:?}"
        );
    }
    let url = format!("https://localhost:{}{MUTATE}", manager.port("webhooks"));
    assert_eq!(
        read_reply(agent(Some(&manager.ca())).get(url).call()).code,
        405
    );
    for request in [
        json!({"uid": "u"}),
        json!({"uid": "u", "object": 5}),
        json!({"uid": "u", "operation": "EAT"}),
        json!({"uid": "u", "kind": {"kind": "Pod"}, "object": {}}),
    ] {
        let response = ask(&manager, VALIDATE, &json!({"request": request}));
        assert_eq!(
            (&response["uid"], &response["status"]["code"]),
            (&json!("u"), &json!(422)),
            "{request}"
        );
    }
}

#[test]
fn a_failed_start_says_what_to_do() {
    let scratch = Scratch::default();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("--webhook-port={}", taken.local_addr().unwrap().port());
    scratch.write("file", "");
    for (arguments, code, advice) in [
        (&["--webhook-host=127.0.0.1"][..], 1, "--standalone"),
        (&["--standalone", &port], 1, "--webhook-port"),
        (
            &[
                "--standalone",
                "--webhook-port=0",
                "--webhook-cert-path=missing",
            ],
            1,
            "missing/tls.crt",
        ),
        (
            &["--standalone", "--webhook-port=0", "--cert-dir=file"],
            1,
            "--cert-dir",
        ),
        (
            &["--standalone", "--metrics-bind-address=:0"],
            1,
            "--metrics-secure=false",
        ),
        (&["--cert-secret=a/b"], 2, "--cert-san"),
        (&["--cert-validity=soon"], 2, "such as 15s"),
    ] {
        let outcome = run(
            cronwarden(arguments)
                .args(["--health-probe-bind-address=0", "--log-level=error"])
                .current_dir(scratch.path("")),
            "",
        );
        assert!(
            outcome.code == Some(code) && outcome.stderr.contains(advice),
            "{arguments:?}: {outcome:?}"
        );
        assert!(
            code == 2 || outcome.stderr.lines().count() == 1,
            "{outcome:?}"
        );
    }
}

#[test]
fn json_logs_keep_users_text_inside_one_field() {
    let manager = standalone(&["--log-format=json", "--log-level=debug"]);
    ask(
        &manager,
        VALIDATE,
        &merged(
            review(cronjob("a", json!({}))),
            json!({"request": {"name": "a\n\"b"}}),
        ),
    );
    let log = manager.process.log();
    let lines = log
        .lines()
        .filter(|line| line.starts_with('{'))
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(
        lines
            .into_iter()
            .any(|line| line["name"] == "a\n\"b" && line["allowed"] == true),
        "{log}"
    );
}

#[test]
fn a_long_update_is_defaulted_even_when_its_object_has_a_field_called_old_object() {
    let manager = standalone(&[]);
    for decoy in ["other", "oldObject"] {
        let object = cronjob(
            "a",
            json!({"a": "x".repeat(10_000), decoy: {"a": 1}, "suspend": true}),
        );
        let request =
            format!(r#"{{"uid":"u","operation":"UPDATE","object":{object},"oldObject":{object}}}"#);
        let body = format!(
            r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{request}}}"#
        );
        assert_eq!(
            patch(&manager.post(MUTATE, body).expect_success()["response"])
                .as_array()
                .unwrap()
                .len(),
            3,
            "{decoy}"
        );
    }
}

#[test]
fn garbage_after_the_old_object_of_a_long_update_is_refused() {
    let manager = standalone(&[]);
    let object = cronjob("a", json!({"a": "x".repeat(10_000)}));
    let start = format!(
        r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{{"uid":"u","operation":"UPDATE","object":{object},"oldObject":{object}"#
    );
    for path in [MUTATE, VALIDATE] {
        manager.post(path, format!("{start}}}}}")).expect_success();
        let reply = manager.post(path, format!("{start} garbage}}}}"));
        assert!(!reply.is_success(), "{path}: {}", reply.text);
        assert!(
            reply.text.contains("not an AdmissionReview"),
            "{}",
            reply.text
        );
    }
}
