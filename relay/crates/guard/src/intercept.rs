//! The guard's own hold on requests. It spans the browser and lies nearer the network than any
//! driver's, so a driver sees a request before the swap and a response after the scrub.

mod echo;
mod patterns;
mod state;

use std::collections::VecDeque;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::{PageUrl, Site};
use parking_lot::Mutex;
use seal::SecretMatcher;
use seal::{
    CardSeal, CardSealRequest, Destination, REMEMBERED_STAND_INS, Seal, SealRequest, Sealed,
    SealedCard, SecretField, Swapped,
};
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use self::echo::{Echo, SCRUBBED_RESOURCES, Scrub};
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
        let (seal, sealed) = Seal::new(request);
        let expires = seal.hold.expires;
        remember(&mut self.state.lock().seals, seal);
        self.hold_until(expires).await.map(|()| sealed)
    }

    pub async fn renew_seal(
        self: &Arc<Self>,
        login_id: Option<&str>,
        frame: &PageUrl,
        pinned: &[Destination],
    ) -> Result<Option<Sealed>> {
        let renew =
            |seal: &mut Seal| Some((seal.renew(login_id, frame, pinned)?, seal.hold.expires));
        let renewed = self.state.lock().seals.iter_mut().rev().find_map(renew);
        let Some((sealed, expires)) = renewed else {
            return Ok(None);
        };
        self.hold_until(expires).await.map(|()| Some(sealed))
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

    pub fn matcher(&self, secret: &Secret, encoding: &'static Encoding) -> Arc<SecretMatcher> {
        self.state.lock().matcher(secret, encoding)
    }

    pub fn on_paused(&self, event: &Message) {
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
                // It may have ended a flight.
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
        let redirected = paused.redirected_request_id.as_ref();
        if let Some(flight) = redirected.and_then(|id| state.in_flight.remove(id)) {
            // Checked again, because a driver may have changed the address since the response.
            if !state.may_follow(&flight, paused, &paused.request.url) {
                return paused.fail(&self.pipe, None);
            }
            if flight.field != SecretField::Basic {
                let flight = InFlightRequest {
                    is_redirected: false,
                    ..flight
                };
                return self.send_off(state, paused, flight, None);
            }
        }
        if paused.is_document() {
            state
                .seals
                .iter_mut()
                .for_each(|seal| seal.on_new_document(&paused.frame_id));
        }
        let request = paused.to_http();
        let has_room = state.has_room();
        // Newest first: a page may send an old stand-in along with the one just filled.
        let swapped = if let Some(at) = state
            .seals
            .iter()
            .rposition(|it| request.count(&it.stand_in) > 0)
        {
            has_room.then(|| state.swap_password(at, &request))
        } else if let Some(at) = state.cards.iter().rposition(|it| it.claims(&request)) {
            has_room.then(|| state.swap_card(at, &request))
        } else {
            state
                .seals
                .iter()
                .for_each(|seal| seal.on_other_request(&request));
            return paused.pass(&self.pipe, None);
        };
        match swapped.flatten() {
            Some((flight, swapped)) => self.send_off(state, paused, flight, Some(swapped)),
            None => paused.fail(&self.pipe, None),
        }
    }

    /// Lets a request leave with a secret, having first arranged to see what comes back.
    fn send_off(
        &self,
        state: &mut State,
        paused: &Paused,
        flight: InFlightRequest,
        swap: Option<Swapped>,
    ) {
        let echo = flight.echo.clone();
        if let (Some(url), Some(echo)) = (PageUrl::parse(&paused.request.url), &echo) {
            state.watch(url.site(), echo.clone());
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

    fn on_response(&self, state: &mut State, paused: Paused) {
        let site = PageUrl::parse(&paused.request.url).map(|url| url.site());
        let watches = state
            .watches
            .iter()
            .filter(|(watched, _)| Some(watched) == site.as_ref());
        let mut scrub = Scrub {
            echoes: watches.map(|(_, it)| it.clone()).collect(),
            answers: None,
            is_soon_after: state.is_soon_after_a_seal(),
        };
        if let Some(flight) = state.in_flight.remove(&paused.request_id) {
            scrub.answers = Some(flight.field.clone());
            let unwatched = flight
                .echo
                .iter()
                .chain(&flight.cvc_echo)
                .filter(|it| it.matcher.occurs_by_chance());
            scrub.echoes.extend(unwatched.cloned());
            if let Some(next) = carrying_redirect(&paused, &flight) {
                if !state.may_follow(&flight, &paused, &next) {
                    paused.fail(&self.pipe, None);
                    return self.update_patterns(state);
                }
                let flight = InFlightRequest {
                    is_redirected: true,
                    ..flight
                };
                state.in_flight.insert(paused.request_id.clone(), flight);
            }
            // Before the response is let go, so that the request which follows it is paused.
            self.update_patterns(state);
        }
        if scrub.echoes.is_empty() {
            return paused.pass(&self.pipe, None);
        }
        tokio::spawn(scrub.run(paused, Arc::clone(&self.pipe), self.pages.clone()));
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

/// Where this response would have the browser send the secret next. The address is scrubbed,
/// since the owner and the agent may be shown it.
fn carrying_redirect(paused: &Paused, flight: &InFlightRequest) -> Option<String> {
    let keeps_body = match paused.response_status_code? {
        307 | 308 => true,
        301 | 302 => paused.request.method != "POST",
        303 => false,
        _ => return None,
    };
    let location = paused.response_header("location");
    let location = location.filter(|_| keeps_body || flight.field == SecretField::Basic)?;
    let location = match &flight.echo {
        Some(echo) => echo.matcher.replace_in_text(location, &echo.replacement),
        None => location.to_owned(),
    };
    let next = Url::parse(&paused.request.url).and_then(|base| base.join(&location));
    Some(next.map(String::from).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::state::MAX_IN_FLIGHT;
    use super::*;
    use crate::chromium::pipe::raw;
    use crate::filter::commands::Rules;
    use crate::filter::switchboard::Switchboard;

    fn seal_request() -> SealRequest {
        SealRequest {
            password: "tr0ub4dor&3".into(),
            login_id: None,
            frame: PageUrl::parse("https://a.test/login").unwrap(),
            encoding: "utf-8".into(),
            stand_in_length: 12,
            pinned: Vec::new(),
        }
    }

    /// A network that holds one password, for a browser that never answers.
    fn sealed_network() -> (Arc<Interceptor>, Sealed) {
        let (pipe, bounds) = (Arc::new(Pipe::new(tokio::io::sink())), Bounds::new(&[]));
        let rules = Rules {
            bounds: bounds.clone(),
            downloads: "downloads".into(),
        };
        let switchboard = Arc::new(Mutex::new(Switchboard::new(Arc::clone(&pipe), rules)));
        let network = Interceptor::new(Arc::clone(&pipe), Pages { pipe, switchboard }, bounds);
        let (seal, sealed) = Seal::new(seal_request());
        network.state.lock().seals.push_back(seal);
        (Arc::new(network), sealed)
    }

    fn basic_request(id: usize, sealed: &Sealed) -> Value {
        let basic = BASE64_STANDARD.encode(format!("alice:{}", sealed.stand_in()));
        let headers = json!({ "Authorization": format!("Basic {basic}") });
        let request = json!({ "url": "https://a.test/api", "method": "GET", "headers": headers });
        json!({ "requestId": id.to_string(), "resourceType": "XHR", "request": request })
    }

    fn pause(network: &Interceptor, params: &Value) {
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
    async fn a_flight_that_outlasts_its_seal_pauses_every_request_only_once_redirected() {
        let (network, sealed) = sealed_network();
        let mut exchange = basic_request(0, &sealed);
        pause(&network, &exchange);
        assert!(pauses_every_request(&network));

        network.state.lock().in_flight.get_mut("0").unwrap().expires = Instant::now();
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
        let body = BASE64_STANDARD.encode(format!("password={}", sealed.stand_in()));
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
        assert!(
            state.seals[0]
                .renew(None, &seal_request().frame, &[])
                .is_some()
        );
        state.seals[0].hold.expires = Instant::now();
        network.update_patterns(&mut state);
        let url = "https://a.test/api*";
        let retry = json!({ "requestStage": "Request", "urlPattern": url, "resourceType": "XHR" });
        assert!(state.patterns.as_array().unwrap().contains(&retry));
    }

    #[tokio::test]
    async fn past_the_limit_no_secret_leaves_and_no_flight_is_forgotten() {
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
