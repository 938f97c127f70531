//! The demo's stand-in for an agent's browser tool: one tab, over the DevTools protocol.

use std::fmt::Display;
use std::time::Duration;

use extension_core::error::{Error, Result};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::failure::failed;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Driver {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    session_id: Option<Value>,
    last_id: u64,
    messages: Vec<String>,
}

impl Driver {
    pub async fn connect(cdp_url: &str) -> Result<Self> {
        let (socket, _) = tokio_tungstenite::connect_async(cdp_url)
            .await
            .map_err(refused)?;
        let mut driver = Self {
            socket,
            session_id: None,
            last_id: 0,
            messages: Vec::new(),
        };
        let tab = driver
            .call("Target.createTarget", json!({ "url": "about:blank" }))
            .await?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        driver.session_id =
            Some(driver.call("Target.attachToTarget", attach).await?["sessionId"].take());
        Ok(driver)
    }

    /// Returns once the page has loaded.
    pub async fn open(&mut self, url: &str) -> Result<()> {
        self.call("Page.navigate", json!({ "url": url })).await?;
        let loaded = "document.readyState === 'complete' || new Promise((done) => addEventListener('load', done))";
        self.evaluate(loaded).await.map(drop)
    }

    pub async fn page_text(&mut self) -> Result<String> {
        Ok(self
            .evaluate("document.body.innerText")
            .await?
            .as_str()
            .unwrap_or_default()
            .to_owned())
    }

    /// Everything that the browser has sent.
    pub fn into_messages(self) -> Vec<String> {
        self.messages
    }

    async fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "awaitPromise": true });
        Ok(self.call("Runtime.evaluate", params).await?["result"]["value"].take())
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session_id) = &self.session_id {
            command["sessionId"] = session_id.clone();
        }
        self.socket
            .send(Message::text(command.to_string()))
            .await
            .map_err(broken)?;
        loop {
            let mut message = self.receive().await?;
            if message["id"] == self.last_id {
                return message
                    .get_mut("result")
                    .map(Value::take)
                    .ok_or_else(|| broken(&message["error"]));
            }
        }
    }

    async fn receive(&mut self) -> Result<Value> {
        let next = timeout(PATIENCE, self.socket.next())
            .await
            .map_err(broken)?;
        let Some(Message::Text(text)) = next.transpose().map_err(broken)? else {
            return Err(broken("it closed"));
        };
        self.messages.push(text.to_string());
        serde_json::from_str(&text).map_err(broken)
    }
}

/// The relay says why a browser did not start, and what to do, in the body of its refusal.
fn refused(cause: tungstenite::Error) -> Error {
    let explained = || {
        let tungstenite::Error::Http(response) = &cause else {
            return None;
        };
        let mut body: Value = serde_json::from_slice(response.body().as_ref()?).ok()?;
        serde_json::from_value(body["error"].take()).ok()
    };
    explained().unwrap_or_else(|| broken(&cause))
}

fn broken(cause: impl Display) -> Error {
    failed("drive the browser", cause)
}
