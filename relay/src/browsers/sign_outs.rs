//! The sign-ins that guarded profiles keep. A kept sign-in is a use of the login, so it ends when
//! the owner's leave does.

use std::collections::BTreeSet;

use extension_core::error::Result;
use extension_core::uri::{PageUrl, Site};
use serde::{Deserialize, Serialize};
use store::audit::{Entry, EntryKind};
use store::crypto::make_id;
use store::{Batch, Record};
use vault::gate::{Grant, LoginUse, Rule, Use};

use super::Browsers;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptSignIn {
    id: String,
    pub key_id: String,
    pub what: LoginUse,
    /// The form's site, and each that the password may have gone to.
    sites: BTreeSet<Site>,
    /// The origins of the same. Storage is kept by origin, and a site's name may not tell the port.
    #[serde(default)]
    origins: BTreeSet<String>,
    /// The profile is to be signed out before a driver next uses it.
    has_ended: bool,
    /// A running browser has been signed out since it ended, so any session there is a later one.
    #[serde(default)]
    is_signed_out: bool,
    /// Since that sign-out, another account has signed in to its site.
    #[serde(default)]
    is_replaced: bool,
    /// Whose profile it is in, where relays share the vault.
    #[serde(default)]
    home_id: Option<String>,
}

impl Browsers {
    /// Notes a sign-in before it is made, so that no crash leaves a session that nobody knows of.
    pub(crate) async fn keep_sign_in(
        &self,
        Use { key, what, .. }: &Use<'_>,
        form: &PageUrl,
    ) -> Result<()> {
        self.note_replaced(&key.id, what).await?;
        let pinned: Vec<_> = self
            .gate
            .pins
            .of(what)
            .requests
            .iter()
            .filter_map(seal::Pin::url)
            .collect();
        let mut sites: BTreeSet<_> = pinned.iter().map(PageUrl::site).collect();
        sites.insert(what.site.clone());
        let mut origins: BTreeSet<_> = pinned.iter().map(PageUrl::origin).collect();
        origins.insert(form.origin());
        let known = || {
            self.sign_ins
                .find(&key.id)
                .into_iter()
                .find(|kept| kept.is_of(what) && self.is_here(kept))
        };
        if known().is_some_and(|kept| {
            !kept.has_ended && kept.sites.is_superset(&sites) && kept.origins.is_superset(&origins)
        }) {
            return Ok(());
        }
        let _signing_out = self.signing_out.lock().await;
        let old = known();
        sites.extend(old.iter().flat_map(|old| old.sites.clone()));
        origins.extend(old.iter().flat_map(|old| old.origins.clone()));
        let id = old.map_or_else(|| make_id("sign_in"), |old| old.id.clone());
        let mut batch = Batch::default();
        let (key_id, what, home_id) = (
            key.id.clone(),
            what.clone(),
            self.host.settings.home_id.clone(),
        );
        let kept = KeptSignIn {
            id,
            key_id,
            what,
            sites,
            origins,
            has_ended: false,
            is_signed_out: false,
            is_replaced: false,
            home_id,
        };
        batch.put(&self.sign_ins, kept);
        self.storage.records.commit(batch).await
    }

    async fn note_replaced(&self, key_id: &str, what: &LoginUse) -> Result<()> {
        let find = || {
            self.sign_ins.find(key_id).into_iter().find(|kept| {
                let is_another = kept.what.site == what.site && !kept.is_of(what);
                is_another && kept.is_signed_out && !kept.is_replaced && self.is_here(kept)
            })
        };
        // Most sign-ins replace none, and need not queue.
        while find().is_some() {
            let _signing_out = self.signing_out.lock().await;
            let Some(kept) = find() else { break };
            let mut batch = Batch::default();
            batch.put(
                &self.sign_ins,
                KeptSignIn {
                    is_replaced: true,
                    ..KeptSignIn::clone(&kept)
                },
            );
            self.storage.records.commit(batch).await?;
        }
        Ok(())
    }

    /// Signs out at once where the browser is running. The record stays until the browser's next
    /// start, because one that crashes may not have written the deletion of its cookies.
    pub(crate) async fn end_sign_ins(&self, is_ending: impl Fn(&KeptSignIn) -> bool) -> Result<()> {
        let _signing_out = self.signing_out.lock().await;
        let mut ending = self.sign_ins.all();
        ending.retain(|kept| !kept.has_ended && is_ending(kept));
        for kept in ending {
            let mut batch = Batch::default();
            batch.put(
                &self.sign_ins,
                KeptSignIn {
                    has_ended: true,
                    ..KeptSignIn::clone(&kept)
                },
            );
            self.storage.records.commit(batch).await?;
            self.sign_out_running(&kept.id).await;
        }
        Ok(())
    }

