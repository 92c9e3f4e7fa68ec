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

#[test]
fn large_bodies_past_their_allowance_are_refused_while_ordinary_ones_pass() {
    let manager = standalone(&[]);
    let holders = [(); 4].map(|()| {
        let mut stream = connect(&manager, None);
        let expecting = head(8 << 20).replace("\r\n\r\n", "\r\nExpect: 100-continue\r\n\r\n");
        stream.write_all(expecting.as_bytes()).unwrap();
        assert!(
            stream.read(&mut [0; 100]).unwrap() > 0,
            "the server asks for the body once it has room"
        );
        stream
    });
    assert!(finish(connect(&manager, None), &head(1 << 20)).starts_with("HTTP/1.1 429"));
    assert!(is_admitted(connect(&manager, None)));
    drop(holders);
    let largest = body() + &" ".repeat((8 << 20) - body().len());
    assert_eq!(
        manager.post(VALIDATE, largest).expect_success()["response"]["allowed"],
        true
    );

    let chunk = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    let endless =
        head(0).replace("Content-Length: 0", "Transfer-Encoding: chunked") + &chunk.repeat(9);
    assert!(finish(connect(&manager, None), &endless).starts_with("HTTP/1.1 413"));
}

#[test]
fn running_out_of_file_descriptors_is_survived() {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -n 40; exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_cronwarden"),
        "--standalone",
    ]);
    let manager = Manager::start(command);
    let flood: Vec<_> = (0..60)
        .map(|_| TcpStream::connect(("127.0.0.1", manager.port("webhooks"))).unwrap())
        .collect();
    manager.wait_for_log("turning connections away");
    drop(flood);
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
