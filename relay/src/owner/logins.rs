//! The owner's logins.

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::tools::word;
use extension_core::uri::{Strategy, UriText};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use store::Batch;
use store::audit::{Entry, EntryKind};
use vault::{Login, LoginChanges};

use super::named;
use crate::owner::Owner;

#[derive(Serialize, JsonSchema)]
pub struct LoginPage {
    logins: Vec<LoginView>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoginView {
    id: String,
    name: String,
    username: Option<String>,
    email: Option<String>,
    uris: Vec<UriText>,
    has_password: bool,
    has_totp: bool,
    paused: bool,
    updated: Millis,
}

impl Owner {
    pub(super) fn owner_logins(&self, query: &str, offset: usize, limit: usize) -> LoginPage {
        let query = query.trim().to_lowercase();
        let mut logins = self.vault.logins.all();
        logins.retain(|login| {
            let mut accounts = login.username.iter().chain(&login.email);
            login.id == query
                || login.mentions(&query)
                || accounts.any(|account| account.to_lowercase().contains(&query))
        });
        logins.sort_by_cached_key(|login| login.name.to_lowercase());
        let page = logins
            .iter()
            .skip(offset)
            .take(limit)
            .map(|login| self.view_login(login));
        LoginPage {
            logins: page.collect(),
            total: logins.len(),
        }
    }

    /// Any edit, even an empty one, counts as the owner having looked, and ends a pause.
    pub(super) async fn save_login(
        &self,
        which: Option<&str>,
        changes: LoginChanges,
        assumes_domain: bool,
    ) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let old = which
            .map(|which| named(&self.vault.logins, which, |login| &login.name))
            .transpose()?;
        if let Some(old) = old.as_deref().filter(|_| assumes_domain) {
            require_default_strategy(old)?;
        }
        let login = self.vault.revise(
            old.as_deref()
                .map(|old| (old, self.gate.permit_change(&old.id))),
            changes,
        )?;
        let sites: Vec<_> = login.sites().iter().map(ToString::to_string).collect();
        let verb = if old.is_some() { "Edited" } else { "Added" };
        let entry = Entry::change(format!("{verb} a login for {}", sites.join(", ")))
            .for_login(&login.name);
        let reply = json!({ "id": login.id, "sites": sites, "uris": login.uris });
        let mut batch = Batch::default();
        batch.remove(&self.vault.rejections, &login.id);
        batch.put(&self.vault.logins, login);
        self.storage.change(entry, batch).await?;
        Ok(reply)
    }

    pub(super) async fn remove_login(&self, which: &str) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let login = named(&self.vault.logins, which, |login| &login.name)?;
        let mut batch = Batch::default();
        batch.remove(&self.vault.rejections, &login.id);
        batch.remove(&self.vault.logins, &login.id);
        self.storage
            .change(
                Entry::change("Removed a login").for_login(&login.name),
                batch,
            )
            .await?;
        self.browsers
            .end_sign_ins(|kept| kept.what.login_id.as_ref() == Some(&login.id))
            .await?;
        Ok(json!({ "id": login.id }))
    }

    pub(super) async fn reveal_login(&self, which: &str) -> Result<Value> {
        let login = named(&self.vault.logins, which, |login| &login.name)?;
        let entry =
            Entry::new(EntryKind::Reveal, "owner", "Looked at the password").for_login(&login.name);
        let permit = self.gate.permit_reveal(&login.id, entry).await?;
        let (secrets, disclosure) = self.vault.open_login(permit, &login, None)?;
        let password = secrets.password.map(|it| disclosure.of(&it)).transpose()?;
        Ok(json!({ "id": login.id, "password": password }))
    }

    fn view_login(&self, login: &Login) -> LoginView {
        LoginView {
            id: login.id.clone(),
            name: login.name.clone(),
            username: login.username.clone(),
            email: login.email.clone(),
            uris: login.uris.iter().cloned().map(UriText::from).collect(),
            has_password: login.has_password,
            has_totp: login.has_totp,
            paused: self.vault.is_paused(login),
            updated: login.updated,
        }
    }
}

/// New addresses must not quietly widen a login that had been narrowed.
fn require_default_strategy(login: &Login) -> Result<()> {
    match login.uris.iter().find(|uri| uri.strategy() != Strategy::Domain) {
        None => Ok(()),
        Some(uri) => Err(Code::InvalidArguments.because(format!(
            "This login matches by {}. Say with --match how its new addresses match. Nothing was changed.",
            word(uri.strategy())
        ))),
    }
}
