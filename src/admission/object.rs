//! The view of an object that validating webhooks read.

use crate::validation::{FieldError, Str, Verdict};
use serde::Deserialize;

/// How many random characters the API server appends to `generateName`.
const GENERATED_SUFFIX: usize = 5;

/// An object as rules read it: its spec, and a little of its metadata.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct Specified<'a, Spec: Default> {
    #[serde(borrow, default)]
    pub metadata: Metadata<'a>,
    #[serde(default)]
    pub spec: Spec,
}

/// The metadata that rules read.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Metadata<'a> {
    #[serde(borrow)]
    pub name: Option<Str<'a>>,
    pub generate_name: Option<Str<'a>>,
    pub uid: Option<Str<'a>>,
    pub creation_timestamp: Option<Str<'a>>,
}

impl Metadata<'_> {
    /// When the object was created; `now` if it is yet to be.
    pub fn created(&self, now: jiff::Timestamp) -> jiff::Timestamp {
        self.creation_timestamp
            .as_ref()
            .and_then(|time| time.parse().ok())
            .unwrap_or(now)
    }

    /// The object's name, or one of the shape that the API server will generate.
    pub fn effective_name(&self) -> std::borrow::Cow<'_, str> {
        match (self.name.as_deref(), self.generate_name.as_deref()) {
            (None | Some(""), Some(prefix)) => {
                (prefix.to_owned() + &"x".repeat(GENERATED_SUFFIX)).into()
            }
            (name, _) => name.unwrap_or_default().into(),
        }
    }

    /// Denies a name of more than `limit` characters, blaming the prefix of a generated one.
    pub fn limit_name(&self, limit: usize, verdict: &mut Verdict) {
        let name = self.effective_name();
        if name.len() <= limit {
            return;
        }
        let generated = |prefix: &&str| {
            prefix.len() + GENERATED_SUFFIX > limit
                && prefix
                    .get(..limit - GENERATED_SUFFIX)
                    .is_some_and(|start| name.starts_with(start))
        };
        verdict.deny(match self.generate_name.as_deref().filter(generated) {
            Some(prefix) => {
                let room = limit - GENERATED_SUFFIX;
                let detail = format!("must be no more than {room} characters, as {GENERATED_SUFFIX} are added and a name must be no more than {limit} characters");
                FieldError::invalid("metadata.generateName", prefix, detail)
            }
            None => {
                let detail = format!("must be no more than {limit} characters");
                FieldError::invalid("metadata.name", &name, detail)
            }
        });
    }
}
