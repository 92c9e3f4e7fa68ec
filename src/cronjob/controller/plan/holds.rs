//! What stops the schedule from outside the spec: a hold, or a calendar that cannot be read.

use super::{Plan, World};
use crate::cronjob::{
    api::{ConditionType, HOLD_UNTIL, Hold},
    controller::notice::Notice,
    slots::MissingCalendar,
};
use jiff::Timestamp;

/// Writes `heldUntil`, and asks to be woken then.
pub fn record(world: World<'_>, plan: &mut Plan) {
    let ends = holds(world).filter_map(|(_, hold)| hold.end());
    plan.status.held_until = ends.max().filter(|end| *end > world.now);
    let of_namespace = world.cronjob.namespace_hold.as_deref().and_then(Hold::end);
    plan.status.namespace_held_until = of_namespace.filter(|end| *end > world.now);
    if let Some(end) = plan.status.held_until {
        plan.wake_by(end);
    }
    if let Some(message) = complaint(world)
        && !says(world, ConditionType::Available, &message)
    {
        plan.notices.push(Notice::HoldUnreadable { message });
    }
    if let Some(message) = missing_calendar(world)
        && !says(world, ConditionType::Degraded, &message)
    {
        let version = world.cronjob.version;
        plan.notices
            .push(Notice::CalendarMissing { version, message });
    }
}

/// Whether the stored condition has told users of `message` already.
fn says(world: World<'_>, kind: ConditionType, message: &str) -> bool {
    let condition = world.cronjob.status.condition(kind);
    condition.is_some_and(|it| it.message.contains(message))
}

/// Each hold, with what it is on.
fn holds(world: World<'_>) -> impl Iterator<Item = (&'static str, &Hold)> {
    let cronjob = world.cronjob;
    let all = [
        ("this CronJob", &cronjob.hold),
        ("its namespace", &cronjob.namespace_hold),
    ];
    all.into_iter()
        .filter_map(|(holder, hold)| Some((holder, hold.as_deref()?)))
}

pub fn describe(world: World<'_>, end: Timestamp) -> String {
    let longest = holds(world).find(|(_, hold)| hold.end() == Some(end));
    let holder = longest.map_or("", |(holder, _)| holder);
    format!("Scheduled runs are held until {end}, by the hold on {holder}")
}

/// What to say of an annotation that is no time.
pub fn complaint(world: World<'_>) -> Option<String> {
    holds(world).find_map(|(holder, hold)| match hold {
        Hold::Unreadable(value) => Some(format!(
            "{HOLD_UNTIL} on {holder} is {value}, and holds nothing: it {}",
            Hold::ADVICE
        )),
        Hold::Until(_) => None,
    })
}

/// Why slots wait for a calendar. A suspended CronJob has none that wait for it.
pub fn missing_calendar(world: World<'_>) -> Option<String> {
    match world.cronjob.missing_calendar() {
        _ if world.is_suspended() => None,
        Some(missing @ MissingCalendar::Absent(_)) => Some(format!(
            "Slots wait, as {missing}, or the controller may not watch it"
        )),
        Some(missing) => Some(format!("Slots wait, as {missing}")),
        None => None,
    }
}
