//! Where a body is gathered while it arrives.
//!
//! The allocator keeps much of what is freed, so many large bodies growing side by side would take
//! several times their allowance. A large body therefore gets pages of its own: each takes memory
//! once it is written, and all go back to the system with the body.

use axum::body::Bytes;
use memmap2::MmapMut;
use std::io::{self, Write};

const LARGEST_ON_HEAP: usize = 512 << 10;

pub struct Buffer {
    limit: usize,
    /// The most that it holds before it moves to pages.
    most_on_heap: usize,
    storage: Storage,
}

enum Storage {
    Heap(Vec<u8>),
    Pages { pages: MmapMut, filled: usize },
}

impl Buffer {
    /// For a body of the `declared` size, or else of at most `limit` bytes.
    pub fn new(declared: Option<usize>, limit: usize) -> Self {
        let is_large = declared.is_some_and(|size| size > LARGEST_ON_HEAP);
        Self {
            limit: declared.unwrap_or(limit),
            most_on_heap: if is_large { 0 } else { LARGEST_ON_HEAP },
            storage: Storage::Heap(Vec::new()),
        }
    }

    pub fn size(&self) -> usize {
        match &self.storage {
            Storage::Heap(bytes) => bytes.len(),
            Storage::Pages { filled, .. } => *filled,
        }
    }

    pub fn append(&mut self, chunk: &[u8]) -> io::Result<()> {
        let size = self.size() + chunk.len();
        match &mut self.storage {
            Storage::Heap(bytes) if size <= self.most_on_heap => bytes.extend_from_slice(chunk),
            Storage::Heap(bytes) => {
                let mut pages = MmapMut::map_anon(self.limit)?;
                // A huge page would take 2 MiB at its first byte. A kernel with none refuses the advice.
                #[cfg(target_os = "linux")]
                pages.advise(memmap2::Advice::NoHugePage).ok();
                let mut free = &mut pages[..];
                free.write_all(bytes)?;
                free.write_all(chunk)?;
                self.storage = Storage::Pages {
                    pages,
                    filled: size,
                };
            }
            Storage::Pages { pages, filled } => {
                (&mut pages[*filled..]).write_all(chunk)?;
                *filled = size;
            }
        }
        Ok(())
    }

    pub fn into_bytes(self) -> Bytes {
        match self.storage {
            Storage::Heap(bytes) => bytes.into(),
            Storage::Pages { pages, filled } => Bytes::from_owner(pages).slice(..filled),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_the_same_however_it_is_cut() {
        let limit = 3 * LARGEST_ON_HEAP;
        let mut random = fastrand::Rng::with_seed(1);
        for size in [0, 1, LARGEST_ON_HEAP, LARGEST_ON_HEAP + 1, limit] {
            let body: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
            for chunk_size in [1000, LARGEST_ON_HEAP, limit] {
                let mut buffer = Buffer::new(None, limit);
                for chunk in body.chunks(chunk_size) {
                    buffer.append(chunk).unwrap();
                }
                assert_eq!(buffer.size(), size);
                assert!(buffer.into_bytes() == body, "{size} by {chunk_size}");
            }
        }
    }

    #[test]
    fn a_large_body_past_its_limit_is_an_error() {
        let mut buffer = Buffer::new(None, LARGEST_ON_HEAP + 1);
        buffer.append(&vec![0; LARGEST_ON_HEAP + 1]).unwrap();
        buffer.append(&[0]).unwrap_err();
    }
}
