//! The guard's own hold on requests. It spans the browser and lies nearer the network than any
//! driver's, so a driver sees a request before the swap and a response after the scrub.

mod cards;
mod echo;
mod patterns;
mod state;

use std::collections::VecDeque;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use extension_core::error::{Code, Result};
use extension_core::uri::{PageUrl, Site};
use parking_lot::Mutex;
use seal::Plaintext;
use seal::{
    CardSeal, CardSealRequest, REMEMBERED_STAND_INS, Seal, SealRequest, SealStatus, Sealed,
    SealedCard, SecretMatcher, Swapped,
};
use serde_json::json;
use tokio::time::Instant;
use url::Url;

pub use self::echo::hide_cookies;
use self::echo::{Echo, PLAIN_REPLACEMENT, SCRUBBED_RESOURCES, Scrub};
use self::state::{InFlightRequest, State};
use crate::chromium::paused::Paused;
use crate::chromium::pipe::{Message, Pipe};
use crate::filter::bounds::Bounds;
use crate::filter::withheld::FROM_VAULT;
use crate::pages::Pages;

pub struct Interceptor {
    pipe: Arc<Pipe>,
    pages: Pages,
    bounds: Bounds,
    state: Mutex<State>,
}

/// While it lives, the browser pauses what a seal will need paused.
pub struct Expectation(Arc<Interceptor>);

impl Interceptor {
    pub fn new(pipe: Arc<Pipe>, pages: Pages, bounds: Bounds) -> Self {
        Self {
            pipe,
            pages,
            bounds,
            state: Mutex::default(),
        }
    }

    /// Must come before the first page: one that is already loaded is not intercepted. After that
    /// the patterns can be changed at any time.
    pub async fn enable(&self) -> Result<()> {
        let unheard = {
            let mut state = self.state.lock();
            self.update_patterns(&mut state);
            (state.heard < state.told).then_some(state.told)
        };
        let Some(told) = unheard else { return Ok(()) };
        // Commands are served in order, so this reply vouches for those before.
        self.pipe
            .call(None, "Browser.getVersion", json!({}))
            .await?;
        let mut state = self.state.lock();
        state.heard = state.heard.max(told);
        Ok(())
    }

    /// Lets the browser get ready while the gate decides. A seal does not rely on it: if this has
    /// failed or is not done, the seal waits for the browser itself.
    pub fn expect_seal(self: &Arc<Self>) -> Expectation {
        self.state.lock().expected += 1;
        let network = Arc::clone(self);
        tokio::spawn(async move { network.enable().await });
        Expectation(Arc::clone(self))
    }

    pub async fn seal(self: &Arc<Self>, request: SealRequest) -> Result<Sealed> {
        let sealed = {
            let seals = &mut self.state.lock().seals;
            let earlier = seals.iter().rev().find(|it| it.precedes(&request));
            let (seal, sealed) = Seal::new(request, earlier);
            remember(seals, seal);
            sealed
        };
        self.hold_until(sealed.expires()).await.map(|()| sealed)
    }

    /// Takes back a seal's secrets if it has been stopped, and gives its status as of that moment.
    pub fn withdraw_if_stopped(&self, sealed: &Sealed) -> SealStatus {
        let mut state = self.state.lock();
        let status = sealed.status();
        if status.stopped.is_some() {
            state
                .seal(sealed.expires())
                .into_iter()
                .for_each(Seal::spend);
        }
        status
    }

    pub fn has_watches(&self) -> bool {
        !self.state.lock().watches.is_empty()
    }

    pub async fn seal_card(self: &Arc<Self>, request: CardSealRequest) -> Result<SealedCard> {
        let (seal, sealed) = CardSeal::new(request)?;
        let expires = seal.hold.expires;
        remember(&mut self.state.lock().cards, seal);
        self.hold_until(expires).await.map(|()| sealed)
    }

    /// Scrubs a secret that is about to be put in a page from that site's responses.
    pub async fn watch_released(&self, matcher: Arc<SecretMatcher>, site: Site) -> Result<()> {
        self.state.lock().watch(
            site,
            Echo {
                matcher,
                replacement: FROM_VAULT.to_owned(),
            },
        );
        self.enable().await
    }

    pub fn end_freshness(&self) {
        self.state
            .lock()
            .seals
            .iter_mut()
            .for_each(Seal::end_freshness);
    }

