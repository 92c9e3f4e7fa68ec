//! `cronwarden logs`.

use super::{
    arguments::{self, AnyCronJob},
    session::{KubectlFlags, ReadFailures, Session},
    status::survey,
};
use crate::{
    client::{ApiError, Call, Collection},
    cronjob::{
        controller::job_path,
        report::{
            OwnedJob, Report, Scope, jobs_by_owner,
            logs::{Attempt, Log, Stage, logs_of, why_no_job, why_no_logs},
            pods_of,
        },
    },
    pod::{EventSource, inspect},
    text::one_line,
};
use anyhow::{Context, bail};
use futures::{
    StreamExt,
    stream::{self, LocalBoxStream, SelectAll},
};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::api::LogParams;
use std::{
    cmp::Reverse,
    collections::HashSet,
    io::{self, ErrorKind, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

/// How often `--follow` looks for containers that have started since.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_MESSAGE: usize = 1000;

#[derive(clap::Args)]
pub struct LogsArgs {
    /// The CronJob, ours or a built-in one
    #[arg(value_parser = arguments::any_cronjob)]
    name: AnyCronJob,

    /// The run of this slot, an RFC 3339 time; else the latest that has logs
    #[arg(long, value_name = "TIME", value_parser = arguments::time)]
    slot: Option<Timestamp>,

    /// Go on until the run ends, through its later containers and retries
    #[arg(short, long)]
    follow: bool,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

/// A line of a log, or why the rest cannot be read.
type Line = (Attempt, Result<Vec<u8>, ApiError>);

impl LogsArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let session = self.kubectl.connect_for_streams().await?;
        let scope = Scope {
            namespace: Some(&session.namespace),
            name: Some(&self.name.name),
            flavour: self.name.flavour,
        };
        let reports = survey(&session.cluster, scope).await?.reports;
        let jobs = self.jobs(&session, &reports).await?;
        let (job, logs) = self.first_with_logs(&session, &reports, &jobs).await?;
        let mut printer = Printer::new(&job.name);
        let printed = if self.follow {
            follow(&session, job, logs, &mut printer).await
        } else {
            print_all(&session, logs, &mut printer).await
        };
        match printed {
            // A reader that has seen enough, such as `head`, is no error.
            Err(error) if is_broken_pipe(&error) => Ok(ExitCode::SUCCESS),
            Err(error) => Err(error),
            Ok(()) => Ok(printer.code),
        }
    }

    /// The Jobs that may be meant, the newest first. During a migration both kinds have the name.
    async fn jobs(&self, session: &Session, reports: &[Report]) -> anyhow::Result<Vec<OwnedJob>> {
        let all = jobs_by_owner(&session.cluster, Some(&session.namespace)).await;
        let mut all = all.context("cannot list Jobs")?;
        let mut jobs = Vec::new();
        for report in reports {
            jobs.extend(all.remove(&report.uid).unwrap_or_default());
        }
        jobs.retain(|job| self.slot.is_none_or(|slot| job.scheduled_at() == slot));
        jobs.sort_by_key(|job| Reverse((job.created(), job.scheduled_at())));
        Ok(jobs)
    }

    async fn first_with_logs<'a>(
        &self,
        session: &Session,
        reports: &[Report],
        jobs: &'a [OwnedJob],
    ) -> anyhow::Result<(&'a OwnedJob, Vec<Log>)> {
        let name = &self.name.name;
        let Some(latest) = jobs.first() else {
            let cause = one_line(&why_no_job(reports, self.slot), LONGEST_MESSAGE);
            bail!("no logs of CronJob {name}: {cause}");
        };
        let pods = pods_of(&session.cluster, &Vec::from_iter(jobs)).await;
        let pods = pods.context("cannot list pods")?;
        for job in jobs {
            let logs = logs_of(job, &pods);
            if logs.is_empty() {
                continue;
            }
            if job.uid() != latest.uid() {
                let cause = explain_silence(session, latest).await;
                eprintln!("warning: these are the logs of an earlier run, as {cause}");
            }
            return Ok((job, logs));
        }
        let cause = explain_silence(session, latest).await;
        bail!("no logs of CronJob {name}: {cause}")
    }
}

