//! Start order and shutdown.
//!
//! Probes start first and stop last. On SIGTERM the process goes unready, serves on for the
//! shutdown delay, drains its connections, and only then stops its controllers and frees the Lease.

use super::{
    Flags, Operator, OperatorError, SampleReview, process::Process, supervision::StopSignal,
};
use crate::{
    certs::{Resolver, Role},
    client::{Call, Cluster, Kubeconfig},
    telemetry::logs,
};
use anyhow::Context;
use std::{net::SocketAddr, time::Duration};

const POD_SHUTDOWN_DELAY: Duration = Duration::from_secs(5);

impl Operator {
    /// Runs on the caller's tokio runtime until SIGTERM or SIGINT, and then shuts down in order.
    ///
    /// The runtime needs its I/O and time drivers, which `#[tokio::main]` turns on. Logs go to
    /// standard error, unless the program has already set a `tracing` subscriber.
    ///
    /// # Errors
    ///
    /// If it cannot start, as when a port is in use, or if a server or controller dies.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use clap::Parser;
    /// use cronwarden::{Flags, Operator, OperatorError};
    ///
    /// #[derive(Parser)]
    /// struct Arguments {
    ///     /// Print the CRDs and exit
    ///     #[arg(long)]
    ///     print_crds: bool,
    ///     #[command(flatten)]
    ///     operator: Flags,
    /// }
    ///
    /// #[tokio::main]
    /// async fn main() -> Result<(), OperatorError> {
    ///     let arguments = Arguments::parse();
    ///     let operator = Operator::new("frigate"); // Add your kinds here.
    ///     if arguments.print_crds {
    ///         print!("{}", operator.crd_yaml()?);
    ///         return Ok(());
    ///     }
    ///     operator.run(arguments.operator).await
    /// }
    /// ```
    pub async fn run(self, flags: Flags) -> Result<(), OperatorError> {
        // An operator from outside this crate has no sample review, so it has no hint to show.
        let outcome = self.run_with_hint(flags, |_| Ok(())).await;
        outcome.map_err(OperatorError)
    }

    /// Like [`Self::run`]. Under `--standalone`, `show_hint` is given a curl line to try.
    pub(crate) async fn run_with_hint(
        self,
        flags: Flags,
        show_hint: fn(&str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        logs::init(flags.log_level, flags.log_format);
        // Listening comes first, so that a signal during the start also ends in an orderly stop.
        let mut stop_signal = StopSignal::new()?;
        let cluster = if flags.standalone {
            None
        } else {
            Some(connect(self.name, &flags).await?)
        };
        let mut process = Process::new(flags, cluster);

        let webhooks_disabled = std::env::var("ENABLE_WEBHOOKS").as_deref() == Ok("false");
        let webhook_certificate = Resolver::new(Role::Leaf);
        if self.routes.is_empty() || webhooks_disabled {
            process.start_probes(None).await?;
            process.start_metrics(self.exporters).await?;
        } else {
            process
                .start_probes(Some(webhook_certificate.clone()))
                .await?;
            process.start_metrics(self.exporters).await?;
            let address = process
                .start_webhooks(self.routes, webhook_certificate)
                .await?;
            if process.flags.standalone
                && let Some(sample) = &self.sample
            {
                show_hint(&curl_hint(&process.flags, address, sample))?;
            }
        }
        process.start_controllers(self.name, self.controllers);

        // A process that has lost a task would look alive and do nothing, so it exits instead.
        tokio::select! {
            () = stop_signal.received() => {}
            error = process.background.failure() => return Err(error),
            error = process.webhooks.failure() => return Err(error),
            error = process.controllers.failure() => return Err(error),
        }
        shut_down(process, stop_signal).await;
        Ok(())
    }
}

async fn shut_down(process: Process, mut stop_signal: StopSignal) {
    // API servers learn only after a while that this pod has left its Service. Until then they
    // send it reviews, so it serves on through the delay. A second signal skips the delay.
    process.unready.cancel();
    let delay = shutdown_delay(&process.flags);
    tracing::info!(delay_seconds = delay.as_secs_f64(), "stopping");
    tokio::select! {
        () = tokio::time::sleep(delay) => {}
        () = stop_signal.received() => {}
    }
    // The controllers work on during the drain, so that the Lease is given up last.
    process.webhooks.finish().await;
    process.controllers.finish().await;
    tracing::info!("stopped");
}

fn shutdown_delay(flags: &Flags) -> Duration {
    let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
    match flags.shutdown_delay {
        Some(delay) => delay.unsigned_abs(),
        None if in_pod => POD_SHUTDOWN_DELAY,
        None => Duration::ZERO,
    }
}

async fn connect(name: &'static str, flags: &Flags) -> anyhow::Result<Cluster> {
    let kubeconfig = Kubeconfig {
        path: flags.kubeconfig.clone(),
        ..Kubeconfig::default()
    };
    let cluster = Cluster::connect(name, kubeconfig).await.context(
        "cannot connect to a cluster (give --kubeconfig, or --standalone to serve only the webhooks)",
    )?;
    tokio::spawn(warn_if_unreachable(cluster.clone()));
    Ok(cluster)
}

/// A cluster that does not answer may be back before long, so it does not stop the start.
async fn warn_if_unreachable(cluster: Cluster) {
    if let Err(error) = cluster.send(Call::server_version()).await {
        tracing::warn!(%error, "the cluster does not answer; check the kubeconfig, or use --standalone to serve only the webhooks");
    }
}

fn curl_hint(flags: &Flags, address: SocketAddr, sample: &SampleReview) -> String {
    let ca = shell_quote(&flags.certificates.ca_file().to_string_lossy());
    let body = shell_quote(sample.body);
    let url = format!("https://localhost:{}{}", address.port(), sample.path);
    format!("Try it:\n\n  curl -sS --cacert {ca} --data-binary {body} {url}\n\n")
}

fn shell_quote(text: &str) -> String {
    // Quoting fails only on a NUL byte, which no argument can hold.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;
    use std::error::Error;

    #[derive(Parser)]
    struct OwnArguments {
        #[arg(long)]
        colour: String,
        #[command(flatten)]
        operator: Flags,
    }

    #[tokio::test]
    async fn a_spawned_operator_takes_flattened_flags_and_reports_a_busy_port() {
        let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = busy.local_addr().unwrap();
        let probes = format!("--health-probe-bind-address={address}");
        let arguments = OwnArguments::parse_from(["own", "--colour=red", "--standalone", &probes]);
        assert_eq!(arguments.colour, "red");

        let running = tokio::spawn(Operator::new("own").run(arguments.operator));
        let error = running.await.unwrap().unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("cannot listen on {address} (change it with --health-probe-bind-address)")
        );
        let cause: &std::io::Error = error.source().unwrap().downcast_ref().unwrap();
        assert_eq!(cause.kind(), std::io::ErrorKind::AddrInUse);
    }
}
