//! What the owner can ask of the relay, from the command line, the console or the popup.

mod access;
mod approvals;
mod authority;
mod integrity;
mod logins;
mod pins;
mod popup;
mod proof;
mod rules;
mod setup;
mod transfer;
mod wallet;
mod webhook;

use std::sync::Arc;
use std::time::Duration;

use extension_core::Millis;
use extension_core::approval::{GrantScope, RequestView};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::Site;
use import::ImportFile;
pub use import::ImportReport;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::audit::EntryKind;
use store::now;
use store::{ExpiringMap, Record, Records, Table};
use tokio::sync::broadcast;
use vault::LoginChanges;
use vault::Vault;
use vault::access::{AgentKey, Console, Keys, Proofs, Scope};
use vault::gate::{Gate, Request, Rule};

pub use self::access::{BrowserView, KeyView, ProofView};
use self::approvals::GrantView;
pub use self::authority::Authority;
pub use self::logins::LoginPage;
pub use self::pins::PinList;
pub use self::proof::{EnrolmentStep, Proof};
pub use self::wallet::{Wallet, WalletRequest};
use self::webhook::Webhook;
use crate::browsers::Browsers;
use crate::fill::Codes;
use crate::host::Host;
use crate::limits::Limits;
use crate::storage::Storage;

const SESSION_LIFETIME: Millis = 12 * 60 * 60_000;
const MAX_SESSIONS: usize = 1024;
const MAX_AUDIT_PAGE: u32 = 1000;
/// How long an overview waits for a change before it answers anyway.
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// Its revision says nothing about this relay's, and answering at once would make the caller spin.
const POLL_AFTER_ANOTHER_RELAY: Duration = Duration::from_secs(1);

