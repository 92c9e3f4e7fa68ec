//! Reads the templates that are too large to cache, a few at a time.

use super::{cronjob_path, facts::CronJobFacts};
use crate::client::{ApiError, Call, Cluster, Portion, Shares};
use std::{borrow::Cow, sync::LazyLock};

/// In bytes of template. Each is held several times over while its Job is being sent.
static IN_USE: LazyLock<Shares> = LazyLock::new(|| Shares::new(3 << 20, 8 << 20));

/// A CronJob with its template. Its room goes back when this is dropped.
pub struct WithTemplate<'a> {
    pub cronjob: Cow<'a, CronJobFacts>,
    _room: Option<Portion>,
}

/// Fails if the template is no longer the one that `cached` was planned with.
pub async fn with_template<'a>(
    cluster: &Cluster,
    cached: &'a CronJobFacts,
) -> Result<WithTemplate<'a>, ApiError> {
    let Some(size) = cached.dropped_template_size() else {
        return Ok(WithTemplate {
            cronjob: Cow::Borrowed(cached),
            _room: None,
        });
    };
    let room = IN_USE.take(&cached.namespace, size).await;
    let call = Call::get(cronjob_path(&cached.namespace, &cached.name));
    match cluster.call::<CronJobFacts>(call).await {
        Ok(fresh) if fresh.uid == cached.uid && fresh.template_hash() == cached.template_hash() => {
            Ok(WithTemplate {
                cronjob: Cow::Owned(fresh),
                _room: room,
            })
        }
        Ok(_) => Err(ApiError::NotSent(
            "its template has just changed".to_owned(),
        )),
        Err(error) => Err(ApiError::NotSent(format!(
            "its template cannot be read: {error}"
        ))),
    }
}
