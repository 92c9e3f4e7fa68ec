//! The WebApp's webhooks.

use super::{
    WebApp, WebApps,
    children::{self, PORT_VARIABLE},
    fields,
    types::{DEFAULT_PORT, DEFAULT_REPLICAS, WebAppSpec},
};
use crate::{
    admission::{
        DryRun, Mutate, Patch, Request, RequestedChild, Specified, Validate, Verification,
    },
    client::Cluster,
    validation::{FieldError, Verdict, names},
};
use futures::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashSet;

const MAX_ITEMS: usize = 500;

/// A WebApp as the rules read it.
type WebAppView<'a> = Specified<'a, WebAppSpec>;

/// A WebApp as defaulting reads it.
#[derive(Deserialize)]
pub struct WebAppToDefault {
    spec: Option<WebAppSpec>,
}

impl Mutate for WebApps {
    type Kind = WebApp;
    type Object<'a> = WebAppToDefault;

    fn defaults(&self, app: &WebAppToDefault, patch: &mut Patch) {
        let Some(spec) = &app.spec else { return };
        patch.default_spec("replicas", spec.replicas.is_some(), DEFAULT_REPLICAS);
        patch.default_spec("port", spec.port.is_some(), DEFAULT_PORT);
    }
}

impl Validate for WebApps {
    type Kind = WebApp;
    type Object<'a> = WebAppView<'a>;

    fn validate(&self, request: &Request<'_, WebAppView<'_>>, verdict: &mut Verdict) {
        let WebAppView { metadata, spec } = request.object;
        let name = metadata.effective_name();
        let starts_with_letter = name.starts_with(|c: char| c.is_ascii_lowercase());
        if names::dns_label(&name).is_some() || !starts_with_letter {
            let detail = "a Service takes this name, so it must be at most 63 lower-case letters, digits and '-', and start with a letter";
            verdict.deny(FieldError::invalid("metadata.name", &name, detail));
        }
        match spec.image.as_deref() {
            None | Some("") => {
                verdict.deny(FieldError::required("spec.image", "name the image to run"));
            }
            Some(image) if image.contains(char::is_whitespace) => verdict.deny(
                FieldError::invalid("spec.image", image, "must have no spaces"),
            ),
            Some(_) => {}
        }
        check_lists(spec, verdict);
        verdict.at_least("spec.replicas", spec.replicas, 0);
        if let Some(port) = spec.port
            && !(1..=65535).contains(&port)
        {
            verdict.deny(FieldError::invalid_number(
                "spec.port",
                port.into(),
                "must be from 1 to 65535",
            ));
        }
        if spec.enable_ingress == Some(true) && spec.enable_service != Some(true) {
            verdict.deny(
                FieldError::forbidden(
                    "spec.enableIngress",
                    "an Ingress needs a Service to send traffic to; set enableService to true",
                )
                .for_want_of_another(),
            );
        }
        if let Some(host) = &spec.host
            && !host.is_empty()
            && !is_host(host)
        {
            let detail = "must be a lower-case DNS name such as \"shop.example.com\" or \"*.example.com\", with no scheme, port or path";
            verdict.deny(FieldError::invalid("spec.host", host, detail));
        }
        if let Some(class) = &spec.ingress_class_name
            && let Some(detail) = names::dns_subdomain(class)
        {
            verdict.deny(FieldError::invalid("spec.ingressClassName", class, detail));
        }
    }

    fn verify(
        &self,
        request: &Request<'_, WebAppView<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let WebAppView { metadata, spec } = request.object;
        // An unchanged spec asks for no new children, so it needs no rights.
        if request.old.is_some_and(|old| old.spec == *spec) {
            return None;
        }
        let name = metadata.effective_name();
        let deployment = children::deployment(&name, spec);
        let old = request
            .old
            .map(|old| children::deployment(&name, &old.spec));
        let check = DryRun::of_workload(
            fields::DEPLOYMENT,
            &deployment,
            old.as_ref(),
            request.namespace,
            metadata.ignored(),
            &[],
        );
        let mut requested = vec![RequestedChild::new("spec.image", deployment).with_check(check)];
        // The rules above leave a dry run nothing to find in the other children.
        if let Some(service) = children::service(&name, spec) {
            requested.push(RequestedChild::new("spec.enableService", service));
        }
        if let Some(ingress) = children::ingress(&name, spec) {
            requested.push(RequestedChild::new("spec.enableIngress", ingress));
        }
        let verification = request.verify_children(requested, cluster);
        Some(verification.map(fields::relocate).boxed())
    }
}

fn check_lists(spec: &WebAppSpec, verdict: &mut Verdict) {
    for (field, count) in [
        ("spec.command", spec.command.len()),
        ("spec.args", spec.args.len()),
        ("spec.env", spec.env.len()),
        ("spec.imagePullSecrets", spec.image_pull_secrets.len()),
    ] {
        if count > MAX_ITEMS {
            verdict.deny(FieldError::too_many(field, MAX_ITEMS));
        }
    }
    check_names("spec.env", &spec.env, verdict);
    check_names("spec.imagePullSecrets", &spec.image_pull_secrets, verdict);
    if let Some(index) = spec.env.iter().position(|it| it["name"] == PORT_VARIABLE) {
        verdict.deny(FieldError::forbidden(
            format!("spec.env[{index}].name"),
            "PORT is always spec.port, which the Service and the readiness probe use too; set that instead",
        ));
    }
}

/// Server-side apply refuses an entry with no name of its own, though a dry run would take it.
fn check_names(list: &str, entries: &[Value], verdict: &mut Verdict) {
    let mut seen = HashSet::new();
    for (index, entry) in entries.iter().enumerate() {
        let field = format!("{list}[{index}].name");
        let name = entry["name"].as_str().unwrap_or_default();
        if name.is_empty() {
            verdict.deny(FieldError::required(field, "give the entry a name"));
        } else if seen.contains(name) {
            verdict.deny(FieldError::invalid(
                field,
                name,
                "an earlier entry has this name",
            ));
        }
        seen.insert(name);
    }
}

/// An Ingress takes a DNS name, which may start with a wildcard, and never an IP address.
fn is_host(host: &str) -> bool {
    let domain = host.strip_prefix("*.").unwrap_or(host);
    names::dns_subdomain(domain).is_none() && host.parse::<std::net::IpAddr>().is_err()
}
