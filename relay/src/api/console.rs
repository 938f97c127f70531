//! The console: its files, and the calls that its page makes.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, COOKIE, ORIGIN, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cookie::{Cookie, SameSite};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::crypto::make_token;

use super::auth::header;
use super::reply::{Arguments, Refusal, Reply, large_body};
use crate::embedded;
use crate::owner::EnrolmentStep;
use crate::owner::Proof;
use crate::owner::{Authority, OwnerRequest};
use crate::server::Relay;
use crate::server::Workspaces;

const SESSION_COOKIE: &str = "blindfill_console";
/// Pages on other ports of `localhost` can set cookies of the same name.
const MAX_COOKIES: usize = 8;
/// Names the workspace that the page shows, unless that is the main one.
const WORKSPACE: HeaderName = HeaderName::from_static("blindfill-workspace");
/// The paths at which the console's one page is served.
const PAGES: &[&str] = &[
    "/",
    "/approve/{link}",
    "/enrol",
    "/setup",
    "/logins",
    "/cards",
    "/addresses",
    "/import",
    "/rules",
    "/activity",
    "/keys",
    "/browsers",
    "/settings",
];
const SAFETY_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// One workspace's console, as one request finds it.
struct Console {
    relay: Arc<Relay>,
    session: Option<Secret>,
}

/// What anybody who loads the page may know.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsoleState {
    origin: String,
    /// Its name, once signed in. Absent for the main one.
    workspace: Option<String>,
    extension_id: String,
    signed_in: bool,
    pub has_passkey: bool,
    pub has_app: bool,
}

#[derive(Deserialize)]
struct Asked {
    request: OwnerRequest,
    proof: Option<Proof>,
}

#[derive(Deserialize)]
struct Enrolment {
    invitation: Secret,
    step: EnrolmentStep,
}

pub fn router(workspaces: Arc<Workspaces>) -> Router<Arc<Workspaces>> {
    let pages = PAGES.iter().fold(Router::new(), |router, path| {
        router.route(path, get(async || file("index.html")))
    });
    pages
        .route(
            "/assets/{name}",
            get(async |Path(name): Path<String>| file(&name)),
        )
        .route("/console/state", get(state))
        .route("/console/challenge", post(challenge))
        .route("/console/ask", post(ask))
        .route("/console/enrol", post(enrol))
        .route("/console/sign-out", post(sign_out))
        .layer(from_fn_with_state(workspaces, protect))
}

/// A cookie for `localhost` goes to and from every port, so the origin is checked exactly.
async fn protect(
    State(workspaces): State<Arc<Workspaces>>,
    request: Request,
    next: Next,
) -> Reply<Response> {
    let origin = workspaces
        .host
        .addresses
        .console
        .origin()
        .ascii_serialization();
    if request.method() == Method::POST && header(request.headers(), ORIGIN) != origin {
        return Err(Code::Forbidden
            .because(format!("Only the console at {origin} may do this."))
            .into());
    }
    let mut response = next.run(request).await;
    for (name, value) in SAFETY_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

fn file(name: &str) -> Reply<Response> {
    let missing =
        || Refusal(Code::NotFound.because("The console has no such file. Reload the page."));
    let contents = embedded::console_file(name).ok_or_else(missing)?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => return Err(missing()),
    };
    Ok(([(CONTENT_TYPE, kind)], contents).into_response())
}

async fn state(console: Console) -> Json<ConsoleState> {
    let (has_passkey, has_app) = console.relay.owner.enrolled();
    Json(ConsoleState {
        origin: console
            .relay
            .host
            .addresses
            .console
            .origin()
            .ascii_serialization(),
        workspace: console
            .relay
            .workspace()
            .name
            .clone()
            .filter(|_| console.session.is_some()),
        extension_id: embedded::extension_id(),
        signed_in: console.session.is_some(),
        has_passkey,
        has_app,
    })
}

async fn challenge(console: Console) -> Reply {
    Ok(Json(console.relay.owner.passkey_challenge()?))
}

/// A proof covers this one request. It also starts a session, which can look but not allow.
async fn ask(console: Console, request: Request) -> Reply<Response> {
    let has_session = console.session.is_some();
    let Arguments(body) = match has_session {
        true => large_body(request).await?,
        false => Arguments::from_request(request, &()).await?,
    };
    let Asked { request, proof } = parse(body)?;
    let authority = match proof {
        Some(proof) => console.relay.owner.check_proof(proof).await?,
        None if has_session => Authority::Session,
        None => Authority::Nobody,
    };
    let cookie = console
        .start_session_if(authority > Authority::Session && !has_session)
        .await?;
    let reply: Reply = console
        .relay
        .owner
        .administer(authority, request)
        .await
        .map(Json)
        .map_err(Refusal);
    Ok((cookie, reply).into_response())
}

async fn enrol(console: Console, Arguments(body): Arguments) -> Reply<Response> {
    let Enrolment { invitation, step } = parse(body)?;
    let finishes = matches!(step, EnrolmentStep::Finish { .. });
    let reply = console.relay.owner.enrol(&invitation, step).await?;
    Ok((console.start_session_if(finishes).await?, Json(reply)).into_response())
}

async fn sign_out(console: Console) -> Reply {
    if let Some(token) = &console.session {
        console.relay.owner.sessions.take("", token).await?;
    }
    Ok(Json(json!({ "signedOut": console.session.is_some() })))
}

impl FromRequestParts<Arc<Workspaces>> for Console {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, workspaces: &Arc<Workspaces>) -> Reply<Self> {
        let relay = match header(&request.headers, WORKSPACE) {
            "" => workspaces.main.clone(),
            id => workspaces.with_id(id).await?,
        };
        let mut console = Self {
            relay,
            session: None,
        };
        let name = console.cookie_name();
        let cookies = Cookie::split_parse(header(&request.headers, COOKIE)).flatten();
        let tokens = cookies
            .filter(|cookie| cookie.name() == name)
            .map(|it| it.value().into());
        for token in tokens.take(MAX_COOKIES).collect::<Vec<Secret>>() {
            if console
                .relay
                .owner
                .sessions
                .peek("", &token)
                .await?
                .is_some()
            {
                console.session = Some(token);
            }
        }
        Ok(console)
    }
}

impl Console {
    fn cookie_name(&self) -> String {
        format!("{SESSION_COOKIE}{}", self.relay.workspace().mark())
    }

    async fn start_session_if(&self, is_earned: bool) -> Result<Option<[(HeaderName, String); 1]>> {
        if !is_earned {
            return Ok(None);
        }
        let token = make_token("");
        self.relay.owner.sessions.put("", &token, ()).await?;
        let cookie = Cookie::build((self.cookie_name(), token.expose()))
            .path("/console")
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(self.relay.host.addresses.console.scheme() == "https");
        Ok(Some([(SET_COOKIE, cookie.to_string())]))
    }
}

/// The parser's own message may quote a password.
fn parse<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|_| {
        Code::InvalidArguments
            .because("The relay does not understand this request. Reload the page.")
    })
}
