//! The master key, and the workspaces whose keys it wraps.

use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use parking_lot::Mutex;
use sqlx::AnyConnection;
use zeroize::Zeroizing;

use super::disk::Disk;
use super::lease::Lease;
use super::{CHANGES_CHANNEL, Database, Workspace, Writing, failed, format};
use crate::crypto::{PassphraseKeys, Stretching};

const MASTER_CONTEXT: &[u8] = b"blindfill v1 master key";
const INNER_CONTEXT: &[u8] = b"blindfill v1 inner key";
const MAX_WORKSPACES: usize = 10_000;
/// No workspace has this number.
const FOUNDING: i32 = -1;

/// An unlocked database.
pub struct Keyring {
    pub main: Workspace,
    master: Mutex<Key>,
}

/// A change of every key, written and not yet committed.
pub struct Rotation<'a> {
    keyring: &'a Keyring,
    master: Key,
    pub transaction: Writing,
}

/// A workspace's id, and its two keys as they are stored.
type Wrapped = (String, Vec<u8>, Vec<u8>);

impl Database {
    /// How the vault's passphrase is stretched, if a vault has been created here. One in a newer
    /// format is an error.
    pub async fn stretching(&self) -> Result<Option<Stretching>> {
        if format::version(self, format::steps(self)).await? == 0 {
            return Ok(None);
        }
        let stored = sqlx::query_scalar("SELECT stretching FROM vault").fetch_one(&self.pool);
        let stored: String = stored.await.map_err(failed)?;
        serde_json::from_str(&stored).map_err(|_| damaged())
    }

    /// Unlocks the vault, or creates it, with the keys that `derive` gives for its stretching.
    pub async fn unlock_or_create(
        &self,
        derive: impl FnOnce(Option<Stretching>) -> Result<PassphraseKeys>,
    ) -> Result<(Keyring, PassphraseKeys)> {
        // Of relays that start together, one creates the vault and the others wait for its salt.
        let is_contested = self.is_shared() && self.stretching().await?.is_none();
        let _lease = if is_contested {
            Some(Lease::take(self, FOUNDING).await?)
        } else {
            None
        };
        let stretching = self.stretching().await?;
        let exists = stretching.is_some();
        let keys = derive(stretching)?;
        let keyring = if exists {
            self.unlock(&keys).await?
        } else {
            self.create(&keys).await?
        };
        Ok((keyring, keys))
    }

    pub async fn create(&self, keys: &PassphraseKeys) -> Result<Keyring> {
        let (main, master) = (Workspace::make(self, None), Key::random());
        let write = async {
            let mut transaction = self.write().await?;
            let steps = format::steps(self);
            format::run(&mut transaction, steps).await?;
            sqlx::query("INSERT INTO vault (format, stretching, master_key) VALUES ($1, '', $2)")
                .bind(steps.len() as i64)
                .bind(Vec::<u8>::new())
                .execute(&mut *transaction)
                .await?;
            store_master(&mut transaction, &master, keys).await?;
            insert(&mut transaction, &master, &main).await?;
            transaction.commit().await
        };
        write.await.map_err(failed)?;
        Ok(Keyring {
            main,
            master: Mutex::new(master),
        })
    }

    /// An older format is upgraded, once the passphrase has proved right.
    pub async fn unlock(&self, keys: &PassphraseKeys) -> Result<Keyring> {
        let wrapped = sqlx::query_scalar("SELECT master_key FROM vault").fetch_one(&self.pool);
        let wrapped: Vec<u8> = wrapped.await.map_err(failed)?;
        let master = keys.wrapping().open(MASTER_CONTEXT, &wrapped);
        let master = master
            .and_then(|key| Key::from_bytes(&key))
            .ok_or_else(wrong_passphrase)?;
        format::upgrade(self, format::steps(self)).await?;
        let main = self
            .workspaces(&master)
            .await?
            .into_iter()
            .find(|it| it.name.is_none());
        Ok(Keyring {
            main: main.ok_or_else(damaged)?,
            master: Mutex::new(master),
        })
    }

    /// A row that does not open is not Blindfill's, and is left out.
    async fn workspaces(&self, master: &Key) -> Result<Vec<Workspace>> {
        let rows = sqlx::query_as("SELECT id, data_key, inner_key FROM workspaces");
        let rows = rows.fetch_all(&self.pool).await.map_err(failed)?;
        Ok(rows
            .into_iter()
            .filter_map(|row| self.unwrap(master, row))
            .collect())
    }

