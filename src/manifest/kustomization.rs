//! What the kustomizations of a repository say about its other files.

use super::{absolute, sources, yaml};
use serde_json::Value;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// A schema or a configuration that names this is ours, or was written to the same end.
const OUR_GROUP: &str = "batch.tutorial.kubebuilder.io";

/// By their folders. Every path here is absolute.
#[derive(Default)]
pub struct Kustomizations {
    all: BTreeMap<PathBuf, Kustomization>,
    patch_files: HashSet<PathBuf>,
}

#[derive(Default)]
struct Kustomization {
    file: PathBuf,
    is_component: bool,
    /// Its resources and components, which are files or folders.
    includes: Vec<PathBuf>,
    patches: Vec<Patch>,
    replacements: Vec<PatchContent>,
    /// The field by which it labels or annotates pod templates, if it does.
    template_labels: Option<&'static str>,
    has_schema: bool,
    has_label_paths: bool,
}

struct Patch {
    /// The field of the kustomization that names it.
    field: &'static str,
    content: PatchContent,
    /// With a target, the patch's own kind and apiVersion do not count.
    target: Value,
}

enum PatchContent {
    File(PathBuf),
    Inline(String),
}

/// What overlays do to the CronJobs in each file.
pub struct Changes(HashMap<PathBuf, Vec<Arc<[Change]>>>);

struct Change {
    /// `None` if it may be for any CronJob.
    name: Option<String>,
    json: String,
}

impl Changes {
    /// Whether some overlay sets a `field` of that name in the CronJob `name` of `file`.
    pub fn may_set(&self, file: &Path, name: &str, field: &str) -> bool {
        // A field is a key in a merge patch, and the end of a path in the others.
        let forms = [
            format!("\"{field}\":"),
            format!("/{field}\""),
            format!("/{field}/-\""),
            format!(".{field}\""),
        ];
        let mut changes = self
            .0
            .get(&absolute(file))
            .into_iter()
            .flatten()
            .flat_map(|it| it.iter());
        changes.any(|change| {
            // A base may have put a prefix or a suffix on the name.
            change
                .name
                .as_ref()
                .is_none_or(|target| target.contains(name))
                && forms.iter().any(|form| change.json.contains(form))
        })
    }
}

/// A kustomization that will treat our CronJobs differently from built-in ones.
pub struct MissingSchema {
    pub file: String,
    pub line: Option<usize>,
    pub field: &'static str,
    pub effect: &'static str,
    /// Whether our component is what would mend it.
    pub needs_component: bool,
}

