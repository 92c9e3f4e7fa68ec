//! The commonest mistakes in a Job template, found with no cluster.
//!
//! The dry run finds the rest. A rule here must never refuse what the API server takes.

use crate::{
    text::plain,
    validation::{
        Capped, FieldError, Str, Verdict, explain_type_error,
        metadata::{WithMetadata, check_metadata},
        names,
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
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct JobSpec<'a> {
    parallelism: Option<i64>,
    completions: Option<i64>,
    backoff_limit: Option<i64>,
    active_deadline_seconds: Option<i64>,
    ttl_seconds_after_finished: Option<i64>,
    #[serde(borrow)]
    template: Option<WithMetadata<'a, PodSpec<'a>>>,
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
    type JobTemplate<'a> = WithMetadata<'a, JobSpec<'a>>;
    let Ok(job) = serde_json::from_str::<JobTemplate<'_>>(json) else {
        if let Some(error) = explain_type_error::<JobTemplate<'_>>(json, JOB) {
            verdict.deny(error);
        }
        return;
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

fn check_pod(pod: &PodSpec<'_>, verdict: &mut Verdict) {
    let field = format_args!("{POD}.spec.restartPolicy");
    let advice = "a Job needs \"OnFailure\" or \"Never\"";
    match pod.restart_policy.as_deref() {
        Some("OnFailure" | "Never") => {}
        None | Some("") => verdict.deny(FieldError::required(field, advice)),
        Some(other) => verdict.deny(FieldError::invalid(field, other, advice)),
    }
    if pod.containers.is_empty() {
        let field = format_args!("{POD}.spec.containers");
        verdict.deny(FieldError::required(
            field,
            "a Job needs at least one container",
        ));
    }
    check_volumes(&pod.volumes, verdict);
    check_containers(pod, verdict);
}

fn check_volumes(volumes: &[Volume<'_>], verdict: &mut Verdict) {
    for (index, volume) in volumes.iter().enumerate() {
        if let Some(empty_dir) = &volume.empty_dir
            && let Some(size) = empty_dir.size_limit
            && quantity::parse(size.get()) == Quantity::Malformed
        {
            let field = format_args!("{POD}.spec.volumes[{index}].emptyDir.sizeLimit");
            verdict.deny(FieldError::invalid(field, unquoted(size), NOT_A_QUANTITY));
        }
    }
}

fn check_containers(pod: &PodSpec<'_>, verdict: &mut Verdict) {
    let volumes: HashSet<&str> = pod
        .volumes
        .iter()
        .filter_map(|volume| volume.name.as_deref())
        .collect();
    let mut taken = Vec::new();
    for (list, containers) in [
        ("containers", &pod.containers),
        ("initContainers", &pod.init_containers),
    ] {
        for (index, container) in containers.iter().enumerate() {
            let path = format_args!("{POD}.spec.{list}[{index}]");
            let name = container.name.as_deref().unwrap_or_default();
            check_container_name(&path, name, &taken, verdict);
            taken.push(name);
            if container.image.as_deref().is_none_or(str::is_empty) {
                let field = format_args!("{path}.image");
                verdict.deny(FieldError::required(field, "name the image to run"));
            }
            // A mount may name a volume that was cut from the list, so a cut list proves nothing.
            if !pod.volumes.is_cut() {
                check_mounts(&path, &container.volume_mounts, &volumes, verdict);
            }
            if let Some(resources) = &container.resources {
                check_resources(&path, resources, verdict);
            }
        }
    }
}

fn check_container_name(
    container: &dyn Display,
    name: &str,
    taken: &[&str],
    verdict: &mut Verdict,
) {
    let field = format_args!("{container}.name");
    if let Some(detail) = names::dns_label(name) {
        verdict.deny(FieldError::invalid(field, name, detail));
    } else if taken.contains(&name) {
        verdict.deny(FieldError::invalid(
            field,
            name,
            "another container has this name",
        ));
    }
}

fn check_mounts(
    container: &dyn Display,
    mounts: &[Mount<'_>],
    volumes: &HashSet<&str>,
    verdict: &mut Verdict,
) {
    for (index, mount) in mounts.iter().enumerate() {
        let volume = mount.name.as_deref().unwrap_or_default();
        if !volumes.contains(volume) {
            let field = format_args!("{container}.volumeMounts[{index}].name");
            let detail = "no volume has this name; add it to the pod's volumes";
            verdict.deny(FieldError::invalid(field, volume, detail).for_want_of_another());
        }
    }
}

fn check_resources(container: &dyn Display, resources: &Resources<'_>, verdict: &mut Verdict) {
    for (name, limit) in resources.limits.iter() {
        if let Some(detail) = amount_fault(name, limit, None) {
            let field = format!("{container}.resources.limits[{}]", plain(name));
            verdict.deny(FieldError::invalid(field, unquoted(limit), detail));
        }
    }
    for (name, request) in resources.requests.iter() {
        let limit = resources.limits.iter().find(|(limited, _)| limited == name);
        if let Some(detail) = amount_fault(name, request, limit.map(|(_, limit)| *limit)) {
            let field = format!("{container}.resources.requests[{}]", plain(name));
            verdict.deny(FieldError::invalid(field, unquoted(request), detail));
        }
    }
}

/// What is wrong with an `amount` of `resource`, which may be no more than `limit`.
fn amount_fault(resource: &str, amount: &RawValue, limit: Option<&RawValue>) -> Option<String> {
    let milli = match quantity::parse(amount.get()) {
        Quantity::Milli(milli) => milli,
        Quantity::Malformed => return Some(NOT_A_QUANTITY.to_owned()),
        Quantity::Unusual => return None,
    };
    if milli < 0 {
        return Some("must be greater than or equal to 0".to_owned());
    }
    if let Some(limit) = limit
        && let Quantity::Milli(most) = quantity::parse(limit.get())
        && milli > most
    {
        return Some(format!(
            "must be less than or equal to the {} limit of {}",
            plain(resource),
            plain(unquoted(limit))
        ));
    }
    None
}

fn unquoted(amount: &RawValue) -> &str {
    amount.get().trim_matches('"')
}
