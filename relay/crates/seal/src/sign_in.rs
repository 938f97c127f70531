//! A sealed step of a sign-in. The page gets stand-ins for the password and the one-time code, and
//! each secret takes its place in one request as that leaves the browser.

use std::sync::Arc;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use extension_core::uri::PageUrl;
use secrecy::ExposeSecret;

use crate::Plaintext;
use crate::field::{SecretField, Swapped};
use crate::parts::{Part, Place, address_parts};
use crate::pin::{self, Pin};
use crate::policy::{Policy, names_new_recipient};
use crate::request::{Initiator, Request};
use crate::stand_in::make_stand_in;
use crate::status::{SEALED_FOR, SealStatus, Sealed, StatusWriter, Stopped, is_downgrade};
use crate::{code, names};

/// An older stand-in is no longer stopped, and reaches the site as a wrong password.
pub const REMEMBERED_STAND_INS: usize = 64;
/// How long after the password its one-time code may come, when the owner has to type it.
const CODE_WITHIN: Duration = Duration::from_secs(600);
const MAX_PARTS: usize = 1000;

pub struct SealRequest {
    pub password: Option<Plaintext>,
    pub code: Option<Plaintext>,
    pub login_id: Option<String>,
    /// The frame that will get the stand-ins.
    pub frame: PageUrl,
    /// The label of the character encoding in which that frame sends its form.
    pub encoding: String,
    /// Of the password's.
    pub stand_in_length: usize,
    pub policy: Policy,
    /// The request is only looked at: it is stopped even if it could leave.
    pub is_trial: bool,
    /// The caller sends the form, and would go on with the page if that were stopped.
    pub is_attended: bool,
}

/// The interceptor's end of a seal.
pub struct Seal {
    pub frame: PageUrl,
    pub encoding: &'static Encoding,
    pub hold: StatusWriter<SealStatus>,
    pub is_attended: bool,
    password: Option<Slot>,
    code: Option<Slot>,
    login_id: Option<String>,
    pub policy: Arc<Policy>,
    is_trial: bool,
    /// The password is an earlier step's, which the page may or may not send again.
    is_password_repeated: bool,
    /// A page that signs in with a Basic header sends it with each request while it lives.
    basic_sender: Option<(String, Pin)>,
}

#[derive(Clone)]
struct Slot {
    stand_in: String,
    /// A password is kept after it is sent, in case the page sends it again with a code.
    secret: Option<Plaintext>,
    is_waiting: bool,
}

/// A request that may leave with secrets in it.
pub struct Swap {
    pub request: Swapped,
    /// Each secret that it now holds, with its stand-in.
    pub password: Option<(Plaintext, String)>,
    pub code: Option<(Plaintext, String)>,
    pub is_basic: bool,
}

impl Seal {
    /// `earlier` is the newest seal for which [`Seal::precedes`] holds. Many pages send the
    /// password again with the code, and what they have kept of it is that seal's stand-in.
    pub fn new(request: SealRequest, earlier: Option<&Self>) -> (Self, Sealed) {
        let SealRequest {
            password,
            code,
            mut policy,
            ..
        } = request;
        let slot = |stand_in, secret| Slot {
            stand_in,
            secret: Some(secret),
            is_waiting: true,
        };
        let mut password = password.map(|it| slot(make_stand_in(request.stand_in_length), it));
        let code = code.map(|it| slot(code::make_stand_in(it.expose_secret()), it));
        let (hold, status) = StatusWriter::begin();
        let stand_in = |slot: &Option<Slot>| slot.as_ref().map(|it| it.stand_in.clone());
        let sealed = Sealed::new(stand_in(&password), stand_in(&code), status);

        let earlier = earlier.filter(|_| password.is_none());
        if let Some(earlier) = earlier {
            password = earlier.password.clone().map(|it| Slot {
                is_waiting: true,
                ..it
            });
            policy.pins.extend(earlier.sent());
        }
        let seal = Self {
            encoding: earlier.map_or(encoding_named(&request.encoding), |it| it.encoding),
            frame: request.frame,
            hold,
            is_attended: request.is_attended,
            password,
            code,
            login_id: request.login_id,
            policy: Arc::new(policy),
            is_trial: request.is_trial,
            is_password_repeated: earlier.is_some(),
            basic_sender: None,
        };
        (seal, sealed)
    }

