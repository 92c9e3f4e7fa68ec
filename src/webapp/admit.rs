//! The WebApp's webhooks.

use super::{
    WebApp, WebApps, children,
    types::{DEFAULT_PORT, DEFAULT_REPLICAS, WebAppSpec},
};
use crate::{
    admission::{Mutate, Patch, Request, Specified, Validate, Verification, children::Requested},
    client::Cluster,
    validation::{FieldError, Verdict, names},
};
use serde::Deserialize;

type Object<'a> = Specified<'a, WebAppSpec>;

#[derive(Deserialize)]
pub struct Defaultable {
    spec: Option<WebAppSpec>,
}

impl Mutate for WebApps {
    type Kind = WebApp;
    type Object<'a> = Defaultable;

    fn defaults(&self, app: &Defaultable, patch: &mut Patch) {
        let Some(spec) = &app.spec else { return };
        patch.default_spec("replicas", spec.replicas.is_some(), DEFAULT_REPLICAS);
        patch.default_spec("port", spec.port.is_some(), DEFAULT_PORT);
    }
}

impl Validate for WebApps {
    type Kind = WebApp;
    type Object<'a> = Object<'a>;

    fn validate(&self, request: &Request<'_, Object<'_>>, verdict: &mut Verdict) {
        let Object { metadata, spec } = request.object;
        let name = metadata.effective_name();
        if names::dns_label(&name).is_some() || !name.starts_with(|c: char| c.is_ascii_lowercase())
        {
            let detail = "a Service takes this name, so it must be at most 63 lower-case letters, digits and '-', and start with a letter";
            verdict.deny(FieldError::invalid("metadata.name", &name, detail));
        }
        match spec.image.as_deref() {
            None | Some("") => {
                verdict.deny(FieldError::required("spec.image", "name the image to run"))
            }
            Some(image) if image.contains(char::is_whitespace) => verdict.deny(
                FieldError::invalid("spec.image", image, "must have no spaces"),
            ),
            Some(_) => {}
        }
        verdict.at_least("spec.replicas", spec.replicas, 0);
        if let Some(port) = spec.port.filter(|port| !(1..=65535).contains(port)) {
            verdict.deny(FieldError::invalid_number(
                "spec.port",
                port.into(),
                "must be from 1 to 65535",
            ));
        }
        if spec.enable_ingress == Some(true) && spec.enable_service != Some(true) {
            verdict.deny(FieldError::forbidden(
                "spec.enableIngress",
                "an Ingress needs a Service to send traffic to; set enableService to true",
            ));
        }
        if let Some(host) = spec
            .host
            .as_deref()
            .filter(|host| !host.is_empty() && !is_host(host))
        {
            let detail = "must be a lower-case DNS name such as \"shop.example.com\" or \"*.example.com\", with no scheme, port or path";
            verdict.deny(FieldError::invalid("spec.host", host, detail));
        }
        if let Some((class, detail)) = spec
            .ingress_class_name
            .as_deref()
            .and_then(|class| Some((class, names::dns_subdomain(class)?)))
        {
            verdict.deny(FieldError::invalid("spec.ingressClassName", class, detail));
        }
    }

    fn verify(
        &self,
        request: &Request<'_, Object<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let (name, spec) = (
            &request.object.metadata.effective_name(),
            &request.object.spec,
        );
        if request.old.is_some_and(|old| old.spec == *spec) {
            return None;
        }
        // The rules above leave a dry run nothing to find.
        let children = [
            ("spec.image", Some(children::deployment(name, spec))),
            ("spec.enableService", children::service(name, spec)),
            ("spec.enableIngress", children::ingress(name, spec)),
        ];
        let requested = children.into_iter().filter_map(|(field, child)| {
            Some(Requested {
                field: field.into(),
                child: child?,
                try_out: false,
            })
        });
        Some(request.verify_children(requested.collect(), cluster))
    }
}

fn is_host(host: &str) -> bool {
    names::dns_subdomain(host.strip_prefix("*.").unwrap_or(host)).is_none()
        && host.parse::<std::net::IpAddr>().is_err()
}
