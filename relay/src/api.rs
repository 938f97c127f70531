//! The relay's HTTP surface. This layer works out who is calling, and leaves the rest to `server`.

mod auth;
mod console;
pub mod folder_key;
mod health;
mod http;
pub mod locked;
pub mod mcp;
pub mod owner;
mod reply;
mod sockets;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use extension_core::error::Code;

pub use self::console::ConsoleState;
use self::owner::OwnerEndpoint;
use self::reply::Refusal;
use crate::server::Workspaces;

/// The largest request body. A tool's arguments are far smaller.
pub const MAX_BODY_BYTES: usize = 1 << 20;

pub fn router(relay: Arc<Workspaces>, owner: OwnerEndpoint) -> Router {
    let for_keys = Router::new()
        .route("/v1/tools", get(http::list_tools))
        .route("/v1/tools/{name}", post(http::call_tool))
        .route("/v1/vault/tokens", post(http::issue_token))
        .route("/v1/vault/tokens/exchange", post(http::exchange_token))
        .route("/v1/bridge/credentials", post(http::bridge_credentials))
        .route("/mcp", mcp::route(relay.main.workspace()))
        .route_layer(from_fn_with_state(relay.clone(), auth::require_key));
    let for_owner = Router::new()
        .route("/v1/owner", get(owner::challenge).post(owner::serve))
        .route("/v1/owner/backup", post(owner::back_up))
        .with_state((relay.clone(), Arc::new(owner)));
    Router::new()
        .merge(for_keys)
        .merge(for_owner)
        .merge(console::router(relay.clone()))
        .route("/v1/openapi.json", get(http::describe))
        .route("/metrics", get(health::metrics))
        .route("/cdp/{token}", get(sockets::driver))
        .fallback(async || {
            Refusal(Code::NotFound.because("There is nothing at this path. See docs/tools.md."))
        })
        .method_not_allowed_fallback(async || {
            Refusal(
                Code::InvalidArguments
                    .because("This path does not take that method. See docs/tools.md."),
            )
        })
        .layer(from_fn_with_state(relay.clone(), auth::require_own_origin))
        .route("/v1/bridge/{browser_id}", get(sockets::extension))
        .layer(from_fn_with_state(relay.clone(), auth::require_own_host))
        // Probes name the machine in whatever way they know it, and learn nothing of the vault.
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(relay)
}
