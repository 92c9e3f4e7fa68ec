//! Searches for slots, within a budget. Exclusions may cover every slot there will ever be, so
//! each answer can say that the search gave up.

use super::{
    Slots,
    budget::{Budget, price_of_asking},
};
use crate::schedule::{self, second_before, shift, whole_second};
use jiff::{SignedDuration, Timestamp};
use std::ops::Range;

/// A stretch with no slot is remembered if crossing it cost this much.
const WORTH_REMEMBERING: usize = 2_000;

/// What a search for the first slot came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Found(Timestamp),
    NoSlot,
    /// Every slot up to this time is excluded. There may be later ones.
    GaveUp {
        at: Timestamp,
    },
}

/// What a search from the newest end came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lookback {
    Found(Timestamp),
    NoSlot,
    GaveUp {
        /// The oldest slot that it got back to.
        reached: Option<Timestamp>,
    },
}

/// A number of slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub slots: usize,
    /// Whether counting stopped early.
    pub or_more: bool,
}

impl Count {
    pub fn exactly(slots: usize) -> Self {
        Self {
            slots,
            or_more: false,
        }
    }
}

/// What need not be searched for again.
#[derive(Debug, Default)]
pub struct SlotMemo {
    /// For each schedule, the seconds after which its next slot is the same, and that slot.
    next: Vec<(Range<i64>, Option<Timestamp>)>,
    /// No slot is after the start of one of these and at or before its end.
    empty: Vec<Range<Timestamp>>,
}

impl SlotMemo {
    pub fn forget_empty_stretches(&mut self) {
        self.empty.clear();
    }
}

/// Answers one question about slots, from one share of a budget.
#[derive(Debug)]
pub struct Finder<'a> {
    slots: &'a Slots,
    budget: &'a mut Budget,
    limit: usize,
}

impl<'a> Finder<'a> {
    pub(super) fn new(slots: &'a Slots, budget: &'a mut Budget) -> Self {
        let memo = &mut budget.slots.next;
        memo.resize(slots.schedules.len(), (0..0, None));
        Self {
            slots,
            limit: budget.next_limit(),
            budget,
        }
    }

    /// The first slot in `(after, through]`.
    pub fn first_in(&mut self, after: Timestamp, through: Timestamp) -> Search {
        let through = through.min(self.slots.not_after);
        let mut start = after.max(second_before(self.slots.not_before));
        for stretch in &self.budget.slots.empty {
            if stretch.contains(&start) {
                start = stretch.end;
            }
        }
        let spent_before = self.budget.spent;
        let search = self.walk(start, through);
        if self.budget.spent - spent_before >= WORTH_REMEMBERING {
            let end = match search {
                Search::Found(slot) => second_before(slot),
                Search::NoSlot => through,
                Search::GaveUp { at } => at,
            };
            self.budget.slots.empty.push(after..end);
        }
        search
    }

    fn walk(&mut self, mut searched: Timestamp, through: Timestamp) -> Search {
        while searched < through {
            if self.budget.spent >= self.limit {
                return Search::GaveUp {
                    at: whole_second(searched),
                };
            }
            let slot = match self.next_candidate(searched) {
                Some(slot) if slot <= through => slot,
                _ => break,
            };
            let excluded_through = self.slots.exclusions.excluded_through(
                slot,
                self.slots.schedules(),
                &self.slots.frame,
                self.budget,
            );
            self.budget.spent += self.slots.take_unpaid();
            searched = match excluded_through {
                Some(end) => end,
                // `notBefore` may have a fraction of a second, which puts it just after a slot.
                None if slot < self.slots.not_before => slot,
                None => return Search::Found(slot),
            };
        }
        Search::NoSlot
    }

    /// The first slot of any schedule after `time`, excluded or not.
    fn next_candidate(&mut self, time: Timestamp) -> Option<Timestamp> {
        let second = time.as_second();
        let memo = &mut self.budget.slots.next;
        self.budget.spent += 2 + memo.len() / 4;
        for (schedule, (valid, next)) in self.slots.schedules().zip(memo.iter_mut()) {
            if !valid.contains(&second) {
                *next = schedule.next_after(time, &self.slots.frame);
                *valid = second..next.map_or(i64::MAX, Timestamp::as_second);
                self.budget.spent += price_of_asking(schedule, time, *next);
                self.budget.spent += self.slots.take_unpaid();
            }
        }
        memo.iter().filter_map(|(_, next)| *next).min()
    }

