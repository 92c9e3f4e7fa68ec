//! Cronwarden's own operator: the one place that knows every kind.

use crate::{
    crd::{crd_yaml, schemas},
    cronjob::{
        self,
        admit::{advice::Advice, calendar::CalendarRules, offline::Flavour, rules::Rules},
        api::{Calendar, CronJob, Defaults},
    },
    manifest::{Shape, apply_rules, merge},
    operator::Operator,
    schedule::ZoneDatabase,
    telemetry::metrics,
    text::nearest,
    validation::Verdict,
    webapp::{WebApp, WebAppSpec, WebApps},
    workload::{Workload, WorkloadSpec, Workloads},
};
use jiff::Timestamp;
use kube::Resource;
use serde_json::Value;
use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

/// What the curl line under `--standalone` sends.
const SAMPLE_REVIEW: &str = r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE","object":{"spec":{"schedule":"@daily"}}}}"#;

/// The kinds that `--enable-kinds` can add.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum, strum::IntoStaticStr,
)]
#[value(rename_all = "PascalCase")]
pub enum OptionalKind {
    WebApp,
    Workload,
}

/// Every kind that has a CRD.
#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
#[value(rename_all = "PascalCase")]
pub enum CustomKind {
    #[default]
    CronJob,
    Calendar,
    WebApp,
    Workload,
}

impl CustomKind {
    pub fn crd(self) -> anyhow::Result<String> {
        match self {
            Self::CronJob => crd_yaml::<CronJob>(),
            Self::Calendar => crd_yaml::<Calendar>(),
            Self::WebApp => crd_yaml::<WebApp>(),
            Self::Workload => crd_yaml::<Workload>(),
        }
    }

    /// Its CRD as a JSON Schema for whole manifests.
    pub fn json_schema(self) -> anyhow::Result<Value> {
        match self {
            Self::CronJob => schemas::json_schema::<CronJob>(),
            Self::Calendar => schemas::json_schema::<Calendar>(),
            Self::WebApp => schemas::json_schema::<WebApp>(),
            Self::Workload => schemas::json_schema::<Workload>(),
        }
    }
}

impl OptionalKind {
    /// The kind of `object`, or the one that it nearly names.
    pub fn of(object: &Value) -> Option<Self> {
        let (group, _) = object["apiVersion"].as_str()?.split_once('/')?;
        if group != WebApp::group(&()) || object.get("metadata").is_none() {
            return None;
        }
        match nearest(object["kind"].as_str()?, ["WebApp", "Workload"])? {
            "WebApp" => Some(Self::WebApp),
            _ => Some(Self::Workload),
        }
    }

    /// What the API server and the webhooks would say to creating `object`, short of the dry run.
    pub fn judge(self, mut object: Value, now: Timestamp) -> Verdict {
        static WEB_APP: LazyLock<Shape> =
            LazyLock::new(|| Shape::of::<WebAppSpec>(&WebApp::api_version(&()), "WebApp"));
        static WORKLOAD: LazyLock<Shape> =
            LazyLock::new(|| Shape::of::<WorkloadSpec>(&Workload::api_version(&()), "Workload"));
        match self {
            Self::WebApp => {
                let structure = WEB_APP.check(&mut object);
                merge(apply_rules(&WebApps, &object, now), structure)
            }
            Self::Workload => {
                let structure = WORKLOAD.check(&mut object);
                merge(apply_rules(&Workloads, &object, now), structure)
            }
        }
    }
}

/// The operator for CronJobs and for the optional `kinds`.
pub fn operator(
    defaults: Defaults,
    kinds: impl IntoIterator<Item = OptionalKind>,
    cronjob_metrics: bool,
) -> Operator {
    cronjob::controller::register_metrics();
    let zones = ZoneDatabase::in_use();
    let help = "Always 1. Its labels say which time zone database is in use.";
    metrics::gauge("cronwarden_time_zones_info", help, &["version", "source"])
        .with_label_values(&[zones.version.as_str(), zones.source()])
        .set(1);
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
        .validate(Rules(Flavour::Ours))
        .validate(CalendarRules)
        .advise(Advice)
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
            admission::validate(&Rules(Flavour::Ours), body, None, now),
            admission::validate(&CalendarRules, body, None, now),
            admission::validate(&Advice, body, None, now),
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
            rule: schedule::ClockRule::OncePerDay,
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
