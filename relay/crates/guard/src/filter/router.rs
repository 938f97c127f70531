//! Many drivers on one pipe. Each has a browser session of its own, and may use only that session
//! and those that descend from it.

mod events;
mod overrides;
mod payments;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::sync::watch;

use self::overrides::{ADD_SCRIPT, ExtraHeaders, REMOVE_SCRIPT, SET_HEADERS, Scripts};
use crate::chromium::pipe::{Message, Pipe, raw};
use crate::filter::card_frames::CardFrames;
use crate::filter::commands::{Params, Refusal, Rules, Scope};
use crate::filter::driver::Outbox;
use crate::filter::rewritten::Rewritten;
use crate::filter::targets::{TargetInfo, Targets};
use crate::filter::withheld::{Withheld, script_cookies};
use crate::filter::worlds::Worlds;

const MAX_DRIVERS: usize = 32;
const MAX_UNANSWERED_COMMANDS: usize = 4096;
/// Chromium gives up on the pipe at a message of 100 MB.
const MAX_UNANSWERED_BYTES: usize = 64 << 20;

const PARSE_ERROR: i32 = -32700;
const SERVER_ERROR: i32 = -32000;
const NO_SESSION: i32 = -32001;

/// A driver goes by the id of its browser session.
pub type DriverId = Arc<str>;

pub struct SessionRouter {
    pipe: Arc<Pipe>,
    rules: Rules,
    pub targets: Targets,
    pub card_frames: CardFrames,
    pub rewritten: Rewritten,
    pub withheld: Withheld,
    /// How many fills are holding the drivers off.
    pub suspensions: watch::Sender<usize>,
    /// One of them has put a real secret in a page, whose requests drivers must then not see.
    pub has_released: bool,
    /// The tabs that were loaded afresh for them.
    pub renewed: HashSet<String>,
    drivers: HashMap<DriverId, Driver>,
    sessions: HashMap<String, Session>,
    /// By the id that the command has on the pipe.
    unanswered: HashMap<i64, Unanswered>,
}

struct Driver {
    outbox: Outbox,
    unanswered_commands: usize,
    unanswered_bytes: usize,
}

#[derive(Default)]
struct Session {
    driver: DriverId,
    /// `None` for the driver's browser session.
    parent: Option<String>,
    target_id: String,
    is_wide: bool,
    worlds: Worlds,
    scripts: Scripts,
    headers: Option<ExtraHeaders>,
    /// Where in the window its driver last pressed the mouse.
    last_click: Option<[f64; 2]>,
    /// The targets whose creation this session was told of.
    announced: HashSet<String>,
}

struct Unanswered {
    driver: DriverId,
    session_id: String,
    id: i64,
    method: String,
    /// The network request whose body it asks for.
    body_of: Option<String>,
    size: usize,
}

impl SessionRouter {
    pub fn new(pipe: Arc<Pipe>, rules: Rules) -> Self {
        Self {
            pipe,
            rules,
            targets: Targets::default(),
            card_frames: CardFrames::default(),
            rewritten: Rewritten::default(),
            withheld: Withheld::default(),
            suspensions: watch::Sender::new(0),
            has_released: false,
            renewed: HashSet::new(),
            drivers: HashMap::new(),
            sessions: HashMap::new(),
            unanswered: HashMap::new(),
        }
    }

    /// Past the limit, or with the browser gone, drops the outbox, which ends the connection.
    pub fn connect(&mut self, driver: &DriverId, outbox: Outbox) {
        if self.drivers.len() >= MAX_DRIVERS || !self.pipe.is_open() {
            tracing::warn!(
                "turned a driver away: its browser is gone or has {MAX_DRIVERS} already"
            );
            return;
        }
        let session = Session {
            driver: Arc::clone(driver),
            is_wide: true,
            ..Session::default()
        };
        self.sessions.insert(driver.to_string(), session);
        let state = Driver {
            outbox,
            unanswered_commands: 0,
            unanswered_bytes: 0,
        };
        self.drivers.insert(Arc::clone(driver), state);
    }

    pub fn disconnect(&mut self, driver: &str) {
        self.drivers.remove(driver);
        self.forget_session(driver);
        self.pipe.tell(
            None,
            "Target.detachFromTarget",
            json!({ "sessionId": driver }),
        );
    }

    pub fn disconnect_all(&mut self) {
        for driver in self.drivers.keys().cloned().collect::<Vec<_>>() {
            self.disconnect(&driver);
        }
    }

