//! The owner's standing answer for each site.

use extension_core::error::Result;
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::crypto::make_id;
use store::{Record, Records, Table};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The owner decides each time (the default)
    Ask,
    /// Any key may sign in on exactly this site
    Allow,
    /// No key may sign in on this site or its subdomains
    Never,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteRule {
    pub id: String,
    pub site: Site,
    pub rule: Rule,
    /// A real password may be left in the form unsent, for 30 s.
    pub unsubmitted: bool,
    /// A guarded browser's page gets the real password, not a stand-in.
    #[serde(default)]
    pub direct: bool,
    /// The owner has not ruled on this site, so `rule` follows the default.
    #[serde(default)]
    pub is_default: bool,
}

/// The answer for sites that have none of their own.
#[derive(Serialize, Deserialize)]
pub struct DefaultRule {
    pub rule: Rule,
}

pub struct Rules {
    pub by_site: Table<SiteRule>,
    pub otherwise: Table<DefaultRule>,
}

impl Record for DefaultRule {
    const KIND: &'static str = "default_rule";

    fn id(&self) -> &str {
        Self::KIND
    }
}

impl Record for SiteRule {
    const KIND: &'static str = "rule";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        vec![self.site.to_string()]
    }
}

impl Rules {
    pub fn load(records: &Records) -> Result<Self> {
        Ok(Self {
            by_site: records.table()?,
            otherwise: records.table()?,
        })
    }

    pub fn default_rule(&self) -> Rule {
        self.otherwise
            .get(DefaultRule::KIND)
            .map_or(Rule::Ask, |stored| stored.rule)
    }

    /// The site's own rule, or a default one that has not been stored.
    pub fn of(&self, site: &Site) -> SiteRule {
        self.by_site.find(site.as_str()).first().map_or_else(
            || SiteRule {
                id: make_id("rule"),
                site: site.clone(),
                rule: self.default_rule(),
                unsubmitted: false,
                direct: false,
                is_default: true,
            },
            |stored| SiteRule {
                rule: if stored.is_default {
                    self.default_rule()
                } else {
                    stored.rule
                },
                ..SiteRule::clone(stored)
            },
        )
    }

    /// The site, or the parent of it, whose rule is `never`.
    pub fn forbidding(&self, site: &Site) -> Option<Site> {
        let mut rules = site.and_parents().flat_map(|name| self.by_site.find(name));
        let ruled = rules
            .find(|stored| stored.rule == Rule::Never && !stored.is_default)
            .map(|stored| stored.site.clone());
        ruled.or_else(|| {
            let is_unlisted =
                self.default_rule() == Rule::Never && self.of(site).rule == Rule::Never;
            is_unlisted.then(|| site.clone())
        })
    }
}
