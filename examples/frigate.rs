//! The Kubebuilder quick start's kind, with a controller that reports status.
//!
//! ```sh
//! cargo run --example frigate -- crd | kubectl apply -f -
//! cargo run --example frigate
//! ```

use cronwarden::{Observed, Operator, Reconcile};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "webapp.example.com",
    version = "v1",
    kind = "Frigate",
    namespaced
)]
#[kube(status = "FrigateStatus")]
struct FrigateSpec {
    /// Any text.
    foo: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct FrigateStatus {
    observed_generation: Option<i64>,
    conditions: Vec<Condition>,
}

struct Frigates;

impl Reconcile for Frigates {
    type Kind = Frigate;
    type Status = FrigateStatus;

    fn status(&self, frigate: &Frigate, observed: &Observed<'_>) -> FrigateStatus {
        let ready = match &frigate.spec.foo {
            Some(text) => observed.conditions.state("Ready", true, "FooIsSet", text),
            None => observed
                .conditions
                .state("Ready", false, "FooIsMissing", "Set spec.foo"),
        };
        FrigateStatus {
            observed_generation: frigate.metadata.generation,
            conditions: vec![ready],
        }
    }
}

fn main() -> std::process::ExitCode {
    Operator::new("frigate")
        .crd::<Frigate>()
        .reconcile(Frigates)
        .main()
}

#[cfg(test)]
mod tests {
    use super::*;
    use cronwarden::Conditions;

    #[test]
    fn a_frigate_is_ready_once_foo_is_set() {
        let conditions = Conditions {
            previous: &[],
            generation: Some(1),
            now: jiff::Timestamp::UNIX_EPOCH,
        };
        let observed = Observed::new([], conditions);
        for (text, ready) in [(None, "False"), (Some("bar".to_owned()), "True")] {
            let frigate = Frigate::new("a", FrigateSpec { foo: text });
            let status = Frigates.status(&frigate, &observed);
            assert_eq!(status.conditions[0].status, ready);
        }
    }
}
