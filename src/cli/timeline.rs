//! `cronwarden timeline`: counts starts by the minute. [`super::chart`] draws them.

use super::{
    chart,
    day::{Day, MINUTES, Minute, Row},
    output::{Output, print, print_json},
    target::Source,
};
use crate::{
    cronjob::{
        admit::offline::Flavour,
        api::CronJobSpec,
        slots::{Placement, Slots},
    },
    schedule::{self, ZonePrefix, shift},
    validation::{FieldError, explain_type_error},
};
use anyhow::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::process::ExitCode;

const BUSIEST_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Timeline {
    /// Start at this RFC 3339 time; now when absent
    #[arg(long, value_name = "TIME", value_parser = super::time)]
    from: Option<Timestamp>,

    /// The IANA zone that times are shown in
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    time_zone: String,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,

    #[command(flatten)]
    source: Source,
}

impl Timeline {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let zone = schedule::zone(Some(&self.time_zone)).context("--time-zone")?;
        let from = self.from.unwrap_or_else(Timestamp::now);
        let from = shift(
            from,
            jiff::SignedDuration::from_secs(-from.as_second().rem_euclid(60)),
        );
        let totals = Mutex::new(vec![0; MINUTES]);
        let mut cron_jobs =
            self.source
                .read(&[Flavour::Ours, Flavour::BuiltIn], |flavour, object| {
                    let (row, counts) = row(flavour, object, from);
                    totals
                        .lock()
                        .iter_mut()
                        .zip(counts)
                        .for_each(|(total, count)| *total += count);
                    row
                })?;
        cron_jobs.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        let starts_per_minute = totals.into_inner();
        let minutes = (0..)
            .zip(&starts_per_minute)
            .map(|(minute, &starts)| Minute {
                time: shift(from, jiff::SignedDuration::from_secs(minute * 60)),
                starts,
            });
        let mut busiest: Vec<_> = minutes.filter(|minute| minute.starts > 0).collect();
        busiest.sort_by_key(|minute| std::cmp::Reverse(minute.starts));
        busiest.truncate(BUSIEST_LISTED);
        let day = Day {
            from,
            to: shift(from, jiff::SignedDuration::from_secs(24 * 3600)),
            cron_jobs,
            starts_per_minute,
            busiest,
        };
        match self.output {
            Output::Json => print_json(&day),
            Output::Text => print(&chart::draw(&day, &zone, chart::terminal_width())),
        }
    }
}

fn row(flavour: Flavour, mut object: Value, from: Timestamp) -> (Row, Vec<usize>) {
    let slots = slots(flavour, &mut object, from);
    let (mut counts, mut first_start) = (vec![0; MINUTES], None);
    if let Ok(slots) = &slots {
        let before = schedule::second_before(shift(from, -slots.jitter()));
        let end_of =
            |minutes: usize| shift(before, jiff::SignedDuration::from_secs(minutes as i64 * 60));
        first_start = slots
            .first_in(before, end_of(MINUTES))
            .map(|slot| shift(slot, slots.jitter()));
        if slots.period().is_some_and(|period| period.as_secs() < 60) {
            counts.iter_mut().enumerate().for_each(|(minute, count)| {
                *count = slots.count(end_of(minute), end_of(minute + 1), usize::MAX)
            });
        } else {
            for slot in slots.between(before, end_of(MINUTES)) {
                let minute = (slot.as_second() - before.as_second() - 1) / 60;
                counts
                    .get_mut(minute as usize)
                    .into_iter()
                    .for_each(|count| *count += 1);
            }
        }
    }
    let text = |pointer| {
        object
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    let row = Row {
        api_version: flavour.api_version(),
        namespace: text("/metadata/namespace"),
        name: text("/metadata/name"),
        schedule: text("/spec/schedule"),
        starts: counts.iter().sum(),
        first_start,
        note: slots.err(),
        flavour,
        minutes: counts.iter().map(|count| *count > 0).collect(),
    };
    (row, counts)
}

/// An error says why it will start nothing.
fn slots(flavour: Flavour, object: &mut Value, from: Timestamp) -> Result<Slots, String> {
    object["spec"]
        .as_object_mut()
        .map(|spec| spec.remove("jobTemplate"));
    let json = object["spec"].to_string();
    let invalid = |errors: &[FieldError]| {
        errors
            .iter()
            .take(1)
            .map(|error| format!("invalid: {error}"))
            .collect::<String>()
    };
    let mut spec: CronJobSpec = serde_json::from_str(&json)
        .map_err(|_| invalid(explain_type_error::<CronJobSpec>(&json, "spec").as_slice()))?;
    let paused = object["status"]["conditions"]
        .as_array()
        .is_some_and(|all| all.iter().any(|c| c["reason"] == json!("Paused")));
    if spec.suspend == Some(true) || paused {
        return Err(if paused { "paused" } else { "suspended" }.into());
    }
    let time = |pointer| object.pointer(pointer)?.as_str()?.parse().ok();
    let mut created = time("/metadata/creationTimestamp");
    if flavour == Flavour::BuiltIn {
        // There, @every counts from the last run, and old objects may still have a prefix.
        created = time("/status/lastScheduleTime").or(created);
        if let Some(ZonePrefix { zone, schedule }) =
            spec.schedule.clone().as_deref().and_then(ZonePrefix::split)
        {
            (spec.time_zone, spec.schedule) = (Some(zone.to_owned()), Some(schedule.to_owned()));
        }
    }
    let metadata = &object["metadata"];
    let placement = Placement {
        namespace: metadata["namespace"].as_str().unwrap_or("default"),
        name: metadata["name"].as_str().unwrap_or_default(),
        created: created.unwrap_or(from),
        rule: flavour.clock_rule(),
    };
    Slots::new(&spec, placement).map_err(|errors| invalid(&errors))
}
