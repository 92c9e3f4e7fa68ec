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
        burst_at(&self.plane, self.slot, self.count)
    }
}

fn burst_at(plane: &ControlPlane, slot: f64, count: usize) -> f64 {
    let watch = plane.api.watch(JOBS);
    let wait = Duration::try_from_secs_f64(slot - unix(SystemTime::now()))
        .expect("the fleet is ready before its slot");
    std::thread::sleep(wait);
    last_job_seen(&watch, count) - slot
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
    post_all(&plane, JOBS, &jobs)
}

fn post_all(plane: &ControlPlane, collection: &str, jobs: &[String]) -> f64 {
    let (watch, started) = (plane.api.watch(collection), unix(SystemTime::now()));
    objects::in_parallel(jobs.len(), 32, |n| {
        assert!(
            plane
                .api
                .send("POST", collection, "application/json", &jobs[n])
                .is_success()
        )
    });
    last_job_seen(&watch, jobs.len()) - started
}

/// The burst and its floor in turns on one control plane, as the machine's speed drifts by more
/// between two control planes than they differ.
pub fn pace(table: &mut Table) {
    let (plane, base) = (ControlPlane::start(), objects::small());
    let (cronjobs, bare) = (objects::collection(&base), JOBS.replace("default", "floor"));
    plane.create_namespace("floor");
    plane
        .kubectl(&["create", "serviceaccount", "default"], "")
        .expect_success();
    let (mut ours, mut floor) = (Vec::new(), Vec::new());
    for round in 0..rounds(15) {
        let slot = unix(SystemTime::now()) as i64 + 16;
        let time = jiff::Timestamp::from_second(slot).expect("a time");
        objects::create_fleet(
            &plane.api,
            &base,
            1000,
            &json!({"schedule": "@every 1s", "notBefore": time, "notAfter": time}),
        );
        let owners = plane.api.list(&cronjobs);
        let jobs: Vec<String> = owners
            .iter()
            .map(|owner| objects::job(owner, slot).to_string())
            .collect();
        // Whoever goes second finds the other's Jobs in the store, so each does in turn.
        if round % 2 == 0 {
            floor.push(post_all(&plane, &bare, &jobs));
        }
        let mut manager = peers::cronwarden(&plane, &["--watch-namespace=default"]);
        wait_until_quiet(&manager.process);
        ours.push(burst_at(&plane, slot as f64, 1000));
        manager.process.kill();
        if round % 2 == 1 {
            floor.push(post_all(&plane, &bare, &jobs));
        }
        eprintln!("one round: {:.2} against {:.2}", ours[round], floor[round]);
        for collection in [
            &cronjobs,
            &format!("{JOBS}?propagationPolicy=Background"),
            &format!("{bare}?propagationPolicy=Background"),
        ] {
            plane.api.delete(collection).expect_success();
        }
    }
    let ratios = ours.iter().zip(&floor).map(|(ours, floor)| ours / floor);
    table.add(
        "Burst of 1,000 over its floor, median of the rounds",
        "×",
        median(ratios),
    );
    let (ours, floor) = (median(ours), Some(median(floor)));
    table.add(
        "Burst of 1,000, in turns with its floor",
        "s",
        Figures {
            ours,
            floor,
            tutorial: None,
            built_in: None,
        },
    );
}

fn rounds(usual: usize) -> usize {
    std::env::var("ROUNDS").map_or(usual, |rounds| rounds.parse().expect("a number"))
}

pub fn run(table: &mut Table) {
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
    let rounds: Vec<_> = (0..rounds(3)).map(round).collect();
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
