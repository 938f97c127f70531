//! One running browser: its start, its pairing, its drivers and its end.

mod checkout;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocket;
use encoding_rs::UTF_8;
use extension_core::error::{Code, Error, Result};
use extension_core::uri::{PageUrl, Site};
use parking_lot::Mutex;
use seal::{CardSealRequest, Cookies, SealRequest, SealStatus, Sealed, SealedCard, SecretMatcher};
use serde_json::{Value, json};
use tokio::io::BufReader;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::OnceCell;
use tokio::time::{sleep, timeout};

pub use self::checkout::CardInPage;
use crate::Settings;
use crate::chromium::launch::{Process, find_browser};
use crate::chromium::pipe::{MAX_MESSAGE_BYTES, Message, Pipe, read_message};
use crate::chromium::profile::Profile;
use crate::filter::bounds::Bounds;
use crate::filter::commands::Rules;
use crate::filter::driver::{self, Outbox};
use crate::filter::router::{DriverId, SessionRouter};
use crate::filter::withheld::Released;
use crate::fresh::{TabAddresses, cookies_of};
use crate::intercept::{Expectation, Interceptor};
use crate::pages::{Pages, not_responding};
use crate::responses::Responses;
use crate::suspension::Suspension;

const CLEARING_PATIENCE: Duration = Duration::from_secs(2);
const MAX_UNLOADABLE: usize = 64;
const PAIRING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Browser {
    pipe: Arc<Pipe>,
    router: Arc<Mutex<SessionRouter>>,
    pages: Pages,
    network: Arc<Interceptor>,
    responses: Arc<Responses>,
    process: tokio::sync::Mutex<Option<Process>>,
    unloadable: Mutex<VecDeque<String>>,
    prepared: OnceCell<()>,
    follows_a_crash: bool,
}

impl Browser {
    /// Runs `prepare` unless it has succeeded in this browser before. Other callers wait for it.
    pub async fn prepare_once(&self, prepare: impl Future<Output = Result<()>>) -> Result<()> {
        self.prepared.get_or_try_init(|| prepare).await.copied()
    }

    /// Whether the profile may have got back what its last browser deleted.
    pub fn follows_a_crash(&self) -> bool {
        self.follows_a_crash
    }

    /// Serves one driver until it disconnects or the browser exits.
    pub async fn serve(self: Arc<Self>, socket: WebSocket) {
        let attached = self
            .pipe
            .call(None, "Target.attachToBrowserTarget", json!({}))
            .await;
        let Some(id) = attached
            .ok()
            .and_then(|it| it["sessionId"].as_str().map(DriverId::from))
        else {
            return;
        };
        let (outbox, deliveries) = Outbox::new();
        self.router.lock().connect(&id, outbox);
        let suspensions = self.router.lock().suspensions.subscribe();
        let take_command = |text: &str| {
            let mut router = self.router.lock();
            let may_act = !router.is_suspended();
            if may_act {
                router.on_command(&id, text);
            }
            may_act
        };
        driver::converse(socket, deliveries, suspensions, take_command).await;
        self.router.lock().disconnect(&id);
    }

    /// Starts the extension's worker if the browser has stopped it.
    pub async fn wake_extension(&self) {
        if let Err(error) = self.start_worker().await {
            tracing::warn!(%error, "could not wake the extension");
        }
    }

