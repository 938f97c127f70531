//! The two WebSocket routes: the extension's bridge, and a driver's way into its key's browser.

use std::sync::{Arc, LazyLock};

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::Response;
use extension_core::error::Code;
use extension_core::frame::MAX_FRAME_BYTES;
use guard::MAX_MESSAGE_BYTES;

use super::auth::header;
use super::reply::Reply;
use crate::embedded;
use crate::server::Workspaces;

/// Frames are small, and there may be many idle sockets.
const BRIDGE_BUFFER_BYTES: usize = 1 << 10;

static EXTENSION_ORIGIN: LazyLock<String> =
    LazyLock::new(|| format!("chrome-extension://{}", embedded::extension_id()));

pub async fn extension(
    State(workspaces): State<Arc<Workspaces>>,
    Path(browser_id): Path<String>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Reply<Response> {
    if headers.contains_key(ORIGIN) && header(&headers, ORIGIN) != *EXTENSION_ORIGIN {
        return Err(Code::Forbidden
            .because("Only the Blindfill extension connects here.")
            .into());
    }
    let relay = workspaces.marked_in(&browser_id).await?;
    let upgrade = upgrade
        .max_message_size(MAX_FRAME_BYTES)
        .max_frame_size(MAX_FRAME_BYTES);
    let upgrade = upgrade.read_buffer_size(BRIDGE_BUFFER_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| relay.serve_extension(&browser_id, socket).await))
}

pub async fn driver(
    State(workspaces): State<Arc<Workspaces>>,
    Path(token): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Reply<Response> {
    let browser = async {
        workspaces
            .marked_in(&token)
            .await?
            .browsers
            .browser_for_driver(&token.as_str().into())
            .await
    }
    .await;
    // Drivers show little of a failed connection, so the cause goes to the relay's output too.
    let browser = browser.inspect_err(|error| tracing::warn!("A driver was refused: {error}"))?;
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(|socket| browser.serve(socket)))
}
