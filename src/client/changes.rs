//! The answer to one watch request.
//!
//! kube's reader of it reports a broken connection as an orderly end, and we must tell them apart.

use super::ApiError;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http_body_util::BodyExt;
use kube::{client::Body, core::WatchEvent};
use serde::de::DeserializeOwned;
use std::{io, time::Duration};
use tokio::{
    io::{AsyncBufReadExt, Split},
    time::timeout,
};
use tokio_util::io::StreamReader;

/// The server ends each watch after this long, so one that has died silently is soon noticed.
pub(super) const WATCH_SECONDS: u32 = 30;
const LONGEST_SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 5);

pub(super) type Chunks = BoxStream<'static, io::Result<bytes::Bytes>>;

pub(super) fn chunks(body: Body) -> Chunks {
    body.into_data_stream().map_err(io::Error::other).boxed()
}

pub(super) fn split_lines(body: Body) -> Split<StreamReader<Chunks, bytes::Bytes>> {
    StreamReader::new(chunks(body)).split(b'\n')
}

/// The changes that an open watch brings, one to a line.
pub struct Changes(Split<StreamReader<Chunks, bytes::Bytes>>);

impl Changes {
    pub(super) fn new(body: Body) -> Self {
        Self(split_lines(body))
    }

    /// The next change, or `None` once the server has ended the watch. Safe to cancel.
    pub async fn next<T: DeserializeOwned>(&mut self) -> Result<Option<WatchEvent<T>>, ApiError> {
        loop {
            let Ok(line) = timeout(LONGEST_SILENCE, self.0.next_segment()).await else {
                return Err(ApiError::Timeout(LONGEST_SILENCE));
            };
            let Some(line) = line.map_err(ApiError::transport)? else {
                return Ok(None);
            };
            match serde_json::from_slice(&line) {
                Ok(change) => return Ok(Some(change)),
                // One object that we cannot read must not hide the changes to all the others.
                Err(error) if error.is_data() => {
                    tracing::warn!(%error, "passed over a change that cannot be read");
                }
                Err(error) => return Err(ApiError::transport(error)),
            }
        }
    }
}
