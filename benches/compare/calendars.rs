//! Many CronJobs on one large Calendar, and holds.

use crate::{
    objects::{self, JOBS},
    peers::{self, CRONWARDEN, peak_mebibytes, wait_until_quiet},
    table::{Table, seconds},
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::{
    process::Command,
    time::{Duration, UNIX_EPOCH},
};
use testbed::{ControlPlane, Watch, until};

const CALENDARS: &str = "/apis/batch.tutorial.kubebuilder.io/v1/namespaces/default/calendars";

/// The Calendar `name`, with `count` dates from this year on.
pub fn calendar(name: &str, count: i64) -> Value {
    let day = |n: i64| Timestamp::now() + SignedDuration::from_hours(24 * (3 + n * 5));
    let dates: Vec<Value> = (0..count)
        .map(|n| json!({"date": day(n).strftime("%F").to_string()}))
        .collect();
    json!({"apiVersion": "batch.tutorial.kubebuilder.io/v1", "kind": "Calendar", "metadata": {"name": name}, "spec": {"exclusions": dates}})
}

/// The longest time from a slot to its Job, in seconds, of those after the first `skipped`.
fn latest_start(jobs: &Watch, skipped: usize) -> f64 {
    let mut latest: f64 = 0.0;
    for (name, seen) in jobs.seen("ADDED").into_iter().skip(skipped) {
        let slot = name
            .rsplit('-')
            .next()
            .and_then(|it| it.parse().ok())
            .expect("a slot");
        let delay = seen.duration_since(UNIX_EPOCH + Duration::from_secs(slot));
        latest = latest.max(delay.unwrap_or_default().as_secs_f64());
    }
    latest
}

pub fn run(table: &mut Table) {
    for count in [100, 10_000] {
        measure(table, count);
    }
}

fn measure(table: &mut Table, count: usize) {
    let mut add = |what: &str, unit: &str, figure: f64| {
        table.add(
            &format!("{count} CronJobs on one Calendar: {what}"),
            unit,
            figure,
        );
    };
    let (plane, base) = (ControlPlane::start(), objects::small());
    plane
        .kubectl(&["create", "serviceaccount", "default"], "")
        .expect_success();
    plane
        .api
        .post(CALENDARS, &calendar("days", 499))
        .expect_success();
    let spec =
        json!({"schedule": "0 18 LW * *", "timeZone": "Europe/London", "calendars": ["days"]});
    objects::create_fleet(&plane.api, &base, count, &spec);
    let manager = peers::cronwarden(&plane, &[]);
    wait_until_quiet(&manager.process);

    // The clock shares the Calendar and the namespace, so it waits behind the whole fleet.
    let jobs = plane.api.watch(JOBS);
    let spec = json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow", "missedRunPolicy": "All", "calendars": ["days"]});
    plane
        .api
        .post(
            &objects::collection(&base),
            &objects::variant(&base, "clock", &spec),
        )
        .expect_success();
    until("the clock", || jobs.seen("ADDED").len() >= 2);
    let (before, statuses) = (
        jobs.seen("ADDED").len(),
        plane.api.watch(&objects::collection(&base)),
    );
    // The next slot should come while the edit is being taken in.
    std::thread::sleep(Duration::from_millis(900));
    let took = seconds(|| {
        plane
            .api
            .patch(&format!("{CALENDARS}/days"), &calendar("days", 500))
            .expect_success();
        for part in 1..=10 {
            until("the statuses", || {
                statuses.seen("MODIFIED").len() >= count * part / 10
            });
        }
    });
    until("the clock", || jobs.seen("ADDED").len() >= before + 3);
    add("an edit, until every status shows it", "s", took);
    add(
        "the latest start meanwhile",
        "ms",
        latest_start(&jobs, before) * 1e3,
    );
    wait_until_quiet(&manager.process);

    let kubeconfig = format!("--kubeconfig={}", plane.kubeconfig.display());
    for arguments in [
        &["explain", "--name=c0"][..],
        &["timeline"],
        &["hold", "c1", "--for=1h"],
        &["hold", "--for=1h"],
        &["release"],
    ] {
        let took = seconds(|| {
            testbed::run(
                Command::new(CRONWARDEN).args(arguments).arg(&kubeconfig),
                "",
            )
            .expect_success()
        });
        add(&arguments.join(" "), "ms", took * 1e3);
    }
    add("peak memory", "MiB", peak_mebibytes(&manager.process));
}
