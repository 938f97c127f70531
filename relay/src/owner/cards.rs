//! The owner's cards, and what each may pay without asking.

use std::sync::Arc;

use extension_core::checkout::serves_many_sellers;
use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::now;
use vault::gate::{Allowance, Policy};
use vault::{Card, CardText};

use super::Owner;
use super::authority::Authority;
use super::command::{Command, named};
use super::wallet::WalletChange;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddCard {
    pub card: CardText,
}

impl Command for AddCard {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let card = owner.vault.make_card(self.card)?;
        card.require_current(now())?;
        let summary = format!("Added the {}", card.in_words());
        owner.keep(&owner.vault.cards, summary, card).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetPolicy {
    pub card: String,
    /// With no allowance, the card always asks.
    pub allowance: Option<Allowance>,
}

impl Command for SetPolicy {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        match self.allowance {
            Some(_) => Authority::Code,
            None => Authority::Session,
        }
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let mut card = Card::clone(&*owner.card_named(&self.card)?);
        card.policy = Policy::parse(self.allowance)?;
        let mut summary = format!("Set the policy of the {}: {}", card.in_words(), card.policy);
        let (merchants, known) = (card.policy.merchants(), owner.gate.known_processors());
        for shared in merchants
            .iter()
            .filter(|it| serves_many_sellers(it, &known))
        {
            summary.push_str(&format!(
                ". {shared} is shared by many sellers, so the policy never applies there \
                 and you will still be asked"
            ));
        }
        owner.keep(&owner.vault.cards, summary, card).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveCard {
    pub card: String,
}

impl Command for RemoveCard {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let card = owner.card_named(&self.card)?;
        let summary = format!("Removed the {}", card.in_words());
        owner.discard(&owner.vault.cards, summary, &card.id).await
    }
}

impl Owner {
    fn card_named(&self, which: &str) -> Result<Arc<Card>> {
        named(&self.vault.cards, which, |card| &card.label)
    }
}
