//! The rules for our annotations on a CronJob.
//!
//! The shipped `matchConditions` send a write for review if any annotation of our group changes.

use super::rules::CronJobView;
use crate::{
    admission::Request,
    cronjob::api::{HOLD_UNTIL, Hold, Overrides, REPLACES, RUN_NOW},
    validation::{FieldError, Verdict, names},
};

pub fn check(request: &Request<'_, CronJobView<'_>>, verdict: &mut Verdict) {
    let metadata = &request.object.metadata;
    let field = |key| format!("metadata.annotations[{key}]");
    if let Some(name) = metadata.annotation(REPLACES)
        && names::dns_subdomain(&name).is_some()
    {
        let detail = "must be the bare name of a batch/v1 CronJob in the same namespace";
        verdict.deny(FieldError::invalid(field(REPLACES), &name, detail));
    }
    if let Some(value) = metadata.annotation(HOLD_UNTIL)
        && matches!(Hold::read(&value), Some(Hold::Unreadable(_)))
    {
        verdict.deny(FieldError::invalid(field(HOLD_UNTIL), &value, Hold::ADVICE));
    }
    // A request that has been served stays on the object, and must not stop later edits.
    if let Some(old) = request.old
        && let Some(value) = metadata.annotation(RUN_NOW)
        && old.metadata.annotation(RUN_NOW).as_ref() != Some(&value)
        && let Err(fault) = Overrides::try_request(&value, request.object.spec.template())
    {
        verdict.deny(FieldError::invalid(field(RUN_NOW), &value, fault));
    }
}
