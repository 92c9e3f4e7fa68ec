//! `explain`, `import` and `timeline`, with no cluster.

use crate::lab::*;
use serde_json::{Value, json};
use testbed::{documents, run};

fn json_of(arguments: &[&str], input: &str) -> Value {
    serde_json::from_str(&run(&mut cronwarden(arguments), input).expect_success()).unwrap()
}

#[test]
fn explain_gives_words_warnings_and_runs_whatever_the_hosts_zone() {
    let arguments = [
        "explain",
        "--time-zone",
        "America/New_York",
        "--from",
        "2027-03-13T12:00:00Z",
        "--count",
        "2",
        "30 2 * * *",
    ];
    let words = run(
        cronwarden(&arguments)
            .env("TZ", "Asia/Tokyo")
            .env("TZDIR", "/nonexistent"),
        "",
    )
    .expect_success();
    for part in [
        "At 02:30, every day.",
        "it will run once, at 03:00",
        "Sun 2027-03-14 03:00:00 EDT  2027-03-14T07:00:00Z",
    ] {
        assert!(words.contains(part), "{words}");
    }
    assert_eq!(
        json_of(&[&arguments[..], &["-o", "json"]].concat(), "")["next"],
        json!(["2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"])
    );
    assert_eq!(
        json_of(
            &[
                "explain",
                "-ojson",
                "--from=2027-01-01T00:00:07.5Z",
                "--count=1",
                "@every 90m"
            ],
            ""
        )["next"],
        json!(["2027-01-01T01:30:07Z"])
    );
    assert!(
        run(&mut cronwarden(&["explain", "--", "-5 * * * *"]), "")
            .failed()
            .contains("write 0-59")
    );
    assert!(
        run(
            &mut cronwarden(&["explain", "--time-zone=Europe/Pari", "@daily"]),
            ""
        )
        .failed()
        .contains("Europe/Paris")
    );
    assert!(
        run(&mut cronwarden(&["completions", "bash"]), "")
            .expect_success()
            .contains("--leader-elect")
    );
}

#[test]
fn import_keeps_the_meaning_and_every_string() {
    let strings = [
        "yes",
        "n",
        "0644",
        "1e3",
        "1_000",
        "null",
        "",
        "2027-01-01",
        "12:30",
        "* a",
        "a: b",
        " x\n\ty \n\n",
        "0x1F",
        "\techo a\n\techo b\n",
        "~",
        "é",
    ];
    let template = container(json!({"args": strings, "resources": {"limits": {"cpu": 0.5}}}));
    let built_in = |name, spec| {
        merged(
            cronjob(name, spec),
            json!({"apiVersion": "batch/v1", "status": {"active": []}, "metadata": {"uid": "u"}}),
        )
    };
    let input = json!([
        built_in("a", json!({"schedule": "CRON_TZ=Asia/Tokyo 0 9 * * *", "jobTemplate": template})),
        built_in("b", json!({"concurrencyPolicy": "Replace"})),
        {"apiVersion": "v1", "kind": "ConfigMap"},
    ]);
    let output = run(&mut cronwarden(&["import", "-"]), input.to_string()).expect_success();
    let expected = [
        cronjob(
            "a",
            json!({"schedule": "0 9 * * *", "timeZone": "Asia/Tokyo", "concurrencyPolicy": "Allow", "jobTemplate": template}),
        ),
        cronjob("b", json!({"concurrencyPolicy": "Replace"})),
    ].map(|it| merged(it.clone(), json!({"metadata": {"annotations": {REPLACES: name(&it)}}})));
    assert_eq!(documents(&output), expected);
    let lab = Lab::new();
    lab.kubectl(&["apply", "-f-"], &output).expect_success();
    assert_eq!(
        lab.get("cronjobs/a")["spec"],
        expected[0]["spec"],
        "kubectl reads the YAML as we meant it"
    );

    let never = built_in("c", json!({"schedule": "0 0 30 2 *"})).to_string();
    assert!(
        run(&mut cronwarden(&["import", "-f", "-"]), never)
            .failed()
            .contains("admission will refuse it")
    );
}

