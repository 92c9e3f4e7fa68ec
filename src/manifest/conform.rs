//! Holds a value against a CRD's structural schema, as the API server does under strict validation.

use crate::{
    text::{nearest, plain, quote, shorten},
    validation::{FieldError, Rule, Verdict},
};
use serde_json::{Map, Value};
use std::{collections::HashSet, fmt::Write};

/// Reports unknown fields, wrong types, and missing or repeated keys. A value of the wrong type
/// becomes null, so that the rest of the object can still be read.
pub fn conform(value: &mut Value, schema: &Value, verdict: &mut Verdict) {
    let mut walk = Walk {
        path: String::new(),
        verdict,
    };
    walk.value(value, schema);
}

struct Walk<'a> {
    /// Where the walk stands, such as `.spec.containers[0]`.
    path: String,
    verdict: &'a mut Verdict,
}

impl Walk<'_> {
    fn field(&self) -> &str {
        self.path.trim_start_matches('.')
    }

    fn deny(&mut self, rule: Rule, message: &str) {
        self.verdict
            .deny(FieldError::worded(self.field(), "", message).under(rule));
    }

    /// Runs `check` one `step` further down. One buffer holds every path, as most are never shown.
    fn within(&mut self, step: std::fmt::Arguments<'_>, check: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.write_fmt(step).ok();
        check(self);
        self.path.truncate(length);
    }

    fn value(&mut self, value: &mut Value, schema: &Value) {
        let fault = match (schema["type"].as_str(), &mut *value) {
            (_, Value::Null) if schema["nullable"] == true => return,
            (Some("object"), Value::Object(fields)) => return self.object(fields, schema),
            (Some("array"), Value::Array(items)) => return self.list(items, schema),
            (Some("string"), Value::String(text)) => unsupported_choice(text, schema),
            (_, other) => expected_instead(other, schema).map(|expected| {
                format!(
                    "Invalid value: {}: must be {expected}",
                    shorten(&other.to_string(), 80)
                )
            }),
        };
        if let Some(message) = fault {
            self.deny(Rule::WrongType, &message);
            *value = Value::Null;
        }
    }

    fn object(&mut self, fields: &mut Map<String, Value>, schema: &Value) {
        if schema["x-kubernetes-preserve-unknown-fields"] == true {
            return;
        }
        let required = schema["required"].as_array().into_iter().flatten();
        for name in required.filter_map(Value::as_str) {
            if fields.get(name).is_none_or(Value::is_null) {
                self.within(format_args!(".{name}"), |walk| {
                    walk.verdict.deny(FieldError::worded(
                        walk.field(),
                        "FieldValueRequired",
                        "Required value",
                    ));
                });
            }
        }
        let entry_schema = schema.get("additionalProperties");
        for (name, value) in fields {
            match (schema["properties"].get(name), entry_schema) {
                (None, None) => self.unknown_field(name, schema),
                // The API server drops a null as if the field were absent.
                _ if value.is_null() => {}
                (Some(field_schema), _) => {
                    self.within(format_args!(".{name}"), |walk| {
                        walk.value(value, field_schema);
                    });
                }
                (None, Some(entry_schema)) => {
                    self.within(format_args!("[{}]", plain(name)), |walk| {
                        walk.value(value, entry_schema);
                    });
                }
            }
        }
    }

    fn unknown_field(&mut self, name: &str, schema: &Value) {
        let known = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let message = match nearest(name, known.map(String::as_str)) {
            Some(meant) => format!("unknown field; did you mean {meant:?}?"),
            None => "unknown field".to_owned(),
        };
        self.within(format_args!(".{}", plain(name)), |walk| {
            walk.deny(Rule::UnknownField, &message);
        });
    }

    fn list(&mut self, items: &mut [Value], schema: &Value) {
        let key = schema["x-kubernetes-list-map-keys"][0].as_str();
        let mut seen = HashSet::new();
        for (index, item) in items.iter_mut().enumerate() {
            self.within(format_args!("[{index}]"), |walk| {
                walk.value(item, &schema["items"]);
            });
            if let Some(key) = key
                && let Some(name) = item[key].as_str()
            {
                let is_first = seen.insert(name.to_owned());
                if !is_first {
                    let message = format!("Duplicate value: {}", quote(name));
                    self.within(format_args!("[{index}].{key}"), |walk| {
                        walk.deny(Rule::InvalidTemplate, &message);
                    });
                }
            }
        }
    }
}

/// What to say of `text`, if `schema` lists choices and it is not among them.
fn unsupported_choice(text: &str, schema: &Value) -> Option<String> {
    let choices = schema["enum"].as_array()?;
    // An optional field's choices include null, which is no use as advice.
    let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
    unsupported(text, &choices)
}

/// What the API server says of `text`, if it is not among `choices`.
pub fn unsupported(text: &str, choices: &[&str]) -> Option<String> {
    if choices.contains(&text) {
        return None;
    }
    let choices: Vec<String> = choices.iter().map(|choice| quote(choice)).collect();
    Some(format!(
        "Unsupported value: {}: supported values: {}",
        quote(text),
        choices.join(", ")
    ))
}

/// What `schema` asks for, in words. `None` if `value` is of that type.
fn expected_instead(value: &Value, schema: &Value) -> Option<&'static str> {
    let fits_i32 = value
        .as_i64()
        .is_some_and(|number| i32::try_from(number).is_ok());
    let int_or_string = schema["x-kubernetes-int-or-string"] == true;
    match schema["type"].as_str() {
        Some("object") if !value.is_object() => Some("an object"),
        Some("array") if !value.is_array() => Some("a list"),
        Some("string") if value.is_boolean() || value.is_number() => {
            Some("a string; put it in quotes")
        }
        Some("string") if !value.is_string() => Some("a string"),
        Some("boolean") if !value.is_boolean() => Some("true or false"),
        Some("integer") if !value.is_i64() => Some("an integer"),
        Some("integer") if schema["format"] == "int32" && !fits_i32 => Some("a 32-bit integer"),
        _ if int_or_string && !fits_i32 && !value.is_string() => Some("an integer or a string"),
        _ => None,
    }
}
