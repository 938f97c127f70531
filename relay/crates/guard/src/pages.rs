//! What the guard itself does to the browser's tabs, on sessions that no driver sees.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use extension_core::error::{Code, Error, Result};
use extension_core::uri::{PageUrl, Site};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::chromium::pipe::{OwnSession, Pipe};
use crate::filter::router::SessionRouter;
use crate::filter::targets::TargetInfo;

const LEAVE_PATIENCE: Duration = Duration::from_secs(2);
const DISABLE_SCRIPTS: &str = "Emulation.setScriptExecutionDisabled";

#[derive(Clone)]
pub struct Pages {
    pub pipe: Arc<Pipe>,
    pub router: Arc<Mutex<SessionRouter>>,
    /// The bundle of `extension/src/guard`.
    pub script: &'static str,
    /// `chrome-extension://ID/`
    pub extension_scope: Arc<OnceLock<String>>,
    /// The targets whose scripts are stopped, each with the session that keeps them so.
    pub paused: Arc<Mutex<Vec<(String, OwnSession)>>>,
    pub fresh_turn: Arc<tokio::sync::Mutex<()>>,
}

impl Pages {
    pub fn new(pipe: Arc<Pipe>, router: Arc<Mutex<SessionRouter>>, script: &'static str) -> Self {
        Self {
            pipe,
            router,
            script,
            extension_scope: Arc::default(),
            paused: Arc::default(),
            fresh_turn: Arc::default(),
        }
    }

    pub fn find(&self, wanted: impl Fn(&TargetInfo) -> bool) -> Vec<TargetInfo> {
        self.router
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
        self.pipe.attach(&self.open_hidden().await?).await
    }

    /// Gives the new tab's id.
    pub async fn open_hidden(&self) -> Result<String> {
        let hidden = json!({ "url": "about:blank", "hidden": true, "background": true });
        let created = self.pipe.call(None, "Target.createTarget", hidden).await?;
        Ok(created["targetId"].as_str().unwrap_or_default().to_owned())
    }

    pub fn close(&self, target_id: &str) {
        self.pipe
            .tell(None, "Target.closeTarget", json!({ "targetId": target_id }));
    }

    /// Says whether the extension's worker ran it to its end.
    pub async fn run_in_extension(&self, expression: &str) -> bool {
        let scope = self.extension_scope.get().map_or("", String::as_str);
        let workers = self.find(|it| it.kind == "service_worker" && it.url.starts_with(scope));
        let Some(worker) = workers.first() else {
            return false;
        };
        let Ok(session) = self.pipe.attach(&worker.target_id).await else {
            return false;
        };
        // A driver's auto-attach pauses a worker that starts again, too early for `let_go` to resume it.
        let _ = session
            .call("Runtime.runIfWaitingForDebugger", json!({}))
            .await;
        let params = json!({ "expression": expression, "awaitPromise": true, "silent": true });
        let reply = session.call("Runtime.evaluate", params).await;
        reply.is_ok_and(|reply| reply.get("exceptionDetails").is_none())
    }

    /// Keeps the targets' scripts from running. It waits for one that is running now to end.
    pub async fn pause_scripts(&self, targets: impl Iterator<Item = &TargetInfo>) {
        let pause = async |id: String| {
            // One that has gone meanwhile runs nothing.
            let Ok(session) = self.pipe.attach(&id).await else {
                return;
            };
            let _ = session
                .call(DISABLE_SCRIPTS, json!({ "value": true }))
                .await;
            self.paused.lock().push((id, session));
        };
        let ids: Vec<_> = targets.map(|it| it.target_id.clone()).collect();
        join_all(ids.into_iter().map(pause)).await;
    }

    /// A tab may be waiting to hear how a sign-in in another went.
    pub async fn resume_scripts(&self) {
        self.resume_where(|_| true).await;
    }

    pub async fn resume_scripts_in(&self, target_id: &str) {
        self.resume_where(|id| id == target_id).await;
    }

    async fn resume_where(&self, is_wanted: impl Fn(&str) -> bool) {
        let paused: Vec<_> = self
            .paused
            .lock()
            .extract_if(.., |(id, _)| is_wanted(id))
            .collect();
        let calls = paused
            .iter()
            .map(|(_, session)| session.call(DISABLE_SCRIPTS, json!({ "value": false })));
        let _ = timeout(LEAVE_PATIENCE, join_all(calls)).await;
    }

    pub async fn clear_cache(&self) -> Result<()> {
        self.any()
            .await?
            .call("Network.clearBrowserCache", json!({}))
            .await
            .map(drop)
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
                self.close(&target.target_id);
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
pub async fn load(session: &OwnSession, url: &str) -> Result<()> {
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

pub fn would_not_load() -> Error {
    Code::PageChanged.because(
        "This sign-in starts by loading the page afresh, and it would not load. Open the sign-in \
         page in a new tab, close the old one and call again.",
    )
}

pub fn not_responding() -> Error {
    Code::Timeout.because("A tab is not responding. Close it or its dialog and call again.")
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
