//! Reads the cluster with the user's rights, in a few requests however many CronJobs there are.

use super::{
    Report,
    built_in::{BuiltInCronJob, Sighting, is_worth_a_look},
    objects::{OwnedJob, OwnedPod},
    ours,
};
use crate::{
    client::{ApiError, Cluster, Collection, Uid, list, list_matching},
    cronjob::{admit::offline::Flavour, api::CronJob, controller::facts::CronJobFacts},
    pod::{
        Diagnosis, diagnose, silent_subject,
        state::{EventState, PodState},
    },
};
use futures::future::try_join_all;
use jiff::Timestamp;
use k8s_openapi::api::{
    batch::v1 as batch,
    core::v1::{Event, Pod},
};
use kube::{Resource, api::ListParams};
use serde::de::DeserializeOwned;
use std::collections::HashMap;

/// The API server puts this label, with the Job's UID, on the pods of every Job of a CronJob.
const JOB_UID: &str = "controller-uid";
/// So many UIDs make a URL of 4 KB, which every proxy lets through.
const MOST_JOBS_NAMED: usize = 100;
/// Each list of Events goes through all those of its namespace, so a few cost as much as all.
const MOST_EVENT_LISTS: usize = 8;

/// Which CronJobs to look at. `None` means any.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub flavour: Option<Flavour>,
}

/// Something that could not be listed.
#[derive(Debug, thiserror::Error)]
#[error("cannot see {what}: {error}")]
pub struct Unseen {
    what: &'static str,
    error: ApiError,
}

#[derive(Debug, Default)]
pub struct Survey {
    /// The worst first.
    pub reports: Vec<Report>,
    pub unseen: Vec<Unseen>,
}

/// An object whose Events are wanted.
struct Subject<'a> {
    namespace: &'a str,
    uid: &'a Uid,
}

