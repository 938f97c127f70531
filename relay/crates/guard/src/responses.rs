//! What the servers sent to each tab, seen on sessions that no driver can use. A payment is compared
//! with this, because a driver can change anything in the page itself.
//!
//! Only addresses and headers are kept here. The bodies stay in the browser until a payment needs
//! them.

mod log;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::Result;
use extension_core::uri::PageUrl;
use futures_util::future::join_all;
use parking_lot::Mutex;
use seal::{Response, ResponseKind, ServedCheckout, Shop};
use serde_json::{Value, json};
use tokio::time::timeout;

use self::log::{Exchange, Log};
use crate::chromium::pipe::Message;
use crate::filter::targets::TargetInfo;
use crate::pages::Pages;

/// How much of one tab's bodies the browser keeps for the guard.
const KEPT_BYTES_PER_TAB: usize = 32 << 20;
const KEPT_BYTES_PER_BODY: usize = 8 << 20;
/// A tab answers nothing while it runs a long script or waits for its next page.
const READ_PATIENCE: Duration = Duration::from_secs(3);

pub struct Responses {
    pages: Pages,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The session that attaches to each new tab.
    browser_session: String,
    /// By session: one for each tab, and one for each service worker of a tab.
    logs: HashMap<String, Log>,
}

impl Responses {
    pub fn new(pages: Pages) -> Self {
        Self {
            pages,
            state: Mutex::default(),
        }
    }

    /// From now on each new tab waits until it is being recorded.
    pub async fn start(&self) -> Result<()> {
        let pipe = &self.pages.pipe;
        let attached = pipe
            .call(None, "Target.attachToBrowserTarget", json!({}))
            .await?;
        let session = attached["sessionId"].as_str().unwrap_or_default();
        session.clone_into(&mut self.state.lock().browser_session);
        let tabs = auto_attach("page", true);
        pipe.call(Some(session), "Target.setAutoAttach", tabs)
            .await
            .map(drop)
    }

    /// Takes an event, and says whether it was for one of these sessions.
    pub fn on_event(&self, event: &Message) -> bool {
        let (Some(session), Some(method)) = (event.session_id, event.method) else {
            return false;
        };
        let mut state = self.state.lock();
        if session != state.browser_session && !state.logs.contains_key(session) {
            return false;
        }
        if method.starts_with("Target.") {
            self.on_target_event(
                &mut state,
                session,
                method,
                &event.params().unwrap_or_default(),
            );
        } else if let Some((frame, url)) = state.logs.get_mut(session).and_then(|it| it.note(event))
        {
            drop(state);
            let mut router = self.pages.router.lock();
            router.card_frames.expect(frame, &url);
        }
        true
    }

    /// The tabs that show this address. The extension's ids for tabs are not the protocol's, so
    /// where there are several, a payment must agree with all of them.
    pub fn tabs_at(&self, page: &PageUrl) -> Vec<TargetInfo> {
        self.pages
            .find(|it| it.kind == "page" && PageUrl::parse(&it.url).as_ref() == Some(page))
    }

