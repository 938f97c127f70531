//! What waits for the owner. The console and `approval watch` poll this to stay current.

use std::time::Duration;

use extension_core::approval::RequestView;
use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Owner;
use super::authority::Authority;
use super::command::Command;
use super::grants::GrantView;

/// How long an overview waits for a change before it answers anyway.
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// Its revision says nothing about this relay's, and answering at once would make the caller spin.
const POLL_AFTER_ANOTHER_RELAY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub revision: u64,
    pub requests: Vec<RequestView>,
    pub grants: Vec<GrantView>,
    pub login_count: usize,
    pub key_count: usize,
    pub has_webhook: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetOverview {
    /// The revision that the caller has. The reply waits until there is another.
    pub after: Option<u64>,
}

impl Command for GetOverview {
    type Reply = Overview;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Overview> {
        if let Some(seen) = self.after {
            let (limit, seen) = match owner.storage.changes.gave(seen) {
                true => (LONGEST_POLL, seen),
                false => (POLL_AFTER_ANOTHER_RELAY, owner.storage.changes.count()),
            };
            owner
                .host
                .stopping
                .run_until_cancelled(tokio::time::timeout(
                    limit,
                    owner.storage.changes.after(seen),
                ))
                .await;
        }
        Ok(Overview {
            revision: owner.storage.changes.count(),
            requests: owner.waiting_requests(),
            grants: owner.live_grants(),
            login_count: owner.vault.logins.count(),
            key_count: owner.keys.count(),
            has_webhook: owner.webhook.count() > 0,
        })
    }
}
