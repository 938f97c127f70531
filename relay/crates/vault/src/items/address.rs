//! Saved addresses.

use std::collections::BTreeMap;

pub use extension_core::address::Part;
use extension_core::error::{Code, Result};
use extension_core::redact;
use extension_core::secret::Secret;
use extension_core::tools::limits::MAX_LINE;
use extension_core::uri::Site;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::{fingerprint, make_id};

use super::Vault;
use crate::access::checked_name;
use crate::gate::Permit;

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

impl Vault {
    /// The address with the changes made, to be stored. With no address, a new one. A part that is
    /// absent stays as it is, and one that is empty is removed.
    pub fn revise_address(
        &self,
        old: Option<(&Address, Permit)>,
        name: Option<&str>,
        changes: Profile,
    ) -> Result<Address> {
        let (old, before): (_, Profile) = match old {
            Some((old, permit)) => (
                Some(old),
                self.decrypt(permit, &old.id, None, &old.encrypted)?.0,
            ),
            None => (None, Profile::new()),
        };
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

    /// `site` is absent for the owner.
    pub fn open_address(
        &self,
        permit: Permit,
        address: &Address,
        site: Option<&Site>,
    ) -> Result<Profile> {
        let (profile, disclosure) = self.decrypt(permit, &address.id, site, &address.encrypted)?;
        disclosure.require_allowed().map(|()| profile)
    }

    /// The same for the same parts, so that an import can tell which addresses are saved already.
    pub fn digest_of_address(&self, permit: Permit, address: &Address) -> Result<String> {
        let (profile, _): (Profile, _) =
            self.decrypt(permit, &address.id, None, &address.encrypted)?;
        Ok(fingerprint(&serde_json::json!(profile).to_string().into()))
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
