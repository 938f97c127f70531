//! The extension's behaviour, as a function from an event and the time to effects.

mod address;
mod call;
mod entries;
mod io;
mod login;
mod pay;
mod questions;
mod routine;
mod step;

use std::collections::HashMap;

use serde_json::Value;

pub use self::io::{Answer, Effect, Event, Question, Sent, Status, Treatment, Written};
use self::login::{Latest, StoredLogin};
use self::routine::{Progress, Routine};
use crate::approval::{Decision, Waiting};
use crate::bridge::{Credentials, SILENCE_LIMIT, ToExtension, ToRelay};
use crate::checkout::StoreCardData;
use crate::error::{Code, Result};
use crate::frame::{Channel, Handshake, MAX_FRAME_BYTES, Refusal};
use crate::tokens::TokenStore;
use crate::{Millis, classify};

const MAX_TOKENS: usize = 256;
const MAX_CALLS: usize = 64;
const FIRST_RETRY: u32 = 100;
const LONGEST_RETRY: u32 = 2_000;

pub struct Session {
    credentials: Option<Credentials>,
    link: Link,
    waiting: Waiting,
    heard: Millis,
    retry_after: u32,
    calls: HashMap<u32, Pending>,
    next_call: u32,
    shared: Shared,
    effects: Vec<Effect>,
}

enum Link {
    Down,
    Connecting,
    Greeting(Handshake),
    Up(Box<Channel>),
}

struct Pending {
    routine: Routine,
    /// The relay's id for it. A call outlives its connection, so that it still clears the page, but
    /// it then has nobody to answer.
    reply_to: Option<u32>,
}

/// What calls leave for one another.
struct Shared {
    tokens: TokenStore<StoredLogin>,
    cards: TokenStore<StoreCardData>,
    latest: Latest,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            credentials: None,
            link: Link::Down,
            waiting: Waiting::default(),
            heard: 0,
            retry_after: FIRST_RETRY,
            calls: HashMap::new(),
            next_call: 0,
            shared: Shared {
                tokens: TokenStore::with_capacity(MAX_TOKENS),
                cards: TokenStore::with_capacity(MAX_TOKENS),
                latest: Latest::default(),
            },
            effects: Vec::new(),
        }
    }
}

impl Session {
    pub fn handle(&mut self, event: Event, now: Millis) -> Vec<Effect> {
        match event {
            Event::Paired { credentials } => self.pair(credentials, now),
            Event::Unpaired => self.unpair(now),
            Event::Opened => self.greet(),
            Event::Received { frame } => {
                if let Err(refusal) = self.receive(&frame, now) {
                    self.effects.push(Effect::Warn {
                        text: refusal.to_string(),
                    });
                    self.reconnect_later();
                }
            }
            Event::Closed => self.reconnect_later(),
            Event::Decide { id, decision } => self.decide(id, decision, now),
            Event::Retry => self.connect(now),
            Event::Tick => self.tick(now),
            Event::Answered { call, answer } => {
                if let Some(Pending { routine, reply_to }) = self.calls.remove(&call) {
                    let progress = routine.resume(Some(answer), now);
                    self.advance(reply_to, progress, now);
                }
            }
        }
        std::mem::take(&mut self.effects)
    }

    pub fn status(&self) -> Status {
        Status {
            browser_id: self
                .credentials
                .as_ref()
                .map(|credentials| credentials.browser_id.clone()),
            connected: matches!(self.link, Link::Up(_)),
            waiting: self.waiting.clone(),
        }
    }

    fn pair(&mut self, credentials: Credentials, now: Millis) {
        if self.credentials.as_ref() != Some(&credentials) {
            self.disconnect();
            self.credentials = Some(credentials);
            self.connect(now);
        }
    }

    fn unpair(&mut self, now: Millis) {
        self.send(&ToRelay::Unpaired, now);
        self.credentials = None;
        self.disconnect();
    }

    fn connect(&mut self, now: Millis) {
        if let (Some(credentials), Link::Down) = (&self.credentials, &self.link) {
            self.effects.push(Effect::Connect {
                browser_id: credentials.browser_id.clone(),
            });
            self.link = Link::Connecting;
            self.heard = now;
        }
    }

