//! What the guard itself does to the browser's tabs, on sessions that no driver sees.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::uri::{PageUrl, Site};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::chromium::pipe::{OwnSession, Pipe};
use crate::filter::switchboard::Switchboard;
use crate::filter::targets::TargetInfo;

const LEAVE_PATIENCE: Duration = Duration::from_secs(2);
const RELOAD_PATIENCE: Duration = Duration::from_secs(15);
const LOAD_PATIENCE: Duration = Duration::from_secs(5);
const WHEN_LOADED: &str =
    "document.readyState == 'complete' || new Promise((done) => addEventListener('load', done))";

#[derive(Clone)]
pub struct Pages {
    pub pipe: Arc<Pipe>,
    pub switchboard: Arc<Mutex<Switchboard>>,
}

impl Pages {
    pub fn find(&self, wanted: impl Fn(&TargetInfo) -> bool) -> Vec<TargetInfo> {
        self.switchboard
            .lock()
            .targets
            .all()
            .filter(|info| wanted(info))
            .cloned()
            .collect()
    }

    /// Some domains are served only on a page's session. Any page will do; with none open, a
    /// hidden one is made, which drivers do not see.
    pub async fn any(&self) -> Result<OwnSession> {
        let usable =
            self.find(|it| it.kind == "page" || (it.kind == "other" && it.url == "about:blank"));
        if let Some(page) = usable.first() {
            return self.pipe.attach(&page.target_id).await;
        }
        let hidden = json!({ "url": "about:blank", "hidden": true, "background": true });
        let created = self.pipe.call(None, "Target.createTarget", hidden).await?;
        self.pipe
            .attach(created["targetId"].as_str().unwrap_or_default())
            .await
    }

    pub async fn clear_cache(&self) -> Result<()> {
        self.any()
            .await?
            .call("Network.clearBrowserCache", json!({}))
            .await
            .map(drop)
    }

    /// Loads the one tab at `origin` afresh, so that no script planted in it is left. Returns the
    /// tab's id. Drivers must be suspended, and their scripts for new documents taken out.
    pub async fn renew(&self, origin: &str, frame_origin: &str) -> Result<String> {
        let tabs = self.find(|it| it.kind == "page" && it.origin() == origin);
        let has_linked_tabs = self.switchboard.lock().targets.has_linked_tabs();
        let ([tab], false) = (&tabs[..], has_linked_tabs) else {
            return Err(Code::Conflict.because(format!(
                "A direct fill needs one tab on {origin}, and no tab that another opened: their \
                 scripts could watch it. Close the other tabs and call again."
            )));
        };
        let session = self.pipe.attach(&tab.target_id).await?;
        let reload = async {
            // By way of a blank page, because an address with a fragment would only scroll.
            load(&session, "about:blank").await?;
            for origin in [origin, frame_origin] {
                let planted =
                    json!({ "origin": origin, "storageTypes": "service_workers,cache_storage" });
                session.call("Storage.clearDataForOrigin", planted).await?;
            }
            // A script that a driver answered a request with is in the renderer's memory cache.
            session.call("Network.enable", json!({})).await?;
            session
                .call("Network.setCacheDisabled", json!({ "cacheDisabled": true }))
                .await?;
            load(
                &session,
                PageUrl::parse(&tab.url).map_or("about:blank", |_| &tab.url),
            )
            .await
        };
        timeout(RELOAD_PATIENCE, reload)
            .await
            .unwrap_or_else(|_| Err(would_not_load()))?;
        // A form that is sent before the page's own scripts have run may not be sent their way.
        let params = json!({ "expression": WHEN_LOADED, "awaitPromise": true });
        let _ = timeout(LOAD_PATIENCE, session.call("Runtime.evaluate", params)).await;
        Ok(tab.target_id.clone())
    }

