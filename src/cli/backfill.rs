//! `cronwarden backfill`.
//!
//! Its Jobs take their slots' usual names, so a slot that still has a Job is not run again.

use super::{
    output::print,
    target::{Session, Target, cronjob_name},
};
use crate::{
    controller::{Presence, Store, watch::watch},
    cronjob::{
        api::{
            ConcurrencyPolicy,
            job::{Run, Trigger},
        },
        controller::{
            creation,
            facts::{CronJobFacts, JobFacts},
        },
    },
    operator::StopSignal,
    schedule::{second_before, shift},
    text::counted,
};
use anyhow::{Context, anyhow, ensure};
use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use kube::{core::ApiResource, runtime::watcher::Event};
use std::{collections::VecDeque, pin::pin, process::ExitCode, time::Duration};
use tokio::time::{Instant, timeout};

const MOST_SLOTS: usize = 10_000;
/// How long a run of the controller's own, if one is waiting, gets to go first.
const COURTESY: Duration = Duration::from_secs(3);
const RECHECK: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Backfill {
    /// The CronJob
    #[arg(value_parser = cronjob_name)]
    name: String,

    /// The earliest slot to run, as an RFC 3339 time; inclusive
    #[arg(long, value_name = "TIME", value_parser = super::time)]
    from: Timestamp,

    /// The latest slot to run, as an RFC 3339 time; inclusive
    #[arg(long, value_name = "TIME", value_parser = super::time)]
    to: Timestamp,

    /// How many Jobs to run at once under Allow; other policies run one at a time
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=100))]
    parallel: u8,

    /// List the slots, and create nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    target: Target,
}

struct Progress {
    waiting: VecDeque<Run>,
    running: Vec<Run>,
    jobs: Store<JobFacts>,
    bar: ProgressBar,
    failed: usize,
    /// The other Job that was last waited for.
    awaited: Option<String>,
    /// Since when the next run has been letting the controller go first.
    yielding_since: Option<Instant>,
}

