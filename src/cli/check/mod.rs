//! `cronwarden check`.

mod cluster;
mod gaps;
mod report;

use super::{
    output::{OutputFormat, print, print_json},
    session::{KubectlFlags, block_on},
};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults},
    manifest::{self, Manifest},
};
use jiff::Timestamp;
use report::{Finding, Origin, Report, name_of};
use std::{path::PathBuf, process::ExitCode};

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
    output: OutputFormat,

    #[command(flatten)]
    kubectl: KubectlFlags,

    #[command(flatten)]
    defaults: Defaults,
}

impl CheckArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let report = if self.cluster {
            block_on(cluster::check(&self))?
        } else {
            self.check_offline()
        };
        match self.output {
            OutputFormat::Json => print_json(&report)?,
            OutputFormat::Text => print(&report.to_string())?,
        };
        if report.has_errors() {
            Ok(ExitCode::FAILURE)
        } else {
            Ok(ExitCode::SUCCESS)
        }
    }

    fn check_offline(&self) -> Report {
        let now = Timestamp::now();
        let results = manifest::read(&self.paths, |manifest| {
            findings(manifest, &self.defaults, now)
        });
        let mut report = Report::default();
        for result in results {
            match result {
                Ok(Some(findings)) => report.add_cronjob(findings),
                Ok(None) => report.skipped += 1,
                Err(unreadable) => report.add(unreadable.into()),
            }
        }
        report
    }
}

/// What the local rules say of a manifest, by line. `None` if it is not a CronJob.
fn findings(
    mut manifest: Manifest<'_>,
    defaults: &Defaults,
    now: Timestamp,
) -> Option<Vec<Finding>> {
    let flavour = Flavour::of(&manifest.object)?;
    let name = name_of(&manifest.object);
    let verdict = flavour.judge(manifest.object.take(), defaults, now);
    // Finding the lines takes a second parse, which most documents are spared.
    if verdict.is_silent() {
        return Some(Vec::new());
    }
    Some(Origin::in_file(&manifest, name).locate(verdict))
}
