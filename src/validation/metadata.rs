//! Labels and annotations, of an object or of a template in it.

use super::{Capped, FieldError, Str, Verdict, names};
use serde::Deserialize;
use std::fmt::Display;

/// The shape that a Job's template, a pod's template and a whole object share.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct WithMetadata<'a, S> {
    #[serde(borrow)]
    pub metadata: Option<LabelsAndAnnotations<'a>>,
    pub spec: Option<S>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct LabelsAndAnnotations<'a> {
    #[serde(borrow, deserialize_with = "Capped::entries")]
    labels: Capped<(Str<'a>, Option<Str<'a>>)>,
    #[serde(deserialize_with = "Capped::entries")]
    annotations: Capped<(Str<'a>, serde::de::IgnoredAny)>,
}

/// Reports the faults in the labels and annotations of the whole object in `json`.
pub fn check_own_metadata(json: &str, verdict: &mut Verdict) {
    let object =
        serde_json::from_str::<WithMetadata<'_, serde::de::IgnoredAny>>(json).unwrap_or_default();
    check_metadata(&"metadata", &object.metadata.unwrap_or_default(), verdict);
}

// Paths are passed as `Display`, so that a template with no fault formats none of them.
pub fn check_metadata(
    path: &dyn Display,
    metadata: &LabelsAndAnnotations<'_>,
    verdict: &mut Verdict,
) {
    let labels = format_args!("{path}.labels");
    for (key, value) in metadata.labels.iter() {
        if let Some(detail) = names::qualified_name(key) {
            verdict.deny(FieldError::invalid(labels, key, detail));
        }
        let value = value.as_deref().unwrap_or_default();
        if let Some(detail) = names::label_value(value) {
            verdict.deny(FieldError::invalid(labels, value, detail));
        }
    }
    let annotations = format_args!("{path}.annotations");
    for (key, _) in metadata.annotations.iter() {
        if let Some(detail) = names::qualified_name(&key.to_lowercase()) {
            verdict.deny(FieldError::invalid(annotations, key, detail));
        }
    }
}