    /// No more of this site's passwords are sent.
    pub fn spend_seals(&self, is_on_site: impl Fn(&PageUrl) -> bool) {
        let mut state = self.state.lock();
        state
            .seals
            .iter_mut()
            .filter(|seal| is_on_site(&seal.frame))
            .for_each(Seal::spend);
        self.update_patterns(&mut state);
    }

    pub fn matcher(&self, secret: &Plaintext, encoding: &'static Encoding) -> Arc<SecretMatcher> {
        self.state.lock().matcher(secret, encoding)
    }

    pub fn on_paused(self: &Arc<Self>, event: &Message) {
        let Some(paused) = event.params::<Paused>() else {
            return;
        };
        let mut state = self.state.lock();
        if paused.is_response() {
            self.on_response(&mut state, paused);
        } else if self.bounds.is_own(&paused.request.url) {
            paused.fail(&self.pipe, None);
        } else {
            self.on_request(&mut state, &paused);
            if paused.redirected_request_id.is_some() {
                // It may have been the last that needed every request paused.
                self.update_patterns(&mut state);
            }
        }
    }

    /// A refused Basic header would bring up the browser's own dialog, which no agent can answer.
    /// Cancelling it lets the page see the refusal.
    pub fn on_challenge(&self, event: &Message) {
        let Some(Paused { request_id, .. }) = event.params() else {
            return;
        };
        let is_sealed = self.state.lock().in_flight.contains_key(&request_id);
        let answer = json!({ "response": if is_sealed { "CancelAuth" } else { "Default" } });
        let params = json!({ "requestId": request_id, "authChallengeResponse": answer });
        self.pipe.tell(None, "Fetch.continueWithAuth", params);
    }

    /// Pauses what a new seal needs paused, and less again once it has expired.
    async fn hold_until(self: &Arc<Self>, expires: Instant) -> Result<()> {
        let network = Arc::downgrade(self);
        tokio::spawn(async move {
            tokio::time::sleep_until(expires).await;
            if let Some(network) = network.upgrade() {
                network.update_patterns(&mut network.state.lock());
            }
        });
        if !self.state.lock().has_room() {
            return Err(Code::Conflict.because(
                "Too many of this browser's requests with a secret were never answered. Close \
                 the browser, connect the driver again and call again.",
            ));
        }
        self.enable().await
    }

    fn on_request(&self, state: &mut State, paused: &Paused) {
        let request = paused.to_http();
        let redirected = paused.redirected_request_id.as_ref();
        let mut answered = None;
        if let Some(mut flight) = redirected.and_then(|id| state.in_flight.remove(id)) {
            flight.is_redirected = false;
            // Checked again, because a driver may have changed the request since the response.
            if flight.carries_secret && !state.may_follow(&flight, &request.url, Some(&request)) {
                return paused.fail(&self.pipe, None);
            }
            if !flight.carries_secret {
                answered = Some(flight);
            } else if !flight.is_basic {
                return self.send_off(state, paused, flight, None);
            }
        }
        if paused.is_document() {
            state
                .seals
                .iter_mut()
                .for_each(|seal| seal.on_new_document(&paused.frame_id));
        }
        let has_room = state.has_room();
        let mut keeps_page = false;
        // Newest first: a page may send an old stand-in along with the one just filled.
        let swapped = if let Some(at) = state.seals.iter().rposition(|it| it.claims(&request)) {
            keeps_page = state.seals[at].is_attended && state.seals[at].is_waiting();
            has_room.then(|| state.swap_sign_in(at, &request))
        } else if let Some(at) = state.cards.iter().rposition(|it| it.claims(&request)) {
            has_room.then(|| state.swap_card(at, &request))
        } else {
            state
                .seals
                .iter()
                .for_each(|seal| seal.on_other_request(&request));
            return match answered {
                Some(flight) => self.send_off(state, paused, flight, None),
                None => paused.pass(&self.pipe, None),
            };
        };
        match swapped.flatten() {
            Some((flight, swapped)) => self.send_off(state, paused, flight, Some(swapped)),
            None if keeps_page && paused.is_document() => paused.abort(&self.pipe),
            None => paused.fail(&self.pipe, None),
        }
    }

