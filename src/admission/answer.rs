//! Writes the AdmissionReview that answers a request.

use super::{
    Patch,
    review::{ReviewVersion, Subject},
};
use crate::{
    text::{quote, shorten},
    validation::Verdict,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use kube::core::response::{Status, StatusCause, StatusDetails};
use serde::Serialize;

/// The most faults, and the most warnings, that one answer lists.
const MOST_LISTED: usize = 20;

/// A decision, ready to be written.
#[derive(Debug)]
pub struct Answer {
    pub subject: Subject,
    pub patch: Patch,
    pub verdict: Verdict,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: ReviewVersion,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Answer {
    /// The answer as JSON. `kind` and `group` name the object in a denial.
    pub fn to_json(&self, kind: &str, group: &str) -> serde_json::Result<Vec<u8>> {
        let patch = match self.patch.0.as_slice() {
            [] => None,
            operations => Some(BASE64_STANDARD.encode(serde_json::to_vec(operations)?)),
        };
        let warnings = self.verdict.warnings.iter().take(MOST_LISTED);
        let response = Response {
            uid: &self.subject.uid,
            allowed: self.verdict.is_allowed(),
            patch_type: patch.as_ref().map(|_| "JSONPatch"),
            patch,
            status: (!self.verdict.is_allowed()).then(|| self.denial(kind, group)),
            warnings: warnings
                .map(|w| format!("{}: {}", w.field, w.message))
                .collect(),
        };
        let mut json = Vec::with_capacity(512);
        let review = Review {
            api_version: self.subject.version,
            kind: "AdmissionReview",
            response,
        };
        serde_json::to_writer(&mut json, &review)?;
        Ok(json)
    }

    fn denial(&self, kind: &str, group: &str) -> Status {
        let errors = &self.verdict.errors;
        let causes = errors.iter().take(MOST_LISTED).map(|error| StatusCause {
            reason: error.reason().to_owned(),
            message: error.message(),
            field: error.field.clone(),
        });
        let mut causes: Vec<StatusCause> = causes.collect();
        // kubectl prints the causes and not the message, so the last cause says there are more.
        if let Some(last) = causes.last_mut().filter(|_| errors.len() > MOST_LISTED) {
            last.message += &format!(" (and {} more faults)", errors.len() - MOST_LISTED);
        }
        let listed: Vec<_> = causes
            .iter()
            .map(|c| format!("{}: {}", c.field, c.message))
            .collect();
        let faults = match listed.as_slice() {
            [only] => only.clone(),
            several => format!("[{}]", several.join(", ")),
        };
        let name = &self.subject.name;
        let message = format!("{kind}.{group} {} is invalid: {faults}", quote(name));
        Status::failure(&message, "Invalid")
            .with_code(422)
            .with_details(StatusDetails {
                name: shorten(name, 253).into_owned(),
                group: group.to_owned(),
                kind: kind.to_owned(),
                uid: String::new(),
                causes,
                retry_after_seconds: 0,
            })
    }
}
