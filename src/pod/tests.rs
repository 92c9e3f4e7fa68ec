use super::*;
use jiff::Timestamp;
use serde_json::{Value, json};

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// A pod's status, with one container in this state.
fn container(fields: Value) -> Value {
    let mut container = json!({"name": "main", "image": "app:1"});
    json_patch::merge(&mut container, &fields);
    json!({"containerStatuses": [container]})
}

fn waiting(reason: &str, message: &str) -> Value {
    container(json!({"state": {"waiting": {"reason": reason, "message": message}}}))
}

fn exited(code: i32, reason: &str) -> Value {
    json!({"terminated": {"exitCode": code, "reason": reason, "message": "the password", "finishedAt": at(5)}})
}

fn failed_pod(code: i32, reason: &str) -> Value {
    let mut status = container(json!({"state": exited(code, reason)}));
    status["phase"] = "Failed".into();
    status
}

/// Everything was created at 0. Events are about the first pod or, with none, about the Job.
fn judge(mut job: Value, pods: &[Value], events: &[(&str, &str)], second: i64) -> Diagnosis {
    job["metadata"] = json!({"uid": "job", "creationTimestamp": at(0)});
    let subject = if pods.is_empty() { "job" } else { "0" };
    let pods = pods.iter().enumerate().map(|(n, status)| {
        json!({"metadata": {"uid": n.to_string(), "creationTimestamp": at(n as i64)}, "status": status})
    });
    let events = events.iter().enumerate().map(|(n, (reason, message))| {
        json!({"metadata": {"resourceVersion": n.to_string()}, "involvedObject": {"uid": subject}, "reason": reason, "message": message})
    });
    diagnose(
        &serde_json::from_value(job).unwrap(),
        &serde_json::from_value::<Vec<_>>(pods.collect()).unwrap(),
        &serde_json::from_value::<Vec<_>>(events.collect()).unwrap(),
        at(second),
    )
}

