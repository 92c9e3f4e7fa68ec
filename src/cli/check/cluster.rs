//! `cronwarden check --cluster`: admission's check of the Job and the pod, with the user's rights.

use super::{
    CheckArgs,
    files::{self, Kind},
    gaps::{Gap, Gaps},
    report::{Origin, Report, name_of},
};
use crate::{
    client::{Call, Cluster, Collection},
    cronjob::{
        admit::{calendar::CalendarCheck, offline::Flavour},
        api::CalendarName,
        report::{Scope, is_uninstalled, list_both},
        start_check,
    },
    pod::check::{self, Companion, Deadline, Intent, StartCheck},
    text::one_line,
    validation::{FieldError, Ignored, Verdict, names},
};
use anyhow::Context;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

const AT_ONCE: usize = 8;
/// Nothing waits on us as the API server waits on a webhook, so a slow policy has its time.
const DEADLINE: Duration = Duration::from_secs(30);
const NO_CRD: &str = "Cronwarden's CRD is not installed";

/// An object on its way through the check.
struct Candidate {
    origin: Origin,
    kind: Kind,
    verdict: Verdict,
    /// As in admission, there is none for a CronJob that the local rules refuse.
    trial: Option<Trial>,
    gaps: BTreeSet<Gap>,
    namespace: String,
}

struct Trial {
    check: StartCheck,
    calendars: CalendarCheck,
    intent: Intent,
    ignored: Ignored,
}

pub async fn check(args: &CheckArgs) -> anyhow::Result<Report> {
    let session = args.kubectl.connect().await?;
    let cluster = &session.cluster;
    // A cluster that is down, or that turns the user away, is one error and not many warnings.
    let reached = cluster.send(Call::server_version()).await;
    reached.context("cannot check against the cluster")?;

    let mut report = Report::default();
    let candidates = if args.all_namespaces {
        read_cluster(cluster, None, &mut report).await?
    } else if args.paths.is_empty() {
        read_cluster(cluster, Some(&session.namespace), &mut report).await?
    } else {
        let candidates = read_files(args, &session.namespace, &mut report)?;
        let has_ours = candidates
            .iter()
            .any(|it| it.kind == Kind::CronJob(Flavour::Ours));
        if has_ours && is_uninstalled(cluster).await {
            let note = format!("{NO_CRD}, so its CronJobs cannot be applied yet");
            report.notes.push(note);
        }
        candidates
    };

    let absent = absent_namespaces(cluster, &candidates).await?;
    // The checks end in any order, so that a slow one holds up no other.
    let mut finished: Vec<(usize, Candidate)> = stream::iter(candidates)
        .enumerate()
        .map(async |(index, candidate)| (index, candidate.run(cluster, &absent).await))
        .buffer_unordered(AT_ONCE)
        .collect()
        .await;
    finished.sort_by_key(|(index, _)| *index);

    let mut gaps = Gaps::default();
    for (_, candidate) in finished {
        gaps.add(candidate.gaps, &candidate.namespace);
        report.add_object(candidate.kind, candidate.origin.locate(candidate.verdict));
    }
    report.notes.extend(gaps.notes());
    Ok(report)
}

/// `namespace` is for the objects that name none.
fn read_files(
    args: &CheckArgs,
    namespace: &str,
    report: &mut Report,
) -> anyhow::Result<Vec<Candidate>> {
    let prepare = |flavour, object: &Value, verdict: &mut Verdict| {
        let namespace = namespace_of(object).unwrap_or(namespace);
        if let Some(detail) = names::dns_label(namespace) {
            verdict.deny(FieldError::invalid("metadata.namespace", namespace, detail));
            return None;
        }
        Some(Trial::of(flavour, object, namespace))
    };
    let note = |object: &Value| Companion::of(object, namespace_of(object).unwrap_or(namespace));
    let (all, companions) = files::judge(args, report, prepare, note)?;
    let mut coming = HashSet::new();
    for judged in all.iter().filter(|it| it.kind == Kind::Calendar) {
        let name = judged.origin.name.as_deref().unwrap_or_default();
        coming.insert(CalendarName::new(
            judged.namespace.as_deref().unwrap_or(namespace),
            name,
        ));
    }
    let mut candidates = Vec::new();
    for mut judged in all {
        if let Some(Trial { calendars, .. }) = &mut judged.extra {
            calendars.names.retain(|(_, name)| !coming.contains(name));
        }
        if let Some(Trial { check, .. }) = &mut judged.extra
            && let Some(pod) = check.pod.take()
        {
            check.pod = Some(pod.alongside(&companions, &check.namespace));
        }
        candidates.push(Candidate::new(
            judged.origin,
            judged.kind,
            judged.verdict,
            judged.extra,
        ));
    }
    Ok(candidates)
}

