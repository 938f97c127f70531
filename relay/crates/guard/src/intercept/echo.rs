//! Taking a password out of a response before the page gets it.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::Result;
use extension_core::uri::{PageUrl, Site};
use memchr::memmem;
use seal::{Echoes, Header, Piece, Policy, SealStatus, SecretMatcher};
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

const WITHHELD_REFUSAL: &str = "<p role=alert>Sign-in failed. The site's own message is withheld, \
    because it may repeat a part of the password.</p>";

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
        let (Some(mut status), Some(site)) = (paused.response_status_code, site) else {
            return paused.pass(pipe, None);
        };
        match &self.answers {
            Some(flight) => self.echoes.extend(flight.code_echo.clone()),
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
        self.learn_from(header_text.as_bytes(), true, &site, &interceptor);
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
        if let Some(flight) = &mut self.answers {
            interceptor.state.lock().update_policy(flight);
        }
        self.learn_from(&body, false, &site, &interceptor);
        if !self.is_redirected && !self.is_refusal(&body) {
            self.note(|status| status.is_taken = true);
        }
        if self.policy().is_some_and(|it| it.fresh_page.is_some()) && !self.is_redirected {
            if !pages.paused.lock().is_empty() {
                interceptor.end_freshness();
            }
            pages.resume_scripts().await;
        }
        let (mut headers, mut scrubbed) = (self.headers(&paused), self.body(&body));
        if self.must_withhold(&body) {
            status = if self.is_error { status } else { 401 };
            headers.retain(|it| it.name.to_lowercase().starts_with("access-control-"));
            headers.push(Header {
                name: "content-type".to_owned(),
                value: "text/html".to_owned(),
            });
            scrubbed = WITHHELD_REFUSAL.as_bytes().into();
        }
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

    /// Adds what this part of an answer repeats of the request's secrets. The site may repeat that
    /// on later pages too.
    fn learn_from(
        &mut self,
        answer: &[u8],
        is_headers: bool,
        site: &Site,
        interceptor: &Interceptor,
    ) {
        let Some(flight) = self.answers.clone() else {
            return;
        };
        let (Some(policy), Some(password)) = (self.policy(), &flight.echo) else {
            self.echoes.extend(flight.echo.filter(|_| is_headers));
            return self.add_pieces_of_code(answer);
        };
        let is_first =
            !policy.has_signed_in && (policy.fresh_page.is_some() || !self.is_refusal(answer));
        let mut known = policy.echoes.clone();
        let matcher = &password.matcher;
        if is_first || is_headers {
            let found = Echoes {
                pieces: self
                    .pieces_in(matcher, answer)
                    .filter(|_| is_first)
                    .collect(),
                has_whole: matcher.is_guessable()
                    && matcher.is_in(answer)
                    && !self.was_in_request(matcher),
                hides_refusals: false,
            };
            known.add(&found);
            self.note(|status| status.echoes.add(&found));
        }
        let pieces = known.pieces.iter().filter_map(|it| matcher.for_piece(*it));
        let mut echoes: Vec<_> = pieces
            .filter(|it| it.is_in(answer))
            .map(plain_echo)
            .collect();
        echoes.extend((known.has_whole || !matcher.is_guessable()).then(|| password.clone()));
        if known != Echoes::default() {
            let mut state = interceptor.state.lock();
            echoes
                .iter()
                .for_each(|echo| state.watch(site.clone(), echo.clone()));
            interceptor.update_patterns(&mut state);
        }
        // The whole comes before its pieces.
        self.echoes.extend(echoes.into_iter().rev());
        self.add_pieces_of_code(answer);
    }

    /// A code has been used by now, so a driver gains nothing by testing guesses.
    fn add_pieces_of_code(&mut self, answer: &[u8]) {
        if let Some(code) = self.answers.as_ref().and_then(|it| it.code_echo.clone()) {
            let pieces = self.pieces_in(&code.matcher, answer);
            let pieces: Vec<_> = pieces.filter_map(|it| code.matcher.for_piece(it)).collect();
            self.echoes.extend(pieces.into_iter().map(plain_echo));
        }
    }

    /// Whether this is a refusal with more of the password than is scrubbed. To replace just that
    /// would show a driver which of its guesses is right, and so would withholding only some
    /// refusals: after the first, all are withheld.
    fn must_withhold(&self, answer: &[u8]) -> bool {
        let password = self.answers.as_ref().and_then(|it| it.echo.as_ref());
        let (Some(policy), Some(Echo { matcher, .. })) = (self.policy(), password) else {
            return false;
        };
        let has_more = || {
            matcher.is_in(&self.body(answer)) && !self.was_in_request(matcher)
                || self.pieces_in(matcher, answer).next().is_some()
        };
        let must = self.answers_a_form()
            && self.is_refusal(answer)
            && (policy.echoes.hides_refusals || has_more());
        if must {
            self.note(|status| status.echoes.hides_refusals = true);
        }
        must
    }

    fn is_refusal(&self, answer: &[u8]) -> bool {
        self.is_error
            || PASSWORD_BOX
                .iter()
                .any(|it| memmem::find(answer, it).is_some())
    }

    /// Those that are left once the answer is scrubbed. A driver chooses what is asked for with a
    /// Basic header, so its answers are not searched.
    fn pieces_in(
        &self,
        secret: &SecretMatcher,
        answer: &[u8],
    ) -> impl Iterator<Item = Piece> + use<> {
        let pieces = match &self.answers {
            Some(InFlightRequest {
                from: Source::SignIn { request, .. },
                is_basic: false,
                ..
            }) => {
                let rest = self.body(answer);
                secret.pieces_in(&secret.replace(&rest, PLAIN_REPLACEMENT), request)
            }
            _ => Vec::new(),
        };
        pieces.into_iter()
    }

    /// The page's request had a stand-in, so this was a guess.
    fn was_in_request(&self, secret: &SecretMatcher) -> bool {
        let Some(Source::SignIn { request, .. }) = self.answers.as_ref().map(|it| &it.from) else {
            return false;
        };
        request
            .parts()
            .iter()
            .any(|it| it.place != seal::Place::Cookie && secret.is_in(it.value.as_bytes()))
    }

    fn policy(&self) -> Option<&Policy> {
        match &self.answers.as_ref()?.from {
            Source::SignIn { policy, .. } => Some(policy),
            Source::Card => None,
        }
    }

    /// The browser stores a response's cookies before the guard sees it, and leaves them out of its
    /// headers. The site needs them as it set them, so one with an echo is made HttpOnly.
    async fn hide_cookies(&self, site: &Site, interceptor: &Interceptor) -> Result<()> {
        let Some(flight) = &self.answers else {
            return Ok(());
        };
        let policy = self.policy();
        // To hide a cookie that a driver set would tell the driver that it had guessed right.
        let has_echo = |name: &str, value: &str| {
            let is_old = policy.is_some_and(|it| {
                it.cookies.get(&(name.to_owned(), value.to_owned())) == Some(&false)
            });
            let is_sites_own = policy.is_some_and(|it| it.fresh_page.is_some());
            let is_whole = self.echoes.iter().chain(&flight.echo).any(|echo| {
                echo.matcher.is_in(value.as_bytes())
                    && (is_sites_own || !echo.matcher.is_guessable() || self.is_error)
            });
            let has_piece = |it: &Echo| {
                self.pieces_in(&it.matcher, value.as_bytes())
                    .next()
                    .is_some()
            };
            !is_old && (is_whole || is_sites_own && flight.echo.iter().any(has_piece))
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

fn plain_echo(piece: SecretMatcher) -> Echo {
    Echo {
        matcher: Arc::new(piece),
        replacement: PLAIN_REPLACEMENT.to_owned(),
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