#[test]
fn a_container_that_cannot_start_is_stuck_and_a_slow_one_is_not() {
    let running = |second| json!({"running": {"startedAt": at(second)}});
    let backing_off = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let crashed = |state: Value, restarts: i32| {
        container(
            json!({"state": state, "restartCount": restarts, "lastState": exited(3, "Error")}),
        )
    };
    let crashing = Some("container main keeps crashing: it ended with exit code 3 (Error)");
    let no_image = Some(r#"container main cannot get image "app:1": not found"#);
    let unschedulable = |reason| json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": reason, "message": "0/3 nodes"}]});
    let init = json!({"initContainerStatuses": [{"name": "init", "state": running(0)}]});
    for (pod, second, stuck) in [
        (
            waiting(
                "CreateContainerConfigError",
                "secret \"db\"\nnot \u{1b}found",
            ),
            10,
            Some(r#"container main cannot be created: secret "db" not found"#),
        ),
        (waiting("ErrImagePull", "not found"), 10, no_image),
        (
            waiting(
                "ImagePullBackOff",
                "Back-off pulling image \"app:1\": ErrImagePull: not found",
            ),
            10,
            no_image,
        ),
        (waiting("ErrImageNeverPull", "not found"), 10, no_image),
        (
            waiting("RunContainerError", "the password"),
            10,
            Some("container main cannot be started (RunContainerError)"),
        ),
        (waiting("ErrImagePull", "pull QPS exceeded"), 299, None),
        (
            waiting("ErrImagePull", "pull QPS exceeded"),
            300,
            Some(r#"container main cannot get image "app:1": pull QPS exceeded"#),
        ),
        (waiting("ContainerCreating", ""), 9999, None),
        (init, 9999, None),
        (container(json!({"state": running(0)})), 9999, None),
        (crashed(backing_off, 1), 20, crashing),
        (crashed(running(10), 1), 20, None),
        (crashed(running(10), 2), 69, crashing),
        (crashed(running(10), 2), 70, None),
        (crashed(exited(0, "Completed"), 2), 20, None),
        (unschedulable("Unschedulable"), 299, None),
        (
            unschedulable("Unschedulable"),
            300,
            Some("its pod is unschedulable: 0/3 nodes"),
        ),
        (unschedulable("SchedulingGated"), 9999, None),
    ] {
        let found = judge(json!({}), std::slice::from_ref(&pod), &[], second);
        assert_eq!(found.stuck.as_deref(), stuck, "{pod} at {second}");
    }
    let parallel = [
        unschedulable("Unschedulable"),
        container(json!({"state": running(0)})),
    ];
    assert_eq!(judge(json!({}), &parallel, &[], 9999).stuck, None);
}

#[test]
fn events_tell_of_a_refused_pod_and_of_a_missing_volume() {
    let refused = (
        "FailedCreate",
        r#"Error creating: pods "a-x1" is forbidden: exceeded quota"#,
    );
    let no_secret = (
        "FailedMount",
        r#"MountVolume.SetUp failed for volume "v" : secret "db" not found"#,
    );
    let slow_disk = ("FailedAttachVolume", "timed out");
    let creating = [waiting("ContainerCreating", "")];
    for (pods, events, second, stuck) in [
        (
            &[][..],
            &[refused][..],
            10,
            Some("its pod is refused: exceeded quota"),
        ),
        (&[], &[refused, ("SuccessfulCreate", "")], 10, None),
        (&[], &[], 299, None),
        (&[], &[], 300, Some("no pod has been created")),
        (
            &creating,
            &[no_secret],
            10,
            Some(r#"secret "db" not found"#),
        ),
        (&creating, &[no_secret, ("Pulling", "")], 9999, None),
        (&creating, &[slow_disk], 299, None),
        (&creating, &[slow_disk], 300, Some("timed out")),
    ] {
        let found = judge(json!({}), pods, events, second).stuck;
        assert_eq!(found.is_some(), stuck.is_some(), "{events:?} at {second}");
        assert!(
            found
                .unwrap_or_default()
                .contains(stuck.unwrap_or_default())
        );
    }
}

#[test]
fn a_job_that_wants_no_pod_here_is_not_stuck() {
    for job in [
        json!({"spec": {"suspend": true}}),
        json!({"spec": {"parallelism": 0}}),
        json!({"spec": {"managedBy": "kueue.x-k8s.io/multikueue"}}),
        json!({"status": {"conditions": [{"type": "Failed", "status": "True"}]}}),
    ] {
        assert_eq!(judge(job.clone(), &[], &[], 9999).stuck, None, "{job}");
    }
}

#[test]
fn failed_pods_are_a_crash_loop_from_the_third_on_unless_others_succeed() {
    let pods = [failed_pod(1, "Error"), failed_pod(137, "OOMKilled")];
    let looping = "its pods keep failing: container main ended with exit code 137 (OOMKilled)";
    for (failed, succeeded, stuck) in [(2, 0, None), (3, 0, Some(looping)), (3, 1, None)] {
        let job = json!({"status": {"failed": failed, "succeeded": succeeded}});
        assert_eq!(judge(job, &pods, &[], 100).stuck.as_deref(), stuck);
    }
}

#[test]
fn a_failure_is_told_by_its_code_and_reason() {
    let with_sidecar = json!({
        "initContainerStatuses": [{"name": "proxy", "state": exited(143, "Error")}],
        "containerStatuses": [{"name": "main", "state": exited(2, "Error")}],
    });
    let mut evicted = failed_pod(137, "Error");
    evicted["reason"] = "Evicted".into();
    for (pod, failure) in [
        (
            failed_pod(3, ""),
            Some("container main ended with exit code 3"),
        ),
        (
            with_sidecar,
            Some("container main ended with exit code 2 (Error)"),
        ),
        (evicted, Some("its pod failed (Evicted)")),
        (failed_pod(0, "Completed"), None),
    ] {
        assert_eq!(
            judge(json!({}), &[pod], &[], 10).last_failure.as_deref(),
            failure
        );
    }
}

#[test]
fn any_sign_of_a_container_having_run_rules_out_never_started() {
    let stuck = waiting("ErrImagePull", "");
    let mut after_init = stuck.clone();
    after_init["initContainerStatuses"] = json!([{"state": exited(0, "Completed")}]);
    let resumed = json!({"conditions": [{"type": "Suspended", "status": "False"}]});
    for (status, pod, never_started) in [
        (json!({}), &stuck, true),
        (json!({}), &after_init, false),
        (json!({}), &container(json!({"restartCount": 1})), false),
        (json!({}), &json!({"phase": "Unknown"}), false),
        (json!({"failed": 1}), &stuck, false),
        (json!({"succeeded": 1}), &stuck, false),
        (json!({"ready": 1}), &stuck, false),
        (resumed, &stuck, false),
    ] {
        let found = judge(
            json!({"status": status}),
            std::slice::from_ref(pod),
            &[],
            10,
        );
        assert_eq!(found.never_started, never_started, "{status} {pod}");
    }
}

#[test]
fn the_wait_for_a_node_does_not_count_against_what_follows_it() {
    let mut pod = waiting("ErrImagePull", "pull QPS exceeded");
    pod["conditions"] =
        json!([{"type": "PodScheduled", "status": "True", "lastTransitionTime": at(1000)}]);
    let early = judge(json!({}), std::slice::from_ref(&pod), &[], 1299);
    let late = judge(json!({}), &[pod], &[], 1300);
    assert!(early.stuck.is_none() && late.stuck.is_some());
    assert_eq!((early.obstacle, late.obstacle), (late.stuck, None));
}

#[test]
fn a_job_that_ignores_failures_may_have_run_unless_its_first_pod_is_still_there() {
    for (began, never_started) in [(0, true), (-6, false)] {
        let spec = json!({"podFailurePolicy": {"rules": [{"action": "Ignore"}]}});
        let job = json!({"spec": spec, "status": {"startTime": at(began)}});
        let found = judge(job, &[waiting("ErrImagePull", "")], &[], 10);
        assert_eq!(found.never_started, never_started);
    }
}
