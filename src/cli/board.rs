//! Draws `cronwarden status`.
//!
//! A cause is a sentence or more, so it goes under its row and not in a column. Whatever came from
//! the cluster passes through [`Table::add`] or [`wrap`], which let no control character by.

use crate::{
    cronjob::{
        api::{RunRecord, RunResult},
        report::{ActiveRun, Report, Standing},
    },
    text::{counted, one_line},
};
use console::{Alignment, measure_text_width, pad_str, style};
use jiff::Timestamp;

const GAP: &str = "  ";
const INDENT: &str = "    ";
const LONGEST_CELL: usize = 200;
const LONGEST_NOTE: usize = 2000;
const NOTHING: &str = "-";

/// A row for each CronJob. `width` is `None` when nothing should be wrapped.
pub fn overview(
    reports: &[Report],
    with_namespaces: bool,
    now: Timestamp,
    width: Option<usize>,
) -> String {
    let mut table = Table::new(&["NAME", "KIND", "HEALTH", "LAST RUN", "NEXT RUN"]);
    for report in reports {
        let name = if with_namespaces {
            format!("{}/{}", report.namespace, report.name)
        } else {
            report.name.clone()
        };
        let next = report.next_schedule_time.map(|time| relative(time, now));
        let cells = [
            &name,
            report.flavour.short_name(),
            report.finding.standing.word(),
            &last_run(report, now),
            next.as_deref().unwrap_or(NOTHING),
        ];
        let is_alarming = report.finding.standing.is_degraded();
        table.add(&cells, report.finding.cause.as_deref(), is_alarming);
    }
    format!("{}\n{}\n", table.draw(width), summary(reports))
}

/// All that is known of each CronJob.
pub fn details(reports: &[Report], now: Timestamp, width: Option<usize>) -> String {
    let pages: Vec<String> = reports.iter().map(|it| page(it, now, width)).collect();
    pages.join("\n")
}

fn page(report: &Report, now: Timestamp, width: Option<usize>) -> String {
    let kind = report.flavour.short_name();
    let name = format!("{kind}/{} in {}", report.name, report.namespace);
    let schedule = match &report.time_zone {
        Some(zone) => format!("{} ({zone})", report.schedule),
        None => report.schedule.clone(),
    };
    let moment = |time: Option<Timestamp>| Some(format!("{} ({})", time?, relative(time?, now)));
    let mut page = String::new();
    for (label, value) in [
        ("Name:", Some(name)),
        ("Health:", Some(report.finding.standing.word().to_owned())),
        ("Cause:", report.finding.cause.clone()),
        ("Schedule:", Some(schedule)),
        ("Last slot:", moment(report.last_schedule_time)),
        ("Last success:", moment(report.last_successful_time)),
        ("Next run:", moment(report.next_schedule_time)),
        ("Success due:", moment(report.success_due_time)),
    ] {
        if let Some(value) = value {
            page += &wrap(&format!("{label:14}"), &value, width);
        }
    }
    if report.active.is_empty() && report.recent_runs.is_empty() {
        return page + "\nNo run is on record.\n";
    }
    let mut table = Table::new(&["SCHEDULED", "RESULT", "TOOK", "JOB"]);
    for run in report.active.iter().rev() {
        let slot = run.scheduled_at.map(|slot| slot.to_string());
        let slot = slot.as_deref().unwrap_or(NOTHING);
        let cells = [slot, progress(run), NOTHING, &run.job];
        table.add(&cells, run.stuck.as_deref(), run.stuck.is_some());
    }
    for run in &report.recent_runs {
        let took = run.duration_seconds.map(|it| span(it.unsigned_abs()));
        let cells = [
            &run.scheduled_at.to_string(),
            &run.result.to_string(),
            took.as_deref().unwrap_or(NOTHING),
            &job_or_slots(run),
        ];
        table.add(
            &cells,
            run.cause.as_deref(),
            run.result == RunResult::Failed,
        );
    }
    format!("{page}\n{}", table.draw(width))
}

fn progress(run: &ActiveRun) -> &'static str {
    if run.stuck.is_some() {
        "Stuck"
    } else {
        "Active"
    }
}

fn job_or_slots(run: &RunRecord) -> String {
    match (&run.job, run.slots) {
        (Some(job), _) if run.overridden == Some(true) => format!("{job} (overridden)"),
        (Some(job), _) => job.to_string(),
        (None, Some(slots)) => format!("({})", counted(slots.unsigned_abs() as usize, "slot")),
        (None, None) => NOTHING.to_owned(),
    }
}

