//! Paged lists.

use super::{ApiError, Call, Cluster, Collection, ResourceVersion, page::PageMetadata};
use kube::api::ListParams;
use serde::{Deserialize, de::DeserializeOwned};

const PAGE_SIZE: u32 = 500;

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
    visit_matching(cluster, collection, params, |item| items.push(item)).await?;
    Ok(items)
}

/// Like [`list_matching`], for a caller that keeps less than all.
pub async fn visit_matching<T: DeserializeOwned>(
    cluster: &Cluster,
    collection: &Collection,
    params: ListParams,
    mut visit: impl FnMut(T),
) -> Result<(), ApiError> {
    let mut params = params.limit(PAGE_SIZE);
    loop {
        let call = Call::list(collection.clone(), params.clone());
        let metadata = cluster.page(call).await?.visit(&mut visit).await?;
        params.continue_token = metadata.into_continue_token();
        if params.continue_token.is_none() {
            return Ok(());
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