    fn greet(&mut self) {
        if let (Some(credentials), Link::Connecting) = (&self.credentials, &self.link) {
            let handshake = Handshake::start(&credentials.secret);
            self.effects.push(Effect::Send {
                frame: handshake.hello().to_vec(),
            });
            self.link = Link::Greeting(handshake);
        }
    }

    fn disconnect(&mut self) {
        self.link = Link::Down;
        self.show(Waiting::default());
        self.shared.tokens.clear();
        self.shared.cards.clear();
        self.calls
            .values_mut()
            .for_each(|pending| pending.reply_to = None);
        self.effects.push(Effect::Disconnect);
    }

    fn reconnect_later(&mut self) {
        self.disconnect();
        self.effects.push(Effect::Retry {
            after_ms: self.retry_after,
        });
        self.retry_after = LONGEST_RETRY.min(self.retry_after * 2);
    }

    fn tick(&mut self, now: Millis) {
        self.shared.tokens.sweep(now);
        self.shared.cards.sweep(now);
        self.shared.latest.set(None);
        match self.link {
            Link::Down => self.connect(now),
            _ if (now - self.heard).abs() > SILENCE_LIMIT => self.reconnect_later(),
            // Traffic on the socket is also what keeps the worker from being stopped.
            _ => self.send(&ToRelay::Ping, now),
        }
    }

    fn receive(&mut self, frame: &[u8], now: Millis) -> Result<(), Refusal> {
        match &mut self.link {
            Link::Down | Link::Connecting => return Ok(()),
            Link::Greeting(handshake) => {
                self.link = Link::Up(Box::new(handshake.finish(frame, now)?));
                self.retry_after = FIRST_RETRY;
                classify::load_vocabulary();
                self.send(&ToRelay::Ready, now);
            }
            Link::Up(channel) => match channel.open_message(frame, now)? {
                ToExtension::Pong => {}
                ToExtension::Waiting(waiting) => self.show(waiting),
                ToExtension::Decided { id, error } => {
                    self.effects.push(Effect::Decided {
                        id,
                        error: error.map(|error| error.message),
                    });
                }
                ToExtension::Call {
                    id,
                    tool,
                    arguments,
                } => {
                    let progress = self.begin(&tool, arguments, now);
                    self.advance(Some(id), progress, now);
                }
            },
        }
        self.heard = now;
        Ok(())
    }

    fn show(&mut self, waiting: Waiting) {
        if waiting != self.waiting {
            let mut arrived = waiting.requests.clone();
            arrived.retain(|request| {
                self.waiting
                    .requests
                    .iter()
                    .all(|known| known.id != request.id)
            });
            self.effects.push(Effect::Changed { arrived });
            self.waiting = waiting;
        }
    }

    fn decide(&mut self, id: u32, decision: Decision, now: Millis) {
        if matches!(self.link, Link::Up(_)) {
            return self.send(&ToRelay::Decide { id, decision }, now);
        }
        let error = Some("The relay is not connected. Check that it is running.".to_owned());
        self.effects.push(Effect::Decided { id, error });
    }

    fn begin(&mut self, tool: &str, arguments: Value, now: Millis) -> Result<Progress> {
        if self.calls.len() >= MAX_CALLS {
            return Err(Code::RateLimited
                .because("The browser is busy with other calls. Wait for them, then call again."));
        }
        call::begin(tool, arguments, &mut self.shared, now)
    }

    fn advance(&mut self, reply_to: Option<u32>, progress: Result<Progress>, now: Millis) {
        let result = match progress {
            Ok(Progress::Ask(question, routine)) => {
                self.next_call = self.next_call.wrapping_add(1);
                self.calls
                    .insert(self.next_call, Pending { routine, reply_to });
                self.effects.push(Effect::Ask {
                    call: self.next_call,
                    question,
                });
                return;
            }
            Ok(Progress::Done(value)) if value.to_string().len() > MAX_FRAME_BYTES / 2 => {
                Err(Code::TooLarge
                    .because("The page has too many fields to list. Open a simpler page."))
            }
            Ok(Progress::Done(value)) => Ok(value),
            Err(error) => Err(error),
        };
        if let Some(id) = reply_to {
            self.send(&ToRelay::Reply { id, result }, now);
        }
    }

    fn send(&mut self, message: &ToRelay, now: Millis) {
        if let Link::Up(channel) = &mut self.link {
            self.effects.push(Effect::Send {
                frame: channel.encrypt_message(message, now),
            });
        }
    }
}
