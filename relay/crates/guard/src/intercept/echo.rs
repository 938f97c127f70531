//! Taking a password out of a response before the page gets it.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::Result;
use extension_core::uri::PageUrl;
use seal::SecretMatcher;
use seal::{Header, SecretField};
use serde_json::json;

use crate::chromium::paused::{Paused, is_readable};
use crate::chromium::pipe::Pipe;
use crate::filter::withheld::FROM_VAULT;
use crate::pages::{Pages, concerns};

/// The kinds of request whose response a script can read. `XHR` covers `fetch` too, and `Other` a
/// preload. A JSON module is of no kind that can be named, and to pause every image for its sake
/// would slow every page.
pub const SCRUBBED_RESOURCES: [&str; 4] = ["Document", "XHR", "Other", "Stylesheet"];
/// A longer response is taken for a download and passed unread, unless it answers a sign-in.
const MAX_SCRUBBED_BYTES: u64 = 32 << 20;
/// A header may be an address, and a request for one that held the stand-in would be stopped.
const IN_A_HEADER: &str = "from-vault";

/// A secret that a site has been sent, and so may repeat.
#[derive(Clone)]
pub struct Echo {
    pub matcher: Arc<SecretMatcher>,
    pub replacement: String,
}

pub struct Scrub {
    pub echoes: Vec<Echo>,
    /// How the request carried the password, if it did.
    pub answers: Option<SecretField>,
    /// A secret was sealed within the last minute.
    pub is_soon_after: bool,
}

impl Scrub {
    pub async fn run(mut self, paused: Paused, pipe: Arc<Pipe>, pages: Pages) {
        let Some(status) = paused.response_status_code else {
            return paused.pass(&pipe, None);
        };
        if self.answers.is_none() {
            // A sealed password is in no request that a page makes, except as a lucky guess. To
            // scrub the site's reflection of that would confirm it.
            let (url, body) = (paused.request.url.as_bytes(), paused.request.body());
            self.echoes.retain(|echo| {
                echo.replacement == FROM_VAULT
                    || !(echo.matcher.is_in(url) || echo.matcher.is_in(&body))
            });
        }
        if self.answers_a_form() && self.hide_cookies(&paused, &pipe).await.is_err() {
            return paused.fail(&pipe, None);
        }
        let headers: Vec<_> = paused
            .response_headers
            .iter()
            .map(|it| self.header(it))
            .collect();
        let is_in_headers = headers != paused.response_headers;
        let is_redirect =
            matches!(status, 301..=303 | 307 | 308) && paused.response_header("location").is_some();
        let body = if !is_redirect && (is_in_headers || self.must_read(&paused)) {
            let Some(body) = read_body(&paused, &pipe).await else {
                return paused.fail(&pipe, None);
            };
            body
        } else {
            Vec::new()
        };
        let scrubbed = self.body(&body);
        if !is_in_headers && scrubbed == body {
            return paused.pass(&pipe, None);
        }

        // The body was decoded for us, and its length has changed.
        let is_stale = |it: &Header| {
            ["content-encoding", "content-length"].contains(&it.name.to_lowercase().as_str())
        };
        let headers: Vec<_> = headers.iter().filter(|header| !is_stale(header)).collect();
        let response = json!({
            "requestId": paused.request_id,
            "responseCode": status,
            "responseHeaders": headers,
            "body": BASE64_STANDARD.encode(scrubbed),
        });
        if pipe
            .call(None, "Fetch.fulfillRequest", response)
            .await
            .is_err()
        {
            paused.fail(&pipe, None);
        }
        // The cache is nearer the network than the guard, and has the response as it came.
        if let Err(error) = pages.clear_cache().await {
            tracing::warn!(%error, "could not clear a cache that may hold an echoed password");
        }
    }

    /// A body is read whole before the page gets any of it, so a stream must not be.
    fn must_read(&self, paused: &Paused) -> bool {
        if self.answers_a_form() {
            return true;
        }
        let content_type = paused
            .response_header("content-type")
            .unwrap_or("text/html");
        match paused
            .response_header("content-length")
            .and_then(|it| it.parse::<u64>().ok())
        {
            Some(length) => length <= MAX_SCRUBBED_BYTES && is_readable(content_type),
            None if content_type.starts_with("text/html") => true,
            None => {
                self.is_soon_after
                    && is_readable(content_type)
                    && !content_type.starts_with("text/plain")
            }
        }
    }

    /// As against a Basic header, which goes with every request.
    fn answers_a_form(&self) -> bool {
        self.answers
            .as_ref()
            .is_some_and(|field| *field != SecretField::Basic)
    }

    /// The browser stores a response's cookies before the guard sees it, and leaves them out of its
    /// headers. The site needs them as it set them, so one with an echo is made HttpOnly.
    async fn hide_cookies(&self, paused: &Paused, pipe: &Pipe) -> Result<()> {
        let Some(site) = PageUrl::parse(&paused.request.url).map(|url| url.site()) else {
            return Ok(());
        };
        let all = pipe.call(None, "Storage.getCookies", json!({})).await?;
        let mut cookies = all["cookies"].as_array().cloned().unwrap_or_default();
        cookies.retain(|cookie| {
            let text = |name: &str| cookie[name].as_str().unwrap_or_default();
            cookie["httpOnly"] == false
                && concerns(text("domain"), &site)
                && self
                    .echoes
                    .iter()
                    .any(|echo| echo.matcher.is_in(text("value").as_bytes()))
        });
        if cookies.is_empty() {
            return Ok(());
        }
        cookies
            .iter_mut()
            .for_each(|cookie| cookie["httpOnly"] = true.into());
        pipe.call(None, "Storage.setCookies", json!({ "cookies": cookies }))
            .await
            .map(drop)
    }

    fn header(&self, header: &Header) -> Header {
        let scrub = |value: String, echo: &Echo| echo.matcher.replace_in_text(&value, IN_A_HEADER);
        Header {
            name: header.name.clone(),
            value: self.echoes.iter().fold(header.value.clone(), scrub),
        }
    }

    fn body<'a>(&self, body: &'a [u8]) -> Cow<'a, [u8]> {
        let mut body = Cow::Borrowed(body);
        for echo in &self.echoes {
            if let Cow::Owned(scrubbed) = echo.matcher.replace(&body, &echo.replacement) {
                body = scrubbed.into();
            }
        }
        body
    }
}

async fn read_body(paused: &Paused, pipe: &Pipe) -> Option<Vec<u8>> {
    let params = json!({ "requestId": paused.request_id });
    // A long poll may send its headers minutes before its body.
    let reply = pipe
        .call_patiently(None, "Fetch.getResponseBody", params)
        .await
        .ok()?;
    let body = reply["body"].as_str()?;
    if reply["base64Encoded"] == true {
        BASE64_STANDARD.decode(body).ok()
    } else {
        Some(body.into())
    }
}
