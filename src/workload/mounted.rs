//! Secrets and ConfigMaps in one form, as both are created and mounted alike.

use super::types::{Data, WorkloadSpec};
use crate::{
    controller::owned::Child,
    text::{plain, stable_digest},
    validation::{FieldError, Verdict, names},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde_json::{Value, json};

const MAX_ENTRIES: usize = 100;
/// The API server's limit on the values of one Secret or ConfigMap.
const MAX_DATA_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Kind {
    Secret,
    ConfigMap,
}

pub struct Mounted {
    pub kind: Kind,
    pub name: String,
    /// Its entry in the spec.
    pub field: String,
    pub path: String,
    /// As the API server will store it.
    pub data: Data,
}

impl Mounted {
    /// Reads every entry of `spec`, and reports their faults.
    pub fn all(spec: &WorkloadSpec, verdict: &mut Verdict) -> Vec<Self> {
        for (field, count) in [
            ("spec.secrets", spec.secrets.len()),
            ("spec.configMaps", spec.config_maps.len()),
        ] {
            if count > MAX_ENTRIES {
                verdict.deny(FieldError::too_many(field, MAX_ENTRIES));
            }
        }
        let path = |given: &Option<String>, folder, name| {
            given
                .clone()
                .unwrap_or_else(|| format!("/etc/{folder}/{name}"))
        };
        let mut all = Vec::new();
        for (index, secret) in spec.secrets.iter().take(MAX_ENTRIES).enumerate() {
            let field = format!("spec.secrets[{index}]");
            let data = secret_data(
                secret.data.as_ref(),
                secret.string_data.as_ref(),
                &field,
                verdict,
            );
            let path = path(&secret.mount_path, "secrets", &secret.name);
            all.push(Self {
                kind: Kind::Secret,
                name: secret.name.clone(),
                field,
                path,
                data,
            });
        }
        for (index, map) in spec.config_maps.iter().take(MAX_ENTRIES).enumerate() {
            let (field, path) = (
                format!("spec.configMaps[{index}]"),
                path(&map.mount_path, "config", &map.name),
            );
            all.push(Self {
                kind: Kind::ConfigMap,
                name: map.name.clone(),
                field,
                path,
                data: map.data.clone().unwrap_or_default(),
            });
        }
        for (index, entry) in all.iter().enumerate() {
            entry.check(all.iter().take(index), verdict);
        }
        all
    }

    fn check<'a>(
        &self,
        mut earlier: impl Iterator<Item = &'a Self> + Clone,
        verdict: &mut Verdict,
    ) {
        let mut check = |field: &str, value: &str, fault: Option<&str>| {
            if let Some(detail) = fault {
                verdict.deny(FieldError::invalid(
                    format!("{}.{field}", self.field),
                    value,
                    detail,
                ));
            }
        };
        let name_taken = earlier
            .clone()
            .any(|other| other.kind == self.kind && other.name == self.name);
        check(
            "name",
            &self.name,
            names::dns_subdomain(&self.name)
                .or(name_taken.then_some("an earlier entry has this name")),
        );
        let path_taken = !name_taken
            && earlier
                .any(|other| other.path.trim_end_matches('/') == self.path.trim_end_matches('/'));
        check(
            "mountPath",
            &self.path,
            path_taken.then_some("an earlier entry is mounted here"),
        );
        check(
            "mountPath",
            &self.path,
            (!self.path.starts_with('/')).then_some("must be an absolute path"),
        );
        for key in self.data.keys() {
            check("data", key, names::data_key(key));
        }
        let stored: usize = self.data.values().map(String::len).sum();
        if stored
            > if self.kind == Kind::Secret {
                MAX_DATA_BYTES / 3 * 4 + 4 * self.data.len()
            } else {
                MAX_DATA_BYTES
            }
        {
            verdict.deny(FieldError::forbidden(
                &self.field,
                "its values may total at most 1 MiB",
            ));
        }
    }

    pub fn keys_digest(&self) -> String {
        stable_digest(self.data.keys().map(String::as_str))
    }

    pub fn volume_name(&self) -> String {
        let prefix = if self.kind == Kind::Secret {
            "secret"
        } else {
            "config"
        };
        let readable = format!("{prefix}-{}", self.name);
        match names::dns_label(&readable) {
            None => readable,
            Some(_) => format!("{prefix}-{}", stable_digest([self.name.as_str()])),
        }
    }

    /// The volume is not optional, so no pod starts before its source exists.
    pub fn volume(&self) -> Value {
        match self.kind {
            Kind::Secret => {
                json!({"name": self.volume_name(), "secret": {"secretName": self.name}})
            }
            Kind::ConfigMap => {
                json!({"name": self.volume_name(), "configMap": {"name": self.name}})
            }
        }
    }

    pub fn child(&self, annotations: Value) -> Child {
        let body = json!({"metadata": {"annotations": annotations}, "data": self.data});
        match self.kind {
            Kind::Secret => Child::new::<Secret>(&self.name, body),
            Kind::ConfigMap => Child::new::<ConfigMap>(&self.name, body),
        }
    }
}

/// `stringData` is folded in here, because server-side apply cannot take its keys away again.
fn secret_data(
    encoded: Option<&Data>,
    text: Option<&Data>,
    field: &str,
    verdict: &mut Verdict,
) -> Data {
    let mut data = Data::new();
    for (key, value) in encoded.into_iter().flatten() {
        let bytes = BASE64_STANDARD.decode(value.replace(['\r', '\n'], ""));
        let bytes = bytes.map_err(|_| {
            FieldError::worded(
                format!("{field}.data[{}]", plain(key)),
                "",
                "Invalid value: must be base64; plain text goes in stringData",
            )
        });
        data.extend(
            verdict
                .accept(bytes)
                .map(|bytes| (key.clone(), BASE64_STANDARD.encode(bytes))),
        );
    }
    data.extend(
        text.into_iter()
            .flatten()
            .map(|(key, value)| (key.clone(), BASE64_STANDARD.encode(value))),
    );
    data
}
