//! The traits that a kind implements, and the pure step from a body to a decision.

use super::{
    Patch, Request,
    answer::Answer,
    review::{self, Envelope, Operation, Review, ReviewError, Subject},
};
use crate::{
    client::Cluster,
    validation::{FieldError, Verdict},
};
use futures::future::BoxFuture;
use jiff::Timestamp;
use kube::Resource;
use serde::{Deserialize, de::IgnoredAny};

/// A defaulting webhook, served at `/mutate-<group>-<version>-<kind>`.
pub trait Mutate: Send + Sync + 'static {
    /// The custom resource.
    type Kind: Resource<DynamicType = ()>;
    /// The object as this webhook reads it: the kind itself, or a faster view of a few fields.
    type Object<'a>: Deserialize<'a>;

    /// Adds the defaults that `object` lacks.
    fn defaults(&self, object: &Self::Object<'_>, patch: &mut Patch);
}

/// A validating webhook, served at `/validate-<group>-<version>-<kind>`.
pub trait Validate: Send + Sync + 'static {
    /// The custom resource.
    type Kind: Resource<DynamicType = ()>;
    /// The object as this webhook reads it: the kind itself, or a faster view of a few fields.
    type Object<'a>: Deserialize<'a>;

    /// Reports every fault. On an update, faults that the stored object has too are forgiven.
    fn validate(&self, request: &Request<'_, Self::Object<'_>>, verdict: &mut Verdict);

    /// A further check that needs the API server, asked for only when `validate` finds no fault.
    /// `cluster` is `None` when the operator runs without one.
    fn verify(
        &self,
        _request: &Request<'_, Self::Object<'_>>,
        _cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        None
    }
}

/// A check in progress; see [`Validate::verify`].
pub type Verification = BoxFuture<'static, Verdict>;

/// An answer, and a check whose verdict must still be added to it.
pub struct Outcome {
    pub answer: Answer,
    pub pending: Option<Verification>,
}

/// Decides a review sent to a mutating webhook.
pub fn mutate<W: Mutate>(webhook: &W, body: &[u8]) -> Result<Outcome, ReviewError> {
    let text = review::body_text(body)?;
    let Ok(review) = serde_json::from_str::<Review<Envelope<W::Object<'_>, IgnoredAny>>>(&text)
    else {
        // The API server checks the schema next, and words a wrong type better than we could. So
        // only a fault outside the object is denied here.
        return unreadable(&text, review::type_error::<IgnoredAny>(&text));
    };
    let mut outcome = Outcome::allowing(subject_of(&review));
    match object_of::<W::Kind, _, _>(&review.request) {
        Ok(Some(object)) => webhook.defaults(object, &mut outcome.answer.patch),
        Ok(None) => {}
        Err(error) => outcome.answer.verdict.deny(error),
    }
    Ok(outcome)
}

/// Decides a review sent to a validating webhook.
pub fn validate<W: Validate>(
    webhook: &W,
    body: &[u8],
    cluster: Option<&Cluster>,
    now: Timestamp,
) -> Result<Outcome, ReviewError> {
    let text = review::body_text(body)?;
    if let Ok(review) = serde_json::from_str::<Review<Envelope<_, W::Object<'_>>>>(&text) {
        let old = match review.request.operation {
            Operation::Update => review.request.old_object.as_ref(),
            _ => None,
        };
        return Ok(decide(webhook, &review, old, cluster, now));
    }
    // An unreadable stored object must not block its own repair or deletion, so it is skipped.
    if let Ok(review) = serde_json::from_str::<Review<Envelope<_, IgnoredAny>>>(&text) {
        return Ok(decide(webhook, &review, None, cluster, now));
    }
    // The new object is unreadable. Like any other fault, that is forgiven if it is not new.
    if review::same_type_error::<W::Object<'_>>(&text) {
        return unreadable(&text, None);
    }
    unreadable(&text, review::type_error::<W::Object<'_>>(&text))
}

fn decide<'a, W: Validate, Old>(
    webhook: &W,
    review: &Review<Envelope<'a, W::Object<'a>, Old>>,
    old: Option<&W::Object<'a>>,
    cluster: Option<&Cluster>,
    now: Timestamp,
) -> Outcome {
    let envelope = &review.request;
    let mut outcome = Outcome::allowing(subject_of(review));
    match object_of::<W::Kind, _, _>(envelope) {
        Ok(Some(object)) => {
            let request = Request {
                object,
                old,
                namespace: envelope.namespace.as_deref().unwrap_or("default"),
                now,
                user_info: envelope.user_info,
            };
            outcome.answer.verdict = request.judge(webhook);
            if outcome.answer.verdict.is_allowed() {
                outcome.pending = webhook.verify(&request, cluster);
            }
        }
        Ok(None) => {}
        Err(error) => outcome.answer.verdict.deny(error),
    }
    outcome
}

/// The object to decide on. A deletion has none, and a review of the wrong kind is an error.
fn object_of<'e, K: Resource<DynamicType = ()>, New, Old>(
    envelope: &'e Envelope<'_, New, Old>,
) -> Result<Option<&'e New>, FieldError> {
    if matches!(envelope.operation, Operation::Delete | Operation::Connect) {
        return Ok(None);
    }
    let expected = K::kind(&());
    if let Some(named) = &envelope.kind
        && let Some(kind) = named.kind.as_deref()
        && kind != expected
    {
        let detail = format!("this path serves only {expected}");
        return Err(FieldError::invalid("request.kind.kind", kind, detail));
    }
    match &envelope.object {
        Some(object) => Ok(Some(object)),
        None => Err(FieldError::required(
            "request.object",
            "a create or update must carry its object",
        )),
    }
}

fn subject_of<New, Old>(review: &Review<Envelope<'_, New, Old>>) -> Subject {
    let name = review.request.name.as_deref().unwrap_or_default();
    Subject {
        version: review.api_version,
        uid: review.request.uid.to_string(),
        name: name.to_owned(),
    }
}

/// Answers a review that cannot be read in full: a denial for `error`, or else an admission.
fn unreadable(text: &str, error: Option<FieldError>) -> Result<Outcome, ReviewError> {
    let mut outcome = Outcome::allowing(review::identify(text)?);
    if let Some(error) = error {
        outcome.answer.verdict.deny(error);
    }
    Ok(outcome)
}

impl Outcome {
    fn allowing(subject: Subject) -> Self {
        let answer = Answer {
            subject,
            patch: Patch::default(),
            verdict: Verdict::default(),
        };
        Self {
            answer,
            pending: None,
        }
    }
}

/// Defaults `object` in place, as the API server would with the webhook's patch.
///
/// An object of the wrong shape is left as it is, for validation to report.
pub fn apply_defaults<W: Mutate>(webhook: &W, object: &mut serde_json::Value) {
    let json = object.to_string();
    let Ok(view) = serde_json::from_str(&json) else {
        return;
    };
    let mut patch = Patch::default();
    webhook.defaults(&view, &mut patch);
    json_patch::patch(object, &patch.0).ok();
}