    /// Whether it sent the password of the sign-in that `request` continues.
    pub fn precedes(&self, request: &SealRequest) -> bool {
        self.login_id == request.login_id
            && self.frame.origin() == request.frame.origin()
            && self.hold.expires.elapsed() < CODE_WITHIN
            && self.basic_sender.is_none()
            && self
                .password
                .as_ref()
                .is_some_and(|it| it.secret.is_some() && !it.is_waiting)
    }

    /// Its policy, with what the answers to `others` have shown since that was read. A driver can
    /// have several seals under way at once.
    pub fn current_policy<'a>(&self, others: impl Iterator<Item = &'a Self>) -> Policy {
        let mut policy = Policy::clone(&self.policy);
        let is_alike = |it: &&Self| {
            it.login_id.is_some()
                && it.login_id == self.login_id
                && it.hold.expires != self.hold.expires
                && it.frame.site() == self.frame.site()
                && it.hold.expires + SEALED_FOR > self.hold.expires
        };
        for other in others.filter(is_alike) {
            let status = other.hold.status.borrow();
            policy.echoes.add(&status.echoes);
            policy.has_signed_in |= status.is_taken && other.policy.fresh_page.is_none();
        }
        policy
    }

    /// A few digits may be anybody's, so a code's stand-in is claimed only while the code waits.
    pub fn claims(&self, request: &Request) -> bool {
        let is_in = |code: &Slot| {
            let places = [request.body_parts(), address_parts(&request.url)];
            places
                .iter()
                .any(|parts| !code::find(parts, &code.stand_in).is_empty())
        };
        self.password
            .as_ref()
            .is_some_and(|it| request.count(&it.stand_in) > 0)
            || self
                .code
                .as_ref()
                .is_some_and(|it| it.is_waiting && !self.hold.is_over() && is_in(it))
    }

    /// Decides on a request that it claims. `None` stops it.
    pub fn swap(&mut self, request: &Request) -> Option<Swap> {
        self.expire();
        let swap = self.try_swap(request);
        if swap.is_none() {
            self.on_stopped(request);
        }
        swap
    }

    /// Whether a redirect may take the secrets of `first`, the request as the page made it, on to
    /// `url`. `headers` are those that it would go with, once they are known.
    pub fn may_follow(&mut self, first: &Request, url: &str, headers: Option<&Request>) -> bool {
        let next = Request {
            url: url.to_owned(),
            ..first.clone()
        };
        let is_added = |it: &Part| {
            it.place == Place::Header
                && !["origin", "referer", "authorization"].contains(&it.name.as_str())
                && !first.header_parts().contains(it)
        };
        let may_follow = self.shape_of(&next).is_some_and(|shape| {
            let is_changed = headers.is_some_and(|it| it.header_parts().iter().any(is_added));
            if is_changed || is_named_in(first, url) && !self.is_pinned(&shape) {
                let objections = vec!["the page chose where the site redirects it".to_owned()];
                self.stop(Stopped::Unpinned {
                    request: shape,
                    objections,
                });
                return false;
            }
            self.may_repeat(&next, &shape) || self.admit(shape)
        });
        if !may_follow {
            self.on_stopped(first);
        }
        may_follow
    }

    /// Takes note of a request that it does not claim.
    pub fn on_other_request(&self, request: &Request) {
        if self.is_waiting() && request.method != "GET" && request.initiator != Initiator::Other {
            self.hold
                .update(|status| status.has_posted_otherwise = true);
        }
    }

    pub fn on_new_document(&mut self, in_frame: &str) {
        if self
            .basic_sender
            .as_ref()
            .is_some_and(|(frame_id, _)| frame_id == in_frame)
        {
            self.spend();
        }
    }

    /// A driver can reach the page again, so what has yet to be sent must fit a pin.
    pub fn end_freshness(&mut self) {
        if self.is_waiting() {
            Arc::make_mut(&mut self.policy).fresh_page = None;
        }
    }

    /// Lets go of what was not sent in time.
    pub fn expire(&mut self) {
        if self.hold.is_over() {
            let slots = self.password.iter_mut().chain(&mut self.code);
            slots.filter(|it| it.is_waiting).for_each(Slot::empty);
        }
    }

    /// Lets go of everything.
    pub fn spend(&mut self) {
        self.password
            .iter_mut()
            .chain(&mut self.code)
            .for_each(Slot::empty);
        self.basic_sender = None;
    }

    pub fn is_waiting(&self) -> bool {
        self.password
            .iter()
            .chain(&self.code)
            .any(|it| it.is_waiting)
    }

    pub fn is_repeating(&self) -> bool {
        self.basic_sender.is_some()
    }

    /// The requests that have left with a secret.
    pub fn sent(&self) -> Vec<Pin> {
        self.hold.status.borrow().sent.clone()
    }

    fn try_swap(&mut self, request: &Request) -> Option<Swap> {
        let origin = PageUrl::parse(&request.url)?.origin();
        let Some(shape) = self.shape_of(request) else {
            match self.is_waiting() {
                true => self.stop(Stopped::Unsealable(origin)),
                false => self.hold.update(|status| status.stray = Some(origin)),
            }
            return None;
        };
        let is_repeat = self.may_repeat(request, &shape);
        let password = self
            .password
            .as_ref()
            .filter(|_| shape.password_field.is_some());
        let code = self.code.as_ref().filter(|_| !shape.code_fields.is_empty());
        if !is_repeat && password.into_iter().chain(code).any(|it| !it.is_waiting) {
            self.note_late(shape);
            return None;
        }
        let (password, code) = (password.and_then(Slot::pair), code.and_then(Slot::pair));
        let Some(swapped) = self.with_secrets(request, &shape, &password, &code) else {
            self.stop(Stopped::Unsealable(origin));
            return None;
        };
        let is_basic = shape.is_basic();
        if !is_repeat {
            if !self.admit(shape.clone()) {
                return None;
            }
            self.hold.update(|status| {
                status.stray = status
                    .stopped
                    .take()
                    .map(|it| it.origin())
                    .or(status.stray.take());
            });
            self.password
                .iter_mut()
                .for_each(|it| it.is_waiting &= password.is_none());
            self.code
                .iter_mut()
                .filter(|_| code.is_some())
                .for_each(Slot::empty);
            self.basic_sender = is_basic.then(|| (request.frame_id.clone(), shape));
        }
        Some(Swap {
            request: swapped,
            password,
            code,
            is_basic,
        })
    }

    fn with_secrets(
        &self,
        request: &Request,
        shape: &Pin,
        password: &Option<(Plaintext, String)>,
        code: &Option<(Plaintext, String)>,
    ) -> Option<Swapped> {
        let mut request = request.clone();
        if let Some((code, stand_in)) = code {
            request.body = code::swap(&request, stand_in, code.expose_secret())?;
        }
        let Some(((password, stand_in), field)) =
            password.as_ref().zip(shape.password_field.as_ref())
        else {
            return Some(Swapped::Body(request.body));
        };
        let swapped = request.swap(field, stand_in, password.expose_secret(), self.encoding)?;
        (code.is_none() || matches!(swapped, Swapped::Body(_))).then_some(swapped)
    }

    /// The request as a pin would hold it. `None` if a stand-in is there in a way that cannot be
    /// swapped.
    fn shape_of(&self, request: &Request) -> Option<Pin> {
        let password = self
            .password
            .as_ref()
            .filter(|it| request.count(&it.stand_in) > 0);
        let password_field = match password {
            Some(password) => Some(request.field(&password.stand_in)?),
            None => None,
        };
        let mut body = request.body_parts();
        let found = self
            .code
            .iter()
            .flat_map(|it| code::find(&body, &it.stand_in));
        let mut code_fields = Vec::new();
        for place in found.collect::<Vec<_>>() {
            body[place.index].value = pin::CODE.to_owned();
            code_fields.push(place.name);
        }
        for part in body
            .iter_mut()
            .filter(|it| password.is_some_and(|slot| it.value == slot.stand_in))
        {
            part.value = pin::PASSWORD.to_owned();
        }
        let mut headers = request.header_parts();
        if password_field == Some(SecretField::Basic) {
            let credentials = String::from_utf8_lossy(&request.basic_credentials()).into_owned();
            headers.retain(|it| it.name != "authorization");
            headers.push(Part::new(
                Place::Header,
                "username",
                credentials.split_once(':')?.0,
            ));
        }
        let origin = PageUrl::parse(&request.url)?.origin();
        let parts = self.policy.pinned_parts(
            [address_parts(&request.url), body, headers].concat(),
            &origin,
        );
        let is_copied = |it: &&Part| {
            self.policy
                .fresh_page
                .iter()
                .any(|page| page.is_in_address(&it.value))
        };
        let has_secret = password_field.is_some() || !code_fields.is_empty();
        (has_secret && !request.is_body_partial && parts.len() <= MAX_PARTS).then_some(())?;
        Some(Pin {
            method: request.method.clone(),
            origin,
            password_field,
            code_fields,
            varying: [].into(),
            copied: parts.iter().filter(is_copied).map(Part::key).collect(),
            parts,
        })
    }

    fn may_repeat(&self, request: &Request, shape: &Pin) -> bool {
        self.basic_sender.as_ref().is_some_and(|(frame_id, first)| {
            *frame_id == request.frame_id
                && (&first.origin, &first.password_field) == (&shape.origin, &shape.password_field)
                && !names_new_recipient(first, shape)
        })
    }

    fn is_pinned(&self, shape: &Pin) -> bool {
        self.policy.pins.iter().any(|pin| pin.fits(shape))
    }

    fn admit(&mut self, shape: Pin) -> bool {
        let is_insecure = shape
            .url()
            .is_none_or(|url| is_downgrade(&self.frame.origin(), &url));
        let stopped = match self.policy.judge(&shape, &self.frame) {
            _ if is_insecure => Stopped::Insecure(shape.origin),
            Err(objections) => Stopped::Unpinned {
                request: shape,
                objections,
            },
            Ok(()) if self.is_trial => Stopped::Trial(shape),
            Ok(()) => {
                if !self.sent().contains(&shape) {
                    self.hold.update(|status| status.sent.push(shape));
                }
                return true;
            }
        };
        self.stop(stopped);
        false
    }

    /// A request that came after the one that took the password. If it could have been the
    /// sign-in, the site needs the password in two places, and a seal gives it in one.
    fn note_late(&self, shape: Pin) {
        if self.sent().iter().any(|it| it.has_same_address(&shape)) {
            return;
        }
        match self.policy.judge(&shape, &self.frame) {
            Ok(()) if !self.is_password_repeated => self.stop(Stopped::Unsealable(shape.origin)),
            _ => self.hold.update(|status| status.stray = Some(shape.origin)),
        }
    }

    fn on_stopped(&self, request: &Request) {
        self.hold.update(|status| {
            status.has_stopped_navigation |= request.initiator == Initiator::Navigation
        });
    }

    fn stop(&self, stopped: Stopped) {
        self.hold
            .update(|status| stopped.note_in(&mut status.stopped));
    }
}

