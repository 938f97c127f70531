//! What is left out of the browser's messages on their way to a driver.
//!
//! It is left out by where it stands, not by what it is. To search for a secret in text that a
//! driver can influence is to tell the driver whether it guessed right.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::UTF_8;
use seal::Plaintext;
use seal::REMEMBERED_STAND_INS;
use seal::SecretMatcher;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::chromium::paused::is_readable;
use crate::chromium::pipe::raw;

pub const FROM_VAULT: &str = "[from vault]";

const CREDENTIAL_HEADERS: &[&str] = &[
    "authorization",
    "cookie",
    "proxy-authorization",
    "set-cookie",
];
/// The headers that are shown of a response as it came off the wire, once there has been a fill.
const PLAIN_HEADERS: &[&str] = &[
    "cache-control",
    "content-encoding",
    "content-type",
    "date",
    "server",
];
/// Each costs a search of every message.
const MAX_RELEASED: usize = 16;
const MAX_PRIVATE_REQUESTS: usize = 100_000;

#[derive(Default)]
pub struct Withheld {
    stand_ins: VecDeque<String>,
    /// Test numbers, of which there are few.
    card_stand_ins: Vec<SecretMatcher>,
    released: VecDeque<Released>,
    /// It lasts as long as the browser, because a driver chooses when a site is asked for an echo.
    has_filled: bool,
    /// Requests whose bodies, sent or received, may hold a password.
    private_requests: HashSet<String>,
    /// Where a form went during a direct fill. The history keeps that body, and sends it again.
    private_posts: HashSet<String>,
}

/// A secret that a page was given.
pub struct Released {
    pub matcher: Arc<SecretMatcher>,
    /// It is masked while a page of this realm is open.
    pub realm: String,
}

impl Withheld {
    pub fn add_stand_in(&mut self, stand_in: &str) {
        if self.stand_ins.len() == REMEMBERED_STAND_INS {
            self.stand_ins.pop_front();
        }
        self.stand_ins.push_back(stand_in.to_owned());
        self.has_filled = true;
    }

    pub fn add_card_stand_in(&mut self, number: Plaintext) {
        self.card_stand_ins
            .retain(|old| !old.is_for(&number, UTF_8));
        self.card_stand_ins.push(SecretMatcher::new(number, UTF_8));
        self.has_filled = true;
    }

    pub fn add_released(&mut self, released: Released) {
        self.released
            .retain(|old| !Arc::ptr_eq(&old.matcher, &released.matcher));
        if self.released.len() == MAX_RELEASED {
            self.released.pop_front();
        }
        self.released.push_back(released);
        self.has_filled = true;
    }

    /// Goes on masking only the released secrets for which `keep` holds.
    pub fn retain_released(&mut self, keep: impl FnMut(&Released) -> bool) {
        self.released.retain(keep);
    }

    /// Past the limit no body is shown, as it is no longer known which are private.
    pub fn is_private_request(&self, request_id: &str) -> bool {
        self.private_requests.len() >= MAX_PRIVATE_REQUESTS
            || self.private_requests.contains(request_id)
    }

    pub fn is_private_post(&self, url: &str) -> bool {
        self.private_posts.contains(url)
    }