    fn unwrap(&self, master: &Key, (id, data_key, inner_key): Wrapped) -> Option<Workspace> {
        let opened = master.open(id.as_bytes(), &data_key)?;
        let (data_key, name) = opened.split_first_chunk::<32>()?;
        let data_key = Key::from_bytes(data_key)?;
        Some(Workspace {
            database: self.clone(),
            id,
            name: String::from_utf8(name.to_vec())
                .ok()
                .filter(|name| !name.is_empty()),
            inner_key: Key::from_bytes(&data_key.open(INNER_CONTEXT, &inner_key)?)?,
            data_key: Arc::new(Mutex::new(data_key)),
        })
    }
}

impl Workspace {
    /// A relay that was cut off while another changed the keys would write what nobody can open.
    pub(super) async fn require_current_keys(&self) -> Result<()> {
        if !self.database.is_shared() {
            return Ok(());
        }
        let stored =
            sqlx::query_scalar("SELECT inner_key FROM workspaces WHERE id = $1").bind(&self.id);
        let stored: Vec<u8> = stored
            .fetch_one(&self.database.pool)
            .await
            .map_err(failed)?;
        self.data_key
            .lock()
            .open(INNER_CONTEXT, &stored)
            .map(drop)
            .ok_or_else(|| {
                Code::Conflict
                    .because("The vault's keys have changed since this relay started. Restart it.")
            })
    }
}

impl Keyring {
    pub fn database(&self) -> &Database {
        &self.main.database
    }

    /// Every workspace but the main one.
    pub async fn others(&self) -> Result<Vec<Workspace>> {
        let master = self.master.lock().clone();
        let mut all = self.database().workspaces(&master).await?;
        all.retain(|workspace| workspace.name.is_some());
        Ok(all)
    }

    pub async fn other(&self, id: &str) -> Result<Option<Workspace>> {
        let row = sqlx::query_as("SELECT id, data_key, inner_key FROM workspaces WHERE id = $1");
        let row = row
            .bind(id)
            .fetch_optional(&self.database().pool)
            .await
            .map_err(failed)?;
        let workspace = row.and_then(|row| self.database().unwrap(&self.master.lock(), row));
        Ok(workspace.filter(|workspace| workspace.name.is_some()))
    }

    /// Whether its row is gone. One that is there and does not open may yet be mended.
    pub async fn is_removed(&self, id: &str) -> Result<bool> {
        let count = sqlx::query_scalar("SELECT count(*) FROM workspaces WHERE id = $1").bind(id);
        let count: i64 = count
            .fetch_one(&self.database().pool)
            .await
            .map_err(failed)?;
        Ok(count == 0)
    }

    /// Refuses unless a workspace of this name can be added. Gives the others.
    pub async fn require_free(&self, name: &str) -> Result<Vec<Workspace>> {
        let others = self.others().await?;
        if others
            .iter()
            .flat_map(|it| &it.name)
            .any(|taken| taken.eq_ignore_ascii_case(name))
        {
            return Err(Code::Conflict.because("A workspace has that name. Choose another."));
        }
        if others.len() >= MAX_WORKSPACES {
            return Err(Code::TooLarge.because(format!(
                "A vault holds up to {MAX_WORKSPACES} workspaces. Remove one, or start another vault."
            )));
        }
        Ok(others)
    }

    /// The caller sees to it that nobody else adds one meanwhile. `name` is not empty.
    pub async fn add(&self, name: &str) -> Result<Workspace> {
        let others = self.require_free(name).await?;
        let workspace = loop {
            let new = Workspace::make(self.database(), Some(name.to_owned()));
            if others
                .iter()
                .chain([&self.main])
                .all(|other| other.number() != new.number())
            {
                break new;
            }
        };
        let master = self.master.lock().clone();
        let write = async {
            let mut transaction = self.database().write().await?;
            insert(&mut transaction, &master, &workspace).await?;
            transaction.commit().await
        };
        write.await.map_err(failed)?;
        Ok(workspace)
    }

