//! Manifests in files, as kubectl would read them, with the line of any field.
//!
//! [`walk`] finds files and [`sources`] decodes them, [`yaml`] splits them into documents, and
//! [`tree`] builds each. [`passed_over`] and [`kustomization`] know what else a repository holds,
//! and [`judge`] gives an object admission's verdict.

mod conform;
mod judge;
mod kustomization;
mod passed_over;
mod scalar;
mod sources;
mod tree;
mod walk;
mod yaml;

pub use conform::unsupported;
pub use judge::{Shape, apply_rules, merge};
pub use kustomization::{Kustomizations, MissingSchema, strip_directives};
pub use passed_over::{PassedOver, Reason, has_placeholder, summarize};
pub use sources::name as file_name;
pub use walk::Excludes;
pub use yaml::FieldLines;

use rayon::prelude::*;
use serde_json::Value;
use std::{
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};
use walk::Source;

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
    pub path: &'a Path,
    /// Whether the user named its file, and not a folder above it.
    pub is_named: bool,
    /// Whether some kustomization uses its file as a patch.
    pub is_patch: bool,
    pub object: Value,
    document: &'a yaml::Document<'a>,
    /// Its path within the document, such as `items[3].`.
    prefix: String,
}

impl Manifest<'_> {
    /// The line that its document starts at.
    pub fn first_line(&self) -> usize {
        self.document.first_line()
    }

    /// The first call for a document parses it again.
    pub fn lines(&self) -> FieldLines {
        self.document.lines_under(&self.prefix)
    }
}

/// What was made of some files.
pub struct Reading<T> {
    pub results: Vec<Result<T, Unreadable>>,
    pub passed_over: Vec<PassedOver>,
    pub kustomizations: Kustomizations,
}

/// What was made of one part of a file.
enum Part<T> {
    Visited(T),
    Faulty(Unreadable),
    PassedOver(PassedOver),
}

/// Maps every object in `paths` (files, folders, `-`) through `visit`, in parallel but in order.
pub fn read<T: Send>(
    paths: &[PathBuf],
    excludes: &Excludes,
    visit: impl Fn(Manifest<'_>) -> T + Sync,
) -> Reading<T> {
    let found = walk::find(paths, excludes);
    let files = found.sources.iter().flatten().map(|source| &*source.path);
    let kustomizations = Kustomizations::around(paths, files);
    let parts: Vec<Part<T>> = found
        .sources
        .into_par_iter()
        .flat_map_iter(|source| match source {
            Ok(source) => read_file(&source, kustomizations.is_patch(&source.path), &visit),
            Err(unreadable) => vec![Part::Faulty(unreadable)],
        })
        .collect();
    let mut reading = Reading {
        results: Vec::new(),
        passed_over: found.passed_over,
        kustomizations,
    };
    for part in parts {
        match part {
            Part::Visited(visited) => reading.results.push(Ok(visited)),
            Part::Faulty(unreadable) => reading.results.push(Err(unreadable)),
            Part::PassedOver(passed_over) => reading.passed_over.push(passed_over),
        }
    }
    reading.passed_over.dedup_by(|a, b| a.file == b.file);
    reading
}

fn read_file<T: Send>(
    source: &Source,
    is_patch: bool,
    visit: &(impl Fn(Manifest<'_>) -> T + Sync),
) -> Vec<Part<T>> {
    let bytes = match sources::read_bytes(&source.path) {
        Ok(bytes) => bytes,
        Err(unreadable) => return vec![Part::Faulty(unreadable)],
    };
    let file = match sources::decode(&source.path, &bytes) {
        Ok(file) => file,
        Err(unreadable) => {
            // UTF-16 with no byte order mark has a NUL beside each letter.
            let text = String::from_utf8_lossy(&bytes).replace('\0', "");
            return vec![source.blame(unreadable, &text, "")];
        }
    };
    drop(bytes);
    if !source.is_named
        && let Some(reason) = passed_over::as_template(&source.path, &file.text)
    {
        return vec![Part::PassedOver(PassedOver {
            file: file.name,
            reason,
        })];
    }
    let read_document = |document: yaml::Document<'_>| -> Vec<Part<T>> {
        let value = match document.parse(&file.name) {
            Ok(value) => value,
            Err(unreadable) => {
                let line = document.line(unreadable.line.unwrap_or_default());
                return vec![source.blame(unreadable, document.text, line)];
            }
        };
        let mut objects = Vec::new();
        flatten(value, String::new(), &mut objects);
        let manifests = objects.into_par_iter().map(|(prefix, object)| Manifest {
            file: &file.name,
            path: &source.path,
            is_named: source.is_named,
            is_patch,
            object,
            document: &document,
            prefix,
        });
        manifests
            .map(|manifest| Part::Visited(visit(manifest)))
            .collect()
    };
    yaml::split(&file.text)
        .into_par_iter()
        .flat_map_iter(read_document)
        .collect()
}

impl Source {
    /// Text that cannot be read is a fault only if it was meant for us.
    fn blame<T>(&self, unreadable: Unreadable, text: &str, faulty_line: &str) -> Part<T> {
        match passed_over::excuse(text, faulty_line) {
            Some(reason) if !self.is_named => Part::PassedOver(PassedOver {
                file: unreadable.file,
                reason,
            }),
            _ => Part::Faulty(unreadable),
        }
    }
}

/// `path` from the root, with no `.` or `..`. Links are not followed, so it costs no system call.
fn absolute(path: &Path) -> PathBuf {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let mut whole = HERE.clone();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                whole.pop();
            }
            other => whole.push(other),
        }
    }
    whole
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
