//! Gets a cached CronJob's template. Those that are too large to cache are read, a few at a time.

use super::{cronjob_path, facts::CronJobFacts};
use crate::{
    client::{ApiError, Call, Cluster, Portion, Shares},
    cronjob::slots::KeptTemplate,
};
use std::{sync::LazyLock, time::Duration};

/// In bytes of template. Each is held several times over while its Job is being sent.
pub static FOR_STARTS: LazyLock<Shares> = LazyLock::new(|| Shares::new(3 << 20, 9 << 20));
/// Checks ahead of a slot have room of their own, so that they never make a start wait.
pub static FOR_CHECKS: LazyLock<Shares> = LazyLock::new(|| Shares::new(1 << 20, 3 << 20));
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A template as JSON text. Its room goes back when this is dropped.
pub struct Template {
    json: Option<String>,
    _room: Option<Portion>,
}

impl Template {
    /// `None` if the CronJob has none.
    pub fn json(&self) -> Option<&str> {
        self.json.as_deref()
    }
}

/// Fails if the template is no longer the one that `cached` was planned with.
pub async fn template_of(
    cluster: &Cluster,
    cached: &CronJobFacts,
    shares: &Shares,
) -> Result<Template, ApiError> {
    let definition = cached.definition.as_ref().as_ref().ok();
    let packed = definition.and_then(|definition| definition.packed.as_ref());
    let json = match packed.map(|packed| &packed.template) {
        Some(KeptTemplate::Dropped { size }) => return read(cluster, cached, shares, *size).await,
        Some(KeptTemplate::Packed(template)) => Some(template.text()),
        Some(KeptTemplate::Absent) | None => own_template(cached),
    };
    Ok(Template { json, _room: None })
}

fn own_template(cronjob: &CronJobFacts) -> Option<String> {
    Some(cronjob.spec()?.template()?.to_owned())
}

async fn read(
    cluster: &Cluster,
    cached: &CronJobFacts,
    shares: &Shares,
    size: usize,
) -> Result<Template, ApiError> {
    let Ok(room) = tokio::time::timeout(LONGEST_WAIT, shares.take(&cached.namespace, size)).await
    else {
        return Err(ApiError::NotSent(
            "too many other large templates are in use".to_owned(),
        ));
    };
    let call = Call::get(cronjob_path(&cached.namespace, &cached.name));
    match cluster.call::<CronJobFacts>(call).await {
        Ok(fresh) if fresh.uid == cached.uid && fresh.template_hash() == cached.template_hash() => {
            Ok(Template {
                json: own_template(&fresh),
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
