//! Mistakes in a template that admission leaves to the dry run, for files, which get none.
//!
//! A rule here must never refuse what the API server takes.

use crate::{
    manifest::unsupported,
    validation::{FieldError, Verdict},
};
use serde_json::Value;
use std::fmt::Display;

const JOB: &str = "spec.jobTemplate.spec";
const POD: &str = "spec.jobTemplate.spec.template.spec";

pub fn check(template: &Value, verdict: &mut Verdict) {
    let job = &template["spec"];
    let pod = &job["template"]["spec"];
    check_choice(
        &JOB,
        job,
        "completionMode",
        &["NonIndexed", "Indexed"],
        verdict,
    );
    let dns_policies = ["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"];
    check_choice(&POD, pod, "dnsPolicy", &dns_policies, verdict);
    for list in ["containers", "initContainers"] {
        for (index, container) in items(&pod[list]) {
            check_container(&format_args!("{POD}.{list}[{index}]"), container, verdict);
        }
    }
    for (index, toleration) in items(&pod["tolerations"]) {
        let path = format_args!("{POD}.tolerations[{index}]");
        check_choice(
            &path,
            toleration,
            "effect",
            &["NoSchedule", "PreferNoSchedule", "NoExecute"],
            verdict,
        );
    }
}

fn check_container(path: &dyn Display, container: &Value, verdict: &mut Verdict) {
    check_choice(
        path,
        container,
        "imagePullPolicy",
        &["Always", "IfNotPresent", "Never"],
        verdict,
    );
    check_choice(
        path,
        container,
        "terminationMessagePolicy",
        &["File", "FallbackToLogsOnError"],
        verdict,
    );
    for (index, variable) in items(&container["env"]) {
        let path = format_args!("{path}.env[{index}]");
        if text(&variable["name"]).is_empty() {
            verdict.deny(FieldError::required(
                format_args!("{path}.name"),
                "name the variable",
            ));
        }
        if !text(&variable["value"]).is_empty() && variable["valueFrom"].is_object() {
            let detail = "a variable takes value or valueFrom, and not both";
            verdict.deny(FieldError::forbidden(
                format_args!("{path}.valueFrom"),
                detail,
            ));
        }
    }
    for (index, port) in items(&container["ports"]) {
        let path = format_args!("{path}.ports[{index}]");
        check_choice(&path, port, "protocol", &["TCP", "UDP", "SCTP"], verdict);
        for (field, least) in [("containerPort", 1), ("hostPort", 0)] {
            if let Some(number) = port[field].as_i64()
                && !(least..=65535).contains(&number)
            {
                let field = format_args!("{path}.{field}");
                verdict.deny(FieldError::invalid_number(
                    field,
                    number,
                    "must be from 1 to 65535",
                ));
            }
        }
    }
}

/// An empty text counts as unset.
fn check_choice(
    path: &dyn Display,
    object: &Value,
    field: &str,
    choices: &[&str],
    verdict: &mut Verdict,
) {
    let given = text(&object[field]);
    if !given.is_empty()
        && let Some(message) = unsupported(given, choices)
    {
        verdict.deny(FieldError::worded(
            format_args!("{path}.{field}"),
            "FieldValueNotSupported",
            &message,
        ));
    }
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