impl Slot {
    fn pair(&self) -> Option<(Plaintext, String)> {
        Some((self.secret.clone()?, self.stand_in.clone()))
    }

    fn empty(&mut self) {
        (self.secret, self.is_waiting) = (None, false);
    }
}

/// Whether the request itself names this address, as it does the page to go to afterwards. A
/// driver can choose such an address, and what the site shows there.
pub fn is_named_in(request: &Request, address: &str) -> bool {
    let Ok(url) = url::Url::parse(address) else {
        return false;
    };
    let is_other = |it: &Part| it.place != Place::Path && !names::is_yes_or_no(&it.value);
    let base = url::Url::parse(&request.url).ok();
    request
        .parts()
        .iter()
        .filter(|it| is_other(it) && (it.value.contains('/') || names::is_next_page(&it.name)))
        .any(|part| {
            let named = base.as_ref().and_then(|base| base.join(&part.value).ok());
            // The site may put a path of its own before it.
            let is_end = !part.value.contains('/') && url.path().ends_with(&part.value);
            part.place != Place::Header
                && (is_end || named.is_some_and(|it| it.path() == url.path()))
        })
}

pub fn encoding_named(label: &str) -> &'static Encoding {
    Encoding::for_label(label.as_bytes()).unwrap_or(UTF_8)
}
