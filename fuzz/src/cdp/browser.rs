//! The browser's end of the pipe. It writes JSON as Chromium does, and puts a credential in each
//! place where the protocol has one.

use std::sync::Arc;

use futures_util::FutureExt;
use guard::chromium::pipe::{Message, Pipe};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio::runtime::{Builder, Runtime};

pub const STAND_IN: &str = "Zq7-HpsK3vLw8DnB";
pub const RELEASED: &str = "tr0ub4dor3h0rse";
/// A cookie, an `Authorization` header, or a body sent during a direct fill.
pub const PRIVATE: &str = "pr1vate5ess10n";

const EVENTS_WITH_HEADERS: &[&str] = &[
    "Fetch.authRequired",
    "Fetch.requestPaused",
    "Network.requestWillBeSent",
    "Network.requestWillBeSentExtraInfo",
    "Network.responseReceived",
    "Network.responseReceivedEarlyHints",
    "Network.responseReceivedExtraInfo",
    "Network.webSocketHandshakeResponseReceived",
    "Network.webSocketWillSendHandshakeRequest",
];

pub struct Browser {
    runtime: Runtime,
    commands: DuplexStream,
    /// Each command's id, session and method.
    unanswered: Vec<(Option<i64>, Option<String>, String)>,
}

impl Browser {
    pub fn start() -> (Self, Arc<Pipe>) {
        let runtime = Builder::new_current_thread().build().expect("a runtime");
        let (writer, commands) = tokio::io::duplex(usize::MAX);
        let pipe = runtime.block_on(async { Arc::new(Pipe::new(writer)) });
        (
            Self {
                runtime,
                commands,
                unanswered: Vec::new(),
            },
            pipe,
        )
    }

    /// The commands that have arrived since the last call.
    pub fn read(&mut self) -> Vec<String> {
        self.runtime.block_on(tokio::task::yield_now());
        let mut bytes = Vec::new();
        self.commands.read_to_end(&mut bytes).now_or_never();
        let text = String::from_utf8(bytes).expect("commands are UTF-8");
        let commands: Vec<_> = text.split_terminator('\0').map(str::to_owned).collect();
        for command in &commands {
            let command: Message = serde_json::from_str(command).expect("a whole command");
            let method = command.method.unwrap_or_default().to_owned();
            self.unanswered
                .push((command.id, command.session_id.map(str::to_owned), method));
        }
        commands
    }

    pub fn event(text: &str, is_suspended: bool) -> Option<String> {
        let event: Value = serde_json::from_str(text).ok()?;
        let method = event["method"].as_str()?;
        let mut params = payload(&event["params"])?;
        if EVENTS_WITH_HEADERS.contains(&method) {
            for place in ["", "/request", "/response", "/redirectResponse"] {
                params
                    .pointer_mut(place)
                    .into_iter()
                    .for_each(add_credentials);
            }
        }
        let is_post = params["request"]["method"] == "POST";
        if is_suspended
            && is_post
            && ["Network.requestWillBeSent", "Fetch.requestPaused"].contains(&method)
        {
            params["request"]["postData"] = PRIVATE.into();
        }
        let session_id = event["sessionId"].as_str();
        Some(json!({ "method": method, "params": params, "sessionId": session_id }).to_string())
    }

    pub fn reply(&mut self, text: &str) -> Option<String> {
        let mut result = payload(&serde_json::from_str(text).ok()?)?;
        let (id, session_id, method) = self.unanswered.pop()?;
        if let Some(Value::Array(cookies)) = result.get_mut("cookies")
            && method.contains(".get")
            && method.ends_with("Cookies")
        {
            cookies.push(json!({ "name": "session", "value": PRIVATE, "httpOnly": true }));
        }
        Some(json!({ "id": id, "result": result, "sessionId": session_id }).to_string())
    }
}

/// A page chooses what a payload says, but not the browser's own ids.
fn payload(given: &Value) -> Option<Value> {
    let text = given
        .to_string()
        .replace("%S", STAND_IN)
        .replace("%R", RELEASED);
    let payload: Value = serde_json::from_str(&text).ok()?;
    // Deeper than a driver's parser reads, once it is in a message.
    let is_too_deep = serde_json::from_str::<Value>(&format!("[{text}]")).is_err();
    let has_own_id = payload["sessionId"] == given["sessionId"];
    (payload.is_object() && has_own_id && !is_too_deep).then_some(payload)
}

fn add_credentials(holder: &mut Value) {
    let Some(members) = holder.as_object_mut() else {
        return;
    };
    for (name, value) in members {
        match (name.as_str(), value) {
            ("headers" | "requestHeaders", Value::Object(headers)) => {
                for name in [
                    "Cookie",
                    "set-cookie",
                    "AUTHORIZATION",
                    "Proxy-Authorization",
                ] {
                    headers.insert(name.to_owned(), PRIVATE.into());
                }
            }
            ("responseHeaders", Value::Array(headers)) => {
                headers.push(json!({ "name": "Set-Cookie", "value": PRIVATE }));
            }
            ("associatedCookies" | "blockedCookies" | "exemptedCookies", Value::Array(list)) => {
                list.push(json!({ "cookie": { "value": PRIVATE } }));
            }
            ("headersText" | "requestHeadersText", text) => *text = PRIVATE.into(),
            _ => {}
        }
    }
}
