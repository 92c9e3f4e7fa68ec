//! A small blocking client, which shares no code with the product.

use serde_json::Value;
use std::{
    io::{BufRead, BufReader},
    sync::{Arc, Mutex},
    time::SystemTime,
};
use ureq::{
    Agent, Body,
    http::{Request, Response},
    tls::{Certificate, RootCerts, TlsConfig},
};

pub(crate) fn install_provider() {
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
}

/// An HTTP client that trusts only `ca`, or, with none, anything.
pub fn agent(ca: Option<&str>) -> Agent {
    install_provider();
    let roots: Vec<_> = crate::pki::certificates(ca.unwrap_or_default())
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .collect();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .disable_verification(ca.is_none());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .proxy(None);
    config
        .max_idle_connections(128)
        .max_idle_connections_per_host(128)
        .build()
        .into()
}

#[derive(Debug)]
pub struct Reply {
    /// 0 if there was no answer.
    pub code: u16,
    pub text: String,
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// The object; the request must have succeeded.
    #[track_caller]
    pub fn expect_success(self) -> Value {
        assert!(self.is_success(), "HTTP {}: {}", self.code, self.text);
        self.json()
    }

    /// The message; the request must have been refused as invalid.
    #[track_caller]
    pub fn invalid(self) -> String {
        assert_eq!(self.code, 422, "{}", self.text);
        self.json()["message"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }
}

pub fn read_reply(response: Result<Response<Body>, ureq::Error>) -> Reply {
    let read = |mut response: Response<Body>| {
        let warnings = response
            .headers()
            .get_all("warning")
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
            .collect();
        let text = response
            .body_mut()
            .with_config()
            .limit(1 << 30)
            .read_to_string()?;
        Ok(Reply {
            code: response.status().as_u16(),
            text,
            warnings,
        })
    };
    response.and_then(read).unwrap_or_else(|error| Reply {
        code: 0,
        text: error.to_string(),
        warnings: Vec::new(),
    })
}

#[derive(Clone)]
pub struct Api {
    pub(crate) agent: Agent,
    pub url: String,
    pub token: String,
}

impl Api {
    pub(crate) fn open(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Response<Body>, ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token));
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        if body.is_empty() {
            self.agent.run(request.body(())?)
        } else {
            self.agent.run(request.body(body)?)
        }
    }

    pub fn send(&self, method: &str, path: &str, content_type: &str, body: &str) -> Reply {
        read_reply(self.open(
            method,
            path,
            &[("content-type", content_type)],
            body.as_bytes(),
        ))
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "application/json", "")
    }

    pub fn list(&self, path: &str) -> Vec<Value> {
        self.get(path).expect_success()["items"]
            .as_array()
            .cloned()
            .unwrap_or_default()
    }

    pub fn post(&self, path: &str, object: &Value) -> Reply {
        self.send("POST", path, "application/json", &object.to_string())
    }

    pub fn patch(&self, path: &str, patch: &Value) -> Reply {
        self.send(
            "PATCH",
            path,
            "application/merge-patch+json",
            &patch.to_string(),
        )
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send(
            "DELETE",
            path,
            "application/json",
            r#"{"propagationPolicy":"Background"}"#,
        )
    }

    /// Records every later change to a collection, through restarts of the API server if it can.
    pub fn watch(&self, collection: &str) -> Watch {
        let list = self.get(&format!("{collection}?limit=1")).expect_success();
        let mut version = list["metadata"]["resourceVersion"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        let watch = Watch::default();
        let (api, collection, changes) = (
            self.clone(),
            collection.to_owned(),
            Arc::downgrade(&watch.0),
        );
        let accept = [(
            "accept",
            "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
        )];
        std::thread::spawn(move || {
            while changes.strong_count() > 0 {
                let path = format!(
                    "{collection}?watch=true&timeoutSeconds=10&allowWatchBookmarks=true&resourceVersion={version}"
                );
                let Some(response) = api
                    .open("GET", &path, &accept, b"")
                    .ok()
                    .filter(|response| response.status() == 200)
                else {
                    std::thread::sleep(std::time::Duration::from_millis(100));
                    continue;
                };
                for line in BufReader::new(response.into_body().into_reader())
                    .lines()
                    .map_while(Result::ok)
                {
                    let (Ok(event), Some(changes)) =
                        (serde_json::from_str::<Value>(&line), changes.upgrade())
                    else {
                        break;
                    };
                    let text = |pointer| {
                        event
                            .pointer(pointer)
                            .and_then(Value::as_str)
                            .unwrap_or_default()
                            .to_owned()
                    };
                    let change = Change {
                        kind: text("/type"),
                        name: text("/object/metadata/name"),
                        seen: SystemTime::now(),
                    };
                    let failed = change.kind == "ERROR";
                    changes.lock().expect("no panics").push(change);
                    if failed {
                        return;
                    }
                    version = text("/object/metadata/resourceVersion");
                }
            }
        });
        watch
    }
}

struct Change {
    kind: String,
    name: String,
    seen: SystemTime,
}

/// The changes that a watch has seen.
#[derive(Default)]
pub struct Watch(Arc<Mutex<Vec<Change>>>);

impl Watch {
    /// The object and the time of each `ADDED`, `MODIFIED` or `DELETED`.
    pub fn seen(&self, kind: &str) -> Vec<(String, SystemTime)> {
        let changes = self.0.lock().expect("no panics");
        assert!(
            changes.last().is_none_or(|change| change.kind != "ERROR"),
            "the watch lost its place"
        );
        changes
            .iter()
            .filter(|change| change.kind == kind)
            .map(|change| (change.name.clone(), change.seen))
            .collect()
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        self.seen(kind).into_iter().map(|(name, _)| name).collect()
    }
}
