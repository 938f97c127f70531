//! What the gate hands out, and without which the vault decrypts nothing.

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::Site;
use seal::Plaintext;
use secrecy::ExposeSecret;
use store::audit::Entry;

use super::Gate;

/// Proof that the gate allowed one use of one item. Where the use takes a secret out of the vault,
/// the decision is on disk.
pub struct Permit {
    /// Absent for what the caller supplied itself.
    pub(super) item_id: Option<String>,
    /// Absent for the owner's own uses.
    pub(super) site: Option<Site>,
    pub(super) purpose: PermittedUse,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PermittedUse {
    /// The secret goes only into a request, in its stand-in's place.
    SealedFill,
    /// It goes into a page.
    DirectFill,
    /// It goes to the owner, or to a key that may read passwords.
    Reveal,
    /// It stays in the vault, to be edited or compared with an imported one.
    Change,
}

/// What remains of a spent permit: whether the secrets that it opened may be read as text.
pub struct Disclosure(PermittedUse);

/// Leave to reveal every item, for one export.
pub struct ExportPermit(());

impl Gate {
    /// For the owner, whose proof the caller has checked. `entry` is recorded first.
    pub async fn permit_reveal(&self, item_id: &str, entry: Entry) -> Result<Permit> {
        self.audit.record(entry).await?;
        Ok(Permit::for_owner(item_id, PermittedUse::Reveal))
    }

    /// The same for the whole vault.
    pub async fn permit_export(&self, entry: Entry) -> Result<ExportPermit> {
        self.audit.record(entry).await.map(|()| ExportPermit(()))
    }

    /// It discloses nothing, so it is the change that is recorded.
    pub fn permit_change(&self, item_id: &str) -> Permit {
        Permit::for_owner(item_id, PermittedUse::Change)
    }
}

impl Permit {
    /// Spends it on a login that the caller supplied.
    pub fn for_supplied(self, site: &Site) -> Result<Disclosure> {
        self.spend(None, Some(site))
    }

    pub(crate) fn spend(self, item_id: Option<&str>, site: Option<&Site>) -> Result<Disclosure> {
        if self.item_id.as_deref() == item_id && self.site.as_ref() == site {
            return Ok(Disclosure(self.purpose));
        }
        Err(Code::Forbidden.because("The decision was for something else. Call again."))
    }

    fn for_owner(item_id: &str, purpose: PermittedUse) -> Self {
        Self {
            item_id: Some(item_id.to_owned()),
            site: None,
            purpose,
        }
    }
}

impl ExportPermit {
    pub fn for_item(&self, item_id: &str) -> Permit {
        Permit::for_owner(item_id, PermittedUse::Reveal)
    }
}

impl Disclosure {
    /// Gives a saved secret as text, if the permit was for a direct fill or a reveal.
    pub fn of(&self, plaintext: &Plaintext) -> Result<Secret> {
        self.require_allowed()
            .map(|()| plaintext.expose_secret().into())
    }

    pub(crate) fn require_allowed(&self) -> Result<()> {
        match self.0 {
            PermittedUse::DirectFill | PermittedUse::Reveal => Ok(()),
            PermittedUse::SealedFill | PermittedUse::Change => Err(Code::Forbidden.because(
                "The decision was for a sealed fill, and the site's rule has changed. Call again.",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permit(purpose: PermittedUse) -> Permit {
        Permit {
            item_id: Some("login_1".to_owned()),
            site: Site::parse("a.test").ok(),
            purpose,
        }
    }

    #[test]
    fn a_permit_is_for_its_own_item_and_site() {
        let (own, other) = (Site::parse("a.test").ok(), Site::parse("b.test").ok());
        let spend = |item, site: &Option<Site>| {
            permit(PermittedUse::DirectFill)
                .spend(item, site.as_ref())
                .is_ok()
        };
        assert!(spend(Some("login_1"), &own));
        assert!(!spend(Some("login_2"), &own) && !spend(None, &own));
        assert!(!spend(Some("login_1"), &other) && !spend(Some("login_1"), &None));
    }

    #[test]
    fn only_a_direct_fill_or_a_reveal_gives_text() {
        use PermittedUse::*;
        let gives_text = |purpose| Disclosure(purpose).of(&"secret".into()).is_ok();
        assert_eq!(
            [SealedFill, Change, DirectFill, Reveal].map(gives_text),
            [false, false, true, true]
        );
    }
}
