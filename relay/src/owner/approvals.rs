//! The owner's answers to requests, and the grants that come of them.

use extension_core::approval::{GrantScope, RequestView};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::word;
use extension_core::uri::{Strategy, UriText};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use store::Batch;
use store::now;
use vault::LoginChanges;
use vault::gate::{
    Grant, LoginUse, ProposedChange, Purpose, Request, RequestKind, Rule, SiteRule, State,
};

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command};
use crate::fill::tidied_code;

/// Shows the request that an approval link is for.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowLink {
    pub link: Secret,
}

impl Command for ShowLink {
    type Reply = RequestView;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Nobody
    }

    async fn run(self, owner: &Owner) -> Result<RequestView> {
        let request = owner.gate.requests.with_link(&self.link, now())?;
        Ok(request.require_pending()?.view())
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DenyLink {
    pub link: Secret,
}

impl Command for DenyLink {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Nobody
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let request = owner.gate.requests.with_link(&self.link, now())?;
        owner.deny(&request.id, "holder of the link").await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deny {
    pub request: String,
}

impl Command for Deny {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        owner.deny(&self.request, "owner").await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    pub request: String,
    pub scope: Option<GrantScope>,
    /// What the owner typed, for a request to save a login.
    pub login: Option<LoginChanges>,
    /// What the owner typed, for a request that wants a site's code.
    pub code: Option<Secret>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approved {
    /// The grant or rule that was made, or else the request.
    pub id: String,
    pub request_id: String,
    /// Absent if nothing was granted, and null if the request offered no choice.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "present"
    )]
    pub scope: Option<Option<GrantScope>>,
}

impl Approved {
    fn without_grant(request: &Request) -> Self {
        Self {
            id: request.id.clone(),
            request_id: request.id.clone(),
            scope: None,
        }
    }
}

/// Keeps a `null` apart from a key that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

impl Command for Approve {
    type Reply = Approved;

    fn authority(&self, owner: &Owner) -> Authority {
        let request = owner.gate.requests.with_id(&self.request, now());
        Authority::for_change(request.is_ok_and(|request| request.kind.could_expose_a_secret()))
    }

    async fn run(self, owner: &Owner) -> Result<Approved> {
        let Self {
            request: id,
            scope,
            login,
            code,
        } = self;
        let _changing = owner.storage.changing.lock().await?;
        owner.drop_ended().await?;
        let _spending = owner.gate.spending.lock().await?;
        let request = owner.gate.requests.with_id(&id, now())?.require_pending()?;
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
        owner.gate.require_not_forbidden(&request.kind.site())?;

        let mut batch = Batch::default();
        let (what, run) = match request.kind.clone() {
            RequestKind::UseLogin { what, run } => (what, run),
            RequestKind::Unblock { what, change } => {
                owner.apply(change, &what, &mut batch);
                (what, None)
            }
            RequestKind::TypeCode { what } => {
                return owner.take_in_code(&request, &what, code).await;
            }
            RequestKind::Pay(_) => return owner.confirm(&request).await,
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
                let login = owner.vault.revise(None, changes)?;
                let what = LoginUse::of(&login, url.site(), Purpose::Fill);
                batch.put(&owner.vault.logins, login);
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
                ..owner.gate.rules.of(&grant.what.site)
            };
            let id = rule.id.clone();
            happened.push_str(" and set the rule to allow");
            batch.put(&owner.gate.rules.by_site, rule);
            id
        } else {
            batch.put(&owner.gate.grants, grant);
            reply
        };
        owner
            .gate
            .requests
            .settle(&mut batch, &request, State::Approved(scope));
        owner
            .storage
            .change(request.entry("owner", &happened), batch)
            .await?;
        Ok(Approved {
            id,
            request_id: request.id.clone(),
            scope: Some(scope),
        })
    }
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

    /// A payment's approval is no grant. It stays with its request, for one use.
    async fn confirm(&self, request: &Request) -> Result<Approved> {
        let mut batch = Batch::default();
        self.gate
            .requests
            .settle(&mut batch, request, State::Approved(None));
        self.storage
            .change(request.entry("owner", "Confirmed"), batch)
            .await?;
        Ok(Approved::without_grant(request))
    }

    /// `actor` is not the owner if all that is known is that they held the link.
    async fn deny(&self, id: &str, actor: &str) -> Result<Affected> {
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
        Ok(Affected { id: id.to_owned() })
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

    /// The owner's answer to a request for a site's code. It grants nothing: the fill still passes the gate.
    async fn take_in_code(
        &self,
        request: &Request,
        what: &LoginUse,
        typed: Option<Secret>,
    ) -> Result<Approved> {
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
        Ok(Approved::without_grant(request))
    }
}
