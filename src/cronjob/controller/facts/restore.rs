//! How far a stored status can be trusted.
//!
//! The status is the record of what has run, but we are not its only writer: a restore writes an
//! old one back, and a user can wipe it. The record that we go by never lets a run repeat.

use crate::{
    client::Uid,
    cronjob::api::{CronJobStatus, MANUAL_JOBS_REMEMBERED},
    schedule::{shift, whole_second},
};
use jiff::{SignedDuration, Timestamp};

/// No working clock is further than this ahead of the API server's.
const MOST_SKEW: SignedDuration = SignedDuration::from_hours(1);

/// What the API server says about the object that a status is stored in.
#[derive(Debug, Clone, Copy)]
pub struct Holder<'a> {
    pub uid: &'a Uid,
    pub created: Timestamp,
    pub status_written: Option<Timestamp>,
}

/// Where the history in `stored` ends, if that is before its object was created.
pub fn restored_through(stored: &CronJobStatus, holder: Holder<'_>) -> Option<Timestamp> {
    let began = if is_own(stored, holder) {
        stored.began(holder.created)
    } else {
        holder.created
    };
    stored.cursor().filter(|cursor| *cursor < began)
}

/// Whether one of our controllers wrote `stored` for this very object.
pub fn is_own(stored: &CronJobStatus, holder: Holder<'_>) -> bool {
    if let Some(uid) = &stored.observed_uid {
        return **uid == *holder.uid.0;
    }
    // Version 0.1.0 stored no UID, so the times in the status are all that there is to go by.
    let mut transitions = stored.conditions.iter().map(|it| it.last_transition_time.0);
    stored.observed_generation.is_some() && transitions.all(|time| time >= holder.created)
}

/// The status to go by, where `stored` will not do as it is.
pub fn repair(stored: &CronJobStatus, holder: Holder<'_>, now: Timestamp) -> Option<CronJobStatus> {
    // A slot cannot have been settled long before it came. Whatever made the status say so, every
    // slot until then would be skipped, so we keep only that the earlier ones are settled.
    if let Some(cursor) = stored.cursor()
        && let Some(written) = holder.status_written
        && cursor > now
        && cursor > shift(written, MOST_SKEW)
    {
        return Some(CronJobStatus {
            last_schedule_time: stored.last_schedule_time.filter(|last| *last <= written),
            settled_through: Some(written.min(whole_second(now))),
            ..stored.clone()
        });
    }
    // Another object's Jobs, requests and failures are not this one's. Its times do no harm.
    let has_other_uid = stored.observed_uid.is_some() && !is_own(stored, holder);
    if has_other_uid || restored_through(stored, holder).is_some() {
        return Some(CronJobStatus {
            last_schedule_time: stored.last_schedule_time,
            last_successful_time: stored.last_successful_time,
            settled_through: stored.settled_through,
            ..CronJobStatus::default()
        });
    }
    None
}

/// The status to go by, if `stored` lacks something that the `known` one had recorded.
pub fn recover(
    stored: &CronJobStatus,
    known: &CronJobStatus,
    created: Timestamp,
) -> Option<CronJobStatus> {
    let cursor = |status: &CronJobStatus| status.cursor().unwrap_or(created).max(created);
    let lost_slots = cursor(stored) < cursor(known)
        || known
            .last_schedule_time
            .is_some_and(|last| !stored.has_scheduled(last));
    // A full list has dropped its oldest requests in the ordinary way.
    let lost_requests = stored.manual_jobs.len() < MANUAL_JOBS_REMEMBERED
        && known
            .manual_jobs
            .iter()
            .any(|job| !stored.manual_jobs.contains(job));
    let was_wiped = known.observed_generation.is_some() && stored.observed_generation.is_none();
    if !lost_slots && !lost_requests && !was_wiped {
        return None;
    }

    // Either may know of a run that the other does not, so we take the later of each record.
    let mut merged = known.clone();
    if let Some(last) = stored.last_schedule_time {
        merged.note_scheduled(last);
    }
    merged.settled_through = later(known.settled_through, stored.settled_through);
    merged.last_successful_time = later(known.last_successful_time, stored.last_successful_time);
    if merged.starting.is_none() {
        merged.starting.clone_from(&stored.starting);
    }
    for job in &stored.manual_jobs {
        if !merged.manual_jobs.contains(job) {
            merged.manual_jobs.push(job.clone());
        }
    }
    Some(merged)
}

