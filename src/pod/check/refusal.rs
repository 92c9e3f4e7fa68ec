//! What the API server's answer to a dry run means. Pure.
//!
//! Its codes say little: a policy may refuse with any, and a broken policy answers as an invalid
//! object does. So the words that the API server puts around each refusal have to decide.

use super::{Finding, FindingKind, Omission};
use crate::{client::ApiError, pod::quota::excesses, text::shorten};
use kube::core::Status;

/// The API server's words for a policy that it could not evaluate.
const BROKEN_POLICY: [&str; 5] = [
    "resulted in error",
    "compilation error",
    "compilation failed",
    "failed to configure",
    "running out of cost budget",
];
const LIMIT_RANGE: [&str; 2] = [" usage per ", " limit to request ratio per "];

/// What was created in the dry run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The Job or the Deployment, which we ourselves would create.
    Parent,
    /// Its pod, which a controller of Kubernetes would create.
    Pod,
}

/// An object that must exist for a pod that names it to be admitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Prerequisite {
    ServiceAccount,
    PriorityClass,
    RuntimeClass,
}

impl Prerequisite {
    pub fn field(self) -> &'static str {
        match self {
            Self::ServiceAccount => "serviceAccountName",
            Self::PriorityClass => "priorityClassName",
            Self::RuntimeClass => "runtimeClassName",
        }
    }

    /// The one that `error` says is missing.
    pub fn missing_in(error: &ApiError) -> Option<Self> {
        let ApiError::Refused(status) = error else {
            return None;
        };
        let cause = cause_of(&status.message);
        if cause.starts_with("error looking up service account") && cause.ends_with("not found") {
            Some(Self::ServiceAccount)
        } else if cause.starts_with("no PriorityClass with name") {
            Some(Self::PriorityClass)
        } else if cause.starts_with("pod rejected: RuntimeClass") && cause.ends_with("not found") {
            Some(Self::RuntimeClass)
        } else {
            None
        }
    }
}

/// Whether a quota refused the pod for something that it does not specify.
pub fn is_of_a_quota(error: &ApiError) -> bool {
    match error {
        ApiError::Refused(status) => cause_of(&status.message).starts_with("failed quota: "),
        _ => false,
    }
}

/// `field` is where the template of the `subject` is, in the object that is being checked.
pub fn read(error: &ApiError, subject: Subject, field: &str) -> Vec<Finding> {
    let ApiError::Refused(status) = error else {
        return vec![failed(field, &error.to_string())];
    };
    let cause = cause_of(&status.message);
    let whose = match subject {
        Subject::Parent => "it",
        Subject::Pod => "its pod",
    };
    let refusal = |kind| Finding::new(kind, field, &format!("{whose} would be refused: {cause}"));
    let by_policy = match subject {
        Subject::Parent => FindingKind::Refused,
        Subject::Pod => FindingKind::Doubtful,
    };

    let finding = if cause.starts_with("admission webhook ")
        && cause.contains(" denied the request")
    {
        refusal(by_policy)
    } else if cause.contains("olicy '") && cause.contains(" denied request: ") {
        if BROKEN_POLICY.iter().any(|words| cause.contains(words)) {
            Finding::new(
                FindingKind::Failed,
                field,
                &format!("a policy is broken: {cause}"),
            )
        } else {
            refusal(by_policy)
        }
    } else if status.code == 422 || cause.contains("cannot be handled as") {
        return invalid_fields(status, subject, field);
    } else if status.code == 409 {
        // Names and the counting of quotas come last, so the content has passed.
        return Vec::new();
    } else if status.code != 403 {
        failed(field, cause)
    } else if cause.starts_with("exceeded quota: ") {
        // A quota that is only full for now will have room again.
        if excesses(cause).iter().all(|it| it.requested <= it.limit) {
            return Vec::new();
        }
        // What is in use keeps changing, and has no bearing on this.
        let (before, rest) = cause.split_once(", used: ").unwrap_or((cause, ""));
        let (_, limits) = rest.split_once(", limited: ").unwrap_or_default();
        let message =
            format!("{whose} is larger than the whole quota: {before}, limited: {limits}");
        Finding::new(FindingKind::Missing, field, &message)
    } else if cause.starts_with("violates PodSecurity")
        || (cause.starts_with("failed quota: ") && cause.contains("must specify"))
        || LIMIT_RANGE.iter().any(|words| cause.contains(words))
    {
        refusal(FindingKind::Refused)
    } else if cause.contains(" cannot create resource ") || cause.contains("blockOwnerDeletion") {
        let omission = match subject {
            Subject::Parent => Omission::ParentTrial,
            Subject::Pod => Omission::PodTrial,
        };
        let message = format!("its dry run failed: {cause}");
        Finding::new(FindingKind::NotAllowed, field, &message).omitting(omission)
    } else if subject == Subject::Pod && !is_passing(cause) {
        // A distribution may have admission plugins of its own, such as OpenShift's.
        refusal(FindingKind::Doubtful)
    } else {
        failed(field, cause)
    };
    vec![finding]
}

