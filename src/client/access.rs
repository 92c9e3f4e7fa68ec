//! Asks the API server who someone is and what they may do.

use super::{ApiError, Call, Cluster, Collection};
use k8s_openapi::api::{
    authentication::v1::{TokenReview, UserInfo},
    authorization::v1::{SubjectAccessReview, SubjectAccessReviewSpec},
};
use serde_json::json;

impl Cluster {
    /// The user that a bearer token stands for.
    pub(crate) async fn authenticate(&self, token: &str) -> Result<Option<UserInfo>, ApiError> {
        let review = json!({"spec": {"token": token}});
        let review: TokenReview = self
            .call(Call::create(Collection::of::<TokenReview>(None), &review))
            .await?;
        match review.status {
            Some(status) if status.authenticated == Some(true) => Ok(status.user),
            _ => Ok(None),
        }
    }

    /// Whether `user` may do `action`.
    pub(crate) async fn allows(
        &self,
        user: &UserInfo,
        action: SubjectAccessReviewSpec,
    ) -> Result<bool, ApiError> {
        let UserInfo {
            username,
            uid,
            groups,
            extra,
        } = user.clone();
        let spec = SubjectAccessReviewSpec {
            user: username,
            uid,
            groups,
            extra,
            ..action
        };
        let review = json!({"spec": spec});
        let reviews = Collection::of::<SubjectAccessReview>(None);
        let review: SubjectAccessReview = self.call(Call::create(reviews, &review)).await?;
        Ok(review.status.is_some_and(|status| status.allowed))
    }
}
