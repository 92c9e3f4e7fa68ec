//! `cronwarden timeline`: counts starts by the minute. [`super::chart`] draws them.

use super::{
    arguments, chart,
    day::{Day, MINUTES, Minute, Row, minutes_after},
    input::InputFlags,
    output::{OutputFormat, print, print_json, terminal_width},
    stored::{Calendars, definition_of, drop_template, hold_end},
};
use crate::{
    cronjob::{
        admit::offline::Flavour,
        api::CronJobStatus,
        slots::{InvalidSpec, MissingCalendar, Slots},
    },
    schedule::{self, second_before, shift},
};
use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::{cmp::Reverse, process::ExitCode};

const BUSIEST_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct TimelineArgs {
    /// Start at this RFC 3339 time; now when absent
    #[arg(long, value_name = "TIME", value_parser = arguments::time)]
    from: Option<Timestamp>,

    /// The IANA zone that times are shown in
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    time_zone: String,

    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: OutputFormat,

    #[command(flatten)]
    input: InputFlags,
}

/// Why a CronJob will start nothing.
#[derive(Debug, thiserror::Error)]
enum NotScheduled {
    #[error("paused")]
    Paused,
    #[error("suspended")]
    Suspended,
    #[error("held")]
    Held,
    #[error("{0}")]
    Calendar(MissingCalendar),
    #[error("never fires")]
    NeverFires,
    #[error("left to batch/v1")]
    StandingBy,
    #[error("invalid: {}", first_fault(.0))]
    Invalid(#[from] InvalidSpec),
}

/// A row has room for only one.
fn first_fault(invalid: &InvalidSpec) -> String {
    match invalid.errors().first() {
        Some(error) => error.to_string(),
        None => String::new(),
    }
}

impl TimelineArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let zone = schedule::zone(Some(&self.time_zone)).context("--time-zone")?;
        let from = whole_minute(self.from.unwrap_or_else(Timestamp::now));
        let day = self.read_day(from)?;
        match self.output {
            OutputFormat::Json => print_json(&day),
            OutputFormat::Text => print(&chart::draw(&day, &zone, terminal_width().unwrap_or(80))),
        }
    }

    fn read_day(&self, from: Timestamp) -> anyhow::Result<Day> {
        // A fleet's counts would take much memory, so each CronJob's are added up at once.
        let totals = Mutex::new(vec![0; MINUTES]);
        let flavours = [Flavour::Ours, Flavour::BuiltIn];
        let count = |flavour, object: &Value, calendars: &Calendars| {
            let (row, counts) = row_and_counts(flavour, object, from, calendars);
            for (total, count) in totals.lock().iter_mut().zip(counts) {
                *total += count;
            }
            row
        };
        // A CronJob that names a calendar must wait until all the input has been read.
        let waiting = Mutex::new(Vec::new());
        let mut input = self.input.read(&flavours, |mut found| {
            drop_template(&mut found.object);
            if found.flavour == Flavour::Ours && found.object["spec"]["calendars"].is_array() {
                waiting.lock().push(found.object);
                return None;
            }
            Some(count(found.flavour, &found.object, &Calendars::new()))
        })?;
        input.tell_what_was_passed_over();
        let waiting = waiting.into_inner();
        self.input.fetch_calendars(&waiting, &mut input.calendars)?;
        let mut cron_jobs: Vec<Row> = input.cronjobs.into_iter().flatten().collect();
        cron_jobs.par_extend(
            waiting
                .par_iter()
                .map(|it| count(Flavour::Ours, it, &input.calendars)),
        );
        cron_jobs.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        let starts_per_minute = totals.into_inner();
        Ok(Day {
            from,
            to: minutes_after(from, MINUTES),
            cron_jobs,
            busiest: busiest(&starts_per_minute, from),
            starts_per_minute,
        })
    }
}