    /// The parameters of a `Network`, `Fetch` or `Audits` event, as a driver may see them.
    pub fn network_event(
        &mut self,
        method: &str,
        params: &RawValue,
        has_released: bool,
    ) -> Option<Box<RawValue>> {
        let mut params: Map<String, Value> = serde_json::from_str(params.get()).ok()?;
        let is_private = match method {
            "Network.requestWillBeSent" => self.hide_sent_body(&mut params, has_released),
            "Network.responseReceived" => {
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                let content_type = text(&params.get("response")?["mimeType"]);
                escapes_scrubbing(&text(params.get("type")?), &content_type)
            }
            // These two come straight from the network: after the swap, and before the scrub.
            "Network.requestWillBeSentExtraInfo" => {
                retain_headers(params.get_mut("headers")?, |name| name != "content-length");
                false
            }
            "Network.responseReceivedExtraInfo" | "Network.responseReceivedEarlyHints" => {
                if self.has_filled {
                    retain_headers(params.get_mut("headers")?, |name| {
                        PLAIN_HEADERS.contains(&name)
                    });
                }
                false
            }
            _ => false,
        };
        if is_private && self.private_requests.len() < MAX_PRIVATE_REQUESTS {
            self.private_requests
                .insert(params.get("requestId")?.as_str()?.to_owned());
        }
        let parts = params
            .get_mut("request")
            .and_then(|it| it.get_mut("postDataEntries")?.as_array_mut());
        for bytes in parts
            .into_iter()
            .flatten()
            .filter_map(|part| part.get_mut("bytes"))
        {
            self.mask_encoded(bytes);
        }
        remove_credentials(&mut params);
        Some(raw(&params))
    }

    /// The backstop. A sealed secret is not looked for: no page has it.
    pub fn mask(&self, mut text: String) -> Option<String> {
        for stand_in in &self.stand_ins {
            if memchr::memmem::find(text.as_bytes(), stand_in.as_bytes()).is_some() {
                text = text.replace(stand_in, FROM_VAULT);
            }
        }
        for matcher in self.matchers() {
            if matcher.is_in(text.as_bytes()) {
                let mut message: Map<String, Value> = serde_json::from_str(&text).ok()?;
                for payload in ["params", "result", "error"] {
                    message
                        .get_mut(payload)
                        .into_iter()
                        .for_each(|it| mask_strings(it, matcher));
                }
                text = Value::Object(message).to_string();
            }
        }
        Some(text)
    }

    /// A request's body is given in base64 too, which `mask` does not look into.
    fn mask_encoded(&self, encoded: &mut Value) {
        let Some(Ok(mut bytes)) = encoded.as_str().map(|it| BASE64_STANDARD.decode(it)) else {
            return;
        };
        for stand_in in &self.stand_ins {
            let starts: Vec<_> = memchr::memmem::rfind_iter(&bytes, stand_in).collect();
            // More than a few copies would be a page's doing, and each costs a move of the rest.
            for start in starts.into_iter().take(8) {
                bytes.splice(start..start + stand_in.len(), FROM_VAULT.bytes());
            }
        }
        for matcher in self.matchers() {
            bytes = matcher.replace(&bytes, FROM_VAULT).into_owned();
        }
        *encoded = BASE64_STANDARD.encode(bytes).into();
    }

    fn matchers(&self) -> impl Iterator<Item = &SecretMatcher> {
        self.released
            .iter()
            .map(|it| &*it.matcher)
            .chain(&self.card_stand_ins)
    }

    fn hide_sent_body(&mut self, params: &mut Map<String, Value>, has_released: bool) -> bool {
        let is_document = params.get("type").is_some_and(|kind| kind == "Document");
        let Some(Value::Object(request)) = params.get_mut("request") else {
            return false;
        };
        let url = request
            .get("url")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned();
        let is_post = request.get("method").is_some_and(|method| method != "GET");
        let is_private = is_post && (has_released || (is_document && self.is_private_post(&url)));
        if is_private {
            request.retain(|name, _| {
                !matches!(
                    name.as_str(),
                    "postData" | "postDataEntries" | "hasPostData"
                )
            });
            if is_document {
                self.private_posts.insert(url);
            }
        }
        is_private
    }
}

/// A page loaded as if it were an image or a script is not scrubbed, since no script can read it.
/// A driver could.
pub fn escapes_scrubbing(resource_type: &str, content_type: &str) -> bool {
    !matches!(resource_type, "Document" | "XHR" | "Fetch") && is_readable(content_type)
}

