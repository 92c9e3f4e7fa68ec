//! An admission webhook on loopback, in place of a policy engine.

use crate::{Api, pki, webhooks};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use std::{
    error::Error,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

/// Gives the `response` of a review, without its UID, for the object under review.
pub type Decide = fn(&Value) -> Value;

/// Sends the creation of each Job and pod in `namespace` to `decide`, as a mutating webhook.
pub fn install(api: &Api, namespace: &str, decide: Decide) {
    let ca = pki::Ca::default();
    let config = ca.server_config();
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let port = listener.local_addr().expect("an address").port();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let config = config.clone();
            std::thread::spawn(move || answer(client, config, decide).is_ok());
        }
    });
    let webhook = json!({
        "name": "policy.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "rules": [{"apiGroups": ["", "batch"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods", "jobs"]}],
    });
    let registration = webhooks::Registration {
        name: &format!("policy-{namespace}"),
        port,
        ca: Some(&ca.pem()),
        namespace: Some(namespace),
    };
    let kind = "MutatingWebhookConfiguration";
    registration.create(api, vec![json!({"kind": kind, "webhooks": [webhook]})]);
}

/// The response that applies a JSON patch.
pub fn patching(operations: &Value) -> Value {
    use base64::{Engine, prelude::BASE64_STANDARD};
    let patch = BASE64_STANDARD.encode(operations.to_string());
    json!({"allowed": true, "patchType": "JSONPatch", "patch": patch})
}

fn answer(
    client: TcpStream,
    config: Arc<ServerConfig>,
    decide: Decide,
) -> Result<(), Box<dyn Error>> {
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config)?, client));
    let mut length = 0;
    for line in stream.by_ref().lines() {
        let line = line?.to_lowercase();
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.parse()?;
        } else if line.is_empty() {
            break;
        }
    }
    let review: Value = serde_json::from_reader(stream.by_ref().take(length))?;
    let mut response = decide(&review["request"]["object"]);
    response["uid"] = review["request"]["uid"].clone();
    let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}).to_string();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close";
    write!(
        stream.get_mut(),
        "{head}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )?;
    Ok(stream.get_mut().flush()?)
}
