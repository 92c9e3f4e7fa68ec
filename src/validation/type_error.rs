//! Names the field at which JSON has the wrong type.

use super::FieldError;
use crate::text::{plain, quote};
use serde::Deserialize;

/// Reads `json` again, slowly, to name the field at which it is not a `T`.
pub fn explain_type_error<'a, T: Deserialize<'a>>(
    json: &'a str,
    prefix: &str,
) -> Option<FieldError> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let error = serde_path_to_error::deserialize::<_, T>(&mut reader).err()?;
    let path = error.path().to_string();
    let field = [prefix, path.trim_matches('.')].join(".");
    let field = field
        .trim_matches('.')
        .split('.')
        .map(plain)
        .collect::<Vec<_>>()
        .join(".");
    let message = error.inner().to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    Some(
        match (
            message.rsplit_once(", expected "),
            message.strip_prefix("missing field "),
        ) {
            (Some((_, expected)), _) => FieldError::wrong_type(field, in_plain_words(expected)),
            (None, Some(name)) => FieldError::required(field, format!("must have {name}")),
            (None, None) => {
                FieldError::worded(field, "", &format!("Invalid value: {}", quote(message)))
            }
        },
    )
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "i32" => "a 32-bit integer",
        "i64" => "an integer",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}
