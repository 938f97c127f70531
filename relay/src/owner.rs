//! What the owner can ask of the relay, from the command line, the console or the popup.

pub mod addresses;
pub mod approvals;
pub mod audit;
mod authority;
pub mod browsers;
pub mod cards;
mod command;
pub mod grants;
pub mod integrity;
pub mod keys;
pub mod logins;
pub mod overview;
pub mod pins;
mod popup;
pub mod processors;
pub mod proof;
mod requests;
pub mod rules;
pub mod setup;
pub mod transfer;
pub mod wallet;
pub mod webhook;

use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::Result;
use store::{ExpiringMap, Records, Table};
use tokio::sync::broadcast;
use vault::Vault;
use vault::access::{AgentKey, Console, Keys, Proofs};
use vault::gate::{Gate, Request};

pub use self::authority::Authority;
pub(crate) use self::command::commands;
pub use self::command::{Affected, Command};
pub use self::proof::{EnrolmentStep, Proof};
pub use self::requests::OwnerRequest;
use self::webhook::Webhook;
use crate::browsers::Browsers;
use crate::fill::Codes;
use crate::host::Host;
use crate::limits::Limits;
use crate::storage::Storage;

const SESSION_LIFETIME: Millis = 12 * 60 * 60_000;
const MAX_SESSIONS: usize = 1024;

/// One workspace's administration.
pub struct Owner {
    host: Arc<Host>,
    storage: Arc<Storage>,
    vault: Arc<Vault>,
    gate: Arc<Gate>,
    keys: Keys,
    browsers: Arc<Browsers>,
    codes: Arc<Codes>,
    limits: Arc<Limits>,
    console: Console,
    /// Sessions of owners who are signed in to the console.
    pub sessions: ExpiringMap<()>,
    proofs: Proofs,
    webhook: Table<Webhook>,
    /// Anybody may try a proof, so the tries queue here and take the locks one at a time.
    proving: Arc<tokio::sync::Mutex<()>>,
}

/// What the owner's service shares with the workspace's others.
pub(crate) struct Shared {
    pub host: Arc<Host>,
    pub storage: Arc<Storage>,
    pub vault: Arc<Vault>,
    pub gate: Arc<Gate>,
    pub keys: Keys,
    pub browsers: Arc<Browsers>,
    pub codes: Arc<Codes>,
    pub limits: Arc<Limits>,
}

impl Owner {
    pub(crate) fn open(shared: Shared) -> Result<Self> {
        let Shared {
            host,
            storage,
            vault,
            gate,
            keys,
            browsers,
            codes,
            limits,
        } = shared;
        let (workspace, console) = (&storage.workspace, &host.addresses.console);
        Ok(Self {
            console: Console::of(workspace, console),
            sessions: ExpiringMap::new(
                workspace,
                "console sessions",
                SESSION_LIFETIME,
                MAX_SESSIONS,
            ),
            proofs: Proofs::load(workspace, &storage.records, console)?,
            webhook: storage.records.table()?,
            proving: Arc::default(),
            host,
            storage,
            vault,
            gate,
            keys,
            browsers,
            codes,
            limits,
        })
    }

    pub(crate) fn arrivals(&self) -> broadcast::Receiver<Arc<Request>> {
        self.gate.arrivals.subscribe()
    }

    pub(crate) async fn sweep(&self) {
        self.proofs.sweep();
        if let Err(error) = self.drop_ended().await {
            tracing::warn!("Ended grants could not be dropped: {error}");
        }
    }

    /// Ends all that this relay holds for a key that has been revoked.
    pub(crate) async fn forget_key(&self, id: &str) {
        self.limits.forget(id);
        self.browsers.forget_key(id).await;
    }

    /// The same for these keys, and for every paired browser.
    pub(crate) async fn withdraw(&self, keys: Vec<Arc<AgentKey>>) {
        self.browsers.bridge.disconnect_all();
        for key in keys {
            self.forget_key(&key.id).await;
        }
    }

    /// Runs a command, if the authority that the caller has shown is enough for it.
    pub async fn administer<C: Command>(
        self: &Arc<Self>,
        shown: Authority,
        command: C,
    ) -> Result<C::Reply> {
        // First, because what a request needs depends on the records.
        self.storage.records.catch_up().await?;
        if self.storage.records.is_removed() {
            return Err(Records::removed());
        }
        shown.require(command.authority(self))?;
        let owner = self.clone();
        store::to_completion(async move { command.run(&owner).await }).await
    }
}
