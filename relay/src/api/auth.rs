//! The checks in front of every route: the host asked for, the page asking, and the key.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::Response;
use extension_core::error::Code;
use url::Url;

use super::reply::Reply;
use crate::server::Workspaces;

/// A page whose own name has been pointed at this machine still sends that name.
pub async fn require_own_host(
    State(workspaces): State<Arc<Workspaces>>,
    request: Request,
    next: Next,
) -> Reply<Response> {
    let addresses = &workspaces.host.addresses;
    let own = [&addresses.relay, &addresses.console].map(Url::host_str);
    match asked_host(request.headers()).as_deref() {
        Some("localhost" | "127.0.0.1" | "[::1]") => Ok(next.run(request).await),
        Some(host) if own.contains(&Some(host)) => Ok(next.run(request).await),
        _ => Err(Code::Forbidden
            .because("The relay does not answer to that Host. Use its own address, or start it with --public-url.")
            .into()),
    }
}

/// Programs send no `Origin`. Of web pages, only the relay's own are served.
pub async fn require_own_origin(
    State(workspaces): State<Arc<Workspaces>>,
    request: Request,
    next: Next,
) -> Reply<Response> {
    let headers = request.headers();
    let origin = header(headers, ORIGIN);
    let is_own = origin.strip_prefix("http://") == Some(header(headers, HOST))
        || origin
            == workspaces
                .host
                .addresses
                .console
                .origin()
                .ascii_serialization();
    if headers.contains_key(ORIGIN) && !is_own {
        return Err(Code::Forbidden
            .because("Other sites' pages cannot call the relay. Call it from a program.")
            .into());
    }
    Ok(next.run(request).await)
}

/// Leaves the caller in the request's extensions.
pub async fn require_key(
    State(workspaces): State<Arc<Workspaces>>,
    mut request: Request,
    next: Next,
) -> Reply<Response> {
    let credentials = header(request.headers(), AUTHORIZATION).split_once(' ');
    let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let bearer = bearer.map_or("", |(_, token)| token.trim()).into();
    request
        .extensions_mut()
        .insert(workspaces.authenticate(&bearer).await?);
    Ok(next.run(request).await)
}

pub fn asked_host(headers: &HeaderMap) -> Option<String> {
    Some(
        Url::parse(&format!("http://{}", header(headers, HOST)))
            .ok()?
            .host_str()?
            .to_owned(),
    )
}

/// A header's value, or nothing if it is absent or not text.
pub fn header(headers: &HeaderMap, name: HeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}
