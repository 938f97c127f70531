//! The browsers that a key may use: its own guarded one, and those the owner has paired for it.

pub mod bridge;
mod grants;
mod sign_outs;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocket;
use extension_core::approval::Decision;
use extension_core::bridge::Credentials;
use extension_core::error::{Code, Error, Result};
use extension_core::redact::Detected;
use extension_core::secret::Secret;
use extension_core::tools::{Access, Name, TabChoice};
use guard::Guard;
use parking_lot::Mutex;
use serde_json::{Value, json};
use store::Batch;
use store::Table;
use store::audit::{Entry, EntryKind};
use store::crypto::{fingerprint, make_token};
use tokio::sync::mpsc;
use vault::Vault;
use vault::access::{AgentKey, Keys, Pairing, Pairings, Scope};
use vault::gate::Gate;

use self::bridge::{Bridge, Ending, Link};
pub use self::sign_outs::KeptSignIn;
use crate::cluster::Claim;
use crate::host::Host;
use crate::storage::Storage;

/// How long a guarded browser's extension may take to connect, each time that it is paired.
const CONNECT_WITHIN: Duration = Duration::from_secs(2);
const PAIRING_TRIES: usize = 5;
/// How long a paired browser that is reconnecting is waited for.
pub const RECONNECT_WITHIN: Duration = Duration::from_secs(3);

/// One workspace's browsers on this relay.
pub struct Browsers {
    host: Arc<Host>,
    storage: Arc<Storage>,
    vault: Arc<Vault>,
    gate: Arc<Gate>,
    keys: Keys,
    pub(crate) pairings: Pairings,
    pub(crate) bridge: Bridge,
    pub(crate) guard: Guard,
    /// The bridge secret of each guarded browser's current run, by its key's id.
    guarded_secrets: Mutex<HashMap<String, Secret>>,
    /// They outlast the gaps in which a guarded browser's extension is not connected.
    guarded_claims: Mutex<HashMap<String, Claim>>,
    pub(crate) sign_ins: Table<KeptSignIn>,
    /// Held while `sign_ins` changes, and until the browsers have been brought into line with it.
    signing_out: tokio::sync::Mutex<()>,
    /// The browsers and tabs in which a fill is under way.
    busy_tabs: Mutex<HashSet<(String, u32)>>,
}

/// A connected browser. A guarded browser has the id of its key.
pub struct Browser {
    pub id: String,
    /// Names this run of it. A browser gets a new secret each time that it starts.
    pub run: Option<String>,
    pub link: Link,
    /// Absent for a browser that the owner paired.
    pub guarded: Option<Arc<guard::Browser>>,
}

/// The right to run the one fill that a tab can have at a time.
pub struct Turn<'a> {
    browsers: &'a Browsers,
    tab: (String, u32),
}

impl Browsers {
    pub(crate) fn open(
        host: Arc<Host>,
        storage: Arc<Storage>,
        vault: Arc<Vault>,
        gate: Arc<Gate>,
        keys: Keys,
    ) -> Result<Self> {
        Ok(Self {
            pairings: Pairings(storage.records.table()?),
            sign_ins: storage.records.table()?,
            guard: Guard::new(host.settings.browsers.clone()),
            bridge: Bridge::default(),
            guarded_secrets: Mutex::default(),
            guarded_claims: Mutex::default(),
            signing_out: tokio::sync::Mutex::default(),
            busy_tabs: Mutex::default(),
            host,
            storage,
            vault,
            gate,
            keys,
        })
    }

    pub(crate) fn sweep(&self) {
        self.guarded_claims
            .lock()
            .retain(|id, _| self.guard.running(id).is_some());
    }

    /// Closes the guarded browser of a key that has been revoked, and deletes its profile.
    pub(crate) async fn forget_key(&self, id: &str) {
        self.guarded_secrets.lock().remove(id);
        self.guarded_claims.lock().remove(id);
        self.guard.remove(id).await;
    }

    /// The browser that a driver's token opens, started if need be.
    pub async fn browser_for_driver(&self, token: &Secret) -> Result<Arc<guard::Browser>> {
        self.host.require_serving()?;
        self.storage.require_current().await?;
        let key = self.keys.with_driver_token(token)?;
        if !key.may(Access::Agent) {
            return Err(Code::Forbidden
                .because("This key has no browser. Create one with the agent scope."));
        }
        if let Some(cluster) = &self.host.cluster
            && !cluster
                .held_elsewhere(std::slice::from_ref(&key.id))
                .await?
                .is_empty()
        {
            return Err(Code::Conflict.because(
                "This key's browser runs on another relay. Connect to that one; a load balancer \
                 must send each cdpUrl to one relay.",
            ));
        }
        let pair = || {
            self.guarded_secrets.lock().remove(&key.id);
            self.bridge.disconnect(&key.id);
            self.guarded_credentials(&key.id)
        };
        let started = self.guard.start(&key.id, pair).await;
        // A revocation that came before the start found no browser to close.
        if self.storage.records.is_removed() || self.keys.get(&key.id).is_none() {
            self.forget_key(&key.id).await;
        }
        self.storage.records.require_trusted()?;
        self.keys.unrevoked(&key.id)?;
        let browser = started?;
        browser.set_processors(self.gate.known_processors());
        if let Some(cluster) = &self.host.cluster {
            self.guarded_claims
                .lock()
                .insert(key.id.clone(), cluster.claim(&key.id));
        }
        browser
            .prepare_once(self.end_lapsed_sign_ins(&key.id, &browser))
            .await?;
        Ok(browser)
    }

