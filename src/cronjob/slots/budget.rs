//! How much searching one review, plan or count may do.
//!
//! Work is counted in units and not timed, so the same question always has the same answer. The
//! prices follow what each step takes in a release build, where a unit is 15 ns at most.

use super::{exclusions::ExclusionMemo, finder::SlotMemo};
use crate::schedule::Schedule;
use jiff::Timestamp;

pub const WHOLE_BUDGET: usize = 240_000;
/// Each question may take a few steps, so that a plan makes progress even on a spent budget.
pub const LEAST_SHARE: usize = 100;

const ASK_CALENDAR: usize = 8;
pub const READ_ZONE: usize = 12;
const READ_MONTH: usize = 8;
pub const READ_DAY: usize = 6;

/// The work that is left, and what earlier work has found. It serves the slots of one CronJob.
#[derive(Debug, Default)]
pub struct Budget {
    pub(super) spent: usize,
    pub(super) slots: SlotMemo,
    pub(super) exclusions: ExclusionMemo,
}

impl Budget {
    /// What `spent` may rise to for the next question. A quarter is kept for those after it.
    pub(super) fn next_limit(&self) -> usize {
        let left = WHOLE_BUDGET.saturating_sub(self.spent);
        self.spent + (left / 4 * 3).max(LEAST_SHARE)
    }

    pub(super) fn renew(&mut self) {
        self.spent = 0;
        self.slots.forget_empty_stretches();
    }

    /// The last questions may overdraw it by their least shares.
    #[cfg(test)]
    pub fn is_kept(&self) -> bool {
        self.spent <= WHOLE_BUDGET + WHOLE_BUDGET / 10
    }
}

/// The price of finding which minutes of one day `schedules` select.
pub fn price_of_a_day<'a>(schedules: impl Iterator<Item = &'a Schedule>) -> usize {
    schedules
        .map(|it| if it.has_day_rule() { READ_MONTH } else { 1 })
        .sum()
}

/// The price of having asked `schedule` for its slot after `time`.
pub fn price_of_asking(schedule: &Schedule, time: Timestamp, answer: Option<Timestamp>) -> usize {
    /// The longest wait for a fifth Monday of February.
    const MOST_YEARS: usize = 40;
    const ASK_FAR: usize = 40;
    /// The longest wait for a 29th of February.
    const MOST_DAYS: usize = 4 * 366;
    if matches!(schedule, Schedule::Every(_)) {
        return 1;
    }
    let seconds = answer.unwrap_or(Timestamp::MAX).as_second() - time.as_second();
    match usize::try_from(seconds / 86_400).unwrap_or(0) {
        days if schedule.has_day_rule() => {
            ASK_CALENDAR + 2 * READ_MONTH + days.min(MOST_YEARS * 366) / 8
        }
        days @ 0..=7 => ASK_CALENDAR + days,
        days => ASK_FAR + days.min(MOST_DAYS) / 16,
    }
}
