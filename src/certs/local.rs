//! A CA and leaf of our own in a folder, for development.

use super::{
    Policy, Resolver, Role,
    resolver::Failures,
    rotation::{Situation, Step, time_until},
    state::{self, FILE_NAMES, Files, State},
};
use anyhow::Context;
use jiff::Timestamp;
use std::{
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

/// Another process may share the folder, and move its state on.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

pub struct Local {
    pub folder: PathBuf,
    pub policy: Policy,
    pub resolver: Arc<Resolver>,
}

impl Local {
    /// Serves a valid certificate, and returns the task that renews it.
    pub fn start(self) -> anyhow::Result<impl Future<Output = ()>> {
        let mut due = self.refresh()?;
        Ok(async move {
            let mut failures = Failures::default();
            loop {
                // After a failure `due` is in the past, and sleeping until then would spin.
                let sleep = if failures.in_a_row > 0 {
                    LONGEST_SLEEP
                } else {
                    time_until(due)
                };
                tokio::time::sleep(sleep.min(LONGEST_SLEEP)).await;
                match self.refresh() {
                    Ok(next) => {
                        failures.reset();
                        due = next;
                    }
                    Err(error) => failures.record(&error),
                }
            }
        })
    }

    /// Takes every step that is due, and returns the time of the next.
    fn refresh(&self) -> anyhow::Result<Timestamp> {
        self.advance()
            .with_context(|| format!("cannot keep certificates in {}", self.folder.display()))
    }

    fn advance(&self) -> anyhow::Result<Timestamp> {
        fs::create_dir_all(&self.folder)?;
        // Processes that share the folder take turns. The lock is held until this returns.
        let lock = fs::File::open(&self.folder)?;
        lock.lock()?;
        let files = self.read()?;
        let now = Timestamp::now();
        let mut state = State::read(&files);
        // A valid pair that came without a CA key is the user's own, and is not overwritten.
        if !files.contains_key(state::CA_KEY)
            && let Some(leaf) = state::read_leaf(&files)
            && now < leaf.certificate.not_after
        {
            self.resolver.serve(&leaf);
            return Ok(leaf.certificate.not_after);
        }
        loop {
            let situation = Situation {
                now,
                // Clients read the bundle from the folder, so writing it is publishing it.
                published: true,
                starting: !self.resolver.is_serving(),
            };
            let step = self.policy.next_step(state.as_ref(), situation);
            if let Step::Wait(due) = step
                && let Some(state) = &state
                && let Some(leaf) = &state.leaf
            {
                Role::Ca.report_expiry(state.signer.certificate.not_after);
                self.resolver.serve(leaf);
                return Ok(due);
            }
            let next = self.policy.take(&step, state, Vec::new(), now)?;
            self.write(&next.files())?;
            tracing::info!(folder = %self.folder.display(), "{}", step.describe());
            state = Some(next);
        }
    }

    fn read(&self) -> io::Result<Files> {
        let mut files = Files::new();
        for name in FILE_NAMES {
            match fs::read(self.folder.join(name)) {
                Ok(content) => {
                    files.insert(name.to_owned(), content);
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(files)
    }

    fn write(&self, files: &Files) -> io::Result<()> {
        for name in FILE_NAMES {
            let path = self.folder.join(name);
            match files.get(name) {
                Some(content) => {
                    // Created with mode 0600, and renamed into place whole.
                    let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
                    file.write_all(content)?;
                    if !name.ends_with(".key") {
                        file.as_file()
                            .set_permissions(fs::Permissions::from_mode(0o644))?;
                    }
                    file.persist(path)?;
                }
                None if path.exists() => fs::remove_file(path)?,
                None => {}
            }
        }
        Ok(())
    }
}
