//! Manifests in files, as kubectl would read them, with the line of any field.
//!
//! [`sources`] finds and decodes files, [`yaml`] splits them into documents, [`tree`] builds each,
//! and [`conform`] holds an object against a schema.

mod conform;
mod scalar;
mod sources;
mod tree;
mod yaml;

pub use conform::conform;

use rayon::prelude::*;
use serde_json::Value;
use std::path::PathBuf;

/// Input that is not a manifest at all.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Unreadable {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

/// One object, on its own or from a `List`.
pub struct Manifest<'a> {
    pub file: &'a str,
    pub object: Value,
    document: &'a yaml::Document<'a>,
    /// Its path within the document, such as `items[3].`.
    prefix: String,
}

impl Manifest<'_> {
    /// The line of `field`, or of the nearest field around it that is present.
    pub fn line_of(&self, field: &str) -> usize {
        self.document.line_of(&format!("{}{field}", self.prefix))
    }
}

/// Maps every object in `paths` (files, folders, `-`) through `visit`, in parallel but in order.
pub fn read<T: Send>(
    paths: &[PathBuf],
    visit: impl Fn(Manifest<'_>) -> T + Sync,
) -> Vec<Result<T, Unreadable>> {
    let read_file = |path: Result<PathBuf, Unreadable>| {
        let source = match path.and_then(|path| sources::read(&path)) {
            Ok(source) => source,
            Err(unreadable) => return vec![Err(unreadable)],
        };
        let read_document = |document: yaml::Document<'_>| match document.parse(&source.name) {
            Err(unreadable) => vec![Err(unreadable)],
            Ok(value) => {
                let mut objects = Vec::new();
                flatten(value, String::new(), &mut objects);
                let manifest = |(prefix, object)| Manifest {
                    file: &source.name,
                    object,
                    document: &document,
                    prefix,
                };
                objects
                    .into_par_iter()
                    .map(|object| Ok(visit(manifest(object))))
                    .collect()
            }
        };
        yaml::split(&source.text)
            .into_par_iter()
            .flat_map_iter(read_document)
            .collect()
    };
    sources::find(paths)
        .into_par_iter()
        .flat_map_iter(read_file)
        .collect()
}

fn flatten(mut value: Value, prefix: String, objects: &mut Vec<(String, Value)>) {
    let item_kind = value["kind"]
        .as_str()
        .and_then(|kind| kind.strip_suffix("List"))
        .map(str::to_owned);
    let (prefix, items) = match (&mut value, &item_kind) {
        (Value::Null, _) => return,
        (Value::Array(items), _) => (prefix, std::mem::take(items)),
        (Value::Object(list), Some(_)) if list.get("items").is_some_and(Value::is_array) => (
            prefix + "items",
            list.get_mut("items")
                .and_then(Value::as_array_mut)
                .map(std::mem::take)
                .unwrap_or_default(),
        ),
        _ => return objects.push((prefix, value)),
    };
    for (index, mut item) in items.into_iter().enumerate() {
        // The API server's own lists name the kind once.
        if let Some((item, kind)) = item
            .as_object_mut()
            .zip(item_kind.as_deref().filter(|kind| !kind.is_empty()))
        {
            item.entry("kind").or_insert(kind.into());
            item.entry("apiVersion")
                .or_insert(value["apiVersion"].clone());
        }
        flatten(item, format!("{prefix}[{index}]."), objects);
    }
}
