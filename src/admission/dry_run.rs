//! Asks the API server whether it would create an object, without ever hanging on it.

use crate::{
    client::{ApiError, Call, Cluster, Collection},
    controller::owned::Child,
    telemetry::metrics,
    text::shorten,
    validation::{FieldError, Verdict},
};
use kube::core::Status;
use prometheus::IntCounterVec;
use serde::de::IgnoredAny;
use std::{fmt, sync::LazyLock, time::Duration};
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

/// Asks the API server whether it would create an object that the admitted one will lead to.
///
/// It is made with the operator's rights, not the requester's.
pub struct DryRun {
    pub(crate) collection: Collection,
    pub(crate) object: serde_json::Value,
    /// The field of the admitted object that holds its template.
    pub(crate) field: String,
}

/// The object may hold secrets, so it is left out.
impl fmt::Debug for DryRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DryRun")
            .field("field", &self.field)
            .finish_non_exhaustive()
    }
}

impl DryRun {
    /// A dry run of `child` in `namespace`. Its faults are reported under `field`.
    pub fn new(field: impl ToString, child: &Child, namespace: &str) -> Self {
        Self {
            collection: child.collection(namespace),
            object: child.manifest(),
            field: field.to_string(),
        }
    }

    /// A refusal for the object's content denies. Any other failure admits, with a warning.
    pub async fn verdict(self, cluster: &Cluster) -> Verdict {
        let call = Call::create(self.collection, &self.object)
            .dry_run()
            .metadata_only();
        let attempt = async {
            let _turn = IN_FLIGHT.acquire().await;
            cluster.call_with_warnings::<IgnoredAny>(call).await
        };
        let (warnings, result) = match tokio::time::timeout(DEADLINE, attempt).await {
            Ok(reply) => reply,
            Err(_) => (Vec::new(), Err(ApiError::Timeout(DEADLINE))),
        };
        let mut verdict = Verdict::default();
        for warning in warnings {
            verdict.warn(&self.field, warning);
        }
        let outcome = match result {
            Ok(_) => "accepted",
            // The name is checked last, so a clash of names means that the content passed.
            Err(error) if error.is_conflict() => "accepted",
            Err(ApiError::Refused(status)) if blames_content(&status) => {
                deny_causes(&status, &self.field, &mut verdict);
                "refused"
            }
            Err(error) => {
                let cause = error.to_string();
                let cause = shorten(&cause, 300);
                verdict.warn(
                    &self.field,
                    format!("admitted unchecked, as its dry run failed: {cause}"),
                );
                "failed"
            }
        };
        DRY_RUNS.with_label_values(&[outcome]).inc();
        verdict
    }
}

fn blames_content(status: &Status) -> bool {
    match status.code {
        422 => true,
        // A value that does not decode, such as an integer too large for its field, is a 400.
        400 => status.message.contains("cannot be handled as"),
        _ => false,
    }
}

fn deny_causes(status: &Status, field: &str, verdict: &mut Verdict) {
    if let Some(details) = &status.details
        && !details.causes.is_empty()
    {
        for cause in &details.causes {
            let path = nest(field, &cause.field);
            verdict.deny(FieldError::worded(path, &cause.reason, &cause.message));
        }
    } else {
        verdict.deny(FieldError::worded(field, "", &status.message));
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
