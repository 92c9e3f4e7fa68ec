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

pub struct Source {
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
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_manifest = |path: &Path| {
        path.extension().is_some_and(|ending| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        })
    };
    let mut files = Vec::new();
    for path in paths {
        if path == STANDARD_INPUT || !path.is_dir() {
            files.push(Ok(path.clone()));
            continue;
        }
        for entry in WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(visible)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_manifest(entry.path()) => {
                    files.push(Ok(entry.into_path()))
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    files.push(Err(unreadable(path, error)))
                }
                _ => {}
            }
        }
    }
    files
}

pub fn read(path: &Path) -> Result<Source, Unreadable> {
    let mut bytes = Vec::new();
    let mut fill = |reader: &mut dyn Read| reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let size = if path == STANDARD_INPUT {
        fill(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| fill(&mut file))
    };
    if size.map_err(|error| unreadable(path, error))? as u64 > MAX_FILE_BYTES {
        return Err(unreadable(
            path,
            format!(
                "larger than the limit of {} MiB; split it",
                MAX_FILE_BYTES >> 20
            ),
        ));
    }
    let text = crate::text::decode(&bytes).filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| {
        unreadable(
            path,
            "not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8",
        )
    })?;
    // To YAML, all three line endings are one.
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    };
    Ok(Source {
        name: name(path),
        text,
    })
}
