//! Random specs, and their slots worked out by plain arithmetic.

use jiff::Timestamp;
use serde_json::{Value, json};

pub const START: i64 = 1_800_000_000;

pub fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

#[derive(Debug, Clone)]
pub struct Spec {
    /// Grows with each edit, so that no schedule ever comes back.
    pub every: i64,
    pub on_even_minutes: bool,
    pub excluded: Option<(i64, i64)>,
    pub excludes_fifth_minutes: bool,
    pub bounds: Option<(i64, i64)>,
    pub concurrency: &'static str,
    pub most_active: Option<usize>,
    pub missed: &'static str,
    pub deadline: Option<i64>,
    pub jitter: Option<i64>,
    pub catch_up: Option<i64>,
    pub pause_after: Option<i64>,
    pub history: usize,
    pub suspend: bool,
    /// Its Jobs are deleted the moment that they finish.
    pub vanishing: bool,
    /// Grows with each edit of the template.
    pub revision: u32,
}

impl Spec {
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let mut sometimes =
            |range: std::ops::Range<i64>| (rng.u8(..3) == 0).then(|| rng.i64(range));
        let (deadline, jitter, catch_up, pause_after) = (
            sometimes(0..90),
            sometimes(1..100),
            sometimes(1..5),
            sometimes(1..3),
        );
        let excluded = sometimes(0..500).map(|from| (START + from, START + from + 200));
        let bounds = sometimes(0..200).map(|from| (START + from, START + from + 1500));
        let missed = rng.choice(["Latest", "All", "Skip"]).unwrap();
        let policies = if missed == "All" {
            &["Allow", "Forbid"][..]
        } else {
            &["Allow", "Forbid", "Replace"]
        };
        Self {
            every: rng.i64(20..70),
            on_even_minutes: rng.bool(),
            excludes_fifth_minutes: rng.u8(..4) == 0,
            concurrency: rng.choice(policies).unwrap(),
            most_active: rng.bool().then(|| rng.usize(1..4)),
            history: rng.usize(..3),
            suspend: false,
            revision: 0,
            vanishing: rng.u8(..3) == 0,
            excluded,
            bounds,
            missed,
            deadline,
            jitter,
            catch_up,
            pause_after,
        }
    }

    pub fn to_json(&self) -> Value {
        let period = self
            .excluded
            .map(|(from, to)| json!({"from": at(from), "to": at(to)}));
        let minutes = self
            .excludes_fifth_minutes
            .then(|| json!({"schedule": "*/5 * * * *"}));
        json!({
            "schedule": format!("@every {}s", self.every),
            "additionalSchedules": self.on_even_minutes.then_some(["*/2 * * * *"]),
            "exclusions": period.into_iter().chain(minutes).collect::<Vec<_>>(),
            "notBefore": self.bounds.map(|(from, _)| at(from)),
            "notAfter": self.bounds.map(|(_, to)| at(to)),
            "concurrencyPolicy": self.concurrency,
            "maxActiveJobs": self.most_active,
            "missedRunPolicy": self.missed,
            "startingDeadlineSeconds": self.deadline,
            "jitterSeconds": self.jitter,
            "maxCatchUpRuns": self.catch_up,
            "pauseAfterFailures": self.pause_after,
            "successfulJobsHistoryLimit": self.history,
            "failedJobsHistoryLimit": self.history,
            "suspend": self.suspend,
            "succeedWithinSeconds": 100,
        "jobTemplate": {"revision": self.revision, "spec": {"ttlSecondsAfterFinished": self.vanishing.then_some(0)}},
        })
    }

    pub fn has_slot(&self, second: i64) -> bool {
        let within = |(from, to): (i64, i64)| (from..=to).contains(&second);
        let scheduled =
            (second - START) % self.every == 0 || self.on_even_minutes && second % 120 == 0;
        let excluded = self.excluded.is_some_and(within)
            || self.excludes_fifth_minutes && second / 60 % 5 == 0;
        scheduled && !excluded && self.bounds.is_none_or(within)
    }

    pub fn lateness_allowed(&self) -> i64 {
        self.deadline
            .unwrap_or(if self.missed == "Skip" { 60 } else { i64::MAX })
    }
}
