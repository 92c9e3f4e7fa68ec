//! `cronwarden check`.

mod cluster;
mod files;
mod gaps;
mod report;
mod sarif;

use super::{
    input::ExcludeFlags,
    output::{print, print_json},
    session::{KubectlFlags, block_on},
};
use crate::cronjob::api::Defaults;
use report::{Finding, Report};
use std::{path::PathBuf, process::ExitCode};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Sarif,
}

#[derive(clap::Args)]
#[command(mut_group("KubectlFlags", |flags| flags.requires("cluster")))]
pub struct CheckArgs {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required_unless_present = "cluster", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Add the dry runs and look-ups, with your rights; with no PATH, check the cluster's CronJobs
    #[arg(long)]
    cluster: bool,

    /// Check the CronJobs of every namespace
    #[arg(short = 'A', long, requires = "cluster", conflicts_with_all = ["namespace", "paths"])]
    all_namespaces: bool,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: ReportFormat,

    /// Fail on warnings too, and on input with nothing to check
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    exclude: ExcludeFlags,

    #[command(flatten)]
    kubectl: KubectlFlags,

    #[command(flatten)]
    defaults: Defaults,
}

impl CheckArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut report = if self.cluster {
            block_on(cluster::check(&self))?
        } else {
            self.check_offline()?
        };
        if self.strict && report.is_empty() {
            report.add(Finding::no_objects(
                self.paths.first().map(PathBuf::as_path),
            ));
        }
        report.findings.sort_by_key(|finding| finding.position);
        match self.output {
            ReportFormat::Json => print_json(&report)?,
            ReportFormat::Sarif => print_json(&sarif::log(&report))?,
            ReportFormat::Text => print(&report.to_string())?,
        };
        if report.errors > 0 || (self.strict && report.warnings > 0) {
            Ok(ExitCode::FAILURE)
        } else {
            Ok(ExitCode::SUCCESS)
        }
    }

    fn check_offline(&self) -> anyhow::Result<Report> {
        let mut report = Report::default();
        let (all, _) = files::judge(self, &mut report, |_, _, _| (), |_| None::<()>)?;
        for judged in all {
            report.add_object(judged.kind, judged.origin.locate(judged.verdict));
        }
        Ok(report)
    }
}
