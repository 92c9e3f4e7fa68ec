//! Starts each server and controller as its flags say.

use super::{Flags, StartController, flags::ControllerFlags, supervision::TaskGroup};
use crate::{
    admission::routes::{self, Route},
    certs::{self, Resolver, Role},
    client::Cluster,
    controller::{Scope, Term, lease::Candidate},
    server::{BindAddress, Listener, Purpose, Shutdown, probes, scrape, tls},
    telemetry::metrics::Exporter,
    text::stable_hash,
};
use anyhow::{Context, bail};
use futures::future::join_all;
use std::{net::SocketAddr, sync::Arc};
use tokio_util::sync::CancellationToken;

/// A running operator's tasks, grouped by when they stop.
pub struct Process {
    pub flags: Flags,
    cluster: Option<Cluster>,
    /// Cancelled when the shutdown begins.
    pub unready: CancellationToken,
    /// Probes, metrics and certificate renewal, which simply end when this is dropped.
    pub background: TaskGroup,
    pub webhooks: TaskGroup,
    pub controllers: TaskGroup,
}

impl Process {
    pub fn new(flags: Flags, cluster: Option<Cluster>) -> Self {
        Self {
            flags,
            cluster,
            unready: CancellationToken::new(),
            background: TaskGroup::default(),
            webhooks: TaskGroup::default(),
            controllers: TaskGroup::default(),
        }
    }

    /// A process that serves webhooks is ready only once it has their `certificate`.
    pub async fn start_probes(&mut self, certificate: Option<Arc<Resolver>>) -> anyhow::Result<()> {
        let address = &self.flags.monitoring.health_probe_bind_address;
        let BindAddress::On { host, port } = address else {
            return Ok(());
        };
        let listener = self
            .bind(
                "probes",
                host.as_deref(),
                *port,
                "--health-probe-bind-address",
            )
            .await?;
        let unready = self.unready.clone();
        let router = probes::router(move || {
            !unready.is_cancelled() && certificate.as_deref().is_none_or(Resolver::is_serving)
        });
        let server = listener.serve(Purpose::Monitoring, router, None, Shutdown::default());
        self.background.spawn("probe server", server);
        Ok(())
    }

    pub async fn start_metrics(&mut self, exporters: Vec<Exporter>) -> anyhow::Result<()> {
        let flags = &self.flags.monitoring;
        let BindAddress::On { host, port } = &flags.metrics_bind_address else {
            return Ok(());
        };
        let mut reviewer = None;
        let mut acceptor = None;
        if flags.metrics_secure {
            let Some(cluster) = &self.cluster else {
                bail!(
                    "secure metrics need a cluster to review tokens; with --standalone, add --metrics-secure=false"
                );
            };
            let resolver = Resolver::new(Role::Metrics);
            let renewal = flags.start_certificate(resolver.clone())?;
            self.background
                .spawn("metrics certificate's renewal", renewal);
            reviewer = Some(cluster.clone());
            acceptor = Some(tls::acceptor(
                resolver,
                None,
                self.flags.webhook.enable_http2,
            )?);
        }
        let listener = self
            .bind("metrics", host.as_deref(), *port, "--metrics-bind-address")
            .await?;
        let server = listener.serve(
            Purpose::Monitoring,
            scrape::router(reviewer, exporters),
            acceptor,
            Shutdown::default(),
        );
        self.background.spawn("metrics server", server);
        Ok(())
    }