    /// Lets a request leave, having first arranged to see what comes back.
    fn send_off(
        &self,
        state: &mut State,
        paused: &Paused,
        flight: InFlightRequest,
        swap: Option<Swapped>,
    ) {
        let echo = flight.echo.clone().filter(|_| flight.carries_secret);
        if let (Some(url), Some(echo)) = (PageUrl::parse(&paused.request.url), &echo) {
            state.watch_unless_guessable(url.site(), echo);
        }
        state.in_flight.insert(paused.request_id.clone(), flight);
        self.update_patterns(state);
        let mut params = json!({ "requestId": paused.request_id, "interceptResponse": true });
        match swap {
            Some(Swapped::Body(body)) => params["postData"] = BASE64_STANDARD.encode(body).into(),
            Some(Swapped::Headers(headers)) => params["headers"] = json!(headers),
            None => {}
        }
        self.pipe.tell(None, "Fetch.continueRequest", params);
        tokio::task::spawn_blocking(move || echo.map(|it| it.matcher.prepare()));
    }

    fn on_response(self: &Arc<Self>, state: &mut State, paused: Paused) {
        let site = PageUrl::parse(&paused.request.url).map(|url| url.site());
        let watches = state
            .watches
            .iter()
            .filter(|(watched, _)| Some(watched) == site.as_ref());
        let mut scrub = Scrub {
            echoes: watches.map(|(_, it)| it.clone()).collect(),
            answers: state.in_flight.remove(&paused.request_id),
            is_redirected: false,
            is_error: paused.response_status_code >= Some(400),
            is_soon_after: state.is_soon_after_a_seal(),
        };
        if let Some(flight) = &scrub.answers {
            if let Some((next, keeps_secret)) = redirect(&paused, flight) {
                if keeps_secret && !state.may_follow(flight, &next, None) {
                    paused.fail(&self.pipe, None);
                    return self.update_patterns(state);
                }
                // The page that a site sends its visitor on to is part of its answer.
                scrub.is_redirected = keeps_secret || flight.is_answered_at(&next);
                if scrub.is_redirected {
                    let next = InFlightRequest {
                        is_redirected: true,
                        carries_secret: keeps_secret,
                        ..flight.clone()
                    };
                    state.in_flight.insert(paused.request_id.clone(), next);
                }
            }
            // Before the response is let go, so that the request which follows it is paused.
            self.update_patterns(state);
        } else if scrub.echoes.is_empty() {
            return paused.pass(&self.pipe, None);
        }
        tokio::spawn(scrub.run(paused, Arc::clone(self)));
    }

    fn update_patterns(&self, state: &mut State) {
        state.seals.iter_mut().for_each(Seal::expire);
        state.cards.iter_mut().for_each(CardSeal::expire);
        let patterns = patterns::needed(&self.bounds, state);
        if patterns != state.patterns {
            self.pipe.tell(
                None,
                "Fetch.enable",
                json!({ "patterns": patterns, "handleAuthRequests": true }),
            );
            state.patterns = patterns;
            state.told += 1;
        }
    }
}

impl Drop for Expectation {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.expected -= 1;
        self.0.update_patterns(&mut state);
    }
}

fn remember<T>(seals: &mut VecDeque<T>, seal: T) {
    if seals.len() == REMEMBERED_STAND_INS {
        seals.pop_front();
    }
    seals.push_back(seal);
}

/// Where this response sends the browser, and whether the secret would go along. The address is
/// scrubbed, since the owner and the agent may be shown it.
fn redirect(paused: &Paused, flight: &InFlightRequest) -> Option<(String, bool)> {
    let keeps_body = match paused.response_status_code? {
        307 | 308 => true,
        301 | 302 => paused.request.method != "POST",
        303 => false,
        _ => return None,
    };
    let location = paused.response_header("location")?;
    let location = match &flight.echo {
        Some(echo) => echo.matcher.replace_in_text(location, PLAIN_REPLACEMENT),
        None => location.to_owned(),
    };
    let next = Url::parse(&paused.request.url).and_then(|base| base.join(&location));
    let keeps_secret = flight.carries_secret && (keeps_body || flight.is_basic);
    Some((next.map(String::from).unwrap_or_default(), keeps_secret))
}

#[cfg(test)]
mod tests {
    use seal::{FreshPage, Policy};
    use serde_json::Value;

    use super::state::MAX_IN_FLIGHT;
    use super::*;
    use crate::chromium::pipe::raw;
    use crate::filter::commands::Rules;
    use crate::filter::router::SessionRouter;

    fn seal_request() -> SealRequest {
        SealRequest {
            password: Some("tr0ub4dor&3".into()),
            code: None,
            login_id: None,
            frame: PageUrl::parse("https://a.test/login").unwrap(),
            encoding: "utf-8".into(),
            stand_in_length: 12,
            policy: Policy {
                fresh_page: Some(FreshPage::default()),
                ..Policy::default()
            },
            is_trial: false,
            is_attended: false,
        }
    }

