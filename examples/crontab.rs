//! A `CronTab` kind with a schema, both webhooks and self-managed certificates.
//!
//! `crontab.yaml` registers the webhooks. The operator fills in their `caBundle`:
//!
//! ```sh
//! cargo run --example crontab -- crd | kubectl apply -f - -f examples/crontab.yaml
//! crontab --cert-secret default/crontab --cert-san crontab.default.svc --webhook-config crontab
//! ```

use cronwarden::{FieldError, Mutate, Operator, Patch, Request, Validate, Verdict};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The API server enforces this schema, and prunes fields that it does not name.
#[derive(CustomResource, Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "stable.example.com",
    version = "v1",
    kind = "CronTab",
    namespaced
)]
#[kube(shortname = "ct")]
#[serde(rename_all = "camelCase")]
struct CronTabSpec {
    /// When to run: five fields.
    #[schemars(pattern(r"^\S+(\s+\S+){4}$"))]
    cron_spec: Option<String>,
    /// The image to run, with a fixed tag.
    image: String,
    /// How many copies to run.
    #[schemars(range(min = 1, max = 10))]
    replicas: Option<i32>,
}

struct CronTabs;

impl Mutate for CronTabs {
    type Kind = CronTab;
    type Object<'a> = CronTab;

    fn defaults(&self, crontab: &CronTab, patch: &mut Patch) {
        patch.default_spec("cronSpec", crontab.spec.cron_spec.is_some(), "5 0 * * *");
        patch.default_spec("replicas", crontab.spec.replicas.is_some(), 1);
    }
}

impl Validate for CronTabs {
    type Kind = CronTab;
    type Object<'a> = CronTab;

    fn validate(&self, request: &Request<'_, CronTab>, verdict: &mut Verdict) {
        let image = &request.object.spec.image;
        if image.ends_with(":latest") {
            verdict.deny(FieldError::invalid("spec.image", image, "name a fixed tag"));
        }
    }
}

fn main() -> std::process::ExitCode {
    Operator::new("crontab")
        .crd::<CronTab>()
        .mutate(CronTabs)
        .validate(CronTabs)
        .main()
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::Timestamp;

    fn crontab(image: &str) -> CronTab {
        let spec = CronTabSpec {
            cron_spec: None,
            image: image.to_owned(),
            replicas: Some(2),
        };
        CronTab::new("a", spec)
    }

    #[test]
    fn only_absent_fields_are_defaulted() {
        let mut patch = Patch::default();
        CronTabs.defaults(&crontab("app:1"), &mut patch);
        assert_eq!(patch.get(["spec", "cronSpec"]).unwrap(), "5 0 * * *");
        assert_eq!(patch.get(["spec", "replicas"]), None);
    }

    #[test]
    fn the_tag_latest_is_refused_unless_it_was_already_stored() {
        let fixed = crontab("app:1");
        let latest = crontab("app:latest");
        let now = Timestamp::UNIX_EPOCH;

        let verdict = Request::update(&latest, &fixed, "default", now).judge(&CronTabs);
        assert_eq!(verdict.errors()[0].field, "spec.image");

        let verdict = Request::update(&latest, &latest, "default", now).judge(&CronTabs);
        assert!(verdict.is_allowed());
    }
}
