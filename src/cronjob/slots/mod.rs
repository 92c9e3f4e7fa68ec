//! The slots of a CronJob: its schedules, within its bounds, less its exclusions.

mod budget;
mod calendars;
mod definition;
mod exclusion_list;
mod exclusions;
mod finder;
mod holidays;
pub mod preview;

pub use budget::Budget;
pub use calendars::{MissingCalendar, SharedCalendar, oversized_time};
pub use definition::{Definition, InvalidSpec, KeptTemplate, PackedDefinition};
pub use exclusion_list::{ExclusionList, whole_day};
pub use finder::{Count, Finder, Lookback, Search};

use super::api::{CalendarName, CronJobSpec};
use crate::{
    schedule::{self, ClockRule, Frame, Schedule},
    text::stable_hash,
    validation::{FieldError, Rule, Verdict},
};
use exclusions::Exclusions;
use holidays::Holidays;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use std::sync::Arc;

pub const MAX_CALENDARS: usize = 8;
const MAX_ADDITIONAL_SCHEDULES: usize = 16;

/// What slots depend on beside the spec.
#[derive(Debug, Clone, Copy)]
pub struct Placement<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub created: Timestamp,
    pub rule: ClockRule,
}

/// Where in the spec a schedule is written.
#[derive(Debug, Clone, Copy, strum::Display)]
enum ScheduleField {
    #[strum(to_string = "spec.schedule")]
    Main,
    #[strum(to_string = "spec.additionalSchedules[{index}]")]
    Additional { index: usize },
}

/// The times at which one CronJob is meant to run.
#[derive(Debug, Clone)]
pub struct Slots {
    schedules: Vec<(ScheduleField, Schedule)>,
    frame: Frame,
    not_before: Timestamp,
    not_after: Timestamp,
    exclusions: Exclusions,
    /// Its calendars. Their exclusions count only once they are added.
    calendars: Vec<CalendarName>,
    /// Set only if some schedule has `W` or `LW`.
    holidays: Option<Arc<Holidays>>,
    jitter: SignedDuration,
}

impl Slots {
    /// Reads the timing fields of `spec`, or lists all that is wrong with them.
    fn new(spec: &CronJobSpec, placement: Placement<'_>) -> Result<Self, Vec<FieldError>> {
        let mut verdict = Verdict::default();
        let slots = Self::read(spec, placement, &mut verdict);
        if verdict.is_allowed() {
            Ok(slots)
        } else {
            Err(verdict.errors)
        }
    }

    /// Reports faults, and returns the parts that have none.
    pub(in crate::cronjob) fn read(
        spec: &CronJobSpec,
        placement: Placement<'_>,
        verdict: &mut Verdict,
    ) -> Self {
        let schedules = read_schedules(spec, placement.rule, verdict);
        let zone = read_zone(spec, verdict);
        let (not_before, not_after) = read_bounds(spec, verdict);
        verdict.at_least("spec.jitterSeconds", spec.jitter_seconds, 0);
        let exclusions = Exclusions {
            own: ExclusionList::read(&spec.exclusions, &zone, verdict),
            shared: Vec::new(),
        };
        let mut slots = Self {
            calendars: read_calendars(spec, placement.namespace, verdict),
            holidays: None,
            schedules,
            frame: Frame {
                zone,
                anchor: placement.created,
                rule: placement.rule,
            },
            not_before,
            not_after,
            exclusions,
            jitter: jitter_of(spec, placement),
        };
        slots.find_holidays();
        slots
    }

    /// Tells the schedules that have `W` or `LW` which days are excluded.
    fn find_holidays(&mut self) {
        if !self.schedules().any(Schedule::needs_working_days) {
            return;
        }
        let holidays = Arc::new(Holidays::new(
            self.exclusions.clone(),
            self.frame.zone.clone(),
        ));
        for (_, schedule) in &mut self.schedules {
            schedule.set_days_off(Some(holidays.clone()));
        }
        self.holidays = Some(holidays);
    }

    fn take_unpaid(&self) -> usize {
        self.holidays.as_ref().map_or(0, |it| it.take_unpaid())
    }

    /// Leaves out the slots before `time`.
    pub fn postpone_to(&mut self, time: Timestamp) {
        self.not_before = self.not_before.max(time);
    }

    pub fn calendars(&self) -> &[CalendarName] {
        &self.calendars
    }

    pub fn zone(&self) -> &TimeZone {
        &self.frame.zone
    }

