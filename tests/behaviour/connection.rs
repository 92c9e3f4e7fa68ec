//! The way to the API server: which cluster is chosen, and lists and watches through its faults.

use crate::lab::*;
use serde_json::{Value, json};
use std::{collections::BTreeSet, path::Path, process::Command};
use testbed::{
    ControlPlane, Manager, Scratch, free_port,
    proxy::{Fault, Proxy},
    run, socks, until, webhooks,
};

const STALE_JOB_WATCHES: &str = r#"cronwarden_stale_watches{resource="jobs"}"#;
const RECONCILES: &str = "controller_runtime_reconcile_total";
const PAGE: &str = "limit=100";

fn every_second() -> Value {
    json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"})
}

fn revision(lab: &Lab) -> u64 {
    let version = &lab.get("configmaps")["metadata"]["resourceVersion"];
    text(version).parse().unwrap()
}

fn write_until_revision(lab: &Lab, wanted: u64) {
    for _ in revision(lab)..wanted {
        let filler = json!({"metadata": {"generateName": "filler-"}});
        lab.post("configmaps", &filler).expect_success();
    }
}

/// The CronJob `old`, which a restore has suspended, starts nothing, and a new one runs.
fn assert_restore_is_noticed(lab: &Lab, manager: &Manager) {
    lab.wait_for_jobs("new", 1);
    let (jobs, reconciles) = (lab.jobs("old"), manager.metric(RECONCILES));
    let seconds = lab.jobs("new").len() + 3;
    lab.wait_for_jobs("new", seconds);
    // One start may have been on its way when the list came.
    assert!(lab.jobs("old").len() <= jobs.len() + 1);
    assert!(manager.metric(RECONCILES) - reconciles < 100.0);
}

/// Each manager can notice in one way only. They are frozen during the restore, so that the test
/// chooses what they come back to.
#[test]
fn a_restore_of_etcd_is_noticed_by_a_version_check_a_conflict_or_a_lost_connection() {
    let mut plane = ControlPlane::start();
    let labs = [(); 3].map(|()| Lab::on(&plane));
    let [idle, writing, overtaken] = &labs;
    // A proxy ends a broken watch in good order, so its manager never sees a connection fail.
    let (proxy, checkless) = (Proxy::start(&plane.api), Proxy::start(&plane.api));
    checkless.set(|line| {
        if line.ends_with("limit=1") {
            Fault::Unavailable
        } else {
            Fault::None
        }
    });
    let hooked = Lab::on(&plane);
    hooked.register(free_port(), None, webhooks::shipped());
    let secret = format!("--cert-secret={}/certs", overtaken.namespace);
    let configuration = format!("--webhook-config={}", hooked.namespace);
    let managers = [
        idle.manager_behind(&proxy, &[]),
        writing.manager_behind(&checkless, &[]),
        overtaken.manager(&[&secret, &configuration, "--cert-san=127.0.0.1"]),
    ];
    for lab in &labs {
        lab.create("old", merged(every_second(), json!({"suspend": true})));
        lab.wait_until_observed("old");
    }

    let snapshot = plane.snapshot_etcd();
    write_until_revision(idle, revision(idle) + 300);
    idle.edit("old", json!({"schedule": RARELY}));
    writing.edit("old", json!({"suspend": false}));
    overtaken.edit("old", json!({"suspend": false}));
    idle.wait_until_observed("old");
    writing.wait_for_jobs("old", 2);
    overtaken.wait_for_jobs("old", 2);
    for manager in &managers {
        manager.process.signal("STOP");
    }
    let lost_revision = revision(idle);
    let namespaces = labs.map(|lab| lab.namespace);
    plane.restore_etcd(&snapshot);

    let labs = namespaces.map(|namespace| Lab {
        plane: &plane,
        api: plane.api.clone(),
        namespace,
    });
    let [idle, writing, overtaken] = &labs;
    for lab in &labs {
        lab.create("new", every_second());
    }
    overtaken.delete("secrets/certs");
    managers[0].process.signal("CONT");
    managers[1].process.signal("CONT");
    idle.wait_for_jobs("new", 1);
    assert_restore_is_noticed(writing, &managers[1]);
    assert!(revision(idle) < lost_revision);

    write_until_revision(idle, lost_revision + 10);
    managers[2].process.signal("CONT");
    assert_restore_is_noticed(overtaken, &managers[2]);
    assert!(overtaken.exists("secrets/certs"));
}

#[test]
fn a_page_that_is_refused_is_asked_for_again_and_the_wait_shows_in_a_metric() {
    let lab = Lab::new();
    for index in 0..101 {
        lab.create_job(&format!("other-{index}"), None, None);
    }
    lab.create("a", every_second());
    let proxy = Proxy::start(&lab.api);
    let second_pages = || proxy.requests(&["/jobs?", "continue="]);
    let lists = || proxy.requests(&["/jobs?", PAGE]).len() - second_pages().len();

    proxy.spoil(&["/jobs?", "continue="], Fault::Throttle);
    let manager = lab.manager_behind(&proxy, &[]);
    until("a retry after a 429", || second_pages().len() >= 2);
    proxy.spoil(&["/jobs?", "continue="], Fault::Unavailable);
    until("a retry after a 503", || second_pages().len() >= 5);
    assert_eq!((lists(), BTreeSet::from_iter(second_pages()).len()), (1, 1));
    assert_eq!(manager.metric(STALE_JOB_WATCHES), 1.0);

    let mut answers = [Fault::Expired].into_iter();
    proxy.set(move |line| {
        if line.contains("continue=") {
            answers.next().unwrap_or(Fault::None)
        } else {
            Fault::None
        }
    });
    lab.wait_for_jobs("a", 1);
    assert_eq!(lists(), 2, "an expired token starts the list again");
    until("the watch", || manager.metric(STALE_JOB_WATCHES) == 0.0);
}