impl Survey {
    /// Fails if no kind of CronJob can be listed. Whatever else cannot be is in [`Self::unseen`].
    pub async fn take(cluster: &Cluster, scope: Scope<'_>) -> Result<Self, ApiError> {
        let (ours, built_in) = list_both::<CronJobFacts, BuiltInCronJob>(cluster, scope).await?;
        let mut survey = Self::default();
        let now = Timestamp::now();
        let ours = survey.note("Cronwarden's CronJobs", ours).flatten();
        for cronjob in ours.unwrap_or_default() {
            survey.reports.push(ours::report(cronjob, now));
        }
        if let Some(Some(built_in)) = survey.note("built-in CronJobs", built_in) {
            survey.judge(cluster, &built_in, now).await;
        }
        survey.reports.sort_by(|a, b| {
            let worse = a.finding.standing.cmp(&b.finding.standing);
            worse.then_with(|| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)))
        });
        Ok(survey)
    }

    fn note<T>(&mut self, what: &'static str, read: Result<T, ApiError>) -> Option<T> {
        match read {
            Ok(seen) => Some(seen),
            Err(error) => {
                self.unseen.push(Unseen { what, error });
                None
            }
        }
    }

    async fn judge(&mut self, cluster: &Cluster, cronjobs: &[BuiltInCronJob], now: Timestamp) {
        if cronjobs.is_empty() {
            return;
        }
        let namespace = only_namespace(cronjobs.iter().map(BuiltInCronJob::namespace));
        let jobs = self.note("Jobs", jobs_by_owner(cluster, namespace).await);
        let mut suspects = Vec::new();
        let mut behind = Vec::new();
        for cronjob in cronjobs {
            if let Some(jobs) = &jobs {
                let own = filed_under(jobs, cronjob.uid()).iter();
                suspects.extend(own.filter(|job| is_worth_a_look(job, now)));
            }
            if cronjob.is_behind(now) {
                behind.push(Subject {
                    namespace: cronjob.namespace(),
                    uid: cronjob.uid(),
                });
            }
        }
        let (diagnoses, events) = self.diagnose(cluster, &suspects, behind).await;
        for cronjob in cronjobs {
            self.reports.push(cronjob.report(Sighting {
                jobs: jobs.as_ref().map(|jobs| filed_under(jobs, cronjob.uid())),
                diagnoses: &diagnoses,
                events: filed_under(&events, cronjob.uid()),
                now,
            }));
        }
    }

    /// Diagnoses `jobs`. The Events of `others` are read along with those that this takes.
    async fn diagnose(
        &mut self,
        cluster: &Cluster,
        jobs: &[&OwnedJob],
        others: Vec<Subject<'_>>,
    ) -> (HashMap<Uid, Diagnosis>, HashMap<Uid, Vec<EventState>>) {
        // Most pods have succeeded, and those tell nothing that their Job's count does not.
        let unfinished = ListParams::default().fields("status.phase!=Succeeded");
        let listed = self.note("pods", list_pods(cluster, jobs, unfinished).await);
        // With no sight of its pods, a Job would seem to have none.
        let jobs = if listed.is_some() { jobs } else { &[] };
        let mut pods: HashMap<Uid, Vec<PodState>> = HashMap::new();
        for pod in listed.unwrap_or_default() {
            if let Some(owner) = pod.owner {
                pods.entry(owner).or_default().push(pod.state);
            }
        }
        let mut subjects = others;
        for job in jobs {
            if let Some(uid) = silent_subject(&job.state, filed_under(&pods, job.uid())) {
                let namespace = &job.namespace;
                subjects.push(Subject { namespace, uid });
            }
        }
        let events = self.note("Events", events_about(cluster, &subjects).await);
        let events = events.unwrap_or_default();

        let mut diagnoses = HashMap::new();
        for job in jobs {
            let pods = filed_under(&pods, job.uid());
            let events = match silent_subject(&job.state, pods) {
                Some(subject) => filed_under(&events, subject),
                None => &[],
            };
            let diagnosis = diagnose(&job.state, pods, events, Timestamp::now());
            diagnoses.insert(job.uid().clone(), diagnosis);
        }
        (diagnoses, events)
    }
}

/// `Ok(None)` for a kind that is out of scope or not installed, and `Err` for one that is forbidden.
type Listed<T> = Result<Option<Vec<T>>, ApiError>;

/// Our CronJobs and the built-in ones. Fails if neither kind can be listed.
pub async fn list_both<Ours: DeserializeOwned, BuiltIn: DeserializeOwned>(
    cluster: &Cluster,
    scope: Scope<'_>,
) -> Result<(Listed<Ours>, Listed<BuiltIn>), ApiError> {
    let lists = tokio::join!(
        list_ours(cluster, scope),
        list_kind::<batch::CronJob, _>(cluster, scope, Flavour::BuiltIn),
    );
    match lists {
        (Err(error), _) | (_, Err(error)) if !is_forbidden(&error) => Err(error),
        (Err(error), Ok(None)) | (Ok(None) | Err(_), Err(error)) => Err(error),
        lists => Ok(lists),
    }
}

fn is_forbidden(error: &ApiError) -> bool {
    error.code() == Some(403)
}

fn filed_under<'a, T>(groups: &'a HashMap<Uid, Vec<T>>, key: &Uid) -> &'a [T] {
    groups.get(key).map(Vec::as_slice).unwrap_or_default()
}

/// `None` if there are several, and then the whole cluster is listed.
fn only_namespace<'a>(mut namespaces: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = namespaces.next()?;
    if namespaces.all(|other| other == first) {
        Some(first)
    } else {
        None
    }
}

