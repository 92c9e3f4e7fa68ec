//! What can be checked only once a history has settled.

use super::{
    model::Model,
    oracle::{START, at},
};
use crate::cronjob::api::job::Run;

impl Model {
    pub fn audit(&mut self) {
        self.audit_slots();
        let requested = self.cronjob.requested_job.as_ref();
        self.require(
            requested.is_none_or(|job| self.created.contains(job) || self.dropped.contains(job)),
            "the last run-now request runs, or is dropped with a reason",
        );
        self.require(
            self.unconfirmed.is_subset(&self.interrupted),
            "only a start that was interrupted is given up",
        );
        let owned = self.jobs.values().filter(|job| job.owner.is_some());
        self.require(
            owned.count() <= 2 * self.spec().history,
            "history is pruned",
        );
        let status = &self.cronjob.status;
        self.require(
            status.active.is_empty() && status.starting.is_none(),
            "no Job stays active or claimed in the status",
        );
        if self.restores == 0 && self.unconfirmed.is_empty() && !self.spec().vanishing {
            self.require(
                self.cronjob.status.last_schedule_time == self.last_slot,
                "lastScheduleTime is the last slot that ran",
            );
        }
    }

    fn audit_slots(&mut self) {
        let due_through = self.now - self.cronjob.slots().unwrap().jitter().as_secs();
        let created = self.cronjob.created.as_second();
        let mut epochs = self.specs.clone();
        epochs.dedup_by_key(|(spec, ..)| spec.every);
        for (spec, _, begins) in &epochs {
            // After a step of the clock, a later edit may carry an earlier time.
            let later = self
                .specs
                .iter()
                .filter(|(later, ..)| later.every > spec.every);
            let later_edits = later.map(|(_, written, _)| *written);
            let end = later_edits.min().unwrap_or(due_through);
            for second in created.max(*begins) + 1..=end {
                if !spec.has_slot(second) {
                    continue;
                }
                let slot = at(second);
                let has_job = self.created.contains(&Run::scheduled("c", slot).name);
                let has_reason = self
                    .missed
                    .iter()
                    .any(|(after, through)| *after < slot && slot <= *through);
                self.require(
                    has_job || has_reason,
                    &format!(
                        "every slot has a Job or a reason, but not +{}",
                        second - START
                    ),
                );
            }
        }
    }
}
