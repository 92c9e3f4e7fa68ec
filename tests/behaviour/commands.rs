//! The subcommands that talk to a cluster.

use crate::lab::*;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{
    Process, Scratch, documents, eventually,
    proxy::{Fault, Proxy},
    run, until,
};

fn background(lab: &Lab, scratch: &Scratch, arguments: &[&str]) -> Process {
    Process::spawn(&mut lab.subcommand(arguments), &scratch.path("log"))
}

#[test]
fn run_now_runs_once_per_value_while_suspended_across_a_crash_and_under_the_policy() {
    let lab = Lab::new();
    let (mut manager, watch) = (lab.manager(&[]), lab.api.watch(&lab.path("jobs")));
    lab.create(
        "a",
        json!({"suspend": true, "successfulJobsHistoryLimit": 0}),
    );
    let asked = run(&mut lab.subcommand(&["trigger", "a"]), "").expect_success();
    let first = lab.wait_for_jobs("a", 1).remove(0);
    assert!(asked.contains(&first));
    lab.wait_for_status("a", |status| status["manualJobs"][0] == first);
    lab.kubectl(
        &[
            "annotate",
            "--overwrite",
            "cwj",
            "a",
            &format!("{RUN_NOW}=any \"text\"/at all"),
        ],
        "",
    )
    .expect_success();
    lab.wait_for_events("a", "RunHeld");
    assert!(
        run(&mut lab.subcommand(&["trigger", "a"]), "")
            .failed()
            .contains("still waiting")
    );

    lab.finish(&first, true);
    lab.finish(
        &eventually("the held run", || {
            lab.jobs("a").into_iter().find(|job| *job != first)
        }),
        true,
    );
    until("pruning", || lab.jobs("a").is_empty());
    manager.process.kill();
    let _manager = lab.manager(&[]);
    lab.let_controller_work();
    assert_eq!(
        watch
            .names("ADDED")
            .iter()
            .filter(|job| job.starts_with("a-"))
            .count(),
        2
    );
    assert!(lab.get("cronjobs/a")["status"]["lastScheduleTime"].is_null());
    assert!(
        run(&mut lab.subcommand(&["trigger", "cwj/b"]), "")
            .failed()
            .contains("no Cronwarden CronJob")
    );
}

#[test]
fn trigger_waits_for_the_outcome_even_of_a_job_that_is_pruned_at_once() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    lab.create(
        "a",
        json!({"successfulJobsHistoryLimit": 0, "failedJobsHistoryLimit": 0}),
    );
    for (succeeded, code) in [(true, 0), (false, 1)] {
        let mut trigger = background(&lab, &scratch, &["trigger", "a", "--wait"]);
        lab.finish(&lab.wait_for_jobs("a", 1)[0], succeeded);
        assert_eq!(trigger.wait().code(), Some(code), "{}", trigger.log());
        until("pruning", || lab.jobs("a").is_empty());
    }
    lab.exhaust_job_quota();
    assert!(
        run(&mut lab.subcommand(&["trigger", "a", "--wait"]), "")
            .failed()
            .contains("exceeded quota")
    );
}

#[test]
fn backfill_runs_one_at_a_time_under_forbid_and_says_how_to_go_on() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    lab.create("a", json!({"schedule": schedule}));
    let slots = [3, 2, 1].map(|back| last - hours(back));
    let jobs = slots.map(|slot| format!("a-{}", slot.as_second()));
    let (from, to) = (slots[0].to_string(), slots[2].to_string());
    let listed = run(
        &mut lab.subcommand(&["backfill", "a", "--from", &from, "--to", &to, "--dry-run"]),
        "",
    )
    .expect_success();
    assert!(
        jobs.iter().all(|job| listed.contains(job)) && lab.jobs("a").is_empty(),
        "{listed}"
    );
    assert!(
        run(
            &mut lab.subcommand(&[
                "backfill",
                "a",
                "--from",
                &from,
                "--to",
                "2099-01-01T00:00:00Z"
            ]),
            ""
        )
        .failed()
        .contains("still to come")
    );

    let mut backfill = background(
        &lab,
        &scratch,
        &["backfill", "a", "--from", &from, "--to", &to],
    );
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    backfill.signal("INT");
    assert_eq!(
        (backfill.wait().code(), lab.jobs("a")),
        (Some(1), jobs[..1].to_vec())
    );
    let advice = backfill.log();
    let words: Vec<_> = advice
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .skip(1)
        .collect();
    let mut resumed = Process::spawn(&mut cronwarden(&words), &scratch.path("log"));
    for (count, job) in jobs.iter().enumerate() {
        assert_eq!(lab.wait_for_jobs("a", count + 1), jobs[..=count]);
        assert_eq!(
            time(
                &lab.get(&format!("jobs/{job}"))["spec"]["template"]["metadata"]["annotations"]
                    [SCHEDULED_AT]
            ),
            Some(slots[count])
        );
        lab.finish(job, true);
    }
    assert!(resumed.wait().success(), "{}", resumed.log());
    assert!(
        lab.wait_for_status("a", |status| status["activeCount"] == 0)["status"]["lastScheduleTime"]
            .is_null()
    );
}

