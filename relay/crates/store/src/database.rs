//! Connections and transactions, and what differs in them between SQLite and PostgreSQL.

use std::io;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Executor, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore};
use url::Url;

use super::failed;

/// Where PostgreSQL announces the id of each workspace whose records have changed.
pub const CHANGES_CHANNEL: &str = "blindfill";

const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 3000; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA fullfsync = on; PRAGMA secure_delete = on";
/// A relay that has vanished gives up its locks within about ten seconds.
const POSTGRES_SETTINGS: &str = "-c lock_timeout=10s -c idle_in_transaction_session_timeout=60s \
    -c tcp_keepalives_idle=4 -c tcp_keepalives_interval=2 -c tcp_keepalives_count=3 \
    -c tcp_user_timeout=10s";
const POSTGRES_CONNECTIONS: u32 = 16;
const CONNECT_WITHIN: Duration = Duration::from_secs(3);
/// A connection that has been idle for longer may be from before the server restarted.
const TRUSTED_WHILE_IDLE: Duration = Duration::from_millis(200);

/// A database whose keys are still wrapped.
#[derive(Clone)]
pub struct Database {
    pub pool: AnyPool,
    server: Option<Arc<Url>>,
    /// SQLite has one writer at a time, and its own way of waiting is to sleep.
    writer: Arc<Mutex<()>>,
    /// A lease keeps a connection while its holder needs others, so leases get half of the pool.
    pub(super) leases: Arc<Semaphore>,
}

/// A transaction that may write.
pub struct Writing {
    transaction: Transaction<'static, Any>,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Database {
    /// A SQLite file, created if need be.
    pub async fn open(path: &Path) -> Result<Self> {
        let file = std::path::absolute(path)
            .ok()
            .and_then(|path| Url::from_file_path(path).ok());
        let file = file.ok_or_else(|| failed(io::Error::from(io::ErrorKind::NotFound).into()))?;
        let options = AnyPoolOptions::new()
            .max_connections(4)
            .after_connect(|connection, _| {
                Box::pin(async { connection.execute(SQLITE_SETTINGS).await.map(drop) })
            });
        Self::pooled(options, &format!("sqlite://{}?mode=rwc", file.path()), None).await
    }

    /// A PostgreSQL database, which other relays may share.
    pub async fn connect(url: &str) -> Result<Self> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let mut url = url.ok_or_else(|| {
            Code::InvalidArguments
                .because("The database URL is not PostgreSQL's. Give one like postgres://user@host/blindfill.")
        })?;
        url.query_pairs_mut()
            .append_pair("options", POSTGRES_SETTINGS);
        let options = AnyPoolOptions::new()
            .max_connections(POSTGRES_CONNECTIONS)
            .acquire_timeout(CONNECT_WITHIN)
            .before_acquire(|connection, pooled| {
                Box::pin(async move {
                    Ok(pooled.idle_for < TRUSTED_WHILE_IDLE || connection.ping().await.is_ok())
                })
            });
        Self::pooled(options, url.clone().as_str(), Some(url)).await
    }

    async fn pooled(options: AnyPoolOptions, url: &str, server: Option<Url>) -> Result<Self> {
        sqlx::any::install_default_drivers();
        Ok(Self {
            pool: options
                .test_before_acquire(false)
                .connect(url)
                .await
                .map_err(failed)?,
            server: server.map(Arc::new),
            writer: Arc::default(),
            leases: Arc::new(Semaphore::new(POSTGRES_CONNECTIONS as usize / 2)),
        })
    }

    /// PostgreSQL's address, which may hold a password.
    pub fn server(&self) -> Option<&Url> {
        self.server.as_deref()
    }

    /// Whether other relays may be writing to it.
    pub fn is_shared(&self) -> bool {
        self.server.is_some()
    }

    /// For the few statements that the two databases cannot share.
    pub fn either<T>(&self, sqlite: T, postgres: T) -> T {
        if self.is_shared() { postgres } else { sqlite }
    }

    pub async fn write(&self) -> sqlx::Result<Writing> {
        let _turn = match self.is_shared() {
            true => None,
            false => Some(self.writer.clone().lock_owned().await),
        };
        let transaction = self
            .pool
            .begin_with(self.either("BEGIN IMMEDIATE", "BEGIN"))
            .await?;
        Ok(Writing { transaction, _turn })
    }

    /// A transaction whose reads are all of one moment.
    pub async fn read(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.pool
            .begin_with(self.either("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"))
            .await
    }

    /// Brings SQLite's main file up to date, so that a copy of it alone misses nothing. It does not
    /// wait for a long read, which would hold up every write. The next one makes up for that.
    pub async fn checkpoint(&self) {
        self.checkpoint_with("PRAGMA wal_checkpoint(PASSIVE)").await;
    }

    pub(super) async fn empty_the_log(&self) {
        self.checkpoint_with("PRAGMA wal_checkpoint(TRUNCATE)")
            .await;
    }

    pub async fn close(&self) {
        self.empty_the_log().await;
        self.pool.close().await;
    }

    /// What is in the write-ahead log is safe already, so a failure here loses nothing.
    async fn checkpoint_with(&self, pragma: &'static str) {
        if !self.is_shared()
            && let Err(cause) = sqlx::query(pragma).execute(&self.pool).await
        {
            tracing::warn!("Recent changes are in vault.db-wal only ({cause}). Keep that file.");
        }
    }
}

impl Writing {
    pub async fn commit(self) -> sqlx::Result<()> {
        self.transaction.commit().await
    }
}

impl Deref for Writing {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.transaction
    }
}

impl DerefMut for Writing {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }
}
