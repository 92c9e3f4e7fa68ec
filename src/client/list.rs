//! Paged lists.

use super::{ApiError, Call, Cluster, Collection, ResourceVersion};
use kube::api::ListParams;
use serde::{Deserialize, de::DeserializeOwned};

const PAGE_SIZE: u32 = 500;

/// One answer to a list request.
#[derive(Deserialize)]
pub struct Page<T> {
    pub metadata: PageMetadata,
    pub items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageMetadata {
    pub resource_version: ResourceVersion,
    #[serde(default, rename = "continue")]
    continue_token: String,
}

impl PageMetadata {
    /// What to ask for the next page with, unless this is the last.
    pub fn into_continue_token(self) -> Option<String> {
        if self.continue_token.is_empty() {
            None
        } else {
            Some(self.continue_token)
        }
    }
}

/// Reads a whole collection once.
pub async fn list<T: DeserializeOwned>(
    cluster: &Cluster,
    collection: &Collection,
) -> Result<Vec<T>, ApiError> {
    list_matching(cluster, collection, ListParams::default()).await
}

/// Reads the objects that the selectors in `params` match.
pub async fn list_matching<T: DeserializeOwned>(
    cluster: &Cluster,
    collection: &Collection,
    params: ListParams,
) -> Result<Vec<T>, ApiError> {
    let mut items = Vec::new();
    let mut params = params.limit(PAGE_SIZE);
    loop {
        let page: Page<T> = cluster
            .call(Call::list(collection.clone(), params.clone()))
            .await?;
        items.extend(page.items);
        params.continue_token = page.metadata.into_continue_token();
        if params.continue_token.is_none() {
            return Ok(items);
        }
    }
}

/// The version that a collection has reached, at the cost of one object's metadata.
///
/// A role may allow a list only with the `field_selector` that names one object.
pub async fn current_version(
    cluster: &Cluster,
    collection: Collection,
    field_selector: Option<String>,
) -> Result<ResourceVersion, ApiError> {
    #[derive(Deserialize)]
    struct Head {
        metadata: PageMetadata,
    }
    let params = ListParams {
        field_selector,
        ..ListParams::default().limit(1)
    };
    let call = Call::list(collection, params).metadata_only();
    Ok(cluster.call::<Head>(call).await?.metadata.resource_version)
}
