//! `cronwarden import`.

use super::{output::print, target::Source};
use crate::{
    cronjob::{admit::offline::Flavour, api::Defaults},
    schedule::ZonePrefix,
    text::{counted, plain},
};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::process::ExitCode;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(clap::Args)]
pub struct Import {
    /// Import only the CronJob of this name; repeatable
    #[arg(long, value_name = "NAME")]
    name: Vec<String>,

    #[command(flatten)]
    source: Source,
}

impl Import {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let name = |object: &Value| {
            object["metadata"]["name"]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        let mut converted = self
            .source
            .read(&[Flavour::BuiltIn], |_, object| convert(object))?;
        converted.retain(|object| self.name.is_empty() || self.name.contains(&name(object)));
        if let Some(missing) = self
            .name
            .iter()
            .find(|wanted| !converted.iter().any(|object| name(object) == **wanted))
        {
            anyhow::bail!("no batch/v1 CronJob called {} was found", plain(missing));
        }
        let (now, mut refused) = (jiff::Timestamp::now(), false);
        for object in &converted {
            let name = plain(&name(object));
            if object["spec"]["schedule"]
                .as_str()
                .is_some_and(|schedule| schedule.starts_with("@every"))
            {
                eprintln!("warning: {name}: @every will count from the new object's creation");
            }
            let verdict = Flavour::Ours.judge(object.clone(), &Defaults::STANDARD, now);
            for warning in verdict.warnings {
                eprintln!("warning: {name}: {}: {}", warning.field, warning.message);
            }
            for error in verdict.errors {
                eprintln!("error: {name}: admission will refuse it until this is fixed: {error}");
                refused = true;
            }
        }
        let documents = converted
            .par_iter()
            .map(to_yaml)
            .collect::<Result<Vec<_>, _>>()?;
        print(&documents.join("---\n"))?;
        eprintln!("Converted {}.", counted(documents.len(), "CronJob"));
        Ok(if refused {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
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

/// Keeps what a user wrote, and drops what the API server added.
fn convert(mut source: Value) -> Value {
    let mut metadata = source["metadata"].as_object().cloned().unwrap_or_default();
    metadata
        .get_mut("annotations")
        .and_then(Value::as_object_mut)
        .map(|map| map.remove(LAST_APPLIED));
    let authored = ["name", "generateName", "namespace", "labels", "annotations"];
    metadata.retain(|field, value| authored.contains(&field.as_str()) && *value != json!({}));
    let mut spec = source["spec"].take();
    if let Some(spec) = spec.as_object_mut() {
        // Left out, it means Allow there and Forbid here.
        if spec
            .get("concurrencyPolicy")
            .is_none_or(|policy| policy.is_null() || policy == "")
        {
            spec.insert("concurrencyPolicy".into(), "Allow".into());
        }
        let prefixed = spec
            .get("schedule")
            .and_then(Value::as_str)
            .and_then(ZonePrefix::split);
        if let Some((zone, schedule)) =
            prefixed.map(|prefix| (prefix.zone.to_owned(), prefix.schedule.to_owned()))
        {
            spec.insert("schedule".into(), schedule.into());
            // The built-in controller lets the prefix win, and reads an empty one as UTC.
            spec.insert(
                "timeZone".into(),
                if zone.is_empty() {
                    "UTC".into()
                } else {
                    zone.into()
                },
            );
        }
    }
    json!({"apiVersion": Flavour::Ours.api_version(), "kind": "CronJob", "metadata": metadata, "spec": spec})
}