async fn explain_silence(session: &Session, job: &OwnedJob) -> String {
    let diagnosis = inspect(
        &session.cluster,
        &EventSource::default(),
        &job.namespace,
        &job.name,
        job.uid(),
    )
    .await;
    let diagnosis = diagnosis.unwrap_or_default();
    one_line(&why_no_logs(job, diagnosis.as_ref()), LONGEST_MESSAGE)
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

async fn print_all(session: &Session, logs: Vec<Log>, printer: &mut Printer) -> anyhow::Result<()> {
    for log in logs {
        let mut lines = open(session, log, false).await;
        while let Some(line) = lines.next().await {
            printer.print(line)?;
        }
    }
    Ok(())
}

async fn follow(
    session: &Session,
    job: &OwnedJob,
    mut logs: Vec<Log>,
    printer: &mut Printer,
) -> anyhow::Result<()> {
    let mut opened: HashSet<Attempt> = HashSet::new();
    let mut running = SelectAll::new();
    let mut failures = ReadFailures::default();
    let mut is_active = job.is_active();
    loop {
        for log in logs.drain(..) {
            if opened.contains(&log.attempt) {
                continue;
            }
            opened.insert(log.attempt.clone());
            if log.stage == Stage::Running {
                running.push(open(session, log, true).await);
            } else {
                print_all(session, vec![log], printer).await?;
            }
        }
        let next_look = tokio::time::Instant::now() + POLL_INTERVAL;
        while let Ok(Some(line)) = tokio::time::timeout_at(next_look, running.next()).await {
            printer.print(line)?;
        }
        if !is_active && running.is_empty() {
            return Ok(());
        }
        tokio::time::sleep_until(next_look).await;
        if let Some(look) = failures.tolerate(look_again(session, job).await)? {
            (is_active, logs) = look;
        }
    }
}

/// Whether `job` is still active, and its logs. It is read first, so that its last pod is not missed.
async fn look_again(session: &Session, job: &OwnedJob) -> Result<(bool, Vec<Log>), ApiError> {
    let call = Call::get(job_path(&job.namespace, &job.name));
    let fresh = session.cluster.find::<OwnedJob>(call).await?;
    let is_active = fresh.is_some_and(|fresh| fresh.uid() == job.uid() && fresh.is_active());
    let pods = pods_of(&session.cluster, &[job]).await?;
    Ok((is_active, logs_of(job, &pods)))
}

async fn open(session: &Session, log: Log, follow: bool) -> LocalBoxStream<'static, Line> {
    let Log { attempt, stage } = log;
    let params = LogParams {
        container: Some(attempt.container.clone()),
        previous: stage == Stage::Previous,
        follow,
        ..LogParams::default()
    };
    let pod = Collection::of::<Pod>(Some(&session.namespace)).named(&attempt.pod);
    match session.cluster.lines(Call::logs(pod, params)).await {
        Ok(lines) => lines.map(move |line| (attempt.clone(), line)).boxed_local(),
        Err(error) => stream::iter([(attempt, Err(error))]).boxed_local(),
    }
}

/// Writes logs to standard output and, as `tail` does, a heading whenever the source changes.
/// Headings go to standard error, so that a pipe gets the logs alone.
struct Printer {
    job: String,
    last: Option<Attempt>,
    is_terminal: bool,
    code: ExitCode,
}

impl Printer {
    fn new(job: &str) -> Self {
        Self {
            job: job.to_owned(),
            last: None,
            is_terminal: io::stdout().is_terminal(),
            code: ExitCode::SUCCESS,
        }
    }

    fn print(&mut self, (attempt, line): Line) -> io::Result<()> {
        let source = || one_line(&attempt.to_string(), LONGEST_MESSAGE);
        let line = match line {
            Ok(line) => line,
            // A node that is gone takes its logs along, and the other pods' are still worth having.
            Err(error) => {
                let error = one_line(&error.to_string(), LONGEST_MESSAGE);
                eprintln!("error: cannot read the log of {}: {error}", source());
                self.code = ExitCode::FAILURE;
                return Ok(());
            }
        };
        if self.last.as_ref() != Some(&attempt) {
            eprintln!("==> Job {}, {} <==", self.job, source());
            self.last = Some(attempt);
        }
        let mut line = if self.is_terminal {
            harmless(&line).into_bytes()
        } else {
            line
        };
        line.push(b'\n');
        io::stdout().write_all(&line)
    }
}

/// A line with nothing in it that a terminal would obey.
fn harmless(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let text = console::strip_ansi_codes(text.trim_end_matches('\r'));
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_gets_no_control_character() {
        let line = b"\x1b[31mred\x1b[0m\tbell\x07\xc2\x9d\xff\r";
        assert_eq!(super::harmless(line), "red\tbell\u{fffd}\u{fffd}\u{fffd}");
    }
}
