//! The owner's rules for sites.

use extension_core::error::Result;
use extension_core::tools::word;
use extension_core::uri::Site;
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use vault::gate::{DefaultRule, Rule, SiteRule};

use crate::owner::Owner;

impl Owner {
    pub(super) fn owner_rules(&self) -> Value {
        let stored = self.gate.rules.by_site.all();
        let mut rules: Vec<_> = stored
            .iter()
            .map(|it| self.gate.rules.of(&it.site))
            .collect();
        rules.sort_by(|a, b| a.site.cmp(&b.site));
        json!({ "rules": rules, "default": self.gate.rules.default_rule() })
    }

    pub(super) async fn set_rule(
        &self,
        site: Site,
        rule: Rule,
        unsubmitted: bool,
        direct: bool,
    ) -> Result<Value> {
        let changing = self.storage.changing.lock().await?;
        let old = self.gate.rules.of(&site);
        let was_allowed = old.rule == Rule::Allow;
        let record = SiteRule {
            rule,
            unsubmitted,
            direct,
            is_default: false,
            ..old
        };
        let mut reply = json!(record);
        let extra = if unsubmitted {
            ", and may leave the form unsent"
        } else {
            ""
        };
        let fill = if direct { ", with direct fill" } else { "" };
        let entry =
            Entry::change(format!("Set the rule to {}{fill}{extra}", word(rule))).at_site(&site);
        let mut batch = Batch::default();
        batch.put(&self.gate.rules.by_site, record);
        self.storage.change(entry, batch).await?;
        // A `never` ends the site's grants for good, even if it is lifted again.
        self.drop_ended().await?;
        drop(changing);
        self.browsers
            .end_sign_ins(|kept| {
                let has_lost_allow =
                    was_allowed && kept.what.site == site && !self.browsers.may_keep(kept);
                has_lost_allow || self.browsers.is_forbidden(kept)
            })
            .await?;
        reply["overriddenBy"] = json!(
            self.gate
                .rules
                .forbidding(&site)
                .filter(|ruled| *ruled != site)
        );
        Ok(reply)
    }

    pub(crate) async fn set_default_rule(&self, rule: Rule) -> Result<Value> {
        let changing = self.storage.changing.lock().await?;
        let was_allowed = self.gate.rules.default_rule() == Rule::Allow;
        let mut batch = Batch::default();
        batch.put(&self.gate.rules.otherwise, DefaultRule { rule });
        self.storage
            .change(
                Entry::change(format!("Set the default rule to {}", word(rule))),
                batch,
            )
            .await?;
        self.drop_ended().await?;
        drop(changing);
        self.browsers
            .end_sign_ins(|kept| {
                was_allowed && !self.browsers.may_keep(kept) || self.browsers.is_forbidden(kept)
            })
            .await?;
        Ok(json!({ "default": rule }))
    }
}
