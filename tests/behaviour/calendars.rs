//! Calendars and working days, through admission, the controller and the commands.

use crate::lab::*;
use jiff::Timestamp;
use serde_json::{Value, json};
use testbed::{ControlPlane, Scratch, checkout, run, until};

fn calendar(name: &str, exclusions: Value) -> Value {
    json!({"apiVersion": "batch.tutorial.kubebuilder.io/v1", "kind": "Calendar", "metadata": {"name": name}, "spec": {"exclusions": exclusions}})
}

fn every_second(calendar: &str) -> Value {
    json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow", "missedRunPolicy": "All", "calendars": [calendar]})
}

#[test]
fn slots_wait_for_a_calendar_keep_to_it_and_are_not_revived_by_an_edit() {
    let (lab, shared) = (Lab::new(), Lab::new());
    let _manager = lab.manager_with_cluster_role();
    lab.create("a", every_second(&format!("{}/days", shared.namespace)));
    let degraded = lab.wait_for_reason("a", "Degraded", "CalendarMissing");
    assert!(text(&degraded["message"]).contains("/days does not exist"));
    lab.wait_for_events("a", "CalendarMissing");

    shared
        .post("calendars", &calendar("days", json!([{"date": "someday"}])))
        .expect_success();
    lab.wait_for("cronjobs/a", |it| {
        text(&condition(it, "Degraded")["message"]).contains("cannot be read")
    });
    let set = |exclusions: Value| {
        shared
            .patch(
                "calendars/days",
                json!({"spec": {"exclusions": exclusions}}),
            )
            .expect_success()
    };
    let now = Timestamp::now();
    set(json!([{"from": now - hours(1), "to": now + hours(1)}]));
    lab.wait_for_status("a", |status| status["health"] == "Healthy");
    lab.let_controller_work();
    assert_eq!(lab.jobs("a"), [""; 0]);

    let edited = Timestamp::now().as_second();
    set(Value::Null);
    let jobs = lab.wait_for_jobs("a", 2);
    assert!(slot(&jobs[0]) > edited, "{jobs:?} {edited}");
    shared.delete("calendars/days");
    lab.wait_for_reason("a", "Degraded", "CalendarMissing");
}

