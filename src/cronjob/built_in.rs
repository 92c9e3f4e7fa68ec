//! Where a batch/v1 CronJob's spec means something other than ours would.

use crate::schedule::ZonePrefix;
use serde_json::{Map, Value};

/// An old batch/v1 CronJob may name its zone in its schedule. Ours may not, so the zone moves to
/// `timeZone`.
pub fn move_zone_prefix(spec: &mut Map<String, Value>) {
    let Some(Value::String(text)) = spec.get("schedule").cloned() else {
        return;
    };
    let Some(prefix) = ZonePrefix::split(&text) else {
        return;
    };
    // The built-in controller lets the prefix win.
    spec.insert("schedule".into(), prefix.schedule.into());
    spec.insert("timeZone".into(), prefix.zone_or_utc().into());
}
