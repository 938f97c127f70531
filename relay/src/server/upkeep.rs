//! Looking after the vault and the relay as a whole.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use extension_core::error::{Code, Result};
use futures_util::future::join_all;
use serde_json::json;
use store::Workspace;
use store::audit::{self, Entry};
use store::crypto::PassphraseKeys;
use tokio::time::timeout;

use super::Workspaces;
use super::routing::PeerRequest;

/// Longer than a sign-in step or a payment is watched.
const DRAIN_WITHIN: Duration = Duration::from_secs(30);
const LOCK_WITHIN: Duration = Duration::from_secs(5);

impl Workspaces {
    /// Encrypts everything on disk under new keys, and wraps those with `keys`, in one transaction.
    pub async fn rotate(&self, keys: &PassphraseKeys, is_new_passphrase: bool) -> Result<()> {
        let _changing = self.main.storage.changing.lock().await?;
        let _opening = self.opening.lock().await;
        // The new keys could reach them only under the old ones, which would defeat the change.
        if let Some(cluster) = &self.host.cluster
            && let count @ 1.. = cluster.others().await?.len()
        {
            return Err(Code::Conflict.because(format!(
                "Other relays ({count}) have this vault open. Stop them, run this again, and start them."
            )));
        }
        let mut relays = vec![self.main.clone()];
        for workspace in self.keyring.others().await? {
            relays.push(self.opened(workspace).await?);
        }
        let what = if is_new_passphrase {
            "the passphrase and the keys"
        } else {
            "the keys"
        };
        let entry = Entry::change(format!("Changed {what} of the vault"));
        let parts: Vec<_> = relays
            .iter()
            .map(|relay| (&relay.storage.audit, &relay.storage.records))
            .collect();
        audit::rotate(&self.keyring, &parts, keys, &entry).await?;
        relays
            .iter()
            .for_each(|relay| relay.storage.changes.announce());
        Ok(())
    }

    /// A copy of the whole vault, in a SQLite file that has no name any more.
    pub async fn back_up(&self, scratch: &Path) -> Result<File> {
        self.main.storage.require_current().await?;
        self.main
            .storage
            .audit
            .record(Entry::change("Made a backup"))
            .await?;
        let unwritable = |cause: io::Error| {
            Code::Unavailable.because(format!(
                "The backup cannot be prepared in the data folder ({cause}). Check its free space."
            ))
        };
        let copy = tempfile::NamedTempFile::new_in(scratch).map_err(unwritable)?;
        self.keyring.database().snapshot(copy.path()).await?;
        Ok(copy.into_file())
    }

    /// Locks the other relays, and gives how many did not answer. Locking only withdraws, so a log
    /// that cannot be written does not stand in its way.
    pub async fn lock_others(&self) -> Result<usize> {
        let _ = self
            .main
            .storage
            .audit
            .record(Entry::change("Locked the vault"))
            .await;
        let Some(cluster) = &self.host.cluster else {
            return Ok(0);
        };
        let others = cluster.others().await?.into_iter();
        let asked =
            others.map(|other| timeout(LOCK_WITHIN, cluster.ask(other, json!(PeerRequest::Lock))));
        Ok(join_all(asked)
            .await
            .iter()
            .filter(|answer| !matches!(answer, Ok(Ok(_))))
            .count())
    }

    /// Whether a call would be served.
    pub async fn require_ready(&self) -> Result<()> {
        self.host.require_serving()?;
        self.host
            .cluster
            .iter()
            .try_for_each(|cluster| cluster.require_joined())?;
        self.main.storage.require_current().await
    }

    pub fn metrics(&self) -> String {
        let (host, open) = (&self.host, self.all());
        host.metrics.calls_under_way.set(host.calls.len() as i64);
        host.metrics.browsers.set(
            open.iter()
                .map(|relay| relay.browsers.bridge.count() as i64)
                .sum(),
        );
        host.metrics.workspaces.set(open.len() as i64);
        host.metrics.relays.set(
            host.cluster
                .as_ref()
                .map_or(1, |cluster| cluster.size() as i64),
        );
        host.metrics.text()
    }

    /// Refuses new calls, and waits for those under way.
    pub async fn drain(&self) {
        self.host.stopping.cancel();
        self.host.calls.close();
        if timeout(DRAIN_WITHIN, self.host.calls.wait()).await.is_err() {
            tracing::warn!(
                "Stopping with {} calls still under way.",
                self.host.calls.len()
            );
        }
    }

    pub async fn close_browsers(&self) {
        join_all(
            self.all()
                .iter()
                .map(|relay| relay.browsers.guard.shutdown()),
        )
        .await;
    }

    /// For keys that were revoked while this relay was stopped. It opens each workspace that has
    /// a profile here, which from then on hears of revocations itself. In doubt, a profile stays.
    pub(super) async fn drop_revoked_profiles(&self) {
        for key_id in self.main.browsers.guard.profiles() {
            if self.is_revoked(&key_id).await.unwrap_or(false) {
                tracing::info!("Deleting the browser profile of {key_id}, which was revoked");
                self.main.browsers.guard.remove(&key_id).await;
            }
        }
    }

    async fn is_revoked(&self, key_id: &str) -> Result<bool> {
        if let Some(workspace) = Workspace::marked_in(key_id)
            && self.keyring.is_removed(&workspace).await?
        {
            return Ok(true);
        }
        let relay = self.marked_in(key_id).await?;
        relay.storage.require_current().await?;
        Ok(relay.keys.get(key_id).is_none())
    }
}