    fn schedules(&self) -> impl Iterator<Item = &Schedule> + Clone {
        self.schedules.iter().map(|(_, schedule)| schedule)
    }

    /// Warns of each schedule's traps.
    pub(crate) fn warn_of_traps(&self, now: Timestamp, verdict: &mut Verdict) {
        for (field, schedule) in &self.schedules {
            for (rule, warning) in schedule.traps(&self.frame, now) {
                verdict.advise(rule, field, warning);
            }
        }
    }

    /// Warns of exclusions that can take no slot away. `spec` must have been read with no fault.
    pub(in crate::cronjob) fn warn_of_idle_exclusions(
        &self,
        spec: &CronJobSpec,
        verdict: &mut Verdict,
    ) {
        self.exclusions
            .own
            .warn_of_misses(&spec.exclusions, self.schedules(), verdict);
    }

    /// Whether bounds or exclusions take any slots away.
    pub(in crate::cronjob) fn is_limited(&self) -> bool {
        self.not_before != Timestamp::MIN
            || self.not_after != Timestamp::MAX
            || !self.exclusions.is_empty()
    }

    /// For one question of a review, a plan or a count, which all its questions pay for from `budget`.
    pub fn within<'a>(&'a self, budget: &'a mut Budget) -> Finder<'a> {
        Finder::new(self, budget)
    }

    /// The first slot strictly after `time`. Like [`Self::between`], it has no budget.
    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        self.first_in(time, Timestamp::MAX)
    }

    /// The first slot in `(after, through]`. Like [`Self::between`], it has no budget.
    pub fn first_in(&self, after: Timestamp, through: Timestamp) -> Option<Timestamp> {
        self.between(after, through).next()
    }

    /// The slots in `(after, through]`, oldest first.
    ///
    /// It never gives up, so it is for the command line. The server uses [`Self::within`].
    pub fn between(
        &self,
        mut after: Timestamp,
        through: Timestamp,
    ) -> impl Iterator<Item = Timestamp> {
        let mut budget = Budget::default();
        std::iter::from_fn(move || {
            loop {
                budget.renew();
                match self.within(&mut budget).first_in(after, through) {
                    Search::Found(slot) => {
                        after = slot;
                        return Some(slot);
                    }
                    Search::NoSlot => return None,
                    Search::GaveUp { at } => after = at,
                }
            }
        })
    }

    /// How long after its slot each run starts.
    pub fn jitter(&self) -> SignedDuration {
        self.jitter
    }

    /// Whether it has no schedule that fires, as one that is kept for manual runs.
    pub fn never_fires(&self) -> bool {
        self.schedules.is_empty()
    }

    /// Whether some schedule is an `@every`.
    pub fn has_interval(&self) -> bool {
        self.schedules().any(|it| matches!(it, Schedule::Every(_)))
    }

    /// The period, if the slots are just one `@every`.
    pub fn period(&self) -> Option<SignedDuration> {
        match self.schedules[..] {
            [(_, Schedule::Every(period))] if self.exclusions.is_empty() => Some(period),
            _ => None,
        }
    }

    /// How many slots lie in `(after, through]`, counting no further than `cap`, with no budget.
    pub fn count(&self, after: Timestamp, through: Timestamp, cap: usize) -> usize {
        let Some(period) = self.period() else {
            return self.between(after, through).take(cap).count();
        };
        // Evenly spaced slots can be counted by division, however many there are.
        let Some(first) = self.first_in(after, through) else {
            return 0;
        };
        let span = through.min(self.not_after).as_second() - first.as_second();
        let count = span / period.as_secs() + 1;
        usize::try_from(count).unwrap_or(cap).min(cap)
    }
}

