//! The mutating webhook, which adds the four defaults.

use crate::{
    admission::{Mutate, Patch},
    cronjob::api::{CronJob, Defaults},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

/// A CronJob as defaulting reads it.
#[derive(Deserialize)]
pub struct CronJobToDefault<'a> {
    #[serde(borrow)]
    spec: Option<DefaultedFields<'a>>,
}

/// Null reads as `None`. Types are the schema's business.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DefaultedFields<'a> {
    #[serde(borrow)]
    concurrency_policy: Option<&'a RawValue>,
    suspend: Option<IgnoredAny>,
    successful_jobs_history_limit: Option<IgnoredAny>,
    failed_jobs_history_limit: Option<IgnoredAny>,
}

impl Mutate for Defaults {
    type Kind = CronJob;
    type Object<'a> = CronJobToDefault<'a>;

    fn defaults(&self, object: &CronJobToDefault<'_>, patch: &mut Patch) {
        let spec = match &object.spec {
            Some(spec) => spec,
            None => {
                // A patch can add a field only to an object that exists.
                patch.add(["spec"], serde_json::Map::new());
                &DefaultedFields::default()
            }
        };
        // Go clients send an unset policy as the empty string.
        let has_policy = spec
            .concurrency_policy
            .is_some_and(|policy| policy.get() != r#""""#);
        patch.default_spec(
            "concurrencyPolicy",
            has_policy,
            <&str>::from(self.concurrency_policy),
        );
        patch.default_spec("suspend", spec.suspend.is_some(), false);
        patch.default_spec(
            "successfulJobsHistoryLimit",
            spec.successful_jobs_history_limit.is_some(),
            self.successful_jobs_history_limit,
        );
        patch.default_spec(
            "failedJobsHistoryLimit",
            spec.failed_jobs_history_limit.is_some(),
            self.failed_jobs_history_limit,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::admission::apply_defaults;
    use serde_json::{Value, json};

    #[test]
    fn defaulting_keeps_what_is_set_and_twice_equals_once() {
        let fields = [
            ("concurrencyPolicy", json!("Allow"), json!("Forbid")),
            ("suspend", json!(true), json!(false)),
            ("successfulJobsHistoryLimit", json!(0), json!(3)),
            ("failedJobsHistoryLimit", json!(0), json!(1)),
        ];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut object = json!({"spec": {"unknown": {"cpu": 0.5}}});
            let mut expected = object.clone();
            for (field, explicit, default) in &fields {
                let choice = rng.usize(..4);
                match choice {
                    0 => object["spec"][field] = explicit.clone(),
                    1 => object["spec"][field] = Value::Null,
                    2 if explicit.is_string() => object["spec"][field] = json!(""),
                    _ => {}
                }
                expected["spec"][field] = if choice == 0 { explicit } else { default }.clone();
            }
            for _ in 0..2 {
                apply_defaults(&Defaults::STANDARD, &mut object);
                assert_eq!(object, expected);
            }
        }
    }
}
