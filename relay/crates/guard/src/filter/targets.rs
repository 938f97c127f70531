//! Which of the browser's tabs, frames and workers a driver may know of.

use std::collections::{HashMap, HashSet};

use extension_core::uri::PageUrl;
use serde::Deserialize;
use url::Url;

use crate::filter::bounds::is_web_content;

const WEB_KINDS: &[&str] = &[
    "browser",
    "iframe",
    "page",
    "service_worker",
    "shared_worker",
    "tab",
    "worker",
    "worklet",
];

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub url: String,
    opener_id: Option<String>,
    #[serde(default)]
    can_access_opener: bool,
}

impl TargetInfo {
    pub fn origin(&self) -> String {
        Url::parse(&self.url)
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default()
    }

    pub fn shows_documents(&self) -> bool {
        matches!(self.kind.as_str(), "page" | "iframe")
    }

    pub fn runs_scripts(&self) -> bool {
        self.shows_documents() || self.kind.ends_with("worker")
    }

    pub fn is_web_content(&self) -> bool {
        self.url.is_empty() || self.url.starts_with("chrome-error:") || is_web_content(&self.url)
    }
}

#[derive(Default)]
pub struct Targets(HashMap<String, Target>);

struct Target {
    info: TargetInfo,
    /// The extension's popup starts as an `other` with no address, and only then turns into a
    /// `page`. What it started as is held against it for good.
    is_of_web_kind: bool,
    /// The first of the tabs that opened one another, and so can reach into one another.
    family: String,
    realm: Option<String>,
    /// Of the last address that named one. A blank page has the origin of the page that opened it.
    inherited_realm: Option<String>,
}

impl Targets {
    /// Takes note of what the browser says of a target, and says whether drivers may see it.
    pub fn observe(&mut self, info: &TargetInfo) -> bool {
        let was_of_web_kind = self
            .0
            .get(&info.target_id)
            .is_none_or(|known| known.is_of_web_kind);
        let is_of_web_kind = was_of_web_kind && WEB_KINDS.contains(&info.kind.as_str());
        let opener = info.opener_id.as_ref().filter(|_| info.can_access_opener);
        let relative = opener
            .and_then(|id| self.0.get(id))
            .or(self.0.get(&info.target_id));
        let family = relative.map_or(&info.target_id, |it| &it.family).clone();
        let realm = PageUrl::parse(&info.url).map(|url| url.realm().to_owned());
        let inherited_realm = PageUrl::parse(&info.origin())
            .map(|url| url.realm().to_owned())
            .or_else(|| self.0.get(&info.target_id)?.inherited_realm.clone());
        let target = Target {
            info: info.clone(),
            is_of_web_kind,
            family,
            realm,
            inherited_realm,
        };
        self.0.insert(info.target_id.clone(), target);
        self.is_visible(&info.target_id)
    }

    pub fn forget(&mut self, target_id: &str) {
        self.0.remove(target_id);
    }

    pub fn get(&self, target_id: &str) -> Option<&TargetInfo> {
        self.0.get(target_id).map(|target| &target.info)
    }

    pub fn is_visible(&self, target_id: &str) -> bool {
        self.0
            .get(target_id)
            .is_some_and(|it| it.is_of_web_kind && it.info.is_web_content())
    }

    pub fn has_linked_tabs(&self) -> bool {
        let mut families = HashSet::new();
        self.0
            .values()
            .filter(|it| it.info.kind == "page")
            .any(|it| !families.insert(&it.family))
    }

    /// Those whose scripts may be able to use the storage of one of these realms.
    pub fn in_realms(&self, realms: &[&str]) -> Vec<TargetInfo> {
        let is_in = |it: &&Target| {
            it.inherited_realm
                .as_deref()
                .is_some_and(|it| realms.contains(&it))
        };
        self.0
            .values()
            .filter(is_in)
            .map(|it| it.info.clone())
            .collect()
    }

    /// These targets, and every tab that can reach into one of them.
    pub fn with_families(&self, targets: &[TargetInfo]) -> Vec<TargetInfo> {
        let families: HashSet<_> = targets
            .iter()
            .filter_map(|it| Some(&self.0.get(&it.target_id)?.family))
            .collect();
        self.0
            .values()
            .filter(|it| families.contains(&it.family))
            .map(|it| it.info.clone())
            .collect()
    }

    pub fn shows(&self, realm: &str) -> bool {
        self.0
            .values()
            .any(|target| target.realm.as_deref() == Some(realm))
    }

    pub fn all(&self) -> impl Iterator<Item = &TargetInfo> {
        self.0.values().map(|target| &target.info)
    }
}
