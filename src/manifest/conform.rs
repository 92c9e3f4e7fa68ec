//! Holds a value against a CRD's structural schema, as the API server does under strict validation.

use crate::{
    text::{nearest, plain, shorten},
    validation::{FieldError, Verdict},
};
use serde_json::{Map, Value};
use std::{collections::HashSet, fmt::Write};

/// Reports unknown fields, wrong types, and missing or repeated keys.
pub fn conform(value: &Value, schema: &Value, verdict: &mut Verdict) {
    Walk {
        path: String::new(),
        verdict,
    }
    .value(value, schema);
}

struct Walk<'a> {
    path: String,
    verdict: &'a mut Verdict,
}

impl Walk<'_> {
    fn deny(&mut self, message: &str) {
        self.verdict.deny(FieldError::worded(
            self.path.trim_start_matches('.'),
            "",
            message,
        ));
    }

    fn within(&mut self, step: std::fmt::Arguments<'_>, check: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.write_fmt(step).ok();
        check(self);
        self.path.truncate(length);
    }

    fn value(&mut self, value: &Value, schema: &Value) {
        let fits_i32 = value
            .as_i64()
            .is_some_and(|number| i32::try_from(number).is_ok());
        let expected = match (schema["type"].as_str(), value) {
            (_, Value::Null) if schema["nullable"] == true => return,
            (Some("object"), Value::Object(fields)) => return self.object(fields, schema),
            (Some("array"), Value::Array(items)) => return self.list(items, schema),
            (Some("string"), Value::String(text)) => return self.choice(text, schema),
            (Some("object"), _) => "an object",
            (Some("array"), _) => "a list",
            (Some("string"), Value::Bool(_) | Value::Number(_)) => "a string; put it in quotes",
            (Some("string"), _) => "a string",
            (Some("boolean"), _) if !value.is_boolean() => "true or false",
            (Some("integer"), _) if !value.is_i64() => "an integer",
            (Some("integer"), _) if schema["format"] == "int32" && !fits_i32 => "a 32-bit integer",
            _ if schema["x-kubernetes-int-or-string"] == true
                && !fits_i32
                && !value.is_string() =>
            {
                "an integer or a string"
            }
            _ => return,
        };
        self.deny(&format!(
            "Invalid value: {}: must be {expected}",
            shorten(&value.to_string(), 80)
        ));
    }

    fn choice(&mut self, text: &str, schema: &Value) {
        let Some(choices) = schema["enum"]
            .as_array()
            .filter(|choices| !choices.iter().any(|choice| choice == text))
        else {
            return;
        };
        let choices: Vec<_> = choices
            .iter()
            .filter(|choice| choice.is_string())
            .map(Value::to_string)
            .collect();
        self.deny(&format!(
            "Unsupported value: {}: supported values: {}",
            crate::text::quote(text),
            choices.join(", ")
        ));
    }

    fn object(&mut self, fields: &Map<String, Value>, schema: &Value) {
        let known = schema["properties"].as_object();
        for (name, value) in fields {
            match (
                known.and_then(|known| known.get(name)),
                schema.get("additionalProperties"),
            ) {
                // The API server drops a null as if the field were absent.
                (Some(_), _) | (_, Some(_)) if value.is_null() => {}
                (Some(field), _) => {
                    self.within(format_args!(".{name}"), |walk| walk.value(value, field))
                }
                (None, Some(entry)) => self.within(format_args!("[{}]", plain(name)), |walk| {
                    walk.value(value, entry)
                }),
                (None, None) => {
                    let meant = nearest(
                        name,
                        known.into_iter().flat_map(Map::keys).map(String::as_str),
                    );
                    let hint = meant
                        .map(|meant| format!("; did you mean {meant:?}?"))
                        .unwrap_or_default();
                    self.within(format_args!(".{}", plain(name)), |walk| {
                        walk.deny(&format!("unknown field{hint}"))
                    });
                }
            }
        }
        let required = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        for name in required.filter(|name| fields.get(*name).is_none_or(Value::is_null)) {
            self.within(format_args!(".{name}"), |walk| walk.deny("Required value"));
        }
    }

    fn list(&mut self, items: &[Value], schema: &Value) {
        let (key, mut seen) = (
            schema["x-kubernetes-list-map-keys"][0].as_str(),
            HashSet::new(),
        );
        for (index, item) in items.iter().enumerate() {
            self.within(format_args!("[{index}]"), |walk| {
                walk.value(item, &schema["items"]);
                if let Some((key, name)) = key
                    .and_then(|key| Some((key, item[key].as_str()?)))
                    .filter(|(_, name)| !seen.insert(*name))
                {
                    walk.within(format_args!(".{key}"), |walk| {
                        walk.deny(&format!("Duplicate value: {}", crate::text::quote(name)))
                    });
                }
            });
        }
    }
}
