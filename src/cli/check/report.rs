//! What `check` prints.

use crate::{
    cronjob::admit::offline::Flavour,
    manifest::{FieldLines, Manifest, Unreadable},
    text::{counted, plain},
    validation::Verdict,
};
use serde::Serialize;
use serde_json::Value;
use std::fmt;

#[derive(Default, Serialize)]
pub struct Report {
    checked: usize,
    pub skipped: usize,
    errors: usize,
    warnings: usize,
    findings: Vec<Finding>,
    /// What could not be checked against the cluster.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum FindingSeverity {
    Error,
    Warning,
}

#[derive(Serialize)]
pub struct Finding {
    /// For an object in the cluster, `NAMESPACE/cwj` or `NAMESPACE/cj`.
    file: String,
    line: Option<usize>,
    severity: FindingSeverity,
    name: Option<String>,
    field: Option<String>,
    message: String,
}

/// Where a CronJob came from.
pub struct Origin {
    file: String,
    lines: Option<FieldLines>,
    name: Option<String>,
}

impl Origin {
    pub fn in_file(manifest: &Manifest<'_>, name: Option<String>) -> Self {
        Self {
            file: manifest.file.to_owned(),
            lines: Some(manifest.lines()),
            name,
        }
    }

    pub fn in_cluster(flavour: Flavour, namespace: &str, name: Option<String>) -> Self {
        Self {
            file: format!("{}/{}", plain(namespace), flavour.short_name()),
            lines: None,
            name,
        }
    }

    /// The faults and warnings of `verdict`, by line.
    pub fn locate(&self, verdict: Verdict) -> Vec<Finding> {
        let mut findings = Vec::new();
        for error in verdict.errors {
            findings.push(self.finding(FindingSeverity::Error, &error.field, error.message()));
        }
        for warning in verdict.warnings {
            findings.push(self.finding(FindingSeverity::Warning, &warning.field, warning.message));
        }
        findings.sort_by_key(|finding| finding.line);
        findings
    }

    fn finding(&self, severity: FindingSeverity, field: &str, message: String) -> Finding {
        Finding {
            file: self.file.clone(),
            line: self.lines.as_ref().map(|lines| lines.of(field)),
            severity,
            name: self.name.clone(),
            field: Some(field.to_owned()),
            message,
        }
    }
}

pub fn name_of(object: &Value) -> Option<String> {
    object["metadata"]["name"].as_str().map(plain)
}

impl From<Unreadable> for Finding {
    fn from(unreadable: Unreadable) -> Self {
        Self {
            file: unreadable.file,
            line: unreadable.line,
            severity: FindingSeverity::Error,
            name: None,
            field: None,
            message: unreadable.message,
        }
    }
}

impl Report {
    pub fn add_cronjob(&mut self, findings: Vec<Finding>) {
        self.checked += 1;
        for finding in findings {
            self.add(finding);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn add(&mut self, finding: Finding) {
        match finding.severity {
            FindingSeverity::Error => self.errors += 1,
            FindingSeverity::Warning => self.warnings += 1,
        }
        self.findings.push(finding);
    }
}

/// `FILE:LINE: SEVERITY: NAME: FIELD: MESSAGE`, less the parts that are unknown.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}: ", self.severity)?;
        if let Some(name) = &self.name {
            write!(f, "{name}: ")?;
        }
        if let Some(field) = &self.field {
            write!(f, "{field}: ")?;
        }
        write!(f, "{}", self.message)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(f, "{finding}")?;
        }
        for note in &self.notes {
            writeln!(f, "note: {note}")?;
        }
        writeln!(
            f,
            "Checked {}: {}, {}. Passed over {}.",
            counted(self.checked, "CronJob"),
            counted(self.errors, "error"),
            counted(self.warnings, "warning"),
            counted(self.skipped, "other object"),
        )
    }
}
