//! A sealed fill. The page gets a stand-in, and the password takes its place in one request as
//! that leaves the browser. This file decides which request.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use extension_core::secret::{Secret, random};
use extension_core::uri::PageUrl;

use crate::destination::Destination;
use crate::field::{SecretField, Swapped};
use crate::request::{Initiator, Request};
use crate::status::{SEALED_FOR, StatusReader, StatusWriter, Stopped, is_downgrade};

/// A shorter one would turn up by chance in what a driver is sent, and be masked there.
pub const SHORTEST_STAND_IN: usize = 8;
/// An older stand-in is no longer stopped, and reaches the site as a wrong password.
pub const REMEMBERED_STAND_INS: usize = 64;
/// How long after the password its one-time code may come, when the owner has to type it.
const CODE_WITHIN: Duration = Duration::from_secs(600);

pub struct SealRequest {
    pub password: Secret,
    /// Which login it is, for [`Seal::renew`].
    pub login_id: Option<String>,
    /// The frame that will get the stand-in.
    pub frame: PageUrl,
    /// The label of the character encoding in which that frame sends its form.
    pub encoding: String,
    pub stand_in_length: usize,
    /// The only places where the password may go. With none, it may go to a password-like
    /// parameter on the frame's own site.
    pub pinned: Vec<Destination>,
}

/// What has become of a stand-in so far. If it is empty, no request that the guard can read held it.
#[derive(Clone, Debug, Default)]
pub struct SealStatus {
    /// Where the password went: the request, then each redirect that took it along.
    pub sent_to: Vec<Destination>,
    /// What kept the sign-in from going through.
    pub stopped: Option<Stopped>,
    /// An origin to which a copy was stopped, apart from the sign-in's own request.
    pub stray: Option<String>,
    /// A navigation was stopped, so an error page has taken the form's place.
    pub has_lost_page: bool,
    /// Something was posted while the password waited, and may have held a hash of the stand-in.
    pub has_posted_otherwise: bool,
}

/// The caller's end of a seal. Dropping it takes back a password that has not been sent.
pub struct Sealed {
    stand_in: String,
    receipt: StatusReader<SealStatus>,
}

impl Sealed {
    pub fn stand_in(&self) -> &str {
        &self.stand_in
    }

    /// Waits for a request to be sent or stopped.
    pub async fn decided(&self, within: Duration) -> SealStatus {
        self.receipt
            .when(within, |status| {
                !status.sent_to.is_empty() || status.stopped.is_some()
            })
            .await
    }

    /// Never ends unless the form gives way to an error page because of the seal.
    pub async fn lost_page(&self) {
        let is_lost = |status: &SealStatus| status.has_lost_page && status.stopped.is_some();
        if !is_lost(&self.receipt.when(SEALED_FOR, is_lost).await) {
            std::future::pending().await
        }
    }

    /// Waits, for as long as the password is held, for a stop other than `known`.
    pub async fn next_stop(&self, known: Option<&Stopped>) -> Option<SealStatus> {
        let is_new =
            |status: &SealStatus| status.stopped.is_some() && status.stopped.as_ref() != known;
        Some(self.receipt.when(SEALED_FOR, is_new).await).filter(is_new)
    }
}

/// The guard's end of a seal.
pub struct Seal {
    pub stand_in: String,
    pub frame: PageUrl,
    pub encoding: &'static Encoding,
    pub hold: StatusWriter<SealStatus>,
    /// Where the password has gone, under this hold or one before a renewal.
    pub ever_sent_to: Vec<Destination>,
    pinned: Vec<Destination>,
    stage: Stage,
    login_id: Option<String>,
    /// The password that it has sent, until the sign-in can no longer be under way.
    sent: Option<Secret>,
}

enum Stage {
    Waiting(Secret),
    /// A page that signs in with a Basic header sends it with each request while it lives.
    Repeating {
        password: Secret,
        frame_id: String,
        destination: Destination,
    },
    Spent,
}

/// A request that may leave with the password in it.
pub struct Swap {
    pub request: Swapped,
    pub password: Secret,
    pub field: SecretField,
}

impl Seal {
    pub fn new(request: SealRequest) -> (Self, Sealed) {
        let SealRequest {
            password,
            login_id,
            frame,
            encoding,
            stand_in_length,
            pinned,
        } = request;
        let (hold, receipt) = StatusWriter::begin();
        let stand_in = make_stand_in(stand_in_length);
        let sealed = Sealed {
            stand_in: stand_in.clone(),
            receipt,
        };
        let stage = Stage::Waiting(password);
        let encoding = encoding_named(&encoding);
        let (ever_sent_to, sent) = (Vec::new(), None);
        (
            Self {
                stand_in,
                frame,
                encoding,
                hold,
                ever_sent_to,
                pinned,
                stage,
                login_id,
                sent,
            },
            sealed,
        )
    }

    /// Holds the password once more under the same stand-in, for a page that sends it again with a
    /// one-time code. It may go where it went before, or to `pinned`.
    pub fn renew(
        &mut self,
        login_id: Option<&str>,
        frame: &PageUrl,
        pinned: &[Destination],
    ) -> Option<Sealed> {
        let is_same = self.login_id.as_deref() == login_id && self.frame.origin() == frame.origin();
        let is_recent = self.hold.expires.elapsed() < CODE_WITHIN;
        self.stage = Stage::Waiting(self.sent.clone().filter(|_| is_same && is_recent)?);
        self.pinned = [&self.pinned[..], &self.ever_sent_to[..], pinned].concat();
        let receipt;
        (self.hold, receipt) = StatusWriter::begin();
        Some(Sealed {
            stand_in: self.stand_in.clone(),
            receipt,
        })
    }

