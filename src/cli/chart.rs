//! Draws a day of starts for a terminal.

use super::day::{Day, MINUTES, Row, minutes_after};
use crate::{
    cronjob::admit::offline::Flavour,
    text::{counted, plain},
};
use console::{Alignment, pad_str, style};
use jiff::tz::TimeZone;

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const HISTOGRAM_LINES: usize = 6;
const COUNT_WIDTH: usize = 6;
/// The minutes that one column may stand for; each divides a day.
const SCALES: [usize; 9] = [10, 12, 15, 20, 30, 40, 60, 90, 120];
const MIN_LABEL_WIDTH: usize = 8;
/// The fewest columns from one mark on the axis to the next.
const MARK_SPACING: usize = 7;

/// How a line is shared between a label and the day.
struct Layout {
    label_width: usize,
    minutes_per_column: usize,
}

/// Rows come first, so that the summary stays on screen under a long list.
pub fn draw(day: &Day, zone: &TimeZone, width: usize) -> String {
    if day.cron_jobs.is_empty() {
        return "No CronJobs found.\n".into();
    }
    let label_room = (width * 3 / 10).max(MIN_LABEL_WIDTH);
    let labels: Vec<_> = day
        .cron_jobs
        .iter()
        .map(|row| label(row, label_room))
        .collect();
    let layout = Layout::fit(&labels, label_room, width);

    let axis = layout.axis(day, zone);
    let mut lines = vec![axis.clone()];
    for (row, label) in day.cron_jobs.iter().zip(&labels) {
        lines.push(layout.row(row, label));
    }
    lines.push(String::new());
    lines.extend(layout.histogram(&day.starts_per_minute));
    lines.push(axis);
    lines.push(String::new());
    lines.extend(summary(day, zone, layout.minutes_per_column));

    let mut chart = String::new();
    for line in lines {
        chart += &console::truncate_str(line.trim_end(), width, "…");
        chart.push('\n');
    }
    chart
}

fn summary(day: &Day, zone: &TimeZone, minutes_per_column: usize) -> Vec<String> {
    let totals = format!(
        "{}, {} in 24 hours from {}",
        counted(day.cron_jobs.len(), "CronJob"),
        counted(day.starts_per_minute.iter().sum(), "start"),
        day.from.to_zoned(zone.clone()).strftime("%F %H:%M %Z")
    );
    let mut legend = format!("One column is {minutes_per_column} minutes");
    if day
        .cron_jobs
        .iter()
        .any(|row| row.flavour == Flavour::BuiltIn)
    {
        legend += "; * marks batch/v1";
    }
    let mut lines = vec![totals, legend];
    if !day.busiest.is_empty() {
        lines.push("Busiest minutes:".to_owned());
    }
    for minute in &day.busiest {
        let time = minute.time.to_zoned(zone.clone());
        let starts = counted(minute.starts, "start");
        lines.push(format!("  {}  {starts}", time.strftime("%a %H:%M")));
    }
    lines
}

fn label(row: &Row, room: usize) -> String {
    let mut label = String::new();
    if row.flavour == Flavour::BuiltIn {
        label.push('*');
    }
    if !row.namespace.is_empty() {
        label += &plain(&row.namespace);
        label.push('/');
    }
    label += &plain(&row.name);

    let characters: Vec<char> = label.chars().collect();
    if characters.len() <= room {
        return label;
    }
    // Names in a fleet tend to differ at the end, so the cut is made in the middle.
    let head_length = room / 3;
    let tail_length = room - head_length - 1;
    let head = String::from_iter(&characters[..head_length]);
    let tail = String::from_iter(&characters[characters.len() - tail_length..]);
    format!("{head}…{tail}")
}

impl Layout {
    /// The finest scale at which a whole day fits into `width` beside the labels.
    fn fit(labels: &[String], label_room: usize, width: usize) -> Self {
        let longest = labels
            .iter()
            .map(|label| console::measure_text_width(label))
            .max()
            .unwrap_or_default();
        let label_width = longest.clamp(MIN_LABEL_WIDTH, label_room);
        let [.., coarsest] = SCALES;
        let minutes_per_column = SCALES
            .into_iter()
            .find(|scale| label_width + 1 + MINUTES / scale + COUNT_WIDTH <= width)
            .unwrap_or(coarsest);
        Self {
            label_width,
            minutes_per_column,
        }
    }

    fn line(&self, label: &str, body: impl std::fmt::Display) -> String {
        format!(
            "{} {body}",
            pad_str(label, self.label_width, Alignment::Left, Some("…"))
        )
    }

    /// Marks whole hours, as many as have room.
    fn axis(&self, day: &Day, zone: &TimeZone) -> String {
        let hours_per_mark = [2, 3, 4, 6, 12]
            .into_iter()
            .find(|hours| hours * 60 / self.minutes_per_column >= MARK_SPACING)
            .unwrap_or(24);
        let last_column = MINUTES / self.minutes_per_column + COUNT_WIDTH;
        let mut axis = String::new();
        // A zone's hours need not begin with the chart's, so every minute is asked for its time.
        for minute in 0..MINUTES {
            let time = zone.to_datetime(minutes_after(day.from, minute));
            let is_marked =
                time.minute() == 0 && (time.hour() as usize).is_multiple_of(hours_per_mark);
            let column = minute / self.minutes_per_column;
            let has_room = column >= axis.chars().count() && column + 3 <= last_column;
            if is_marked && has_room {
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
            .chunks(self.minutes_per_column)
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
            .chunks(self.minutes_per_column)
            .map(|minutes| minutes.iter().copied().max().unwrap_or(0))
            .collect();
        let highest = peaks.iter().copied().max().unwrap_or(0);
        let mut lines = Vec::new();
        for level in (0..HISTOGRAM_LINES).rev() {
            let label = if level == HISTOGRAM_LINES - 1 {
                format!("{highest}/min")
            } else {
                String::new()
            };
            let label = format!("{label:>width$}", width = self.label_width);
            let bars: String = peaks
                .iter()
                .map(|peak| bar_at(level, *peak, highest))
                .collect();
            lines.push(self.line(&label, style(bars).yellow()));
        }
        lines
    }
}

/// The part of a bar that lies in one line of the histogram. Level 0 is the bottom line.
fn bar_at(level: usize, peak: usize, highest: usize) -> char {
    // A line is eight steps tall. The height is rounded up, so that even a single start shows.
    let height = (peak * HISTOGRAM_LINES * 8).div_ceil(highest.max(1));
    let steps_in_line = height.saturating_sub(level * 8).min(8);
    BARS[steps_in_line]
}
