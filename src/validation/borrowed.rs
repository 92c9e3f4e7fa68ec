//! Text that is read without being copied.

use serde::Deserialize;
use std::{borrow::Cow, ops::Deref};

/// A JSON string, borrowed from the body unless it has escapes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
