//! The grants that come of the owner's approvals, and how they end.

use extension_core::Millis;
use extension_core::approval::GrantScope;
use extension_core::error::{Code, Result};
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::Entry;
use store::{Batch, now};
use vault::gate::{Grant, Pins, ProposedChange, Request, RequestKind};

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GrantView {
    pub id: String,
    pub key: String,
    pub login: String,
    pub site: Site,
    pub covers: String,
    pub scope: GrantScope,
    pub expires: Option<Millis>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevokeGrant {
    pub grant: String,
}

impl Command for RevokeGrant {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let id = &self.grant;
        let locks = (
            owner.storage.changing.lock().await?,
            owner.gate.spending.lock().await?,
        );
        let grant = owner.gate.grants.get(id).ok_or_else(|| {
            Code::NotFound
                .because("There is no grant with that id. It may have ended; list the grants.")
        })?;
        let mut batch = Batch::default();
        batch.remove(&owner.gate.grants, id);
        let entry = Entry::change(format!("Revoked {id}"))
            .at_site(&grant.what.site)
            .for_login(&grant.what.login_name);
        owner.storage.change(entry, batch).await?;
        // A browser may be slow to sign out.
        drop(locks);
        owner
            .browsers
            .end_sign_ins(|kept| kept.is_under(&grant))
            .await?;
        Ok(Affected { id: self.grant })
    }
}

impl Owner {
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

    /// Pins go with their login, and with a `never` for their site.
    fn drop_unused_pins(&self, batch: &mut Batch) {
        batch.remove_where(&self.gate.pins, |pins: &Pins| {
            pins.login_id
                .as_ref()
                .is_some_and(|id| self.vault.logins.get(id).is_none())
                || self.gate.rules.forbidding(&pins.site).is_some()
        });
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