/// Where a request names a `login`, `key` or `browser`, an id or a unique name will do.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
pub enum OwnerRequest {
    /// With `after`, waits until the revision is another.
    Overview {
        after: Option<u64>,
    },
    ShowLink {
        link: Secret,
    },
    DenyLink {
        link: Secret,
    },
    Approve {
        request: String,
        scope: Option<GrantScope>,
        login: Option<LoginChanges>,
        code: Option<Secret>,
    },
    Deny {
        request: String,
    },
    RevokeGrant {
        grant: String,
    },
    RevealLogin {
        login: String,
    },
    Invite,
    ListProofs,
    RemoveProof {
        proof: String,
    },
    SetWebhook {
        url: Option<Secret>,
    },
    ListLogins {
        query: String,
        offset: usize,
        limit: usize,
    },
    AddLogin {
        changes: LoginChanges,
    },
    EditLogin {
        login: String,
        changes: LoginChanges,
        // The owner gave new addresses without saying how they match. The console always says.
        #[serde(default)]
        #[schemars(skip)]
        assumes_domain: bool,
    },
    RemoveLogin {
        login: String,
    },
    ListPins {
        login: String,
    },
    /// The next sign-in learns them again.
    ForgetPins {
        login: String,
    },
    Wallet {
        request: WalletRequest,
    },
    Import {
        file: ImportFile,
        dry_run: bool,
    },
    /// With no password, in the clear.
    Export {
        password: Option<Secret>,
    },
    ListKeys,
    CreateKey {
        name: String,
        scopes: Vec<Scope>,
    },
    RevokeKey {
        key: String,
    },
    ListBrowsers,
    PairBrowser {
        name: String,
        keys: Vec<String>,
        skips_code: bool,
    },
    UnpairBrowser {
        browser: String,
    },
    ListRules,
    SetRule {
        site: String,
        rule: Rule,
        unsubmitted: bool,
        #[serde(default)]
        direct: bool,
    },
    /// For the sites that have no rule.
    SetDefaultRule {
        rule: Rule,
    },
    SearchAudit {
        query: String,
        kind: Option<EntryKind>,
        before: Option<i64>,
        limit: u32,
    },
    Verify,
    Repair,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    revision: u64,
    requests: Vec<RequestView>,
    grants: Vec<GrantView>,
    login_count: usize,
    key_count: usize,
    has_webhook: bool,
}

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

    pub async fn administer(
        self: &Arc<Self>,
        authority: Authority,
        request: OwnerRequest,
    ) -> Result<Value> {
        // First, because what a request needs depends on the records.
        self.storage.records.catch_up().await?;
        if self.storage.records.is_removed() {
            return Err(Records::removed());
        }
        self.require_authority(authority, &request)?;
        let relay = self.clone();
        store::to_completion(async move { relay.serve_owner(request).await }).await
    }

    async fn serve_owner(&self, request: OwnerRequest) -> Result<Value> {
        use OwnerRequest::*;
        match request {
            Overview { after } => Ok(json!(self.overview(after).await)),
            ShowLink { link } => Ok(json!(
                self.gate
                    .requests
                    .with_link(&link, now())?
                    .require_pending()?
                    .view()
            )),
            DenyLink { link } => {
                self.deny(
                    &self.gate.requests.with_link(&link, now())?.id,
                    "holder of the link",
                )
                .await
            }
            Approve {
                request,
                scope,
                login,
                code,
            } => self.approve(&request, scope, login, code).await,
            Deny { request } => self.deny(&request, "owner").await,
            RevokeGrant { grant } => self.revoke_grant(&grant).await,
            RevealLogin { login } => self.reveal_login(&login).await,
            Invite => self.invite().await,
            ListProofs => Ok(json!({ "proofs": self.owner_proofs() })),
            RemoveProof { proof } => self.remove_proof(&proof).await,
            SetWebhook { url } => self.set_webhook(url).await,
            ListLogins {
                query,
                offset,
                limit,
            } => Ok(json!(self.owner_logins(&query, offset, limit))),
            AddLogin { changes } => self.save_login(None, changes, false).await,
            EditLogin {
                login,
                changes,
                assumes_domain,
            } => self.save_login(Some(&login), changes, assumes_domain).await,
            RemoveLogin { login } => self.remove_login(&login).await,
            ListPins { login } => Ok(json!(self.owner_pins(&login)?)),
            ForgetPins { login } => self.forget_pins(&login).await,
            Wallet { request } => self.serve_wallet(request).await,
            Import { file, dry_run } => self.import(file, dry_run).await,
            Export { password } => self.export(password).await,
            ListKeys => Ok(json!({ "keys": self.owner_keys() })),
            CreateKey { name, scopes } => self.create_key(&name, scopes).await,
            RevokeKey { key } => self.revoke_key(&key).await,
            ListBrowsers => Ok(json!({ "browsers": self.owner_browsers().await? })),
            PairBrowser {
                name,
                keys,
                skips_code,
            } => self.pair_browser(&name, &keys, skips_code).await,
            UnpairBrowser { browser } => self.unpair_browser(&browser).await,
            ListRules => Ok(self.owner_rules()),
            SetDefaultRule { rule } => self.set_default_rule(rule).await,
            SetRule {
                site,
                rule,
                unsubmitted,
                direct,
            } => {
                self.set_rule(Site::parse(&site)?, rule, unsubmitted, direct)
                    .await
            }
            SearchAudit {
                query,
                kind,
                before,
                limit,
            } => {
                let limit = limit.min(MAX_AUDIT_PAGE);
                let records = match kind {
                    Some(kind) => {
                        self.storage
                            .audit
                            .search_kind(kind, &query, before, limit)
                            .await?
                    }
                    None => self.storage.audit.search(&query, before, limit).await?,
                };
                Ok(json!({ "records": records }))
            }
            Verify => self.verify().await,
            Repair => self.repair().await,
        }
    }

    async fn overview(&self, after: Option<u64>) -> Overview {
        if let Some(seen) = after {
            let (limit, seen) = match self.storage.changes.gave(seen) {
                true => (LONGEST_POLL, seen),
                false => (POLL_AFTER_ANOTHER_RELAY, self.storage.changes.count()),
            };
            self.host
                .stopping
                .run_until_cancelled(tokio::time::timeout(
                    limit,
                    self.storage.changes.after(seen),
                ))
                .await;
        }
        Overview {
            revision: self.storage.changes.count(),
            requests: self.waiting_requests(),
            grants: self.live_grants(),
            login_count: self.vault.logins.count(),
            key_count: self.keys.count(),
            has_webhook: self.webhook.count() > 0,
        }
    }
}

/// The record with this id, or else the only one with this name.
pub(super) fn named<R: Record>(
    table: &Table<R>,
    wanted: &str,
    name: fn(&R) -> &str,
) -> Result<Arc<R>> {
    if let Some(record) = table.get(wanted) {
        return Ok(record);
    }
    let mut found = table.all();
    found.retain(|record| name(record) == wanted);
    let kind = R::KIND;
    match &found[..] {
        [record] => Ok(record.clone()),
        [] => Err(Code::NotFound.because(format!(
            "No {kind} has that id or name. List them and pick one."
        ))),
        _ => {
            Err(Code::Conflict.because(format!("More than one {kind} has that name. Use its id.")))
        }
    }
}