    /// Gives the extension its bridge credentials, in place of any that it had or has dropped.
    pub async fn pair(&self, credentials: &Value) -> Result<()> {
        let scope = self.pages.extension_scope.get().map_or("", String::as_str);
        // A page can redirect to the extension. That loads nothing, but the extension will not
        // stay paired while a tab has its address.
        for tab in self
            .pages
            .find(|it| it.kind == "page" && it.url.starts_with(scope))
        {
            let close = json!({ "targetId": tab.target_id });
            // It may have closed by itself.
            let _ = self.pipe.call(None, "Target.closeTarget", close).await;
        }
        // A new worker is listed a moment before it has the extension APIs.
        let stored = json!({ "bridge": credentials, "guarded": true });
        let store = format!("chrome.storage.session.set({stored})");
        let stored = async {
            while !self.pages.run_in_extension(&store).await && self.is_running() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        match timeout(PAIRING_PATIENCE, stored).await {
            Ok(()) if self.is_running() => Ok(()),
            _ => Err(Code::Timeout.because("the extension's worker never ran.")),
        }
    }

    pub fn expect_seal(&self) -> Expectation {
        self.network.expect_seal()
    }

    /// The cookies that a request from this page could carry. See [`seal::Policy::cookies`].
    pub fn cookies_of(&self, page: &PageUrl) -> impl Future<Output = Result<Cookies>> + use<> {
        let (pipe, page) = (Arc::clone(&self.pipe), page.clone());
        // Started now, so that the browser answers while the gate decides.
        let reading = tokio::spawn(async move { cookies_of(&pipe, &page).await });
        async { reading.await.unwrap_or_else(|_| Err(not_responding())) }
    }

    pub fn tab_addresses(&self) -> TabAddresses {
        TabAddresses(self.pages.find(|it| it.kind == "page"))
    }

    /// Holds a password or a code for 30 s, to be swapped for its stand-in as a request leaves.
    pub async fn seal(&self, request: SealRequest) -> Result<Sealed> {
        request.password.iter().try_for_each(seal::check_length)?;
        let realm = request.frame.realm().to_owned();
        let sealed = self.network.seal(request).await?;
        let withheld = &mut self.router.lock().withheld;
        sealed
            .password_stand_in
            .iter()
            .for_each(|it| withheld.add_stand_in(it));
        if let Some(stand_in) = &sealed.code_stand_in {
            // A few digits are in many messages by chance, so it is masked as a short secret is.
            let matcher = Arc::new(SecretMatcher::new(stand_in.as_str().into(), UTF_8));
            withheld.add_released(Released { matcher, realm });
        }
        Ok(sealed)
    }

    /// Takes back a seal's secrets if it has been stopped, and gives its status as of that moment.
    pub fn withdraw_if_stopped(&self, sealed: &Sealed) -> SealStatus {
        self.network.withdraw_if_stopped(sealed)
    }

    /// Notes that a form does not survive being loaded afresh. `page` is its address, or the id of
    /// its document.
    pub fn note_unloadable(&self, page: &str) {
        let mut unloadable = self.unloadable.lock();
        if unloadable.len() == MAX_UNLOADABLE {
            unloadable.pop_front();
        }
        unloadable.push_back(page.to_owned());
    }

    pub fn is_unloadable(&self, page: &str) -> bool {
        self.unloadable.lock().iter().any(|it| it == page)
    }

    /// Holds a card for 30 s, to be swapped for its stand-ins as they leave.
    pub async fn seal_card(&self, request: CardSealRequest) -> Result<SealedCard> {
        let stand_in = request.number_stand_in.as_str().into();
        let sealed = self.network.seal_card(request).await?;
        self.router.lock().withheld.add_card_stand_in(stand_in);
        Ok(sealed)
    }

    pub fn suspend_drivers(&self) -> Suspension {
        Suspension::begin(self.pages.clone(), Arc::clone(&self.network))
    }

    /// Ends whatever session the profile has on the site and its subdomains. `used` are origins
    /// that it is known to have signed in at, on this site or others.
    pub async fn sign_out(&self, site: &Site, used: &BTreeSet<String>) -> Result<()> {
        let _suspension = self.suspend_drivers();
        self.network
            .spend_seals(|frame| crate::pages::is_within(frame, site));
        self.pages.sign_out(site, used).await
    }

    pub(crate) async fn start(
        settings: &Settings,
        profile: &Profile,
        credentials: Value,
    ) -> Result<Arc<Self>> {
        let executable = find_browser(settings.executable.as_deref())?;
        let failed = |cause: String| -> Error {
            Code::NoBrowser.because(format!(
                "{} did not start: {} Check that it is a current Chromium or Chrome. Without a \
                 display, start the relay with --headless.",
                executable.display(),
                cause.trim_end(),
            ))
        };
        profile
            .prepare()
            .await
            .map_err(|error| failed(format!("its profile: {error}.")))?;
        let follows_a_crash = !profile.was_closed().await;
        let (process, commands, messages) = Process::spawn(&executable, settings, profile)
            .map_err(|error| failed(format!("{error}.")))?;

        let pipe = Arc::new(Pipe::new(commands));
        let bounds = Bounds::new(&settings.own_origins);
        let rules = Rules {
            bounds: bounds.clone(),
            downloads: profile.downloads(),
        };
        let router = Arc::new(Mutex::new(SessionRouter::new(Arc::clone(&pipe), rules)));
        let pages = Pages::new(Arc::clone(&pipe), Arc::clone(&router), settings.page_script);
        let browser = Arc::new(Self {
            network: Arc::new(Interceptor::new(Arc::clone(&pipe), pages.clone(), bounds)),
            responses: Arc::new(Responses::new(pages.clone())),
            router,
            pages,
            pipe,
            process: Some(process).into(),
            unloadable: Mutex::default(),
            prepared: OnceCell::new(),
            follows_a_crash,
        });
        tokio::spawn(browser.listen(messages));

        let Err(error) = browser.set_up(settings, &credentials).await else {
            return Ok(browser);
        };
        browser.stop().await;
        let process = browser.process.lock().await.take();
        let complaint = match process {
            Some(process) => process.complaint().await,
            None => String::new(),
        };
        Err(failed(match error.code {
            Code::NoBrowser => format!("it exited at once. {complaint}"),
            _ => error.message,
        }))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.pipe.is_open()
    }

    pub(crate) async fn stop(&self) {
        // An echo that was loaded as an image is in the cache, where the guard never saw it.
        if self.network.has_watches() {
            let _ = timeout(CLEARING_PATIENCE, self.pages.clear_cache()).await;
        }
        self.pipe.tell(None, "Browser.close", json!({}));
        self.pipe.close();
        self.router.lock().disconnect_all();
        if let Some(process) = &mut *self.process.lock().await {
            process.end().await;
        }
    }

    /// Reads the pipe to its end. It holds no `Browser`, so that dropping one closes it.
    fn listen(&self, messages: Receiver) -> impl Future<Output = ()> + use<> {
        let pipe = Arc::clone(&self.pipe);
        let router = Arc::clone(&self.router);
        let network = Arc::clone(&self.network);
        let responses = Arc::clone(&self.responses);
        async move {
            let mut messages = BufReader::with_capacity(1 << 16, messages);
            let log = |error: &_| tracing::error!(%error, "closing a browser");
            while let Ok(Some(text)) = read_message(&mut messages, MAX_MESSAGE_BYTES)
                .await
                .inspect_err(log)
            {
                let Ok(message) = serde_json::from_str::<Message>(&text) else {
                    continue;
                };
                match (message.method, message.session_id) {
                    (None, _) if pipe.settle(&message) => {}
                    (None, _) => router.lock().on_reply(message),
                    (Some("Fetch.requestPaused"), None)
                        if network.defer_for_card(&message, &responses) => {}
                    (Some("Fetch.requestPaused"), None) => network.on_paused(&message),
                    (Some("Fetch.authRequired"), None) => network.on_challenge(&message),
                    (Some(_), _) if pipe.notify(&message) || responses.on_event(&message) => {}
                    (Some(_), _) => router.lock().on_event(message),
                }
            }
            pipe.close();
            router.lock().disconnect_all();
        }
    }

    async fn set_up(&self, settings: &Settings, credentials: &Value) -> Result<()> {
        self.network.enable().await?;
        self.responses.start().await?;
        let everything = json!({ "discover": true, "filter": [{}] });
        self.pipe
            .call(None, "Target.setDiscoverTargets", everything)
            .await?;
        let path = json!({ "path": settings.extension_dir.to_string_lossy() });
        let loaded = self
            .pipe
            .call(None, "Extensions.loadUnpacked", path)
            .await?;
        let id = loaded["id"].as_str().unwrap_or_default();
        self.pages
            .extension_scope
            .get_or_init(|| format!("chrome-extension://{id}/"));
        self.pair(credentials).await
    }

    async fn start_worker(&self) -> Result<()> {
        let session = self.pages.any().await?;
        session.call("ServiceWorker.enable", json!({})).await?;
        let scope = json!({ "scopeURL": self.pages.extension_scope.get() });
        session
            .call("ServiceWorker.startWorker", scope)
            .await
            .map(drop)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.pipe.close();
    }
}
