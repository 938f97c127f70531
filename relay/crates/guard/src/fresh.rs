//! Loading a tab afresh, so that the page is the site's own: without a driver's scripts, answers,
//! headers, cookies or stored items, and out of reach of its other tabs.
//!
//! Drivers must be suspended throughout. What the agent had typed or ticked is entered again, and
//! what was set aside is put back at the end.

mod cookies;
mod document;
mod memory;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use extension_core::classify::opens_sign_in;
use extension_core::error::{Code, Error, Result};
use extension_core::outcome::CUES;
use extension_core::secret::{Secret, random};
use extension_core::uri::PageUrl;
use parking_lot::Mutex;
use seal::{FreshPage, SecretMatcher, is_id, is_part_of_a_visit};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

pub use self::cookies::cookies_of;
use self::document::Document;
use crate::chromium::pipe::OwnSession;
use crate::filter::targets::TargetInfo;
use crate::pages::{Pages, load, not_responding, would_not_load};

const TAB_PATIENCE: Duration = Duration::from_secs(5);
const RELOAD_PATIENCE: Duration = Duration::from_secs(15);
const LOAD_PATIENCE: Duration = Duration::from_secs(5);
const MAX_PRESSES: usize = 4;

/// Which tab to load, and how.
pub struct Reload<'a> {
    /// The extension's id for the tab.
    pub tab_id: u32,
    pub top: &'a PageUrl,
    /// The frame with the form.
    pub frame: &'a PageUrl,
    /// Where the tabs were when the sign-in began, if it is to begin there again.
    pub start: Option<&'a TabAddresses>,
    /// Stand-ins that an earlier try may have left in the form.
    pub stand_ins: &'a [String],
}

/// Each tab's address at one moment.
#[derive(Default)]
pub struct TabAddresses(pub(crate) Vec<TargetInfo>);

/// Proof that a frame's document was loaded during a suspension, and so holds no driver's script.
pub struct FreshTab {
    pub(crate) target_id: String,
    pages: Pages,
    /// The browser's cache stays off while this lives.
    session: Arc<OwnSession>,
    origins: [String; 2],
    frame: PageUrl,
    addresses: Arc<Mutex<Vec<String>>>,
    page: FreshPage,
    before: Before,
    cookies: Vec<Value>,
    pressed: HashSet<String>,
    /// The scripts of other tabs had to be stopped.
    has_other_tabs: bool,
}

/// What the page held before it was loaded afresh.
#[derive(Default)]
struct Before {
    inputs: Vec<Value>,
    /// By origin.
    stored: Vec<(String, Vec<Value>)>,
    /// Where a driver last clicked, and how far the page was scrolled.
    click: Option<Value>,
}

impl FreshTab {
    pub(crate) async fn load(pages: &Pages, reload: &Reload<'_>) -> Result<Self> {
        let leaving = timeout(TAB_PATIENCE, Self::leave(pages, reload));
        let (mut tab, address) = leaving.await.map_err(|_| not_responding())??;
        let arriving = timeout(RELOAD_PATIENCE, tab.arrive(&address)).await;
        if let Err(error) = arriving.unwrap_or_else(|_| Err(would_not_load())) {
            tab.put_back().await;
            return Err(error);
        }
        // A form that is sent before the page's own scripts have run may not be sent their way.
        let loaded = async { tab.top().await?.call("loaded", json!([])).await };
        let _ = timeout(LOAD_PATIENCE, loaded).await;
        Ok(tab)
    }

    /// Another tab may reach into this one as soon as its scripts run again.
    pub fn covers(&self, frame: &PageUrl) -> bool {
        let is_within_reach = self.has_other_tabs && self.pages.paused.lock().is_empty();
        self.frame.origin() == frame.origin() && !is_within_reach
    }

