//! A report as SARIF 2.1.0, which code hosts show beside the lines of a change.

use super::report::{Finding, Report};
use crate::validation::Rule;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(report: &Report) -> Value {
    let rules: Vec<Value> = Rule::iter()
        .map(|rule| json!({"id": rule, "shortDescription": {"text": rule.description()}}))
        .collect();
    let notes = report.notes.iter().cloned().chain([report.summary()]);
    let notes: Vec<Value> = notes
        .map(|note| json!({"level": "note", "message": message(&note)}))
        .collect();
    let results: Vec<Value> = report.findings.iter().map(result).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "cronwarden", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notes}],
            "results": results,
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let path = finding.file.strip_prefix("./").unwrap_or(&finding.file);
    let mut uri = utf8_percent_encode(path, ESCAPED_IN_PATH).to_string();
    if path.starts_with('/') {
        uri.insert_str(0, "file://");
    }
    let mut location = json!({"artifactLocation": {"uri": uri}});
    if let Some(line) = finding.line {
        location["region"] = json!({"startLine": line.max(1)});
    }
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&finding.text()),
        "locations": [{"physicalLocation": location}],
    })
}

/// SARIF reads `[text](target)` as a link, and a user's value must not become one.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}