#[test]
fn backfill_bounds_its_parallelism_and_reports_failures() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    lab.create("a", json!({"schedule": "@daily", "concurrencyPolicy": "Allow", "exclusions": [{"date": "2020-01-03"}]}));
    let mut backfill = background(
        &lab,
        &scratch,
        &[
            "backfill",
            "a",
            "--from=2020-01-01T00:00:00Z",
            "--to=2020-01-06T00:00:00Z",
            "--parallel=2",
        ],
    );
    for finished in 0..5 {
        let jobs = lab.wait_for_jobs("a", (finished + 2).min(5));
        assert_eq!(jobs.len(), (finished + 2).min(5));
        lab.finish(&jobs[finished], finished != 1);
    }
    assert!(
        backfill.wait().code() == Some(1)
            && backfill.log().contains("1 of 5 slots did not succeed"),
        "{}",
        backfill.log()
    );
}

#[test]
fn imported_cronjobs_apply_and_the_timeline_shows_both_kinds() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager(&[]));
    let built_in = merged(
        cronjob("old", json!({"schedule": "0 0 * * *"})),
        json!({"apiVersion": "batch/v1"}),
    );
    lab.kubectl(&["apply", "-f-"], &built_in.to_string())
        .expect_success();
    let imported = run(&mut lab.subcommand(&["import"]), "").expect_success();
    assert_eq!(
        documents(&imported)[0]["metadata"],
        json!({"name": "old", "namespace": lab.namespace, "annotations": {REPLACES: "old"}})
    );
    assert_eq!(lab.kubectl(&["apply", "-f-"], &imported).stderr, "");
    assert_eq!(
        lab.get("cronjobs/old")["spec"]["concurrencyPolicy"],
        "Allow"
    );

    let scratch = Scratch::default();
    std::os::unix::fs::symlink(
        env!("CARGO_BIN_EXE_cronwarden"),
        scratch.path("kubectl-cronwarden"),
    )
    .unwrap();
    let plugin = |arguments: &[&str]| {
        let mut kubectl = Command::new(testbed::tools::path("kubectl"));
        run(
            kubectl
                .env("PATH", scratch.path(""))
                .env("KUBECONFIG", &lab.plane.kubeconfig)
                .arg("cronwarden")
                .args(arguments),
            "",
        )
    };
    let day: Value = serde_json::from_str(
        &plugin(&[
            "timeline",
            "-n",
            &lab.namespace,
            "--context=cronwarden",
            "-o",
            "json",
        ])
        .expect_success(),
    )
    .unwrap();
    // The import stands by for its source, so the two start one Job between them.
    assert_eq!(
        (
            day["cronJobs"].as_array().unwrap().len(),
            &day["busiest"][0]["starts"]
        ),
        (2, &json!(1))
    );
    assert_eq!(
        plugin(&[]).code,
        Some(2),
        "a bare plugin shows its help, and starts no controller"
    );
}

#[test]
fn backfill_does_not_rerun_a_slot_whose_job_its_own_runs_pushed_out_of_the_history() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    let (schedule, last) = hourly();
    let owner = lab.create(
        "a",
        json!({"schedule": schedule, "successfulJobsHistoryLimit": 1}),
    );
    let job = |back| format!("a-{}", (last - hours(back)).as_second());
    lab.create_job(&job(0), Some(&owner), Some(last));
    lab.finish(&job(0), true);
    let mut backfill = background(
        &lab,
        &scratch,
        &[
            "backfill",
            "a",
            "--from",
            &(last - hours(1)).to_string(),
            "--to",
            &last.to_string(),
        ],
    );
    lab.wait_for(&format!("jobs/{}", job(1)), |_| true);
    lab.delete(&format!("jobs/{}", job(0)));
    lab.finish(&job(1), true);
    assert!(
        backfill.wait().success() && backfill.log().contains("already has a Job"),
        "{}",
        backfill.log()
    );
}

