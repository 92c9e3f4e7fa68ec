//! Writing results and errors.

use clap::ValueEnum;
use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<ExitCode> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> anyhow::Result<ExitCode> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// `None` if the output is not for a terminal.
pub fn terminal_width() -> Option<usize> {
    if let Ok(text) = std::env::var("COLUMNS")
        && let Ok(columns) = text.parse()
    {
        return Some(columns);
    }
    let (_rows, columns) = console::Term::stdout().size_checked()?;
    Some(columns.into())
}

/// Reports an error in one line.
pub fn exit_code(result: anyhow::Result<ExitCode>) -> ExitCode {
    match result {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
