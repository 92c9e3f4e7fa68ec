//! Asks the API server whether it would create an object, without ever hanging on it.

use crate::{
    client::{ApiError, Call, Cluster, Collection},
    telemetry::metrics,
    text::shorten,
    validation::{FieldError, Verdict},
};
use prometheus::IntCounterVec;
use serde::de::IgnoredAny;
use std::{sync::LazyLock, time::Duration};
use tokio::sync::Semaphore;

/// Includes the wait for a turn.
const DEADLINE: Duration = Duration::from_secs(2);
static IN_FLIGHT: Semaphore = Semaphore::const_new(32);
static DRY_RUNS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    metrics::counter(
        "cronwarden_dry_runs_total",
        "Dry runs made for admission.",
        &["outcome"],
    )
});

/// An object that the admitted one will lead to.
pub struct DryRun {
    pub collection: Collection,
    pub object: serde_json::Value,
    /// The field of the admitted object that holds its template.
    pub field: String,
}

impl DryRun {
    /// A refusal for the object's content denies. Any other failure admits, with a warning.
    pub async fn verdict(self, cluster: &Cluster) -> Verdict {
        let Self {
            collection,
            object,
            field,
        } = self;
        let attempt = async {
            let _turn = IN_FLIGHT.acquire().await;
            cluster
                .call_with_warnings(Call::create(collection, &object).dry_run().metadata_only())
                .await
        };
        let timed_out = (Vec::new(), Err(ApiError::Timeout(DEADLINE)));
        let (warnings, result) = tokio::time::timeout(DEADLINE, attempt)
            .await
            .unwrap_or(timed_out);
        let mut verdict = Verdict::default();
        for warning in warnings {
            verdict.warn(&field, warning);
        }
        let outcome = interpret(result, &field, &mut verdict);
        DRY_RUNS.with_label_values(&[outcome]).inc();
        verdict
    }
}

fn interpret(
    result: Result<IgnoredAny, ApiError>,
    field: &str,
    verdict: &mut Verdict,
) -> &'static str {
    match result {
        Ok(_) => "accepted",
        // The name is checked last, so the content passed.
        Err(error) if error.is_conflict() => "accepted",
        // A value that does not decode, such as an integer too large for its field, is a 400.
        Err(ApiError::Refused(status))
            if status.code == 422
                || status.code == 400 && status.message.contains("cannot be handled as") =>
        {
            let causes = status
                .details
                .as_ref()
                .map_or(&[][..], |details| &details.causes);
            for cause in causes {
                verdict.deny(FieldError::worded(
                    nest(field, &cause.field),
                    &cause.reason,
                    &cause.message,
                ));
            }
            if causes.is_empty() {
                verdict.deny(FieldError::worded(field, "", &status.message));
            }
            "refused"
        }
        Err(error) => {
            let cause = error.to_string();
            verdict.warn(
                field,
                format!(
                    "admitted unchecked, as its dry run failed: {}",
                    shorten(&cause, 300)
                ),
            );
            "failed"
        }
    }
}

/// Moves a path of the child under the field that holds its template. Its name is the parent's.
fn nest(field: &str, path: &str) -> String {
    match path {
        "" | "<nil>" => field.to_owned(),
        "metadata.name" => path.to_owned(),
        _ => format!("{field}.{}", shorten(path, 300)),
    }
}
