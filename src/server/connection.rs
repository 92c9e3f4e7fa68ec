//! Serves one connection, with one deadline for headers and a longer one for idleness.
//!
//! hyper's own header timeout also runs between requests, and would close the API server's pooled
//! connections under it. So the stream and the service report to an [`Activity`] instead.

use super::{
    READ_TIMEOUT, Shutdown,
    activity::{Activity, OpenBody, Tally},
};
use axum::{
    Router,
    http::{HeaderValue, header},
};
use hyper::{
    Request,
    body::{Body, Bytes, Frame, Incoming, SizeHint},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use std::{
    convert::Infallible,
    io::{self, IoSlice},
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf},
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower::Service;

/// Longer than the API server's 90 s, so that it is the one to close.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// How long a closing connection waits for a client that is still sending.
const LINGER: Duration = Duration::from_secs(1);
/// Every connection may fill this with headers that it never ends, so it is no more than one TLS record.
const READ_BUFFER: usize = 16 << 10;
const STREAM_WINDOW: u32 = 64 << 10;
const MAX_STREAMS: u32 = 100;

/// The version of HTTP that a connection speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Http1,
    Http2,
}

/// What a connection is waiting for. Its deadline starts anew whenever this changes.
#[derive(PartialEq, Eq)]
struct Wait {
    after_requests: u64,
    for_headers: bool,
}

impl Wait {
    fn of(tally: Tally, protocol: Protocol) -> Self {
        // In HTTP/1, bytes between requests can only begin the next one. HTTP/2 clients also send
        // pings and settings, so their bytes prove nothing.
        let next_has_begun =
            protocol == Protocol::Http1 && tally.open_requests == 0 && tally.receiving;
        Self {
            after_requests: tally.requests,
            for_headers: tally.requests == 0 || next_has_begun,
        }
    }
}

/// Returns when the connection has made no progress for too long.
async fn stalled(activity: &Activity, protocol: Protocol) {
    let mut last = Wait::of(activity.tally(), protocol);
    let mut since = Instant::now();
    loop {
        sleep(CHECK_INTERVAL).await;
        let current = Wait::of(activity.tally(), protocol);
        if current != last {
            last = current;
            since = Instant::now();
        }
        let limit = if last.for_headers {
            READ_TIMEOUT
        } else {
            IDLE_TIMEOUT
        };
        if since.elapsed() >= limit {
            return;
        }
    }
}

/// Runs `work`, giving it a moment more once `stop` is asked for. `None` if that was not enough.
pub async fn until_drained<F: Future>(work: F, stop: &CancellationToken) -> Option<F::Output> {
    let mut work = pin!(work);
    match stop.run_until_cancelled(&mut work).await {
        Some(output) => Some(output),
        None => timeout(LINGER, work).await.ok(),
    }
}

/// Answers requests until the client closes, the connection stalls, or the server stops.
pub async fn serve<S>(
    stream: S,
    protocol: Protocol,
    router: Router,
    activity: Activity,
    shutdown: Shutdown,
) where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let stop = shutdown.now;
    // Each request holds this, and an `Arc` is cheaper to clone than a token.
    let closing = Arc::new(shutdown.soon);
    let mut stream = ReportingStream {
        stream,
        activity: activity.clone(),
    };
    let service = service_fn(|request: Request<Incoming>| {
        let closing = closing.clone();
        let (open_request, open_body) = activity.begin_request();
        let response = router.clone().call(request.map(|body| ReportingBody {
            body,
            _open: open_body,
        }));
        async move {
            let Ok(mut response) = response.await;
            // A client that closes the connection itself cannot lose a request to our closing it.
            // HTTP/2 forbids this header, and has GOAWAY for the purpose.
            if protocol == Protocol::Http1 && closing.is_cancelled() {
                let close = HeaderValue::from_static("close");
                response.headers_mut().insert(header::CONNECTION, close);
            }
            drop(open_request);
            Ok::<_, Infallible>(response)
        }
    });
    let serving = async {
        if protocol == Protocol::Http2 {
            let connection = http2::Builder::new(TokioExecutor::new())
                .max_concurrent_streams(MAX_STREAMS)
                .initial_connection_window_size(2 * STREAM_WINDOW)
                .initial_stream_window_size(STREAM_WINDOW)
                .serve_connection(TokioIo::new(&mut stream), service);
            drive(connection, http2::Connection::graceful_shutdown, &stop).await
        } else {
            let connection = http1::Builder::new()
                .max_buf_size(READ_BUFFER)
                .serve_connection(TokioIo::new(&mut stream), service);
            drive(connection, http1::Connection::graceful_shutdown, &stop).await
        }
    };
    tokio::select! {
        biased;
        result = serving => if let Err(error) = result {
            tracing::debug!(%error, "a connection failed");
        },
        () = stalled(&activity, protocol) => {
            tracing::debug!("closed a stalled connection");
            return;
        }
    }
    // Closing with unread data resets the connection, and the client would lose our refusal. So we
    // close our half, and read on for a moment.
    let discard = async {
        stream.shutdown().await.ok();
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    stop.run_until_cancelled(timeout(LINGER, discard)).await;
}

