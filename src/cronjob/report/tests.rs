use super::{
    built_in::{BuiltInCronJob, Sighting},
    objects::OwnedJob,
    *,
};
use serde_json::{Value, json};
use std::collections::HashMap;

/// A time in March 2027, in which New York skips 02:30 on the 14th.
fn at(text: &str) -> Timestamp {
    format!("2027-03-{text}:00Z").parse().unwrap()
}

/// A CronJob that was created on the 1st, and runs at 02:00.
fn object(fields: Value) -> Value {
    let mut object = json!({
        "metadata": {"namespace": "ns", "name": "c", "uid": "c", "resourceVersion": "1", "generation": 1, "creationTimestamp": at("01T00:00")},
        "spec": {"schedule": "0 2 * * *"},
    });
    json_patch::merge(&mut object, &fields);
    object
}

fn written(time: &str, field: &str) -> Value {
    json!({"managedFields": [{"time": at(time), "fieldsV1": {"f:spec": {field: {}}}}]})
}

fn job(created: &str, ending: Option<&str>) -> OwnedJob {
    let conditions = Vec::from_iter(ending.map(|it| json!({"type": it, "status": "True"})));
    let metadata =
        json!({"namespace": "ns", "name": "j", "uid": "j", "creationTimestamp": at(created)});
    let job = json!({"metadata": metadata, "status": {"conditions": conditions, "active": 1, "ready": 1}});
    serde_json::from_value(job).unwrap()
}

fn built_in(fields: Value, jobs: Option<&[OwnedJob]>, now: &str) -> Report {
    let cronjob: BuiltInCronJob = serde_json::from_value(object(fields)).unwrap();
    cronjob.report(Sighting {
        jobs,
        diagnoses: &HashMap::new(),
        events: &[],
        now: at(now),
    })
}

#[test]
fn a_built_in_cronjob_is_overdue_only_for_slots_that_it_surely_had() {
    let succeeded = |time| json!({"status": {"lastSuccessfulTime": at(time)}});
    let resumed = json!({"metadata": written("09T12:00", "f:suspend")});
    let new_image = json!({"metadata": written("09T12:00", "f:jobTemplate")});
    let failed = || vec![job("09T02:00", Some("Failed"))];
    for (fields, jobs, expected) in [
        (json!({}), vec![], "Overdue"),
        (succeeded("09T02:05"), vec![], "Healthy"),
        (
            json!({}),
            vec![job("09T02:00", Some("Complete"))],
            "Healthy",
        ),
        (succeeded("08T02:05"), failed(), "Overdue"),
        (succeeded("09T02:05"), failed(), "Healthy"),
        (resumed.clone(), failed(), "JobFailed"),
        (resumed.clone(), vec![], "Healthy"),
        (resumed.clone(), vec![job("09T12:00", None)], "Healthy"),
        (resumed, vec![job("05T02:00", None)], "Overdue"),
        (new_image, vec![], "Overdue"),
        (json!({"spec": {"suspend": true}}), vec![], "Suspended"),
        (
            json!({"spec": {"schedule": "0 0 31 2 *"}}),
            vec![],
            "Unknown",
        ),
    ] {
        let report = built_in(fields.clone(), Some(&jobs), "10T03:00");
        assert_eq!(
            report.finding.standing.word(),
            expected,
            "{fields} {jobs:?}"
        );
    }
    let status = json!({"lastSuccessfulTime": at("09T02:05"), "lastScheduleTime": at("10T02:00")});
    let blind = built_in(json!({"status": status}), None, "10T03:00");
    assert_eq!(blind.finding.standing, Standing::Unknown);
}

#[test]
fn a_built_in_cronjob_keeps_its_own_controllers_time() {
    for (spec, next) in [
        (
            json!({"schedule": "30 2 * * *", "timeZone": "America/New_York"}),
            "15T06:30",
        ),
        (
            json!({"schedule": "TZ=Asia/Tokyo 0 12 * * *", "timeZone": "UTC"}),
            "14T03:00",
        ),
        (json!({"schedule": "CRON_TZ= 0 12 * * *"}), "14T12:00"),
        (json!({"schedule": "@every 2h"}), "14T01:17"),
    ] {
        let fields = json!({"spec": spec, "status": {"lastScheduleTime": at("13T23:17")}});
        let report = built_in(fields, Some(&[]), "14T00:00");
        assert_eq!(report.next_schedule_time, Some(at(next)), "{spec}");
    }
}

#[test]
fn our_status_is_believed_until_the_controller_should_have_changed_it() {
    let degraded = |reason| json!([{"type": "Degraded", "status": "True", "reason": reason, "message": "why", "lastTransitionTime": at("02T00:00")}]);
    let (long_ago, just_now) = (at("10T02:00"), at("10T02:59"));
    for (edited, status, expected) in [
        ("01T00:00", json!({}), "Healthy"),
        (
            "01T00:00",
            json!({"observedGeneration": null}),
            "Unattended",
        ),
        ("10T02:00", json!({"observedGeneration": 1}), "Unattended"),
        ("10T02:59", json!({"observedGeneration": 1}), "Healthy"),
        (
            "01T00:00",
            json!({"nextScheduleTime": long_ago}),
            "Unattended",
        ),
        ("01T00:00", json!({"nextScheduleTime": just_now}), "Healthy"),
        (
            "01T00:00",
            json!({"successDueTime": long_ago}),
            "Unattended",
        ),
        (
            "01T00:00",
            json!({"successDueTime": long_ago, "conditions": degraded("JobStuck")}),
            "JobStuck",
        ),
        (
            "01T00:00",
            json!({"successDueTime": long_ago, "conditions": degraded("JobFailed")}),
            "Unattended",
        ),
        (
            "01T00:00",
            json!({"conditions": degraded("Novel")}),
            "Novel",
        ),
    ] {
        let mut stored = object(json!({"metadata": written(edited, "f:schedule")}));
        stored["metadata"]["generation"] = 2.into();
        stored["status"] = json!({"observedGeneration": 2, "observedUID": "c"});
        json_patch::merge(&mut stored["status"], &status);
        let facts = serde_json::from_str(&stored.to_string()).unwrap();
        let standing = ours::report(facts, at("10T03:00")).finding.standing;
        assert_eq!(standing.word(), expected, "{status}");
        assert_eq!(standing.is_degraded(), expected != "Healthy");
    }
}
