//! The watches that fill the caches, and say which CronJobs to plan again.

use super::caches::Caches;
use crate::{
    client::{Collection, backoff, current_version},
    controller::{
        Change, Dispatcher, Term,
        watch::{Need, Scope},
    },
    cronjob::api::{Calendar, CronJob},
};
use k8s_openapi::api::{
    batch::v1::{CronJob as BuiltInCronJob, Job},
    core::v1::Namespace,
};
use kube::core::ApiResource;
use std::time::Duration;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

/// How long the first reconciles wait for a list that only some CronJobs need.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// Never ends. From this call on, `dispatcher` waits for the first lists.
pub fn follow_all(
    term: &Term,
    caches: &Caches,
    dispatcher: &Dispatcher,
) -> impl Future<Output = ()> {
    let [of_cronjobs, of_jobs, of_namespaces, of_others] =
        [(); 4].map(|()| dispatcher.sync_token());
    async move {
        let cluster = &term.cluster;
        let replan = |affected| dispatcher.add(affected, Change::Significant);
        // The selector is for our CronJobs. Even a Job's labels are only those of its template.
        let unselected = term.scope.selecting(None);
        // An install that keeps to some namespaces may well have no right to anything beyond them.
        let need = if term.scope.namespaces.is_empty() {
            Need::Expected
        } else {
            Need::Optional
        };
        let unlisted = TaskTracker::new();
        let (of_built_ins, of_calendars) = (unlisted.token(), unlisted.token());

        let cronjobs = async {
            let kind = ApiResource::erase::<CronJob>(&());
            let observe = |event, namespace: Option<&str>| {
                let (affected, change) = caches.observe_cronjob(event, namespace);
                dispatcher.add(affected, change);
            };
            term.scope
                .follow(cluster, &kind, of_cronjobs, observe)
                .await;
        };
        let jobs = async {
            let kind = ApiResource::erase::<Job>(&());
            let observe =
                |event, namespace: Option<&str>| replan(caches.observe_job(event, namespace));
            unselected.follow(cluster, &kind, of_jobs, observe).await;
        };
        let namespaces = async {
            let kind = ApiResource::erase::<Namespace>(&());
            let observe = |event, _: Option<&str>| replan(caches.observe_namespace(event));
            Scope::default()
                .follow_as(need, cluster, &kind, of_namespaces, observe)
                .await;
        };
        let built_ins = async {
            let kind = ApiResource::erase::<BuiltInCronJob>(&());
            let observe =
                |event, namespace: Option<&str>| replan(caches.observe_built_in(event, namespace));
            unselected
                .follow(cluster, &kind, of_built_ins, observe)
                .await;
        };
        let calendars = async {
            let kind = ApiResource::erase::<Calendar>(&());
            let observe =
                |event, namespace: Option<&str>| replan(caches.observe_calendar(event, namespace));
            scope_of_calendars(term)
                .await
                .follow_as(need, cluster, &kind, of_calendars, observe)
                .await;
        };
        tokio::join!(
            cronjobs,
            jobs,
            namespaces,
            built_ins,
            calendars,
            wait_briefly(&unlisted, of_others)
        );
    }
}

/// A CronJob that needs one of these lists waits for it by itself, so the others need not.
async fn wait_briefly(unlisted: &TaskTracker, _sync_token: TaskTrackerToken) {
    unlisted.close();
    tokio::time::timeout(PATIENCE, unlisted.wait()).await.ok();
}

/// A CronJob may name a Calendar in any namespace, so all are watched if our rights allow it.
async fn scope_of_calendars(term: &Term) -> Scope {
    let mut failures = 0;
    while !term.scope.namespaces.is_empty() {
        let answer = current_version(&term.cluster, Collection::of::<Calendar>(None), None).await;
        match answer.map_err(|error| error.code()) {
            Ok(_) | Err(Some(404)) => break,
            Err(Some(403)) => return term.scope.selecting(None),
            Err(_) => failures += 1,
        }
        tokio::time::sleep(backoff(failures, LONGEST_RETRY)).await;
    }
    Scope::default()
}
