//! A kustomize component that has patches and labels treat a kind of CronJob as they do batch/v1.
//!
//! kustomize merges a list by a key only if its schema says so. A schema of one's own takes the
//! place of the built-in one, so ours has to describe the lists of Kubernetes' kinds as well.

use k8s_openapi::{
    Resource as BuiltIn,
    api::{
        admissionregistration::v1 as admission, apps::v1 as apps, autoscaling, batch::v1 as batch,
        coordination::v1 as coordination, core::v1 as core, discovery::v1 as discovery,
        networking::v1 as networking, node::v1 as node, policy::v1 as policy, rbac::v1 as rbac,
        scheduling::v1 as scheduling, storage::v1 as storage,
    },
    apiextensions_apiserver::pkg::apis::apiextensions::v1 as extensions,
    kube_aggregator::pkg::apis::apiregistration::v1 as aggregation,
};
use kube::Resource;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// The first line of each YAML file, by which we know a folder that we wrote.
pub const MARK: &str = "# Written by `cronwarden crd --kustomize`.";

/// The lists that a strategic merge patch merges: the type, its field, and the keys. The types do
/// not carry this, so a test holds it against the API server's schema.
const MERGED: [(&str, &str, &[&str]); 29] = [
    ("ObjectMeta", "finalizers", &[]),
    ("ObjectMeta", "ownerReferences", &["uid"]),
    ("PodSpec", "containers", &["name"]),
    ("PodSpec", "initContainers", &["name"]),
    ("PodSpec", "ephemeralContainers", &["name"]),
    ("PodSpec", "volumes", &["name"]),
    ("PodSpec", "imagePullSecrets", &["name"]),
    ("PodSpec", "resourceClaims", &["name"]),
    ("PodSpec", "schedulingGates", &["name"]),
    ("PodSpec", "hostAliases", &["ip"]),
    (
        "PodSpec",
        "topologySpreadConstraints",
        &["topologyKey", "whenUnsatisfiable"],
    ),
    ("Container", "env", &["name"]),
    ("Container", "ports", &["containerPort", "protocol"]),
    ("Container", "volumeMounts", &["mountPath"]),
    ("Container", "volumeDevices", &["devicePath"]),
    ("EphemeralContainer", "env", &["name"]),
    (
        "EphemeralContainer",
        "ports",
        &["containerPort", "protocol"],
    ),
    ("EphemeralContainer", "volumeMounts", &["mountPath"]),
    ("EphemeralContainer", "volumeDevices", &["devicePath"]),
    ("ServiceSpec", "ports", &["port", "protocol"]),
    ("ServiceAccount", "secrets", &["name"]),
    ("NodeSpec", "podCIDRs", &[]),
    ("CSINodeSpec", "drivers", &["name"]),
    ("MutatingWebhookConfiguration", "webhooks", &["name"]),
    ("ValidatingWebhookConfiguration", "webhooks", &["name"]),
    ("MutatingWebhook", "matchConditions", &["name"]),
    ("ValidatingWebhook", "matchConditions", &["name"]),
    (
        "ValidatingAdmissionPolicySpec",
        "matchConditions",
        &["name"],
    ),
    ("ValidatingAdmissionPolicySpec", "variables", &["name"]),
];