    /// Shows `visit` the first `cap` slots in `(after, through]`.
    pub fn visit(
        &mut self,
        mut after: Timestamp,
        through: Timestamp,
        cap: usize,
        mut visit: impl FnMut(Timestamp),
    ) -> Count {
        let mut slots = 0;
        while slots < cap {
            match self.first_in(after, through) {
                Search::Found(slot) => after = slot,
                Search::NoSlot => return Count::exactly(slots),
                Search::GaveUp { .. } => break,
            }
            visit(after);
            slots += 1;
        }
        Count {
            slots,
            or_more: true,
        }
    }

    /// How many slots lie in `(after, through]`, counting no further than `cap`.
    pub fn count(&mut self, after: Timestamp, through: Timestamp, cap: usize) -> Count {
        if self.slots.period().is_none() {
            return self.visit(after, through, cap, |_| {});
        }
        let slots = self.slots.count(after, through, cap);
        Count {
            slots,
            or_more: slots == cap,
        }
    }

    /// The last slot in `(after, through]`.
    pub fn latest_in(&mut self, after: Timestamp, through: Timestamp) -> Lookback {
        self.oldest_of_newest(after, through, 1)
    }

    /// The oldest of the `kept` newest slots in `(after, through]`.
    pub fn oldest_of_newest(
        &mut self,
        after: Timestamp,
        through: Timestamp,
        kept: usize,
    ) -> Lookback {
        let first = match self.first_in(after, through) {
            Search::Found(slot) => slot,
            Search::NoSlot => return Lookback::NoSlot,
            Search::GaveUp { .. } => return Lookback::GaveUp { reached: None },
        };
        let Some(latest) = self.latest_from(first, through) else {
            return Lookback::GaveUp { reached: None };
        };
        let older = kept.saturating_sub(1);
        match self.slots.period() {
            Some(period) => {
                let span = period.saturating_mul(i32::try_from(older).unwrap_or(i32::MAX));
                Lookback::Found(shift(latest, -span).max(first))
            }
            None => self.count_back(first, latest, older),
        }
    }

    /// The last slot from the slot `first` through `through`, or `None` on giving up.
    fn latest_from(&mut self, first: Timestamp, through: Timestamp) -> Option<Timestamp> {
        let through = through.min(self.slots.not_after);
        let mut empty_after = through;
        let mut gave_up = false;
        let latest = schedule::latest_in(first, through, |time| {
            match self.first_in(time, empty_after) {
                Search::Found(slot) => return Some(slot),
                Search::NoSlot => empty_after = empty_after.min(time),
                Search::GaveUp { .. } => gave_up = true,
            }
            None
        });
        if gave_up {
            return None;
        }
        Some(latest.unwrap_or(first))
    }

    /// The slot that is `older` places before `latest`, or `first` if there are not so many.
    ///
    /// Searches only go forwards, so it lists ever wider windows, each ending where the last began.
    fn count_back(&mut self, first: Timestamp, latest: Timestamp, mut older: usize) -> Lookback {
        let most_listed = 2 * older + 2;
        let mut reached = latest;
        let mut end = second_before(latest);
        let mut width = SignedDuration::from_mins(1);
        let mut growth = 2;
        while older > 0 && reached > first {
            let start = shift(end, -width).max(second_before(first));
            let mut window = Vec::new();
            let count = self.visit(start, end, most_listed, |slot| window.push(slot));
            if count.slots == most_listed {
                // The answer is in this window, so from here on the windows only narrow.
                width = end.duration_since(start) / 2;
                growth = 1;
                continue;
            }
            if count.or_more {
                let reached = Some(reached);
                return Lookback::GaveUp { reached };
            }
            for slot in window.into_iter().rev().take(older) {
                reached = slot;
                older -= 1;
            }
            end = start;
            width = width.saturating_mul(growth);
        }
        Lookback::Found(reached)
    }
}
