//! The stable name of each kind of finding, and the annotation that silences warnings by it.

use super::Verdict;
use crate::text::{nearest, quote};
use strum::{EnumIter, EnumMessage, EnumString, IntoEnumIterator, IntoStaticStr};

/// The annotation that lists, with commas between, the rules that an object does without.
pub const IGNORE: &str = "batch.tutorial.kubebuilder.io/ignore";

/// Users store these names in annotations and CI filters, so none may change. Each doc comment is
/// the rule's description in SARIF.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumIter,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    strum::Display,
    serde::Serialize,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    /// A file cannot be read as manifests.
    UnreadableFile,
    /// The input holds nothing to check.
    NoObjects,
    /// The apiVersion or the kind is not one that the cluster serves.
    ApiVersion,
    /// The schema has no such field.
    UnknownField,
    /// A value is of the wrong type, or not one of those allowed.
    WrongType,
    /// A name, label or annotation is not valid.
    InvalidMetadata,
    /// A schedule, zone, bound or exclusion is not valid.
    InvalidSchedule,
    /// No Job or workload can be made of the template.
    InvalidTemplate,
    /// Some other field is not valid.
    InvalidField,
    /// The schedule names no day that exists.
    NeverFires,
    /// The pod could not start in this cluster.
    PodStart,
    /// It runs sixty times in an hour where once was probably meant.
    EveryMinute,
    /// A step does not divide its field, or exceeds it.
    UnevenStep,
    /// Both day fields are restricted, so either suffices.
    EitherDay,
    /// A clock change in the next year skips or repeats one of its times.
    ClockChange,
    /// It runs more than once a minute.
    ShortInterval,
    /// A starting deadline of 0 drops any run that is a second late.
    ZeroDeadline,
    /// Bounds and exclusions leave no slot, or none that a search can find.
    NoSlot,
    /// An exclusion matches no slot's time of day.
    IdleExclusion,
    /// A Calendar that the CronJob names does not exist, or cannot be read.
    CalendarMissing,
    /// All the dates of a Calendar have passed.
    CalendarExpired,
    /// The jitter is longer than the gap between slots.
    LongJitter,
    /// A field has no effect.
    IdleField,
    /// Two objects of one kind in a file have the same name, so the later replaces the earlier.
    DuplicateName,
    /// kustomize will treat the CronJob differently from a built-in one.
    KustomizeSchema,
    /// The API server warns of the Job.
    ServerWarning,
    /// The check against the cluster could not be made.
    Unchecked,
    /// The ignore annotation names a rule that does not exist.
    #[strum(serialize = "unknown-rule")]
    #[serde(rename = "unknown-rule")]
    Unknown,
}

impl Rule {
    pub fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// The rule of a fault that has none of its own.
    pub fn of_fault_in(field: &str) -> Self {
        let mut steps = field.split(['.', '[']);
        match (steps.next(), steps.next()) {
            (Some("apiVersion" | "kind"), _) => Self::ApiVersion,
            (Some("metadata"), _) => Self::InvalidMetadata,
            (_, Some("jobTemplate" | "template")) => Self::InvalidTemplate,
            (
                _,
                Some(
                    "schedule"
                    | "additionalSchedules"
                    | "timeZone"
                    | "notBefore"
                    | "notAfter"
                    | "exclusions"
                    | "calendars",
                ),
            ) => Self::InvalidSchedule,
            _ => Self::InvalidField,
        }
    }
}

/// The value of [`IGNORE`].
#[derive(Debug, Clone, Default)]
pub struct Ignored(pub Option<String>);

impl Ignored {
    pub fn of(object: &serde_json::Value) -> Self {
        Self(
            object["metadata"]["annotations"][IGNORE]
                .as_str()
                .map(str::to_owned),
        )
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.0.as_deref().unwrap_or_default().split(',');
        names.map(str::trim).filter(|name| !name.is_empty())
    }

    pub fn contains(&self, rule: Rule) -> bool {
        self.names().any(|name| name == <&str>::from(rule))
    }

    /// A misspelt name silences nothing, and its author should know why.
    pub fn warn_of_unknown(&self, verdict: &mut Verdict) {
        let Some(name) = self.names().find(|name| name.parse::<Rule>().is_err()) else {
            return;
        };
        let mut advice = format!("no rule is called {}", quote(name));
        if let Some(meant) = nearest(name, Rule::iter().map(Into::into)) {
            advice += &format!("; did you mean {meant:?}?");
        }
        verdict.advise(
            Rule::Unknown,
            format_args!("metadata.annotations[{IGNORE}]"),
            advice,
        );
    }

    /// Drops the warnings that it names. Faults cannot be silenced.
    pub fn silence(&self, verdict: &mut Verdict) {
        if self.0.is_none() || verdict.warnings.is_empty() {
            return;
        }
        let silenced: Vec<Rule> = Rule::iter().filter(|rule| self.contains(*rule)).collect();
        verdict
            .warnings
            .retain(|warning| warning.rule.is_none_or(|rule| !silenced.contains(&rule)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_in_the_manual() {
        let manual = testbed::read("docs/rules.md");
        for rule in Rule::iter() {
            assert!(manual.contains(&format!("| `{rule}` |")), "{rule}");
            assert!(rule.description().ends_with('.'), "{rule}");
        }
    }
}
