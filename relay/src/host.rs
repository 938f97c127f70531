//! What the workspaces of one running relay have in common.

use std::num::NonZeroU32;
use std::sync::Arc;

use extension_core::error::{Code, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use crate::cluster::Cluster;
use crate::metrics::Metrics;

pub struct Host {
    pub addresses: Addresses,
    pub(crate) settings: Settings,
    /// Absent where the database is this relay's alone.
    pub(crate) cluster: Option<Arc<Cluster>>,
    pub(crate) metrics: Metrics,
    /// The calls that a shutdown waits for.
    pub(crate) calls: TaskTracker,
    pub(crate) stopping: CancellationToken,
    /// Told when the owner locks the vault, through any relay.
    pub locking: Notify,
}

pub struct Settings {
    pub browsers: guard::Settings,
    /// Tells this relay's browser profiles from those of the others that share its database.
    pub home_id: Option<String>,
    /// For each key.
    pub calls_a_second: NonZeroU32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Addresses {
    /// Where the relay listens.
    pub relay: Url,
    /// Where the owner's browser finds it.
    pub console: Url,
    /// Where agents, and the browsers that it does not start, are told to find it.
    pub advertised: Url,
}

impl Host {
    pub(crate) fn new(
        addresses: Addresses,
        settings: Settings,
        cluster: Option<Arc<Cluster>>,
    ) -> Self {
        Self {
            addresses,
            settings,
            cluster,
            metrics: Metrics::default(),
            calls: TaskTracker::new(),
            stopping: CancellationToken::new(),
            locking: Notify::new(),
        }
    }

    pub(crate) fn require_serving(&self) -> Result<()> {
        if self.stopping.is_cancelled() {
            return Err(
                Code::Unavailable.because("This relay is stopping, and did nothing. Call again.")
            );
        }
        Ok(())
    }
}

impl Addresses {
    /// Without a public address the console is at `localhost`, because passkeys need a host name.
    pub fn new(relay: Url, public: Option<Url>) -> Self {
        let mut console = public.unwrap_or_else(|| relay.clone());
        if console.scheme() == "http" {
            console
                .set_host(Some("localhost"))
                .expect("localhost is a valid host");
        }
        Self {
            advertised: relay.clone(),
            relay,
            console,
        }
    }
}
