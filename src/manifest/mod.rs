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
pub use yaml::FieldLines;

use rayon::prelude::*;
use serde_json::Value;
use std::path::{Path, PathBuf};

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
    /// The first call for a document parses it again.
    pub fn lines(&self) -> FieldLines {
        self.document.lines_under(&self.prefix)
    }
}

/// Maps every object in `paths` (files, folders, `-`) through `visit`, in parallel but in order.
pub fn read<T: Send>(
    paths: &[PathBuf],
    visit: impl Fn(Manifest<'_>) -> T + Sync,
) -> Vec<Result<T, Unreadable>> {
    sources::find(paths)
        .into_par_iter()
        .flat_map_iter(|found| match found {
            Ok(path) => read_file(&path, &visit),
            Err(unreadable) => vec![Err(unreadable)],
        })
        .collect()
}

fn read_file<T: Send>(
    path: &Path,
    visit: &(impl Fn(Manifest<'_>) -> T + Sync),
) -> Vec<Result<T, Unreadable>> {
    let file = match sources::read(path) {
        Ok(file) => file,
        Err(unreadable) => return vec![Err(unreadable)],
    };
    yaml::split(&file.text)
        .into_par_iter()
        .flat_map_iter(|document| read_document(&file.name, &document, visit))
        .collect()
}

fn read_document<T: Send>(
    file: &str,
    document: &yaml::Document<'_>,
    visit: &(impl Fn(Manifest<'_>) -> T + Sync),
) -> Vec<Result<T, Unreadable>> {
    let value = match document.parse(file) {
        Ok(value) => value,
        Err(unreadable) => return vec![Err(unreadable)],
    };
    let mut objects = Vec::new();
    flatten(value, String::new(), &mut objects);
    objects
        .into_par_iter()
        .map(|(prefix, object)| {
            Ok(visit(Manifest {
                file,
                object,
                document,
                prefix,
            }))
        })
        .collect()
}

/// Adds the objects in `value` to `objects`, each with its path. Lists may hold further lists.
fn flatten(mut value: Value, prefix: String, objects: &mut Vec<(String, Value)>) {
    if value.is_null() {
        return;
    }
    if let Value::Array(items) = value {
        for (index, item) in items.into_iter().enumerate() {
            flatten(item, format!("{prefix}[{index}]."), objects);
        }
    } else if let Some(items) = take_list_items(&mut value) {
        flatten(Value::Array(items), prefix + "items", objects);
    } else {
        objects.push((prefix, value));
    }
}

/// The items of a `List`, or of a kind's own list. `None`, with nothing taken, for any other object.
fn take_list_items(list: &mut Value) -> Option<Vec<Value>> {
    let item_kind = list["kind"].as_str()?.strip_suffix("List")?.to_owned();
    let mut items = std::mem::take(list.get_mut("items")?.as_array_mut()?);
    // The API server's own lists name the kind once, and leave it out of their items.
    if !item_kind.is_empty() {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("kind").or_insert(item_kind.as_str().into());
            item.entry("apiVersion")
                .or_insert(list["apiVersion"].clone());
        }
    }
    Some(items)
}
