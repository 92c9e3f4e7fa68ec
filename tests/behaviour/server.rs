//! The HTTPS server: protocols, limits and shutdown.

use crate::lab::*;
use rustls::{ALL_VERSIONS, version};
use serde_json::json;
use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
};
use testbed::{
    Manager, Scratch,
    pki::{self, Ca, Identity, Tls},
    until,
};

fn body() -> String {
    review(cronjob("a", json!({}))).to_string()
}

fn head(length: usize) -> String {
    format!(
        "POST {VALIDATE} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
    )
}

fn connect(manager: &Manager, identity: Option<&Identity>) -> Tls {
    pki::connect(
        manager.port("webhooks"),
        "localhost",
        pki::client_config(&manager.ca(), identity, ALL_VERSIONS),
    )
    .unwrap()
}

/// Sends `bytes`, and returns whatever comes back before the close.
fn finish(mut stream: Tls, bytes: &str) -> String {
    let mut answer = String::new();
    stream
        .write_all(bytes.as_bytes())
        .and_then(|()| stream.read_to_string(&mut answer))
        .ok();
    answer
}

fn is_admitted(stream: Tls) -> bool {
    finish(stream, &(head(body().len()) + &body())).contains(r#""allowed":true"#)
}

#[test]
fn both_tls_versions_work_and_http2_is_offered_only_when_asked_for() {
    for (flag, protocol) in [
        ("--enable-http2=false", "http/1.1"),
        ("--enable-http2", "h2"),
    ] {
        let manager = standalone(&[flag]);
        for version in [&version::TLS12, &version::TLS13] {
            let mut config = pki::client_config(&manager.ca(), None, &[version]);
            assert!(is_admitted(
                pki::connect(manager.port("webhooks"), "localhost", config.clone()).unwrap()
            ));
            config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            assert_eq!(
                pki::connect(manager.port("webhooks"), "localhost", config)
                    .unwrap()
                    .conn
                    .alpn_protocol(),
                Some(protocol.as_bytes())
            );
        }
    }
}

#[test]
fn stalled_handshakes_delay_no_one_and_are_closed() {
    let manager = standalone(&[]);
    let stalled: Vec<_> = (0..50)
        .map(|_| TcpStream::connect(("127.0.0.1", manager.port("webhooks"))).unwrap())
        .collect();
    assert!(is_admitted(connect(&manager, None)));
    for mut stream in stalled {
        stream
            .set_read_timeout(Some(std::time::Duration::from_secs(60)))
            .unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_client_ca_admits_only_its_own_callers() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    let manager = standalone(&[
        "--webhook-client-ca",
        scratch.write("clients.crt", ca.pem()).to_str().unwrap(),
    ]);
    let stranger = Ca::default().issue(&pki::new_key());
    let admitted = [Some(&ca.issue(&pki::new_key())), Some(&stranger), None]
        .map(|identity| is_admitted(connect(&manager, identity)));
    assert_eq!(admitted, [true, false, false]);
}

/// Declares a body, and sends this much of it once the server is reading.
fn stall(manager: &Manager, declared: usize, sent: usize) -> Tls {
    let mut stream = connect(manager, None);
    let expecting = head(declared).replace("\r\n\r\n", "\r\nExpect: 100-continue\r\n\r\n");
    stream.write_all(expecting.as_bytes()).unwrap();
    assert!(stream.read(&mut [0; 100]).unwrap() > 0);
    // It may be refused on the way.
    stream.write_all(&vec![b' '; sent]).ok();
    stream
}

fn assert_admitted_at_size(manager: &Manager, size: usize) {
    let padded = body() + &" ".repeat(size - body().len());
    let answer = manager.post(VALIDATE, padded).expect_success();
    assert_eq!(answer["response"]["allowed"], true);
}

#[test]
fn bodies_that_are_declared_and_not_sent_take_no_room() {
    let manager = standalone(&[]);
    for size in [256 << 10, 8 << 20] {
        let _stalled: Vec<_> = (0..128).map(|_| stall(&manager, size, 0)).collect();
        assert_admitted_at_size(&manager, size);
    }
}

#[test]
fn senders_that_stall_give_their_room_to_a_review() {
    let manager = standalone(&[]);
    let size = 256 << 10;
    let stalled: Vec<_> = (0..72).map(|_| stall(&manager, size, size - 1)).collect();
    assert!(is_admitted(connect(&manager, None)));
    assert_admitted_at_size(&manager, size);
    let mut answers = stalled.into_iter().map(|stream| finish(stream, " "));
    assert!(answers.any(|answer| answer.contains("came too slowly")));
}

#[test]
fn a_body_may_have_8_mib_and_no_more() {
    let manager = standalone(&[]);
    assert_admitted_at_size(&manager, 8 << 20);

    let chunk = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    let endless =
        head(0).replace("Content-Length: 0", "Transfer-Encoding: chunked") + &chunk.repeat(9);
    assert!(finish(connect(&manager, None), &endless).starts_with("HTTP/1.1 413"));
}

fn with_file_limit(options: &str) -> Manager {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!(r#"ulimit {options}; exec "$0" "$@""#),
        env!("CARGO_BIN_EXE_cronwarden"),
        "--standalone",
    ]);
    Manager::start(command)
}

fn idle_connections(manager: &Manager, server: &str, count: usize) -> Vec<TcpStream> {
    rlimit::increase_nofile_limit(8192).unwrap();
    let address = ("127.0.0.1", manager.port(server));
    (0..count)
        .map(|_| TcpStream::connect(address).unwrap())
        .collect()
}

#[test]
fn idle_connections_make_room_on_every_port_whatever_the_limit_on_files() {
    for (limit, count, capacity) in [("-Sn 256", 1100, "1024"), ("-n 96", 100, "32")] {
        let manager = with_file_limit(limit);
        let mut pooled = connect(&manager, None);
        let keep_alive = head(body().len()).replace("Connection: close\r\n", "") + &body();
        pooled.write_all(keep_alive.as_bytes()).unwrap();
        assert!(pooled.read(&mut [0; 4096]).unwrap() > 0);

        let _floods = ["webhooks", "probes", "metrics"]
            .map(|server| idle_connections(&manager, server, count));
        assert!(is_admitted(connect(&manager, None)));
        assert_eq!(manager.probe("/healthz"), 200);
        assert!(manager.metric("cronwarden_certificate_expiry") > 0.0);
        assert!(is_admitted(pooled), "one that has served outlasts them");
        let log = manager.process.log();
        let mut warnings = log.lines().filter(|line| line.contains("the port is full"));
        assert_eq!(warnings.clone().count(), 3, "{log}");
        assert!(warnings.any(|line| line.contains(capacity)), "{log}");
    }
}

#[test]
fn slow_senders_make_room_on_a_full_port() {
    let manager = with_file_limit("-n 96");
    let _stalled: Vec<_> = (0..50).map(|_| stall(&manager, 1000, 10)).collect();
    manager.wait_for_log("the port is full");
    assert!(is_admitted(connect(&manager, None)));
}

#[test]
fn running_out_of_file_descriptors_is_survived() {
    // So few that the process's own files leave less than the ports' shares.
    let manager = with_file_limit("-n 18");
    let floods =
        ["webhooks", "probes", "metrics"].map(|server| idle_connections(&manager, server, 20));
    manager.wait_for_log("turning connections away");
    drop(floods);
    assert!(is_admitted(connect(&manager, None)));
}

#[test]
fn on_sigterm_it_goes_unready_keeps_serving_drains_and_exits_with_0() {
    let mut manager = standalone(&["--shutdown-delay=1h"]);
    manager.process.signal("TERM");
    until("unreadiness", || manager.probe("/readyz") == 503);
    assert!(is_admitted(connect(&manager, None)) && manager.probe("/healthz") == 200);

    let keep_alive = head(body().len()).replace("Connection: close\r\n", "") + &body();
    assert!(finish(connect(&manager, None), &keep_alive).contains("connection: close"));

    let (mut in_flight, _idle) = (connect(&manager, None), connect(&manager, None));
    in_flight.write_all(head(body().len()).as_bytes()).unwrap();
    manager.process.signal("TERM");
    until("the port to close", || {
        TcpStream::connect(("127.0.0.1", manager.port("webhooks"))).is_err()
    });
    assert!(finish(in_flight, &body()).contains(r#""allowed":true"#));
    assert!(manager.process.wait().success());
}

#[test]
fn curl_gets_verdicts_and_refusals_over_http2() {
    let manager = standalone(&["--enable-http2"]);
    for (body, answer) in [
        (body(), "true}} 2 200"),
        (" ".repeat((8 << 20) + 1), "8 MiB\n 2 413"),
    ] {
        let mut curl = Command::new("curl");
        curl.args([
            "-sS",
            "--noproxy",
            "*",
            "--data-binary",
            "@-",
            "-w",
            " %{http_version} %{http_code}",
            "--cacert",
        ]);
        curl.arg(manager.scratch.path("certs/ca.crt")).arg(format!(
            "https://localhost:{}{VALIDATE}",
            manager.port("webhooks")
        ));
        let output = testbed::run(&mut curl, body).expect_success();
        assert!(output.ends_with(answer), "{output}");
    }
}