    /// What the driver has had a say in.
    pub fn page(&self) -> FreshPage {
        let mut addresses = self.addresses.lock().clone();
        let is_on_site =
            |it: &String| PageUrl::parse(it).is_some_and(|it| it.realm() == self.frame.realm());
        // From its first address on, the site chooses.
        addresses.truncate(
            addresses
                .iter()
                .position(is_on_site)
                .map_or(usize::MAX, |at| at + 1),
        );
        FreshPage {
            addresses,
            ..self.page.clone()
        }
    }

    /// Clicks the next thing that may bring up the form, and says whether there was one.
    pub async fn press_next(&mut self) -> bool {
        let pressing = async {
            let top = self.top().await?;
            let captions = top.call("captions", json!([])).await?;
            let captions = captions
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let untried = captions
                .filter(|it| !self.pressed.contains(*it) && self.pressed.len() < MAX_PRESSES);
            let best = untried
                .filter_map(|it| Some((opens_sign_in(it)?, it)))
                .min_by_key(|(rank, _)| *rank);
            if let Some((_, caption)) = best {
                self.pressed.insert(caption.to_owned());
                top.call("press", json!([caption])).await?;
            } else if let Some(click) = self.before.click.take() {
                top.call("pressAt", click).await?;
            } else {
                return Ok(false);
            }
            Ok::<_, Error>(true)
        };
        // A page cannot be read while it navigates, which a click may have made it do.
        timeout(TAB_PATIENCE, pressing)
            .await
            .is_ok_and(|pressed| pressed.unwrap_or(true))
    }

    /// To be called once the form shows. Enters what the agent had entered.
    pub async fn take_up_form(&mut self) -> Result<()> {
        let reading = async {
            for document in self.documents().await? {
                let sign_out = json!([CUES.sign_out]);
                self.page.is_signed_in |= document.call("has", sign_out).await? == true;
                let mut texts = document.call("databaseTexts", json!([])).await?;
                if document.origin == self.frame.origin() {
                    let typed = document.call("enter", json!([self.before.inputs])).await?;
                    texts = json!(
                        [texts, typed]
                            .map(|it| it.as_array().cloned().unwrap_or_default())
                            .concat()
                    );
                }
                self.page
                    .texts
                    .extend(serde_json::from_value::<Vec<String>>(texts).unwrap_or_default());
            }
            Ok(())
        };
        timeout(TAB_PATIENCE, reading)
            .await
            .map_err(|_| not_responding())?
    }

    /// Puts back the cookies and stored items that the site has not replaced.
    pub(crate) async fn put_back(&mut self) {
        let stored = std::mem::take(&mut self.before.stored);
        let restoring = async {
            cookies::put_back(&self.pages.pipe, std::mem::take(&mut self.cookies)).await?;
            for (origin, items) in stored {
                let shown = self
                    .documents()
                    .await?
                    .into_iter()
                    .find(|it| it.origin == origin);
                let document = match shown {
                    Some(document) => document,
                    None => Document::hidden(&self.pages, &origin).await?,
                };
                document.call("restore", json!([items])).await?;
            }
            Ok::<_, Error>(())
        };
        if !matches!(timeout(TAB_PATIENCE, restoring).await, Ok(Ok(()))) {
            tracing::warn!("could not put back all that a site had stored before its sign-in");
        }
    }

    /// Takes a password that the page was given out of its reach, and loads the page again if its
    /// scripts hold on to it. Says whether it had to.
    pub(crate) async fn erase(
        &self,
        password: &Secret,
        matcher: &Arc<SecretMatcher>,
    ) -> Result<bool> {
        let is_own = |it: &TargetInfo| it.kind != "page" && self.origins.contains(&it.origin());
        let mut is_kept = false;
        for target in self
            .pages
            .find(|it| it.target_id == self.target_id || is_own(it) && it.runs_scripts())
        {
            // One that has gone meanwhile holds nothing.
            let Ok(session) = self.pages.pipe.attach(&target.target_id).await else {
                continue;
            };
            if memory::erase(&session, self.pages.script, password, matcher).await? {
                is_kept = true;
                if target.kind.ends_with("_worker") {
                    self.pages.close(&target.target_id);
                }
            }
        }
        if is_kept {
            let address = self
                .pages
                .find(|it| it.target_id == self.target_id)
                .pop()
                .map(|it| it.url);
            load(&self.session, "about:blank").await?;
            load(&self.session, address.as_deref().unwrap_or("about:blank")).await?;
        }
        Ok(is_kept)
    }

