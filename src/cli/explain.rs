//! `cronwarden explain`.

use super::{
    arguments,
    output::{OutputFormat, print, print_json},
};
use crate::{
    schedule::{self, ClockRule, Frame, Schedule},
    text::quote,
};
use anyhow::Context;
use jiff::{Timestamp, Zoned};
use serde_json::{Value, json};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// The schedule, in quotes
    schedule: String,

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
}

struct Explanation {
    description: String,
    warnings: Vec<String>,
    next_runs: Vec<Zoned>,
}

impl ExplainArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let explanation = self.explain()?;
        match self.output {
            OutputFormat::Json => print_json(&self.to_json(&explanation)),
            OutputFormat::Text => print(&self.to_text(&explanation)),
        }
    }

    fn explain(&self) -> anyhow::Result<Explanation> {
        let schedule: Schedule = self
            .schedule
            .parse()
            .with_context(|| format!("schedule {}", quote(&self.schedule)))?;
        let zone = schedule::zone(Some(&self.time_zone))
            .with_context(|| format!("--time-zone {}", quote(&self.time_zone)))?;
        let from = self.from.unwrap_or_else(Timestamp::now);
        let frame = Frame {
            zone,
            anchor: from,
            rule: ClockRule::OncePerDay,
        };
        let first = schedule.next_after(from, &frame);
        let next_runs = std::iter::successors(first, |slot| schedule.next_after(*slot, &frame))
            .take(self.count as usize)
            .map(|slot| slot.to_zoned(frame.zone.clone()))
            .collect();
        Ok(Explanation {
            description: schedule.describe(),
            warnings: schedule
                .traps(&frame, from)
                .into_iter()
                .map(|(_, warning)| warning)
                .collect(),
            next_runs,
        })
    }

    fn to_json(&self, explanation: &Explanation) -> Value {
        let runs = &explanation.next_runs;
        let next: Vec<Timestamp> = runs.iter().map(Zoned::timestamp).collect();
        let next_local: Vec<String> = runs
            .iter()
            .map(|run| run.strftime("%FT%T%:z").to_string())
            .collect();
        json!({
            "schedule": self.schedule,
            "timeZone": self.time_zone,
            "description": explanation.description,
            "warnings": explanation.warnings,
            "next": next,
            "nextLocal": next_local,
        })
    }

    fn to_text(&self, explanation: &Explanation) -> String {
        let mut text = format!("{}\n", explanation.description);
        for warning in &explanation.warnings {
            text += &format!("Warning: {warning}\n");
        }
        text += &format!("\nNext runs in {}:\n", self.time_zone);
        for run in &explanation.next_runs {
            text += &format!("  {}  {}\n", run.strftime("%a %F %T %Z"), run.timestamp());
        }
        if explanation.next_runs.len() < self.count as usize {
            text += "  No later run is found; calendars are searched from 1970 to 2100.\n";
        }
        text
    }
}