    pub fn suspend(&mut self) {
        self.suspensions.send_modify(|count| *count += 1);
    }

    pub fn resume(&mut self) {
        self.suspensions.send_modify(|count| *count -= 1);
        if !self.is_suspended() {
            self.has_released = false;
            self.put_back_overrides();
        }
    }

    pub fn last_click_in(&self, target_id: &str) -> Option<[f64; 2]> {
        self.sessions
            .values()
            .filter(|it| it.target_id == target_id)
            .find_map(|it| it.last_click)
    }

    pub fn is_suspended(&self) -> bool {
        *self.suspensions.borrow() > 0
    }

    pub fn on_command(&mut self, driver: &DriverId, text: &str) {
        // Were a guess masked on its way back, the driver would know that it was right.
        self.withheld
            .retain_released(|released| !released.matcher.is_in(text.as_bytes()));
        let command: Message = serde_json::from_str(text).unwrap_or_default();
        let (Some(id), Some(method)) = (command.id, command.method) else {
            let reason = "A command is a JSON object with an integer id and a string method.";
            return self.refuse(driver, &command, PARSE_ERROR, reason);
        };
        let session_id = command
            .session_id
            .filter(|id| !id.is_empty())
            .unwrap_or(driver);
        let Some(session) = self.session_of(driver, session_id) else {
            return self.refuse(
                driver,
                &command,
                NO_SESSION,
                "Session with given id not found.",
            );
        };
        let pipe_id = self.pipe.next_id();
        let checked = self.check(session, method, command.params, text.len());
        let checked = checked.and_then(|it| self.check_for_payments(session_id, method, it));
        let params = match checked.and_then(|it| self.track(session_id, pipe_id, method, it)) {
            Ok(params) => params,
            Err(Refusal::Absent(words)) => {
                return self.refuse(driver, &command, SERVER_ERROR, words);
            }
            Err(Refusal::Because(reason)) => {
                let words = format!("Blindfill refused {method:.80}: {reason}.");
                return self.refuse(driver, &command, SERVER_ERROR, &words);
            }
        };
        if method == "Browser.close" {
            // The browser is the relay's. For this driver, it is enough that it goes away.
            let result = raw(&json!({}));
            let reply = Message {
                method: None,
                params: None,
                result: Some(&result),
                ..command
            };
            self.deliver(driver, reply);
            return self.disconnect(driver);
        }

        let Some(state) = self.drivers.get_mut(driver) else {
            return;
        };
        state.unanswered_commands += 1;
        state.unanswered_bytes += text.len();
        let asks_for_body = matches!(
            method,
            "Network.getRequestPostData" | "Network.getResponseBody"
        );
        let unanswered = Unanswered {
            driver: Arc::clone(driver),
            session_id: session_id.to_owned(),
            id,
            method: method.to_owned(),
            body_of: asks_for_body
                .then(|| params.get("requestId").ok().flatten().unwrap_or_default()),
            size: text.len(),
        };
        self.unanswered.insert(pipe_id, unanswered);
        self.pipe
            .send(pipe_id, Some(session_id), method, Some(&raw(&params)));
    }

    pub fn on_reply(&mut self, reply: Message) {
        let session = reply.session_id.and_then(|id| self.sessions.get_mut(id));
        let added_script = session.and_then(|session| session.scripts.on_reply(&reply));
        let Some(command) = reply.id.and_then(|id| self.unanswered.remove(&id)) else {
            return;
        };
        release(&mut self.drivers, &command);
        // Only now is it certain that the request's events have been seen.
        if command
            .body_of
            .is_some_and(|id| self.withheld.is_private_request(&id))
        {
            let asked = Message {
                id: Some(command.id),
                session_id: Some(&command.session_id),
                ..reply
            };
            let words = format!(
                "Blindfill refused {}: that body may hold a password.",
                command.method
            );
            return self.refuse(&command.driver, &asked, SERVER_ERROR, &words);
        }
        let filtered = match command.method.as_str() {
            "Network.getAllCookies" | "Network.getCookies" | "Storage.getCookies" => {
                reply.result.map(script_cookies)
            }
            "Target.getTargets" => reply.result.map(|_| self.visible_targets(&reply)),
            _ => added_script,
        };
        let reply = Message {
            id: Some(command.id),
            session_id: Some(&command.session_id),
            result: filtered.as_deref().or(reply.result),
            ..reply
        };
        self.deliver(&command.driver, reply);
    }

