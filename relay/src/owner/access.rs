//! The owner's keys, paired browsers and proofs.

use std::collections::HashMap;
use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::tools::word;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use vault::access::{AgentKey, NewKey, Pairing, Scope};

use super::{named, setup};
use crate::owner::Owner;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyView {
    id: String,
    name: String,
    scopes: Vec<Scope>,
    created: Millis,
    /// Since the relay started.
    last_call: Option<Millis>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProofView {
    id: String,
    kind: &'static str,
    created: Millis,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrowserView {
    id: String,
    name: String,
    guarded: bool,
    connected: bool,
    skips_code: bool,
    /// The names of the keys that may use it.
    keys: Vec<String>,
}

impl Owner {
    pub(super) fn owner_keys(&self) -> Vec<KeyView> {
        let mut keys = self.keys.all();
        keys.sort_by_key(|key| key.created);
        let view = |key: &Arc<AgentKey>| KeyView {
            id: key.id.clone(),
            name: key.name.clone(),
            scopes: key.scopes.clone(),
            created: key.created,
            last_call: self.limits.last_call(key),
        };
        keys.iter().map(view).collect()
    }

    pub(super) async fn create_key(&self, name: &str, scopes: Vec<Scope>) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let NewKey {
            record,
            bearer,
            driver,
        } = AgentKey::make(&self.storage.workspace, name, scopes)?;
        // The audit log and approval pages know a key by its name.
        let is_taken = |name: &str| name.eq_ignore_ascii_case(&record.name);
        if ["owner", "relay"].into_iter().any(is_taken) || self.keys.has_name(&record.name) {
            return Err(Code::Conflict
                .because("That name is taken. Choose another, or revoke the key that has it."));
        }
        let relay = &self.host.addresses.advertised;
        let cdp_url = format!(
            "{}cdp/{}",
            relay.as_str().replacen("http", "ws", 1),
            driver.expose()
        );
        let mut reply = setup::instructions(relay, &bearer, &cdp_url);
        reply["id"] = json!(record.id);
        let scopes: Vec<_> = record.scopes.iter().map(word).collect();
        let entry = Entry::change(format!(
            "Created the key {} ({})",
            record.name,
            scopes.join(", ")
        ));
        let mut batch = Batch::default();
        batch.put(&self.keys, record);
        self.storage.change(entry, batch).await?;
        Ok(reply)
    }

    pub(super) async fn revoke_key(&self, which: &str) -> Result<Value> {
        let changing = self.storage.changing.lock().await?;
        let key = self.key_named(which)?;
        let mut batch = Batch::default();
        batch.remove(&self.keys, &key.id);
        let held = self.browsers.pairings.held_by(&key.id);
        held.iter()
            .for_each(|pairing| batch.remove(&self.browsers.pairings, &pairing.id));
        self.storage
            .change(
                Entry::change(format!("Revoked the key {}", key.name)),
                batch,
            )
            .await?;

        drop(changing);
        held.iter()
            .for_each(|pairing| self.browsers.bridge.disconnect(&pairing.id));
        self.forget_key(&key.id).await;
        self.drop_ended().await?;
        Ok(json!({ "id": key.id }))
    }

    pub(super) async fn owner_browsers(&self) -> Result<Vec<BrowserView>> {
        let (keys, paired) = (self.keys.all(), self.browsers.pairings.all());
        let ids = keys
            .iter()
            .map(|key| key.id.clone())
            .chain(paired.iter().map(|it| it.id.clone()));
        let elsewhere = match &self.host.cluster {
            Some(cluster) => cluster.held_elsewhere(&ids.collect::<Vec<_>>()).await?,
            None => HashMap::new(),
        };
        let view = |id: &str, name: &str, key_ids: &[String], guarded| BrowserView {
            id: id.to_owned(),
            name: name.to_owned(),
            guarded,
            skips_code: self
                .browsers
                .pairings
                .get(id)
                .is_some_and(|pairing| pairing.skips_code),
            connected: self.browsers.bridge.link(id).is_some() || elsewhere.contains_key(id),
            keys: key_ids
                .iter()
                .filter_map(|id| Some(self.keys.get(id)?.name.clone()))
                .collect(),
        };
        let running = keys.iter().filter(|key| {
            self.browsers.guard.running(&key.id).is_some() || elsewhere.contains_key(&key.id)
        });
        let guarded =
            running.map(|key| view(&key.id, &key.name, std::slice::from_ref(&key.id), true));
        let paired = paired
            .iter()
            .map(|pairing| view(&pairing.id, &pairing.name, &pairing.key_ids, false));
        Ok(guarded.chain(paired).collect())
    }

    /// Pairing a name again replaces its secret and its keys.
    pub(super) async fn pair_browser(
        &self,
        name: &str,
        keys: &[String],
        skips_code: bool,
    ) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let keys = keys
            .iter()
            .map(|which| self.key_named(which))
            .collect::<Result<Vec<_>>>()?;
        let mut pairing = Pairing::make(
            &self.storage.workspace,
            name,
            keys.iter().map(|key| key.id.clone()).collect(),
        )?;
        pairing.skips_code = skips_code;
        if let Some(old) = self
            .browsers
            .pairings
            .all()
            .iter()
            .find(|old| old.name == pairing.name)
        {
            pairing.id.clone_from(&old.id);
        }
        let names: Vec<_> = keys.iter().map(|key| key.name.as_str()).collect();
        let entry = Entry::change(format!(
            "Paired the browser {}{} for the keys: {}",
            pairing.name,
            if skips_code {
                ", with no code step,"
            } else {
                ""
            },
            names.join(", ")
        ));
        Ok(json!(self.browsers.store_pairing(entry, pairing).await?))
    }

    pub(super) async fn unpair_browser(&self, which: &str) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let pairing = named(&self.browsers.pairings, which, |pairing| &pairing.name)?;
        let mut batch = Batch::default();
        batch.remove(&self.browsers.pairings, &pairing.id);
        self.storage
            .change(
                Entry::change(format!("Unpaired the browser {}", pairing.name)),
                batch,
            )
            .await?;
        self.browsers.bridge.disconnect(&pairing.id);
        Ok(json!({ "id": pairing.id }))
    }

    pub(super) fn owner_proofs(&self) -> Vec<ProofView> {
        let enrolled = self.proofs.enrolled.all().into_iter();
        enrolled
            .map(|proof| ProofView {
                id: proof.id.clone(),
                kind: proof.kind(),
                created: proof.created,
            })
            .collect()
    }

    fn key_named(&self, which: &str) -> Result<Arc<AgentKey>> {
        named(&self.keys, which, |key| &key.name)
    }
}
