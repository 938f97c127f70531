//! The records as they are stored.
//!
//! Encrypting binds a row to its workspace, kind and id, so a forged or moved row does not open. That
//! leaves deleting a row, or putting back an older one. Against those, the workspace keeps an encrypted
//! digest of the whole set: the XOR of each row's HMAC, which a write updates in constant time.
//! The HMACs and the digest are never stored in the clear.
//!
//! In a shared database each write also names its rows in a journal. That only tells other relays
//! where to look: what they find there counts if it leads to the encrypted digest.

use std::collections::HashMap;

use extension_core::error::{Code, Result};
use extension_core::key::{Key, Tag};
use extension_core::secret::random;
use sqlx::AnyConnection;
use zeroize::Zeroizing;

use super::stamp::{Stamp, Writer};
use super::{CHANGES_CHANNEL, Cell, Integrity, Workspace, failed, insert_all};

/// A relay that is further behind reads everything again.
const JOURNAL_REVISIONS: i64 = 1000;

// One statement each, so that the rows and the stamp are of the same moment.
const ALL_ROWS: &str = "SELECT kind, id, sealed FROM records WHERE workspace = $1
    UNION ALL SELECT NULL, NULL, records_seal FROM workspaces WHERE id = $1";
const ROWS_SINCE: &str = "SELECT kind, id, sealed
    FROM journal LEFT JOIN records USING (workspace, kind, id) WHERE workspace = $1 AND revision > $2
    UNION ALL SELECT NULL, NULL, records_seal FROM workspaces WHERE id = $1";

/// A row's kind and id.
pub type Name = (String, String);
/// Each row as it is to be stored, or `None` to remove it.
pub type Changes = HashMap<Name, Option<Vec<u8>>>;
pub type Plaintexts = HashMap<String, Vec<Zeroizing<Vec<u8>>>>;
type Row = (Option<String>, Option<String>, Option<Vec<u8>>);

/// What the relay last wrote or took in, and under which keys.
pub struct Disk {
    pub workspace: Workspace,
    pub stamp: Stamp,
    writer: Writer,
    keys: Keys,
    rows: HashMap<Name, Vec<u8>>,
}

/// How much a write replaces.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Changes,
    /// Every row, provided that no other relay has written meanwhile.
    Rotation,
    /// Every row, whatever has been done to the database.
    Repair,
}

/// What other relays have done since.
pub enum News {
    Changes(Changes, Stamp),
    Tampered,
    Removed,
}

struct Keys {
    encrypting: Key,
    signing: Key,
}

impl Disk {
    pub fn empty(workspace: Workspace) -> Self {
        Self {
            keys: Keys::of(&workspace),
            workspace,
            rows: HashMap::new(),
            stamp: Stamp::default(),
            writer: random(),
        }
    }

    pub fn empty_encrypt(workspace: &Workspace) -> Vec<u8> {
        Stamp::first(&Keys::of(workspace).encrypting).encrypted
    }

    pub async fn read(workspace: Workspace) -> Result<(Self, Plaintexts, Integrity)> {
        let rows = sqlx::query_as(ALL_ROWS)
            .bind(&workspace.id)
            .fetch_all(&workspace.database.pool);
        let (rows, encrypt) = split(rows.await.map_err(failed)?);

        let mut disk = Self::empty(workspace);
        let mut plaintexts = Plaintexts::new();
        let mut foreign_rows = 0;
        for (name, encrypted) in rows {
            let encrypted = encrypted.unwrap_or_default();
            // Two copies of a row would cancel out in the digest, so a name counts once.
            match disk
                .open(&name, &encrypted)
                .filter(|_| !disk.rows.contains_key(&name))
            {
                Some(plaintext) => {
                    disk.keys.toggle(&mut disk.stamp.digest, &encrypted);
                    plaintexts
                        .entry(name.0.clone())
                        .or_default()
                        .push(plaintext);
                    disk.rows.insert(name, encrypted);
                }
                None => foreign_rows += 1,
            }
        }
        let stored = encrypt.and_then(|encrypt| Stamp::open(&disk.keys.encrypting, encrypt));
        let digest = disk.stamp.digest;
        let complete = stored
            .as_ref()
            .is_some_and(|stored| stored.digest == digest);
        disk.stamp = stored.unwrap_or_default();
        disk.stamp.digest = digest;
        Ok((
            disk,
            plaintexts,
            Integrity {
                complete,
                foreign_rows,
            },
        ))
    }

