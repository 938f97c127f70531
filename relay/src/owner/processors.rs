//! The processors whose frames may receive a card.

use extension_core::checkout::{Processor, built_in_processors};
use extension_core::error::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use vault::gate::AddedProcessor;

use super::Owner;
use super::authority::Authority;
use super::command::{Command, named};
use super::wallet::WalletChange;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddProcessor {
    pub processor: Processor,
}

impl Command for AddProcessor {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        // A processor receives whole cards, so a code that was phished must not add one.
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let added = AddedProcessor::new(self.processor)?;
        let Processor { name, frames, .. } = &added.processor;
        let summary = format!("Added the processor {name}, at {}", frames.join(", "));
        owner.keep(&owner.gate.processors, summary, added).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveProcessor {
    pub processor: String,
}

impl Command for RemoveProcessor {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        if built_in_processors()
            .iter()
            .any(|known| known.name == self.processor)
        {
            return Err(Code::Forbidden
                .because("That processor is built in. Only one that you added can go."));
        }
        let added = named(&owner.gate.processors, &self.processor, |added| {
            &added.processor.name
        })?;
        let summary = format!("Removed the processor {}", added.processor.name);
        owner
            .discard(&owner.gate.processors, summary, &added.id)
            .await
    }
}
