//! What load balancers and monitoring ask. None of it takes a key.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use extension_core::error::Code;
use serde_json::{Value, json};

use super::auth::asked_host;
use super::reply::Reply;
use crate::metrics;
use crate::server::Workspaces;

pub async fn alive() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

pub async fn ready(State(workspaces): State<Arc<Workspaces>>) -> Reply {
    workspaces.require_ready().await?;
    Ok(alive().await)
}

pub async fn metrics(
    State(workspaces): State<Arc<Workspaces>>,
    headers: HeaderMap,
) -> Reply<impl IntoResponse> {
    let console = &workspaces.host.addresses.console;
    let is_public =
        console.scheme() == "https" && asked_host(&headers).as_deref() == console.host_str();
    if is_public
        || ["forwarded", "x-forwarded-for"]
            .iter()
            .any(|name| headers.contains_key(*name))
    {
        return Err(Code::Forbidden
            .because("Metrics are not served through the proxy. Ask the relay at its own address.")
            .into());
    }
    Ok((
        [(CONTENT_TYPE, metrics::CONTENT_TYPE)],
        workspaces.metrics(),
    ))
}
