//! What the relay does for its callers. This is the only layer that moves a secret.

mod address;
pub mod admin;
mod asking;
mod browsers;
mod calls;
mod codes;
mod guarded_sign_in;
mod host;
mod housekeeping;
mod listing;
mod login;
mod pause;
mod pay;
mod pinning;
mod popup;
mod progress;
mod proof;
mod routing;
mod sign_outs;
mod tokens;
mod upkeep;
mod webhook;
mod workspaces;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use extension_core::error::Result;
use extension_core::secret::Secret;
use guard::Guard;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::calls::Activity;
pub use self::calls::Caller;
use self::codes::Codes;
pub use self::host::{Addresses, Host, Settings};
use self::pause::LoginTurns;
use self::pay::SuppliedCards;
pub use self::proof::{EnrolmentStep, Proof};
use self::sign_outs::KeptSignIn;
use self::tokens::Ticket;
use self::webhook::Webhook;
pub use self::workspaces::Workspaces;
use crate::access::{AgentKey, Console, Pairing, Proofs};
use crate::audit::{Audit, Entry};
use crate::bridge::Bridge;
use crate::changes::Changes;
use crate::cluster::Claim;
use crate::gate::Gate;
use crate::store::{Batch, Lock, Records, Stash, Table, Workspace};
use crate::vault::Vault;

/// The relay as one workspace sees it. It holds nothing of any other.
pub struct Relay {
    pub host: Arc<Host>,
    pub workspace: Workspace,
    console: Console,
    /// The console's.
    pub sessions: Stash<()>,
    records: Records,
    audit: Audit,
    vault: Vault,
    gate: Gate,
    keys: Table<AgentKey>,
    pairings: Table<Pairing>,
    proofs: Proofs,
    webhook: Table<Webhook>,
    /// Of anything that the owner can see.
    changes: Changes,
    /// By key, since this relay started.
    activity: Mutex<HashMap<String, Arc<Activity>>>,
    bridge: Bridge,
    guard: Guard,
    /// The bridge secret of each guarded browser's current run, by its key's id.
    guarded_secrets: Mutex<HashMap<String, Secret>>,
    /// They outlast the gaps in which a guarded browser's extension is not connected.
    guarded_claims: Mutex<HashMap<String, Claim>>,
    sign_ins: Table<KeptSignIn>,
    /// Held while `sign_ins` changes, and until the browsers have been brought into line with it.
    signing_out: tokio::sync::Mutex<()>,
    /// Vault tokens, by the key that they are bound to.
    tokens: Stash<Ticket>,
    /// The browsers and tabs in which a sign-in is under way.
    busy_tabs: Mutex<HashSet<(String, u32)>>,
    login_turns: LoginTurns,
    codes: Codes,
    supplied_cards: SuppliedCards,
    /// By key. Held for the whole of a payment.
    paying: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    /// Held while a record is read, changed and written back.
    changing: Lock,
    /// Anybody may try a proof, so the tries queue here and take the locks one at a time.
    proving: Arc<tokio::sync::Mutex<()>>,
    /// Ends its tasks, once the workspace has been removed.
    closed: CancellationToken,
}

const SESSION_LIFETIME: extension_core::Millis = 12 * 60 * 60_000;
const MAX_SESSIONS: usize = 1024;

impl Relay {
    async fn open(workspace: Workspace, host: Arc<Host>) -> Result<Arc<Self>> {
        let audit = Audit::open(workspace.clone()).await?;
        let (records, integrity) = Records::open(workspace.clone()).await?;
        if integrity.foreign_rows > 0 {
            let count = integrity.foreign_rows;
            audit
                .alert(&format!(
                    "Ignored {count} database rows that Blindfill did not write"
                ))
                .await?;
        }
        if let Err(tampered) = records.require_trusted() {
            audit.alert(&tampered.message).await?;
        }
        let console = Console::of(&workspace, &host.addresses.console);
        let relay = Arc::new(Self {
            sessions: Stash::new(
                &workspace,
                "console sessions",
                SESSION_LIFETIME,
                MAX_SESSIONS,
            ),
            vault: Vault::load(&workspace, &records)?,
            gate: Gate::open(&records, audit.clone(), console.clone())?,
            proofs: Proofs::load(&workspace, &records, &host.addresses.console)?,
            webhook: records.table()?,
            changes: records.changes().clone(),
            activity: Mutex::default(),
            keys: records.table()?,
            pairings: records.table()?,
            sign_ins: records.table()?,
            signing_out: tokio::sync::Mutex::default(),
            changing: records.make_lock(),
            bridge: Bridge::default(),
            guard: Guard::new(host.settings.browsers.clone()),
            guarded_secrets: Mutex::default(),
            guarded_claims: Mutex::default(),
            tokens: tokens::stash(&workspace),
            busy_tabs: Mutex::default(),
            login_turns: LoginTurns::default(),
            codes: Codes::new(&workspace),
            supplied_cards: SuppliedCards::new(&workspace),
            paying: Mutex::default(),
            proving: Arc::default(),
            closed: CancellationToken::new(),
            console,
            records,
            audit,
            workspace,
            host,
        });
        relay.keep_house();
        Ok(relay)
    }

    /// Takes in what other relays have changed, and refuses unless the records can be trusted.
    async fn require_current(&self) -> Result<()> {
        self.records.catch_up().await?;
        self.records.require_trusted()
    }

    /// Records a change, then makes it.
    async fn change(&self, entry: Entry, batch: Batch) -> Result<()> {
        self.records.require_trusted()?;
        self.audit.record(entry).await?;
        self.records.commit(batch).await
    }
}
