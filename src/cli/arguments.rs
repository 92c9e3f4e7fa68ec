//! Parsers for the values that several subcommands take. An error is the advice that clap prints.

use crate::{
    cronjob::{admit::offline::Flavour, api::CronJob, slots::whole_day},
    validation::names,
};
use anyhow::Context;
use jiff::{Timestamp, tz::TimeZone};
use kube::Resource;
use std::ops::RangeInclusive;

pub fn time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse()
        .map_err(|_| "write an RFC 3339 time, such as 2027-03-14T07:00:00Z")
}

/// A time, or a date whose zone is not known yet.
#[derive(Debug, Clone, strum::Display)]
pub enum DayOrTime {
    #[strum(to_string = "{0}")]
    Day(String),
    #[strum(to_string = "{0}")]
    Time(Timestamp),
}

pub fn day_or_time(text: &str) -> Result<DayOrTime, &'static str> {
    if whole_day(text, &TimeZone::UTC).is_some() {
        return Ok(DayOrTime::Day(text.to_owned()));
    }
    let advice = "write a date or an RFC 3339 time, such as 2027-03-14 or 2027-03-14T07:00:00Z";
    text.parse().map(DayOrTime::Time).map_err(|_| advice)
}

impl DayOrTime {
    pub fn period_in(&self, zone: &TimeZone) -> anyhow::Result<RangeInclusive<Timestamp>> {
        match self {
            Self::Day(day) => {
                whole_day(day, zone).with_context(|| format!("{day} is out of range"))
            }
            Self::Time(time) => Ok(*time..=*time),
        }
    }
}

/// `NAME=VALUE`.
pub fn variable(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write NAME=VALUE"),
    }
}

/// A user or a group. The API server ignores an empty one, and would act with the caller's rights.
pub fn subject(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() || text.contains(char::is_control) {
        return Err("write a name, with no control characters");
    }
    Ok(text.to_owned())
}

/// One of our CronJobs, as `NAME` or as kubectl's `KIND/NAME`.
pub fn cronjob_name(text: &str) -> Result<String, &'static str> {
    let Some((kind, name)) = text.split_once('/') else {
        return object_name(text);
    };
    match flavour_of(kind) {
        Some(Flavour::Ours) => object_name(name),
        Some(Flavour::BuiltIn) => Err(
            "this names the built-in kind, a batch/v1 CronJob; for Cronwarden's, write NAME or cwj/NAME",
        ),
        None => Err("this names another kind; for a Cronwarden CronJob, write NAME or cwj/NAME"),
    }
}

/// A batch/v1 CronJob, as `NAME` or as kubectl's `KIND/NAME`.
pub fn built_in_name(text: &str) -> Result<String, &'static str> {
    let Some((kind, name)) = text.split_once('/') else {
        return object_name(text);
    };
    match flavour_of(kind) {
        Some(Flavour::BuiltIn) => object_name(name),
        Some(Flavour::Ours) => Err(
            "this names Cronwarden's own kind; for a built-in CronJob, write NAME or cronjob.batch/NAME",
        ),
        None => {
            Err("this names another kind; for a built-in CronJob, write NAME or cronjob.batch/NAME")
        }
    }
}

/// The name of a CronJob, and its kind if that was given.
#[derive(Debug, Clone)]
pub struct AnyCronJob {
    pub name: String,
    pub flavour: Option<Flavour>,
}

/// A CronJob of either kind, as `NAME` or as kubectl's `KIND/NAME`.
pub fn any_cronjob(text: &str) -> Result<AnyCronJob, &'static str> {
    let (flavour, name) = match text.split_once('/') {
        Some((kind, name)) => {
            let advice = "this names another kind; write NAME, cwj/NAME or cj/NAME";
            (Some(flavour_of(kind).ok_or(advice)?), name)
        }
        None => (None, text),
    };
    let name = object_name(name)?;
    Ok(AnyCronJob { name, flavour })
}

fn object_name(text: &str) -> Result<String, &'static str> {
    match names::dns_subdomain(text) {
        Some(advice) => Err(advice),
        None => Ok(text.to_owned()),
    }
}

/// Whose CronJob kubectl takes `RESOURCE[.VERSION][.GROUP]` for. With no group, the built-in wins.
fn flavour_of(kind: &str) -> Option<Flavour> {
    let kind = kind.to_ascii_lowercase();
    let (resource, rest) = kind.split_once('.').unwrap_or((&kind, ""));
    let group = rest.strip_prefix("v1.").unwrap_or(rest);
    match (resource, group) {
        ("cronjob" | "cronjobs" | "cj", "" | "batch" | "v1beta1.batch") => Some(Flavour::BuiltIn),
        ("cwj", "") => Some(Flavour::Ours),
        ("cronjob" | "cronjobs" | "cwj", _) if group == CronJob::group(&()) => Some(Flavour::Ours),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_means_what_it_does_to_kubectl() {
        use Flavour::*;
        for (kind, expected) in [
            ("cwj", Some(Ours)),
            ("cronjob.batch.tutorial.kubebuilder.io", Some(Ours)),
            ("cronjobs.v1.batch.tutorial.kubebuilder.io", Some(Ours)),
            ("CronJob.batch.tutorial.kubebuilder.io", Some(Ours)),
            ("cj", Some(BuiltIn)),
            ("cronjob", Some(BuiltIn)),
            ("CronJobs", Some(BuiltIn)),
            ("cronjob.batch", Some(BuiltIn)),
            ("cronjobs.v1.batch", Some(BuiltIn)),
            ("cronjobs.example.com", None),
            ("cronjobs.batch.tutorial.kubebuilder.io.example.com", None),
            ("cronjobber", None),
            ("cwj.batch", None),
            ("job", None),
            ("", None),
        ] {
            assert_eq!(flavour_of(kind), expected, "{kind}");
        }
    }
}
