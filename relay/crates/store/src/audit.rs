//! The audit log: every decision, fill, reveal and change, encrypted and chained by hash.

mod chain;
mod rotation;
mod search;
mod words;
mod writer;

use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{RwLock, mpsc, oneshot};

use self::chain::Chain;
pub use self::chain::Verification;
pub use self::rotation::rotate;
pub use self::search::Numbered;
use crate::Workspace;

const QUEUE: usize = 4096;

#[derive(Clone)]
pub struct Audit {
    /// Only a rotation takes it for writing.
    chain: Arc<RwLock<Chain>>,
    queue: mpsc::Sender<(Entry, oneshot::Sender<Result<()>>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub at: Millis,
    pub kind: EntryKind,
    /// The name of the key, or `owner`, or `relay`.
    pub actor: String,
    /// What happened, or what was decided and why.
    pub summary: String,
    pub site: Option<Site>,
    /// The login's name.
    pub login: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Decision,
    Fill,
    Reveal,
    Change,
    Alert,
}

impl Audit {
    pub async fn open(workspace: Workspace) -> Result<Self> {
        let (chain, was_lost) = Chain::resume(workspace).await?;
        let chain = Arc::new(RwLock::new(chain));
        let (queue, waiting) = mpsc::channel(QUEUE);
        tokio::spawn(writer::run(chain.clone(), waiting));
        let audit = Self { chain, queue };
        if was_lost {
            audit.alert("The audit log's end marker was missing or wrong: records may have been removed").await?;
        }
        Ok(audit)
    }

    /// Returns once the entry is on disk.
    pub async fn record(&self, entry: Entry) -> Result<()> {
        let stopped = || Code::Unavailable.because("The audit log has stopped. Restart the relay.");
        let (done, written) = oneshot::channel();
        self.queue
            .send((entry, done))
            .await
            .map_err(|_| stopped())?;
        written.await.map_err(|_| stopped())?
    }

    /// Tells the owner, here and in the relay's output, of something that needs their attention.
    pub async fn alert(&self, summary: &str) -> Result<()> {
        tracing::warn!("{summary}");
        self.record(Entry::new(EntryKind::Alert, "relay", summary))
            .await
    }

    pub async fn verify(&self) -> Result<Verification> {
        self.chain.read().await.verify().await
    }
}

impl Entry {
    pub fn new(kind: EntryKind, actor: &str, summary: impl Into<String>) -> Self {
        let (actor, summary) = (actor.to_owned(), summary.into());
        Self {
            at: crate::now(),
            kind,
            actor,
            summary,
            site: None,
            login: None,
        }
    }

    /// Something that the owner changed.
    pub fn change(summary: impl Into<String>) -> Self {
        Self::new(EntryKind::Change, "owner", summary)
    }

    #[must_use]
    pub fn at_site(self, site: &Site) -> Self {
        Self {
            site: Some(site.clone()),
            ..self
        }
    }

    #[must_use]
    pub fn for_login(self, name: &str) -> Self {
        Self {
            login: Some(name.to_owned()),
            ..self
        }
    }
}
