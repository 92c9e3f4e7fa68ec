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
use futures::future::BoxFuture;
use kube::CustomResourceExt;
use std::sync::Arc;

type Controller = Box<dyn Fn(Term) -> BoxFuture<'static, ()> + Send + Sync>;

/// A set of kinds, with their webhooks and controllers.
///
/// [`Operator::main`] gives it the flags, certificates, probes, metrics and leader election of
/// `cronwarden` itself.
pub struct Operator {
    pub(crate) name: &'static str,
    pub(crate) crds: Vec<fn() -> anyhow::Result<String>>,
    routes: Vec<Route>,
    controllers: Vec<Controller>,
    /// A webhook path, and a review that curl can send to it.
    sample: Option<(String, String)>,
}

impl Operator {
    /// `name` goes on its Lease, its Events and the fields that it writes.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            crds: Vec::new(),
            routes: Vec::new(),
            controllers: Vec::new(),
            sample: None,
        }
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
        self.controllers
            .push(Box::new(move |term| Box::pin(run(term))));
        self
    }

    /// Under `--standalone`, prints a curl line that sends `data` to the webhook added last.
    pub(crate) fn sample(mut self, data: String) -> Self {
        self.sample = self
            .routes
            .last()
            .map(|route| (route.path().to_owned(), data));
        self
    }
}
