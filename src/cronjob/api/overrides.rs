//! A manual run with more environment, or with other arguments.
//!
//! They are part of the value of `run-now`. So they come and go with their request, and a later
//! request cannot run with them by mistake.

use crate::{outline::Outline, text::quote};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};
use std::collections::BTreeMap;

/// A waiting request is kept in memory.
const MOST_BYTES: usize = 16 << 10;

/// What one run does differently.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    /// `None` is the template's only container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum OverrideError {
    #[error("the request's environment and arguments take over {} KiB", MOST_BYTES >> 10)]
    TooLarge,
    #[error(
        "the request's \"with\" may have only a container, env as a map of strings, and args as a list of strings"
    )]
    Unreadable,
    #[error("the template has no container {wanted}; it has {present}")]
    NoSuchContainer { wanted: String, present: String },
    #[error("the template has the containers {0}; name one with --container")]
    SeveralContainers(String),
}

#[derive(Deserialize)]
struct Named {
    #[serde(default)]
    name: String,
}

impl Overrides {
    /// The value of `run-now` that asks for a run with these. `id` makes it a new request.
    pub fn to_request(&self, id: &str) -> String {
        json!({"id": id, "with": self}).to_string()
    }

    /// What a value of `run-now` asks for, if it is more than a plain run.
    pub fn in_request(value: &str) -> Option<Result<Self, OverrideError>> {
        #[derive(Deserialize)]
        struct Request<'a> {
            #[serde(borrow)]
            with: &'a RawValue,
        }
        if !value.trim_start().starts_with('{') {
            return None;
        }
        let request: Request<'_> = serde_json::from_str(value).ok()?;
        if value.len() > MOST_BYTES {
            return Some(Err(OverrideError::TooLarge));
        }
        Some(serde_json::from_str(request.with.get()).map_err(|_| OverrideError::Unreadable))
    }

    /// Whether a Job can be made of `template` for this value of `run-now`.
    pub fn try_request(value: &str, template: Option<&str>) -> Result<(), OverrideError> {
        match (Self::in_request(value), template) {
            (Some(overrides), Some(template)) => overrides?.apply(&mut Outline::of(template)),
            _ => Ok(()),
        }
    }

    /// Changes `job`, which is a Job or the template of one.
    pub fn apply(&self, job: &mut Outline<'_>) -> Result<(), OverrideError> {
        let path = ["spec", "template", "spec", "containers"];
        let text = job.take(&path).to_string();
        let mut containers: Vec<&RawValue> = serde_json::from_str(&text).unwrap_or_default();
        let index = self.choose(&containers)?;
        let changed = self.change(containers[index]);
        containers[index] = &changed;
        job.put(&path, Outline::written(&containers));
        Ok(())
    }

    fn choose(&self, containers: &[&RawValue]) -> Result<usize, OverrideError> {
        let names: Vec<String> = containers.iter().map(|it| name_of(it)).collect();
        let present = || {
            names
                .iter()
                .take(10)
                .map(|name| quote(name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match &self.container {
            None if names.len() == 1 => Ok(0),
            None => Err(OverrideError::SeveralContainers(present())),
            Some(wanted) => names.iter().position(|name| name == wanted).ok_or_else(|| {
                OverrideError::NoSuchContainer {
                    wanted: quote(wanted),
                    present: present(),
                }
            }),
        }
    }

    fn change(&self, container: &RawValue) -> Box<RawValue> {
        let mut container = Outline::of(container.get());
        if let Some(args) = &self.args {
            let args: Vec<String> = args.iter().map(|it| as_text(it)).collect();
            container.set(&["args"], args);
        }
        if !self.env.is_empty() {
            let text = container.take(&["env"]).to_string();
            let stored: Vec<&RawValue> = serde_json::from_str(&text).unwrap_or_default();
            // A variable may refer only to those before it, so the new ones go first.
            let mut variables = Vec::new();
            for (name, value) in &self.env {
                variables.push(Outline::Own(json!({"name": name, "value": as_text(value)})));
            }
            let kept = stored
                .into_iter()
                .filter(|it| !self.env.contains_key(&name_of(it)));
            variables.extend(kept.map(Outline::Unparsed));
            container.put(&["env"], Outline::written(&variables));
        }
        serde_json::value::to_raw_value(&container).unwrap_or_default()
    }
}

fn name_of(item: &RawValue) -> String {
    serde_json::from_str::<Named>(item.get())
        .map(|it| it.name)
        .unwrap_or_default()
}

/// The kubelet replaces `$(NAME)` with a variable, and `$$` with one dollar sign.
fn as_text(value: &str) -> String {
    let mut text = String::new();
    let mut characters = value.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '$' && matches!(characters.peek(), Some('$' | '(')) {
            text.push('$');
        }
        text.push(character);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    fn applied(with: Value, containers: Value) -> Result<Value, OverrideError> {
        let overrides = Overrides::in_request(&json!({"with": with}).to_string()).unwrap()?;
        let template =
            json!({"spec": {"template": {"spec": {"containers": containers}}}}).to_string();
        let mut job = Outline::of(&template);
        overrides.apply(&mut job)?;
        let mut job: Value = serde_json::from_str(&job.to_string()).unwrap();
        Ok(job["spec"]["template"]["spec"]["containers"].take())
    }

    #[test]
    fn one_container_gets_the_values_as_text() {
        let env = json!([{"name": "A", "valueFrom": {}}, {"name": "B", "value": "$(A)"}]);
        let containers = json!([{"name": "proxy"}, {"name": "main", "args": ["old"], "env": env}]);
        let with = json!({"container": "main", "env": {"A": "$(B) $5 $$"}, "args": ["$$(C)"]});
        let env = json!([{"name": "A", "value": "$$(B) $5 $$$"}, {"name": "B", "value": "$(A)"}]);
        assert_eq!(
            applied(with, containers.clone()),
            Ok(json!([{"name": "proxy"}, {"name": "main", "args": ["$$$$(C)"], "env": env}]))
        );
        for (with, cause) in [
            (json!({"args": []}), "name one with --container"),
            (json!({"container": "x"}), "no container \"x\""),
            (json!({"image": "x"}), "may have only"),
            (json!({"args": ["x".repeat(MOST_BYTES)]}), "over 16 KiB"),
        ] {
            let error = applied(with, containers.clone()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        for plain in ["1", "{", "{}", r#"["with"]"#] {
            assert_eq!(Overrides::in_request(plain), None);
        }
    }
}
