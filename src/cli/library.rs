//! The command line of an operator that is built on the library.

use super::output::{exit_code, print};
use crate::operator::{Flags, Operator};
use clap::{CommandFactory, FromArgMatches, Parser};
use std::process::ExitCode;

#[derive(Parser)]
#[command(about = "A Kubernetes operator", long_about = None, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the CRDs
    Crd,
}

impl Operator {
    /// Reads the command line and runs until SIGTERM or SIGINT.
    pub fn main(self) -> ExitCode {
        let matches = CommandLine::command().name(self.name).get_matches();
        let command_line =
            CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        exit_code(match command_line.command {
            Some(Command::Crd) => self.print_crds(),
            None => self.run(command_line.flags),
        })
    }

    fn print_crds(&self) -> anyhow::Result<ExitCode> {
        let documents = self
            .crds
            .iter()
            .map(|yaml| yaml())
            .collect::<anyhow::Result<Vec<_>>>()?;
        print(&documents.join("---\n"))
    }
}