fn later(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    [a, b].into_iter().flatten().max()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn status(json: &Value) -> CronJobStatus {
        serde_json::from_value(json.clone()).unwrap()
    }

    /// Created at 1,000, with its status written at 2,000.
    fn holder(uid: &Uid) -> Holder<'_> {
        Holder {
            uid,
            created: at(1000),
            status_written: Some(at(2000)),
        }
    }

    #[test]
    fn a_status_is_our_own_by_its_uid_or_else_by_its_times() {
        let since = |second| json!([{"type": "Available", "status": "True", "reason": "", "message": "", "lastTransitionTime": at(second)}]);
        for (stored, own) in [
            (json!({}), false),
            (json!({"observedUID": "c", "conditions": since(999)}), true),
            (
                json!({"observedUID": "old", "observedGeneration": 1}),
                false,
            ),
            (
                json!({"observedGeneration": 1, "conditions": since(1000)}),
                true,
            ),
            (
                json!({"observedGeneration": 1, "conditions": since(999)}),
                false,
            ),
            (json!({"conditions": since(1000)}), false),
        ] {
            assert_eq!(
                is_own(&status(&stored), holder(&Uid("c".into()))),
                own,
                "{stored}"
            );
        }
    }

    #[test]
    fn a_status_from_another_object_or_from_the_future_is_repaired() {
        for (stored, repaired) in [
            (
                json!({"observedUID": "c", "lastScheduleTime": at(1000)}),
                None,
            ),
            (
                json!({"lastScheduleTime": at(900), "settledThrough": at(1000)}),
                None,
            ),
            // The clock has stepped back since this was written.
            (json!({"lastScheduleTime": at(5600)}), None),
            (
                json!({"lastScheduleTime": at(5601), "manualJobs": ["a"]}),
                Some(json!({"settledThrough": at(2000), "manualJobs": ["a"]})),
            ),
            (
                json!({"lastScheduleTime": at(999), "consecutiveFailures": 3}),
                Some(json!({"lastScheduleTime": at(999)})),
            ),
            (
                json!({"observedUID": "old", "settledThrough": at(1500), "manualJobs": ["a"]}),
                Some(json!({"settledThrough": at(1500)})),
            ),
        ] {
            let result = repair(&status(&stored), holder(&Uid("c".into())), at(3000));
            assert_eq!(result, repaired.as_ref().map(status), "{stored}");
        }
    }

    #[test]
    fn what_we_knew_to_have_run_is_never_forgotten() {
        let known = json!({"observedGeneration": 1, "lastScheduleTime": at(1100), "settledThrough": at(1200), "manualJobs": ["a"]});
        let with = |patch: Value| {
            let mut changed = known.clone();
            json_patch::merge(&mut changed, &patch);
            changed
        };
        let twenty_more: Vec<_> = (0..20).map(|n| n.to_string()).collect();
        for (stored, recovered) in [
            (known.clone(), None),
            (
                with(json!({"lastScheduleTime": at(1300), "settledThrough": null})),
                None,
            ),
            (with(json!({"manualJobs": twenty_more})), None),
            (json!({}), Some(known.clone())),
            (
                with(json!({"observedGeneration": null})),
                Some(known.clone()),
            ),
            (with(json!({"settledThrough": null})), Some(known.clone())),
            (with(json!({"lastScheduleTime": null})), Some(known.clone())),
            (
                with(json!({"manualJobs": ["b"], "lastScheduleTime": at(1300)})),
                Some(with(
                    json!({"manualJobs": ["a", "b"], "lastScheduleTime": at(1300)}),
                )),
            ),
        ] {
            let result = recover(&status(&stored), &status(&known), at(1000));
            assert_eq!(result, recovered.as_ref().map(status), "{stored}");
        }
    }
}
