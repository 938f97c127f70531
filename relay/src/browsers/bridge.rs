//! The sockets to extensions, and calls over them.

mod connection;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::extract::ws::WebSocket;
use extension_core::approval::Decision;
use extension_core::bridge::ToExtension;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use extension_core::tools::Name;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use store::crypto::fingerprint;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::timeout;

use self::connection::Connection;
pub use self::connection::Ending;

const QUEUE: usize = 64;
/// Longer than the extension watches a submitted form.
const REPLY_LIMIT: Duration = Duration::from_secs(25);

#[derive(Default)]
pub struct Bridge {
    links: Mutex<HashMap<String, Registered>>,
    connected: Notify,
    serial: AtomicU64,
}

/// Dropping it ends the connection.
struct Registered {
    serial: u64,
    link: Link,
    _keep_open: oneshot::Sender<()>,
}

/// One connection to one browser. It does not follow the browser across a reconnection.
#[derive(Clone)]
pub struct Link {
    queue: mpsc::Sender<Outgoing>,
    /// The fingerprint of the secret that it was opened with.
    pub opened_with: Arc<str>,
}

enum Outgoing {
    Call(Call),
    Notice(ToExtension),
}

struct Call {
    tool: Name,
    arguments: Value,
    reply: oneshot::Sender<Result<Value>>,
}

impl Bridge {
    /// Runs one connection to its end. It replaces an earlier one only once it has proved the
    /// secret, and only if `is_current` says that the secret was not retired in the meantime.
    /// `attend` runs beside it, and is given the decisions made in that browser's popup.
    pub async fn serve<F: Future<Output = ()>>(
        &self,
        browser_id: &str,
        secret: &Secret,
        socket: WebSocket,
        is_current: impl Fn() -> bool,
        attend: impl FnOnce(Link, mpsc::Receiver<(u32, Decision)>) -> F,
    ) -> Ending {
        let accepted = Connection::accept(socket, secret)
            .await
            .filter(|_| is_current());
        let Some(connection) = accepted else {
            return Ending::Closed;
        };
        let (calls, queue) = mpsc::channel(QUEUE);
        let (_keep_open, dropped) = oneshot::channel();
        let serial = self.serial.fetch_add(1, Ordering::Relaxed);
        let (decide, decisions) = mpsc::channel(QUEUE);
        let link = Link {
            queue: calls,
            opened_with: fingerprint(secret).into(),
        };
        let registered = Registered {
            serial,
            link: link.clone(),
            _keep_open,
        };
        self.links.lock().insert(browser_id.to_owned(), registered);
        self.connected.notify_waiters();

        let ending = tokio::select! {
            ending = connection.run(queue, decide) => ending,
            () = attend(link, decisions) => Ending::Closed,
            _ = dropped => Ending::Closed,
        };
        let mut links = self.links.lock();
        if links
            .get(browser_id)
            .is_some_and(|current| current.serial == serial)
        {
            links.remove(browser_id);
        }
        ending
    }

    pub fn link(&self, browser_id: &str) -> Option<Link> {
        self.links
            .lock()
            .get(browser_id)
            .map(|registered| registered.link.clone())
    }

    pub async fn wait_for(&self, browser_id: &str, limit: Duration) -> Option<Link> {
        let connected = async {
            loop {
                let next = self.connected.notified();
                match self.link(browser_id) {
                    Some(link) => return link,
                    None => next.await,
                }
            }
        };
        timeout(limit, connected).await.ok()
    }

    pub fn disconnect(&self, browser_id: &str) {
        self.links.lock().remove(browser_id);
    }

    pub fn disconnect_all(&self) {
        self.links.lock().clear();
    }

    pub fn count(&self) -> usize {
        self.links.lock().len()
    }
}

impl Link {
    /// Queues the call at once, so calls go out in the order they are made, awaited or not.
    pub fn call<T: DeserializeOwned>(
        &self,
        tool: Name,
        arguments: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let queued = self.queue(tool, arguments);
        async move {
            let reply = timeout(REPLY_LIMIT, queued?).await.map_err(|_| {
                Code::Timeout.because(
                    "The browser did not answer. Close any dialog that blocks the page, and look \
                     at the page before calling again.",
                )
            })?;
            serde_json::from_value(reply.map_err(|_| lost())??).map_err(|_| {
                Code::Unsupported.because(
                    "The extension's reply is not understood. The owner should run \
                     `blindfill extension` again and reload it.",
                )
            })
        }
    }

    /// Sends a message that has no reply. It is lost if the connection is.
    pub async fn tell(&self, notice: ToExtension) {
        let _ = self.queue.send(Outgoing::Notice(notice)).await;
    }

    fn queue(&self, tool: Name, arguments: Value) -> Result<oneshot::Receiver<Result<Value>>> {
        tool.tool().check_on_bridge(&arguments)?;
        let (reply, replied) = oneshot::channel();
        self.queue
            .try_send(Outgoing::Call(Call {
                tool,
                arguments,
                reply,
            }))
            .map_err(|refusal| match refusal {
                mpsc::error::TrySendError::Full(_) => Code::RateLimited.because(
                    "The browser is busy with other calls. Wait for them, then call again.",
                ),
                mpsc::error::TrySendError::Closed(_) => lost(),
            })?;
        Ok(replied)
    }
}

fn lost() -> Error {
    Code::NoBrowser.because(
        "The browser disconnected during the call. Look at the page before calling again: \
         the form may have been sent.",
    )
}
