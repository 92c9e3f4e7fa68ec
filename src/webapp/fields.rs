//! Moves what is found in a WebApp's Deployment to the field of the WebApp that it came from.

use crate::{pod::check::container_field_in, validation::Verdict};

/// The field under which the Deployment is checked. No WebApp has it.
pub const DEPLOYMENT: &str = "deployment";
/// The fields that the container takes as they are.
const COPIED: [&str; 5] = ["image", "command", "args", "resources", "securityContext"];

pub fn relocate(mut verdict: Verdict) -> Verdict {
    for error in &mut verdict.errors {
        error.field = own_field(&error.field, &error.message());
    }
    for warning in &mut verdict.warnings {
        warning.field = own_field(&warning.field, &warning.message);
    }
    verdict
}

fn own_field(field: &str, message: &str) -> String {
    let Some(path) = field.strip_prefix(DEPLOYMENT) else {
        return field.to_owned();
    };
    if let Some(path) = path.strip_prefix(".spec.template.spec.")
        && let Some(own) = from_pod(path)
    {
        return format!("spec.{own}");
    }
    match container_field_in(message) {
        Some(own) => format!("spec.{own}"),
        None => "spec".to_owned(),
    }
}

fn from_pod(path: &str) -> Option<String> {
    if path.starts_with("imagePullSecrets") {
        return Some(path.to_owned());
    }
    let path = path.strip_prefix("containers[0].")?;
    if COPIED.iter().any(|field| path.starts_with(field)) {
        return Some(path.to_owned());
    }
    let (index, rest) = path.strip_prefix("env[")?.split_once(']')?;
    // The container's first variable is ours.
    let index = index.parse::<usize>().ok()?.checked_sub(1)?;
    Some(format!("env[{index}]{rest}"))
}
