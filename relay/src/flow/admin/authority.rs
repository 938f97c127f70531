//! How sure the relay must be that a request comes from the owner.
//!
//! An agent holds the approval link and may drive the owner's browser or mouse. So a link or a
//! cookie can look, deny and revoke, and everything else takes a proof made for that one action.

use extension_core::error::{Code, Result};

use super::OwnerRequest;
use crate::access::Scope;
use crate::flow::Relay;

/// What the caller has shown, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Authority {
    Nobody,
    /// The console's cookie.
    Session,
    /// A fresh code. A look-alike page could have phished it, so it never reveals a secret.
    Code,
    /// A fresh passkey assertion.
    Passkey,
    Passphrase,
}

impl Relay {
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

    fn authority_for(&self, request: &OwnerRequest) -> Authority {
        use OwnerRequest::*;
        match request {
            Wallet { request } => request.authority(),
            ShowLink { .. } | DenyLink { .. } => Authority::Nobody,
            Overview { .. }
            | ListLogins { .. }
            | ListKeys
            | ListBrowsers
            | ListRules
            | ListProofs
            | SearchAudit { .. }
            | Verify => Authority::Session,
            Deny { .. } | RevokeGrant { .. } | RevokeKey { .. } | UnpairBrowser { .. } => {
                Authority::Session
            }
            Approve { request, .. }
                if self
                    .gate
                    .requests
                    .with_id(request, crate::now())
                    .is_ok_and(|request| request.wish.reveals()) =>
            {
                Authority::Passkey
            }
            CreateKey { scopes, .. }
                if scopes.iter().any(|scope| Scope::REVEALING.contains(scope)) =>
            {
                Authority::Passkey
            }
            // Its popup would approve for good, with no proof.
            PairBrowser {
                skips_code: true, ..
            } => Authority::Passkey,
            // The relay would post, from inside its network, to wherever a tenant chose.
            SetWebhook { url: Some(_) } if self.workspace.name.is_some() => Authority::Passphrase,
            Approve { .. }
            | CreateKey { .. }
            | AddLogin { .. }
            | Import { .. }
            | EditLogin { .. }
            | RemoveLogin { .. }
            | PairBrowser { .. }
            | SetRule { .. }
            | SetWebhook { .. } => Authority::Code,
            RevealLogin { .. } | Export { .. } | Invite | RemoveProof { .. } => Authority::Passkey,
            SetDefaultRule { .. } | Repair => Authority::Passphrase,
        }
    }
}
