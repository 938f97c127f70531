//! Records that are encrypted one by one and authenticated as a whole.

mod batch;
mod sharing;

use std::collections::HashMap;
use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::Connection;
use tokio::sync::{Mutex, MutexGuard};

pub use self::batch::Batch;
use self::batch::Update;
pub use self::sharing::Lock;
use self::sharing::Sharing;
use super::disk::{self, Disk, Extent, Plaintexts};
use super::stamp::Stamp;
use super::{Record, Rotation, Table, Workspace, failed};
use crate::changes::Changes;
use crate::to_completion;

#[derive(Clone)]
pub struct Records(Arc<Inner>);

struct Inner {
    workspace: Workspace,
    disk: Mutex<Disk>,
    /// Rows that have been opened but not yet claimed by [`Records::table`].
    unclaimed: parking_lot::Mutex<Plaintexts>,
    readers: parking_lot::Mutex<HashMap<&'static str, Reader>>,
    standing: parking_lot::Mutex<Standing>,
    changes: Changes,
    sharing: Sharing,
}

/// Turns the id and plaintext of a row that another relay wrote, or removed, into an update.
type Reader = Box<dyn Fn(&str, Option<&[u8]>) -> Result<Update> + Send>;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Trusted,
    Tampered,
    Removed,
}

/// Records that nothing changes while they are moved to a new key.
pub struct Frozen<'a> {
    current: MutexGuard<'a, Disk>,
    next: Option<Disk>,
}

/// How the rows on disk compare with what the relay wrote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Integrity {
    /// No row is missing, and none has been put back from an earlier time.
    pub complete: bool,
    /// Rows that do not open. They are ignored.
    pub foreign_rows: usize,
}

impl Records {
    pub async fn open(workspace: Workspace) -> Result<(Self, Integrity)> {
        let (disk, plaintexts, integrity) = Disk::read(workspace.clone()).await?;
        let standing = if integrity.complete {
            Standing::Trusted
        } else {
            Standing::Tampered
        };
        let inner = Inner {
            workspace,
            disk: Mutex::new(disk),
            unclaimed: parking_lot::Mutex::new(plaintexts),
            readers: parking_lot::Mutex::default(),
            standing: parking_lot::Mutex::new(standing),
            changes: Changes::default(),
            sharing: Sharing::default(),
        };
        Ok((Self(Arc::new(inner)), integrity))
    }

    /// Claims the records of one kind. Call it once for each kind, before anything else.
    pub fn table<R: Record>(&self) -> Result<Table<R>> {
        let table = Table::empty();
        for plaintext in self.0.unclaimed.lock().remove(R::KIND).unwrap_or_default() {
            let record = parse::<R>(&plaintext)?;
            table.set(record.id(), Some(record.clone()));
        }
        let own = table.clone();
        let reader = move |id: &str, plaintext: Option<&[u8]>| {
            Ok(batch::update(
                &own,
                id.to_owned(),
                plaintext.map(parse).transpose()?,
            ))
        };
        self.0.readers.lock().insert(R::KIND, Box::new(reader));
        Ok(table)
    }

    /// Goes up after each change to a record.
    pub fn changes(&self) -> &Changes {
        &self.0.changes
    }

    /// Refuses while the set of records is not one that a relay wrote.
    pub fn require_trusted(&self) -> Result<()> {
        match *self.0.standing.lock() {
            Standing::Trusted => Ok(()),
            Standing::Removed => Err(Self::removed()),
            Standing::Tampered => Err(Code::VaultTampered.because(
                "The vault's database was changed outside Blindfill, so nothing in it is trusted. \
                 The owner can restore a copy, or run `blindfill repair` to keep the logins and \
                 withdraw all access.",
            )),
        }
    }

    pub fn removed() -> Error {
        Code::Unauthorized
            .because("There is no such workspace. It may have been removed; ask the owner.")
    }

    pub fn is_removed(&self) -> bool {
        *self.0.standing.lock() == Standing::Removed
    }

    /// From now on nothing is trusted or written.
    pub fn retire(&self) {
        *self.0.standing.lock() = Standing::Removed;
    }

