//! Structured logs on standard error.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::filter_fn, fmt, prelude::*};

/// These crates log whole objects, Secrets included, and repeat errors that we report ourselves.
const SILENCED: [&str; 14] = [
    "h2",
    "hyper",
    "hyper_rustls",
    "hyper_timeout",
    "hyper_util",
    "kube",
    "kube_client",
    "kube_core",
    "kube_runtime",
    "rustls",
    "rustls_native_certs",
    "rustls_platform_verifier",
    "tower",
    "tower_http",
];

/// How much is logged.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

/// How a log line is written.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Starts logging, unless the program has set up its own.
pub fn init(level: LogLevel, format: LogFormat) {
    let level = match level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    let filter = filter_fn(move |event| *event.level() <= level && !is_silenced(event.target()))
        .with_max_level_hint(level);
    let lines = fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .try_init()
        .ok();
}

/// The whole name of the crate counts, as a user's own may begin like one of these.
fn is_silenced(target: &str) -> bool {
    let name = target.split("::").next().unwrap_or(target);
    SILENCED.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_libraries_themselves_are_silenced() {
        for target in [
            "kube",
            "kube_client::client::builder",
            "hyper_util::client",
            "h2::codec",
        ] {
            assert!(is_silenced(target), "{target}");
        }
        for target in [
            "kubernetes_backup",
            "kube_janitor::run",
            "hyperion",
            "h2o",
            "towers::kube",
        ] {
            assert!(!is_silenced(target), "{target}");
        }
    }
}
