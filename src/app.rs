//! Cronwarden's own operator: the one place that knows every kind.

use crate::{
    crd::crd_yaml,
    cronjob::{
        self,
        admit::rules::Rules,
        api::{CronJob, Defaults},
    },
    operator::Operator,
    schedule::ClockRule,
    webapp::{WebApp, WebApps},
    workload::{Workload, Workloads},
};
use std::{collections::BTreeSet, sync::Arc};

/// What the curl line under `--standalone` sends.
const SAMPLE_REVIEW: &str = r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE","object":{"spec":{"schedule":"@daily"}}}}"#;

/// The kinds that `--enable-kinds` can add.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
#[value(rename_all = "PascalCase")]
pub enum OptionalKind {
    WebApp,
    Workload,
}

/// The CRD of an optional kind, or of CronJob.
pub fn crd(kind: Option<OptionalKind>) -> anyhow::Result<String> {
    match kind {
        None => crd_yaml::<CronJob>(),
        Some(OptionalKind::WebApp) => crd_yaml::<WebApp>(),
        Some(OptionalKind::Workload) => crd_yaml::<Workload>(),
    }
}

/// The operator for CronJobs and for the optional `kinds`.
pub fn operator(
    defaults: Defaults,
    kinds: impl IntoIterator<Item = OptionalKind>,
    cronjob_metrics: bool,
) -> Operator {
    cronjob::controller::register_metrics();
    let caches = Arc::<cronjob::controller::Caches>::default();
    let mut operator = Operator::new("cronwarden");
    if cronjob_metrics {
        let caches = caches.clone();
        operator = operator.export(Arc::new(move |text| {
            cronjob::controller::write_gauges(&caches, text)
        }));
    }
    operator = operator
        .mutate(defaults)
        .sample(SAMPLE_REVIEW)
        .validate(Rules(ClockRule::OncePerDay))
        .controller(move |term| cronjob::controller::run(defaults, caches.clone(), term));
    // A kind may be named twice, but its webhooks can be served only once.
    for kind in BTreeSet::from_iter(kinds) {
        operator = match kind {
            OptionalKind::WebApp => operator
                .mutate(WebApps)
                .validate(WebApps)
                .reconcile(WebApps),
            OptionalKind::Workload => operator.validate(Workloads).reconcile(Workloads),
        };
    }
    operator
}

/// The entry points of the fuzz targets.
#[cfg(fuzzing)]
pub mod fuzz {
    use super::*;
    use crate::{admission, schedule};

    /// Runs `body` through every webhook.
    pub fn review(body: &[u8]) {
        let now = jiff::Timestamp::constant(1_800_000_000, 0);
        let outcomes = [
            admission::mutate(&Defaults::STANDARD, body),
            admission::mutate(&WebApps, body),
            admission::validate(&Rules(ClockRule::OncePerDay), body, None, now),
            admission::validate(&WebApps, body, None, now),
            admission::validate(&Workloads, body, None, now),
        ];
        for outcome in outcomes.into_iter().flatten() {
            assert!(outcome.answer.to_json("CronJob", "fuzz").is_ok());
        }
    }

    /// Reads `text` as a schedule and searches it from `second`, in a zone with odd clock changes.
    pub fn schedule(text: &str, second: u32) {
        let (Ok(parsed), Ok(zone)) = (
            text.parse::<schedule::Schedule>(),
            schedule::zone(Some("Australia/Lord_Howe")),
        ) else {
            return;
        };
        let now = schedule::shift(
            jiff::Timestamp::UNIX_EPOCH,
            jiff::SignedDuration::from_secs(i64::from(second / 2)),
        );
        let frame = schedule::Frame {
            zone,
            anchor: now,
            rule: ClockRule::OncePerDay,
        };
        // These two only have to return without a panic.
        std::hint::black_box(parsed.describe());
        std::hint::black_box(parsed.traps(&frame, now));
        let next = parsed.next_after(now, &frame);
        assert!(next > Some(now), "an admitted schedule must fire");
        assert_eq!(
            next.and_then(
                |next| schedule::latest_in(now, next, |time| parsed.next_after(time, &frame))
            ),
            next
        );
    }
}
