//! `cronwarden check`.

use super::output::{Output, print, print_json};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults},
    manifest::{self, Manifest, Unreadable},
    text::{counted, plain},
};
use jiff::Timestamp;
use serde::Serialize;
use std::{fmt, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Check {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,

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
enum Severity {
    Error,
    Warning,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    line: Option<usize>,
    severity: Severity,
    name: Option<String>,
    field: Option<String>,
    message: String,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (now, mut report) = (Timestamp::now(), Report::default());
        for result in manifest::read(&self.paths, |manifest| {
            findings(manifest, &self.defaults, now)
        }) {
            match result {
                Ok(Some(findings)) => {
                    report.checked += 1;
                    report.findings.extend(findings);
                }
                Ok(None) => report.skipped += 1,
                Err(Unreadable {
                    file,
                    line,
                    message,
                }) => {
                    report.findings.push(Finding {
                        file,
                        line,
                        severity: Severity::Error,
                        name: None,
                        field: None,
                        message,
                    });
                }
            }
        }
        report.errors = report
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count();
        report.warnings = report.findings.len() - report.errors;
        match self.output {
            Output::Json => print_json(&report)?,
            Output::Text => print(&report.to_string())?,
        };
        Ok(if report.errors == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

/// `None` if it is not a CronJob.
fn findings(
    mut manifest: Manifest<'_>,
    defaults: &Defaults,
    now: Timestamp,
) -> Option<Vec<Finding>> {
    let flavour = Flavour::of(&manifest.object)?;
    let name = manifest.object["metadata"]["name"].as_str().map(plain);
    let verdict = flavour.judge(manifest.object.take(), defaults, now);
    let errors = verdict
        .errors
        .into_iter()
        .map(|error| (Severity::Error, error.message(), error.field));
    let warnings = verdict
        .warnings
        .into_iter()
        .map(|warning| (Severity::Warning, warning.message, warning.field));
    let finding = |(severity, message, field): (_, _, String)| Finding {
        file: manifest.file.to_owned(),
        line: Some(manifest.line_of(&field)),
        severity,
        name: name.clone(),
        field: Some(field),
        message,
    };
    let mut findings: Vec<_> = errors.chain(warnings).map(finding).collect();
    findings.sort_by_key(|finding| finding.line);
    Some(findings)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding {
            file,
            line,
            severity,
            name,
            field,
            message,
        } in &self.findings
        {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let subject: String = name
                .iter()
                .chain(field)
                .map(|part| format!("{part}: "))
                .collect();
            writeln!(f, "{file}{line}: {severity}: {subject}{message}")?;
        }
        let [checked, errors, warnings, skipped] = [
            (self.checked, "CronJob"),
            (self.errors, "error"),
            (self.warnings, "warning"),
            (self.skipped, "other object"),
        ]
        .map(|(count, noun)| counted(count, noun));
        writeln!(
            f,
            "Checked {checked}: {errors}, {warnings}. Passed over {skipped}."
        )
    }
}
