//! The commonest mistakes in a Job template, found with no cluster.
//!
//! The dry run finds the rest. A rule here must never refuse what the API server takes.

use crate::{
    text::plain,
    validation::{
        Capped, FieldError, Str, Verdict, explain_type_error, names,
        quantity::{self, Quantity},
    },
};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::{collections::HashSet, fmt::Display};

const JOB: &str = "spec.jobTemplate";
const POD: &str = "spec.jobTemplate.spec.template";
/// Lists within lists multiply, so these are cut shorter.
const PER_CONTAINER: usize = 50;
const NOT_A_QUANTITY: &str = "must be a quantity, such as 500m, 0.5, 256Mi or 1G";

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Template<'a, S> {
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
    spec: Option<S>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Metadata<'a> {
    #[serde(borrow, deserialize_with = "Capped::entries")]
    labels: Capped<(Str<'a>, Option<Str<'a>>)>,
    #[serde(deserialize_with = "Capped::entries")]
    annotations: Capped<(Str<'a>, serde::de::IgnoredAny)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct JobSpec<'a> {
    parallelism: Option<i64>,
    completions: Option<i64>,
    backoff_limit: Option<i64>,
    active_deadline_seconds: Option<i64>,
    ttl_seconds_after_finished: Option<i64>,
    #[serde(borrow)]
    template: Option<Template<'a, PodSpec<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct PodSpec<'a> {
    #[serde(borrow)]
    restart_policy: Option<Str<'a>>,
    containers: Capped<Container<'a>>,
    init_containers: Capped<Container<'a>>,
    volumes: Capped<Volume<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Container<'a> {
    #[serde(borrow)]
    name: Option<Str<'a>>,
    image: Option<Str<'a>>,
    volume_mounts: Capped<Mount<'a>, PER_CONTAINER>,
    resources: Option<Resources<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Volume<'a> {
    #[serde(borrow)]
    name: Option<Str<'a>>,
    empty_dir: Option<EmptyDir<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct EmptyDir<'a> {
    #[serde(borrow)]
    size_limit: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Mount<'a> {
    #[serde(borrow)]
    name: Option<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Resources<'a> {
    #[serde(borrow, deserialize_with = "Capped::entries")]
    requests: Capped<(Str<'a>, &'a RawValue), PER_CONTAINER>,
    #[serde(deserialize_with = "Capped::entries")]
    limits: Capped<(Str<'a>, &'a RawValue), PER_CONTAINER>,
}

/// Reports the faults of the template in `json`.
pub fn check(json: &str, verdict: &mut Verdict) {
    type JobTemplate<'a> = Template<'a, JobSpec<'a>>;
    let Ok(job) = serde_json::from_str::<JobTemplate<'_>>(json) else {
        return verdict
            .errors
            .extend(explain_type_error::<JobTemplate<'_>>(json, JOB));
    };
    let spec = job.spec.unwrap_or_default();
    for (name, count) in [
        ("parallelism", spec.parallelism),
        ("completions", spec.completions),
        ("backoffLimit", spec.backoff_limit),
        ("activeDeadlineSeconds", spec.active_deadline_seconds),
        ("ttlSecondsAfterFinished", spec.ttl_seconds_after_finished),
    ] {
        verdict.at_least(format_args!("{JOB}.spec.{name}"), count, 0);
    }
    let pod = spec.template.unwrap_or_default();
    check_metadata(
        &format_args!("{JOB}.metadata"),
        &job.metadata.unwrap_or_default(),
        verdict,
    );
    check_metadata(
        &format_args!("{POD}.metadata"),
        &pod.metadata.unwrap_or_default(),
        verdict,
    );
    check_pod(&pod.spec.unwrap_or_default(), verdict);
}

/// Reports the faults in the labels and annotations of the whole object in `json`.
pub fn check_own_metadata(json: &str, verdict: &mut Verdict) {
    let object =
        serde_json::from_str::<Template<'_, serde::de::IgnoredAny>>(json).unwrap_or_default();
    check_metadata(&"metadata", &object.metadata.unwrap_or_default(), verdict);
}

fn check_metadata(path: &dyn Display, metadata: &Metadata<'_>, verdict: &mut Verdict) {
    let mut check = |map: &str, text: &str, fault: Option<&str>| {
        if let Some(detail) = fault {
            verdict.deny(FieldError::invalid(
                format_args!("{path}.{map}"),
                text,
                detail,
            ));
        }
    };
    for (key, value) in metadata.labels.iter() {
        let value = value.as_deref().unwrap_or_default();
        check("labels", key, names::qualified_name(key));
        check("labels", value, names::label_value(value));
    }
    for (key, _) in metadata.annotations.iter() {
        check(
            "annotations",
            key,
            names::qualified_name(&key.to_lowercase()),
        );
    }
}

fn check_pod(pod: &PodSpec<'_>, verdict: &mut Verdict) {
    let (field, advice) = (
        format_args!("{POD}.spec.restartPolicy"),
        "a Job needs \"OnFailure\" or \"Never\"",
    );
    match pod.restart_policy.as_deref() {
        Some("OnFailure" | "Never") => {}
        None | Some("") => verdict.deny(FieldError::required(field, advice)),
        Some(other) => verdict.deny(FieldError::invalid(field, other, advice)),
    }
    if pod.containers.is_empty() {
        verdict.deny(FieldError::required(
            format_args!("{POD}.spec.containers"),
            "a Job needs at least one container",
        ));
    }
    let volumes: HashSet<&str> = pod
        .volumes
        .iter()
        .filter_map(|volume| volume.name.as_deref())
        .collect();
    for (index, volume) in pod.volumes.iter().enumerate() {
        let size = volume
            .empty_dir
            .as_ref()
            .and_then(|dir| dir.size_limit)
            .map(RawValue::get);
        if let Some(size) = size.filter(|size| quantity::parse(size) == Quantity::Malformed) {
            let field = format_args!("{POD}.spec.volumes[{index}].emptyDir.sizeLimit");
            verdict.deny(FieldError::invalid(
                field,
                size.trim_matches('"'),
                NOT_A_QUANTITY,
            ));
        }
    }
    let mut taken = Vec::new();
    for (list, containers) in [
        ("containers", &pod.containers),
        ("initContainers", &pod.init_containers),
    ] {
        for (index, container) in containers.iter().enumerate() {
            let path = format_args!("{POD}.spec.{list}[{index}]");
            let name = container.name.as_deref().unwrap_or_default();
            let repeated = taken
                .contains(&name)
                .then_some("another container has this name");
            if let Some(detail) = names::dns_label(name).or(repeated) {
                verdict.deny(FieldError::invalid(
                    format_args!("{path}.name"),
                    name,
                    detail,
                ));
            }
            taken.push(name);
            if container.image.as_deref().is_none_or(str::is_empty) {
                verdict.deny(FieldError::required(
                    format_args!("{path}.image"),
                    "name the image to run",
                ));
            }
            for (index, mount) in container.volume_mounts.iter().enumerate() {
                let volume = mount.name.as_deref().unwrap_or_default();
                if !volumes.contains(volume) && !pod.volumes.is_cut() {
                    let field = format_args!("{path}.volumeMounts[{index}].name");
                    verdict.deny(FieldError::invalid(
                        field,
                        volume,
                        "no volume has this name; add it to the pod's volumes",
                    ));
                }
            }
            if let Some(resources) = &container.resources {
                check_resources(&path, resources, verdict);
            }
        }
    }
}

fn check_resources(container: &dyn Display, resources: &Resources<'_>, verdict: &mut Verdict) {
    let text = |amount: &RawValue| amount.get().trim_matches('"').to_owned();
    let limit_below = |name: &Str<'_>, request: i128| {
        let (_, limit) = resources
            .limits
            .iter()
            .find(|(limited, _)| limited == name)?;
        matches!(quantity::parse(limit.get()), Quantity::Milli(milli) if milli < request)
            .then_some(*limit)
    };
    for (list, amounts) in [
        ("limits", &resources.limits),
        ("requests", &resources.requests),
    ] {
        for (name, amount) in amounts.iter() {
            let detail = match quantity::parse(amount.get()) {
                Quantity::Malformed => NOT_A_QUANTITY.to_owned(),
                Quantity::Milli(..0) => "must be greater than or equal to 0".to_owned(),
                Quantity::Milli(request) if list == "requests" => {
                    match limit_below(name, request) {
                        Some(limit) => format!(
                            "must be less than or equal to the {} limit of {}",
                            plain(name),
                            plain(&text(limit))
                        ),
                        None => continue,
                    }
                }
                _ => continue,
            };
            let field = format!("{container}.resources.{list}[{}]", plain(name));
            verdict.deny(FieldError::invalid(field, &text(amount), detail));
        }
    }
}
