//! `cronwarden check`.

use super::output::{OutputFormat, print, print_json};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults},
    manifest::{self, Manifest, Unreadable},
    text::{counted, plain},
};
use jiff::Timestamp;
use serde::Serialize;
use std::{fmt, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,

    #[command(flatten)]
    defaults: Defaults,
}

#[derive(Default, Serialize)]
struct Report {
    checked: usize,
    skipped: usize,
    errors: usize,
    warnings: usize,
    findings: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum FindingSeverity {
    Error,
    Warning,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    line: Option<usize>,
    severity: FindingSeverity,
    name: Option<String>,
    field: Option<String>,
    message: String,
}

impl CheckArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let now = Timestamp::now();
        let results = manifest::read(&self.paths, |manifest| {
            findings(manifest, &self.defaults, now)
        });
        let mut report = Report::default();
        for result in results {
            match result {
                Ok(Some(findings)) => {
                    report.checked += 1;
                    for finding in findings {
                        report.add(finding);
                    }
                }
                Ok(None) => report.skipped += 1,
                Err(unreadable) => report.add(unreadable.into()),
            }
        }
        match self.output {
            OutputFormat::Json => print_json(&report)?,
            OutputFormat::Text => print(&report.to_string())?,
        };
        if report.errors == 0 {
            Ok(ExitCode::SUCCESS)
        } else {
            Ok(ExitCode::FAILURE)
        }
    }
}

/// What admission would say of a manifest, by line. `None` if it is not a CronJob.
fn findings(
    mut manifest: Manifest<'_>,
    defaults: &Defaults,
    now: Timestamp,
) -> Option<Vec<Finding>> {
    let flavour = Flavour::of(&manifest.object)?;
    let name = manifest.object["metadata"]["name"].as_str().map(plain);
    let verdict = flavour.judge(manifest.object.take(), defaults, now);
    let finding = |severity, field: &str, message| Finding {
        file: manifest.file.to_owned(),
        line: Some(manifest.line_of(field)),
        severity,
        name: name.clone(),
        field: Some(field.to_owned()),
        message,
    };
    let mut findings = Vec::new();
    for error in verdict.errors {
        findings.push(finding(
            FindingSeverity::Error,
            &error.field,
            error.message(),
        ));
    }
    for warning in verdict.warnings {
        findings.push(finding(
            FindingSeverity::Warning,
            &warning.field,
            warning.message,
        ));
    }
    findings.sort_by_key(|finding| finding.line);
    Some(findings)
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
    fn add(&mut self, finding: Finding) {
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
