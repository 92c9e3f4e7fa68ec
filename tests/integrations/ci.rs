//! The pre-commit hook and the JSON Schema, each through the real tool.

use serde_json::{Value, json};
use std::{path::Path, process::Command};
use testbed::{Scratch, checkout, documents, read, run, tools};

const CRONWARDEN: &str = env!("CARGO_BIN_EXE_cronwarden");

fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    run(git.current_dir(folder).args(arguments), "").expect_success()
}

#[test]
fn the_pre_commit_hook_passes_a_sound_repository_and_stops_a_fault() {
    let scratch = Scratch::default();
    let (hooks, repository) = (scratch.path("hooks"), scratch.path("repository"));
    scratch.write(
        "hooks/.pre-commit-hooks.yaml",
        read(".pre-commit-hooks.yaml"),
    );
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "hooks"]] {
        git(&hooks, arguments);
    }
    let revision = git(&hooks, &["rev-parse", "HEAD"]);
    let config = json!({"repos": [{"repo": hooks, "rev": revision.trim(), "hooks": [{"id": "cronwarden-system", "args": ["--strict"]}]}]});
    scratch.write("repository/.pre-commit-config.yaml", config.to_string());
    scratch.write("repository/vault.yaml", "$ANSIBLE_VAULT;1.1;AES256\n");
    git(&repository, &["init"]);
    let path = format!(
        "{}:{}",
        Path::new(CRONWARDEN).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let pre_commit = |schedule: &str| {
        let sample = read("config/samples/cronjob.yaml").replace("* * * * *", schedule);
        scratch.write("repository/cronjob.yaml", sample);
        git(&repository, &["add", "."]);
        let mut command = Command::new(tools::extra("pre-commit", "pre-commit"));
        command
            .arg("run")
            .current_dir(&repository)
            .env("PATH", &path);
        run(command.env("PRE_COMMIT_HOME", scratch.path("cache")), "")
    };
    assert!(pre_commit("0 3 * * *").expect_success().contains("Passed"));
    let stopped = pre_commit("* 3 * * *");
    assert!(
        stopped.code == Some(1) && stopped.stdout.contains("[every-minute]"),
        "{stopped:?}"
    );
}

#[test]
fn a_validator_takes_every_sample_and_refuses_a_typo_with_our_json_schemas() {
    let scratch = Scratch::default();
    for (file, kind) in [
        ("cronjob", &[][..]),
        ("calendar", &["Calendar"]),
        ("webapp", &["WebApp"]),
        ("workload", &["Workload"]),
    ] {
        let schema = run(
            Command::new(CRONWARDEN)
                .args(["crd", "--json-schema"])
                .args(kind),
            "",
        );
        scratch.write(&format!("{file}.json"), schema.expect_success());
    }
    let validate = |object: &Value| {
        let schema = scratch.path(&format!(
            "{}.json",
            object["kind"].as_str().unwrap().to_lowercase()
        ));
        let mut command = Command::new(tools::extra("check-jsonschema", "check-jsonschema"));
        run(
            command.arg("--schemafile").arg(schema).arg("-"),
            object.to_string(),
        )
    };
    let mut files = vec![checkout("tests/fixtures/reviews/large-cronjob.yaml")];
    for folder in ["config/samples", "config/samples/apps"] {
        files.extend(
            std::fs::read_dir(checkout(folder))
                .unwrap()
                .map(|entry| entry.unwrap().path()),
        );
    }
    files.retain(|file| file.is_file() && !file.ends_with("kustomization.yaml"));
    for file in files {
        for object in documents(&std::fs::read_to_string(&file).unwrap()) {
            // A sample may come with a ServiceAccount and its Role.
            if object["apiVersion"]
                .as_str()
                .unwrap()
                .contains("kubebuilder.io")
            {
                validate(&object).expect_success();
            }
        }
    }
    let mut sample = documents(&read("config/samples/cronjob.yaml")).remove(0);
    sample["spec"]["timeZone"] = Value::Null;
    validate(&sample).expect_success();
    sample["spec"]["concurrencyPolicy"] = "forbid".into();
    sample["spec"]["jobTemplate"]["spec"]["typo"] = 1.into();
    let faults = validate(&sample).stdout;
    assert!(
        faults.contains("forbid") && faults.contains("typo"),
        "{faults}"
    );
}
