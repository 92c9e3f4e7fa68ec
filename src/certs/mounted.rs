//! Certificates in files that someone else renews.
//!
//! The files are polled by content. That sees a symlink swap, a rename, an overwrite and a
//! recreation alike, which no one kind of file notification does.

use super::{Resolver, pem::Pair, resolver::Failures};
use anyhow::Context;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct MountedFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub resolver: Arc<Resolver>,
}

#[derive(PartialEq, Eq)]
struct Contents {
    chain: Vec<u8>,
    key: Vec<u8>,
}

/// It keeps its cause as text, so that one poll's failure can be compared with the last one's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
struct ReadFailure {
    path: PathBuf,
    cause: String,
}

impl MountedFiles {
    /// Serves the pair, and returns the task that keeps it fresh.
    pub fn start(self) -> anyhow::Result<impl Future<Output = ()>> {
        let mut known = self.read();
        self.serve(&known)?;
        Ok(async move {
            let mut failures = Failures::default();
            loop {
                tokio::time::sleep(POLL_INTERVAL).await;
                let contents = self.read();
                if contents == known {
                    continue;
                }
                // A poll may fall between the writes of the two files. The last good pair then
                // stays in use, and the second write brings us back here.
                match self.serve(&contents) {
                    Ok(()) => failures.reset(),
                    Err(error) => failures.record(&error),
                }
                known = contents;
            }
        })
    }

    fn read(&self) -> Result<Contents, ReadFailure> {
        Ok(Contents {
            chain: read_file(&self.certificate)?,
            key: read_file(&self.key)?,
        })
    }

    fn serve(&self, contents: &Result<Contents, ReadFailure>) -> anyhow::Result<()> {
        let contents = contents.as_ref().map_err(ReadFailure::clone)?;
        let pair = Pair::parse(&contents.chain, &contents.key).with_context(|| {
            format!(
                "cannot use {} with {}",
                self.certificate.display(),
                self.key.display()
            )
        })?;
        self.resolver.serve(&pair);
        Ok(())
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, ReadFailure> {
    std::fs::read(path).map_err(|error| ReadFailure {
        path: path.to_owned(),
        cause: error.to_string(),
    })
}
