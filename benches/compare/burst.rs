//! Many CronJobs due in one second: the time from the slot until a watch sees the last Job.

use crate::{
    objects::{self, JOBS},
    peers::{self, Certificates, Controller, wait_until_quiet},
    table::{Figures, Table, median, quantile},
};
use serde_json::{Value, json};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use testbed::{ControlPlane, Process, Watch, eventually};

fn unix(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH)
        .expect("after 1970")
        .as_secs_f64()
}

/// Waits for as long as Jobs keep coming.
fn last_job_seen(watch: &Watch, count: usize) -> f64 {
    let mut seen = Vec::new();
    while seen.len() < count {
        seen = eventually("another Job", || {
            // Polling hard would take CPU from the API server.
            std::thread::sleep(Duration::from_millis(500));
            Some(watch.seen("ADDED")).filter(|now| now.len() > seen.len())
        });
    }
    unix(seen[count - 1].1)
}

/// A fresh control plane with a fleet that is due at the next whole minute that leaves it time.
pub struct Fleet {
    pub controller: Process,
    pub certificates: Certificates,
    pub plane: ControlPlane,
    pub slot: f64,
    count: usize,
}

impl Fleet {
    fn new(controller: Controller, count: usize, spec: &Value) -> Self {
        Self::prepared(controller, count, spec, &[], |_| {})
    }

    /// `prepare` runs before the controller starts.
    pub fn prepared(
        controller: Controller,
        count: usize,
        spec: &Value,
        flags: &[String],
        prepare: impl FnOnce(&ControlPlane),
    ) -> Self {
        let (plane, certificates) = (ControlPlane::start(), Certificates::new());
        let slot = ((unix(SystemTime::now()) + 12.0 + count as f64 / 130.0) / 60.0).ceil() * 60.0;
        let mut base = objects::variant(&objects::small(), "", spec);
        base["apiVersion"] = controller.api_version().into();
        let schedule = format!("{} * * * *", slot as i64 / 60 % 60);
        objects::create_fleet(
            &plane.api,
            &base,
            count,
            &json!({"schedule": schedule, "concurrencyPolicy": "Forbid"}),
        );
        prepare(&plane);
        let controller = controller.start_with(&plane, &certificates, flags);
        wait_until_quiet(&controller);
        Self {
            controller,
            certificates,
            plane,
            slot,
            count,
        }
    }

    pub fn burst(&self) -> f64 {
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
