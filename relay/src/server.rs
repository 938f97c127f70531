//! A running relay: its workspaces, and the services that each is made of.

mod calls;
mod housekeeping;
mod routing;
mod upkeep;
mod workspaces;

use std::sync::Arc;

use axum::extract::ws::WebSocket;
use extension_core::error::Result;
use store::Workspace;
use tokio_util::sync::CancellationToken;
use vault::Vault;
use vault::access::{Console, Keys};
use vault::gate::Gate;

pub use self::calls::Caller;
pub use self::workspaces::{WorkspaceView, Workspaces};
use crate::browsers::Browsers;
use crate::fill::Fills;
use crate::host::Host;
use crate::limits::Limits;
use crate::owner::{Owner, Shared};
use crate::storage::Storage;

/// The relay as one workspace sees it. It holds nothing of any other.
pub struct Relay {
    pub host: Arc<Host>,
    pub fills: Arc<Fills>,
    pub owner: Arc<Owner>,
    pub browsers: Arc<Browsers>,
    storage: Arc<Storage>,
    keys: Keys,
    limits: Arc<Limits>,
    /// Ends its tasks, once the workspace has been removed.
    closed: CancellationToken,
}

impl Relay {
    async fn open(workspace: Workspace, host: Arc<Host>) -> Result<Arc<Self>> {
        let storage = Arc::new(Storage::open(workspace).await?);
        let Storage {
            workspace,
            records,
            audit,
            changes,
            ..
        } = &*storage;
        let console = Console::of(workspace, &host.addresses.console);
        let vault = Arc::new(Vault::load(workspace, records)?);
        let gate = Arc::new(Gate::open(records, audit.clone(), console)?);
        let keys = Keys(records.table()?);
        let limits = Arc::new(Limits::new(host.clone(), changes.clone()));
        let browsers = Arc::new(Browsers::open(
            host.clone(),
            storage.clone(),
            vault.clone(),
            gate.clone(),
            keys.clone(),
        )?);
        let fills = Arc::new(Fills::new(
            host.clone(),
            storage.clone(),
            vault.clone(),
            gate.clone(),
            keys.clone(),
            browsers.clone(),
        ));
        let owner = Arc::new(Owner::open(Shared {
            host: host.clone(),
            storage: storage.clone(),
            vault,
            gate,
            keys: keys.clone(),
            browsers: browsers.clone(),
            codes: fills.codes.clone(),
            limits: limits.clone(),
        })?);
        let closed = CancellationToken::new();
        let relay = Arc::new(Self {
            host,
            fills,
            owner,
            browsers,
            storage,
            keys,
            limits,
            closed,
        });
        relay.keep_house();
        Ok(relay)
    }

    pub fn workspace(&self) -> &Workspace {
        &self.storage.workspace
    }

    /// Runs an extension's socket to its end, with its popup attended to.
    pub async fn serve_extension(&self, browser_id: &str, socket: WebSocket) {
        let attend = |link, decisions| self.owner.attend_popup(browser_id, link, decisions);
        self.browsers
            .serve_extension(browser_id, socket, attend)
            .await;
    }
}
