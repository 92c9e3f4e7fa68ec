//! Reads an AdmissionReview in one pass, into borrowed structs that name only what rules need.

use crate::{
    text::shorten,
    validation::{FieldError, Str, explain_type_error},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// The API server's own limit, so nothing that it sends is refused.
const MAX_NESTING: usize = 10_000;

/// The version of a review, which its answer repeats.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
pub enum ReviewVersion {
    #[default]
    #[serde(rename = "admission.k8s.io/v1")]
    V1,
    #[serde(rename = "admission.k8s.io/v1beta1")]
    V1Beta1,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    #[default]
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an AdmissionReview object")]
pub struct Review<R> {
    #[serde(default)]
    pub api_version: ReviewVersion,
    pub request: R,
}

/// A review's `request`. An object that is read as `IgnoredAny` is checked for syntax and skipped.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Envelope<'a, New, Old> {
    #[serde(borrow)]
    pub uid: Str<'a>,
    pub kind: Option<KindName<'a>>,
    #[serde(default)]
    pub operation: Operation,
    pub name: Option<Str<'a>>,
    pub namespace: Option<Str<'a>>,
    pub user_info: Option<&'a RawValue>,
    pub object: Option<New>,
    pub old_object: Option<Old>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct KindName<'a> {
    #[serde(borrow)]
    pub kind: Option<Str<'a>>,
}

/// What an answer repeats from its request.
#[derive(Debug)]
pub struct Subject {
    pub version: ReviewVersion,
    pub uid: String,
    pub name: String,
}

/// Why a body gets no answer at all.
#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("the body is not UTF-8 text")]
    NotText,
    #[error("the body nests more than {MAX_NESTING} levels deep")]
    TooDeep,
    #[error("the body is not an AdmissionReview with a request.uid: {}", shorten(&.0.to_string(), 200).escape_debug())]
    NotAReview(serde_json::Error),
}

/// The body as text, or why it cannot be a review.
pub fn body_text(body: &[u8]) -> Result<Cow<'_, str>, ReviewError> {
    let text = crate::text::decode(body).ok_or(ReviewError::NotText)?;
    if nests_too_deeply(text.as_bytes()) {
        return Err(ReviewError::TooDeep);
    }
    Ok(text)
}

fn nests_too_deeply(json: &[u8]) -> bool {
    // Each level takes an opening bracket. Counting those is vectorised, so it spares all but
    // huge bodies the walk below.
    if json.len() <= MAX_NESTING {
        return false;
    }
    let opened = memchr::memchr_iter(b'{', json).count() + memchr::memchr_iter(b'[', json).count();
    if opened <= MAX_NESTING {
        return false;
    }
    let mut depth = 0usize;
    let mut in_string = false;
    let mut escaped = false;
    for byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return true;
        }
    }
    false
}

/// The subject of a review whose other fields may be unreadable.
pub fn identify(text: &str) -> Result<Subject, ReviewError> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct BareEnvelope<'a> {
        uid: String,
        #[serde(borrow)]
        name: Option<&'a RawValue>,
    }
    let review: Review<BareEnvelope> =
        serde_json::from_str(text).map_err(ReviewError::NotAReview)?;
    // An answer needs only the UID, so a name of the wrong type reads as no name.
    let name = match review.request.name {
        Some(name) => serde_json::from_str(name.get()).unwrap_or_default(),
        None => String::new(),
    };
    Ok(Subject {
        version: review.api_version,
        uid: review.request.uid,
        name,
    })
}

/// Whether the stored object and the new one are unreadable for the same reason.
pub fn same_type_error<'a, T: Deserialize<'a>>(text: &'a str) -> bool {
    if let Ok(review) = serde_json::from_str::<Review<Envelope<&RawValue, &RawValue>>>(text)
        && let Some(new) = review.request.object
        && let Some(old) = review.request.old_object
        && let Some(new_error) = explain_type_error::<T>(new.get(), "")
        && let Some(old_error) = explain_type_error::<T>(old.get(), "")
    {
        return new_error == old_error;
    }
    false
}

/// Why the new object of a review, or its envelope, cannot be read as `T`.
pub fn type_error<'a, T: Deserialize<'a>>(text: &'a str) -> Option<FieldError> {
    let mut error = explain_type_error::<Review<Envelope<T, IgnoredAny>>>(text, "")?;
    if let Some(field) = error.field.strip_prefix("request.object.") {
        error.field = field.to_owned();
    }
    Some(error)
}