    /// Reads the disk again. What is in memory is not affected.
    pub async fn verify(&self) -> Result<Integrity> {
        let _lease = self.lease().await?;
        let written = self.0.disk.lock().await;
        let (found, _, integrity) = Disk::read(written.workspace.clone()).await?;
        Ok(Integrity {
            complete: integrity.complete && found.stamp == written.stamp,
            ..integrity
        })
    }

    pub async fn commit(&self, batch: Batch) -> Result<()> {
        to_completion(self.clone().write(batch, Extent::Changes)).await
    }

    /// Replaces every row on disk with what is in memory after `batch`, and trusts the result.
    pub async fn rewrite(&self, batch: Batch) -> Result<()> {
        to_completion(self.clone().write(batch, Extent::Repair)).await
    }

    pub async fn freeze(&self) -> Result<Frozen<'_>> {
        self.catch_up().await?;
        self.require_trusted()?;
        Ok(Frozen {
            current: self.0.disk.lock().await,
            next: None,
        })
    }

    async fn write(self, batch: Batch, extent: Extent) -> Result<()> {
        let everything = extent == Extent::Repair;
        let lease = self.lease().await?;
        let mut disk = self.0.disk.lock().await;
        if !everything || self.is_removed() {
            self.require_trusted()?;
        }
        if everything {
            self.0.workspace.require_current_keys().await?;
            disk.require_every_write().await?;
        }
        let mut changes = if everything {
            disk.all_rows()
        } else {
            disk::Changes::new()
        };
        for (name, plaintext) in batch.rows {
            let encrypted = plaintext.map(|plaintext| disk.encrypt(&name, &plaintext));
            changes.insert(name, encrypted);
        }
        let database = &self.0.workspace.database;
        let written = async {
            let Some(lease) = &lease else {
                let mut transaction = database.write().await?;
                let stamp = disk.write(&mut transaction, &changes, extent).await?;
                return transaction.commit().await.map(|()| stamp);
            };
            let mut connection = lease.connection().await;
            let mut transaction = connection.begin().await?;
            let stamp = disk.write(&mut transaction, &changes, extent).await?;
            transaction.commit().await.map(|()| stamp)
        };
        let stamp = written.await.map_err(failed)?;
        self.take_in(&mut disk, changes, stamp, batch.updates);
        database.checkpoint().await;
        Ok(())
    }

    fn take_in(&self, disk: &mut Disk, changes: disk::Changes, stamp: Stamp, updates: Vec<Update>) {
        disk.remember(changes, stamp);
        updates.into_iter().for_each(|update| update());
        let mut standing = self.0.standing.lock();
        if *standing == Standing::Tampered {
            *standing = Standing::Trusted;
        }
        self.0.changes.announce();
    }
}

impl Frozen<'_> {
    /// Encrypts every record under a new data key, and gives the workspace with that key. The rows come
    /// from memory, so a change made to the database cannot ride along.
    pub async fn reencrypt(&mut self, rotation: &mut Rotation<'_>) -> Result<Workspace> {
        let renewed = rotation
            .renew(&self.current.workspace)
            .await
            .map_err(failed)?;
        let (mut next, changes) = self.current.reencrypted_for(renewed.clone())?;
        let stamp = next
            .write(&mut rotation.transaction, &changes, Extent::Rotation)
            .await
            .map_err(failed)?;
        next.remember(changes, stamp);
        self.next = Some(next);
        Ok(renewed)
    }

    /// For when the rotation has been committed.
    pub fn thaw(mut self) {
        let Some(mut next) = self.next else { return };
        let renewed = std::mem::replace(&mut next.workspace, self.current.workspace.clone());
        *next.workspace.data_key.lock() = renewed.data_key.lock().clone();
        *self.current = next;
    }
}

fn parse<R: Record>(plaintext: &[u8]) -> Result<Arc<R>> {
    serde_json::from_slice(plaintext).map_err(|_| {
        Code::Unsupported.because(format!(
            "A {} record cannot be read. Upgrade Blindfill.",
            R::KIND
        ))
    })
}
