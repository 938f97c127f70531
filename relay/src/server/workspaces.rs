//! The workspaces of a running relay. Each is opened when it is first used.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tokens::SWEEP_EVERY;
use futures_util::future::join_all;
use parking_lot::RwLock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::Entry;
use store::{Keyring, Records, Workspace};
use tokio::sync::{Mutex, mpsc};
use vault::access::checked_name;
use vault::gate::Rule;

use super::{Caller, Relay};
use crate::cluster::{Cluster, Event};
use crate::host::{Addresses, Host, Settings};
use crate::owner::Command;
use crate::owner::rules::SetDefaultRule;

/// What the command line calls the workspace that is made with the vault.
const MAIN: &str = "main";
const CATCH_UP_AGAIN_AFTER: Duration = Duration::from_secs(2);

pub struct Workspaces {
    pub host: Arc<Host>,
    pub main: Arc<Relay>,
    pub(super) keyring: Keyring,
    /// By id.
    others: RwLock<HashMap<String, Arc<Relay>>>,
    /// Held while one is opened, so that it is opened once, and not across a change of keys.
    pub(super) opening: Mutex<()>,
    looking: Mutex<()>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WorkspaceView {
    pub id: String,
    pub name: String,
}

impl Workspaces {
    pub async fn open(
        keyring: Keyring,
        addresses: Addresses,
        settings: Settings,
    ) -> Result<Arc<Self>> {
        let (cluster, events) = Cluster::join(&keyring.main).await?.unzip();
        let host = Arc::new(Host::new(addresses, settings, cluster));
        let main = Relay::open(keyring.main.clone(), host.clone()).await?;
        let (others, opening, looking) = Default::default();
        let workspaces = Arc::new(Self {
            host,
            main,
            keyring,
            others,
            opening,
            looking,
        });
        tokio::spawn(workspaces.clone().sweep());
        if let Some(events) = events {
            tokio::spawn(workspaces.clone().heed(events));
        }
        workspaces.drop_revoked_profiles().await;
        Ok(workspaces)
    }

    pub async fn authenticate(&self, bearer: &Secret) -> Result<Caller> {
        self.marked_in(bearer.expose())
            .await?
            .authenticate(bearer)
            .await
    }

    /// The workspace that a token or a browser's id belongs to.
    pub async fn marked_in(&self, text: &str) -> Result<Arc<Relay>> {
        match Workspace::marked_in(text) {
            Some(id) => self.with_id(&id).await,
            None => Ok(self.main.clone()),
        }
    }

    pub async fn with_id(&self, id: &str) -> Result<Arc<Relay>> {
        if let Some(open) = self.if_open(id) {
            return Ok(open);
        }
        // Made-up ids take one connection between them, and do not hold up a rotation.
        let looking = self.looking.lock().await;
        if !Workspace::is_id(id) || self.keyring.other(id).await?.is_none() {
            return Err(Records::removed());
        }
        drop(looking);
        let _opening = self.opening.lock().await;
        self.opened(self.keyring.other(id).await?.ok_or_else(Records::removed)?)
            .await
    }

    /// By its id or its name.
    pub async fn named(&self, which: &str) -> Result<Arc<Relay>> {
        if which.eq_ignore_ascii_case(MAIN) {
            return Ok(self.main.clone());
        }
        if Workspace::is_id(which) {
            return self.with_id(which).await;
        }
        let is_meant = |it: &Workspace| it.name.iter().any(|name| name.eq_ignore_ascii_case(which));
        let found = self
            .keyring
            .others()
            .await?
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| {
                Code::NotFound
                    .because("No workspace has that name. `blindfill workspace list` shows them.")
            })?;
        self.with_id(&found.id).await
    }

