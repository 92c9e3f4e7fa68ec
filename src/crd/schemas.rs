//! A CRD's schema as a JSON Schema, for editors and kubeconform.

use super::embedded;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{CustomResourceExt, Resource};
use serde_json::{Value, json};

/// It refuses unknown fields, as `kubectl apply` does.
pub fn json_schema<K: CustomResourceExt + Resource<DynamicType = ()>>() -> anyhow::Result<Value> {
    let mut crd = serde_json::to_value(K::crd())?;
    let mut schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
    let fields = &mut schema["properties"];
    fields["apiVersion"] = json!({"type": "string", "enum": [K::api_version(&())]});
    fields["kind"] = json!({"type": "string", "enum": [K::kind(&())]});
    fields["metadata"] = embedded::<ObjectMeta>(&mut Default::default()).to_value();
    schema["required"] = json!(["apiVersion", "kind", "metadata", "spec"]);
    translate(&mut schema, false);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    Ok(schema)
}

/// Turns Kubernetes' own keywords into standard ones. The API server drops a null that it
/// `may_drop`, as if the field were absent.
fn translate(schema: &mut Value, may_drop: bool) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    let is_nullable = keywords.remove("nullable") == Some(true.into()) || may_drop;
    let keeps_unknown = keywords.contains_key("x-kubernetes-preserve-unknown-fields");
    let mut types = Vec::from_iter(keywords.remove("type"));
    if keywords.contains_key("x-kubernetes-int-or-string") {
        types = vec!["integer".into(), "string".into()];
    }
    // Formats such as int32 are OpenAPI's, and strict validators refuse a schema that has them.
    keywords.retain(|keyword, _| !keyword.starts_with("x-kubernetes-") && keyword != "format");
    if !types.is_empty() {
        if is_nullable {
            types.push("null".into());
        }
        keywords.insert("type".into(), types.into());
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum")
        && is_nullable
        && !choices.contains(&Value::Null)
    {
        choices.push(Value::Null);
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some(inner) = keywords.get_mut(keyword) {
            translate(inner, false);
        }
    }
    let required = keywords
        .get("required")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    if let Some(Value::Object(fields)) = keywords.get_mut("properties") {
        for (name, field) in fields {
            translate(field, !required.iter().any(|it| it == name));
        }
        keywords
            .entry("additionalProperties")
            .or_insert(keeps_unknown.into());
    }
}
