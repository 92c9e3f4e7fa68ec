//! Certificates in files that someone else renews.
//!
//! The files are polled by content. That sees a symlink swap, a rename, an overwrite and a
//! recreation alike, which no one kind of file notification does.

use super::{Resolver, pem::Pair, resolver::Failures};
use anyhow::Context;
use std::{path::PathBuf, sync::Arc, time::Duration};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct Mounted {
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub resolver: Arc<Resolver>,
}

type Contents = Result<[Vec<u8>; 2], String>;

impl Mounted {
    /// Serves the pair, and returns the task that keeps it fresh.
    pub fn start(self) -> anyhow::Result<impl Future<Output = ()>> {
        let mut known = self.read();
        self.serve(&known)?;
        Ok(async move {
            let mut failures = Failures::default();
            loop {
                tokio::time::sleep(POLL_INTERVAL).await;
                let contents = self.read();
                if contents != known {
                    failures.note(self.serve(&contents));
                    known = contents;
                }
            }
        })
    }

    fn read(&self) -> Contents {
        let read = |path: &PathBuf| {
            std::fs::read(path).map_err(|e| format!("cannot read {}: {e}", path.display()))
        };
        Ok([read(&self.certificate)?, read(&self.key)?])
    }

    fn serve(&self, contents: &Contents) -> anyhow::Result<()> {
        let [chain, key] = contents
            .as_ref()
            .map_err(|cause| anyhow::anyhow!("{cause}"))?;
        let pair = Pair::parse(chain, key).with_context(|| {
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