fn read_schedules(
    spec: &CronJobSpec,
    rule: ClockRule,
    verdict: &mut Verdict,
) -> Vec<(ScheduleField, Schedule)> {
    let mut texts = Vec::new();
    match &spec.schedule {
        Some(text) => texts.push((ScheduleField::Main, text)),
        None => {
            let advice = "say when to run, such as \"30 2 * * *\"";
            verdict.deny(FieldError::required(ScheduleField::Main, advice));
        }
    }
    if spec.additional_schedules.len() > MAX_ADDITIONAL_SCHEDULES {
        verdict.deny(FieldError::too_many(
            "spec.additionalSchedules",
            MAX_ADDITIONAL_SCHEDULES,
        ));
    }
    let additional = spec
        .additional_schedules
        .iter()
        .take(MAX_ADDITIONAL_SCHEDULES);
    for (index, text) in additional.enumerate() {
        texts.push((ScheduleField::Additional { index }, text));
    }

    let mut schedules = Vec::with_capacity(texts.len());
    for (field, text) in texts {
        match Schedule::read(text, rule.dialect()) {
            Ok(schedule) => schedules.push((field, schedule)),
            // 31 February is how people keep a batch/v1 CronJob for manual runs.
            Err(error) if error.never_fires() && rule == ClockRule::Literal => {
                verdict.advise(Rule::NeverFires, field, error);
            }
            Err(error) if error.never_fires() && spec.suspend == Some(true) => {}
            Err(error) if error.never_fires() => {
                let advice = format!(
                    "{error}. For manual runs only, set spec.suspend to true and use `cronwarden trigger`"
                );
                let error = FieldError::invalid(field, text, advice);
                verdict.deny(error.under(Rule::NeverFires).for_want_of_another());
            }
            Err(error) => verdict.deny(FieldError::invalid(field, text, error)),
        }
    }
    schedules
}

fn read_calendars(spec: &CronJobSpec, namespace: &str, verdict: &mut Verdict) -> Vec<CalendarName> {
    if spec.calendars.len() > MAX_CALENDARS {
        verdict.deny(FieldError::too_many("spec.calendars", MAX_CALENDARS));
    }
    let mut names = Vec::new();
    for (index, text) in spec.calendars.iter().take(MAX_CALENDARS).enumerate() {
        match CalendarName::parse(text, namespace) {
            Some(name) => names.push(name),
            None => {
                let advice = "must name a Calendar, as NAME or NAMESPACE/NAME";
                verdict.deny(FieldError::invalid(
                    format!("spec.calendars[{index}]"),
                    text,
                    advice,
                ));
            }
        }
    }
    names
}

/// UTC stands in for a faulty zone, so that the fields that need a zone can still be checked.
fn read_zone(spec: &CronJobSpec, verdict: &mut Verdict) -> TimeZone {
    let name = spec.time_zone.as_deref();
    match schedule::zone(name) {
        Ok(zone) => zone,
        Err(error) => {
            verdict.deny(FieldError::invalid(
                "spec.timeZone",
                name.unwrap_or_default(),
                error,
            ));
            TimeZone::UTC
        }
    }
}

/// `notBefore` and `notAfter`. One that is unset or faulty is the end of the time line.
fn read_bounds(spec: &CronJobSpec, verdict: &mut Verdict) -> (Timestamp, Timestamp) {
    let not_before =
        read_time("spec.notBefore", spec.not_before.as_deref(), verdict).unwrap_or(Timestamp::MIN);
    let not_after =
        read_time("spec.notAfter", spec.not_after.as_deref(), verdict).unwrap_or(Timestamp::MAX);
    if not_after < not_before
        && let Some(text) = &spec.not_after
    {
        let advice = format!("must not be before spec.notBefore, {not_before}");
        verdict.deny(FieldError::invalid("spec.notAfter", text, advice));
    }
    (not_before, not_after)
}

fn read_time(field: &str, text: Option<&str>, verdict: &mut Verdict) -> Option<Timestamp> {
    let text = text?;
    let Ok(time) = text.parse() else {
        let advice = "must be an RFC 3339 time, such as \"2027-12-25T09:00:00Z\"";
        verdict.deny(FieldError::invalid(field, text, advice));
        return None;
    };
    Some(time)
}

/// Every replica and every restart must agree on when a run starts, so the delay comes from a
/// hash of the CronJob's name and not from chance.
fn jitter_of(spec: &CronJobSpec, placement: Placement<'_>) -> SignedDuration {
    match spec.jitter_seconds {
        Some(window) if window > 0 => {
            let hash = stable_hash([placement.namespace, placement.name]);
            let seconds = hash % u64::from(window.unsigned_abs());
            SignedDuration::from_secs(seconds.cast_signed())
        }
        _ => SignedDuration::ZERO,
    }
}