    /// A network that holds one password, for a browser that never answers.
    fn sealed_network() -> (Arc<Interceptor>, Sealed) {
        let (pipe, bounds) = (Arc::new(Pipe::new(tokio::io::sink())), Bounds::new(&[]));
        let rules = Rules {
            bounds: bounds.clone(),
            downloads: "downloads".into(),
        };
        let router = Arc::new(Mutex::new(SessionRouter::new(Arc::clone(&pipe), rules)));
        let network = Interceptor::new(Arc::clone(&pipe), Pages::new(pipe, router, ""), bounds);
        let (seal, sealed) = Seal::new(seal_request(), None);
        network.state.lock().seals.push_back(seal);
        (Arc::new(network), sealed)
    }

    fn basic_request(id: usize, sealed: &Sealed) -> Value {
        let basic = BASE64_STANDARD.encode(format!(
            "alice:{}",
            sealed.password_stand_in.as_ref().unwrap()
        ));
        let headers = json!({ "Authorization": format!("Basic {basic}") });
        let request = json!({ "url": "https://a.test/api", "method": "GET", "headers": headers });
        json!({ "requestId": id.to_string(), "resourceType": "XHR", "request": request })
    }

    fn pause(network: &Arc<Interceptor>, params: &Value) {
        let params = raw(params);
        network.on_paused(&Message {
            params: Some(&params),
            ..Message::default()
        });
    }

    fn pauses_every_request(network: &Interceptor) -> bool {
        let every = json!({ "requestStage": "Request", "urlPattern": "*" });
        network
            .state
            .lock()
            .patterns
            .as_array()
            .unwrap()
            .contains(&every)
    }

    #[tokio::test]
    async fn a_request_that_outlasts_its_seal_pauses_every_request_only_once_redirected() {
        let (network, sealed) = sealed_network();
        let mut exchange = basic_request(0, &sealed);
        pause(&network, &exchange);
        assert!(pauses_every_request(&network));

        let now = Instant::now();
        network.state.lock().in_flight.get_mut("0").unwrap().expires = now;
        network.state.lock().seals[0].hold.expires = now;
        network.update_patterns(&mut network.state.lock());
        assert!(!pauses_every_request(&network));

        exchange["responseStatusCode"] = json!(307);
        exchange["responseHeaders"] = json!([{ "name": "Location", "value": "/moved" }]);
        pause(&network, &exchange);
        assert!(pauses_every_request(&network));
    }

    #[tokio::test]
    async fn a_retry_is_still_paused_after_a_renewed_seal_has_ended() {
        let (network, sealed) = sealed_network();
        let body = BASE64_STANDARD.encode(format!(
            "password={}",
            sealed.password_stand_in.as_ref().unwrap()
        ));
        let request = json!({
            "url": "https://a.test/api",
            "method": "POST",
            "headers": { "Content-Type": "application/x-www-form-urlencoded" },
            "postDataEntries": [{ "bytes": body }],
        });
        pause(
            &network,
            &json!({ "requestId": "0", "resourceType": "XHR", "request": request }),
        );

        let mut state = network.state.lock();
        state.in_flight.clear();
        let code = SealRequest {
            password: None,
            code: Some("123456".into()),
            ..seal_request()
        };
        assert!(state.seals[0].precedes(&code));
        let (seal, _sealed) = Seal::new(code, Some(&state.seals[0]));
        state.seals.push_back(seal);
        state
            .seals
            .iter_mut()
            .for_each(|it| it.hold.expires = Instant::now());
        network.update_patterns(&mut state);
        let url = "https://a.test/api*";
        let retry = json!({ "requestStage": "Request", "urlPattern": url, "resourceType": "XHR" });
        assert!(state.patterns.as_array().unwrap().contains(&retry));
    }

    #[tokio::test]
    async fn past_the_limit_no_secret_leaves_and_no_request_is_forgotten() {
        let (network, sealed) = sealed_network();
        for id in 0..=MAX_IN_FLIGHT {
            pause(&network, &basic_request(id, &sealed));
        }
        assert_eq!(network.state.lock().in_flight.len(), MAX_IN_FLIGHT);
        assert!(network.state.lock().in_flight.contains_key("0"));
        let refusal = network.seal(seal_request()).await.err().unwrap();
        assert_eq!(refusal.code, Code::Conflict);
    }
}