    /// Runs an extension's socket to its end.
    pub async fn serve_extension<F: Future<Output = ()>>(
        &self,
        browser_id: &str,
        socket: WebSocket,
        attend_popup: impl FnOnce(Link, mpsc::Receiver<(u32, Decision)>) -> F,
    ) {
        let Ok(()) = Box::pin(self.storage.require_current()).await else {
            return;
        };
        let Some(secret) = self.bridge_secret(browser_id) else {
            return;
        };
        let is_current = || self.bridge_secret(browser_id).as_ref() == Some(&secret);
        let attend = |link, decisions| async {
            let _claim = self
                .host
                .cluster
                .as_ref()
                .map(|cluster| cluster.claim(browser_id));
            attend_popup(link, decisions).await;
        };
        let ending = self
            .bridge
            .serve(browser_id, &secret, socket, is_current, attend)
            .await;
        self.storage.changes.announce();
        if ending == Ending::Unpaired && is_current() {
            self.guarded_secrets.lock().remove(browser_id);
            if let Err(error) = Box::pin(self.retire_secret(browser_id)).await {
                tracing::error!("An unpaired browser's secret could not be retired: {error}");
            }
        }
    }

    pub(crate) async fn issue_bridge_credentials(&self, key: &AgentKey) -> Result<Credentials> {
        if !key.has(&[Scope::Bridge]) {
            return Err(Code::Forbidden
                .because("Only a key with the extension:bridge scope can hold a browser. The owner can create one."));
        }
        let _changing = self.storage.changing.lock().await?;
        self.storage.require_current().await?;
        self.keys.unrevoked(&key.id)?;
        let pairing = match self.pairings.held_by(&key.id).pop() {
            Some(held) => Pairing {
                secret: make_token(""),
                ..Pairing::clone(&held)
            },
            None => Pairing {
                holder: Some(key.id.clone()),
                ..Pairing::make(&self.storage.workspace, &key.name, vec![key.id.clone()])?
            },
        };
        self.store_pairing(
            Entry::new(EntryKind::Change, &key.name, "Paired a browser of its own"),
            pairing,
        )
        .await
    }

    pub(crate) async fn store_pairing(
        &self,
        entry: Entry,
        pairing: Pairing,
    ) -> Result<Credentials> {
        let credentials = pairing.credentials();
        let mut batch = Batch::default();
        batch.put(&self.pairings, pairing);
        self.storage.change(entry, batch).await?;
        self.bridge.disconnect(&credentials.browser_id);
        Ok(credentials)
    }

    pub(crate) async fn browser_for(&self, key: &AgentKey, tab: &TabChoice) -> Result<Browser> {
        let id = self
            .choose_browser(key, tab, |_| false)?
            .ok_or_else(no_browser)?;
        let guarded = self.guard.running(&key.id).filter(|_| id == key.id);
        let link = match (self.link(&id), &guarded) {
            (Some(link), _) => Some(link),
            (None, Some(guarded)) => self.reconnect(&id, guarded).await?,
            // Routing has waited already, for it to reach any relay.
            (None, None) if self.host.cluster.is_some() => None,
            (None, None) => self.bridge.wait_for(&id, RECONNECT_WITHIN).await,
        };
        let link = link.ok_or_else(no_browser)?;
        Ok(Browser {
            run: self.run_of(&id),
            link,
            id,
            guarded,
        })
    }

    /// The id of the browser that a call means. `is_elsewhere` says whether another relay holds one.
    pub(crate) fn choose_browser(
        &self,
        key: &AgentKey,
        tab: &TabChoice,
        is_elsewhere: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        let has_guarded = self.guard.running(&key.id).is_some() || is_elsewhere(&key.id);
        let paired = self.pairings.find(&key.id);
        let guarded = has_guarded.then_some(&key.id).into_iter();
        let mut ids: Vec<_> = guarded
            .chain(paired.iter().map(|pairing| &pairing.id))
            .collect();
        ids.retain(|id| tab.browser_id.as_ref().is_none_or(|wanted| wanted == *id));
        if ids.len() > 1 {
            ids.retain(|id| **id == key.id || self.link(id).is_some() || is_elsewhere(id));
        }
        if ids.len() <= 1 {
            return Ok(ids.pop().cloned());
        }
        let name = |id: &str| {
            self.pairings
                .get(id)
                .map_or("guarded".to_owned(), |pairing| pairing.name.clone())
        };
        let candidates: Vec<_> = ids
            .iter()
            .map(|id| json!({ "browserId": id, "name": name(id) }))
            .collect();
        Err(Code::AmbiguousTab
            .because("This key can use several browsers. Call again with the browserId of one of the candidates.")
            .with("candidates", candidates))
    }

