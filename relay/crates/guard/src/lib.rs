//! The guarded browsers. The relay holds each one's only debugging pipe, and an agent's driver
//! reaches the browser through that pipe, on the guard's terms.

mod browser;
pub mod chromium;
pub mod filter;
mod fresh;
mod intercept;
mod pages;
mod responses;
mod suspension;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use extension_core::error::{Code, Result};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

pub use self::browser::{Browser, CardInPage};
pub use self::chromium::launch::find_browser;
pub use self::chromium::pipe::MAX_MESSAGE_BYTES;
pub use self::fresh::{FreshTab, Reload, TabAddresses};
use crate::chromium::profile::Profile;
pub use crate::intercept::Expectation;
pub use crate::suspension::{Suspension, TabEnding};

#[derive(Clone)]
pub struct Settings {
    pub profiles_dir: PathBuf,
    /// Tells this vault's profiles from any other's in that folder.
    pub vault_id: String,
    /// The unpacked extension.
    pub extension_dir: PathBuf,
    /// The script with which the guard reads and restores a page that it loads afresh.
    pub page_script: &'static str,
    /// The browser to run, if not the one that the platform's conventions find.
    pub executable: Option<PathBuf>,
    pub headless: bool,
    /// The relay and its console, which neither a driver nor a page may reach.
    pub own_origins: Vec<Url>,
}

pub struct Guard {
    settings: Settings,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    is_shut_down: AtomicBool,
}

/// The place of one profile's browser.
#[derive(Default)]
struct Slot {
    /// Held while the browser starts or stops.
    turn: tokio::sync::Mutex<()>,
    browser: Mutex<Option<Arc<Browser>>>,
}

impl Guard {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            slots: Mutex::default(),
            is_shut_down: AtomicBool::new(false),
        }
    }

    /// The running browser with this id. If there is none, starts it, loads the extension and
    /// pairs it with `credentials()`.
    pub async fn start(
        &self,
        id: &str,
        credentials: impl FnOnce() -> Value + Send,
    ) -> Result<Arc<Browser>> {
        let profile = Profile::new(&self.settings.profiles_dir, id)?;
        let slot = self.slot(id);
        let _turn = slot.turn.lock().await;
        if self.is_shut_down.load(Ordering::SeqCst) {
            return Err(Code::Unavailable.because("The relay is stopping. Start it again."));
        }
        if let Some(browser) = self.running(id) {
            return Ok(browser);
        }
        slot.stop().await;
        let browser = Browser::start(&self.settings, &profile, credentials()).await?;
        *slot.browser.lock() = Some(Arc::clone(&browser));
        if let Err(error) = profile.mark_as_of(&self.settings.vault_id).await {
            tracing::warn!(%error, id, "could not mark a browser profile");
        }
        Ok(browser)
    }

    /// The ids of this vault's profiles on disk, in whichever workspace.
    pub fn profiles(&self) -> Vec<String> {
        let Settings {
            profiles_dir,
            vault_id,
            ..
        } = &self.settings;
        let folders = std::fs::read_dir(profiles_dir)
            .into_iter()
            .flatten()
            .flatten();
        let ids = folders.filter_map(|folder| folder.file_name().into_string().ok());
        ids.filter(|id| Profile::new(profiles_dir, id).is_ok_and(|it| it.is_of(vault_id)))
            .collect()
    }

    pub fn running(&self, id: &str) -> Option<Arc<Browser>> {
        let slot = self.slots.lock().get(id).cloned()?;
        slot.browser
            .lock()
            .clone()
            .filter(|browser| browser.is_running())
    }

    pub async fn stop(&self, id: &str) {
        let slot = self.slot(id);
        let _turn = slot.turn.lock().await;
        slot.stop().await;
    }

    /// Stops the browser with this id and deletes its profile.
    pub async fn remove(&self, id: &str) {
        let Ok(profile) = Profile::new(&self.settings.profiles_dir, id) else {
            return;
        };
        let slot = self.slot(id);
        let _turn = slot.turn.lock().await;
        slot.stop().await;
        if let Err(error) = profile.delete().await {
            tracing::error!(%error, id, "could not delete a browser profile");
        }
    }

    /// Closes every browser in good order, so that its cookies reach the disk.
    pub async fn shutdown(&self) {
        self.is_shut_down.store(true, Ordering::SeqCst);
        let slots: Vec<_> = self.slots.lock().values().cloned().collect();
        join_all(slots.iter().map(|slot| async {
            let _turn = slot.turn.lock().await;
            slot.stop().await;
        }))
        .await;
    }

    fn slot(&self, id: &str) -> Arc<Slot> {
        Arc::clone(self.slots.lock().entry(id.to_owned()).or_default())
    }
}

impl Slot {
    async fn stop(&self) {
        let browser = self.browser.lock().take();
        if let Some(browser) = browser {
            browser.stop().await;
        }
    }
}
