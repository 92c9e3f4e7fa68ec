//! What `cronwarden backfill` decides: which slots to run, when each may start, and how it ended.
//!
//! Its Jobs take their slots' usual names, so a slot that still has a Job is not run again.
//! Nothing here does I/O or reads the clock.

use super::facts::{CronJobFacts, JobFacts};
use crate::{
    controller::Presence,
    cronjob::{
        api::{
            ConcurrencyPolicy, Defaults,
            job::{Run, Trigger},
        },
        slots::Slots,
    },
    schedule::{second_before, shift},
};
use jiff::{SignedDuration, Timestamp};
use std::{sync::Arc, time::Duration};

const MOST_SLOTS: usize = 10_000;
/// How long a run of the controller's own, if one is waiting, gets to go first.
const COURTESY: Duration = Duration::from_secs(3);

/// Why the slots of a period cannot be backfilled.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PeriodError {
    #[error("the CronJob has no slot from --from to --to")]
    NoSlot,
    #[error("slot {0} is still to come; give a --to that has passed")]
    StillToCome(Timestamp),
    #[error("that is more than {MOST_SLOTS} slots; backfill a shorter period")]
    TooManySlots,
}

/// The runs for the slots in `[from, to]`, oldest first.
pub fn runs_in(
    cronjob_name: &str,
    slots: &Slots,
    from: Timestamp,
    to: Timestamp,
    now: Timestamp,
) -> Result<Vec<Run>, PeriodError> {
    let runs: Vec<Run> = slots
        .between(second_before(from), to)
        // `from` may have a fraction of a second, which puts it just after the first slot found.
        .filter(|slot| *slot >= from)
        .take(MOST_SLOTS + 1)
        .map(|slot| Run {
            trigger: Trigger::Backfill,
            ..Run::scheduled(cronjob_name, slot)
        })
        .collect();
    match runs.last() {
        None => Err(PeriodError::NoSlot),
        Some(last) if last.scheduled_at > now => Err(PeriodError::StillToCome(last.scheduled_at)),
        Some(_) if runs.len() > MOST_SLOTS => Err(PeriodError::TooManySlots),
        Some(_) => Ok(runs),
    }
}

/// What a backfill knows when it considers its next run.
#[derive(Debug, Clone, Copy)]
pub struct BackfillView<'a> {
    /// The CronJob as it was when the backfill began.
    pub cronjob: &'a CronJobFacts,
    /// The CronJob's Jobs, tombstones included.
    pub jobs: &'a [(Arc<JobFacts>, Presence)],
    /// The Jobs that a former CronJob of this name left with no owner, tombstones included.
    pub orphans: &'a [(Arc<JobFacts>, Presence)],
    /// How many of the backfill's runs have yet to end.
    pub running: usize,
    /// How many may run at once under `Allow`.
    pub parallel: usize,
}

/// What to do about the next run, as far as the cached Jobs tell.
#[derive(Debug, PartialEq, Eq)]
pub enum BackfillStep {
    /// As many runs are going as may go at once.
    WaitForRoom,
    /// The slot has a Job already, whose outcome counts as the run's.
    FollowExisting,
    /// The Job of this name is active, and the policy allows no other beside it.
    WaitForJob(String),
    /// Read the CronJob again, and create the Job if [`BackfillView::clearance`] agrees.
    TryToCreate,
}

/// Whether a Job may be created, by a fresh read of the CronJob.
#[derive(Debug, PartialEq, Eq)]
pub enum Clearance {
    Create,
    /// The controller has just started a run, or is about to, and goes first.
    Yield,
}

/// Why the CronJob that a backfill began with is no more. Each completes "CronJob NAME".
#[derive(Debug, PartialEq, Eq, strum::Display)]
pub enum OwnerLoss {
    #[strum(to_string = "was deleted")]
    Deleted,
    #[strum(to_string = "was deleted and created again")]
    Recreated,
}

