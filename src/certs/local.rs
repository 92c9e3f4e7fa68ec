//! A CA and leaf of our own in a folder, for development.

use super::{
    Policy, Resolver, Role,
    ownership::{self, Foreign, Storage},
    resolver::Failures,
    rotation::{RotationStep, Situation, time_until},
    state::{BUNDLE, FILE_NAMES, Files, LEAF, State},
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
        let mut reported = None;
        let mut due = self.refresh(&mut reported)?;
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
                match self.refresh(&mut reported) {
                    Ok(next) => {
                        failures.reset();
                        due = next;
                    }
                    Err(error) => failures.record(&error),
                }
            }
        })
    }

    /// Takes every step that is due, and returns the time of the next. `reported` is the foreign
    /// file that has been logged.
    fn refresh(&self, reported: &mut Option<Foreign>) -> anyhow::Result<Timestamp> {
        self.advance(reported)
            .with_context(|| format!("cannot keep certificates in {}", self.folder.display()))
    }

    fn advance(&self, reported: &mut Option<Foreign>) -> anyhow::Result<Timestamp> {
        fs::create_dir_all(&self.folder)?;
        // Processes that share the folder take turns. The lock is held until this returns.
        let lock = fs::File::open(&self.folder)?;
        lock.lock()?;
        let (mut files, irregular) = self.read();
        let now = Timestamp::now();
        let claim = match irregular {
            Some(foreign) => Err(foreign),
            None => ownership::claim(&files, Storage::Folder),
        };
        let mut copies = match claim {
            Ok(copies) => copies,
            Err(foreign) => {
                let pair = foreign.usable_pair(&files, now)?;
                if *reported != Some(foreign) {
                    tracing::warn!(folder = %self.folder.display(), "{foreign}");
                    *reported = Some(foreign);
                }
                self.resolver.serve(&pair);
                return Ok(pair.certificate.not_after);
            }
        };
        *reported = None;
        let mut state = State::read(&files);
        loop {
            let situation = Situation {
                now,
                // Clients read the bundle from the folder, so writing it is publishing it.
                published: true,
                starting: !self.resolver.is_serving(),
            };
            let step = self.policy.next_step(state.as_ref(), situation);
            if let RotationStep::Wait(due) = step
                && let Some(state) = &state
                && let Some(leaf) = &state.leaf
            {
                Role::Ca.report_expiry(state.signer.certificate.not_after);
                self.resolver.serve(leaf);
                return Ok(due);
            }
            let next = self.policy.take(&step, state, Vec::new(), now)?;
            for (name, content) in std::mem::take(&mut copies) {
                self.write(&name, Some(&content))?;
                tracing::warn!(folder = %self.folder.display(), copy = name, "kept a copy of a damaged or unknown file");
            }
            let next_files = next.files();
            for (name, content) in changes(&files, &next_files) {
                self.write(name, content)?;
            }
            files = next_files;
            tracing::info!(folder = %self.folder.display(), "{}", step.describe());
            state = Some(next);
        }
    }

    /// The files that can be read, and one that we cannot have written, such as a link.
    fn read(&self) -> (Files, Option<Foreign>) {
        let mut files = Files::new();
        let mut irregular = None;
        for name in FILE_NAMES {
            let path = self.folder.join(name);
            let is_plain = match fs::symlink_metadata(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                metadata => metadata.is_ok_and(|metadata| metadata.is_file()),
            };
            // Reading a pipe would never end.
            if path.is_file()
                && let Ok(content) = fs::read(&path)
            {
                files.insert(name.to_owned(), content);
            }
            if !is_plain || !files.contains_key(name) {
                irregular.get_or_insert(Foreign { name });
            }
        }
        (files, irregular)
    }

    /// Writes one file whole, or removes it.
    fn write(&self, name: &str, content: Option<&[u8]>) -> io::Result<()> {
        let path = self.folder.join(name);
        let Some(content) = content else {
            return fs::remove_file(path);
        };
        // It is created with mode 0600.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(content)?;
        if FILE_NAMES.contains(&name) && !is_key(name) {
            file.as_file()
                .set_permissions(fs::Permissions::from_mode(0o644))?;
        }
        file.persist(path)?;
        Ok(())
    }
}

fn is_key(name: &str) -> bool {
    name.ends_with(".key")
}

/// The writes and removals that turn `old` into `new`. A key is known as ours by its certificate,
/// so it goes before that does and comes after it, and a crash leaves no key without one.
fn changes<'a>(old: &Files, new: &'a Files) -> Vec<(&'static str, Option<&'a [u8]>)> {
    let staying = [BUNDLE, LEAF]
        .map(|name| ownership::certificates(new, name))
        .concat();
    let mut removals = Vec::new();
    let mut writes = Vec::new();
    for name in FILE_NAMES {
        let content = new.get(name);
        if old.get(name) == content {
            continue;
        }
        if is_key(name)
            && let Some(key) = old.get(name)
            && !ownership::is_key_of(key, &staying)
        {
            removals.push((name, None));
            if content.is_none() {
                continue;
            }
        }
        writes.push((name, content.map(Vec::as_slice)));
    }
    writes.sort_by_key(|(name, _)| is_key(name));
    [removals, writes].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::certs::Name;
    use jiff::SignedDuration;

    #[test]
    fn a_crash_after_any_write_leaves_only_our_files_and_keeps_the_ca() {
        let policy = Policy {
            names: Name::loopback().into(),
            leaf_validity: SignedDuration::from_hours(1),
            ca_validity: SignedDuration::from_hours(9),
        };
        let mut files = Files::new();
        for step in [
            RotationStep::Bootstrap,
            RotationStep::IssueLeaf(policy.names.clone()),
            RotationStep::PrepareNextCa,
            RotationStep::Confirm,
            RotationStep::SwitchCa,
            RotationStep::RetireOldCas,
            RotationStep::PrepareNextCa,
            RotationStep::Bootstrap,
        ] {
            let next = policy.take(&step, State::read(&files), Vec::new(), Timestamp::now());
            let next = next.unwrap().files();
            for (name, content) in changes(&files, &next) {
                match content {
                    Some(content) => files.insert(name.to_owned(), content.to_vec()),
                    None => Some(files.remove(name).unwrap()),
                };
                let claim = ownership::claim(&files, Storage::Folder);
                assert_eq!(claim, Ok(Files::new()), "{step:?}, {name}");
                assert!(
                    step == RotationStep::Bootstrap || State::read(&files).is_some(),
                    "{step:?}, {name}"
                );
            }
            assert_eq!(files, next);
        }
    }
}
