//! The coming runs of a CronJob, with the slots that are left out between them, and why. Pure.

use super::{Definition, ExclusionList, Slots, exclusions::Exclusions};
use crate::{
    cronjob::api::Exclusion,
    schedule::{second_before, shift},
    validation::Verdict,
};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

/// An exclusion may cover millions of slots, so only this many are gone through between two runs.
const MOST_COUNTED: usize = 10_000;
/// How far past the last run there is, excluded slots are still listed.
const AFTER_THE_END: SignedDuration = SignedDuration::from_hours(366 * 24);

/// Slots in a row that one exclusion leaves out.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Excluded {
    pub from: Timestamp,
    pub to: Timestamp,
    pub slots: usize,
    /// Whether counting stopped before the next run.
    pub or_more: bool,
    pub reason: String,
}

/// The first `count` slots after `from`, and what is excluded before the last of them.
pub fn preview(
    definition: &Definition,
    slots: &Slots,
    from: Timestamp,
    count: usize,
) -> (Vec<Timestamp>, Vec<Excluded>) {
    let runs: Vec<Timestamp> = slots.between(from, Timestamp::MAX).take(count).collect();
    if slots.exclusions.is_empty() {
        return (runs, Vec::new());
    }
    let unlimited = slots.excluding(Exclusions::default());
    let causes = causes(definition, &unlimited);
    let mut ends: Vec<Timestamp> = runs.iter().map(|run| second_before(*run)).collect();
    if runs.len() < count {
        ends.push(shift(runs.last().copied().unwrap_or(from), AFTER_THE_END));
    }
    let mut excluded = Vec::new();
    for (after, through) in [from].into_iter().chain(runs.iter().copied()).zip(ends) {
        excluded.extend(excluded_in(&unlimited, &causes, after, through));
    }
    (runs, excluded)
}

/// Each exclusion in words, with the slots that it alone would leave.
fn causes(definition: &Definition, unlimited: &Slots) -> Vec<(String, Slots)> {
    let mut lists = vec![(
        "spec.exclusions".to_owned(),
        definition.spec.exclusions.to_vec(),
    )];
    for (name, calendar) in unlimited.calendars().iter().zip(&definition.calendars) {
        lists.push((format!("Calendar {name}, exclusions"), calendar.entries()));
    }
    let mut causes = Vec::new();
    for (source, entries) in lists {
        for (index, entry) in entries.iter().enumerate() {
            let own = ExclusionList::read(
                std::slice::from_ref(entry),
                unlimited.zone(),
                &mut Verdict::default(),
            );
            let slots = unlimited.excluding(Exclusions {
                own,
                shared: Vec::new(),
            });
            causes.push((format!("{source}[{index}]: {}", in_words(entry)), slots));
        }
    }
    causes
}

fn in_words(entry: &Exclusion) -> String {
    let fields = [
        ("date", &entry.date),
        ("from", &entry.from),
        ("to", &entry.to),
        ("schedule", &entry.schedule),
    ];
    let given = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name} {}", value.as_ref()?.escape_debug())));
    given.collect::<Vec<_>>().join(" ")
}

fn excluded_in(
    unlimited: &Slots,
    causes: &[(String, Slots)],
    after: Timestamp,
    through: Timestamp,
) -> Vec<Excluded> {
    let mut groups: Vec<Excluded> = Vec::new();
    let mut last_cause = None;
    for (counted, slot) in unlimited.between(after, through).enumerate() {
        if counted == MOST_COUNTED {
            if let Some(group) = groups.last_mut() {
                group.or_more = true;
            }
            break;
        }
        let excludes =
            |(_, slots): &&(String, Slots)| slots.first_in(second_before(slot), slot).is_none();
        if let Some(group) = groups.last_mut()
            && last_cause.as_ref().is_some_and(excludes)
        {
            group.to = slot;
            group.slots += 1;
            continue;
        }
        last_cause = causes.iter().find(excludes);
        if let Some((reason, _)) = last_cause {
            groups.push(Excluded {
                from: slot,
                to: slot,
                slots: 1,
                or_more: false,
                reason: reason.clone(),
            });
        }
    }
    groups
}

impl Slots {
    /// These slots with other `exclusions`, from which `W` and `LW` do not move.
    fn excluding(&self, exclusions: Exclusions) -> Self {
        let mut schedules = self.schedules.clone();
        for (_, schedule) in &mut schedules {
            schedule.set_days_off(None);
        }
        Self {
            schedules,
            exclusions,
            holidays: None,
            calendars: self.calendars.clone(),
            frame: self.frame.clone(),
            ..*self
        }
    }

    /// Each schedule in words.
    pub fn describe(&self) -> Vec<String> {
        self.schedules()
            .map(|schedule| schedule.describe())
            .collect()
    }
}
