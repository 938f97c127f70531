//! What the guard remembers of one browser's secrets: those that wait, those in flight, and those
//! that a site may echo. It sends nothing to the browser.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use extension_core::uri::Site;
use seal::Plaintext;
use seal::{
    CardSeal, CardSwap, Policy, Request, SEALED_FOR, Seal, SealStatus, SecretMatcher, StatusWriter,
    Swapped, is_named_in,
};
use serde_json::Value;
use tokio::time::Instant;

use super::echo::Echo;

/// The browser says nothing of a request that is aborted, so it stays listed. To forget one that is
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

/// A request that left with a secret, or one that its answer redirected to.
#[derive(Clone)]
pub struct InFlightRequest {
    pub from: Source,
    /// When its seal expires, which also names that seal.
    pub expires: Instant,
    /// A redirect has been let through, and the request that follows it has not been seen yet.
    pub is_redirected: bool,
    pub carries_secret: bool,
    /// The secret is in a header that the page sends with every request.
    pub is_basic: bool,
    /// The password or the card number.
    pub echo: Option<Echo>,
    /// A one-time code or a security code, which is too short to look for anywhere but in the
    /// answer to its own request.
    pub code_echo: Option<Echo>,
}

#[derive(Clone)]
pub enum Source {
    SignIn {
        /// As the page made it, with the stand-ins.
        request: Arc<Request>,
        policy: Arc<Policy>,
        status: StatusWriter<SealStatus>,
    },
    Card,
}

impl InFlightRequest {
    /// Whether the page at this address, to which the site redirects, is of the site's choosing.
    pub fn is_answered_at(&self, address: &str) -> bool {
        matches!(&self.from, Source::SignIn { request, .. } if !is_named_in(request, address))
    }
}

impl State {
    pub fn has_room(&self) -> bool {
        self.in_flight.len() < MAX_IN_FLIGHT
    }

    pub fn matcher(&self, secret: &Plaintext, encoding: &'static Encoding) -> Arc<SecretMatcher> {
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

    /// A guessable password is looked for on later pages only once the site has echoed it. Otherwise
    /// a driver could have the site show a list of guesses, and see which one is replaced.
    pub fn watch_unless_guessable(&mut self, site: Site, echo: &Echo) {
        if !echo.matcher.is_guessable() {
            self.watch(site, echo.clone());
        }
    }

    pub fn is_soon_after_a_seal(&self) -> bool {
        let ends = self
            .seals
            .iter()
            .map(|it| it.hold.expires)
            .chain(self.cards.iter().map(|it| it.hold.expires));
        ends.max().is_some_and(|end| end.elapsed() < SEALED_FOR)
    }

    pub fn seal(&mut self, expires: Instant) -> Option<&mut Seal> {
        self.seals
            .iter_mut()
            .find(|seal| seal.hold.expires == expires)
    }

    pub fn update_policy(&self, flight: &mut InFlightRequest) {
        let seal = self
            .seals
            .iter()
            .find(|it| it.hold.expires == flight.expires);
        if let (Some(seal), Source::SignIn { policy, .. }) = (seal, &mut flight.from) {
            *policy = Arc::new(seal.current_policy(self.seals.iter()));
        }
    }

    pub fn swap_sign_in(
        &mut self,
        at: usize,
        request: &Request,
    ) -> Option<(InFlightRequest, Swapped)> {
        let swap = self.seals[at].swap(request)?;
        let Seal {
            frame,
            encoding,
            hold,
            policy,
            ..
        } = &self.seals[at];
        let echo = |(secret, replacement)| Echo {
            matcher: self.matcher(&secret, encoding),
            replacement,
        };
        let flight = InFlightRequest {
            from: Source::SignIn {
                request: Arc::new(request.clone()),
                policy: Arc::clone(policy),
                status: hold.clone(),
            },
            expires: hold.expires,
            is_redirected: false,
            carries_secret: true,
            is_basic: swap.is_basic,
            echo: swap.password.map(echo),
            code_echo: swap.code.map(echo),
        };
        let site = frame.site();
        flight
            .echo
            .iter()
            .for_each(|echo| self.watch_unless_guessable(site.clone(), echo));
        Some((flight, swap.request))
    }

    pub fn swap_card(
        &mut self,
        at: usize,
        request: &Request,
    ) -> Option<(InFlightRequest, Swapped)> {
        let CardSwap { body, number, cvc } = self.cards[at].swap(request)?;
        let echo = |(secret, replacement)| Echo {
            matcher: self.matcher(&secret, UTF_8),
            replacement,
        };
        let flight = InFlightRequest {
            from: Source::Card,
            expires: self.cards[at].hold.expires,
            is_redirected: false,
            carries_secret: true,
            is_basic: false,
            echo: number.map(echo),
            code_echo: cvc.map(echo),
        };
        Some((flight, Swapped::Body(body)))
    }

    /// `next` is the request that follows the redirect, once the browser has made it.
    pub fn may_follow(
        &mut self,
        flight: &InFlightRequest,
        url: &str,
        next: Option<&Request>,
    ) -> bool {
        match &flight.from {
            Source::SignIn { request, .. } => self
                .seal(flight.expires)
                .is_some_and(|seal| seal.may_follow(request, url, next)),
            Source::Card => {
                let seal = self
                    .cards
                    .iter_mut()
                    .find(|seal| seal.hold.expires == flight.expires);
                seal.is_some_and(|seal| match next {
                    None => seal.accept_redirect(url),
                    Some(_) => seal.is_redirected_to(url),
                })
            }
        }
    }
}
