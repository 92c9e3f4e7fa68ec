//! `cronwarden backfill`: watches and creates Jobs, as [`backfill`] decides.

use super::{
    arguments::{self, DayOrTime},
    output::print,
    session::{KubectlFlags, ReadFailures, Session},
};
use crate::{
    controller::{Store, watch::watch},
    cronjob::{
        api::job::Run,
        controller::{
            backfill::{self, BackfillOutcome, BackfillStep, BackfillView, Clearance},
            creation,
            facts::{CronJobFacts, JobFacts, namesake_key},
        },
    },
    operator::StopSignal,
    text::counted,
};
use anyhow::{Context, anyhow, bail, ensure};
use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use k8s_openapi::api::batch::v1::Job;
use kube::{core::ApiResource, runtime::watcher::Event};
use std::{collections::VecDeque, pin::pin, process::ExitCode, time::Duration};
use tokio::time::{Instant, timeout};

/// Some waits end with time and not with news of a Job, so they are looked at this often.
const RECHECK: Duration = Duration::from_millis(250);
/// How often the CronJob is read while nothing starts, to notice that it is gone.
const OWNER_RECHECK: Duration = Duration::from_secs(1);
const LIST_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct BackfillArgs {
    /// The CronJob
    #[arg(value_parser = arguments::cronjob_name)]
    name: String,

    /// The earliest slot to run, as an RFC 3339 time or a date in the CronJob's zone; inclusive
    #[arg(long, value_name = "TIME", value_parser = arguments::day_or_time)]
    from: DayOrTime,

    /// The latest slot to run, written likewise; a date counts to the end of its day
    #[arg(long, value_name = "TIME", value_parser = arguments::day_or_time)]
    to: DayOrTime,

    /// How many Jobs to run at once under Allow; other policies run one at a time
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=100))]
    parallel: u8,

    /// List the slots, and create nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

impl BackfillArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect().await?;
        let mut cronjob = session.cronjob(&self.name).await?;
        let calendars = session.calendars(cronjob.calendar_names()).await?;
        cronjob.add_calendars(|name| calendars.get(name).cloned());
        let runs = self.runs(&cronjob)?;
        let total = counted(runs.len(), "slot");
        if self.dry_run {
            let lines: String = runs.iter().map(|run| label(run) + "\n").collect();
            return print(&format!(
                "{lines}Would run {total}, less any that still have a Job.\n"
            ));
        }

        let mut backfill = Backfill::new(&session, &cronjob, runs, self.parallel.into())?;
        let mut interrupt = StopSignal::new()?;
        let result = tokio::select! {
            result = backfill.drive() => result,
            () = interrupt.received() => Err(anyhow!("interrupted")),
        };
        backfill.bar.finish_and_clear();
        if let Err(error) = result {
            let advice = self.how_to_go_on(backfill.waiting.front());
            bail!("{error:#}. Jobs already created are left as they are. {advice}");
        }
        ensure!(
            backfill.failed == 0,
            "{} of {total} did not succeed; to run one again, delete its Job and backfill that slot",
            backfill.failed
        );
        print(&format!("Finished {total}.\n"))
    }

    fn runs(&self, cronjob: &CronJobFacts) -> anyhow::Result<Vec<Run>> {
        let slots = match (cronjob.slots(), cronjob.missing_calendar()) {
            (Ok(slots), None) => slots,
            (Err(fault), _) => bail!("CronJob {} cannot be scheduled: {fault}", self.name),
            (_, Some(missing)) => bail!(
                "the slots of CronJob {} are not known, as {missing}",
                self.name
            ),
        };
        let from = *self.from.period_in(slots.zone())?.start();
        let to = *self.to.period_in(slots.zone())?.end();
        ensure!(from <= to, "--from must not be after --to");
        Ok(backfill::runs_in(
            &cronjob.name,
            slots,
            from,
            to,
            Timestamp::now(),
        )?)
    }

    fn how_to_go_on(&self, next: Option<&Run>) -> String {
        let Some(next) = next else {
            return "No slot is left to start.".into();
        };
        let mut words = vec![
            self.name.clone(),
            "--from".into(),
            next.scheduled_at.to_string(),
            "--to".into(),
            self.to.to_string(),
            "--parallel".into(),
            self.parallel.to_string(),
        ];
        words.extend(self.kubectl.to_words());
        let arguments = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        format!("To go on:\n  {} backfill {arguments}", super::program())
    }
}

/// A backfill that is under way.
struct Backfill<'a> {
    session: &'a Session,
    /// The CronJob as it was at the beginning.
    cronjob: &'a CronJobFacts,
    parallel: usize,
    waiting: VecDeque<Run>,
    running: Vec<Run>,
    failed: usize,
    jobs: Store<JobFacts>,
    bar: ProgressBar,
    /// The other Job that was last waited for, so that each wait is announced once.
    awaited: Option<String>,
    /// Since when the next run has been letting the controller go first.
    yielding_since: Option<Instant>,
}

