//! The owner's answers to requests, and the grants that come of them.

use extension_core::Millis;
use extension_core::approval::{GrantScope, RequestView};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::word;
use extension_core::uri::{Site, Strategy, UriText};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use store::now;
use vault::LoginChanges;
use vault::gate::{
    Grant, LoginUse, Pins, ProposedChange, Purpose, Request, RequestKind, Rule, SiteRule, State,
};

use crate::fill::tidied_code;
use crate::owner::Owner;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantView {
    id: String,
    key: String,
    login: String,
    site: Site,
    covers: String,
    scope: GrantScope,
    expires: Option<Millis>,
}

impl Owner {
    pub(crate) fn waiting_requests(&self) -> Vec<RequestView> {
        self.gate
            .requests
            .pending(now())
            .iter()
            .map(|request| request.view())
            .collect()
    }

    pub(super) fn live_grants(&self) -> Vec<GrantView> {
        let mut grants = self.gate.grants.all();
        grants.retain(|grant| self.browsers.is_live(grant) && !grant.is_used_up());
        grants.sort_by_key(|grant| -grant.granted);
        let view = |grant: &Grant| {
            Some(GrantView {
                id: grant.id.clone(),
                key: self.keys.get(&grant.key_id)?.name.clone(),
                login: self.vault.item_name(&grant.what)?,
                site: grant.what.site.clone(),
                covers: grant.what.in_words(),
                scope: grant.scope,
                expires: grant.expires(),
            })
        };
        grants.iter().filter_map(|grant| view(grant)).collect()
    }

    /// `login` is what the owner typed, for a request to save one, and `code` for one that wants
    /// a site's code.
    pub(super) async fn approve(
        &self,
        id: &str,
        scope: Option<GrantScope>,
        login: Option<LoginChanges>,
        code: Option<Secret>,
    ) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        self.drop_ended().await?;
        let _spending = self.gate.spending.lock().await?;
        let request = self.gate.requests.with_id(id, now())?.require_pending()?;
        let view = request.view();
        // A request with nothing to pick from is for one use anyway.
        let scope = scope.filter(|scope| *scope != GrantScope::Once || !view.choices.is_empty());
        let scope = scope.or(view.preselected);
        if scope.is_some_and(|scope| view.choices.iter().all(|choice| choice.scope != scope)) {
            let offered: Vec<_> = view
                .choices
                .iter()
                .map(|choice| word(choice.scope))
                .collect();
            return Err(Code::InvalidArguments.because(format!(
                "That scope does not fit this request. Pick from: {}.",
                if offered.is_empty() {
                    "once".to_owned()
                } else {
                    offered.join(", ")
                }
            )));
        }
        self.gate.require_not_forbidden(&request.kind.site())?;