    /// For a shared database. Only a state that has come of the one in memory is taken in.
    pub async fn news(&self) -> Result<News> {
        let rows = sqlx::query_as(ROWS_SINCE)
            .bind(&self.workspace.id)
            .bind(self.stamp.revision());
        let rows = rows
            .fetch_all(&self.workspace.database.pool)
            .await
            .map_err(failed)?;
        let (rows, Some(encrypt)) = split(rows) else {
            return Ok(News::Removed);
        };
        let is_current = |stamp: &Stamp| stamp.follows(&self.stamp);
        let Some(stamp) = Stamp::open(&self.keys.encrypting, encrypt).filter(is_current) else {
            return Ok(News::Tampered);
        };
        let changes: Changes = rows.into_iter().collect();
        let opens = |(name, encrypted): (&Name, &Option<Vec<u8>>)| {
            encrypted
                .as_ref()
                .is_none_or(|encrypted| self.open(name, encrypted).is_some())
        };
        if changes.iter().all(opens) && self.digest_after(&changes) == stamp.digest {
            return Ok(News::Changes(changes, stamp));
        }
        let (whole, _, integrity) = Self::read(self.workspace.clone()).await?;
        if !integrity.complete || !is_current(&whole.stamp) {
            return Ok(News::Tampered);
        }
        let gone = self
            .rows
            .keys()
            .filter(|name| !whole.rows.contains_key(name));
        let mut changes: Changes = gone.map(|name| (name.clone(), None)).collect();
        let new = whole
            .rows
            .into_iter()
            .filter(|(name, encrypted)| self.rows.get(name) != Some(encrypted));
        changes.extend(new.map(|(name, encrypted)| (name, Some(encrypted))));
        Ok(News::Changes(changes, whole.stamp))
    }

    /// Rewriting from memory would undo a write that this relay could not take in.
    pub async fn require_every_write(&self) -> Result<()> {
        let database = &self.workspace.database;
        let encrypt = sqlx::query_scalar("SELECT records_seal FROM workspaces WHERE id = $1");
        let encrypt = encrypt
            .bind(&self.workspace.id)
            .fetch_one(&database.pool)
            .await
            .map_err(failed)?;
        let stored = Stamp::open(&self.keys.encrypting, encrypt).filter(|_| database.is_shared());
        if stored.is_some_and(|stored| !self.stamp.follows(&stored)) {
            return Err(Code::Conflict.because(
                "Another relay has written what this one could not read. Run this on that relay, \
                 or restart this one and run it again.",
            ));
        }
        Ok(())
    }

    pub fn encrypt(&self, name: &Name, plaintext: &[u8]) -> Vec<u8> {
        self.keys.encrypting.encrypt(&context(name), plaintext)
    }

    pub fn open(&self, name: &Name, encrypted: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        self.keys.encrypting.open(&context(name), encrypted)
    }

    pub fn all_rows(&self) -> Changes {
        self.rows
            .iter()
            .map(|(name, encrypted)| (name.clone(), Some(encrypted.clone())))
            .collect()
    }

    /// An empty disk under the keys of `renewed`, and the rows that are to fill it.
    pub fn reencrypted_for(&self, renewed: Workspace) -> Result<(Self, Changes)> {
        let mut next = Self::empty(renewed);
        (next.stamp, next.writer) = (self.stamp.clone(), self.writer);
        next.stamp.digest = Tag::default();
        let reencrypted = self.rows.iter().map(|(name, encrypted)| {
            Some((
                name.clone(),
                Some(next.encrypt(name, &self.open(name, encrypted)?)),
            ))
        });
        let changes = reencrypted.collect::<Option<_>>().ok_or_else(|| {
            Code::Unavailable.because("A record in memory is damaged. Restart the relay.")
        })?;
        Ok((next, changes))
    }

