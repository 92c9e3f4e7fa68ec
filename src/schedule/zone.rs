//! IANA zones, from the database built into the binary.

use crate::text;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use std::sync::LazyLock;

static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);
static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    DATABASE
        .available()
        .map(|name| name.as_str().to_owned())
        .collect()
});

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
    let exact = DATABASE
        .get(name)
        .ok()
        .filter(|zone| zone.iana_name() == Some(name));
    exact.ok_or_else(|| suggest(name).map_or(ZoneError::Unknown, ZoneError::Misspelt))
}

fn suggest(typo: &str) -> Option<&'static str> {
    // `UTC+2` and `PST` are one letter from real names that mean quite another time.
    if typo.contains(['+', ':']) || typo.len() <= 3 && !typo.eq_ignore_ascii_case("utc") {
        return None;
    }
    let names = || NAMES.iter().map(String::as_str);
    let city = |name: &'static str| name.rsplit('/').next().unwrap_or(name);
    text::nearest(typo, names()).or_else(|| {
        let cities = names().filter(|name| name.contains('/') && !name.starts_with("Etc/"));
        let meant = text::nearest(typo.rsplit('/').next()?, cities.clone().map(city))?;
        cities.into_iter().find(|name| city(name) == meant)
    })
}
