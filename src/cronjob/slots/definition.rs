//! From a stored spec to its slots.

use super::{Placement, Slots};
use crate::{
    cronjob::api::{CronJobSpec, job},
    packed::Packed,
    text::stable_digest,
    validation::{FieldError, explain_type_error},
};
use std::fmt;

/// A condition's message has room for only so many.
const ERRORS_SHOWN: usize = 5;

/// A readable spec, and what follows from it.
#[derive(Debug)]
pub struct Definition {
    pub spec: CronJobSpec,
    pub slots: Result<Slots, InvalidSpec>,
    /// Changes when the schedules or the zone do.
    pub schedule_hash: String,
    /// Changes when the bounds or the exclusions do. `None` if there are none.
    pub limits_hash: Option<String>,
    pub template_hash: String,
    pub kept_template: KeptTemplate,
    /// Whether its Jobs may be gone before a new leader has seen them.
    pub short_lived_jobs: bool,
}

/// Where the template is. The cache takes it out of the spec.
#[derive(Debug)]
pub enum KeptTemplate {
    InSpec,
    Packed(Packed),
    /// It is too large to keep, and is read when it is needed.
    Dropped {
        size: usize,
    },
}

/// Why a spec cannot be read, or cannot be scheduled.
#[derive(Debug)]
pub struct InvalidSpec(Vec<FieldError>);

impl Definition {
    /// Fails only if `json` has the wrong types. Other faults are in [`Self::slots`].
    pub fn read(json: &str, placement: Placement<'_>) -> Result<Self, InvalidSpec> {
        let Ok(spec) = serde_json::from_str::<CronJobSpec>(json) else {
            let error = explain_type_error::<CronJobSpec>(json, "spec");
            return Err(InvalidSpec(Vec::from_iter(error)));
        };
        Ok(Self {
            slots: Slots::new(&spec, placement).map_err(InvalidSpec),
            schedule_hash: schedule_hash(&spec),
            limits_hash: limits_hash(&spec),
            template_hash: job::template_hash(spec.template()),
            kept_template: KeptTemplate::InSpec,
            short_lived_jobs: spec.template().is_some_and(job::is_short_lived),
            spec,
        })
    }
}

// Both digests are stored in statuses. A change in what goes into them would look like an edit of
// every CronJob.
fn schedule_hash(spec: &CronJobSpec) -> String {
    let mut parts = vec![spec.time_zone.as_deref().unwrap_or("UTC")];
    parts.extend(spec.schedule.as_deref());
    parts.extend(spec.additional_schedules.iter().map(String::as_str));
    stable_digest(parts)
}

fn limits_hash(spec: &CronJobSpec) -> Option<String> {
    let mut limits = vec![&spec.not_before, &spec.not_after];
    for exclusion in spec.exclusions.iter() {
        limits.extend([
            &exclusion.date,
            &exclusion.from,
            &exclusion.to,
            &exclusion.schedule,
        ]);
    }
    let texts: Vec<&str> = limits
        .into_iter()
        .map(|limit| limit.as_deref().unwrap_or_default())
        .collect();
    if texts.iter().all(|text| text.is_empty()) {
        return None;
    }
    Some(stable_digest(texts))
}

impl InvalidSpec {
    pub fn errors(&self) -> &[FieldError] {
        &self.0
    }
}

impl fmt::Display for InvalidSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.errors().iter().take(ERRORS_SHOWN);
        let texts: Vec<String> = shown.map(ToString::to_string).collect();
        f.write_str(&texts.join("; "))
    }
}

impl std::error::Error for InvalidSpec {}
