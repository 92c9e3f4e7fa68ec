//! What a validating webhook is asked, and how its rules judge that.

use super::Validate;
use crate::validation::Verdict;
use jiff::Timestamp;
use k8s_openapi::api::authentication::v1::UserInfo;
use serde_json::value::RawValue;

/// A create or update, as a validating webhook sees it.
#[derive(Debug)]
pub struct Request<'a, T> {
    /// The object as it would be stored.
    pub object: &'a T,
    /// The stored object, on an update.
    pub old: Option<&'a T>,
    /// The object's namespace.
    pub namespace: &'a str,
    /// The time of the request.
    pub now: Timestamp,
    pub(crate) user_info: Option<&'a RawValue>,
}

impl<'a, T> Request<'a, T> {
    /// A request to create `object`, made by no one in particular.
    pub fn create(object: &'a T, namespace: &'a str, now: Timestamp) -> Self {
        Self {
            object,
            old: None,
            namespace,
            now,
            user_info: None,
        }
    }

    /// A request to replace `old` with `object`, made by no one in particular.
    pub fn update(object: &'a T, old: &'a T, namespace: &'a str, now: Timestamp) -> Self {
        Self {
            old: Some(old),
            ..Self::create(object, namespace, now)
        }
    }

    /// What `webhook` says to this request, short of [`Validate::verify`].
    pub fn judge<'o, W: Validate<Object<'o> = T>>(&self, webhook: &W) -> Verdict {
        let mut verdict = Verdict::default();
        webhook.validate(self, &mut verdict);
        // An object may have been stored before a rule existed, and must still be editable. So
        // whatever the rules also say of the stored object is forgiven.
        if !verdict.is_silent()
            && let Some(old) = self.old
        {
            let unchanged = Request {
                object: old,
                ..*self
            };
            let mut inherited = Verdict::default();
            webhook.validate(&unchanged, &mut inherited);
            verdict.subtract(&inherited);
        }
        verdict
    }

    /// Who made the request, if the review says.
    pub fn requester(&self) -> Option<UserInfo> {
        serde_json::from_str(self.user_info?.get()).ok()
    }
}
