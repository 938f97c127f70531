//! The whole vault as a file that Bitwarden, and Blindfill, can import.

use std::sync::Arc;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use vault::gate::ExportPermit;
use vault::{Address, Card, Login, Vault};

use crate::bitwarden;

const MIN_FILE_PASSWORD: usize = 8;

/// The vault's items at one moment, still encrypted.
pub struct Export {
    pub logins: Vec<Arc<Login>>,
    pub cards: Vec<Arc<Card>>,
    pub addresses: Vec<Arc<Address>>,
    password: Option<Secret>,
}

impl Export {
    /// With no password, the file is in the clear.
    pub fn of(vault: &Vault, password: Option<Secret>) -> Result<Self> {
        if password
            .as_ref()
            .is_some_and(|it| it.expose().chars().count() < MIN_FILE_PASSWORD)
        {
            return Err(Code::InvalidArguments.because(format!(
                "The file's password is under {MIN_FILE_PASSWORD} characters. Choose a longer one."
            )));
        }
        let mut logins = vault.logins.all();
        logins.sort_by_cached_key(|login| login.name.to_lowercase());
        Ok(Self {
            logins,
            cards: vault.cards.all(),
            addresses: vault.addresses.all(),
            password,
        })
    }

    pub fn write(&self, vault: &Vault, permit: &ExportPermit) -> Result<Secret> {
        let mut items = Vec::new();
        for login in &self.logins {
            let (secrets, _) = vault.open_login(permit.for_item(&login.id), login, None)?;
            items.push(bitwarden::login_item(login, &secrets));
        }
        for card in &self.cards {
            let (secrets, _) = vault.open_card(permit.for_item(&card.id), card, None)?;
            items.push(bitwarden::card_item(card, &secrets));
        }
        for address in &self.addresses {
            let profile = vault.open_address(permit.for_item(&address.id), address, None)?;
            items.push(bitwarden::address_item(&address.name, &profile));
        }
        let document = bitwarden::document(items);
        match &self.password {
            Some(password) => bitwarden::protect(&document, password),
            None => Ok(document),
        }
    }
}
