//! The owner's cards and addresses, and the processors that may receive a card.

use extension_core::checkout::{Processor, built_in_processors, serves_many_sellers};
use extension_core::error::{Code, Result};
use extension_core::tools::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::audit::{Entry, EntryKind};
use store::now;
use store::{Batch, Record, Table};
use vault::gate::{AddedProcessor, Allowance, Policy};
use vault::{Card, CardText, Profile};

use super::{Authority, named};
use crate::owner::Owner;

/// Where a request names a `card`, `address` or `processor`, an id or a unique name will do.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum WalletRequest {
    List,
    AddCard {
        card: CardText,
    },
    /// With no allowance, the card always asks.
    SetPolicy {
        card: String,
        allowance: Option<Allowance>,
    },
    RemoveCard {
        card: String,
    },
    /// With no `address`, a new one.
    SaveAddress {
        address: Option<String>,
        name: Option<String>,
        changes: Profile,
    },
    ShowAddress {
        address: String,
    },
    VerifyAddress {
        address: String,
    },
    RemoveAddress {
        address: String,
    },
    AddProcessor {
        processor: Processor,
    },
    RemoveProcessor {
        processor: String,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct Wallet {
    cards: Vec<CardView>,
    addresses: Vec<AddressView>,
    processors: Vec<ProcessorView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardView {
    id: String,
    label: String,
    brand: String,
    last_four: String,
    expires: String,
    expired: bool,
    policy: String,
    allowance: Option<Allowance>,
}

#[derive(Serialize, JsonSchema)]
pub struct AddressView {
    id: String,
    name: String,
    verified: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ProcessorView {
    /// Absent for one that is built in.
    id: Option<String>,
    #[serde(flatten)]
    processor: Processor,
}

impl WalletRequest {
    pub(super) fn authority(&self) -> Authority {
        match self {
            Self::List
            | Self::SetPolicy {
                allowance: None, ..
            } => Authority::Session,
            // A processor receives whole cards, so a code that was phished must not add one.
            Self::AddProcessor { .. } => Authority::Passkey,
            _ => Authority::Code,
        }
    }
}

impl Owner {
    pub(super) async fn serve_wallet(&self, request: WalletRequest) -> Result<Value> {
        use WalletRequest::*;
        let _changing = self.storage.changing.lock().await?;
        let (cards, addresses) = (&self.vault.cards, &self.vault.addresses);
        let card_named = |which: &str| named(cards, which, |card| &card.label);
        let address_named = |which: &str| named(addresses, which, |address| &address.name);
        match request {
            List => Ok(json!(self.wallet())),
            AddCard { card } => {
                let card = self.vault.make_card(card)?;
                card.require_current(now())?;
                self.keep(cards, format!("Added the {}", card.in_words()), card)
                    .await
            }
            SetPolicy { card, allowance } => {
                let mut card = Card::clone(&*card_named(&card)?);
                card.policy = Policy::parse(allowance)?;
                let mut summary =
                    format!("Set the policy of the {}: {}", card.in_words(), card.policy);
                let (merchants, known) = (card.policy.merchants(), self.gate.known_processors());
                for shared in merchants
                    .iter()
                    .filter(|it| serves_many_sellers(it, &known))
                {
                    summary.push_str(&format!(
                        ". {shared} is shared by many sellers, so the policy never applies there \
                         and you will still be asked"
                    ));
                }
                self.keep(cards, summary, card).await
            }
            RemoveCard { card } => {
                let card = card_named(&card)?;
                self.discard(cards, format!("Removed the {}", card.in_words()), &card.id)
                    .await
            }
            SaveAddress {
                address,
                name,
                changes,
            } => {
                let old = address.as_deref().map(address_named).transpose()?;
                let address = self.vault.revise_address(
                    old.as_deref()
                        .map(|old| (old, self.gate.permit_change(&old.id))),
                    name.as_deref(),
                    changes,
                )?;
                self.keep(
                    addresses,
                    format!("Saved the address {}", address.name),
                    address,
                )
                .await
            }
            ShowAddress { address } => {
                let address = address_named(&address)?;
                let summary = format!("Looked at the address {}", address.name);
                let permit = self
                    .gate
                    .permit_reveal(&address.id, Entry::new(EntryKind::Reveal, "owner", summary))
                    .await?;
                Ok(
                    json!({ "id": address.id, "profile": self.vault.open_address(permit, &address, None)? }),
                )
            }
            VerifyAddress { address } => {
                let address = address_named(&address)?.marked_verified();
                self.keep(
                    addresses,
                    format!("Verified the address {}", address.name),
                    address,
                )
                .await
            }
            RemoveAddress { address } => {
                let address = address_named(&address)?;
                let summary = format!("Removed the address {}", address.name);
                self.discard(addresses, summary, &address.id).await
            }
            AddProcessor { processor } => {
                let added = AddedProcessor::new(processor)?;
                let Processor { name, frames, .. } = &added.processor;
                let summary = format!("Added the processor {name}, at {}", frames.join(", "));
                self.keep(&self.gate.processors, summary, added).await
            }
            RemoveProcessor { processor } => {
                if built_in_processors()
                    .iter()
                    .any(|known| known.name == processor)
                {
                    return Err(Code::Forbidden
                        .because("That processor is built in. Only one that you added can go."));
                }
                let added = named(&self.gate.processors, &processor, |added| {
                    &added.processor.name
                })?;
                let summary = format!("Removed the processor {}", added.processor.name);
                self.discard(&self.gate.processors, summary, &added.id)
                    .await
            }
        }
    }

    fn wallet(&self) -> Wallet {
        let (mut cards, mut addresses) = (self.vault.cards.all(), self.vault.addresses.all());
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
        let added = self.gate.processors.all().into_iter();
        let added = added.map(|added| (Some(added.id.clone()), added.processor.clone()));
        let processors = built_in
            .chain(added)
            .map(|(id, processor)| ProcessorView { id, processor });
        Wallet {
            cards: cards.collect(),
            addresses: addresses.collect(),
            processors: processors.collect(),
        }
    }

    async fn keep<R: Record>(&self, table: &Table<R>, summary: String, record: R) -> Result<Value> {
        let reply = json!({ "id": record.id(), "summary": summary });
        let mut batch = Batch::default();
        batch.put(table, record);
        self.storage.change(Entry::change(summary), batch).await?;
        Ok(reply)
    }

    async fn discard<R: Record>(
        &self,
        table: &Table<R>,
        summary: String,
        id: &str,
    ) -> Result<Value> {
        let mut batch = Batch::default();
        batch.remove(table, id);
        self.storage.change(Entry::change(&summary), batch).await?;
        Ok(json!({ "id": id, "summary": summary }))
    }
}