    pub async fn list(&self) -> Result<Vec<WorkspaceView>> {
        let mut all = self.keyring.others().await?;
        all.push(self.keyring.main.clone());
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all.iter().map(view).collect())
    }

    pub async fn create(&self, name: &str, default_rule: Rule) -> Result<WorkspaceView> {
        let name = checked_name(name)?;
        if name.eq_ignore_ascii_case(MAIN) || Workspace::is_id(&name) {
            return Err(Code::Conflict.because("That name is reserved. Choose another."));
        }
        let changing = self.main.storage.changing.lock().await?;
        self.main.storage.records.require_trusted()?;
        self.keyring.require_free(&name).await?;
        self.main
            .storage
            .audit
            .record(Entry::change(format!("Created the workspace {name}")))
            .await?;
        let workspace = self.keyring.add(&name).await?;
        drop(changing);
        if default_rule != Rule::Ask {
            let relay = self.with_id(&workspace.id).await?;
            SetDefaultRule { rule: default_rule }
                .run(&relay.owner)
                .await?;
        }
        Ok(view(&workspace))
    }

    pub async fn remove(&self, which: &str) -> Result<WorkspaceView> {
        let relay = self.named(which).await?;
        let Some(name) = &relay.storage.workspace.name else {
            return Err(Code::InvalidArguments
                .because("The main workspace cannot be removed. Name another."));
        };
        let changing = self.main.storage.changing.lock().await?;
        self.main
            .storage
            .audit
            .record(Entry::change(format!("Removed the workspace {name}")))
            .await?;
        self.keyring.remove(&relay.storage.workspace).await?;
        drop(changing);
        self.close(&relay).await;
        Ok(view(&relay.storage.workspace))
    }

    /// Those that are open.
    pub(super) fn all(&self) -> Vec<Arc<Relay>> {
        self.others
            .read()
            .values()
            .chain([&self.main])
            .cloned()
            .collect()
    }

    /// The caller holds `opening`.
    pub(super) async fn opened(&self, workspace: Workspace) -> Result<Arc<Relay>> {
        if let Some(open) = self.if_open(&workspace.id) {
            return Ok(open);
        }
        let relay = Relay::open(workspace, self.host.clone()).await?;
        self.others
            .write()
            .insert(relay.storage.workspace.id.clone(), relay.clone());
        Ok(relay)
    }

    fn if_open(&self, id: &str) -> Option<Arc<Relay>> {
        let main = (id == self.main.storage.workspace.id).then(|| self.main.clone());
        main.or_else(|| self.others.read().get(id).cloned())
    }

    async fn close(&self, relay: &Relay) {
        self.others.write().remove(&relay.storage.workspace.id);
        relay.close().await;
    }

    async fn heed(self: Arc<Self>, mut events: mpsc::Receiver<Event>) {
        while let Some(event) = events.recv().await {
            let changed = match event {
                Event::Changed(id) => self.if_open(&id).into_iter().collect(),
                Event::Rejoined => self.all(),
                Event::PeerMessage(message) => {
                    self.host.calls.spawn(self.clone().answer(message));
                    continue;
                }
            };
            tokio::spawn(self.clone().catch_up(changed));
        }
    }

    async fn catch_up(self: Arc<Self>, changed: Vec<Arc<Relay>>) {
        let each = changed.iter().map(async |relay| {
            // Nothing else may come to tell a driver's relay that its key is revoked.
            while relay.storage.records.catch_up().await.is_err() {
                tokio::time::sleep(CATCH_UP_AGAIN_AFTER).await;
            }
            if relay.storage.records.is_removed() {
                self.close(relay).await;
            }
        });
        join_all(each).await;
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_millis(SWEEP_EVERY.unsigned_abs())).await;
            for relay in self.all() {
                relay.sweep().await;
            }
            self.host.cluster.iter().for_each(|cluster| cluster.sweep());
            self.keyring.database().checkpoint().await;
            // What has expired counts for nothing, and the next sweep tries again.
            let _ = self.keyring.database().sweep_expired().await;
        }
    }
}

fn view(workspace: &Workspace) -> WorkspaceView {
    WorkspaceView {
        id: workspace.id.clone(),
        name: workspace.name.as_deref().unwrap_or(MAIN).to_owned(),
    }
}
