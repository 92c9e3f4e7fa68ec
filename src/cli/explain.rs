//! `cronwarden explain`.

use super::{
    arguments::{self, AnyCronJob},
    input::InputFlags,
    output::{OutputFormat, print, print_json},
    session::KubectlFlags,
    stored::{definition_of, drop_template, hold_end, namespace_of},
};
use crate::{
    cronjob::{
        admit::offline::Flavour,
        slots::preview::{Excluded, preview},
    },
    schedule::{self, ClockRule, Frame, Schedule},
    text::{counted, plain, quote},
    validation::Verdict,
};
use anyhow::{Context, anyhow, bail};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("object").multiple(true).conflicts_with_all(["schedule", "time_zone"])))]
pub struct ExplainArgs {
    /// The schedule, in quotes
    #[arg(required_unless_present = "object")]
    schedule: Option<String>,

    /// Explain the CronJob in this file or folder, with the Calendars there; repeatable
    #[arg(short, long, value_name = "PATH", group = "object")]
    filename: Vec<PathBuf>,

    /// Explain this CronJob, from the files or else from the cluster
    #[arg(long, value_name = "NAME", group = "object", value_parser = arguments::any_cronjob)]
    name: Option<AnyCronJob>,

    /// The IANA zone that the schedule is read in
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    time_zone: String,

    /// List runs after this RFC 3339 time, and count @every from it; now when absent
    #[arg(long, value_name = "TIME", value_parser = arguments::time)]
    from: Option<Timestamp>,

    /// How many runs to list, up to 100000
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=100_000))]
    count: u32,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,

    #[command(flatten)]
    kubectl: KubectlFlags,
}

struct Explanation {
    schedule: String,
    zone: TimeZone,
    description: String,
    warnings: Vec<String>,
    runs: Vec<Timestamp>,
    excluded: Vec<Excluded>,
    /// How long after its slot each run starts.
    jitter_seconds: i64,
}

impl ExplainArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let from = self.from.unwrap_or_else(Timestamp::now);
        let explanation = match &self.schedule {
            Some(schedule) => self.explain_schedule(schedule, from)?,
            None => self.explain_cronjob(from)?,
        };
        match self.output {
            OutputFormat::Json => print_json(&explanation.to_json()),
            OutputFormat::Text => print(&explanation.to_text(self.count as usize)),
        }
    }

    fn explain_schedule(&self, text: &str, from: Timestamp) -> anyhow::Result<Explanation> {
        let schedule: Schedule = text
            .parse()
            .with_context(|| format!("schedule {}", quote(text)))?;
        let zone = schedule::zone(Some(&self.time_zone))
            .with_context(|| format!("--time-zone {}", quote(&self.time_zone)))?;
        let frame = Frame {
            zone,
            anchor: from,
            rule: ClockRule::OncePerDay,
        };
        let first = schedule.next_after(from, &frame);
        let runs = std::iter::successors(first, |slot| schedule.next_after(*slot, &frame));
        let traps = schedule.traps(&frame, from).into_iter();
        Ok(Explanation {
            schedule: text.to_owned(),
            description: schedule.describe(),
            warnings: traps.map(|(_, warning)| warning).collect(),
            runs: runs.take(self.count as usize).collect(),
            excluded: Vec::new(),
            jitter_seconds: 0,
            zone: frame.zone,
        })
    }

    fn explain_cronjob(&self, from: Timestamp) -> anyhow::Result<Explanation> {
        let flags = InputFlags::of(self.filename.clone(), self.kubectl.clone());
        let name = self.name.as_ref().map(|it| it.name.as_str());
        let flavours = match self.name.as_ref().and_then(|it| it.flavour) {
            Some(flavour) => vec![flavour],
            None => vec![Flavour::Ours, Flavour::BuiltIn],
        };
        let mut input = flags.read_named(&flavours, name, |mut found| {
            drop_template(&mut found.object);
            (found.flavour, found.object)
        })?;
        let (flavour, object) = only_one(input.cronjobs, name)?;
        flags.fetch_calendars(std::slice::from_ref(&object), &mut input.calendars)?;

        let invalid =
            |fault: &dyn std::fmt::Display| anyhow!("the CronJob cannot be scheduled: {fault}");
        let mut definition = definition_of(flavour, &object, from).map_err(|it| invalid(&it))?;
        definition.add_calendars(|name| input.calendars.get(name).cloned());
        match &definition.missing_calendar {
            Some(missing) if flags.is_cluster() => bail!("slots wait, as {missing}"),
            Some(missing) => bail!(
                "{missing} (in these files); give each Calendar's file with -f, and the namespace with -n"
            ),
            None => {}
        }
        let slots = definition.slots.as_ref().map_err(|it| invalid(it))?;
        let mut verdict = Verdict::default();
        slots.warn_of_traps(from, &mut verdict);
        let mut warnings: Vec<String> = verdict.warnings.iter().map(ToString::to_string).collect();
        if definition.spec.suspend == Some(true) {
            warnings.push("it is suspended, so these slots wait".to_owned());
        }
        if let Some(end) = hold_end(&object).filter(|end| *end > from) {
            warnings.push(format!("it is held, so the slots before {end} wait"));
        }
        let (runs, excluded) = preview(&definition, slots, from, self.count as usize);
        Ok(Explanation {
            schedule: definition.spec.schedule.clone().unwrap_or_default(),
            zone: slots.zone().clone(),
            description: slots.describe().join("\n"),
            warnings,
            runs,
            excluded,
            jitter_seconds: slots.jitter().as_secs(),
        })
    }
}

