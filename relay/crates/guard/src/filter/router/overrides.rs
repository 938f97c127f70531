//! What drivers have set that outlasts a page: scripts for every new document, and extra headers.
//!
//! Loading a page afresh takes them out and puts them back. That changes the scripts' ids in the
//! browser, so drivers are given ids of ours.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::SessionRouter;
use crate::chromium::pipe::{Message, raw};
use crate::filter::commands::{Params, Refusal};

pub const ADD_SCRIPT: &str = "Page.addScriptToEvaluateOnNewDocument";
pub const REMOVE_SCRIPT: &str = "Page.removeScriptToEvaluateOnNewDocument";
pub const SET_HEADERS: &str = "Network.setExtraHTTPHeaders";
const MAX_SCRIPT_BYTES_PER_SESSION: usize = 64 << 20;

pub struct ExtraHeaders {
    params: Box<RawValue>,
    is_taken_out: bool,
}

impl ExtraHeaders {
    pub fn new(params: &Params) -> Self {
        Self {
            params: raw(params),
            is_taken_out: false,
        }
    }
}

pub struct Script {
    /// The id, on the pipe, of the command that first added it.
    id: i64,
    params: Box<RawValue>,
    /// An empty script only names a world, which a driver cannot do without.
    is_inert: bool,
    place: Place,
}

enum Place {
    /// Awaiting the reply to the command with this id.
    Arriving(i64),
    /// In the browser, under this identifier.
    Present(String),
    TakenOut,
}

#[derive(Deserialize)]
struct Added {
    identifier: String,
}

#[derive(Default)]
pub struct Scripts(Vec<Script>);

impl Scripts {
    pub fn add(&mut self, id: i64, params: &Params) -> Result<(), Refusal> {
        let source: String = params.get("source")?.unwrap_or_default();
        let is_comment =
            source.starts_with("//") && source.bytes().all(|it| (b' '..=b'~').contains(&it));
        let params = raw(params);
        let held: usize = self.0.iter().map(|script| script.params.get().len()).sum();
        if held + params.get().len() > MAX_SCRIPT_BYTES_PER_SESSION {
            return Err("a session may have 64 MiB of such scripts".into());
        }
        let is_inert = source.is_empty() || is_comment;
        self.0.push(Script {
            id,
            params,
            is_inert,
            place: Place::Arriving(id),
        });
        Ok(())
    }

    pub fn remove(&mut self, params: &mut Params) -> Result<(), Refusal> {
        let id = params
            .get::<String>("identifier")?
            .and_then(|id| id.parse().ok());
        let index = self.0.iter().position(|script| Some(script.id) == id);
        let Some((index, Place::Present(identifier))) = index.map(|it| (it, &self.0[it].place))
        else {
            return Err(Refusal::Absent("Script not found"));
        };
        params.set("identifier", identifier);
        self.0.remove(index);
        Ok(())
    }

    /// If the reply is about a script that was added, the result to give the driver.
    pub fn on_reply(&mut self, reply: &Message) -> Option<Box<RawValue>> {
        let is_awaited =
            |it: &Script| matches!(it.place, Place::Arriving(id) if Some(id) == reply.id);
        let index = self.0.iter().position(is_awaited)?;
        let Some(Added { identifier }) = reply.result() else {
            self.0.remove(index);
            return None;
        };
        self.0[index].place = Place::Present(identifier);
        Some(raw(&json!({ "identifier": self.0[index].id.to_string() })))
    }
}

impl SessionRouter {
    /// The session, method and parameters of each command that takes one out, or `None` while a
    /// script is still arriving.
    pub fn take_out_overrides(&mut self) -> Option<Vec<(String, &'static str, Value)>> {
        let mut scripts = self
            .sessions
            .values()
            .flat_map(|session| &session.scripts.0);
        if scripts.any(|script| !script.is_inert && matches!(script.place, Place::Arriving(_))) {
            return None;
        }
        let mut taken = Vec::new();
        for (session_id, session) in &mut self.sessions {
            if let Some(headers) = &mut session.headers {
                headers.is_taken_out = true;
                taken.push((session_id.clone(), SET_HEADERS, json!({ "headers": {} })));
            }
            for script in session
                .scripts
                .0
                .iter_mut()
                .filter(|script| !script.is_inert)
            {
                if let Place::Present(it) = std::mem::replace(&mut script.place, Place::TakenOut) {
                    taken.push((
                        session_id.clone(),
                        REMOVE_SCRIPT,
                        json!({ "identifier": it }),
                    ));
                }
            }
        }
        Some(taken)
    }

    pub(super) fn put_back_overrides(&mut self) {
        for (session_id, session) in &mut self.sessions {
            if let Some(headers) = session.headers.as_mut().filter(|it| it.is_taken_out) {
                headers.is_taken_out = false;
                self.pipe.send(
                    self.pipe.next_id(),
                    Some(session_id),
                    SET_HEADERS,
                    Some(&headers.params),
                );
            }
            let scripts = session.scripts.0.iter_mut();
            for script in scripts.filter(|script| matches!(script.place, Place::TakenOut)) {
                let Ok(mut params) = Params::parse(Some(&script.params)) else {
                    continue;
                };
                // The renewed page has not run it. Every other page has.
                params.set(
                    "runImmediately",
                    Value::Bool(self.renewed.contains(&session.target_id)),
                );
                let id = self.pipe.next_id();
                self.pipe
                    .send(id, Some(session_id), ADD_SCRIPT, Some(&raw(&params)));
                script.place = Place::Arriving(id);
            }
        }
        self.renewed.clear();
    }
}
