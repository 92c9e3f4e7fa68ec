//! Reads many CronJobs, from files or else from the cluster.

use super::{
    session::{KubectlFlags, block_on},
    stored::{Calendars, namespace_of},
};
use crate::{
    client::{Collection, list_matching},
    cronjob::{
        admit::{calendar::is_calendar, offline::Flavour},
        api::{CalendarName, CronJob},
        slots::SharedCalendar,
    },
    manifest::{self, Excludes, Kustomizations, Manifest, PassedOver, summarize},
    text::{counted, listed, plain},
};
use anyhow::Context;
use k8s_openapi::api::batch::v1 as built_in;
use kube::api::ListParams;
use rayon::prelude::*;
use serde_json::{Value, value::RawValue};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(clap::Args)]
pub struct ExcludeFlags {
    /// Pass over the paths that match this pattern, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB", value_parser = pattern)]
    exclude: Vec<String>,
}

fn pattern(text: &str) -> Result<String, ignore::Error> {
    Excludes::new(&[text.to_owned()])?;
    Ok(text.to_owned())
}

impl ExcludeFlags {
    pub fn patterns(&self) -> anyhow::Result<Excludes> {
        Excludes::new(&self.exclude).context("--exclude")
    }
}

/// A CronJob, from a file or from the cluster.
pub struct Found<'a> {
    pub flavour: Flavour,
    pub object: Value,
    pub file: Option<&'a Path>,
    /// Whether it is a kustomize patch. Those come only from files that the user named.
    pub is_patch: bool,
}

/// What was made of the CronJobs, and what else there was.
pub struct Input<T> {
    pub cronjobs: Vec<T>,
    /// Those in the files.
    pub calendars: Calendars,
    /// `KIND/NAME` of each other object in a file that has one of the CronJobs, or was named.
    pub others: Vec<String>,
    /// The files of the patches that were found in folders.
    pub patches: Vec<String>,
    pub passed_over: Vec<PassedOver>,
    pub kustomizations: Kustomizations,
}

enum Entry<T> {
    CronJob(T),
    Calendar(CalendarName, Arc<SharedCalendar>),
    Patch,
    Other { object: String, is_named: bool },
    Nothing,
}

#[derive(clap::Args)]
pub struct InputFlags {
    /// YAML or JSON files, folders of them, or - for standard input; the cluster when absent
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The same as PATH; repeatable
    #[arg(short, long, value_name = "PATH")]
    filename: Vec<PathBuf>,

