//! Judges the objects in files by the local rules, knowing what a repository does with them.

use super::{
    CheckArgs,
    report::{Finding, Origin, Report},
};
use crate::{
    app::OptionalKind,
    cronjob::{
        admit::{calendar, offline::Flavour},
        api::Defaults,
    },
    manifest::{self, Kustomizations, Manifest, has_placeholder, strip_directives},
    text::counted,
    validation::{Ignored, Rule, Verdict},
};
use jiff::Timestamp;
use serde_json::Value;
use std::{
    cell::LazyCell,
    collections::HashSet,
    path::{Path, PathBuf},
};

/// The kinds that are checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    CronJob(Flavour),
    Calendar,
    Optional(OptionalKind),
}

/// An object that the local rules have judged.
pub struct Judged<T> {
    pub kind: Kind,
    pub origin: Origin,
    pub verdict: Verdict,
    /// What the caller made of it.
    pub extra: T,
    ignored: Ignored,
    /// Its file, unless it is a patch.
    path: Option<PathBuf>,
    is_named: bool,
    pub namespace: Option<String>,
    /// How many of its faults are in values that some tool is still to fill in.
    placeholders: usize,
}

enum Entry<T, C> {
    Judged(Box<Judged<T>>),
    /// An object of another kind.
    Other(Option<C>),
    /// Data that is no Kubernetes object.
    Nothing,
}

/// Adds all but the objects' own findings to `report`.
///
/// `prepare` sees each whole CronJob that passes the rules, and `note` each object of another kind.
pub fn judge<T: Send + Default, C: Send>(
    args: &CheckArgs,
    report: &mut Report,
    prepare: impl Fn(Flavour, &Value, &mut Verdict) -> T + Sync,
    note: impl Fn(&Value) -> Option<C> + Sync,
) -> anyhow::Result<(Vec<Judged<T>>, Vec<C>)> {
    let now = Timestamp::now();
    let reading = manifest::read(&args.paths, &args.exclude.patterns()?, |mut manifest| {
        let Some(kind) = Kind::of(&manifest.object) else {
            if manifest.object["kind"].is_string() && manifest.object["apiVersion"].is_string() {
                return Entry::Other(note(&manifest.object));
            }
            return Entry::Nothing;
        };
        // The rules use the object up, so it is copied only for a check against the cluster.
        let whole = if args.cluster && !manifest.is_patch {
            manifest.object.clone()
        } else {
            Value::Null
        };
        let mut judged = Judged::new(kind, &mut manifest, &args.defaults, now);
        if let Kind::CronJob(flavour) = kind
            && !whole.is_null()
            && judged.verdict.is_allowed()
            && judged.placeholders == 0
        {
            judged.extra = prepare(flavour, &whole, &mut judged.verdict);
        }
        // Finding the lines takes a second parse, which most documents are spared.
        if args.cluster || !judged.verdict.is_silent() {
            judged.origin.lines = Some(manifest.lines());
        }
        Entry::Judged(Box::new(judged))
    });

    let mut all = Vec::new();
    let mut others = Vec::new();
    for (position, result) in reading.results.into_iter().enumerate() {
        match result {
            Ok(Entry::Judged(mut judged)) => {
                judged.origin.position = position;
                all.push(*judged);
            }
            Ok(Entry::Other(noted)) => {
                report.skipped += 1;
                others.extend(noted);
            }
            Ok(Entry::Nothing) => {}
            Err(unreadable) => report.add(Finding {
                position,
                ..unreadable.into()
            }),
        }
    }
    report.passed_over = reading.passed_over;
    excuse_bases(&mut all, &reading.kustomizations);
    warn_of_namesakes(&mut all);
    for missing in reading.kustomizations.missing_schemas(&files_of_ours(&all)) {
        report.add(Finding::from(missing));
    }
    let placeholders = all.iter().map(|judged| judged.placeholders).sum();
    if placeholders > 0 {
        let values = counted(placeholders, "value");
        report.notes.push(format!(
            "passed over {values} with a placeholder, such as ${{NAME}}, or set by an overlay"
        ));
    }
    Ok((all, others))
}

