//! Switching between the real built-in controller and ours: each slot gets exactly one Job.

use crate::lab::*;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::process::Command;
use testbed::{ControlPlane, Process, documents, run, tools, until};

#[derive(Debug, Clone, Copy)]
enum Act {
    CreateOld,
    CreateOurs,
    Suspend,
    Resume,
    DeleteOld,
    DeleteOurs,
}
use Act::*;

/// What is done well before the slot, and the switch itself. Its acts are 300 ms apart.
const SWITCHES: [(&[Act], &[Act]); 9] = [
    (&[CreateOld, CreateOurs], &[Suspend]),
    (&[CreateOld, CreateOurs], &[DeleteOld]),
    (&[CreateOld], &[CreateOurs, Suspend]),
    (&[CreateOld], &[CreateOurs, DeleteOld]),
    (&[CreateOld], &[Suspend, CreateOurs]),
    (&[CreateOld], &[DeleteOld, CreateOurs]),
    (&[CreateOld, CreateOurs, Suspend], &[Resume]),
    (&[CreateOld, CreateOurs, Suspend], &[DeleteOurs, Resume]),
    (&[CreateOld, CreateOurs, DeleteOld], &[CreateOld]),
];
/// When a switch begins, in milliseconds from the slot.
const OFFSETS: [i64; 11] = [-2000, -400, -280, -100, -10, 0, 10, 50, 110, 200, 2000];

fn built_in_controllers(plane: &ControlPlane) -> Process {
    let mut command = Command::new(tools::beside(
        "kube-controller-manager",
        "kubernetes-server",
    ));
    command.args([
        "--controllers=cronjob-controller,garbage-collector-controller",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=500",
        "--kube-api-burst=500",
        "--kubeconfig",
    ]);
    let process = Process::spawn(
        command.arg(&plane.kubeconfig),
        &plane.scratch.path("built-in.log"),
    );
    until("the built-in controller", || {
        process.log().contains("Starting cronjob controller")
    });
    process
}

fn imported(old: &Value) -> Value {
    documents(&run(&mut cronwarden(&["import", "-"]), old.to_string()).expect_success()).remove(0)
}

fn named(object: &Value, name: &str) -> Value {
    let mut object = merged(object.clone(), json!({"metadata": {"name": name}}));
    if let Some(replaced) =
        object["metadata"].pointer_mut(&format!("/annotations/{}", REPLACES.replace('/', "~1")))
    {
        *replaced = name.into();
    }
    object
}

#[test]
fn a_switch_in_any_order_at_any_point_around_a_slot_gives_it_one_job() {
    let plane = ControlPlane::start();
    let lab = Lab::on(&plane);
    let _built_in = built_in_controllers(&plane);
    let manager = lab.manager_with_shipped_role();
    let slot = Timestamp::from_second((Timestamp::now().as_second() + 85) / 60 * 60).unwrap();
    let old = built_in(
        "old",
        json!({"schedule": slot.strftime("%-M %-H * * *").to_string(), "timeZone": "UTC"}),
    );
    let ours = imported(&old);
    let act = |act, name: &str| {
        match act {
            CreateOld => lab.post("cj", &named(&old, name)),
            CreateOurs => lab.post("cronjobs", &named(&ours, name)),
            Suspend => lab.patch(&format!("cj/{name}"), json!({"spec": {"suspend": true}})),
            Resume => lab.patch(&format!("cj/{name}"), json!({"spec": {"suspend": false}})),
            DeleteOld => lab.api.delete(&lab.path(&format!("cj/{name}"))),
            DeleteOurs => lab.api.delete(&lab.path(&format!("cronjobs/{name}"))),
        }
        .expect_success();
    };
    let jobs = lab.api.watch(&lab.path("jobs"));
    let mut names = Vec::new();
    std::thread::scope(|scope| {
        for (kind, (before, switch)) in SWITCHES.into_iter().enumerate() {
            for offset in OFFSETS {
                let name = format!("s{kind}at{}", offset.to_string().replace('-', "m"));
                names.push(name.clone());
                before.iter().for_each(|it| act(*it, &name));
                // The moments are the test's input, so here it has to sleep.
                scope.spawn(move || {
                    for (step, it) in (0..).zip(switch) {
                        let moment = slot + SignedDuration::from_millis(offset + 300 * step);
                        std::thread::sleep(
                            Timestamp::now()
                                .duration_until(moment)
                                .try_into()
                                .unwrap_or_default(),
                        );
                        act(*it, &name);
                    }
                });
            }
        }
    });

    // Each of ours that is left has decided about the slot once it is past it, or stands by for good.
    for cronjob in lab.api.list(&lab.path("cronjobs")) {
        lab.wait_for(&format!("cronjobs/{}", name(&cronjob)), |object| {
            let available = condition(object, "Available");
            available["reason"] == "Scheduled"
                || text(&available["message"]).contains("until it is suspended")
        });
    }
    lab.let_controller_work();
    let made = jobs.names("ADDED");
    let mut faults = Vec::new();
    for name in &names {
        let count = made
            .iter()
            .filter(|job| job.starts_with(&format!("{name}-")))
            .count();
        // A CronJob that is created afresh runs no slot before its creation, so ours may be too late.
        let is_told = name.starts_with("s8")
            && lab
                .events(name, "RunMissed")
                .iter()
                .any(|it| it.contains("handed back"));
        if count != 1 && !(count == 0 && is_told) {
            faults.push((name, count));
        }
    }
    assert_eq!(faults, [], "{}", manager.process.log());
    let by_us = made
        .iter()
        .filter(|job| job.ends_with(&format!("-{}", slot.as_second())))
        .count();
    assert!(
        (15..names.len() - 15).contains(&by_us),
        "{by_us} of {} were ours",
        names.len()
    );
    for cronjob in lab.api.list(&lab.path("cronjobs")) {
        assert_eq!(
            condition(&cronjob, "Degraded")["status"],
            "False",
            "{cronjob}"
        );
    }
}

