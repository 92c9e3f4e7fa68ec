//! `cronwarden import`.

use super::{arguments, input::InputFlags, output::print};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults, built_in::move_zone_prefix},
    text::{counted, plain},
    validation::Verdict,
};
use anyhow::ensure;
use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::process::ExitCode;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The metadata that a user writes. The API server adds the rest.
const AUTHORED: [&str; 5] = ["name", "generateName", "namespace", "labels", "annotations"];

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Import only the CronJob of this name; repeatable
    #[arg(long, value_name = "NAME", value_parser = arguments::built_in_name)]
    name: Vec<String>,

    #[command(flatten)]
    input: InputFlags,
}

impl ImportArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let converted = self.read_and_convert()?;
        let now = Timestamp::now();
        let mut code = ExitCode::SUCCESS;
        for object in &converted {
            let verdict = Flavour::Ours.judge(object.clone(), &Defaults::STANDARD, now);
            report(object, &verdict);
            if !verdict.is_allowed() {
                code = ExitCode::FAILURE;
            }
        }
        let documents = converted
            .par_iter()
            .map(to_yaml)
            .collect::<Result<Vec<_>, _>>()?;
        print(&documents.join("---\n"))?;
        eprintln!("Converted {}.", counted(documents.len(), "CronJob"));
        Ok(code)
    }

    fn read_and_convert(&self) -> anyhow::Result<Vec<Value>> {
        let mut converted = self
            .input
            .read(&[Flavour::BuiltIn], |_, object| convert(object))?;
        if !self.name.is_empty() {
            converted.retain(|object| self.name.iter().any(|wanted| wanted == name_of(object)));
        }
        for wanted in &self.name {
            let is_found = converted.iter().any(|object| name_of(object) == wanted);
            ensure!(
                is_found,
                "no batch/v1 CronJob called {} was found",
                plain(wanted)
            );
        }
        Ok(converted)
    }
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
    for warning in &verdict.warnings {
        eprintln!("warning: {name}: {}: {}", warning.field, warning.message);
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

/// Our CronJob that runs as `built_in` does.
fn convert(mut built_in: Value) -> Value {
    let mut spec = built_in["spec"].take();
    if let Some(spec) = spec.as_object_mut() {
        spell_out_policy(spec);
        move_zone_prefix(spec);
    }
    json!({
        "apiVersion": Flavour::Ours.api_version(),
        "kind": "CronJob",
        "metadata": authored_metadata(&built_in),
        "spec": spec,
    })
}

fn authored_metadata(object: &Value) -> Map<String, Value> {
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
    metadata.retain(|field, value| AUTHORED.contains(&field.as_str()) && *value != json!({}));
    metadata
}

/// An unset policy means `Allow` to batch/v1 and `Forbid` to us, so it must be written down.
fn spell_out_policy(spec: &mut Map<String, Value>) {
    let policy = spec.get("concurrencyPolicy").unwrap_or(&Value::Null);
    if policy.is_null() || policy == "" {
        spec.insert("concurrencyPolicy".into(), "Allow".into());
    }
}
