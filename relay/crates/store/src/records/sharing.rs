//! Keeping memory in step with the other relays that share the database. With SQLite there are
//! none, and all of this is free.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use extension_core::error::Result;
use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::time::timeout;

use super::{Records, Standing};
use crate::disk::{Disk, News};
use crate::lease::Lease;
use crate::{Name, failed};

const ANSWER_WITHIN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Sharing {
    /// Shared by everything in this process that needs it at one time.
    lease: Mutex<Weak<Lease>>,
    looks_begun: AtomicU64,
    /// The number of the last look that ended, and how.
    last_look: parking_lot::Mutex<Option<(u64, Result<()>)>>,
    unheeded: parking_lot::Mutex<HashSet<Name>>,
    has_news: Notify,
}

/// A lock for reading records, deciding, and writing them back. While it is held, memory is current
/// and no other relay writes.
pub struct Lock {
    here: Mutex<()>,
    records: Records,
}

pub struct Held<'a> {
    _here: MutexGuard<'a, ()>,
    _everywhere: Option<Arc<Lease>>,
}

impl Records {
    pub fn make_lock(&self) -> Lock {
        Lock {
            here: Mutex::default(),
            records: self.clone(),
        }
    }

    /// Takes in all that other relays had written when it was called. Callers who wait together
    /// share one query.
    pub async fn catch_up(&self) -> Result<()> {
        if !self.0.workspace.database.is_shared() {
            return Ok(());
        }
        let caught_up = timeout(ANSWER_WITHIN, Box::pin(self.look())).await;
        caught_up.unwrap_or_else(|_| Err(failed(sqlx::Error::PoolTimedOut)))
    }

    async fn look(&self) -> Result<()> {
        let sharing = &self.0.sharing;
        let too_early = sharing.looks_begun.load(Ordering::SeqCst);
        let mut disk = self.0.disk.lock().await;
        if let Some((_, result)) = sharing
            .last_look
            .lock()
            .as_ref()
            .filter(|it| it.0 > too_early)
        {
            return result.clone();
        }
        let number = sharing.looks_begun.fetch_add(1, Ordering::SeqCst) + 1;
        let result = disk
            .news()
            .await
            .and_then(|news| self.follow(&mut disk, news));
        *sharing.last_look.lock() = Some((number, result.clone()));
        result
    }

    /// Waits for records that another relay has changed, and names them. It has one caller.
    pub async fn changed_elsewhere(&self) -> HashSet<Name> {
        self.0.sharing.has_news.notified().await;
        std::mem::take(&mut self.0.sharing.unheeded.lock())
    }

    pub(super) async fn lease(&self) -> Result<Option<Arc<Lease>>> {
        let workspace = &self.0.workspace;
        if !workspace.database.is_shared() {
            return Ok(None);
        }
        let mut shared = self.0.sharing.lease.lock().await;
        if let Some(lease) = shared.upgrade() {
            return Ok(Some(lease));
        }
        let lease = Arc::new(Lease::take(&workspace.database, workspace.number()).await?);
        self.catch_up().await?;
        *shared = Arc::downgrade(&lease);
        Ok(Some(lease))
    }

    fn follow(&self, disk: &mut Disk, news: News) -> Result<()> {
        let is_trusted = self.require_trusted().is_ok();
        match news {
            News::Changes(_, stamp) if stamp == disk.stamp && is_trusted => return Ok(()),
            News::Changes(changes, stamp) => {
                let readers = self.0.readers.lock();
                let updates = changes.iter().filter_map(|(name, encrypted)| {
                    let plaintext = encrypted
                        .as_ref()
                        .and_then(|encrypted| disk.open(name, encrypted));
                    Some(readers.get(name.0.as_str())?(
                        &name.1,
                        plaintext.as_ref().map(|it| &it[..]),
                    ))
                });
                let updates = updates.collect::<Result<_>>()?;
                let names: Vec<_> = changes.keys().cloned().collect();
                self.take_in(disk, changes, stamp, updates);
                self.0.sharing.unheeded.lock().extend(names);
            }
            News::Tampered if is_trusted => *self.0.standing.lock() = Standing::Tampered,
            News::Tampered => return Ok(()),
            News::Removed => self.retire(),
        }
        self.0.sharing.has_news.notify_one();
        Ok(())
    }
}

impl Lock {
    pub async fn lock(&self) -> Result<Held<'_>> {
        Ok(Held {
            _here: self.here.lock().await,
            _everywhere: self.records.lease().await?,
        })
    }
}