/// An old CronJob whose Job for `slot` is still running. No built-in controller runs here.
fn old_with_a_running_job(lab: &Lab, name: &str, spec: Value, slot: Timestamp) -> String {
    let old = lab.post("cj", &built_in(name, spec)).expect_success();
    let job = format!("{name}-{}", slot.as_second() / 60);
    let metadata = json!({
        "name": job,
        "annotations": {"batch.kubernetes.io/cronjob-scheduled-timestamp": slot},
        "ownerReferences": [{"apiVersion": "batch/v1", "kind": "CronJob", "name": name, "uid": old["metadata"]["uid"], "controller": true}],
    });
    lab.post("jobs", &merged(template(), json!({"metadata": metadata})))
        .expect_success();
    job
}

#[test]
fn the_old_ones_running_job_holds_ours_under_forbid_and_is_deleted_under_replace() {
    let lab = Lab::new();
    let _manager = lab.manager_with_shipped_role();
    let mut running = Vec::new();
    for policy in ["Forbid", "Replace"] {
        let name = policy.to_lowercase();
        let slot = Timestamp::from_second(Timestamp::now().as_second() / 60 * 60).unwrap();
        let spec = json!({"schedule": "@every 1s", "concurrencyPolicy": policy});
        running.push(old_with_a_running_job(&lab, &name, spec.clone(), slot));
        lab.post("cronjobs", &imported(&built_in(&name, spec)))
            .expect_success();
        lab.wait_for_reason(&name, "Available", "LeftToBuiltIn");
    }
    lab.let_controller_work();
    assert_eq!([lab.jobs("forbid"), lab.jobs("replace")].concat(), running);
    let shown = run(&mut lab.subcommand(&["status", "cwj/forbid"]), "").expect_success();
    assert!(
        shown.contains("left to the batch/v1 CronJob forbid"),
        "{shown}"
    );

    lab.patch("cj/forbid", json!({"spec": {"suspend": true}}))
        .expect_success();
    lab.delete("cj/replace");
    until("the replacement", || {
        !lab.exists(&format!("jobs/{}", running[1]))
    });
    assert!(lab.wait_for_events("forbid", "RunHeld")[0].contains(&running[0]));
    assert_eq!(lab.jobs("forbid").len(), 1);
    lab.finish(&running[0], true);
    let ours = lab
        .wait_for_jobs("forbid", 2)
        .into_iter()
        .find(|job| *job != running[0])
        .unwrap();
    let claimed = time(&lab.get("cj/forbid")["status"]["lastScheduleTime"]);
    assert_eq!(claimed.unwrap().as_second(), slot(&ours));
}

#[test]
fn slots_of_an_old_one_that_was_deleted_unseen_are_reported_and_not_run() {
    let lab = Lab::new();
    let manager = lab.manager(&[]);
    let old = built_in("a", json!({"schedule": "@every 1s"}));
    lab.post("cj", &old).expect_success();
    lab.post("cronjobs", &imported(&old)).expect_success();
    lab.wait_for_reason("a", "Available", "LeftToBuiltIn");
    lab.let_controller_work();
    manager.stop();
    lab.delete("cj/a");
    let deleted = Timestamp::now().as_second();
    let _manager = lab.manager(&[]);
    let missed = lab.wait_for_events("a", "RunMissed");
    assert!(
        missed[0].contains("no controller was watching")
            && missed[0].contains("cronwarden backfill"),
        "{missed:?}"
    );
    assert!(slot(&lab.wait_for_jobs("a", 1)[0]) > deleted);
}

#[test]
fn a_prefix_that_kustomize_gives_both_names_does_not_hide_the_old_one() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    let old = built_in("report", json!({}));
    let prefixed = |object| merged(object, json!({"metadata": {"name": "live-report"}}));
    lab.post("cronjobs", &prefixed(imported(&old)))
        .expect_success();
    lab.wait_for_reason("live-report", "Available", "Scheduled");
    lab.post("cj", &prefixed(old)).expect_success();
    lab.wait_for_reason("live-report", "Available", "LeftToBuiltIn");
}
