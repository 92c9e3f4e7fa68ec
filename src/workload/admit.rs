//! The Workload's validating webhook.

use super::{Workload, Workloads, mounted::Mounted, template::Template, types::WorkloadSpec};
use crate::{
    admission::{Request, Specified, Validate, Verification, children::Requested},
    client::Cluster,
    validation::{FieldError, Verdict},
};
use serde_json::{json, value::RawValue};

type Object<'a> = Specified<'a, WorkloadSpec>;

/// A dry run tries a creation, so it cannot see that these may not change.
const IMMUTABLE: [&str; 4] = [
    "selector",
    "serviceName",
    "volumeClaimTemplates",
    "podManagementPolicy",
];

impl Validate for Workloads {
    type Kind = Workload;
    type Object<'a> = Object<'a>;

    fn validate(&self, request: &Request<'_, Object<'_>>, verdict: &mut Verdict) {
        let Object { metadata, spec } = request.object;
        Mounted::all(spec, verdict);
        let Some(template) = verdict.accept(Template::read(spec)) else {
            return;
        };
        let given = |field| {
            template.json["metadata"][field]
                .as_str()
                .filter(|text| !text.is_empty())
        };
        if let Some(other) = given("namespace").filter(|namespace| *namespace != request.namespace)
        {
            verdict.deny(FieldError::invalid(
                "spec.template.metadata.namespace",
                other,
                "children stay in the Workload's namespace; leave it out",
            ));
        }
        if given("name").is_some_and(|name| name != metadata.effective_name()) {
            verdict.warn(
                "spec.template.metadata.name",
                "is ignored: the workload takes the Workload's name",
            );
        }
        let old = request
            .old
            .and_then(|old| Template::read(&old.spec).ok())
            .filter(|old| old.resource == template.resource);
        for field in IMMUTABLE.iter().filter(|field| {
            old.as_ref()
                .is_some_and(|old| old.json["spec"][field] != template.json["spec"][field])
        }) {
            let detail = format!(
                "a {} does not let this change; delete the Workload and create it again",
                template.resource.kind
            );
            verdict.deny(FieldError::forbidden(
                format!("spec.template.spec.{field}"),
                detail,
            ));
        }
    }

    fn verify(
        &self,
        request: &Request<'_, Object<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let Object { metadata, spec } = request.object;
        if request.old.is_some_and(|old| is_same(&old.spec, spec)) {
            return None;
        }
        let sources = Mounted::all(spec, &mut Verdict::default());
        let request_for = |source: &Mounted| Requested {
            field: source.field.clone(),
            child: source.child(json!({})),
            try_out: false,
        };
        let mut children: Vec<_> = sources.iter().map(request_for).collect();
        let workload = Template::read(spec)
            .map(|template| template.into_child(&metadata.effective_name(), &sources, "0"));
        children.extend(workload.map(|child| Requested {
            field: "spec.template".into(),
            child,
            try_out: true,
        }));
        Some(request.verify_children(children, cluster))
    }
}

fn is_same(old: &WorkloadSpec, new: &WorkloadSpec) -> bool {
    old.template.as_deref().map(RawValue::get) == new.template.as_deref().map(RawValue::get)
        && old.secrets == new.secrets
        && old.config_maps == new.config_maps
}
