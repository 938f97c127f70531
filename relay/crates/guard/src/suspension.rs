//! Holding the drivers off, for a page that is loaded afresh or is given a real secret.

use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::PageUrl;
use seal::{SecretMatcher, check_length, encoding_named};
use tokio::sync::OwnedMutexGuard;
use tokio::time::{sleep, timeout};

use crate::filter::withheld::Released;
use crate::fresh::{FreshTab, Reload};
use crate::intercept::{Interceptor, hide_cookies};
use crate::pages::{Pages, not_responding};

const SCRIPT_PATIENCE: Duration = Duration::from_secs(5);
const ERASE_PATIENCE: Duration = Duration::from_secs(20);
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// While it lives, drivers' commands wait and they are told only that pages come and go.
pub struct Suspension {
    pages: Pages,
    network: Arc<Interceptor>,
    /// One sign-in at a time loads pages afresh, since each stops the scripts in other tabs.
    turn: Option<OwnedMutexGuard<()>>,
    /// The newest last.
    tabs: Vec<FreshTab>,
    /// The password that a page has been given.
    released: Option<(Secret, Arc<SecretMatcher>, PageUrl)>,
}

/// What became of a tab that a password was put in.
#[derive(Clone, Copy, PartialEq)]
pub enum TabEnding {
    Kept,
    /// Its scripts held on to the password.
    Reloaded,
    /// It stopped responding.
    Closed,
}

impl Suspension {
    pub(crate) fn begin(pages: Pages, network: Arc<Interceptor>) -> Self {
        pages.router.lock().suspend();
        Self {
            pages,
            network,
            turn: None,
            tabs: Vec::new(),
            released: None,
        }
    }

    pub async fn load_afresh(&mut self, reload: &Reload<'_>) -> Result<&mut FreshTab> {
        if self.turn.is_none() {
            self.turn = Some(Arc::clone(&self.pages.fresh_turn).lock_owned().await);
        }
        timeout(SCRIPT_PATIENCE, self.take_out_overrides())
            .await
            .map_err(|_| not_responding())??;
        let tab = FreshTab::load(&self.pages, reload).await?;
        self.pages
            .router
            .lock()
            .renewed
            .insert(tab.target_id.clone());
        Ok(self.tabs.push_mut(tab))
    }

    /// The tab in which this frame's document was loaded afresh, if it was.
    pub fn fresh_tab(&self, frame: &PageUrl) -> Option<&FreshTab> {
        self.tabs.iter().rfind(|tab| tab.covers(frame))
    }

    pub fn loads(&self) -> usize {
        self.tabs.len()
    }

    /// Refuses if another tab could read what a page at `top` is given, once drivers are resumed.
    pub fn require_only_tab(&self, top: &PageUrl) -> Result<()> {
        let origin = top.origin();
        let tabs = self
            .pages
            .find(|it| it.kind == "page" && it.origin() == origin);
        if tabs.len() == 1 && !self.pages.router.lock().targets.has_linked_tabs() {
            return Ok(());
        }
        Err(Code::Conflict.because(format!(
            "A direct fill needs one tab on {origin}, and no tab that another opened: their \
             scripts could watch it. Close the other tabs and call again."
        )))
    }

    /// To be called before `password` is written into `frame`, which must have been loaded afresh.
    /// From then on it is scrubbed from the site's responses, and masked in what drivers are sent.
    pub async fn release(
        &mut self,
        frame: &PageUrl,
        password: &Secret,
        encoding: &str,
    ) -> Result<()> {
        self.fresh_tab(frame)
            .ok_or_else(extension_core::plan::changed)?;
        let matcher = self.mask(frame, password, encoding)?;
        self.released = Some((password.clone(), Arc::clone(&matcher), frame.clone()));
        self.network.watch_released(matcher, frame.site()).await
    }

    /// The same for a card's number. A checkout cannot be loaded afresh, so it needs no clean tab.
    pub async fn release_card(&self, frame: &PageUrl, number: &Secret) -> Result<()> {
        self.network
            .watch_released(self.mask(frame, number, "")?, frame.site())
            .await
    }

    /// Masks a one-time code or a security code, which is too short to look for in responses.
    pub fn release_code(&self, frame: &PageUrl, code: &Secret) -> Result<()> {
        self.mask(frame, code, "").map(drop)
    }

    /// Resumes the drivers once no page has a password that it was given. `is_stuck` means that the
    /// page did not empty its fields, and `keeps_password` that the owner lets it go on holding it.
    pub async fn end(mut self, is_stuck: bool, keeps_password: bool) -> TabEnding {
        self.released.take_if(|_| keeps_password);
        let erased = async {
            if is_stuck {
                None
            } else {
                timeout(ERASE_PATIENCE, self.erase()).await.ok()?.ok()
            }
        };
        let ending = match erased.await {
            Some(true) => TabEnding::Reloaded,
            None if self.released.is_some() => TabEnding::Closed,
            _ => TabEnding::Kept,
        };
        if ending == TabEnding::Closed {
            self.close_tabs().await;
        }
        for tab in self.tabs.iter_mut().rev() {
            tab.put_back().await;
        }
        ending
    }

    /// Says whether the tab had to be loaded again.
    async fn erase(&self) -> Result<bool> {
        let Some((password, matcher, frame)) = &self.released else {
            return Ok(false);
        };
        hide_cookies(&self.pages.pipe, &frame.site(), |_, value| {
            matcher.is_in(value.as_bytes())
        })
        .await?;
        match self.fresh_tab(frame) {
            Some(tab) => tab.erase(password, matcher).await,
            None => Ok(false),
        }
    }

    /// Returns only once the tabs are gone, with whatever they still hold, or else the browser is.
    async fn close_tabs(&self) {
        let closing = async {
            for FreshTab { target_id, .. } in &self.tabs {
                self.pages.close(target_id);
                while !self.pages.find(|it| it.target_id == *target_id).is_empty() {
                    sleep(LOOK_EVERY).await;
                }
            }
        };
        if timeout(CLOSE_PATIENCE, closing).await.is_err() {
            self.pages.pipe.close();
        }
    }

    fn mask(&self, frame: &PageUrl, secret: &Secret, encoding: &str) -> Result<Arc<SecretMatcher>> {
        let secret = &secret.into();
        check_length(secret)?;
        let matcher = self.network.matcher(secret, encoding_named(encoding));
        let released = Released {
            matcher: Arc::clone(&matcher),
            realm: frame.realm().to_owned(),
        };
        let mut router = self.pages.router.lock();
        router.withheld.add_released(released);
        router.has_released = true;
        Ok(matcher)
    }

    pub(crate) async fn take_out_overrides(&self) -> Result<()> {
        let commands = loop {
            if let Some(commands) = self.pages.router.lock().take_out_overrides() {
                break commands;
            }
            sleep(LOOK_EVERY).await;
        };
        // All are sent before any is awaited, so that none is left in if one fails.
        let calls = commands.iter().map(|(session, method, params)| {
            self.pages.pipe.call(Some(session), method, params.clone())
        });
        futures_util::future::join_all(calls)
            .await
            .into_iter()
            .try_for_each(|it| it.map(drop))
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        if self.turn.is_some() {
            self.network.end_freshness();
            // The browser undoes what a session has set as that session ends.
            self.pages.paused.lock().clear();
        }
        self.pages.router.lock().resume();
    }
}
