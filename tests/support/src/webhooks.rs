//! Registers webhook configurations, pointed at a loopback port in place of a Service.

use crate::{Api, documents, read, until};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

pub const KINDS: [&str; 2] = [
    "mutatingwebhookconfigurations",
    "validatingwebhookconfigurations",
];

pub fn path(kind: &str, name: &str) -> String {
    format!("/apis/admissionregistration.k8s.io/v1/{kind}/{name}")
}

/// The project's own configurations for CronJob.
pub fn shipped() -> Vec<Value> {
    documents(&read("config/webhook/manifests.yaml"))
}

/// `manifests` with webhooks that are called for every write.
pub fn unconditional(mut manifests: Vec<Value>) -> Vec<Value> {
    for configuration in &mut manifests {
        for webhook in configuration
            .get_mut("webhooks")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            webhook["matchConditions"] = Value::Null;
        }
    }
    manifests
}

pub struct Registration<'a> {
    pub name: &'a str,
    pub port: u16,
    /// `None` leaves the bundle for the manager to fill in.
    pub ca: Option<&'a str>,
    /// `None` covers the whole cluster.
    pub namespace: Option<&'a str>,
}

impl Registration<'_> {
    /// Creates each webhook configuration among `manifests`.
    pub fn create(&self, api: &Api, manifests: Vec<Value>) {
        for mut configuration in manifests {
            let kind = configuration["kind"]
                .as_str()
                .unwrap_or_default()
                .to_lowercase()
                + "s";
            let Some(webhooks) = configuration["webhooks"].as_array_mut() else {
                continue;
            };
            for webhook in webhooks {
                let path = webhook["clientConfig"]["service"]["path"]
                    .as_str()
                    .unwrap_or_default();
                let url = format!("https://127.0.0.1:{}{path}", self.port);
                webhook["clientConfig"] =
                    json!({"url": url, "caBundle": self.ca.map(|ca| BASE64_STANDARD.encode(ca))});
                webhook["namespaceSelector"] = json!(
                    self.namespace
                        .map(|name| json!({"matchLabels": {"kubernetes.io/metadata.name": name}}))
                );
            }
            configuration["metadata"] = json!({"name": self.name});
            api.post(path(&kind, "").trim_end_matches('/'), &configuration)
                .expect_success();
        }
    }
}

/// Waits until the API server calls both CronJob webhooks for `namespace`.
pub fn wait_until_active(api: &Api, namespace: &str) {
    let path = format!(
        "/apis/batch.tutorial.kubebuilder.io/v1/namespaces/{namespace}/cronjobs?dryRun=All"
    );
    let mut probe = documents(&read("config/samples/cronjob.yaml")).remove(0);
    probe["metadata"]["name"] = "probe".into();
    until("the mutating webhook", || {
        api.post(&path, &probe).json()["spec"]["suspend"] == false
    });
    probe["spec"]["schedule"] = "never".into();
    until("the validating webhook", || {
        api.post(&path, &probe).code == 422
    });
}

/// The CAs that the first webhook of a configuration trusts.
pub fn bundle(api: &Api, kind: &str, name: &str) -> String {
    decode(&api.get(&path(kind, name)).json()["webhooks"][0]["clientConfig"]["caBundle"])
}

/// The text in a base64 field.
pub fn decode(field: &Value) -> String {
    String::from_utf8_lossy(
        &BASE64_STANDARD
            .decode(field.as_str().unwrap_or_default())
            .unwrap_or_default(),
    )
    .into_owned()
}

/// The base64 of `bytes`.
pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}
