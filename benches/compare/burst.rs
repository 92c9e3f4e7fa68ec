//! Many CronJobs due in one second: the time from the slot until a watch sees the last Job.

use crate::{
    objects::{self, JOBS},
    peers::{self, Certificates, Controller, cpu_seconds, wait_until_quiet},
    table::{Figures, Table, median, quantile, seconds},
};
use serde_json::{Value, json};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use testbed::{ControlPlane, Process, Watch, eventually};

fn unix(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH)
        .expect("after 1970")
        .as_secs_f64()
}

fn last_job_seen(watch: &Watch, count: usize) -> f64 {
    eventually("every Job", || {
        // Polling hard would take CPU from the API server.
        std::thread::sleep(Duration::from_millis(500));
        Some(unix(watch.seen("ADDED").get(count - 1)?.1))
    })
}

/// A fresh control plane with a fleet that is due at the next whole minute that leaves it time.
struct Fleet {
    controller: Process,
    certificates: Certificates,
    plane: ControlPlane,
    slot: f64,
    count: usize,
}

impl Fleet {
    fn new(controller: Controller, count: usize, spec: &Value) -> Self {
        let (plane, certificates) = (ControlPlane::start(), Certificates::new());
        let slot = ((unix(SystemTime::now()) + 12.0 + count as f64 / 150.0) / 60.0).ceil() * 60.0;
        let mut base = objects::variant(&objects::small(), "", spec);
        base["apiVersion"] = controller.api_version().into();
        let schedule = format!("{} * * * *", slot as i64 / 60 % 60);
        objects::create_fleet(
            &plane.api,
            &base,
            count,
            &json!({"schedule": schedule, "concurrencyPolicy": "Forbid"}),
        );
        let controller = controller.start(&plane, &certificates);
        wait_until_quiet(&controller);
        Self {
            controller,
            certificates,
            plane,
            slot,
            count,
        }
    }

    fn burst(&self) -> f64 {
        let watch = self.plane.api.watch(JOBS);
        let wait = Duration::try_from_secs_f64(self.slot - unix(SystemTime::now()))
            .expect("the fleet is ready before its slot");
        std::thread::sleep(wait);
        last_job_seen(&watch, self.count) - self.slot
    }
}

/// The same Jobs as bare POSTs, with no controller.
fn floor(count: usize) -> f64 {
    let (plane, base) = (ControlPlane::start(), objects::small());
    objects::create_fleet(&plane.api, &base, count, &json!({}));
    let jobs: Vec<_> = plane
        .api
        .list(&objects::collection(&base))
        .iter()
        .map(|owner| objects::job(owner, 1_800_000_000).to_string())
        .collect();
    let (watch, started) = (plane.api.watch(JOBS), unix(SystemTime::now()));
    objects::in_parallel(count, 32, |n| {
        assert!(
            plane
                .api
                .send("POST", JOBS, "application/json", &jobs[n])
                .is_success()
        )
    });
    last_job_seen(&watch, count) - started
}

pub fn run(table: &mut Table) {
    let rounds = std::env::var("ROUNDS").map_or(3, |rounds| rounds.parse().expect("a number"));
    let burst = |controller: Controller| {
        controller
            .is_available()
            .then(|| Fleet::new(controller, 1000, &json!({})).burst())
    };
    let round = |_| {
        let figures = [
            burst(Controller::Ours),
            Some(floor(1000)),
            burst(Controller::Tutorial),
            burst(Controller::BuiltIn),
        ];
        eprintln!("one round: {figures:.2?}");
        figures
    };
    let rounds: Vec<_> = (0..rounds).map(round).collect();
    let of = |index: usize| {
        rounds
            .iter()
            .map(|round| round[index])
            .collect::<Option<Vec<_>>>()
            .map(median)
    };
    table.add(
        "Burst of 1,000",
        "s",
        Figures {
            ours: of(0).unwrap_or_default(),
            floor: of(1),
            tutorial: of(2),
            built_in: of(3),
        },
    );
    table.add(
        "Burst of 1,000 with every scheduling field",
        "s",
        Fleet::new(Controller::Ours, 1000, &objects::every_feature()).burst(),
    );

    let plane = ControlPlane::start();
    let _manager = peers::cronwarden(&plane, &[]);
    let delays = start_delays(&plane, "lone");
    table.add(
        "A lone slot to its Job, median of 20",
        "ms",
        median(delays.clone()),
    );
    table.add(
        "A lone slot to its Job, worst of 20",
        "ms",
        quantile(delays, 1.0),
    );
}

/// Runs a CronJob for 20 slots, and returns the milliseconds from each until a watch saw its Job.
pub fn start_delays(plane: &ControlPlane, name: &str) -> Vec<f64> {
    let spec = json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"});
    let cronjob = objects::variant(&objects::small(), name, &spec);
    let collection = objects::collection(&cronjob);
    let watch = plane.api.watch(JOBS);
    plane.api.post(&collection, &cronjob).expect_success();
    last_job_seen(&watch, 20);
    plane
        .api
        .delete(&format!("{collection}/{name}"))
        .expect_success();
    let delay = |(job, seen): (String, SystemTime)| {
        let slot = job.strip_prefix(name)?.strip_prefix('-')?;
        Some((unix(seen) - slot.parse::<f64>().expect("a slot")) * 1e3)
    };
    watch.seen("ADDED").into_iter().filter_map(delay).collect()
}

pub fn growth(table: &mut Table) {
    const IDLE: Duration = Duration::from_secs(20);
    for count in [1000, 10_000] {
        let mut fleet = Fleet::new(Controller::Ours, count, &json!({}));
        table.add(&format!("{count} CronJobs: burst"), "s", fleet.burst());
        wait_until_quiet(&fleet.controller);
        table.add(
            &format!("{count} CronJobs: peak memory"),
            "MiB",
            peers::peak_mebibytes(&fleet.controller),
        );
        fleet.controller.kill();
        let changes = fleet
            .plane
            .api
            .watch(&objects::collection(&objects::small()));
        let start_up = seconds(|| {
            fleet.controller = Controller::Ours.start(&fleet.plane, &fleet.certificates);
            testbed::until("the controller", || {
                fleet.controller.log().contains("controller started")
            });
        });
        table.add(
            &format!("{count} CronJobs and their Jobs: start-up"),
            "s",
            start_up,
        );
        wait_until_quiet(&fleet.controller);
        let before = cpu_seconds(&fleet.controller);
        std::thread::sleep(IDLE);
        table.add(
            &format!("{count} CronJobs: idle CPU"),
            "millicores",
            (cpu_seconds(&fleet.controller) - before) * 1e3 / IDLE.as_secs_f64(),
        );
        table.add(
            &format!("{count} CronJobs: restart and idling"),
            "status writes",
            changes.seen("MODIFIED").len() as f64,
        );
    }
}