#[cfg(test)]
mod day_rule_tests;
#[cfg(test)]
mod search_tests;

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    pub fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    pub fn slots_named(name: &str, spec: &Value) -> Slots {
        let placement = Placement {
            namespace: "ns",
            name,
            created: at("2027-01-01T00:00:07Z"),
            rule: ClockRule::OncePerDay,
        };
        Slots::new(&serde_json::from_str(&spec.to_string()).unwrap(), placement).unwrap()
    }

    fn first_three(spec: &Value, from: &str) -> String {
        let slots = slots_named("a", spec);
        let times = slots.between(at(from), Timestamp::MAX).take(3);
        times
            .map(|slot| slot.strftime("%m-%dT%H:%M").to_string())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn schedules_bounds_and_exclusions_compose() {
        let from = "2027-12-23T23:00:00Z";
        for (spec, expected) in [
            (
                json!({"schedule": "0 9 * * *", "additionalSchedules": ["0 9,17 * * 5"]}),
                "12-24T09:00 12-24T17:00 12-25T09:00",
            ),
            (
                json!({"schedule": "0 9 * * *", "notBefore": "2027-12-26T09:00:00Z", "notAfter": "2027-12-27T10:00:00+01:00"}),
                "12-26T09:00 12-27T09:00",
            ),
            (
                json!({"schedule": "0 8 * * *", "timeZone": "Asia/Tokyo", "exclusions": [{"date": "2027-12-25"}]}),
                "12-25T23:00 12-26T23:00 12-27T23:00",
            ),
            (
                json!({"schedule": "0 9 * * *", "exclusions": [{"from": "2027-12-24T09:00:00Z", "to": "2027-12-26"}, {"date": "2027-12-28"}]}),
                "12-27T09:00 12-29T09:00 12-30T09:00",
            ),
            (
                json!({"schedule": "@every 1s", "exclusions": [{"schedule": "* * * 12 *"}]}),
                "01-01T00:00 01-01T00:00 01-01T00:00",
            ),
            (
                json!({"schedule": "*/2 * * * *", "exclusions": [{"schedule": "*/2 * * 1-6,12 *"}]}),
                "07-01T00:00 07-01T00:02 07-01T00:04",
            ),
            (
                json!({"schedule": "* * * * *", "exclusions": [{"from": "2027-01-01", "to": "2099-05-31"}]}),
                "06-01T00:00 06-01T00:01 06-01T00:02",
            ),
            (
                json!({"schedule": "0 9 * * *", "exclusions": [{"schedule": "0 * * * *"}]}),
                "",
            ),
        ] {
            assert_eq!(first_three(&spec, from), expected, "{spec}");
        }
    }

    #[test]
    fn an_exclusion_catches_a_slot_that_a_clock_change_moved() {
        let spec = json!({"schedule": "30 2 * * *", "timeZone": "America/New_York", "exclusions": [{"schedule": "30 2 * * 0"}]});
        assert_eq!(
            first_three(&spec, "2027-03-13T00:00:00Z"),
            "03-13T07:30 03-15T06:30 03-16T06:30"
        );
    }

    #[test]
    fn jumping_over_exclusions_agrees_with_filtering_each_slot() {
        let mut rng = fastrand::Rng::with_seed(4);
        let (from, until) = (at("2027-11-06T12:00:00Z"), at("2027-11-08T00:00:00Z"));
        for _ in 0..100 {
            let schedule = rng
                .choice(["*/10 * * * *", "@every 7m", "5,50 0-3 * * *", "0 * * * *"])
                .unwrap();
            let excluded = rng
                .choice([
                    "* 1 * * *",
                    "30-59 * * * 0",
                    "*/20 * 6 * *",
                    "* * * * 6",
                    "0-55 0-22 * * *",
                ])
                .unwrap();
            let mut spec = json!({"schedule": schedule, "timeZone": "America/New_York"});
            let all = slots_named("a", &spec);
            let Ok(Schedule::Calendar(calendar)) = excluded.parse() else {
                panic!()
            };
            let expected: Vec<_> = all
                .between(from, until)
                .filter(|slot| !calendar.matches(all.frame.zone.to_datetime(*slot)))
                .collect();
            assert_eq!(
                all.count(from, until, usize::MAX),
                all.between(from, until).count()
            );
            spec["exclusions"] = json!([{"schedule": excluded}]);
            let slots = slots_named("a", &spec);
            assert_eq!(
                slots.between(from, until).collect::<Vec<_>>(),
                expected,
                "{spec}"
            );
        }
    }

    #[test]
    fn jitter_spreads_a_fleet_evenly() {
        let spec = json!({"schedule": "@daily", "jitterSeconds": 600});
        let mut minutes = [0; 10];
        for n in 0..5000 {
            minutes[slots_named(&format!("job-{n}"), &spec).jitter().as_mins() as usize] += 1;
        }
        assert!(
            minutes.iter().all(|count| (430..570).contains(count)),
            "{minutes:?}"
        );
    }
}