    /// Stops every script that could reach the tab, notes what the page holds, and leaves it.
    /// Gives the address to come back to.
    async fn leave(pages: &Pages, reload: &Reload<'_>) -> Result<(Self, String)> {
        let (top, frame) = (reload.top, reload.frame);
        let on_site = pages
            .router
            .lock()
            .targets
            .in_realms(&[top.realm(), frame.realm()]);
        let related = pages.router.lock().targets.with_families(&on_site);
        pages
            .pause_scripts(related.iter().filter(|it| it.shows_documents()))
            .await;
        let target = find_tab(pages, reload).await?;
        let session = Arc::new(pages.pipe.attach(&target.target_id).await?);
        let mut tab = Self {
            target_id: target.target_id.clone(),
            pages: pages.clone(),
            session,
            origins: [top.origin(), frame.origin()],
            frame: frame.clone(),
            addresses: Arc::default(),
            page: FreshPage::default(),
            before: Before::default(),
            cookies: Vec::new(),
            pressed: HashSet::new(),
            has_other_tabs: related
                .iter()
                .any(|it| it.kind == "page" && it.target_id != target.target_id),
        };
        let earlier = reload
            .start
            .and_then(|tabs| tabs.0.iter().find(|it| it.target_id == target.target_id));
        let address = tab.entry_address(&earlier.unwrap_or(&target).url).await?;
        tab.set_aside_page(reload.stand_ins).await?;
        // By way of a blank page, because an address with a fragment would only scroll.
        load(&tab.session, "about:blank").await?;
        pages.resume_scripts_in(&target.target_id).await;
        on_site
            .iter()
            .filter(|it| it.kind == "shared_worker")
            .for_each(|it| pages.close(&it.target_id));
        Ok((tab, address))
    }

    async fn set_aside_page(&mut self, stand_ins: &[String]) -> Result<()> {
        let top = self.top().await?;
        top.call("forgetName", json!([])).await?;
        let click = self.pages.router.lock().last_click_in(&self.target_id);
        if let Some([x, y]) = click {
            self.before.click = Some(json!([x, y, top.call("scrolled", json!([])).await?]));
        }
        for document in self.documents().await? {
            let list = |value: Value| value.as_array().cloned().unwrap_or_default();
            if document.origin == self.frame.origin() {
                let mut inputs = list(document.call("inputs", json!([])).await?);
                inputs.retain(|input| stand_ins.iter().all(|it| input["value"] != *it));
                self.before.inputs.extend(inputs);
            }
            let mut items = list(document.call("stored", json!([])).await?);
            let is_kept =
                |item: &mut Value| is_part_of_a_visit(item["key"].as_str().unwrap_or_default());
            let kept: Vec<_> = items.extract_if(.., is_kept).collect();
            let texts = document.call("itemTexts", json!([kept])).await?;
            self.page
                .texts
                .extend(serde_json::from_value::<Vec<String>>(texts).unwrap_or_default());
            if !items.is_empty() {
                document.call("remove", json!([items])).await?;
                self.before.stored.push((document.origin.clone(), items));
            }
        }
        Ok(())
    }