    /// Takes note of a request without the stand-in.
    pub fn on_other_request(&self, request: &Request) {
        let is_form = request.method != "GET" && request.initiator != Initiator::Other;
        if self.is_waiting() && is_form {
            self.hold
                .status
                .send_modify(|status| status.has_posted_otherwise = true);
        }
    }

    /// Decides on a request that holds the stand-in. `None` stops it.
    pub fn swap(&mut self, request: &Request) -> Option<Swap> {
        self.expire();
        let url = PageUrl::parse(&request.url)?;
        let field = request.field(&self.stand_in);
        let destination = field.and_then(|field| Destination::of(request, &url, field));
        let password = match &self.stage {
            Stage::Waiting(password) => password.clone(),
            Stage::Repeating {
                password,
                frame_id,
                destination: first,
            } if *frame_id == request.frame_id && destination.as_ref() == Some(first) => {
                password.clone()
            }
            Stage::Repeating { .. } | Stage::Spent => {
                self.note_late(&url, destination);
                return None;
            }
        };
        let swapped = destination.and_then(|it| {
            Some((
                request.swap(&it.field, &self.stand_in, password.expose(), self.encoding)?,
                it,
            ))
        });
        let Some((swapped, destination)) = swapped else {
            self.stop(Stopped::Unsealable(url.origin()));
            return None;
        };
        if !self.admit(&url, &destination) {
            return None;
        }
        self.hold.status.send_modify(|status| {
            status.stray = status
                .stopped
                .take()
                .map(|it| it.origin())
                .or(status.stray.take());
        });
        let field = destination.field.clone();
        self.stage = if field == SecretField::Basic {
            let frame_id = request.frame_id.clone();
            Stage::Repeating {
                password: password.clone(),
                frame_id,
                destination,
            }
        } else {
            self.sent = Some(password.clone());
            Stage::Spent
        };
        Some(Swap {
            request: swapped,
            password,
            field,
        })
    }

    /// Whether a redirect may take the password on to `url`.
    pub fn may_follow(&mut self, url: &PageUrl, field: &SecretField) -> bool {
        Destination::new(url, field.clone()).is_some_and(|it| self.admit(url, &it))
    }

    /// Takes note that a request with the stand-in has been stopped.
    pub fn on_stopped(&self, request: &Request) {
        self.hold.status.send_modify(|status| {
            status.has_lost_page |= request.initiator == Initiator::Navigation
        });
    }

    /// Lets go of a password that was not sent in time.
    pub fn expire(&mut self) {
        if self.is_waiting() && self.hold.is_over() {
            self.stage = Stage::Spent;
        }
    }

    pub fn on_new_document(&mut self, in_frame: &str) {
        if matches!(&self.stage, Stage::Repeating { frame_id, .. } if frame_id == in_frame) {
            self.spend();
        }
    }

    pub fn spend(&mut self) {
        (self.stage, self.sent) = (Stage::Spent, None);
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Waiting(_))
    }

    pub fn is_repeating(&self) -> bool {
        matches!(self.stage, Stage::Repeating { .. })
    }

    fn sent_to(&self) -> Vec<Destination> {
        self.hold.status.borrow().sent_to.clone()
    }

    fn admit(&mut self, url: &PageUrl, destination: &Destination) -> bool {
        let stopped = if is_downgrade(&self.frame.origin(), url) {
            Stopped::Insecure(url.origin())
        } else if !self.allows(url, destination) {
            Stopped::Unpinned(destination.clone())
        } else {
            if !self.sent_to().contains(destination) {
                self.hold
                    .status
                    .send_modify(|status| status.sent_to.push(destination.clone()));
            }
            if !self.ever_sent_to.contains(destination) {
                self.ever_sent_to.push(destination.clone());
            }
            return true;
        };
        self.stop(stopped);
        false
    }

    fn allows(&self, url: &PageUrl, destination: &Destination) -> bool {
        if self.pinned.is_empty() {
            return self.is_own_site(url) && destination.field.is_password_like();
        }
        self.pinned.contains(destination)
    }

    /// A request that came after the one that took the password. If it could have been the
    /// sign-in, the site needs the password in two places, and a seal gives it in one.
    fn note_late(&self, url: &PageUrl, destination: Option<Destination>) {
        let sent_to = self.sent_to();
        match destination {
            Some(it) if sent_to.contains(&it) => {}
            Some(it) if self.allows(url, &it) => self.stop(Stopped::Unsealable(url.origin())),
            _ => self
                .hold
                .status
                .send_modify(|status| status.stray = Some(url.origin())),
        }
    }

    /// The frame's origin, or its site over plain https: never another port, never a downgrade.
    fn is_own_site(&self, url: &PageUrl) -> bool {
        let is_plain_https = url.origin() == format!("https://{}", url.host());
        url.origin() == self.frame.origin() || (is_plain_https && url.site() == self.frame.site())
    }

    fn stop(&self, stopped: Stopped) {
        self.hold
            .status
            .send_modify(|status| stopped.note_in(&mut status.stopped));
    }
}

pub fn encoding_named(label: &str) -> &'static Encoding {
    Encoding::for_label(label.as_bytes()).unwrap_or(UTF_8)
}

/// Every format leaves these characters as they are, and there is one of each kind that a form
/// might insist on.
pub(crate) fn make_stand_in(length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"ABCDEFGHJKLMnpqrstuvwxyz23456789";
    let letter = || char::from(ALPHABET[usize::from(random::<1>()[0]) % ALPHABET.len()]);
    "Zq7-"
        .chars()
        .chain(std::iter::repeat_with(letter))
        .take(length.max(SHORTEST_STAND_IN))
        .collect()
}