/// `current`, which a fresh read by name has found, if it is still the CronJob `original`.
pub fn same_owner(
    original: &CronJobFacts,
    current: Option<CronJobFacts>,
) -> Result<CronJobFacts, OwnerLoss> {
    match current {
        Some(current) if current.uid != original.uid => Err(OwnerLoss::Recreated),
        Some(current) if !current.deleting => Ok(current),
        _ => Err(OwnerLoss::Deleted),
    }
}

impl BackfillView<'_> {
    pub fn next_step(&self, run: &Run) -> BackfillStep {
        let room = self.parallel.min(self.most_active().unwrap_or(usize::MAX));
        if self.running >= room {
            return BackfillStep::WaitForRoom;
        }
        if self.has_job(&run.name) {
            return BackfillStep::FollowExisting;
        }
        if let Some(most) = self.most_active()
            && let Some(active) = self.active_jobs().nth(most - 1)
        {
            return BackfillStep::WaitForJob(active.name.clone());
        }
        BackfillStep::TryToCreate
    }

    /// `current` is the CronJob as just read, and `yielded_for` how long this run has yielded.
    pub fn clearance(
        &self,
        current: &CronJobFacts,
        yielded_for: Duration,
        now: Timestamp,
    ) -> Clearance {
        // A controller that is down never takes its turn, so yielding has an end.
        if self.most_active().is_none() || yielded_for >= COURTESY {
            return Clearance::Create;
        }
        // The watch may lag, so the status can name an active Job that is not cached yet.
        let mut active_names = current.status.active.iter().flat_map(|job| &job.name);
        let has_unseen_job = active_names.any(|name| !self.has_job(name));
        if has_unseen_job || controller_is_about_to_start(current, now) {
            Clearance::Yield
        } else {
            Clearance::Create
        }
    }

    /// A backfill replaces nothing, so under `Replace` it waits as it does under `Forbid`.
    fn most_active(&self) -> Option<usize> {
        let spec = self.cronjob.spec()?;
        match Defaults::STANDARD.concurrency_policy_of(spec) {
            ConcurrencyPolicy::Replace => Some(1),
            _ => Defaults::STANDARD.most_active_of(spec),
        }
    }

    /// The backfill's own Jobs may push a later slot's Job out of the history. That slot has still
    /// run, so the tombstone of a finished Job counts.
    fn counted_jobs(&self) -> impl Iterator<Item = &JobFacts> {
        self.jobs
            .iter()
            .filter(|(job, presence)| *presence == Presence::Live || job.end.is_some())
            .map(|(job, _)| job.as_ref())
    }

    /// An orphan does the same work, so it counts here as it does for the controller.
    fn active_jobs(&self) -> impl Iterator<Item = &JobFacts> {
        let jobs = self.jobs.iter().chain(self.orphans);
        jobs.filter(|(job, presence)| *presence == Presence::Live && job.end.is_none())
            .map(|(job, _)| job.as_ref())
    }

    fn has_job(&self, name: &str) -> bool {
        self.counted_jobs().any(|job| job.name == name)
    }
}

fn controller_is_about_to_start(cronjob: &CronJobFacts, now: Timestamp) -> bool {
    if cronjob.status.held_slot.is_some() || cronjob.pending_request().is_some() {
        return true;
    }
    let Some(next_slot) = cronjob.status.next_schedule_time else {
        return false;
    };
    let jitter = match cronjob.slots() {
        Ok(slots) => slots.jitter(),
        Err(_) => SignedDuration::ZERO,
    };
    second_before(shift(next_slot, jitter)) <= now
}

/// How one of a backfill's runs ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum BackfillOutcome {
    #[strum(to_string = "succeeded")]
    Succeeded,
    #[strum(to_string = "failed")]
    Failed,
    #[strum(to_string = "was deleted before it finished")]
    Deleted,
    #[strum(to_string = "was not run, as a Job that this CronJob does not own has its name")]
    NameTaken,
}

/// The outcome of a run whose name is taken by a Job that its CronJob does not own. A restore
/// leaves the Jobs of past slots with no owner, and those slots have run.
pub fn outcome_of_namesake(job: &JobFacts) -> BackfillOutcome {
    match job.end {
        Some(end) if end.succeeded && job.owner.is_none() => BackfillOutcome::Succeeded,
        _ => BackfillOutcome::NameTaken,
    }
}

