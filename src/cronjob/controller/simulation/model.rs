//! A model cluster with one CronJob, and what users, Jobs and the clock do to it.

use super::oracle::{START, Spec, at};
use crate::{
    client::{ResourceVersion, Uid},
    cronjob::{
        api::CronJobStatus,
        controller::facts::{CronJobFacts, End, JobFacts, Orphan, namesake_key},
        slots::{Definition, InvalidSpec, Placement},
    },
    schedule::ClockRule,
};
use jiff::Timestamp;
use kube::runtime::watcher::Event;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A fault in the controller's I/O, planted to show that the checks bite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bug {
    PruneBeforeRecording,
    /// The tutorial's: `lastScheduleTime` comes from the Jobs that are left.
    ForgetPrunedSlots,
    MissSilently,
    /// Takes a lost reply to mean that no Job was created.
    TrustLostReplies,
    /// Creates a short-lived Job with no claim stored.
    SkipClaims,
    /// Takes every request for one that was made after the object was.
    TrustRestoredRequests,
}

pub struct Model {
    pub rng: fastrand::Rng,
    pub bug: Option<Bug>,
    pub now: i64,
    /// The latest time that the clock has shown.
    latest: i64,
    version: u64,
    /// Each generation's spec, when it was written, and `latest` at that moment.
    pub specs: Vec<(Spec, i64, i64)>,
    pub cronjob: CronJobFacts,
    pub jobs: BTreeMap<String, JobFacts>,
    pub cronjob_events: VecDeque<Event<CronJobFacts>>,
    pub job_events: VecDeque<Event<JobFacts>>,
    pub faulty: bool,
    pub crashed: bool,
    pub writes: usize,
    pub created: BTreeSet<String>,
    pub missed: Vec<(Timestamp, Timestamp)>,
    pub last_slot: Option<Timestamp>,
    /// The requests that the present object was born with, and those given up with a notice.
    pub inherited: BTreeSet<String>,
    pub dropped: BTreeSet<String>,
    /// The runs given up as unconfirmed, and those whose create or term ended with no clear answer.
    pub unconfirmed: BTreeSet<String>,
    pub interrupted: BTreeSet<String>,
    /// The Jobs that no container of has run. The cache learns nothing when one gets going.
    pub stuck: BTreeSet<String>,
    pub events_fail: bool,
    /// Only the leader's memory holds the record, and the promise needs that until it is written back.
    pub record_is_lost: bool,
    pub restores: usize,
    backup: Option<Backup>,
    pub violations: Vec<String>,
    pub trace: Vec<String>,
}

struct Backup {
    uid: Uid,
    version: u64,
    status: CronJobStatus,
    jobs: BTreeMap<String, JobFacts>,
}

fn define(spec: &Spec) -> std::sync::Arc<Result<Definition, InvalidSpec>> {
    let placement = Placement {
        namespace: "ns",
        name: "c",
        created: at(START),
        rule: ClockRule::OncePerDay,
    };
    Definition::read(&spec.to_json().to_string(), placement).into()
}

impl Model {
    pub fn new(mut rng: fastrand::Rng, bug: Option<Bug>) -> Self {
        let spec = Spec::random(&mut rng);
        Self {
            cronjob: CronJobFacts {
                definition: define(&spec),
                ..CronJobFacts::example(at(START), "{}")
            },
            trace: vec![spec.to_json().to_string()],
            specs: vec![(spec, START, START)],
            rng,
            bug,
            now: START,
            latest: START,
            version: 1,
            jobs: BTreeMap::new(),
            cronjob_events: VecDeque::new(),
            job_events: VecDeque::new(),
            faulty: false,
            crashed: false,
            writes: 0,
            created: BTreeSet::new(),
            missed: Vec::new(),
            last_slot: None,
            inherited: BTreeSet::new(),
            dropped: BTreeSet::new(),
            unconfirmed: BTreeSet::new(),
            interrupted: BTreeSet::new(),
            stuck: BTreeSet::new(),
            events_fail: false,
            record_is_lost: false,
            restores: 0,
            backup: None,
            violations: Vec::new(),
        }
    }

