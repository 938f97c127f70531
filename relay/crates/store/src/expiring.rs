//! Values that wait a short while under a token, and are handed out once.
//!
//! One relay keeps them in memory. Relays that share a database keep them there, each under a key
//! that takes both the workspace's and the token, so that a relay cannot open one unasked.

use std::collections::HashMap;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::key::Key;
use extension_core::secret::Secret;
use extension_core::tokens::TokenStore;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Database, Workspace, failed};
use crate::crypto::{encode, encrypt_json, open_json};
use crate::now;

/// How far another relay's clock may be ahead of this one's.
const SKEW: Millis = 5_000;

/// A token counts only for the `holder` that it was stored for, and each holder has its own room.
pub struct ExpiringMap<T> {
    workspace: Workspace,
    purpose: &'static str,
    lifetime: Millis,
    room: usize,
    memory: Mutex<HashMap<String, TokenStore<T>>>,
}

/// Where a value is in the database, and what opens it.
struct Place {
    id: String,
    holder: String,
    key: Key,
}

impl<T: Clone + Serialize + DeserializeOwned> ExpiringMap<T> {
    pub fn new(
        workspace: &Workspace,
        purpose: &'static str,
        lifetime: Millis,
        room: usize,
    ) -> Self {
        Self {
            workspace: workspace.clone(),
            purpose,
            lifetime,
            room,
            memory: Mutex::default(),
        }
    }

    /// Refuses a token that is in use.
    pub async fn put(&self, holder: &str, token: &Secret, value: T) -> Result<()> {
        let now = now();
        let Some(Place { id, holder, key }) = self.place(holder, token) else {
            let mut memory = self.memory.lock();
            let store = memory.entry(holder.to_owned());
            let store = store.or_insert_with(|| TokenStore::lasting(self.lifetime, self.room));
            if store.count() >= self.room {
                store.sweep(now);
            }
            return store.store(token, value, now);
        };
        let insert = sqlx::query_as(
            "WITH held AS (SELECT count(*) < $5 AS has_room FROM stash WHERE holder = $2 AND expires > $6),
                  stored AS (
                      INSERT INTO stash (id, holder, expires, sealed) SELECT $1, $2, $3, $4 FROM held WHERE has_room
                      ON CONFLICT (id) DO UPDATE SET expires = $3, sealed = $4 WHERE stash.expires <= $6
                      RETURNING id)
             SELECT has_room, EXISTS (SELECT FROM stored) FROM held",
        );
        let insert = insert.bind(id).bind(holder).bind(now + self.lifetime);
        let insert = insert
            .bind(encrypt_json(&key, &[], &(now, value)))
            .bind(self.room as i64)
            .bind(now);
        match insert
            .fetch_one(&self.workspace.database.pool)
            .await
            .map_err(failed)?
        {
            (_, true) => Ok(()),
            (true, false) => Err(Code::Conflict.because("That token is in use. Choose a new one.")),
            (false, false) => Err(Code::RateLimited.because(format!(
                "{} tokens are waiting to be used. Try again in {} seconds.",
                self.room,
                self.lifetime / 1000
            ))),
        }
    }

    pub async fn replace(&self, holder: &str, token: &Secret, value: T) -> Result<()> {
        self.take(holder, token).await?;
        self.put(holder, token, value).await
    }

    /// Of all callers on all relays, one gets the value.
    pub async fn take(&self, holder: &str, token: &Secret) -> Result<Option<T>> {
        match self.place(holder, token) {
            Some(place) => {
                self.fetch("DELETE FROM stash WHERE id = $1 RETURNING sealed", place)
                    .await
            }
            None => Ok(self
                .memory
                .lock()
                .get_mut(holder)
                .and_then(|it| it.consume(token, now()).ok())),
        }
    }

    /// The value, left in place.
    pub async fn peek(&self, holder: &str, token: &Secret) -> Result<Option<T>> {
        match self.place(holder, token) {
            Some(place) => {
                self.fetch("SELECT sealed FROM stash WHERE id = $1", place)
                    .await
            }
            None => Ok(self
                .memory
                .lock()
                .get_mut(holder)
                .and_then(|it| it.peek(token, now()).cloned())),
        }
    }

    /// Drops from memory what has expired.
    pub fn sweep(&self) {
        self.memory.lock().retain(|_, store| {
            store.sweep(now());
            store.count() > 0
        });
    }

    async fn fetch(&self, statement: &'static str, place: Place) -> Result<Option<T>> {
        let encrypted = sqlx::query_scalar(statement).bind(place.id);
        // Read to its end: only then has the deletion been committed.
        let encrypted: Vec<Vec<u8>> = encrypted
            .fetch_all(&self.workspace.database.pool)
            .await
            .map_err(failed)?;
        let opened = encrypted
            .first()
            .and_then(|encrypted| open_json::<(Millis, T)>(&place.key, &[], encrypted));
        let live = opened.filter(|(stored, _)| (-SKEW..self.lifetime).contains(&(now() - stored)));
        Ok(live.map(|(_, value)| value))
    }

    fn place(&self, holder: &str, token: &Secret) -> Option<Place> {
        self.workspace.database.server()?;
        let holders = self
            .workspace
            .derive_disk_key("stash")
            .derive(self.purpose, holder.as_bytes());
        let key = |label| holders.derive(label, token.expose().as_bytes());
        let holder = encode(holders.derive("holder", &[]).expose());
        Some(Place {
            id: encode(key("id").expose()),
            holder,
            key: key("sealing"),
        })
    }
}

impl Database {
    /// Deletes what has expired from every map.
    pub async fn sweep_expired(&self) -> Result<()> {
        if self.is_shared() {
            let delete = sqlx::query("DELETE FROM stash WHERE expires < $1").bind(now() - SKEW);
            delete.execute(&self.pool).await.map_err(failed)?;
        }
        Ok(())
    }
}
