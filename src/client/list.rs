//! Paged lists.

use super::{ApiError, Call, Cluster, Collection};
use serde::{Deserialize, de::DeserializeOwned};

/// Reads a whole collection once.
pub async fn list<T: DeserializeOwned>(
    cluster: &Cluster,
    collection: &Collection,
) -> Result<Vec<T>, ApiError> {
    let (mut items, mut token) = (Vec::new(), String::new());
    loop {
        let resume =
            percent_encoding::utf8_percent_encode(&token, percent_encoding::NON_ALPHANUMERIC);
        let call = Call::get(collection.0.clone()).query(&format!("limit=500&continue={resume}"));
        let page: Page<T> = cluster.call(call).await?;
        items.extend(page.items);
        token = page.metadata.continue_.unwrap_or_default();
        if token.is_empty() {
            return Ok(items);
        }
    }
}

#[derive(Deserialize)]
struct Page<T> {
    metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta,
    items: Vec<T>,
}