fn whole_minute(time: Timestamp) -> Timestamp {
    let past_the_minute = SignedDuration::from_secs(time.as_second().rem_euclid(60));
    shift(time, -past_the_minute)
}

/// The minutes with the most starts. Of two that tie, the earlier comes first.
fn busiest(starts_per_minute: &[usize], from: Timestamp) -> Vec<Minute> {
    let mut minutes = Vec::new();
    for (minute, &starts) in starts_per_minute.iter().enumerate() {
        if starts > 0 {
            let time = minutes_after(from, minute);
            minutes.push(Minute { time, starts });
        }
    }
    minutes.sort_by_key(|minute| Reverse(minute.starts));
    minutes.truncate(BUSIEST_LISTED);
    minutes
}

/// One CronJob's row, and how many Jobs it starts in each minute.
fn row_and_counts(
    flavour: Flavour,
    object: &Value,
    from: Timestamp,
    calendars: &Calendars,
) -> (Row, Vec<usize>) {
    let mut counts = vec![0; MINUTES];
    let mut first_start = None;
    let mut note = None;
    match slots_of(flavour, object, from, calendars) {
        Ok(slots) => {
            // A run starts `jitter` after its slot, so the day's starts are the slots of a day that
            // begins that much earlier.
            let after = second_before(shift(from, -slots.jitter()));
            if let Some(slot) = slots.first_in(after, minutes_after(after, MINUTES)) {
                first_start = Some(shift(slot, slots.jitter()));
            }
            count_by_minute(&slots, after, &mut counts);
        }
        Err(reason) => note = Some(reason.to_string()),
    }
    let row = Row {
        api_version: flavour.api_version(),
        namespace: text_of(&object["metadata"]["namespace"]),
        name: text_of(&object["metadata"]["name"]),
        schedule: text_of(&object["spec"]["schedule"]),
        starts: counts.iter().sum(),
        first_start,
        note,
        flavour,
        minutes: counts.iter().map(|count| *count > 0).collect(),
    };
    (row, counts)
}

/// Counts the slots in each minute of the day that begins one second past `after`.
fn count_by_minute(slots: &Slots, after: Timestamp, counts: &mut [usize]) {
    // With more slots than minutes, it is quicker to go through the minutes.
    if let Some(period) = slots.period()
        && period < SignedDuration::from_mins(1)
    {
        for (minute, count) in counts.iter_mut().enumerate() {
            let through = minutes_after(after, minute + 1);
            *count = slots.count(minutes_after(after, minute), through, usize::MAX);
        }
        return;
    }
    for slot in slots.between(after, minutes_after(after, MINUTES)) {
        let minute = (slot.as_second() - after.as_second() - 1) / 60;
        if let Some(count) = counts.get_mut(minute as usize) {
            *count += 1;
        }
    }
}

fn slots_of(
    flavour: Flavour,
    object: &Value,
    from: Timestamp,
    calendars: &Calendars,
) -> Result<Slots, NotScheduled> {
    let mut definition = definition_of(flavour, object, from)?;
    definition.add_calendars(|name| calendars.get(name).cloned());
    let status = CronJobStatus::deserialize(&object["status"]).unwrap_or_default();
    if status.is_paused() {
        return Err(NotScheduled::Paused);
    }
    if status.is_standing_by() {
        return Err(NotScheduled::StandingBy);
    }
    if definition.spec.suspend == Some(true) {
        return Err(NotScheduled::Suspended);
    }
    if let Some(missing) = definition.missing_calendar {
        return Err(NotScheduled::Calendar(missing));
    }
    let mut slots = definition.slots?;
    if slots.never_fires() {
        return Err(NotScheduled::NeverFires);
    }
    match hold_end(object) {
        Some(end) if end >= minutes_after(from, MINUTES) => return Err(NotScheduled::Held),
        Some(end) if flavour == Flavour::Ours => slots.postpone_to(shift(end, -slots.jitter())),
        _ => {}
    }
    Ok(slots)
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
