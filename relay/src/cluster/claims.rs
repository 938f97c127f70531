//! Which relay holds each browser. The relay that a browser reached last has it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use extension_core::error::Result;
use parking_lot::Mutex;
use store::failed;
use tokio::sync::Notify;

use super::{Cluster, Member, REJOIN_AFTER};

#[derive(Default)]
pub(super) struct Claims {
    /// How many claims this relay has on each browser. Two overlap when one reconnects.
    held: Mutex<HashMap<String, usize>>,
    /// The browsers whose rows are out of date.
    unpublished: Mutex<HashSet<String>>,
    has_work: Notify,
}

/// Other relays send this browser's calls here until it is dropped.
pub struct Claim {
    cluster: Arc<Cluster>,
    browser_id: String,
}

impl Cluster {
    pub fn claim(self: &Arc<Self>, browser_id: &str) -> Claim {
        *self
            .claims
            .held
            .lock()
            .entry(browser_id.to_owned())
            .or_default() += 1;
        self.claims.note([browser_id.to_owned()]);
        Claim {
            cluster: self.clone(),
            browser_id: browser_id.to_owned(),
        }
    }

    /// Those of these browsers that another running relay holds.
    pub async fn held_elsewhere(&self, browser_ids: &[String]) -> Result<HashMap<String, Member>> {
        self.require_joined()?;
        let rows =
            sqlx::query_as("SELECT id, relay FROM browsers WHERE id = ANY($1) AND relay <> $2");
        let rows = rows
            .bind(browser_ids)
            .bind(self.me)
            .fetch_all(&self.pool)
            .await;
        let rows: Vec<(String, Member)> = rows.map_err(failed)?;
        Ok(rows
            .into_iter()
            .filter(|(_, member)| self.is_present(*member))
            .collect())
    }

    /// Clears the rows of relays that are gone. Another may have done that to this one's meanwhile.
    pub(super) async fn renew_claims(&self) -> sqlx::Result<()> {
        let clear = sqlx::query(
            "DELETE FROM browsers WHERE relay NOT IN (
                 SELECT objid::int FROM pg_locks WHERE locktype = 'advisory' AND classid = $1::oid)",
        );
        clear.bind(super::PRESENCE).execute(&self.pool).await?;
        self.claims
            .note(self.claims.held.lock().keys().cloned().collect::<Vec<_>>());
        Ok(())
    }

    /// One task writes them all, so that a claim and its end reach the database in order.
    pub(super) async fn publish_claims(self: Arc<Self>) {
        loop {
            self.claims.has_work.notified().await;
            let changed = std::mem::take(&mut *self.claims.unpublished.lock());
            let (held, dropped): (Vec<_>, Vec<_>) = changed
                .into_iter()
                .partition(|id| self.claims.held.lock().contains_key(id));
            let publish = sqlx::query(
                "WITH dropped AS (DELETE FROM browsers WHERE id = ANY($3) AND relay = $1)
                 INSERT INTO browsers (id, relay) SELECT id, $1 FROM unnest($2::text[]) AS id ORDER BY id
                 ON CONFLICT (id) DO UPDATE SET relay = $1",
            );
            if publish
                .bind(self.me)
                .bind(&held)
                .bind(&dropped)
                .execute(&self.pool)
                .await
                .is_err()
            {
                tokio::time::sleep(REJOIN_AFTER).await;
                self.claims.note(held.into_iter().chain(dropped));
            }
        }
    }
}

impl Claims {
    fn note(&self, browser_ids: impl IntoIterator<Item = String>) {
        self.unpublished.lock().extend(browser_ids);
        self.has_work.notify_one();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let claims = &self.cluster.claims;
        let mut held = claims.held.lock();
        match held.get_mut(&self.browser_id) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                held.remove(&self.browser_id);
                claims.note([self.browser_id.clone()]);
            }
        }
    }
}