/// `None` if this kind is out of scope.
async fn list_kind<K: Resource<DynamicType = ()>, T: DeserializeOwned>(
    cluster: &Cluster,
    scope: Scope<'_>,
    flavour: Flavour,
) -> Result<Option<Vec<T>>, ApiError> {
    if scope.flavour.is_some_and(|wanted| wanted != flavour) {
        return Ok(None);
    }
    let params = ListParams {
        field_selector: scope.name.map(|name| format!("metadata.name={name}")),
        ..ListParams::default()
    };
    let collection = Collection::of::<K>(scope.namespace);
    Ok(Some(list_matching(cluster, &collection, params).await?))
}

/// `None` also if our CRD is not installed.
async fn list_ours<T: DeserializeOwned>(cluster: &Cluster, scope: Scope<'_>) -> Listed<T> {
    match list_kind::<CronJob, _>(cluster, scope, Flavour::Ours).await {
        Err(error) if error.is_not_found() => Ok(None),
        // Rights are checked first, so a kind that does not exist is forbidden to most users.
        Err(error) if is_forbidden(&error) && is_uninstalled(cluster).await => Ok(None),
        listed => listed,
    }
}

/// Whether the cluster says that it lacks our CRD.
pub async fn is_uninstalled(cluster: &Cluster) -> bool {
    let version = CronJob::api_version(&());
    let discovery = cluster.client().list_api_group_resources(&version).await;
    match discovery {
        Ok(listed) => listed
            .resources
            .iter()
            .all(|it| it.kind != CronJob::kind(&())),
        Err(kube::Error::Api(status)) => status.code == 404,
        Err(_) => false,
    }
}

/// Jobs carry no label of a built-in CronJob, so all are read.
pub async fn jobs_by_owner(
    cluster: &Cluster,
    namespace: Option<&str>,
) -> Result<HashMap<Uid, Vec<OwnedJob>>, ApiError> {
    let mut jobs: HashMap<Uid, Vec<OwnedJob>> = HashMap::new();
    for job in list::<OwnedJob>(cluster, &Collection::of::<batch::Job>(namespace)).await? {
        if let Some(owner) = job.owner.clone() {
            jobs.entry(owner).or_default().push(job);
        }
    }
    Ok(jobs)
}

/// The pods of `jobs`, and perhaps those of other Jobs.
pub async fn pods_of(cluster: &Cluster, jobs: &[&OwnedJob]) -> Result<Vec<OwnedPod>, ApiError> {
    list_pods(cluster, jobs, ListParams::default()).await
}

async fn list_pods(
    cluster: &Cluster,
    jobs: &[&OwnedJob],
    params: ListParams,
) -> Result<Vec<OwnedPod>, ApiError> {
    if jobs.is_empty() {
        return Ok(Vec::new());
    }
    let mut params = params.labels(JOB_UID);
    if jobs.len() <= MOST_JOBS_NAMED {
        let uids: Vec<&str> = jobs.iter().map(|job| &*job.uid().0).collect();
        params = params.labels(&format!("{JOB_UID} in ({})", uids.join(",")));
    }
    let namespace = only_namespace(jobs.iter().map(|job| job.namespace.as_str()));
    list_matching(cluster, &Collection::of::<Pod>(namespace), params).await
}

async fn events_about(
    cluster: &Cluster,
    subjects: &[Subject<'_>],
) -> Result<HashMap<Uid, Vec<EventState>>, ApiError> {
    let lists: Vec<Vec<EventState>> = if subjects.len() <= MOST_EVENT_LISTS {
        let reads = subjects.iter();
        try_join_all(reads.map(|it| crate::pod::events_about(cluster, it.namespace, it.uid)))
            .await?
    } else {
        let namespace = only_namespace(subjects.iter().map(|it| it.namespace));
        vec![list(cluster, &Collection::of::<Event>(namespace)).await?]
    };
    let mut events: HashMap<Uid, Vec<EventState>> = HashMap::new();
    for event in lists.into_iter().flatten() {
        if let Some(subject) = event.involved_object.uid.clone() {
            events.entry(subject).or_default().push(event);
        }
    }
    Ok(events)
}
