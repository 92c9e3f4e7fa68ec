//! Start order and shutdown.
//!
//! Probes start first and stop last. On SIGTERM the process goes unready, serves on for the
//! shutdown delay, drains its connections, and only then stops its controllers and frees the Lease.

use super::{
    Controller, Flags, Operator,
    flags::ControllerFlags,
    supervision::{Stage, StopSignal},
};
use crate::{
    admission::routes::{self, Route},
    certs::{self, Resolver, Role},
    client::{Call, Cluster, Kubeconfig},
    controller::{Scope, Term, lease::Candidate},
    server::{BindAddress, Listener, Shutdown, probes, scrape, tls},
    telemetry::logs,
    text::stable_hash,
};
use anyhow::{Context, bail};
use futures::future::join_all;
use serde::de::IgnoredAny;
use std::{net::SocketAddr, process::ExitCode, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

const POD_SHUTDOWN_DELAY: Duration = Duration::from_secs(5);
/// A pod sees every core of its node, and each thread costs memory.
const MOST_THREADS: usize = 4;

struct Process {
    flags: Flags,
    cluster: Option<Cluster>,
    /// Probes, metrics and certificate renewal, which simply end with the process.
    background: Stage,
    webhooks: Stage,
    controllers: Stage,
}

impl Operator {
    pub(crate) fn run(self, flags: Flags) -> anyhow::Result<ExitCode> {
        logs::init(flags.log_level, flags.log_format);
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build()?;
        let result = runtime.block_on(self.supervise(flags));
        runtime.shutdown_background();
        result.map(|()| ExitCode::SUCCESS)
    }

    async fn supervise(self, flags: Flags) -> anyhow::Result<()> {
        let mut stop_signal = StopSignal::new()?;
        let cluster = match flags.standalone {
            true => None,
            false => Some(connect(self.name, &flags).await?),
        };
        let mut process = Process {
            flags,
            cluster,
            background: Stage::default(),
            webhooks: Stage::default(),
            controllers: Stage::default(),
        };
        let serves_webhooks =
            !self.routes.is_empty() && std::env::var("ENABLE_WEBHOOKS").as_deref() != Ok("false");
        let (resolver, unready) = (Resolver::new(Role::Leaf), CancellationToken::new());
        let is_ready = {
            let (resolver, unready) = (resolver.clone(), unready.clone());
            move || !unready.is_cancelled() && (!serves_webhooks || resolver.is_serving())
        };
        process.start_probes(is_ready).await?;
        process.start_metrics().await?;
        if serves_webhooks {
            let address = process
                .start_webhooks(self.routes, resolver, unready.clone())
                .await?;
            if let Some((path, data)) = self.sample.filter(|_| process.flags.standalone) {
                print!("{}", curl_line(&process.flags, address, &path, &data));
            }
        }
        process.start_controllers(self.name, self.controllers);

        let Process {
            flags,
            mut background,
            mut webhooks,
            mut controllers,
            ..
        } = process;
        tokio::select! {
            () = stop_signal.received() => unready.cancel(),
            error = background.failure() => return Err(error),
            error = webhooks.failure() => return Err(error),
            error = controllers.failure() => return Err(error),
        }
        let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        let delay = flags
            .shutdown_delay
            .map(|delay| delay.unsigned_abs())
            .or(in_pod.then_some(POD_SHUTDOWN_DELAY));
        tracing::info!(
            delay_seconds = delay.unwrap_or_default().as_secs_f64(),
            "stopping"
        );
        // A second signal skips the delay.
        tokio::time::timeout(delay.unwrap_or_default(), stop_signal.received())
            .await
            .ok();
        webhooks.finish().await;
        controllers.finish().await;
        tracing::info!("stopped");
        Ok(())
    }
}

impl Process {
    async fn bind(
        &self,
        name: &str,
        host: Option<&str>,
        port: u16,
        flag: &str,
    ) -> anyhow::Result<Listener> {
        let host = host
            .filter(|host| !host.is_empty())
            .or(self.flags.standalone.then_some("127.0.0.1"));
        let listener = Listener::bind(host, port, flag).await?;
        tracing::info!(server = name, address = %listener.address, "listening");
        Ok(listener)
    }

    async fn start_probes(
        &mut self,
        is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static,
    ) -> anyhow::Result<()> {
        let BindAddress::On { host, port } = &self.flags.monitoring.health_probe_bind_address
        else {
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
        self.background.spawn(
            "probe server",
            listener.serve(probes::router(is_ready), None, Shutdown::default()),
        );
        Ok(())
    }

    async fn start_metrics(&mut self) -> anyhow::Result<()> {
        let flags = &self.flags.monitoring;
        let BindAddress::On { host, port } = &flags.metrics_bind_address else {
            return Ok(());
        };
        let (mut reviewer, mut acceptor) = (None, None);
        if flags.metrics_secure {
            let Some(cluster) = &self.cluster else {
                bail!(
                    "secure metrics need a cluster to review tokens; with --standalone, add --metrics-secure=false"
                );
            };
            let resolver = Resolver::new(Role::Metrics);
            self.background.spawn(
                "metrics certificate's renewal",
                flags.start_certificate(resolver.clone())?,
            );
            (reviewer, acceptor) = (
                Some(cluster.clone()),
                Some(tls::acceptor(
                    resolver,
                    None,
                    self.flags.webhook.enable_http2,
                )?),
            );
        }
        let listener = self
            .bind("metrics", host.as_deref(), *port, "--metrics-bind-address")
            .await?;
        self.background.spawn(
            "metrics server",
            listener.serve(scrape::router(reviewer), acceptor, Shutdown::default()),
        );
        Ok(())
    }

    async fn start_webhooks(
        &mut self,
        routes: Vec<Route>,
        resolver: Arc<Resolver>,
        unready: CancellationToken,
    ) -> anyhow::Result<SocketAddr> {
        let flags = &self.flags.webhook;
        let client_cas = flags
            .webhook_client_ca
            .as_deref()
            .map(certs::read_certificates)
            .transpose()
            .context("--webhook-client-ca")?;
        let acceptor = tls::acceptor(resolver.clone(), client_cas, flags.enable_http2)?;
        let listener = self
            .bind(
                "webhooks",
                flags.webhook_host.as_deref(),
                flags.webhook_port,
                "--webhook-port",
            )
            .await?;
        let address = listener.address;
        self.background.spawn(
            "certificate's renewal",
            self.flags
                .certificates
                .start(resolver, self.cluster.as_ref())?,
        );
        let shutdown = Shutdown {
            soon: unready,
            now: self.webhooks.stop.clone(),
        };
        let router = routes::router(routes, self.cluster.as_ref());
        self.webhooks.spawn(
            "webhook server",
            listener.serve(router, Some(acceptor), shutdown),
        );
        Ok(address)
    }

    fn start_controllers(&mut self, name: &'static str, controllers: Vec<Controller>) {
        let Some(cluster) = self.cluster.clone().filter(|_| !controllers.is_empty()) else {
            return;
        };
        let flags = &self.flags.controller;
        let term = Term {
            cluster: cluster.clone(),
            scope: flags.scope(),
            stop: self.controllers.stop.clone(),
        };
        let lead = move |term: Term| {
            let running = join_all(
                controllers
                    .iter()
                    .map(|controller| controller(term.clone())),
            );
            async { drop(running.await) }
        };
        if flags.leader_elect {
            let namespace = flags
                .leader_election_namespace
                .as_deref()
                .unwrap_or(cluster.client().default_namespace());
            let candidate =
                Candidate::new(cluster.clone(), namespace, lease_name(name, &term.scope));
            self.controllers
                .spawn("leader election", candidate.run(term, lead));
        } else {
            self.controllers.spawn("controller", lead(term));
        }
    }
}

impl ControllerFlags {
    fn scope(&self) -> Scope {
        let namespaces: std::collections::BTreeSet<_> =
            self.watch_namespace.iter().cloned().collect();
        Scope {
            namespaces: namespaces.into_iter().collect(),
            selector: self.watch_selector.clone().filter(|text| !text.is_empty()),
        }
    }
}

/// Installs that split a fleet each get a Lease of their own.
fn lease_name(name: &str, scope: &Scope) -> String {
    match (scope.namespaces.join(","), scope.selector.as_deref()) {
        (namespaces, None) if namespaces.is_empty() => name.to_owned(),
        (namespaces, selector) => {
            format!(
                "{name}-{:08x}",
                stable_hash([&namespaces, selector.unwrap_or_default()]) >> 32
            )
        }
    }
}

/// A cluster that does not answer is only warned of: it may be back before long.
async fn connect(name: &'static str, flags: &Flags) -> anyhow::Result<Cluster> {
    let cluster = Cluster::connect(
        name,
        Kubeconfig {
            path: flags.kubeconfig.clone(),
            context: None,
        },
    )
    .await;
    let cluster = cluster.context(
        "no cluster found (give --kubeconfig, or --standalone to serve only the webhooks)",
    )?;
    let probe = cluster.clone();
    tokio::spawn(async move {
        if let Err(error) = probe.call::<IgnoredAny>(Call::server_version()).await {
            tracing::warn!(%error, "the cluster does not answer; check the kubeconfig, or use --standalone to serve only the webhooks");
        }
    });
    Ok(cluster)
}

fn curl_line(flags: &Flags, address: SocketAddr, path: &str, data: &str) -> String {
    let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    let ca = quoted(&flags.certificates.ca_file().to_string_lossy());
    let url = format!("https://localhost:{}{path}", address.port());
    format!(
        "Try it:\n\n  curl -sS --cacert {ca} --data-binary {} {url}\n\n",
        quoted(data)
    )
}
