//! Faults in fields, worded as the API server words its own.

use super::Rule;
use crate::text::{quote, shorten};
use std::fmt;

/// The longest explanation taken from the API server.
const DETAIL_LIMIT: usize = 600;

/// One reason to refuse an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FieldError {
    /// The field's path, such as `spec.schedule`.
    pub field: String,
    kind: FaultKind,
    detail: String,
    /// `None` if the field tells.
    rule: Option<Rule>,
    is_for_want: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum FaultKind {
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
    fn new(field: impl ToString, kind: FaultKind, detail: impl ToString) -> Self {
        Self {
            field: field.to_string(),
            kind,
            detail: detail.to_string(),
            rule: None,
            is_for_want: false,
        }
    }

    pub(crate) fn under(self, rule: Rule) -> Self {
        Self {
            rule: Some(rule),
            ..self
        }
    }

    pub(crate) fn rule(&self) -> Rule {
        match self.rule {
            Some(rule) => rule,
            None if self.is_wrong_type() => Rule::WrongType,
            None => Rule::of_fault_in(&self.field),
        }
    }

    /// Marks a fault that lies in what the object lacks, and not in the field that it names.
    pub(crate) fn for_want_of_another(self) -> Self {
        Self {
            is_for_want: true,
            ..self
        }
    }

    /// Whether more fields, as from the base of a patch, could mend it.
    pub(crate) fn is_lack(&self) -> bool {
        self.is_for_want || self.reason() == "FieldValueRequired"
    }

    /// `field` must be given.
    pub fn required(field: impl ToString, detail: impl ToString) -> Self {
        Self::new(field, FaultKind::Required, detail)
    }

    /// `field` may not be set, or changed, like this.
    pub fn forbidden(field: impl ToString, detail: impl ToString) -> Self {
        Self::new(field, FaultKind::Forbidden, detail)
    }

    /// `field` holds text that is not acceptable.
    pub fn invalid(field: impl ToString, value: &str, detail: impl ToString) -> Self {
        Self::new(field, FaultKind::InvalidText(value.to_owned()), detail)
    }

    /// `field` holds a number that is not acceptable.
    pub fn invalid_number(field: impl ToString, value: i64, detail: impl ToString) -> Self {
        Self::new(field, FaultKind::InvalidNumber(value), detail)
    }

    pub(crate) fn wrong_type(field: impl ToString, expected: &str) -> Self {
        Self::new(field, FaultKind::WrongType, shorten(expected, DETAIL_LIMIT))
    }

    pub(crate) fn is_wrong_type(&self) -> bool {
        self.kind == FaultKind::WrongType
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
            FaultKind::Worded(reason.to_owned()),
            shorten(message, DETAIL_LIMIT),
        )
    }

    /// The `reason` of this fault's entry in a Status.
    pub(crate) fn reason(&self) -> &str {
        match &self.kind {
            FaultKind::Required => "FieldValueRequired",
            FaultKind::Forbidden => "FieldValueForbidden",
            FaultKind::WrongType => "FieldValueTypeInvalid",
            FaultKind::Worded(reason) if !reason.is_empty() => reason,
            FaultKind::Worded(_) | FaultKind::InvalidText(_) | FaultKind::InvalidNumber(_) => {
                "FieldValueInvalid"
            }
        }
    }

    /// What is wrong, without the field's path.
    pub fn message(&self) -> String {
        let detail = &self.detail;
        match &self.kind {
            FaultKind::Required => format!("Required value: {detail}"),
            FaultKind::Forbidden => format!("Forbidden: {detail}"),
            FaultKind::InvalidText(value) => format!("Invalid value: {}: {detail}", quote(value)),
            FaultKind::InvalidNumber(value) => format!("Invalid value: {value}: {detail}"),
            FaultKind::WrongType => format!("Invalid value: must be {detail}"),
            FaultKind::Worded(_) => detail.clone(),
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message())
    }
}

impl std::error::Error for FieldError {}