    pub fn require(&mut self, holds: bool, promise: &str) {
        if !holds {
            self.violations
                .push(format!("at +{}: {promise}", self.now - START));
        }
    }

    pub fn note(&mut self, what: String) {
        self.trace.push(format!("+{} {what}", self.now - START));
    }

    pub fn next_version(&mut self) -> ResourceVersion {
        self.version += 1;
        ResourceVersion(self.version)
    }

    pub fn change_cronjob(&mut self, change: impl FnOnce(&mut CronJobFacts)) {
        change(&mut self.cronjob);
        self.cronjob.version = self.next_version();
        self.cronjob_events.push_back(Event::Apply(self.read()));
    }

    /// The CronJob as a controller reads it.
    pub fn read(&self) -> CronJobFacts {
        let mut facts = self.cronjob.clone();
        let request = facts.requested_job.as_ref();
        let is_later = request.is_none_or(|job| !self.inherited.contains(job));
        facts.vet(
            None,
            is_later || self.bug == Some(Bug::TrustRestoredRequests),
        );
        facts
    }

    fn edit(&mut self, change: impl FnOnce(&mut Spec)) {
        let mut spec = self.spec().clone();
        change(&mut spec);
        self.note(format!(
            "edit to every={} suspend={}",
            spec.every, spec.suspend
        ));
        let (definition, now) = (define(&spec), at(self.now));
        self.specs.push((spec, self.now, self.latest));
        self.change_cronjob(|cronjob| {
            cronjob.generation += 1;
            (
                cronjob.definition,
                cronjob.changed_at,
                cronjob.written_at,
                cronjob.seen_at,
            ) = (definition, now, Some(now), now);
        });
    }

    pub fn spec(&self) -> &Spec {
        &self.specs.last().unwrap().0
    }

    pub fn store_job(&mut self, mut job: JobFacts) -> JobFacts {
        job.version = self.next_version();
        self.jobs.insert(job.name.clone(), job.clone());
        self.job_events.push_back(Event::Apply(job.clone()));
        job
    }

    pub fn remove_job(&mut self, name: &str) {
        if let Some(job) = self.jobs.remove(name) {
            self.note(format!("delete {name}"));
            let version = self.next_version();
            self.job_events
                .push_back(Event::Delete(JobFacts { version, ..job }));
        }
    }

    pub fn finish_a_job(&mut self, succeeded: bool) -> bool {
        let Some(job) = self.jobs.values().find(|job| job.end.is_none()).cloned() else {
            return false;
        };
        let end = Some(End {
            succeeded,
            time: at(self.now),
            duration: Default::default(),
        });
        self.stuck.remove(&job.name);
        let job = self.store_job(JobFacts {
            end,
            failing: !succeeded,
            ..job
        });
        if self.spec().vanishing {
            self.remove_job(&job.name);
        }
        true
    }

    fn is_recorded(&self, job: &JobFacts) -> bool {
        match job.slot {
            Some(slot) => self.cronjob.status.has_scheduled(slot),
            None => self.cronjob.status.manual_jobs.contains(&job.name),
        }
    }

