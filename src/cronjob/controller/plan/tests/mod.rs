mod costly;
mod health;
mod holds;
mod takeover;

use super::*;
use crate::{
    controller::Presence,
    cronjob::{
        api::{Defaults, DegradedReason},
        controller::{
            facts::{CronJobFacts, End},
            inspections::Inspections,
            notice::{CreateFailure, MissCause},
            predecessors::Predecessor,
            preflight::Checked,
        },
    },
};
use serde_json::{Value, json};

/// So many seconds after the CronJob's creation, which is on a whole hour.
fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + second).unwrap()
}

struct Case {
    cronjob: CronJobFacts,
    jobs: Vec<(Arc<JobFacts>, Presence)>,
    inspections: Inspections,
    checked: Option<Checked>,
    predecessor: Option<Predecessor>,
}

impl Case {
    /// Runs every minute, unless `spec` says otherwise.
    fn new(spec: Value) -> Self {
        let mut case = Self {
            cronjob: Self::facts(spec),
            jobs: Vec::new(),
            inspections: Inspections::new(),
            checked: None,
            predecessor: None,
        };
        case.settle(0);
        case
    }

    fn facts(mut spec: Value) -> CronJobFacts {
        spec.as_object_mut()
            .unwrap()
            .entry("schedule")
            .or_insert(json!("* * * * *"));
        CronJobFacts::example(at(0), &spec.to_string())
    }

    fn edit(&mut self, second: i64, spec: Value) {
        self.cronjob.generation += 1;
        (self.cronjob.definition, self.cronjob.changed_at) =
            (Self::facts(spec).definition, at(second));
    }

    fn plan(&self, second: i64) -> Plan {
        plan(self.world(second))
    }

    fn world(&self, second: i64) -> World<'_> {
        World {
            cronjob: &self.cronjob,
            jobs: &self.jobs,
            defaults: &Defaults::STANDARD,
            inspections: &self.inspections,
            predecessor: self.predecessor.as_ref(),
            checked: self.checked.as_ref(),
            failure: None,
            claim_is_unused: false,
            now: at(second),
        }
    }

    fn add(&mut self, run: &Run, second: i64) {
        self.jobs.push((
            JobFacts {
                slot: run.slot(),
                trigger: run.trigger,
                scheduled_at: run.scheduled_at,
                template_hash: self.cronjob.template_hash().map(Into::into),
                answers_request: run.trigger == Trigger::Manual,
                ..JobFacts::example(&run.name, at(second))
            }
            .into(),
            Presence::Live,
        ));
    }

    /// Carries plans out, and returns the seconds that runs were started for, and the notices.
    fn settle(&mut self, second: i64) -> (Vec<i64>, Vec<Notice>) {
        let mut started = Vec::new();
        loop {
            let plan = self.plan(second);
            let Some(Start { run, replaces, .. }) = plan.start else {
                self.jobs.retain(|(job, presence)| {
                    *presence == Presence::Live && !plan.prune.contains(job)
                });
                self.cronjob.status = plan.status;
                return (started, plan.notices);
            };
            for (_, presence) in self
                .jobs
                .iter_mut()
                .filter(|(job, _)| replaces.contains(job))
            {
                *presence = Presence::Gone;
            }
            self.add(&run, second);
            started.push(run.scheduled_at.as_second() - at(0).as_second());
        }
    }

    fn finish(&mut self, second: i64, succeeded: bool) {
        for (job, _) in self.jobs.iter_mut().filter(|(job, _)| job.end.is_none()) {
            Arc::make_mut(job).end = Some(End {
                succeeded,
                time: at(second),
                duration: at(second).duration_since(job.created),
            });
            Arc::make_mut(job).failing = !succeeded;
        }
    }
}

fn missed(notices: &[Notice]) -> Vec<(i64, MissCause)> {
    let through = |notice: &Notice| match notice {
        Notice::Missed { through, cause, .. } => {
            Some((through.as_second() - at(0).as_second(), *cause))
        }
        _ => None,
    };
    notices.iter().filter_map(through).collect()
}