impl Backfill {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.target.connect().await?;
        let cronjob = session.cronjob(&self.name).await?;
        let runs = self.runs(&cronjob)?;
        let total = counted(runs.len(), "slot");
        if self.dry_run {
            let lines: String = runs
                .iter()
                .map(|run| format!("{}  {}\n", run.scheduled_at, run.name))
                .collect();
            return print(&format!(
                "{lines}Would run {total}, less any that still have a Job.\n"
            ));
        }
        let bar = ProgressBar::new(runs.len() as u64).with_style(ProgressStyle::with_template(
            "{wide_bar} {pos}/{len} slots, {elapsed}",
        )?);
        let mut progress = Progress {
            waiting: runs,
            running: Vec::new(),
            jobs: Store::default(),
            bar,
            failed: 0,
            awaited: None,
            yielding_since: None,
        };
        let mut interrupt = StopSignal::new()?;
        let result = tokio::select! {
            result = self.drive(&session, &cronjob, &mut progress) => result,
            () = interrupt.received() => Err(anyhow!("interrupted")),
        };
        progress.bar.finish_and_clear();
        if let Err(error) = result {
            return Err(anyhow!(
                "{error:#}. Jobs already created go on. {}",
                self.how_to_go_on(&progress)
            ));
        }
        ensure!(
            progress.failed == 0,
            "{} of {total} did not succeed; to run one again, delete its Job and backfill that slot",
            progress.failed
        );
        print(&format!("Finished {total}.\n"))
    }

    fn runs(&self, cronjob: &CronJobFacts) -> anyhow::Result<VecDeque<Run>> {
        ensure!(self.from <= self.to, "--from must not be after --to");
        let slots = cronjob
            .slots()
            .map_err(|fault| anyhow!("CronJob {} cannot be scheduled: {fault}", self.name))?;
        let slots: Vec<_> = slots
            .between(second_before(self.from), self.to)
            .filter(|slot| *slot >= self.from)
            .take(MOST_SLOTS + 1)
            .collect();
        let last = slots
            .last()
            .context("the CronJob has no slot from --from to --to")?;
        ensure!(
            *last <= Timestamp::now(),
            "slot {last} is still to come; give a --to that has passed"
        );
        ensure!(
            slots.len() <= MOST_SLOTS,
            "that is more than {MOST_SLOTS} slots; backfill a shorter period"
        );
        Ok(slots
            .into_iter()
            .map(|slot| Run {
                trigger: Trigger::Backfill,
                ..Run::scheduled(&cronjob.name, slot)
            })
            .collect())
    }

    async fn drive(
        &self,
        session: &Session,
        cronjob: &CronJobFacts,
        progress: &mut Progress,
    ) -> anyhow::Result<()> {
        let jobs = ApiResource::erase::<Job>(&());
        let mut events = pin!(watch(
            &session.cluster,
            &jobs,
            Some(&session.namespace),
            Default::default()
        ));
        let (started, mut listed) = (Instant::now(), false);
        while !(progress.waiting.is_empty() && progress.running.is_empty()) {
            if let Ok(Some(event)) = timeout(RECHECK, events.next()).await {
                listed |= matches!(event, Event::InitDone);
                progress.jobs.observe(event, None);
            }
            ensure!(
                listed || started.elapsed() < Duration::from_secs(60),
                "cannot list Jobs in namespace {}",
                session.namespace
            );
            progress.collect(cronjob)?;
            while listed && self.start_next(session, cronjob, progress).await? {
                progress.collect(cronjob)?;
            }
        }
        Ok(())
    }

    /// Starts the next slot if it may start, and says whether it did.
    async fn start_next(
        &self,
        session: &Session,
        cronjob: &CronJobFacts,
        progress: &mut Progress,
    ) -> anyhow::Result<bool> {
        let alone = cronjob
            .spec()
            .is_some_and(|spec| spec.concurrency_policy != Some(ConcurrencyPolicy::Allow));
        let room = if alone { 1 } else { usize::from(self.parallel) };
        let Some(run) = progress
            .waiting
            .front()
            .filter(|_| progress.running.len() < room)
        else {
            return Ok(false);
        };
        // Tombstones count: our own Jobs may have pushed a slot's earlier Job out of the history.
        let mut jobs = progress.jobs.owned_by(&cronjob.uid);
        jobs.retain(|(job, presence)| *presence == Presence::Live || job.end.is_some());
        if jobs.iter().any(|(job, _)| job.name == run.name) {
            progress.bar.suspend(|| {
                print(&format!(
                    "{}  {}  already has a Job\n",
                    run.scheduled_at, run.name
                ))
            })?;
        } else {
            if let Some((active, _)) = jobs.iter().find(|(job, _)| alone && job.end.is_none()) {
                if progress.awaited.replace(active.name.clone()).as_ref() != Some(&active.name) {
                    progress.bar.suspend(|| {
                        eprintln!(
                            "Waiting for Job {}, as concurrencyPolicy is not Allow",
                            active.name
                        )
                    });
                }
                progress.yielding_since = None;
                return Ok(false);
            }
            let current = session.cronjob(&self.name).await?;
            ensure!(
                current.uid == cronjob.uid,
                "CronJob {} was deleted and created again",
                self.name
            );
            let is_known = |name: &String| jobs.iter().any(|(job, _)| job.name == *name);
            let unseen = !current
                .status
                .active
                .iter()
                .flat_map(|job| &job.name)
                .all(is_known);
            if alone
                && (unseen || is_about_to_start(&current))
                && progress
                    .yielding_since
                    .get_or_insert_with(Instant::now)
                    .elapsed()
                    < COURTESY
            {
                return Ok(false);
            }
            let job = session.cluster.call(creation(&current, run)).await;
            progress
                .jobs
                .put(job.with_context(|| format!("cannot create Job {}", run.name))?);
        }
        progress.yielding_since = None;
        progress.running.extend(progress.waiting.pop_front());
        Ok(true)
    }

    fn how_to_go_on(&self, progress: &Progress) -> String {
        let Some(next) = progress.waiting.front() else {
            return "No slot is left to start.".into();
        };
        let mut words = vec![
            self.name.clone(),
            "--from".into(),
            next.scheduled_at.to_string(),
            "--to".into(),
            self.to.to_string(),
        ];
        words.extend(
            ["--parallel".into(), self.parallel.to_string()]
                .into_iter()
                .chain(self.target.to_words()),
        );
        let arguments = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        format!("To go on:\n  {} backfill {arguments}", super::program())
    }
}

fn is_about_to_start(cronjob: &CronJobFacts) -> bool {
    let jitter = cronjob
        .slots()
        .map_or(jiff::SignedDuration::ZERO, |slots| slots.jitter());
    let imminent = cronjob
        .status
        .next_schedule_time
        .is_some_and(|slot| second_before(shift(slot, jitter)) <= Timestamp::now());
    imminent || cronjob.status.held_slot.is_some() || cronjob.pending_request().is_some()
}

impl Progress {
    /// Reports the runs that have ended.
    fn collect(&mut self, cronjob: &CronJobFacts) -> anyhow::Result<()> {
        let jobs = self.jobs.owned_by(&cronjob.uid);
        for run in std::mem::take(&mut self.running) {
            let job = jobs
                .iter()
                .filter(|(job, _)| job.name == run.name)
                .max_by_key(|(job, _)| job.version);
            let (succeeded, outcome) = match job.map(|(job, presence)| (job.end, *presence)) {
                Some((None, Presence::Live)) => {
                    self.running.push(run);
                    continue;
                }
                Some((Some(end), _)) if end.succeeded => (true, "succeeded"),
                Some((Some(_), _)) => (false, "failed"),
                _ => (false, "was deleted before it finished"),
            };
            self.failed += usize::from(!succeeded);
            self.bar
                .suspend(|| print(&format!("{}  {}  {outcome}\n", run.scheduled_at, run.name)))?;
            self.bar.inc(1);
        }

        self.bar.tick();
        Ok(())
    }
}
