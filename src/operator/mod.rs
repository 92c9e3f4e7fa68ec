//! One process of webhooks, certificates and controllers, for any set of kinds.

mod certificates;
pub(crate) mod flags;
mod run;
mod supervision;

pub(crate) use flags::Flags;
pub(crate) use supervision::StopSignal;

use crate::{
    admission::{Mutate, Validate, routes::Route},
    controller::{
        Term,
        owned::{self, Reconcile},
    },
    crd,
};
use clap::{CommandFactory, FromArgMatches, Parser};
use futures::future::BoxFuture;
use kube::CustomResourceExt;
use std::{process::ExitCode, sync::Arc};

type Controller = Box<dyn Fn(Term) -> BoxFuture<'static, ()> + Send + Sync>;

/// A set of kinds, with their webhooks and controllers.
///
/// [`Operator::main`] gives it the flags, certificates, probes, metrics and leader election of
/// `cronwarden` itself.
pub struct Operator {
    name: &'static str,
    crds: Vec<fn() -> anyhow::Result<String>>,
    routes: Vec<Route>,
    controllers: Vec<Controller>,
    /// A webhook path, and a review that curl can send to it.
    sample: Option<(String, String)>,
}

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
    /// `name` goes on its Lease, its Events and the fields that it writes.
    pub fn new(name: &'static str) -> Self {
        Self { name, crds: Vec::new(), routes: Vec::new(), controllers: Vec::new(), sample: None }
    }

    /// Has the `crd` subcommand print the CRD of `K`.
    pub fn crd<K: CustomResourceExt>(mut self) -> Self {
        self.crds.push(crd::crd_yaml::<K>);
        self
    }

    /// Serves a defaulting webhook.
    pub fn mutate(mut self, webhook: impl Mutate) -> Self {
        self.routes.push(Route::mutating(webhook));
        self
    }

    /// Serves a validating webhook.
    pub fn validate(mut self, webhook: impl Validate) -> Self {
        self.routes.push(Route::validating(webhook));
        self
    }

    /// Runs a controller while this replica leads.
    pub fn reconcile(self, kind: impl Reconcile) -> Self {
        let kind = Arc::new(kind);
        self.controller(move |term| {
            let kind = kind.clone();
            async move { owned::run(&*kind, term).await }
        })
    }

    pub(crate) fn controller<F>(mut self, run: impl Fn(Term) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.controllers.push(Box::new(move |term| Box::pin(run(term))));
        self
    }

    /// Under `--standalone`, prints a curl line that sends `data` to the webhook added last.
    pub(crate) fn sample(mut self, data: String) -> Self {
        self.sample = self.routes.last().map(|route| (route.path().to_owned(), data));
        self
    }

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
        let documents = self.crds.iter().map(|yaml| yaml()).collect::<anyhow::Result<Vec<_>>>()?;
        print(&documents.join("---\n"))
    }
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<ExitCode> {
    match std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Reports an error in one line.
pub(crate) fn exit_code(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