    /// For a record that another relay has changed.
    pub(crate) async fn sign_out_if_ended(&self, id: &str) {
        let _signing_out = self.signing_out.lock().await;
        self.sign_out_running(id).await;
    }

    /// The caller holds `signing_out`.
    async fn sign_out_running(&self, id: &str) {
        let Some(kept) = self.sign_ins.get(id) else {
            return;
        };
        let is_due = kept.has_ended && !kept.is_signed_out && self.is_here(&kept);
        let Some(browser) = self.guard.running(&kept.key_id).filter(|_| is_due) else {
            return;
        };
        if let Err(error) = self.sign_out(&kept, &browser).await {
            tracing::warn!("A browser would not sign out, so it was stopped: {error}");
            self.guard.stop(&kept.key_id).await;
            return;
        }
        let mut batch = Batch::default();
        batch.put(
            &self.sign_ins,
            KeptSignIn {
                is_signed_out: true,
                ..KeptSignIn::clone(&kept)
            },
        );
        if let Err(error) = self.storage.records.commit(batch).await {
            tracing::warn!("A sign-out was not recorded, so the next start repeats it: {error}");
        }
    }

    /// For a browser that has just started, before any driver is let in.
    pub(crate) async fn end_lapsed_sign_ins(
        &self,
        key_id: &str,
        browser: &guard::Browser,
    ) -> Result<()> {
        let _signing_out = self.signing_out.lock().await;
        let mut lapsed = self.sign_ins.find(key_id);
        lapsed.retain(|kept| self.is_here(kept) && (kept.has_ended || !self.may_keep(kept)));
        for kept in lapsed {
            // A second sign-out also catches a cookie that arrived during the first, so it is left
            // out only where it would end a later sign-in.
            if !kept.is_replaced || browser.follows_a_crash() {
                self.sign_out(&kept, browser).await?;
            }
            let mut batch = Batch::default();
            batch.remove(&self.sign_ins, &kept.id);
            self.storage.records.commit(batch).await?;
        }
        Ok(())
    }

    /// Whether the owner's leave for it still stands.
    pub(crate) fn may_keep(&self, kept: &KeptSignIn) -> bool {
        let what = &kept.what;
        let is_allowed = |login_id: &String| {
            let by_rule = what.is_plain() && self.gate.rules.of(&what.site).rule == Rule::Allow;
            let stands =
                |grant: &Grant| kept.is_under(grant) && self.is_live(grant) && !grant.is_used_up();
            self.vault.logins.get(login_id).is_some()
                && (by_rule
                    || self
                        .gate
                        .grants
                        .find(login_id)
                        .iter()
                        .any(|grant| stands(grant)))
        };
        !self.is_forbidden(kept) && what.login_id.as_ref().is_none_or(is_allowed)
    }

    pub(crate) fn is_forbidden(&self, kept: &KeptSignIn) -> bool {
        let mut sites = kept.sites.iter().chain(&kept.what.embedder);
        sites.any(|site| self.gate.rules.forbidding(site).is_some())
    }

    fn is_here(&self, kept: &KeptSignIn) -> bool {
        kept.home_id
            .as_ref()
            .zip(self.host.settings.home_id.as_ref())
            .is_none_or(|(its, ours)| its == ours)
    }

    async fn sign_out(&self, kept: &KeptSignIn, browser: &guard::Browser) -> Result<()> {
        for site in &kept.sites {
            browser.sign_out(site, &kept.origins).await?;
        }
        let name = self
            .keys
            .get(&kept.key_id)
            .map(|key| key.name.clone())
            .unwrap_or_default();
        let entry = Entry::new(
            EntryKind::Change,
            "relay",
            format!("Signed the browser of {name} out"),
        );
        self.storage
            .audit
            .record(
                entry
                    .at_site(&kept.what.site)
                    .for_login(&kept.what.login_name),
            )
            .await
    }
}

impl KeptSignIn {
    pub fn is_under(&self, grant: &Grant) -> bool {
        self.key_id == grant.key_id && self.is_of(&grant.what)
    }

    /// The login may have been renamed since.
    fn is_of(&self, what: &LoginUse) -> bool {
        self.what
            == LoginUse {
                login_name: self.what.login_name.clone(),
                ..what.clone()
            }
    }
}

impl Record for KeptSignIn {
    const KIND: &'static str = "sign_in";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        vec![self.key_id.clone()]
    }
}