    /// Deletes its keys and all that is under them. SQLite's word index cannot forget single rows,
    /// so there the hashes stay, keyless, until the next rotation.
    pub async fn remove(&self, workspace: &Workspace) -> Result<()> {
        let database = self.database();
        let write = async {
            let mut transaction = database.write().await?;
            for statement in [
                "DELETE FROM workspaces WHERE id = $1",
                "DELETE FROM records WHERE workspace = $1",
                "DELETE FROM audit WHERE workspace = $1",
            ] {
                sqlx::query(statement)
                    .bind(&workspace.id)
                    .execute(&mut *transaction)
                    .await?;
            }
            if database.is_shared() {
                let (first, last) = workspace.word_rows().into_inner();
                let statement = sqlx::query(
                    "WITH journal AS (DELETE FROM journal WHERE workspace = $1),
                          words AS (DELETE FROM audit_words WHERE rowid BETWEEN $2 AND $3)
                     SELECT pg_notify($4, $1)::text",
                );
                let statement = statement.bind(&workspace.id).bind(first).bind(last);
                statement
                    .bind(CHANGES_CHANNEL)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        };
        write.await.map_err(failed)?;
        database.empty_the_log().await;
        Ok(())
    }

    /// Stores a new master key under `keys`. Every workspace must be renewed before the commit.
    pub async fn begin_rotation(&self, keys: &PassphraseKeys) -> sqlx::Result<Rotation<'_>> {
        let (master, mut transaction) = (Key::random(), self.database().write().await?);
        store_master(&mut transaction, &master, keys).await?;
        Ok(Rotation {
            keyring: self,
            master,
            transaction,
        })
    }
}

impl Rotation<'_> {
    /// The workspace with a new data key, which is stored under the new master key.
    pub(super) async fn renew(&mut self, old: &Workspace) -> sqlx::Result<Workspace> {
        let new = Workspace {
            data_key: Arc::new(Mutex::new(Key::random())),
            ..old.clone()
        };
        let (id, data_key, inner_key) = wrap(&self.master, &new);
        let update =
            sqlx::query("UPDATE workspaces SET data_key = $1, inner_key = $2 WHERE id = $3");
        let update = update.bind(data_key).bind(inner_key).bind(id);
        one_row(
            update
                .execute(&mut *self.transaction)
                .await?
                .rows_affected(),
        )?;
        Ok(new)
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        self.transaction.commit().await?;
        *self.keyring.master.lock() = self.master;
        // The write-ahead log still holds the old keys and rows.
        self.keyring.database().empty_the_log().await;
        Ok(())
    }
}

pub fn wrong_passphrase() -> Error {
    Code::Unauthorized.because("The passphrase is wrong. Nothing was changed; try again.")
}

async fn store_master(
    database: &mut AnyConnection,
    master: &Key,
    keys: &PassphraseKeys,
) -> sqlx::Result<()> {
    let update = sqlx::query("UPDATE vault SET stretching = $1, master_key = $2")
        .bind(serde_json::json!(keys.stretching).to_string())
        .bind(keys.wrapping().encrypt(MASTER_CONTEXT, master.expose()));
    one_row(update.execute(database).await?.rows_affected())
}

async fn insert(
    database: &mut AnyConnection,
    master: &Key,
    workspace: &Workspace,
) -> sqlx::Result<()> {
    let (id, data_key, inner_key) = wrap(master, workspace);
    let insert = sqlx::query(
        "INSERT INTO workspaces (id, data_key, inner_key, records_seal, audit_head)
         VALUES ($1, $2, $3, $4, $5)",
    );
    let insert = insert
        .bind(id)
        .bind(data_key)
        .bind(inner_key)
        .bind(Disk::empty_encrypt(workspace));
    let insert = insert.bind(workspace.derive_disk_key("audit").encrypt(b"head", &[]));
    one_row(insert.execute(database).await?.rows_affected())
}

/// The name is wrapped with the key, so that no workspace can be passed off as another.
fn wrap(master: &Key, workspace: &Workspace) -> Wrapped {
    let (data_key, name) = (
        workspace.data_key.lock(),
        workspace.name.as_deref().unwrap_or_default(),
    );
    let named = Zeroizing::new([data_key.expose(), name.as_bytes()].concat());
    let inner_key = data_key.encrypt(INNER_CONTEXT, workspace.inner_key.expose());
    (
        workspace.id.clone(),
        master.encrypt(workspace.id.as_bytes(), &named),
        inner_key,
    )
}

/// Records under a key that was not stored would be lost for good.
fn one_row(affected: u64) -> sqlx::Result<()> {
    if affected == 1 {
        Ok(())
    } else {
        Err(sqlx::Error::RowNotFound)
    }
}

fn damaged() -> Error {
    Code::VaultTampered.because("The vault's keys are damaged. Restore it from a backup.")
}
