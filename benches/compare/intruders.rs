//! What strangers on our ports, other people's large Jobs and a rival install cost.

use crate::{
    objects::{self, JOBS},
    peers::{self, CRONWARDEN, peak_mebibytes},
    table::{Table, quantile, seconds},
};
use serde_json::json;
use std::{io::Write, net::TcpStream, process::Command, thread, time::Duration};
use testbed::{ControlPlane, Manager, free_port, pki, read, webhooks};

const VALIDATE: &str = "/validate-batch-tutorial-kubebuilder-io-v1-cronjob";
const SAMPLES: usize = 50;
const ORDINARY_BODY: usize = 256 << 10;
const FIGHT: Duration = Duration::from_secs(8);

pub fn run(table: &mut Table) {
    rlimit::increase_nofile_limit(8192).expect("a limit on files");
    measure_under(table, "no load", |_| ());
    measure_under(table, "1,024 idle connections to each port", |manager| {
        ["webhooks", "probes", "metrics"].map(|server| idle_connections(manager.port(server)))
    });
    measure_under(table, "128 bodies declared and not sent", |manager| {
        stalled_bodies(manager, 0)
    });
    measure_under(table, "128 bodies that lack their last byte", |manager| {
        stalled_bodies(manager, ORDINARY_BODY - 1)
    });
    measure_under(
        table,
        "1,024 unfinished headers of 16 KB to each port",
        unfinished_headers,
    );
    large_jobs(table);
    rival_install(table);
}

fn idle_connections(port: u16) -> Vec<TcpStream> {
    (0..1024)
        .map(|_| TcpStream::connect(("127.0.0.1", port)).expect("a connection"))
        .collect()
}

fn unfinished_headers(manager: &Manager) -> Vec<Box<dyn Write>> {
    let ca = manager.ca();
    let connect = crate::load::connector(manager.port("webhooks"), &ca);
    let start = format!("POST / HTTP/1.1\r\nx: {}", "x".repeat(16_000));
    let mut streams: Vec<Box<dyn Write>> = Vec::new();
    for server in ["probes", "metrics"] {
        for stream in idle_connections(manager.port(server)) {
            streams.push(Box::new(stream));
        }
    }
    for _ in 0..1024 {
        streams.push(Box::new(connect()));
    }
    for stream in &mut streams {
        // It may have been closed to make room.
        stream.write_all(start.as_bytes()).ok();
    }
    streams
}

fn stalled_bodies(manager: &Manager, sent: usize) -> Vec<pki::Tls> {
    let ca = manager.ca();
    let connect = crate::load::connector(manager.port("webhooks"), &ca);
    let request = crate::load::request(VALIDATE, &" ".repeat(ORDINARY_BODY));
    let part = &request[..request.len() - ORDINARY_BODY + sent];
    let mut streams = Vec::new();
    for _ in 0..128 {
        let mut stream = connect();
        // It may be refused on the way.
        stream.write_all(part).ok();
        streams.push(stream);
    }
    streams
}

/// Times probes and reviews, each on a new connection, while what `intrude` returns is held.
fn measure_under<T>(table: &mut Table, load: &str, intrude: impl FnOnce(&Manager) -> T) {
    let mut command = Command::new(CRONWARDEN);
    command.arg("--standalone");
    let manager = Manager::start(command);
    let review = read("tests/fixtures/reviews/small-create.json");
    let _held = intrude(&manager);
    let mut report_worst = |what: &str, request: &dyn Fn() -> u16| {
        let times = (0..SAMPLES).map(|_| seconds(|| assert_eq!(request(), 200)) * 1e3);
        let name = format!("{what} with {load}, worst");
        table.add(&name, "ms", quantile(times.collect(), 1.0));
    };
    report_worst("A review", &|| manager.post(VALIDATE, &review).code);
    report_worst("A probe", &|| manager.probe("/healthz"));
    table.add(
        &format!("Peak memory with {load}"),
        "MiB",
        peak_mebibytes(&manager.process),
    );
}

fn large_jobs(table: &mut Table) {
    let plane = ControlPlane::start();
    let mut job = objects::job(&objects::small(), 0);
    job["metadata"] = json!({"generateName": "large-"});
    job["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["x".repeat(1_400_000)]);
    for _ in 0..100 {
        plane.api.post(JOBS, &job).expect_success();
    }
    let manager = peers::cronwarden(&plane, &[]);
    peers::wait_until_quiet(&manager.process);
    table.add(
        "Peak memory, a start with 100 Jobs of 1.4 MB",
        "MiB",
        peak_mebibytes(&manager.process),
    );
}

fn rival_install(table: &mut Table) {
    let plane = ControlPlane::start();
    let registration = webhooks::Registration {
        name: "default",
        port: free_port(),
        ca: None,
        namespace: Some("default"),
    };
    registration.create(&plane.api, webhooks::shipped());
    let installs = ["one", "two"].map(|name| {
        let mut command = Command::new(CRONWARDEN);
        command.arg("--kubeconfig").arg(&plane.kubeconfig).args([
            &format!("--cert-secret=default/{name}"),
            "--webhook-config=default",
            "--cert-san=127.0.0.1",
        ]);
        Manager::spawn(command)
    });
    thread::sleep(FIGHT);
    let logs = installs.map(|install| install.process.log()).concat();
    assert!(logs.contains("keeps overwriting caBundle"), "{logs}");
    table.add(
        "Two installs that share their webhook configurations",
        &format!("writes in {} s", FIGHT.as_secs()),
        logs.matches("published the CA bundle").count() as f64,
    );
}
