//! The subcommands that talk to a cluster.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{Process, Scratch, documents, eventually, run, until};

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
        json!({"name": "old", "namespace": lab.namespace})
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
        let mut kubectl = std::process::Command::new(testbed::tools::path("kubectl"));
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
    assert_eq!(
        (
            day["cronJobs"].as_array().unwrap().len(),
            &day["busiest"][0]["starts"]
        ),
        (2, &json!(2))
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
