//! One answer to a list request, decoded object by object as it arrives.
//!
//! A page may hold a hundred objects of over a megabyte each, so it is never held whole. serde_json
//! parses every key and value, and this file only steps over the punctuation between them. Its
//! `from_reader` would need a thread for each list, and reads a byte at a time.

use super::{
    ApiError, ResourceVersion,
    changes::{Chunks, chunks},
    cluster::within_deadline,
};
use futures::TryStreamExt;
use kube::client::Body;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

/// An object that is cut off by the end of the buffer is parsed again, so we read well ahead.
const READ_AHEAD: usize = 256 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageMetadata {
    pub resource_version: ResourceVersion,
    #[serde(default, rename = "continue")]
    continue_token: String,
}

impl PageMetadata {
    /// What to ask for the next page with, unless this is the last.
    pub fn into_continue_token(self) -> Option<String> {
        if self.continue_token.is_empty() {
            None
        } else {
            Some(self.continue_token)
        }
    }
}

/// What comes next in a page.
pub enum Listed<T> {
    Object(T),
    End(PageMetadata),
}

/// A page that is being read.
pub struct Page {
    json: JsonReader,
    /// It comes before the objects for built-in kinds, and after them for custom ones.
    metadata: Option<PageMetadata>,
    is_at_first: bool,
}

impl Page {
    /// Reads up to the first object.
    pub(super) async fn open(body: Body) -> Result<Self, ApiError> {
        Self::from_chunks(chunks(body), READ_AHEAD).await
    }

    async fn from_chunks(chunks: Chunks, read_ahead: usize) -> Result<Self, ApiError> {
        let json = JsonReader {
            chunks: Some(chunks),
            buffer: Vec::new(),
            position: 0,
            read_ahead,
        };
        let mut page = Self {
            json,
            metadata: None,
            is_at_first: true,
        };
        page.json.expect(b'{').await?;
        loop {
            let key = page.json.key().await?;
            if key == "items" {
                page.json.expect(b'[').await?;
                return Ok(page);
            }
            page.read_field(&key).await?;
            page.json.expect(b',').await?;
        }
    }

    pub async fn next<T: DeserializeOwned>(&mut self) -> Result<Listed<T>, ApiError> {
        if self.json.skip(b']').await? {
            return Ok(Listed::End(self.finish().await?));
        }
        if !self.is_at_first {
            self.json.expect(b',').await?;
        }
        self.is_at_first = false;
        Ok(Listed::Object(self.json.value().await?))
    }

    /// Shows `visit` the rest of its objects.
    pub async fn visit<T: DeserializeOwned>(
        mut self,
        mut visit: impl FnMut(T),
    ) -> Result<PageMetadata, ApiError> {
        loop {
            match self.next().await? {
                Listed::Object(object) => visit(object),
                Listed::End(metadata) => return Ok(metadata),
            }
        }
    }

    async fn finish(&mut self) -> Result<PageMetadata, ApiError> {
        while self.json.skip(b',').await? {
            let key = self.json.key().await?;
            self.read_field(&key).await?;
        }
        self.json.expect(b'}').await?;
        // A connection goes back to the pool only once its answer has been read to the end.
        if self.json.peek().await?.is_some() {
            return Err(malformed("goes on after its end"));
        }
        self.metadata
            .take()
            .ok_or_else(|| malformed("has no metadata"))
    }

    async fn read_field(&mut self, key: &str) -> Result<(), ApiError> {
        if key == "metadata" {
            self.metadata = Some(self.json.value().await?);
        } else {
            self.json.value::<IgnoredAny>().await?;
        }
        Ok(())
    }
}

fn malformed(fault: &str) -> ApiError {
    ApiError::Transport(format!("the list {fault}"))
}

/// JSON that arrives in chunks. It holds no more than about twice the largest value.
struct JsonReader {
    /// `None` once all have arrived.
    chunks: Option<Chunks>,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    position: usize,
    read_ahead: usize,
}

impl JsonReader {
    /// Drops what has been consumed, and at least doubles the rest unless the answer ends first.
    async fn refill(&mut self) -> Result<(), ApiError> {
        self.buffer.drain(..self.position);
        self.position = 0;
        self.read_ahead = self.read_ahead.max(2 * self.buffer.len());
        while self.buffer.len() < self.read_ahead
            && let Some(chunks) = &mut self.chunks
        {
            let next = async { chunks.try_next().await.map_err(ApiError::transport) };
            match within_deadline(next).await? {
                Some(chunk) => self.buffer.extend_from_slice(&chunk),
                None => self.chunks = None,
            }
        }
        Ok(())
    }

    /// The next byte that is not white space.
    async fn peek(&mut self) -> Result<Option<u8>, ApiError> {
        loop {
            match self.buffer.get(self.position) {
                Some(byte) if byte.is_ascii_whitespace() => self.position += 1,
                Some(byte) => return Ok(Some(*byte)),
                None if self.chunks.is_none() => return Ok(None),
                None => self.refill().await?,
            }
        }
    }