/// A list of cookies without those that the site keeps from scripts.
pub fn script_cookies(result: &RawValue) -> Box<RawValue> {
    let mut result: Value = serde_json::from_str(result.get()).unwrap_or_default();
    if let Some(Value::Array(cookies)) = result.get_mut("cookies") {
        cookies.retain(|cookie| cookie["httpOnly"] == false);
    }
    raw(&result)
}

fn remove_credentials(object: &mut Map<String, Value>) {
    object.retain(|name, value| {
        match (name.as_str(), value) {
            ("headersText" | "requestHeadersText" | "rawCookieLine", _) => return false,
            ("headers" | "requestHeaders" | "responseHeaders", headers) => {
                retain_headers(headers, |name| !CREDENTIAL_HEADERS.contains(&name));
            }
            ("associatedCookies" | "blockedCookies" | "exemptedCookies", Value::Array(list)) => {
                list.clear()
            }
            (_, Value::Object(inner)) => remove_credentials(inner),
            _ => {}
        }
        true
    });
}

/// The protocol has headers both as an object and as a list. `keep` is given a lower-case name.
fn retain_headers(headers: &mut Value, keep: impl Fn(&str) -> bool) {
    let keep = |name: &str| keep(&name.to_ascii_lowercase());
    match headers {
        Value::Object(headers) => headers.retain(|name, _| keep(name)),
        Value::Array(headers) => headers.retain(|it| it["name"].as_str().is_some_and(keep)),
        _ => {}
    }
}

fn mask_strings(value: &mut Value, matcher: &SecretMatcher) {
    match value {
        Value::String(text) => *text = matcher.replace_in_text(text, FROM_VAULT),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| mask_strings(item, matcher)),
        Value::Object(members) => {
            members
                .values_mut()
                .for_each(|it| mask_strings(it, matcher));
            // A page names its own objects' members. A common word may be one of the protocol's.
            if members.keys().any(|name| matcher.is_in(name.as_bytes()))
                && !matcher.occurs_by_chance()
            {
                let mask =
                    |(name, it): (String, _)| (matcher.replace_in_text(&name, FROM_VAULT), it);
                *members = std::mem::take(members).into_iter().map(mask).collect();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn headers_off_the_wire_are_trimmed_from_the_first_fill_on() {
        let with = |headers: Value| raw(&json!({ "requestId": "1", "headers": headers }));
        let whole = with(json!({ "Server": "a", "X-Last-Tried": "tr0ub4dor" }));
        let trimmed = with(json!({ "Server": "a" }));
        for method in [
            "Network.responseReceivedExtraInfo",
            "Network.responseReceivedEarlyHints",
        ] {
            let mut withheld = Withheld::default();
            assert_eq!(
                withheld.network_event(method, &whole, false).unwrap().get(),
                whole.get()
            );

            let matcher = Arc::new(SecretMatcher::new("tr0ub4dor".into(), UTF_8));
            withheld.add_released(Released {
                matcher,
                realm: "a.test".into(),
            });
            // As when the site's last tab is closed.
            withheld.retain_released(|_| false);
            assert_eq!(
                withheld.network_event(method, &whole, false).unwrap().get(),
                trimmed.get()
            );
        }
    }

    #[test]
    fn a_released_password_is_masked_in_a_body_that_is_given_in_base64() {
        let mut withheld = Withheld::default();
        let matcher = Arc::new(SecretMatcher::new("tr0ub4dor&3".into(), UTF_8));
        withheld.add_released(Released {
            matcher,
            realm: "a.test".into(),
        });
        let posting = |body: &str| {
            let part = json!({ "bytes": BASE64_STANDARD.encode(body) });
            raw(&json!({ "requestId": "1", "request": { "postDataEntries": [part] } }))
        };
        let event = posting("user=me&pw=tr0ub4dor%263");
        let shown = withheld
            .network_event("Fetch.requestPaused", &event, false)
            .unwrap();
        assert_eq!(shown.get(), posting("user=me&pw=[from vault]").get());
    }
}