/// How a run that was started has ended. `None` while its Job is active.
pub fn outcome_of(run: &Run, jobs: &[(Arc<JobFacts>, Presence)]) -> Option<BackfillOutcome> {
    // A tombstone may share its name with the Job that was made after it, so the newest counts.
    let newest = jobs
        .iter()
        .filter(|(job, _)| job.name == run.name)
        .max_by_key(|(job, _)| job.version);
    let Some((job, presence)) = newest else {
        return Some(BackfillOutcome::Deleted);
    };
    match &job.end {
        Some(end) if end.succeeded => Some(BackfillOutcome::Succeeded),
        Some(_) => Some(BackfillOutcome::Failed),
        None if *presence == Presence::Live && !job.deleting => None,
        None => Some(BackfillOutcome::Deleted),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Presence::{Gone, Live};
    use serde_json::{Value, json};

    type CachedJob = (Arc<JobFacts>, Presence);

    fn at(time_of_day: &str) -> Timestamp {
        format!("2027-01-02T{time_of_day}Z").parse().unwrap()
    }

    fn metadata(name: &str, uid: &str, version: u64) -> Value {
        json!({"name": name, "namespace": "ns", "uid": uid, "resourceVersion": version.to_string(), "creationTimestamp": at("00:00:00")})
    }

    /// An hourly CronJob, with `changes` merged in.
    fn cronjob(changes: &Value) -> CronJobFacts {
        let mut object =
            json!({"metadata": metadata("c", "c", 1), "spec": {"schedule": "@hourly"}});
        for (part, fields) in changes.as_object().unwrap() {
            for (field, value) in fields.as_object().unwrap() {
                object[part][field] = value.clone();
            }
        }
        serde_json::from_str(&object.to_string()).unwrap()
    }

    fn with_policy(policy: Option<&str>) -> CronJobFacts {
        cronjob(&json!({"spec": {"concurrencyPolicy": policy}}))
    }

    /// `condition` is `Complete`, `Failed`, or anything else for an active Job.
    fn job(name: &str, version: u64, condition: &str, presence: Presence) -> CachedJob {
        let object = json!({
            "metadata": metadata(name, &format!("{name}-{version}"), version),
            "status": {"conditions": [{"type": condition, "status": "True"}]},
        });
        let job = serde_json::from_str(&object.to_string()).unwrap();
        (Arc::new(job), presence)
    }

    fn run() -> Run {
        Run {
            name: "slot".into(),
            trigger: Trigger::Backfill,
            scheduled_at: at("01:00:00"),
        }
    }

    #[test]
    fn a_period_includes_both_ends_and_must_be_past_and_bounded() {
        use PeriodError::*;
        let now = at("05:00:00");
        for (schedule, from, to, expected) in [
            ("@hourly", "01:00:00", "03:00:00", Ok(("01:00:00", 3))),
            ("@hourly", "01:00:00.5", "03:00:00", Ok(("02:00:00", 2))),
            ("@hourly", "05:00:00", "05:59:59", Ok(("05:00:00", 1))),
            ("@hourly", "01:00:01", "01:59:59", Err(NoSlot)),
            (
                "@hourly",
                "05:00:00",
                "06:00:00",
                Err(StillToCome(at("06:00:00"))),
            ),
            (
                "@every 1s",
                "01:00:00",
                "03:46:39",
                Ok(("01:00:00", 10_000)),
            ),
            ("@every 1s", "01:00:00", "03:46:40", Err(TooManySlots)),
        ] {
            let cronjob = cronjob(&json!({"spec": {"schedule": schedule}}));
            let runs = runs_in("c", cronjob.slots().unwrap(), at(from), at(to), now);
            let expected = expected.map(|(first, count)| {
                let first = Run {
                    name: format!("c-{}", at(first).as_second()),
                    trigger: Trigger::Backfill,
                    scheduled_at: at(first),
                };
                (first, count)
            });
            let found = runs.map(|runs| (runs[0].clone(), runs.len()));
            assert_eq!(found, expected, "{schedule} from {from} to {to}");
        }
    }

    #[test]
    fn the_next_run_needs_room_a_slot_with_no_job_and_the_policys_leave() {
        use BackfillStep::*;
        let active = || vec![job("other", 1, "Active", Live)];
        let wait = || WaitForJob("other".into());
        for (policy, running, jobs, expected) in [
            (Some("Allow"), 3, active(), TryToCreate),
            (Some("Allow"), 4, vec![], WaitForRoom),
            (Some("Forbid"), 0, vec![], TryToCreate),
            (Some("Forbid"), 1, vec![], WaitForRoom),
            (Some("Forbid"), 0, active(), wait()),
            (Some("Replace"), 0, active(), wait()),
            (None, 0, active(), wait()),
            (None, 0, vec![job("other", 1, "Failed", Live)], TryToCreate),
            (None, 0, vec![job("other", 1, "Active", Gone)], TryToCreate),
            (
                None,
                0,
                vec![job("slot", 1, "Active", Live)],
                FollowExisting,
            ),
            (
                None,
                0,
                vec![job("slot", 1, "Failed", Gone)],
                FollowExisting,
            ),
            (None, 0, vec![job("slot", 1, "Active", Gone)], TryToCreate),
        ] {
            let view = BackfillView {
                cronjob: &with_policy(policy),
                jobs: &jobs,
                orphans: &[],
                running,
                parallel: 4,
            };
            assert_eq!(
                view.next_step(&run()),
                expected,
                "{policy:?}, {running} running, {jobs:?}"
            );
        }
    }

    #[test]
    fn the_controller_goes_first_for_a_while_unless_runs_may_overlap() {
        use Clearance::*;
        let now = at("05:00:00");
        let held = || json!({"status": {"heldSlot": now}});
        let active = |name| json!({"status": {"active": [{"name": name}]}});
        let next = |time| json!({"status": {"nextScheduleTime": at(time)}});
        let jittered =
            json!({"spec": {"jitterSeconds": 86_400}, "status": {"nextScheduleTime": now}});
        let requested = json!({"metadata": {"annotations": {crate::cronjob::api::RUN_NOW: "1"}}});
        for (policy, current, yielded_seconds, expected) in [
            ("Forbid", json!({}), 0, Create),
            ("Forbid", held(), 2, Yield),
            ("Forbid", held(), 3, Create),
            ("Allow", held(), 0, Create),
            ("Forbid", requested, 0, Yield),
            ("Forbid", active("unseen"), 0, Yield),
            ("Forbid", active("finished"), 0, Create),
            ("Forbid", next("05:00:01"), 0, Yield),
            ("Forbid", next("05:00:02"), 0, Create),
            ("Forbid", jittered, 0, Create),
        ] {
            let view = BackfillView {
                cronjob: &with_policy(Some(policy)),
                jobs: &[job("finished", 1, "Complete", Live)],
                orphans: &[],
                running: 0,
                parallel: 4,
            };
            let yielded_for = Duration::from_secs(yielded_seconds);
            let clearance = view.clearance(&cronjob(&current), yielded_for, now);
            assert_eq!(clearance, expected, "{policy}, {current}, {yielded_for:?}");
        }
    }

    #[test]
    fn a_run_ends_as_the_newest_job_of_its_name_does() {
        use BackfillOutcome::*;
        for (jobs, expected) in [
            (vec![job("slot", 1, "Active", Live)], None),
            (vec![job("slot", 1, "Complete", Gone)], Some(Succeeded)),
            (vec![job("slot", 1, "Failed", Live)], Some(Failed)),
            (vec![job("slot", 1, "Active", Gone)], Some(Deleted)),
            (vec![job("other", 1, "Active", Live)], Some(Deleted)),
            (
                vec![
                    job("slot", 2, "Active", Live),
                    job("slot", 1, "Active", Gone),
                ],
                None,
            ),
        ] {
            assert_eq!(outcome_of(&run(), &jobs), expected, "{jobs:?}");
        }
    }
}
