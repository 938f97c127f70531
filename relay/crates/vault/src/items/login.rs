//! What is stored of a login, and the limits on it.

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::redact;
use extension_core::secret::Secret;
use extension_core::uri::{Site, Strategy, Uri, UriText};
use schemars::JsonSchema;
use seal::Plaintext;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::make_id;

use crate::access::checked_name;
use crate::totp::{Seed, StoredSeed};

const MAX_URIS: usize = 100;
const MAX_USERNAME: usize = 1024;
const MAX_PASSWORD: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub id: String,
    pub name: String,
    pub uris: Vec<Uri>,
    pub username: Option<String>,
    pub email: Option<String>,
    pub has_password: bool,
    pub has_totp: bool,
    pub updated: Millis,
    /// [`LoginSecrets`], under a key of their own.
    #[serde(rename = "sealed")]
    pub(super) encrypted: String,
}

pub struct LoginSecrets {
    pub password: Option<Plaintext>,
    pub totp: Option<Seed>,
}

/// The same, as it is encrypted.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredLogin {
    password: Option<Secret>,
    totp: Option<StoredSeed>,
}

impl From<StoredLogin> for LoginSecrets {
    fn from(StoredLogin { password, totp }: StoredLogin) -> Self {
        Self {
            password: password.as_ref().map(Plaintext::from),
            totp: totp.as_ref().map(StoredSeed::open),
        }
    }
}

/// What is absent stays as it is, and what is empty is removed.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoginChanges {
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub uris: Option<Vec<UriText>>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub password: Option<Secret>,
    /// A base32 seed or an `otpauth://` link.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub totp: Option<Secret>,
}

/// How many times in a row a site has refused a login's password, and its code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rejections {
    pub login_id: String,
    pub count: u32,
    #[serde(default)]
    pub codes: u32,
}

impl Login {
    pub fn reference(&self) -> String {
        format!("vault://{}", self.id)
    }

    pub fn hint(&self) -> Option<String> {
        self.account(false).map(|account| redact::hint(account))
    }

    /// What goes in a username field. A login with only one of the two uses it for both.
    pub fn account(&self, wants_email: bool) -> Option<&String> {
        let (username, email) = (self.username.as_ref(), self.email.as_ref());
        if wants_email {
            email.or(username)
        } else {
            username.or(email)
        }
    }

    pub fn sites(&self) -> Vec<Site> {
        let usable = self
            .uris
            .iter()
            .filter(|uri| uri.strategy() != Strategy::Never);
        let mut sites: Vec<_> = usable.map(|uri| uri.address().site()).collect();
        sites.sort();
        sites.dedup();
        sites
    }

    /// Whether its name or an address holds `lowercase`.
    pub fn mentions(&self, lowercase: &str) -> bool {
        self.name.to_lowercase().contains(lowercase)
            || self
                .uris
                .iter()
                .any(|uri| uri.address().host().contains(lowercase))
    }

    pub(super) fn blank() -> Self {
        Self {
            id: make_id("login"),
            name: String::new(),
            uris: Vec::new(),
            username: None,
            email: None,
            has_password: false,
            has_totp: false,
            updated: 0,
            encrypted: String::new(),
        }
    }
}

impl LoginChanges {
    pub fn has_password(&self) -> bool {
        self.password
            .as_ref()
            .is_some_and(|password| !password.expose().is_empty())
    }

    pub(super) fn apply(
        self,
        mut login: Login,
        mut secrets: StoredLogin,
    ) -> Result<(Login, StoredLogin)> {
        login.name = checked_name(self.name.as_ref().unwrap_or(&login.name))?;
        if let Some(uris) = self.uris {
            if uris.len() > MAX_URIS {
                return Err(Code::InvalidArguments.because(format!(
                    "A login takes at most {MAX_URIS} URIs. Remove some."
                )));
            }
            login.uris = uris.into_iter().map(Uri::try_from).collect::<Result<_>>()?;
        }
        replace(
            &mut login.username,
            self.username,
            String::as_str,
            "username",
            MAX_USERNAME,
        )?;
        replace(
            &mut login.email,
            self.email,
            String::as_str,
            "email",
            MAX_USERNAME,
        )?;
        replace(
            &mut secrets.password,
            self.password,
            Secret::expose,
            "password",
            MAX_PASSWORD,
        )?;
        if let Some(text) = self.totp {
            secrets.totp = (!text.expose().is_empty())
                .then(|| Seed::parse(&text).map(StoredSeed::of))
                .transpose()?;
        }
        login.has_password = secrets.password.is_some();
        login.has_totp = secrets.totp.is_some();
        login.updated = store::now();
        Ok((login, secrets))
    }
}

impl Record for Login {
    const KIND: &'static str = "login";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        self.uris
            .iter()
            .map(|uri| uri.address().realm().to_owned())
            .collect()
    }
}

impl Record for Rejections {
    const KIND: &'static str = "rejections";

    fn id(&self) -> &str {
        &self.login_id
    }
}

fn replace<T>(
    kept: &mut Option<T>,
    new: Option<T>,
    text: fn(&T) -> &str,
    what: &str,
    limit: usize,
) -> Result<()> {
    let Some(new) = new else { return Ok(()) };
    if text(&new).chars().count() > limit || text(&new).contains(['\r', '\n']) {
        return Err(Code::InvalidArguments.because(format!(
            "The {what} must be one line of at most {limit} characters. Nothing was saved."
        )));
    }
    *kept = Some(new).filter(|new| !text(new).is_empty());
    Ok(())
}
