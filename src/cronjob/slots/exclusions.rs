//! The slots that a CronJob leaves out, and how far a search may jump to get past them.

use super::{
    budget::{Budget, READ_DAY, READ_ZONE, price_of_a_day, price_of_asking},
    exclusion_list::{ExclusionList, Period},
};
use crate::schedule::{DayMinutes, Frame, MinuteSet, Schedule, second_before, shift};
use jiff::{SignedDuration, Timestamp, civil::Date, tz::Offset};
use std::{ops::Range, sync::Arc};

const MINUTES_IN_A_DAY: i64 = 24 * 60;

/// A CronJob's own exclusions, and those of its calendars.
#[derive(Debug, Clone, Default)]
pub struct Exclusions {
    pub own: ExclusionList,
    pub shared: Vec<Arc<ExclusionList>>,
}

/// What a search has worked out about the time that it has got to.
#[derive(Debug, Default)]
pub struct ExclusionMemo {
    stretch: Option<Stretch>,
    day: Option<Box<Day>>,
}

/// A time in which the zone's clocks do not change.
#[derive(Debug, Clone)]
struct Stretch {
    span: Range<Timestamp>,
    offset: Offset,
    /// The minutes of each hour in which some `@every` can fall.
    interval_minutes: MinuteSet,
}

/// A civil day, or as much of it as lies in one stretch.
#[derive(Debug)]
struct Day {
    span: Range<Timestamp>,
    midnight: Timestamp,
    excluded: DayMinutes,
    /// The minutes that may have a slot and are not excluded.
    open: DayMinutes,
}

impl Stretch {
    fn starting_at<'a>(
        start: Timestamp,
        sources: impl Iterator<Item = &'a Schedule>,
        frame: &Frame,
    ) -> Self {
        let offset = frame.zone.to_offset(start);
        let change = frame.zone.following(start).next();
        Self {
            span: start..change.map_or(Timestamp::MAX, |change| change.timestamp()),
            offset,
            interval_minutes: sources
                .map(|source| source.interval_minutes(frame, offset))
                .fold(MinuteSet::EMPTY, MinuteSet::union),
        }
    }
}

impl Exclusions {
    fn lists(&self) -> impl Iterator<Item = &ExclusionList> {
        std::iter::once(&self.own).chain(self.shared.iter().map(Arc::as_ref))
    }

    pub fn schedules(&self) -> impl Iterator<Item = &Schedule> {
        self.lists().flat_map(|list| &list.schedules)
    }

    pub fn is_empty(&self) -> bool {
        self.lists().all(ExclusionList::is_empty)
    }

    pub fn period_around(&self, time: Timestamp) -> Option<&Period> {
        self.lists().find_map(|list| list.period_around(time))
    }

    /// The minutes of `date` that its schedules exclude.
    pub fn minutes_of(&self, date: Date) -> DayMinutes {
        let mut excluded = DayMinutes::each_hour(MinuteSet::EMPTY);
        for schedule in self.schedules() {
            schedule.add_calendar_minutes(date, &mut excluded);
        }
        excluded
    }

    /// If `slot` is excluded, a time through which every slot of `sources` is.
    ///
    /// An exclusion may cover millions of slots, so a search jumps there and does not try each.
    pub fn excluded_through<'a>(
        &self,
        slot: Timestamp,
        sources: impl Iterator<Item = &'a Schedule> + Clone,
        frame: &Frame,
        budget: &mut Budget,
    ) -> Option<Timestamp> {
        budget.spent += self.shared.len();
        if let Some(period) = self.period_around(slot) {
            return Some(*period.end());
        }
        self.schedules().next()?;
        let memo = &mut budget.exclusions;
        let stretch = match &mut memo.stretch {
            Some(stretch) if stretch.span.contains(&slot) => stretch,
            stale => {
                budget.spent += READ_ZONE + 2 * sources.clone().count();
                stale.insert(Stretch::starting_at(slot, sources.clone(), frame))
            }
        };
        let day = match &mut memo.day {
            Some(day) if day.span.contains(&slot) => day,
            stale => {
                budget.spent +=
                    READ_DAY + price_of_a_day(sources.clone()) + price_of_a_day(self.schedules());
                stale.insert(Box::new(self.day_around(slot, stretch, sources)))
            }
        };
        budget.spent += 1;

        let minute = (slot.as_second() - day.midnight.as_second()) / 60;
        if day.excluded.contains(minute) {
            let open = day.open.first_from(minute).unwrap_or(MINUTES_IN_A_DAY);
            // That sum holds only while the offset does, so the jump stops at a clock change.
            let resume = shift(day.midnight, SignedDuration::from_mins(open)).min(day.span.end);
            return Some(second_before(resume).max(slot));
        }
        let may_be_a_change = slot == stretch.span.start || slot == day.span.start;
        if may_be_a_change && self.excludes_moved_slot(slot, frame, budget) {
            return Some(slot);
        }
        None
    }

    fn day_around<'a>(
        &self,
        time: Timestamp,
        stretch: &Stretch,
        sources: impl Iterator<Item = &'a Schedule>,
    ) -> Day {
        let date = stretch.offset.to_datetime(time).date();
        let midnight = stretch.offset.to_timestamp(date.into()).unwrap_or(time);
        let next_midnight = shift(midnight, SignedDuration::from_mins(MINUTES_IN_A_DAY));
        let excluded = self.minutes_of(date);
        let mut open = DayMinutes::each_hour(stretch.interval_minutes);
        for source in sources {
            source.add_calendar_minutes(date, &mut open);
        }
        open.remove(&excluded);
        Day {
            span: midnight.max(stretch.span.start)..next_midnight.min(stretch.span.end),
            midnight,
            excluded,
            open,
        }
    }

    /// A clock change moves a skipped 02:30 to 03:00, out of the minute that an exclusion names.
    /// It moves the exclusion's own 02:30 to the same instant, which is how the two are matched.
    fn excludes_moved_slot(&self, slot: Timestamp, frame: &Frame, budget: &mut Budget) -> bool {
        let before = second_before(slot);
        if frame.zone.to_offset(before) == frame.zone.to_offset(slot) {
            return false;
        }
        for schedule in self.schedules() {
            let next = schedule.next_after(before, frame);
            budget.spent += price_of_asking(schedule, before, next);
            if next == Some(slot) {
                return true;
            }
        }
        false
    }
}
