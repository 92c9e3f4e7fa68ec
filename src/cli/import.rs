//! `cronwarden import`.

use super::{
    arguments,
    crd::KUSTOMIZE_ADVICE,
    input::{Found, Input, InputFlags},
    output::print,
};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults, import},
    text::{counted, listed, plain},
    validation::Verdict,
};
use anyhow::ensure;
use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Import only the CronJob of this name; repeatable
    #[arg(long, value_name = "NAME", value_parser = arguments::built_in_name)]
    name: Vec<String>,

    #[command(flatten)]
    input: InputFlags,
}

struct Converted {
    object: Value,
    file: Option<PathBuf>,
    is_patch: bool,
}

impl ImportArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let input = self.read_and_convert()?;
        let now = Timestamp::now();
        let mut code = ExitCode::SUCCESS;
        for Converted { object, .. } in input.cronjobs.iter().filter(|it| !it.is_patch) {
            let verdict = Flavour::Ours.judge(object.clone(), &Defaults::STANDARD, now);
            report(object, &verdict);
            if !verdict.is_allowed() {
                code = ExitCode::FAILURE;
            }
        }
        let documents = input
            .cronjobs
            .par_iter()
            .map(|converted| to_yaml(&converted.object))
            .collect::<Result<Vec<_>, _>>()?;
        print(&documents.join("---\n"))?;
        report_the_rest(&input);
        eprintln!("Converted {}.", counted(documents.len(), "CronJob"));
        Ok(code)
    }

    fn read_and_convert(&self) -> anyhow::Result<Input<Converted>> {
        let mut input = self.input.read(&[Flavour::BuiltIn], convert)?;
        if self.name.is_empty() {
            return Ok(input);
        }
        let is_unwanted =
            |it: &mut Converted| !self.name.iter().any(|wanted| wanted == name_of(&it.object));
        for unwanted in input.cronjobs.extract_if(.., is_unwanted) {
            if unwanted.file.is_some() {
                input
                    .others
                    .push(format!("CronJob/{}", plain(name_of(&unwanted.object))));
            }
        }
        for wanted in &self.name {
            let is_found = input
                .cronjobs
                .iter()
                .any(|it| name_of(&it.object) == wanted);
            ensure!(
                is_found,
                "no batch/v1 CronJob called {} was found",
                plain(wanted)
            );
        }
        Ok(input)
    }
}

fn convert(found: Found<'_>) -> Converted {
    Converted {
        object: if found.is_patch {
            import::patch(found.object)
        } else {
            import::cronjob(found.object)
        },
        file: found.file.map(Path::to_owned),
        is_patch: found.is_patch,
    }
}

/// Says on standard error what the output lacks, for someone who would save it over the input.
fn report_the_rest(input: &Input<Converted>) {
    if !input.others.is_empty() {
        let mut named: Vec<String> = input.others.iter().take(MOST_NAMED).cloned().collect();
        if input.others.len() > MOST_NAMED {
            named.push(format!("{} more", input.others.len() - MOST_NAMED));
        }
        eprintln!(
            "warning: left out of the output, so keep the input for them: {}",
            listed(&named)
        );
    }
    for file in &input.patches {
        eprintln!(
            "warning: {file} is a kustomize patch; import it by name to give it the new apiVersion"
        );
    }
    let files: Vec<PathBuf> = input
        .cronjobs
        .iter()
        .filter_map(|it| it.file.clone())
        .collect();
    if input.kustomizations.any_is_built_without_schema(&files) {
        eprintln!(
            "warning: kustomize's patches and labels will not work as they did on batch/v1; {KUSTOMIZE_ADVICE}"
        );
    }
    input.tell_what_was_passed_over();
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

/// Says on standard error what to know before applying `object`.
fn report(object: &Value, verdict: &Verdict) {
    let name = plain(name_of(object));
    if let Some(schedule) = object["spec"]["schedule"].as_str()
        && schedule.starts_with("@every")
    {
        eprintln!("warning: {name}: @every will count from the new object's creation");
    }
    if object["spec"]["suspend"] == true {
        eprintln!(
            "warning: {name}: it is suspended, as its source is, and takes over nothing until it is resumed"
        );
    }
    for warning in &verdict.warnings {
        eprintln!("warning: {name}: {warning}");
    }
    for error in &verdict.errors {
        eprintln!("error: {name}: admission will refuse it until this is fixed: {error}");
    }
}

fn to_yaml(object: &Value) -> Result<String, serde_saphyr::SerializeError> {
    // Block scalars read better, but kubectl cannot parse one that starts with a tab.
    let prefer_block_scalars = !object.to_string().contains("\\t");
    serde_saphyr::to_string_with_options(
        object,
        serde_saphyr::ser_options! { prefer_block_scalars: prefer_block_scalars },
    )
}
