//! Splits text into documents, parses each, and explains the usual mistakes.

use super::{
    Unreadable, scalar,
    tree::{self, Cause, Fault, Lines},
};
use crate::text::quote;
use serde_json::{Value, value::RawValue};
use std::sync::OnceLock;

pub struct Document<'a> {
    text: &'a str,
    lines_before: usize,
    /// Worked out only for documents that have a finding.
    lines: OnceLock<Lines>,
}

/// Splits as kubectl does: at each `---` line, or between JSON values.
pub fn split(text: &str) -> Vec<Document<'_>> {
    let (mut start, mut lines_before) = (0, 0);
    let ends = json_ends(text).unwrap_or_else(|| separators(text));
    let document = |end: usize| {
        let document = Document {
            text: text.get(start..end)?,
            lines_before,
            lines: OnceLock::new(),
        };
        (start, lines_before) = (end, lines_before + document.text.matches('\n').count());
        let is_preamble = |line: &str| {
            line.starts_with('%') || line.trim().is_empty() || line.trim_start().starts_with('#')
        };
        (!document.text.lines().all(is_preamble)).then_some(document)
    };
    ends.into_iter()
        .chain([text.len()])
        .filter_map(document)
        .collect()
}

fn json_ends(text: &str) -> Option<Vec<usize>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let ends = std::iter::from_fn(|| Some(values.next()?.ok().map(|_| values.byte_offset())));
    text.trim_start()
        .starts_with(['{', '['])
        .then(|| ends.collect())?
}

fn separators(text: &str) -> Vec<usize> {
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1);
    starts
        .filter(|at| {
            text.as_bytes()
                .get(at + 3)
                .is_none_or(u8::is_ascii_whitespace)
        })
        .collect()
}

impl Document<'_> {
    pub fn parse(&self, file: &str) -> Result<Value, Unreadable> {
        // JSON is YAML too, but its own parser is several times faster.
        let json = serde_json::from_str(self.text).map(whole_numbers);
        let unreadable = |line, message| Unreadable {
            file: file.to_owned(),
            line: Some(self.lines_before + line),
            message,
        };
        match json.or_else(|_| tree::build(self.text, false).map(|node| node.value)) {
            Ok(value @ (Value::Object(_) | Value::Array(_) | Value::Null)) => Ok(value),
            Ok(_) => Err(unreadable(
                1,
                "not a Kubernetes object: expected fields such as apiVersion and kind".into(),
            )),
            Err(fault) => Err(unreadable(fault.line, self.explain(&fault))),
        }
    }

    pub fn line_of(&self, field: &str) -> usize {
        let lines = self
            .lines
            .get_or_init(|| tree::build(self.text, true).unwrap_or_default().lines);
        self.lines_before + lines.find(field)
    }

    fn explain(&self, Fault { line, cause }: &Fault) -> String {
        let source = self
            .text
            .lines()
            .nth(line.saturating_sub(1))
            .unwrap_or_default();
        let value = source
            .split_once(": ")
            .map_or(source.trim_start_matches([' ', '-']), |(_, value)| value);
        let value = value.split(" #").next().unwrap_or_default().trim();
        match cause {
            Cause::Syntax(_)
                if value.starts_with('@') || value.starts_with('*') && value.contains(' ') =>
            {
                format!(
                    "YAML gives a leading * or @ a special meaning, so quote the schedule: {}",
                    quote(value)
                )
            }
            Cause::Syntax(_) if self.text.contains("{{") => {
                format!("{cause}; if this is a Helm template, check the output of `helm template`")
            }
            Cause::Syntax(_) if self.text.contains('\u{a0}') => format!(
                "{cause}; it has a no-break space (U+00A0), which YAML does not take for a space"
            ),
            _ => cause.to_string(),
        }
    }
}

fn whole_numbers(mut json: Value) -> Value {
    match &mut json {
        Value::Number(number) if number.is_f64() => {
            return number.as_f64().map_or(json, scalar::from_float);
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| *item = whole_numbers(item.take())),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| *field = whole_numbers(field.take())),
        _ => {}
    }
    json
}