/// The field of a container that would mend a refusal of the pod as a whole.
pub fn container_field_in(message: &str) -> Option<&'static str> {
    let is_about_size = message.contains("failed quota: ")
        || message.contains("its pod is larger than")
        || LIMIT_RANGE.iter().any(|words| message.contains(words));
    if message.contains(" PodSecurity ") {
        Some("securityContext")
    } else if is_about_size {
        Some("resources")
    } else {
        None
    }
}

/// Whether the refusal is about the moment, and not about the object.
fn is_passing(cause: &str) -> bool {
    let passing = [
        "status unknown for quota",
        "not yet ready to handle",
        "being terminated",
    ];
    passing.iter().any(|words| cause.contains(words))
}

fn failed(field: &str, cause: &str) -> Finding {
    let message = format!("its dry run failed: {}", shorten(cause, 300));
    Finding::new(FindingKind::Failed, field, &message)
}

/// Drops the name of the object, which is ours and means nothing to users.
fn cause_of(message: &str) -> &str {
    match message.split_once(" is forbidden: ") {
        Some((object, cause)) if !object.contains(':') => cause,
        _ => message,
    }
}

fn invalid_fields(status: &Status, subject: Subject, field: &str) -> Vec<Finding> {
    let causes = status.details.iter().flat_map(|details| &details.causes);
    let mut findings = Vec::new();
    for cause in causes {
        // A LimitRange fills in resources before the pod is validated, and may be what is at fault.
        let kind = if subject == Subject::Pod && cause.field.contains(".resources") {
            FindingKind::Refused
        } else {
            FindingKind::Invalid
        };
        let finding = Finding::new(kind, &nest(field, &cause.field), &cause.message);
        findings.push(finding.with_reason(&cause.reason));
    }
    if findings.is_empty() {
        findings.push(Finding::new(FindingKind::Invalid, field, &status.message));
    }
    findings
}

/// Moves a path of the child under the field that holds its template. Its name is the parent's.
fn nest(field: &str, path: &str) -> String {
    match path {
        "" | "<nil>" => field.to_owned(),
        "metadata.name" | "metadata.generateName" => "metadata.name".to_owned(),
        _ => format!("{field}.{}", shorten(path, 300)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use FindingKind::*;

    #[test]
    fn a_refusal_is_read_by_its_words_whatever_its_code() {
        let policy = "ValidatingAdmissionPolicy 'p' with binding 'b' denied request:";
        let webhook = r#"admission webhook "w" denied the request: x is forbidden: no"#;
        let quota = |requested| {
            format!(
                "exceeded quota: q, requested: cpu={requested},pods=1, used: cpu=1,pods=3, limited: cpu=1500m,pods=3"
            )
        };
        for (code, cause, of_parent, of_pod) in [
            (400, webhook.to_owned(), Some(Refused), Some(Doubtful)),
            (409, webhook.to_owned(), Some(Refused), Some(Doubtful)),
            (
                422,
                format!("{policy} failed expression: false"),
                Some(Refused),
                Some(Doubtful),
            ),
            (
                422,
                format!("{policy} expression 'a' resulted in error: no such key"),
                Some(Failed),
                Some(Failed),
            ),
            (
                500,
                r#"Internal error occurred: failed calling webhook "w""#.into(),
                Some(Failed),
                Some(Failed),
            ),
            (
                400,
                r#"admission webhook "w" does not support dry run"#.into(),
                Some(Failed),
                Some(Failed),
            ),
            (409, "already exists".into(), None, None),
            (403, quota("1500m"), None, None),
            (403, quota("1501m"), Some(Missing), Some(Missing)),
            (
                403,
                "failed quota: q: must specify limits.cpu for: main".into(),
                Some(Refused),
                Some(Refused),
            ),
            (
                403,
                "[maximum cpu usage per Container is 1, but limit is 2]".into(),
                Some(Refused),
                Some(Refused),
            ),
            (
                403,
                r#"User "u" cannot create resource "pods""#.into(),
                Some(NotAllowed),
                Some(NotAllowed),
            ),
            (
                403,
                "status unknown for quota: q".into(),
                Some(Failed),
                Some(Failed),
            ),
            (
                403,
                "unable to validate against any security context constraint".into(),
                Some(Failed),
                Some(Doubtful),
            ),
        ] {
            let message = match code {
                403 | 422 => format!(r#"pods "a-x" is forbidden: {cause}"#),
                _ => cause.clone(),
            };
            let error = ApiError::Refused(Status::failure(&message, "").with_code(code).boxed());
            let kinds = [Subject::Parent, Subject::Pod].map(|subject| {
                let findings = read(&error, subject, "spec");
                assert!(findings.iter().all(|it| {
                    it.message.ends_with(cause.rsplit(", ").next().unwrap())
                        && !it.message.contains(", used: ")
                        && !it.message.contains("a-x")
                }));
                findings.first().map(|finding| finding.kind)
            });
            assert_eq!(kinds, [of_parent, of_pod], "{message}");
        }
    }
}
