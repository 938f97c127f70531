//! Plays both the relay and the worker around a real session.

use extension_core::Millis;
use extension_core::bridge::{ToExtension, ToRelay};
use extension_core::error::Result;
use extension_core::frame::Channel;
use extension_core::session::{Effect, Event, Session};
use serde_json::{Value, json};

pub const SECRET: &str = "pairing secret";
pub const PASSWORD: &str = "correct horse";

pub struct Rig {
    pub session: Session,
    pub relay: Channel,
    pub now: Millis,
    /// The questions that the session has asked, as JSON.
    pub questions: Vec<Value>,
    pending: Option<u32>,
    reply: Option<Result<Value>>,
}

impl Rig {
    pub fn connected() -> Self {
        let mut session = Session::default();
        let credentials = json!({ "browserId": "browser", "secret": SECRET });
        session.handle(
            event(json!({ "type": "paired", "credentials": credentials })),
            0,
        );
        let relay = handshake(&mut session, 0);
        Self {
            session,
            relay,
            now: 0,
            questions: Vec::new(),
            pending: None,
            reply: None,
        }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> &mut Self {
        self.reply = None;
        let call = ToExtension::Call {
            id: 1,
            tool: tool.to_owned(),
            arguments,
        };
        let frame = self.relay.encrypt_message(&call, self.now);
        self.handle(Event::Received { frame })
    }

    pub fn answer(&mut self, mut answer: Value) -> &mut Self {
        let frames = answer
            .pointer_mut("/survey/frames")
            .and_then(Value::as_array_mut);
        for frame in frames.into_iter().flatten() {
            frame["look"] = frame["look"].to_string().into();
        }
        let call = self
            .pending
            .take()
            .expect("the session has asked something");
        self.handle(event(
            json!({ "type": "answered", "call": call, "answer": answer }),
        ))
    }

    /// Answers the two questions that begin a call, for a tab with these frames.
    pub fn show(&mut self, frames: &[Value]) -> &mut Self {
        self.answer(json!({ "type": "tabs", "tabs": [{ "id": 1, "url": frames[0]["url"], "active": true }] }));
        self.answer(json!({ "type": "survey", "survey": { "frames": frames, "loading": false } }))
    }

    /// Stores a login for `https://example.com`, with any other arguments given.
    pub fn store(&mut self, more: &[(&str, Value)]) -> &mut Self {
        let mut arguments = json!({
            "vaultToken": "token",
            "login": { "username": "alice", "password": PASSWORD },
            "uris": [{ "uri": "https://example.com" }],
        });
        more.iter()
            .for_each(|(name, value)| arguments[name] = value.clone());
        self.call("store_vault_credential", arguments)
            .reply()
            .unwrap();
        self
    }

    pub fn fill(&mut self) -> &mut Self {
        self.call("fill_login", json!({ "vaultToken": "token" }))
    }

    pub fn reply(&mut self) -> Result<Value> {
        self.reply.take().expect("the session has replied")
    }

    pub fn question(&self) -> &Value {
        self.questions.last().unwrap()
    }

    fn handle(&mut self, event: Event) -> &mut Self {
        for effect in self.session.handle(event, self.now) {
            match effect {
                Effect::Ask { call, question } => {
                    self.pending = Some(call);
                    self.questions.push(json!(question));
                }
                Effect::Send { frame } => {
                    if let ToRelay::Reply { result, .. } =
                        self.relay.open_message(&frame, self.now).unwrap()
                    {
                        self.reply = Some(result);
                    }
                }
                other => panic!("unexpected {other:?}"),
            }
        }
        self
    }
}

/// Opens the socket that the session has asked for, and returns the relay's end.
pub fn handshake(session: &mut Session, now: Millis) -> Channel {
    let [Effect::Send { frame }] = &session.handle(Event::Opened, now)[..] else {
        panic!("no hello")
    };
    let (relay, frame) = Channel::accept(&SECRET.into(), frame, now).unwrap();
    session.handle(Event::Received { frame }, now);
    relay
}

fn event(json: Value) -> Event {
    serde_json::from_value(json).unwrap()
}

/// A top frame with one form. Each field is a type and an `autocomplete` token.
pub fn frame(document: &str, url: &str, fields: &[(&str, &str)]) -> Value {
    let fields = fields.iter().enumerate().map(|(at, (kind, token))| {
        json!({
            "handle": at, "index": at, "position": at + 1, "block": 0, "form": 0, "visible": true,
            "inputType": kind, "autocomplete": token, "name": token, "wasPassword": *kind == "password",
        })
    });
    let button = json!({ "handle": 99, "position": 9, "form": 0, "kind": "submit", "text": "Sign in", "visible": true });
    json!({
        "frameId": 0, "parentFrameId": -1, "documentId": document, "url": url,
        "origin": url::Url::parse(url).unwrap().origin().ascii_serialization(),
        "look": { "description": {
            "fields": fields.collect::<Vec<_>>(), "buttons": [button],
            "blocks": [{ "start": 0, "end": 10, "tag": "form" }],
        } },
    })
}

pub fn login_frame(document: &str, url: &str) -> Value {
    frame(
        document,
        url,
        &[("text", "username"), ("password", "current-password")],
    )
}

pub fn subframe(mut frame: Value) -> Value {
    frame["frameId"] = 5.into();
    frame["parentFrameId"] = 0.into();
    frame
}
