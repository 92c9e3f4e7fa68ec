//! Which part of a plan to carry out next.

use super::{Plan, Start};
use crate::{
    controller::Lane,
    cronjob::{api::CronJobStatus, controller::notice::CreateFailure},
};

/// What one reconcile has tried so far.
#[derive(Debug, Default)]
pub struct Attempts {
    /// Why its start failed.
    pub failure: Option<CreateFailure>,
    /// Whether it has read the plan's blockers from the API server.
    pub blockers_confirmed: bool,
}

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    /// Create the Job, and plan again.
    Start(&'a Start),
    /// Write the status, and plan again. That plan can start at once.
    RecordBeforeStart,
    /// Read the Jobs that are in the way, and plan again.
    ConfirmBlockers,
    /// Stop, and leave the records to the deferred lane.
    Defer,
    /// Announce, write the status, prune and stop. If the plan changes nothing, nothing is sent.
    Record,
}

/// `stored` is the status that `plan` was made from.
pub fn next_step<'a>(
    plan: &'a Plan,
    stored: &CronJobStatus,
    lane: Lane,
    attempts: &Attempts,
) -> Step<'a> {
    // A start that has failed is tried again by a later reconcile, after a backoff. This one goes
    // on to record the failure, whatever its lane, or users would not learn of it.
    if attempts.failure.is_none() {
        match &plan.start {
            Some(start) if start.record_first => return Step::RecordBeforeStart,
            Some(start) => return Step::Start(start),
            None => {}
        }
        // Other CronJobs may be waiting to start, and records are in no hurry.
        if lane == Lane::Urgent && has_records_to_write(plan, stored) {
            return Step::Defer;
        }
    }
    // The cache may lag, and a Job that has just finished must not cost a slot its run.
    if !plan.blockers.is_empty() && !attempts.blockers_confirmed {
        return Step::ConfirmBlockers;
    }
    Step::Record
}

fn has_records_to_write(plan: &Plan, stored: &CronJobStatus) -> bool {
    plan.status != *stored || !plan.notices.is_empty() || !plan.prune.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cronjob::{
        api::job::Run,
        controller::{facts::JobFacts, notice::Notice},
    };
    use jiff::Timestamp;

    fn plan_with(parts: &str) -> Plan {
        let job = || vec![JobFacts::example("job", Timestamp::UNIX_EPOCH).into()];
        let mut plan = Plan::default();
        for part in parts.split_whitespace() {
            match part {
                "start" | "record-first" => {
                    plan.start = Some(Start {
                        run: Run::scheduled("c", Timestamp::UNIX_EPOCH),
                        replaces: Vec::new(),
                        record_first: part == "record-first",
                    });
                }
                "status" => plan.status.active_count = Some(1),
                "notice" => plan.notices.push(Notice::Created { job: "job".into() }),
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
            ("record-first status", Urgent, "", "RecordBeforeStart"),
            ("start status", Urgent, "failed", "Record"),
            ("record-first status", Deferred, "failed", "Record"),
            ("status", Urgent, "", "Defer"),
            ("notice", Urgent, "", "Defer"),
            ("prune", Urgent, "", "Defer"),
            ("status blockers", Urgent, "", "Defer"),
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
            };
            let step = next_step(&plan, &CronJobStatus::default(), lane, &attempts);
            let step = format!("{step:?}");
            let name = step.split('(').next().unwrap();
            assert_eq!(name, expected, "{parts} {lane:?} {tried}");
        }
    }
}
