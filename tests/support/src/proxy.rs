//! A loopback proxy in front of the real API server, which spoils chosen requests.

use crate::Api;
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    None,
    /// The server acts, and the client hears nothing of it.
    LoseReply,
    /// Answers 429 without passing the request on.
    Throttle,
    /// Answers 503 without passing the request on.
    Unavailable,
    /// Answers 410, as to a continue token that is too old, without passing the request on.
    Expired,
    /// Keeps the connection open and says nothing.
    Hang,
}

/// Decides from a request line such as `POST /apis/batch/v1/namespaces/a/jobs`.
type Rule = Box<dyn FnMut(&str) -> Fault + Send>;

struct Shared {
    rule: Rule,
    requests: Vec<String>,
}

pub struct Proxy {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
}

impl Proxy {
    pub fn start(api: &Api) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let shared = Arc::new(Mutex::new(Shared {
            rule: Box::new(|_| Fault::None),
            requests: Vec::new(),
        }));
        let (api, state) = (api.clone(), shared.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (api, state) = (api.clone(), state.clone());
                std::thread::spawn(move || relay(client, &api, &state));
            }
        });
        Self { url, shared }
    }

    pub fn set(&self, rule: impl FnMut(&str) -> Fault + Send + 'static) {
        self.shared.lock().expect("no panics").rule = Box::new(rule);
    }

    /// Gives `fault` to every request line that contains all the `parts`.
    pub fn spoil(&self, parts: &'static [&str], fault: Fault) {
        self.set(move |line| {
            if parts.iter().all(|part| line.contains(part)) {
                fault
            } else {
                Fault::None
            }
        });
    }

    pub fn heal(&self) {
        self.set(|_| Fault::None);
    }

    /// The request lines so far that contain all the `parts`.
    pub fn requests(&self, parts: &[&str]) -> Vec<String> {
        let shared = self.shared.lock().expect("no panics");
        shared
            .requests
            .iter()
            .filter(|line| parts.iter().all(|part| line.contains(part)))
            .cloned()
            .collect()
    }
}

/// Serves one request, and closes.
fn relay(mut client: TcpStream, api: &Api, shared: &Mutex<Shared>) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(client.try_clone()?), Vec::new());
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        request
            .headers
            .iter()
            .find(|h| h.name.eq_ignore_ascii_case(name))
            .and_then(|h| str::from_utf8(h.value).ok())
    };
    let mut body = vec![
        0;
        header("content-length")
            .and_then(|length| length.parse().ok())
            .unwrap_or(0)
    ];
    reader.read_exact(&mut body)?;

    let (method, path) = request
        .method
        .zip(request.path)
        .ok_or(io::ErrorKind::UnexpectedEof)?;
    let fault = {
        let (mut shared, line) = (
            shared.lock().expect("no panics"),
            format!("{method} {path}"),
        );
        shared.requests.push(line.clone());
        (shared.rule)(&line)
    };
    let mut answer = |status: u16, extra: &str| {
        write!(
            client,
            "HTTP/1.1 {status} -\r\nConnection: close\r\n{extra}\r\n"
        )
    };
    match fault {
        Fault::Throttle => return answer(429, "Retry-After: 1\r\n"),
        Fault::Unavailable => return answer(503, ""),
        Fault::Expired => return answer(410, ""),
        Fault::Hang => return io::copy(&mut reader, &mut io::sink()).map(drop),
        Fault::None | Fault::LoseReply => {}
    }
    let passed: Vec<_> = ["accept", "content-type"]
        .into_iter()
        .filter_map(|name| Some((name, header(name)?)))
        .collect();
    let response = api
        .open(method, path, &passed, &body)
        .map_err(io::Error::other)?;
    if fault == Fault::None {
        answer(response.status().as_u16(), "")?;
        io::copy(&mut response.into_body().into_reader(), &mut client)?;
    }
    Ok(())
}
