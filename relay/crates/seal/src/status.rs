//! The 30 seconds for which the guard holds a secret, and the caller's view of them.

use std::time::Duration;

use extension_core::uri::PageUrl;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::Destination;

/// How long a secret waits for its request.
pub const SEALED_FOR: Duration = Duration::from_secs(30);

/// Why a request with a stand-in did not leave.
#[derive(Clone, Debug, PartialEq)]
pub enum Stopped {
    /// The secret could go there, if the owner allowed it.
    Unpinned(Destination),
    /// The stand-in was not the one value of one parameter in one request to this origin.
    Unsealable(String),
    /// A secure page sent it to this origin, which is not.
    Insecure(String),
}

/// The guard's end. `F` is what has become of the secret.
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
            Self::Unpinned(destination) => {
                destination.url().map(|it| it.origin()).unwrap_or_default()
            }
            Self::Unsealable(origin) | Self::Insecure(origin) => origin.clone(),
        }
    }

    /// The latest is kept, since a page's trackers fire before its form is sent. One that the owner
    /// could allow is not given up for one that they could not.
    pub(crate) fn note_in(self, latest: &mut Option<Self>) {
        if matches!(self, Self::Unpinned(_)) || !matches!(latest, Some(Self::Unpinned(_))) {
            *latest = Some(self);
        }
    }
}

pub fn is_downgrade(from_origin: &str, to: &PageUrl) -> bool {
    from_origin.starts_with("https:") && !to.as_str().starts_with("https:")
}