/// The name and the text of each file of the component, for `K`.
pub fn component<K: Resource<DynamicType = ()>>() -> anyhow::Result<[(&'static str, String); 3]> {
    let kustomization = json!({
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "openapi": {"path": "schema.json"},
        "configurations": ["labels.yaml"],
    });
    let paths = |field: &str| {
        ["spec/jobTemplate", "spec/jobTemplate/spec/template"].map(|template| {
            let path = format!("{template}/metadata/{field}");
            json!({"group": K::group(&()), "kind": K::kind(&()), "path": path, "create": true})
        })
    };
    let labels = json!({
        "templateLabels": paths("labels"),
        "commonLabels": paths("labels"),
        "commonAnnotations": paths("annotations"),
    });
    Ok([
        (
            "kustomization.yaml",
            format!("{MARK}\n{}", serde_saphyr::to_string(&kustomization)?),
        ),
        (
            "labels.yaml",
            format!("{MARK}\n{}", serde_saphyr::to_string(&labels)?),
        ),
        (
            "schema.json",
            serde_json::to_string_pretty(&schema::<K>())? + "\n",
        ),
    ])
}

fn schema<K: Resource<DynamicType = ()>>() -> Value {
    let mut kinds = Kinds::default();
    macro_rules! add {
        ($($kind:ty),*) => { $(kinds.add::<$kind>();)* };
    }
    add! {
        core::ConfigMap, core::Endpoints, core::LimitRange, core::Namespace, core::Node,
        core::PersistentVolume, core::PersistentVolumeClaim, core::Pod, core::PodTemplate,
        core::ReplicationController, core::ResourceQuota, core::Secret, core::Service,
        core::ServiceAccount, apps::DaemonSet, apps::Deployment, apps::ReplicaSet, apps::StatefulSet,
        batch::CronJob, batch::Job, admission::MutatingWebhookConfiguration,
        admission::ValidatingWebhookConfiguration, admission::ValidatingAdmissionPolicy,
        admission::ValidatingAdmissionPolicyBinding, autoscaling::v1::HorizontalPodAutoscaler,
        autoscaling::v2::HorizontalPodAutoscaler, coordination::Lease, discovery::EndpointSlice,
        networking::Ingress, networking::IngressClass, networking::NetworkPolicy, node::RuntimeClass,
        policy::PodDisruptionBudget, rbac::ClusterRole, rbac::ClusterRoleBinding, rbac::Role,
        rbac::RoleBinding, scheduling::PriorityClass, storage::CSIDriver, storage::CSINode,
        storage::StorageClass, aggregation::APIService, extensions::CustomResourceDefinition
    }
    let mut definitions = Map::new();
    for (name, kind) in &kinds.roots {
        keep_merged_lists(name, kinds.generator.definitions(), &mut definitions);
        let mut names = vec![kind.clone()];
        // Our CronJob has the built-in one's lists, and no other that has keys.
        if *name == batch::CronJob::schema_name() {
            names.push(
                json!({"group": K::group(&()), "version": K::version(&()), "kind": K::kind(&())}),
            );
        }
        definitions[name]["x-kubernetes-group-version-kind"] = names.into();
    }
    definitions.retain(|_, definition| !definition.is_null());
    json!({"definitions": definitions})
}

#[derive(Default)]
struct Kinds {
    generator: SchemaGenerator,
    /// The name of each kind's definition, with its group, version and kind.
    roots: Vec<(String, Value)>,
}

impl Kinds {
    fn add<K: BuiltIn + JsonSchema>(&mut self) {
        self.generator.subschema_for::<K>();
        let kind = json!({"group": K::GROUP, "version": K::VERSION, "kind": K::KIND});
        self.roots.push((K::schema_name().into_owned(), kind));
    }
}

/// Adds the definition `name` to `kept`, with only the fields that lead to a merged list. Returns
/// whether it has any. One that has none is entered as null.
fn keep_merged_lists(name: &str, all: &Map<String, Value>, kept: &mut Map<String, Value>) -> bool {
    if let Some(known) = kept.get(name) {
        return !known.is_null();
    }
    // A type may hold itself.
    kept.insert(name.to_owned(), Value::Null);
    let short_name = name.rsplit('.').next().unwrap_or(name);
    let fields = all.get(name).and_then(|it| it["properties"].as_object());
    let mut properties = Map::new();
    for (field, schema) in fields
        .into_iter()
        .flatten()
        .filter(|(field, _)| *field != "status")
    {
        let is_list = schema["type"] == "array";
        let inner = if is_list { &schema["items"] } else { schema };
        let target = inner["$ref"]
            .as_str()
            .and_then(|path| path.rsplit('/').next());
        let reference = match target {
            Some(target) if keep_merged_lists(target, all, kept) => {
                Some(json!({"$ref": format!("#/definitions/{target}")}))
            }
            _ => None,
        };
        let merged = MERGED.iter().find(|it| it.0 == short_name && it.1 == field);
        match (merged, reference) {
            (Some((_, _, keys)), items) => {
                properties.insert(field.clone(), merged_list(keys, items));
            }
            // A list that is replaced whole has nothing merged inside it.
            (None, Some(reference)) if !is_list => {
                properties.insert(field.clone(), reference);
            }
            (None, _) => {}
        }
    }
    if properties.is_empty() {
        return false;
    }
    kept.insert(
        name.to_owned(),
        json!({"type": "object", "properties": properties}),
    );
    true
}

fn merged_list(keys: &[&str], items: Option<Value>) -> Value {
    let plain_items = json!({"type": if keys.is_empty() { "string" } else { "object" }});
    let mut list = json!({"type": "array", "items": items.unwrap_or(plain_items), "x-kubernetes-patch-strategy": "merge"});
    if let Some(first) = keys.first() {
        list["x-kubernetes-patch-merge-key"] = (*first).into();
    }
    if keys.len() > 1 {
        list["x-kubernetes-list-map-keys"] = keys.into();
    }
    list
}