    /// Read every namespace of the cluster
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "paths", "filename"])]
    all_namespaces: bool,

    #[command(flatten)]
    exclude: ExcludeFlags,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl InputFlags {
    /// These files or, if there are none, one namespace of the cluster.
    pub fn of(files: Vec<PathBuf>, kubectl: KubectlFlags) -> Self {
        Self {
            paths: files,
            filename: Vec::new(),
            all_namespaces: false,
            exclude: ExcludeFlags {
                exclude: Vec::new(),
            },
            kubectl,
        }
    }

    pub fn is_cluster(&self) -> bool {
        self.paths.is_empty() && self.filename.is_empty()
    }

    /// Adds the Calendars that `cronjobs` name, if those came from the cluster.
    pub fn fetch_calendars(
        &self,
        cronjobs: &[Value],
        calendars: &mut Calendars,
    ) -> anyhow::Result<()> {
        let mut names = HashSet::new();
        for cronjob in cronjobs {
            let texts = cronjob["spec"]["calendars"]
                .as_array()
                .into_iter()
                .flatten();
            names.extend(
                texts.filter_map(|it| CalendarName::parse(it.as_str()?, namespace_of(cronjob))),
            );
        }
        if self.is_cluster() && !names.is_empty() {
            let names = Vec::from_iter(names);
            *calendars = block_on(async { self.kubectl.connect().await?.calendars(&names).await })?;
        }
        Ok(())
    }

    /// Maps each CronJob of these `flavours` through `visit`, on several threads.
    pub fn read<T: Send>(
        &self,
        flavours: &[Flavour],
        visit: impl Fn(Found<'_>) -> T + Sync,
    ) -> anyhow::Result<Input<T>> {
        self.read_named(flavours, None, visit)
    }

    /// Like [`Self::read`], for only the CronJobs that have `name`, if one is given.
    pub fn read_named<T: Send>(
        &self,
        flavours: &[Flavour],
        name: Option<&str>,
        visit: impl Fn(Found<'_>) -> T + Sync,
    ) -> anyhow::Result<Input<T>> {
        let paths = [self.paths.as_slice(), self.filename.as_slice()].concat();
        if paths.is_empty() {
            Ok(Input {
                cronjobs: block_on(self.read_cluster(flavours, name, visit))?,
                calendars: Calendars::new(),
                others: Vec::new(),
                patches: Vec::new(),
                passed_over: Vec::new(),
                kustomizations: Kustomizations::default(),
            })
        } else {
            self.read_files(&paths, flavours, name, visit)
        }
    }

    fn read_files<T: Send>(
        &self,
        paths: &[PathBuf],
        flavours: &[Flavour],
        name: Option<&str>,
        visit: impl Fn(Found<'_>) -> T + Sync,
    ) -> anyhow::Result<Input<T>> {
        let reading = manifest::read(paths, &self.exclude.patterns()?, |manifest| {
            (
                manifest.file.to_owned(),
                self.entry(manifest, flavours, name, &visit),
            )
        });
        let entries: Vec<(String, Entry<T>)> =
            reading.results.into_iter().collect::<Result<_, _>>()?;
        let with_cronjobs = entries
            .iter()
            .filter(|(_, entry)| matches!(entry, Entry::CronJob(_)));
        let with_cronjobs: HashSet<String> = with_cronjobs.map(|(file, _)| file.clone()).collect();
        let mut input = Input {
            cronjobs: Vec::new(),
            calendars: Calendars::new(),
            others: Vec::new(),
            patches: Vec::new(),
            passed_over: reading.passed_over,
            kustomizations: reading.kustomizations,
        };
        for (file, entry) in entries {
            match entry {
                Entry::CronJob(visited) => input.cronjobs.push(visited),
                Entry::Calendar(name, calendar) => {
                    input.others.push(format!("Calendar/{}", plain(&name.name)));
                    input.calendars.insert(name, calendar);
                }
                Entry::Patch => input.patches.push(file),
                Entry::Other { object, is_named } if is_named || with_cronjobs.contains(&file) => {
                    input.others.push(object);
                }
                Entry::Other { .. } | Entry::Nothing => {}
            }
        }
        input.patches.dedup();
        Ok(input)
    }

    fn entry<T>(
        &self,
        mut manifest: Manifest<'_>,
        flavours: &[Flavour],
        wanted: Option<&str>,
        visit: impl Fn(Found<'_>) -> T,
    ) -> Entry<T> {
        // As with kubectl, `-n` fills in a namespace that a file leaves out.
        if let Some(namespace) = self.kubectl.namespace.as_deref()
            && let Some(Value::Object(metadata)) = manifest.object.get_mut("metadata")
        {
            metadata.entry("namespace").or_insert(namespace.into());
        }
        let object = &manifest.object;
        if is_calendar(object) && !manifest.is_patch {
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            let spec = object
                .get("spec")
                .filter(|spec| !spec.is_null())
                .map_or("{}".to_owned(), Value::to_string);
            let calendar = SharedCalendar::read(&spec, jiff::Timestamp::MIN);
            return Entry::Calendar(
                CalendarName::new(namespace_of(object), name),
                Arc::new(calendar),
            );
        }
        let flavour = match Flavour::of(&manifest.object) {
            Some(flavour) if flavours.contains(&flavour) => flavour,
            _ => {
                let Some(kind) = manifest.object["kind"].as_str() else {
                    return Entry::Nothing;
                };
                let name = manifest.object["metadata"]["name"]
                    .as_str()
                    .unwrap_or_default();
                return Entry::Other {
                    object: format!("{}/{}", plain(kind), plain(name)),
                    is_named: manifest.is_named,
                };
            }
        };
        if wanted.is_some_and(|name| manifest.object["metadata"]["name"] != name) {
            return Entry::Nothing;
        }
        if manifest.is_patch && !manifest.is_named {
            return Entry::Patch;
        }
        Entry::CronJob(visit(Found {
            flavour,
            object: manifest.object,
            file: Some(manifest.path),
            is_patch: manifest.is_patch,
        }))
    }

    async fn read_cluster<T: Send>(
        &self,
        flavours: &[Flavour],
        name: Option<&str>,
        visit: impl Fn(Found<'_>) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let session = self.kubectl.connect().await?;
        let namespace = if self.all_namespaces {
            None
        } else {
            Some(session.namespace.as_str())
        };
        let mut all = Vec::new();
        for &flavour in flavours {
            let collection = match flavour {
                Flavour::Ours => Collection::of::<CronJob>(namespace),
                Flavour::BuiltIn => Collection::of::<built_in::CronJob>(namespace),
            };
            let selector = ListParams {
                field_selector: name.map(|name| format!("metadata.name={name}")),
                ..ListParams::default()
            };
            let items =
                match list_matching::<Box<RawValue>>(&session.cluster, &collection, selector).await
                {
                    // Our CRD need not be installed, and then there is no CronJob of ours.
                    Err(error) if error.code() == Some(404) => continue,
                    result => result.with_context(|| {
                        format!("cannot list {} CronJobs", flavour.api_version())
                    })?,
                };
            let visited: Vec<T> = items
                .into_par_iter()
                .map(|raw| {
                    Ok(visit(Found {
                        flavour,
                        object: serde_json::from_str(raw.get())?,
                        file: None,
                        is_patch: false,
                    }))
                })
                .collect::<serde_json::Result<_>>()?;
            all.extend(visited);
        }
        Ok(all)
    }
}

impl<T> Input<T> {
    /// Says on standard error what was found in folders and not read.
    pub fn tell_what_was_passed_over(&self) {
        let mut parts = summarize(&self.passed_over);
        if !self.patches.is_empty() {
            parts.push(format!(
                "{} of kustomize patches",
                counted(self.patches.len(), "file")
            ));
        }
        if !parts.is_empty() {
            eprintln!("Passed over {}.", listed(&parts));
        }
    }
}
