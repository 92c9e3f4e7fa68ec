//! The validating webhook: a CronJob is admitted exactly when its Job could be created.

use super::template;
use crate::{
    admission::{Request, Specified, Validate, Verification, dry_run::DryRun},
    client::{Cluster, Collection},
    cronjob::{
        api::{
            ConcurrencyPolicy, CronJob, CronJobSpec, MAX_CATCH_UP_RUNS, MissedRunPolicy,
            job::{self, Owner, Run},
        },
        slots::{Placement, Slots},
    },
    schedule::{ClockRule, whole_second},
    validation::{FieldError, Verdict},
};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use serde_json::Value;

/// A Job's name must fit a label value, 63, after a dash and ten digits are added.
const MAX_NAME: usize = 52;
/// How many upcoming gaps between slots are compared with the jitter.
const GAPS_SAMPLED: usize = 24;

/// The rules, for our CronJobs or, with their clock rule, for built-in ones.
pub struct Rules(pub ClockRule);

/// A CronJob as the rules read it.
pub type Object<'a> = Specified<'a, CronJobSpec>;

impl Validate for Rules {
    type Kind = CronJob;
    type Object<'a> = Object<'a>;

    fn validate(&self, request: &Request<'_, Object<'_>>, verdict: &mut Verdict) {
        let Object { metadata, spec } = request.object;
        metadata.limit_name(MAX_NAME, verdict);
        let placement = Placement {
            namespace: request.namespace,
            name: &metadata.effective_name(),
            created: metadata.created(request.now),
            rule: self.0,
        };
        let faults = verdict.errors.len();
        let slots = Slots::read(spec, placement, verdict);
        slots.warn_of_traps(request.now, verdict);
        if verdict.errors.len() == faults {
            warn_of_slots(spec, &slots, request.now, verdict);
        }
        check_policies(spec, verdict);
        match spec.template() {
            None => verdict.deny(FieldError::required(
                "spec.jobTemplate",
                "describe the Job to run",
            )),
            Some(json) if template_changed(request) => check_template(json, request.old, verdict),
            Some(_) => {}
        }
    }

    fn verify(
        &self,
        request: &Request<'_, Object<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let cluster = cluster.filter(|_| template_changed(request))?.clone();
        let Object { metadata, spec } = request.object;
        let name = metadata.effective_name();
        // The API server sets the UID before it validates; a review made by hand may lack one.
        let uid = metadata
            .uid
            .as_deref()
            .unwrap_or("00000000-0000-0000-0000-000000000000");
        let run = Run::scheduled(&name, whole_second(request.now));
        let dry_run = DryRun {
            collection: Collection::of::<Job>(Some(request.namespace)),
            object: job::manifest(Owner { name: &name, uid }, spec.template(), &run),
            field: "spec.jobTemplate".to_owned(),
        };
        Some(Box::pin(async move { dry_run.verdict(&cluster).await }))
    }
}

/// The API server writes equal templates as equal text, so nothing needs parsing.
fn template_changed(request: &Request<'_, Object<'_>>) -> bool {
    request
        .old
        .is_none_or(|old| old.spec.template() != request.object.spec.template())
}

/// A changed template is judged whole. Only on finding a fault is it worth checking that the
/// change is more than one of layout.
fn check_template(json: &str, old: Option<&Object<'_>>, verdict: &mut Verdict) {
    const MOST_BYTES_COMPARED: usize = 256 << 10;
    let faults = verdict.errors.len();
    template::check(json, verdict);
    let parsed = |json: &str| {
        serde_json::from_str::<Value>(json.get(..MOST_BYTES_COMPARED).unwrap_or(json)).ok()
    };
    let old = old
        .filter(|_| verdict.errors.len() > faults)
        .and_then(|old| parsed(old.spec.template()?));
    if old.is_some() && old == parsed(json) {
        verdict.errors.truncate(faults);
    }
}

fn check_policies(spec: &CronJobSpec, verdict: &mut Verdict) {
    verdict.at_least(
        "spec.startingDeadlineSeconds",
        spec.starting_deadline_seconds,
        0,
    );
    verdict.at_least(
        "spec.successfulJobsHistoryLimit",
        spec.successful_jobs_history_limit,
        0,
    );
    verdict.at_least(
        "spec.failedJobsHistoryLimit",
        spec.failed_jobs_history_limit,
        0,
    );
    verdict.at_least("spec.pauseAfterFailures", spec.pause_after_failures, 1);
    if spec.starting_deadline_seconds == Some(0) {
        verdict.warn(
            "spec.startingDeadlineSeconds",
            "0 drops any run that is even one second late; leave it out for no deadline",
        );
    }
    let runs_all = spec.missed_run_policy == Some(MissedRunPolicy::All);
    if runs_all && spec.concurrency_policy == Some(ConcurrencyPolicy::Replace) {
        let detail = "cannot go with concurrencyPolicy \"Replace\", as each catch-up run would delete the one before; use \"Forbid\" for a queue";
        verdict.deny(FieldError::invalid("spec.missedRunPolicy", "All", detail));
    }
    match spec.max_catch_up_runs {
        Some(runs) if !(1..=MAX_CATCH_UP_RUNS).contains(&runs) => {
            verdict.deny(FieldError::invalid_number(
                "spec.maxCatchUpRuns",
                runs.into(),
                format!("must be from 1 to {MAX_CATCH_UP_RUNS}"),
            ));
        }
        Some(_) if !runs_all => verdict.warn(
            "spec.maxCatchUpRuns",
            "has no effect unless missedRunPolicy is \"All\"",
        ),
        _ => {}
    }
}

fn warn_of_slots(spec: &CronJobSpec, slots: &Slots, now: Timestamp, verdict: &mut Verdict) {
    slots.warn_of_idle_exclusions(spec, verdict);
    if slots.is_limited() && slots.next_after(now).is_none() {
        return verdict.warn(
            "spec",
            "nothing will ever run: notBefore, notAfter and exclusions leave no slot",
        );
    }
    let Some(jitter) = spec.jitter_seconds else {
        return;
    };
    let upcoming: Vec<_> = slots
        .between(now, Timestamp::MAX)
        .take(GAPS_SAMPLED)
        .collect();
    let shortest = upcoming
        .array_windows()
        .map(|[a, b]| b.as_second() - a.as_second())
        .min();
    if let Some(gap) = shortest.filter(|gap| i64::from(jitter) > *gap) {
        verdict.warn("spec.jitterSeconds", format!("{jitter} exceeds the {gap}s between slots, so a run may start after the next slot has come"));
    }
}
