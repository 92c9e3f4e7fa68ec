//! Finds the files behind paths, and reads each as text.

use super::Unreadable;
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

const MAX_FILE_BYTES: u64 = 128 << 20;
const STANDARD_INPUT: &str = "-";

/// A file's name as messages show it, and its text with Unix line endings.
pub struct TextFile {
    pub name: String,
    pub text: String,
}

fn unreadable(path: &Path, message: impl ToString) -> Unreadable {
    Unreadable {
        file: name(path),
        line: None,
        message: message.to_string(),
    }
}

fn name(path: &Path) -> String {
    if path == STANDARD_INPUT {
        "<stdin>".into()
    } else {
        path.display().to_string()
    }
}

/// A folder stands for the `.yaml`, `.yml` and `.json` files under it that are not hidden.
pub fn find(paths: &[PathBuf]) -> Vec<Result<PathBuf, Unreadable>> {
    let mut files = Vec::new();
    for path in paths {
        if path == STANDARD_INPUT || !path.is_dir() {
            files.push(Ok(path.clone()));
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if is_manifest(&entry) => files.push(Ok(entry.into_path())),
                Ok(_) => {}
                // A link to a folder above it leads only to files that the walk finds anyway.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => files.push(Err(unreadable(path, error))),
            }
        }
    }
    files
}

/// The folder that the user named counts even if it is hidden, or is `.`.
fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_manifest(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_file()
        && ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Reads one byte more than the limit, which is enough to tell that a file is past it.
fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if path == STANDARD_INPUT {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<TextFile, Unreadable> {
    let bytes = read_bytes(path).map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!(
            "larger than the limit of {} MiB; split it",
            MAX_FILE_BYTES >> 20
        );
        return Err(unreadable(path, message));
    }
    let text = match crate::text::decode(&bytes) {
        // UTF-16 with no byte order mark can pass for UTF-8, but is then full of NULs.
        Some(text) if !text.contains('\0') => text,
        _ => {
            let message = "not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8";
            return Err(unreadable(path, message));
        }
    };
    // To YAML, all three line endings are one.
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    };
    Ok(TextFile {
        name: name(path),
        text,
    })
}
