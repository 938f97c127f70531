//! Which of the browser's events reach a driver, and what they teach about targets and sessions.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{Session, SessionRouter};
use crate::chromium::paused::Paused;
use crate::chromium::pipe::{Message, raw};
use crate::filter::targets::TargetInfo;
use crate::filter::withheld::escapes_scrubbing;

/// What a suspended driver is still told, by prefix: enough to keep track of pages and requests.
const WHILE_SUSPENDED: &[&str] = &[
    "DOM.documentUpdated",
    "Inspector.",
    "Network.loading",
    "Network.request",
    "Network.response",
    "Page.",
    "Runtime.executionContext",
];

/// The parameters of every `Target` event.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct TargetEvent {
    session_id: String,
    target_id: String,
    target_info: Option<TargetInfo>,
}

impl SessionRouter {
    pub fn on_event(&mut self, event: Message) {
        let method = event.method.unwrap_or_default();
        if method.starts_with("Target.") {
            return self.on_target_event(method, event);
        }
        let Some(session) = event.session_id.and_then(|id| self.sessions.get_mut(id)) else {
            return;
        };
        if method.starts_with("Runtime.") && !session.worlds.observe(&event) {
            return;
        }
        let driver = Arc::clone(&session.driver);
        if method.starts_with("Fetch.") && self.settle_interception(method, &event) {
            return;
        }
        if self.settle_for_payments(method, &event) {
            return;
        }
        let is_suspended = self.is_suspended();
        if is_suspended && method == "Page.javascriptDialogOpening" {
            // It would hold the page until the driver answered, and the driver cannot.
            let kind = event.params::<serde_json::Value>().unwrap_or_default();
            let answer = json!({ "accept": kind["type"] == "beforeunload" });
            return self
                .pipe
                .tell(event.session_id, "Page.handleJavaScriptDialog", answer);
        }
        if is_suspended
            && !WHILE_SUSPENDED
                .iter()
                .any(|prefix| method.starts_with(prefix))
        {
            return;
        }
        let may_hold_credentials = match method {
            "Network.dataReceived" | "Network.loadingFinished" => false,
            _ if method.starts_with("Network.webSocketFrame") => false,
            _ => ["Network.", "Fetch.", "Audits."]
                .iter()
                .any(|it| method.starts_with(it)),
        };
        if !may_hold_credentials {
            return self.deliver(&driver, event);
        }
        let params = event
            .params
            .and_then(|it| self.withheld.network_event(method, it, self.has_released));
        if let Some(params) = params {
            self.deliver(
                &driver,
                Message {
                    params: Some(&params),
                    ..event
                },
            );
        }
    }

    /// Answers, in the driver's stead, a request that it asked to intercept but must not have.
    fn settle_interception(&self, method: &str, event: &Message) -> bool {
        let Some(paused) = event.params::<Paused>() else {
            return true;
        };
        if method == "Fetch.authRequired" {
            if self.is_suspended() {
                let answer = json!({ "requestId": paused.request_id, "authChallengeResponse": { "response": "CancelAuth" } });
                self.pipe
                    .tell(event.session_id, "Fetch.continueWithAuth", answer);
            }
            return self.is_suspended();
        }
        // A driver that answered this one would have a page of its own at the console's origin,
        // which the extension trusts.
        if self.rules.bounds.is_own(&paused.request.url) {
            paused.fail(&self.pipe, event.session_id);
            return true;
        }
        let is_repost = paused.is_document()
            && paused.request.method != "GET"
            && self.withheld.is_private_post(&paused.request.url);
        let content_type = paused.response_header("content-type").unwrap_or_default();
        let is_unscrubbed =
            paused.is_response() && escapes_scrubbing(&paused.resource_type, content_type);
        let is_kept = self.is_suspended() || is_repost || is_unscrubbed;
        if is_kept {
            paused.pass(&self.pipe, event.session_id);
        }
        is_kept
    }

