//! The check for kinds that own children: no one may borrow the operator's rights, and each
//! child must pass a dry run.

use super::{Request, Verification, dry_run::DryRun};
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
pub struct Requested {
    pub field: String,
    pub child: Child,
    /// Whether its content is the user's, and so worth a dry run.
    pub try_out: bool,
}

impl<T> Request<'_, T> {
    pub(crate) fn verify_children(
        &self,
        children: Vec<Requested>,
        cluster: Option<&Cluster>,
    ) -> Verification {
        let (cluster, user, namespace) = (
            cluster.cloned(),
            self.requester(),
            self.namespace.to_owned(),
        );
        Box::pin(async move {
            let mut verdict = Verdict::default();
            let (Some(cluster), Some(user)) = (cluster, user) else {
                let detail = "cannot find out whether you may create its children, as that needs a cluster and the review's userInfo";
                verdict.deny(FieldError::forbidden("spec", detail));
                return verdict;
            };
            let mut kinds: Vec<&Requested> = children.iter().collect();
            kinds.dedup_by_key(|requested| &requested.child.resource);
            let reviews: Vec<_> = kinds
                .iter()
                .map(|r| may_create(&cluster, &user, &namespace, &r.field, &r.child.resource))
                .collect();
            verdict
                .errors
                .extend(join_all(reviews).await.into_iter().filter_map(Result::err));
            // A dry run has our rights, so it too is only for those who have them.
            if verdict.is_allowed() {
                for Requested { field, child, .. } in
                    children.into_iter().filter(|requested| requested.try_out)
                {
                    let dry_run = DryRun {
                        collection: child.collection(&namespace),
                        object: child.manifest(),
                        field,
                    };
                    verdict.extend(dry_run.verdict(&cluster).await);
                }
            }
            verdict
        })
    }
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
