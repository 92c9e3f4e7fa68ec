//! Splits text into documents and parses each, within limits that grow with its size.

use super::{Unreadable, lines::Lines};
use crate::text::shorten;
use serde_json::{Value, value::RawValue};
use serde_saphyr::{DuplicateKeyPolicy, Options};
use std::sync::OnceLock;

const MAX_DEPTH: usize = 64;
/// Aliases may expand a document to this many times its size.
const MAX_EXPANSION: usize = 20;

pub struct Document<'a> {
    text: &'a str,
    lines_before: usize,
    /// Worked out only for documents that have a finding.
    lines: OnceLock<Option<Lines>>,
}

/// Splits as kubectl does: at each `---` line, or between JSON values.
pub fn split(text: &str) -> Vec<Document<'_>> {
    let (mut start, mut lines_before) = (0, 0);
    let ends = json_ends(text).unwrap_or_else(|| separators(text));
    let document = |end: usize| {
        let document =
            Document { text: text.get(start..end)?, lines_before, lines: OnceLock::new() };
        (start, lines_before) = (end, lines_before + document.text.matches('\n').count());
        let is_preamble = |line: &str| {
            line.starts_with('%') || line.trim().is_empty() || line.trim_start().starts_with('#')
        };
        (!document.text.lines().all(is_preamble)).then_some(document)
    };
    ends.into_iter().chain([text.len()]).filter_map(document).collect()
}

fn json_ends(text: &str) -> Option<Vec<usize>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let ends = std::iter::from_fn(|| Some(values.next()?.ok().map(|_| values.byte_offset())));
    text.trim_start().starts_with(['{', '[']).then(|| ends.collect())?
}

fn separators(text: &str) -> Vec<usize> {
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1);
    starts.filter(|at| text.as_bytes().get(at + 3).is_none_or(u8::is_ascii_whitespace)).collect()
}

impl Document<'_> {
    pub fn parse(&self, file: &str) -> Result<Value, Unreadable> {
        // JSON is YAML too, but its own parser is several times faster.
        if let Ok(value) = serde_json::from_str(self.text) {
            return Ok(value);
        }
        serde_saphyr::from_str_with_options(self.text, self.options()).map_err(|error| {
            let line = error.location().and_then(|at| usize::try_from(at.line()).ok()).unwrap_or(1);
            Unreadable {
                file: file.to_owned(),
                line: Some(self.lines_before + line),
                message: self.explain(&error, line),
            }
        })
    }

    pub fn line_of(&self, field: &str) -> usize {
        let lines = self
            .lines
            .get_or_init(|| serde_saphyr::from_str_with_options(self.text, self.options()).ok());
        self.lines_before + lines.as_ref().map_or(1, |lines| lines.find(field))
    }

    /// Scalars resolve as in kubectl's YAML 1.1: `yes` is true and `0644` is octal.
    fn options(&self) -> Options {
        let expanded = (self.text.len() + 1000) * MAX_EXPANSION;
        let mut options = serde_saphyr::options! {
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            legacy_octal_numbers: true,
            with_snippet: false,
            emit_comments: false,
        };
        options.alias_limits.max_total_replayed_events = expanded / 8;
        if let Some(budget) = &mut options.budget {
            (budget.max_depth, budget.enforce_alias_anchor_ratio) = (MAX_DEPTH, false);
            (budget.max_events, budget.max_nodes, budget.max_total_scalar_bytes) =
                (expanded, expanded, expanded);
            (budget.max_aliases, budget.max_anchors, budget.max_merge_keys) =
                (expanded, expanded, expanded);
        }
        options
    }

    fn explain(&self, error: &serde_saphyr::Error, line: usize) -> String {
        let source = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let value = source
            .split_once(": ")
            .map_or(source.trim_start_matches([' ', '-']), |(_, value)| value);
        let value = value.split(" #").next().unwrap_or_default().trim();
        let cause = shorten(&error.to_string(), 200).replace(char::is_control, " ");
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        if value.starts_with('@') || value.starts_with('*') && value.contains(' ') {
            format!(
                "YAML gives a leading * or @ a special meaning, so quote the schedule: {}",
                crate::text::quote(value)
            )
        } else if ["budget", "limit"].iter().any(|word| cause.contains(word)) {
            format!(
                "past a limit: a document may nest {MAX_DEPTH} levels, and aliases may expand it {MAX_EXPANSION} times ({cause})"
            )
        } else {
            format!("not valid YAML: {cause}")
        }
    }
}
