//! The owner's addresses.

use std::sync::Arc;

use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::{Entry, EntryKind};
use vault::{Address, Profile};

use super::Owner;
use super::authority::Authority;
use super::command::{Command, named};
use super::wallet::WalletChange;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveAddress {
    /// The address to change. Without it, a new one is saved.
    pub address: Option<String>,
    pub name: Option<String>,
    pub changes: Profile,
}

impl Command for SaveAddress {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let old = self
            .address
            .map(|which| owner.address_named(&which))
            .transpose()?;
        let address = owner.vault.revise_address(
            old.as_deref()
                .map(|old| (old, owner.gate.permit_change(&old.id))),
            self.name.as_deref(),
            self.changes,
        )?;
        let summary = format!("Saved the address {}", address.name);
        owner.keep(&owner.vault.addresses, summary, address).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowAddress {
    pub address: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ShownAddress {
    pub id: String,
    pub profile: Profile,
}

impl Command for ShowAddress {
    type Reply = ShownAddress;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<ShownAddress> {
        let _changing = owner.storage.changing.lock().await?;
        let address = owner.address_named(&self.address)?;
        let summary = format!("Looked at the address {}", address.name);
        let permit = owner
            .gate
            .permit_reveal(&address.id, Entry::new(EntryKind::Reveal, "owner", summary))
            .await?;
        Ok(ShownAddress {
            id: address.id.clone(),
            profile: owner.vault.open_address(permit, &address, None)?,
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyAddress {
    pub address: String,
}

impl Command for VerifyAddress {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let address = owner.address_named(&self.address)?.marked_verified();
        let summary = format!("Verified the address {}", address.name);
        owner.keep(&owner.vault.addresses, summary, address).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveAddress {
    pub address: String,
}

impl Command for RemoveAddress {
    type Reply = WalletChange;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<WalletChange> {
        let _changing = owner.storage.changing.lock().await?;
        let address = owner.address_named(&self.address)?;
        let summary = format!("Removed the address {}", address.name);
        owner
            .discard(&owner.vault.addresses, summary, &address.id)
            .await
    }
}

impl Owner {
    fn address_named(&self, which: &str) -> Result<Arc<Address>> {
        named(&self.vault.addresses, which, |address| &address.name)
    }
}
