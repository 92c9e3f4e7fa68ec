//! `cronwarden status`. [`super::board`] draws it.

use super::{
    arguments::{self, AnyCronJob},
    board,
    output::{OutputFormat, print, print_json, terminal_width},
    session::KubectlFlags,
};
use crate::{
    client::Cluster,
    cronjob::report::{Scope, Survey},
    text::{one_line, quote},
};
use anyhow::{Context, bail};
use jiff::Timestamp;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct StatusArgs {
    /// Only the CronJob of this name, with its recent runs
    #[arg(value_parser = arguments::any_cronjob)]
    name: Option<AnyCronJob>,

    /// Look in every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl StatusArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect().await?;
        let mut scope = Scope {
            namespace: Some(&session.namespace),
            name: self.name.as_ref().map(|it| it.name.as_str()),
            flavour: self.name.as_ref().and_then(|it| it.flavour),
        };
        if self.all_namespaces {
            scope.namespace = None;
        }
        let survey = survey(&session.cluster, scope).await?;
        let reports = &survey.reports;
        let now = Timestamp::now();
        match self.output {
            OutputFormat::Json => {
                let unseen: Vec<String> = survey.unseen.iter().map(ToString::to_string).collect();
                print_json(&json!({"cronJobs": reports, "warnings": unseen}))?
            }
            OutputFormat::Text if reports.is_empty() => {
                print(&format!("No CronJobs in {}.\n", place(scope)))?
            }
            OutputFormat::Text if scope.name.is_some() => {
                print(&board::details(reports, now, terminal_width()))?
            }
            OutputFormat::Text => print(&board::overview(
                reports,
                self.all_namespaces,
                now,
                terminal_width(),
            ))?,
        };
        if reports.iter().any(|it| it.finding.standing.is_degraded()) {
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Warns of what could not be seen, and fails if a name matches nothing.
pub async fn survey(cluster: &Cluster, scope: Scope<'_>) -> anyhow::Result<Survey> {
    let survey = Survey::take(cluster, scope).await;
    let survey = survey.context("cannot list CronJobs")?;
    for unseen in &survey.unseen {
        eprintln!("warning: {}", one_line(&unseen.to_string(), usize::MAX));
    }
    if let Some(name) = scope.name
        && survey.reports.is_empty()
    {
        bail!("found no CronJob {} in {}", quote(name), place(scope));
    }
    Ok(survey)
}

fn place(scope: Scope<'_>) -> String {
    match scope.namespace {
        Some(namespace) => format!("namespace {namespace}"),
        None => "any namespace".to_owned(),
    }
}
