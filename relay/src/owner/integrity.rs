//! Finding out whether the vault was changed outside Blindfill, and recovering from that.

use extension_core::error::{Code, Result};
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use vault::Card;
use vault::gate::{DefaultRule, Policy, Rule};

use crate::owner::Owner;

impl Owner {
    pub(super) async fn verify(&self) -> Result<Value> {
        let (audit, records) = (
            self.storage.audit.verify().await?,
            self.storage.records.verify().await?,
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
            return Ok(json!({ "audit": audit, "records": records }));
        };
        Err(Code::VaultTampered
            .because(problem)
            .with("audit", audit)
            .with("records", records))
    }

    /// Any row may be an old one put back, and any may be missing. So if the relay started from such
    /// a set, whatever grants access goes, and the logins and `never` rules stay.
    pub(super) async fn repair(&self) -> Result<Value> {
        let changing = self.storage.changing.lock().await?;
        let withdrawn = self.storage.records.require_trusted().is_err();
        let (keys, mut batch) = (self.keys.all(), Batch::default());
        if withdrawn {
            batch.remove_where(&self.keys, |_| true);
            batch.remove_where(&self.browsers.pairings, |_| true);
            batch.remove_where(&self.gate.grants, |_| true);
            batch.remove_where(&self.gate.requests, |_| true);
            batch.remove_where(&self.gate.rules.otherwise, |it: &DefaultRule| {
                it.rule != Rule::Never
            });
            batch.remove_where(&self.gate.pins, |_| true);
            batch.remove_where(&self.proofs.enrolled, |_| true);
            batch.remove_where(&self.webhook, |_| true);
            batch.remove_where(&self.gate.processors, |_| true);
            for card in self.vault.cards.all() {
                let mut card = Card::clone(&card);
                card.policy = Policy::Confirm;
                batch.put(&self.vault.cards, card);
            }
            batch.remove_where(&self.gate.rules.by_site, |stored| {
                stored.rule != Rule::Never
            });
        }
        let summary = if withdrawn {
            "Repaired the vault and withdrew all access"
        } else {
            "Rewrote the vault's records"
        };
        self.storage.audit.record(Entry::change(summary)).await?;
        self.storage.records.rewrite(batch).await?;
        drop(changing);
        if withdrawn {
            self.withdraw(keys).await;
        }
        Ok(json!({ "accessWithdrawn": withdrawn, "logins": self.vault.logins.count() }))
    }
}
