//! The record of recent runs, which outlasts their Jobs and Events.

use super::job::Trigger;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many entries `recentRuns` keeps.
pub const RECENT_RUNS: usize = 10;

/// How one run ended, or that slots in a row were missed.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunRecord {
    /// The Job's name. Missed slots have none.
    pub job: Option<Box<str>>,
    /// The slot, the last of the missed slots, or when a manual run began.
    pub scheduled_at: Timestamp,
    /// Schedule, Manual or Backfill.
    pub trigger: Trigger,
    /// Succeeded, Failed, NeverStarted, Missed, or Removed for a Job that was replaced or deleted
    /// while it was active.
    pub result: RunResult,
    /// How long the Job took.
    pub duration_seconds: Option<i64>,
    /// Why it failed, never started or was missed.
    pub cause: Option<Box<str>>,
    /// How many slots were missed.
    pub slots: Option<i64>,
    /// True for a manual run that was given other arguments or more environment.
    pub overridden: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
pub enum RunResult {
    Succeeded,
    Failed,
    NeverStarted,
    Missed,
    Removed,
}

/// When a success is due, and for which slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SuccessDue {
    /// A run of this slot or a later one must succeed.
    pub slot: Timestamp,
    /// It must have done so by this time.
    pub time: Timestamp,
}
