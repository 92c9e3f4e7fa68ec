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

    /// The value that this patch sets at exactly `path`.
    pub fn get<const N: usize>(&self, path: [&str; N]) -> Option<&Value> {
        let path = PointerBuf::from_tokens(path);
        // Operations apply in order, so the last one for a path wins.
        self.0.iter().rev().find_map(|operation| match operation {
            PatchOperation::Add(add) if add.path == path => Some(&add.value),
            _ => None,
        })
    }

    /// Whether this patch leaves the object as it is.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets `spec.<field>` unless it is `present`.
    pub fn default_spec(&mut self, field: &str, present: bool, value: impl Into<Value>) {
        if !present {
            self.add(["spec", field], value);
        }
    }
}
