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
struct AnsweredReview<'a> {
    api_version: ReviewVersion,
    kind: &'static str,
    response: AdmissionResponse<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionResponse<'a> {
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
        let warnings = self.verdict.warnings.iter().take(MOST_LISTED);
        let mut response = AdmissionResponse {
            uid: &self.subject.uid,
            allowed: self.verdict.is_allowed(),
            patch_type: None,
            patch: None,
            status: None,
            warnings: warnings.map(ToString::to_string).collect(),
        };
        if !self.patch.is_empty() {
            response.patch_type = Some("JSONPatch");
            response.patch = Some(BASE64_STANDARD.encode(serde_json::to_vec(&self.patch.0)?));
        }
        if !response.allowed {
            response.status = Some(self.denial(kind, group));
        }
        let mut json = Vec::with_capacity(512);
        let review = AnsweredReview {
            api_version: self.subject.version,
            kind: "AdmissionReview",
            response,
        };
        serde_json::to_writer(&mut json, &review)?;
        Ok(json)
    }

    /// The refusal, in the form that the API server gives to an invalid object of its own.
    fn denial(&self, kind: &str, group: &str) -> Status {
        let errors = &self.verdict.errors;
        let causes = errors.iter().take(MOST_LISTED).map(|error| StatusCause {
            reason: error.reason().to_owned(),
            message: error.message(),
            field: error.field.clone(),
        });
        let mut causes: Vec<StatusCause> = causes.collect();
        // kubectl prints the causes and not the message, so the last cause says there are more.
        if errors.len() > MOST_LISTED
            && let Some(last) = causes.last_mut()
        {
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
