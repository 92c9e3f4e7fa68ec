//! JSON that is parsed only along the paths that are read or changed.
//!
//! A whole `Value` can take forty times the memory of its text, and users choose that text.

use serde::Serialize;
use serde_json::{Value, value::RawValue};
use std::{collections::BTreeMap, fmt};

#[derive(Debug, Clone, Default, Serialize)]
#[serde(untagged)]
pub enum Outline<'a> {
    #[default]
    Null,
    Unparsed(&'a RawValue),
    Object(BTreeMap<String, Outline<'a>>),
    /// A value that we have put in.
    Own(Value),
    /// The same, as text.
    Written(Box<RawValue>),
}

impl<'a> Outline<'a> {
    /// Text that is not JSON reads as null.
    pub fn of(json: &'a str) -> Self {
        match serde_json::from_str(json) {
            Ok(raw) => Self::from_raw(raw),
            Err(_) => Self::Null,
        }
    }

    pub fn written(value: &impl Serialize) -> Self {
        Self::Written(serde_json::value::to_raw_value(value).unwrap_or_default())
    }

    fn from_raw(raw: &'a RawValue) -> Self {
        if raw.get() == "null" {
            Self::Null
        } else {
            Self::Unparsed(raw)
        }
    }

    /// Parses one level. Null counts as an empty object, and any other type has no fields.
    fn fields(&mut self) -> Option<&mut BTreeMap<String, Self>> {
        match self {
            Self::Null => *self = Self::Object(BTreeMap::new()),
            Self::Unparsed(raw) => {
                let fields: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get()).ok()?;
                let fields = fields
                    .into_iter()
                    .map(|(key, raw)| (key, Self::from_raw(raw)));
                *self = Self::Object(fields.collect());
            }
            Self::Object(_) | Self::Own(_) | Self::Written(_) => {}
        }
        match self {
            Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    /// Whether it is null, or an object with no fields.
    pub fn is_empty(&mut self) -> bool {
        self.fields().is_some_and(|fields| fields.is_empty())
    }

    /// What is at `path`, which is made if it is absent. `None` if a value of the wrong type is
    /// in the way.
    pub fn at(&mut self, path: &[&str]) -> Option<&mut Self> {
        match path.split_first() {
            None => Some(self),
            Some((key, rest)) => self
                .fields()?
                .entry((*key).to_owned())
                .or_default()
                .at(rest),
        }
    }

    /// Leaves a value of the wrong type in place, for the API server to refuse.
    pub fn put(&mut self, path: &[&str], value: Self) {
        if let Some(place) = self.at(path) {
            *place = value;
        }
    }

    pub fn set(&mut self, path: &[&str], value: impl Into<Value>) {
        self.put(path, Self::Own(value.into()));
    }

    pub fn take(&mut self, path: &[&str]) -> Self {
        self.at(path).map(std::mem::take).unwrap_or_default()
    }

    /// The value at `path`, if it is a string.
    pub fn take_text(&mut self, path: &[&str]) -> Option<String> {
        serde_json::from_str(&self.take(path).to_string()).ok()
    }
}

impl fmt::Display for Outline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Writing JSON fails only for a key that is not a string.
        f.write_str(&serde_json::to_string(self).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_path_is_rewritten_and_a_wrong_type_is_left_alone() {
        for (json, expected) in [
            (
                r#"{"a": {"c": [1,  2.50]}}"#,
                r#"{"a":{"b":"x","c":[1,  2.50]}}"#,
            ),
            (r#"{"a": {"b": 1}}"#, r#"{"a":{"b":"x"}}"#),
            (r#"{"a": null}"#, r#"{"a":{"b":"x"}}"#),
            ("null", r#"{"a":{"b":"x"}}"#),
            (r#"{"a": 5}"#, r#"{"a":5}"#),
            ("[]", "[]"),
        ] {
            let mut outline = Outline::of(json);
            outline.set(&["a", "b"], "x");
            assert_eq!(outline.to_string(), expected);
            assert_eq!(
                outline.take_text(&["a", "b"]).is_some(),
                expected.contains('x')
            );
        }
    }
}
