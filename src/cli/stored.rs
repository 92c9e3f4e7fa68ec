//! The slots of a CronJob of either kind, as it stands in a file or in the cluster.

use crate::cronjob::{
    admit::offline::Flavour,
    api::CalendarName,
    built_in::move_zone_prefix,
    slots::{Definition, InvalidSpec, Placement, SharedCalendar},
};
use jiff::Timestamp;
use serde_json::Value;
use std::{collections::HashMap, sync::Arc};

pub type Calendars = HashMap<CalendarName, Arc<SharedCalendar>>;

/// A CronJob in a file may not exist yet, and counts as created at `from`.
pub fn definition_of(
    flavour: Flavour,
    object: &Value,
    from: Timestamp,
) -> Result<Definition, InvalidSpec> {
    let placement = Placement {
        namespace: namespace_of(object),
        name: object["metadata"]["name"].as_str().unwrap_or_default(),
        created: anchor_of(flavour, object).unwrap_or(from),
        rule: flavour.clock_rule(),
    };
    let mut spec = object["spec"].clone();
    if flavour == Flavour::BuiltIn
        && let Some(fields) = spec.as_object_mut()
    {
        move_zone_prefix(fields);
    }
    Definition::read(&spec.to_string(), placement)
}

pub fn namespace_of(object: &Value) -> &str {
    object["metadata"]["namespace"]
        .as_str()
        .unwrap_or("default")
}

/// The template is most of a CronJob, and has no say in when it runs.
pub fn drop_template(object: &mut Value) {
    if let Some(spec) = object["spec"].as_object_mut() {
        spec.remove("jobTemplate");
    }
}

/// When the hold that its annotation or its status shows will end.
pub fn hold_end(object: &Value) -> Option<Timestamp> {
    let own = time_of(&object["metadata"]["annotations"][crate::cronjob::api::HOLD_UNTIL]);
    own.max(time_of(&object["status"]["heldUntil"]))
}

/// The time that `@every` counts from: ours from creation, and batch/v1 from the last run.
fn anchor_of(flavour: Flavour, object: &Value) -> Option<Timestamp> {
    if flavour == Flavour::BuiltIn
        && let Some(last_run) = time_of(&object["status"]["lastScheduleTime"])
    {
        return Some(last_run);
    }
    time_of(&object["metadata"]["creationTimestamp"])
}

fn time_of(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