    /// The ids of the documents in these tabs. Empty if the loading of any was not seen.
    pub fn documents_in(&self, tabs: &[TargetInfo]) -> Vec<String> {
        let state = self.state.lock();
        let document = |tab: &TargetInfo| {
            let log = state
                .logs
                .values()
                .find(|it| it.target_id == tab.target_id)?;
            log.document_id().map(str::to_owned)
        };
        tabs.iter()
            .map(document)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// The present address of each frame in these tabs that is a target of its own.
    pub fn frames_in(&self, tabs: &[TargetInfo]) -> Vec<TargetInfo> {
        let mut frames = self.pages.find(|it| it.kind == "iframe");
        let state = self.state.lock();
        let is_wanted = |log: &&Log| tabs.iter().any(|it| it.target_id == log.target_id);
        let logs: Vec<_> = state.logs.values().filter(is_wanted).collect();
        frames.retain(|frame| logs.iter().any(|it| it.has_frame(&frame.target_id)));
        frames
    }

    /// The shop's checkout, as its server sent it.
    pub async fn served(&self, shop: Shop) -> Arc<ServedCheckout> {
        let responses = self.read(&shop.documents).await;
        let unread = ServedCheckout::new(shop.clone(), &[]);
        let parsed = tokio::task::spawn_blocking(move || ServedCheckout::new(shop, &responses));
        Arc::new(parsed.await.unwrap_or(unread))
    }

    /// What these documents were sent. Empty if any of them is gone or was not the server's own.
    async fn read(&self, documents: &[String]) -> Vec<Response> {
        let reads = join_all(documents.iter().map(|it| self.read_document(it)));
        let all = timeout(READ_PATIENCE, reads).await.unwrap_or_default();
        all.into_iter()
            .collect::<Option<Vec<_>>>()
            .unwrap_or_default()
            .concat()
    }

    async fn read_document(&self, document: &str) -> Option<Vec<Response>> {
        let session = {
            let state = self.state.lock();
            let mut logs = state.logs.iter();
            logs.find(|(_, it)| it.document_id() == Some(document))?
                .0
                .clone()
        };
        // The reply also comes after the events of every response that the page has used.
        let shown = self.ask(&session, "Page.getFrameTree", json!({})).await?;
        if shown["frameTree"]["frame"]["loaderId"] != document {
            return None;
        }
        let exchanges = self.state.lock().evidence(&session, &self.pages)?;
        let read = exchanges
            .into_iter()
            .map(|it| self.with_bodies(&session, it));
        let responses: Vec<_> = join_all(read).await.into_iter().flatten().collect();
        let has_page = responses.iter().any(|it| it.kind == ResponseKind::Page);
        has_page.then_some(responses)
    }

    async fn with_bodies(&self, session: &str, exchange: Exchange) -> Option<Response> {
        let (id, mut response) = (json!({ "requestId": exchange.id }), exchange.response);
        if exchange.has_request_body {
            let sent = self
                .ask(session, "Network.getRequestPostData", id.clone())
                .await;
            response.request_body = text_of(&sent?, "postData")?;
        }
        if !exchange.is_answered {
            return Some(response);
        }
        let received = self
            .pages
            .pipe
            .call(Some(session), "Network.getResponseBody", id)
            .await;
        // A driver can fill the browser's store of bodies until an earlier one is dropped.
        response.is_withheld = received
            .as_ref()
            .is_err_and(|it| it.to_string().contains("evicted"));
        // The browser has no body that the page never read, but the request still says something.
        let is_needed = match response.kind {
            ResponseKind::Page => true,
            ResponseKind::Data => false,
            ResponseKind::Frame | ResponseKind::Script => !response.is_withheld,
        };
        response.body = match received.ok().and_then(|it| text_of(&it, "body")) {
            None if is_needed => return None,
            body => body.unwrap_or_default(),
        };
        Some(response)
    }

    async fn ask(&self, session: &str, method: &str, params: Value) -> Option<Value> {
        self.pages
            .pipe
            .call(Some(session), method, params)
            .await
            .ok()
    }

    fn on_target_event(&self, state: &mut State, parent: &str, method: &str, about: &Value) {
        let session = about["sessionId"].as_str().unwrap_or_default();
        if method == "Target.detachedFromTarget" {
            state
                .logs
                .retain(|id, log| id != session && log.parent != session);
        } else if method == "Target.attachedToTarget" {
            let tell = |method, params| self.pages.pipe.tell(Some(session), method, params);
            let info = &about["targetInfo"];
            let limits = json!({
                "maxTotalBufferSize": KEPT_BYTES_PER_TAB,
                "maxResourceBufferSize": KEPT_BYTES_PER_BODY,
                // No request's body, which may hold a password, is sent here unasked.
                "maxPostDataSize": 1,
            });
            tell("Network.enable", limits);
            if info["type"] == "page" {
                tell("Target.setAutoAttach", auto_attach("service_worker", false));
            }
            tell("Runtime.runIfWaitingForDebugger", json!({}));
            let target_id = info["targetId"].as_str().unwrap_or_default();
            state
                .logs
                .insert(session.to_owned(), Log::new(target_id, parent));
        }
    }
}

impl State {
    /// A tab's exchanges, oldest first. Each that a driver may have changed or kept from the page
    /// is marked as withheld, since leaving it out would hide what the server said.
    ///
    /// A service worker may be a driver's, and can answer with anything. So its answer counts only
    /// if it is the very response that the worker got from the network for the same address.
    fn evidence(&self, session: &str, pages: &Pages) -> Option<Vec<Exchange>> {
        let from_network = |exchange: &Exchange| {
            if !exchange.is_from_worker {
                return Some(exchange.clone());
            }
            let workers = self.logs.values().filter(|it| it.parent == session);
            let mut fetched = workers.flat_map(Log::exchanges);
            fetched.find_map(|it| exchange.passed_on_from(it))
        };
        let log = self.logs.get(session)?;
        let mut evidence: Vec<_> = log
            .forgotten()?
            .iter()
            .map(|it| Exchange::withheld(it))
            .collect();
        // A navigation that brought no document is no part of this one.
        let exchanges = log
            .exchanges()
            .filter(|it| it.is_answered || it.response.kind != ResponseKind::Page);
        let (replaced, fetched): (Vec<_>, Vec<_>) = exchanges
            .map(|it| ((it, log.is_replaced(it)), from_network(it)))
            .unzip();
        let router = pages.router.lock();
        for ((exchange, is_replaced), fetched) in replaced.into_iter().zip(fetched) {
            let is_kept_back = |url: &String| {
                router.rewritten.has(url) || !exchange.is_answered && router.rewritten.is_held(url)
            };
            match fetched.filter(|it| !it.has_failed && !it.addresses.iter().any(is_kept_back)) {
                _ if is_replaced => evidence.push(exchange.request_alone()),
                Some(untouched) => evidence.push(untouched),
                None => evidence.extend(exchange.addresses.iter().map(|it| Exchange::withheld(it))),
            }
        }
        Some(evidence)
    }
}

fn auto_attach(kind: &str, waits: bool) -> Value {
    json!({ "autoAttach": true, "flatten": true, "waitForDebuggerOnStart": waits, "filter": [{ "type": kind }] })
}

fn text_of(reply: &Value, name: &str) -> Option<String> {
    let text = reply[name].as_str()?;
    if reply["base64Encoded"] != true {
        return Some(text.to_owned());
    }
    Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(text).ok()?).into_owned())
}
