//! How sure the relay must be that a request comes from the owner.
//!
//! An agent holds the approval link and may drive the owner's browser or mouse. So a link or a
//! cookie can look, deny and revoke, and everything else takes a proof made for that one action.

use extension_core::error::{Code, Result};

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

impl Authority {
    pub(super) fn require(self, needed: Authority) -> Result<()> {
        let message = match needed {
            _ if self >= needed => return Ok(()),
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

    /// A code is enough for a change, unless the change puts a real secret within an agent's reach
    /// or lets one go somewhere new.
    pub(super) fn for_change(could_expose_a_secret: bool) -> Self {
        if could_expose_a_secret {
            Self::Passkey
        } else {
            Self::Code
        }
    }
}