async fn read_cluster(
    cluster: &Cluster,
    namespace: Option<&str>,
    report: &mut Report,
) -> anyhow::Result<Vec<Candidate>> {
    let scope = Scope {
        namespace,
        name: None,
        flavour: None,
    };
    let lists = list_both::<Box<RawValue>, Box<RawValue>>(cluster, scope).await;
    let (ours, built_in) = lists.context("cannot list CronJobs")?;
    let mut candidates = Vec::new();
    for (flavour, listed) in [(Flavour::Ours, ours), (Flavour::BuiltIn, built_in)] {
        match listed {
            Ok(Some(items)) => {
                for item in items {
                    candidates.push(read_stored(flavour, &serde_json::from_str(item.get())?));
                }
            }
            Ok(None) => {
                let note = format!("{NO_CRD}, so there are only built-in CronJobs to check");
                report.notes.push(note);
            }
            Err(error) => {
                let version = flavour.api_version();
                let note = format!("{version} CronJobs were not checked: {error}");
                report.notes.push(one_line(&note, usize::MAX));
            }
        }
    }
    // The API server lists a namespace that does not exist as an empty one.
    if let Some(namespace) = namespace
        && candidates.is_empty()
        && is_absent(cluster, namespace).await?
    {
        report
            .notes
            .push(format!("the cluster has no namespace {namespace}"));
    }
    candidates.sort_by(|a, b| a.namespace.cmp(&b.namespace));
    Ok(candidates)
}

fn read_stored(flavour: Flavour, object: &Value) -> Candidate {
    let namespace = namespace_of(object).unwrap_or_default();
    let origin = Origin::in_cluster(flavour, namespace, name_of(object));
    let verdict = flavour.judge_stored(object.clone(), Timestamp::now());
    let mut trial = None;
    if verdict.is_allowed() {
        trial = Some(Trial::of(flavour, object, namespace));
    }
    Candidate {
        namespace: namespace.to_owned(),
        ..Candidate::new(origin, Kind::CronJob(flavour), verdict, trial)
    }
}

fn namespace_of(object: &Value) -> Option<&str> {
    let namespace = object["metadata"]["namespace"].as_str();
    namespace.filter(|name| !name.is_empty())
}

/// A namespace that the user may not get is taken to exist.
async fn is_absent(cluster: &Cluster, namespace: &str) -> anyhow::Result<bool> {
    let call = Call::get(Collection::of::<Namespace>(None).named(namespace));
    match cluster.send(call.metadata_only()).await {
        Ok(()) => Ok(false),
        Err(error) if error.is_not_found() => Ok(true),
        Err(error) if error.code() == Some(403) => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot look up namespace {namespace}")),
    }
}

async fn absent_namespaces(
    cluster: &Cluster,
    candidates: &[Candidate],
) -> anyhow::Result<BTreeSet<String>> {
    let tried = candidates.iter().filter(|it| it.trial.is_some());
    let wanted: BTreeSet<&str> = tried.map(|it| it.namespace.as_str()).collect();
    let mut answers = stream::iter(wanted)
        .map(async |name| (name, is_absent(cluster, name).await))
        .buffer_unordered(AT_ONCE);
    let mut absent = BTreeSet::new();
    while let Some((name, is_absent)) = answers.next().await {
        if is_absent? {
            absent.insert(name.to_owned());
        }
    }
    Ok(absent)
}

impl Trial {
    fn of(flavour: Flavour, object: &Value, namespace: &str) -> Self {
        let spec = &object["spec"];
        let calendars = Vec::<String>::deserialize(&spec["calendars"]).unwrap_or_default();
        Self {
            calendars: CalendarCheck::new(
                &calendars,
                spec["timeZone"].as_str(),
                namespace,
                Timestamp::now(),
            ),
            check: start_check::for_user(flavour, object, namespace, Timestamp::now()),
            intent: match object["spec"]["suspend"].as_bool() {
                Some(true) => Intent::Suspended,
                _ => Intent::Active,
            },
            ignored: Ignored::of(object),
        }
    }
}

impl Candidate {
    /// `verdict` is that of the local rules.
    fn new(origin: Origin, kind: Kind, verdict: Verdict, trial: Option<Trial>) -> Self {
        let namespace = trial.as_ref().map(|it| it.check.namespace.clone());
        Self {
            origin,
            kind,
            verdict,
            trial,
            gaps: BTreeSet::new(),
            namespace: namespace.unwrap_or_default(),
        }
    }

    async fn run(mut self, cluster: &Cluster, absent_namespaces: &BTreeSet<String>) -> Self {
        let Some(Trial {
            check,
            calendars,
            intent,
            ignored,
        }) = self.trial.take()
        else {
            return self;
        };
        if absent_namespaces.contains(&self.namespace) {
            self.gaps.insert(Gap::NoNamespace);
            return self;
        }
        let mut findings = Vec::new();
        for finding in check.run(cluster, Deadline::after(DEADLINE)).await {
            if let Some(omission) = finding.omission {
                self.gaps.insert(Gap::Forbidden(omission));
            } else {
                findings.push(finding);
            }
        }
        self.verdict.extend(check::verdict(&findings, intent));
        self.verdict.extend(calendars.verdict(cluster).await);
        ignored.silence(&mut self.verdict);
        self
    }
}
