//! The wallet as a whole: listing its cards, addresses and processors, and recording a change.

use extension_core::checkout::{Processor, built_in_processors};
use extension_core::error::Result;
use extension_core::tools::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::Entry;
use store::now;
use store::{Batch, Record, Table};
use vault::gate::Allowance;

use super::Owner;
use super::authority::Authority;
use super::command::Command;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Wallet {
    pub cards: Vec<CardView>,
    pub addresses: Vec<AddressView>,
    pub processors: Vec<ProcessorView>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardView {
    pub id: String,
    pub label: String,
    pub brand: String,
    pub last_four: String,
    pub expires: String,
    pub expired: bool,
    pub policy: String,
    pub allowance: Option<Allowance>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddressView {
    pub id: String,
    pub name: String,
    pub verified: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProcessorView {
    /// Absent for one that is built in.
    pub id: Option<String>,
    #[serde(flatten)]
    pub processor: Processor,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WalletChange {
    pub id: String,
    /// What was done, as the audit log has it.
    pub summary: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListWallet {}

impl Command for ListWallet {
    type Reply = Wallet;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Wallet> {
        let _changing = owner.storage.changing.lock().await?;
        let (mut cards, mut addresses) = (owner.vault.cards.all(), owner.vault.addresses.all());
        cards.sort_by_cached_key(|card| card.label.to_lowercase());
        addresses.sort_by_cached_key(|address| address.name.to_lowercase());
        let cards = cards.iter().map(|card| CardView {
            id: card.id.clone(),
            label: card.label.clone(),
            brand: word(card.brand),
            last_four: card.last_four.clone(),
            expires: format!("{:02}/{}", card.expiry.month, card.expiry.year),
            expired: card.require_current(now()).is_err(),
            policy: card.policy.to_string(),
            allowance: card.policy.allowance(),
        });
        let addresses = addresses.iter().map(|address| AddressView {
            id: address.id.clone(),
            name: address.name.clone(),
            verified: address.verified,
        });
        let built_in = built_in_processors()
            .into_iter()
            .map(|processor| (None, processor));
        let added = owner.gate.processors.all().into_iter();
        let added = added.map(|added| (Some(added.id.clone()), added.processor.clone()));
        let processors = built_in
            .chain(added)
            .map(|(id, processor)| ProcessorView { id, processor });
        Ok(Wallet {
            cards: cards.collect(),
            addresses: addresses.collect(),
            processors: processors.collect(),
        })
    }
}

impl Owner {
    pub(super) async fn keep<R: Record>(
        &self,
        table: &Table<R>,
        summary: String,
        record: R,
    ) -> Result<WalletChange> {
        let reply = WalletChange {
            id: record.id().to_owned(),
            summary: summary.clone(),
        };
        let mut batch = Batch::default();
        batch.put(table, record);
        self.storage.change(Entry::change(summary), batch).await?;
        Ok(reply)
    }

    pub(super) async fn discard<R: Record>(
        &self,
        table: &Table<R>,
        summary: String,
        id: &str,
    ) -> Result<WalletChange> {
        let mut batch = Batch::default();
        batch.remove(table, id);
        self.storage.change(Entry::change(&summary), batch).await?;
        Ok(WalletChange {
            id: id.to_owned(),
            summary,
        })
    }
}
