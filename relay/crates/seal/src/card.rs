//! A sealed card. The page gets a public test number and a random security code, and each is
//! swapped once as it leaves for one origin, in the request that the shop itself would have made.
//!
//! Three digits turn up anywhere, so the code is known by the name of its parameter too.

mod check;
mod html;
mod identity;
mod members;
mod names;
mod order;
mod served;
mod stop;
#[cfg(test)]
mod swap_tests;
mod text;
mod totals;
mod trace;
#[cfg(test)]
mod tracing_tests;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::random;
use extension_core::uri::PageUrl;
use regex::bytes::Regex;
use secrecy::ExposeSecret;
use tokio::time::Instant;

pub use self::check::ExpectedPayment;
use self::names::{is_cvc_like, is_number_like};
pub use self::served::{Response, ResponseKind, ServedCheckout, Shop};
pub use self::stop::{CardStop, Untraced};
pub use self::totals::{Amount, ServerTotal};
use crate::Plaintext;
use crate::status::{SEALED_FOR, StatusReader, StatusWriter, is_downgrade};
use crate::{Initiator, Request, SecretField};

/// Each look at a place reads the whole body.
const MAX_CVC_PLACES: usize = 32;

pub struct CardSealRequest {
    pub number: Plaintext,
    /// A number that passes the page's own checks, such as the brand's test number.
    pub number_stand_in: String,
    pub cvc: Option<Plaintext>,
    /// Where the card may go. The first that gets a part of it is the only one for the rest.
    pub origins: Vec<String>,
    pub expected: ExpectedPayment,
}

#[derive(Clone, Debug, Default)]
pub struct CardStatus {
    /// The origin.
    pub sent_to: Option<String>,
    pub number_sent: bool,
    pub cvc_sent: bool,
    /// A request that was stopped since the last that was sent, or a redirect that was.
    pub stopped: Option<CardStop>,
    /// A form was stopped as untraced, so the browser shows an error in place of the checkout.
    pub has_lost_page: bool,
}

/// The caller's end. Dropping it takes back whatever has not been sent.
pub struct SealedCard {
    cvc_stand_in: Option<String>,
    receipt: StatusReader<CardStatus>,
}

impl SealedCard {
    pub fn cvc_stand_in(&self) -> Option<&str> {
        self.cvc_stand_in.as_deref()
    }

    pub fn status(&self) -> CardStatus {
        self.receipt.status()
    }

    /// Waits for all of the card to be sent, or for a request to be stopped.
    pub async fn decided(&self, within: Duration) -> CardStatus {
        let is_whole =
            |it: &CardStatus| it.number_sent && (it.cvc_sent || self.cvc_stand_in.is_none());
        self.receipt
            .when(within, |status| {
                is_whole(status) || status.stopped.is_some()
            })
            .await
    }

    /// Waits until the number is sent, a request is stopped as untraced, or the seal ends.
    pub async fn sent_or_untraced(&self) -> CardStatus {
        let is_known =
            |it: &CardStatus| it.number_sent || matches!(it.stopped, Some(CardStop::Untraced(_)));
        self.receipt.when(SEALED_FOR, is_known).await
    }

    /// Ends only if the checkout is lost before the number is sent.
    pub async fn lost_page(&self) {
        let is_lost = |it: &CardStatus| it.has_lost_page && !it.number_sent;
        if !is_lost(&self.receipt.when(SEALED_FOR, is_lost).await) {
            std::future::pending().await
        }
    }

    /// Waits until the number is sent or the seal ends, and says which.
    pub async fn sent(&self) -> bool {
        self.receipt
            .when(SEALED_FOR, |it| it.number_sent)
            .await
            .number_sent
    }

    /// Waits until the card can no longer be sent, and says what became of it.
    pub async fn final_status(self) -> CardStatus {
        self.receipt.when(SEALED_FOR, |_| false).await
    }
}

/// The guard's end.
pub struct CardSeal {
    pub hold: StatusWriter<CardStatus>,
    number: Part,
    number_pattern: Regex,
    cvc: Option<Part>,
    origins: Vec<String>,
    expected: ExpectedPayment,
    /// Where the server's own redirect sends the card next.
    redirected_to: Option<String>,
}

struct Part {
    stand_in: String,
    /// Gone once it is sent.
    secret: Option<Plaintext>,
}

/// A body that may leave, and each secret now in it with its stand-in.
pub struct CardSwap {
    pub body: Vec<u8>,
    pub number: Option<(Plaintext, String)>,
    pub cvc: Option<(Plaintext, String)>,
}

/// Where a body has a stand-in.
type Place = (Range<usize>, SecretField);

