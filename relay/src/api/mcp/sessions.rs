//! The sessions of the revision that has them. Each counts only for the key that opened it. They
//! are capped, since many clients never close theirs.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use extension_core::key::Key;
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::{
    SessionState, SessionStore, SessionStoreError,
};
use rmcp::transport::streamable_http_server::{SessionId, SessionManager};
use store::crypto::{decode, encode};
use store::{ExpiringMap, Workspace};
use vault::access::AgentKey;

use crate::api::auth::header;
use crate::server::Caller;

const MAX_PER_KEY: usize = 64;
/// Agents sit idle for hours between tasks, and some clients do not recover from a lost session.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// A client that says more of itself has a session on one relay only.
const MAX_SHARED_BYTES: usize = 8 << 10;
const HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
/// Takes the place of an id that is not the caller's, which is then answered like one that has ended.
const NO_SESSION: &str = "none";

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    pub shared: Option<Arc<dyn SessionStore>>,
    /// Clients get each id with a tag for their key, which any relay of the vault can check.
    tagging: Key,
    /// By key, least recently used first.
    owned: Mutex<HashMap<String, VecDeque<SessionId>>>,
}

/// What a client said of itself when it began, so that any relay can carry its session on.
struct Shared(ExpiringMap<SessionState>);

#[async_trait::async_trait]
impl SessionStore for Shared {
    async fn load(&self, id: &str) -> Result<Option<SessionState>, SessionStoreError> {
        Ok(self.0.peek(id, &id.into()).await?)
    }

    async fn store(&self, id: &str, state: &SessionState) -> Result<(), SessionStoreError> {
        if serde_json::to_vec(state)?.len() > MAX_SHARED_BYTES {
            return Ok(());
        }
        Ok(self.0.replace(id, &id.into(), state.clone()).await?)
    }

    async fn delete(&self, id: &str) -> Result<(), SessionStoreError> {
        Ok(self.0.take(id, &id.into()).await.map(drop)?)
    }
}

impl Sessions {
    pub fn new(main: &Workspace) -> Self {
        let expiring = ExpiringMap::new(main, "mcp sessions", IDLE_LIMIT.as_millis() as i64, 1);
        let shared = main
            .database
            .is_shared()
            .then(|| Arc::new(Shared(expiring)) as _);
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_LIMIT);
        let tagging = main.derive_key("mcp session ids");
        Self {
            manager: Arc::new(manager),
            shared,
            tagging,
            owned: Mutex::default(),
        }
    }

    fn tagged(&self, key: &AgentKey, id: &str) -> String {
        format!(
            "{id}.{}",
            encode(&self.tagging.sign(&[key.id.as_bytes(), b".", id.as_bytes()]))
        )
    }

    /// The session's own id, if the tag is for this key.
    fn untagged(&self, key: &AgentKey, tagged: &str) -> Option<SessionId> {
        let (id, tag) = tagged.rsplit_once('.')?;
        let is_own = self
            .tagging
            .verifies(&[key.id.as_bytes(), b".", id.as_bytes()], &decode(tag)?);
        is_own.then(|| id.into())
    }

    /// Gives the session that must end to make room, if one must.
    fn note_use(&self, key: &AgentKey, id: SessionId) -> Option<SessionId> {
        let mut owned = self.owned.lock();
        let sessions = owned.entry(key.id.clone()).or_default();
        sessions.retain(|own| *own != id);
        sessions.push_back(id);
        if sessions.len() > MAX_PER_KEY {
            sessions.pop_front()
        } else {
            None
        }
    }

    fn note_end(&self, key: &AgentKey, id: &SessionId) {
        if let Some(sessions) = self.owned.lock().get_mut(&key.id) {
            sessions.retain(|own| own != id);
        }
    }
}

pub async fn attend(
    State(sessions): State<Arc<Sessions>>,
    Extension(Caller { key, .. }): Extension<Caller>,
    mut request: Request,
    next: Next,
) -> Response {
    let continued = sessions.untagged(&key, header(request.headers(), HEADER));
    if let Some(given) = request.headers_mut().get_mut(HEADER) {
        *given = header_value(continued.as_deref().unwrap_or(NO_SESSION));
    }
    if request.method() == Method::DELETE {
        continued.iter().for_each(|id| sessions.note_end(&key, id));
        return next.run(request).await;
    }
    let mut response = next.run(request).await;
    // One that goes on may have begun on another relay.
    let mut used = continued.filter(|_| response.status().is_success());
    if let Some(opened) = response.headers_mut().get_mut(HEADER) {
        let id = SessionId::from(opened.to_str().unwrap_or_default());
        *opened = header_value(&sessions.tagged(&key, &id));
        used = Some(id);
    }
    if let Some(ended) = used.and_then(|id| sessions.note_use(&key, id)) {
        // It may have ended already.
        let _ = sessions.manager.close_session(&ended).await;
        if let Some(shared) = &sessions.shared {
            let _ = shared.delete(&ended).await;
        }
    }
    response
}

fn header_value(id: &str) -> HeaderValue {
    HeaderValue::from_str(id).expect("ids and tags are printable ASCII")
}