#[test]
fn a_name_of_another_kind_is_refused_and_nothing_is_done() {
    let lab = Lab::new();
    let ours = lab.create("a", json!({"schedule": "@daily"}));
    let built_in = merged(
        cronjob("a", json!({"schedule": "@daily"})),
        json!({"apiVersion": "batch/v1"}),
    );
    lab.kubectl(&["create", "-f-"], &built_in.to_string())
        .expect_success();
    let refuses = |arguments: &[&str], advice: &str| {
        let outcome = run(&mut lab.subcommand(arguments), "");
        assert!(
            outcome.code == Some(2) && outcome.stderr.contains(advice),
            "{arguments:?}: {outcome:?}"
        );
    };
    let resolved = |name| lab.kubectl(&["get", name, "-oname"], "").expect_success();
    let day = ["--from=2020-01-01T00:00:00Z", "--to=2020-01-01T00:00:00Z"];

    for name in ["cronjob.batch/a", "cronjobs.batch/a", "cj/a", "cronjob/a"] {
        assert_eq!(resolved(name), "cronjob.batch/a\n");
        refuses(&["trigger", name], "names the built-in kind");
        refuses(
            &["backfill", name, day[0], day[1]],
            "names the built-in kind",
        );
        let imported = run(&mut lab.subcommand(&["import", "--name", name]), "");
        assert_eq!(documents(&imported.expect_success()).len(), 1);
    }
    for name in ["job/a", "cronjobs.example.com/a"] {
        refuses(&["trigger", name], "names another kind");
        refuses(&["import", "--name", name], "names another kind");
    }
    assert_eq!((lab.get("cronjobs/a"), lab.jobs("a")), (ours, vec![]));

    let full_name = "cronjob.batch.tutorial.kubebuilder.io/a";
    for name in ["cwj/a", full_name] {
        assert_eq!(resolved(name).trim(), full_name);
        refuses(&["import", "--name", name], "names Cronwarden's own kind");
        let listing = ["backfill", name, day[0], day[1], "--dry-run"];
        run(&mut lab.subcommand(&listing), "").expect_success();
    }
    run(&mut lab.subcommand(&["trigger", full_name]), "").expect_success();
    assert!(lab.get("cronjobs/a")["metadata"]["annotations"][RUN_NOW].is_string());
}

/// The name of the Job that a running `trigger` has asked for.
fn asked_job(trigger: &Process) -> String {
    eventually("the request", || {
        let log = trigger.log();
        let (job, _) = log.split_once("Asked for Job ")?.1.split_once('.')?;
        Some(job.to_owned())
    })
}

#[track_caller]
fn expect_failure(mut command: Process, cause: &str) {
    assert!(
        command.wait().code() == Some(1) && command.log().contains(cause),
        "{cause}: {}",
        command.log()
    );
}

/// Deletes a CronJob and creates it again, while `command` is not looking.
fn recreate_behind(lab: &Lab, name: &str, command: &Process) {
    command.signal("STOP");
    lab.delete(&format!("cronjobs/{name}"));
    lab.create(name, json!({}));
    command.signal("CONT");
}

#[test]
fn trigger_says_what_became_of_a_request_that_will_never_start() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let [deleted, recreated, overwritten, removed, dropped] =
        ["deleted", "recreated", "overwritten", "removed", "dropped"].map(|name| {
            lab.create(name, json!({}));
            let mut command = lab.subcommand(&["trigger", name, "--wait"]);
            let trigger = Process::spawn(&mut command, &scratch.path(name));
            asked_job(&trigger);
            trigger
        });
    let served = json!({"status": {"manualJobs": [asked_job(&dropped)]}});
    lab.patch("cronjobs/dropped/status", served)
        .expect_success();
    lab.delete("cronjobs/deleted");
    recreate_behind(&lab, "recreated", &recreated);
    for (name, value) in [("overwritten", json!("other")), ("removed", Value::Null)] {
        let patch = json!({"metadata": {"annotations": {RUN_NOW: value}}});
        lab.patch(&format!("cronjobs/{name}"), patch)
            .expect_success();
    }
    expect_failure(deleted, "CronJob deleted was deleted before");
    expect_failure(recreated, "was deleted and created again");
    expect_failure(overwritten, "the request was overwritten");
    expect_failure(removed, "the request was removed");
    expect_failure(dropped, "no record of its end");
}