#[cfg(target_os = "linux")]
#[test]
fn other_peoples_large_jobs_do_not_raise_the_peak_of_a_start() {
    const JOBS: usize = 40;
    let plane = ControlPlane::start();
    let lab = Lab::on(&plane);
    let peak_of_a_start = || {
        let manager = lab.manager(&[]);
        manager.wait_for_log("controller started");
        until("the watch", || manager.metric(STALE_JOB_WATCHES) == 0.0);
        manager.process.peak_mebibytes()
    };
    let before = peak_of_a_start();
    let mut job = merged(template(), json!({"metadata": {"generateName": "large-"}}));
    job["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["x".repeat(1_400_000)]);
    for _ in 0..JOBS {
        assert!(lab.post("jobs", &job).is_success());
    }
    let after = peak_of_a_start();
    println!("{before} MiB without them, and {after} MiB with them");
    assert!(after - before < 20.0);
}

#[test]
fn a_watch_that_keeps_breaking_causes_no_storm_of_lists() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["/jobs?", "watch=true"], Fault::LoseReply);
    let manager = lab.manager_behind(&proxy, &[]);
    until("several watches", || {
        proxy.requests(&["/jobs?", "watch=true"]).len() >= 5
    });
    assert_eq!(proxy.requests(&["/jobs?", PAGE]).len(), 2);
    assert_eq!(manager.metric(STALE_JOB_WATCHES), 1.0);
    proxy.heal();
    until("the watch", || manager.metric(STALE_JOB_WATCHES) == 0.0);
}

/// A command in what looks like a pod, whose own cluster is a closed port.
fn in_pod(arguments: &[&str], home: &Scratch) -> Command {
    let mut command = cronwarden(arguments);
    command
        .env_remove("KUBECONFIG")
        .env("HOME", home.path(""))
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBERNETES_SERVICE_PORT", free_port().to_string());
    command
}

#[test]
fn in_a_pod_a_kubeconfig_or_context_that_cannot_be_used_is_an_error_with_its_cause() {
    let (home, broken_home) = (Scratch::default(), Scratch::default());
    let broken = broken_home.write(".kube/config", "users: [{user: {token: hunter2}\n");
    let missing = home.path("missing");
    let refusal = |command: &mut Command, cause: &str| {
        let message = run(command, "").failed();
        assert!(message.contains(cause), "{message}");
        for wrong in ["pod", "no cluster found", "hunter2"] {
            assert!(!message.contains(wrong), "{message}");
        }
    };
    for arguments in [&[][..], &["trigger", "a"]] {
        for (file, cause) in [(&broken, "failed to parse"), (&missing, "No such file")] {
            refusal(in_pod(arguments, &home).env("KUBECONFIG", file), cause);
            refusal(
                in_pod(arguments, &home).arg("--kubeconfig").arg(file),
                cause,
            );
        }
        refusal(&mut in_pod(arguments, &broken_home), "failed to parse");
    }
    let misspelt = || in_pod(&["trigger", "a", "--context=prdo"], &home);
    refusal(
        &mut misspelt(),
        r#"no kubeconfig to hold the context "prdo""#,
    );
    refusal(
        misspelt().env("KUBECONFIG", &PLANE.kubeconfig),
        r#"no context "prdo""#,
    );

    let ftp = PLANE.kubeconfig_for(&PLANE.api.url, "unused");
    set_proxy(&ftp, "ftp://me:hunter2@127.0.0.1:1");
    refusal(
        in_pod(&[], &home).env("KUBECONFIG", ftp),
        "the proxy is not",
    );
}

fn set_proxy(kubeconfig: &Path, url: &str) {
    let mut config: Value = serde_json::from_slice(&std::fs::read(kubeconfig).unwrap()).unwrap();
    config["clusters"][0]["cluster"]["proxy-url"] = url.into();
    std::fs::write(kubeconfig, config.to_string()).unwrap();
}

#[test]
fn a_socks5_proxy_in_the_kubeconfig_carries_the_manager_and_the_commands() {
    let lab = Lab::new();
    // Nothing listens on this port, so only the proxy leads to the API server.
    let closed = format!("https://127.0.0.1:{}", free_port());
    let kubeconfig = lab.plane.kubeconfig_for(&closed, &lab.api.token);
    set_proxy(&kubeconfig, &socks::start(&lab.api));
    let mut manager = lab.command(&[]);
    manager.env("KUBECONFIG", &kubeconfig);
    let _manager = Manager::start(manager);
    lab.create("a", json!({}));
    let mut trigger = cronwarden(&["trigger", "a", "-n", &lab.namespace]);
    run(trigger.env("KUBECONFIG", &kubeconfig), "").expect_success();
    until("the Job", || lab.api.list(&lab.path("jobs")).len() == 1);
}
