//! The command line: the parser here, one file for each subcommand, and what they share.

mod arguments;
mod backfill;
mod board;
mod chart;
mod check;
mod crd;
mod day;
mod explain;
mod hold;
mod import;
mod input;
mod library;
mod logs;
mod output;
mod reference;
mod session;
mod status;
mod stored;
mod timeline;
mod trigger;

use crate::{
    app::{self, OptionalKind},
    cronjob::api::Defaults,
    operator::Flags,
    schedule::ZoneDatabase,
};
use clap::{
    ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, builder::BoolishValueParser,
};
use output::{exit_code, print};
use std::{path::Path, process::ExitCode};

const PLUGIN: &str = "kubectl-cronwarden";

/// Admission webhooks, certificates and a controller for CronJobs, in one process
#[derive(Parser)]
#[command(name = "cronwarden", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<CliCommand>,

    /// Also serve and reconcile these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    enable_kinds: Vec<OptionalKind>,

    /// Export gauges for each CronJob, which the alerts that name one need
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    cronjob_metrics: bool,

    #[command(flatten)]
    flags: Flags,

    #[command(flatten)]
    defaults: Defaults,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Print a CRD, or write its schema for other tools
    Crd(crd::CrdArgs),
    /// Put a schedule, or a whole CronJob, into words, with its warnings and next runs
    Explain(explain::ExplainArgs),
    /// Give admission's verdict on manifests, with no cluster or against one
    Check(check::CheckArgs),
    /// Show the health of CronJobs, ours and built-in ones, worst first
    Status(status::StatusArgs),
    /// Print the logs of a run of a CronJob, ours or a built-in one
    Logs(logs::LogsArgs),
    /// Ask for one run of a CronJob now
    Trigger(trigger::TriggerArgs),
    /// Hold the scheduled runs of a namespace, or of one CronJob, for a time
    Hold(hold::HoldArgs),
    /// End a hold early
    Release(hold::ReleaseArgs),
    /// Run past slots of a CronJob
    Backfill(backfill::BackfillArgs),
    /// Turn batch/v1 CronJobs into Cronwarden's, on standard output
    Import(import::ImportArgs),
    /// Draw the next 24 hours of CronJobs, ours and built-in ones
    Timeline(timeline::TimelineArgs),
    /// Print a shell completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the flag reference as Markdown
    #[command(hide = true)]
    Reference,
}

/// Whether kubectl runs us as its plugin, which it finds by the name of the file.
fn is_plugin() -> bool {
    let Some(program) = std::env::args_os().next() else {
        return false;
    };
    Path::new(&program)
        .file_stem()
        .is_some_and(|name| name == PLUGIN)
}

/// The command as the user typed it.
fn program() -> &'static str {
    if is_plugin() {
        "kubectl cronwarden"
    } else {
        "cronwarden"
    }
}

/// Runs the `cronwarden` command.
pub fn main() -> ExitCode {
    match ZoneDatabase::choose() {
        Ok(None) => {}
        Ok(Some(warning)) => eprintln!("warning: {warning}"),
        Err(error) => return exit_code(Err(error.into())),
    }
    let zones = ZoneDatabase::in_use();
    let version = format!(
        "{} (time zones {}, {})",
        env!("CARGO_PKG_VERSION"),
        zones.version,
        zones.source()
    );
    // A bare `kubectl cronwarden` must not start a controller against the user's cluster.
    let parser = CommandLine::command()
        .bin_name(program())
        .version(&*version.leak())
        .subcommand_required(is_plugin())
        .arg_required_else_help(is_plugin());
    let command_line =
        CommandLine::from_arg_matches(&parser.get_matches()).unwrap_or_else(|error| error.exit());
    let result = match command_line.command {
        None => app::operator(
            command_line.defaults,
            command_line.enable_kinds,
            command_line.cronjob_metrics,
        )
        .run_blocking(command_line.flags),
        Some(command) => command.run(),
    };
    exit_code(result)
}

impl CliCommand {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Crd(crd) => crd.run(),
            Self::Explain(explain) => explain.run(),
            Self::Check(check) => check.run(),
            Self::Status(status) => session::block_on(status.run()),
            Self::Logs(logs) => session::block_on(logs.run()),
            Self::Trigger(trigger) => session::block_on(trigger.run()),
            Self::Hold(hold) => session::block_on(hold.run()),
            Self::Release(release) => session::block_on(release.run()),
            Self::Backfill(backfill) => session::block_on(backfill.run()),
            Self::Import(import) => import.run(),
            Self::Timeline(timeline) => timeline.run(),
            Self::Completions { shell } => print_completions(shell),
            Self::Reference => print(&reference::markdown(CommandLine::command())),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // The generator panics if its writer fails, as a closed pipe does, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut CommandLine::command(),
        "cronwarden",
        &mut script,
    );
    print(&String::from_utf8(script)?)
}
