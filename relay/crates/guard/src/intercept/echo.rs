//! Taking a password out of a response before the page gets it.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::Result;
use extension_core::uri::{PageUrl, Site};
use memchr::memmem;
use seal::{Header, SealStatus, SecretMatcher};
use serde_json::{Value, json};

use super::Interceptor;
use super::state::{InFlightRequest, Source};
use crate::chromium::paused::{Paused, is_readable};
use crate::chromium::pipe::Pipe;
use crate::filter::withheld::FROM_VAULT;
use crate::pages::concerns;

/// The kinds of request whose response a script can read. `XHR` covers `fetch` too, and `Other` a
/// preload. A JSON module is of no kind that can be named, and to pause every image for its sake
/// would slow every page.
pub const SCRUBBED_RESOURCES: [&str; 4] = ["Document", "XHR", "Other", "Stylesheet"];
/// A longer response is taken for a download and passed unread, unless it answers a sign-in.
const MAX_SCRUBBED_BYTES: u64 = 32 << 20;
/// For a header or a piece of a secret. It may end up in an address, and a request for one that
/// held the stand-in would be stopped.
pub const PLAIN_REPLACEMENT: &str = "from-vault";

/// An answer that asks for a password again is a refusal.
const PASSWORD_BOX: [&[u8]; 3] = [b"type=\"password\"", b"type='password'", b"type=password"];

/// A secret that a site has been sent, and so may repeat.
#[derive(Clone)]
pub struct Echo {
    pub matcher: Arc<SecretMatcher>,
    pub replacement: String,
}

pub struct Scrub {
    pub echoes: Vec<Echo>,
    /// The request with a secret to which this response, or a redirect to it, is the answer.
    pub answers: Option<InFlightRequest>,
    /// The answer goes on in another response.
    pub is_redirected: bool,
    pub is_error: bool,
    /// A secret was sealed within the last minute.
    pub is_soon_after: bool,
}