fn last_run(report: &Report, now: Timestamp) -> String {
    if let Some(run) = report.active.iter().max_by_key(|run| run.scheduled_at) {
        return match run.scheduled_at {
            Some(slot) => format!("{} {}", progress(run), relative(slot, now)),
            None => progress(run).to_owned(),
        };
    }
    match (report.recent_runs.first(), report.last_schedule_time) {
        // The Job of the last slot may be gone while an older one is kept.
        (Some(run), last) if Some(run.scheduled_at) >= last => {
            format!("{} {}", run.result, relative(run.scheduled_at, now))
        }
        (_, Some(last)) => relative(last, now),
        (_, None) => NOTHING.to_owned(),
    }
}

fn summary(reports: &[Report]) -> String {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for report in reports {
        let word = match report.finding.standing {
            Standing::Healthy => "healthy",
            Standing::Suspended => "suspended",
            Standing::Held => "held",
            Standing::Unknown => "unknown",
            _ => "degraded",
        };
        match counts.last_mut() {
            Some((last, count)) if *last == word => *count += 1,
            _ => counts.push((word, 1)),
        }
    }
    let counts: Vec<String> = counts.iter().map(|(it, n)| format!("{n} {it}")).collect();
    let total = counted(reports.len(), "CronJob");
    format!("{total}: {}.", counts.join(", "))
}

/// `5m ago`, or `in 3h`.
fn relative(time: Timestamp, now: Timestamp) -> String {
    let seconds = time.as_second() - now.as_second();
    let length = span(seconds.unsigned_abs());
    if seconds > 0 {
        format!("in {length}")
    } else {
        format!("{length} ago")
    }
}

/// In the largest unit of which there are at least two.
fn span(seconds: u64) -> String {
    for (unit, length) in [('d', 86_400), ('h', 3600), ('m', 60)] {
        if seconds >= 2 * length {
            return format!("{}{unit}", seconds / length);
        }
    }
    format!("{seconds}s")
}

/// `text` after `lead`, with further lines indented as far. Words are never split, so that names
/// can be copied.
fn wrap(lead: &str, text: &str, width: Option<usize>) -> String {
    let room = width.unwrap_or(usize::MAX).saturating_sub(lead.len());
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text, LONGEST_NOTE).split(' ') {
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + measure_text_width(word) < room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    let separator = format!("\n{}", " ".repeat(lead.len()));
    format!("{lead}{}\n", lines.join(&separator))
}

struct Table {
    rows: Vec<Row>,
}

struct Row {
    cells: Vec<String>,
    note: Option<String>,
    is_alarming: bool,
}

impl Table {
    fn new(headings: &[&str]) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.add(headings, None, false);
        table
    }

    fn add(&mut self, cells: &[&str], note: Option<&str>, is_alarming: bool) {
        let cells = cells.iter().map(|cell| one_line(cell, LONGEST_CELL));
        self.rows.push(Row {
            cells: cells.collect(),
            note: note.map(str::to_owned),
            is_alarming,
        });
    }

    fn column_widths(&self, width: Option<usize>) -> Vec<usize> {
        let mut widths: Vec<usize> = Vec::new();
        for row in &self.rows {
            widths.resize(row.cells.len(), 0);
            for (widest, cell) in widths.iter_mut().zip(&row.cells) {
                *widest = measure_text_width(cell).max(*widest);
            }
        }
        // One long name must not push every row past the edge.
        if let Some(width) = width
            && let Some((first, rest)) = widths.split_first_mut()
        {
            let taken: usize = rest.iter().map(|column| column + GAP.len()).sum();
            *first = width.saturating_sub(taken).max(20).min(*first);
        }
        widths
    }

    fn draw(&self, width: Option<usize>) -> String {
        let widths = self.column_widths(width);
        let mut text = String::new();
        for row in &self.rows {
            let mut line = String::new();
            for (cell, &room) in row.cells.iter().zip(&widths) {
                line += &pad_str(cell, room, Alignment::Left, None);
                // Only the first column is ever too narrow. Its cell then has a line to itself.
                if measure_text_width(cell) > room {
                    line += &format!("\n{}", " ".repeat(room));
                }
                line += GAP;
            }
            if row.is_alarming {
                text += &format!("{}\n", style(line.trim_end()).red());
            } else {
                text += &format!("{}\n", line.trim_end());
            }
            if let Some(note) = &row.note {
                text += &wrap(INDENT, note, width);
            }
        }
        text
    }
}
