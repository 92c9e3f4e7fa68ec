//! Builders for metrics in the process-wide Prometheus registry.
//!
//! Each part declares its own metrics. Label values are `&'static str` or made from the program's
//! own names, never from user input.

use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, TextEncoder, core::Collector,
};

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

/// Every metric, in Prometheus' text format.
pub fn render() -> prometheus::Result<String> {
    TextEncoder::new().encode_to_string(&prometheus::gather())
}
