//! The validating webhook: a CronJob is admitted when its Job could be created, and its pod start.

use super::{annotations, calendar::CalendarCheck, offline::Flavour, template};
use crate::{
    admission::{CheckKey, DryRun, Request, Specified, Validate, Verification},
    client::Cluster,
    cronjob::{
        api::{
            ConcurrencyPolicy, CronJob, CronJobSpec, MAX_CATCH_UP_RUNS, MissedRunPolicy,
            job::{Creator, Owner},
        },
        slots::{Budget, Placement, Search, Slots},
        start_check,
    },
    pod::check::{Intent, NO_UID},
    validation::{FieldError, Rule, Verdict},
};
use futures::future::OptionFuture;
use jiff::Timestamp;
use serde_json::Value;

/// A Job's name must fit a label value, 63, after a dash and ten digits are added.
const MAX_NAME: usize = 52;
/// How many upcoming gaps between slots are compared with the jitter.
const GAPS_SAMPLED: usize = 24;

/// The rules, for our CronJobs or for built-in ones.
pub struct Rules(pub Flavour);

/// A CronJob as the rules read it.
pub type CronJobView<'a> = Specified<'a, CronJobSpec>;

impl Validate for Rules {
    type Kind = CronJob;
    type Object<'a> = CronJobView<'a>;

    fn validate(&self, request: &Request<'_, CronJobView<'_>>, verdict: &mut Verdict) {
        let CronJobView { metadata, spec } = request.object;
        metadata.limit_name(MAX_NAME, verdict);
        let placement = Placement {
            namespace: request.namespace,
            name: &metadata.effective_name(),
            created: metadata.created(request.now),
            rule: self.0.clock_rule(),
        };
        check_slots(spec, placement, request.now, verdict);
        check_policies(spec, verdict);
        match spec.template() {
            None => verdict.deny(FieldError::required(
                "spec.jobTemplate",
                "describe the Job to run",
            )),
            Some(json) if template_changed(request) => check_template(json, request.old, verdict),
            // A stored template is not judged again, so an edit elsewhere costs little.
            Some(_) => {}
        }
        annotations::check(request, verdict);
        let ignored = metadata.ignored();
        ignored.warn_of_unknown(verdict);
        ignored.silence(verdict);
    }

    fn verify(
        &self,
        request: &Request<'_, CronJobView<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let cluster = cluster?;
        let (dry_run, calendars) = (self.dry_run(request), calendar_check(request));
        if dry_run.is_none() && calendars.is_none() {
            return None;
        }
        let (cluster, ignored) = (cluster.clone(), request.object.metadata.ignored());
        Some(Box::pin(async move {
            let (of_template, of_calendars) = tokio::join!(
                OptionFuture::from(dry_run.map(|it| it.verdict(&cluster))),
                OptionFuture::from(calendars.as_ref().map(|it| it.verdict(&cluster))),
            );
            let mut verdict = of_template.unwrap_or_default();
            verdict.extend(of_calendars.unwrap_or_default());
            ignored.silence(&mut verdict);
            verdict
        }))
    }
}

impl Rules {
    fn dry_run(&self, request: &Request<'_, CronJobView<'_>>) -> Option<DryRun> {
        if !template_changed(request) {
            return None;
        }
        let CronJobView { metadata, spec } = request.object;
        let name = metadata.effective_name();
        // The API server sets the UID before it validates; a review made by hand may lack one.
        let uid = metadata.uid.as_deref().unwrap_or(NO_UID);
        let owner = Owner { name: &name, uid };
        let job = start_check::next_job_of(
            self.0,
            owner,
            spec.template(),
            request.now,
            Creator::Controller,
        );
        let ignored = metadata.ignored();
        let with_pod = !ignored.contains(Rule::PodStart);
        // Beside these, the Job has only its slot and its owner's UID, which are new in each review.
        let key = CheckKey::of(&[
            self.0.short_name(),
            request.namespace,
            &name,
            if with_pod { "with its pod" } else { "alone" },
            spec.template().unwrap_or_default(),
        ]);
        Some(DryRun {
            key: Some(key),
            check: start_check::of_job(&job, request.namespace, with_pod),
            intent: match spec.suspend {
                Some(true) => Intent::Suspended,
                _ => Intent::Active,
            },
            ignored,
        })
    }
}