#[test]
fn after_an_outage_each_policy_runs_its_slots_and_accounts_for_the_rest() {
    use MissCause::*;
    for (spec, runs, misses) in [
        (json!({}), vec![300], vec![(240, Superseded)]),
        (
            json!({"startingDeadlineSeconds": 30}),
            vec![300],
            vec![(240, Deadline)],
        ),
        (
            json!({"startingDeadlineSeconds": 29}),
            vec![],
            vec![(300, Deadline)],
        ),
        (
            json!({"startingDeadlineSeconds": i64::MAX}),
            vec![300],
            vec![(240, Superseded)],
        ),
        (json!({"missedRunPolicy": "All"}), vec![60], vec![]),
        (
            json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow"}),
            vec![60, 120, 180, 240, 300],
            vec![],
        ),
        (
            json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow", "maxCatchUpRuns": 2}),
            vec![240, 300],
            vec![(180, CatchUpLimit)],
        ),
        (
            json!({"missedRunPolicy": "Skip", "schedule": "*/4 * * * *"}),
            vec![],
            vec![(240, Deadline)],
        ),
        (
            json!({"notAfter": at(120)}),
            vec![120],
            vec![(60, Superseded)],
        ),
        (json!({"suspend": true}), vec![], vec![]),
    ] {
        let (started, notices) = Case::new(spec.clone()).settle(330);
        assert_eq!((started, missed(&notices)), (runs, misses), "{spec}");
    }
}

#[test]
fn slots_held_by_suspension_run_on_resuming_unless_the_policy_is_skip() {
    for (policy, runs) in [
        ("Latest", vec![120]),
        ("All", vec![60, 120]),
        ("Skip", vec![]),
    ] {
        let spec = |suspend| json!({"missedRunPolicy": policy, "concurrencyPolicy": "Allow", "suspend": suspend});
        let mut case = Case::new(spec(true));
        case.edit(125, spec(false));
        assert_eq!(case.settle(125).0, runs, "{policy}");
        assert_eq!(case.settle(180).0, [180], "{policy}");
    }
}

#[test]
fn the_deadline_counts_from_the_jittered_time_and_the_slot_stays_put() {
    let case = Case::new(
        json!({"schedule": "@hourly", "jitterSeconds": 600, "startingDeadlineSeconds": 5}),
    );
    let start = 3600 + case.cronjob.slots().unwrap().jitter().as_secs();
    assert_eq!(case.plan(0).wake, Some(at(start)));
    for (second, runs) in [
        (start - 1, false),
        (start, true),
        (start + 5, true),
        (start + 6, false),
    ] {
        assert_eq!(
            case.plan(second).start.map(|start| start.run),
            runs.then(|| Run::scheduled("c", at(3600)))
        );
    }
}

#[test]
fn an_edit_during_an_outage_runs_later_slots_and_no_earlier_one() {
    for (now, runs) in [(1000, vec![]), (1300, vec![1200])] {
        let mut case = Case::new(json!({"schedule": "@hourly"}));
        case.edit(700, json!({"schedule": "*/10 * * * *"}));
        assert_eq!(case.settle(now).0, runs);
    }
}

#[test]
fn lifting_an_exclusion_revives_no_past_slot_and_adding_one_keeps_the_queue() {
    let mut case = Case::new(json!({"exclusions": [{"from": at(0), "to": at(999)}]}));
    case.edit(130, json!({}));
    assert_eq!(case.settle(130).0, [0; 0]);

    let mut case = Case::new(json!({"missedRunPolicy": "All"}));
    assert_eq!(case.settle(200).0, [60]);
    case.edit(
        205,
        json!({"missedRunPolicy": "All", "exclusions": [{"date": "2030-01-01"}]}),
    );
    case.finish(210, true);
    assert_eq!(case.settle(210).0, [120]);
}

#[test]
fn a_pause_outlives_pruning_and_ends_with_a_manual_success_or_an_edit() {
    let spec = json!({"pauseAfterFailures": 2, "failedJobsHistoryLimit": 0});
    for manual in [true, false] {
        let mut case = Case::new(spec.clone());
        for slot in [60, 120] {
            assert_eq!(case.settle(slot).0, [slot]);
            case.finish(slot + 1, false);
            case.settle(slot + 1);
        }
        assert!(case.jobs.is_empty());
        assert_eq!(case.settle(200), (vec![], vec![]));
        if manual {
            case.cronjob.requested_job = Some("c-m1".into());
            assert_eq!(case.settle(201).0, [201]);
            case.finish(202, true);
        } else {
            case.edit(202, spec.clone());
        }
        assert_eq!(case.settle(202).0, [180]);
        assert_eq!(case.cronjob.status.consecutive_failures, Some(0));
    }
}

#[test]
fn a_backfilled_slot_is_not_run_again_and_drops_nothing_from_a_queue() {
    let mut case = Case::new(
        json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow", "successfulJobsHistoryLimit": 0}),
    );
    case.add(
        &Run {
            trigger: Trigger::Backfill,
            ..Run::scheduled("c", at(120))
        },
        185,
    );
    case.finish(186, true);
    let (started, notices) = case.settle(190);
    assert_eq!((started, missed(&notices)), (vec![60, 180], vec![]));
}

