//! Which login a sign-in uses, and the values that each of its steps takes from it.

use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use extension_core::field::Role;
use extension_core::page::{self, Detection, Prompt};
use extension_core::tools::LoginValues;
use extension_core::uri::{self, Uri};
use seal::Plaintext;
use vault::Login;
use vault::access::AgentKey;
use vault::gate::{Disclosure, LoginUse, Permit, Use};

use super::Fills;
use super::codes::makes_code;
use super::guarded_sign_in::{SiteKnowledge, StepValues};
use super::listing::choices;
use super::tokens::{Supplied, TokenTarget};

/// Where the values come from.
pub(super) enum Source {
    Saved(Arc<Login>),
    Supplied(Supplied),
}

impl Fills {
    pub(super) fn knowledge_of(&self, what: &LoginUse, source: &Source) -> SiteKnowledge {
        let accounts = match source {
            Source::Saved(login) => login.username.iter().chain(&login.email).cloned().collect(),
            Source::Supplied(supplied) => supplied.values.username.iter().cloned().collect(),
        };
        SiteKnowledge {
            pins: self.gate.pins.of(what),
            is_direct: self.gate.rules.of(&what.site).direct,
            accounts,
            addresses: source
                .uris()
                .iter()
                .map(|it| it.address().as_str().to_owned())
                .collect(),
            has_seed: source.saved().is_some_and(|it| it.has_totp),
        }
    }

    /// Only what this step takes: a code and not its seed, and no password on the username step.
    pub(super) async fn values_for(
        &self,
        permit: Permit,
        wanted: &Use<'_>,
        source: &Source,
        prompt: &Prompt,
    ) -> Result<(StepValues, Disclosure)> {
        let takes = |role| prompt.takes.contains(&role);
        let (all, disclosure) = match source {
            Source::Supplied(supplied) => {
                let LoginValues {
                    username,
                    password,
                    code,
                } = supplied.values.clone();
                let password = password.as_ref().map(Plaintext::from);
                (
                    StepValues {
                        username,
                        password,
                        code,
                    },
                    permit.for_supplied(&wanted.what.site)?,
                )
            }
            Source::Saved(login) => {
                let (secrets, disclosure) =
                    self.vault.open_login(permit, login, Some(&prompt.url))?;
                let code = if takes(Role::Totp) {
                    let seed = secrets.totp.filter(|_| makes_code(login, prompt));
                    self.codes.give(&wanted.key.id, &wanted.what, seed).await?
                } else {
                    None
                };
                let username = login.account(prompt.wants_email).cloned();
                (
                    StepValues {
                        username,
                        password: secrets.password,
                        code,
                    },
                    disclosure,
                )
            }
        };
        let values = StepValues {
            username: all.username.filter(|_| takes(Role::Username)),
            password: all.password.filter(|_| takes(Role::Password)),
            code: all.code.filter(|_| takes(Role::Totp)),
        };
        Ok((values, disclosure))
    }

    /// The login to use, and the form to use it on.
    pub(super) fn choose(
        &self,
        detection: &Detection,
        id: Option<&str>,
        target: Option<TokenTarget>,
    ) -> Result<(Source, Prompt)> {
        let named = id.map(|id| self.vault.login(id)).transpose()?;
        let mut prompts = detection.prompts.clone();
        let source = match (target, named) {
            (None, None) => return self.only_match(detection),
            (None, Some(login)) => Source::Saved(login),
            (Some(TokenTarget::Supplied(supplied)), None) => {
                prompts.retain(|prompt| {
                    supplied
                        .document_id
                        .as_ref()
                        .is_none_or(|id| *id == prompt.document_id)
                });
                Source::Supplied(supplied)
            }
            (Some(TokenTarget::Saved { login_id, url }), named)
                if named.as_ref().is_none_or(|login| login.id == login_id) =>
            {
                prompts.retain(|prompt| prompt.url.site() == url.site());
                Source::Saved(self.vault.login(&login_id)?)
            }
            (Some(_), _) => {
                return Err(Code::InvalidToken.because(
                    "The vaultToken is for another login than credentialId. Pass only one of them.",
                ));
            }
        };
        match prompts.into_iter().find(|prompt| source.fits(prompt)) {
            Some(prompt) => Ok((source, prompt)),
            None => Err(unmatched(detection, |url| {
                uri::require_match(source.uris(), url)
                    .err()
                    .unwrap_or_else(|| {
                        let site = url.site();
                        let message = format!(
                            "The vaultToken is not for this page on {site}. Get a new one."
                        );
                        Code::SiteMismatch.because(message).with("site", site)
                    })
            })),
        }
    }

    fn only_match(&self, detection: &Detection) -> Result<(Source, Prompt)> {
        for prompt in &detection.prompts {
            match &self.vault.matching(&prompt.url)[..] {
                [] => {}
                [login] => return Ok((Source::Saved(login.clone()), prompt.clone())),
                several => {
                    return Err(Code::AmbiguousLogin
                        .because("Several logins match. Call again with the credentialId of one of them.")
                        .with("logins", choices(several)));
                }
            }
        }
        Err(unmatched(detection, |url| {
            Code::SiteMismatch
                .because(format!(
                    "No saved login is for {}. Check that this is the right site; if it is, call \
                     vault_request so that the owner can save one.",
                    url.origin()
                ))
                .with("site", url.site())
        }))
    }

    pub(super) async fn refresh(&self, key: &AgentKey, source: Source) -> Result<Source> {
        self.current_key(&key.id).await?;
        let Source::Saved(login) = source else {
            return Ok(source);
        };
        self.require_unpaused(&login)?;
        self.vault.login(&login.id).map(Source::Saved)
    }
}

impl Source {
    pub(super) fn has_password_or_code(&self) -> bool {
        match self {
            Self::Saved(login) => login.has_password || login.has_totp,
            Self::Supplied(supplied) => supplied.values.password.is_some(),
        }
    }

    pub(super) fn saved(&self) -> Option<&Login> {
        match self {
            Self::Saved(login) => Some(login),
            Self::Supplied(_) => None,
        }
    }

    pub(super) fn uris(&self) -> &[Uri] {
        match self {
            Self::Saved(login) => &login.uris,
            Self::Supplied(supplied) => &supplied.uris,
        }
    }

    pub(super) fn fits(&self, prompt: &Prompt) -> bool {
        self.uris().iter().any(|uri| uri.matches(&prompt.url))
    }
}

/// Why no form can be filled. `mismatch` words it for a form on the wrong site.
fn unmatched(detection: &Detection, mismatch: impl Fn(&uri::PageUrl) -> Error) -> Error {
    match detection.prompts.first() {
        Some(prompt) => mismatch(&prompt.url),
        None if detection.unreadable_form => page::unreadable(),
        None => page::no_form(&detection.url),
    }
}
