//! Accepts connections, each into a task of its own, and drains them at the end.

use super::{
    READ_TIMEOUT, Shutdown,
    connection::{self, Protocol},
};
use axum::Router;
use std::{
    io::{self, ErrorKind},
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
    /// Binds `host`, or every interface.
    pub async fn bind(host: Option<&str>, port: u16) -> io::Result<Self> {
        let socket = match host {
            Some(host) => TcpListener::bind((host, port)).await?,
            None => bind_every_interface(port).await?,
        };
        Ok(Self {
            address: socket.local_addr()?,
            socket,
        })
    }

    /// Serves until `stop`, then finishes the requests in progress.
    pub async fn serve(self, router: Router, tls: Option<TlsAcceptor>, stop: Shutdown) {
        let connections = TaskTracker::new();
        let mut warned = false;
        while let Some(accepted) = stop.now.run_until_cancelled(self.socket.accept()).await {
            let cause = match accepted {
                Ok((stream, _)) if connections.len() < MAX_CONNECTIONS => {
                    connections.spawn(handle(
                        stream,
                        router.clone(),
                        tls.clone(),
                        stop.for_connection(),
                    ));
                    warned = false;
                    continue;
                }
                Ok(_) => format!("{MAX_CONNECTIONS} connections are open"),
                Err(error) => {
                    sleep(ACCEPT_RETRY).await;
                    error.to_string()
                }
            };
            // A flood of connections must not flood the log too, so only the first is reported.
            if !warned {
                tracing::warn!(address = %self.address, cause, "turning connections away");
                warned = true;
            }
        }
        // With the port closed, new clients are refused at once and do not wait out the drain.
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

/// An IPv6 socket takes IPv4 connections too, so plain IPv4 is only for hosts without IPv6.
async fn bind_every_interface(port: u16) -> io::Result<TcpListener> {
    match TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).await {
        Ok(socket) => Ok(socket),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        Err(_) => TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await,
    }
}

async fn handle(stream: TcpStream, router: Router, tls: Option<TlsAcceptor>, stop: Shutdown) {
    // Answers are small and awaited, so none should be held back to fill a packet.
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else {
        connection::serve(stream, Protocol::Http1, router, stop).await;
        return;
    };
    let handshake = timeout(READ_TIMEOUT, tls.accept(stream));
    let Some(Ok(handshake)) = connection::until_drained(handshake, &stop.now).await else {
        tracing::debug!("a TLS handshake timed out");
        return;
    };
    match handshake {
        Ok(stream) => {
            let (_, session) = stream.get_ref();
            let protocol = match session.alpn_protocol() {
                Some(b"h2") => Protocol::Http2,
                _ => Protocol::Http1,
            };
            connection::serve(stream, protocol, router, stop).await;
        }
        Err(error) => tracing::debug!(%error, "a TLS handshake failed"),
    }
}
