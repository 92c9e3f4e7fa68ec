//! Parsers for the values that several subcommands take. An error is the advice that clap prints.

use crate::validation::names;
use jiff::Timestamp;

pub fn time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse()
        .map_err(|_| "write an RFC 3339 time, such as 2027-03-14T07:00:00Z")
}

/// `NAME`, or `KIND/NAME` as kubectl prints it.
pub fn cronjob_name(text: &str) -> Result<String, &'static str> {
    let name = match text.split_once('/') {
        Some((kind, name)) if kind == "cwj" || kind.starts_with("cronjob") => name,
        _ => text,
    };
    match names::dns_subdomain(name) {
        Some(advice) => Err(advice),
        None => Ok(name.to_owned()),
    }
}
