//! The owner's rules for sites.

use extension_core::error::Result;
use extension_core::tools::word;
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::Batch;
use store::audit::Entry;
use vault::gate::{DefaultRule, Rule, SiteRule};

use super::Owner;
use super::authority::Authority;
use super::command::Command;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListRules {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RuleList {
    pub rules: Vec<SiteRule>,
    pub default: Rule,
}

impl Command for ListRules {
    type Reply = RuleList;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<RuleList> {
        let stored = owner.gate.rules.by_site.all();
        let mut rules: Vec<_> = stored
            .iter()
            .map(|it| owner.gate.rules.of(&it.site))
            .collect();
        rules.sort_by(|a, b| a.site.cmp(&b.site));
        Ok(RuleList {
            rules,
            default: owner.gate.rules.default_rule(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetRule {
    pub site: String,
    pub rule: Rule,
    pub unsubmitted: bool,
    #[serde(default)]
    pub direct: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedRule {
    #[serde(flatten)]
    pub saved: SiteRule,
    /// A wider site whose `never` rule still covers this one.
    pub overridden_by: Option<Site>,
}

impl Command for SetRule {
    type Reply = SavedRule;

    fn authority(&self, owner: &Owner) -> Authority {
        Authority::for_change(Site::parse(&self.site).is_ok_and(|site| {
            let old = owner.gate.rules.of(&site);
            self.direct && !old.direct || self.unsubmitted && !old.unsubmitted
        }))
    }

    async fn run(self, owner: &Owner) -> Result<SavedRule> {
        let Self {
            site,
            rule,
            unsubmitted,
            direct,
        } = self;
        let site = Site::parse(&site)?;
        let changing = owner.storage.changing.lock().await?;
        let old = owner.gate.rules.of(&site);
        let was_allowed = old.rule == Rule::Allow;
        let record = SiteRule {
            rule,
            unsubmitted,
            direct,
            is_default: false,
            ..old
        };
        let extra = if unsubmitted {
            ", and may leave the form unsent"
        } else {
            ""
        };
        let fill = if direct { ", with direct fill" } else { "" };
        let entry =
            Entry::change(format!("Set the rule to {}{fill}{extra}", word(rule))).at_site(&site);
        let mut batch = Batch::default();
        batch.put(&owner.gate.rules.by_site, record.clone());
        owner.storage.change(entry, batch).await?;
        // A `never` ends the site's grants for good, even if it is lifted again.
        owner.drop_ended().await?;
        drop(changing);
        owner
            .browsers
            .end_sign_ins(|kept| {
                let has_lost_allow =
                    was_allowed && kept.what.site == site && !owner.browsers.may_keep(kept);
                has_lost_allow || owner.browsers.is_forbidden(kept)
            })
            .await?;
        let forbidding = owner.gate.rules.forbidding(&site);
        Ok(SavedRule {
            saved: record,
            overridden_by: forbidding.filter(|ruled| *ruled != site),
        })
    }
}

/// Sets the rule for the sites that have none.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetDefaultRule {
    pub rule: Rule,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavedDefault {
    pub default: Rule,
}

impl Command for SetDefaultRule {
    type Reply = SavedDefault;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passphrase
    }

    async fn run(self, owner: &Owner) -> Result<SavedDefault> {
        let rule = self.rule;
        let changing = owner.storage.changing.lock().await?;
        let was_allowed = owner.gate.rules.default_rule() == Rule::Allow;
        let mut batch = Batch::default();
        batch.put(&owner.gate.rules.otherwise, DefaultRule { rule });
        owner
            .storage
            .change(
                Entry::change(format!("Set the default rule to {}", word(rule))),
                batch,
            )
            .await?;
        owner.drop_ended().await?;
        drop(changing);
        owner
            .browsers
            .end_sign_ins(|kept| {
                was_allowed && !owner.browsers.may_keep(kept) || owner.browsers.is_forbidden(kept)
            })
            .await?;
        Ok(SavedDefault { default: rule })
    }
}