#[test]
fn a_refusal_degrades_until_a_job_is_created() {
    let mut case = Case::new(json!({"startingDeadlineSeconds": 10}));
    let failure = CreateFailure {
        job: "c-1".into(),
        reason: DegradedReason::FailedCreate,
        message: "quota".into(),
        is_for_content: false,
    };
    let world = World {
        predecessor: None,
        cronjob: &case.cronjob,
        jobs: &[],
        inspections: &case.inspections,
        checked: None,
        defaults: &Defaults::STANDARD,
        failure: Some(&failure),
        claim_is_unused: false,
        now: at(60),
    };
    case.cronjob.status = plan(world).status;
    for (second, reason) in [(80, "FailedCreate"), (120, "AsExpected")] {
        case.settle(second);
        assert_eq!(case.cronjob.status.conditions[2].reason, reason);
    }
}

#[test]
fn a_run_now_value_that_comes_back_does_not_run_again() {
    let mut case = Case::new(json!({"suspend": true, "successfulJobsHistoryLimit": 0}));
    let mut ask = |job: String| {
        case.cronjob.requested_job = Some(job);
        let started = case.settle(1).0.len();
        case.finish(1, true);
        case.settle(1);
        started
    };
    assert_eq!(ask("in-git".into()), 1);
    for n in 0..50 {
        assert_eq!((ask(format!("by-hand-{n}")), ask("in-git".into())), (1, 0));
    }
    assert_eq!(case.cronjob.status.manual_jobs.len(), 20);
}

#[test]
fn a_slot_backfilled_during_a_suspension_is_remembered_without_its_job() {
    let spec = |suspend| json!({"missedRunPolicy": "All", "concurrencyPolicy": "Allow", "suspend": suspend});
    let mut case = Case::new(spec(true));
    case.add(
        &Run {
            trigger: Trigger::Backfill,
            ..Run::scheduled("c", at(60))
        },
        130,
    );
    case.settle(130);
    case.jobs.clear();
    case.edit(140, spec(false));
    assert_eq!(case.settle(140).0, [120]);
}

#[test]
fn a_job_for_a_slot_still_to_come_settles_nothing_until_then() {
    let mut case = Case::new(json!({"concurrencyPolicy": "Allow"}));
    case.add(&Run::scheduled("c", at(180)), 1);
    for (second, runs) in [
        (2, vec![]),
        (60, vec![60]),
        (120, vec![120]),
        (180, vec![]),
        (240, vec![240]),
    ] {
        let (started, notices) = case.settle(second);
        assert_eq!((started, missed(&notices)), (runs, vec![]), "at {second}");
    }
}

#[test]
fn our_own_job_is_recorded_even_if_the_clock_then_steps_back() {
    let mut case = Case::new(json!({}));
    case.add(&Run::scheduled("c", at(60)), 60);
    case.settle(30);
    assert_eq!(case.cronjob.status.last_schedule_time, Some(at(60)));
}

#[test]
fn replace_records_a_backfill_before_it_deletes_that_job() {
    let spec = |suspend| json!({"concurrencyPolicy": "Replace", "suspend": suspend});
    let mut case = Case::new(spec(true));
    let backfill = Run {
        trigger: Trigger::Backfill,
        ..Run::scheduled("c", at(180))
    };
    case.add(&backfill, 185);
    case.cronjob.requested_job = Some("c-m1".into());
    let plan = case.plan(190);
    assert!(plan.start.unwrap().record_first);
    assert_eq!(plan.status.last_schedule_time, Some(at(180)));
}

#[test]
fn a_request_is_recorded_even_if_the_annotation_has_moved_on() {
    for earlier_requests in [0, 20] {
        let mut case = Case::new(json!({"suspend": true, "concurrencyPolicy": "Allow"}));
        for n in 0..earlier_requests {
            case.cronjob.requested_job = Some(format!("earlier-{n}"));
            case.settle(1);
            case.finish(1, true);
        }
        case.cronjob.requested_job = Some("a".into());
        case.add(&case.plan(2).start.unwrap().run, 2);
        case.cronjob.requested_job = Some("b".into());
        assert_eq!(case.settle(3).0.len(), 1);
        let served = case.cronjob.status.manual_jobs.clone();
        assert!(served.ends_with(&["a".into(), "b".into()]), "{served:?}");
        // The requests that have dropped off the list are not taken for new ones.
        assert_eq!(case.settle(4), (vec![], vec![]));
    }
}

