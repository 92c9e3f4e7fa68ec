//! Reads request bodies within limits on their size, their time and their total.

use super::{
    HttpError, READ_TIMEOUT,
    allowance::{Allowance, Exhausted, Room},
    buffer::Buffer,
};
use axum::{
    body::{Body, Bytes, HttpBody},
    extract::Request,
    http::{StatusCode, Version},
};
use http_body_util::BodyExt;
use std::{sync::LazyLock, time::Duration};
use tokio::time::{Instant, timeout};

const MAX_BODY: usize = 8 << 20;
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);

/// Each size has its own, so a flood of large bodies cannot starve ordinary reviews. The first has
/// room for a body on every connection, so over HTTP/1 it never runs out.
static ALLOWANCES: LazyLock<[Allowance; 3]> = LazyLock::new(|| {
    [
        Allowance::new(32 << 10, 32 << 20),
        Allowance::new(256 << 10, 16 << 20),
        Allowance::new(MAX_BODY, 32 << 20),
    ]
});

/// A body, counted against the total until it is dropped.
pub struct Buffered<'a> {
    pub bytes: Bytes,
    _room: Room<'a>,
}

/// Reads a whole body, or says which limit it is past.
pub async fn read_body(request: Request) -> Result<Buffered<'static>, HttpError> {
    let version = request.version();
    let mut body = request.into_body();
    let Ok(result) = timeout(READ_TIMEOUT, read(&mut body, &*ALLOWANCES)).await else {
        let cause = format!(
            "the body did not arrive within {} s",
            READ_TIMEOUT.as_secs()
        );
        return Err(HttpError(StatusCode::BAD_REQUEST, cause));
    };
    // Answering early resets an HTTP/2 stream, and curl then drops the answer. So the rest of a
    // refused body is read first.
    if result.is_err() && version == Version::HTTP_2 {
        let discard = async { while let Some(Ok(_)) = body.frame().await {} };
        timeout(DISCARD_TIMEOUT, discard).await.ok();
    }
    result
}

async fn read<'a>(body: &mut Body, allowances: &'a [Allowance]) -> Result<Buffered<'a>, HttpError> {
    let declared = body.size_hint().exact();
    let declared = declared.map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    let mut room = room_for(declared.unwrap_or(0), allowances)?;
    let mut buffer = Buffer::new(declared, MAX_BODY);
    let mut waited = Duration::ZERO;
    while declared != Some(buffer.size()) {
        let asked = Instant::now();
        let chunk = tokio::select! {
            biased;
            chunk = next_chunk(body) => chunk?,
            () = room.forfeited(waited) => {
                return Err(busy("the body came too slowly, and others need its room"));
            }
        };
        waited += asked.elapsed();
        let Some(chunk) = chunk else {
            break;
        };
        let size = buffer.size() + chunk.len();
        if size > room.largest_body() {
            // A body of unknown length has outgrown its allowance.
            let mut larger = room_for(size, allowances)?;
            larger.grow_to(size).await?;
            room = larger;
        } else {
            room.grow_to(size).await?;
        }
        // Most bodies arrive in one piece, which then needs no copy.
        if declared == Some(chunk.len()) {
            return Ok(Buffered {
                bytes: chunk,
                _room: room,
            });
        }
        if let Err(error) = buffer.append(&chunk) {
            return Err(busy(&format!("there is no memory for the body: {error}")));
        }
    }
    Ok(Buffered {
        bytes: buffer.into_bytes(),
        _room: room,
    })
}

async fn next_chunk(body: &mut Body) -> Result<Option<Bytes>, HttpError> {
    match body.frame().await {
        // A frame that is not data holds trailers, which come last and are of no use to us.
        Some(Ok(frame)) => Ok(frame.into_data().ok()),
        Some(Err(error)) => Err(HttpError(
            StatusCode::BAD_REQUEST,
            format!("the body was cut short: {error}"),
        )),
        None => Ok(None),
    }
}

/// An empty room in the first allowance that takes a body of this size.
fn room_for(size: usize, allowances: &[Allowance]) -> Result<Room<'_>, HttpError> {
    let Some(allowance) = allowances.iter().find(|it| size <= it.largest_body) else {
        let cause = format!(
            "the body is larger than the limit of {} MiB",
            MAX_BODY >> 20
        );
        return Err(HttpError(StatusCode::PAYLOAD_TOO_LARGE, cause));
    };
    Ok(Room::empty(allowance))
}

fn busy(cause: &str) -> HttpError {
    HttpError(StatusCode::TOO_MANY_REQUESTS, format!("{cause}; try again"))
}

impl From<Exhausted> for HttpError {
    fn from(_: Exhausted) -> Self {
        busy("too many request bodies are being read")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::{StreamExt, future::join_all, stream};
    use std::convert::Infallible;
    use tokio::time::sleep;

    /// Room for four bodies of 100 bytes.
    fn allowances() -> [Allowance; 2] {
        [Allowance::new(10, 40), Allowance::new(100, 400)]
    }

    /// Sends chunks, each as its delay in milliseconds and its size.
    async fn send<'a>(
        chunks: &[(u64, usize)],
        allowances: &'a [Allowance],
    ) -> Result<Buffered<'a>, StatusCode> {
        let chunks = stream::iter(chunks.to_vec()).then(|(delay, size)| async move {
            sleep(Duration::from_millis(delay)).await;
            Ok::<_, Infallible>(vec![0; size])
        });
        let result = read(&mut Body::from_stream(chunks), allowances).await;
        result.map_err(|HttpError(status, _)| status)
    }

    async fn size_read(chunks: &[(u64, usize)], allowances: &[Allowance]) -> Option<usize> {
        Some(send(chunks, allowances).await.ok()?.bytes.len())
    }

    #[tokio::test(start_paused = true)]
    async fn half_read_bodies_that_fill_the_allowance_all_finish() {
        let allowances = allowances();
        let bodies = [(); 20].map(|()| size_read(&[(1, 20); 5], &allowances));
        assert_eq!(join_all(bodies).await, [Some(100); 20]);
    }

    #[tokio::test(start_paused = true)]
    async fn senders_that_stall_or_drip_lose_their_room_only_when_it_is_needed() {
        let allowances = allowances();
        let stalling = vec![(0, 90), (5000, 10)];
        let dripping = [vec![(0, 90)], vec![(300, 1); 10]].concat();
        for slow in [stalling, dripping] {
            let four = || join_all([(); 4].map(|()| size_read(&slow, &allowances)));
            assert_eq!(four().await, [Some(100); 4]);
            let (slow, prompt) = tokio::join!(four(), size_read(&[(10, 100)], &allowances));
            assert_eq!(prompt, Some(100));
            assert!(slow.contains(&None));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn whole_bodies_keep_their_room_and_leave_smaller_ones_theirs() {
        let allowances = allowances();
        let held = join_all([(); 4].map(|()| send(&[(0, 100)], &allowances))).await;
        assert!(held.iter().all(Result::is_ok));
        let refusal = send(&[(0, 11)], &allowances).await.err();
        assert_eq!(refusal, Some(StatusCode::TOO_MANY_REQUESTS));
        assert_eq!(size_read(&[(0, 10)], &allowances).await, Some(10));
        drop(held);
        assert_eq!(size_read(&[(0, 5), (0, 95)], &allowances).await, Some(100));
    }
}
