//! Saved addresses.

use std::collections::BTreeMap;

use extension_core::error::{Code, Result};
use extension_core::redact;
use extension_core::secret::Secret;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::make_id;
use ts_rs::TS;

use super::Vault;
use crate::access::checked_name;
use crate::gate::Permit;

const MAX_LINE: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Address {
    pub id: String,
    pub name: String,
    /// The owner has checked it since it last changed.
    pub verified: bool,
    /// A [`Profile`], under a key of its own.
    #[serde(rename = "sealed")]
    encrypted: String,
}

pub type Profile = BTreeMap<Part, Secret>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    GivenName,
    MiddleName,
    FamilyName,
    FullName,
    Organization,
    Line1,
    Line2,
    City,
    Region,
    PostalCode,
    Country,
    Phone,
    Email,
}

impl Vault {
    /// The address with the changes made, to be stored. With no address, a new one. A part that is
    /// absent stays as it is, and one that is empty is removed.
    pub fn revise_address(
        &self,
        old: Option<&Address>,
        name: Option<&str>,
        changes: Profile,
    ) -> Result<Address> {
        let before = old
            .map(|old| self.address_for_owner(old))
            .transpose()?
            .unwrap_or_default();
        let profile = tidied(before.clone().into_iter().chain(changes).collect())?;
        let id = old.map_or_else(|| make_id("address"), |old| old.id.clone());
        Ok(Address {
            name: checked_name(
                name.or(old.map(|old| old.name.as_str()))
                    .unwrap_or_default(),
            )?,
            verified: old.is_some_and(|old| old.verified) && profile == before,
            encrypted: self.encrypt(&id, &profile),
            id,
        })
    }

    pub fn open_address(&self, permit: Permit, address: &Address) -> Result<Profile> {
        permit.require_for(&address.id)?;
        self.address_for_owner(address)
    }

    /// For the owner's own eyes, export or import. The gate speaks only for agents.
    pub fn address_for_owner(&self, address: &Address) -> Result<Profile> {
        self.open_encrypted(&address.id, &address.encrypted)
    }
}

impl Address {
    pub fn marked_verified(&self) -> Self {
        Self {
            verified: true,
            ..self.clone()
        }
    }
}

impl Record for Address {
    const KIND: &'static str = "address";

    fn id(&self) -> &str {
        &self.id
    }
}

/// Each part trimmed and checked, and the empty ones left out.
pub fn tidied(mut profile: Profile) -> Result<Profile> {
    for (part, value) in &mut profile {
        *value = value.expose().trim().into();
        if redact::capped(value.expose(), MAX_LINE) != value.expose() {
            return Err(Code::InvalidArguments.because(format!(
                "The {} must be one line of at most {MAX_LINE} characters. Shorten it.",
                extension_core::tools::word(part)
            )));
        }
    }
    profile.retain(|_, value| !value.expose().is_empty());
    if profile.is_empty() {
        return Err(Code::InvalidArguments.because("The address is empty. Give at least one part."));
    }
    Ok(profile)
}
