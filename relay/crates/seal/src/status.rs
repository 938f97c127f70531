//! The 30 seconds for which the guard holds a secret, and the caller's view of them.

use std::time::Duration;

use extension_core::uri::PageUrl;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::pin::Pin;

/// How long a secret waits for its request.
pub const SEALED_FOR: Duration = Duration::from_secs(30);
const OWN_REQUEST_WITHIN: Duration = Duration::from_millis(500);

/// Why a request with a stand-in did not leave.
#[derive(Clone, Debug, PartialEq)]
pub enum Stopped {
    /// The secret could go there, if the owner allowed it.
    Unpinned {
        request: Pin,
        /// What is wrong with the request besides its address, in words for the owner.
        objections: Vec<String>,
    },
    /// The request was in order, but the seal was only a trial.
    Trial(Pin),
    /// The stand-in was not the one value of one parameter in one request to this origin.
    Unsealable(String),
    /// A secure page sent it to this origin, which is not.
    Insecure(String),
}

/// What has become of a sign-in's stand-ins so far. If it is empty, no request that the guard can
/// read held one.
#[derive(Clone, Debug, Default)]
pub struct SealStatus {
    /// Each request that left with a secret, redirects included.
    pub sent: Vec<Pin>,
    /// What kept the sign-in from going through.
    pub stopped: Option<Stopped>,
    /// An origin to which a copy was stopped, apart from the sign-in's own request.
    pub stray: Option<String>,
    /// What was stopped was a navigation, so the page will try nothing else.
    pub has_stopped_navigation: bool,
    /// Something was posted while the secret waited, and may have held a hash of the stand-in.
    pub has_posted_otherwise: bool,
    /// The site has answered, with something that does not look like a refusal.
    pub is_taken: bool,
    /// What the answer has shown of the way in which the site repeats a password.
    pub echoes: crate::Echoes,
    /// The site's answer put the secret in a cookie that scripts could read.
    pub has_cookie_echo: bool,
}

/// The caller's end of a sign-in's seal. Dropping it takes back what has not been sent.
pub struct Sealed {
    pub password_stand_in: Option<String>,
    pub code_stand_in: Option<String>,
    status: StatusReader<SealStatus>,
}

impl Sealed {
    pub(crate) fn new(
        password_stand_in: Option<String>,
        code_stand_in: Option<String>,
        status: StatusReader<SealStatus>,
    ) -> Self {
        Self {
            password_stand_in,
            code_stand_in,
            status,
        }
    }

    /// Names the seal, since no two end at the same instant.
    pub fn expires(&self) -> Instant {
        self.status.expires
    }

    pub fn status(&self) -> SealStatus {
        self.status.status()
    }

    /// Waits for a request to be sent or stopped.
    pub async fn decided(&self, within: Duration) -> SealStatus {
        self.status
            .when(within, |it| !it.sent.is_empty() || it.stopped.is_some())
            .await
    }

    /// Never ends unless the sign-in's own request is stopped.
    pub async fn blocked(&self) {
        let is_blocked = |status: &SealStatus| match status.stopped {
            Some(Stopped::Unpinned { .. } | Stopped::Trial(_)) => true,
            Some(_) => status.has_stopped_navigation,
            None => false,
        };
        let status = self.status.when(SEALED_FOR, is_blocked).await;
        // What a script sent may have been a tracker's copy, with the form's own request to follow.
        let is_settled = |it: &SealStatus| {
            it.has_stopped_navigation || matches!(it.stopped, None | Some(Stopped::Trial(_)))
        };
        if !is_blocked(&status)
            || !is_blocked(&self.status.when(OWN_REQUEST_WITHIN, is_settled).await)
        {
            std::future::pending().await
        }
    }

    /// Waits, for as long as the secrets are held, for a stop other than `known`.
    pub async fn next_stop(&self, known: Option<&Stopped>) -> Option<SealStatus> {
        let is_new =
            |status: &SealStatus| status.stopped.is_some() && status.stopped.as_ref() != known;
        Some(self.status.when(SEALED_FOR, is_new).await).filter(is_new)
    }
}

/// The interceptor's end. `F` is what has become of the secret.
#[derive(Clone)]
pub struct StatusWriter<F> {
    pub status: watch::Sender<F>,
    pub expires: Instant,
}

/// The caller's end. Dropping it takes back a secret that has not been sent.
pub struct StatusReader<F> {
    status: watch::Receiver<F>,
    expires: Instant,
}

impl<F: Default> StatusWriter<F> {
    pub fn begin() -> (Self, StatusReader<F>) {
        let (sender, receiver) = watch::channel(F::default());
        let expires = Instant::now() + SEALED_FOR;
        (
            Self {
                status: sender,
                expires,
            },
            StatusReader {
                status: receiver,
                expires,
            },
        )
    }

    pub fn update(&self, change: impl FnOnce(&mut F)) {
        self.status.send_modify(change);
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.expires || self.status.is_closed()
    }
}

impl<F: Clone> StatusReader<F> {
    pub fn status(&self) -> F {
        self.status.borrow().clone()
    }

    /// The status once it `is_awaited`, or as it stands after `limit` or at the end of the hold.
    pub async fn when(&self, limit: Duration, is_awaited: impl FnMut(&F) -> bool) -> F {
        let limit = limit.min(self.expires.saturating_duration_since(Instant::now()));
        let mut status = self.status.clone();
        let _ = timeout(limit, async { status.wait_for(is_awaited).await.is_ok() }).await;
        self.status()
    }
}

impl Stopped {
    pub fn origin(&self) -> String {
        match self {
            Self::Unpinned { request, .. } | Self::Trial(request) => request.origin.clone(),
            Self::Unsealable(origin) | Self::Insecure(origin) => origin.clone(),
        }
    }

    /// The latest is kept, since a page's trackers fire before its form is sent. One that the owner
    /// could allow is not given up for one that they could not.
    pub(crate) fn note_in(self, latest: &mut Option<Self>) {
        if latest
            .as_ref()
            .is_none_or(|latest| latest.weight() <= self.weight())
        {
            *latest = Some(self);
        }
    }

    fn weight(&self) -> u8 {
        match self {
            Self::Unsealable(_) | Self::Insecure(_) => 0,
            Self::Unpinned { .. } => 1,
            Self::Trial(_) => 2,
        }
    }
}

pub fn is_downgrade(from_origin: &str, to: &PageUrl) -> bool {
    from_origin.starts_with("https:") && !to.as_str().starts_with("https:")
}
