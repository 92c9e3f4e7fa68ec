//! `check`, `import` and `timeline` on whole repositories, which hold much that is no manifest.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{Outcome, Scratch, documents, run};

fn broken() -> String {
    built_in("broken", json!({"schedule": "x"})).to_string()
}

fn run_in(scratch: &Scratch, folder: &str, arguments: &[&str]) -> Outcome {
    run(cronwarden(arguments).current_dir(scratch.path(folder)), "")
}

fn report_in(scratch: &Scratch, folder: &str, arguments: &[&str]) -> Value {
    let outcome = run_in(scratch, folder, &[&["check", "-ojson"], arguments].concat());
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

fn report_of(input: impl ToString) -> Value {
    let outcome = run(
        &mut cronwarden(&["check", "-ojson", "-"]),
        input.to_string(),
    );
    serde_json::from_str(&outcome.stdout).unwrap()
}

/// These `fields` of each item, with spaces between.
fn rows(items: &Value, fields: &[&str]) -> Vec<String> {
    let row = |item: &Value| {
        fields
            .iter()
            .map(|field| text(&item[field]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    items.as_array().unwrap().iter().map(row).collect()
}

fn mixed_tree() -> Scratch {
    let scratch = Scratch::default();
    let templated = "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: {{ name }}\n";
    scratch.write("cronjob.yaml", built_in("fine", json!({})).to_string());
    scratch.write("chart/Chart.yaml", "apiVersion: v2\nname: web\n");
    scratch.write(
        "chart/templates/quoted.yaml",
        built_in("{{ .Release.Name }}", json!({})).to_string(),
    );
    scratch.write("chart/templates/more/cronjob.yaml", templated);
    scratch.write("chart/values.yaml", "kind: CronJob\nschedule: nightly\n");
    scratch.write(
        "jinja.yaml",
        format!("{{% if on %}}\n{templated}{{% endif %}}\n"),
    );
    scratch.write(
        "flux.yaml",
        built_in("${APP}", json!({"schedule": "${WHEN}"})).to_string(),
    );
    scratch.write("vault.yaml", "$ANSIBLE_VAULT;1.1;AES256\n3030\n");
    scratch.write(
        "settings.json",
        "{\n  /* a\n  comment: here */\n  \"a\": 1\n}\n",
    );
    scratch.write("latin.yaml", b"name: caf\xe9");
    scratch.write(
        "targets.yaml",
        "- {apiVersion: batch/v1, kind: CronJob, name: x}\n",
    );
    std::os::unix::fs::symlink("nowhere", scratch.path("link.yaml")).unwrap();
    scratch
}

#[test]
fn what_is_no_manifest_is_passed_over_and_counted_by_every_command() {
    let scratch = mixed_tree();
    let passed_over = "2 chart templates, 1 other template, 3 unreadable files with no CronJob and 1 dangling link.";
    let checked = run_in(&scratch, "", &["check", "--strict", "."]).expect_success();
    assert!(
        checked.contains(passed_over) && checked.contains("2 values with a placeholder"),
        "{checked}"
    );
    for command in ["import", "timeline"] {
        let outcome = run_in(&scratch, "", &[command, "--exclude=flux.yaml", "."]);
        assert!(
            outcome.stderr.contains("2 chart templates") && outcome.stdout.contains("fine"),
            "{outcome:?}"
        );
        outcome.expect_success();
    }
}

#[test]
fn a_broken_file_is_an_error_if_it_holds_a_cronjob_or_is_named() {
    let scratch = mixed_tree();
    for file in [
        "vault.yaml",
        "latin.yaml",
        "link.yaml",
        "flux.yaml",
        "chart/templates/more/cronjob.yaml",
    ] {
        assert_eq!(
            run_in(&scratch, "", &["check", file]).code,
            Some(1),
            "{file}"
        );
    }
    scratch.write("a.yaml", "apiVersion: batch/v1\nkind: CronJob\nspec:\n  schedule: */5 * * * *\n  note: \"{{ x }}\"\n");
    scratch.write("b\x1b[2J.json", broken().replace("\"x\"", "\"x\" \"y\""));
    scratch.write(
        "c.yaml",
        broken()
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let report = report_in(&scratch, "", &["."]);
    assert_eq!(
        rows(&report["findings"], &["file", "rule"]),
        [
            "./a.yaml unreadable-file",
            r"./b\u{1b}[2J.json unreadable-file",
            "./c.yaml unreadable-file"
        ]
    );
    assert!(
        text(&report["findings"][1]["message"]).starts_with("not valid JSON"),
        "{report}"
    );
}

#[test]
fn gitignore_and_exclude_leave_paths_out_unless_they_are_named() {
    let scratch = Scratch::default();
    scratch.write(".gitignore", "*\n");
    scratch.write("repo/.git/HEAD", "");
    scratch.write("repo/.gitignore", "build/\n*.gen.yaml\n");
    scratch.write("repo/apps/.gitignore", "!kept.gen.yaml\n/local.yaml\n");
    for file in [
        "build/a",
        "apps/a.gen",
        "apps/kept.gen",
        "apps/local",
        "apps/old/a",
        "other/local",
    ] {
        scratch.write(&format!("repo/{file}.yaml"), broken());
    }
    for (folder, arguments, expected) in [
        (
            "repo",
            &["."][..],
            &[
                "./apps/kept.gen.yaml",
                "./apps/old/a.yaml",
                "./other/local.yaml",
            ][..],
        ),
        (
            "repo",
            &["--exclude=apps/old", "--exclude=*.gen.yaml", "."],
            &["./other/local.yaml"],
        ),
        (
            "repo/apps",
            &["--exclude=old/**", "."],
            &["./kept.gen.yaml"],
        ),
        (
            "",
            &["--exclude=apps/old/", "--exclude=other", "repo"],
            &["repo/apps/kept.gen.yaml"],
        ),
        (
            "repo",
            &["build", "apps/local.yaml"],
            &["build/a.yaml", "apps/local.yaml"],
        ),
        ("repo", &["--exclude=apps", "apps/local.yaml"], &[]),
    ] {
        let report = report_in(&scratch, folder, arguments);
        assert_eq!(
            rows(&report["findings"], &["file"]),
            expected,
            "{arguments:?}"
        );
    }
    assert_eq!(
        rows(
            &report_in(&scratch, "repo", &["."])["passedOver"],
            &["file", "reason"]
        ),
        [
            "./apps/a.gen.yaml gitignore",
            "./apps/local.yaml gitignore",
            "./build gitignore"
        ]
    );
    assert_eq!(
        run_in(&scratch, "repo", &["check", "--exclude=a{", "."]).code,
        Some(2)
    );
}

#[test]
fn a_patch_is_judged_on_the_fields_that_it_has_however_it_is_named() {
    let container = json!({"name": "main", "volumeMounts": [{"name": "v", "mountPath": "/v", "$patch": "delete"}]});
    let spec =
        json!({"jobTemplate": {"spec": {"template": {"spec": {"containers": [container]}}}}});
    let patch = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": ".*"}, "spec": spec});
    let transformer =
        json!({"apiVersion": "builtin", "kind": "PatchTransformer", "path": "sub/p.yaml"});
    for (file, kustomization) in [
        (
            "kustomization.yaml",
            json!({"patches": [{"path": "sub/p.yaml"}]}),
        ),
        ("kustomization.yml", json!({"patches": ["./sub/p.yaml"]})),
        (
            "Kustomization",
            json!({"patchesStrategicMerge": ["../a/sub/p.yaml"]}),
        ),
        ("kustomization.yaml", json!({"transformers": ["t.yaml"]})),
        (
            "kustomization.yaml",
            json!({"transformers": [format!("{transformer:#}")]}),
        ),
    ] {
        let scratch = Scratch::default();
        scratch.write("a/t.yaml", transformer.to_string());
        scratch.write("a/sub/p.yaml", patch.to_string());
        assert_ne!(report_in(&scratch, "", &["."])["errors"], 0);
        scratch.write(&format!("a/{file}"), kustomization.to_string());
        for path in [".", "a/sub/p.yaml"] {
            assert_eq!(
                report_in(&scratch, "", &[path])["findings"],
                json!([]),
                "{kustomization}"
            );
        }
        let faulty = merged(
            patch.clone(),
            json!({"spec": {"schedule": "x", "suspended": true}}),
        );
        scratch.write("a/sub/p.yaml", faulty.to_string());
        let report = report_in(&scratch, "", &["."]);
        assert_eq!(
            rows(&report["findings"], &["rule"]),
            ["invalid-schedule", "unknown-field"]
        );
    }
}

#[test]
fn a_base_may_leave_to_its_overlay_what_the_overlay_sets() {
    let scratch = Scratch::default();
    let base = built_in("a", json!({"schedule": "CHANGE ME", "timeZone": "Nowhere"}));
    scratch.write("base/a.yaml", format!("{base}\n{}", broken()));
    scratch.write("base/kustomization.yaml", "resources: [a.yaml]");
    let patch = json!([{"op": "replace", "path": "/spec/schedule", "value": "@daily"}]).to_string();
    let overlay = json!({"resources": ["../base"], "patches": [{"target": {"kind": "CronJob", "name": "a"}, "patch": patch}]});
    scratch.write("live/kustomization.yaml", overlay.to_string());
    assert_eq!(
        rows(&report_in(&scratch, "", &["."])["findings"], &["field"]),
        ["spec.timeZone", "spec.schedule"]
    );
}

#[test]
fn each_fault_has_its_rule_and_hides_no_other() {
    let ours = |spec| cronjob("a", spec);
    let with_container = |fields| built_in("a", json!({"jobTemplate": container(fields)}));
    let february = |suspend| json!({"schedule": "0 0 31 2 *", "suspend": suspend});
    let web_app = json!({"apiVersion": "apps.tutorial.kubebuilder.io/v1", "kind": "WebApp", "metadata": {"name": "a"}, "spec": {"image": "a", "port": 0, "replica": 1}});
    let workload = merged(web_app.clone(), json!({"kind": "Workload", "spec": null}));
    for (input, expected) in [
        (
            ours(
                json!({"schedule": "61 * * * *", "concurrencyPolicy": "forbid", "jitterSeconds": 1u64 << 40, "jobTemplate": pod(json!({"restartPolicy": "Always"}))}),
            ),
            &[
                "error invalid-schedule",
                "error invalid-template",
                "error wrong-type",
                "error wrong-type",
            ][..],
        ),
        (
            with_container(json!({"imagePullPolicy": "always"})),
            &["error invalid-template"],
        ),
        (
            with_container(json!({"ports": [{"containerPort": 99999}]})),
            &["error invalid-template"],
        ),
        (
            with_container(
                json!({"env": [{"name": "A", "value": "x", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}),
            ),
            &["error invalid-template"],
        ),
        (ours(february(true)), &[]),
        (ours(february(false)), &["error never-fires"]),
        (built_in("a", february(false)), &["warning never-fires"]),
        (
            json!([ours(json!({})), built_in("a", json!({})), ours(json!({}))]),
            &["warning duplicate-name"],
        ),
        (
            json!([
                ours(json!({})),
                merged(ours(json!({})), json!({"metadata": {"namespace": "b"}}))
            ]),
            &[],
        ),
        (web_app, &["error invalid-field", "error unknown-field"]),
        (workload, &["error invalid-template"]),
    ] {
        let report = report_of(&input);
        assert_eq!(
            rows(&report["findings"], &["severity", "rule"]),
            expected,
            "{input}: {report}"
        );
    }
    let apps = ["webapp", "workload"]
        .map(|kind| testbed::read(&format!("config/samples/apps/{kind}.yaml")));
    let report = report_of(apps.join("---\n"));
    assert_eq!(
        (&report["checked"], &report["findings"]),
        (&json!(2), &json!([]))
    );

    for (input, said, unsaid) in [
        (cronjob(&"A".repeat(300), json!({})), "52", "253"),
        (
            ours(json!({"schedule": "TZ=0 0 * * *"})),
            "spec.timeZone",
            "to \"0\"",
        ),
        (
            merged(ours(json!({})), json!({"apiVersion": "batch/v1beta1"})),
            "removed in Kubernetes 1.25",
            "unknown",
        ),
        (ours(february(false)), "cronwarden trigger", "unknown"),
    ] {
        let report = report_of(input);
        let message = text(&report["findings"][0]["message"]);
        assert!(
            message.contains(said) && !message.contains(unsaid),
            "{message}"
        );
    }
}

#[test]
fn the_ignore_annotation_silences_warnings_here_and_in_admission_but_no_fault() {
    let manager = standalone(&[]);
    for (ignore, schedule, expected) in [
        ("", "* 3 13 * 5", &["every-minute", "either-day"][..]),
        ("every-minute, pod-start", "* 3 13 * 5", &["either-day"]),
        (
            "either-day,every-minutes",
            "* 3 13 * 5",
            &["every-minute", "unknown-rule"],
        ),
        ("invalid-schedule", "x", &["invalid-schedule"]),
    ] {
        let annotations =
            json!({"metadata": {"annotations": {"batch.tutorial.kubebuilder.io/ignore": ignore}}});
        let object = merged(cronjob("a", json!({"schedule": schedule})), annotations);
        assert_eq!(rows(&report_of(&object)["findings"], &["rule"]), expected);
        let response = manager
            .post(VALIDATE, review(object).to_string())
            .expect_success()["response"]
            .take();
        if schedule == "x" {
            assert_eq!(response["allowed"], false);
            continue;
        }
        let warnings = response["warnings"].as_array().unwrap();
        let rules: Vec<_> = warnings
            .iter()
            .map(|it| text(it).rsplit(['[', ']']).nth(1).unwrap())
            .collect();
        assert_eq!(rules, expected);
    }
}

#[test]
fn strict_fails_on_a_warning_and_on_nothing_and_sarif_locates_each_finding() {
    let scratch = Scratch::default();
    scratch.write("none/map.yaml", "apiVersion: v1\nkind: ConfigMap\n");
    scratch.write(
        "some/a b.yaml",
        format!("{:#}", cronjob("a", json!({"schedule": "* 3 * * *"}))),
    );
    for folder in ["none", "some"] {
        let codes = [&["check", folder][..], &["check", "--strict", folder]]
            .map(|it| run_in(&scratch, "", it).code);
        assert_eq!(codes, [Some(0), Some(1)], "{folder}");
    }
    let sarif = run_in(&scratch, "", &["check", "-o", "sarif", "."]).expect_success();
    let sarif: Value = serde_json::from_str(&sarif).unwrap();
    let (result, rules) = (
        &sarif["runs"][0]["results"][0],
        &sarif["runs"][0]["tool"]["driver"]["rules"],
    );
    let line = report_in(&scratch, "", &["."])["findings"][0]["line"].take();
    assert_eq!(
        json!([
            sarif["version"],
            result["ruleId"],
            result["level"],
            result["locations"][0]["physicalLocation"]
        ]),
        json!(["2.1.0", "every-minute", "warning", {"artifactLocation": {"uri": "some/a%20b.yaml"}, "region": {"startLine": line}}])
    );
    assert!(rows(rules, &["id"]).contains(&"every-minute".to_owned()));
}

#[test]
fn import_says_what_it_left_out_and_drops_the_marks_of_a_live_objects_owner() {
    let marks = json!({
        "labels": {"app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": "shop", "team": "ops"},
        "annotations": {"meta.helm.sh/release-name": "shop", "argocd.argoproj.io/tracking-id": "shop:x", "note": "n"},
    });
    let authored = merged(built_in("a", json!({})), json!({"metadata": marks}));
    let live = merged(authored.clone(), json!({"metadata": {"uid": "u"}}));
    let input = json!([authored, live, {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}}]);
    let outcome = run(&mut cronwarden(&["import", "-"]), input.to_string());
    assert!(
        outcome
            .stderr
            .contains("left out of the output, so keep the input for them: Secret/login"),
        "{outcome:?}"
    );
    let imported = documents(&outcome.expect_success());
    assert_eq!(imported[0]["metadata"]["labels"], marks["labels"]);
    assert_eq!(
        imported[1]["metadata"],
        json!({"name": "a", "labels": {"team": "ops"}, "annotations": {"note": "n", REPLACES: "a"}})
    );
}