    async fn arrive(&mut self, address: &str) -> Result<()> {
        for origin in &self.origins {
            let planted =
                json!({ "origin": origin, "storageTypes": "service_workers,cache_storage" });
            self.session
                .call("Storage.clearDataForOrigin", planted)
                .await?;
        }
        self.cookies = cookies::set_aside(&self.pages.pipe, &self.session, &self.origins).await?;
        let (addresses, top_frame) = (Arc::clone(&self.addresses), self.target_id.clone());
        self.session.listen(move |event| {
            let is_request = event.method == Some("Network.requestWillBeSent");
            let Some(params) = is_request.then(|| event.params::<Value>()).flatten() else {
                return;
            };
            if params["type"] == "Document" && params["frameId"] == top_frame {
                let text = |name| params["request"][name].as_str().unwrap_or_default();
                addresses
                    .lock()
                    .push([text("url"), text("urlFragment")].concat());
            }
        });
        // A script that a driver answered a request with is in the renderer's memory cache.
        self.session.call("Network.enable", json!({})).await?;
        self.session
            .call("Network.setCacheDisabled", json!({ "cacheDisabled": true }))
            .await?;
        load(&self.session, address).await
    }

    /// An id in the path could name a tenant as well as a sign-in. If a redirect put it there, the
    /// tab starts before that redirect, so that the site chooses the id again.
    async fn entry_address(&self, address: &str) -> Result<String> {
        let history = self
            .session
            .call("Page.getNavigationHistory", json!({}))
            .await?;
        let mut entries = history["entries"].as_array().into_iter().flatten();
        let opened = entries
            .rfind(|it| it["url"] == address)
            .and_then(|it| it["userTypedURL"].as_str());
        let url = PageUrl::parse(address).ok_or_else(would_not_load)?;
        let has_new_id = |opened: &&str| {
            PageUrl::parse(opened).is_some()
                && url
                    .as_str()
                    .split('/')
                    .any(|it| is_id(it) && !opened.contains(it))
        };
        Ok(opened.filter(has_new_id).unwrap_or(address).to_owned())
    }

    async fn top(&self) -> Result<Document> {
        Document::open(&self.pages, &self.session, &self.target_id, String::new()).await
    }

    /// The tab's documents at the page's origin and at the form's.
    async fn documents(&self) -> Result<Vec<Document>> {
        let mut documents = Document::all(&self.pages, &self.session, &self.origins).await?;
        // A frame of another site has a target of its own.
        let is_form = |it: &TargetInfo| it.kind == "iframe" && it.origin() == self.origins[1];
        for frame in self
            .pages
            .find(is_form)
            .iter()
            .filter(|_| self.origins[0] != self.origins[1])
        {
            let session = Arc::new(self.pages.pipe.attach(&frame.target_id).await?);
            documents.extend(Document::all(&self.pages, &session, &self.origins).await?);
        }
        Ok(documents)
    }
}

/// The extension and the protocol have different ids for a tab. Where the address does not tell
/// tabs apart, the extension marks its tab's address with a fragment.
async fn find_tab(pages: &Pages, reload: &Reload<'_>) -> Result<TargetInfo> {
    let mut tabs = pages.find(|it| it.kind == "page" && it.origin() == reload.top.origin());
    if tabs.len() <= 1 {
        return tabs.pop().ok_or_else(would_not_load);
    }
    let (id, mark) = (reload.tab_id, format!("#{}", u128::from_be_bytes(random())));
    let marking = format!(
        "chrome.tabs.get({id}).then((tab) => chrome.tabs.update({id}, {{ url: new URL('{mark}', tab.url).href }}))"
    );
    pages
        .run_in_extension(&marking)
        .await
        .then_some(())
        .ok_or_else(would_not_load)?;
    loop {
        if let Some(marked) = pages
            .find(|it| it.kind == "page" && it.url.ends_with(&mark))
            .pop()
        {
            return tabs
                .into_iter()
                .find(|it| it.target_id == marked.target_id)
                .ok_or_else(|| {
                    Code::PageChanged
                        .because("The tab went to another site. Look at it, then call again.")
                });
        }
        sleep(Duration::from_millis(5)).await;
    }
}
