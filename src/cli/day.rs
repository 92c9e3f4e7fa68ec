//! A day of starts, which `timeline` counts and `chart` draws.

use crate::{cronjob::admit::offline::Flavour, schedule::shift};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub const MINUTES: usize = 24 * 60;

pub fn minutes_after(time: Timestamp, minutes: usize) -> Timestamp {
    shift(time, SignedDuration::from_mins(minutes as i64))
}

/// One CronJob's day.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub api_version: String,
    pub namespace: String,
    pub name: String,
    pub schedule: String,
    pub starts: usize,
    pub first_start: Option<Timestamp>,
    /// Why it starts nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip)]
    pub flavour: Flavour,
    /// Whether anything starts in each minute.
    #[serde(skip)]
    pub minutes: Vec<bool>,
}

/// How many Jobs start in one minute, over all CronJobs.
#[derive(Serialize)]
pub struct Minute {
    pub time: Timestamp,
    pub starts: usize,
}

/// The whole picture.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Day {
    pub from: Timestamp,
    pub to: Timestamp,
    pub cron_jobs: Vec<Row>,
    pub starts_per_minute: Vec<usize>,
    pub busiest: Vec<Minute>,
}
