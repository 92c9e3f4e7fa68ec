//! Direct writes to the control plane's etcd, for what the API server lets no client set: a UID,
//! a creation time, or the times in `managedFields`.
//!
//! A key is a path under `/registry/`. That of a custom resource, which is stored as JSON, is
//! `GROUP/PLURAL/NAMESPACE/NAME`. The calls go to etcd's JSON gateway, as not every source of the
//! test programs has `etcdctl`.

use crate::{ControlPlane, until};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::{
    io::{Read, Write},
    os::unix::net::UnixStream,
};

impl ControlPlane {
    /// Stores `object` as it is, over whatever the key holds.
    pub fn put_stored(&self, key_path: &str, object: &Value) {
        self.call_etcd("put", &put_request(key_path, object));
    }

    /// Edits a stored object. If another write comes in between, `edit` is called again.
    pub fn rewrite_stored(&self, key_path: &str, mut edit: impl FnMut(&mut Value)) {
        let key = encoded_key(key_path);
        until("a write to etcd", || {
            let reply = self.call_etcd("range", &json!({"key": key}));
            let entry = &reply["kvs"][0];
            let Some(encoded) = entry["value"].as_str() else {
                panic!("etcd does not hold {key_path}");
            };
            let bytes = BASE64_STANDARD.decode(encoded).expect("base64");
            let mut object = serde_json::from_slice(&bytes).expect("an object stored as JSON");
            edit(&mut object);
            let transaction = json!({
                "compare": [{"key": key, "target": "MOD", "result": "EQUAL", "mod_revision": entry["mod_revision"]}],
                "success": [{"request_put": put_request(key_path, &object)}],
            });
            self.call_etcd("txn", &transaction)["succeeded"] == true
        });
    }

    /// Gives a custom resource another `creationTimestamp`, and waits until the API server shows
    /// it. `path` is the object's `/apis/GROUP/VERSION/namespaces/NAMESPACE/PLURAL/NAME`.
    pub fn set_creation_time(&self, path: &str, time: &str) {
        let parts: Vec<_> = path.split('/').collect();
        let ["", "apis", group, _, "namespaces", namespace, plural, name] = parts[..] else {
            panic!("{path} is not the path of a namespaced custom resource");
        };
        self.rewrite_stored(&format!("{group}/{plural}/{namespace}/{name}"), |object| {
            object["metadata"]["creationTimestamp"] = time.into();
        });
        // Version 0 is answered from the API server's cache, which is the last to know.
        let cached = format!("{path}?resourceVersion=0");
        until("the new creation time", || {
            self.api.get(&cached).json()["metadata"]["creationTimestamp"] == time
        });
    }

    fn call_etcd(&self, method: &str, request: &Value) -> Value {
        let mut socket =
            UnixStream::connect(self.scratch.path("etcd.sock:0")).expect("etcd listens");
        // Under HTTP/1.0 the reply is never chunked, and ends when the connection does.
        let body = request.to_string();
        let length = body.len();
        let message = format!(
            "POST /v3/kv/{method} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        socket.write_all(message.as_bytes()).expect("etcd reads");
        let mut reply = String::new();
        socket.read_to_string(&mut reply).expect("etcd answers");
        match reply.split_once("\r\n\r\n") {
            Some((head, body)) if head.starts_with("HTTP/1.0 200") => {
                serde_json::from_str(body).expect("JSON from etcd")
            }
            _ => panic!("etcd refused a {method}: {reply}"),
        }
    }
}

fn encoded_key(key_path: &str) -> String {
    BASE64_STANDARD.encode(format!("/registry/{key_path}"))
}

fn put_request(key_path: &str, object: &Value) -> Value {
    json!({"key": encoded_key(key_path), "value": BASE64_STANDARD.encode(object.to_string())})
}