    fn on_target_event(&mut self, method: &str, event: Message) {
        let about: TargetEvent = event.params().unwrap_or_default();
        let is_visible = about
            .target_info
            .as_ref()
            .is_some_and(|info| self.observe(info));
        let Some(session_id) = event.session_id else {
            if method == "Target.targetDestroyed" {
                self.targets.forget(&about.target_id);
            }
            return;
        };
        let is_about_a_session = self.sessions.contains_key(&about.session_id);
        let Some(session) = self.sessions.get_mut(session_id) else {
            return;
        };
        let driver = Arc::clone(&session.driver);
        match (method, about.target_info) {
            ("Target.attachedToTarget", Some(info)) if is_visible => {
                let child = Session {
                    driver: Arc::clone(&driver),
                    parent: Some(session_id.to_owned()),
                    is_wide: matches!(info.kind.as_str(), "browser" | "tab"),
                    target_id: info.target_id,
                    ..Session::default()
                };
                // The page must not wait for a driver that cannot answer.
                if self.is_suspended() {
                    self.pipe.tell(
                        Some(&about.session_id),
                        "Runtime.runIfWaitingForDebugger",
                        json!({}),
                    );
                }
                self.sessions.insert(about.session_id, child);
                self.deliver(&driver, event);
            }
            ("Target.attachedToTarget", _) => self.let_go(session_id, &about.session_id),
            ("Target.detachedFromTarget", _) if is_about_a_session => {
                self.forget_session(&about.session_id);
                self.deliver(&driver, event);
            }
            // To a driver, a target exists only while it may be seen.
            ("Target.targetCreated" | "Target.targetInfoChanged", Some(info)) => {
                if is_visible {
                    let is_new = session.announced.insert(info.target_id);
                    let method = if is_new {
                        "Target.targetCreated"
                    } else {
                        method
                    };
                    self.deliver(
                        &driver,
                        Message {
                            method: Some(method),
                            ..event
                        },
                    );
                } else if session.announced.remove(&info.target_id) {
                    let params = raw(&json!({ "targetId": info.target_id }));
                    let method = Some("Target.targetDestroyed");
                    self.deliver(
                        &driver,
                        Message {
                            method,
                            params: Some(&params),
                            ..event
                        },
                    );
                }
            }
            ("Target.targetDestroyed" | "Target.targetCrashed", _)
                if session.announced.contains(&about.target_id) =>
            {
                if method == "Target.targetDestroyed" {
                    session.announced.remove(&about.target_id);
                }
                self.deliver(&driver, event);
            }
            _ => {}
        }
    }

    /// Takes note of a target. If it is now out of bounds, every driver loses its hold on it.
    fn observe(&mut self, info: &TargetInfo) -> bool {
        let is_visible = self.targets.observe(info);
        self.card_frames.review(&self.targets);
        if is_visible {
            return true;
        }
        let holders = self
            .sessions
            .iter()
            .filter(|(_, it)| it.target_id == info.target_id);
        let holders: Vec<_> = holders
            .filter_map(|(id, it)| Some((id.clone(), it.parent.clone()?, Arc::clone(&it.driver))))
            .collect();
        for (session_id, parent, driver) in holders {
            self.forget_session(&session_id);
            self.let_go(&parent, &session_id);
            let params = raw(&json!({ "sessionId": session_id, "targetId": info.target_id }));
            let event = Message {
                method: Some("Target.detachedFromTarget"),
                params: Some(&params),
                session_id: Some(&parent),
                ..Message::default()
            };
            self.deliver(&driver, event);
        }
        false
    }

    /// A new target waits for each driver that attached to it, so it is resumed first.
    fn let_go(&self, parent: &str, session_id: &str) {
        self.pipe.tell(
            Some(session_id),
            "Runtime.runIfWaitingForDebugger",
            json!({}),
        );
        self.pipe.tell(
            Some(parent),
            "Target.detachFromTarget",
            json!({ "sessionId": session_id }),
        );
    }
}
