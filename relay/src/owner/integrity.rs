//! Finding out whether the vault was changed outside Blindfill, and recovering from that.

use extension_core::error::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::{Entry, Verification};
use store::{Batch, Integrity};
use vault::Card;
use vault::gate::{DefaultRule, Policy, Rule};

use super::Owner;
use super::authority::Authority;
use super::command::Command;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Verify {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Verified {
    pub audit: Verification,
    pub records: Integrity,
}

impl Command for Verify {
    type Reply = Verified;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Verified> {
        let (audit, records) = (
            owner.storage.audit.verify().await?,
            owner.storage.records.verify().await?,
        );
        let problem = if let Some(sequence) = audit.broken_at {
            format!(
                "The audit log was changed outside Blindfill, at record {sequence}. Trust only the records before it."
            )
        } else if !records.complete {
            "Records of the vault were changed or deleted outside Blindfill. Restore a copy, or run `blindfill repair`.".to_owned()
        } else if records.foreign_rows > 0 {
            let count = records.foreign_rows;
            format!(
                "The database holds {count} rows that Blindfill did not write. They grant nothing; `blindfill repair` removes them."
            )
        } else {
            return Ok(Verified { audit, records });
        };
        Err(Code::VaultTampered
            .because(problem)
            .with("audit", audit)
            .with("records", records))
    }
}

/// Any row may be an old one put back, and any may be missing. So if the relay started from such
/// a set, whatever grants access goes, and the logins and `never` rules stay.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Repair {}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repaired {
    pub access_withdrawn: bool,
    /// How many were kept.
    pub logins: usize,
}

impl Command for Repair {
    type Reply = Repaired;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passphrase
    }

    async fn run(self, owner: &Owner) -> Result<Repaired> {
        let changing = owner.storage.changing.lock().await?;
        let withdrawn = owner.storage.records.require_trusted().is_err();
        let (keys, mut batch) = (owner.keys.all(), Batch::default());
        if withdrawn {
            batch.remove_where(&owner.keys, |_| true);
            batch.remove_where(&owner.browsers.pairings, |_| true);
            batch.remove_where(&owner.gate.grants, |_| true);
            batch.remove_where(&owner.gate.requests, |_| true);
            batch.remove_where(&owner.gate.rules.otherwise, |it: &DefaultRule| {
                it.rule != Rule::Never
            });
            batch.remove_where(&owner.gate.pins, |_| true);
            batch.remove_where(&owner.proofs.enrolled, |_| true);
            batch.remove_where(&owner.webhook, |_| true);
            batch.remove_where(&owner.gate.processors, |_| true);
            for card in owner.vault.cards.all() {
                let mut card = Card::clone(&card);
                card.policy = Policy::Confirm;
                batch.put(&owner.vault.cards, card);
            }
            batch.remove_where(&owner.gate.rules.by_site, |stored| {
                stored.rule != Rule::Never
            });
        }
        let summary = if withdrawn {
            "Repaired the vault and withdrew all access"
        } else {
            "Rewrote the vault's records"
        };
        owner.storage.audit.record(Entry::change(summary)).await?;
        owner.storage.records.rewrite(batch).await?;
        drop(changing);
        if withdrawn {
            owner.withdraw(keys).await;
        }
        Ok(Repaired {
            access_withdrawn: withdrawn,
            logins: owner.vault.logins.count(),
        })
    }
}
