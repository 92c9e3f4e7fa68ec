//! Scraping a large fleet's gauges, and what that does to a start.

use crate::{
    burst::start_delays,
    objects, peers,
    table::{Table, median, quantile, seconds},
};
use serde_json::json;
use std::{thread, time::Duration};
use testbed::{ControlPlane, agent, read_reply};

const COUNT: usize = 10_000;
const SCRAPES: usize = 50;

/// A fleet whose statuses give each CronJob every gauge.
fn create_fleet(plane: &ControlPlane) {
    let base = objects::small();
    objects::create_fleet(&plane.api, &base, COUNT, &json!({"schedule": "@every 24h"}));
    let now = jiff::Timestamp::now();
    let status = json!({"status": {
        "lastSuccessfulTime": now,
        "lastMissedTime": now,
        "lastFinishedJob": {"name": "last", "succeeded": false, "time": now},
        "recentRuns": [{"job": "last", "scheduledAt": now, "trigger": "Manual", "result": "Failed", "durationSeconds": 60}],
    }});
    objects::in_parallel(COUNT, 8, |n| {
        let path = format!("{}/c{n}/status", objects::collection(&base));
        plane.api.patch(&path, &status).expect_success();
    });
}

pub fn run(table: &mut Table) {
    let plane = ControlPlane::start();
    create_fleet(&plane);
    let manager = peers::cronwarden(&plane, &["--metrics-secure", "--leader-elect"]);
    peers::wait_until_quiet(&manager.process);

    let client = agent(None);
    let url = format!("https://127.0.0.1:{}/metrics", manager.port("metrics"));
    let bearer = format!("Bearer {}", plane.api.token);
    let scrape = || {
        let reply = read_reply(client.get(&url).header("authorization", &bearer).call());
        assert!(reply.is_success(), "{}", reply.text);
        reply.text
    };
    let text = scrape();
    assert_eq!(text.matches("\ncronwarden_cronjob_").count(), 9 * COUNT);
    let name = format!("Scrape of {COUNT} CronJobs");
    table.add(&name, "MB", text.len() as f64 / 1e6);
    let times: Vec<_> = (0..SCRAPES).map(|_| seconds(scrape) * 1e3).collect();
    table.add(&format!("{name}, median"), "ms", median(times.clone()));
    table.add(&format!("{name}, worst"), "ms", quantile(times, 1.0));

    let unscraped = start_delays(&plane, "unscraped");
    let scraped = thread::scope(|scope| {
        let starts = scope.spawn(|| start_delays(&plane, "scraped"));
        while !starts.is_finished() {
            scrape();
            thread::sleep(Duration::from_millis(10));
        }
        starts.join().expect("the delays")
    });
    for (when, delays) in [("no scrape", unscraped), ("constant scrapes", scraped)] {
        let name = format!("A lone slot to its Job with {when}");
        table.add(&format!("{name}, median"), "ms", median(delays.clone()));
        table.add(&format!("{name}, worst"), "ms", quantile(delays, 1.0));
    }
    table.add(
        &format!("{name}: peak memory"),
        "MiB",
        peers::peak_mebibytes(&manager.process),
    );
}
