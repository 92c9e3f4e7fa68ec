//! The traits that a kind implements, and the pure step from a body to a decision.

use super::{
    Patch, Request,
    answer::Answer,
    review::{self, Envelope, Operation, Review, Subject},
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
    /// There is no cluster under `--standalone`.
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

/// Decides a review sent to a mutating webhook. An error is the text of a 400.
pub fn mutate<W: Mutate>(webhook: &W, body: &[u8]) -> Result<Outcome, String> {
    let text = review::body_text(body)?;
    let read =
        |text| serde_json::from_str::<Review<Envelope<W::Object<'_>, IgnoredAny>>>(text).ok();
    let shortened = review::without_old_object(&text);
    let review = shortened
        .as_deref()
        .and_then(read)
        .filter(|review| review.request.object.is_some());
    let Some(review) = review.or_else(|| read(&text)) else {
        // The API server checks the schema next, and words a wrong type better than we could.
        return unreadable(&text, review::type_error::<IgnoredAny>(&text));
    };
    let mut outcome = Outcome::to(&review);
    if let Some(object) = object_of::<W::Kind, _, _>(&review.request, &mut outcome.answer.verdict) {
        webhook.defaults(object, &mut outcome.answer.patch);
    }
    Ok(outcome)
}

/// Decides a review sent to a validating webhook. An error is the text of a 400.
pub fn validate<W: Validate>(
    webhook: &W,
    body: &[u8],
    cluster: Option<&Cluster>,
    now: Timestamp,
) -> Result<Outcome, String> {
    let text = review::body_text(body)?;
    if let Ok(review) = serde_json::from_str::<Review<Envelope<_, W::Object<'_>>>>(&text) {
        return Ok(decide(
            webhook,
            &review,
            review.request.old_object.as_ref(),
            cluster,
            now,
        ));
    }
    // An unreadable stored object must not block its own repair or deletion.
    if let Ok(review) = serde_json::from_str::<Review<Envelope<_, IgnoredAny>>>(&text) {
        return Ok(decide(webhook, &review, None, cluster, now));
    }
    let inherited = review::same_type_error::<W::Object<'_>>(&text);
    unreadable(
        &text,
        review::type_error::<W::Object<'_>>(&text).filter(|_| !inherited),
    )
}

fn decide<'a, W: Validate, Old>(
    webhook: &W,
    review: &Review<Envelope<'a, W::Object<'a>, Old>>,
    old: Option<&W::Object<'a>>,
    cluster: Option<&Cluster>,
    now: Timestamp,
) -> Outcome {
    let (envelope, mut outcome) = (&review.request, Outcome::to(review));
    if let Some(object) = object_of::<W::Kind, _, _>(envelope, &mut outcome.answer.verdict) {
        let request = Request {
            object,
            old: old.filter(|_| envelope.operation == Operation::Update),
            namespace: envelope.namespace.as_deref().unwrap_or("default"),
            now,
            user_info: envelope.user_info,
        };
        outcome.answer.verdict = judge(webhook, &request);
        if outcome.answer.verdict.is_allowed() {
            outcome.pending = webhook.verify(&request, cluster);
        }
    }
    outcome
}

/// The verdict of the local rules on what `request` changes.
fn judge<W: Validate>(webhook: &W, request: &Request<'_, W::Object<'_>>) -> Verdict {
    let mut verdict = Verdict::default();
    webhook.validate(request, &mut verdict);
    if let Some(old) = request.old.filter(|_| !verdict.is_silent()) {
        let mut inherited = Verdict::default();
        webhook.validate(
            &Request {
                object: old,
                ..*request
            },
            &mut inherited,
        );
        verdict.subtract(&inherited);
    }
    verdict
}

/// The object to decide on. A deletion has none, and a review of the wrong kind is denied.
fn object_of<'e, K: Resource<DynamicType = ()>, New, Old>(
    envelope: &'e Envelope<'_, New, Old>,
    verdict: &mut Verdict,
) -> Option<&'e New> {
    if matches!(envelope.operation, Operation::Delete | Operation::Connect) {
        return None;
    }
    let expected = K::kind(&());
    match envelope.kind.as_ref().and_then(|kind| kind.kind.as_deref()) {
        Some(kind) if kind != expected => {
            let detail = format!("this path serves only {expected}");
            verdict.accept(Err(FieldError::invalid("request.kind.kind", kind, detail)))
        }
        _ => verdict.accept(envelope.object.as_ref().ok_or_else(|| {
            FieldError::required("request.object", "a create or update must carry its object")
        })),
    }
}

fn unreadable(text: &str, error: Option<FieldError>) -> Result<Outcome, String> {
    let mut outcome = Outcome::allowing(review::identify(text)?);
    outcome.answer.verdict.errors.extend(error);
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

    fn to<New, Old>(review: &Review<Envelope<'_, New, Old>>) -> Self {
        Self::allowing(Subject {
            version: review.api_version,
            uid: review.request.uid.to_string(),
            name: review
                .request
                .name
                .as_deref()
                .unwrap_or_default()
                .to_owned(),
        })
    }
}

/// Defaults `object` in place, as the API server would with the webhook's patch.
pub fn apply_defaults<W: Mutate>(webhook: &W, object: &mut serde_json::Value) {
    let (json, mut patch) = (object.to_string(), Patch::default());
    if let Ok(view) = serde_json::from_str(&json) {
        webhook.defaults(&view, &mut patch);
    }
    json_patch::patch(object, &patch.0).ok();
}
