//! Searching the audit log.

use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::{EntryKind, Numbered};

use super::Owner;
use super::authority::Authority;
use super::command::Command;

const MAX_AUDIT_PAGE: u32 = 1000;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchAudit {
    pub query: String,
    pub kind: Option<EntryKind>,
    pub before: Option<i64>,
    pub limit: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AuditPage {
    pub records: Vec<Numbered>,
}

impl Command for SearchAudit {
    type Reply = AuditPage;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<AuditPage> {
        let (audit, limit) = (&owner.storage.audit, self.limit.min(MAX_AUDIT_PAGE));
        let records = match self.kind {
            Some(kind) => {
                audit
                    .search_kind(kind, &self.query, self.before, limit)
                    .await?
            }
            None => audit.search(&self.query, self.before, limit).await?,
        };
        Ok(AuditPage { records })
    }
}