impl Kustomizations {
    /// Reads those among `files`, those in the folders above `roots`, and all that they include.
    pub(super) fn around<'a>(roots: &[PathBuf], files: impl Iterator<Item = &'a Path>) -> Self {
        let mut folders = Vec::new();
        for file in files.filter(|file| FILE_NAMES.iter().any(|name| file.ends_with(name))) {
            folders.extend(absolute(file).parent().map(Path::to_owned));
        }
        for root in roots.iter().filter(|root| *root != sources::STANDARD_INPUT) {
            folders.extend(absolute(root).ancestors().skip(1).map(Path::to_owned));
        }
        let mut kustomizations = Self::default();
        let mut tried = HashSet::new();
        while let Some(folder) = folders.pop() {
            let is_new = tried.insert(folder.clone());
            if is_new && let Some(kustomization) = Kustomization::read(&folder) {
                folders.extend(
                    kustomization
                        .includes
                        .iter()
                        .filter(|path| !has_manifest_extension(path))
                        .cloned(),
                );
                for patch in &kustomization.patches {
                    if let PatchContent::File(path) = &patch.content {
                        kustomizations.patch_files.insert(path.clone());
                    }
                }
                kustomizations.all.insert(folder, kustomization);
            }
        }
        kustomizations
    }

    pub(super) fn is_patch(&self, file: &Path) -> bool {
        !self.patch_files.is_empty() && self.patch_files.contains(&absolute(file))
    }

    /// Whether a kustomization that lacks our schema has one of `files` among its own resources.
    pub fn any_is_built_without_schema(&self, files: &[PathBuf]) -> bool {
        let files: HashSet<PathBuf> = files.iter().map(|file| absolute(file)).collect();
        self.all.iter().any(|(folder, kustomization)| {
            kustomization
                .includes
                .iter()
                .any(|path| files.contains(path))
                && !self.in_build_of(folder).iter().any(|it| it.has_schema)
        })
    }

    /// Where our schema is needed and absent, given the file and the name of each CronJob of ours.
    pub fn missing_schemas(&self, cronjobs: &[(&Path, &str)]) -> Vec<MissingSchema> {
        let mut missing = Vec::new();
        if self.all.is_empty() || cronjobs.is_empty() {
            return missing;
        }
        let mut names: HashMap<PathBuf, Vec<&str>> = HashMap::new();
        for (file, name) in cronjobs {
            names.entry(absolute(file)).or_default().push(name);
        }
        for (folder, kustomization) in &self.all {
            if kustomization.patches.is_empty() && kustomization.template_labels.is_none() {
                continue;
            }
            let build = self.in_build_of(folder);
            let files = build.iter().flat_map(|it| &it.includes);
            let ours: Vec<&str> = files
                .filter_map(|file| names.get(file))
                .flatten()
                .copied()
                .collect();
            if ours.is_empty() {
                continue;
            }
            if let Some(patch) = kustomization.patches.iter().find(|it| it.misses(&ours)) {
                let effect = "a target with the group batch matches no Cronwarden CronJob; write batch.tutorial.kubebuilder.io, or no group";
                missing.push(MissingSchema {
                    needs_component: false,
                    ..kustomization.missing(patch.field, effect)
                });
            }
            if !build.iter().any(|it| it.has_schema)
                && let Some(patch) = kustomization
                    .patches
                    .iter()
                    .find(|it| it.merges_lists_of_ours())
            {
                let effect = "will replace whole lists of a Cronwarden CronJob, and so drop fields such as command and envFrom";
                missing.push(kustomization.missing(patch.field, effect));
            }
            if !build.iter().any(|it| it.has_label_paths)
                && let Some(field) = kustomization.template_labels
            {
                missing.push(kustomization.missing(
                    field,
                    "will not reach the Jobs and pods of a Cronwarden CronJob",
                ));
            }
        }
        missing
    }

    /// For each file, the patches and replacements for CronJobs in the builds that it is part of.
    pub fn changes(&self) -> Changes {
        let mut by_file: HashMap<PathBuf, Vec<Arc<[Change]>>> = HashMap::new();
        for (folder, kustomization) in &self.all {
            let changes: Arc<[Change]> = kustomization.changes().into();
            if changes.is_empty() {
                continue;
            }
            for file in self.in_build_of(folder).iter().flat_map(|it| &it.includes) {
                by_file
                    .entry(file.clone())
                    .or_default()
                    .push(changes.clone());
            }
        }
        Changes(by_file)
    }

    /// The kustomization in `folder` and all that it includes. A component works on what the
    /// kustomizations that include it have gathered, so it is in their builds.
    fn in_build_of(&self, folder: &Path) -> Vec<&Kustomization> {
        let mut build = Vec::new();
        let mut seen = HashSet::new();
        let mut folders = vec![folder];
        if self.all.get(folder).is_some_and(|it| it.is_component) {
            let users = self
                .all
                .iter()
                .filter(|(_, it)| it.includes.iter().any(|path| path == folder));
            folders.extend(users.map(|(folder, _)| folder.as_path()));
        }
        while let Some(folder) = folders.pop() {
            let is_new = seen.insert(folder);
            if is_new && let Some(kustomization) = self.all.get(folder) {
                build.push(kustomization);
                folders.extend(kustomization.includes.iter().map(PathBuf::as_path));
            }
        }
        build
    }
}

impl Kustomization {
    fn read(folder: &Path) -> Option<Self> {
        let file = FILE_NAMES
            .iter()
            .map(|name| folder.join(name))
            .find(|file| file.is_file())?;
        let fields = documents_in(&file).into_iter().next()?;
        let mut kustomization = Self {
            file,
            is_component: fields["kind"] == "Component",
            template_labels: template_labels(&fields),
            ..Self::default()
        };
        for include in ["resources", "bases", "components"]
            .iter()
            .flat_map(|list| texts(&fields[list]))
        {
            if is_remote(include) {
                // We do not fetch, so we take the word of its address.
                kustomization.has_schema |= include.contains("cronwarden");
                kustomization.has_label_paths |= include.contains("cronwarden");
            } else {
                kustomization.includes.push(absolute(&folder.join(include)));
            }
        }
        kustomization.has_schema |=
            texts(&fields["openapi"]["path"]).any(|path| names_our_group(folder, path));
        kustomization.has_label_paths |=
            texts(&fields["configurations"]).any(|path| names_our_group(folder, path));
        for field in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
            for entry in fields[field].as_array().into_iter().flatten() {
                kustomization.add_patches(folder, field, entry);
            }
        }
        for replacement in fields["replacements"].as_array().into_iter().flatten() {
            kustomization
                .replacements
                .push(match replacement["path"].as_str() {
                    Some(path) => PatchContent::of(folder, path),
                    None => PatchContent::Inline(replacement.to_string()),
                });
        }
        for transformer in texts(&fields["transformers"]) {
            for config in PatchContent::of(folder, transformer).documents() {
                if config["kind"]
                    .as_str()
                    .is_some_and(|kind| kind.starts_with("Patch"))
                {
                    kustomization.add_patches(folder, "transformers", &config);
                }
            }
        }
        Some(kustomization)
    }

    /// `entry` is a path, a patch as text, or an object that has those in its fields.
    fn add_patches(&mut self, folder: &Path, field: &'static str, entry: &Value) {
        let holders = [
            entry,
            &entry["path"],
            &entry["paths"],
            &entry["patch"],
            &entry["patches"],
        ];
        for text in holders.into_iter().flat_map(texts) {
            self.patches.push(Patch {
                field,
                content: PatchContent::of(folder, text),
                target: entry["target"].clone(),
            });
        }
    }

    fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for patch in &self.patches {
            for document in patch.content.documents() {
                let (kind, name) = match &patch.target {
                    Value::Null => (&document["kind"], &document["metadata"]["name"]),
                    target => (&target["kind"], &target["name"]),
                };
                // A target's name may be a pattern.
                let name = name.as_str().filter(|name| !name.contains(['*', '+', '[']));
                if kind == "CronJob" {
                    changes.push(Change {
                        name: name.map(str::to_owned),
                        json: document.to_string(),
                    });
                }
            }
        }
        let replacements = self.replacements.iter().flat_map(PatchContent::documents);
        for json in replacements
            .map(|it| it.to_string())
            .filter(|it| it.contains("CronJob"))
        {
            changes.push(Change { name: None, json });
        }
        changes
    }

    fn missing(&self, field: &'static str, effect: &'static str) -> MissingSchema {
        let text = sources::read(&self.file)
            .map(|file| file.text)
            .unwrap_or_default();
        let documents = yaml::split(&text);
        let here = absolute(Path::new("."));
        MissingSchema {
            file: sources::name(self.file.strip_prefix(here).unwrap_or(&self.file)),
            line: documents
                .first()
                .map(|document| document.lines_under("").of(field)),
            field,
            effect,
            needs_component: true,
        }
    }
}

