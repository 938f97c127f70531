//! The sole right, among the relays that share a database, to change one workspace's records.
//!
//! It is a PostgreSQL advisory lock, and the writes go through the connection that holds it. A relay
//! that has lost the lock has therefore lost the means to write as well.

use extension_core::error::Result;
use sqlx::Any;
use sqlx::pool::PoolConnection;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, OwnedSemaphorePermit};

use super::{Database, failed};
use crate::to_completion;

/// The first half of each lock's name.
const CLASS: i32 = 0x6266_0001;

pub struct Lease(Mutex<Option<(PoolConnection<Any>, OwnedSemaphorePermit)>>);

impl Lease {
    pub async fn take(database: &Database, number: i32) -> Result<Self> {
        let database = database.clone();
        to_completion(async move {
            let room = database.leases.acquire_owned().await.expect("it is never closed");
            let connection = database.pool.acquire().await.map_err(failed)?;
            let lease = Self(Mutex::new(Some((connection, room))));
            // The server ends the session of a holder that has frozen.
            let lock = sqlx::query(
                "SELECT pg_advisory_lock($1, $2)::text, set_config('idle_session_timeout', '60s', false)",
            );
            lock.bind(CLASS).bind(number).execute(&mut **lease.connection().await).await.map_err(failed)?;
            Ok(lease)
        })
        .await
    }

    pub async fn connection(&self) -> MappedMutexGuard<'_, PoolConnection<Any>> {
        MutexGuard::map(self.0.lock().await, |held| {
            &mut held.as_mut().expect("held until dropped").0
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some((mut connection, room)) = self.0.get_mut().take() else {
            return;
        };
        tokio::spawn(async move {
            let unlock = sqlx::query(
                "SELECT pg_advisory_unlock_all()::text, set_config('idle_session_timeout', '0', false)",
            );
            if unlock.execute(&mut *connection).await.is_err() {
                connection.close_on_drop();
            }
            drop(room);
        });
    }
}
