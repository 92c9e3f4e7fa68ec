//! The certificate being served, which can be swapped between any two handshakes.

use super::{Name, issue, pem::Pair};
use crate::telemetry::metrics::{self, UNLABELLED};
use arc_swap::ArcSwapOption;
use jiff::{SignedDuration, Timestamp};
use prometheus::{IntCounter, IntGaugeVec};
use rustls::{
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use std::sync::{Arc, LazyLock};

static EXPIRY: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "When a certificate in use expires, in Unix time.";
    metrics::gauge(
        "cronwarden_certificate_expiry_timestamp_seconds",
        help,
        &["certificate"],
    )
});
static LOADS: LazyLock<IntCounter> = LazyLock::new(|| {
    metrics::counter(
        "certwatcher_read_certificate_total",
        "Attempts to load a changed certificate.",
        &[],
    )
    .with_label_values(UNLABELLED)
});
static FAILURES: LazyLock<IntCounter> = LazyLock::new(|| {
    metrics::counter(
        "certwatcher_read_certificate_errors_total",
        "Failures to load or renew a certificate.",
        &[],
    )
    .with_label_values(UNLABELLED)
});

/// What a certificate is for; the label on its expiry metric.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Leaf,
    Ca,
    Metrics,
}

impl Role {
    pub(super) fn report_expiry(self, time: Timestamp) {
        EXPIRY
            .with_label_values(&[<&str>::from(self)])
            .set(time.as_second());
    }
}

/// Hands each handshake the latest certificate.
#[derive(Debug)]
pub struct Resolver {
    role: Role,
    current: ArcSwapOption<CertifiedKey>,
}

impl Resolver {
    pub fn new(role: Role) -> Arc<Self> {
        // Prometheus misses the first rise of a counter that is born above zero.
        LazyLock::force(&FAILURES);
        Arc::new(Self {
            role,
            current: ArcSwapOption::empty(),
        })
    }

    pub fn is_serving(&self) -> bool {
        self.current.load().is_some()
    }

    /// Serves a certificate that lives only in this process, for callers who do not verify it.
    pub fn serve_self_signed(&self) -> anyhow::Result<()> {
        let validity = SignedDuration::from_hours(10 * 365 * 24);
        let now = Timestamp::now();
        let ca = issue::authority(validity, now)?;
        let leaf = issue::leaf(&ca, &Name::loopback().into(), validity, now)?;
        self.serve(&leaf);
        Ok(())
    }

    pub(super) fn serve(&self, pair: &Pair) {
        let previous = self.current.swap(Some(pair.tls.clone()));
        // Sources hand over their certificate on every pass, and only a change is news.
        if previous.is_some_and(|previous| previous.cert == pair.tls.cert) {
            return;
        }
        let certificate: &str = self.role.into();
        let expires = pair.certificate.not_after;
        LOADS.inc();
        self.role.report_expiry(expires);
        if expires > Timestamp::now() {
            tracing::info!(certificate, %expires, "serving a certificate");
        } else {
            tracing::warn!(certificate, %expires, "serving an expired certificate; renew it");
        }
    }
}

impl ResolvesServerCert for Resolver {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.current.load_full()
    }
}

/// Counts every failure of a source, but logs only the first of a series.
#[derive(Default)]
pub(super) struct Failures {
    pub in_a_row: u32,
}

impl Failures {
    pub fn record(&mut self, error: &anyhow::Error) {
        LOADS.inc();
        FAILURES.inc();
        if self.in_a_row == 0 {
            tracing::warn!(
                cause = format!("{error:#}"),
                "cannot update the certificate; keeping the last good one"
            );
        }
        self.in_a_row = self.in_a_row.saturating_add(1);
    }

    pub fn reset(&mut self) {
        self.in_a_row = 0;
    }
}
