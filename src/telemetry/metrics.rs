//! Builders for metrics in the process-wide Prometheus registry.
//!
//! Each part declares its own metrics. Label values are `&'static str` or made from the program's
//! own names, never from user input. Series that come and go with users' objects are instead
//! written at each scrape, by an [`Exporter`].

use prometheus::{
    Encoder, HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, TextEncoder,
    core::Collector,
};
use std::{
    io::{self, Write},
    sync::Arc,
};

/// Appends series to a scrape, in Prometheus' text format. It runs on a thread that may block.
pub type Exporter = Arc<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

const SECONDS_BUCKETS: [f64; 16] = [
    0.0001, 0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0,
    300.0,
];

#[expect(
    clippy::expect_used,
    reason = "names are constants, so no input can make this fail"
)]
fn register<M: Collector + Clone + 'static>(metric: prometheus::Result<M>) -> M {
    let metric = metric.expect("a metric has an invalid name");
    prometheus::register(Box::new(metric.clone())).expect("a metric has a repeated name");
    metric
}

/// Registers a counter.
pub fn counter(name: &'static str, help: &str, labels: &[&str]) -> IntCounterVec {
    register(IntCounterVec::new(Opts::new(name, help), labels))
}

/// Registers a gauge.
pub fn gauge(name: &'static str, help: &str, labels: &[&str]) -> IntGaugeVec {
    register(IntGaugeVec::new(Opts::new(name, help), labels))
}

/// Registers a histogram of seconds.
pub fn seconds(name: &'static str, help: &str, labels: &[&str]) -> HistogramVec {
    let options = HistogramOpts::new(name, help).buckets(SECONDS_BUCKETS.into());
    register(HistogramVec::new(options, labels))
}

/// The label values of a metric that has no labels.
pub const UNLABELLED: &[&str] = &[];

/// Writes every metric, in Prometheus' text format.
pub fn render(exporters: &[Exporter], text: &mut impl Write) -> io::Result<()> {
    TextEncoder::new()
        .encode(&prometheus::gather(), text)
        .map_err(io::Error::other)?;
    for export in exporters {
        export(text)?;
    }
    text.flush()
}

/// `name="value"`, with the value escaped.
pub fn label(name: &str, value: &str) -> String {
    let escaped = value
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n");
    format!("{name}=\"{escaped}\"")
}

/// Begins a gauge, whose samples must follow before the next one's header.
pub fn write_gauge_header(text: &mut dyn Write, name: &str, help: &str) -> io::Result<()> {
    writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge")
}

/// `labels` are made by [`label`], with commas between.
pub fn write_sample(text: &mut dyn Write, name: &str, labels: &str, value: i64) -> io::Result<()> {
    writeln!(text, "{name}{{{labels}}} {value}")
}
