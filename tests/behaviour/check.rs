//! `cronwarden check`.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{Scratch, read, run};

fn check(input: impl AsRef<[u8]>) -> Value {
    let outcome = run(&mut cronwarden(&["check", "-o", "json", "-"]), input);
    let report: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
    assert_eq!(outcome.code, Some(i32::from(report["errors"] != 0)));
    report
}

/// `line field` for each finding.
fn places(report: &Value) -> Vec<String> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{} {}", finding["line"], text(&finding["field"])))
        .collect()
}

fn message(report: &Value) -> &str {
    text(&report["findings"][0]["message"])
}

#[test]
fn findings_have_their_line_and_field_however_the_file_is_saved() {
    let clean = read("tests/fixtures/manifests/mixed.yaml");
    let report = check(&clean);
    let container = "spec.jobTemplate.spec.template.spec.containers[0]";
    let expected = [
        "15 spec.schedule".to_owned(),
        "16 spec.timezone".to_owned(),
        format!("25 {container}.resources.limits[example.com/gpu]"),
        "38 spec.schedule".to_owned(),
        "40 spec.jitterSeconds".to_owned(),
        "54 spec.suspend".to_owned(),
        format!("62 {container}.env[0].value"),
    ];
    assert_eq!(places(&report), expected, "{report:#}");
    assert_eq!(
        json!([
            report["checked"],
            report["skipped"],
            report["errors"],
            report["warnings"]
        ]),
        json!([4, 1, 6, 1])
    );
    assert!(
        report.to_string().contains(r#"did you mean \"timeZone\""#)
            && report.to_string().contains("batch/v1 will run it twice")
    );

    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for saved in [
        windows.clone().into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(check(saved), report);
    }
}

#[test]
fn folders_json_and_rendered_output_are_read() {
    let scratch = Scratch::default();
    let (good, bad) = (
        cronjob("good", json!({})),
        cronjob("bad", json!({"schedule": "x"})),
    );
    scratch.write(
        "a/one.json",
        format!("{good:#}\n{}\n", cronjob("other", json!({}))),
    );
    scratch.write(
        "a/b/two.YML",
        json!({"apiVersion": "v1", "kind": "List", "items": [good, bad]}).to_string(),
    );
    scratch.write("a/notes.txt", "{");
    scratch.write("a/.git/hidden.yaml", "{");
    let outcome = run(
        cronwarden(&["check", "a", "missing.yaml"]).current_dir(scratch.path("")),
        "",
    );
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert!(
        lines[0].starts_with("a/b/two.YML:1: error: bad: spec.schedule: ")
            && lines[1].starts_with("missing.yaml: error: No such file"),
        "{lines:?}"
    );
    assert_eq!(
        (lines[2], outcome.code),
        (
            "Checked 4 CronJobs: 2 errors, 0 warnings. Passed over 0 other objects.",
            Some(1)
        )
    );

    let kustomize = |entry| {
        run(
            std::process::Command::new(testbed::tools::path("kubectl"))
                .arg("kustomize")
                .arg(testbed::checkout(entry)),
            "",
        )
        .expect_success()
    };
    let report = check(kustomize("config/samples") + "---\n" + &kustomize("config/default"));
    assert!(
        report["checked"] == 5
            && report["skipped"].as_u64() > Some(15)
            && places(&report).is_empty(),
        "{report}"
    );
    assert_eq!(run(&mut cronwarden(&["check"]), "").code, Some(2));
}

#[test]
fn an_unquoted_schedule_is_told_to_use_quotes_and_other_documents_are_still_checked() {
    let sample = read("config/samples/cronjob.yaml");
    for schedule in ["*/5 * * * *", "* * * * *", "@daily"] {
        let report = check(format!(
            "{}---\n{sample}",
            sample.replace("\"* * * * *\"", schedule)
        ));
        assert!(
            message(&report).contains(&format!("quote the schedule: \"{schedule}\"")),
            "{report}"
        );
        assert_eq!(
            (&report["findings"][0]["line"], &report["checked"]),
            (&json!(7), &json!(1))
        );
    }
}

#[test]
fn a_near_miss_is_reported_and_not_passed_over() {
    for change in [
        json!({"apiVersion": "batch/v1beta1"}),
        json!({"kind": "Cronjob"}),
        json!({"kind": null, "apiVersion": "batch/v1"}),
        json!({"apiVersion": "apps/v1"}),
        json!({"apiVersion": null}),
        json!({"spec": {"missedRunPolicy": "Some"}}),
        json!({"spec": {"exclusions": [{"date": "2030-01-01", "note": ""}]}}),
        json!({"metadata": {"name": "Bad"}}),
    ] {
        assert_eq!(
            check(merged(cronjob("a", json!({})), change.clone()).to_string())["errors"],
            1,
            "{change}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let levels = (1..12).map(|n| {
        format!(
            "a{n}: &a{n} [{}]\n",
            vec![format!("*a{}", n - 1); 9].join(", ")
        )
    });
    let aliases = "a0: &a0 [x]\n".to_owned() + &levels.collect::<String>();
    for input in [
        aliases,
        format!("a: {}{}", "[".repeat(5000), "]".repeat(5000)),
        "[".repeat(5000) + &"]".repeat(5000),
    ] {
        let report = check(input);
        assert!(message(&report).contains("past a limit"), "{report}");
    }
    assert!(message(&check(b"name: caf\xe9")).contains("save it as UTF-8"));
    assert!(
        run(&mut cronwarden(&["check", "/dev/zero"]), "")
            .stdout
            .contains("larger than the limit of 128 MiB")
    );
}

#[test]
fn yaml_means_what_it_means_to_kubectl() {
    let manifest = read("tests/fixtures/manifests/dialect.yaml");
    assert_eq!(places(&check(&manifest)), [""; 0]);
    let lab = Lab::new();
    let read_by_kubectl = |yaml: &str| {
        let json = lab
            .kubectl(
                &[
                    "create",
                    "--dry-run=client",
                    "--validate=false",
                    "-ojson",
                    "-f-",
                ],
                yaml,
            )
            .expect_success();
        serde_json::from_str::<Value>(&json).unwrap()["spec"].take()
    };
    let imported = run(&mut cronwarden(&["import", "-"]), &manifest).expect_success();
    assert_eq!(read_by_kubectl(&imported), read_by_kubectl(&manifest));
    lab.kubectl(&["apply", "--server-side", "-f-"], &imported)
        .expect_success();
}
