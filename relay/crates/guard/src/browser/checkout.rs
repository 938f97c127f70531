//! What a payment asks of the browser: the checkout as its server sent it, and the safety of the
//! frames that get a real card.

use std::sync::Arc;
use std::time::Duration;

use extension_core::checkout::{Processor, Receiver};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::PageUrl;
use futures_util::future::join_all;
use seal::{ServedCheckout, Shop};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::Browser;
use crate::chromium::pipe::OwnSession;
use crate::filter::targets::TargetInfo;
use crate::pages::Pages;
use crate::suspension::Suspension;

const EMPTY_PATIENCE: Duration = Duration::from_secs(5);
const CRASH_PATIENCE: Duration = Duration::from_millis(500);
const CLOSE_PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(10);
/// A frame with no field, such as a bank's challenge, never had the card and is left as it is.
const RELOAD_IF_IT_HAS_FIELDS: &str =
    "Boolean(document.querySelector('input:not([type=hidden])')) && (location.reload(), true)";

/// The real card is in a page, and no driver can act until this has ended.
pub struct CardInPage {
    suspension: Suspension,
    pages: Pages,
    tabs: Vec<TargetInfo>,
    /// The origin of the processor's frames, unless the card is in the tab's own page.
    frame_origin: Option<String>,
    /// With those frames. One cannot be opened once a frame hangs.
    sessions: Vec<OwnSession>,
}

impl Browser {
    /// Drivers are kept out of the frames of those that encrypt.
    pub fn set_processors(&self, processors: Vec<Processor>) {
        let router = &mut *self.router.lock();
        router
            .card_frames
            .set_processors(processors, &router.targets);
    }

    /// The checkout at `page`, as its server sent it.
    pub async fn served_checkout(
        &self,
        page: &PageUrl,
        receiver: &Receiver,
        is_shared: bool,
    ) -> Arc<ServedCheckout> {
        let shop = Shop {
            page: page.clone(),
            documents: self.responses.documents_in(&self.responses.tabs_at(page)),
            is_shared,
            processor: receiver.processor.clone(),
        };
        self.responses.served(shop).await
    }

    /// The whole address of each frame of another site that would get the card.
    pub fn receiving_frames(&self, page: &PageUrl, receiver: &Receiver) -> Vec<String> {
        if receiver.url.shares_owner_with(page) {
            return Vec::new();
        }
        let frames = self.responses.frames_in(&self.responses.tabs_at(page));
        let frames = frames
            .into_iter()
            .filter(|it| it.origin() == receiver.url.origin());
        frames
            .map(|it| it.url)
            .chain([receiver.url.as_str().to_owned()])
            .collect()
    }

    /// Refuses unless the processor has frames of its own, and no driver has had a hand in them.
    pub fn require_untouched_frames(&self, receiver: &PageUrl) -> Result<()> {
        let origin = receiver.origin();
        let frames = self
            .pages
            .find(|it| it.kind == "iframe" && it.origin() == origin);
        let router = self.router.lock();
        let is_touched = |it: &TargetInfo| {
            router.card_frames.is_touched(&it.target_id) || router.rewritten.has(&it.url)
        };
        if !frames.is_empty() && !frames.iter().any(is_touched) {
            return Ok(());
        }
        Err(Code::Conflict.because(format!(
            "The card fields at {origin} would get the real card, and a script of your browser \
             tool's may be in them, so nothing was filled. Close every tab that shows a page or \
             a frame from {}, open the shop's checkout again and call again.",
            receiver.realm()
        )))
    }

