//! Nothing that one namespace does holds up another. `make bench` times the same loads.

use crate::lab::*;
use serde_json::json;
use testbed::{
    Manager,
    proxy::{Fault, Proxy},
    until,
};

/// A manager for both namespaces, whose creates of Jobs and pods in `noisy` never get an answer.
fn with_a_dead_webhook(noisy: &Lab, quiet: &Lab) -> (Manager, Proxy) {
    let proxy = Proxy::start(&noisy.api);
    let dead = ["jobs?", "pods?"].map(|plural| format!("/{}/{plural}", noisy.namespace));
    proxy.set(move |line| {
        if line.starts_with("POST") && dead.iter().any(|path| line.contains(path)) {
            return Fault::Hang;
        }
        Fault::None
    });
    let manager = noisy.manager_behind(&proxy, &["--watch-namespace", &quiet.namespace]);
    (manager, proxy)
}

#[test]
fn a_neighbour_runs_and_is_recorded_while_every_create_of_another_namespace_hangs() {
    let (noisy, quiet) = (Lab::new(), Lab::new());
    for n in 0..200 {
        noisy.create(&format!("c{n}"), json!({"schedule": "@every 1s"}));
    }
    let (manager, proxy) = with_a_dead_webhook(&noisy, &quiet);
    let hanging = || {
        proxy
            .requests(&[
                "POST",
                &format!("{}/jobs?", noisy.namespace),
                "?&fieldManager",
            ])
            .len()
    };
    until("the workers to hang", || hanging() >= 64);
    quiet.let_controller_work();
    let failures = manager.metric("cronwarden_job_create_failures_total");
    assert_eq!(
        (hanging(), failures),
        (64, 0.0),
        "the neighbour waited for a call to time out"
    );
}

#[test]
fn a_neighbours_apply_is_checked_while_another_namespaces_dry_runs_hang() {
    let (noisy, quiet) = (Lab::new(), Lab::new());
    let (manager, proxy) = with_a_dead_webhook(&noisy, &quiet);
    let ask = |lab: &Lab, template| {
        let mut review = review(cronjob("a", json!({"jobTemplate": template})));
        review["request"]["namespace"] = lab.namespace.as_str().into();
        manager.post(VALIDATE, review.to_string()).expect_success()["response"].take()
    };
    let stop = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _stop = StopOnDrop(&stop);
        for _ in 0..50 {
            scope.spawn(|| {
                until_stopped(&stop, || {
                    assert_eq!(ask(&noisy, template())["allowed"], true)
                })
            });
        }
        until("a round of checks to give up", || {
            manager.metric(r#"cronwarden_dry_runs_total{outcome="failed"}"#) >= 50.0
        });
        let bad = container(json!({"imagePullPolicy": "Sometimes"}));
        // On a crowded machine the API server itself may be late, but the check must have its turn.
        until("the neighbour's denial", || {
            let response = ask(&quiet, bad.clone());
            assert!(!response.to_string().contains("are waiting"), "{response}");
            response["allowed"] == false
        });
    });
    assert!(!proxy.requests(&["dryRun", &noisy.namespace]).is_empty());
}

#[test]
fn a_large_template_is_read_when_it_is_needed_and_a_small_one_never() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let (schedule, last) = hourly();
    for (name, size) in [("small", 1000), ("large", 500_000)] {
        let template = container(json!({"args": ["x".repeat(size)]}));
        lab.create_behind(
            name,
            json!({"schedule": schedule, "jobTemplate": template}),
            last - hours(1),
        );
    }
    let _manager = lab.manager_behind(&proxy, &[]);
    for (name, size) in [("small", 1000), ("large", 500_000)] {
        let job = lab.get(&format!("jobs/{}", lab.wait_for_jobs(name, 1)[0]));
        assert_eq!(
            text(&job["spec"]["template"]["spec"]["containers"][0]["args"][0]).len(),
            size
        );
        let reads = proxy.requests(&["GET", &format!("/cronjobs/{name}")]);
        assert_eq!(reads.is_empty(), name == "small");
    }
}

#[test]
fn the_looks_at_a_namespaces_podless_jobs_share_one_list_of_events() {
    let lab = Lab::new();
    for n in 0..12 {
        let owner = lab.create(&format!("c{n}"), json!({}));
        lab.create_job(&format!("c{n}-by-hand"), Some(&owner), None);
    }
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["GET", "/events?"], Fault::Hang);
    let _manager = lab.manager_behind(&proxy, &[]);
    until("a look at each Job", || {
        proxy.requests(&["GET", "/pods?"]).len() >= 12
    });
    lab.let_controller_work();
    assert_eq!(proxy.requests(&["GET", "/events?"]).len(), 1);
}

#[test]
fn scrapes_whose_tokens_cannot_be_reviewed_do_not_fill_the_port() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["tokenreviews"], Fault::Hang);
    let manager = lab.manager_behind(&proxy, &["--metrics-secure"]);
    let port = manager.port("metrics");
    let (answers, answered) = std::sync::mpsc::channel();
    for _ in 0..65 {
        let answers = answers.clone();
        std::thread::spawn(move || {
            let request = testbed::agent(None).get(format!("https://127.0.0.1:{port}/metrics"));
            let reply = testbed::read_reply(request.header("authorization", "Bearer x").call());
            answers.send(reply).ok();
        });
    }
    let first = answered.recv().unwrap();
    assert_eq!(first.code, 429, "{}", first.text);
}
