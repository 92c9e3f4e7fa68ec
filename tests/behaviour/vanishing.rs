//! Jobs that Kubernetes deletes as soon as they finish still run once.

use crate::lab::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use testbed::{
    proxy::{Fault, Proxy},
    until,
};

fn short_lived(schedule: &str) -> Value {
    let template = merged(template(), json!({"spec": {"ttlSecondsAfterFinished": 0}}));
    json!({"schedule": schedule, "jobTemplate": template})
}

#[test]
fn a_kill_in_a_burst_doubles_no_slot_and_gives_up_only_starts_in_flight() {
    const CRONJOBS: usize = 200;
    let lab = Lab::new();
    let (schedule, last) = hourly();
    for n in 0..CRONJOBS {
        lab.create_behind(&format!("c{n}"), short_lived(&schedule), last - hours(1));
    }
    let watch = lab.api.watch(&lab.path("jobs"));
    let proxy = Proxy::start(&lab.api);
    // The burst freezes at its 130th create, with starts at every stage.
    let mut creates = 0;
    proxy.set(move |line| {
        creates += usize::from(line.starts_with("POST") && line.contains("/jobs?"));
        if creates > 130 {
            Fault::Hang
        } else {
            Fault::None
        }
    });
    let mut manager = lab.manager_behind(&proxy, &[]);
    until("the burst", || watch.names("ADDED").len() == 130);
    manager.process.kill();
    // There is no TTL controller here, so the test deletes the Jobs.
    lab.delete("jobs");

    let _manager = lab.manager(&[]);
    until("every slot to be settled", || {
        lab.api.list(&lab.path("cronjobs")).iter().all(|object| {
            let status = &object["status"];
            [&status["lastScheduleTime"], &status["settledThrough"]]
                .map(time)
                .contains(&Some(last))
        })
    });
    lab.let_controller_work();
    let mut started = watch.names("ADDED");
    started.retain(|job| !job.starts_with("clock"));
    assert_eq!(
        BTreeSet::from_iter(&started).len(),
        started.len(),
        "a slot ran twice"
    );
    let given_up = lab
        .api
        .list(&lab.path("events?fieldSelector=reason=RunMissed"));
    assert!(
        (1..=64).contains(&given_up.len()),
        "{} were given up",
        given_up.len()
    );
    for n in 0..CRONJOBS {
        let has_reason = given_up.iter().any(|event| {
            event["involvedObject"]["name"] == format!("c{n}")
                && text(&event["message"]).contains("its start was interrupted")
        });
        assert!(has_reason || started.contains(&format!("c{n}-{}", last.as_second())));
    }
}

#[test]
fn a_create_that_is_refused_or_whose_reply_is_lost_costs_no_run() {
    let lab = Lab::new();
    let proxy = Proxy::start(&lab.api);
    let mut faults = [Fault::Unavailable, Fault::Unavailable, Fault::LoseReply].into_iter();
    proxy.set(move |line| {
        if line.starts_with("POST") && line.contains("/jobs?") {
            return faults.next().unwrap_or(Fault::None);
        }
        Fault::None
    });
    let (schedule, last) = hourly();
    lab.create_behind("a", short_lived(&schedule), last - hours(1));
    let _manager = lab.manager_behind(&proxy, &[]);
    let object = lab.wait_for_status("a", |status| {
        time(&status["lastScheduleTime"]) == Some(last)
    });
    assert_eq!(object["status"]["starting"], Value::Null);
    assert_eq!(
        (lab.jobs("a").len(), lab.events("a", "RunMissed").len()),
        (1, 0)
    );
}
