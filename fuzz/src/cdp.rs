//! The CDP filter, between two drivers and a browser that the input plays.
//!
//! Each line is one step:
//!
//! ```text
//! A{…}  B{…}   a driver's command
//! <{…}         an event from the browser
//! ={…}         the result of the last command that reached the browser
//! !            a direct fill begins, or ends
//! ```
//!
//! In what the browser says, `%S` is a stand-in and `%R` a password that a page was given.

mod browser;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use encoding_rs::UTF_8;
use guard::chromium::pipe::Message;
use guard::filter::allowlist;
use guard::filter::bounds::Bounds;
use guard::filter::commands::Rules;
use guard::filter::driver::{Deliveries, Outbox};
use guard::filter::router::{DriverId, SessionRouter};
use guard::filter::withheld::Released;
use seal::SecretMatcher;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use self::browser::{Browser, PRIVATE, RELEASED, STAND_IN};

const REALM: &str = "a.test";
const RELAY_PORT: u16 = 7411;
/// Written apart from the allowlist, so that a mistake there is caught too.
const NEVER_SENT: &[&str] = &[
    "DOM.setFileInputFiles",
    "Debugger.",
    "Extensions.",
    "HeapProfiler.",
    "Memory.",
    "ServiceWorker.",
    "Target.createBrowserContext",
    "Target.exposeDevToolsProtocol",
    "Target.sendMessageToTarget",
    "Tracing.",
];
/// A tab with a session for each driver, and the extension's worker.
const OPENING: &str = r#"
<{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":"X","type":"service_worker","url":"chrome-extension://x/w.js"}}}
<{"method":"Target.attachedToTarget","sessionId":"A","params":{"sessionId":"a","targetInfo":{"targetId":"T","type":"page","url":"https://a.test/"}}}
<{"method":"Target.attachedToTarget","sessionId":"B","params":{"sessionId":"b","targetInfo":{"targetId":"T","type":"page","url":"https://a.test/"}}}"#;

static MATCHER: LazyLock<Arc<SecretMatcher>> =
    LazyLock::new(|| SecretMatcher::new(RELEASED.into(), UTF_8).into());

pub fn check(input: &[u8]) -> usize {
    let Ok(script) = str::from_utf8(input) else {
        return 0;
    };
    // The fuzzer picks constants out of comparisons. A secret that it knows is none.
    if MATCHER.is_in(input) || script.contains(PRIVATE) || script.contains(STAND_IN) {
        return 0;
    }
    let mut rig = Rig::new();
    OPENING.lines().for_each(|line| rig.step(line));
    rig.router.withheld.add_stand_in(STAND_IN);
    let released = Released {
        matcher: Arc::clone(&MATCHER),
        realm: REALM.to_owned(),
    };
    rig.router.withheld.add_released(released);
    (rig.was_closed, rig.passed) = (false, 0);
    script.lines().for_each(|line| rig.step(line));
    rig.passed
}

struct Rig {
    router: SessionRouter,
    browser: Browser,
    drivers: [Driver; 2],
    /// The released password is masked until its site's last page closes.
    was_closed: bool,
    /// Commands that reached the browser, and events and results that reached a driver.
    passed: usize,
}

struct Driver {
    id: DriverId,
    inbox: Deliveries,
    /// The sessions that it has been told of.
    sessions: HashSet<String>,
}

impl Rig {
    fn new() -> Self {
        let (browser, pipe) = Browser::start();
        let own = Url::parse(&format!("http://127.0.0.1:{RELAY_PORT}")).expect("an address");
        let rules = Rules {
            bounds: Bounds::new(&[own]),
            downloads: "downloads".into(),
        };
        let mut router = SessionRouter::new(pipe, rules);
        let drivers = ["A", "B"].map(|id| {
            let (outbox, inbox) = Outbox::new();
            router.connect(&id.into(), outbox);
            Driver {
                id: id.into(),
                inbox,
                sessions: [id.to_owned()].into(),
            }
        });
        Self {
            router,
            browser,
            drivers,
            was_closed: false,
            passed: 0,
        }
    }

    fn step(&mut self, line: &str) {
        let is_suspended = self.router.is_suspended();
        match line.split_at_checked(1).unwrap_or_default() {
            (id @ ("A" | "B"), command) if !is_suspended => self.command(id, command),
            ("<", event) => {
                if let Some(text) = Browser::event(event, is_suspended) {
                    serde_json::from_str(&text)
                        .into_iter()
                        .for_each(|it| self.router.on_event(it));
                }
            }
            ("=", result) => {
                if let Some(text) = self.browser.reply(result) {
                    serde_json::from_str(&text)
                        .into_iter()
                        .for_each(|it| self.router.on_reply(it));
                }
            }
            ("!", "") if is_suspended => self.router.resume(),
            ("!", "") => {
                self.router.suspend();
                self.router.has_released = true;
            }
            _ => return,
        }
        self.browser.read();
        self.was_closed |= !self.router.targets.shows(REALM);
        for driver in &mut self.drivers {
            while let Some(text) = driver.inbox.try_next() {
                assert!(
                    self.was_closed || !text.contains(RELEASED),
                    "a password in {text}"
                );
                self.passed += usize::from(driver.judge_delivery(&text));
            }
        }
    }

    fn command(&mut self, id: &str, command: &str) {
        let driver = &self.drivers[usize::from(id == "B")];
        self.router.on_command(&driver.id, command);
        for text in self.browser.read() {
            let sent: Message = serde_json::from_str(&text).expect("the browser can read it");
            // The guard's own, as it lets go of a driver.
            if sent.session_id.is_none() {
                assert_eq!(sent.method, Some("Target.detachFromTarget"));
                assert_eq!(sent.params(), Some(json!({ "sessionId": id })));
                continue;
            }
            driver.judge_command(&sent, &self.router);
            self.passed += 1;
        }
    }
}

impl Driver {
    fn judge_command(&self, sent: &Message, router: &SessionRouter) {
        let (method, session) = (
            sent.method.expect("a method"),
            sent.session_id.unwrap_or_default(),
        );
        assert!(
            allowlist::check(method).is_ok(),
            "{method} is not on the allowlist"
        );
        assert!(
            !NEVER_SENT.iter().any(|it| method.starts_with(it)),
            "{method} passed"
        );
        assert!(
            self.sessions.contains(session),
            "{session} is not this driver's session"
        );
        let params: BTreeMap<String, &RawValue> = sent.params().expect("an object");
        let param = |name: &str| -> Value {
            params
                .get(name)
                .and_then(|it| serde_json::from_str(it.get()).ok())
                .unwrap_or_default()
        };
        if let Some(target) = param("targetId").as_str() {
            assert!(
                router.targets.is_visible(target),
                "a hidden target was named"
            );
        }
        match method {
            "Fetch.continueRequest" | "Page.navigate" | "Target.createTarget" => {
                if let Some(url) = param("url").as_str().filter(|url| !url.is_empty()) {
                    let url = Url::parse(url).expect("an address");
                    let schemes = ["http", "https", "data", "about", "blob"];
                    assert!(schemes.contains(&url.scheme()), "a driver opened {url}");
                    assert_ne!(url.port(), Some(RELAY_PORT), "a driver opened the relay");
                }
            }
            "Runtime.evaluate" => assert!(param("contextId").is_null(), "a world by its number"),
            "Security.setIgnoreCertificateErrors" => assert_eq!(param("ignore"), false),
            "Target.attachToTarget" => assert_eq!(param("flatten"), true),
            _ => {}
        }
    }

    /// Says whether it is anything but a refusal.
    fn judge_delivery(&mut self, text: &str) -> bool {
        assert!(!text.contains(STAND_IN), "a stand-in in {text}");
        assert!(!text.contains(PRIVATE), "a credential in {text}");
        let message: Value = serde_json::from_str(text).expect("the driver can read it");
        if message.get("error").is_some() {
            return false;
        }
        let session = message["sessionId"].as_str().unwrap_or(&self.id);
        assert!(
            self.sessions.contains(session),
            "another driver's message: {text}"
        );
        let params = &message["params"];
        let address = match message["method"].as_str().unwrap_or_default() {
            "Runtime.executionContextCreated" => &params["context"]["origin"],
            "Target.attachedToTarget" => {
                self.sessions
                    .insert(params["sessionId"].as_str().unwrap_or_default().to_owned());
                &params["targetInfo"]["url"]
            }
            "Target.targetCreated" | "Target.targetInfoChanged" => &params["targetInfo"]["url"],
            _ => &Value::Null,
        };
        let is_extension = address
            .as_str()
            .is_some_and(|it| it.starts_with("chrome-extension:"));
        assert!(!is_extension, "the extension is shown in {text}");
        true
    }
}
