//! Which part of a plan to carry out next.

use super::{Plan, Start};
use crate::{
    controller::Lane,
    cronjob::controller::{facts::CronJobFacts, notice::CreateFailure},
};

/// What one reconcile has tried so far.
#[derive(Debug, Default)]
pub struct Attempts {
    /// Whether it has tried a start.
    pub started: bool,
    /// Why its start failed.
    pub failure: Option<CreateFailure>,
    /// Whether it has read the plan's blockers from the API server.
    pub blockers_confirmed: bool,
    /// Whether it has looked at pods.
    pub inspected: bool,
    /// Whether it has dealt with the Jobs to abandon.
    pub abandoned: bool,
}

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    /// Create the Job, and plan again.
    Start(&'a Start),
    /// Stop, and start the next run after others have had a turn.
    Yield,
    /// Look at the pods of slow and failed Jobs, and plan again.
    Inspect,
    /// Delete the stuck Jobs of an earlier template, and plan again.
    Abandon,
    /// Read the Jobs that are in the way, and plan again.
    ConfirmBlockers,
    /// Stop, and leave the records to the deferred lane.
    Defer,
    /// Announce, write the status, prune and stop. If the plan changes nothing, nothing is sent.
    Record,
}

/// `cronjob` is what `plan` was made from.
pub fn next_step<'a>(
    plan: &'a Plan,
    cronjob: &CronJobFacts,
    lane: Lane,
    attempts: &Attempts,
) -> Step<'a> {
    // A start that has failed is tried again by a later reconcile, after a backoff. This one goes
    // on to record the failure, whatever its lane, or users would not learn of it.
    if attempts.failure.is_none() {
        if let Some(start) = &plan.start {
            // A backlog gets one start for each turn. A claim cannot be left standing, though, and
            // the next one's write is what settles it.
            if attempts.started && cronjob.status.starting.is_none() {
                return Step::Yield;
            }
            // A status that is written first records the Jobs that have failed, once and for all.
            let writes_first = start.claim_first || start.record_first;
            if writes_first && !attempts.inspected && plan.inspect.iter().any(|job| job.failing) {
                return Step::Inspect;
            }
            return Step::Start(start);
        }
        // Other CronJobs may be waiting to start, and most records are in no hurry. A claim is: if
        // we crash while it stands, a run that did start may be reported as given up.
        let can_wait = lane == Lane::Urgent && cronjob.status.starting.is_none();
        if can_wait && has_work_left(plan, cronjob) {
            return Step::Defer;
        }
    }
    if !plan.inspect.is_empty() && !attempts.inspected {
        return Step::Inspect;
    }
    if !plan.abandon.is_empty() && !attempts.abandoned {
        return Step::Abandon;
    }
    // The cache may lag, and a Job that has just finished must not cost a slot its run.
    if !plan.blockers.is_empty() && !attempts.blockers_confirmed {
        return Step::ConfirmBlockers;
    }
    Step::Record
}

fn has_work_left(plan: &Plan, cronjob: &CronJobFacts) -> bool {
    cronjob.needs_write(&plan.status)
        || !plan.notices.is_empty()
        || [&plan.prune, &plan.inspect, &plan.abandon]
            .iter()
            .any(|jobs| !jobs.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cronjob::{
        api::{Claim, job::Run},
        controller::{facts::JobFacts, notice::Notice},
    };
    use jiff::Timestamp;

    fn plan_with(parts: &str) -> Plan {
        let job = || vec![JobFacts::example("job", Timestamp::UNIX_EPOCH).into()];
        let mut plan = Plan::default();
        for part in parts.split_whitespace() {
            match part {
                "start" | "claimed-start" | "recorded-start" => {
                    plan.start = Some(Start {
                        run: Run::scheduled("c", Timestamp::UNIX_EPOCH),
                        replaces: Vec::new(),
                        record_first: part == "recorded-start",
                        claim_first: part == "claimed-start",
                    });
                }
                "status" => plan.status.active_count = Some(1),
                "notice" => plan.notices.push(Notice::Created { job: "job".into() }),
                "inspect" => plan.inspect = job(),
                "failing" => {
                    let mut job = JobFacts::example("job", Timestamp::UNIX_EPOCH);
                    job.failing = true;
                    plan.inspect = vec![job.into()];
                }
                "abandon" => plan.abandon = job(),
                "prune" => plan.prune = job(),
                "blockers" => plan.blockers = job(),
                _ => panic!("no such part: {part}"),
            }
        }
        plan
    }

    #[test]
    fn starts_come_first_and_records_wait_for_the_deferred_lane() {
        use Lane::{Deferred, Urgent};
        for (parts, lane, tried, expected) in [
            ("start status", Urgent, "", "Start"),
            ("start status", Deferred, "", "Start"),
            ("start", Urgent, "started", "Yield"),
            ("start", Deferred, "started", "Yield"),
            ("start status", Urgent, "failed", "Record"),
            ("status", Urgent, "claimed", "Record"),
            ("status", Urgent, "", "Defer"),
            ("notice", Urgent, "", "Defer"),
            ("prune", Urgent, "", "Defer"),
            ("status blockers", Urgent, "", "Defer"),
            ("inspect", Urgent, "", "Defer"),
            ("abandon", Urgent, "", "Defer"),
            ("start inspect", Deferred, "", "Start"),
            ("start failing", Urgent, "", "Start"),
            ("claimed-start failing", Urgent, "", "Inspect"),
            ("recorded-start failing", Urgent, "", "Inspect"),
            ("claimed-start failing", Urgent, "inspected", "Start"),
            ("claimed-start inspect", Urgent, "", "Start"),
            ("inspect abandon", Deferred, "", "Inspect"),
            ("inspect abandon", Deferred, "inspected", "Abandon"),
            ("abandon", Deferred, "abandoned", "Record"),
            ("", Urgent, "", "Record"),
            ("status", Deferred, "", "Record"),
            ("status blockers", Deferred, "", "ConfirmBlockers"),
            ("status blockers", Deferred, "confirmed", "Record"),
        ] {
            let plan = plan_with(parts);
            let run = Run::scheduled("c", Timestamp::UNIX_EPOCH);
            let attempts = Attempts {
                failure: (tried == "failed").then(|| CreateFailure::name_clash(&run)),
                blockers_confirmed: tried == "confirmed",
                inspected: tried == "inspected",
                started: tried == "started",
                abandoned: tried == "abandoned",
            };
            let mut cronjob = CronJobFacts::example(Timestamp::UNIX_EPOCH, "{}");
            cronjob.status.starting = (tried == "claimed").then(|| Claim {
                job: run.name.clone(),
                slot: None,
            });
            let step = next_step(&plan, &cronjob, lane, &attempts);
            let step = format!("{step:?}");
            let name = step.split('(').next().unwrap();
            assert_eq!(name, expected, "{parts} {lane:?} {tried}");
        }
    }
}
