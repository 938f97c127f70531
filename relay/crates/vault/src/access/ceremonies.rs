//! Passkey challenges. Anybody may ask for one, so the relay keeps nothing until it is rightly
//! answered: the caller holds its state, encrypted.

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::key::Key;
use extension_core::secret::{Secret, random};
use store::crypto::{decode, encode, encrypt_json, open_json};
use store::now;
use store::{ExpiringMap, Workspace};
use webauthn_rs::prelude::PasskeyAuthentication;

const LIFETIME: Millis = 5 * 60_000;
const MAX_SPENT: usize = 1024;

pub struct Ceremonies {
    workspace: Workspace,
    salt: [u8; 16],
    spent: ExpiringMap<()>,
}

impl Ceremonies {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            workspace: workspace.clone(),
            salt: if workspace.database.is_shared() {
                [0; 16]
            } else {
                random()
            },
            // Twice as long, because another relay's clock may be ahead.
            spent: ExpiringMap::new(workspace, "spent ceremonies", 2 * LIFETIME, MAX_SPENT),
        }
    }

    pub fn begin(&self, state: &PasskeyAuthentication) -> Secret {
        encode(&encrypt_json(&self.key(), &[], &(now(), state))).into()
    }

    /// `None` if it is forged or too old. It may have been spent.
    pub fn open(&self, ceremony: &Secret) -> Option<PasskeyAuthentication> {
        let (begun, state): (Millis, PasskeyAuthentication) =
            open_json(&self.key(), &[], &decode(ceremony.expose())?)?;
        // Only another relay's clock can be ahead. This one's has been set back, past what is spent.
        let earliest = if self.workspace.database.is_shared() {
            -LIFETIME
        } else {
            0
        };
        (earliest..LIFETIME)
            .contains(&(now() - begun))
            .then_some(state)
    }

    /// Of all callers on all relays, one gets `true`.
    pub async fn spend(&self, ceremony: &Secret) -> Result<bool> {
        match self.spent.put("", ceremony, ()).await {
            Err(error) if error.code == Code::Conflict => Ok(false),
            stored => stored.map(|()| true),
        }
    }

    /// It changes whenever `spent` forgets: at a rotation, and at a restart if that is in memory.
    fn key(&self) -> Key {
        self.workspace
            .derive_disk_key("ceremonies")
            .derive("sealing", &self.salt)
    }
}
