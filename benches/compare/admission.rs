//! Server CPU per admission: the server on one core, 16 connections of load on the other.

use crate::{
    floor, load, objects,
    peers::{self, CRONWARDEN, Certificates, cpu_seconds, on_core, pinned},
    table::{Figures, Table, median, quantile, seconds},
};
use serde_json::{Value, json};
use std::{
    io::{Read, Write},
    process::Command,
    time::Duration,
};
use testbed::{ControlPlane, Process, free_port, read};

const MUTATE: &str = "/mutate-batch-tutorial-kubebuilder-io-v1-cronjob";
const VALIDATE: &str = "/validate-batch-tutorial-kubebuilder-io-v1-cronjob";
const TURN: Duration = Duration::from_millis(700);
const TURNS: usize = 5;

fn recorded(name: &str) -> Value {
    serde_json::from_str(&read(&format!("tests/fixtures/reviews/{name}.json"))).expect("JSON")
}

fn with_spec(mut review: Value, spec: &Value) -> Value {
    json_patch::merge(&mut review["request"]["object"]["spec"], spec);
    review
}

/// The large object, updated with `spec`.
fn update(spec: &Value) -> Value {
    let mut review = recorded("large-create");
    review["request"]["operation"] = "UPDATE".into();
    review["request"]["oldObject"] = review["request"]["object"].clone();
    with_spec(review, spec)
}

