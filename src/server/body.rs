//! Reads request bodies within limits on their size, their time and their total.

use super::{HttpError, READ_TIMEOUT};
use axum::{
    body::{Body, Bytes, HttpBody},
    extract::Request,
    http::{StatusCode, Version},
};
use http_body_util::BodyExt;
use std::time::Duration;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

const MAX_BODY: u32 = 8 << 20;
/// Ordinary reviews have an allowance of their own, so a flood of large ones cannot starve them.
const ORDINARY_BODY: u32 = 256 << 10;
static ORDINARY_BYTES: Semaphore = Semaphore::const_new(32 << 20);
static LARGE_BYTES: Semaphore = Semaphore::const_new(32 << 20);
const WAIT_FOR_ROOM: Duration = Duration::from_secs(1);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);

/// A body, counted against the total until it is dropped.
pub struct Buffered {
    pub bytes: Bytes,
    _room: SemaphorePermit<'static>,
}

/// Reads a whole body, or says which limit it is past.
pub async fn read_body(request: Request) -> Result<Buffered, HttpError> {
    let version = request.version();
    let mut body = request.into_body();
    let Ok(result) = timeout(READ_TIMEOUT, read(&mut body)).await else {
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

async fn read(body: &mut Body) -> Result<Buffered, HttpError> {
    let declared = body
        .size_hint()
        .exact()
        .and_then(|size| usize::try_from(size).ok());
    // Room is reserved before any byte is read, so the total holds however many clients send.
    let mut capacity = declared.unwrap_or(ORDINARY_BODY as usize);
    let mut room = reserve(capacity).await?;
    let mut buffer = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| {
            HttpError(
                StatusCode::BAD_REQUEST,
                format!("the body was cut short: {error}"),
            )
        })?;
        // A frame that is not data holds trailers, which we have no use for.
        let Ok(chunk) = frame.into_data() else {
            continue;
        };
        // Most bodies arrive in one piece, which then needs no copy.
        if declared == Some(chunk.len()) {
            return Ok(Buffered {
                bytes: chunk,
                _room: room,
            });
        }
        let needed = buffer.len() + chunk.len();
        if needed > capacity {
            // A body of unknown length has turned out large, so it gets room for the largest.
            // If it needs even more than that, `reserve` refuses it.
            capacity = needed.max(MAX_BODY as usize);
            room = reserve(capacity).await?;
        }
        buffer.reserve_exact(capacity - buffer.len());
        buffer.extend_from_slice(&chunk);
    }
    Ok(Buffered {
        bytes: buffer.into(),
        _room: room,
    })
}

/// Takes `size` bytes from the total that all bodies share.
async fn reserve(size: usize) -> Result<SemaphorePermit<'static>, HttpError> {
    let size = u32::try_from(size).unwrap_or(u32::MAX);
    if size > MAX_BODY {
        let cause = format!(
            "the body is larger than the limit of {} MiB",
            MAX_BODY >> 20
        );
        return Err(HttpError(StatusCode::PAYLOAD_TOO_LARGE, cause));
    }
    let allowance = if size <= ORDINARY_BODY {
        &ORDINARY_BYTES
    } else {
        &LARGE_BYTES
    };
    let Ok(Ok(room)) = timeout(WAIT_FOR_ROOM, allowance.acquire_many(size)).await else {
        let cause = "too many request bodies are being read; try again";
        return Err(HttpError(StatusCode::TOO_MANY_REQUESTS, cause.into()));
    };
    Ok(room)
}