    /// Empties the site's tabs, deletes its cookies and all that it has stored, and loads the
    /// tabs again. The browser cannot list the origins that have storage, so `used` names some.
    pub async fn sign_out(&self, site: &Site, used: &BTreeSet<String>) -> Result<()> {
        let mut origins: BTreeSet<_> = ["http://", "https://", "http://www.", "https://www."]
            .iter()
            .filter_map(|start| Some(PageUrl::parse(&format!("{start}{site}"))?.origin()))
            .collect();
        let is_there =
            |origin: &str| PageUrl::parse(origin).is_some_and(|url| is_within(&url, site));
        origins.extend(used.iter().filter(|origin| is_there(origin)).cloned());
        let targets =
            self.find(|it| matches!(it.kind.as_str(), "page" | "iframe") && is_there(&it.origin()));
        for target in &targets {
            origins.insert(target.origin());
            if !matches!(
                timeout(LEAVE_PATIENCE, self.leave(target)).await,
                Ok(Ok(()))
            ) {
                self.pipe.tell(
                    None,
                    "Target.closeTarget",
                    json!({ "targetId": target.target_id }),
                );
            }
        }
        let session = self.any().await?;
        for origin in origins {
            let everything = json!({ "origin": origin, "storageTypes": "all" });
            session
                .call("Storage.clearDataForOrigin", everything)
                .await?;
        }
        let cookies = self
            .pipe
            .call(None, "Storage.getCookies", json!({}))
            .await?;
        for cookie in cookies["cookies"].as_array().into_iter().flatten() {
            if concerns(cookie["domain"].as_str().unwrap_or_default(), site) {
                // The browser picks the name, domain, path and partition out of the cookie.
                session
                    .call("Network.deleteCookies", cookie.clone())
                    .await?;
            }
        }
        session.call("Network.clearBrowserCache", json!({})).await?;
        for tab in targets.iter().filter(|target| target.kind == "page") {
            let come_back =
                async { load(&self.pipe.attach(&tab.target_id).await?, &tab.url).await };
            // The session has ended whether or not the page loads.
            let _ = timeout(LEAVE_PATIENCE, come_back).await;
        }
        Ok(())
    }

    async fn leave(&self, target: &TargetInfo) -> Result<()> {
        let session = self.pipe.attach(&target.target_id).await?;
        let storage = json!({ "securityOrigin": target.origin(), "isLocalStorage": false });
        session
            .call("DOMStorage.clear", json!({ "storageId": storage }))
            .await?;
        load(&session, "about:blank").await
    }
}

/// Whether the address is on the site or one of its subdomains.
pub fn is_within(url: &PageUrl, site: &Site) -> bool {
    url.site().and_parents().any(|name| name == site.as_str())
}

/// Whether a cookie of this domain is sent to the site or to one of its subdomains.
pub fn concerns(domain: &str, site: &Site) -> bool {
    let Some(url) = PageUrl::parse_typed(site.as_str()) else {
        return false;
    };
    let host = format!(".{}", url.host());
    let is_below = format!(".{}", domain.trim_start_matches('.')).ends_with(&host);
    is_below || (domain.starts_with('.') && host.ends_with(domain))
}

/// Returns once the document asked for, and no other, is the one in the tab.
async fn load(session: &OwnSession, url: &str) -> Result<()> {
    let started = session.call("Page.navigate", json!({ "url": url })).await?;
    if started.get("errorText").is_some() {
        return Err(would_not_load());
    }
    loop {
        let shown = session.call("Page.getFrameTree", json!({})).await?;
        if shown["frameTree"]["frame"]["loaderId"] == started["loaderId"] {
            return Ok(());
        }
        sleep(Duration::from_millis(10)).await;
    }
}

fn would_not_load() -> extension_core::error::Error {
    Code::PageChanged.because(
        "A direct fill first loads the page afresh, and it would not load. Open the sign-in page \
         in a new tab, close the old one and call again.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_has_the_cookies_that_are_sent_to_it() {
        let site = Site::parse("app.example.com").unwrap();
        for domain in [
            "app.example.com",
            ".app.example.com",
            "eu.app.example.com",
            ".example.com",
        ] {
            assert!(concerns(domain, &site), "{domain}");
        }
        for domain in [
            "example.com",
            "myapp.example.com",
            "mail.example.com",
            ".ample.com",
        ] {
            assert!(!concerns(domain, &site), "{domain}");
        }
        assert!(concerns(
            "127.0.0.1",
            &Site::parse("127.0.0.1:3000").unwrap()
        ));
    }
}