#[test]
fn the_timeline_shows_a_stampede_and_jitter_flattening_it() {
    let fleet = |jitter: Option<u32>| {
        let members = (0..300).map(|n| {
            cronjob(
                &format!("member-with-a-long-name-{n}"),
                json!({"schedule": "@daily", "jitterSeconds": jitter}),
            )
        });
        let others = [
            cronjob("off", json!({"suspend": true})),
            cronjob("broken", json!({"schedule": "x"})),
        ];
        members.chain(others).collect::<Value>().to_string()
    };
    let arguments = ["timeline", "--from=2027-06-01T12:00:30Z", "-"];
    let busiest = |jitter| {
        json_of(&[&arguments[..], &["-ojson"]].concat(), &fleet(jitter))["busiest"][0].take()
    };
    assert_eq!(
        busiest(None),
        json!({"time": "2027-06-02T00:00:00Z", "starts": 300})
    );
    assert!(busiest(Some(3600))["starts"].as_u64() < Some(15));

    for width in [40, 80, 200] {
        let picture = run(
            cronwarden(&arguments)
                .env("COLUMNS", width.to_string())
                .env("NO_COLOR", "1"),
            fleet(None),
        )
        .expect_success();
        assert!(
            picture.lines().all(|line| line.chars().count() <= width) && !picture.contains('\x1b'),
            "{picture}"
        );
        assert_eq!(
            (picture.matches('■').count(), picture.matches('█').count()),
            (300, 6)
        );
        assert!(
            [
                "Wed 00:00  300 starts",
                "suspended",
                "invalid: spec.schedule"
            ]
            .iter()
            .all(|part| picture.contains(part)),
            "{picture}"
        );
    }
    let dense = json!([
        cronjob("a", json!({"schedule": "@every 1s"})),
        cronjob("b", json!({"schedule": "* * * * *", "jitterSeconds": 60}))
    ]);
    assert_eq!(
        json_of(&[&arguments[..], &["-ojson"]].concat(), &dense.to_string())["startsPerMinute"],
        json!(vec![61; 1440])
    );
}

#[test]
fn the_timeline_says_why_a_row_is_empty_and_reads_batch_v1_its_own_way() {
    let from = "2027-06-01T12:00:00Z";
    let paused = json!({"status": {"conditions": [
        {"type": "Available", "status": "False", "reason": "Paused", "message": "", "lastTransitionTime": from},
    ]}});
    let built_in =
        json!({"apiVersion": "batch/v1", "status": {"lastScheduleTime": "2027-06-01T11:50:00Z"}});
    let in_tokyo = json!({"schedule": "TZ=Asia/Tokyo 0 9 * * *", "timeZone": "Europe/Paris"});
    for (spec, rest, field, expected) in [
        (json!({"suspend": true}), &paused, "note", "paused"),
        (
            json!({"suspend": true, "schedule": "x"}),
            &json!({}),
            "note",
            "suspended",
        ),
        (
            json!({"suspend": "yes"}),
            &paused,
            "note",
            "invalid: spec.suspend",
        ),
        (
            in_tokyo.clone(),
            &json!({}),
            "note",
            "invalid: spec.schedule",
        ),
        (
            in_tokyo.clone(),
            &built_in,
            "firstStart",
            "2027-06-02T00:00:00Z",
        ),
        (in_tokyo, &built_in, "schedule", "TZ=Asia/Tokyo 0 9 * * *"),
        (
            json!({"schedule": "@every 1h"}),
            &built_in,
            "firstStart",
            "2027-06-01T12:50:00Z",
        ),
    ] {
        let object = merged(cronjob("a", spec), rest.clone()).to_string();
        let day = json_of(&["timeline", "--from", from, "-ojson", "-"], &object);
        let row = &day["cronJobs"][0];
        assert!(text(&row[field]).starts_with(expected), "{object}: {row}");
    }
}
