//! The owner's logins.

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::word;
use extension_core::uri::{Strategy, Uri, UriText};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::Batch;
use store::audit::{Entry, EntryKind};
use vault::{Login, LoginChanges};

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command, named};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LoginPage {
    pub logins: Vec<LoginView>,
    pub total: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoginView {
    pub id: String,
    pub name: String,
    pub username: Option<String>,
    pub email: Option<String>,
    pub uris: Vec<UriText>,
    pub has_password: bool,
    pub has_totp: bool,
    pub paused: bool,
    pub updated: Millis,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListLogins {
    pub query: String,
    pub offset: usize,
    pub limit: usize,
}

impl Command for ListLogins {
    type Reply = LoginPage;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<LoginPage> {
        let query = self.query.trim().to_lowercase();
        let mut logins = owner.vault.logins.all();
        logins.retain(|login| {
            let mut accounts = login.username.iter().chain(&login.email);
            login.id == query
                || login.mentions(&query)
                || accounts.any(|account| account.to_lowercase().contains(&query))
        });
        logins.sort_by_cached_key(|login| login.name.to_lowercase());
        let page = logins
            .iter()
            .skip(self.offset)
            .take(self.limit)
            .map(|login| owner.view_login(login));
        Ok(LoginPage {
            logins: page.collect(),
            total: logins.len(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddLogin {
    pub changes: LoginChanges,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavedLogin {
    pub id: String,
    pub sites: Vec<String>,
    pub uris: Vec<UriText>,
}

impl Command for AddLogin {
    type Reply = SavedLogin;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<SavedLogin> {
        owner.save_login(None, self.changes, false).await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EditLogin {
    pub login: String,
    pub changes: LoginChanges,
    /// The owner gave new addresses without saying how they match. The console always says.
    #[serde(default)]
    #[schemars(skip)]
    pub assumes_domain: bool,
}

impl Command for EditLogin {
    type Reply = SavedLogin;

    fn authority(&self, owner: &Owner) -> Authority {
        let login = named(&owner.vault.logins, &self.login, |login| &login.name);
        let mut given = self.changes.uris.iter().flatten();
        // A new address lets the password go somewhere new.
        Authority::for_change(login.is_ok_and(|login| given.any(|uri| !has_uri(&login, uri))))
    }

    async fn run(self, owner: &Owner) -> Result<SavedLogin> {
        owner
            .save_login(Some(&self.login), self.changes, self.assumes_domain)
            .await
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveLogin {
    pub login: String,
}

impl Command for RemoveLogin {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let _changing = owner.storage.changing.lock().await?;
        let login = named(&owner.vault.logins, &self.login, |login| &login.name)?;
        let mut batch = Batch::default();
        batch.remove(&owner.vault.rejections, &login.id);
        batch.remove(&owner.vault.logins, &login.id);
        owner
            .storage
            .change(
                Entry::change("Removed a login").for_login(&login.name),
                batch,
            )
            .await?;
        owner
            .browsers
            .end_sign_ins(|kept| kept.what.login_id.as_ref() == Some(&login.id))
            .await?;
        Ok(Affected {
            id: login.id.clone(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevealLogin {
    pub login: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RevealedLogin {
    pub id: String,
    pub password: Option<Secret>,
}

impl Command for RevealLogin {
    type Reply = RevealedLogin;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<RevealedLogin> {
        let login = named(&owner.vault.logins, &self.login, |login| &login.name)?;
        let entry =
            Entry::new(EntryKind::Reveal, "owner", "Looked at the password").for_login(&login.name);
        let permit = owner.gate.permit_reveal(&login.id, entry).await?;
        let (secrets, disclosure) = owner.vault.open_login(permit, &login, None)?;
        let password = secrets.password.map(|it| disclosure.of(&it)).transpose()?;
        Ok(RevealedLogin {
            id: login.id.clone(),
            password,
        })
    }
}

impl Owner {
    /// Any edit, even an empty one, counts as the owner having looked, and ends a pause.
    async fn save_login(
        &self,
        which: Option<&str>,
        changes: LoginChanges,
        assumes_domain: bool,
    ) -> Result<SavedLogin> {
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
        let reply = SavedLogin {
            id: login.id.clone(),
            sites,
            uris: login.uris.iter().cloned().map(UriText::from).collect(),
        };
        let mut batch = Batch::default();
        batch.remove(&self.vault.rejections, &login.id);
        batch.put(&self.vault.logins, login);
        self.storage.change(entry, batch).await?;
        Ok(reply)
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

fn has_uri(login: &Login, text: &UriText) -> bool {
    let given = Uri::try_from(text.clone()).map(UriText::from);
    given.is_ok_and(|given| {
        login
            .uris
            .iter()
            .any(|saved| UriText::from(saved.clone()) == given)
    })
}
