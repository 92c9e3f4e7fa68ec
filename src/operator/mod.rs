//! One process of webhooks, certificates and controllers, for any set of kinds.

mod certificates;
pub(crate) mod flags;
mod process;
mod run;
mod supervision;

pub use flags::Flags;
pub(crate) use supervision::StopSignal;

use crate::{
    admission::{Mutate, Validate, routes::Route},
    controller::{
        Term,
        owned::{self, Reconcile},
    },
    crd,
    telemetry::metrics::Exporter,
};
use futures::future::BoxFuture;
use kube::CustomResourceExt;
use std::{fmt, sync::Arc};

/// Starts a controller, which runs until its term as the leader ends.
type StartController = Box<dyn Fn(Term) -> BoxFuture<'static, ()> + Send + Sync>;

/// Why an [`Operator`] could not start, had to stop, or could not write its CRDs.
///
/// The message says what failed, and the chain of sources says why.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct OperatorError(anyhow::Error);

/// A review that curl can send to the webhook at `path`.
struct SampleReview {
    path: String,
    body: &'static str,
}

/// A set of kinds, with their webhooks and controllers.
///
/// [`Operator::main`] gives it the flags, certificates, probes, metrics and leader election of
/// `cronwarden` itself. [`Operator::run`] does the same in a program that has its own command line
/// and runtime.
pub struct Operator {
    pub(crate) name: &'static str,
    crds: Vec<fn() -> anyhow::Result<String>>,
    routes: Vec<Route>,
    controllers: Vec<StartController>,
    exporters: Vec<Exporter>,
    sample: Option<SampleReview>,
}

impl fmt::Debug for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let webhooks: Vec<_> = self.routes.iter().map(Route::path).collect();
        f.debug_struct("Operator")
            .field("name", &self.name)
            .field("crds", &self.crds.len())
            .field("webhooks", &webhooks)
            .field("controllers", &self.controllers.len())
            .finish_non_exhaustive()
    }
}

impl Operator {
    /// `name` goes on its Lease, its Events and the fields that it writes.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            crds: Vec::new(),
            routes: Vec::new(),
            controllers: Vec::new(),
            exporters: Vec::new(),
            sample: None,
        }
    }

    /// Adds the CRD of `K` to [`Operator::crd_yaml`], which the `crd` subcommand prints.
    pub fn crd<K: CustomResourceExt>(mut self) -> Self {
        self.crds.push(crd::crd_yaml::<K>);
        self
    }

    /// Every CRD that was added with [`Operator::crd`], as YAML documents.
    pub fn crd_yaml(&self) -> Result<String, OperatorError> {
        let mut documents = Vec::new();
        for to_yaml in &self.crds {
            documents.push(to_yaml().map_err(OperatorError)?);
        }
        Ok(documents.join("---\n"))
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

    /// Serves a validating webhook that only warns.
    pub(crate) fn advise(mut self, webhook: impl Validate) -> Self {
        self.routes.push(Route::advising(webhook));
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
        self.controllers
            .push(Box::new(move |term| Box::pin(run(term))));
        self
    }

    /// Lets `write` append series to each scrape.
    pub(crate) fn export(mut self, write: Exporter) -> Self {
        self.exporters.push(write);
        self
    }

    /// Under `--standalone`, offers a curl line that sends `body` to the webhook added last.
    pub(crate) fn sample(mut self, body: &'static str) -> Self {
        if let Some(route) = self.routes.last() {
            let path = route.path().to_owned();
            self.sample = Some(SampleReview { path, body });
        }
        self
    }
}
