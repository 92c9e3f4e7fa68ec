//! Paged lists.

use super::{ApiError, Call, Cluster, Collection};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use serde::{Deserialize, de::DeserializeOwned};

const PAGE_SIZE: u32 = 500;

#[derive(Deserialize)]
struct Page<T> {
    metadata: ListMeta,
    items: Vec<T>,
}

/// Reads a whole collection once.
pub async fn list<T: DeserializeOwned>(
    cluster: &Cluster,
    collection: &Collection,
) -> Result<Vec<T>, ApiError> {
    let mut items = Vec::new();
    let mut params = ListParams::default().limit(PAGE_SIZE);
    loop {
        let page: Page<T> = cluster
            .call(Call::list(collection.clone(), params.clone()))
            .await?;
        items.extend(page.items);
        match page.metadata.continue_ {
            Some(token) if !token.is_empty() => params.continue_token = Some(token),
            _ => return Ok(items),
        }
    }
}
