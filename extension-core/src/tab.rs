//! Finding the one tab that a call means.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Code, Result};
use crate::redact;
use crate::tools::TabChoice;
use crate::uri::PageUrl;

const MAX_CANDIDATES: usize = 20;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Tab {
    pub id: u32,
    pub url: String,
    /// It is the one in front in its window.
    pub active: bool,
}

/// The tab's id. Every part of the choice must fit it, and it must be the only tab that fits.
pub fn choose(tabs: &[Tab], choice: &TabChoice) -> Result<u32> {
    let by_id = tabs
        .iter()
        .filter(|tab| choice.tab_id.is_none_or(|id| id == tab.id));
    let found: Vec<_> = match (&choice.url, choice.tab_id) {
        (Some(url), _) => closest(by_id, url),
        (None, Some(_)) => by_id.collect(),
        (None, None) => by_id.filter(|tab| tab.active).collect(),
    };
    match found[..] {
        [tab] => Ok(tab.id),
        [] => Err(Code::NoTab
            .because(
                "No open tab fits. Open the page with a browser tool that is connected to this \
                 key's cdpUrl, then pass the URL that the tab shows now.",
            )
            .with("tabs", origins(tabs))),
        _ => Err(Code::AmbiguousTab
            .because("Several tabs fit. Call again with the tabId of one of the candidates.")
            .with("candidates", candidates(&found))),
    }
}

/// The tabs at exactly this URL or, if there are none, at this URL apart from query and fragment,
/// which is how Blindfill's own replies spell it.
fn closest<'a>(tabs: impl Iterator<Item = &'a Tab> + Clone, url: &str) -> Vec<&'a Tab> {
    let wanted = Url::parse(url).ok();
    let exact: Vec<_> = tabs
        .clone()
        .filter(|tab| wanted.as_ref().is_some_and(|url| url.as_str() == tab.url))
        .collect();
    match PageUrl::parse(url) {
        Some(page) if exact.is_empty() => tabs
            .filter(|tab| PageUrl::parse(&tab.url).as_ref() == Some(&page))
            .collect(),
        _ => exact,
    }
}

fn candidates(tabs: &[&Tab]) -> Vec<Value> {
    let listed = tabs.iter().take(MAX_CANDIDATES);
    listed
        .map(|tab| json!({ "tabId": tab.id, "url": redact::url(&tab.url) }))
        .collect()
}

/// These tabs were not asked about, so even their paths stay private.
fn origins(tabs: &[Tab]) -> Vec<Value> {
    let pages = tabs
        .iter()
        .filter_map(|tab| Some((tab.id, PageUrl::parse(&tab.url)?)));
    pages
        .take(MAX_CANDIDATES)
        .map(|(id, url)| json!({ "tabId": id, "origin": url.origin() }))
        .collect()
}