#[test]
fn a_claimed_request_is_given_up_unless_its_job_shows_that_it_ran() {
    for job_is_known in [false, true] {
        let template = json!({"spec": {"ttlSecondsAfterFinished": 0}});
        let mut case = Case::new(json!({"jobTemplate": template}));
        case.cronjob.requested_job = Some("a".into());
        let plan = case.plan(1);
        case.cronjob.status = plan.status;
        if job_is_known {
            case.add(&plan.start.unwrap().run, 1);
        }
        let (started, notices) = case.settle(2);
        let dropped = notices
            .iter()
            .any(|notice| matches!(notice, Notice::RequestDropped { .. }));
        assert_eq!((started, dropped), (vec![], !job_is_known));
        assert_eq!(case.cronjob.status.manual_jobs, ["a"]);
    }
}

#[test]
fn only_jobs_that_live_less_than_a_day_are_claimed_and_a_claim_with_no_job_is_given_up() {
    for (ttl, claimed) in [
        (None, false),
        (Some(86_400), false),
        (Some(86_399), true),
        (Some(0), true),
    ] {
        let mut case =
            Case::new(json!({"jobTemplate": {"spec": {"ttlSecondsAfterFinished": ttl}}}));
        let plan = case.plan(120);
        assert_eq!(plan.start.unwrap().claim_first, claimed, "{ttl:?}");
        case.cronjob.status = plan.status;
        let (started, notices) = case.settle(125);
        let expected = if claimed {
            (vec![], vec![(120, MissCause::Unconfirmed)])
        } else {
            (vec![120], vec![(60, MissCause::Superseded)])
        };
        assert_eq!((started, missed(&notices)), expected, "{ttl:?}");
        assert_eq!(case.cronjob.status.starting, None);
    }
}

#[test]
fn a_restored_history_runs_nothing_and_reports_its_gap() {
    let mut case = Case::new(json!({"missedRunPolicy": "All"}));
    case.cronjob.status.last_schedule_time = Some(at(-600));
    case.cronjob.restored_through = Some(at(-600));
    let (started, notices) = case.settle(1);
    assert_eq!(
        (started, missed(&notices)),
        (vec![], vec![(0, MissCause::Restored)])
    );
}

#[test]
fn an_edit_reports_misses_only_if_a_spec_went_unseen_or_slots_were_waiting() {
    for (edits, misses) in [(1, 0), (2, 1)] {
        let mut case = Case::new(json!({"schedule": "@daily"}));
        for _ in 0..edits {
            case.edit(100, json!({"schedule": "@hourly"}));
        }
        assert_eq!(missed(&case.settle(100).1).len(), misses, "{edits}");
    }
}

#[test]
fn each_held_slot_is_announced_once_and_wakes_us_when_it_expires() {
    let mut case = Case::new(json!({"startingDeadlineSeconds": 20}));
    case.settle(60);
    assert!(matches!(case.settle(120).1[..], [Notice::Held { .. }]));
    assert_eq!(
        (case.settle(121).1, case.plan(121).wake),
        (vec![], Some(at(141)))
    );
}

#[test]
fn under_skip_a_slot_whose_jitter_outlasts_the_suspension_still_runs() {
    let spec = |suspend| json!({"schedule": "@hourly", "missedRunPolicy": "Skip", "jitterSeconds": 600, "suspend": suspend});
    let mut case = Case::new(spec(true));
    let start = 3600 + case.cronjob.slots().unwrap().jitter().as_secs();
    case.edit(start - 1, spec(false));
    assert_eq!(case.settle(start).0, [3600]);
}

#[test]
fn a_job_for_the_very_next_slot_does_not_settle_it_early() {
    let mut case = Case::new(json!({}));
    case.add(&Run::scheduled("c", at(60)), 1);
    case.settle(2);
    assert_eq!(case.cronjob.status.cursor(), None);
}

#[test]
fn thousands_of_active_jobs_are_counted_and_only_the_oldest_listed() {
    let mut case = Case::new(json!({"concurrencyPolicy": "Allow"}));
    for minute in 1..=7200 {
        case.add(&Run::scheduled("c", at(minute * 60)), minute * 60);
    }
    case.settle(7200 * 60);
    let status = &case.cronjob.status;
    assert_eq!(
        (status.active.len(), status.active_count),
        (200, Some(7200))
    );
    assert_eq!(
        status.active[0].name,
        Some(Run::scheduled("c", at(60)).name)
    );
    assert!(serde_json::to_vec(status).unwrap().len() < 64 << 10);

    case.finish(7200 * 60 + 1, true);
    let notices = case.settle(7200 * 60 + 1).1;
    assert_eq!(
        (notices.len(), case.cronjob.status.active_count),
        (7200, Some(0))
    );
}
