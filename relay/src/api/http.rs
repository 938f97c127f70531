//! The plain HTTP routes for keys.

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::reply::{Arguments, Reply};
use crate::server::Caller;

pub async fn describe() -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/json")],
        include_str!("../../../docs/openapi.json"),
    )
}

pub async fn list_tools(Extension(caller): Extension<Caller>) -> Json<Value> {
    Json(json!({ "tools": super::mcp::tools_for(|access| caller.key.may(access)) }))
}

pub async fn call_tool(
    Extension(caller): Extension<Caller>,
    name: Result<Path<String>, PathRejection>,
    Arguments(arguments): Arguments,
) -> Reply {
    let name = name.map(|Path(name)| name).unwrap_or_default();
    Ok(Json(caller.call(&name, arguments).await?))
}

pub async fn issue_token(
    Extension(caller): Extension<Caller>,
    Arguments(arguments): Arguments,
) -> Reply {
    let reply = caller
        .relay
        .fills
        .issue_token(&caller.key, arguments)
        .await?;
    Ok(Json(json!(reply)))
}

pub async fn exchange_token(
    Extension(caller): Extension<Caller>,
    Arguments(arguments): Arguments,
) -> Reply {
    Ok(Json(json!(caller.exchange_token(arguments).await?)))
}

pub async fn bridge_credentials(Extension(caller): Extension<Caller>) -> Reply {
    Ok(Json(json!(caller.bridge_credentials().await?)))
}
