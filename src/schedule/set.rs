//! Sets of the small numbers that a field selects. Only this file knows that they are bit masks.

/// A set of numbers below 64: the minutes, hours, days, months or weekdays of one field.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ValueSet(u64);

impl ValueSet {
    /// Adds `value`, which the caller has checked against its field's bounds.
    pub fn insert(&mut self, value: u8) {
        self.0 |= 1 << value;
    }

    /// Takes an `i8`, as jiff gives the parts of a time in that type.
    pub fn contains(self, value: i8) -> bool {
        (0..64).contains(&value) && self.0 & (1 << value) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The values, in rising order.
    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..64_u8).filter(move |value| self.contains(value.cast_signed()))
    }

    /// The first value that is not below `value`.
    pub fn first_from(self, value: i8) -> Option<i8> {
        let skipped = u32::try_from(value).unwrap_or(0);
        let rest = self.0.checked_shr(skipped)?;
        if rest == 0 {
            return None;
        }
        i8::try_from(skipped + rest.trailing_zeros()).ok()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it holds two consecutive values.
    pub fn has_neighbours(self) -> bool {
        self.overlaps(Self(self.0 << 1))
    }
}

/// Some of the minutes of one hour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MinuteSet(u64);

impl MinuteSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self((1 << 60) - 1);

    /// The minutes that a minute field selects.
    pub(super) fn of(minutes: ValueSet) -> Self {
        Self(minutes.0)
    }

    /// The minutes that steps of `period` seconds from the civil second `start` can ever land in.
    pub(super) fn reached_by(period: i64, start: i64) -> Self {
        // Within the hour, the steps land on multiples of its greatest common divisor with the period.
        let (mut stride, mut rest) = (3600, period);
        while rest != 0 {
            (stride, rest) = (rest, stride % rest);
        }
        if stride <= 60 {
            return Self::ALL;
        }
        let mut minutes = ValueSet::default();
        for second in (start.rem_euclid(stride)..3600).step_by(stride as usize) {
            minutes.insert((second / 60) as u8);
        }
        Self::of(minutes)
    }

    pub fn contains(self, minute: i8) -> bool {
        ValueSet(self.0).contains(minute)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The first minute in the set that is not before `minute`.
    pub fn first_from(self, minute: i8) -> Option<i8> {
        ValueSet(self.0).first_from(minute)
    }
}

/// Some of the minutes of one day. They are numbered from midnight.
#[derive(Debug, Clone, Copy)]
pub struct DayMinutes([MinuteSet; 24]);

impl DayMinutes {
    pub fn each_hour(minutes: MinuteSet) -> Self {
        Self([minutes; 24])
    }

    pub(super) fn add(&mut self, hours: ValueSet, minutes: MinuteSet) {
        for (hour, set) in (0..).zip(&mut self.0) {
            if hours.contains(hour) {
                *set = set.union(minutes);
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.0 == [MinuteSet::ALL; 24]
    }

    pub fn remove(&mut self, other: &Self) {
        for (set, removed) in self.0.iter_mut().zip(other.0) {
            *set = set.without(removed);
        }
    }

    pub fn contains(&self, minute: i64) -> bool {
        let hour = self.0.get((minute / 60) as usize);
        hour.is_some_and(|set| set.contains((minute % 60) as i8))
    }

    /// The first minute in the set that is not before `minute`.
    pub fn first_from(&self, minute: i64) -> Option<i64> {
        let mut earliest = (minute % 60) as i8;
        for hour in minute / 60..24 {
            if let Some(found) = self.0.get(hour as usize)?.first_from(earliest) {
                return Some(hour * 60 + i64::from(found));
            }
            earliest = 0;
        }
        None
    }
}
