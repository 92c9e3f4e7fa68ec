//! Reads a file as text.

use super::Unreadable;
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_FILE_BYTES: u64 = 128 << 20;
pub const STANDARD_INPUT: &str = "-";

/// A file's name as messages show it, and its text with Unix line endings.
pub struct TextFile {
    pub name: String,
    pub text: String,
}

pub fn unreadable(path: &Path, message: impl ToString) -> Unreadable {
    Unreadable {
        file: name(path),
        line: None,
        message: message.to_string(),
    }
}

/// A name may hold anything, even what a terminal would take for a command.
pub fn name(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return "<stdin>".into();
    }
    let mut name = String::new();
    for character in path.to_string_lossy().chars() {
        if character.is_control() {
            name.extend(character.escape_debug());
        } else {
            name.push(character);
        }
    }
    name
}

/// Reads one byte more than the limit, which is enough to tell that a file is past it.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Unreadable> {
    read_within_limit(path).map_err(|error| unreadable(path, error))
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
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
    decode(path, &read_bytes(path)?)
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<TextFile, Unreadable> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!(
            "larger than the limit of {} MiB; split it",
            MAX_FILE_BYTES >> 20
        );
        return Err(unreadable(path, message));
    }
    let text = match crate::text::decode(bytes) {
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
