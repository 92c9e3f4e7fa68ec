//! IANA zones, by name.

use super::ZoneDatabase;
use crate::text;
use jiff::tz::TimeZone;
use std::sync::LazyLock;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| ZoneDatabase::in_use().names());

/// A name that is not in the zone database.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ZoneError {
    /// It is close to a real name.
    #[error("unknown time zone; did you mean {0:?}?")]
    Misspelt(&'static str),
    /// It is like no real name.
    #[error(
        "unknown time zone; write an IANA name such as \"Europe/Berlin\", or leave it out for UTC"
    )]
    Unknown,
}

/// Looks a zone up by its exact name, as Kubernetes does. No name means UTC.
pub fn zone(name: Option<&str>) -> Result<TimeZone, ZoneError> {
    let Some(name) = name else {
        return Ok(TimeZone::UTC);
    };
    // The database ignores case and Kubernetes does not, so the names are compared again.
    if let Some(zone) = ZoneDatabase::in_use().get(name)
        && zone.iana_name() == Some(name)
    {
        return Ok(zone);
    }
    match suggest(name) {
        Some(meant) => Err(ZoneError::Misspelt(meant)),
        None => Err(ZoneError::Unknown),
    }
}

fn suggest(typo: &str) -> Option<&'static str> {
    // `UTC+2` and `PST` are one letter from real names that mean quite another time, so a
    // suggestion would mislead.
    let is_offset = typo.contains(['+', ':']);
    let is_abbreviation = typo.len() <= 3 && !typo.eq_ignore_ascii_case("utc");
    if is_offset || is_abbreviation {
        return None;
    }
    let names = NAMES.iter().map(String::as_str);
    if let Some(name) = text::nearest(typo, names.clone()) {
        return Some(name);
    }
    // The region may be missing or wrong, as in `Europe/Sydney`, so the city is tried alone.
    let mut places = names.filter(|name| name.contains('/') && !name.starts_with("Etc/"));
    let meant = text::nearest(city(typo), places.clone().map(city))?;
    places.find(|name| city(name) == meant)
}

fn city(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
