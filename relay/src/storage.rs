//! One workspace's records and audit log, which all of its services write to.

use extension_core::error::Result;
use store::audit::{Audit, Entry};
use store::changes::Changes;
use store::{Batch, Lock, Records, Workspace};

pub struct Storage {
    pub workspace: Workspace,
    pub records: Records,
    pub audit: Audit,
    /// Of anything that the owner can see.
    pub changes: Changes,
    /// Held while a record is read, changed and written back.
    pub changing: Lock,
}

impl Storage {
    pub async fn open(workspace: Workspace) -> Result<Self> {
        let audit = Audit::open(workspace.clone()).await?;
        let (records, integrity) = Records::open(workspace.clone()).await?;
        if integrity.foreign_rows > 0 {
            let count = integrity.foreign_rows;
            audit
                .alert(&format!(
                    "Ignored {count} database rows that Blindfill did not write"
                ))
                .await?;
        }
        if let Err(tampered) = records.require_trusted() {
            audit.alert(&tampered.message).await?;
        }
        Ok(Self {
            changes: records.changes().clone(),
            changing: records.make_lock(),
            workspace,
            records,
            audit,
        })
    }

    /// Takes in what other relays have changed, and refuses unless the records can be trusted.
    pub async fn require_current(&self) -> Result<()> {
        self.records.catch_up().await?;
        self.records.require_trusted()
    }

    /// Records a change, then makes it.
    pub async fn change(&self, entry: Entry, batch: Batch) -> Result<()> {
        self.records.require_trusted()?;
        self.audit.record(entry).await?;
        self.records.commit(batch).await
    }
}