    /// Returns the address that the webhooks listen on.
    pub async fn start_webhooks(
        &mut self,
        routes: Vec<Route>,
        resolver: Arc<Resolver>,
    ) -> anyhow::Result<SocketAddr> {
        let flags = &self.flags.webhook;
        let mut client_verifier = None;
        if let Some(path) = &flags.webhook_client_ca {
            let cas = certs::read_certificates(path).context("--webhook-client-ca")?;
            let verifier = tls::client_verifier(cas)
                .context("--webhook-client-ca holds no usable CA certificate")?;
            client_verifier = Some(verifier);
        }
        let acceptor = tls::acceptor(resolver.clone(), client_verifier, flags.enable_http2)?;
        let host = flags.webhook_host.as_deref();
        let listener = self
            .bind("webhooks", host, flags.webhook_port, "--webhook-port")
            .await?;
        let address = listener.address;

        let cluster = self.cluster.as_ref();
        let renewal = self.flags.certificates.start(resolver, cluster)?;
        self.background.spawn("certificate's renewal", renewal);

        let shutdown = Shutdown {
            soon: self.unready.clone(),
            now: self.webhooks.stop.clone(),
        };
        let server = listener.serve(
            Purpose::Webhooks,
            routes::router(routes, cluster),
            Some(acceptor),
            shutdown,
        );
        self.webhooks.spawn("webhook server", server);
        Ok(address)
    }

    pub fn start_controllers(&mut self, name: &str, controllers: Vec<StartController>) {
        let Some(cluster) = &self.cluster else {
            return;
        };
        if controllers.is_empty() {
            return;
        }
        let flags = &self.flags.controller;
        let term = Term {
            cluster: cluster.clone(),
            scope: scope(flags),
            stop: self.controllers.stop.clone(),
        };
        if !flags.leader_elect {
            self.controllers
                .spawn("controller", run_all(&controllers, &term));
            return;
        }
        let namespace = match &flags.leader_election_namespace {
            Some(namespace) => namespace,
            None => cluster.client().default_namespace(),
        };
        let candidate = Candidate::new(cluster.clone(), namespace, lease_name(name, &term.scope));
        let election = candidate.run(term, move |term| run_all(&controllers, &term));
        self.controllers.spawn("leader election", election);
    }

    /// `flag` is what the user can change if the address cannot be had.
    async fn bind(
        &self,
        server: &str,
        host: Option<&str>,
        port: u16,
        flag: &str,
    ) -> anyhow::Result<Listener> {
        let host = match host {
            // A trial on a laptop should not be open to its network unless the user asks for that.
            None | Some("") if self.flags.standalone => Some("127.0.0.1"),
            None | Some("") => None,
            Some(host) => Some(host),
        };
        let listener = Listener::bind(host, port).await.with_context(|| {
            let host = host.unwrap_or_default();
            format!("cannot listen on {host}:{port} (change it with {flag})")
        })?;
        tracing::info!(server, address = %listener.address, "listening");
        Ok(listener)
    }
}

/// Runs every controller until `term` ends.
fn run_all(controllers: &[StartController], term: &Term) -> impl Future<Output = ()> + use<> {
    let running = join_all(controllers.iter().map(|start| start(term.clone())));
    on_own_thread(running)
}

/// The allocator keeps a heap for each thread, and caches that moved between threads would leave
/// their old room unused. This also keeps the controllers from queueing behind a flood of reviews.
/// Dropping the future drops `work`.
async fn on_own_thread(work: impl Future + Send + 'static) {
    let dropped = CancellationToken::new();
    let _guard = dropped.clone().drop_guard();
    let runtime = tokio::runtime::Handle::current();
    let thread = tokio::task::spawn_blocking(move || {
        runtime.block_on(dropped.run_until_cancelled(work));
    });
    if let Err(error) = thread.await
        && let Ok(panic) = error.try_into_panic()
    {
        std::panic::resume_unwind(panic);
    }
}

fn scope(flags: &ControllerFlags) -> Scope {
    // The Lease's name depends on this list, and must not depend on the order of the flags.
    let mut namespaces = flags.watch_namespace.clone();
    namespaces.sort();
    namespaces.dedup();
    Scope {
        namespaces,
        selector: flags.watch_selector.clone().filter(|text| !text.is_empty()),
    }
}

/// Installs that split a fleet each get a Lease of their own.
fn lease_name(name: &str, scope: &Scope) -> String {
    if scope.namespaces.is_empty() && scope.selector.is_none() {
        return name.to_owned();
    }
    let namespaces = scope.namespaces.join(",");
    let selector = scope.selector.as_deref().unwrap_or_default();
    let short_hash = stable_hash([&namespaces, selector]) >> 32;
    format!("{name}-{short_hash:08x}")
}
