//! What the owner can ask of the relay, from the command line, the console or the popup.

mod access;
mod approvals;
mod authority;
mod integrity;
mod logins;
mod pins;
mod rules;
mod setup;
mod transfer;
mod wallet;

use std::sync::Arc;
use std::time::Duration;

use extension_core::approval::{GrantScope, RequestView};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::Site;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

pub use self::access::{BrowserView, KeyView, ProofView};
use self::approvals::GrantView;
pub use self::authority::Authority;
pub use self::logins::LoginPage;
pub use self::pins::PinList;
pub use self::transfer::ImportReport;
pub use self::wallet::{Wallet, WalletRequest};
use super::Relay;
use crate::access::Scope;
use crate::audit::EntryKind;
use crate::gate::Rule;
use crate::import::ImportFile;
use crate::now;
use crate::store::{Record, Records, Table};
use crate::vault::LoginChanges;

const MAX_AUDIT_PAGE: u32 = 1000;
/// How long an overview waits for a change before it answers anyway.
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// Its revision says nothing about this relay's, and answering at once would make the caller spin.
const POLL_AFTER_ANOTHER_RELAY: Duration = Duration::from_secs(1);

/// Where a request names a `login`, `key` or `browser`, an id or a unique name will do.
#[derive(Debug, Serialize, Deserialize, TS)]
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
        #[ts(skip)]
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

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    revision: u64,
    requests: Vec<RequestView>,
    grants: Vec<GrantView>,
    login_count: usize,
    key_count: usize,
    has_webhook: bool,
}

impl Relay {
    pub async fn administer(
        self: &Arc<Self>,
        authority: Authority,
        request: OwnerRequest,
    ) -> Result<Value> {
        // First, because what a request needs depends on the records.
        self.records.catch_up().await?;
        if self.records.is_removed() {
            return Err(Records::removed());
        }
        self.require_authority(authority, &request)?;
        let relay = self.clone();
        crate::to_completion(async move { relay.serve_owner(request).await }).await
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
                    Some(kind) => self.audit.search_kind(kind, &query, before, limit).await?,
                    None => self.audit.search(&query, before, limit).await?,
                };
                Ok(json!({ "records": records }))
            }
            Verify => self.verify().await,
            Repair => self.repair().await,
        }
    }

    async fn overview(&self, after: Option<u64>) -> Overview {
        if let Some(seen) = after {
            let (limit, seen) = match self.changes.gave(seen) {
                true => (LONGEST_POLL, seen),
                false => (POLL_AFTER_ANOTHER_RELAY, self.changes.count()),
            };
            self.host
                .stopping
                .run_until_cancelled(tokio::time::timeout(limit, self.changes.after(seen)))
                .await;
        }
        Overview {
            revision: self.changes.count(),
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