#[test]
fn trigger_follows_a_job_that_has_started_to_its_end_or_its_deletion() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    let start = |name: &str| {
        let template = merged(template(), json!({"spec": {"ttlSecondsAfterFinished": 0}}));
        lab.create(name, json!({"jobTemplate": template}));
        let trigger = background(&lab, &scratch, &["trigger", name, "--wait"]);
        (trigger, lab.wait_for_jobs(name, 1).remove(0))
    };

    for (name, succeeded, code) in [("good", true, 0), ("bad", false, 1)] {
        let (mut trigger, job) = start(name);
        let withdrawal = json!({"metadata": {"annotations": null}});
        lab.patch(&format!("cronjobs/{name}"), withdrawal)
            .expect_success();
        lab.let_controller_work();
        // There is no TTL controller here, so the test deletes the Job as that would.
        lab.finish(&job, succeeded);
        lab.delete(&format!("jobs/{job}"));
        assert_eq!(trigger.wait().code(), Some(code), "{}", trigger.log());
        assert_eq!(trigger.log().contains("failed; see"), !succeeded);
    }

    let (trigger, job) = start("cut");
    lab.delete(&format!("jobs/{job}"));
    expect_failure(trigger, "was deleted before it finished");

    // With no garbage collector, a Job that is deleted in the foreground stays for ever.
    let (trigger, job) = start("lingering");
    let deletion = [
        "delete",
        "job",
        &job,
        "--cascade=foreground",
        "--wait=false",
    ];
    lab.kubectl(&deletion, "").expect_success();
    expect_failure(trigger, "was deleted before it finished");

    let (trigger, _) = start("orphaned");
    lab.delete("cronjobs/orphaned");
    expect_failure(trigger, "CronJob orphaned was deleted");
}

#[test]
fn trigger_waits_out_an_outage_and_gives_the_verdict_on_a_job_that_went_meanwhile() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    lab.create("a", json!({"successfulJobsHistoryLimit": 0}));
    let proxy = Proxy::start(&lab.api);
    // Jobs can be listed until the request is made, and never watched.
    let mut has_asked = false;
    proxy.set(move |line| {
        has_asked |= line.contains("PATCH");
        if line.contains("watch=true") || (has_asked && line.contains("/jobs")) {
            Fault::Unavailable
        } else {
            Fault::None
        }
    });
    let mut command = cronwarden(&["trigger", "a", "--wait", "-n", &lab.namespace]);
    command.env("KUBECONFIG", lab.plane.kubeconfig_for(&proxy.url, "unused"));
    let mut trigger = Process::spawn(&mut command, &scratch.path("log"));
    lab.finish(&lab.wait_for_jobs("a", 1)[0], true);
    until("pruning", || lab.jobs("a").is_empty());
    until("failed reads", || proxy.requests(&["/jobs/"]).len() >= 2);
    proxy.spoil(&["watch=true"], Fault::Unavailable);
    assert!(trigger.wait().success(), "{}", trigger.log());
}

#[test]
fn backfill_ends_when_its_cronjob_or_its_job_is_deleted() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let start = |name: &str| {
        lab.create(name, json!({"schedule": "@daily"}));
        let day = ["--from=2020-01-01T00:00:00Z", "--to=2020-01-01T00:00:00Z"];
        let backfill = background(&lab, &scratch, &["backfill", name, day[0], day[1]]);
        (backfill, lab.wait_for_jobs(name, 1).remove(0))
    };
    let (backfill, _) = start("a");
    lab.delete("cronjobs/a");
    expect_failure(backfill, "CronJob a was deleted.");

    let (backfill, _) = start("b");
    recreate_behind(&lab, "b", &backfill);
    expect_failure(backfill, "CronJob b was deleted and created again");

    for (name, cascade) in [("c", "--cascade=background"), ("d", "--cascade=foreground")] {
        let (backfill, job) = start(name);
        lab.kubectl(&["delete", "job", &job, cascade, "--wait=false"], "")
            .expect_success();
        expect_failure(backfill, "was deleted before it finished");
    }
}

