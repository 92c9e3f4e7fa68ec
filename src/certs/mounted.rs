//! Certificates in files that someone else renews.
//!
//! The files are polled by content. That sees a symlink swap, a rename, an overwrite and a
//! recreation alike, which no one kind of file notification does.

use super::{Resolver, pem::Pair, resolver::Failures};
use anyhow::Context;
use jiff::Timestamp;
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
        let first = self.parse(&known)?;
        self.check_started(&first)?;
        self.resolver.serve(&first);
        Ok(async move {
            let mut failures = Failures::default();
            let mut next = None;
            loop {
                tokio::time::sleep(POLL_INTERVAL).await;
                let contents = self.read();
                if contents != known {
                    // A poll may fall between the writes of the two files. The last good pair
                    // then stays in use, and the second write brings us back here.
                    next = self.load(&contents, &mut failures);
                    known = contents;
                }
                // Callers would refuse a pair before its time, so the last good one serves until then.
                if let Some(pair) = &next
                    && pair.certificate.not_before <= Timestamp::now()
                {
                    self.resolver.serve(pair);
                    failures.reset();
                    next = None;
                }
            }
        })
    }

    /// The pair to serve next. One that is far from valid is reported, and still waited for.
    fn load(
        &self,
        contents: &Result<Contents, ReadFailure>,
        failures: &mut Failures,
    ) -> Option<Pair> {
        match self.parse(contents) {
            Ok(pair) => {
                if let Err(error) = self.check_started(&pair) {
                    failures.record(&error);
                }
                Some(pair)
            }
            Err(error) => {
                failures.record(&error);
                None
            }
        }
    }

    fn check_started(&self, pair: &Pair) -> anyhow::Result<()> {
        pair.certificate
            .check_started(Timestamp::now())
            .with_context(|| format!("cannot use {}", self.certificate.display()))
    }

    fn read(&self) -> Result<Contents, ReadFailure> {
        Ok(Contents {
            chain: read_file(&self.certificate)?,
            key: read_file(&self.key)?,
        })
    }

    fn parse(&self, contents: &Result<Contents, ReadFailure>) -> anyhow::Result<Pair> {
        let contents = contents.as_ref().map_err(ReadFailure::clone)?;
        Pair::parse(&contents.chain, &contents.key).with_context(|| {
            format!(
                "cannot use {} with {}",
                self.certificate.display(),
                self.key.display()
            )
        })
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, ReadFailure> {
    std::fs::read(path).map_err(|error| ReadFailure {
        path: path.to_owned(),
        cause: error.to_string(),
    })
}