fn calendar_check(request: &Request<'_, CronJobView<'_>>) -> Option<CalendarCheck> {
    let spec = &request.object.spec;
    if spec.calendars.is_empty()
        || request
            .old
            .is_some_and(|old| *old.spec.calendars == *spec.calendars)
    {
        return None;
    }
    Some(CalendarCheck::new(
        &spec.calendars,
        spec.time_zone.as_deref(),
        request.namespace,
        request.now,
    ))
}

/// The API server writes equal templates as equal text, so nothing needs parsing.
fn template_changed(request: &Request<'_, CronJobView<'_>>) -> bool {
    request
        .old
        .is_none_or(|old| old.spec.template() != request.object.spec.template())
}

/// A changed template is judged whole, so its old faults are no longer forgiven.
fn check_template(json: &str, old: Option<&CronJobView<'_>>, verdict: &mut Verdict) {
    let mut found = Verdict::default();
    template::check(json, &mut found);
    // A change of layout alone is no change. Telling so takes two more parses, which are worth
    // making only when there is a fault to forgive.
    if !found.is_allowed()
        && let Some(old) = old
        && let Some(old_json) = old.spec.template()
        && is_same_json(old_json, json)
    {
        return;
    }
    verdict.extend(found);
}

/// Parsed JSON takes many times the memory of its text, so long texts count as different.
fn is_same_json(old: &str, new: &str) -> bool {
    const MOST_BYTES_COMPARED: usize = 256 << 10;
    if old.len() > MOST_BYTES_COMPARED || new.len() > MOST_BYTES_COMPARED {
        return false;
    }
    match (
        serde_json::from_str::<Value>(old),
        serde_json::from_str::<Value>(new),
    ) {
        (Ok(old), Ok(new)) => old == new,
        _ => false,
    }
}

fn check_slots(
    spec: &CronJobSpec,
    placement: Placement<'_>,
    now: Timestamp,
    verdict: &mut Verdict,
) {
    let mut found = Verdict::default();
    let slots = Slots::read(spec, placement, &mut found);
    slots.warn_of_traps(now, &mut found);
    // Slots that were read with a fault are not the ones meant, so advice on them would mislead.
    if found.is_allowed() {
        warn_of_slots(spec, &slots, now, &mut found);
    }
    verdict.extend(found);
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
    verdict.at_least("spec.succeedWithinSeconds", spec.succeed_within_seconds, 1);
    verdict.at_least("spec.maxActiveJobs", spec.max_active_jobs, 1);
    if spec.max_active_jobs.is_some()
        && spec
            .concurrency_policy
            .is_some_and(|it| it != ConcurrencyPolicy::Allow)
    {
        let advice = "has no effect unless concurrencyPolicy is \"Allow\"";
        verdict.advise(Rule::IdleField, "spec.maxActiveJobs", advice);
    }
    if spec.starting_deadline_seconds == Some(0) {
        verdict.advise(
            Rule::ZeroDeadline,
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
        Some(_) if !runs_all => verdict.advise(
            Rule::IdleField,
            "spec.maxCatchUpRuns",
            "has no effect unless missedRunPolicy is \"All\"",
        ),
        _ => {}
    }
}

fn warn_of_slots(spec: &CronJobSpec, slots: &Slots, now: Timestamp, verdict: &mut Verdict) {
    slots.warn_of_idle_exclusions(spec, verdict);
    let mut budget = Budget::default();
    if slots.is_limited() {
        match slots.within(&mut budget).first_in(now, Timestamp::MAX) {
            Search::Found(_) => {}
            Search::NoSlot => {
                let advice =
                    "nothing will ever run: notBefore, notAfter and exclusions leave no slot";
                return verdict.advise(Rule::NoSlot, "spec", advice);
            }
            Search::GaveUp { at } => {
                let advice = format!(
                    "every slot up to {at} is excluded, and the search gave up there; a later one still runs, if there is one"
                );
                return verdict.advise(Rule::NoSlot, "spec.exclusions", advice);
            }
        }
    }
    let Some(jitter) = spec.jitter_seconds else {
        return;
    };
    let mut upcoming = Vec::new();
    slots
        .within(&mut budget)
        .visit(now, Timestamp::MAX, GAPS_SAMPLED, |slot| {
            upcoming.push(slot);
        });
    let shortest = upcoming
        .array_windows()
        .map(|[a, b]| b.as_second() - a.as_second())
        .min();
    if let Some(gap) = shortest
        && i64::from(jitter) > gap
    {
        verdict.advise(Rule::LongJitter, "spec.jitterSeconds", format!("{jitter} exceeds the {gap}s between slots, so a run may start after the next slot has come"));
    }
}
