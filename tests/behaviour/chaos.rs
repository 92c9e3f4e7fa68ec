//! Two replicas under `kill -9`, `SIGSTOP` and API server restarts, with an independent watch
//! counting Jobs per slot. `make soak` makes it longer.

use crate::lab::*;
use serde_json::json;
use std::{
    collections::BTreeMap,
    sync::atomic::AtomicBool,
    time::{Duration, Instant},
};
use testbed::{Api, ControlPlane, Manager, eventually, until};

const POLICIES: [(&str, &str, &str); 3] = [
    ("all", "Allow", "All"),
    ("queue", "Forbid", "All"),
    ("latest", "Replace", "Latest"),
];

fn leader(replicas: &[Manager; 2]) -> usize {
    eventually("a leader", || {
        replicas
            .iter()
            .position(|replica| replica.metric("leader_election_master_status") == 1.0)
    })
}

/// Finishes each Job as it appears, so that it is pruned at once.
fn finish_jobs(api: &Api, jobs: &str, stop: &AtomicBool) {
    until_stopped(stop, || {
        let listed = api.get(jobs).json();
        for job in listed["items"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|job| job["status"]["conditions"].is_null())
        {
            api.patch(&format!("{jobs}/{}/status", name(job)), &ending(true));
        }
    });
}

#[test]
fn no_slot_is_lost_or_doubled_through_kills_freezes_and_restarts() {
    let soak = Duration::from_secs(
        std::env::var("SOAK_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()),
    );
    // Straight from etcd, a watch can resume where it was after a restart.
    let mut plane = ControlPlane::start_with(&["--watch-cache-sizes=jobs.batch#0"]);
    let Lab { api, namespace, .. } = Lab::on(&plane);
    fn lab<'a>(plane: &'a ControlPlane, namespace: &str) -> Lab<'a> {
        Lab {
            plane,
            api: plane.api.clone(),
            namespace: namespace.to_owned(),
        }
    }
    // In a soak, another tenant keeps as many workers hanging as it can.
    let noisy = Lab::on(&plane).namespace;
    if !soak.is_zero() {
        testbed::policy::install(&api, &noisy, |_| {
            std::thread::sleep(Duration::from_secs(15));
            json!({"allowed": false})
        });
        for n in 0..200 {
            lab(&plane, &noisy).create(&format!("c{n}"), json!({"schedule": "@every 1s"}));
        }
    }
    let flags = ["--leader-elect", "--watch-namespace", &noisy];
    let start = |plane: &ControlPlane| lab(plane, &namespace).manager(&flags);
    let jobs = lab(&plane, &namespace).path("jobs");
    let watch = api.watch(&jobs);
    let mut replicas = [start(&plane), start(&plane)];
    let anchors = POLICIES.map(|(name, concurrency, missed)| {
        let spec = json!({"schedule": "@every 2s", "concurrencyPolicy": concurrency, "missedRunPolicy": missed, "successfulJobsHistoryLimit": 0});
        time(&lab(&plane, &namespace).create(name, spec)["metadata"]["creationTimestamp"]).unwrap().as_second()
    });
    let caught_up = || {
        let now = jiff::Timestamp::now().as_second();
        let reached = |name: &str| {
            watch
                .names("ADDED")
                .iter()
                .any(|job| job.starts_with(name) && slot(job) > now)
        };
        until("scheduling to catch up", || {
            POLICIES.iter().all(|(name, ..)| reached(name))
        });
        now
    };

    let (stop, started, mut rounds) = (AtomicBool::new(false), Instant::now(), 0);
    let end = std::thread::scope(|scope| {
        let _stop = StopOnDrop(&stop);
        scope.spawn(|| finish_jobs(&api, &jobs, &stop));
        while rounds < 4 || started.elapsed() < soak {
            caught_up();
            let leading = leader(&replicas);
            match rounds % 4 {
                0 => replicas[leading].process.kill(),
                1 => {
                    replicas[leading].process.signal("STOP");
                    until("a takeover", || {
                        replicas[1 - leading].metric("leader_election_master_status") == 1.0
                    });
                    caught_up();
                    replicas[leading].process.signal("CONT");
                    until("the old leader to step down", || {
                        replicas[leading].metric("leader_election_master_status") == 0.0
                    });
                }
                2 => plane.restart_api_server(|| ()),
                _ => replicas[leading].process.signal("TERM"),
            }
            if matches!(rounds % 4, 0 | 3) {
                replicas[leading].process.wait();
                replicas[leading] = start(&plane);
            }
            rounds += 1;
        }
        caught_up()
    });

    let (lab, mut runs) = (lab(&plane, &namespace), BTreeMap::new());
    watch
        .names("ADDED")
        .into_iter()
        .for_each(|job| *runs.entry(job).or_insert(0) += 1);
    assert!(runs.values().all(|count| *count == 1), "doubled: {runs:?}");
    for ((name, _, missed), anchor) in POLICIES.into_iter().zip(anchors) {
        let lost: Vec<_> = (anchor + 2..=end)
            .step_by(2)
            .filter(|slot| !runs.contains_key(&format!("{name}-{slot}")))
            .collect();
        assert!(
            missed == "Latest" || lost.is_empty(),
            "{name} lost {lost:?}"
        );
        until("a reason for each missed slot", || {
            let ranges: Vec<_> = lab
                .events(name, "RunMissed")
                .iter()
                .map(|message| missed_range(message))
                .collect();
            lost.iter()
                .all(|slot| ranges.iter().any(|range| range.contains(slot)))
        });
        println!(
            "{name}: {} slots, {} missed with a reason, none doubled, in {rounds} rounds",
            (end - anchor) / 2,
            lost.len()
        );
    }
}

/// The seconds that `Missed 3 slots, through T: ...` covers.
fn missed_range(message: &str) -> std::ops::RangeInclusive<i64> {
    let count: i64 = message.split(' ').nth(1).unwrap().parse().unwrap();
    let last = message
        .split(' ')
        .find_map(|word| word.trim_end_matches(':').parse::<jiff::Timestamp>().ok())
        .unwrap()
        .as_second();
    last - 2 * (count - 1)..=last
}
