//! The command line of an operator that is built on the library.

use super::output::{exit_code, print};
use crate::operator::{Flags, Operator};
use clap::{CommandFactory, FromArgMatches, Parser};
use std::process::ExitCode;

/// A pod sees every core of its node, and each thread costs memory.
const MOST_THREADS: usize = 4;

#[derive(Parser)]
#[command(about = "A Kubernetes operator", long_about = None, args_conflicts_with_subcommands = true)]
struct OperatorCommandLine {
    #[command(subcommand)]
    command: Option<OperatorCommand>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum OperatorCommand {
    /// Print the CRDs
    Crd,
}

impl Operator {
    /// Reads the command line and runs until SIGTERM or SIGINT.
    pub fn main(self) -> ExitCode {
        let matches = OperatorCommandLine::command().name(self.name).get_matches();
        let command_line =
            OperatorCommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        exit_code(match command_line.command {
            Some(OperatorCommand::Crd) => self.print_crds(),
            None => self.run_blocking(command_line.flags),
        })
    }

    /// Runs on a runtime of its own until SIGTERM or SIGINT.
    pub(super) fn run_blocking(self, flags: Flags) -> anyhow::Result<ExitCode> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores.min(MOST_THREADS))
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(self.run_with_hint(flags, print_hint));
        // Dropping the runtime would wait for blocking calls, such as a DNS lookup that hangs.
        runtime.shutdown_background();
        outcome?;
        Ok(ExitCode::SUCCESS)
    }

    fn print_crds(&self) -> anyhow::Result<ExitCode> {
        print(&self.crd_yaml()?)
    }
}

fn print_hint(hint: &str) -> anyhow::Result<()> {
    print(hint)?;
    Ok(())
}
