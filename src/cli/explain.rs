//! `cronwarden explain`.

use super::output::{Output, print, print_json};
use crate::{
    schedule::{self, ClockRule, Frame, Schedule},
    text::quote,
};
use anyhow::Context;
use jiff::Timestamp;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Explain {
    /// The schedule, in quotes
    schedule: String,

    /// The IANA zone that the schedule is read in
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    time_zone: String,

    /// List runs after this RFC 3339 time, and count @every from it; now when absent
    #[arg(long, value_name = "TIME", value_parser = super::time)]
    from: Option<Timestamp>,

    /// How many runs to list, up to 100000
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=100_000))]
    count: u32,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,
}

impl Explain {
    pub fn run(self) -> anyhow::Result<ExitCode> {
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
        let runs = std::iter::successors(Some(from), |time| schedule.next_after(*time, &frame));
        let next: Vec<_> = runs.skip(1).take(self.count as usize).collect();
        let local = |time: &Timestamp| time.to_zoned(frame.zone.clone());
        let (description, warnings) = (schedule.describe(), schedule.traps(&frame, from));
        if self.output == Output::Json {
            let next_local: Vec<_> = next
                .iter()
                .map(|time| local(time).strftime("%FT%T%:z").to_string())
                .collect();
            return print_json(&json!({
                "schedule": self.schedule,
                "timeZone": self.time_zone,
                "description": description,
                "warnings": warnings,
                "next": next,
                "nextLocal": next_local,
            }));
        }
        let warnings: String = warnings
            .iter()
            .map(|warning| format!("Warning: {warning}\n"))
            .collect();
        let runs: String = next
            .iter()
            .map(|time| format!("  {}  {time}\n", local(time).strftime("%a %F %T %Z")))
            .collect();
        let end = if next.len() < self.count as usize {
            "  No later run is found; calendars are searched from 1970 to 2100.\n"
        } else {
            ""
        };
        print(&format!(
            "{description}\n{warnings}\nNext runs in {}:\n{runs}{end}",
            self.time_zone
        ))
    }
}