        let mut batch = Batch::default();
        let (what, run) = match request.kind.clone() {
            RequestKind::UseLogin { what, run } => (what, run),
            RequestKind::Unblock { what, change } => {
                self.apply(change, &what, &mut batch);
                (what, None)
            }
            RequestKind::TypeCode { what } => {
                return self.take_in_code(&request, &what, code).await;
            }
            RequestKind::Pay(_) => return self.confirm(&request).await,
            RequestKind::SaveLogin { url } => {
                let typed = login.filter(LoginChanges::has_password);
                let mut changes = typed.ok_or_else(|| {
                    Code::InvalidArguments.because(
                        "This request needs the site's password. Give it with the approval.",
                    )
                })?;
                changes.name.get_or_insert_with(|| url.site().to_string());
                changes.uris = Some(vec![UriText {
                    uri: url.to_string(),
                    strategy: Strategy::Domain,
                }]);
                let login = self.vault.revise(None, changes)?;
                let what = LoginUse::of(&login, url.site(), Purpose::Fill);
                batch.put(&self.vault.logins, login);
                (what, None)
            }
        };
        let grant = Grant::new(
            &request,
            what,
            run,
            scope.unwrap_or(GrantScope::Once),
            now(),
        );
        let (reply, mut happened) = (
            grant.id.clone(),
            format!("Approved ({})", word(grant.scope)),
        );
        let id = if grant.scope == GrantScope::Always && grant.what.is_plain() {
            let rule = SiteRule {
                rule: Rule::Allow,
                is_default: false,
                ..self.gate.rules.of(&grant.what.site)
            };
            let id = rule.id.clone();
            happened.push_str(" and set the rule to allow");
            batch.put(&self.gate.rules.by_site, rule);
            id
        } else {
            batch.put(&self.gate.grants, grant);
            reply
        };
        self.gate
            .requests
            .settle(&mut batch, &request, State::Approved(scope));
        self.storage
            .change(request.entry("owner", &happened), batch)
            .await?;
        Ok(json!({ "id": id, "requestId": request.id, "scope": scope }))
    }

    /// A payment's approval is no grant. It stays with its request, for one use.
    async fn confirm(&self, request: &Request) -> Result<Value> {
        let mut batch = Batch::default();
        self.gate
            .requests
            .settle(&mut batch, request, State::Approved(None));
        self.storage
            .change(request.entry("owner", "Confirmed"), batch)
            .await?;
        Ok(json!({ "id": request.id, "requestId": request.id }))
    }

    /// `actor` is not the owner if all that is known is that they held the link.
    pub(super) async fn deny(&self, id: &str, actor: &str) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let _spending = self.gate.spending.lock().await?;
        let request = self.gate.requests.with_id(id, now())?;
        // A confirmation can be taken back until it is spent.
        let is_unspent = matches!(request.kind, RequestKind::Pay(_)) && request.is_open(now());
        let request = if is_unspent {
            request
        } else {
            request.require_pending()?
        };
        let mut batch = Batch::default();
        self.gate
            .requests
            .settle(&mut batch, &request, State::Denied);
        // Before its record, so that a log that cannot be written does not keep it open.
        self.storage.records.commit(batch).await?;
        self.storage
            .audit
            .record(request.entry(actor, "Denied"))
            .await?;
        Ok(json!({ "id": id }))
    }

    pub(super) async fn revoke_grant(&self, id: &str) -> Result<Value> {
        let locks = (
            self.storage.changing.lock().await?,
            self.gate.spending.lock().await?,
        );
        let grant = self.gate.grants.get(id).ok_or_else(|| {
            Code::NotFound
                .because("There is no grant with that id. It may have ended; list the grants.")
        })?;
        let mut batch = Batch::default();
        batch.remove(&self.gate.grants, id);
        let entry = Entry::change(format!("Revoked {id}"))
            .at_site(&grant.what.site)
            .for_login(&grant.what.login_name);
        self.storage.change(entry, batch).await?;
        // A browser may be slow to sign out.
        drop(locks);
        self.browsers
            .end_sign_ins(|kept| kept.is_under(&grant))
            .await?;
        Ok(json!({ "id": id }))
    }

    /// Drops the requests and grants that time, or another change, has ended.
    pub(crate) async fn drop_ended(&self) -> Result<()> {
        if self.ended().is_empty() || self.storage.records.require_trusted().is_err() {
            return Ok(());
        }
        let _spending = self.gate.spending.lock().await?;
        self.storage.records.commit(self.ended()).await
    }

    fn ended(&self) -> Batch {
        let mut batch = Batch::default();
        self.gate
            .requests
            .sweep(&mut batch, now(), |request| self.is_void(request));
        batch.remove_where(&self.gate.grants, |grant| !self.browsers.is_live(grant));
        self.drop_unused_pins(&mut batch);
        batch.remove_where(&self.browsers.sign_ins, |kept| {
            self.keys.get(&kept.key_id).is_none()
        });
        batch
    }

    /// Makes the change that the owner approved.
    fn apply(&self, change: ProposedChange, what: &LoginUse, batch: &mut Batch) {
        match change {
            ProposedChange::Pin { requests, .. } => batch.put(
                &self.gate.pins,
                self.gate.pins.of(what).with(requests).confirmed(),
            ),
            ProposedChange::Direct => {
                batch.put(
                    &self.gate.rules.by_site,
                    SiteRule {
                        direct: true,
                        ..self.gate.rules.of(&what.site)
                    },
                );
                // What the site refused was a stand-in.
                what.login_id
                    .iter()
                    .for_each(|id| batch.remove(&self.vault.rejections, id));
            }
        }
    }

    /// Pins go with their login, and with a `never` for their site.
    fn drop_unused_pins(&self, batch: &mut Batch) {
        batch.remove_where(&self.gate.pins, |pins: &Pins| {
            pins.login_id
                .as_ref()
                .is_some_and(|id| self.vault.logins.get(id).is_none())
                || self.gate.rules.forbidding(&pins.site).is_some()
        });
    }

    /// The owner's answer to a request for a site's code. It grants nothing: the fill still passes the gate.
    async fn take_in_code(
        &self,
        request: &Request,
        what: &LoginUse,
        typed: Option<Secret>,
    ) -> Result<Value> {
        let code = tidied_code(&typed.unwrap_or_default())?;
        self.storage
            .audit
            .record(request.entry("owner", "Typed the code"))
            .await?;
        self.codes.keep_typed(&request.key_id, what, code).await?;
        let mut batch = Batch::default();
        self.gate
            .requests
            .settle(&mut batch, request, State::Approved(None));
        self.storage.records.commit(batch).await?;
        Ok(json!({ "id": request.id, "requestId": request.id }))
    }

    fn is_void(&self, request: &Request) -> bool {
        match &request.kind {
            // Made before requests were pinned whole, so it says nothing that could be allowed.
            RequestKind::Unblock {
                change: ProposedChange::Pin { requests, .. },
                ..
            } if requests.is_empty() => true,
            RequestKind::UseLogin { what, .. } => !self.browsers.is_possible(&request.key_id, what),
            _ => {
                self.keys.get(&request.key_id).is_none()
                    || self.gate.rules.forbidding(&request.kind.site()).is_some()
            }
        }
    }
}
