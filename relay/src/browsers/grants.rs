//! Which grants still stand. One for a session lasts only while its browser runs.

use extension_core::approval::GrantScope;
use store::now;
use vault::gate::{Grant, LoginUse};

use super::Browsers;

impl Browsers {
    pub(crate) fn is_live(&self, grant: &Grant) -> bool {
        let is_running = || grant.run.as_ref().is_some_and(|run| self.is_running(run));
        grant.is_current(now())
            && (grant.scope != GrantScope::Session || is_running())
            && self.is_possible(&grant.key_id, &grant.what)
    }

    pub(crate) fn is_possible(&self, key_id: &str, what: &LoginUse) -> bool {
        self.keys.get(key_id).is_some()
            && self.vault.item_name(what).is_some()
            && self.gate.rules.forbidding(&what.site).is_none()
    }
}