impl CardSeal {
    pub fn new(request: CardSealRequest) -> Result<(Self, SealedCard)> {
        let CardSealRequest {
            number,
            number_stand_in,
            cvc,
            origins,
            expected,
        } = request;
        require_digits(number.expose_secret(), 12..20)?;
        require_digits(&number_stand_in, 12..20)?;
        cvc.iter()
            .try_for_each(|cvc| require_digits(cvc.expose_secret(), 3..5))?;
        let digits: Vec<_> = number_stand_in.chars().map(String::from).collect();
        let number_pattern = Regex::new(&digits.join("(?:[ +-]|%20)?")).expect("it is only digits");
        let number = Part {
            stand_in: number_stand_in,
            secret: Some(number),
        };
        let cvc = cvc.map(|it| Part {
            stand_in: random_digits(it.expose_secret().len()),
            secret: Some(it),
        });
        let (hold, receipt) = StatusWriter::begin();
        let cvc_stand_in = cvc.as_ref().map(|cvc| cvc.stand_in.clone());
        Ok((
            Self {
                hold,
                number,
                number_pattern,
                cvc,
                origins,
                expected,
                redirected_to: None,
            },
            SealedCard {
                cvc_stand_in,
                receipt,
            },
        ))
    }

    /// Anyone may type a test number, so it is this seal's only while the seal is young.
    pub fn claims(&self, request: &Request) -> bool {
        Instant::now() < self.hold.expires
            && (self.count_numbers(request) > 0 || !self.cvc_places(request).is_empty())
    }

    /// Decides on a request that it claims. `None` stops it.
    pub fn swap(&mut self, request: &Request) -> Option<CardSwap> {
        self.expire();
        let url = PageUrl::parse(&request.url)?;
        let Some((number_at, cvc_at)) = self.places(request) else {
            self.stop(CardStop::Unsealable(url.origin()));
            return None;
        };
        number_at.as_ref().or(cvc_at.as_ref())?;
        let cvc_part = self.cvc.as_ref().filter(|_| cvc_at.is_some());
        let number_part = Some(&self.number).filter(|_| number_at.is_some());
        if number_part
            .into_iter()
            .chain(cvc_part)
            .any(|part| part.secret.is_none())
        {
            return None;
        }
        if !self.may_go(&url) {
            return None;
        }
        if let Some(untraced) = self.objections(request) {
            self.stop(CardStop::Untraced(untraced));
            let is_form = request.initiator == Initiator::Navigation;
            self.hold
                .status
                .send_modify(|it| it.has_lost_page |= is_form);
            return None;
        }
        let number = number_at.as_ref().and_then(|_| self.number.take());
        let cvc = cvc_at.as_ref().and_then(|_| self.cvc.as_mut()?.take());
        let mut edits: Vec<_> = [number_at.zip(number.as_ref()), cvc_at.zip(cvc.as_ref())]
            .into_iter()
            .flatten()
            .map(|((place, _), (secret, _))| (place, secret))
            .collect();
        // From the end, so that one edit does not move the other.
        edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
        let mut body = request.body.clone();
        for (place, secret) in edits {
            let spelled = spaced_like(&body[place.clone()], secret.expose_secret());
            body.splice(place, spelled);
        }
        self.origins = vec![url.origin()];
        self.hold.status.send_modify(|status| {
            (status.sent_to, status.stopped) = (Some(url.origin()), None);
            status.number_sent |= number.is_some();
            status.cvc_sent |= cvc.is_some();
        });
        Some(CardSwap { body, number, cvc })
    }

    /// The checkout as the seal knows it, if that is too little to let this request have the card.
    /// The server may have sent more since, such as the id of a payment that it has just begun.
    pub fn lacks_responses_for(&self, request: &Request) -> Option<Arc<ServedCheckout>> {
        let origin = PageUrl::parse(&request.url)?.origin();
        let is_wanting = !self.hold.is_over()
            && self.origins.contains(&origin)
            && self.objections(request).is_some();
        is_wanting.then(|| Arc::clone(&self.expected.served))
    }

    /// Takes a later reading of its checkout, if `known` is the one that it has.
    pub fn update_checkout(&mut self, known: &Arc<ServedCheckout>, latest: &Arc<ServedCheckout>) {
        if Arc::ptr_eq(&self.expected.served, known) {
            self.expected.served = Arc::clone(latest);
        }
    }

    /// Whether the card may follow the server's redirect to this address.
    pub fn accept_redirect(&mut self, address: &str) -> bool {
        let may_go = PageUrl::parse(address).is_some_and(|url| self.may_go(&url));
        self.redirected_to = may_go.then(|| without_fragment(address).to_owned());
        may_go
    }

    /// Whether this is where the server's redirect led. A driver can change it on the way.
    pub fn is_redirected_to(&self, address: &str) -> bool {
        let is_same = self.redirected_to.as_deref() == Some(without_fragment(address));
        if let Some(url) = PageUrl::parse(address).filter(|_| !is_same) {
            self.stop(CardStop::Untraced(vec![Untraced::address(url.as_str())]));
        }
        is_same
    }

