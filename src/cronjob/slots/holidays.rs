//! The days that a CronJob's exclusions cover as a whole, which `W` and `LW` move away from.

use super::{budget::price_of_a_day, exclusion_list::span_of, exclusions::Exclusions};
use crate::schedule::{DaysOff, second_after, second_before, shift};
use jiff::{SignedDuration, civil::Date, tz::TimeZone};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The price of placing a day on the time line, and of each look at a time in it.
const PLACE_DAY: usize = 24;
const LOOK: usize = 6;

#[derive(Debug)]
pub struct Holidays {
    exclusions: Exclusions,
    zone: TimeZone,
    /// Every schedule with `W` asks about the same days.
    known: Mutex<HashMap<Date, bool>>,
    /// The work that schedules have had us do, and that no budget has been charged for yet.
    unpaid: AtomicUsize,
}

impl Holidays {
    pub fn new(exclusions: Exclusions, zone: TimeZone) -> Self {
        Self {
            exclusions,
            zone,
            known: Mutex::default(),
            unpaid: AtomicUsize::new(0),
        }
    }

    pub fn take_unpaid(&self) -> usize {
        self.unpaid.swap(0, Relaxed)
    }
}

impl DaysOff for Holidays {
    fn contains(&self, date: Date) -> bool {
        *self
            .known
            .lock()
            .entry(date)
            .or_insert_with(|| self.is_covered(date))
    }
}

impl Holidays {
    /// Several exclusions may each cover a part of the day.
    fn is_covered(&self, date: Date) -> bool {
        let price = PLACE_DAY + price_of_a_day(self.exclusions.schedules());
        self.unpaid.fetch_add(price, Relaxed);
        let minutes = self.exclusions.minutes_of(date);
        if minutes.is_full() {
            return true;
        }
        let Some(day) = span_of(date, &self.zone) else {
            return false;
        };
        let mut time = *day.start();
        while time <= *day.end() {
            self.unpaid
                .fetch_add(LOOK + self.exclusions.shared.len(), Relaxed);
            let covered_through = match self.exclusions.period_around(time) {
                Some(period) => *period.end(),
                None => {
                    let civil = self.zone.to_datetime(time);
                    // Clocks change on the hour, so we never look past its end.
                    let hour = i64::from(civil.hour()) * 60;
                    let rest_of_hour = i64::from(civil.minute())..60;
                    let covered = rest_of_hour
                        .take_while(|it| minutes.contains(hour + it))
                        .count();
                    if covered == 0 {
                        return false;
                    }
                    let rest =
                        SignedDuration::from_secs(60 * covered as i64 - i64::from(civil.second()));
                    second_before(shift(time, rest))
                }
            };
            if covered_through >= *day.end() {
                break;
            }
            time = second_after(covered_through);
        }
        true
    }
}
