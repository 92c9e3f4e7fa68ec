//! What `check` prints.

use super::files::Kind;
use crate::{
    cli::crd::KUSTOMIZE_ADVICE,
    cronjob::admit::offline::Flavour,
    manifest::{self, FieldLines, Manifest, MissingSchema, PassedOver, Unreadable, summarize},
    text::{counted, listed, plain},
    validation::{Rule, Verdict},
};
use serde::Serialize;
use serde_json::Value;
use std::{collections::BTreeMap, fmt, path::Path};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    checked: usize,
    #[serde(skip)]
    checked_by_kind: BTreeMap<&'static str, usize>,
    /// The objects of other kinds.
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    pub findings: Vec<Finding>,
    /// What could not be checked.
    pub notes: Vec<String>,
    pub passed_over: Vec<PassedOver>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FindingSeverity {
    Error,
    Warning,
}

#[derive(Serialize)]
pub struct Finding {
    /// The place of its object in the input.
    #[serde(skip)]
    pub position: usize,
    /// For an object in the cluster, `NAMESPACE/cwj` or `NAMESPACE/cj`.
    pub file: String,
    pub line: Option<usize>,
    pub severity: FindingSeverity,
    pub rule: Rule,
    pub name: Option<String>,
    pub field: Option<String>,
    pub message: String,
}

/// Where an object came from.
pub struct Origin {
    pub position: usize,
    file: String,
    /// `None` for an object in the cluster, and until they are needed.
    pub lines: Option<FieldLines>,
    /// The line that the object's document starts at.
    first_line: Option<usize>,
    pub name: Option<String>,
}

impl Origin {
    pub fn in_file(manifest: &Manifest<'_>) -> Self {
        Self {
            position: 0,
            file: manifest.file.to_owned(),
            lines: None,
            first_line: Some(manifest.first_line()),
            name: name_of(&manifest.object),
        }
    }

    pub fn in_cluster(flavour: Flavour, namespace: &str, name: Option<String>) -> Self {
        Self {
            position: 0,
            file: format!("{}/{}", plain(namespace), flavour.short_name()),
            lines: None,
            first_line: None,
            name,
        }
    }

    /// The faults and warnings of `verdict`, by line.
    pub fn locate(&self, verdict: Verdict) -> Vec<Finding> {
        let mut findings = Vec::new();
        for error in verdict.errors {
            findings.push(self.finding(
                FindingSeverity::Error,
                error.rule(),
                &error.field,
                error.message(),
            ));
        }
        for warning in verdict.warnings {
            let rule = warning.rule.unwrap_or(Rule::InvalidField);
            findings.push(self.finding(
                FindingSeverity::Warning,
                rule,
                &warning.field,
                warning.message,
            ));
        }
        findings.sort_by_key(|finding| finding.line);
        findings
    }

    fn finding(
        &self,
        severity: FindingSeverity,
        rule: Rule,
        field: &str,
        message: String,
    ) -> Finding {
        Finding {
            position: self.position,
            file: self.file.clone(),
            line: self
                .lines
                .as_ref()
                .map(|lines| lines.of(field))
                .or(self.first_line),
            severity,
            rule,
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
            position: usize::MAX,
            file: unreadable.file,
            line: unreadable.line,
            severity: FindingSeverity::Error,
            rule: Rule::UnreadableFile,
            name: None,
            field: None,
            message: unreadable.message,
        }
    }
}

impl From<MissingSchema> for Finding {
    fn from(missing: MissingSchema) -> Self {
        Self {
            position: usize::MAX,
            file: missing.file,
            line: missing.line,
            severity: FindingSeverity::Warning,
            rule: Rule::KustomizeSchema,
            name: None,
            field: Some(missing.field.to_owned()),
            message: if missing.needs_component {
                format!("{}; {KUSTOMIZE_ADVICE}", missing.effect)
            } else {
                missing.effect.to_owned()
            },
        }
    }
}

impl Finding {
    /// With no `path`, the input is the cluster.
    pub fn no_objects(path: Option<&Path>) -> Self {
        Self {
            position: usize::MAX,
            file: path.map_or("<cluster>".to_owned(), manifest::file_name),
            line: None,
            severity: FindingSeverity::Error,
            rule: Rule::NoObjects,
            name: None,
            field: None,
            message: "there is no CronJob, WebApp or Workload to check".to_owned(),
        }
    }

    /// `NAME: FIELD: MESSAGE`, less the parts that are unknown.
    pub fn text(&self) -> String {
        let parts = [
            self.name.as_deref(),
            self.field.as_deref(),
            Some(&self.message),
        ];
        let parts: Vec<&str> = parts.into_iter().flatten().collect();
        parts.join(": ")
    }
}

impl Report {
    pub fn add_object(&mut self, kind: Kind, findings: Vec<Finding>) {
        self.checked += 1;
        *self.checked_by_kind.entry(kind.name()).or_default() += 1;
        for finding in findings {
            self.add(finding);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.checked == 0 && self.findings.is_empty()
    }

    pub fn summary(&self) -> String {
        let cronjobs = self.checked_by_kind.get("CronJob").copied();
        let mut checked = vec![counted(cronjobs.unwrap_or(0), "CronJob")];
        for (kind, count) in self
            .checked_by_kind
            .iter()
            .filter(|(kind, _)| **kind != "CronJob")
        {
            checked.push(counted(*count, kind));
        }
        let mut passed_over = vec![counted(self.skipped, "other object")];
        passed_over.extend(summarize(&self.passed_over));
        format!(
            "Checked {}: {}, {}. Passed over {}.",
            listed(&checked),
            counted(self.errors, "error"),
            counted(self.warnings, "warning"),
            listed(&passed_over),
        )
    }

    pub fn add(&mut self, finding: Finding) {
        match finding.severity {
            FindingSeverity::Error => self.errors += 1,
            FindingSeverity::Warning => self.warnings += 1,
        }
        self.findings.push(finding);
    }
}

/// `FILE:LINE: SEVERITY: NAME: FIELD: MESSAGE [RULE]`, less the parts that are unknown.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}: {} [{}]", self.severity, self.text(), self.rule)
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
        writeln!(f, "{}", self.summary())
    }
}