    fn may_go(&self, url: &PageUrl) -> bool {
        if self.origins.contains(&url.origin()) {
            return true;
        }
        let is_insecure = self.origins.iter().any(|own| is_downgrade(own, url));
        self.stop(if is_insecure {
            CardStop::Insecure(url.origin())
        } else {
            CardStop::OtherOrigin(url.origin())
        });
        false
    }

    fn objections(&self, request: &Request) -> Option<Vec<Untraced>> {
        let is_stand_in = |crate::Part { name, value, .. }: &crate::Part| {
            let is_cvc = self.cvc.as_ref().is_some_and(|it| it.stand_in == *value)
                && is_cvc_like(&SecretField::Form(name.clone()));
            is_cvc || self.number_pattern.is_match(value.as_bytes())
        };
        self.expected.objections(request, is_stand_in)
    }

    /// Lets go of what was not sent in time.
    pub fn expire(&mut self) {
        if self.hold.is_over() {
            self.cvc
                .iter_mut()
                .chain([&mut self.number])
                .for_each(|part| part.secret = None);
        }
    }

    /// The places of the number and the code. `None` if either is there in a way that a site
    /// could take for something else.
    fn places(&self, request: &Request) -> Option<(Option<Place>, Option<Place>)> {
        let mut cvc_places = self.cvc_places(request);
        let number = match self.count_numbers(request) {
            0 => None,
            1 => {
                let place = self.number_pattern.find(&request.body)?.range();
                Some((
                    place.clone(),
                    request.field_at(place).filter(is_number_like)?,
                ))
            }
            _ => return None,
        };
        // The real number must not leave beside a stand-in code that goes by an unknown name.
        let is_code_waiting = self.cvc.as_ref().is_some_and(|cvc| cvc.secret.is_some());
        if is_code_waiting && cvc_places.is_empty() && !self.code_values(request).is_empty() {
            return None;
        }
        (cvc_places.len() <= 1).then(|| (number, cvc_places.pop()))
    }

    fn count_numbers(&self, request: &Request) -> usize {
        let places = [request.url.as_bytes(), &request.body[..]];
        places
            .iter()
            .map(|text| self.number_pattern.find_iter(text).count())
            .sum()
    }

    fn cvc_places(&self, request: &Request) -> Vec<Place> {
        self.code_values(request)
            .into_iter()
            .filter(|(_, it)| is_cvc_like(it))
            .collect()
    }

    /// Each parameter whose whole value is the code's stand-in.
    fn code_values(&self, request: &Request) -> Vec<Place> {
        let Some(Part { stand_in, .. }) = &self.cvc else {
            return Vec::new();
        };
        let body = &request.body;
        let starts = memchr::memmem::find_iter(body, stand_in);
        let starts =
            starts.filter(|start| matches!(body[..*start].last(), Some(b'=' | b'"' | b'\n')));
        let places = starts.map(|start| start..start + stand_in.len());
        let places = places.filter(|it| !body.get(it.end).is_some_and(u8::is_ascii_alphanumeric));
        let named = places
            .take(MAX_CVC_PLACES)
            .filter_map(|it| Some((it.clone(), request.field_at(it)?)));
        named.collect()
    }

    fn stop(&self, stopped: CardStop) {
        self.hold
            .status
            .send_modify(|status| stopped.note_in(&mut status.stopped));
    }
}

impl Part {
    fn take(&mut self) -> Option<(Plaintext, String)> {
        Some((self.secret.take()?, self.stand_in.clone()))
    }
}

fn without_fragment(address: &str) -> &str {
    address.split('#').next().unwrap_or_default()
}

/// The digits, grouped as the page grouped the stand-in if they are as many.
fn spaced_like(stand_in: &[u8], digits: &str) -> Vec<u8> {
    let is_escaped = |at: usize| stand_in[at.saturating_sub(2)..at].contains(&b'%');
    let slots: Vec<_> = (0..stand_in.len())
        .filter(|at| stand_in[*at].is_ascii_digit() && !is_escaped(*at))
        .collect();
    if slots.len() != digits.len() {
        return digits.into();
    }
    let mut spelled = stand_in.to_vec();
    slots
        .into_iter()
        .zip(digits.bytes())
        .for_each(|(at, digit)| spelled[at] = digit);
    spelled
}

/// None is zero, so a page that reads them as a number keeps them all.
fn random_digits(count: usize) -> String {
    random::<4>()
        .iter()
        .take(count)
        .map(|byte| char::from(b'1' + byte % 9))
        .collect()
}

fn require_digits(text: &str, count: Range<usize>) -> Result<()> {
    if count.contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit()) {
        return Ok(());
    }
    Err(Code::InvalidArguments.because(
        "A card has a number of 12 to 19 digits and a security code of 3 or 4. Check the card.",
    ))
}
