//! Reads an AdmissionReview in one pass, into borrowed structs that name only what rules need.

use crate::{
    text::shorten,
    validation::{FieldError, Str, explain_type_error},
};
use k8s_openapi::api::authentication::v1::UserInfo;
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

/// A create or update, as a validating webhook sees it.
pub struct Request<'a, T> {
    /// The object as it would be stored.
    pub object: &'a T,
    /// The stored object, on an update.
    pub old: Option<&'a T>,
    /// The object's namespace.
    pub namespace: &'a str,
    /// The time of the request.
    pub now: jiff::Timestamp,
    pub(crate) user_info: Option<&'a RawValue>,
}

impl<'a, T> Request<'a, T> {
    /// A request to create `object`, made by no one in particular.
    pub fn create(object: &'a T, namespace: &'a str, now: jiff::Timestamp) -> Self {
        Self {
            object,
            old: None,
            namespace,
            now,
            user_info: None,
        }
    }

    /// Who made the request, if the review says.
    pub fn requester(&self) -> Option<UserInfo> {
        serde_json::from_str(self.user_info?.get()).ok()
    }
}

/// The body as text, or why it cannot be a review.
pub fn body_text(body: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = crate::text::decode(body).ok_or("the body is not UTF-8 text")?;
    if nests_too_deeply(text.as_bytes()) {
        return Err(format!(
            "the body nests more than {MAX_NESTING} levels deep"
        ));
    }
    Ok(text)
}

fn nests_too_deeply(json: &[u8]) -> bool {
    // Counting brackets is vectorised, and settles it for all but huge bodies.
    if json.len() <= MAX_NESTING
        || memchr::memchr_iter(b'{', json).count() + memchr::memchr_iter(b'[', json).count()
            <= MAX_NESTING
    {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0usize, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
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

/// A long update as the API server writes it, without its second half, which defaulting ignores.
///
/// Should the cut fall anywhere but directly inside `request`, the result does not parse.
pub fn without_old_object(text: &str) -> Option<String> {
    const WORTH_CUTTING: usize = 8 << 10;
    let from_api_server = text.starts_with(r#"{"kind":"AdmissionReview","apiVersion":"#)
        && text.trim_end().ends_with("}}");
    let cut = (from_api_server && text.len() > WORTH_CUTTING)
        .then(|| memchr::memmem::find(text.as_bytes(), br#","oldObject":{"#))??;
    Some([text.get(..cut)?, "}}"].concat())
}

/// The subject of a review whose other fields may be unreadable.
pub fn identify(text: &str) -> Result<Subject, String> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct Identity<'a> {
        uid: String,
        #[serde(borrow)]
        name: Option<&'a RawValue>,
    }
    match serde_json::from_str::<Review<Identity>>(text) {
        Ok(Review {
            api_version,
            request,
        }) => {
            let name = request
                .name
                .and_then(|name| serde_json::from_str(name.get()).ok());
            Ok(Subject {
                version: api_version,
                uid: request.uid,
                name: name.unwrap_or_default(),
            })
        }
        Err(error) => Err(format!(
            "the body is not an AdmissionReview with a request.uid: {}",
            shorten(&error.to_string(), 200).escape_debug()
        )),
    }
}

/// Whether the stored object and the new one are unreadable for the same reason.
pub fn same_type_error<'a, T: Deserialize<'a>>(text: &'a str) -> bool {
    let Ok(review) = serde_json::from_str::<Review<Envelope<&RawValue, &RawValue>>>(text) else {
        return false;
    };
    let fault = |raw: Option<&'a RawValue>| explain_type_error::<T>(raw?.get(), "");
    let Envelope {
        object, old_object, ..
    } = review.request;
    fault(object).is_some_and(|new| Some(new) == fault(old_object))
}

/// Why the new object of a review, or its envelope, cannot be read as `T`.
pub fn type_error<'a, T: Deserialize<'a>>(text: &'a str) -> Option<FieldError> {
    let mut error = explain_type_error::<Review<Envelope<T, IgnoredAny>>>(text, "")?;
    if let Some(field) = error.field.strip_prefix("request.object.") {
        error.field = field.to_owned();
    }
    Some(error)
}
