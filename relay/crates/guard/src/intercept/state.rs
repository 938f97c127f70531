//! What the guard remembers of one browser's secrets: those that wait, those in flight, and those
//! that a site may echo. It sends nothing to the browser.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use extension_core::secret::Secret;
use extension_core::uri::{PageUrl, Site};
use seal::SecretMatcher;
use seal::{CardSeal, CardSwap, Request, SEALED_FOR, Seal, SecretField, Swapped};
use serde_json::Value;
use tokio::time::Instant;

use super::echo::Echo;
use crate::chromium::paused::Paused;

/// The browser says nothing of a request that is aborted, so its flight stays. To forget one that is
/// still out would let its redirect pass, so at this many no more secrets leave.
pub const MAX_IN_FLIGHT: usize = 4096;

#[derive(Default)]
pub struct State {
    pub seals: VecDeque<Seal>,
    pub cards: VecDeque<CardSeal>,
    /// The requests now out with a secret in them, by id.
    pub in_flight: HashMap<String, InFlightRequest>,
    /// What each site has been sent. It lasts as long as the browser, because a driver chooses
    /// when a page is read.
    pub watches: Vec<(Site, Echo)>,
    /// What the browser was last told to pause.
    pub patterns: Value,
    /// How many times it has been told, and how many of those it is known to have heard.
    pub told: u64,
    pub heard: u64,
    /// How many seals are about to be made.
    pub expected: usize,
}

pub struct InFlightRequest {
    pub from: Source,
    /// When its seal does.
    pub expires: Instant,
    /// A redirect has been let through, and the request that follows it has not been seen yet.
    pub is_redirected: bool,
    pub field: SecretField,
    /// The password or the card number.
    pub echo: Option<Echo>,
    /// A security code is too short to look for anywhere but in the answer to its own request.
    pub cvc_echo: Option<Echo>,
}

/// The seal that a flight came from.
pub enum Source {
    Password {
        stand_in: String,
    },
    /// Known by when it expires.
    Card,
}

impl State {
    pub fn has_room(&self) -> bool {
        self.in_flight.len() < MAX_IN_FLIGHT
    }

    pub fn matcher(&self, secret: &Secret, encoding: &'static Encoding) -> Arc<SecretMatcher> {
        let mut known = self.watches.iter().map(|(_, echo)| &echo.matcher);
        let known = known
            .find(|matcher| matcher.is_for(secret, encoding))
            .cloned();
        known.unwrap_or_else(|| Arc::new(SecretMatcher::new(secret.clone(), encoding)))
    }

    pub fn watch(&mut self, site: Site, echo: Echo) {
        // Each `admin` in a later form would be replaced, and the form then stopped.
        if echo.matcher.occurs_by_chance() {
            return;
        }
        self.watches
            .retain(|(watched, old)| *watched != site || !Arc::ptr_eq(&old.matcher, &echo.matcher));
        self.watches.push((site, echo));
    }

    pub fn is_soon_after_a_seal(&self) -> bool {
        let ends = self
            .seals
            .iter()
            .map(|it| it.hold.expires)
            .chain(self.cards.iter().map(|it| it.hold.expires));
        ends.max().is_some_and(|end| end.elapsed() < SEALED_FOR)
    }

    pub fn swap_password(
        &mut self,
        at: usize,
        request: &Request,
    ) -> Option<(InFlightRequest, Swapped)> {
        let seal = &mut self.seals[at];
        let Some(swap) = seal.swap(request) else {
            seal.on_stopped(request);
            return None;
        };
        let (stand_in, encoding, site) = (seal.stand_in.clone(), seal.encoding, seal.frame.site());
        let expires = seal.hold.expires;
        let echo = Echo {
            matcher: self.matcher(&swap.password, encoding),
            replacement: stand_in.clone(),
        };
        self.watch(site, echo.clone());
        let flight = InFlightRequest {
            from: Source::Password { stand_in },
            expires,
            is_redirected: false,
            field: swap.field,
            echo: Some(echo),
            cvc_echo: None,
        };
        Some((flight, swap.request))
    }

    pub fn swap_card(
        &mut self,
        at: usize,
        request: &Request,
    ) -> Option<(InFlightRequest, Swapped)> {
        let CardSwap {
            body,
            field,
            number,
            cvc,
        } = self.cards[at].swap(request)?;
        let echo = |(secret, replacement)| Echo {
            matcher: self.matcher(&secret, UTF_8),
            replacement,
        };
        let flight = InFlightRequest {
            from: Source::Card,
            expires: self.cards[at].hold.expires,
            is_redirected: false,
            field,
            echo: number.map(echo),
            cvc_echo: cvc.map(echo),
        };
        Some((flight, Swapped::Body(body)))
    }

    pub fn may_follow(&mut self, flight: &InFlightRequest, paused: &Paused, url: &str) -> bool {
        let Some(url) = PageUrl::parse(url) else {
            return false;
        };
        match &flight.from {
            Source::Password { stand_in } => {
                let seal = self
                    .seals
                    .iter_mut()
                    .find(|seal| seal.stand_in == *stand_in);
                seal.is_some_and(|seal| {
                    let may_follow = seal.may_follow(&url, &flight.field);
                    if !may_follow {
                        seal.on_stopped(&paused.to_http());
                    }
                    may_follow
                })
            }
            Source::Card => {
                let seal = self
                    .cards
                    .iter()
                    .find(|seal| seal.hold.expires == flight.expires);
                seal.is_some_and(|seal| seal.may_go(&url, &flight.field))
            }
        }
    }
}
