//! Add-only JSON patches, which leave every other byte of an object alone.

use json_patch::{AddOperation, PatchOperation, jsonptr::PointerBuf};
use serde_json::Value;

/// The defaults that a mutating webhook adds.
#[derive(Debug, Default)]
pub struct Patch(pub(crate) Vec<PatchOperation>);

impl Patch {
    /// Sets the field at `path`, such as `["spec", "replicas"]`. Its parent must exist.
    pub fn add<const N: usize>(&mut self, path: [&str; N], value: impl Into<Value>) {
        let path = PointerBuf::from_tokens(path);
        self.0.push(PatchOperation::Add(AddOperation {
            path,
            value: value.into(),
        }));
    }

    /// Sets `spec.<field>` unless it is `present`.
    pub fn default_spec(&mut self, field: &str, present: bool, value: impl Into<Value>) {
        if !present {
            self.add(["spec", field], value);
        }
    }
}
