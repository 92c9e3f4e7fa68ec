//! HTTP/1.1 load over TLS, from one thread that keeps a request in flight on each connection.

use std::{
    io::{BufRead, BufReader, Read, Write},
    sync::Arc,
    time::{Duration, Instant},
};
use testbed::pki::{self, Tls};

pub fn request(path: &str, body: &str) -> Vec<u8> {
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    (head + body).into_bytes()
}

pub fn connector(port: u16, ca: &str) -> impl Fn() -> Tls + Sync {
    let config = Arc::new(pki::client_config(ca, None, rustls::ALL_VERSIONS));
    move || pki::connect(port, "localhost", config.clone()).expect("a handshake")
}

/// The body of the next response, which must be a 200.
fn response(stream: &mut BufReader<Tls>) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert!(
            stream.read_line(&mut head).expect("a response") > 0,
            "closed after {head:?}"
        );
    }
    assert!(head.starts_with("HTTP/1.1 200"), "{head}");
    let length = head
        .to_ascii_lowercase()
        .split_once("content-length: ")
        .and_then(|(_, rest)| rest.lines().next()?.parse().ok());
    let mut body = String::new();
    if let Some(length) = length {
        stream
            .take(length)
            .read_to_string(&mut body)
            .expect("a body");
    }
    while length.is_none() && !body.ends_with("\r\n0\r\n\r\n") {
        assert!(stream.read_line(&mut body).expect("a chunk") > 0);
    }
    body
}

/// Sends `requests` in rotation for `duration`, and returns each one's latency in seconds.
pub fn drive(
    connections: Vec<Tls>,
    requests: &[Vec<u8>],
    expected: &str,
    duration: Duration,
) -> Vec<f64> {
    let (started, mut requests, mut latencies) =
        (Instant::now(), requests.iter().cycle(), Vec::new());
    let mut send = |stream: &mut BufReader<Tls>| {
        let sent = Instant::now();
        stream
            .get_mut()
            .write_all(requests.next().expect("a request"))
            .expect("an open connection");
        sent
    };
    let open = |stream| {
        let mut stream = BufReader::new(stream);
        (send(&mut stream), stream)
    };
    let mut in_flight: std::collections::VecDeque<_> = connections.into_iter().map(open).collect();
    while let Some((sent, mut stream)) = in_flight.pop_front() {
        let body = response(&mut stream);
        latencies.push(sent.elapsed().as_secs_f64());
        assert!(body.contains(expected), "{body}");
        if started.elapsed() < duration {
            in_flight.push_back((send(&mut stream), stream));
        }
    }
    latencies
}