#[test]
fn an_install_works_without_the_crd_and_finds_calendars_once_it_is_there() {
    let plane = ControlPlane::start();
    let crd = "crd/calendars.batch.tutorial.kubebuilder.io";
    plane.kubectl(&["delete", crd], "").expect_success();
    let lab = Lab::on(&plane);
    let manager = lab.manager_with_cluster_role();
    lab.create("a", every_second("days"));
    lab.let_controller_work();
    assert_eq!(lab.get("cronjobs/a")["status"]["health"], "CalendarMissing");
    assert_eq!(
        manager.metric(r#"cronwarden_stale_watches{resource="calendars"}"#),
        0.0
    );

    plane.install_crds("config/crd");
    until("the CRD", || {
        lab.post("calendars", &calendar("days", json!([])))
            .is_success()
    });
    lab.wait_for_jobs("a", 1);
}

#[test]
fn admission_judges_calendars_and_warns_of_those_that_are_missing_or_used_up() {
    let lab = Lab::new();
    let _manager = lab.admit_through(lab.manager_with_shipped_role());
    let apply = |object: Value| lab.kubectl(&["apply", "-f-"], &object.to_string());
    for (object, code, said) in [
        (
            calendar("bad", json!([{"date": "2027-02-30"}])),
            1,
            "spec.exclusions[0].date",
        ),
        (
            calendar("bad", json!([{"schedule": "* * LW * *"}])),
            1,
            "cannot use W",
        ),
        (
            calendar(
                "long",
                json!([{"from": format!("2099-01-01T00:00:00Z[a={}]", "b".repeat(99)), "to": "2099-01-02"}]),
            ),
            1,
            "64 characters",
        ),
        (
            calendar("midnight", json!([{"schedule": "0 0 25 12 *"}])),
            0,
            "[idle-exclusion]",
        ),
        (
            calendar("old", json!([{"date": "2020-12-25"}])),
            0,
            "[calendar-expired]",
        ),
        (
            calendar("good", json!([{"schedule": "* * 25 12 *"}])),
            0,
            "",
        ),
        (
            cronjob(
                "a",
                json!({"calendars": ["good"], "schedule": "0 9 LW * *"}),
            ),
            0,
            "",
        ),
        (
            cronjob("a", json!({"calendars": ["good", "old"]})),
            0,
            "spec.calendars[1]: Calendar",
        ),
        (
            cronjob("a", json!({"calendars": ["absent"]})),
            0,
            "[calendar-missing]",
        ),
        (
            cronjob("a", json!({"calendars": ["a/b/c"]})),
            1,
            "NAMESPACE/NAME",
        ),
        (
            cronjob("a", json!({"calendars": vec!["good"; 9]})),
            1,
            "spec.calendars",
        ),
        (
            cronjob("a", json!({"maxActiveJobs": 0})),
            1,
            "spec.maxActiveJobs",
        ),
        (
            cronjob(
                "a",
                json!({"maxActiveJobs": 2, "concurrencyPolicy": "Forbid"}),
            ),
            0,
            "[idle-field]",
        ),
    ] {
        let outcome = apply(object);
        assert_eq!(outcome.code, Some(code), "{outcome:?}");
        assert!(
            outcome.stderr.contains(said) && said.is_empty() == outcome.stderr.is_empty(),
            "{outcome:?}"
        );
    }

    let check = |input: String| {
        run(&mut lab.subcommand(&["check", "--cluster", "-"]), &input).expect_success()
    };
    let names_one = cronjob("b", json!({"calendars": ["coming"]}));
    assert!(check(names_one.to_string()).contains("calendar-missing"));
    assert!(
        !check(format!(
            "{names_one}\n---\n{}",
            calendar("coming", json!([]))
        ))
        .contains("calendar-missing")
    );
}

#[test]
fn every_command_agrees_on_the_last_working_day_from_files_and_from_the_cluster() {
    let lab = Lab::new();
    let sample = checkout("config/samples/month-end.yaml");
    let sample = sample.to_str().unwrap();
    lab.kubectl(&["apply", "-f", sample], "").expect_success();
    let json_of = |arguments: &[&str]| -> Value {
        serde_json::from_str(&run(lab.subcommand(arguments).arg("-ojson"), "").expect_success())
            .unwrap()
    };
    for source in [["-f", sample], ["--name", "month-end"]] {
        let explained = json_of(
            &[
                &["explain", "--from=2027-05-01T00:00:00Z", "--count=2"],
                &source[..],
            ]
            .concat(),
        );
        assert_eq!(
            explained["next"],
            json!(["2027-05-28T17:00:00Z", "2027-06-30T17:00:00Z"])
        );
        assert!(text(&explained["description"]).contains("the last working day"));
        assert!(
            text(&explained["excluded"][0]["reason"])
                .ends_with("holidays, exclusions[0]: date 2027-05-31"),
            "{explained}"
        );
    }
    for source in [&[sample][..], &[]] {
        for (day, starts) in [("2027-05-28", 1), ("2027-05-31", 0)] {
            let day =
                json_of(&[&["timeline", &format!("--from={day}T00:00:00Z")], source].concat());
            assert_eq!(day["cronJobs"][0]["starts"], starts, "{day}");
        }
    }
    let backfill = || {
        run(
            &mut lab.subcommand(&[
                "backfill",
                "month-end",
                "--from=2025-11-28",
                "--to=2025-12-30",
                "--dry-run",
            ]),
            "",
        )
    };
    let listed = backfill().expect_success();
    assert!(
        listed.contains("2025-11-28T18:00:00Z")
            && listed.contains("2025-12-30T18:00:00Z")
            && listed.contains("2 slots"),
        "{listed}"
    );

    lab.delete("calendars/holidays");
    assert!(backfill().stderr.contains("holidays does not exist"));
    assert!(text(&json_of(&["timeline"])["cronJobs"][0]["note"]).contains("does not exist"));
}

#[test]
fn files_are_judged_and_explained_with_no_cluster() {
    let scratch = Scratch::default();
    let file = |name: &str, object: Value| {
        scratch
            .write(name, object.to_string())
            .to_str()
            .unwrap()
            .to_owned()
    };
    let ours = file(
        "ours.json",
        cronjob(
            "ours",
            json!({"schedule": "0 9 * * FRIL", "calendars": ["days"]}),
        ),
    );
    let theirs = file(
        "theirs.json",
        built_in("theirs", json!({"schedule": "0 9 L * *"})),
    );
    let bad = file("bad.json", calendar("days", json!([{"dat": "2027-12-25"}])));
    for (arguments, code, said) in [
        (&["check", &ours][..], 0, "1 CronJob"),
        (&["check", &theirs], 1, "not supported in Kubernetes"),
        (&["check", &bad], 1, "spec.exclusions[0].dat"),
        (&["explain", "-f", &ours], 1, "default/days does not exist"),
        (&["explain", "-f", &ours, "-f", &bad], 1, "cannot be read"),
        (
            &["explain", "-f", &ours, "-f", &theirs],
            1,
            "pick one with --name",
        ),
        (
            &["explain", "-f", &ours, "--name=other"],
            1,
            "no CronJob is called",
        ),
        (
            &["explain", "-f", &ours, "@daily"],
            2,
            "cannot be used with",
        ),
        (
            &["explain", "0 9 * * TUE#3"],
            0,
            "the third Tuesday of the month",
        ),
    ] {
        let outcome = run(&mut cronwarden(arguments), "");
        assert_eq!(outcome.code, Some(code), "{arguments:?}: {outcome:?}");
        assert!(
            format!("{}{}", outcome.stdout, outcome.stderr).contains(said),
            "{arguments:?}: {outcome:?}"
        );
    }
}