#[test]
fn backfill_fills_a_gap_from_before_the_creation_around_the_jobs_that_a_restore_left() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    let owner = lab.create("a", json!({"schedule": "@every 1h"}));
    let created = time(&owner["metadata"]["creationTimestamp"]).unwrap();
    let slots = [3, 2, 1].map(|back| created - hours(back));
    let jobs = slots.map(|slot| format!("a-{}", slot.as_second()));
    lab.create_job(&jobs[0], None, Some(slots[0]));
    lab.create_job(&jobs[1], None, Some(slots[1]));
    lab.finish(&jobs[0], true);
    let (from, to) = (slots[0].to_string(), slots[2].to_string());
    let backfill = background(
        &lab,
        &scratch,
        &["backfill", "a", "--from", &from, "--to", &to],
    );
    let wait = format!("Waiting for Job {}", jobs[1]);
    until("the wait", || backfill.log().contains(&wait));
    lab.finish(&jobs[1], false);
    assert_eq!(lab.wait_for_jobs("a", 3), jobs);
    lab.finish(&jobs[2], true);
    expect_failure(backfill, "1 of 3 slots did not succeed");
}

/// A kubeconfig for a user who has `edit` in the lab's namespace. No controller aggregates roles
/// here, so each role that is marked to be part of `edit` is copied into one Role.
fn editor(lab: &Lab) -> std::path::PathBuf {
    let shipped = documents(&testbed::read("config/rbac/cronjob_roles.yaml"));
    let built_in = lab
        .api
        .list("/apis/rbac.authorization.k8s.io/v1/clusterroles");
    let mut rules = Vec::new();
    for role in shipped.iter().chain(&built_in) {
        let labels = &role["metadata"]["labels"];
        let is_part = ["edit", "view"]
            .iter()
            .any(|rank| labels[format!("rbac.authorization.k8s.io/aggregate-to-{rank}")] == "true");
        if is_part {
            rules.extend(role["rules"].as_array().into_iter().flatten());
        }
    }
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "edit"}, "rules": rules});
    lab.kubectl(&["create", "-f-"], &role.to_string())
        .expect_success();
    lab.kubectl(&["create", "serviceaccount", "tenant"], "")
        .expect_success();
    let account = format!("--serviceaccount={}:tenant", lab.namespace);
    lab.kubectl(
        &["create", "rolebinding", "tenant", "--role=edit", &account],
        "",
    )
    .expect_success();
    let tenant = lab.plane.as_service_account(&lab.namespace, "tenant");
    until("the binding", || tenant.get(&lab.path("jobs")).is_success());
    lab.plane.kubeconfig_for(&tenant.url, &tenant.token)
}

#[test]
fn an_editor_can_backfill_and_trigger_where_owner_references_are_enforced() {
    let (lab, scratch) = (Lab::new(), Scratch::default());
    let _manager = lab.manager(&[]);
    let kubeconfig = editor(&lab);
    let as_editor = |arguments: &[&str]| {
        let mut command = cronwarden(arguments);
        command
            .args(["-n", &lab.namespace])
            .env("KUBECONFIG", &kubeconfig);
        Process::spawn(&mut command, &scratch.path("log"))
    };
    let (schedule, last) = hourly();
    lab.create("a", json!({"schedule": schedule}));
    let slot = last.to_string();
    let mut backfill = as_editor(&["backfill", "a", "--from", &slot, "--to", &slot]);
    lab.wait_for_status("a", |status| status["activeCount"] == 1);
    lab.finish(&lab.jobs("a")[0], true);
    assert!(backfill.wait().success(), "{}", backfill.log());

    let mut trigger = as_editor(&["trigger", "a", "--wait"]);
    lab.finish(&lab.wait_for_jobs("a", 2)[1], true);
    assert!(trigger.wait().success(), "{}", trigger.log());

    let trigger = as_editor(&["trigger", "a", "--wait"]);
    asked_job(&trigger);
    lab.kubectl(&["delete", "rolebinding", "tenant"], "")
        .expect_success();
    expect_failure(trigger, "forbidden");
}
