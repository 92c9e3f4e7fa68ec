//! What a check finds, and what that means at apply time.

use super::spec::ReferentKind;
use crate::{
    text::one_line,
    validation::{FieldError, Rule, Verdict},
};
use std::fmt;

const LONGEST_MESSAGE: usize = 600;

/// What kind of thing was found, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    /// The object could start in no cluster.
    Invalid,
    /// The rules of this namespace refuse it.
    Refused,
    /// It needs something that is not there, but may be applied next.
    Missing,
    /// It will probably fail. A policy that refuses the pod from us, say, may take it from the
    /// controller that will really create it.
    Doubtful,
    /// Part of the check failed, or a policy itself is broken.
    Failed,
    /// Our rights do not allow part of the check.
    NotAllowed,
    /// A Secret was not looked up, for want of the right. That is the default for the manager.
    SecretUnseen,
    /// The pod could not be tried, as in a namespace that has no `default` ServiceAccount yet.
    Untried,
    /// The API server's own warning.
    Advice,
}

/// A part of the check that our rights did not allow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    ParentTrial,
    PodTrial,
    LookUp(ReferentKind),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The field of the checked object, such as `spec.jobTemplate.spec.template.spec`.
    pub field: String,
    pub message: String,
    /// What was left out, if that is all that this finding says.
    pub omission: Option<Omission>,
    /// The API server's own word for an invalid field, if it gave one.
    reason: String,
}

impl Finding {
    pub fn new(kind: FindingKind, field: &str, message: &str) -> Self {
        Self {
            kind,
            field: one_line(field, LONGEST_MESSAGE),
            message: one_line(message, LONGEST_MESSAGE),
            omission: None,
            reason: String::new(),
        }
    }

    pub(super) fn with_reason(self, reason: &str) -> Self {
        Self {
            reason: reason.to_owned(),
            ..self
        }
    }

    pub(super) fn omitting(self, omission: Omission) -> Self {
        Self {
            omission: Some(omission),
            ..self
        }
    }

    /// The message, with no more of the field than it needs to be understood.
    pub fn in_brief(&self) -> String {
        match self.kind {
            FindingKind::Invalid => self.to_string(),
            _ => self.message.clone(),
        }
    }

    /// Whether a run would fail for it, if it came now.
    pub fn stops_a_start(&self) -> bool {
        self.kind <= FindingKind::Doubtful
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

/// Pod Security warns of a parent in the very words in which it refuses the pod. Once is enough.
pub(super) fn drop_echoes(findings: &mut Vec<Finding>) {
    let mut echoes = Vec::new();
    for finding in findings.iter() {
        if let Some((_, violation)) = finding.message.split_once("violates PodSecurity") {
            echoes.push(format!("would violate PodSecurity{violation}"));
        }
    }
    findings.retain(|it| it.kind != FindingKind::Advice || !echoes.contains(&it.message));
}

/// Whether an object is meant to start pods as things stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Active,
    /// It may be put in place ahead of the namespace that it needs.
    Suspended,
}

/// What admission answers to `findings`.
pub fn verdict(findings: &[Finding], intent: Intent) -> Verdict {
    let mut verdict = Verdict::default();
    let mut is_told_unchecked = false;
    for finding in findings {
        let Finding { field, message, .. } = finding;
        match finding.kind {
            FindingKind::Refused if intent == Intent::Suspended => {
                verdict.advise(Rule::PodStart, field, message);
            }
            FindingKind::Invalid => {
                verdict.deny(FieldError::worded(field, &finding.reason, message));
            }
            FindingKind::Refused => {
                verdict.deny(
                    FieldError::worded(field, &finding.reason, message).under(Rule::PodStart),
                );
            }
            FindingKind::Missing | FindingKind::Doubtful => {
                verdict.advise(Rule::PodStart, field, message);
            }
            FindingKind::Advice => verdict.advise(Rule::ServerWarning, field, message),
            // An outage fails every part alike, and saying so once is enough.
            FindingKind::Failed | FindingKind::NotAllowed if is_told_unchecked => {}
            FindingKind::Failed | FindingKind::NotAllowed => {
                verdict.advise(
                    Rule::Unchecked,
                    field,
                    format!("admitted unchecked, as {message}"),
                );
                is_told_unchecked = true;
            }
            FindingKind::SecretUnseen | FindingKind::Untried => {}
        }
    }
    verdict
}
