//! The DevTools protocol on the debugging pipe: JSON messages, each ended by a zero byte.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use extension_core::error::{Code, Error, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};

pub const MAX_MESSAGE_BYTES: usize = 128 << 20;
const REPLY_PATIENCE: Duration = Duration::from_secs(30);

/// A command, a reply or an event. Its payload stays the text that it arrived as.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'a str>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub params: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub result: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<&'a str>,
}

impl<'a> Message<'a> {
    pub fn params<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.params?.get()).ok()
    }

    pub fn result<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.result?.get()).ok()
    }

    pub fn to_text(self) -> String {
        Box::<str>::from(raw(&self)).into()
    }
}

/// JSON text for a message's payload.
pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("protocol values have only strings as keys")
}

/// The writing half of the pipe, and the guard's own calls that await a reply.
pub struct Pipe {
    last_id: AtomicU32,
    /// Both are `None` once the pipe is closed.
    outgoing: Mutex<Option<mpsc::UnboundedSender<String>>>,
    calls: Mutex<Option<HashMap<i64, oneshot::Sender<Result<Value>>>>>,
    /// By the id of a session of the guard's own.
    listeners: Mutex<HashMap<String, Listener>>,
}

/// It runs on the task that reads the pipe, so it must not wait.
type Listener = Box<dyn FnMut(&Message) + Send>;

