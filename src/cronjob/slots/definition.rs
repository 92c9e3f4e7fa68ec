//! From a stored spec to its slots.

use super::{MissingCalendar, Placement, SharedCalendar, Slots, calendars::texts_of};
use crate::{
    cronjob::api::{CalendarName, CronJobSpec, job},
    packed::Packed,
    schedule::ClockRule,
    text::stable_digest,
    validation::{FieldError, explain_type_error},
};
use jiff::Timestamp;
use std::{fmt, sync::Arc};

/// A condition's message has room for only so many.
const ERRORS_SHOWN: usize = 5;
/// A larger template costs one more read for each Job, and no memory in between.
const LARGEST_KEPT_TEMPLATE: usize = 16 << 10;

/// A readable spec, and what follows from it.
#[derive(Debug)]
pub struct Definition {
    pub spec: CronJobSpec,
    pub slots: Result<Slots, InvalidSpec>,
    /// Changes when the schedules or the zone do.
    pub schedule_hash: String,
    /// While this is set, `slots` has times that must not run. It is, for a CronJob that names a
    /// calendar, until [`Self::add_calendars`] has found them all.
    pub missing_calendar: Option<MissingCalendar>,
    /// Those that were found, in the order of the spec.
    pub calendars: Vec<Arc<SharedCalendar>>,
    /// Changes when the bounds, the exclusions or the calendars do. `None` if there are none.
    pub limits_hash: Option<String>,
    pub template_hash: String,
    /// What it was unpacked from. The template is then there, and not in `spec`.
    pub packed: Option<Arc<PackedDefinition>>,
    /// What `@every` counts from.
    anchor: Timestamp,
    /// Whether its Jobs may be gone before a new leader has seen them.
    pub short_lived_jobs: bool,
}

/// A definition as the cache holds it. Its slots can take thirty times the memory of their text.
#[derive(Debug)]
pub struct PackedDefinition {
    /// The spec, less its template.
    fields: Packed,
    pub template: KeptTemplate,
    template_hash: Box<str>,
    short_lived_jobs: bool,
    pub is_suspended: bool,
    pub calendars: Box<[CalendarName]>,
    anchor: Timestamp,
}

#[derive(Debug)]
pub enum KeptTemplate {
    Absent,
    Packed(Packed),
    /// It is too large to keep, and is read when it is needed.
    Dropped {
        size: usize,
    },
}

/// Why a spec cannot be read, or cannot be scheduled.
#[derive(Debug)]
pub struct InvalidSpec(Vec<FieldError>);

impl Definition {
    /// Fails only if `json` has the wrong types. Other faults are in [`Self::slots`].
    pub fn read(json: &str, placement: Placement<'_>) -> Result<Self, InvalidSpec> {
        let Ok(spec) = serde_json::from_str::<CronJobSpec>(json) else {
            let error = explain_type_error::<CronJobSpec>(json, "spec");
            return Err(InvalidSpec(Vec::from_iter(error)));
        };
        let slots = Slots::new(&spec, placement).map_err(InvalidSpec);
        let first_calendar = slots.iter().flat_map(Slots::calendars).next();
        Ok(Self {
            missing_calendar: first_calendar.cloned().map(MissingCalendar::Absent),
            calendars: Vec::new(),
            slots,
            schedule_hash: schedule_hash(&spec),
            limits_hash: limits_hash(&spec),
            template_hash: job::template_hash(spec.template()),
            packed: None,
            anchor: placement.created,
            short_lived_jobs: spec.template().is_some_and(job::is_short_lived),
            spec,
        })
    }

    pub fn calendar_names(&self) -> &[CalendarName] {
        match &self.slots {
            Ok(slots) => slots.calendars(),
            Err(_) => &[],
        }
    }

    /// Takes in the exclusions of its calendars.
    pub fn add_calendars(&mut self, find: impl Fn(&CalendarName) -> Option<Arc<SharedCalendar>>) {
        if self.missing_calendar.is_some() {
            self.missing_calendar = self.try_to_add(find).err();
        }
    }