impl Kind {
    fn of(object: &Value) -> Option<Self> {
        match OptionalKind::of(object) {
            Some(kind) => Some(Self::Optional(kind)),
            None if calendar::is_calendar(object) => Some(Self::Calendar),
            None => Flavour::of(object).map(Self::CronJob),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CronJob(_) => "CronJob",
            Self::Calendar => "Calendar",
            Self::Optional(kind) => kind.into(),
        }
    }
}

impl<T: Default> Judged<T> {
    fn new(kind: Kind, manifest: &mut Manifest<'_>, defaults: &Defaults, now: Timestamp) -> Self {
        let origin = Origin::in_file(manifest);
        let mut object = manifest.object.take();
        let metadata = &object["metadata"];
        let ignored = Ignored::of(&object);
        let namespace = metadata["namespace"].as_str().map(str::to_owned);
        if manifest.is_patch {
            strip_directives(&mut object);
        }
        let mut verdict = match kind {
            Kind::CronJob(flavour) => flavour.judge(object, defaults, now),
            Kind::Calendar => calendar::judge(object, now),
            Kind::Optional(kind) => kind.judge(object, now),
        };
        if manifest.is_patch {
            excuse_patch(&mut verdict);
        }
        // What is piped in or named is taken to be ready to apply.
        let faults = verdict.errors.len();
        if !manifest.is_named {
            verdict
                .errors
                .retain(|error| !has_placeholder(&error.message()));
        }
        Self {
            kind,
            origin,
            extra: T::default(),
            ignored,
            path: if manifest.is_patch {
                None
            } else {
                Some(manifest.path.to_owned())
            },
            is_named: manifest.is_named,
            namespace,
            placeholders: faults - verdict.errors.len(),
            verdict,
        }
    }
}

/// A patch lacks what its base has. With a target, even its name and apiVersion do not count.
fn excuse_patch(verdict: &mut Verdict) {
    verdict.errors.retain(|error| {
        !error.is_lack() && error.field != "metadata.name" && error.rule() != Rule::ApiVersion
    });
    verdict
        .warnings
        .retain(|warning| warning.rule != Some(Rule::IdleField));
}

/// A base may leave a field out, or hold a dummy in it, for its overlays to set.
fn excuse_bases<T>(all: &mut [Judged<T>], kustomizations: &Kustomizations) {
    let changes = LazyCell::new(|| kustomizations.changes());
    for judged in all
        .iter_mut()
        .filter(|it| !it.is_named && !it.verdict.is_allowed())
    {
        let (Some(path), Some(name)) = (&judged.path, &judged.origin.name) else {
            continue;
        };
        let faults = judged.verdict.errors.len();
        judged.verdict.errors.retain(|error| {
            let field = match error.field.rsplit('.').next() {
                _ if error.is_lack() && error.field.contains(".volumeMounts[") => "volumes",
                field => field.unwrap_or_default(),
            };
            // Every patch has a name and an apiVersion, which say what it is for.
            let may_be_set = error.field.starts_with("spec.")
                && field != "name"
                && error.rule() != Rule::UnknownField;
            !(may_be_set && changes.may_set(path, name, field))
        });
        judged.placeholders += faults - judged.verdict.errors.len();
    }
}

/// `kubectl apply` takes both, and the later one silently replaces the earlier.
fn warn_of_namesakes<T>(all: &mut [Judged<T>]) {
    let mut seen = HashSet::new();
    for Judged {
        kind,
        origin,
        verdict,
        ignored,
        path,
        namespace,
        ..
    } in all
    {
        let (Some(path), Some(name)) = (&*path, &origin.name) else {
            continue;
        };
        let is_first = seen.insert((path, *kind, &*namespace, name));
        if !is_first && !has_placeholder(name) && !ignored.contains(Rule::DuplicateName) {
            let advice = format!(
                "an earlier {} in this input has the same name and namespace, and this one would replace it",
                kind.name()
            );
            verdict.advise(Rule::DuplicateName, "metadata.name", advice);
        }
    }
}

/// The file and the name of each CronJob of ours.
fn files_of_ours<T>(all: &[Judged<T>]) -> Vec<(&Path, &str)> {
    let ours = all.iter().filter(|it| {
        it.kind == Kind::CronJob(Flavour::Ours) && !it.ignored.contains(Rule::KustomizeSchema)
    });
    ours.filter_map(|it| Some((it.path.as_deref()?, it.origin.name.as_deref()?)))
        .collect()
}
