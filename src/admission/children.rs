//! The check for kinds that own children: no one may borrow the operator's rights, and each
//! child must pass a dry run.

use super::{DryRun, Request, Verification};
use crate::{
    client::{ApiError, Cluster},
    controller::owned::Child,
    validation::{FieldError, Verdict},
};
use futures::future::join_all;
use k8s_openapi::api::{
    authentication::v1::UserInfo,
    authorization::v1::{ResourceAttributes, SubjectAccessReviewSpec},
};
use kube::core::ApiResource;
use std::time::Duration;

const REVIEW_DEADLINE: Duration = Duration::from_secs(3);

/// A child, with the field of the admitted object that asks for it.
#[derive(Debug)]
pub struct RequestedChild {
    field: String,
    child: Child,
    trial: Trial,
}

/// What a child goes through once the guard has passed it.
#[derive(Debug)]
enum Trial {
    None,
    DryRun,
    Prepared(Box<DryRun>),
}

impl RequestedChild {
    /// `child`, whose faults are blamed on `field`.
    pub fn new(field: impl ToString, child: Child) -> Self {
        Self {
            field: field.to_string(),
            child,
            trial: Trial::None,
        }
    }

    /// Also puts the child through a [`DryRun`], which is worth it when users write its content.
    pub fn with_dry_run(self) -> Self {
        Self {
            trial: Trial::DryRun,
            ..self
        }
    }

    /// Like [`Self::with_dry_run`], with one that may try the child's pod too.
    pub(crate) fn with_check(self, dry_run: DryRun) -> Self {
        Self {
            trial: Trial::Prepared(Box::new(dry_run)),
            ..self
        }
    }
}

impl<T> Request<'_, T> {
    /// The guard against privilege escalation, for [`Validate::verify`](super::Validate::verify).
    ///
    /// A controller creates children with its own rights, so this denies a requester who may not
    /// create them. It also denies when it cannot find out, as when there is no cluster.
    ///
    /// ```
    /// use cronwarden::{Child, Request, RequestedChild};
    /// use k8s_openapi::api::core::v1::Secret;
    ///
    /// let secret = Child::new::<Secret>("a", serde_json::json!({}));
    /// let children = vec![RequestedChild::new("spec.secret", secret).with_dry_run()];
    /// let request = Request::create(&(), "default", jiff::Timestamp::now());
    /// let check = request.verify_children(children, None);
    /// assert!(!futures::FutureExt::now_or_never(check).unwrap().is_allowed());
    /// ```
    pub fn verify_children(
        &self,
        children: Vec<RequestedChild>,
        cluster: Option<&Cluster>,
    ) -> Verification {
        let cluster = cluster.cloned();
        let user = self.requester();
        let namespace = self.namespace.to_owned();
        Box::pin(async move {
            if let Some(cluster) = cluster
                && let Some(user) = user
            {
                return verify(&cluster, &user, &namespace, children).await;
            }
            let detail = "cannot find out whether you may create its children, as that needs a cluster and the review's userInfo";
            let mut verdict = Verdict::default();
            verdict.deny(FieldError::forbidden("spec", detail));
            verdict
        })
    }
}

async fn verify(
    cluster: &Cluster,
    user: &UserInfo,
    namespace: &str,
    children: Vec<RequestedChild>,
) -> Verdict {
    // The right to create goes by kind, so one review serves a row of children of one kind.
    let mut one_per_kind: Vec<&RequestedChild> = children.iter().collect();
    one_per_kind.dedup_by_key(|requested| &requested.child.resource);
    let mut reviews = Vec::new();
    for RequestedChild { field, child, .. } in one_per_kind {
        reviews.push(may_create(cluster, user, namespace, field, &child.resource));
    }
    let mut verdict = Verdict::default();
    for review in join_all(reviews).await {
        if let Err(error) = review {
            verdict.deny(error);
        }
    }
    // A dry run is made with our rights, so it too is only for those who have them.
    if !verdict.is_allowed() {
        return verdict;
    }
    for requested in children {
        let dry_run = match requested.trial {
            Trial::None => continue,
            Trial::DryRun => DryRun::new(&requested.field, &requested.child, namespace),
            Trial::Prepared(dry_run) => *dry_run,
        };
        verdict.extend(dry_run.verdict(cluster).await);
    }
    verdict
}

async fn may_create(
    cluster: &Cluster,
    user: &UserInfo,
    namespace: &str,
    field: &str,
    kind: &ApiResource,
) -> Result<(), FieldError> {
    let action = SubjectAccessReviewSpec {
        resource_attributes: Some(ResourceAttributes {
            verb: Some("create".into()),
            namespace: Some(namespace.into()),
            group: Some(kind.group.clone()),
            resource: Some(kind.plural.clone()),
            ..Default::default()
        }),
        ..Default::default()
    };
    let review = tokio::time::timeout(REVIEW_DEADLINE, cluster.allows(user, action)).await;
    let detail = match review.unwrap_or(Err(ApiError::Timeout(REVIEW_DEADLINE))) {
        Ok(true) => return Ok(()),
        Ok(false) => format!(
            "you may not create {} in this namespace, so none will be created for you",
            kind.plural
        ),
        Err(error) => format!(
            "cannot find out whether you may create {}: {error}",
            kind.plural
        ),
    };
    Err(FieldError::forbidden(field, detail))
}
