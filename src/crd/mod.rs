//! Structural schemas for Kubernetes' own types, for embedding in a CRD.

pub mod kustomize;
pub mod schemas;

use kube::CustomResourceExt;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// Lists that server-side apply merges by a key. A CRD then requires that key to be unique, so
/// lists whose built-in form may repeat it (`env`, `ports`, `imagePullSecrets`) are left atomic.
const KEYED_LISTS: [(&str, &str); 8] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("ephemeralContainers", "name"),
    ("volumes", "name"),
    ("volumeMounts", "mountPath"),
    ("volumeDevices", "devicePath"),
    ("resourceClaims", "name"),
    ("schedulingGates", "name"),
];

/// The schema of `T`, accepting whatever the built-in API accepts.
///
/// Descriptions are dropped, as client-side apply cannot install a CRD of over 256 KiB. So are
/// `required` lists, since the API server defaults many fields that its types mark as required.
pub fn embedded<T: JsonSchema>(_: &mut SchemaGenerator) -> Schema {
    let mut generator = SchemaGenerator::default();
    let root = generator.subschema_for::<T>().to_value();
    Schema::try_from(structural(&root, generator.definitions())).unwrap_or_default()
}

/// An object whose fields are kept as they are.
pub fn any_object(_: &mut SchemaGenerator) -> Schema {
    schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

/// Status conditions, keyed by their type.
pub fn conditions(generator: &mut SchemaGenerator) -> Schema {
    let mut list = json!({
        "type": "array",
        "items": embedded::<k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition>(generator),
    });
    key_list(&mut list, "type");
    Schema::try_from(list).unwrap_or_default()
}

/// A kind's CRD as YAML.
pub fn crd_yaml<K: CustomResourceExt>() -> anyhow::Result<String> {
    Ok(serde_saphyr::to_string(&serde_json::to_value(K::crd())?)?)
}

/// `node` with its references written out, and with only the keywords that a CRD needs.
fn structural(node: &Value, definitions: &Map<String, Value>) -> Value {
    if let Some(name) = node["$ref"]
        .as_str()
        .and_then(|path| path.rsplit('/').next())
    {
        // `cpu: 0.5` is neither an integer nor a string.
        if name.ends_with(".Quantity") || name.ends_with(".FieldsV1") {
            return json!({"nullable": true, "x-kubernetes-preserve-unknown-fields": true});
        }
        return structural(definitions.get(name).unwrap_or(&Value::Null), definitions);
    }
    let mut schema = Map::new();
    for (keyword, value) in node.as_object().into_iter().flatten() {
        let kept = match (keyword.as_str(), value) {
            ("type" | "format" | "x-kubernetes-int-or-string", _) => value.clone(),
            ("items" | "additionalProperties", _) => structural(value, definitions),
            ("properties", Value::Object(fields)) => properties(fields, definitions),
            _ => continue,
        };
        schema.insert(keyword.clone(), kept);
    }
    // Server-side apply refuses a null, as in `env:` with nothing after it, unless this allows it.
    schema.insert("nullable".to_owned(), true.into());
    Value::Object(schema)
}

fn properties(fields: &Map<String, Value>, definitions: &Map<String, Value>) -> Value {
    let mut schemas = Map::new();
    for (name, field) in fields {
        let mut schema = structural(field, definitions);
        // Another list may have the same name, so the items must really have the key.
        if let Some((_, key)) = KEYED_LISTS.iter().find(|(list, _)| list == name)
            && schema["items"]["properties"].get(key).is_some()
        {
            key_list(&mut schema, key);
        }
        schemas.insert(name.clone(), schema);
    }
    Value::Object(schemas)
}

/// Has server-side apply merge `list` by `key`.
fn key_list(list: &mut Value, key: &str) {
    list["x-kubernetes-list-type"] = "map".into();
    list["x-kubernetes-list-map-keys"] = json!([key]);
    list["items"]["required"] = json!([key]);
    // Neither the items of a keyed list nor their keys may be nullable; a null removes the keyword.
    json_patch::merge(
        &mut list["items"],
        &json!({"nullable": null, "properties": {key: {"nullable": null}}}),
    );
}
