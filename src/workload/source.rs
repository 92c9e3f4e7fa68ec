//! Secrets and ConfigMaps in one form, as both are created and mounted alike.

use super::types::{ConfigMapEntry, Data, SecretEntry, WorkloadSpec};
use crate::{
    controller::owned::{Child, Object, Observed},
    pod::check::{Referent, ReferentKind},
    text::{plain, stable_digest},
    validation::{FieldError, Verdict, names},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde_json::{Value, json};

const MAX_ENTRIES: usize = 100;
/// The API server's limit on the values of one Secret or ConfigMap.
const MAX_DATA_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    Secret,
    ConfigMap,
}

/// A Secret or ConfigMap that the Workload creates and mounts.
pub struct VolumeSource {
    pub kind: SourceKind,
    pub name: String,
    /// Its entry in the spec.
    pub field: String,
    pub mount_path: String,
    /// As the API server will store it.
    pub data: Data,
}

impl VolumeSource {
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
        let mut all = Vec::new();
        for (index, entry) in spec.secrets.iter().take(MAX_ENTRIES).enumerate() {
            all.push(Self::secret(index, entry, verdict));
        }
        for (index, entry) in spec.config_maps.iter().take(MAX_ENTRIES).enumerate() {
            all.push(Self::config_map(index, entry));
        }
        for (index, source) in all.iter().enumerate() {
            source.check_placement(&all[..index], verdict);
            source.check_data(verdict);
        }
        all
    }

    fn secret(index: usize, entry: &SecretEntry, verdict: &mut Verdict) -> Self {
        let field = format!("spec.secrets[{index}]");
        let default_path = format!("/etc/secrets/{}", entry.name);
        Self {
            kind: SourceKind::Secret,
            name: entry.name.clone(),
            mount_path: entry.mount_path.clone().unwrap_or(default_path),
            data: secret_data(entry, &field, verdict),
            field,
        }
    }

    fn config_map(index: usize, entry: &ConfigMapEntry) -> Self {
        let default_path = format!("/etc/config/{}", entry.name);
        Self {
            kind: SourceKind::ConfigMap,
            name: entry.name.clone(),
            mount_path: entry.mount_path.clone().unwrap_or(default_path),
            data: entry.data.clone().unwrap_or_default(),
            field: format!("spec.configMaps[{index}]"),
        }
    }

    pub fn referent(&self) -> Referent {
        let kind = match self.kind {
            SourceKind::Secret => ReferentKind::Secret,
            SourceKind::ConfigMap => ReferentKind::ConfigMap,
        };
        Referent {
            kind,
            name: self.name.clone(),
        }
    }

    /// Checks the name and the mount path, neither of which an `earlier` source may have.
    fn check_placement(&self, earlier: &[Self], verdict: &mut Verdict) {
        let name_taken = earlier
            .iter()
            .any(|other| other.kind == self.kind && other.name == self.name);
        if let Some(detail) = names::dns_subdomain(&self.name) {
            verdict.deny(self.invalid("name", &self.name, detail));
        } else if name_taken {
            verdict.deny(self.invalid("name", &self.name, "an earlier entry has this name"));
        }
        // A repeated name repeats the default path too, and one mistake should be one fault.
        let path_taken = earlier.iter().any(|other| other.folder() == self.folder());
        if path_taken && !name_taken {
            verdict.deny(self.invalid(
                "mountPath",
                &self.mount_path,
                "an earlier entry is mounted here",
            ));
        }
        if !self.mount_path.starts_with('/') {
            verdict.deny(self.invalid("mountPath", &self.mount_path, "must be an absolute path"));
        }
    }

    fn check_data(&self, verdict: &mut Verdict) {
        for key in self.data.keys() {
            if let Some(detail) = names::data_key(key) {
                verdict.deny(self.invalid("data", key, detail));
            }
        }
        let limit = match self.kind {
            // The limit is on decoded bytes. Base64 writes three as four, and pads each value.
            SourceKind::Secret => MAX_DATA_BYTES / 3 * 4 + 4 * self.data.len(),
            SourceKind::ConfigMap => MAX_DATA_BYTES,
        };
        let stored: usize = self.data.values().map(String::len).sum();
        if stored > limit {
            verdict.deny(FieldError::forbidden(
                &self.field,
                "its values may total at most 1 MiB",
            ));
        }
    }

    fn invalid(&self, field: &str, value: &str, detail: &str) -> FieldError {
        FieldError::invalid(format!("{}.{field}", self.field), value, detail)
    }

    fn folder(&self) -> &str {
        self.mount_path.trim_end_matches('/')
    }

    /// The Secret or ConfigMap, if it exists.
    pub fn live<'a>(&self, observed: &'a Observed<'_>) -> Option<&'a Object> {
        match self.kind {
            SourceKind::Secret => observed.child_of::<Secret>(&self.name),
            SourceKind::ConfigMap => observed.child_of::<ConfigMap>(&self.name),
        }
    }

    pub fn keys_digest(&self) -> String {
        stable_digest(self.data.keys().map(String::as_str))
    }

    /// A volume's name must be a DNS label, so a name that is too long or has a dot becomes a digest.
    pub fn volume_name(&self) -> String {
        let prefix = match self.kind {
            SourceKind::Secret => "secret",
            SourceKind::ConfigMap => "config",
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
            SourceKind::Secret => {
                json!({"name": self.volume_name(), "secret": {"secretName": self.name}})
            }
            SourceKind::ConfigMap => {
                json!({"name": self.volume_name(), "configMap": {"name": self.name}})
            }
        }
    }

    pub fn child(&self, annotations: Value) -> Child {
        let body = json!({"metadata": {"annotations": annotations}, "data": self.data});
        match self.kind {
            SourceKind::Secret => Child::new::<Secret>(&self.name, body),
            SourceKind::ConfigMap => Child::new::<ConfigMap>(&self.name, body),
        }
    }
}

/// `stringData` is folded in here, because server-side apply cannot take its keys away again.
fn secret_data(entry: &SecretEntry, field: &str, verdict: &mut Verdict) -> Data {
    let mut data = Data::new();
    for (key, value) in entry.data.iter().flatten() {
        // The API server drops line breaks from base64. We do too, or our data would never equal
        // what it stores.
        if let Ok(bytes) = BASE64_STANDARD.decode(value.replace(['\r', '\n'], "")) {
            data.insert(key.clone(), BASE64_STANDARD.encode(bytes));
        } else {
            let path = format!("{field}.data[{}]", plain(key));
            let message = "Invalid value: must be base64; plain text goes in stringData";
            verdict.deny(FieldError::worded(path, "", message));
        }
    }
    for (key, text) in entry.string_data.iter().flatten() {
        data.insert(key.clone(), BASE64_STANDARD.encode(text));
    }
    data
}