    /// One thing that users, Jobs or the clock might do.
    pub fn disturb(&mut self) {
        match self.rng.u8(..46) {
            0..20 => self.now += self.rng.i64(1..60),
            20 => self.now += self.rng.i64(200..900),
            21 => self.now -= self.rng.i64(1..200),
            22..29 => {
                self.finish_a_job(true);
            }
            29..33 => {
                self.finish_a_job(false);
            }
            // The promise's edge: a long-lived Job that is deleted unrecorded leaves no trace.
            33..36 => {
                let may_go = |job: &&JobFacts| self.spec().vanishing || self.is_recorded(job);
                if let Some(job) = self.jobs.values().find(may_go).cloned() {
                    self.remove_job(&job.name);
                }
            }
            36 | 37 => self.edit(|spec| spec.suspend = !spec.suspend),
            // A schedule that no leader has ever seen leaves no trace of its slots.
            38 if self.cronjob.status.observed_uid.as_deref() != Some(&self.cronjob.uid.0) => {}
            38 => self.edit(|spec| spec.every += 1),
            43 | 44 => self.edit(|spec| spec.revision += 1),
            45 => self.stuck.clear(),
            39 => self.events_fail = !self.events_fail,
            40 | 41 => {
                self.backup = Some(Backup {
                    uid: self.cronjob.uid.clone(),
                    version: self.version,
                    status: self.cronjob.status.clone(),
                    jobs: self.jobs.clone(),
                });
            }
            _ => {
                let job = self.new_request();
                self.change_cronjob(|cronjob| cronjob.requested_job = Some(job));
            }
        }
        self.latest = self.latest.max(self.now);
    }

    fn new_request(&mut self) -> String {
        let job = format!("c-m{}", self.trace.len());
        self.note(format!("request {job}"));
        job
    }

    /// Deletes the CronJob and makes it again, as a backup tool or a GitOps tool would.
    pub fn restore(&mut self) {
        let orphan = self.rng.bool();
        let with_status = self.rng.bool();
        self.note(format!("restore orphan={orphan} status={with_status}"));
        self.restores += 1;
        self.now = self.latest;
        for job in self.jobs.clone().into_values() {
            if orphan {
                self.store_job(JobFacts {
                    owner: None,
                    orphan: Some(Orphan {
                        key: namesake_key("ns", "c"),
                        unlabelled_at: None,
                        has_our_name: true,
                    }),
                    slot: None,
                    trigger: crate::cronjob::api::job::Trigger::Manual,
                    answers_request: false,
                    ..job
                });
            } else {
                self.remove_job(&job.name);
            }
        }
        self.cronjob.version = self.next_version();
        self.cronjob_events.push_back(Event::Delete(self.read()));

        // The same value asks for a Job of another name, as the UID goes into it.
        let request = self
            .cronjob
            .requested_job
            .is_some()
            .then(|| self.new_request());
        self.inherited.extend(request.clone());
        let uid = Uid(format!("c{}", self.restores).into());
        let now = at(self.now);
        self.change_cronjob(|cronjob| {
            cronjob.uid = uid;
            cronjob.created = now;
            cronjob.changed_at = now;
            cronjob.requested_job = request;
            cronjob.status = CronJobStatus::default();
        });
        if with_status && let Some(backup) = &self.backup {
            let status = backup.status.clone();
            self.change_cronjob(|cronjob| cronjob.status = status);
        }
    }

    pub fn wipe_status(&mut self) {
        self.note("wipe the status".into());
        self.record_is_lost = true;
        self.change_cronjob(|cronjob| cronjob.status = CronJobStatus::default());
    }

    /// Restores etcd: the status, the Jobs and the versions go back. Every watch must list again.
    pub fn roll_back(&mut self) {
        let Some(backup) = self.backup.take().filter(|it| it.uid == self.cronjob.uid) else {
            return;
        };
        self.note("roll back".into());
        self.record_is_lost = true;
        self.version = backup.version;
        self.jobs = backup.jobs;
        self.change_cronjob(|cronjob| cronjob.status = backup.status);
    }

    pub fn calm_down(&mut self) {
        (self.faulty, self.now) = (false, self.latest);
        self.edit(|spec| spec.suspend = false);
    }

    /// Finishes a Job, or lifts a pause. Returns false if there was nothing to do.
    pub fn let_work_go_on(&mut self) -> bool {
        let paused = self.cronjob.status.is_paused();
        if paused {
            self.edit(|_| {});
        }
        self.finish_a_job(true) || paused
    }
}
