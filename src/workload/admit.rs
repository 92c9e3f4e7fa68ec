//! The Workload's validating webhook.

use super::{
    Workload, Workloads, source::VolumeSource, template::WorkloadTemplate, types::WorkloadSpec,
};
use crate::{
    admission::{DryRun, Request, RequestedChild, Specified, Validate, Verification},
    client::Cluster,
    controller::owned::Child,
    validation::{FieldError, Rule, Verdict},
};
use serde_json::{json, value::RawValue};

/// A Workload as the rules read it.
type WorkloadView<'a> = Specified<'a, WorkloadSpec>;

/// A dry run tries a creation, so it cannot see that these may not change.
const IMMUTABLE: [&str; 4] = [
    "selector",
    "serviceName",
    "volumeClaimTemplates",
    "podManagementPolicy",
];

impl Validate for Workloads {
    type Kind = Workload;
    type Object<'a> = WorkloadView<'a>;

    fn validate(&self, request: &Request<'_, WorkloadView<'_>>, verdict: &mut Verdict) {
        let WorkloadView { metadata, spec } = request.object;
        VolumeSource::all(spec, verdict);
        let Some(template) = verdict.accept(WorkloadTemplate::read(spec)) else {
            return;
        };
        check_identity(
            &template,
            &metadata.effective_name(),
            request.namespace,
            verdict,
        );
        if let Some(old) = request.old
            && let Ok(old_template) = WorkloadTemplate::read(&old.spec)
        {
            check_immutable(&old_template, &template, verdict);
        }
        metadata.ignored().silence(verdict);
    }

    fn verify(
        &self,
        request: &Request<'_, WorkloadView<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let WorkloadView { metadata, spec } = request.object;
        // An unchanged spec asks for no new children, so it needs no rights.
        if request.old.is_some_and(|old| is_same(&old.spec, spec)) {
            return None;
        }
        let sources = VolumeSource::all(spec, &mut Verdict::default());
        let mut children = Vec::new();
        for source in &sources {
            children.push(RequestedChild::new(&source.field, source.child(json!({}))));
        }
        // The rules know all that can be wrong with a source, so only the template gets a dry run.
        let name = metadata.effective_name();
        if let Some(workload) = workload_of(&name, spec, &sources) {
            let old = request.old.and_then(|old| {
                let sources = VolumeSource::all(&old.spec, &mut Verdict::default());
                workload_of(&name, &old.spec, &sources)
            });
            let provided: Vec<_> = sources.iter().map(VolumeSource::referent).collect();
            let check = DryRun::of_workload(
                "spec.template",
                &workload,
                old.as_ref(),
                request.namespace,
                metadata.ignored(),
                &provided,
            );
            children.push(RequestedChild::new("spec.template", workload).with_check(check));
        }
        Some(request.verify_children(children, cluster))
    }
}

/// The workload with no revisions of its data, so that new data is no change to its pods.
fn workload_of(name: &str, spec: &WorkloadSpec, sources: &[VolumeSource]) -> Option<Child> {
    let template = WorkloadTemplate::read(spec).ok()?;
    Some(template.into_child(name, sources, "0"))
}

/// The child takes the Workload's `name` and `namespace`, whatever its template says.
fn check_identity(template: &WorkloadTemplate, name: &str, namespace: &str, verdict: &mut Verdict) {
    let metadata = &template.json["metadata"];
    let given_namespace = metadata["namespace"].as_str().unwrap_or_default();
    if !given_namespace.is_empty() && given_namespace != namespace {
        verdict.deny(FieldError::invalid(
            "spec.template.metadata.namespace",
            given_namespace,
            "children stay in the Workload's namespace; leave it out",
        ));
    }
    let given_name = metadata["name"].as_str().unwrap_or_default();
    if !given_name.is_empty() && given_name != name {
        verdict.advise(
            Rule::IdleField,
            "spec.template.metadata.name",
            "is ignored: the workload takes the Workload's name",
        );
    }
}

fn check_immutable(old: &WorkloadTemplate, new: &WorkloadTemplate, verdict: &mut Verdict) {
    // A change of kind makes a new object, which may differ in any field.
    if old.resource != new.resource {
        return;
    }
    let kind = &new.resource.kind;
    for field in IMMUTABLE {
        if old.json["spec"][field] != new.json["spec"][field] {
            let detail = format!(
                "a {kind} does not let this change; delete the Workload and create it again"
            );
            verdict.deny(FieldError::forbidden(
                format!("spec.template.spec.{field}"),
                detail,
            ));
        }
    }
}

fn is_same(old: &WorkloadSpec, new: &WorkloadSpec) -> bool {
    old.template.as_deref().map(RawValue::get) == new.template.as_deref().map(RawValue::get)
        && old.secrets == new.secrets
        && old.config_maps == new.config_maps
}