fn with_variables(count: usize) -> Value {
    let mut review = recorded("small-create");
    let variables = (0..count).map(
        |n| json!({"name": format!("SETTING_{n:06}"), "value": "https://example.com/a/long/path"}),
    );
    review["request"]["object"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
        [0]["env"] = variables.collect();
    review
}

fn most_exclusions() -> Value {
    let dates =
        (0..500).map(|n| json!({"date": format!("{}-{:02}-25", 2027 + n / 12, 1 + n % 12)}));
    json!({
        "schedule": "0 9 25 * *",
        "timeZone": "Europe/Berlin",
        "jitterSeconds": 60,
        "exclusions": dates.collect::<Value>(),
    })
}

/// With the envelope's fields in the API server's order.
fn as_sent(review: &Value) -> String {
    let order = "uid kind resource requestKind requestResource name namespace operation userInfo object oldObject dryRun options";
    let fields: Vec<_> = order
        .split(' ')
        .map(|field| format!(r#""{field}":{}"#, review["request"][field]))
        .collect();
    format!(
        r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{{{}}}}}"#,
        fields.join(",")
    )
}

fn standalone(mut command: Command, certificates: &Certificates) -> (Process, u16) {
    command.arg("--standalone");
    certificates.serve(command)
}

struct Servers {
    certificates: Certificates,
    /// Ours, the floor, and perhaps the tutorial.
    all: Vec<(Process, u16)>,
    _plane: Option<ControlPlane>,
}

impl Servers {
    fn start() -> Self {
        let certificates = Certificates::new();
        let (mut floor, port) = (
            on_core(0, std::env::current_exe().expect("our own path")),
            free_port(),
        );
        floor
            .arg(floor::MODE)
            .arg(certificates.folder.path(""))
            .arg(port.to_string());
        let mut all = vec![
            standalone(on_core(0, CRONWARDEN), &certificates),
            certificates.listen(floor, port),
        ];
        // The tutorial's manager cannot start without a cluster.
        let plane = peers::tutorial().map(|program| {
            let (plane, mut command) = (ControlPlane::start(), on_core(0, program));
            peers::tutorial_flags(&mut command, &plane);
            all.push(certificates.serve(command));
            plane
        });
        Self {
            certificates,
            all,
            _plane: plane,
        }
    }

    /// The servers take turns, so that noise falls on all alike. Gives the median of each figure.
    fn compare<const N: usize>(
        &self,
        turn: impl Fn(usize, &Process, u16) -> [f64; N] + Sync,
    ) -> [Figures; N] {
        let round = |_| {
            self.all
                .iter()
                .enumerate()
                .map(|(index, (process, port))| turn(index, process, *port))
                .collect::<Vec<_>>()
        };
        let rounds: Vec<_> = pinned(1, || (0..TURNS).map(round).collect());
        std::array::from_fn(|figure| {
            let of = |server: usize| {
                (server < self.all.len())
                    .then(|| median(rounds.iter().map(|round| round[server][figure])))
            };
            Figures {
                ours: of(0).unwrap_or_default(),
                floor: of(1),
                tutorial: of(2),
                built_in: None,
            }
        })
    }

    /// CPU per request in µs, and p99 latency in ms.
    fn measure(&self, path: &str, reviews: &[Value], allowed: bool) -> [Figures; 2] {
        let requests: Vec<_> = reviews
            .iter()
            .map(|review| load::request(path, &as_sent(review)))
            .collect();
        // Sixteen of the largest would be past the limit on buffered bytes.
        let connections = if requests[0].len() > 1 << 20 { 4 } else { 16 };
        self.compare(|server, process, port| {
            let streams = std::iter::repeat_with(load::connector(port, &self.certificates.ca))
                .take(connections)
                .collect();
            let (before, expected) = (
                cpu_seconds(process),
                format!(r#""allowed":{}"#, allowed || server == 1),
            );
            let latencies = load::drive(streams, &requests, &expected, TURN);
            [
                (cpu_seconds(process) - before) * 1e6 / latencies.len() as f64,
                quantile(latencies, 0.99) * 1e3,
            ]
        })
    }
}

pub fn run(table: &mut Table) {
    let servers = Servers::start();
    let (small, large) = (
        recorded("small-create"),
        update(&json!({"schedule": "18 2 * * 1-6"})),
    );
    let mut ratios = Vec::new();
    for (name, review) in [("2.4 KB create", &small), ("30 KB update", &large)] {
        for (webhook, path) in [("mutate", MUTATE), ("validate", VALIDATE)] {
            let [cpu, p99] = servers.measure(path, std::slice::from_ref(review), true);
            table.add(&format!("{name}, {webhook}: CPU"), "µs", cpu);
            table.add(&format!("{name}, {webhook}: p99 latency"), "ms", p99);
            ratios.extend(cpu.tutorial.map(|tutorial| tutorial / cpu.ours));
        }
    }
    if !ratios.is_empty() {
        table.add(
            "Tutorial's CPU over ours, geometric mean of those four",
            "×",
            ratios.iter().product::<f64>().powf(0.25),
        );
    }
    let zones = [
        "Europe/Berlin",
        "America/New_York",
        "Asia/Kolkata",
        "Australia/Sydney",
    ];
    let schedule = |n: usize| json!({"schedule": format!("{} {} * * {}-6", n % 60, n / 60 % 24, n / 1440), "timeZone": zones[n % 4]});
    for (name, reviews, allowed) in [
        (
            "30 KB update of the template",
            vec![update(
                &json!({"jobTemplate": {"spec": {"backoffLimit": 9}}}),
            )],
            true,
        ),
        (
            "Denial",
            vec![with_spec(small.clone(), &json!({"schedule": "0 0 * * 8"}))],
            false,
        ),
        (
            "5,000 different schedules and zones",
            (0..5000)
                .map(|n| with_spec(small.clone(), &schedule(n)))
                .collect(),
            true,
        ),
        (
            "Every scheduling field",
            vec![with_spec(small.clone(), &objects::every_feature())],
            true,
        ),
        (
            "Two slots a week, from 17 schedules",
            vec![with_spec(small.clone(), &objects::sparse())],
            true,
        ),
        (
            "A search that uses up its budget",
            vec![with_spec(small.clone(), &objects::fruitless())],
            true,
        ),
        (
            "500 exclusions",
            vec![with_spec(small.clone(), &most_exclusions())],
            true,
        ),
        ("300 KB create", vec![with_variables(4400)], true),
        ("3 MB create", vec![with_variables(44_000)], true),
    ] {
        table.add(
            &format!("{name}, validate: CPU"),
            "µs",
            servers.measure(VALIDATE, &reviews, allowed)[0],
        );
    }
    let [handshakes] = servers.compare(|_, process, port| {
        let (connect, before) = (
            load::connector(port, &servers.certificates.ca),
            cpu_seconds(process),
        );
        (0..500).for_each(|_| drop(connect()));
        [500.0 / (cpu_seconds(process) - before)]
    });
    table.add("Handshakes", "per second of server CPU", handshakes);
}

/// Peak memory under the largest bodies, filled with what costs most to read.
pub fn flood(table: &mut Table) {
    let certificates = Certificates::new();
    let (server, port) = standalone(Command::new(CRONWARDEN), &certificates);
    let container = json!({"volumeMounts": vec![json!({}); 2500]});
    let template = json!({"jobTemplate": {"spec": {"template": {"spec": {"containers": vec![container; 1100]}}}}});
    let request = load::request(
        VALIDATE,
        &with_spec(recorded("small-create"), &template).to_string(),
    );
    let connect = load::connector(port, &certificates.ca);
    let took = seconds(|| {
        objects::in_parallel(600, 200, |_| {
            let mut stream = connect();
            // A refusal may come before the whole body has gone.
            stream
                .write_all(&request)
                .and_then(|()| stream.read(&mut [0; 64]))
                .ok();
        });
    });
    table.add(
        &format!("Peak memory, 600 bodies of 8 MB from 200 clients in {took:.0} s"),
        "MiB",
        peers::peak_mebibytes(&server),
    );
}