impl Pipe {
    /// The queue has no bound of its own: each driver's unanswered commands are bounded.
    pub fn new(mut writer: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(mut text) = queue.recv().await {
                text.push('\0');
                if writer.write_all(text.as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        Self {
            last_id: AtomicU32::new(0),
            outgoing: Mutex::new(Some(outgoing)),
            calls: Mutex::new(Some(HashMap::new())),
            listeners: Mutex::default(),
        }
    }

    /// Chromium takes 32-bit signed ids.
    pub fn next_id(&self) -> i64 {
        i64::from(self.last_id.fetch_add(1, Ordering::Relaxed)) % i64::from(i32::MAX) + 1
    }

    pub fn send(&self, id: i64, session_id: Option<&str>, method: &str, params: Option<&RawValue>) {
        let command = Message {
            id: Some(id),
            method: Some(method),
            params,
            session_id,
            ..Message::default()
        };
        let text = command.to_text();
        if let Some(outgoing) = &*self.outgoing.lock() {
            let _ = outgoing.send(text);
        }
    }

    /// Sends a command of the guard's own and ignores the reply.
    pub fn tell(&self, session: Option<&str>, method: &str, params: Value) {
        self.send(self.next_id(), session, method, Some(&raw(&params)));
    }

    pub async fn call(&self, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
        let reply =
            tokio::time::timeout(REPLY_PATIENCE, self.call_patiently(session, method, params));
        reply
            .await
            .map_err(|_| Code::Timeout.because(format!("The browser did not answer {method}.")))?
    }

    /// A call with no time limit.
    pub async fn call_patiently(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let id = self.next_id();
        let (sender, reply) = oneshot::channel();
        {
            let mut calls = self.calls.lock();
            let calls = calls.as_mut().ok_or_else(gone)?;
            calls.retain(|_, caller| !caller.is_closed());
            calls.insert(id, sender);
        }
        self.send(id, session, method, Some(&raw(&params)));
        reply.await.map_err(|_| gone())?
    }

    /// Opens a session of the guard's own, which no driver sees.
    pub async fn attach(self: &Arc<Self>, target_id: &str) -> Result<OwnSession> {
        let params = serde_json::json!({ "targetId": target_id, "flatten": true });
        let reply = self.call(None, "Target.attachToTarget", params).await?;
        let id = reply["sessionId"].as_str().ok_or_else(gone)?.to_owned();
        Ok(OwnSession {
            pipe: Arc::clone(self),
            id,
        })
    }

    /// Hands a reply to the call that awaits it, and says whether there was one.
    pub fn settle(&self, reply: &Message) -> bool {
        let Some(call) = reply.id.and_then(|id| self.take_call(id)) else {
            return false;
        };
        let _ = call.send(reply.result().ok_or_else(|| {
            let reason = reply.error.map_or("an unreadable reply", RawValue::get);
            Code::Unavailable.because(format!("The browser answered with {reason}."))
        }));
        true
    }

    /// Hands an event to its session's listener, and says whether there was one.
    pub fn notify(&self, event: &Message) -> bool {
        let mut listeners = self.listeners.lock();
        let listener = event.session_id.and_then(|id| listeners.get_mut(id));
        listener.map(|listener| listener(event)).is_some()
    }

    /// Fails every call. The browser sees the end of its input, and exits.
    pub fn close(&self) {
        self.outgoing.lock().take();
        self.calls.lock().take();
    }

    pub fn is_open(&self) -> bool {
        self.outgoing.lock().is_some()
    }

    fn take_call(&self, id: i64) -> Option<oneshot::Sender<Result<Value>>> {
        self.calls.lock().as_mut()?.remove(&id)
    }
}

/// Detaches when dropped.
pub struct OwnSession {
    pipe: Arc<Pipe>,
    id: String,
}

impl OwnSession {
    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.pipe.call(Some(&self.id), method, params).await
    }

    /// Gives `listener` each of this session's events from now on.
    pub fn listen(&self, listener: impl FnMut(&Message) + Send + 'static) {
        self.pipe
            .listeners
            .lock()
            .insert(self.id.clone(), Box::new(listener));
    }
}

impl Drop for OwnSession {
    fn drop(&mut self) {
        self.pipe.listeners.lock().remove(&self.id);
        self.pipe.tell(
            None,
            "Target.detachFromTarget",
            serde_json::json!({ "sessionId": self.id }),
        );
    }
}

/// The next message, or `None` at the end. Any page can cause one over `limit`, so that is not
/// fatal: such an event is skipped, and such a reply becomes an error.
pub async fn read_message(
    reader: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> io::Result<Option<String>> {
    let mut too_large: Option<Option<i64>> = None;
    loop {
        let mut bytes = Vec::new();
        let length = reader
            .take(limit as u64 + 1)
            .read_until(0, &mut bytes)
            .await?;
        match (bytes.pop(), too_large) {
            (Some(0), None) => return String::from_utf8(bytes).map(Some).map_err(io::Error::other),
            (Some(0), Some(None)) => too_large = None,
            (Some(0), Some(Some(id))) => {
                let message = format!("Blindfill does not pass a reply of over {limit} bytes.");
                let error = raw(&serde_json::json!({ "code": -32000, "message": message }));
                return Ok(Some(
                    Message {
                        id: Some(id),
                        error: Some(&error),
                        ..Message::default()
                    }
                    .to_text(),
                ));
            }
            _ if length <= limit => return Ok(None),
            _ => too_large = too_large.or_else(|| Some(leading_id(&bytes))),
        }
    }
}

/// Chromium writes a reply's id first.
fn leading_id(start: &[u8]) -> Option<i64> {
    serde_json::Deserializer::from_slice(start.strip_prefix(br#"{"id":"#)?)
        .into_iter()
        .next()?
        .ok()
}

fn gone() -> Error {
    Code::NoBrowser.because("The browser has exited. Connect the driver again to restart it.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn messages_end_at_a_zero_byte() {
        let mut input: &[u8] = b"four\0cut";
        assert_eq!(
            read_message(&mut input, 4).await.unwrap().as_deref(),
            Some("four")
        );
        assert_eq!(read_message(&mut input, 4).await.unwrap(), None);
    }

    #[tokio::test]
    async fn an_oversize_event_is_skipped_and_an_oversize_reply_is_an_error() {
        let mut input: &[u8] =
            b"{\"method\":\"A.long.event.indeed\"}\0{\"id\":7,\"result\":{}}\0next\0";
        let reply = read_message(&mut input, 10).await.unwrap().unwrap();
        assert!(reply.starts_with(r#"{"id":7,"error":"#), "{reply}");
        assert_eq!(
            read_message(&mut input, 10).await.unwrap().as_deref(),
            Some("next")
        );
    }
}