impl Scrub {
    pub async fn run(mut self, paused: Paused, interceptor: Arc<Interceptor>) {
        let Interceptor { pipe, pages, .. } = &*interceptor;
        let site = PageUrl::parse(&paused.request.url).map(|url| url.site());
        let (Some(status), Some(site)) = (paused.response_status_code, site) else {
            return paused.pass(pipe, None);
        };
        match &self.answers {
            Some(flight) => self
                .echoes
                .extend(flight.echo.iter().chain(&flight.code_echo).cloned()),
            None => self.leave_out_guesses(&paused),
        }
        let is_in_headers = |scrub: &Self| scrub.headers(&paused) != paused.response_headers;
        let is_redirect =
            matches!(status, 301..=303 | 307 | 308) && paused.response_header("location").is_some();
        let header_text = paused
            .response_headers
            .iter()
            .map(|it| it.value.as_str())
            .collect::<Vec<_>>()
            .join("\n");
        self.learn_from(header_text.as_bytes(), &site, &interceptor);
        let must_read = !is_redirect && (is_in_headers(&self) || self.must_read(&paused));
        let reading = async {
            if must_read {
                read_body(&paused, pipe).await
            } else {
                Some(Vec::new())
            }
        };
        let (body, hidden) = tokio::join!(reading, self.hide_cookies(&site, &interceptor));
        let (Some(body), Ok(())) = (body, hidden) else {
            return paused.fail(pipe, None);
        };
        self.learn_from(&body, &site, &interceptor);
        if self.answers.is_some() && !self.is_redirected {
            pages.resume_scripts().await;
        }
        let (headers, scrubbed) = (self.headers(&paused), self.body(&body));
        if headers == paused.response_headers && scrubbed == body {
            return paused.pass(pipe, None);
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
            paused.fail(pipe, None);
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
            .is_some_and(|it| it.carries_secret && !it.is_basic)
    }

    /// A sealed password is in no request that a page makes, except as a lucky guess. To scrub the
    /// site's reflection of that would confirm it.
    fn leave_out_guesses(&mut self, paused: &Paused) {
        let (url, body) = (paused.request.url.as_bytes(), paused.request.body());
        self.echoes.retain(|echo| {
            echo.replacement == FROM_VAULT
                || !(echo.matcher.is_in(url) || echo.matcher.is_in(&body))
        });
    }

    /// What the answer to a sign-in repeats of its secrets, the site may repeat on later pages too.
    fn learn_from(&mut self, answer: &[u8], site: &Site, interceptor: &Interceptor) {
        let pieces = self.pieces_in(answer);
        let whole = self.answers.iter().flat_map(|it| &it.echo);
        let whole = whole.filter(|it| it.matcher.is_guessable() && it.matcher.is_in(answer));
        let found: Vec<_> = whole.chain(&pieces).cloned().collect();
        if !found.is_empty() {
            self.note(|status| status.has_echo = true);
            let mut state = interceptor.state.lock();
            found
                .into_iter()
                .for_each(|echo| state.watch(site.clone(), echo));
            interceptor.update_patterns(&mut state);
        }
        self.echoes.extend(pieces);
    }

    fn pieces_in(&self, answer: &[u8]) -> Vec<Echo> {
        let Some(
            flight @ InFlightRequest {
                from: Source::SignIn {
                    request, policy, ..
                },
                ..
            },
        ) = &self.answers
        else {
            return Vec::new();
        };
        // A driver chooses what is asked for with a Basic header. Refusals end in a pause.
        if flight.is_basic
            || !(policy.may_echo
                || self.is_error
                || PASSWORD_BOX
                    .iter()
                    .any(|it| memmem::find(answer, it).is_some()))
        {
            return Vec::new();
        }
        let rest = self.body(answer);
        let pieces = flight
            .echo
            .iter()
            .chain(&flight.code_echo)
            .flat_map(|echo| echo.matcher.pieces_in(&rest, request));
        pieces
            .map(|it| Echo {
                matcher: Arc::new(it),
                replacement: PLAIN_REPLACEMENT.to_owned(),
            })
            .collect()
    }

    /// The browser stores a response's cookies before the guard sees it, and leaves them out of its
    /// headers. The site needs them as it set them, so one with an echo is made HttpOnly.
    async fn hide_cookies(&self, site: &Site, interceptor: &Interceptor) -> Result<()> {
        let Some(flight) = &self.answers else {
            return Ok(());
        };
        let policy = match &flight.from {
            Source::SignIn { policy, .. } => Some(policy),
            Source::Card => None,
        };
        // To hide a cookie that a driver set would tell the driver that it had guessed right.
        let has_echo = |name: &str, value: &str| {
            let is_old = policy.is_some_and(|it| {
                it.cookies.get(&(name.to_owned(), value.to_owned())) == Some(&false)
            });
            let is_sites_own = policy.is_some_and(|it| it.fresh_page.is_some());
            let is_whole = self.echoes.iter().any(|echo| {
                echo.matcher.is_in(value.as_bytes())
                    && (is_sites_own || !echo.matcher.is_guessable() || self.is_error)
            });
            !is_old && (is_whole || is_sites_own && !self.pieces_in(value.as_bytes()).is_empty())
        };
        if hide_cookies(&interceptor.pipe, site, has_echo).await? {
            self.note(|status| status.has_cookie_echo = true);
        }
        Ok(())
    }

    fn note(&self, change: impl FnOnce(&mut SealStatus)) {
        if let Some(Source::SignIn { status, .. }) = self.answers.as_ref().map(|it| &it.from) {
            status.update(change);
        }
    }

    fn headers(&self, paused: &Paused) -> Vec<Header> {
        let scrub =
            |value: String, echo: &Echo| echo.matcher.replace_in_text(&value, PLAIN_REPLACEMENT);
        let scrubbed = paused.response_headers.iter().map(|header| Header {
            name: header.name.clone(),
            value: self.echoes.iter().fold(header.value.clone(), scrub),
        });
        scrubbed.collect()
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

/// Makes each of the site's cookies that `has_echo` HttpOnly, and says whether there was one.
pub async fn hide_cookies(
    pipe: &Pipe,
    site: &Site,
    has_echo: impl Fn(&str, &str) -> bool,
) -> Result<bool> {
    let all = pipe.call(None, "Storage.getCookies", json!({})).await?;
    let mut cookies: Vec<Value> = all["cookies"].as_array().cloned().unwrap_or_default();
    cookies.retain(|cookie| {
        let text = |name: &str| cookie[name].as_str().unwrap_or_default();
        cookie["httpOnly"] == false
            && concerns(text("domain"), site)
            && has_echo(text("name"), text("value"))
    });
    if cookies.is_empty() {
        return Ok(false);
    }
    cookies
        .iter_mut()
        .for_each(|cookie| cookie["httpOnly"] = true.into());
    pipe.call(None, "Storage.setCookies", json!({ "cookies": cookies }))
        .await
        .map(|_| true)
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
