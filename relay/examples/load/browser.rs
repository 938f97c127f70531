//! An extension on the real bridge, whose every tab shows one site's sign-in form. It has no page
//! to classify, so it answers at once.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use extension_core::bridge::{Credentials, ToExtension, ToRelay};
use extension_core::field::Role;
use extension_core::frame::{Channel, Handshake};
use extension_core::outcome::{Outcome, Report, Verdict};
use extension_core::page::{Detection, Prompt, Step};
use extension_core::redact::Detected;
use extension_core::secret::{Secret, random};
use extension_core::tools::{FillLogin, StoreVaultCredential, typed};
use extension_core::uri::PageUrl;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use store::now;
use tokio::net::TcpStream;
use tokio::time::{Instant, interval_at};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::Result;
use crate::http;

const PING_EVERY: Duration = Duration::from_secs(10);
const ROLES: [Role; 2] = [Role::Username, Role::Password];

pub struct Browser {
    pub relay: SocketAddr,
    pub credentials: Credentials,
    pub url: PageUrl,
    pub password: Secret,
    /// It keeps its socket alive, and answers no call.
    pub is_silent: AtomicBool,
    pub filled: AtomicUsize,
}

pub struct Connection {
    browser: Arc<Browser>,
    socket: WebSocketStream<TcpStream>,
    channel: Channel,
    /// Passwords, by token.
    stored: HashMap<String, Option<Secret>>,
}

impl Connection {
    pub async fn open(browser: Arc<Browser>) -> Result<Self> {
        let url = format!(
            "ws://{}/v1/bridge/{}",
            browser.relay, browser.credentials.browser_id
        );
        let config = WebSocketConfig::default().read_buffer_size(2048);
        let stream = http::connect(browser.relay).await?;
        let (mut socket, _) = client_async_with_config(url, stream, Some(config)).await?;
        let handshake = Handshake::start(&browser.credentials.secret);
        socket
            .send(Message::binary(handshake.hello().to_vec()))
            .await?;
        let channel = handshake.finish(&next_frame(&mut socket).await?, now())?;
        let mut connection = Self {
            browser,
            socket,
            channel,
            stored: HashMap::new(),
        };
        connection.send(&ToRelay::Ready).await?;
        Ok(connection)
    }

    /// Ends only if the relay hangs up or sends the wrong thing.
    pub async fn serve(mut self) -> Result<()> {
        // Real browsers are not in step.
        let offset = PING_EVERY * u32::from(u16::from_le_bytes(random())) / (1 << 16);
        let mut pings = interval_at(Instant::now() + offset, PING_EVERY);
        loop {
            let message = tokio::select! {
                _ = pings.tick() => ToRelay::Ping,
                frame = next_frame(&mut self.socket) => match self.channel.open_message(&frame?, now())? {
                    ToExtension::Call { id, tool, arguments } if !self.browser.is_silent.load(Relaxed) => {
                        ToRelay::Reply { id, result: Ok(self.answer(&tool, arguments)?) }
                    }
                    _ => continue,
                },
            };
            self.send(&message).await?;
        }
    }

    fn answer(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        if tool == "store_vault_credential" {
            let StoreVaultCredential {
                vault_token, login, ..
            } = typed(arguments)?;
            self.stored
                .insert(vault_token.expose().to_owned(), login.password);
            return Ok(json!({ "stored": true }));
        }
        if tool != "fill_login" {
            return Err(format!("the relay called {tool}").into());
        }
        let FillLogin {
            tab, vault_token, ..
        } = typed(arguments)?;
        let tab_id = tab.tab_id.ok_or("the relay named no tab")?;
        let Some(token) = vault_token else {
            let detection = self.detection(tab_id, vec![self.prompt()]);
            return Ok(json!(Detected {
                detection,
                forms: Vec::new()
            }));
        };
        if self.stored.remove(token.expose()).flatten().as_ref() != Some(&self.browser.password) {
            return Err(format!("the password for {} is wrong", self.browser.url).into());
        }
        self.browser.filled.fetch_add(1, Relaxed);
        Ok(json!(Report {
            outcome: Outcome::Submitted,
            verdict: Verdict::Accepted,
            filled_fields: ROLES.into(),
            failed_fields: Vec::new(),
            after: Some(self.detection(tab_id, Vec::new())),
            is_stuck: false,
        }))
    }

    fn detection(&self, tab_id: u32, prompts: Vec<Prompt>) -> Detection {
        let url = self.browser.url.clone();
        Detection {
            tab_id,
            url,
            prompts,
            unreadable_form: false,
            challenge: false,
        }
    }

    fn prompt(&self) -> Prompt {
        Prompt {
            step: Step::Credentials,
            frame_id: 0,
            document_id: "0123456789ABCDEF0123456789ABCDEF".to_owned(),
            url: self.browser.url.clone(),
            embedder: None,
            wants_email: false,
            takes: ROLES.into(),
            needs_code: false,
            wants_sent_code: false,
            needs_person: false,
            encoding: "UTF-8".to_owned(),
            password_max_length: None,
        }
    }

    async fn send(&mut self, message: &ToRelay) -> Result<()> {
        let frame = self.channel.encrypt_message(message, now());
        Ok(self.socket.send(Message::binary(frame)).await?)
    }
}

async fn next_frame(socket: &mut WebSocketStream<TcpStream>) -> Result<Bytes> {
    match socket.next().await.transpose()? {
        Some(Message::Binary(frame)) => Ok(frame),
        _ => Err("the relay closed the socket".into()),
    }
}
