//! The gauges that name each CronJob.
//!
//! They are written from the cache at each scrape and kept nowhere, so they go with their object.

use super::{caches::Caches, facts::CachedCronJob};
use crate::telemetry::metrics::{label, write_gauge_header, write_sample};
use jiff::Timestamp;
use std::{
    cmp::Reverse,
    io::{self, Write},
    sync::Arc,
};

const DEGRADED: &str = "cronwarden_cronjob_degraded";

struct Gauge {
    name: &'static str,
    help: &'static str,
    /// A time that has never come has no series, as a zero would read as 1970.
    value: fn(&CachedCronJob) -> Option<i64>,
}

const GAUGES: [Gauge; 8] = [
    Gauge {
        name: "cronwarden_cronjob_last_success_timestamp_seconds",
        help: "When a Job last succeeded.",
        value: |it| it.status.last_success,
    },
    Gauge {
        name: "cronwarden_cronjob_success_due_timestamp_seconds",
        help: "When the CronJob becomes Overdue unless a run succeeds.",
        value: |it| it.status.success_due,
    },
    Gauge {
        name: "cronwarden_cronjob_next_schedule_timestamp_seconds",
        help: "The next slot, before jitter.",
        value: |it| it.status.next_schedule,
    },
    Gauge {
        name: "cronwarden_cronjob_last_missed_timestamp_seconds",
        help: "When a slot was last given up.",
        value: |it| it.status.last_missed,
    },
    Gauge {
        name: "cronwarden_cronjob_last_duration_seconds",
        help: "How long the latest finished run took.",
        value: |it| it.status.last_duration,
    },
    Gauge {
        name: "cronwarden_cronjob_consecutive_failures",
        help: "Failed runs in a row.",
        value: |it| Some(it.status.consecutive_failures.into()),
    },
    Gauge {
        name: "cronwarden_cronjob_active_jobs",
        help: "Jobs that have not finished.",
        value: |it| Some(it.status.active_jobs),
    },
    Gauge {
        name: "cronwarden_cronjob_suspended",
        help: "1 if spec.suspend is true, or else 0.",
        // It is read from the spec, so suspending silences the alerts even if no status can be written.
        value: |it| Some(i64::from(it.is_suspended())),
    },
];

/// Writes the gauges, if this replica leads and has listed.
pub fn write_gauges(caches: &Caches, text: &mut dyn Write) -> io::Result<()> {
    write(caches.current_cronjobs(), text)
}

fn write(mut cronjobs: Vec<Arc<CachedCronJob>>, text: &mut dyn Write) -> io::Result<()> {
    cronjobs.retain(|cronjob| !cronjob.deleting);
    if cronjobs.is_empty() {
        return Ok(());
    }
    // During a fresh list, the cache may hold both a CronJob and the one that it replaced. A series
    // must not be repeated, so only the newer is kept.
    cronjobs.sort_unstable_by(|a, b| order(a).cmp(&order(b)));
    cronjobs.dedup_by(|a, b| a.name == b.name && a.namespace == b.namespace);
    let labels: Vec<String> = cronjobs.iter().map(|it| labels_of(it)).collect();

    for gauge in &GAUGES {
        write_gauge_header(text, gauge.name, gauge.help)?;
        for (cronjob, labels) in cronjobs.iter().zip(&labels) {
            if let Some(value) = (gauge.value)(cronjob) {
                write_sample(text, gauge.name, labels, value)?;
            }
        }
    }
    write_gauge_header(text, DEGRADED, "1 while Degraded is true, with its reason.")?;
    for (cronjob, labels) in cronjobs.iter().zip(&labels) {
        if let Some(reason) = cronjob.status.degraded {
            let reason = label("reason", reason.into());
            write_sample(text, DEGRADED, &format!("{labels},{reason}"), 1)?;
        }
    }
    Ok(())
}

fn order(cronjob: &CachedCronJob) -> (&str, &str, Reverse<Timestamp>) {
    (&cronjob.namespace, &cronjob.name, Reverse(cronjob.created))
}

fn labels_of(cronjob: &CachedCronJob) -> String {
    let namespace = label("namespace", &cronjob.namespace);
    format!("{namespace},{}", label("cronjob", &cronjob.name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cronjob::controller::facts::CronJobFacts;
    use serde_json::{Value, json};

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn cronjob(created: i64, spec: Value, status: Value) -> CronJobFacts {
        CronJobFacts {
            status: serde_json::from_value(status).unwrap(),
            ..CronJobFacts::example(at(created), &spec.to_string())
        }
    }

    fn samples(cronjobs: Vec<CronJobFacts>) -> Vec<String> {
        let mut text = Vec::new();
        let cached = cronjobs.into_iter().map(|it| Arc::new(it.pack()));
        write(cached.collect(), &mut text).unwrap();
        String::from_utf8(text)
            .unwrap()
            .lines()
            .filter_map(|line| line.strip_prefix("cronwarden_cronjob_"))
            .map(|line| line.replace(r#"namespace="ns",cronjob="c""#, ""))
            .collect()
    }

    #[test]
    fn each_gauge_has_its_source() {
        let run = |trigger, result, seconds| json!({"scheduledAt": at(1), "trigger": trigger, "result": result, "durationSeconds": seconds});
        let status = json!({
            "lastSuccessfulTime": at(10), "successDueTime": at(20), "nextScheduleTime": at(30),
            "lastMissedTime": at(40), "consecutiveFailures": 2, "activeCount": 3,
            "recentRuns": [
                run("Backfill", "Succeeded", 4), run("Schedule", "Removed", 5),
                run("Manual", "Failed", 6), run("Schedule", "Succeeded", 7),
            ],
            "conditions": [{"type": "Degraded", "status": "True", "reason": "JobStuck", "message": "m", "lastTransitionTime": at(1)}],
        });
        let spec = json!({"schedule": "@daily", "suspend": true});
        assert_eq!(
            samples(vec![cronjob(0, spec, status)]),
            [
                "last_success_timestamp_seconds{} 10",
                "success_due_timestamp_seconds{} 20",
                "next_schedule_timestamp_seconds{} 30",
                "last_missed_timestamp_seconds{} 40",
                "last_duration_seconds{} 6",
                "consecutive_failures{} 2",
                "active_jobs{} 3",
                "suspended{} 1",
                r#"degraded{,reason="JobStuck"} 1"#,
            ]
        );
    }

    #[test]
    fn a_new_cronjob_has_only_its_counts_and_hides_the_one_it_replaced() {
        let spec = json!({"schedule": "@daily"});
        let old = cronjob(0, spec.clone(), json!({"activeCount": 9}));
        assert_eq!(
            samples(vec![old, cronjob(5, spec, json!({}))]),
            [
                "consecutive_failures{} 0",
                "active_jobs{} 0",
                "suspended{} 0"
            ]
        );
    }

    #[test]
    fn a_name_cannot_leave_its_label() {
        let mut odd = cronjob(0, json!({}), json!({}));
        odd.name = "a\"} 1\n\\".into();
        assert_eq!(
            samples(vec![odd])[2],
            r#"suspended{namespace="ns",cronjob="a\"} 1\n\\"} 0"#
        );
    }
}