    /// Steps over `mark` if that comes next, and says whether it did.
    async fn skip(&mut self, mark: u8) -> Result<bool, ApiError> {
        let is_next = self.peek().await? == Some(mark);
        if is_next {
            self.position += 1;
        }
        Ok(is_next)
    }

    async fn expect(&mut self, mark: u8) -> Result<(), ApiError> {
        if self.skip(mark).await? {
            Ok(())
        } else {
            Err(malformed(&format!("lacks a '{}'", char::from(mark))))
        }
    }

    async fn key(&mut self) -> Result<String, ApiError> {
        let key = self.value().await?;
        self.expect(b':').await?;
        Ok(key)
    }

    async fn value<T: DeserializeOwned>(&mut self) -> Result<T, ApiError> {
        loop {
            let mut text = &self.buffer[self.position..];
            let more_may_come = self.chunks.is_some();
            if more_may_come {
                // Half a number would pass for a whole one or a bad one, so we stop where none is.
                let last_mark = memchr::memrchr3(b',', b'}', b']', text);
                text = &text[..last_mark.map_or(0, |index| index + 1)];
            }
            match first_value(text) {
                Ok((value, length)) => {
                    self.position += length;
                    return Ok(value);
                }
                Err(_) if more_may_come && is_cut_off(text) => {}
                Err(error) => return Err(ApiError::transport(error)),
            }
            self.refill().await?;
        }
    }
}

/// The value that `text` starts with, and its length.
fn first_value<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    match values.next() {
        Some(value) => Ok((value?, values.byte_offset())),
        // There is only white space, and this gives the error that says so.
        None => Ok((serde_json::from_slice(text)?, text.len())),
    }
}

/// A type may reword the errors that it meets, so its own cannot tell us this.
fn is_cut_off(text: &[u8]) -> bool {
    first_value::<IgnoredAny>(text).is_err_and(|error| error.is_eof())
}

#[cfg(test)]
mod tests {
    use super::*;
    use bytes::Bytes;
    use futures::{StreamExt, stream};
    use serde_json::{Value, json};

    fn in_chunks(text: &str, size: usize) -> Chunks {
        let chunks = text.as_bytes().chunks(size).map(Bytes::copy_from_slice);
        stream::iter(chunks.map(Ok).collect::<Vec<_>>()).boxed()
    }

    async fn read(text: &str, size: usize) -> Result<(Vec<Value>, Option<String>), ApiError> {
        let page = Page::from_chunks(in_chunks(text, size), size).await?;
        let mut objects = Vec::new();
        let metadata = page.visit(|object| objects.push(object)).await?;
        Ok((objects, metadata.into_continue_token()))
    }

    const METADATA: &str = r#""metadata": {"resourceVersion": "7", "continue": "next"}"#;

    #[tokio::test]
    async fn a_page_reads_the_same_wherever_it_is_split_and_fails_wherever_it_is_cut() {
        let awkward = json!({"items": [-1.5e20, true, null], "text": "]},\"\\ é\u{1}😀"});
        for objects in [vec![], vec![awkward.clone(), json!({}), awkward]] {
            let items = format!(r#""items" : {:#}"#, json!(objects));
            for text in [
                format!(r#"{{"kind":"List","count":-12.5,{METADATA},{items}}}"#),
                format!(r#" {{ {items} , "count": 1234, {METADATA} }}"#),
            ] {
                for size in 1..text.len() {
                    let page = read(&format!("{text}\n"), size).await.unwrap();
                    assert_eq!(page, (objects.clone(), Some("next".into())));
                    if let Some(start) = text.get(..size) {
                        assert!(read(start, 7).await.is_err(), "{start}");
                    }
                }
            }
        }
    }

    #[tokio::test]
    async fn what_is_no_list_is_not_taken_for_an_empty_one() {
        for text in [
            "<html>".to_owned(),
            r#"{"items": []}"#.to_owned(),
            format!("{{{METADATA}}}"),
            format!(r#"{{{METADATA}, "items": [{{}} {{}}]}}"#),
            format!(r#"{{{METADATA}, "items": [{{}},]}}"#),
            format!(r#"{{{METADATA}, "items": []}} {{}}"#),
        ] {
            assert!(read(&text, 5).await.is_err(), "{text}");
        }
    }

    #[tokio::test]
    async fn only_a_few_objects_are_held_at_a_time() {
        let object = json!({"text": "x".repeat(10_000)});
        let text = format!(r#"{{{METADATA}, "items": {}}}"#, json!(vec![object; 100]));
        let mut page = Page::from_chunks(in_chunks(&text, 500), 500).await.unwrap();
        let mut count = 0;
        while let Listed::Object(IgnoredAny) = page.next().await.unwrap() {
            count += 1;
            assert!(page.json.buffer.capacity() < 50_000);
        }
        assert_eq!(count, 100);
    }
}
