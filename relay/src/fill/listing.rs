//! What agents may learn about saved logins and about a page's forms.

use std::sync::Arc;

use extension_core::error::Result;
use extension_core::redact::{self, Detected, Listing};
use extension_core::tools::{
    DetectLoginReply, ListedLogin, Name, TabChoice, VaultList, VaultListReply,
};
use serde_json::json;
use vault::Login;
use vault::access::AgentKey;

use super::Fills;
use super::tokens::page_url;

const PAGE_SIZE: usize = 50;

impl Fills {
    pub(crate) fn list_logins(&self, arguments: VaultList) -> Result<VaultListReply> {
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
        let (cards, addresses) = if is_whole {
            (self.card_choices(), self.address_choices())
        } else {
            Default::default()
        };
        Ok(VaultListReply {
            logins: choices(&logins[offset..]),
            total: logins.len(),
            next_offset: Some(offset + PAGE_SIZE).filter(|next| *next < logins.len()),
            cards,
            addresses,
        })
    }

    pub(crate) async fn detect_login(
        &self,
        key: &AgentKey,
        tab: TabChoice,
    ) -> Result<DetectLoginReply> {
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
        Ok(DetectLoginReply {
            tab_id: detection.tab_id,
            url: redact::url(detection.url.as_str()),
            site: prompt.map_or(&detection.url, |prompt| &prompt.url).site(),
            step: prompt.map(|prompt| prompt.step),
            challenge: detection.challenge,
            logins: choices(&logins),
            forms,
            untrusted: redact::UNTRUSTED,
        })
    }

    pub(crate) async fn login_fields(&self, key: &AgentKey, tab: TabChoice) -> Result<Listing> {
        self.browsers
            .browser_for(key, &tab)
            .await?
            .link
            .call(Name::GetLoginFields, json!(tab))
            .await
    }
}

/// One page of logins, with enough to pick one by.
pub fn choices(logins: &[Arc<Login>]) -> Vec<ListedLogin> {
    let listed = logins.iter().take(PAGE_SIZE).map(|login| ListedLogin {
        credential_id: login.id.clone(),
        reference: login.reference(),
        name: login.name.clone(),
        sites: login.sites(),
        hint: login.hint(),
    });
    listed.collect()
}
