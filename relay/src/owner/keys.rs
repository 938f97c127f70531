//! The keys that the owner gives to agents.

use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::tools::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::Batch;
use store::audit::Entry;
use vault::access::{AgentKey, NewKey, Scope};

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command, named};
use super::setup::{self, Instructions};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyView {
    pub id: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub created: Millis,
    /// Since the relay started.
    pub last_call: Option<Millis>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListKeys {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct KeyList {
    pub keys: Vec<KeyView>,
}

impl Command for ListKeys {
    type Reply = KeyList;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<KeyList> {
        let mut keys = owner.keys.all();
        keys.sort_by_key(|key| key.created);
        let view = |key: &Arc<AgentKey>| KeyView {
            id: key.id.clone(),
            name: key.name.clone(),
            scopes: key.scopes.clone(),
            created: key.created,
            last_call: owner.limits.last_call(key),
        };
        Ok(KeyList {
            keys: keys.iter().map(view).collect(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateKey {
    pub name: String,
    pub scopes: Vec<Scope>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedKey {
    #[serde(flatten)]
    pub instructions: Instructions,
    pub id: String,
}

impl Command for CreateKey {
    type Reply = CreatedKey;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::for_change(
            self.scopes
                .iter()
                .any(|scope| Scope::REVEALING.contains(scope)),
        )
    }

    async fn run(self, owner: &Owner) -> Result<CreatedKey> {
        let _changing = owner.storage.changing.lock().await?;
        let NewKey {
            record,
            bearer,
            driver,
        } = AgentKey::make(&owner.storage.workspace, &self.name, self.scopes)?;
        // The audit log and approval pages know a key by its name.
        let is_taken = |name: &str| name.eq_ignore_ascii_case(&record.name);
        if ["owner", "relay"].into_iter().any(is_taken) || owner.keys.has_name(&record.name) {
            return Err(Code::Conflict
                .because("That name is taken. Choose another, or revoke the key that has it."));
        }
        let relay = &owner.host.addresses.advertised;
        let cdp_url = format!(
            "{}cdp/{}",
            relay.as_str().replacen("http", "ws", 1),
            driver.expose()
        );
        let reply = CreatedKey {
            instructions: setup::instructions(relay, &bearer, &cdp_url),
            id: record.id.clone(),
        };
        let scopes: Vec<_> = record.scopes.iter().map(word).collect();
        let entry = Entry::change(format!(
            "Created the key {} ({})",
            record.name,
            scopes.join(", ")
        ));
        let mut batch = Batch::default();
        batch.put(&owner.keys, record);
        owner.storage.change(entry, batch).await?;
        Ok(reply)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevokeKey {
    pub key: String,
}

impl Command for RevokeKey {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let changing = owner.storage.changing.lock().await?;
        let key = owner.key_named(&self.key)?;
        let mut batch = Batch::default();
        batch.remove(&owner.keys, &key.id);
        let held = owner.browsers.pairings.held_by(&key.id);
        held.iter()
            .for_each(|pairing| batch.remove(&owner.browsers.pairings, &pairing.id));
        owner
            .storage
            .change(
                Entry::change(format!("Revoked the key {}", key.name)),
                batch,
            )
            .await?;

        drop(changing);
        held.iter()
            .for_each(|pairing| owner.browsers.bridge.disconnect(&pairing.id));
        owner.forget_key(&key.id).await;
        owner.drop_ended().await?;
        Ok(Affected { id: key.id.clone() })
    }
}

impl Owner {
    pub(super) fn key_named(&self, which: &str) -> Result<Arc<AgentKey>> {
        named(&self.keys, which, |key| &key.name)
    }
}