    /// The browser's connection, unless the secret that opened it has been replaced since.
    pub(crate) fn link(&self, browser_id: &str) -> Option<Link> {
        let current = fingerprint(&self.bridge_secret(browser_id)?);
        self.bridge
            .link(browser_id)
            .filter(|link| *link.opened_with == *current)
    }

    pub(crate) fn take_turn(&self, browser: &Browser, tab_id: u32) -> Result<Turn<'_>> {
        let tab = (browser.id.clone(), tab_id);
        if !self.busy_tabs.lock().insert(tab.clone()) {
            return Err(Code::Conflict
                .because("A fill is already under way in this tab. Wait for its reply, then look at the page."));
        }
        Ok(Turn {
            browsers: self,
            tab,
        })
    }

    /// Another relay's guarded browser counts as running while that relay does, which knows better
    /// and drops what has ended.
    pub(crate) fn is_running(&self, run: &str) -> bool {
        let holder = run
            .rsplit_once('@')
            .and_then(|(_, member)| member.parse().ok());
        if let Some((cluster, holder)) = self.host.cluster.as_ref().zip(holder)
            && holder != cluster.me
        {
            return cluster.is_present(holder);
        }
        run.split_once('/').is_some_and(|(id, _)| {
            let may_run = self.guard.running(id).is_some() || self.pairings.get(id).is_some();
            may_run && self.run_of(id).as_deref() == Some(run)
        })
    }

    /// The extension drops its pairing when a tab so much as has its address, and may do so again
    /// while that tab is closing.
    async fn reconnect(&self, key_id: &str, guarded: &guard::Browser) -> Result<Option<Link>> {
        for _ in 0..PAIRING_TRIES {
            guarded.wake_extension().await;
            guarded.pair(&self.guarded_credentials(key_id)).await?;
            if let Some(link) = self.bridge.wait_for(key_id, CONNECT_WITHIN).await {
                return Ok(Some(link));
            }
        }
        Ok(None)
    }

    /// With the secret of this run, or a new one if that has been dropped.
    fn guarded_credentials(&self, key_id: &str) -> Value {
        let mut secrets = self.guarded_secrets.lock();
        let secret = secrets
            .entry(key_id.to_owned())
            .or_insert_with(|| make_token(""))
            .clone();
        json!(Credentials {
            browser_id: key_id.to_owned(),
            secret
        })
    }

    fn run_of(&self, browser_id: &str) -> Option<String> {
        let holder = self
            .host
            .cluster
            .as_ref()
            .filter(|_| self.pairings.get(browser_id).is_none());
        let holder = holder
            .map(|cluster| format!("@{}", cluster.me))
            .unwrap_or_default();
        Some(format!(
            "{browser_id}/{}{holder}",
            fingerprint(&self.bridge_secret(browser_id)?)
        ))
    }

    fn bridge_secret(&self, browser_id: &str) -> Option<Secret> {
        self.storage.records.require_trusted().ok()?;
        let guarded = self.guarded_secrets.lock().get(browser_id).cloned();
        guarded.or_else(|| Some(self.pairings.get(browser_id)?.secret.clone()))
    }

    /// The pairing stays, so that the owner can connect the browser again, but its secret is one
    /// that nobody holds.
    async fn retire_secret(&self, browser_id: &str) -> Result<()> {
        let _changing = self.storage.changing.lock().await?;
        let Some(pairing) = self.pairings.get(browser_id) else {
            return Ok(());
        };
        let entry = Entry::new(
            EntryKind::Change,
            "relay",
            format!("The browser {} dropped its pairing", pairing.name),
        );
        self.store_pairing(
            entry,
            Pairing {
                secret: make_token(""),
                ..Pairing::clone(&pairing)
            },
        )
        .await
        .map(drop)
    }
}

impl Browser {
    /// The sign-in steps that a tab shows. A fill with no token only looks, and lists no fields.
    pub async fn detect(&self, tab: &TabChoice) -> Result<Detected> {
        self.link.call(Name::FillLogin, json!(tab)).await
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.browsers.busy_tabs.lock().remove(&self.tab);
    }
}

pub fn no_browser() -> Error {
    Code::NoBrowser.because(
        "This key has no connected browser. The usual cause is a browser tool that started a \
         browser of its own: point it at the cdpUrl that `blindfill key create` printed, open the \
         page there, and call again.",
    )
}
