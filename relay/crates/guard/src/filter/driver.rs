//! One driver's WebSocket, and the bounded queue of what is on its way there.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};

use crate::chromium::pipe::MAX_MESSAGE_BYTES;

/// What a driver may leave unread. The pipe is shared, so it cannot wait for a slow one.
const MAX_UNREAD_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

/// Dropping it ends the driver's connection, once what was queued has been sent.
pub struct Outbox {
    queue: mpsc::UnboundedSender<(String, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
}

pub struct Deliveries(mpsc::UnboundedReceiver<(String, OwnedSemaphorePermit)>);

impl Deliveries {
    /// The next message, if one is waiting.
    pub fn try_next(&mut self) -> Option<String> {
        self.0.try_recv().ok().map(|(text, _)| text)
    }
}

impl Outbox {
    pub fn new() -> (Self, Deliveries) {
        let (queue, deliveries) = mpsc::unbounded_channel();
        (
            Self {
                queue,
                room: Arc::new(Semaphore::new(MAX_UNREAD_BYTES)),
            },
            Deliveries(deliveries),
        )
    }

    /// Says whether there was room.
    #[must_use]
    pub fn push(&self, text: String) -> bool {
        let size = u32::try_from(text.len()).unwrap_or(u32::MAX);
        let room = Arc::clone(&self.room).try_acquire_many_owned(size);
        room.is_ok_and(|room| self.queue.send((text, room)).is_ok())
    }
}

/// Carries messages both ways until either end is done. A command that `take_command` will not
/// take yet is offered again after each change of `suspensions`.
pub async fn converse(
    socket: WebSocket,
    mut deliveries: Deliveries,
    mut suspensions: watch::Receiver<usize>,
    take_command: impl Fn(&str) -> bool,
) {
    let (mut sink, mut stream) = socket.split();
    let read = async {
        while let Some(Ok(message)) = stream.next().await {
            match message {
                Message::Text(text) => {
                    while !take_command(&text) && suspensions.changed().await.is_ok() {}
                }
                Message::Binary(_) => break,
                Message::Ping(_) | Message::Pong(_) | Message::Close(_) => {}
            }
        }
    };
    let write = async {
        while let Some((text, _room)) = deliveries.0.recv().await {
            sink.feed(Message::text(text)).await?;
            if deliveries.0.is_empty() {
                sink.flush().await?;
            }
        }
        sink.close().await
    };
    tokio::select! {
        () = read => {}
        _ = write => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_comes_back_only_as_the_driver_reads() {
        let (outbox, mut deliveries) = Outbox::new();
        outbox.room.forget_permits(MAX_UNREAD_BYTES - 8);
        assert!(outbox.push("12345".into()));
        assert!(!outbox.push("12345".into()));
        drop(deliveries.try_next().unwrap());
        assert!(outbox.push("12345".into()));
    }
}
