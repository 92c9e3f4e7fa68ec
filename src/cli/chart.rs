//! Draws a day of starts for a terminal.

use super::day::{Day, MINUTES, Row};
use crate::{
    cronjob::admit::offline::Flavour,
    schedule::shift,
    text::{counted, plain},
};
use console::{Alignment, pad_str, style};
use jiff::tz::TimeZone;

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const HISTOGRAM_LINES: usize = 6;
const COUNT_WIDTH: usize = 6;
/// The minutes that one column may stand for; each divides a day.
const SCALES: [usize; 9] = [10, 12, 15, 20, 30, 40, 60, 90, 120];

pub fn terminal_width() -> usize {
    let asked = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    asked
        .or_else(|| Some(console::Term::stdout().size_checked()?.1.into()))
        .unwrap_or(80)
}

struct Layout {
    label_width: usize,
    /// Minutes a column.
    scale: usize,
}

/// Rows come first, so that the summary stays on screen under a long list.
pub fn draw(day: &Day, zone: &TimeZone, width: usize) -> String {
    if day.cron_jobs.is_empty() {
        return "No CronJobs found.\n".into();
    }
    let room = (width * 3 / 10).max(8);
    let labels: Vec<_> = day.cron_jobs.iter().map(|row| label(row, room)).collect();
    let longest = labels
        .iter()
        .map(|label| console::measure_text_width(label))
        .max()
        .unwrap_or_default();
    let label_width = longest.clamp(8, room);
    let fits = |scale: &usize| label_width + 1 + MINUTES / scale + COUNT_WIDTH <= width;
    let layout = Layout {
        label_width,
        scale: SCALES.into_iter().find(fits).unwrap_or(120),
    };

    let axis = layout.axis(day, zone);
    let mut lines = vec![axis.clone()];
    lines.extend(
        day.cron_jobs
            .iter()
            .zip(&labels)
            .map(|(row, label)| layout.row(row, label)),
    );
    lines.push(String::new());
    lines.extend(layout.histogram(&day.starts_per_minute));
    lines.extend([axis, String::new()]);

    let clock =
        |time: jiff::Timestamp, format| time.to_zoned(zone.clone()).strftime(format).to_string();
    let starts = counted(day.starts_per_minute.iter().sum(), "start");
    lines.push(format!(
        "{}, {starts} in 24 hours from {}",
        counted(labels.len(), "CronJob"),
        clock(day.from, "%F %H:%M %Z")
    ));
    let built_in = day
        .cron_jobs
        .iter()
        .any(|row| row.flavour == Flavour::BuiltIn);
    lines.push(format!(
        "One column is {} minutes{}",
        layout.scale,
        if built_in { "; * marks batch/v1" } else { "" }
    ));
    lines.extend(day.busiest.first().map(|_| "Busiest minutes:".to_owned()));
    lines.extend(day.busiest.iter().map(|minute| {
        format!(
            "  {}  {}",
            clock(minute.time, "%a %H:%M"),
            counted(minute.starts, "start")
        )
    }));
    lines
        .iter()
        .map(|line| console::truncate_str(line.trim_end(), width, "…").into_owned() + "\n")
        .collect()
}

/// Cut in the middle, as names in a fleet tend to differ at the end.
fn label(row: &Row, room: usize) -> String {
    let mark = if row.flavour == Flavour::BuiltIn {
        "*"
    } else {
        ""
    };
    let slash = if row.namespace.is_empty() { "" } else { "/" };
    let label: Vec<char> = format!("{mark}{}{slash}{}", plain(&row.namespace), plain(&row.name))
        .chars()
        .collect();
    match label.len().checked_sub(room) {
        None | Some(0) => label.iter().collect(),
        Some(excess) => label
            .iter()
            .take(room / 3)
            .chain(&['…'])
            .chain(label.iter().skip(room / 3 + excess + 1))
            .collect(),
    }
}

impl Layout {
    fn line(&self, label: &str, body: impl std::fmt::Display) -> String {
        format!(
            "{} {body}",
            pad_str(label, self.label_width, Alignment::Left, Some("…"))
        )
    }

    /// Marks whole hours, as many as have room.
    fn axis(&self, day: &Day, zone: &TimeZone) -> String {
        let every = [2, 3, 4, 6, 12]
            .into_iter()
            .find(|hours| hours * 60 / self.scale >= 7)
            .unwrap_or(24);
        let mut axis = String::new();
        for minute in 0..MINUTES {
            let (time, column) = (
                zone.to_datetime(shift(
                    day.from,
                    jiff::SignedDuration::from_mins(minute as i64),
                )),
                minute / self.scale,
            );
            let has_room =
                column >= axis.chars().count() && column + 3 <= MINUTES / self.scale + COUNT_WIDTH;
            if time.minute() == 0 && (time.hour() as usize).is_multiple_of(every) && has_room {
                axis = format!("{axis:column$}|{:02}h", time.hour());
            }
        }
        self.line("", style(axis).dim())
    }

    fn row(&self, row: &Row, label: &str) -> String {
        if let Some(note) = &row.note {
            return self.line(label, style(note).dim());
        }
        let strip: String = row
            .minutes
            .chunks(self.scale)
            .map(|minutes| if minutes.contains(&true) { '■' } else { '·' })
            .collect();
        self.line(
            label,
            format_args!("{}{:COUNT_WIDTH$}", style(strip).cyan(), row.starts),
        )
    }

    /// Each column shows its busiest minute, since a sum would hide what jitter does.
    fn histogram(&self, starts: &[usize]) -> Vec<String> {
        let peaks: Vec<usize> = starts
            .chunks(self.scale)
            .map(|minutes| minutes.iter().copied().max().unwrap_or(0))
            .collect();
        let highest = peaks.iter().copied().max().unwrap_or(0);
        let line = |level: usize| {
            let eighths = |peak: &usize| {
                (peak * HISTOGRAM_LINES * 8)
                    .div_ceil(highest.max(1))
                    .saturating_sub(level * 8)
                    .min(8)
            };
            let bars: String = peaks.iter().map(|peak| BARS[eighths(peak)]).collect();
            let label = if level + 1 == HISTOGRAM_LINES {
                format!("{highest}/min")
            } else {
                String::new()
            };
            self.line(
                &format!("{label:>0$}", self.label_width),
                style(bars).yellow(),
            )
        };
        (0..HISTOGRAM_LINES).rev().map(line).collect()
    }
}
