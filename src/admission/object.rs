//! The view of an object that validating webhooks read.

use crate::validation::{FieldError, IGNORE, Ignored, Str, Verdict};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::{borrow::Cow, collections::HashMap};

/// How many random characters the API server appends to `generateName`.
const GENERATED_SUFFIX: usize = 5;

/// An object as rules read it: its spec, and a little of its metadata.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct Specified<'a, Spec: Default> {
    #[serde(borrow, default)]
    pub metadata: AdmittedMeta<'a>,
    #[serde(default)]
    pub spec: Spec,
}

/// The metadata that rules read.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct AdmittedMeta<'a> {
    #[serde(borrow)]
    pub name: Option<Str<'a>>,
    pub generate_name: Option<Str<'a>>,
    pub uid: Option<Str<'a>>,
    pub creation_timestamp: Option<Str<'a>>,
    /// They are parsed only when a rule asks for one.
    annotations: Option<&'a RawValue>,
}

impl AdmittedMeta<'_> {
    pub fn annotation(&self, key: &str) -> Option<String> {
        // Most objects lack it, and carry a copy of themselves in another annotation. Some writers
        // escape a slash, so we look for what follows it.
        let text = self.annotations?.get();
        let end_of_key = format!("{}\"", key.rsplit('/').next()?);
        memchr::memmem::find(text.as_bytes(), end_of_key.as_bytes())?;
        let all: HashMap<String, &RawValue> = serde_json::from_str(text).ok()?;
        serde_json::from_str(all.get(key)?.get()).ok()
    }

    pub fn ignored(&self) -> Ignored {
        Ignored(self.annotation(IGNORE))
    }

    /// When the object was created; `now` if it is yet to be.
    pub fn created(&self, now: Timestamp) -> Timestamp {
        match &self.creation_timestamp {
            Some(time) => time.parse().unwrap_or(now),
            None => now,
        }
    }

    /// The object's name, or one of the shape that the API server will generate.
    pub fn effective_name(&self) -> Cow<'_, str> {
        let name = self.name.as_deref().unwrap_or_default();
        if name.is_empty()
            && let Some(prefix) = self.generate_name.as_deref()
        {
            return Cow::Owned(format!("{prefix}{}", "x".repeat(GENERATED_SUFFIX)));
        }
        Cow::Borrowed(name)
    }

    /// Denies a name of more than `limit` characters, blaming the prefix of a generated one.
    pub fn limit_name(&self, limit: usize, verdict: &mut Verdict) {
        let name = self.effective_name();
        if name.len() <= limit {
            return;
        }
        // The API server generates the name before it asks us, and may cut the prefix to do so.
        // So a name counts as generated when it starts with as much of the prefix as would fit.
        let room = limit - GENERATED_SUFFIX;
        if let Some(prefix) = self.generate_name.as_deref()
            && prefix.len() > room
            && let Some(start) = prefix.get(..room)
            && name.starts_with(start)
        {
            let detail = format!(
                "must be no more than {room} characters, as {GENERATED_SUFFIX} are added and a name must be no more than {limit} characters"
            );
            verdict.deny(FieldError::invalid("metadata.generateName", prefix, detail));
        } else {
            let detail = format!("must be no more than {limit} characters");
            verdict.deny(FieldError::invalid("metadata.name", &name, detail));
        }
    }
}
