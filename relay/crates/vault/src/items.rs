//! Saved logins, cards and addresses.

mod address;
mod card;
mod login;

use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use extension_core::uri::{PageUrl, Site};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::crypto::{decode, encode, encrypt_json, open_json};
use store::{Records, Table, Workspace};

pub use self::address::{Address, Part, Profile, tidied};
pub use self::card::{Brand, Card, CardSecrets, CardText, Expiry};
pub use self::login::{Login, LoginChanges, LoginSecrets, Rejections};
use crate::gate::{LoginUse, Permit, Purpose};

/// A third wrong password locks many accounts.
const PAUSE_AT: u32 = 2;

pub struct Vault {
    pub logins: Table<Login>,
    pub rejections: Table<Rejections>,
    pub cards: Table<Card>,
    pub addresses: Table<Address>,
    key: Key,
}

impl Vault {
    pub fn load(workspace: &Workspace, records: &Records) -> Result<Self> {
        let key = workspace.derive_key("login secrets");
        let (cards, addresses) = (records.table()?, records.table()?);
        Ok(Self {
            logins: records.table()?,
            rejections: records.table()?,
            cards,
            addresses,
            key,
        })
    }

    /// Opens the secrets of the version of the login that the caller checked.
    pub fn open(&self, permit: Permit, login: &Login) -> Result<LoginSecrets> {
        permit.require_for(&login.id)?;
        self.decrypt(login)
    }

    /// For the owner's own eyes, on their passkey or passphrase. The gate speaks only for agents.
    pub fn reveal_to_owner(&self, login: &Login) -> Result<LoginSecrets> {
        self.decrypt(login)
    }

    /// By its id or its `vault://` reference.
    pub fn login(&self, reference: &str) -> Result<Arc<Login>> {
        let id = reference.strip_prefix("vault://").unwrap_or(reference);
        self.logins.get(id).ok_or_else(no_such_login)
    }

    pub fn matching(&self, page: &PageUrl) -> Vec<Arc<Login>> {
        let mut logins = self.logins.find(page.realm());
        logins.retain(|login| login.uris.iter().any(|uri| uri.matches(page)));
        logins
    }

    /// The current name of the login or the address, if it is still saved.
    pub fn item_name(&self, what: &LoginUse) -> Option<String> {
        let id = what.login_id.as_ref()?;
        match what.purpose {
            Purpose::Address => Some(self.addresses.get(id)?.name.clone()),
            _ => Some(self.logins.get(id)?.name.clone()),
        }
    }

    pub fn is_paused(&self, login: &Login) -> bool {
        let rejections = self.rejections.get(&login.id);
        rejections.is_some_and(|rejections| rejections.count.max(rejections.codes) >= PAUSE_AT)
    }

    /// The login with the changes made, to be stored. With no login, a new one.
    pub fn revise(&self, login: Option<&Login>, changes: LoginChanges) -> Result<Login> {
        let secrets = login
            .map(|login| self.decrypt(login))
            .transpose()?
            .unwrap_or_default();
        let (mut login, secrets) =
            changes.apply(login.cloned().unwrap_or_else(Login::blank), secrets)?;
        login.encrypted = self.encrypt(&login.id, &secrets);
        Ok(login)
    }

    fn decrypt(&self, login: &Login) -> Result<LoginSecrets> {
        self.open_encrypted(&login.id, &login.encrypted)
    }

    /// Encrypted secrets open only as part of the item whose id this is.
    fn encrypt(&self, id: &str, secrets: &impl Serialize) -> String {
        encode(&encrypt_json(&self.key, id.as_bytes(), secrets))
    }

    fn open_encrypted<T: DeserializeOwned>(&self, id: &str, encrypted: &str) -> Result<T> {
        let opened =
            decode(encrypted).and_then(|encrypted| open_json(&self.key, id.as_bytes(), &encrypted));
        opened.ok_or_else(|| {
            Code::VaultTampered
                .because("A saved item's secrets do not open. The owner should save it again.")
        })
    }
}

impl LoginUse {
    pub fn of(login: &Login, site: Site, purpose: Purpose) -> Self {
        let (login_id, login_name) = (Some(login.id.clone()), login.name.clone());
        Self {
            login_id,
            login_name,
            site,
            embedder: None,
            purpose,
        }
    }
}

fn no_such_login() -> Error {
    Code::NotFound.because("There is no login with that id. List the logins and pick one.")
}
