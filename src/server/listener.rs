//! Accepts connections, each into a task of its own, and drains them at the end.

use super::{
    READ_TIMEOUT, Shutdown,
    activity::Activity,
    connection::{self, Protocol},
    places::{Places, Purpose},
};
use axum::Router;
use std::{
    io::{self, ErrorKind},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream, ToSocketAddrs, lookup_host},
    time::{Instant, sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;

/// A client that finds the backlog full tries again only after a second, when a probe has failed.
const BACKLOG: u32 = 4096;
/// A flood of connections must not flood the log too.
const WARNING_INTERVAL: Duration = Duration::from_secs(60);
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
            Some(host) => listen((host, port)).await?,
            None => bind_every_interface(port).await?,
        };
        Ok(Self {
            address: socket.local_addr()?,
            socket,
        })
    }

    /// Serves until `stop`, then finishes the requests in progress.
    pub async fn serve(
        self,
        purpose: Purpose,
        router: Router,
        tls: Option<TlsAcceptor>,
        stop: Shutdown,
    ) {
        let connections = TaskTracker::new();
        let capacity = purpose.places();
        let mut places = Places::new(capacity);
        let mut next_warning = Instant::now();
        while let Some(accepted) = stop.now.run_until_cancelled(self.socket.accept()).await {
            if (accepted.is_err() || places.is_full()) && Instant::now() >= next_warning {
                next_warning = Instant::now() + WARNING_INTERVAL;
                let address = self.address;
                match &accepted {
                    Ok(_) => {
                        tracing::warn!(%address, capacity, "the port is full; closing idle connections");
                    }
                    Err(cause) => tracing::warn!(%address, %cause, "turning connections away"),
                }
            }
            let Ok((stream, _)) = accepted else {
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            let Some(place) = places.take().await else {
                continue;
            };
            let router = router.clone();
            let tls = tls.clone();
            let stop = stop.for_connection();
            connections.spawn(async move {
                let serving = handle(stream, router, tls, place.activity.clone(), stop);
                place.evicted.run_until_cancelled(serving).await;
                drop(place);
            });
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

/// Like [`TcpListener::bind`], with our own backlog.
async fn listen(addresses: impl ToSocketAddrs) -> io::Result<TcpListener> {
    let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
    for address in lookup_host(addresses).await? {
        outcome = listen_at(address);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn listen_at(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    // On Windows this would let another program take the port from us.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// An IPv6 socket takes IPv4 connections too, so plain IPv4 is only for hosts without IPv6.
async fn bind_every_interface(port: u16) -> io::Result<TcpListener> {
    match listen((Ipv6Addr::UNSPECIFIED, port)).await {
        Ok(socket) => Ok(socket),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        Err(_) => listen((Ipv4Addr::UNSPECIFIED, port)).await,
    }
}

async fn handle(
    stream: TcpStream,
    router: Router,
    tls: Option<TlsAcceptor>,
    activity: Activity,
    stop: Shutdown,
) {
    // Answers are small and awaited, so none should be held back to fill a packet.
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else {
        connection::serve(stream, Protocol::Http1, router, activity, stop).await;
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
            connection::serve(stream, protocol, router, activity, stop).await;
        }
        Err(error) => tracing::debug!(%error, "a TLS handshake failed"),
    }
}
