//! Agents' keys and their scopes. Only fingerprints are kept.

use std::ops::Deref;
use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::Access;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::crypto::{fingerprint, make_id, make_token};
use store::{Record, Table, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, JsonSchema)]
pub enum Scope {
    /// Call every tool but the two store_* tools
    #[serde(rename = "agent")]
    Agent,
    /// Also call store_card_data
    #[serde(rename = "card:supply")]
    #[value(name = "card:supply")]
    SupplyCard,
    /// Also call store_vault_credential, and exchange a vault token for the password itself
    #[serde(rename = "vault:inject")]
    #[value(name = "vault:inject")]
    InjectLogin,
    /// Hold a browser's socket, and exchange a vault token for the password itself
    #[serde(rename = "extension:bridge")]
    #[value(name = "extension:bridge")]
    Bridge,
    /// All of these
    #[serde(rename = "master")]
    Master,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentKey {
    pub id: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub created: Millis,
    bearer: String,
    driver: String,
}

/// A key at the one moment when its secrets are known.
pub struct NewKey {
    pub record: AgentKey,
    pub bearer: Secret,
    /// The last part of `cdpUrl`. It opens the key's browser and nothing else.
    pub driver: Secret,
}

impl Scope {
    /// The scopes that can exchange a vault token for a password.
    pub const REVEALING: [Self; 3] = [Self::InjectLogin, Self::Bridge, Self::Master];
}

impl Record for AgentKey {
    const KIND: &'static str = "key";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        vec![
            self.bearer.clone(),
            self.driver.clone(),
            name_key(&self.name),
        ]
    }
}

impl AgentKey {
    pub fn make(workspace: &Workspace, name: &str, scopes: Vec<Scope>) -> Result<NewKey> {
        let token =
            |prefix| Secret::from([make_token(prefix).expose(), &workspace.mark()].concat());
        let (bearer, driver) = (token("bf_"), token(""));
        let record = Self {
            id: make_id("key") + &workspace.mark(),
            name: super::checked_name(name)?,
            scopes: if scopes.is_empty() {
                vec![Scope::Agent]
            } else {
                scopes
            },
            created: store::now(),
            bearer: fingerprint(&bearer),
            driver: fingerprint(&driver),
        };
        Ok(NewKey {
            record,
            bearer,
            driver,
        })
    }

    pub fn may(&self, access: Access) -> bool {
        match access {
            Access::Agent => self.has(&[Scope::Agent, Scope::SupplyCard, Scope::InjectLogin]),
            Access::SupplyCard => self.has(&[Scope::SupplyCard]),
            Access::InjectLogin => self.has(&[Scope::InjectLogin]),
        }
    }

    /// Whether it has one of these scopes, or `master`.
    pub fn has(&self, scopes: &[Scope]) -> bool {
        self.scopes
            .iter()
            .any(|scope| *scope == Scope::Master || scopes.contains(scope))
    }
}

#[derive(Clone)]
pub struct Keys(pub Table<AgentKey>);

impl Deref for Keys {
    type Target = Table<AgentKey>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Keys {
    /// The key as this relay last knew it, unless it has been revoked.
    pub fn unrevoked(&self, id: &str) -> Result<Arc<AgentKey>> {
        self.get(id).ok_or_else(|| {
            Code::Unauthorized.because("The key has been revoked. Ask the owner for a new one.")
        })
    }

    /// In any letter case.
    pub fn has_name(&self, name: &str) -> bool {
        !self.find(&name_key(name)).is_empty()
    }

    pub fn with_bearer(&self, token: &Secret) -> Result<Arc<AgentKey>> {
        self.with_token(token, |key| &key.bearer)
    }

    pub fn with_driver_token(&self, token: &Secret) -> Result<Arc<AgentKey>> {
        self.with_token(token, |key| &key.driver)
    }

    fn with_token(&self, token: &Secret, kept: fn(&AgentKey) -> &String) -> Result<Arc<AgentKey>> {
        let fingerprint = fingerprint(token);
        self.find(&fingerprint)
            .into_iter()
            .find(|key| *kept(key) == fingerprint)
            .ok_or_else(|| {
                Code::Unauthorized.because(
                "The key is missing, wrong or revoked. Send `Authorization: Bearer KEY` with a key \
                 from `blindfill key create`.",
            )
            })
    }
}

/// No fingerprint has a space.
fn name_key(name: &str) -> String {
    format!("name {}", name.to_ascii_lowercase())
}
