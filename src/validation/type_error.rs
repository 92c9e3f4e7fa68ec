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
    let field = field_path(prefix, &error.path().to_string());

    // serde gives its cause only as text, such as `invalid type: string "a", expected i32 at line 1
    // column 9`. The value may be a secret and the position means nothing to a user, so both go.
    let message = error.inner().to_string();
    let cause = match message.rsplit_once(" at line ") {
        Some((cause, _position)) => cause,
        None => &message,
    };
    if let Some((_found, expected)) = cause.rsplit_once(", expected ") {
        return Some(FieldError::wrong_type(field, in_plain_words(expected)));
    }
    if let Some(name) = cause.strip_prefix("missing field ") {
        return Some(FieldError::required(field, format!("must have {name}")));
    }
    let message = format!("Invalid value: {}", quote(cause));
    Some(FieldError::worded(field, "", &message))
}

/// `path` under `prefix`. A map's keys are the user's text, so each part is made safe to print.
fn field_path(prefix: &str, path: &str) -> String {
    let joined = format!("{prefix}.{}", path.trim_matches('.'));
    let parts: Vec<_> = joined.trim_matches('.').split('.').map(plain).collect();
    parts.join(".")
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "i32" => "a 32-bit integer",
        "i64" => "an integer",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}