fn only_one(
    mut found: Vec<(Flavour, Value)>,
    name: Option<&str>,
) -> anyhow::Result<(Flavour, Value)> {
    const MOST_LISTED: usize = 10;
    if found.len() > 1 {
        let mut names = Vec::new();
        for (flavour, object) in found.iter().take(MOST_LISTED) {
            let name = plain(object["metadata"]["name"].as_str().unwrap_or_default());
            names.push(format!(
                "{}/{name} in {}",
                flavour.short_name(),
                plain(namespace_of(object))
            ));
        }
        bail!(
            "there are {} CronJobs ({}); pick one with --name",
            found.len(),
            names.join(", ")
        );
    }
    found.pop().with_context(|| match name {
        Some(name) => format!("no CronJob is called {}", quote(name)),
        None => "the files hold no CronJob".to_owned(),
    })
}

impl Explanation {
    fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    fn local(&self, time: Timestamp, format: &str) -> String {
        time.to_zoned(self.zone.clone())
            .strftime(format)
            .to_string()
    }

    fn to_json(&self) -> Value {
        let next_local: Vec<String> = self
            .runs
            .iter()
            .map(|run| self.local(*run, "%FT%T%:z"))
            .collect();
        json!({
            "schedule": self.schedule,
            "timeZone": self.zone_name(),
            "description": self.description,
            "warnings": self.warnings,
            "next": self.runs,
            "nextLocal": next_local,
            "excluded": self.excluded,
            "jitterSeconds": self.jitter_seconds,
        })
    }

    fn to_text(&self, count: usize) -> String {
        const FORMAT: &str = "%a %F %T %Z";
        let mut text = format!("{}\n", self.description);
        if self.jitter_seconds > 0 {
            text += &format!(
                "Each run starts {} s after its slot.\n",
                self.jitter_seconds
            );
        }
        for warning in &self.warnings {
            text += &format!("Warning: {warning}\n");
        }
        text += &format!("\nNext runs in {}:\n", self.zone_name());
        let mut lines = Vec::new();
        for &run in &self.runs {
            lines.push((run, format!("  {}  {run}\n", self.local(run, FORMAT))));
        }
        for group in &self.excluded {
            let extent = match (group.slots, group.or_more) {
                (1, false) => String::new(),
                (slots, false) => format!(
                    " ({}, through {})",
                    counted(slots, "slot"),
                    self.local(group.to, FORMAT)
                ),
                (slots, true) => format!(" ({} or more)", counted(slots, "slot")),
            };
            let first = self.local(group.from, FORMAT);
            lines.push((
                group.from,
                format!("  {first}  excluded{extent} by {}\n", group.reason),
            ));
        }
        lines.sort_by_key(|(time, _)| *time);
        text.extend(lines.into_iter().map(|(_, line)| line));
        if self.runs.len() < count {
            text += "  No later run is found; calendars are searched from 1970 to 2100.\n";
        }
        text
    }
}
