//! Browsers that the relay did not start, and the keys that may use each.

use std::ops::Deref;
use std::sync::Arc;

use extension_core::Millis;
use extension_core::bridge::Credentials;
use extension_core::error::Result;
use extension_core::secret::Secret;
use serde::{Deserialize, Serialize};
use store::crypto::{make_id, make_token};
use store::{Record, Table, Workspace};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    pub id: String,
    pub name: String,
    pub key_ids: Vec<String>,
    /// The `extension:bridge` key that asked for it, if the owner did not.
    pub holder: Option<String>,
    /// The owner has turned off the code step in this browser's popup.
    pub skips_code: bool,
    pub created: Millis,
    pub secret: Secret,
}

impl Record for Pairing {
    const KIND: &'static str = "pairing";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        self.key_ids.clone()
    }
}

impl Pairing {
    pub fn make(workspace: &Workspace, name: &str, key_ids: Vec<String>) -> Result<Self> {
        Ok(Self {
            id: make_id("browser") + &workspace.mark(),
            name: super::checked_name(name)?,
            key_ids,
            holder: None,
            skips_code: false,
            created: store::now(),
            secret: make_token(""),
        })
    }

    pub fn credentials(&self) -> Credentials {
        Credentials {
            browser_id: self.id.clone(),
            secret: self.secret.clone(),
        }
    }
}

#[derive(Clone)]
pub struct Pairings(pub Table<Pairing>);

impl Deref for Pairings {
    type Target = Table<Pairing>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Pairings {
    /// Those that an `extension:bridge` key asked for itself.
    pub fn held_by(&self, key_id: &str) -> Vec<Arc<Pairing>> {
        let mut held = self.find(key_id);
        held.retain(|pairing| pairing.holder.as_deref() == Some(key_id));
        held
    }
}