impl Patch {
    /// Whether it would be for one of the CronJobs with these `names`, were they built-in ones.
    fn misses(&self, names: &[&str]) -> bool {
        let name = self.target["name"].as_str();
        self.target["group"] == "batch"
            && self.target["kind"] == "CronJob"
            && name.is_none_or(|name| names.contains(&name))
    }

    fn merges_lists_of_ours(&self) -> bool {
        let may_target_ours = match self.target["group"].as_str() {
            Some(group) => group.starts_with("batch.") || group == ".*",
            None => true,
        };
        self.content.documents().iter().any(|patch| {
            let is_for_ours = if self.target.is_object() {
                may_target_ours
            } else {
                patch["apiVersion"]
                    .as_str()
                    .is_some_and(|version| version.starts_with(OUR_GROUP))
            };
            is_for_ours && has_list_of_objects(&patch["spec"]["jobTemplate"])
        })
    }
}

impl PatchContent {
    fn of(folder: &Path, text: &str) -> Self {
        if text.contains('\n') || text.starts_with(['{', '[']) {
            Self::Inline(text.to_owned())
        } else {
            Self::File(absolute(&folder.join(text)))
        }
    }

    fn documents(&self) -> Vec<Value> {
        match self {
            Self::File(path) => documents_in(path),
            Self::Inline(text) => documents_of(text),
        }
    }
}

/// A file that cannot be read says nothing here; kustomize will complain of it.
fn documents_in(path: &Path) -> Vec<Value> {
    match text_of(path) {
        Some(text) => documents_of(&text),
        None => Vec::new(),
    }
}

/// A kustomization may name a device or a pipe, which would never end.
fn text_of(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(sources::read(path).ok()?.text)
}

fn documents_of(text: &str) -> Vec<Value> {
    yaml::split(text)
        .iter()
        .filter_map(|document| document.parse("").ok())
        .collect()
}

/// The text in `value`, or each text in it if it is a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().into_iter().flatten();
    items.chain([value]).filter_map(Value::as_str)
}

fn is_remote(include: &str) -> bool {
    include.contains("://") || include.starts_with("git@") || include.starts_with("github.com/")
}

fn has_manifest_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it == "yaml" || it == "yml" || it == "json")
}

fn names_our_group(folder: &Path, path: &str) -> bool {
    if is_remote(path) {
        return path.contains("cronwarden");
    }
    text_of(&folder.join(path)).is_some_and(|text| text.contains(OUR_GROUP))
}

fn template_labels(fields: &Value) -> Option<&'static str> {
    let mut labels = fields["labels"].as_array().into_iter().flatten();
    if labels.any(|it| it["includeTemplates"] == true || it["includeSelectors"] == true) {
        return Some("labels");
    }
    ["commonLabels", "commonAnnotations"]
        .into_iter()
        .find(|field| {
            fields[field]
                .as_object()
                .is_some_and(|pairs| !pairs.is_empty())
        })
}

/// Lists of plain values are replaced on a built-in CronJob too, and so are tolerations.
fn has_list_of_objects(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(Value::is_object),
        Value::Object(fields) => fields.iter().any(|(name, value)| {
            !matches!(&**name, "tolerations" | "affinity") && has_list_of_objects(value)
        }),
        _ => false,
    }
}

/// Removes what speaks to kustomize in a patch, such as `$patch: replace`, and is no field.
pub fn strip_directives(patch: &mut Value) {
    match patch {
        Value::Object(fields) => {
            fields.retain(|name, _| !name.starts_with('$'));
            for value in fields.values_mut() {
                strip_directives(value);
            }
        }
        Value::Array(items) => {
            for item in items {
                strip_directives(item);
            }
        }
        _ => {}
    }
}
