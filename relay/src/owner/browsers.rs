//! The browsers that the owner has paired, and those that the guard runs.

use std::collections::HashMap;

use extension_core::bridge::Credentials;
use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::Batch;
use store::audit::Entry;
use vault::access::Pairing;

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command, named};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrowserView {
    pub id: String,
    pub name: String,
    pub guarded: bool,
    pub connected: bool,
    pub skips_code: bool,
    /// The names of the keys that may use it.
    pub keys: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListBrowsers {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct BrowserList {
    pub browsers: Vec<BrowserView>,
}

impl Command for ListBrowsers {
    type Reply = BrowserList;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<BrowserList> {
        let (keys, paired) = (owner.keys.all(), owner.browsers.pairings.all());
        let ids = keys
            .iter()
            .map(|key| key.id.clone())
            .chain(paired.iter().map(|it| it.id.clone()));
        let elsewhere = match &owner.host.cluster {
            Some(cluster) => cluster.held_elsewhere(&ids.collect::<Vec<_>>()).await?,
            None => HashMap::new(),
        };
        let view = |id: &str, name: &str, key_ids: &[String], guarded| BrowserView {
            id: id.to_owned(),
            name: name.to_owned(),
            guarded,
            skips_code: owner
                .browsers
                .pairings
                .get(id)
                .is_some_and(|pairing| pairing.skips_code),
            connected: owner.browsers.bridge.link(id).is_some() || elsewhere.contains_key(id),
            keys: key_ids
                .iter()
                .filter_map(|id| Some(owner.keys.get(id)?.name.clone()))
                .collect(),
        };
        let running = keys.iter().filter(|key| {
            owner.browsers.guard.running(&key.id).is_some() || elsewhere.contains_key(&key.id)
        });
        let guarded =
            running.map(|key| view(&key.id, &key.name, std::slice::from_ref(&key.id), true));
        let paired = paired
            .iter()
            .map(|pairing| view(&pairing.id, &pairing.name, &pairing.key_ids, false));
        Ok(BrowserList {
            browsers: guarded.chain(paired).collect(),
        })
    }
}

/// Pairing a name again replaces its secret and its keys.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PairBrowser {
    pub name: String,
    pub keys: Vec<String>,
    pub skips_code: bool,
}

impl Command for PairBrowser {
    type Reply = Credentials;

    fn authority(&self, _: &Owner) -> Authority {
        // A paired browser is given real passwords.
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<Credentials> {
        let Self {
            name,
            keys,
            skips_code,
        } = self;
        let _changing = owner.storage.changing.lock().await?;
        let keys = keys
            .iter()
            .map(|which| owner.key_named(which))
            .collect::<Result<Vec<_>>>()?;
        let mut pairing = Pairing::make(
            &owner.storage.workspace,
            &name,
            keys.iter().map(|key| key.id.clone()).collect(),
        )?;
        pairing.skips_code = skips_code;
        if let Some(old) = owner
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
        owner.browsers.store_pairing(entry, pairing).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnpairBrowser {
    pub browser: String,
}

impl Command for UnpairBrowser {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let _changing = owner.storage.changing.lock().await?;
        let pairing = named(&owner.browsers.pairings, &self.browser, |pairing| {
            &pairing.name
        })?;
        let mut batch = Batch::default();
        batch.remove(&owner.browsers.pairings, &pairing.id);
        owner
            .storage
            .change(
                Entry::change(format!("Unpaired the browser {}", pairing.name)),
                batch,
            )
            .await?;
        owner.browsers.bridge.disconnect(&pairing.id);
        Ok(Affected {
            id: pairing.id.clone(),
        })
    }
}
