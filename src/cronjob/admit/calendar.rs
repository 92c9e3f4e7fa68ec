//! The Calendar's validating webhook, and the look-up of those that a CronJob names.

use crate::{
    admission::{Request, Specified, Validate},
    client::{Call, Cluster, Shares},
    cronjob::{
        api::{Calendar, CalendarName, CalendarSpec, Exclusion},
        controller::{calendar_path, facts::CalendarFacts},
        slots::{ExclusionList, MissingCalendar, SharedCalendar, oversized_time},
    },
    manifest::{Shape, apply_rules, merge},
    text::{nearest, one_line},
    validation::{Rule, Verdict},
};
use futures::future::join_all;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use kube::Resource;
use serde_json::Value;
use std::{sync::LazyLock, time::Duration};

const DEADLINE: Duration = Duration::from_secs(2);
const LONGEST_CAUSE: usize = 200;
const RUN_OUT: &str = "all its dates have passed, so it excludes nothing more";
/// A date ends this much later in the last zone than in UTC.
const LAST_ZONE: SignedDuration = SignedDuration::from_hours(12);
static READING: LazyLock<Shares> = LazyLock::new(|| Shares::new(16, 64));

pub struct CalendarRules;

impl Validate for CalendarRules {
    type Kind = Calendar;
    type Object<'a> = Specified<'a, CalendarSpec>;

    fn validate(&self, request: &Request<'_, Self::Object<'_>>, verdict: &mut Verdict) {
        let Specified { metadata, spec } = request.object;
        let list = ExclusionList::read(&spec.exclusions, &TimeZone::UTC, verdict);
        if verdict.is_allowed() && list.has_run_out(crate::schedule::shift(request.now, -LAST_ZONE))
        {
            verdict.advise(Rule::CalendarExpired, "spec.exclusions", RUN_OUT);
        }
        if let Some(fault) = oversized_time(&spec.exclusions) {
            verdict.deny(fault);
        }
        warn_of_midnights(&spec.exclusions, verdict);
        let ignored = metadata.ignored();
        ignored.warn_of_unknown(verdict);
        ignored.silence(verdict);
    }
}

/// `0 0 25 12 *` is meant for a whole day, and there is no slot here to show that it misses.
fn warn_of_midnights(exclusions: &[Exclusion], verdict: &mut Verdict) {
    for (index, entry) in exclusions.iter().enumerate() {
        let fields = entry
            .schedule
            .as_deref()
            .unwrap_or_default()
            .split_whitespace();
        if fields.take(2).eq(["0", "0"]) {
            let advice =
                "leaves out only midnight; for whole days, write * for its minute and hour";
            verdict.advise(
                Rule::IdleExclusion,
                format_args!("spec.exclusions[{index}].schedule"),
                advice,
            );
        }
    }
}

/// Whether `object` is a Calendar of ours, or nearly names that kind.
pub fn is_calendar(object: &Value) -> bool {
    let group = object["apiVersion"]
        .as_str()
        .and_then(|it| it.split('/').next());
    group == Some(&Calendar::group(&()))
        && object.get("metadata").is_some()
        && object["kind"]
            .as_str()
            .is_some_and(|kind| nearest(kind, ["Calendar"]).is_some())
}

/// What the API server and the webhook would say to creating `object`.
pub fn judge(mut object: Value, now: Timestamp) -> Verdict {
    static SHAPE: LazyLock<Shape> =
        LazyLock::new(|| Shape::of::<CalendarSpec>(&Calendar::api_version(&()), "Calendar"));
    let structure = SHAPE.check(&mut object);
    merge(apply_rules(&CalendarRules, &object, now), structure)
}

/// The calendars of one CronJob, to look up.
pub struct CalendarCheck {
    pub namespace: String,
    /// Each with its place in `spec.calendars`.
    pub names: Vec<(usize, CalendarName)>,
    pub zone: TimeZone,
    pub now: Timestamp,
}

impl CalendarCheck {
    /// `texts` and `zone` are from a spec that has passed the rules.
    pub fn new(texts: &[String], zone: Option<&str>, namespace: &str, now: Timestamp) -> Self {
        let mut names = Vec::new();
        for (index, text) in texts
            .iter()
            .enumerate()
            .take(crate::cronjob::slots::MAX_CALENDARS)
        {
            names.extend(CalendarName::parse(text, namespace).map(|name| (index, name)));
        }
        Self {
            namespace: namespace.to_owned(),
            names,
            zone: crate::schedule::zone(zone).unwrap_or(TimeZone::UTC),
            now,
        }
    }

    /// It only warns, as tools apply objects in any order.
    pub async fn verdict(&self, cluster: &Cluster) -> Verdict {
        let found = join_all(
            self.names
                .iter()
                .map(|(_, name)| self.look_up(cluster, name)),
        )
        .await;
        let mut verdict = Verdict::default();
        for ((index, _), warning) in self.names.iter().zip(found) {
            if let Some((rule, advice)) = warning {
                verdict.advise(rule, format_args!("spec.calendars[{index}]"), advice);
            }
        }
        verdict
    }

    async fn look_up(&self, cluster: &Cluster, name: &CalendarName) -> Option<(Rule, String)> {
        let read = async {
            let _turn = READING.take(&self.namespace, 1).await;
            cluster
                .find::<CalendarFacts>(Call::get(calendar_path(name)))
                .await
        };
        let cause = match tokio::time::timeout(DEADLINE, read).await {
            Ok(Ok(found)) => return self.warning_of(name, found.as_ref().map(|it| &*it.calendar)),
            Ok(Err(error)) => one_line(&error.to_string(), LONGEST_CAUSE),
            Err(_) => "there was no answer in time".to_owned(),
        };
        Some((
            Rule::Unchecked,
            format!("Calendar {name} could not be looked up: {cause}"),
        ))
    }

    fn warning_of(
        &self,
        name: &CalendarName,
        found: Option<&SharedCalendar>,
    ) -> Option<(Rule, String)> {
        let missing = match found.map(|calendar| calendar.in_zone(&self.zone)) {
            None => MissingCalendar::Absent(name.clone()),
            Some(Err(fault)) => MissingCalendar::Unreadable(name.clone(), fault.into()),
            Some(Ok(list)) if list.has_run_out(self.now) => {
                return Some((Rule::CalendarExpired, format!("Calendar {name}: {RUN_OUT}")));
            }
            Some(Ok(_)) => return None,
        };
        Some((
            Rule::CalendarMissing,
            format!("slots will wait, as {missing}"),
        ))
    }
}
