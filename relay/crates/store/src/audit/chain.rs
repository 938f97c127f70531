//! How entries are linked. Each is encrypted together with its number and the hash of the one before.
//! An encrypted head names the last, so that cutting the end off shows too.

use extension_core::error::Result;
use extension_core::key::Key;
use futures_util::TryStreamExt;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{AnyConnection, AnyExecutor};

use super::Entry;
use crate::crypto::{encrypt_json, open_json};
use crate::{Workspace, failed};

const HEAD: &str = "SELECT audit_head FROM workspaces WHERE id = $1";
const HEAD_FOR_UPDATE: &str = "SELECT audit_head FROM workspaces WHERE id = $1 FOR UPDATE";

pub struct Chain {
    pub workspace: Workspace,
    encrypting: Key,
    pub indexing: Key,
    /// The last link that this process wrote, or started from.
    pub head: Mutex<Head>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    sequence: i64,
    hash: Vec<u8>,
}

pub struct Link {
    pub sequence: i64,
    pub previous: Vec<u8>,
    pub encrypted: Vec<u8>,
}

pub type Row = (i64, Vec<u8>, Vec<u8>);

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    /// How many records were found in order.
    pub records: i64,
    /// The number of the first record that was changed, added or removed.
    pub broken_at: Option<i64>,
}

impl Chain {
    pub fn new(workspace: Workspace) -> Self {
        let encrypting = workspace.derive_disk_key("audit");
        let indexing = workspace.derive_disk_key("audit words");
        Self {
            workspace,
            encrypting,
            indexing,
            head: Mutex::default(),
        }
    }

    /// Also says whether the stored head was missing or wrong.
    pub async fn resume(workspace: Workspace) -> Result<(Self, bool)> {
        let chain = Self::new(workspace);
        let pool = &chain.workspace.database.pool;
        let last = sqlx::query_scalar("SELECT max(sequence) FROM audit WHERE workspace = $1");
        let last: Option<i64> = last
            .bind(&chain.workspace.id)
            .fetch_one(pool)
            .await
            .map_err(failed)?;
        let last = last.unwrap_or_default();
        // Going on from a head that is past the last row leaves the gap for all to see.
        let stored = chain.stored_head(pool, HEAD).await.map_err(failed)?;
        let stored = stored.filter(|head| head.sequence >= last);
        let was_lost = stored.is_none();
        // With no head, nothing says how much was cut off. A number left out keeps that on record.
        *chain.head.lock() = stored.unwrap_or(Head {
            sequence: last.saturating_add(1),
            hash: Vec::new(),
        });
        Ok((chain, was_lost))
    }

    /// The next links after number `after`, as many as are held in memory at a time.
    pub async fn page(&self, database: &mut AnyConnection, after: i64) -> sqlx::Result<Vec<Link>> {
        let rows = sqlx::query_as(
            "SELECT sequence, previous, sealed FROM audit WHERE workspace = $1 AND sequence > $2
             ORDER BY sequence LIMIT 1024",
        );
        let rows: Vec<Row> = rows
            .bind(&self.workspace.id)
            .bind(after)
            .fetch_all(database)
            .await?;
        Ok(rows.into_iter().map(Link::from).collect())
    }

    pub fn link(&self, head: &Head, entry: &Entry) -> Link {
        let (sequence, previous) = (head.sequence.saturating_add(1), head.hash.clone());
        let encrypted = encrypt_json(&self.encrypting, &context(sequence, &previous), entry);
        Link {
            sequence,
            previous,
            encrypted,
        }
    }

    pub fn open(&self, link: &Link) -> Option<Entry> {
        open_json(
            &self.encrypting,
            &context(link.sequence, &link.previous),
            &link.encrypted,
        )
    }

    pub fn encrypt_head(&self, head: &Head) -> Vec<u8> {
        encrypt_json(&self.encrypting, b"head", head)
    }

    pub async fn verify(&self) -> Result<Verification> {
        // Read first, so that the snapshot must hold it, whatever is appended meanwhile.
        let known = self.head.lock().clone();
        // One transaction, so that the head and the rows are of the same moment.
        let mut snapshot = self.workspace.database.read().await.map_err(failed)?;
        let stored = self
            .stored_head(&mut *snapshot, HEAD)
            .await
            .map_err(failed)?;
        let rows = sqlx::query_as(
            "SELECT sequence, previous, sealed FROM audit WHERE workspace = $1 ORDER BY sequence",
        );
        let mut rows = rows.bind(&self.workspace.id).fetch(&mut *snapshot);
        let mut head = Head::default();
        let broken_after = |head: &Head| Verification {
            records: head.sequence,
            broken_at: Some(head.sequence + 1),
        };
        while let Some(row) = rows.try_next().await.map_err(failed)? {
            let link = <Link as From<Row>>::from(row);
            let expected = context(head.sequence + 1, &head.hash);
            if context(link.sequence, &link.previous) != expected
                || self.encrypting.open(&expected, &link.encrypted).is_none()
                || (link.sequence == known.sequence && link.head() != known)
            {
                return Ok(broken_after(&head));
            }
            head = link.head();
        }
        let intact = Verification {
            records: head.sequence,
            broken_at: None,
        };
        let is_whole = stored.as_ref() == Some(&head) && head.sequence >= known.sequence;
        Ok(if is_whole {
            intact
        } else {
            broken_after(&head)
        })
    }

    /// The link to go on from. In a shared database this waits for any other relay's append, and
    /// keeps the next one waiting until the transaction ends.
    pub async fn last_link(&self, database: &mut AnyConnection) -> sqlx::Result<Head> {
        let known = self.head.lock().clone();
        if !self.workspace.database.is_shared() {
            return Ok(known);
        }
        let is_resuming_without_head = known.sequence > 0 && known.hash.is_empty();
        match self.stored_head(database, HEAD_FOR_UPDATE).await? {
            Some(stored) if stored.sequence > known.sequence => Ok(stored),
            // Another relay may have changed the keys, and entries under the old ones would not open.
            None if !is_resuming_without_head => Err(sqlx::Error::Protocol(
                "its end marker does not open under this relay's keys; restart the relay"
                    .to_owned(),
            )),
            _ => Ok(known),
        }
    }

    async fn stored_head(
        &self,
        database: impl AnyExecutor<'_>,
        statement: &'static str,
    ) -> sqlx::Result<Option<Head>> {
        let encrypted = sqlx::query_scalar(statement).bind(&self.workspace.id);
        let encrypted: Vec<u8> = encrypted.fetch_one(database).await?;
        // A new workspace holds an empty text in place of a head.
        let is_new = self
            .encrypting
            .open(b"head", &encrypted)
            .is_some_and(|text| text.is_empty());
        Ok(if is_new {
            Some(Head::default())
        } else {
            open_json(&self.encrypting, b"head", &encrypted)
        })
    }
}

impl Link {
    /// The head that this link says it follows.
    pub fn predecessor(&self) -> Head {
        Head {
            sequence: self.sequence.saturating_sub(1),
            hash: self.previous.clone(),
        }
    }

    pub fn head(&self) -> Head {
        Head {
            sequence: self.sequence,
            hash: Sha256::digest(&self.encrypted).to_vec(),
        }
    }
}

impl From<Row> for Link {
    fn from((sequence, previous, encrypted): Row) -> Self {
        Self {
            sequence,
            previous,
            encrypted,
        }
    }
}

fn context(sequence: i64, previous: &[u8]) -> Vec<u8> {
    [&sequence.to_be_bytes(), previous].concat()
}
