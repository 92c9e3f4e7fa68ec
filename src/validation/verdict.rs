//! The faults and warnings found in one object.

use super::{FieldError, Rule};
use crate::text::one_line;
use std::{collections::HashSet, fmt};

/// Faults past this many are not kept, which bounds the memory that one review can take.
const MOST_KEPT: usize = 1000;

/// Advice that does not stop an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Warning {
    /// The field's path, such as `spec.schedule`.
    pub field: String,
    /// The advice, without the field's path.
    pub message: String,
    /// `None` for the warnings of other operators.
    pub(crate) rule: Option<Rule>,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)?;
        match self.rule {
            Some(rule) => write!(f, " [{rule}]"),
            None => Ok(()),
        }
    }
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
        self.add_warning(None, field, message);
    }

    /// Like [`Self::warn`], for a warning that users can silence by the name of its `rule`.
    pub(crate) fn advise(&mut self, rule: Rule, field: impl ToString, message: impl ToString) {
        self.add_warning(Some(rule), field, message);
    }

    /// Admits the object, and warns of what would have refused it.
    pub(crate) fn soften(&mut self) {
        for error in std::mem::take(&mut self.errors) {
            self.advise(error.rule(), &error.field, error.message());
        }
    }

    fn add_warning(&mut self, rule: Option<Rule>, field: impl ToString, message: impl ToString) {
        if self.warnings.len() < MOST_KEPT {
            self.warnings.push(Warning {
                rule,
                // The API server drops a warning that holds a control character.
                field: without_controls(field.to_string()),
                message: without_controls(message.to_string()),
            });
        }
    }

    /// The value of `result`, or `None` after denying its error.
    pub fn accept<T>(&mut self, result: Result<T, FieldError>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.deny(error);
                None
            }
        }
    }

    /// Denies `value` if it is below `least`.
    pub fn at_least(&mut self, field: impl ToString, value: Option<impl Into<i64>>, least: i64) {
        if let Some(value) = value.map(Into::into)
            && value < least
        {
            let detail = format!("must be greater than or equal to {least}");
            self.deny(FieldError::invalid_number(field, value, detail));
        }
    }

    /// Whether the object is admitted.
    pub fn is_allowed(&self) -> bool {
        self.errors.is_empty()
    }

    /// The reasons to refuse the object, in the order in which they were found.
    pub fn errors(&self) -> &[FieldError] {
        &self.errors
    }

    /// The warnings, in the order in which they were found.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn is_silent(&self) -> bool {
        self.errors.is_empty() && self.warnings.is_empty()
    }

    /// Adds the faults and warnings of `other`.
    pub fn extend(&mut self, other: Self) {
        for error in other.errors {
            self.deny(error);
        }
        for warning in other.warnings {
            self.add_warning(warning.rule, warning.field, warning.message);
        }
    }

    /// Drops what was already true of the stored object.
    pub(crate) fn subtract(&mut self, old: &Self) {
        let errors: HashSet<_> = old.errors.iter().collect();
        let warnings: HashSet<_> = old.warnings.iter().collect();
        self.errors.retain(|error| !errors.contains(error));
        self.warnings.retain(|warning| !warnings.contains(warning));
    }
}

fn without_controls(text: String) -> String {
    if text.contains(char::is_control) {
        one_line(&text, usize::MAX)
    } else {
        text
    }
}