    fn try_to_add(
        &mut self,
        find: impl Fn(&CalendarName) -> Option<Arc<SharedCalendar>>,
    ) -> Result<(), MissingCalendar> {
        let Ok(slots) = &mut self.slots else {
            return Ok(());
        };
        let mut calendars = Vec::new();
        let mut lists = Vec::new();
        for name in slots.calendars() {
            let calendar = find(name).ok_or_else(|| MissingCalendar::Absent(name.clone()))?;
            let list = calendar.in_zone(slots.zone());
            lists.push(
                list.map_err(|fault| MissingCalendar::Unreadable(name.clone(), fault.into()))?,
            );
            calendars.push(calendar);
        }
        slots.exclusions.shared = lists;
        slots.find_holidays();
        let own = self.limits_hash.as_deref().unwrap_or_default();
        let digests = calendars.iter().map(|calendar| calendar.digest.as_str());
        self.limits_hash = Some(stable_digest(digests.chain([own])));
        self.calendars = calendars;
        Ok(())
    }

    pub fn pack(&self) -> Arc<PackedDefinition> {
        if let Some(packed) = &self.packed {
            return packed.clone();
        }
        let fields = CronJobSpec {
            job_template: None,
            ..self.spec.clone()
        };
        Arc::new(PackedDefinition {
            fields: Packed::of(&serde_json::to_string(&fields).unwrap_or_default()),
            template: match self.spec.template() {
                None => KeptTemplate::Absent,
                Some(json) if json.len() > LARGEST_KEPT_TEMPLATE => {
                    KeptTemplate::Dropped { size: json.len() }
                }
                Some(json) => KeptTemplate::Packed(Packed::of(json)),
            },
            template_hash: self.template_hash.as_str().into(),
            short_lived_jobs: self.short_lived_jobs,
            is_suspended: self.spec.suspend == Some(true),
            calendars: self.calendar_names().into(),
            anchor: self.anchor,
        })
    }
}

impl PackedDefinition {
    /// The definition of our CronJob `name`.
    pub fn unpack(
        self: &Arc<Self>,
        namespace: &str,
        name: &str,
    ) -> Result<Definition, InvalidSpec> {
        let placement = Placement {
            namespace,
            name,
            created: self.anchor,
            rule: ClockRule::OncePerDay,
        };
        Ok(Definition {
            template_hash: self.template_hash.to_string(),
            short_lived_jobs: self.short_lived_jobs,
            packed: Some(self.clone()),
            ..Definition::read(&self.fields.text(), placement)?
        })
    }
}

// Both digests are stored in statuses. A change in what goes into them would look like an edit of
// every CronJob.
fn schedule_hash(spec: &CronJobSpec) -> String {
    let mut parts = vec![spec.time_zone.as_deref().unwrap_or("UTC")];
    parts.extend(spec.schedule.as_deref());
    parts.extend(spec.additional_schedules.iter().map(String::as_str));
    stable_digest(parts)
}

fn limits_hash(spec: &CronJobSpec) -> Option<String> {
    let bounds = [&spec.not_before, &spec.not_after].map(|it| it.as_deref().unwrap_or_default());
    let texts: Vec<&str> = bounds
        .into_iter()
        .chain(texts_of(&spec.exclusions))
        .collect();
    if texts.iter().all(|text| text.is_empty()) {
        return None;
    }
    Some(stable_digest(texts))
}

impl InvalidSpec {
    pub fn errors(&self) -> &[FieldError] {
        &self.0
    }
}

impl fmt::Display for InvalidSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.errors().iter().take(ERRORS_SHOWN);
        let texts: Vec<String> = shown.map(ToString::to_string).collect();
        f.write_str(&texts.join("; "))
    }
}

impl std::error::Error for InvalidSpec {}