/// Runs `connection` to its end. After `stop`, `finish` tells it to take no further request.
async fn drive<C: Future>(
    connection: C,
    finish: impl FnOnce(Pin<&mut C>),
    stop: &CancellationToken,
) -> C::Output {
    let mut connection = pin!(connection);
    // A request may already be on the wire when the stop comes, so it gets a moment to arrive.
    if let Some(output) = until_drained(&mut connection, stop).await {
        return output;
    }
    finish(connection.as_mut());
    connection.await
}

/// A body that tells its [`Activity`] when the handler is done with it.
struct ReportingBody {
    body: Incoming,
    _open: OpenBody,
}

impl Body for ReportingBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        Pin::new(&mut self.body).poll_frame(cx)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A stream that tells its [`Activity`] when bytes arrive.
struct ReportingStream<S> {
    stream: S,
    activity: Activity,
}

impl<S: AsyncRead + Unpin> AsyncRead for ReportingStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_read(cx, buf);
        if poll.is_ready() {
            self.activity.note_bytes();
        }
        poll
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for ReportingStream<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, buf)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, bufs)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use axum::routing::post;
    use tokio::io::AsyncReadExt;

    const REQUEST: &str = "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}";

    /// Sends each part after an answer to the last, and returns the seconds until the close.
    async fn seconds_until_closed(parts: &[&str]) -> u64 {
        let read = |request| async {
            crate::server::read_body(request)
                .await
                .map(|body| body.bytes)
        };
        let (mut client, server) = tokio::io::duplex(4096);
        tokio::spawn(serve(
            server,
            Protocol::Http1,
            Router::new().route("/", post(read)),
            Activity::new(),
            Shutdown::default(),
        ));
        let started = Instant::now();
        for part in parts {
            client.write_all(part.as_bytes()).await.unwrap();
            if *part == REQUEST {
                assert!(client.read(&mut [0; 1024]).await.unwrap() > 0);
            }
        }
        client.read_to_end(&mut Vec::new()).await.unwrap();
        started.elapsed().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_is_being_answered_from_the_end_of_its_body_until_its_response() {
        let slow = |request| async {
            let _body = crate::server::read_body(request).await;
            sleep(Duration::from_secs(2)).await;
        };
        let (mut client, server) = tokio::io::duplex(4096);
        let activity = Activity::new();
        tokio::spawn(serve(
            server,
            Protocol::Http1,
            Router::new().route("/", post(slow)),
            activity.clone(),
            Shutdown::default(),
        ));
        let (most, last) = REQUEST.split_at(REQUEST.len() - 1);
        for (part, is_answering) in [(most, false), (last, true), ("", false)] {
            client.write_all(part.as_bytes()).await.unwrap();
            sleep(Duration::from_millis(1500)).await;
            assert_eq!(activity.tally().is_answering(), is_answering, "{part}");
        }
        assert!(activity.tally().has_served);
    }

    #[tokio::test(start_paused = true)]
    async fn slow_headers_and_bodies_get_ten_seconds_and_idle_connections_two_minutes() {
        assert_eq!(seconds_until_closed(&[]).await, 10);
        assert_eq!(seconds_until_closed(&["POST / HT"]).await, 10);
        assert_eq!(seconds_until_closed(&[REQUEST, "POST / HT"]).await, 10);
        assert_eq!(
            seconds_until_closed(&[REQUEST.trim_end_matches('}')]).await,
            10
        );
        assert_eq!(seconds_until_closed(&[REQUEST]).await, 120);
    }
}
