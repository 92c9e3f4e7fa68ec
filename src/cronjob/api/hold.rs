//! A hold, which stops scheduled runs until a time and touches no spec.

use crate::text::quote;
use jiff::Timestamp;

/// The annotation, on a CronJob or on a Namespace, that holds scheduled runs until its time.
pub const HOLD_UNTIL: &str = "batch.tutorial.kubebuilder.io/hold-until";

/// A value of [`HOLD_UNTIL`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hold {
    Until(Timestamp),
    /// It holds nothing, as a hold must have an end. This is the value, quoted.
    Unreadable(Box<str>),
}

impl Hold {
    pub const ADVICE: &str = "must be an RFC 3339 time, such as \"2027-12-25T09:00:00Z\"";

    pub fn end(&self) -> Option<Timestamp> {
        match self {
            Self::Until(time) => Some(*time),
            Self::Unreadable(_) => None,
        }
    }

    /// `None` for an empty value, which is how a template leaves the annotation unset.
    pub fn read(value: &str) -> Option<Self> {
        if value.is_empty() {
            return None;
        }
        Some(match value.parse() {
            Ok(time) => Self::Until(crate::schedule::whole_second(time)),
            Err(_) => Self::Unreadable(quote(value).into()),
        })
    }
}
