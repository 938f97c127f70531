//! What agents may learn about saved logins and about a page's forms.

use std::sync::Arc;

use extension_core::error::Result;
use extension_core::redact::{self, Detected};
use extension_core::tools::{Name, TabChoice};
use serde::Deserialize;
use serde_json::{Value, json};
use vault::Login;
use vault::access::AgentKey;

use super::Fills;
use super::tokens::page_url;

const PAGE_SIZE: usize = 50;

#[derive(Deserialize)]
pub struct VaultList {
    url: Option<String>,
    query: Option<String>,
    offset: Option<usize>,
}

impl Fills {
    pub(crate) fn list_logins(&self, arguments: VaultList) -> Result<Value> {
        let is_whole =
            arguments.url.is_none() && arguments.query.is_none() && arguments.offset.is_none();
        let mut logins = match arguments.url {
            Some(url) => self.vault.matching(&page_url(&url)?),
            None => self.vault.logins.all(),
        };
        if let Some(query) = arguments.query.map(|query| query.to_lowercase()) {
            logins.retain(|login| login.mentions(&query));
        }
        logins.sort_by(|a, b| a.name.cmp(&b.name));
        let offset = arguments.offset.unwrap_or(0).min(logins.len());
        let mut listing = json!({ "logins": choices(&logins[offset..]), "total": logins.len() });
        if offset + PAGE_SIZE < logins.len() {
            listing["nextOffset"] = (offset + PAGE_SIZE).into();
        }
        for (name, items) in [
            ("cards", self.card_choices()),
            ("addresses", self.address_choices()),
        ] {
            if is_whole && !items.is_empty() {
                listing[name] = items.into();
            }
        }
        Ok(listing)
    }

    pub(crate) async fn detect_login(&self, key: &AgentKey, tab: TabChoice) -> Result<Value> {
        let link = self.browsers.browser_for(key, &tab).await?.link;
        let Detected { detection, forms } = link.call(Name::DetectLogin, json!(tab)).await?;
        let prompts = detection
            .prompts
            .iter()
            .map(|prompt| (prompt, self.vault.matching(&prompt.url)));
        let best = prompts.min_by_key(|(_, logins)| logins.is_empty());
        let (prompt, logins) = match best {
            Some((prompt, logins)) => (Some(prompt), logins),
            None if detection.unreadable_form => return Err(extension_core::page::unreadable()),
            None => (None, self.vault.matching(&detection.url)),
        };
        Ok(json!({
            "tabId": detection.tab_id,
            "url": redact::url(detection.url.as_str()),
            "site": prompt.map_or(&detection.url, |prompt| &prompt.url).site(),
            "step": prompt.map(|prompt| prompt.step),
            "challenge": detection.challenge,
            "logins": choices(&logins),
            "forms": forms,
            "untrusted": redact::UNTRUSTED,
        }))
    }

    pub(crate) async fn login_fields(&self, key: &AgentKey, tab: TabChoice) -> Result<Value> {
        self.browsers
            .browser_for(key, &tab)
            .await?
            .link
            .call(Name::GetLoginFields, json!(tab))
            .await
    }
}

/// One page of logins, with enough to pick one by.
pub fn choices(logins: &[Arc<Login>]) -> Vec<Value> {
    let listed = logins.iter().take(PAGE_SIZE).map(|login| {
        json!({
            "credentialId": login.id,
            "reference": login.reference(),
            "name": login.name,
            "sites": login.sites(),
            "hint": login.hint(),
        })
    });
    listed.collect()
}
