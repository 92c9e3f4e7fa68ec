//! Accepts connections, each into a task of its own, and drains them at the end.

use super::{READ_TIMEOUT, Shutdown, connection};
use anyhow::Context;
use axum::Router;
use std::{
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;

const MAX_CONNECTIONS: usize = 1024;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(15);
/// Out of file descriptors, `accept` fails at once until some are freed.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

/// A bound port. Binding comes before serving, so that a port in use stops the start.
pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
}

impl Listener {
    /// Binds `host`, or every interface. `flag` is what the user can change if that fails.
    pub async fn bind(host: Option<&str>, port: u16, flag: &str) -> anyhow::Result<Self> {
        let socket = match host {
            Some(host) => TcpListener::bind((host, port)).await,
            None => match TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).await {
                Err(no_ipv6) if no_ipv6.kind() != ErrorKind::AddrInUse => {
                    TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await
                }
                dual_stack => dual_stack,
            },
        };
        let host = host.unwrap_or_default();
        let socket = socket
            .with_context(|| format!("cannot listen on {host}:{port} (change it with {flag})"))?;
        Ok(Self {
            address: socket.local_addr()?,
            socket,
        })
    }

    /// Serves until `stop`, then finishes the requests in progress.
    pub async fn serve(self, router: Router, tls: Option<TlsAcceptor>, stop: Shutdown) {
        let connections = TaskTracker::new();
        let mut troubled = false;
        while let Some(accepted) = stop.now.run_until_cancelled(self.socket.accept()).await {
            let trouble = match accepted {
                Ok((stream, _)) if connections.len() < MAX_CONNECTIONS => {
                    connections.spawn(handle(
                        stream,
                        router.clone(),
                        tls.clone(),
                        stop.for_connection(),
                    ));
                    None
                }
                Ok(_) => Some(format!("{MAX_CONNECTIONS} connections are open")),
                Err(error) => {
                    sleep(ACCEPT_RETRY).await;
                    Some(error.to_string())
                }
            };
            if let Some(cause) = trouble.as_ref().filter(|_| !troubled) {
                tracing::warn!(address = %self.address, cause, "turning connections away");
            }
            troubled = trouble.is_some();
        }
        drop(self.socket);
        connections.close();
        if timeout(DRAIN_TIMEOUT, connections.wait()).await.is_err() {
            tracing::warn!(
                open = connections.len(),
                "gave up waiting for connections to finish"
            );
        }
    }
}

async fn handle(stream: TcpStream, router: Router, tls: Option<TlsAcceptor>, stop: Shutdown) {
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else {
        return connection::serve(stream, false, router, stop).await;
    };
    let handshake = timeout(READ_TIMEOUT, tls.accept(stream));
    match connection::until_drained(handshake, &stop.now).await {
        Some(Ok(Ok(stream))) => {
            let http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
            connection::serve(stream, http2, router, stop).await;
        }
        Some(Ok(Err(error))) => tracing::debug!(%error, "a TLS handshake failed"),
        _ => tracing::debug!("a TLS handshake timed out"),
    }
}