    /// Suspends the drivers, so that the real card can be written into `receiver`.
    pub async fn expose_card(
        &self,
        page: &PageUrl,
        receiver: &PageUrl,
        number: &Secret,
        cvc: Option<&Secret>,
    ) -> Result<CardInPage> {
        let suspension = self.suspend_drivers();
        let is_in_frames = receiver.realm() != page.realm();
        if is_in_frames {
            // A frame that came to the processor's origin now would run a driver's scripts beside the card.
            timeout(EMPTY_PATIENCE, suspension.take_out_overrides())
                .await
                .map_err(|_| {
                    Code::Timeout
                        .because("A tab is not responding. Close it or its dialog and call again.")
                })??;
            self.require_untouched_frames(receiver)?;
        }
        suspension.release_card(receiver, number).await?;
        cvc.iter()
            .try_for_each(|cvc| suspension.release_code(receiver, cvc))?;
        let mut in_page = CardInPage {
            suspension,
            pages: self.pages.clone(),
            tabs: self.responses.tabs_at(page),
            frame_origin: is_in_frames.then(|| receiver.origin()),
            sessions: Vec::new(),
        };
        for frame in in_page.frames() {
            let session = self.pipe.attach(&frame.target_id).await;
            in_page.sessions.extend(session.ok());
        }
        Ok(in_page)
    }
}

impl CardInPage {
    /// Lets the drivers go on once the card is out of the page. If the page does not respond, its
    /// tab is closed first, and this gives `false`.
    pub async fn end(self) -> bool {
        let is_empty = timeout(EMPTY_PATIENCE, self.empty()).await == Ok(true);
        if !is_empty && timeout(CLOSE_PATIENCE, self.close_tabs()).await.is_err() {
            self.pages.pipe.close();
        }
        drop(self.suspension);
        is_empty
    }

    /// The processor's script may keep the card in a variable, so its frames are loaded again.
    async fn empty(&self) -> bool {
        let tabs = self.tabs.iter().map(|tab| self.responds(tab));
        if self.frame_origin.is_none() {
            return join_all(tabs).await.into_iter().all(|it| it);
        }
        let frames = self.frames();
        let reloads = frames.iter().map(|frame| async {
            while self.exists(frame) && self.reload(frame).await.is_err() {
                sleep(LOOK_EVERY).await;
            }
        });
        join_all(reloads).await;
        true
    }

    /// A page that responds has also served the extension, which cleared its fields.
    async fn responds(&self, tab: &TargetInfo) -> bool {
        let asked = async {
            let session = self.pages.pipe.attach(&tab.target_id).await?;
            session
                .call("Runtime.evaluate", json!({ "expression": "0" }))
                .await
        };
        asked.await.is_ok() || !self.exists(tab)
    }

    async fn reload(&self, frame: &TargetInfo) -> Result<()> {
        let session = self.pages.pipe.attach(&frame.target_id).await?;
        let document = async || {
            let tree = session.call("Page.getFrameTree", json!({})).await;
            tree.map(|it| it["frameTree"]["frame"]["loaderId"].clone())
        };
        let old = document().await?;
        let reload = json!({ "expression": RELOAD_IF_IT_HAS_FIELDS });
        let has_fields =
            session.call("Runtime.evaluate", reload).await?["result"]["value"] != false;
        while has_fields && document().await? == old {
            sleep(LOOK_EVERY).await;
        }
        Ok(())
    }

    async fn close_tabs(&self) {
        // A frame's process outlives its tab while it hangs, and would be given the next checkout.
        let crashes = self
            .sessions
            .iter()
            .map(|it| it.call("Page.crash", json!({})));
        let _ = timeout(CRASH_PATIENCE, join_all(crashes)).await;
        for tab in &self.tabs {
            let close = json!({ "targetId": tab.target_id });
            self.pages.pipe.tell(None, "Target.closeTarget", close);
        }
        // With no tab known, the wait runs out and the whole browser is closed.
        while self.tabs.is_empty() || self.tabs.iter().any(|it| self.exists(it)) {
            sleep(LOOK_EVERY).await;
        }
    }

    fn frames(&self) -> Vec<TargetInfo> {
        self.pages
            .find(|it| it.kind == "iframe" && Some(it.origin()) == self.frame_origin)
    }

    fn exists(&self, target: &TargetInfo) -> bool {
        !self
            .pages
            .find(|it| it.target_id == target.target_id)
            .is_empty()
    }
}
