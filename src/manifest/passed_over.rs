//! Which files of a repository are not meant as manifests. Pure, but for the look for a chart.

use serde::Serialize;
use std::path::Path;

/// A file or folder that was found in a folder, and not read as manifests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PassedOver {
    pub file: String,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    ChartTemplate,
    Template,
    NotManifest,
    DanglingLink,
    Hidden,
    Gitignore,
    Excluded,
}

impl Reason {
    /// `count` of them, in words.
    pub fn describe(self, count: usize) -> String {
        let (noun, why) = match self {
            Self::ChartTemplate => ("chart template", ""),
            Self::Template => ("other template", ""),
            Self::NotManifest => ("unreadable file", " with no CronJob"),
            Self::DanglingLink => ("dangling link", ""),
            Self::Hidden => ("hidden path", ""),
            Self::Gitignore => ("path", " in .gitignore"),
            Self::Excluded => ("excluded path", ""),
        };
        format!("{}{why}", crate::text::counted(count, noun))
    }
}

/// How many were passed over for each reason, in words.
pub fn summarize(passed_over: &[PassedOver]) -> Vec<String> {
    let mut reasons: Vec<Reason> = passed_over.iter().map(|it| it.reason).collect();
    reasons.sort_unstable();
    let groups = reasons.chunk_by(|a, b| a == b);
    groups.map(|group| group[0].describe(group.len())).collect()
}

/// Why a file is a template even if it parses.
pub(super) fn as_template(path: &Path, text: &str) -> Option<Reason> {
    if text.contains("{{") && is_in_chart(path) {
        return Some(Reason::ChartTemplate);
    }
    // ytt keeps its code in comments.
    if text.starts_with("#@ ") || text.contains("\n#@ ") || text.contains(": #@ ") {
        return Some(Reason::Template);
    }
    None
}

fn is_in_chart(path: &Path) -> bool {
    let path = super::absolute(path);
    path.ancestors()
        .any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").exists())
}

/// Why text that cannot be read is no fault. `None` if it is meant as a CronJob.
pub(super) fn excuse(text: &str, faulty_line: &str) -> Option<Reason> {
    if has_marker(faulty_line) || text.lines().any(has_bare_marker) {
        return Some(Reason::Template);
    }
    if declares_cronjob(text) {
        return None;
    }
    Some(Reason::NotManifest)
}

fn has_marker(line: &str) -> bool {
    ["{{", "{%", "<%"]
        .iter()
        .any(|marker| line.contains(marker))
}

/// Whether a line or a value starts with a marker, which then is in no string.
fn has_bare_marker(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '-']);
    let value = line.split_once(": ").map_or(line, |(_, value)| value);
    [line, value]
        .iter()
        .any(|text| text.get(..2).is_some_and(has_marker))
}

fn declares_cronjob(text: &str) -> bool {
    let mut after_kind = text.split("kind").skip(1);
    let names_kind = after_kind.any(|rest| {
        rest.trim_start_matches(['"', '\'', ':', ' ', '\t'])
            .starts_with("CronJob")
    });
    text.contains("tutorial.kubebuilder.io/v1") || (names_kind && text.contains("apiVersion"))
}

/// Whether a value has a part that some tool will fill in, as Flux, envsubst and Jinja do.
pub fn has_placeholder(text: &str) -> bool {
    ["{{", "${", "$("]
        .iter()
        .any(|marker| text.contains(marker))
}
