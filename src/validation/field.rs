//! Faults and warnings about fields, worded as the API server words its own.

use crate::text::{quote, shorten};
use std::{collections::HashSet, fmt};

/// Faults past this many are not kept, which bounds the memory that one review can take.
const MOST_KEPT: usize = 1000;
/// The longest explanation taken from the API server.
const DETAIL_LIMIT: usize = 600;

/// One reason to refuse an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FieldError {
    /// The field's path, such as `spec.schedule`.
    pub field: String,
    problem: Problem,
    detail: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Problem {
    Required,
    Forbidden,
    /// The value is kept whole, so that an update can tell whether it changed.
    InvalidText(String),
    InvalidNumber(i64),
    /// The value is left out, as it may be a secret. The detail is what it must be.
    WrongType,
    /// The detail is the whole message; this is its `reason`.
    Worded(String),
}

impl FieldError {
    fn new(field: impl ToString, problem: Problem, detail: impl ToString) -> Self {
        Self {
            field: field.to_string(),
            problem,
            detail: detail.to_string(),
        }
    }

    /// `field` must be given.
    pub fn required(field: impl ToString, detail: impl ToString) -> Self {
        Self::new(field, Problem::Required, detail)
    }

    /// `field` may not be set, or changed, like this.
    pub fn forbidden(field: impl ToString, detail: impl ToString) -> Self {
        Self::new(field, Problem::Forbidden, detail)
    }

    /// `field` holds text that is not acceptable.
    pub fn invalid(field: impl ToString, value: &str, detail: impl ToString) -> Self {
        Self::new(field, Problem::InvalidText(value.to_owned()), detail)
    }

    /// `field` holds a number that is not acceptable.
    pub fn invalid_number(field: impl ToString, value: i64, detail: impl ToString) -> Self {
        Self::new(field, Problem::InvalidNumber(value), detail)
    }

    pub(crate) fn wrong_type(field: impl ToString, expected: &str) -> Self {
        Self::new(field, Problem::WrongType, shorten(expected, DETAIL_LIMIT))
    }

    pub(crate) fn is_wrong_type(&self) -> bool {
        self.problem == Problem::WrongType
    }

    /// The list `field` is longer than `limit`.
    pub fn too_many(field: impl ToString, limit: usize) -> Self {
        Self::worded(
            field,
            "FieldValueTooMany",
            &format!("Too many: must have at most {limit} items"),
        )
    }

    /// A fault whose message is already written.
    pub(crate) fn worded(field: impl ToString, reason: &str, message: &str) -> Self {
        Self::new(
            field,
            Problem::Worded(reason.to_owned()),
            shorten(message, DETAIL_LIMIT),
        )
    }

    /// The `reason` of this fault's entry in a Status.
    pub(crate) fn reason(&self) -> &str {
        match &self.problem {
            Problem::Required => "FieldValueRequired",
            Problem::Forbidden => "FieldValueForbidden",
            Problem::WrongType => "FieldValueTypeInvalid",
            Problem::Worded(reason) if !reason.is_empty() => reason,
            _ => "FieldValueInvalid",
        }
    }

    /// What is wrong, without the field's path.
    pub fn message(&self) -> String {
        let detail = &self.detail;
        match &self.problem {
            Problem::Required => format!("Required value: {detail}"),
            Problem::Forbidden => format!("Forbidden: {detail}"),
            Problem::InvalidText(value) => format!("Invalid value: {}: {detail}", quote(value)),
            Problem::InvalidNumber(value) => format!("Invalid value: {value}: {detail}"),
            Problem::WrongType => format!("Invalid value: must be {detail}"),
            Problem::Worded(_) => detail.clone(),
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message())
    }
}

/// Advice that does not stop an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Warning {
    pub field: String,
    pub message: String,
}

/// Everything found wrong with an object. With no faults, it is admitted.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub(crate) errors: Vec<FieldError>,
    pub(crate) warnings: Vec<Warning>,
}

impl Verdict {
    /// Refuses the object.
    pub fn deny(&mut self, error: FieldError) {
        if self.errors.len() < MOST_KEPT {
            self.errors.push(error);
        }
    }

    /// Shows a warning to whoever applied the object.
    pub fn warn(&mut self, field: impl ToString, message: impl ToString) {
        if self.warnings.len() < MOST_KEPT {
            self.warnings.push(Warning {
                field: field.to_string(),
                message: message.to_string(),
            });
        }
    }

    /// The value of `result`, or `None` after denying its error.
    pub fn accept<T>(&mut self, result: Result<T, FieldError>) -> Option<T> {
        result.map_err(|error| self.deny(error)).ok()
    }

    /// Denies `value` if it is below `least`.
    pub fn at_least(&mut self, field: impl ToString, value: Option<impl Into<i64>>, least: i64) {
        if let Some(value) = value.map(Into::into).filter(|value| *value < least) {
            let detail = format!("must be greater than or equal to {least}");
            self.deny(FieldError::invalid_number(field, value, detail));
        }
    }

    /// Whether the object is admitted.
    pub fn is_allowed(&self) -> bool {
        self.errors.is_empty()
    }

    pub(crate) fn is_silent(&self) -> bool {
        self.errors.is_empty() && self.warnings.is_empty()
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
    }

    /// Drops what was already true of the stored object.
    pub(crate) fn subtract(&mut self, old: &Self) {
        let errors: HashSet<_> = old.errors.iter().collect();
        let warnings: HashSet<_> = old.warnings.iter().collect();
        self.errors.retain(|error| !errors.contains(error));
        self.warnings.retain(|warning| !warnings.contains(warning));
    }
}
