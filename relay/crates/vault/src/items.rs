//! Saved logins, cards and addresses.

mod address;
mod card;
mod login;

use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use extension_core::uri::{PageUrl, Site, require_match};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::crypto::{decode, encode, encrypt_json, open_json};
use store::{Records, Table, Workspace};

pub use self::address::{Address, Part, Profile, tidied};
pub use self::card::{Brand, Card, CardSecrets, CardText, Expiry};
use self::login::StoredLogin;
pub use self::login::{Login, LoginChanges, LoginSecrets, Rejections};
use crate::gate::{Disclosure, LoginUse, Permit, Purpose};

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

    /// Opens the version of the login that the caller has in hand. `page` is where an agent is to
    /// use it, and is absent for the owner.
    pub fn open_login(
        &self,
        permit: Permit,
        login: &Login,
        page: Option<&PageUrl>,
    ) -> Result<(LoginSecrets, Disclosure)> {
        page.into_iter()
            .try_for_each(|page| require_match(&login.uris, page))?;
        let site = page.map(PageUrl::site);
        let (stored, disclosure): (StoredLogin, _) =
            self.decrypt(permit, &login.id, site.as_ref(), &login.encrypted)?;
        Ok((stored.into(), disclosure))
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
    pub fn revise(&self, old: Option<(&Login, Permit)>, changes: LoginChanges) -> Result<Login> {
        let (login, secrets) = match old {
            Some((old, permit)) => (
                old.clone(),
                self.decrypt(permit, &old.id, None, &old.encrypted)?.0,
            ),
            None => (Login::blank(), StoredLogin::default()),
        };
        let (mut login, secrets) = changes.apply(login, secrets)?;
        login.encrypted = self.encrypt(&login.id, &secrets);
        Ok(login)
    }

    /// Encrypted secrets open only as part of the item whose id this is.
    fn encrypt(&self, id: &str, secrets: &impl Serialize) -> String {
        encode(&encrypt_json(&self.key, id.as_bytes(), secrets))
    }

    /// Every decryption of an item's secrets is this one.
    fn decrypt<T: DeserializeOwned>(
        &self,
        permit: Permit,
        id: &str,
        site: Option<&Site>,
        encrypted: &str,
    ) -> Result<(T, Disclosure)> {
        let disclosure = permit.spend(Some(id), site)?;
        let secrets =
            decode(encrypted).and_then(|encrypted| open_json(&self.key, id.as_bytes(), &encrypted));
        secrets.map(|secrets| (secrets, disclosure)).ok_or_else(|| {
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
