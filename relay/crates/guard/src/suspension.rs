//! A direct fill. The real value goes into the page while no driver can act or listen.

use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::PageUrl;
use seal::encoding_named;
use seal::{SecretMatcher, check_length};
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::filter::switchboard::REMOVE_SCRIPT;
use crate::filter::withheld::Released;
use crate::intercept::Interceptor;
use crate::pages::Pages;

const SCRIPT_PATIENCE: Duration = Duration::from_secs(5);
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// While it lives, drivers' commands wait and they are told only that pages come and go.
pub struct Suspension {
    pages: Pages,
    network: Arc<Interceptor>,
}

/// Proof that a frame's document was loaded during a suspension, and so holds no driver's script.
pub struct CleanTab {
    target_id: String,
    frame_origin: String,
}

impl CleanTab {
    pub fn covers(&self, frame: &PageUrl) -> bool {
        self.frame_origin == frame.origin()
    }
}

impl Suspension {
    pub(crate) fn begin(pages: Pages, network: Arc<Interceptor>) -> Self {
        pages.switchboard.lock().suspend();
        Self { pages, network }
    }

    /// Loads the tab that shows `top` afresh, without anything that a driver planted in it or at
    /// the origin of `frame`.
    pub async fn clean_tab(&self, top: &PageUrl, frame: &PageUrl) -> Result<CleanTab> {
        timeout(SCRIPT_PATIENCE, self.take_out_scripts())
            .await
            .map_err(|_| {
                Code::Timeout
                    .because("A tab is not responding. Close it or its dialog and call again.")
            })??;
        let target_id = self.pages.renew(&top.origin(), &frame.origin()).await?;
        self.pages
            .switchboard
            .lock()
            .renewed
            .insert(target_id.clone());
        Ok(CleanTab {
            target_id,
            frame_origin: frame.origin(),
        })
    }

    /// To be called before `password` is written into `frame`. From then on it is scrubbed from
    /// the site's responses, and masked in what drivers are sent.
    pub async fn release(
        &self,
        _: &CleanTab,
        frame: &PageUrl,
        password: &Secret,
        encoding: &str,
    ) -> Result<()> {
        self.network
            .watch_released(self.mask(frame, password, encoding)?, frame.site())
            .await
    }

    /// The same for a card's number. A checkout cannot be loaded afresh, so a script that a driver
    /// planted in `frame` will see it.
    pub async fn release_card(&self, frame: &PageUrl, number: &Secret) -> Result<()> {
        self.network
            .watch_released(self.mask(frame, number, "")?, frame.site())
            .await
    }

    /// Masks a one-time code or a security code, which is too short to look for in responses.
    pub fn release_code(&self, frame: &PageUrl, code: &Secret) -> Result<()> {
        self.mask(frame, code, "").map(drop)
    }

    /// Ends only once these tabs are gone, with whatever they still hold, or else the browser is.
    pub async fn end_by_closing(self, tabs: Vec<CleanTab>) {
        let closing = async {
            for CleanTab { target_id, .. } in tabs {
                self.pages
                    .pipe
                    .tell(None, "Target.closeTarget", json!({ "targetId": target_id }));
                while !self.pages.find(|it| it.target_id == target_id).is_empty() {
                    sleep(LOOK_EVERY).await;
                }
            }
        };
        if timeout(CLOSE_PATIENCE, closing).await.is_err() {
            self.pages.pipe.close();
        }
    }

    fn mask(&self, frame: &PageUrl, secret: &Secret, encoding: &str) -> Result<Arc<SecretMatcher>> {
        check_length(secret)?;
        let matcher = self.network.matcher(secret, encoding_named(encoding));
        let released = Released {
            matcher: Arc::clone(&matcher),
            realm: frame.realm().to_owned(),
        };
        self.pages
            .switchboard
            .lock()
            .withheld
            .add_released(released);
        Ok(matcher)
    }

    async fn take_out_scripts(&self) -> Result<()> {
        let scripts = loop {
            if let Some(scripts) = self.pages.switchboard.lock().take_out_scripts() {
                break scripts;
            }
            sleep(LOOK_EVERY).await;
        };
        // All are sent before any is awaited, so that none is left in if one fails.
        let removals = scripts.iter().map(|(session, identifier)| {
            self.pages.pipe.call(
                Some(session),
                REMOVE_SCRIPT,
                json!({ "identifier": identifier }),
            )
        });
        futures_util::future::join_all(removals)
            .await
            .into_iter()
            .try_for_each(|it| it.map(drop))
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        self.pages.switchboard.lock().resume();
    }
}
