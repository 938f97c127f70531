//! How sure the relay must be that a request comes from the owner.
//!
//! An agent holds the approval link and may drive the owner's browser or mouse. So a link or a
//! cookie can look, deny and revoke, and everything else takes a proof made for that one action.

use extension_core::error::{Code, Result};
use extension_core::uri::{Site, Uri, UriText};
use vault::access::Scope;

use super::{OwnerRequest, named};
use crate::owner::Owner;

/// What the caller has shown, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Authority {
    Nobody,
    /// The console's cookie.
    Session,
    /// A fresh code. A look-alike page could have phished it, so it never exposes a secret.
    Code,
    /// A fresh passkey assertion.
    Passkey,
    Passphrase,
}

impl Owner {
    pub(super) fn require_authority(&self, shown: Authority, request: &OwnerRequest) -> Result<()> {
        let needed = self.authority_for(request);
        let message = match needed {
            _ if shown >= needed => return Ok(()),
            Authority::Nobody | Authority::Session => {
                "Sign in with your passkey or a code from your authenticator app."
            }
            Authority::Code => {
                "Confirm this with your passkey or a code from your authenticator app."
            }
            Authority::Passkey => "This needs your passkey, or the command line.",
            Authority::Passphrase => {
                return Err(Code::Forbidden.because("Do this on the command line."));
            }
        };
        Err(Code::ProofRequired
            .because(message)
            .with("passkeyOnly", needed == Authority::Passkey))
    }

    /// Whether it puts a real secret within an agent's reach, or lets one go somewhere new.
    fn could_expose_a_secret(&self, request: &OwnerRequest) -> bool {
        match request {
            OwnerRequest::Approve { request, .. } => {
                let request = self.gate.requests.with_id(request, store::now());
                request.is_ok_and(|request| request.kind.could_expose_a_secret())
            }
            OwnerRequest::SetRule {
                site,
                direct,
                unsubmitted,
                ..
            } => Site::parse(site).is_ok_and(|site| {
                let old = self.gate.rules.of(&site);
                *direct && !old.direct || *unsubmitted && !old.unsubmitted
            }),
            OwnerRequest::EditLogin { login, changes, .. } => {
                let Ok(login) = named(&self.vault.logins, login, |login| &login.name) else {
                    return false;
                };
                let is_saved = |text: &UriText| {
                    let given = Uri::try_from(text.clone()).map(UriText::from);
                    given.is_ok_and(|given| {
                        login
                            .uris
                            .iter()
                            .any(|it| UriText::from(it.clone()) == given)
                    })
                };
                !changes.uris.iter().flatten().all(is_saved)
            }
            _ => false,
        }
    }

    fn authority_for(&self, request: &OwnerRequest) -> Authority {
        use OwnerRequest::*;
        match request {
            Wallet { request } => request.authority(),
            ShowLink { .. } | DenyLink { .. } => Authority::Nobody,
            Overview { .. }
            | ListLogins { .. }
            | ListPins { .. }
            | ListKeys
            | ListBrowsers
            | ListRules
            | ListProofs
            | SearchAudit { .. }
            | Verify => Authority::Session,
            Deny { .. } | RevokeGrant { .. } | RevokeKey { .. } | UnpairBrowser { .. } => {
                Authority::Session
            }
            _ if self.could_expose_a_secret(request) => Authority::Passkey,
            CreateKey { scopes, .. }
                if scopes.iter().any(|scope| Scope::REVEALING.contains(scope)) =>
            {
                Authority::Passkey
            }
            // A paired browser is given real passwords.
            PairBrowser { .. } => Authority::Passkey,
            // The relay would post, from inside its network, to wherever a tenant chose.
            SetWebhook { url: Some(_) } if self.storage.workspace.name.is_some() => {
                Authority::Passphrase
            }
            Approve { .. }
            | CreateKey { .. }
            | AddLogin { .. }
            | Import { .. }
            | EditLogin { .. }
            | RemoveLogin { .. }
            | SetRule { .. }
            | SetWebhook { .. } => Authority::Code,
            // The next sign-in could then be on any form of the site.
            ForgetPins { .. } => Authority::Passkey,
            RevealLogin { .. } | Export { .. } | Invite | RemoveProof { .. } => Authority::Passkey,
            SetDefaultRule { .. } | Repair => Authority::Passphrase,
        }
    }
}