    fn check(
        &self,
        session: &Session,
        method: &str,
        params: Option<&RawValue>,
        size: usize,
    ) -> Result<Params, Refusal> {
        let has_room = self.drivers.get(&session.driver).is_some_and(|driver| {
            driver.unanswered_commands < MAX_UNANSWERED_COMMANDS
                && driver.unanswered_bytes + size <= MAX_UNANSWERED_BYTES
        });
        if !has_room {
            return Err(
                "a driver may have 4096 commands, of 64 MiB in all, awaiting replies".into(),
            );
        }
        let mut params = Params::parse(params)?;
        let scope = Scope {
            rules: &self.rules,
            targets: &self.targets,
            worlds: &session.worlds,
            is_wide: session.is_wide,
        };
        scope.check(method, &mut params)?;
        let named: Option<String> = if method == "Target.detachFromTarget" {
            params.get("sessionId")?
        } else {
            None
        };
        if named.is_some_and(|id| self.session_of(&session.driver, &id).is_none()) {
            return Err(Refusal::Absent("No session with given id"));
        }
        Ok(params)
    }

    fn track(
        &mut self,
        session_id: &str,
        pipe_id: i64,
        method: &str,
        mut params: Params,
    ) -> Result<Params, Refusal> {
        match (method, self.sessions.get_mut(session_id)) {
            (ADD_SCRIPT, Some(session)) => session.scripts.add(pipe_id, &params)?,
            (SET_HEADERS, Some(session)) => session.headers = Some(ExtraHeaders::new(&params)),
            ("Page.navigate", Some(session)) => session.last_click = None,
            ("Input.dispatchMouseEvent", Some(session))
                if params.get::<String>("type")?.as_deref() == Some("mousePressed") =>
            {
                session.last_click = params.get("x")?.zip(params.get("y")?).map(Into::into);
            }
            (REMOVE_SCRIPT, Some(session)) => session.scripts.remove(&mut params)?,
            _ => {}
        }
        Ok(params)
    }

    fn session_of(&self, driver: &DriverId, session_id: &str) -> Option<&Session> {
        self.sessions
            .get(session_id)
            .filter(|session| session.driver == *driver)
    }

    fn visible_targets(&self, reply: &Message) -> Box<RawValue> {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listing {
            target_infos: Vec<Box<RawValue>>,
        }
        let mut infos = reply.result::<Listing>().unwrap_or_default().target_infos;
        infos.retain(|info| {
            serde_json::from_str::<TargetInfo>(info.get())
                .is_ok_and(|info| info.is_web_content() && self.targets.is_visible(&info.target_id))
        });
        raw(&HashMap::from([("targetInfos", infos)]))
    }

    fn refuse(&mut self, driver: &str, command: &Message, code: i32, message: &str) {
        tracing::debug!(message, "refused a driver's command");
        let error = raw(&json!({ "code": code, "message": message }));
        let Message { id, session_id, .. } = *command;
        self.deliver(
            driver,
            Message {
                id,
                session_id,
                error: Some(&error),
                ..Message::default()
            },
        );
    }

    /// The one way out to a driver.
    fn deliver(&mut self, driver: &str, message: Message) {
        let Some(state) = self.drivers.get(driver) else {
            return;
        };
        let session_id = message.session_id.filter(|id| *id != driver);
        self.withheld
            .retain_released(|it| self.targets.shows(&it.realm));
        let Some(text) = self.withheld.mask(
            Message {
                session_id,
                ..message
            }
            .to_text(),
        ) else {
            return;
        };
        if !state.outbox.push(text) {
            tracing::warn!("disconnected a driver that does not read what it is sent");
            self.disconnect(driver);
        }
    }

    /// The browser says no more of a detached session, its descendants or their commands.
    fn forget_session(&mut self, session_id: &str) {
        let mut gone = vec![session_id.to_owned()];
        while let Some(id) = gone.pop() {
            self.sessions.remove(&id);
            let children = self
                .sessions
                .iter()
                .filter(|(_, it)| it.parent.as_ref() == Some(&id));
            gone.extend(children.map(|(child, _)| child.clone()));
        }
        let is_orphan = |_: &i64, it: &mut Unanswered| !self.sessions.contains_key(&it.session_id);
        for (_, command) in self.unanswered.extract_if(is_orphan) {
            release(&mut self.drivers, &command);
        }
    }
}

fn release(drivers: &mut HashMap<DriverId, Driver>, command: &Unanswered) {
    if let Some(driver) = drivers.get_mut(&command.driver) {
        driver.unanswered_commands -= 1;
        driver.unanswered_bytes -= command.size;
    }
}