impl<'a> Backfill<'a> {
    fn new(
        session: &'a Session,
        cronjob: &'a CronJobFacts,
        runs: Vec<Run>,
        parallel: usize,
    ) -> anyhow::Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} slots, {elapsed}")?;
        let bar = ProgressBar::new(runs.len() as u64).with_style(style);
        Ok(Self {
            session,
            cronjob,
            parallel,
            waiting: runs.into(),
            running: Vec::new(),
            failed: 0,
            jobs: Store::default(),
            bar,
            awaited: None,
            yielding_since: None,
        })
    }

    /// Goes on until every run has ended.
    async fn drive(&mut self) -> anyhow::Result<()> {
        let Session { cluster, namespace } = self.session;
        let kind = ApiResource::erase::<Job>(&());
        let mut events = pin!(watch(cluster, &kind, Some(namespace), Default::default()));
        let mut listing_since = Some(Instant::now());
        let mut owner_read = Instant::now();
        let mut failures = ReadFailures::default();
        while !self.waiting.is_empty() || !self.running.is_empty() {
            if let Ok(Some(event)) = timeout(RECHECK, events.next()).await {
                match event {
                    Event::Init if listing_since.is_none() => listing_since = Some(Instant::now()),
                    Event::InitDone => listing_since = None,
                    _ => {}
                }
                self.jobs.observe(event, None);
            }
            let failed_before = self.failed;
            self.report_ended_runs()?;
            // A Job that has gone may have gone with its CronJob, which is then the cause to name.
            if self.failed > failed_before || owner_read.elapsed() >= OWNER_RECHECK {
                let read = self.session.find_cronjob(&self.cronjob.name).await;
                if let Some(current) = failures.tolerate(read)? {
                    self.same_owner(current)?;
                }
                owner_read = Instant::now();
            }
            // Until every Job is listed, we cannot tell which slots have one, so nothing starts.
            match listing_since {
                None => self.start_what_may_start().await?,
                Some(since) if since.elapsed() >= LIST_TIMEOUT => {
                    bail!("cannot list Jobs in namespace {namespace}")
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn same_owner(&self, current: Option<CronJobFacts>) -> anyhow::Result<CronJobFacts> {
        backfill::same_owner(self.cronjob, current)
            .map_err(|loss| anyhow!("CronJob {} {loss}", self.cronjob.name))
    }

    /// Starts the waiting runs in order, until one has to wait.
    async fn start_what_may_start(&mut self) -> anyhow::Result<()> {
        while let Some(run) = self.waiting.front().cloned() {
            let jobs = self.jobs.owned_by(&self.cronjob.uid);
            let namesakes = namesake_key(&self.cronjob.namespace, &self.cronjob.name);
            let orphans = self.jobs.owned_by(&namesakes);
            let view = BackfillView {
                cronjob: self.cronjob,
                jobs: &jobs,
                orphans: &orphans,
                running: self.running.len(),
                parallel: self.parallel,
            };
            match view.next_step(&run) {
                BackfillStep::WaitForRoom => break,
                BackfillStep::WaitForJob(active) => {
                    self.announce_wait(active);
                    self.yielding_since = None;
                    break;
                }
                BackfillStep::FollowExisting => self.follow_existing(run)?,
                BackfillStep::TryToCreate => {
                    let current = self.session.find_cronjob(&self.cronjob.name).await?;
                    let current = self.same_owner(current)?;
                    match view.clearance(&current, self.yielded_for(), Timestamp::now()) {
                        Clearance::Create => self.create(&current, run).await?,
                        Clearance::Yield => {
                            self.yielding_since.get_or_insert_with(Instant::now);
                            break;
                        }
                    }
                }
            }
            self.yielding_since = None;
            self.waiting.pop_front();
            // A Job that existed may have ended long ago, which makes room at once.
            self.report_ended_runs()?;
        }
        Ok(())
    }

    fn yielded_for(&self) -> Duration {
        match self.yielding_since {
            Some(since) => since.elapsed(),
            None => Duration::ZERO,
        }
    }

    async fn create(&mut self, current: &CronJobFacts, run: Run) -> anyhow::Result<()> {
        let template = current.spec().and_then(|spec| spec.template());
        let reply = self
            .session
            .cluster
            .call(creation(current, template, &run)?)
            .await;
        if let Err(error) = &reply
            && error.is_conflict()
            && let Some(job) = self.session.find_job(&run.name).await?
        {
            if job.owner.as_ref() != Some(&current.uid) {
                self.report(&run, "already has a Job")?;
                return self.report_end(&run, backfill::outcome_of_namesake(&job));
            }
            // The controller, or another backfill, has just started this slot.
            self.jobs.put(job);
            return self.follow_existing(run);
        }
        let job = reply.with_context(|| format!("cannot create Job {}", run.name))?;
        // A running run with no cached Job reads as deleted, so this cannot wait for the watch.
        self.jobs.put(job);
        self.running.push(run);
        Ok(())
    }

    fn follow_existing(&mut self, run: Run) -> anyhow::Result<()> {
        self.report(&run, "already has a Job")?;
        self.running.push(run);
        Ok(())
    }

    fn report_ended_runs(&mut self) -> anyhow::Result<()> {
        let jobs = self.jobs.owned_by(&self.cronjob.uid);
        for run in std::mem::take(&mut self.running) {
            match backfill::outcome_of(&run, &jobs) {
                Some(outcome) => self.report_end(&run, outcome)?,
                None => self.running.push(run),
            }
        }
        self.bar.tick();
        Ok(())
    }

    fn report_end(&mut self, run: &Run, outcome: BackfillOutcome) -> anyhow::Result<()> {
        if outcome != BackfillOutcome::Succeeded {
            self.failed += 1;
        }
        self.bar.inc(1);
        self.report(run, outcome)
    }

    fn report(&self, run: &Run, news: impl std::fmt::Display) -> anyhow::Result<()> {
        self.bar
            .suspend(|| print(&format!("{}  {news}\n", label(run))))?;
        Ok(())
    }

    fn announce_wait(&mut self, job: String) {
        if self.awaited.as_ref() == Some(&job) {
            return;
        }
        self.bar
            .suspend(|| eprintln!("Waiting for Job {job}, as concurrencyPolicy is not Allow"));
        self.awaited = Some(job);
    }
}

/// How each line about a run begins.
fn label(run: &Run) -> String {
    format!("{}  {}", run.scheduled_at, run.name)
}
