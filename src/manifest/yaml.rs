//! Splits text into documents, parses each, and explains the usual mistakes.

use super::{
    Unreadable, scalar,
    tree::{self, Cause, Fault, Lines},
};
use crate::text::quote;
use serde_json::{Value, value::RawValue};
use std::sync::{Arc, OnceLock};

pub struct Document<'a> {
    pub text: &'a str,
    lines_before: usize,
    /// Worked out only for documents that are asked for a line.
    lines: OnceLock<Arc<Lines>>,
}

/// The lines of one object's fields. It outlives the text that it was made from.
pub struct FieldLines {
    lines: Arc<Lines>,
    lines_before: usize,
    prefix: String,
}

impl FieldLines {
    /// The line of `field`, or of the nearest field around it that is present.
    pub fn of(&self, field: &str) -> usize {
        self.lines_before + self.lines.find(&format!("{}{field}", self.prefix))
    }
}

/// Splits as kubectl does: at each `---` line, or between JSON values.
pub fn split(text: &str) -> Vec<Document<'_>> {
    let mut ends = json_ends(text).unwrap_or_else(|| separators(text));
    ends.push(text.len());
    let mut documents = Vec::new();
    let mut start = 0;
    let mut lines_before = 0;
    for end in ends {
        let Some(part) = text.get(start..end) else {
            continue;
        };
        if !part.lines().all(is_preamble) {
            documents.push(Document {
                text: part,
                lines_before,
                lines: OnceLock::new(),
            });
        }
        start = end;
        lines_before += part.matches('\n').count();
    }
    documents
}

/// A directive, a blank line or a comment, none of which makes a document.
fn is_preamble(line: &str) -> bool {
    line.starts_with('%') || line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Where each value ends, if all of `text` is a series of JSON values.
fn json_ends(text: &str) -> Option<Vec<usize>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let mut ends = Vec::new();
    loop {
        match values.next() {
            Some(Ok(_)) => ends.push(values.byte_offset()),
            Some(Err(_)) => return None,
            None => return Some(ends),
        }
    }
}

/// Where each `---` line starts.
fn separators(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    for (newline, marker) in text.match_indices("\n---") {
        // A line such as `-----BEGIN` only starts like a separator.
        let following = text.as_bytes().get(newline + marker.len());
        if following.is_none_or(u8::is_ascii_whitespace) {
            starts.push(newline + 1);
        }
    }
    starts
}

impl Document<'_> {
    pub fn parse(&self, file: &str) -> Result<Value, Unreadable> {
        match self.value() {
            Ok(value @ (Value::Object(_) | Value::Array(_) | Value::Null)) => Ok(value),
            Ok(_) => {
                let message =
                    "not a Kubernetes object: expected fields such as apiVersion and kind";
                Err(self.unreadable(file, 1, message.into()))
            }
            Err(Fault {
                cause: Cause::Syntax(_),
                ..
            }) if self.is_meant_as_json(file)
                && let Err(error) = serde_json::from_str::<&RawValue>(self.text) =>
            {
                let message = error.to_string();
                let cause = message
                    .rsplit_once(" at line ")
                    .map_or(&*message, |(cause, _)| cause);
                Err(self.unreadable(file, error.line(), format!("not valid JSON: {cause}")))
            }
            Err(fault) => Err(self.unreadable(file, fault.line, self.explain(&fault))),
        }
    }

    fn is_meant_as_json(&self, file: &str) -> bool {
        let mut marks = self.text.chars().filter(|c| !c.is_whitespace());
        file.to_ascii_lowercase().ends_with(".json")
            || (marks.next() == Some('{') && marks.next() == Some('"'))
    }

    pub fn first_line(&self) -> usize {
        let lines = self.text.lines();
        let preamble = lines.take_while(|line| is_preamble(line) || line.trim_end() == "---");
        self.lines_before + preamble.count() + 1
    }

    /// The text of `line`, which counts from the start of the file.
    pub fn line(&self, line: usize) -> &str {
        let index = line.saturating_sub(self.lines_before + 1);
        self.text.lines().nth(index).unwrap_or_default()
    }

    fn value(&self) -> Result<Value, Fault> {
        // JSON is YAML too, but its own parser is several times faster.
        if let Ok(mut json) = serde_json::from_str(self.text) {
            make_whole_floats_integers(&mut json);
            return Ok(json);
        }
        Ok(tree::build(self.text, false)?.value)
    }

    /// `line` counts from the start of this document.
    fn unreadable(&self, file: &str, line: usize, message: String) -> Unreadable {
        Unreadable {
            file: file.to_owned(),
            line: Some(self.lines_before + line),
            message,
        }
    }

    /// `prefix` is the object's path within this document.
    pub fn lines_under(&self, prefix: &str) -> FieldLines {
        let lines = self
            .lines
            .get_or_init(|| Arc::new(tree::build(self.text, true).unwrap_or_default().lines));
        FieldLines {
            lines: Arc::clone(lines),
            lines_before: self.lines_before,
            prefix: prefix.to_owned(),
        }
    }

    /// The parser's message, or a better one for a mistake that people often make.
    fn explain(&self, Fault { line, cause }: &Fault) -> String {
        if !matches!(cause, Cause::Syntax(_)) {
            return cause.to_string();
        }
        let faulty_line = self.text.lines().nth(line.saturating_sub(1));
        let value = value_on(faulty_line.unwrap_or_default());
        // A real alias has no space in it, whereas a cron expression has several.
        if value.starts_with('@') || (value.starts_with('*') && value.contains(' ')) {
            format!(
                "YAML gives a leading * or @ a special meaning, so quote the schedule: {}",
                quote(value)
            )
        } else if self.text.contains("{{") {
            format!("{cause}; if this is a Helm template, check the output of `helm template`")
        } else if self.text.contains('\u{a0}') {
            format!(
                "{cause}; it has a no-break space (U+00A0), which YAML does not take for a space"
            )
        } else {
            cause.to_string()
        }
    }
}

/// What follows the key or the list's dash on `line`, without a comment.
fn value_on(line: &str) -> &str {
    let value = match line.split_once(": ") {
        Some((_key, value)) => value,
        None => line.trim_start_matches([' ', '-']),
    };
    match value.split_once(" #") {
        Some((value, _comment)) => value.trim(),
        None => value.trim(),
    }
}

fn make_whole_floats_integers(json: &mut Value) {
    match json {
        Value::Number(number) if number.is_f64() => {
            if let Some(float) = number.as_f64() {
                *json = scalar::from_float(float);
            }
        }
        Value::Array(items) => {
            for item in items {
                make_whole_floats_integers(item);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                make_whole_floats_integers(field);
            }
        }
        _ => {}
    }
}