    /// Writes the changes and the stamp that goes with them.
    pub async fn write(
        &self,
        database: &mut AnyConnection,
        changes: &Changes,
        extent: Extent,
    ) -> sqlx::Result<Stamp> {
        let id = &self.workspace.id;
        let stamp = self.stamp.next(
            &self.keys.encrypting,
            self.writer,
            self.digest_after(changes),
        );
        // First, because it waits for whoever is removing the workspace or changing its keys.
        let overwrites = extent == Extent::Repair || !self.workspace.database.is_shared();
        let update = sqlx::query(
            "UPDATE workspaces SET records_seal = $1 WHERE id = $2 AND ($3 OR records_seal = $4)",
        );
        let update = update
            .bind(&stamp.encrypted)
            .bind(id)
            .bind(overwrites)
            .bind(&self.stamp.encrypted);
        if update.execute(&mut *database).await?.rows_affected() != 1 {
            return Err(sqlx::Error::RowNotFound);
        }
        if extent != Extent::Changes {
            let delete = sqlx::query("DELETE FROM records WHERE workspace = $1");
            delete.bind(id).execute(&mut *database).await?;
        }
        let mut kept = Vec::new();
        for (name, encrypted) in changes {
            if let Some(encrypted) = encrypted {
                kept.push(self.row(name, Cell::Bytes(encrypted.clone())));
                continue;
            }
            let delete =
                sqlx::query("DELETE FROM records WHERE workspace = $1 AND kind = $2 AND id = $3");
            delete
                .bind(id)
                .bind(&name.0)
                .bind(&name.1)
                .execute(&mut *database)
                .await?;
        }
        let replacing = "ON CONFLICT (workspace, kind, id) DO UPDATE SET sealed = excluded.sealed";
        insert_all(
            database,
            "records (workspace, kind, id, sealed)",
            replacing,
            kept,
        )
        .await?;
        if self.workspace.database.is_shared() {
            self.announce(database, changes, stamp.revision()).await?;
        }
        Ok(stamp)
    }

    /// Takes in what [`Disk::write`] wrote, here or on another relay.
    pub fn remember(&mut self, changes: Changes, stamp: Stamp) {
        self.stamp = stamp;
        for (name, encrypted) in changes {
            match encrypted {
                Some(encrypted) => self.rows.insert(name, encrypted),
                None => self.rows.remove(&name),
            };
        }
    }

    async fn announce(
        &self,
        database: &mut AnyConnection,
        changes: &Changes,
        revision: i64,
    ) -> sqlx::Result<()> {
        let rows = changes
            .keys()
            .map(|name| self.row(name, Cell::Number(revision)))
            .collect();
        insert_all(
            database,
            "journal (workspace, kind, id, revision)",
            "",
            rows,
        )
        .await?;
        let notify = sqlx::query(
            "WITH old AS (DELETE FROM journal WHERE workspace = $1 AND revision < $2)
             SELECT pg_notify($3, $1)::text",
        );
        let notify = notify
            .bind(&self.workspace.id)
            .bind(revision - JOURNAL_REVISIONS);
        notify
            .bind(CHANGES_CHANNEL)
            .execute(database)
            .await
            .map(drop)
    }

    fn row(&self, (kind, id): &Name, last: Cell) -> Vec<Cell> {
        let names = [&self.workspace.id, kind, id].map(|text| Cell::Text(text.clone()));
        names.into_iter().chain([last]).collect()
    }

    fn digest_after(&self, changes: &Changes) -> Tag {
        let mut digest = self.stamp.digest;
        for (name, encrypted) in changes {
            for row in self.rows.get(name).into_iter().chain(encrypted) {
                self.keys.toggle(&mut digest, row);
            }
        }
        digest
    }
}

impl Keys {
    fn of(workspace: &Workspace) -> Self {
        Self {
            encrypting: workspace.derive_disk_key("records"),
            signing: workspace.derive_disk_key("record tags"),
        }
    }

    /// Adds a row to the digest, or takes it out again.
    fn toggle(&self, digest: &mut Tag, encrypted: &[u8]) {
        digest
            .iter_mut()
            .zip(self.signing.sign(&[encrypted]))
            .for_each(|(sum, byte)| *sum ^= byte);
    }
}

type Named = Vec<(Name, Option<Vec<u8>>)>;

/// The records, and the stamp if the workspace is there.
fn split(rows: Vec<Row>) -> (Named, Option<Vec<u8>>) {
    let (mut named, mut encrypt) = (Vec::with_capacity(rows.len()), None);
    for (kind, id, encrypted) in rows {
        match kind.zip(id) {
            Some(name) => named.push((name, encrypted)),
            None => encrypt = encrypted,
        }
    }
    (named, encrypt)
}

fn context((kind, id): &Name) -> Vec<u8> {
    format!("{}:{kind}/{id}", kind.len()).into_bytes()
}
