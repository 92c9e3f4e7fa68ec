//! Finds the files behind paths.

use super::{
    PassedOver, Reason, Unreadable, absolute,
    sources::{STANDARD_INPUT, name, unreadable},
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A file to read.
pub struct Source {
    pub path: PathBuf,
    /// Whether the user named it, and not a folder above it.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Found {
    pub sources: Vec<Result<Source, Unreadable>>,
    pub passed_over: Vec<PassedOver>,
}

/// Patterns as in `.gitignore`, for paths to leave out.
#[derive(Clone)]
pub struct Excludes(Gitignore);

impl Excludes {
    pub fn new(patterns: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            builder.add_line(None, pattern.strip_prefix("./").unwrap_or(pattern))?;
        }
        builder.build().map(Self)
    }

    /// A pattern may start at the working folder, or at the `root` that the user named.
    fn covers(&self, path: &Path, root: &Path, is_folder: bool) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let whole = absolute(path);
        let here = absolute(Path::new("."));
        let forms = [whole.strip_prefix(here), path.strip_prefix(root)];
        let mut relative = forms.into_iter().flatten();
        relative.any(|path| {
            self.0
                .matched_path_or_any_parents(path, is_folder)
                .is_ignore()
        })
    }
}

/// A folder stands for the `.yaml`, `.yml` and `.json` files under it that are not hidden or ignored.
pub fn find(paths: &[PathBuf], excludes: &Excludes) -> Found {
    let mut found = Found::default();
    for path in paths {
        if path != STANDARD_INPUT && path.is_dir() {
            found.walk(path, excludes);
        } else if excludes.covers(path, path.parent().unwrap_or(path), false) {
            found.pass_over(path, Reason::Excluded);
        } else {
            found.add(path.clone(), true);
        }
    }
    found
}

impl Found {
    fn add(&mut self, path: PathBuf, is_named: bool) {
        self.sources.push(Ok(Source { path, is_named }));
    }

    fn pass_over(&mut self, path: &Path, reason: Reason) {
        self.passed_over.push(PassedOver {
            file: name(path),
            reason,
        });
    }

    fn walk(&mut self, root: &Path, excludes: &Excludes) {
        let mut gitignores = Gitignores::above(root);
        let mut entries = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.note_failure(root, &error);
                    continue;
                }
            };
            let is_folder = entry.file_type().is_dir();
            if !is_folder && !is_manifest(&entry) {
                continue;
            }
            // The folder that the user named counts, whatever would leave it out.
            let is_wanted = if entry.depth() == 0 {
                true
            } else if is_hidden(entry.path()) {
                if entry.file_name() != ".git" {
                    self.pass_over(entry.path(), Reason::Hidden);
                }
                false
            } else if excludes.covers(entry.path(), root, is_folder) {
                self.pass_over(entry.path(), Reason::Excluded);
                false
            } else if gitignores.cover(&entry) {
                self.pass_over(entry.path(), Reason::Gitignore);
                false
            } else {
                true
            };
            match (is_wanted, is_folder) {
                (true, true) => gitignores.enter(&entry),
                (true, false) => self.add(entry.into_path(), false),
                (false, true) => entries.skip_current_dir(),
                (false, false) => {}
            }
        }
    }

    fn note_failure(&mut self, root: &Path, error: &walkdir::Error) {
        let path = error.path().unwrap_or(root);
        // A link to a folder above it leads only to files that the walk finds anyway.
        if error.loop_ancestor().is_some() || (error.depth() > 0 && is_hidden(path)) {
            return;
        }
        if path.is_symlink() && !path.exists() {
            self.pass_over(path, Reason::DanglingLink);
            return;
        }
        let cause = match error.io_error() {
            Some(cause) => cause.to_string(),
            None => error.to_string(),
        };
        self.sources.push(Err(unreadable(path, cause)));
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_manifest(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    let is_known = ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    entry.file_type().is_file() && (is_known || entry.file_name() == "Kustomization")
}

/// The `.gitignore` files that apply where a walk stands, each with the depth of the entries that it
/// begins at. The crate's own walk would not tell us what it had left out.
struct Gitignores(Vec<(usize, Gitignore)>);

impl Gitignores {
    /// Those of the folders between `root` and the top of its repository.
    fn above(root: &Path) -> Self {
        let root = absolute(root);
        let mut gitignores = Self(Vec::new());
        if let Some(top) = root
            .ancestors()
            .position(|folder| folder.join(".git").exists())
        {
            let folders: Vec<&Path> = root.ancestors().skip(1).take(top).collect();
            for folder in folders.into_iter().rev() {
                gitignores.read(folder, 0);
            }
        }
        gitignores
    }

    fn read(&mut self, folder: &Path, depth: usize) {
        // Like git, we pass over a pattern that cannot be read.
        let (gitignore, _) = Gitignore::new(folder.join(".gitignore"));
        if !gitignore.is_empty() {
            self.0.push((depth, gitignore));
        }
    }

    fn enter(&mut self, folder: &DirEntry) {
        self.read(&absolute(folder.path()), folder.depth() + 1);
    }

    /// The nearest file that has a pattern for `entry` decides.
    fn cover(&mut self, entry: &DirEntry) -> bool {
        self.0.retain(|(depth, _)| *depth <= entry.depth());
        if self.0.is_empty() {
            return false;
        }
        let path = absolute(entry.path());
        let nearest_first = self.0.iter().rev();
        nearest_first
            .map(|(_, gitignore)| gitignore.matched(&path, entry.file_type().is_dir()))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
