//! The objects that benchmarks use.

use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use testbed::{Api, documents, read};

pub const JOBS: &str = "/apis/batch/v1/namespaces/default/jobs";

fn first_in(path: &str) -> Value {
    let mut object = documents(&read(path)).remove(0);
    object["metadata"]["namespace"] = "default".into();
    object
}

pub fn small() -> Value {
    first_in("config/samples/cronjob.yaml")
}

pub fn large() -> Value {
    first_in("tests/fixtures/reviews/large-cronjob.yaml")
}

pub fn optional(kind: &str) -> Value {
    first_in(&format!("config/samples/apps/{kind}.yaml"))
}

/// Every scheduling field at once, none of them taking a slot away.
pub fn every_feature() -> Value {
    json!({
        "additionalSchedules": ["0 0 29 2 *"],
        "missedRunPolicy": "All",
        "maxCatchUpRuns": 1000,
        "jitterSeconds": 1,
        "notBefore": "2020-01-01T00:00:00Z",
        "notAfter": "2099-01-01T00:00:00Z",
        "exclusions": [{"date": "2020-12-25"}, {"from": "2021-01-01", "to": "2021-02-01"}, {"schedule": "1 0 29 2 *"}],
        "pauseAfterFailures": 3,
    })
}

pub fn variant(base: &Value, name: &str, spec: &Value) -> Value {
    let mut object = base.clone();
    json_patch::merge(
        &mut object,
        &json!({"metadata": {"name": name}, "spec": spec}),
    );
    object
}

pub fn collection(object: &Value) -> String {
    let text = |field: &str| object[field].as_str().expect("a type");
    format!(
        "/apis/{}/namespaces/default/{}s",
        text("apiVersion"),
        text("kind").to_lowercase()
    )
}

/// The Job that a controller would make for `owner`.
pub fn job(owner: &Value, slot: i64) -> Value {
    let name = owner["metadata"]["name"].as_str().expect("a name");
    let owners = owner["metadata"].get("uid").map(|uid| json!([{"apiVersion": owner["apiVersion"], "kind": "CronJob", "name": name, "uid": uid, "controller": true}]));
    let annotations = json!({"batch.tutorial.kubebuilder.io/scheduled-at": jiff::Timestamp::from_second(slot).expect("a time")});
    json!({"metadata": {"name": format!("{name}-{slot}"), "ownerReferences": owners, "annotations": annotations}, "spec": owner["spec"]["jobTemplate"]["spec"]})
}

/// Calls `work` with each number below `count`, from `threads` threads.
pub fn in_parallel(count: usize, threads: usize, work: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    let worker = || {
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|n| *n < count)
            .for_each(&work)
    };
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(worker))));
}

pub fn create_fleet(api: &Api, base: &Value, count: usize, spec: &Value) {
    in_parallel(count, 8, |n| {
        drop(
            api.post(&collection(base), &variant(base, &format!("c{n}"), spec))
                .expect_success(),
        )
    });
}

/// No Job controller runs here, and a Job that never got a pod would count as stuck.
pub fn success(slot: i64) -> Value {
    let time = jiff::Timestamp::from_second(slot).expect("a time");
    let conditions = ["SuccessCriteriaMet", "Complete"]
        .map(|name| json!({"type": name, "status": "True", "lastTransitionTime": time}));
    json!({"status": {"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions}})
}

/// No slot is left, and each day has to be searched for all 33 schedules to show it.
pub fn fruitless() -> Value {
    json!({
        "schedule": "* * * * *",
        "additionalSchedules": vec!["* * * * *"; 16],
        "timeZone": "Australia/Lord_Howe",
        "exclusions": vec![json!({"schedule": "* * * * *"}); 16],
    })
}

/// Jitter makes a review list the next 24 slots, which takes it twelve weeks ahead.
pub fn sparse() -> Value {
    let excluded = ["2-59 * * * *", "* 1-23 * * *", "* * * * 0,2,3,5,6"];
    json!({
        "schedule": "@every 2m",
        "additionalSchedules": vec!["0 0 29 2 *"; 16],
        "jitterSeconds": 60,
        "exclusions": excluded.map(|schedule| json!({"schedule": schedule})),
    })
}
