//! `cronwarden crd`.

use super::output::{print, print_json};
use crate::{
    app::CustomKind,
    crd::kustomize::{MARK, component},
    cronjob::api::CronJob,
};
use anyhow::{Context, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// What to tell someone whose kustomization lacks the component.
pub const KUSTOMIZE_ADVICE: &str = "run `cronwarden crd --kustomize FOLDER`, and list FOLDER under `components` in the kustomization that has the CronJob";

#[derive(clap::Args)]
pub struct CrdArgs {
    /// The kind; CronJob when absent
    #[arg(ignore_case = true)]
    kind: Option<CustomKind>,

    /// Print a JSON Schema of the kind's manifests, for editors and kubeconform
    #[arg(long)]
    json_schema: bool,

    /// Write a kustomize component there, with which patches and labels work as on batch/v1
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["kind", "json_schema"])]
    kustomize: Option<PathBuf>,
}

impl CrdArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(folder) = &self.kustomize {
            write_component(folder).with_context(|| format!("cannot write to {folder:?}"))?;
            return Ok(ExitCode::SUCCESS);
        }
        if self.json_schema {
            return print_json(&self.kind.unwrap_or_default().json_schema()?);
        }
        print(&self.kind.unwrap_or_default().crd()?)
    }
}

fn write_component(folder: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    let kustomization = fs::read_to_string(folder.join("kustomization.yaml")).unwrap_or_default();
    ensure!(
        kustomization.starts_with(MARK) || fs::read_dir(folder)?.next().is_none(),
        "it holds other files; name a new folder"
    );
    for (name, text) in component::<CronJob>()? {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}
