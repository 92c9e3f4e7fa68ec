//! Small CronJobs, each with a full `recentRuns` and a Job, at two sizes that are ten times apart.

use crate::{
    burst::Fleet,
    objects::{self, JOBS},
    peers::{Controller, cpu_seconds, peak_mebibytes, wait_until_quiet},
    table::{Table, median, seconds},
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::time::Duration;
use testbed::{ControlPlane, Process, agent, eventually, free_port};

const CRONJOBS: &str = "/apis/batch.tutorial.kubebuilder.io/v1/namespaces/default/cronjobs";
const IDLE: Duration = Duration::from_secs(20);

pub fn run(table: &mut Table) {
    let largest = std::env::var("FLEET").map_or(50_000, |size| size.parse().expect("a number"));
    for count in [largest / 10, largest] {
        measure(table, count);
    }
}

fn add_history(plane: &ControlPlane, count: usize) {
    let now = Timestamp::now().as_second();
    objects::in_parallel(count, 8, |n| {
        let run = |hours: i64| {
            let slot =
                Timestamp::from_second(now).expect("a time") - SignedDuration::from_hours(hours);
            json!({
                "job": format!("c{n}-{}", slot.as_second()), "scheduledAt": slot, "trigger": "Schedule",
                "result": "Succeeded", "durationSeconds": fastrand::u32(1..600),
            })
        };
        let runs: Vec<Value> = (1..=10).map(run).collect();
        let path = format!("{CRONJOBS}/c{n}/status");
        let status = json!({"status": {"recentRuns": runs}});
        plane.api.patch(&path, &status).expect_success();
    });
}

/// Waits for as long as the controller goes on recording the ends of Jobs.
fn wait_until_recorded(controller: &Process, count: usize) {
    let mut recorded = 0;
    while recorded < count {
        recorded = eventually("another record", || {
            std::thread::sleep(Duration::from_secs(3));
            let now = controller.log().matches("JobSucceeded").count();
            Some(now).filter(|now| *now > recorded)
        });
    }
    wait_until_quiet(controller);
}

/// The seconds that a scrape takes, at the median of five.
fn scrape(port: u16, count: usize) -> f64 {
    let once = |_| {
        let mut text = String::new();
        let took = seconds(|| {
            let url = format!("http://127.0.0.1:{port}/metrics");
            let mut reply = agent(None).get(url).call().expect("a scrape");
            text = reply
                .body_mut()
                .with_config()
                .read_to_string()
                .expect("text");
        });
        assert_eq!(
            text.matches("\ncronwarden_cronjob_last_duration").count(),
            count
        );
        took
    };
    median((0..5).map(once))
}

fn measure(table: &mut Table, count: usize) {
    let mut add = |what: &str, unit: &str, figure: f64| {
        table.add(&format!("{count} CronJobs: {what}"), unit, figure);
    };
    let port = free_port();
    let flags = [
        format!("--metrics-bind-address=127.0.0.1:{port}"),
        "--metrics-secure=false".to_owned(),
    ];
    let mut fleet = Fleet::prepared(Controller::Ours, count, &json!({}), &flags, |plane| {
        add_history(plane, count);
    });
    add("burst", "s", fleet.burst());
    let slot = fleet.slot as i64;
    objects::in_parallel(count, 8, |n| {
        let status = format!("{JOBS}/c{n}-{slot}/status");
        fleet
            .plane
            .api
            .patch(&status, &objects::success(slot))
            .expect_success();
    });
    wait_until_recorded(&fleet.controller, count);
    add("a scrape", "ms", scrape(port, count) * 1e3);
    add("peak memory", "MiB", peak_mebibytes(&fleet.controller));

    fleet.controller.kill();
    let changes = fleet.plane.api.watch(CRONJOBS);
    let start_up = seconds(|| {
        fleet.controller = Controller::Ours.start_with(&fleet.plane, &fleet.certificates, &flags);
        testbed::until("the controller", || {
            fleet.controller.log().contains("controller started")
        });
    });
    add("start-up", "s", start_up);
    wait_until_quiet(&fleet.controller);
    let before = cpu_seconds(&fleet.controller);
    std::thread::sleep(IDLE);
    let busy = (cpu_seconds(&fleet.controller) - before) / IDLE.as_secs_f64();
    add("CPU with no slot due", "millicores", busy * 1e3);
    add(
        "peak memory after a restart",
        "MiB",
        peak_mebibytes(&fleet.controller),
    );
    let writes = changes.seen("MODIFIED").len();
    add("restart and idling", "status writes", writes as f64);
}
