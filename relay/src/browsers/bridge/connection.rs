//! The relay's end of one socket: the handshake, then calls out and replies in.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use extension_core::approval::Decision;
use extension_core::bridge::{SILENCE_LIMIT, ToExtension, ToRelay};
use extension_core::frame::Channel;
use extension_core::secret::Secret;
use extension_core::tools::word;
use store::now;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Call, Outgoing};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(5);
const SILENCE: Duration = Duration::from_millis(SILENCE_LIMIT.unsigned_abs());

#[derive(Debug, PartialEq)]
pub enum Ending {
    Closed,
    /// The extension gave up its credentials.
    Unpaired,
}

pub struct Connection {
    socket: WebSocket,
    channel: Channel,
}

impl Connection {
    /// Gives nothing unless the peer holds the secret.
    pub async fn accept(mut socket: WebSocket, secret: &Secret) -> Option<Self> {
        let handshake = async {
            let hello = next_frame(&mut socket).await?;
            let (channel, answer) = Channel::accept(secret, &hello, now()).ok()?;
            socket.send(Message::binary(answer)).await.ok()?;
            let mut connection = Self { socket, channel };
            matches!(connection.receive().await?, ToRelay::Ready).then_some(connection)
        };
        timeout(HANDSHAKE_LIMIT, handshake).await.ok()?
    }

    pub async fn run(
        mut self,
        mut queue: mpsc::Receiver<Outgoing>,
        decide: mpsc::Sender<(u32, Decision)>,
    ) -> Ending {
        let mut waiting = HashMap::new();
        let mut last_id = 0_u32;
        let mut deadline = Instant::now() + SILENCE;
        loop {
            let outgoing = tokio::select! {
                Some(queued) = queue.recv() => match queued {
                    Outgoing::Notice(notice) => notice,
                    Outgoing::Call(Call { tool, arguments, reply }) => {
                        last_id = last_id.wrapping_add(1);
                        waiting.insert(last_id, reply);
                        ToExtension::Call { id: last_id, tool: word(tool), arguments }
                    }
                },
                incoming = timeout_at(deadline, self.receive()) => {
                    deadline = Instant::now() + SILENCE;
                    match incoming.ok().flatten() {
                        Some(ToRelay::Reply { id, result }) => {
                            // The caller may have hung up.
                            let _ = waiting.remove(&id).map(|reply| reply.send(result));
                            continue;
                        }
                        Some(ToRelay::Ping) => {
                            waiting.retain(|_, reply| !reply.is_closed());
                            ToExtension::Pong
                        }
                        Some(ToRelay::Decide { id, decision }) => match decide.try_send((id, decision)) {
                            Ok(()) => continue,
                            Err(_) => return Ending::Closed,
                        },
                        Some(ToRelay::Unpaired) => return Ending::Unpaired,
                        Some(ToRelay::Ready) | None => return Ending::Closed,
                    }
                }
            };
            let frame = Message::binary(self.channel.encrypt_message(&outgoing, now()));
            if !matches!(
                timeout_at(deadline, self.socket.send(frame)).await,
                Ok(Ok(()))
            ) {
                return Ending::Closed;
            }
        }
    }

    /// Gives nothing once the socket closes or a frame is refused.
    async fn receive(&mut self) -> Option<ToRelay> {
        let frame = next_frame(&mut self.socket).await?;
        let opened = self.channel.open_message(&frame, now());
        opened
            .inspect_err(|refusal| tracing::warn!("Dropping a browser's connection: {refusal}"))
            .ok()
    }
}

async fn next_frame(socket: &mut WebSocket) -> Option<axum::body::Bytes> {
    loop {
        match socket.recv().await?.ok()? {
            Message::Binary(frame) => return Some(frame),
            Message::Ping(_) | Message::Pong(_) => {}
            Message::Text(_) | Message::Close(_) => return None,
        }
    }
}
